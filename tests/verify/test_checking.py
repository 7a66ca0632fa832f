"""Broken maps fail for the right reason, and the .lp files agree with the verifier."""

import random

import pytest
from conftest import build, check, faults
from support.random_maps import random_map, random_setting

from levelc import InternalError, verify
from levelc.algorithms.grid import cell_at
from levelc.base import files
from levelc.movement.search import quickest
from levelc.query.world import World

GOOD = """
    XXXXXXXXXXXXXXXXXXXX
    X..................X
    X..................X
    X..................X
    X..................X
    X......######......X
    X..................X
    X.S..P........P..S.X
    X##################X
    X##################X
    X##################X
    X##################X
    XXXXXXXXXXXXXXXXXXXX
"""


def edited(**changes):
    """GOOD with characters put at positions: `air=[(x, y), ...]`."""
    chars = {"air": ".", "solid": "#", "powerup": "P", "spike": "^", "spawn": "S", "goal": "G"}
    cells = [list(row) for row in reversed(GOOD.split())]
    for name, positions in changes.items():
        for x, y in positions:
            cells[y][x] = chars[name]
    return "\n".join(map("".join, reversed(cells)))


def where(level, name):
    return {at[:2] for v in level.report.requirements[name].violations for at in v.cells}


def test_the_good_map_passes():
    level = check(GOOD)
    assert level.report.ok
    first, second = level.report.players
    assert first[2:5] == second[2:5] and first.first_to == 1


def test_a_deep_pit():
    level = check(edited(air=[(x, y) for x in (9, 10) for y in (1, 2, 3, 4)]))
    assert faults(level) == {("no_dead_ends", "trapped")}
    assert where(level, "no_dead_ends") == {(9, 1), (10, 1)}


def test_a_pit_with_the_goal_in_it_is_no_dead_end():
    assert not faults(
        check(edited(air=[(x, y) for x in (9, 10) for y in (1, 2, 3, 4)], goal=[(9, 1)]))
    )


def test_a_high_ledge():
    level = check(edited(air=[(x, 7) for x in range(7, 13)], solid=[(9, 9), (10, 9)]))
    assert faults(level) == {("reachable", "unreachable")}
    assert where(level, "reachable") == {(9, 10), (10, 10)}


def test_a_diagonal_seam():
    seam = [(6 + step, 5 + step) for step in range(7)]
    level = check(edited(air=[(x, 7) for x in range(7, 13)], solid=seam), "require reachable")
    assert faults(level) == {("reachable", "unreachable"), ("reachable", "out_of_reach")}
    assert {(2, 5), (17, 5)} <= where(level, "reachable")


def test_a_lopsided_powerup():
    level = check(edited(air=[(14, 5)], powerup=[(13, 5)]))
    assert faults(level) == {("fair", "nearest")}
    assert where(level, "fair") == {(17, 5)}
    assert faults(check(edited(powerup=[(6, 5)]))) == {("fair", "first")}


def test_fairness_is_in_travel_time_and_not_in_straight_lines():
    assert ("fair", "nearest") in faults(check(edited(solid=[(3, 5), (3, 6)])))


def test_each_kind_of_powerup_is_judged_alone():
    drawn = GOOD.replace("P..S", "D..S")
    assert faults(check(drawn, 'entity shield is powerup { char = "D" }\nrequire fair')) == {
        ("fair", "nearest"),
        ("fair", "first"),
    }


def test_teams_are_compared_by_sorted_times():
    drawn = edited(spawn=[(1, 5), (18, 5)])
    assert not faults(check(drawn, "teams 2\nrequire fair"))
    assert ("fair", "too_close") in faults(check(drawn, "require fair"))
    slow_second = edited(air=[(2, 5), (17, 5)], spawn=[(4, 5), (3, 5), (15, 5), (18, 5)])
    assert ("fair", "nearest") in faults(check(slow_second, "teams 2\nrequire fair"))


