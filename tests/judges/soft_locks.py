"""Brute force for soft locks: every spot where a player can come to rest, with every inventory."""

from __future__ import annotations

from collections.abc import Iterator

from judges import exhaustive
from judges.exhaustive import TILE, Cell, Holding, Json, Route

_MERGE, _FINER = (4500, 4500, 4000), (1200, 1200, 400)  # The first may lose a route.


def soft_locks(level: Json, start: Cell, goals: list[Cell]) -> Iterator[tuple[Cell, Holding]]:
    """Where some inputs leave a player at rest, and none then lead to a goal."""
    for holding, cells in exhaustive.search(level, start, merge=_MERGE).stood_with.items():
        rests = {cell for cell in cells if _can_rest(level, cell, holding)}
        for x, y in sorted(rests):
            ways = (
                exhaustive.search(level, (x, y), [goals], merge=merge, holding=holding)
                for merge in (_MERGE, _FINER)
            )
            # From the rest of a floor, it could walk to the first cell.
            if (x - 1, y) not in rests and all(
                way.stopped == "exhausted" and way.touched.keys().isdisjoint(goals) for way in ways
            ):
                yield (x, y), holding


def _can_rest(level: Json, cell: Cell, holding: Holding) -> bool:
    """In the middle of the cell, holding on to any ladder."""
    waiting = Route((*cell, 0), (*cell, 0), 3, ((3, 0, "G"),))
    try:
        path = exhaustive.play(level, waiting, holding)
    except ValueError:  # There is no room.
        return False
    return [y for _, y in path] == [cell[1] * TILE] * 3
