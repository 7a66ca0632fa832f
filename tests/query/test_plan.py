"""Fields and selections of the plan, and `settle`, against plain restatements."""

import math
from itertools import product

import numpy as np
import pytest
from conftest import build, rows

from levelc.algorithms import arrays
from levelc.base.errors import InputError, Unsatisfied
from levelc.export.formats.text_file import lines_of
from levelc.land.outlines import outlines


def speckled(seed, shape=(13, 9), share=0.2):
    return np.random.default_rng(seed).random(shape) < share


@pytest.mark.parametrize("seed", range(8))
def test_arrays_of_columns(seed):
    present, values = (
        speckled(seed, share=0.05 * seed),
        np.random.default_rng(seed).integers(-9, 9, (13, 9)),
    )
    sources = np.argwhere(present).tolist()
    far, means = arrays.distances(present), arrays.local_mean(values, 2)
    sums, highest = arrays.box_sums(values, 4, 3), arrays.box_highest(values, 4, 3)
    for x, z in product(range(13), range(9)):
        squares = [(x - a) ** 2 + (z - b) ** 2 for a, b in sources] or [256**2]
        assert far[x, z] == math.isqrt(min(squares) * 10**6)
        around = values[max(0, x - 2) : x + 3, max(0, z - 2) : z + 3]
        assert means[x, z] == around.sum() // around.size
        if x < 10 and z < 7:
            box = values[x : x + 4, z : z + 3]
            assert (sums[x, z], highest[x, z]) == (box.sum(), box.max())


@pytest.mark.parametrize("seed", range(10))
def test_an_outline_has_every_edge_column_with_the_outside_on_its_left(seed):
    inside = arrays.grown(speckled(seed, (16, 16), 0.04), 2)
    runs = outlines(inside, np.ones_like(inside))
    wider = np.pad(inside, 1)
    edge = {
        (x, z) for x, z in np.argwhere(inside).tolist() if not wider[x : x + 3, z : z + 3].all()
    }
    assert {stop[:2] for run in runs for stop in run} == edge
    for x, z, heading in (stop for run in runs for stop in run):
        (dx, dz), (left_x, left_z) = arrays.HEADINGS[heading], arrays.HEADINGS[heading - 1]
        left = wider[x + 1 + left_x, z + 1 + left_z]
        assert not left or not wider[x + 1 + left_x - dx, z + 1 + left_z - dz]


def test_selections_count_in_arithmetic():
    text = """Main -> where(y < (if x < 3 then 1 else floor(sqrt(x))) + 2 * (x == 7)) surface"""
    assert rows(text, (10, 4)) == [".......#..", ".......#.#", "....######", "##########"]


def test_a_field_sees_what_was_built_before_it_is_used():
    text = """use minecraft
let far = distance(post)
Main -> times 3 where(far == highest(far)) each(everywhere) if index == 0 {
            box front left bottom (1, 1, 1) region post stone }"""
    level = build(text, (9, 1, 2))
    assert [x for x in range(9) for z in range(2) if level.tile(x, 0, z).name == "stone"] == [
        0,
        4,
        8,
    ]


def test_settle_solves_each_unit_alone():
    text = """Main -> repeat x 6 inset x 1 settle(count(solid) == index + 1)
        repeat x 1 optional surface"""
    (row,) = rows(text, (18, 1))
    assert [row[start : start + 6].count("#") for start in (0, 6, 12)] == [1, 2, 3]


