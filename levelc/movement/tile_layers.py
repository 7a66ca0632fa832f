"""Conditions on the tiles of a level and a margin round it, from which footing is worked out."""

from __future__ import annotations

from functools import reduce

import numpy as np

from levelc.algorithms.arrays import neighbour, padded
from levelc.algorithms.grid import NO_WRAP, Array, Vec, looked_up
from levelc.algorithms.logic import FALSE, MASK, TRUE
from levelc.model.edges import edges_of
from levelc.model.selection import SOLID
from levelc.model.terrain import Terrain


def is_packed(terrain: Terrain) -> bool:
    """Decided blocks may be millions, so their layers hold eight cells to a byte, along z."""
    setting = terrain.setting
    return setting.movement.among_blocks and not (terrain.overlays or setting.states)


def beneath(cells: Array) -> Array:
    return neighbour(cells, (0, -1, 0), NO_WRAP)


def overhead(cells: Array, rows: int = 1) -> Array:
    return neighbour(cells, (0, rows, 0), NO_WRAP)


class TileLayers:
    """The margin holds what lies beyond the edges. `layer ^ on` is a layer's opposite."""

    def __init__(self, terrain: Terrain, before: Vec, after: Vec) -> None:
        self.terrain, self.either = terrain, terrain.logic.either
        self.is_packed = is_packed(terrain)
        self.inside = tuple(slice(b, b + n) for b, n in zip(before, terrain.size, strict=True))
        self.on = 255 if self.is_packed else TRUE
        self._margin = before, after, terrain.setting.wrap
        if self.is_packed:
            tiles = np.asarray(terrain.cells, np.uint16)
            self._tiles = padded(tiles, *self._margin, len(terrain.setting.tiles))

    def padded(self, conditions: Array) -> Array:
        return padded(conditions, *self._margin, FALSE)

    def holding(self, marked: Array) -> Array:
        if not self.is_packed:
            return self.padded(self.terrain.holding(marked))
        if not marked.any():
            return np.zeros((*self._tiles.shape[:2], -(-self._tiles.shape[2] // 8)), MASK)
        return np.packbits(looked_up(np.append(marked, False), self._tiles), axis=2)

    def having(self, trait: str) -> Array:
        setting = self.terrain.setting
        if self.is_packed:
            cells = self.holding(setting.having(trait))
        else:
            outside = TRUE if setting.top_down and trait == SOLID else FALSE
            cells = padded(self.terrain.having(trait), *self._margin, outside)
        edges, (across, upright, _) = edges_of(setting), self.inside
        if trait == edges.sides:
            cells[: across.start] = cells[across.stop :] = self.on
        if trait == edges.bottom:
            cells[:, : upright.start] = self.on
        if trait == edges.top:
            cells[:, upright.stop :] = self.on
        return cells

    def both(self, *conditions: Array) -> Array:
        return reduce(self.terrain.logic.both, conditions)

    def beside(self, layer: Array, dx: int, dz: int) -> Array:
        if not (self.is_packed and dz):
            return neighbour(layer, (dx, 0, dz), NO_WRAP)
        carried = neighbour(layer, (0, 0, dz), NO_WRAP)
        found: Array = layer << 1 | carried >> 7 if dz > 0 else layer >> 1 | carried << 7
        return found
