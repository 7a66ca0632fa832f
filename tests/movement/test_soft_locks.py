"""Traps that no listed move leads to, but that tight inputs or a use in mid-air do."""

import random
import textwrap

import pytest
from conftest import build, check, faults
from judges import exhaustive
from support.trap_trials import trial

import levelc
from levelc.movement.search import rulings

LINES = "use machines\nrequire winnable\nrequire no_dead_ends\n"
LOCK = """
state keys = 0 in 0..1
entity key { char = "k", gives = keys }
tile lock { char = "d", solid, costs = keys }
"""
STUCK = {("winnable", "stuck"), ("no_dead_ends", "trapped")}
REACHED = "require winnable(only_reached = true)\nrequire no_dead_ends(only_reached = true)\n"


@pytest.mark.parametrize("floor", "#>/")
@pytest.mark.parametrize("lines", [LINES, "use machines\n" + REACHED], ids=["all", "reached"])
def test_a_shaft_under_a_trapdoor_is_a_trap_whatever_its_floor(floor, lines):
    def shaft(depth):
        return "\n".join(["S.k.G...#", "#######d#", *["#######.#"] * depth, f"#######{floor}#"])

    assert faults(check(shaft(6), lines + LOCK)) == STUCK
    assert not faults(check(shaft(6).replace("k", "."), lines + LOCK))


@pytest.mark.parametrize("floor", "#</")
def test_a_pit_that_is_walked_into_is_reached_whatever_its_floor(floor):
    drawn = "\n".join(["S.G......", *["######..."] * 7, "######" + floor * 3])
    assert faults(check(drawn, "use machines\n" + REACHED)) == STUCK


def beyond(gap):
    rows = ["G.....S", "#" * 8 + "^" * gap + "#" * 8, *["#" * (16 + gap)] * 5]
    return "\n".join(row.ljust(18 + gap, ".") for row in [*[""] * 5, *rows, "#" * (18 + gap)])


def test_a_trap_beyond_a_tight_jump_is_reached_but_not_beyond_an_impossible_one():
    lines = "movement runner(speed = 7.7)\n" + REACHED
    level = check(beyond(6), lines, routes=True)
    leap = ((14, 4620, ""), (1, 4620, "J"), (200, 4620, ""))
    *_, (_, height) = levelc.replay(level, level.routes[0]._replace(inputs=leap))
    assert height == 36_000 and faults(level) == STUCK
    assert not faults(check(beyond(9), lines))


def test_a_build_with_open_tiles_leaves_no_trap_beyond_a_tight_jump():
    rows = "\n".join(f"  | {' '.join(row)} |" for row in beyond(6).splitlines())
    text = "movement runner(speed = 7.7)\nMain -> Map  box top left (1, 1) optional surface\n"
    with pytest.raises(levelc.Unsatisfied):
        build(f"{text}{REACHED}block Map\n{rows}", (24, 13))
    assert build(f"{text}require winnable(places = nowhere)\nblock Map\n{rows}", (24, 13))


CURSE = """
state cursed
entity curse { char = "h", gives = cursed }
movement runner(jump = if cursed then 1.2 else 3.3)
entity ferry { acts_as = "platform", char = "l", path = (-7, 0) }
"""
WALL = ["...............G.", "...............##"]


@pytest.mark.parametrize(
    ("rows", "thing"),
    [
        (["###?########", ".........#..", ".....k.S.d.G"], "d"),
        (["############", "##.......#..", ".?.......#..", "##.......#..", "##...k.S.d.G"], "d"),
        ([".S" + "." * 15, ".?" + "." * 15, *["." * 17] * 3, *WALL, WALL[1]], "h"),
        (
            ["." * 17] * 2 + [*WALL, "?...........S..##", "........l########", "^" * 9 + "#" * 8],
            "h",
        ),
    ],
    ids=["in a ceiling", "up a wall", "under the spawn", "past a lift"],
)
@pytest.mark.parametrize("flag", ["true", "false"])
def test_what_is_used_in_mid_air_can_spoil_a_game(rows, thing, flag):
    drawn = "\n".join([*rows, "#" * len(rows[0])])
    lines = f"require winnable(only_reached = {flag})\n{LOCK}{CURSE}"
    assert faults(check(drawn.replace("?", thing), lines)) == {("winnable", "stuck")}
    assert not faults(check(drawn.replace("?", "#" if thing == "d" else "."), lines))


