"""Repairs that add and remove tiles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import Logic
from levelc.base import limits
from levelc.model.selection import AIR, DEADLY, ENTITIES, GOALS, SOLID, SPAWNS
from levelc.model.terrain import Overlay, Terrain
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.requirement_solver import Settled
from levelc.tools.repair.entity_moves import let_move
from levelc.tools.repair.estimates import GainEstimator, scenarios
from levelc.tools.repair.task import STARTS, RepairTask, given_to

STRAIN = 2  # With more than a FEW changes open, one jump may rely on only this many.
FEW = 60
ESTIMATED_CHANGES, RUNNERS_UP = 260, 5
NEAREST_OPTIONS = 24  # For an entity that is itself at fault.
# The inputs that are given an end of a route or of a sight line, and as which argument.
_ENDS = STARTS | {"touches": 0, "walks": 1, "times": 0, "routes": 0, "sight": 0, "distances": 0}
_AROUND = [(dx, dy, 0) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


class TileChange(NamedTuple):
    cell: int
    tile: int


def _steps_from(cells: Array, world: World) -> Array:
    steps = np.where(cells, 0, limits.LEVEL_SIDE)
    for _ in range(24):
        around = [neighbour(steps, way, world.wrap, limits.LEVEL_SIDE) for way in _AROUND]
        steps = np.minimum(steps, np.min(around, axis=0) + 1)
    return steps


def _wall(task: RepairTask, inner: Array) -> int | None:
    """The plain solid tile that the map has most of, away from its frame."""
    tiles, grid = task.level.setting.tiles, task.level.grid
    plain = [
        number
        for number, tile in enumerate(tiles)
        if tile.traits == {SOLID} and not tile.changes and tile.name in task.allowed.tiles
    ]
    return max(
        plain, key=lambda n: (int((grid[inner] == n).sum()), int((grid == n).sum())), default=None
    )


def _distances(world: World, marked: Sequence[int]) -> tuple[Array, Array]:
    """From the cells that are marked, and from the places that aren't."""
    faulty = np.zeros(world.size, dtype=bool)
    faulty.flat[list(marked)] = True
    sound = (world.ways.footing.places != 0) & ~faulty
    return _steps_from(faulty, world), _steps_from(sound, world)


def nearby(task: RepairTask, world: World, marked: Sequence[int]) -> list[TileChange]:
    """Every change that may be made, those between the faults and the sound places first."""
    setting, grid = world.setting, world.terrain.cells
    inner = np.zeros(world.size, dtype=bool)
    inner[1:-1, 1:-1] = True
    solid, deadly = (world.terrain.having(trait) != 0 for trait in (SOLID, DEADLY))
    occupied = task.world.select(ENTITIES) != 0
    # A start or a goal may be plain cells.
    for cells in given_to(_ENDS, task.solver.require_lines):
        # All the ground can't be spared, if players may start anywhere.
        if len(ends := task.world.cells(cells)) <= FEW:
            occupied.flat[ends] = True
    # Bricking a door up, or digging round it, is no repair.
    gates = np.array([tile.changes for tile in setting.tiles])[grid]
    free = ~occupied & ~np.any(
        [gates, *(neighbour(gates, way, world.wrap) for way in _AROUND)], axis=0
    )
    free &= grid == task.level.grid
    # The frame stays whole, and so does the floor under each entity.
    has_traits = np.array([bool(tile.traits) for tile in setting.tiles])[grid]
    removable = free & has_traits & (inner | ~solid)
    removable &= setting.top_down | (neighbour(occupied, (0, 1, 0), world.wrap) == 0)
    masks = {setting.air: removable & task.allowed.tiles.get(AIR, False)}
    if (wall := _wall(task, inner)) is not None:
        masks[wall] = free & (~solid | deadly) & task.allowed.tiles[setting.tiles[wall].name]
    from_faults, from_sound = _distances(world, marked)
    distance = (2 * from_faults + from_sound).ravel().tolist()
    found = [
        TileChange(cell, tile)
        for tile, mask in masks.items()
        for cell in np.flatnonzero(mask).tolist()
    ]
    return sorted(found, key=lambda change: (distance[change.cell], change))


