"""The verdicts on other people's maps. docs/reference/benchmarks.md says why each fault is a true one."""

import os
from pathlib import Path

import pytest
from conftest import as_saved, check, write
from judges import side_view
from movement.test_movement import edges
from support.random_maps import random_map
from support.real_maps import MAPS

from levelc.compile import compiler, level_reader
from levelc.query.world import World

FAULTS = {
    "ldtk/Typical_2D_platformer_example.ldtk": {("unreachable", 7, 30), ("trapped", 5, 16)},
}


def judged(name, lines=""):
    if "LEVELC_TEST_DATA" not in os.environ:
        pytest.skip("LEVELC_TEST_DATA doesn't name a folder of other people's maps")
    path = Path(os.environ["LEVELC_TEST_DATA"], name)
    return compiler.check(level_reader.read(str(path), write("game.lg", MAPS[name] + lines), {}))


@pytest.mark.parametrize("name", MAPS)
def test_verdicts(name):
    by_name = judged(name).report.requirements
    verdicts = by_name.values()
    found = {(fault.reason, *fault.at[:2]) for v in verdicts for fault in v.violations}
    if name == "tiled/map_with_ladders.json":  # All that lies above its sloping hill.
        assert min(y for _, _, y in found) == 7
    else:
        assert found == FAULTS.get(name, set())
    # The separate levels have no spawn, and no map here has the two that `fair` compares.
    unjudged = {key for key, verdict in by_name.items() if not verdict.judged}
    assert unjudged == by_name.keys() & (by_name if "Separate" in name else {"fair"})


@pytest.mark.parametrize("name", [name for name in MAPS if "mario" in name])
def test_mario_levels_are_completed_in_another_simulator(name):
    level = judged(name)
    world, given = World.of(level), level.requirements[0].arguments
    start = world.cells(given["from"])[0]
    routes = (world.travel.route(start, end) for end in world.cells(given["goals"]))
    route = next(filter(None, routes))
    assert route.end[0] - route.start[0] >= level.size[0] - 9
    assert side_view.replays(side_view.Map(as_saved(level)), route._asdict())


def test_the_mario_runner_jumps_no_further_than_the_engine():
    level = check("S\n#", "use mario")
    moves = World.of(level).ways.graph.moves
    widest = {dy: moves.gap[moves.dy == dy].max() for dy in (-4, 0, 2, 3, 4)}
    engine = {-4: 13, 0: 10, 2: 9, 3: 7, 4: 6}  # Small Mario, with 12 tiles of run-up.
    assert (
        all(engine[dy] - 1 <= gap <= engine[dy] for dy, gap in widest.items())
        and moves.dy.max() == 4
    )


def test_tight_corners_are_found_by_play_and_replay():
    learnt = 0
    for seed in (2, 5, 11, 14, 17):
        lines = (
            "movement runner(height = 1, width = 0.9, margin = 0.05, jump = 4.3)\nrequire reachable"
        )
        level = check(random_map(seed, "S", "########=^", (11, 9)), lines)
        scenery, found = (
            side_view.Map(as_saved(level)),
            [local.move for local, _ in level.setting.learnt],
        )
        for start, end, move in edges(level):
            if any(move is other for other in found):
                inputs = [(1, *frame) for frame in move.inputs()]
                route = {"start": start, "end": end, "frames": move.frames, "inputs": inputs}
                learnt += 1
                assert side_view.replays(scenery, route)
    assert learnt


def test_a_step_under_a_ceiling_is_no_false_alarm():
    assert check(
        "####\n..P.\nS.##\n####", "movement runner(height = 1)\nrequire reachable"
    ).report.ok