def test_settle_drops_what_is_in_the_way_with_its_regions_and_later_steps():
    text = """Main -> frame(border) {
            put left bottom (spawn)  put right bottom (goal)
            settle(reachable(nowhere, items = goal, no_cavities = false)) {
                box middle (1, 100%) optional { surface  region wall later decor spike }
                box left top (1, 1) optional { surface  later decor border }
            }
        }
stage decor"""
    level = build(text, (9, 5))
    assert lines_of(level)[1:4] == ["XX......X", "X.......X", "XS.....GX"]
    assert not level.regions
    assert sorted(decision.outcome for decision in level.report.decisions) == ["dropped", "kept"]


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_failed_try_leaves_no_trace(seed):
    text = """Main -> settle(count(spike) == 0, otherwise = ladder) { Bad weight 3 | surface }
              box left (1, 1) if told() != "" { border }
Bad -> spike  region pit put(powerup)  tell("fell in")"""
    level = build(text, (4, 1), seed)
    assert lines_of(level)[0] in ("####", "HHHH")
    assert not level.regions and not level.entities


def test_a_unit_that_never_settles_is_named():
    with pytest.raises(
        Unsatisfied, match=r"nothing tried here met `count\(spike\) == 1`(?s:.*)too few"
    ):
        build("Main -> settle(count(spike) == 1) surface")


@pytest.mark.parametrize(
    "text",
    [
        "Main -> let seat = surface  seat",
        "let route = surface\nMain -> route",
        "Main -> Use(surface)\nUse(lot) -> lot",
        "Main -> region site nothing  where site surface",
        "Main -> region land nothing  where(land) surface",
    ],
)
def test_a_grammar_keeps_its_own_names(text):
    assert rows(text, (3, 1)) == ["###"]


def test_a_line_taken_by_a_roof_is_pointed_out():
    text = "use minecraft\nMain -> roof flat (stone)\n        {}box top (1, 1, 1) glass"
    assert "runs inside the `roof`" in build(text.format(""), (3, 3, 3)).warnings[0]
    assert not build(text.format("    "), (3, 3, 3)).warnings


def test_fresh_repeats_nothing_until_it_must():
    text = """Main -> repeat x 1 fill(fresh(surface, border, spike))"""
    for seed in range(1, 6):
        (row,) = rows(text, (6, 1), seed)
        assert sorted(row[:3]) == sorted(row[3:]) == sorted("#X^")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Main -> where(land.wet) surface", "isn't built on land"),
        ("Main -> nothing\nrequire count(unlit()) > 1", "only rules can read"),
        ("Main -> optional tell(1)", "can't be inside an open choice"),
        ("Main -> mirror x settle(reachable) surface", "can't be inside a `mirror`"),
        ("Main -> settle(reachible) surface", "did you mean `reachable`"),
        ("use minecraft\nMain -> if mean(y) > 1 { stone }", "no one `y`"),
        ('Main -> where(zone("1,2,3,4,5")) surface', "`1,2,3,4,5` is not a place"),
        ('use minecraft\nMain -> marks("inn 0,0", ("mill", "inns")) stone', "did you mean `inns`"),
        (
            'use minecraft\nMain -> marks("99,0") stone',
            "99,0 is outside the level, which covers 0,0,13,0",
        ),
        ("use minecraft\nMain -> follow stone", "no path to follow"),
        ('Main -> refuse("too " + "steep", hint = "try a plain")', "too steep"),
        ("let n = told()\nMain -> tell(n)", "only be asked inside a rule"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        build(text)


def test_small_constants_and_powers_shape_terrain():
    level = build("Main -> elevate(clamp(pow(x, 2) * 0.0006, 0.01, 1))", (48, 2))
    assert level.heights[[0, 20, 47], 0].tolist() == [10, 240, 1000]


def test_a_top_level_name_cannot_bake_heights_that_are_not_there_yet():
    with pytest.raises(InputError, match="no `elevation` yet"):
        build("let worn = crumble(elevation)\nMain -> elevate(x)  elevate(worn)")


def test_nearness_and_bearings_in_a_flat_level():
    text = """Main -> box top left (1, 1) region post(name = "top") nothing
              box bottom left (1, 1) region post(name = "foot") nothing
              box top right (1, 1) refuse(nearest(post, "name") + " " + bearing(y == -4))"""
    with pytest.raises(InputError, match="top south"):
        build(text)
