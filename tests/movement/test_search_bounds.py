"""The search of the physics, against the exhaustive judge."""

from __future__ import annotations

import json
import tracemalloc

import pytest
from conftest import build
from judges import exhaustive
from support.physics_trials import touches_at_its_end, trial
from support.random_levels import random_level

import levelc
from levelc.algorithms.grid import cell_at
from levelc.export.formats import Output
from levelc.movement.search.progress import Restrictions
from levelc.movement.search.quickest import QuickestPlay
from levelc.movement.search.rulings import PAUSES, Rulings
from levelc.query.world import World

TILE = 36_000
pytestmark = pytest.mark.skipif(not exhaustive.available, reason="the judge needs a C compiler")


# Levels 1 and 23 take long run-ups, and 5 has state. In 8808, only an eased stick stops on a brink.
@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5, 6, 9, 23, 8808])
def test_it_agrees_with_the_judge(seed: int) -> None:
    counts = trial(seed)
    assert counts["routes"] >= counts["asked"] > 0
    assert not counts["false can't"] + counts["missed route"] + counts["bad replay"]


@pytest.mark.parametrize(("seed", "at"), [(2979, (1, 6)), (20652, (10, 7))])
def test_the_last_resort_finds_routes_that_the_distances_lead_away_from(seed, at, monkeypatch):
    monkeypatch.setattr("levelc.movement.search.rulings._guided", lambda *_: None)
    level = random_level(seed, coarse=seed % 2 == 0)
    start, cell = (cell_at(each, level.size) for each in (level.spawns[0], (*at, 0)))
    route = World.of(level).rulings.of([start], [cell]).route
    assert touches_at_its_end(level, json.loads(Output("json").encode(level)), route)


def test_a_ruling_does_not_depend_on_earlier_questions() -> None:
    level = random_level(8, coarse=True)  # Its sweep is big enough to pause for rollouts.
    terrain, start = World.of(level).terrain, [cell_at(level.spawns[0], level.size)]
    cells = range(0, level.grid.size, 7)
    forward, backward = Rulings(terrain, []), Rulings(terrain, [])
    rulings = [forward.of(start, [cell]) for cell in cells]
    assert any(ruling.route for ruling in rulings)
    assert rulings == [backward.of(start, [cell]) for cell in reversed(cells)][::-1]


def test_routes_keep_wholly_out_of_barred_cells() -> None:
    level = random_level(3)
    terrain, (x, y, _) = World.of(level).terrain, level.spawns[0]
    half, height = (level.setting.movement.constants[name] for name in ("half_width", "height"))
    start, barred = cell_at((x, y, 0), level.size), cell_at((x + 1, y + 1, 0), level.size)
    rulings, restrictions = Rulings(terrain, []), Restrictions(frozenset([barred]))
    found = [rulings.of([start], [c], False, restrictions) for c in range(0, level.grid.size, 5)]
    path = [at for ruling in found if ruling.route for at in levelc.replay(level, ruling.route)]
    assert path
    for middle, feet in path:
        is_level = (y + 1) * TILE - height < feet < (y + 2) * TILE
        assert not (is_level and (x + 1) * TILE - half < middle < (x + 2) * TILE + half)


def test_the_judges_times_lie_between_the_bound_and_the_route() -> None:
    level = random_level(4, coarse=True)
    saved, (start,) = json.loads(Output("json").encode(level)), level.spawns
    times = exhaustive.search(saved, start[:2], most_states=300_000).touched
    play, source = QuickestPlay(World.of(level).terrain, []), cell_at(start, level.size)
    assert len(times) > 10
    for at, frames in times.items():
        target = cell_at((*at, 0), level.size)
        route = play.route(source, target)
        assert route
        assert play.sweep(source).soonest(target, frames) <= frames <= route.frames <= frames + 2


def test_no_route_starts_in_a_wall() -> None:
    level = random_level(8, coarse=True)
    terrain, (x, y, _) = World.of(level).terrain, level.spawns[0]
    start, floor = (cell_at((x, row, 0), level.size) for row in (y, y - 1))
    assert level.tile(x, y - 1, 0).char in "#XI"
    ruling = Rulings(terrain, []).of([floor, start], [start, floor])
    assert ruling.route
    assert ruling.route.start == (x, y, 0)


def test_a_sweep_of_a_wide_level_holds_few_copies_of_each_set_of_x():
    walls = "Main -> box bottom (100%, 1) surface  repeat x 10 box right (1, 50%) surface"
    level = build(f"movement runner(wall_jump = true)\n{walls}", size=(400, 12))
    rulings = Rulings(World.of(level).terrain, ())
    tracemalloc.start()
    sweep = rulings.bound(cell_at((0, 1, 0), level.size))
    nodes = sweep.size_after(len(PAUSES))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sweep.is_complete and held < 2.2 * nodes * sweep.space.ruler.size / 8
