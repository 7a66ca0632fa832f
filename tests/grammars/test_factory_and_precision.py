"""Their routes replay in the second simulator, and what they are about is really needed."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from conftest import as_saved
from judges import side_view

import levelc
from levelc.compile import compiler
from levelc.export.pictures.picture import picture
from levelc.model.selection import GOALS, SPAWNS
from levelc.movement.search.rulings import IMPOSSIBLE
from levelc.query.world import World


@cache
def saved(grammar, seed, **params):
    level = compiler.build(grammar, str(seed), {k: str(v) for k, v in params.items()}, routes=True)
    return level, as_saved(level)


def cells(data, *kinds):
    return [entity["at"] for entity in data["entities"] if entity["kind"] in kinds]


def routes_to(data, *kinds):
    return [route for route in data["routes"] if route["end"] in cells(data, *kinds)]


def tiles_in(level):
    return [level.setting.tiles[number] for number in level.grid.ravel().tolist()]


@pytest.mark.parametrize(("seed", "difficulty"), [(1, "50%"), (2, "100%")])
def test_a_factory_has_every_kind_of_machine_and_its_routes_replay(seed, difficulty):
    level, data = saved("factory", seed, difficulty=difficulty)
    mechanics = [tile.mechanics for tile in tiles_in(level)]
    assert all(any(getattr(m, name) for m in mechanics) for name in ("slope", "push", "crumbles"))
    assert {"platform", "enemy"} <= {device["acts_as"] for device in data["devices"]}
    prizes = ("goal", "powerup", "checkpoint")
    assert len(routes := routes_to(data, *prizes)) == len(cells(data, *prizes))
    assert all(side_view.replays(side_view.Map(data), route) for route in routes)


@pytest.mark.parametrize("missing", ["lift", "crumbling"])
def test_no_inputs_win_a_factory_without_its_lifts_or_its_crumbling_floors(missing):
    level, _ = saved("factory", 1, difficulty="50%")
    gone = level.grid == level.setting.tile_numbers.get(missing, -1)
    entities = tuple(entity for entity in level.entities if entity.kind != missing)
    world = World.of(
        replace(level, grid=np.where(gone, level.setting.air, level.grid), entities=entities)
    )
    assert world.rulings.of(world.cells(SPAWNS), world.cells(GOALS)).verdict == IMPOSSIBLE


def test_the_smallest_factory_builds_and_its_routes_are_drawn():
    level, _ = saved("factory", 3, storeys=1, bays=2, difficulty="0%")
    assert level.report.ok and picture(level, ["routes"]).tobytes() != picture(level).tobytes()


@pytest.mark.parametrize("difficulty", ["0%", "50%", "100%"])
def test_a_precision_screen_is_won_with_the_dash_and_the_wall_jump(difficulty):
    level, data = saved("precision", 2, difficulty=difficulty)
    assert level.report.ok and sum(line.negated for line in level.requirements) == 2
    (to_goal,), (to_berry,) = routes_to(data, "goal"), routes_to(data, "berry")
    assert all(side_view.replays(side_view.Map(data), route) for route in (to_goal, to_berry))
    assert {"X", "W"} <= {key for _, _, keys in to_goal["inputs"] for key in keys}
    passed = {
        (x // 36_000, y // 36_000)
        for r in level.routes
        if list(r.end) == to_goal["end"]
        for x, y in levelc.replay(level, r)
    }
    assert tuple(to_berry["end"][:2]) not in passed


def test_difficulty_narrows_the_way_to_the_goal_and_the_berry_is_harder():
    levels = [saved("precision", 2, difficulty=d)[0] for d in ("0%", "50%", "100%")]
    goals, berries = (
        [levelc.difficulty(level, to=kind)[0].window for level in levels]
        for kind in ("goal", "berry")
    )
    assert goals[0] > goals[1] > goals[2]
    assert all(berry < goal for berry, goal in zip(berries, goals, strict=True))
    assert berries[0] > berries[1] > berries[2]
    spikes = [sum("deadly" in tile.traits for tile in tiles_in(level)) for level in levels]
    assert spikes[0] < spikes[2]
