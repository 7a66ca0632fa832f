"""A Minecraft player, from the middle of one block to the middle of the next."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from levelc.level.grid import Vec
from levelc.level.model import Level, Route
from levelc.movement.move import (
    ALONG_X,
    ALONG_Z,
    CLEAR,
    FOOT,
    FULL,
    LADDER,
    Move,
    MoveSet,
    Need,
    Script,
    Trail,
)
from levelc.movement.physics import DOWN, JUMP, TILE, UP

WAYS = {"E": (1, 0), "W": (-1, 0), "S": (0, 1), "N": (0, -1)}


@lru_cache(maxsize=8)
def repertoire(speed: int, safe_drop: int) -> MoveSet:
    """The last move goes nowhere: it is the reach for a block beside the feet or the head."""
    frames = -(-TILE // speed)

    def move(keys: str, dx: int, dy: int, dz: int, *needs: Need, walked: bool = False) -> Move:
        script = Script((), ((keys, 0, frames),))
        return Move(dx, dy, frames, 0, needs, script, Trail(()), walked, dz)

    moves = [
        move(UP, 0, 1, 0, (LADDER, 0, 0, 0), (CLEAR, 0, 2, 0)),
        move(DOWN, 0, -1, 0, (LADDER, 0, -1, 0)),
    ]
    for key, (dx, dz) in WAYS.items():
        along = ALONG_X if dx else ALONG_Z

        def through(rows: range, x: int = dx, z: int = dz, along: int = along) -> list[Need]:
            return [(along, x, row, z) for row in rows]

        here = through(range(2), 0, 0)
        moves += [
            move(key, dx, 0, dz, (FOOT, 0, 0, 0), (FOOT, dx, 0, dz), walked=True),
            move(key, dx, 0, dz, *here, *through(range(2))),
            move(
                key + JUMP,
                dx,
                1,
                dz,
                (FULL, 0, 0, 0),
                *through(range(3), 0, 0),
                *through(range(1, 3)),
            ),
        ]
        for drop in range(1, safe_drop + 1):
            # A slab is half a block further down, which at the limit would hurt.
            lands = [(FULL, dx, -drop, dz)] * (drop == safe_drop)
            moves.append(
                move(key + DOWN * drop, dx, -drop, dz, *here, *through(range(-drop, 2)), *lands)
            )
    reach = move("", 0, 0, 0, (CLEAR, 0, 0, 0))._replace(frames=1)
    return MoveSet([*moves, reach], (1, 1), mirrored=False)


def path_of(level: Level, route: Route) -> Iterator[Vec]:
    """The cell of a player's feet at the start of a route, and after each step."""
    x, y, z = route.start
    frames = -(-TILE // level.setting.movement.constants["speed"])
    yield x, y, z
    for count, _, keys in route.inputs:
        dx, dz = WAYS.get(keys[:1], (0, 0))
        dy = keys.count(JUMP) + keys.count(UP) - keys.count(DOWN)
        for _ in range(count // frames if keys else 0):
            x, y, z = x + dx, y + dy, z + dz
            yield x, y, z
