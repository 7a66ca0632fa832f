"""Walks and block states, judged by prismarine-physics and minecraft-data."""

import json
import tempfile
from pathlib import Path

import numpy as np
from support.blocks import from_node

import levelc
from levelc.algorithms.grid import cell_at, position
from levelc.minecraft import catalogue
from levelc.model.block import parse
from levelc.model.selection import GROUND, Op, Selection
from levelc.query.world import World


def faults_of(walks, jumps=True):
    """For each (level, paths), the steps that prismarine-physics can't make."""
    worlds = []
    for level, paths in walks:
        version = level.setting.minecraft
        used, grid = np.unique(level.grid, return_inverse=True)
        blocks = [catalogue.in_version(parse(level.setting.tiles[n].name), version) for n in used]
        worlds.append(
            {
                "version": version,
                "size": level.size,
                "blocks": [(block.id, dict(block.properties)) for block in blocks],
                "grid": grid.ravel().tolist(),
                "paths": paths,
                "jumps": jumps,
            }
        )
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "worlds.json")).write_text(json.dumps(worlds), encoding="utf-8")
        return from_node("walk.js", str(path))


def tour(level):
    """Paths from the spawn to each room, bed and container, and back. None where there is none."""
    world, spawn = World.of(level), cell_at(level.spawns[0], level.size)
    ground = world.select(GROUND).ravel()
    goals = world.cells(Selection(Op.TRAIT, ("bed",))) + world.cells(
        Selection(Op.TRAIT, ("container",))
    )
    for room in (region.cells for region in level.regions if region.name == "room"):
        floor = room[ground[room] != 0]
        heights = floor // level.size[2] % level.size[1]
        floor = floor[heights == heights.min()]
        goals.append(int(floor[len(floor) // 2]))
    for goal in goals:
        if not (there := world.travel.route(spawn, goal)):
            yield None
            continue
        path = list(levelc.path_of(level, there))
        (x, y, z), (i, j, k) = path[-1], position(goal, level.size)
        assert abs(x - i) + abs(z - k) <= 1 and j - y in (0, 1)
        back = world.travel.route(cell_at(path[-1], level.size), spawn)
        yield back and path + list(levelc.path_of(level, back))[1:]


def invalid_states(level, game):
    """The level's blocks, as its files spell them, that minecraft-data doesn't have."""
    version = level.setting.minecraft
    known = game[version]["blocks"]
    for number in np.unique(level.grid):
        block = catalogue.in_version(parse(level.setting.tiles[number].name), version)
        listed, state = known.get(block.id), dict(block.properties)
        if (
            listed is None
            or listed.keys() != state.keys()
            or any(state[k] not in listed[k] for k in state)
        ):
            yield str(block)
