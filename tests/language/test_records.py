"""Records, arguments that are handed down, and rules that are given arguments in advance."""

import pytest
from conftest import build, rows

from levelc import InputError

BAR = "Bar(look) -> box left bottom (look.long, 1) look.tile\n"


def test_a_record_holds_values_by_name_and_a_copy_changes_some():
    text = """
        let usual = (long = 2, tile = surface)
        Main -> split y { 1: Bar(usual), 1: Bar(usual(long = usual.long + 2)), 1: Bar(usual(tile = spike)) }
        """
    assert rows(text + BAR, (5, 3)) == ["^^...", "####.", "##..."]


def test_records_nest_compare_and_may_use_keywords_as_names():
    text = """
        let plan = (level = (size = 3, on = true), weight = 1)
        Main -> if plan.level == (on = true, size = 3) { box left (plan.level.size, 1) surface }
        """
    assert rows(text, (5, 1)) == ["###.."]


def test_an_argument_marked_let_is_seen_by_the_rules_that_are_called():
    text = """
        Main -> split y { 1: Outer((long = 3, tile = spike)), 1: Outer }
        Outer(let look = (long = 1, tile = surface)) -> Middle
        Middle -> box left (look.long, 1) look.tile
        """
    assert rows(text, (4, 2)) == ["#...", "^^^."]


def test_it_is_still_seen_in_a_later_stage_and_other_arguments_are_not():
    text = (
        "Main -> Outer(spike, 2)\nOuter(let what, n) -> later decor Inner\nstage decor\nInner -> "
    )
    assert rows(text + "what", (2, 1)) == ["^^"]
    with pytest.raises(InputError, match="unknown name `n`"):
        build(text + "times n what")


def test_a_rule_can_be_given_arguments_before_it_runs():
    text = """
        Main -> frame(Paint(spike)) Twice(Paint(long = 1))
        Twice(rule) -> rule(ladder)
        Paint(tile, long = 100%) -> box left (long, 100%) tile
        """
    assert rows(text, (4, 3)) == ["^^^^", "^H.^", "^^^^"]


def test_a_name_that_is_also_an_operation_can_be_handed_down_or_held():
    text = "Main -> Outer((fill = spike))\nOuter(let look) -> let frame = look.fill  Inner(frame)\nInner(let oval) -> Last\nLast -> oval"
    assert rows(text, (3, 3)) == ["^^^"] * 3


def test_a_field_needs_no_brackets_as_an_operations_one_argument():
    text = "let r = (n = 2)\nMain -> repeat x r.n box left (1, 1) surface"
    assert rows(text, (4, 1)) == ["#.#."]


def test_a_record_is_an_attribute_of_a_region():
    level = build('Main -> region room(door = (side = "east", wide = 1.5)) nothing')
    assert level.regions[0].attributes == {"door": {"side": "east", "wide": 1.5}}


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("times (usual.lung) nothing", r"(?s)has no `lung`.*did you mean `long`"),
        ("Bar(usual(lung = 2))", r"(?s)has no `lung`.*did you mean `long`"),
        ("Bar(usual(2))", "this needs a name"),
        ("Bar((long = 1, long = 2))", "`long` is given twice"),
        ("Bar(usual(long = 1, long = 2))", "`long` is given twice"),
        ("times usual nothing", "a record of long, tile"),
        ("let n = 2  Bar(n(long = 1))", "`2` takes no arguments"),
        ("frame(Bar(lok = 1))", "no argument called `lok`"),
        ("frame(Baz(1))", "unknown rule or block `Baz`"),
    ],
)
def test_slips_are_named(steps, message):
    with pytest.raises(InputError, match=message):
        build(f"let usual = (long = 2, tile = surface)\n{BAR}Main -> {steps}")


def test_a_record_that_doubles_on_each_line_is_refused():
    lines = "".join(f"let r{n + 1} = (a = r{n}, b = (r{n}, 1))\n" for n in range(40))
    with pytest.raises(InputError, match=r"more than .* parts"):
        build(f"let r0 = 1\n{lines}Main -> let all = r40  nothing")