def test_teams_of_different_sizes_are_not_fair():
    assert ("fair", "uneven") in faults(check(edited(spawn=[(1, 5)]), "teams 2\nrequire fair"))


def test_no_route_is_not_a_long_time():
    walled = edited(solid=[(10, y) for y in range(5, 12)], goal=[(12, 5)])
    assert faults(check(walled, "require time(spawn, goal) >= 10")) == {("time", "no_route")}


def test_fair_options():
    assert faults(check(GOOD, "require fair(hidden = true)")) == {("fair", "in_sight")}
    assert faults(
        check(edited(spike=[(7, 4)]), "require fair(nowhere, hazards = true, opponents = 50%)")
    ) == {("fair", "hazard")}
    assert faults(check(GOOD, "require fair(head_start = 3s)")) == {("fair", "too_close")}


def test_a_trap_that_no_move_reaches_is_still_a_dead_end():
    drawn = "......\n" + "..#.#.\n" * 4 + "..###.\n" + "......\n" * 2 + "S.....\n######"
    assert faults(check(drawn, "require no_dead_ends")) == {("no_dead_ends", "trapped")}


def test_an_endless_fall():
    drawn = "....\nS...\n##.#"
    assert faults(check(drawn, "wrap y\nrequire no_dead_ends")) == {
        ("no_dead_ends", "endless_fall")
    }
    assert not faults(check(drawn.replace("....", "..=."), "wrap y\nrequire no_dead_ends"))


def test_a_cavity_is_a_fault_only_in_a_generated_level():
    drawn = edited(air=[(4, 2)])
    assert not faults(check(drawn))
    assert faults(check(drawn, "require reachable(no_cavities = true)")) == {
        ("reachable", "sealed")
    }


def test_a_spawn_over_spikes():
    assert ("reachable", "no_footing") in faults(check(edited(spike=[(2, 4)])))


def test_nothing_to_judge_is_said():
    report = check(GOOD.replace("S", ".")).report
    assert not report.ok and not any(verdict.judged for verdict in report.requirements.values())


@pytest.mark.parametrize(
    ("measure", "value"),
    [
        ("count(surface)", 78),
        ("count(surface, y > 5)", 6),
        ("pieces(solid)", 2),
        ("pieces(ground)", 2),
        ("spacing(spawn, powerup)", 3),
        ("visible(spawn, powerup)", 2),
        ("routes(spawn, ground and y == 8 and x == 9)", 1),
        ("share(spawn, entities)", 0.5),
        ("widest_jump", 0),
    ],
)
def test_measures(measure, value):
    lines = "".join(f"require {measure} {op} {value}\n" for op in ("==", ">", "<"))
    verdicts = check(GOOD, lines).report.requirements.values()
    assert [verdict.ok for verdict in verdicts] == [True, False, False]


def test_a_time_is_bounded_below_by_the_quickest_play_and_above_by_careful_play():
    # The hitbox has 2.2 tiles to go, and 0.2 more with the margin, after 1.5 frames lost in starting.
    bounds = (">= 19", "> 19", "<= 20", "< 20")
    lines = "".join(f"require time(spawn, powerup) {bound}\n" for bound in bounds)
    verdicts = check(GOOD, lines).report.requirements.values()
    assert [verdict.ok for verdict in verdicts] == [True, False, True, False]


def test_the_widest_needed_jump():
    drawn = "..........\n" * 5 + "S........P\n##^^^#^^##"
    assert check(drawn, "require widest_jump == 3").report.ok
    assert faults(check(drawn, "require widest_jump <= 2")) == {("widest_jump", "too_wide")}
    assert faults(check(drawn, "require scarce_hazards(60%, run = 2)")) == {
        ("scarce_hazards", "too_long")
    }


