"""The selection `brink()`: where a player is one step from harm."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import CONDITION, FALSE, TRUE
from levelc.model.devices import PLATFORM
from levelc.model.edges import edges_of
from levelc.model.level import Tile
from levelc.model.selection import CLIMBABLE, DEADLY, HURTS, LIQUID, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import top_cells
from levelc.movement.unsure_cells import patrolled_cells

_SIDEWAYS, _UPRIGHT = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)), ((0, 1, 0), (0, -1, 0))


def _harms(tile: Tile) -> bool:
    return tile.may_have(DEADLY) or tile.may_have(HURTS)


def _is_always_wall(tile: Tile) -> bool:
    return SOLID in tile.traits and not (tile.changes or tile.mechanics.may_vanish)


def _may_stop_a_fall(tile: Tile) -> bool:
    return any(map(tile.may_have, (SOLID, ONE_WAY, CLIMBABLE, LIQUID))) and not _harms(tile)


def _holding(terrain: Terrain, test: Callable[[Tile], bool]) -> Array:
    return terrain.holding(np.array([test(tile) for tile in terrain.setting.tiles]))


def brink(terrain: Terrain) -> Array:
    """For each cell, the condition that it is on the brink.

    A wall that may open is on it too. Nobody touches such a cell until it does.
    """
    setting, logic, edges = terrain.setting, terrain.logic, edges_of(terrain.setting)
    is_open = _holding(terrain, _is_always_wall) ^ 1
    patrolled = patrolled_cells(terrain).astype(CONDITION)
    harmful = logic.either(logic.both(patrolled, is_open), _holding(terrain, _harms))
    doomed = harmful if setting.top_down else _with_drops(terrain, harmful, edges.bottom == DEADLY)
    entered = logic.both(doomed, _holding(terrain, lambda tile: tile.may_have(SOLID)) ^ 1)
    near = doomed.astype(CONDITION)
    for cells, steps in ((logic.either(harmful, entered), _SIDEWAYS), (harmful, _UPRIGHT)):
        for step in steps:
            near = logic.either(near, neighbour(cells, step, setting.wrap)).astype(CONDITION)
    if edges.sides == DEADLY:
        near[[0, -1]] = TRUE
    for row, edge in ((0, edges.bottom), (-1, edges.top)):
        if edge == DEADLY:
            near[:, row] = TRUE
    return logic.both(near, is_open)


def _with_drops(terrain: Terrain, harmful: Array, is_bottomless: bool) -> Array:
    """Also the cells from which a body falls straight into harm."""
    logic, wrap, found = terrain.logic, terrain.setting.wrap, harmful.astype(CONDITION)
    holds_up = _holding(terrain, lambda tile: tile.may_have(CLIMBABLE) or tile.may_have(LIQUID))
    has_floor = neighbour(_holding(terrain, _may_stop_a_fall), (0, -1, 0), wrap)
    falls = logic.either(holds_up, has_floor) ^ 1
    for device in (d for d in terrain.devices if d.role == PLATFORM and len(d.points) == 1):
        falls.flat[top_cells(device, terrain.size, wrap)] = FALSE
    below = np.full(found[:, 0].shape, TRUE if is_bottomless else FALSE, CONDITION)
    for y in [*range(terrain.size[1])] * (1 + wrap[1]):
        below = found[:, y] = logic.either(found[:, y], logic.both(falls[:, y], below))
    return found
