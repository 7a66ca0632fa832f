"""Block light, which falls by one for each step from its source."""

from __future__ import annotations

import numpy as np

from levelc.level.grid import Array, position
from levelc.level.selection import SEE_THROUGH, SOLID
from levelc.space.logic import FALSE, TRUE
from levelc.space.terrain import Terrain


def _spread(light: Array, opaque: Array) -> Array:
    """What reaches each cell. An opaque cell passes on only the light that it makes itself."""
    brighter = light
    for _ in range(int(light.max(initial=0)) - 1):
        brighter = light.copy()
        for axis in range(3):
            source, target = light.swapaxes(0, axis), brighter.swapaxes(0, axis)
            np.maximum(target[1:], source[:-1] - 1, out=target[1:])
            np.maximum(target[:-1], source[1:] - 1, out=target[:-1])
        light = np.where(opaque, light, brighter)
    return brighter


def darkness(terrain: Terrain, cells: Array, least: int) -> dict[int, int]:
    """For those of the cells that may have less light than `least`: the condition that they do.

    Light is taken to pass only where it does whatever the solver chooses.
    """
    setting, logic = terrain.setting, terrain.logic
    opaque = terrain.holding(setting.having(SOLID) & ~setting.having(SEE_THROUGH)) != FALSE
    strengths = np.array([tile.look.get("light", 0) for tile in setting.tiles])
    certain, possible = np.zeros(terrain.size, np.int8), list[tuple[int, int, int]]()
    for strength in sorted(set(strengths.tolist()) - {0}):
        shines = terrain.holding(strengths == strength)
        certain[shines == TRUE] = strength
        possible += [
            (c, strength, int(shines.flat[c])) for c in np.flatnonzero(shines > TRUE).tolist()
        ]
    dark = np.zeros(terrain.size, dtype=bool)
    dark.flat[cells] = True
    dark &= _spread(certain, opaque) < least
    lights: dict[int, list[int]] = {cell: [] for cell in np.flatnonzero(dark).tolist()}
    numbers = np.arange(dark.size).reshape(terrain.size)
    for source, strength, condition in possible:
        at = position(source, terrain.size)
        window = tuple(slice(max(0, c - strength), c + strength + 1) for c in at)
        light = _spread((numbers[window] == source) * np.int8(strength), opaque[window])
        for cell in numbers[window][(light >= least) & dark[window]].tolist():
            lights[cell].append(condition)
    return {cell: logic.any(sources) ^ 1 for cell, sources in lights.items()}