def random_lines(dice):
    def bounds(most):
        low = dice.randint(0, most)
        return dice.choice([f"<= {low}", f">= {low}", f"in {low}..{low + dice.randint(0, most)}"])

    def flag():
        return dice.choice(["true", "false"])

    return f"""teams {dice.choice([0, 0, 2])}
entity crown is powerup {{ char = "C" }}
require reachable(no_cavities = {flag()}, only_reached = {flag()})
require no_dead_ends(only_reached = {flag()})
require winnable(only_reached = {flag()})
require fair(within = {dice.choice([5, 30, 90])}%, opponents = {dice.choice([10, 80])}%,
             hidden = {flag()}, hazards = {flag()})
require fair(ground and y > 3)
require fair(goal, frames = {dice.choice([20, 600])}, head_start = 0)
require widest_jump {bounds(3)}
require count(solid) {bounds(40)}
require share(solid) <= {dice.randint(10, 40)}%
require share(deadly, not solid) >= {dice.randint(0, 4)}%
require pieces(ground) {bounds(8)}
require largest_box(not solid) in {dice.randint(5, 25)}%..{dice.randint(25, 50)}%
require scarce_hazards({dice.randint(0, 12)}%, run = {dice.randint(0, 2)})
require spacing(entities) {bounds(4)}
require time(spawn, entities) {bounds(60)}
require routes(spawn, powerup) {bounds(2)}
require visible(spawn, entities) {bounds(3)}
require no_sight(spawn)
require risk_reward(crown)
require even_odds({dice.choice([3, 20])}%, sides = {dice.choice([0, 0, 4])})
require connected(nowhere, items = entities)
"""


def test_the_lp_files_agree_with_the_verifier_on_random_maps(listed_moves_only, monkeypatch):
    passed, failed = set(), set()
    for seed in range(150):
        monkeypatch.setattr(quickest, "VISITS", 300 if seed % 8 else 20_000)
        dice = random.Random(seed)
        drawn = random_map(seed, "S" * dice.randint(1, 4) + "PPC" + "G" * dice.randint(0, 1))
        level = check(drawn, random_setting(seed) + random_lines(dice))
        found = verify.findings(level, World.of(level))
        for (name, verdict), searched in zip(level.report.requirements.items(), found, strict=True):
            name = name.partition("#")[0]
            (failed if verdict.violations else passed if verdict.ok else set()).add(name)
            solved = {
                (violation.reason, at and cell_at(at, level.size))
                for violation in verdict.violations
                for at in (violation.cells if name != "largest_box" else ()) or [None]
            }
            assert solved == searched, (seed, name)
    assert set(verify.CHECKS) == {p.stem for p in files.CONSTRAINTS.glob("*.lp")}
    elsewhere = {"no_bypass", "only_after", "lit"}  # See test_state, and the tests of light.
    elsewhere |= {"input_window", "route_through", "fall_limit"}  # See test_routes.
    elsewhere |= {"enclosed", "supported", "watertight"}  # These need blocks: see test_proofs.
    elsewhere |= {"accessible", "buildable", "edge_length", "edge_density"}  # See test_playable.
    elsewhere |= {"symmetric", "even_exposure", "even_height"}  # See test_sides.
    elsewhere |= {"original"}  # See test_original.
    assert passed == failed == set(verify.CHECKS) - elsewhere


def test_a_disagreement_stops_the_build(monkeypatch):
    monkeypatch.setitem(verify.CHECKS, "reachable", lambda *_: [("unreachable", 0)])
    with pytest.raises(InternalError, match="disagree about `reachable`"):
        build("Main -> frame(border)\nrequire reachable")


def test_a_pit_is_a_dead_end_even_with_another_spawn_in_it():
    pit = [(x, y) for x in (9, 10) for y in (1, 2, 3, 4)]
    level = check(edited(air=pit, spawn=[(9, 1)]), "require no_dead_ends")
    assert where(level, "no_dead_ends") == {(9, 1), (10, 1)}
