"""The measures of playable terrain, against a count made cell by cell."""

import random
from fractions import Fraction
from itertools import product

import pytest
from conftest import build, check, faults, write

from levelc.base import files
from levelc.base.errors import InputError
from levelc.compile import compiler
from levelc.query.extents import PLAN_MEASURES
from levelc.tools.analysis.study import study


def by_hand(cells, size, wrap, side):
    """The largest piece, the same under squares, and the edge."""

    def at(*place):
        return tuple(p % n if a in wrap else p for p, n, a in zip(place, size, "xy", strict=True))

    def largest(left):
        most = 0
        while left:
            piece = [left.pop()]
            for x, y in piece:
                near = {at(x + 1, y), at(x - 1, y), at(x, y + 1), at(x, y - 1)} & left
                left -= near
                piece += near
            most = max(most, len(piece))
        return most

    squares = [{at(x + i, y + j) for i in range(side) for j in range(side)} for x, y in cells]
    roomy = set().union(*(s for s in squares if s <= cells and len(s) == side * side))
    whole = set(product(*map(range, size)))
    pairs = [((x, y), other) for x, y in whole for other in (at(x + 1, y), at(x, y + 1))]
    edge = sum((a in cells) != (b in cells) for a, b in pairs if b in whole)
    return largest(set(cells)), largest(roomy), edge


@pytest.mark.parametrize("seed", range(12))
def test_requirements_and_functions_agree_with_a_count(seed):
    dice = random.Random(seed)
    size, side = (dice.randint(3, 14), dice.randint(3, 14)), dice.randint(1, 4)
    wrap, area = ("none", "x", "y", "x, y")[seed % 4], size[0] * size[1]
    text = f"""
        use strategy
        level Main size {size}
        wrap {wrap}
        Main -> plain  where(speckle({dice.choice((12, 25, 45))}%)) rock
        measure piece = accessible(plain) * {area} + 0.5
        measure room = buildable(plain, side = {side}) * {area} + 0.5
        measure edge = edge_length(plain)
    """
    built = compiler.build_in_full(write("own.lg", text), str(seed), {})
    level, measures = built.level, study(built).measures
    cells = {at for at in product(*map(range, size)) if level.tile(*at).name == "plain"}
    piece, room, edge = by_hand(cells, size, wrap, side)
    assert [int(measures[name].value) for name in ("piece", "room", "edge")] == [piece, room, edge]
    assert measures["accessible"].thousandths == 1000 * piece // area
    assert measures["edge_density"].thousandths == 1000 * edge // area

    lines, expected = [], []
    for subject, value, scale in (
        ("accessible", Fraction(piece, area), 1000),
        (f"buildable(side = {side})", Fraction(room, area), 1000),
        ("edge_density(solid)", Fraction(edge, area), 1000),
        ("edge_length(solid)", edge, 1),
    ):
        for bound in {int(value * scale), min(int(value * scale) + 1, 1000)}:
            lines += [f"prefer {subject} {op} {bound / scale}" for op in (">=", "<=")]
            expected += [value * scale >= bound, value * scale <= bound]
    judged = compiler.build(write("own.lg", text + "\n        ".join(["", *lines])), str(seed), {})
    assert [verdict.ok for verdict in judged.report.requirements.values()] == expected


@pytest.mark.parametrize("name", PLAN_MEASURES)
def test_a_requirement_has_the_arguments_and_unit_of_its_function(name):
    measure = PLAN_MEASURES[name]
    options = "".join(f", {key}: whole = {usual}" for key, usual in measure.options.items())
    header = f"%! measure {name}(of: cells = ground{options}): {measure.unit}"
    assert header in (files.CONSTRAINTS / f"{name}.lp").read_text("utf-8").splitlines()


def test_in_a_rule_only_the_scope_counts():
    level = build(
        """
        use top_down
        Main -> box left (4, 5) wall
                box left (8, 5) region half(open = accessible(not wall), edge = edge_length(wall))
                    nothing
        """
    )
    assert level.regions[0].attributes == {"open": 0.5, "edge": 5}


def test_a_grammar_can_replace_a_measure_of_the_ground():
    text = """
        use strategy
        level Main size (10, 4)
        Main -> elevate(x)
        measure accessible = accessible(elevation < 3)
    """
    measures = study(compiler.build_in_full(write("own.lg", text), "1", {})).measures
    assert (str(measures["accessible"]), str(measures["buildable"])) == ("30%", "0%")


def test_a_drawn_map_fails_and_a_square_needs_a_side():
    lines = "use top_down\nrequire accessible > 50%\nrequire edge_length < 4"
    assert faults(check("..#..\n..#..\n", lines)) == {
        ("accessible", "too_small"),
        ("edge_length", "too_long"),
    }
    with pytest.raises(InputError, match="`side` must be 1 or more"):
        check("..\n", "use top_down\nrequire buildable(side = 0) > 5%")
