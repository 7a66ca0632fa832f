"""Block light, which falls by one for each step from its source."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import dilated
from levelc.algorithms.grid import Array, coordinates, looked_up, position
from levelc.algorithms.logic import FALSE, TRUE
from levelc.model.selection import SEE_THROUGH, SOLID
from levelc.model.terrain import Terrain


def _spread(light: Array, opaque: Array) -> Array:
    """What reaches each cell. An opaque cell passes on only the light that it makes itself."""
    brighter, passes = light, ~opaque
    for _ in range(int(light.max(initial=0)) - 1):
        brighter = dilated(light, 1)
        light = np.maximum(light, brighter * passes)
    return brighter


def darkness(terrain: Terrain, cells: Array, least: int) -> dict[int, int]:
    """For those of the cells that may have less light than `least`: the condition that they do.

    Light is taken to pass only where it does whatever the solver chooses.
    """
    setting, logic = terrain.setting, terrain.logic
    if not len(cells):
        return {}
    # No light carries further than its strength, so the rest of the level doesn't matter.
    strengths = np.array([tile.look.get("light", 0) for tile in setting.tiles])
    at, reach = coordinates(cells, terrain.size), int(strengths.max())
    corner = np.maximum(at.min(axis=0) - reach, 0)
    box = tuple(map(slice, corner, at.max(axis=0) + reach + 1))
    part = Terrain(setting, terrain.cells[box], terrain.overlays, logic)
    opaque = part.holding(setting.having(SOLID) & ~setting.having(SEE_THROUGH)) != FALSE
    certain, possible = np.zeros(part.size, np.int8), list[tuple[int, int, int]]()
    if not terrain.overlays:
        certain = looked_up(strengths.astype(np.int8), part.cells)
    for strength in sorted(set(strengths.tolist()) - {0}) if terrain.overlays else ():
        shines = part.holding(strengths == strength)
        certain[shines == TRUE] = strength
        possible += [
            (c, strength, int(shines.flat[c])) for c in np.flatnonzero(shines > TRUE).tolist()
        ]
    at -= corner
    is_dark = _spread(certain, opaque)[tuple(at.T)] < least
    cells, at = np.asarray(cells)[is_dark], at[is_dark]
    lights: dict[int, list[int]] = {cell: [] for cell in cells.tolist()}
    for source, strength, condition in possible:
        centre = np.array(position(source, part.size))
        low = np.maximum(centre - strength, 0)
        around = opaque[tuple(map(slice, low, centre + strength + 1))]
        light = np.zeros(around.shape, np.int8)
        light[tuple(centre - low)] = strength
        near = np.flatnonzero((abs(at - centre) <= strength).all(axis=1))
        for cell in cells[
            near[_spread(light, around)[tuple((at[near] - low).T)] >= least]
        ].tolist():
            lights[cell].append(condition)
    return {cell: logic.any(sources) ^ 1 for cell, sources in lights.items()}