def _best_first(world: World, changes: Sequence[TileChange]) -> list[TileChange]:
    """A new block before a hole, and a block against a wall before all."""
    solid = world.terrain.having(SOLID)
    walls = sum(neighbour(solid, (dx, 0, 0), world.wrap) for dx in (-1, 1))
    rank = 2 * (np.ravel(walls) > 0) + neighbour(solid, (0, -1, 0), world.wrap).ravel()
    return sorted(changes, key=lambda c: (c.tile == world.setting.air, not rank[c.cell]))


def _opened(world: World, changes: Sequence[TileChange]) -> tuple[Terrain, list[int]]:
    """The tiles with each change left open, and for each the choice not to make it."""
    logic, cells, overlays = Logic(), world.terrain.cells.astype(np.int32), list[Overlay]()
    keeps = [logic.choice() for _ in changes]
    for (cell, tile), keep in zip(changes, keeps, strict=True):
        overlays.append(Overlay(int(cells.flat[cell]), keep ^ 1, tile))
        cells.flat[cell] = len(world.setting.tiles) + len(overlays) - 1
    terrain = Terrain(world.setting, cells, overlays, logic)
    terrain.most_strain = STRAIN if len(changes) > FEW else None
    return terrain, keeps


def shortlist(
    task: RepairTask, world: World, instances: list[int], holes: bool
) -> tuple[list[TileChange], int | None]:
    """Take the best change or pair, again and again. Returns those and their runners-up.

    Also gives how many changes that took, if it met every requirement that tiles can.
    """
    listed, made = dict[TileChange, None](), 0
    lines = [task.solver.require_lines[instance] for instance in instances]
    heuristics = [line.header.heuristic_for(line.requirement) for line in lines]
    while faults := task.faults(world, instances):
        marked = [cell for cells in faults.values() for cell in cells]
        near = [c for c in nearby(task, world, marked) if holes or c.tile != world.setting.air]
        if made >= limits.CHANGES or not (changes := _best_first(world, near[:ESTIMATED_CHANGES])):
            return list(listed), None
        terrain, keeps = _opened(world, changes)
        estimator = GainEstimator(world.on(terrain), keeps, heuristics)
        tried = scenarios(len(changes))
        gains = estimator.gains(tried, marked, _distances(world, marked)[0], may_bury=holes)
        best = np.lexsort((tried.sum(axis=1), -gains))[:RUNNERS_UP]
        if gains[best[0]] <= 0:
            return list(listed), None
        listed |= dict.fromkeys(changes[index] for index in tried[best].ravel().tolist())
        grid = world.terrain.cells.copy()
        for index in set(tried[best[0]].tolist()):
            grid.flat[changes[index].cell], made = changes[index].tile, made + 1
        world = world.on(Terrain(world.setting, grid))
    return list(listed), None if task.faults(world, task.steering) else made


def tile_repairs(
    task: RepairTask, marked: Sequence[int], changes: Sequence[TileChange]
) -> Iterator[World]:
    """Worlds that meet the requirements that steer tiles, those with the fewest changes first."""
    world = task.world
    terrain, keeps = _opened(world, _best_first(world, changes))
    problem = Problem(terrain.logic, costs=[keep ^ 1 for keep in keeps], most_cost=limits.CHANGES)
    # A start or a goal moves only if nobody could be there at all.
    pinned = world.setting.kinds_mentioned(SPAWNS, GOALS)
    movers = [
        entity
        for entity in world.entities
        if entity.cell in marked
        and entity.kind not in world.setting.acting_kinds
        and (entity.kind not in pinned or world.ways.travel.start(entity.cell)[0] < 0)
    ]
    entities, wishes = let_move(task, world, problem, movers, NEAREST_OPTIONS)
    problem.wishes = [*wishes, *keeps[::-1]]
    opened = world.on(terrain).holding(entities)
    # Nothing moves to where a block is added, or where the floor is taken away.
    ground, homes = opened.ways.footing.ground, {cell for _, cell, *_ in world.entities}
    problem.forbidden += [
        (there, int(ground.flat[cell]) ^ 1) for _, cell, there, _ in entities if cell not in homes
    ]
    while isinstance(result := task.solver.settle(opened, problem, task.steering, {}), Settled):
        yield result.world
        problem.forbidden.append([cost for cost in problem.costs if result.truth[cost]])
