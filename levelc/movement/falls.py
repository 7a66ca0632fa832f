"""How far each of a runner's moves falls."""

from __future__ import annotations

from itertools import accumulate

from levelc.algorithms.grid import Array
from levelc.movement.move import Move, MoveSet
from levelc.movement.physics import DOWN, TILE, UP


def keeps_footing(move: Move) -> bool:
    """Whether it is a walk, or one step up or down a ladder or through water."""
    climbs = move.script.keys in (((UP, 0, move.frames),), ((DOWN, 0, move.frames),))
    return move.walked or (climbs and not move.script.sticks)


def _fall_of(move: Move) -> int:
    _, heights, start, landing = move.trail
    flight = [0, *heights[: landing + 1 - start], move.dy * TILE]
    tops = accumulate(flight, max)
    return 0 if keeps_footing(move) else max(top - y for top, y in zip(tops, flight, strict=True))


def falls_of(moves: MoveSet) -> Array:
    """For each move, the most that it comes down from the top of its flight, in units."""
    return moves.for_each(_fall_of)
