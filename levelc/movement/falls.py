"""How far a runner's moves fall, and how far they fly."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from levelc.algorithms.grid import Array
from levelc.movement.move import Move, MoveSet
from levelc.movement.physics import DOWN, GRIP, TILE, UP, Body, Surroundings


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


def flights_of(path: Sequence[Body]) -> list[Sequence[Body]]:
    """Each stretch in the air, with the frames on which the body stands before and after it."""
    stands = [frame for frame, body in enumerate(path) if not body.aloft]
    return [path[start : end + 1] for start, end in pairwise(stands) if end > start + 1]


def widest_gap(path: Sequence[Body], world: Surroundings) -> int:
    """The most columns between two that hold the body up. Its middle may hang over either."""
    widest = 0
    for flight in flights_of(path):
        left, right = sorted((flight[0], flight[-1]), key=lambda body: body.x)
        # On a lift or a slope there is no telling which column it is, so the further one counts.
        first = max(_floors(left, world), default=left.columns()[0])
        last = min(_floors(right, world), default=right.columns()[-1])
        widest = max(widest, last - first - 1)
    return widest


def _floors(body: Body, world: Surroundings) -> list[int]:
    return [] if body.y % TILE else body.supports(world, body.y // TILE, GRIP)
