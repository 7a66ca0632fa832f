"""`require not`, and lines that are judged `with` other movement."""

import pytest
from conftest import build, check, faults

import levelc
from levelc.base.errors import InputError, Unsatisfied
from levelc.compile import compiler

DASHING = "movement runner(dash = 4)\n"
NEEDS_DASH = "require winnable\nrequire not winnable with runner(dash = 0)\n"


def gap(width, lines):
    rows = ["." * (width + 6)] * 5 + ["S.." + "." * width + "..G", "###" + "^" * width + "###"]
    return check("\n".join(rows), lines)


def reasons(level):
    return [[v.reason for v in each.violations] for each in level.report.requirements.values()]


@pytest.mark.parametrize(
    ("width", "found"), [(5, ["negation_false"]), (6, ["negation_beaten"]), (7, [])]
)
def test_an_ability_is_needed_only_if_no_inputs_do_without_it(width, found):
    level = gap(width, DASHING + NEEDS_DASH)
    assert reasons(level) == [[], found]
    assert level.report.requirements["winnable#2"].text == "not winnable with runner(dash = 0)"


def test_other_movement_keeps_the_settings_that_it_does_not_name():
    lines = "movement runner(speed = 12, dash = 4)\nrequire winnable with runner(dash = 0)"
    assert gap(7, lines).report.ok
    assert not gap(7, lines.replace("dash = 0", "dash = 0, speed = 8")).report.ok


def test_a_dead_end_elsewhere_does_not_make_a_level_unwinnable():
    rows = "\n".join(["S.G...", *["####.#"] * 6, "######"])
    assert reasons(check(rows, "require winnable")) == [["stuck"]]
    assert reasons(check(rows, "require not winnable")) == [["negation_false"]]


def test_a_secret_is_judged_by_itself():
    rows = "\n".join(["P......", *["#.....#"] * 5, "#S...P#", "#######"])
    lines = "require not reachable(items = powerup and y > 2)\nrequire not reachable(items = powerup and y < 2)"
    assert reasons(check(rows, lines)) == [[], ["negation_false"]]


def test_measures_and_walkers_can_be_negated():
    lines = "use top_down\nrequire not count(solid) == 3\nrequire not winnable\nrequire not time(spawn, goal) >= 1s"
    assert reasons(check("S#G", lines)) == [[], [], []]
    assert reasons(check("S.G\n###", lines)) == [["negation_false"], ["negation_false"], []]


def test_a_negated_line_with_nothing_to_judge_fails():
    (verdict,) = check("S..\n###", "require not winnable").report.requirements.values()
    assert verdict.fails and "goal" in verdict.missing


def test_what_only_the_listed_moves_deny_is_not_proved():
    assert reasons(gap(7, "require not route_through(spawn, goal)")) == [["negation_unproved"]]


@pytest.mark.parametrize("word", ["require", "prefer"])
def test_the_solver_takes_away_what_lets_a_player_do_without(word):
    rules = """
        Main -> box bottom (100%, 1) split x { 3: surface, ~1: Pit, 3: surface }
                box left bottom (1, 2) box top (1, 1) put(spawn)
                box right bottom (1, 2) box top (1, 1) put(goal)
        Pit  -> spike  optional box middle (1, 1) surface
    """
    assert build(rules, (13, 7)).tile(6, 0).name == "surface"
    level = build(
        rules
        + f"    {DASHING}"
        + "".join(
            f"        {n}\n" for n in NEEDS_DASH.replace("require not", f"{word} not").splitlines()
        ),
        (13, 7),
    )
    assert (level.tile(6, 0).name, level.report.attempts) == ("spike", 1)

    levelc.save(level, "level.json")
    saved = levelc.load("level.json")
    assert saved.requirements == level.requirements
    assert compiler.check(saved).report.ok


@pytest.mark.parametrize("view", ["", "use top_down\n"])
def test_one_stranded_player_does_not_make_a_level_unwinnable(view):
    rows = "#########\n#S#S.P.G#\n#########"
    lines = "require not winnable\nrequire not reachable(items = powerup)"
    assert reasons(check(rows, view + lines)) == [["negation_beaten"]] * 2
    assert reasons(check(rows.replace("S.P", "S#P"), view + lines)) == [[], []]


def test_with_no_arguments_some_entity_must_be_out_of_reach():
    assert reasons(gap(7, "require not reachable")) == [[]]
    assert reasons(gap(3, "require not reachable")) == [["negation_false"]]


def test_a_negated_line_that_nothing_meets_is_blamed():
    with pytest.raises(Unsatisfied) as error:
        build("Main -> frame(border)\nplace 1 spawn\nplace 1 goal\nrequire not winnable", (8, 3))
    assert "require not winnable" in str(error.value)


def test_other_movement_is_of_the_same_kind():
    with pytest.raises(InputError, match="this level's movement is `runner`"):
        gap(3, "require winnable with walker()")


@pytest.mark.parametrize(("step", "high"), [("ladder.west", 4), ("white_carpet", 3)])
def test_a_minecraft_player_can_jump_from_a_ladder_top_or_a_carpet(step, high):
    text = f"""
        use minecraft
        Main -> box bottom (100%, 1, 100%) stone  box right bottom (2, {high}, 1) stone
                shift(2, 1, 0) box left bottom (1, 2, 1) {step}
                shift(0, 1, 0) box left bottom (1, 1, 1) spawn
                shift(0, {high}, 0) box right bottom (1, 1, 1) goal
        prefer not winnable
    """
    assert faults(build(text, (5, 9, 1)))
    assert not faults(build(text.replace(step, "air"), (5, 9, 1)))
