"""Tiles that may still depend on open choices."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import pieces
from levelc.algorithms.grid import Array, Vec, looked_up, vec
from levelc.algorithms.logic import CONDITION, FALSE, MASK, TRUE, Logic
from levelc.model.level import Movement, Setting, Tile
from levelc.model.state import Values


class Overlay(NamedTuple):
    """A guarded write: `tile` if `guard` holds, and otherwise whatever lay `under` it."""

    under: int
    guard: int
    tile: int


class TileGroup(NamedTuple):
    """Connected cells of one tile, which are all there if `condition` holds."""

    cells: list[int]
    tile: Tile
    condition: int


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
        # If set, only moves that need at most this many choices to go against their wish count.
        self.most_strain: int | None = None
        self._traits: dict[str, Array] = {}

    def holding(self, tiles: Array, among: Array | None = None) -> Array:
        """The condition that each cell's tile is one of those marked, or meets their conditions.

        With `among`, for those cells alone.
        """
        table, logic = tiles.astype(CONDITION).tolist(), self.logic
        for under, guard, tile in self.overlays:
            if table[tile] == TRUE:
                table.append(logic.any((guard, table[under])))
            else:
                beneath = logic.all((guard ^ 1, table[under]))
                table.append(
                    logic.any((beneath, logic.all((guard, table[tile]))))
                    if table[tile]
                    else beneath
                )
        cells = self.cells if among is None else self.cells.reshape(-1)[among]
        if not (most := max(table)):
            return np.zeros(cells.shape, MASK)
        return looked_up(np.array(table, CONDITION if most > TRUE else MASK), cells)

    def having(self, trait: str) -> Array:
        if trait not in self._traits:
            self._traits[trait] = self.holding(self.setting.having(trait))
        return self._traits[trait]

    def strained(self, conditions: Array) -> Array:
        """Whether each condition fails when every choice takes its best option."""
        return ~np.array(self.logic.outcome(range(0, 2 * len(self.logic.nodes), 2)))[conditions]

    @property
    def movements(self) -> Sequence[Mapping[str, int]]:
        """The constants of each movement that a body may have here."""
        return [self.setting.movement.constants]

    def moving(self, variants: Array) -> Array:
        """For masks with a bit for each of `movements`: that the body has one of those."""
        return np.full(len(variants), TRUE, CONDITION)

    @cached_property
    def changing(self) -> list[TileGroup]:
        """The pieces of the tiles that change during play."""
        found = []
        for number, tile in enumerate(self.setting.tiles):
            if tile.changes:
                there = self.holding(np.arange(len(self.setting.tiles)) == number)
                found += [
                    TileGroup(cells.tolist(), tile, condition)
                    for condition in np.unique(there[there != FALSE]).tolist()
                    for cells in pieces(there == condition, self.setting.wrap)
                ]
        return found

    @cached_property
    def doors(self) -> list[TileGroup]:
        """Those of them that open for a cost."""
        return [piece for piece in self.changing if piece.tile.effect]

    def door_at(self, cell: int) -> list[int]:
        return next(door.cells for door in self.doors if cell in door.cells)

    def state_key(self, values: Values, opened: Sequence[int]) -> Hashable:
        """Equal where `in_state` would give the same, and far quicker."""
        traits = (tile.traits_in(values) for tile in self.setting.tiles if tile.when)
        return *traits, *self.setting.movement.constants_in(values).items(), *opened

    def in_state(self, values: Values, opened: Sequence[int]) -> Terrain:
        """Decided tiles as they are for some values of the states, with some cells opened."""
        setting, cells = self.setting, self.cells.copy()
        cells.flat[list(opened)] = setting.air
        tiles = (
            t._replace(traits=t.traits_in(values), when=(), effect=None) for t in setting.tiles
        )
        movement = Movement(setting.movement.kind, setting.movement.constants_in(values))
        return Terrain(replace(setting, tiles=tuple(tiles), movement=movement, states=()), cells)

    def decided(self, truth: Sequence[bool]) -> Array:
        """The tiles, given the truth of every condition."""
        table = list(range(len(self.setting.tiles)))
        for under, guard, tile in self.overlays:
            table.append(tile if truth[guard] else table[under])
        return looked_up(np.array(table, np.uint16), self.cells)

    @cached_property
    def digest(self) -> bytes:
        """Equal for two decided terrains with the same tiles."""
        return sha256(np.ascontiguousarray(self.cells, np.uint16).data).digest()
