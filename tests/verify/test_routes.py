"""`route_through` and `fall_limit`, against replay, brute force and the verifier."""

import random
from itertools import accumulate

import pytest
from conftest import as_saved, build, check, faults
from judges import side_view
from support.random_maps import KEYS, random_map, random_rooms

from levelc import InputError, verify
from levelc.algorithms.grid import cell_at, position
from levelc.movement.falls import falls_of
from levelc.query.world import World

DAMSEL = 'entity damsel { char = "M" }\n'
# A ledge, a drop of 6 that can't be climbed, and the floor.
CLIFF = "..........\n" * 4 + "{}\n" + "####......\n" * 5 + "####{}\n##########"


def where(level, reason):
    verdicts = level.report.requirements.values()
    return {at[:2] for v in verdicts for f in v.violations if f.reason == reason for at in f.cells}


@pytest.fixture(autouse=True)
def not_searched(listed_moves_only):
    """Most of these maps fail on purpose."""


def test_stops_must_come_in_an_order_that_can_be_played():
    drawn = CLIFF.format("S.G.......", "....M.")
    assert check(drawn, DAMSEL + "require route_through(spawn, goal, damsel)").report.ok
    level = check(drawn, DAMSEL + "require route_through(spawn, damsel, goal)")
    assert where(level, "no_way_on") == {(2, 7)}
    level = check(drawn, DAMSEL + "require route_through(spawn, goal, damsel, spawn)")
    assert where(level, "no_way_on") == {(0, 7)}


def test_a_stop_in_mid_air_leaves_the_player_where_the_move_ends():
    rows = CLIFF.format("S.G.......", "......").split()
    rows[6] = "####...M.."
    lines = DAMSEL + "require reachable(nowhere)\nrequire route_through(spawn, damsel, goal)"
    assert faults(check("\n".join(rows), lines)) == {("route_through", "no_way_on")}


def test_a_key_in_mid_air_is_a_stop_and_is_kept():
    rows = CLIFF.format("S.........", "...D.G").split()
    rows[:10] = [row[:7] + "#" + row[8:] for row in rows[:10]]
    rows[5] = "####.K.#.."
    assert check("\n".join(rows), KEYS + "require route_through(spawn, key, goal)").report.ok


def test_a_stop_that_the_level_lacks_is_not_passed_over():
    level = check("S.G\n###", DAMSEL + "require route_through(spawn, goal, damsel)")
    assert level.report.requirements["route_through"].missing == "there is no `damsel`"
    assert not level.report.ok


def test_route_through_equals_brute_force():
    outcomes = set()
    for seed in range(20):
        lines = f"use top_down\n{KEYS}{DAMSEL}require route_through(spawn, damsel, goal)"
        level = check(random_rooms(seed, "SKLMG"), lines)
        saved = as_saved(level)
        _, _, winning = side_view.every_situation(saved)
        damsel = next(at[:2] for kind, at, _ in level.entities if kind == "damsel")
        assert level.report.ok == any(cell == damsel for cell, _, _ in winning), seed
        outcomes.add(level.report.ok)
    assert outcomes == {True, False}


def test_a_fall_is_measured_and_its_edge_is_marked():
    drawn = CLIFF.format("S.........", ".....G")
    assert check(drawn, "require fall_limit(6)").report.ok
    level = check(drawn, "require fall_limit(5.9)")
    assert where(level, "too_far") == {(x, 7) for x in range(4)}
    assert where(level, "out_of_reach") == {(9, 1)}


def test_places_can_be_left_out_so_that_only_winning_counts():
    drawn = CLIFF.format("S.G.......", ".....P")
    assert where(check(drawn, "require fall_limit(4)"), "out_of_reach") == {(9, 1)}
    assert check(drawn, "require fall_limit(4, places = nowhere)").report.ok
    aimless = check(drawn.replace("G", "."), "require fall_limit(4, places = nowhere)")
    assert not aimless.report.judged


