"""The cells where a listed move, which knows only still tiles, can't be trusted."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import CONDITION, FALSE, TRUE
from levelc.model.devices import ENEMY, HAZARD, PLATE, PLATFORM
from levelc.model.level import Tile
from levelc.model.mechanics import PLAIN, Mechanics
from levelc.model.selection import CLIMBABLE, DEADLY, HURTS, LIQUID, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.model.units import TILE
from levelc.movement.device_zones import top_cells, touched_cells


def has_unsure_cells(terrain: Terrain) -> bool:
    is_hurt = terrain.setting.movement.side_view and terrain.having(HURTS).any()
    return bool(terrain.devices or terrain.has_dynamic_tiles or is_hurt)


def patrolled_cells(terrain: Terrain) -> Array:
    """A mask of where a hazard or an enemy goes."""
    patrolled = np.zeros(terrain.size, bool)
    for device in (d for d in terrain.devices if d.role in (HAZARD, ENEMY)):
        patrolled.flat[touched_cells(device, terrain.size, terrain.setting.wrap)] = True
    return patrolled


def swept_cells(terrain: Terrain) -> Array:
    """A mask of where a device may harm a body, or catch it."""
    size, wrap = terrain.size, terrain.setting.wrap
    swept, endures = np.zeros(size, bool), terrain.setting.movement.constants.get("endures")
    for device in terrain.devices:
        if device.role in (PLATFORM, ENEMY):
            swept.flat[top_cells(device, size, wrap)] = True
        if device.role in (HAZARD, ENEMY) and not (device.hurts and endures):
            swept.flat[touched_cells(device, size, wrap)] = True
    is_slope = terrain.with_mechanics(lambda mechanics: mechanics.slope) != FALSE
    return np.asarray(swept & ((terrain.having(SOLID) != TRUE) | is_slope | terrain.changes))


def _overpowered(terrain: Terrain) -> Array:
    """A mask of where wind and a belt may carry a body off faster than it can run or swim."""
    found, setting = np.zeros(terrain.size, bool), terrain.whole.setting
    if not terrain.has_dynamic_tiles:
        return found
    wind, belt = np.zeros((2, *terrain.size), int)
    for number, tile in enumerate(terrain.setting.tiles):
        if tile.mechanics.push:
            pushes = wind if tile.traits.isdisjoint((SOLID, ONE_WAY)) else belt
            there = terrain.holding(np.arange(len(terrain.setting.tiles)) == number) != FALSE
            pushes[there] = tile.mechanics.push
    push = abs(wind + neighbour(belt, (0, -1, 0), setting.wrap))
    for constants in (setting.movement.constants, *(c for _, c in setting.movement.when)):
        is_wet = (terrain.having(LIQUID) != FALSE) & ("swim" in constants)
        found |= push > np.where(is_wet, constants.get("swim", 0), constants["speed"])
    return np.asarray(found & (terrain.having(SOLID) != TRUE))


def unsafe_cells(terrain: Terrain, spent: Collection[int] = ()) -> Array:
    """The condition that no body can rest in or on each cell, whenever it comes."""
    movement = terrain.setting.movement
    half, height = (movement.constants.get(name, 0) for name in ("half_width", "height"))

    def is_unsafe(mechanics: Mechanics) -> object:
        low, high = sorted(mechanics.slope or (TILE, TILE))
        # A short body on a low slope doesn't reach the cell above, where its place would be.
        is_sunk = low + (high - low) * (TILE // 2 + half) // TILE + height <= TILE
        return mechanics.blinks or mechanics.crumbles or (mechanics.slope and is_sunk)

    cells = terrain.with_mechanics(is_unsafe).astype(CONDITION)
    if movement.side_view and not movement.constants.get("endures"):
        cells = terrain.logic.either(cells, terrain.having(HURTS).astype(CONDITION))
    cells[swept_cells(terrain) | _overpowered(terrain)] = TRUE
    cells.flat[list(spent)] = TRUE
    return cells


def hurried_cells(terrain: Terrain) -> Array:
    """A mask of where a body is at some time hurt, crushed or dropped, and so can't dawdle."""
    tiles = (unsafe_cells(terrain) != FALSE) & ~swept_cells(terrain)
    floors = tiles & ((terrain.having(SOLID) != FALSE) | (terrain.having(ONE_WAY) != FALSE))
    tiles |= neighbour(floors, (0, -1, 0), terrain.setting.wrap)
    return np.asarray(tiles | patrolled_cells(terrain) | (terrain.having(DEADLY) != FALSE))


def unsafe_doorsteps(terrain: Terrain) -> list[int]:
    """The cells beside the foot of a door where a runner can't wait, and so can't use it."""
    if not (terrain.setting.movement.side_view and terrain.doors and has_unsure_cells(terrain)):
        return []
    unsafe, wrap = unsafe_cells(terrain) != FALSE, terrain.setting.wrap
    unsafe |= neighbour(unsafe, (0, -1, 0), wrap)
    is_door = np.zeros(terrain.size, bool)
    is_door.flat[[cell for door in terrain.doors for cell in door.cells]] = True
    feet = is_door & ~neighbour(is_door, (0, -1, 0), wrap)
    steps = neighbour(feet, (-1, 0, 0), wrap) | neighbour(feet, (1, 0, 0), wrap)
    return list(np.flatnonzero(steps & unsafe & (terrain.having(SOLID) == FALSE)).tolist())


def restless_cells(terrain: Terrain) -> Array:
    """The same for cells where a body can rest, but which listed moves can't use."""
    cells = terrain.with_mechanics(lambda m: m.slope or m.push).astype(CONDITION)
    if terrain.has_dynamic_tiles:  # Water or a ladder would give a body footing over one.
        floors = cells != FALSE
        holds = (terrain.having(LIQUID) != FALSE) | (terrain.having(CLIMBABLE) != FALSE)
        cells[holds & neighbour(floors, (0, -1, 0), terrain.setting.wrap)] = TRUE
    for plate in (device for device in terrain.devices if device.role == PLATE):
        was = int(cells.flat[plate.cell])
        cells.flat[plate.cell] = terrain.logic.any((was, terrain.is_pressed(plate) ^ 1))
    return cells


def with_deadly(terrain: Terrain, cells: Array, tiles: Array) -> Terrain:
    """Decided `tiles` in the terrain's setting, with a deadly one in place of some cells."""
    setting = terrain.setting
    more = replace(setting, tiles=(*setting.tiles, Tile("", frozenset({DEADLY}), "", {})))
    return Terrain(more, np.where(cells, len(setting.tiles), tiles))


def as_still(terrain: Terrain) -> Terrain:
    """Decided terrain as the listed moves see it. What works there works at any time."""
    if not has_unsure_cells(terrain):
        return terrain
    unsure = (unsafe_cells(terrain) | restless_cells(terrain)) != FALSE
    still = with_deadly(terrain, unsure, terrain.cells)
    tiles = tuple(tile._replace(mechanics=PLAIN) for tile in still.setting.tiles)
    return Terrain(replace(still.setting, tiles=tiles), still.cells)
