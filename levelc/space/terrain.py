"""Tiles that may still depend on open choices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.level.grid import Array, Vec, vec
from levelc.level.model import Setting
from levelc.space.logic import CONDITION, Logic


class Overlay(NamedTuple):
    """A guarded write: `tile` if `guard` holds, and otherwise whatever lay `under` it."""

    under: int
    guard: int
    tile: int


class Terrain:
    """A cell holds a tile's number or, past the last tile, the number of an overlay."""

    def __init__(
        self,
        setting: Setting,
        cells: Array,
        overlays: Sequence[Overlay] = (),
        logic: Logic | None = None,
    ) -> None:
        self.setting = setting
        self.cells = cells
        self.overlays = overlays
        self.logic = logic or Logic()
        self.size: Vec = vec(cells.shape)
        self._traits: dict[str, Array] = {}

    def holding(self, tiles: Array) -> Array:
        """The condition that each cell's tile is one of those marked in `tiles`."""
        table = [int(marked) for marked in tiles]
        for under, guard, tile in self.overlays:
            if tiles[tile]:
                table.append(self.logic.any((guard, table[under])))
            else:
                table.append(self.logic.all((guard ^ 1, table[under])))
        conditions: Array = np.array(table, CONDITION)[self.cells]
        return conditions

    def having(self, trait: str) -> Array:
        if trait not in self._traits:
            self._traits[trait] = self.holding(self.setting.having(trait))
        return self._traits[trait]

    def decided(self, truth: Sequence[bool]) -> Array:
        """The tiles, given the truth of every condition."""
        table = list(range(len(self.setting.tiles)))
        for under, guard, tile in self.overlays:
            table.append(tile if truth[guard] else table[under])
        tiles: Array = np.array(table, np.uint16)[self.cells]
        return tiles
