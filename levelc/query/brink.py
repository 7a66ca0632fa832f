"""The selection `brink()`: where a player is one step from harm."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import CONDITION, FALSE, TRUE
from levelc.model.devices import ENEMY, HAZARD
from levelc.model.edges import edges_of
from levelc.model.selection import CLIMBABLE, DEADLY, HURTS, LIQUID, ONE_WAY, SOLID, Op
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import touched_cells
from levelc.query.spatial import SPATIAL

_STEP = 3 * ONE // 2  # Which takes in the diagonals.


def brink(terrain: Terrain, ground: Array) -> Array:
    """For each cell, the condition that it is on the brink."""
    setting, logic, edges = terrain.setting, terrain.logic, edges_of(terrain.setting)
    harms = np.array([tile.may_have(DEADLY) or tile.may_have(HURTS) for tile in setting.tiles])
    # A patrol may leave no ground near it, so its own cells count too.
    patrolled = np.zeros(terrain.size, CONDITION)
    for device in (d for d in terrain.devices if d.role in (HAZARD, ENEMY)):
        patrolled.flat[touched_cells(device, terrain.size, setting.wrap)] = TRUE
    harmful = logic.either(patrolled, terrain.holding(harms))
    if not setting.top_down:
        harmful = _with_drops(terrain, harmful, TRUE if edges.bottom == DEADLY else FALSE)
    near = SPATIAL[Op.NEAR](harmful, setting.wrap, logic, _STEP).copy()
    if edges.sides == DEADLY:
        near[[0, -1]] = TRUE
    if edges.top == DEADLY:
        near[:, -1] = TRUE
    return logic.either(patrolled, logic.both(ground, near))


def _with_drops(terrain: Terrain, harmful: Array, under_the_level: int) -> Array:
    """Also the cells from which a body falls straight into harm."""
    logic, wrap, found = terrain.logic, terrain.setting.wrap, harmful.astype(CONDITION)
    falls = terrain.having(SOLID) ^ 1
    for trait in (CLIMBABLE, LIQUID):
        falls = logic.both(falls, terrain.having(trait) ^ 1)
    for trait in (CLIMBABLE, ONE_WAY, SOLID):
        floor = logic.both(terrain.having(trait), harmful ^ 1)
        falls = logic.both(falls, neighbour(floor, (0, -1, 0), wrap) ^ 1)
    below = np.full(found[:, 0].shape, under_the_level, CONDITION)
    for y in [*range(terrain.size[1])] * (1 + wrap[1]):
        below = found[:, y] = logic.either(found[:, y], logic.both(falls[:, y], below))
    return found