def test_a_jump_falls_from_its_top_and_a_ladder_is_no_fall():
    pit = ".......\n" * 4 + "S.....G\n###.###"
    assert [check(pit, f"require fall_limit({n})").report.ok for n in (3.2, 3.3)] == [False, True]
    ladder = CLIFF.format("S.........", "H....G").replace("####......", "####H.....")
    assert check(ladder, "require fall_limit(0)").report.ok


def test_a_climb_with_no_safe_way_down_strands_the_player():
    # The jump up falls 0.3 tiles, and the step down 3.
    step = "......\n" * 5 + "....##\n" * 2 + "SG..##\n######"
    assert where(check(step, "require fall_limit(2)"), "stranded") == {(4, 4), (5, 4)}


@pytest.mark.parametrize("movement", ["", "air_jumps = 1"])
def test_each_fall_is_as_long_as_its_replay(movement):
    for seed in range(2):
        level = check(random_map(seed), f"movement runner({movement})")
        graph, scenery = World.of(level).ways.graph, side_view.Map(as_saved(level))
        for edge in random.Random(seed).choices(range(len(graph.move)), k=60):
            body = side_view.Runner(
                scenery, *position(graph.cells[graph.source[edge]], level.size)[:2]
            )
            heights, inputs = [body.y], list(graph.inputs(edge, graph.frames[edge], 0))
            heights += [body.y for frame in inputs if body.frame(*frame)]
            fall = max(top - y for top, y in zip(accumulate(heights, max), heights, strict=True))
            climbs = all(keys == "D" for _, keys in inputs)
            assert falls_of(graph.moves)[graph.move[edge]] == (0 if climbs else fall)


@pytest.mark.parametrize("line", ["fall_limit(4)", "route_through(spawn, goal, spawn)"])
def test_the_solver_adds_a_ledge(line):
    text = """
        Main -> frame(border) { box left bottom (4, 6) surface  put right (goal)
                                box left (1, 100%) shift(0, 6) put(spawn)
                                box bottom (100%, 3) shift(5, 0) box left top (2, 1) spare surface }
    """
    assert build(text, (14, 13)).tile(6, 3).name == "air"
    assert build(f"{text}\n        require {line}", (14, 13)).tile(6, 3).name == "surface"


def test_only_a_runner_falls():
    with pytest.raises(InputError, match="only a `runner`"):
        check("S.G", "use top_down\nrequire fall_limit(3)")


def agree(seed):
    dice = random.Random(seed)
    lines = f"""{DAMSEL}require route_through(spawn, damsel, {dice.choice(["goal", "spawn"])})
require fall_limit({dice.choice([0, 2, 3.3, 5])}, {dice.choice(["everywhere", "nowhere"])})
require input_window(spawn, damsel) {dice.choice([">= 8", ">= 20", "<= 25"])}"""
    if has_state := seed % 3 == 0:
        drawn = random_map(seed, "SKLMG", "######=^HDIJ", (12, 9))
        lines = f"{KEYS}movement runner(jump = if up then 4.3 else 2.3)\n{lines}"
        lines += "\nrequire route_through(spawn, key, lever, goal)"
    else:
        drawn = random_map(seed, "SMP" + "G" * (seed % 4 > 0))
        lines += "\nwrap x, y" * (seed % 5 == 0)
    level = check(drawn, lines)
    found = verify.findings(level, World.of(level))
    for (name, verdict), searched in zip(level.report.requirements.items(), found, strict=True):
        marked = {(v.reason, cell_at(at, level.size)) for v in verdict.violations for at in v.cells}
        assert searched <= marked and (has_state or searched == marked), (seed, name)
        yield from ((name[:5], v.reason) for v in verdict.violations)
        yield from [(name[:5], "ok")] * verdict.ok


def test_the_lp_files_agree_with_the_verifier_about_routes():
    outcomes = {outcome for seed in range(1, 15) for outcome in agree(seed)}
    for name in ("route", "fall_", "input"):
        assert (name, "ok") in outcomes and sum(n == name for n, _ in outcomes) > 2
