"""What the cells of a level offer to a body, and which moves it has there."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array, Vec
from levelc.algorithms.logic import FALSE
from levelc.model.selection import DEADLY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.kinds import mover_of
from levelc.movement.move import CLEAR, DROP, FOOT, STAND, WALL, Move, MoveSet
from levelc.movement.tile_layers import TileLayers
from levelc.movement.unsure_cells import has_unsure_cells, restless_cells, unsafe_cells


def moves_in(terrain: Terrain) -> MoveSet:
    mover = mover_of(terrain.setting)
    return _united(
        tuple(mover.moves(terrain.trimmed(each), terrain.size[1]) for each in terrain.movements)
    )


@lru_cache(maxsize=8)
def _united(repertoires: tuple[MoveSet, ...]) -> MoveSet:
    """The moves of several movements, each marked with those that can make it."""
    if len(repertoires) == 1:
        return repertoires[0]
    found: dict[object, tuple[Move, int]] = {}
    for variant, moves in enumerate(repertoires):
        for move in moves.listed:
            key = move.identity
            found[key] = move, found.get(key, (move, 0))[1] | 1 << variant
    listed, variants = zip(*found.values(), strict=True)
    return MoveSet(listed, min(r.reach for r in repertoires), repertoires[0].mirrored, variants)


class Footing:
    """Conditions for each kind of need, over the level and a margin round it.

    `joins` holds for places that can be walked from, and `settled` for those that listed moves can
    use at all. The tiles in the `spent` cells can't be relied on.
    """

    def __init__(
        self,
        terrain: Terrain,
        before: Vec = (0, 0, 0),
        after: Vec = (0, 0, 0),
        spent: Collection[int] = (),
    ) -> None:
        mover = mover_of(terrain.setting)
        self._rows = mover.rows(terrain.setting.movement.constants)
        self._wrap = terrain.setting.wrap
        self.before: Vec = (before[0], before[1] + 1, before[2])
        tiles = TileLayers(terrain, self.before, (after[0], after[1] + self._rows, after[2]))
        self.inside, self.is_packed, both, on = tiles.inside, tiles.is_packed, tiles.both, tiles.on
        solid, deadly = tiles.having(SOLID), tiles.having(DEADLY)

        def footing(shunned: Array) -> tuple[dict[int, Array], Array, Array, Array]:
            avoided = (tiles.having(trait) ^ on for trait in mover.avoids)
            found = {
                CLEAR: both(solid ^ on, shunned ^ on, *avoided),
                WALL: both(solid, shunned ^ on),
            }
            return found, *mover.footing(tiles, found)

        self._restless: Array | None = None
        if has_unsure_cells(terrain):
            deadly = tiles.either(deadly, tiles.padded(unsafe_cells(terrain, spent)))
            _, rests, _, room = footing(deadly)
            self._restless = both(room, rests)
            deadly = tiles.either(deadly, tiles.padded(restless_cells(terrain)))
        layers, rests, floor, room = footing(deadly)
        if terrain.has_dynamic_tiles:  # A listed move mustn't strike what would break.
            breaks = terrain.with_mechanics(lambda mechanics: mechanics.breaks)
            layers[WALL] = both(layers[WALL], tiles.padded(breaks) ^ on)
        # Layers that nothing needs stay untouched zeros, which take no memory.
        kind = np.result_type(*layers.values())
        self.layers: Array = np.zeros((max(layers) + 1, *room.shape), kind)
        for need, layer in layers.items():
            self.layers[need] = layer
        self._places, self._ground = both(room, rests), both(room, floor)
        if self._restless is not None:
            self._restless = tiles.either(self._restless, self._places)
        self._room = room
        self._falls = both(room, rests ^ on)
        self._joins = both(room, layers.get(STAND, layers[FOOT]))
        self._gates = [cell for piece in terrain.changing for cell in piece.cells]

    def _unpacked(self, layer: Array) -> Array:
        """A layer's cells, without the margin."""
        whole = np.unpackbits(layer, axis=2) if self.is_packed else layer
        return np.array(whole[self.inside])

    @property
    def places(self) -> Array:
        return self._unpacked(self._places if self._restless is None else self._restless)

    @property
    def settled(self) -> Array | None:
        """None if it is all the places."""
        return None if self._restless is None else self._unpacked(self._places)

    @cached_property
    def ground(self) -> Array:
        return self._unpacked(self._ground)

    @property
    def has_room(self) -> Array:
        return np.asarray(self._unpacked(self._room) != FALSE)

    @cached_property
    def falls(self) -> Array:
        return self._unpacked(self._falls)

    @cached_property
    def open_below(self) -> Array:
        return self._unpacked(self.layers[DROP])

    @property
    def joins(self) -> Array:
        joins = self._unpacked(self._joins)
        # A gate is a ledge of its own, or nothing would be seen to pass through it.
        gates = np.zeros(joins.shape, dtype=bool)
        gates.flat[self._gates] = True
        for row in range(self._rows if self._gates else 0):
            joins[neighbour(gates, (0, row, 0), self._wrap)] = FALSE
        return joins
