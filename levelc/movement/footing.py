"""What the cells of a level offer to a body, and which moves it has there."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array, Vec
from levelc.algorithms.logic import FALSE
from levelc.model.selection import DEADLY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.kinds import mover_of
from levelc.movement.move import ANYWHERE, CLEAR, DROP, FOOT, NOWHERE, STAND, WALL, Move, MoveSet
from levelc.movement.tile_layers import TileLayers


def moves_in(terrain: Terrain) -> MoveSet:
    mover = mover_of(terrain.setting)
    moves = _united(tuple(mover.moves(each, terrain.size[1]) for each in terrain.movements))
    movements = list(terrain.movements)
    if not (learnt := [each for each in terrain.setting.learnt if each.constants in movements]):
        return moves
    variants = moves.variants[: len(moves.listed)].tolist()
    variants += [1 << movements.index(each.constants) for each in learnt]
    more = MoveSet([*moves.listed, *(each.move for each in learnt)], moves.reach, True, variants)
    usual = [ANYWHERE] * len(moves.listed)
    more.only_from = np.array(
        [*usual, *(each.cell for each in learnt), *usual, *[NOWHERE] * len(learnt)]
    )
    return more


@lru_cache(maxsize=8)
def _united(repertoires: tuple[MoveSet, ...]) -> MoveSet:
    """The moves of several movements, each marked with those that can make it."""
    if len(repertoires) == 1:
        return repertoires[0]
    found: dict[object, tuple[Move, int]] = {}
    for variant, moves in enumerate(repertoires):
        for move in moves.listed:
            timing = move.frames, move.speed, move.script
            key = (move.dx, move.dy, *timing, *move.needs, *move.trail.heights[:3])
            found[key] = move, found.get(key, (move, 0))[1] | 1 << variant
    listed, variants = zip(*found.values(), strict=True)
    return MoveSet(listed, min(r.reach for r in repertoires), repertoires[0].mirrored, variants)


class Footing:
    """Conditions for each kind of need, over the level and a margin round it.

    `joins` holds for places that can be walked from.
    """

    def __init__(self, terrain: Terrain, before: Vec = (0, 0, 0), after: Vec = (0, 0, 0)) -> None:
        mover = mover_of(terrain.setting)
        self._rows = mover.rows(terrain.setting.movement.constants)
        self._wrap = terrain.setting.wrap
        self.before: Vec = (before[0], before[1] + 1, before[2])
        tiles = TileLayers(terrain, self.before, (after[0], after[1] + self._rows, after[2]))
        self.inside, self.is_packed, both, on = tiles.inside, tiles.is_packed, tiles.both, tiles.on
        solid, deadly = tiles.having(SOLID), tiles.having(DEADLY)
        clear = both(solid ^ on, deadly ^ on, *(tiles.having(trait) ^ on for trait in mover.avoids))
        layers = {CLEAR: clear, WALL: both(solid, deadly ^ on)}
        rests, floor, room = mover.footing(tiles, layers)
        # Layers that nothing needs stay untouched zeros, which take no memory.
        kind = np.result_type(*layers.values())
        self.layers: Array = np.zeros((max(layers) + 1, *clear.shape), kind)
        for need, layer in layers.items():
            self.layers[need] = layer
        self._places, self._ground = both(room, rests), both(room, floor)
        self._falls = both(room, rests ^ on)
        self._joins = both(room, layers.get(STAND, layers[FOOT]))
        self._gates = [cell for piece in terrain.changing for cell in piece.cells]

    def _unpacked(self, layer: Array) -> Array:
        """A layer's cells, without the margin."""
        whole = np.unpackbits(layer, axis=2) if self.is_packed else layer
        return np.array(whole[self.inside])

    @property
    def places(self) -> Array:
        return self._unpacked(self._places)

    @cached_property
    def ground(self) -> Array:
        return self._unpacked(self._ground)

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