def test_a_door_that_no_jump_gets_to_wastes_no_key():
    rows = ["###d########", *[".........#.."] * 6, ".....k.S.d.G", "#" * 12]
    assert not faults(check("\n".join(rows), "require winnable" + LOCK))


@pytest.mark.parametrize(("gap", "expected"), [(6, {("winnable", "stuck")}), (9, set())])
def test_a_key_may_be_wasted_early_on_a_door_past_a_tight_jump(gap, expected):
    """Past the first door are boots, a second key, and the goal."""
    boots = 'state shod\nentity boots { char = "b", gives = shod }\n'
    runner = "movement runner(speed = if shod then 14 else 7.7)\n"
    floor = "Gkb...d.k.S...." + "." * gap + ".....d."
    roof = "".join("#" if c == "d" else "." for c in floor)
    drawn = "\n".join(["#" * len(floor), *[roof] * 5, floor, "#" * 15 + "^" * gap + "#" * 7])
    lines = LOCK.replace("0..1", "0..2") + boots + runner
    assert faults(check(drawn, f"{lines}require winnable(places = x > 6 and x < 15)")) == expected


@pytest.mark.parametrize("seed", range(8))
def test_a_trap_among_what_is_reached_is_one_among_all_places(seed):
    """On the way, the verifier must agree with the solver about every line."""
    dice = random.Random(seed)
    cells = [*"SGkdd", *(dice.choice("...#") for _ in range(49))]
    dice.shuffle(cells)
    drawn = "\n".join(["".join(cells[n : n + 9]) for n in range(0, 54, 9)] + ["#" * 9])
    others = "require fall_limit(2)\nrequire no_bypass" + LOCK
    assert faults(check(drawn, REACHED + others)) <= faults(check(drawn, LINES + others))


def test_a_search_that_runs_out_calls_no_trap_safe(monkeypatch):
    monkeypatch.setattr(rulings, "VISITS", 10)
    found = faults(check(beyond(9), "movement runner(speed = 7.7)\n" + REACHED))
    assert found == {("winnable", "unproved"), ("no_dead_ends", "unproved")}


def test_a_trap_over_the_top_of_a_wall_counts():
    drawn = "\n".join(["......#..", "S.G...#..", *["#######.."] * 5, "#" * 9])
    assert faults(check(drawn, LINES)) == STUCK
    assert not faults(check(drawn, LINES + 'movement runner(top_edge = "wall")'))


def test_an_expert_must_be_able_to_get_back_to_their_own_spawn():
    def yards(gap):
        """Past the gap is a post, and then a drop to the other player's yard."""
        rows = [*[""] * 5, "S", "#" * 8 + "^" * gap + "#", *["#" * (9 + gap)] * 4]
        rows[-1] += "..S"
        return "\n".join(row.ljust(12 + gap, ".") for row in [*rows, "#" * (12 + gap)])

    lines = "movement runner(speed = 7.7)\nrequire no_dead_ends"
    assert faults(check(yards(6), lines)) == {("no_dead_ends", "trapped")}
    assert not faults(check(yards(10), lines))


def test_a_build_leaves_out_a_door_that_could_waste_the_key():
    text = """
        Main -> Map  shift(3, 3) box bottom left (1, 1) optional lock
        block Map
          | # # # # # # # # # # # # |
          | . . . . . . . . . # . . |
          | . . . . . k . S . d . G |
          | # # # # # # # # # # # # |
    """
    for seed in range(4):
        level = build(textwrap.dedent(text) + LOCK + "require winnable", (12, 4), seed)
        assert level.tile(3, 3).name != "lock"


@pytest.mark.skipif(not exhaustive.available, reason="needs a C compiler")
@pytest.mark.parametrize(("seed", "is_locked"), [(5, 0), (6, 0), (9, 0), (10, 1), (13, 0)])
def test_brute_force_finds_a_soft_lock_only_where_winnable_fails(seed, is_locked):
    counts = trial(seed)
    assert counts["with a soft lock"] == is_locked
    assert counts["passed, only_reached = true"] == 1 - is_locked
