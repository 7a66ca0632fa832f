"""A Minecraft player, from the middle of one block to the middle of the next."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from levelc.algorithms.grid import Array, Vec
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import BlockShape, build_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.level import PLAYER, Level, Route, Setting, Tile
from levelc.model.selection import LOW
from levelc.model.terrain import Terrain
from levelc.movement.move import (
    ALONG,
    BARE,
    CLEAR,
    ENTERED,
    FOOT,
    FULL,
    HALF,
    HATCH,
    HEADROOM,
    LADDER,
    SUNK,
    WHOLE,
    InputScript,
    Move,
    MoveSet,
    Need,
    Trail,
)
from levelc.movement.physics import DOWN, JUMP, TILE, UP

WAYS = {"E": (1, 0), "W": (-1, 0), "S": (0, 1), "N": (0, -1)}
FACINGS = dict(zip(("east", "west", "south", "north"), WAYS.values(), strict=True))


@lru_cache(maxsize=16384)
def _build(name: str, is_block: bool, is_low: bool) -> BlockShape:
    block = block_of(Tile(name, frozenset(), "", {})) if is_block else None
    return build_of(block) if block else BlockShape(top=8 if is_low else 16)


def builds_in(setting: Setting) -> list[BlockShape]:
    """Each tile's shape. One that isn't a block of the game is a cube or, if low, a slab."""
    return [_build(t.name, bool(setting.minecraft), LOW in t.traits) for t in setting.tiles]


@lru_cache(maxsize=4)
def distinct_builds(setting: Setting) -> tuple[list[BlockShape], Array]:
    """The few shapes that there are among a setting's many tiles, and the index of each tile's."""
    numbers: dict[BlockShape, int] = {}
    index = np.array([numbers.setdefault(build, len(numbers)) for build in builds_in(setting)])
    return list(numbers), index


def _ways_across(dx: int, dz: int, safe_drop: int) -> Iterator[tuple[str, int, list[Need]]]:
    """Each way into the next column: the keys that go with its direction, its rise, its needs."""
    along, entered, headroom = ALONG[abs(dz)], ENTERED[abs(dz)], HEADROOM[abs(dz)]

    def here(need: int, *rows: int) -> list[Need]:
        return [(need, 0, row, 0) for row in rows]

    def there(need: int, *rows: int) -> list[Need]:
        return [(need, dx, row, dz) for row in rows]

    leaving = here(entered, 0)
    upright = leaving + here(along, 1) + there(along, 1)
    # From a slab, the head reaches less than half way up the second cell.
    sunk = leaving + here(SUNK, 0) + here(headroom, 1) + there(headroom, 1)
    yield "", 0, upright + there(entered, 0)
    yield "", 0, there(SUNK, 0) + sunk + there(entered, 0)

    rising = leaving + here(along, 1) + there(entered, 1)
    yield JUMP, 1, rising + here(FULL, 0) + here(along, 2) + there(along, 2)
    yield JUMP, 1, there(SUNK, 1) + rising + here(HALF, 0) + here(headroom, 2) + there(headroom, 2)

    for drop in range(1, safe_drop + 1):
        shaft, keys = there(along, *range(1 - drop, 1)) + there(entered, -drop), DOWN * drop
        # At the limit, a floor that lies any lower in its block than the first would hurt.
        at_limit = drop == safe_drop
        yield keys, -drop, upright + shaft + (here(BARE, 0) + there(WHOLE, -drop)) * at_limit
        yield keys, -drop, sunk + shaft + there(HALF, -drop) * at_limit

    # Nobody rests in a hatch, or with their head in one, so a move goes right through.
    above = here(along, 3, 4) + there(entered, 3) + there(along, 4)
    yield UP * 3, 3, here(HATCH, 2) + here(LADDER, 0) + above
    yield DOWN * 3, -3, there(HATCH, -1) + there(LADDER, -3) + upright + there(along, 0)


@lru_cache(maxsize=8)
def repertoire(speed: int, safe_drop: int) -> MoveSet:
    """The last move goes nowhere: it is the reach for a block beside the feet or the head."""
    frames = -(-TILE // speed)

    def move(keys: str, dx: int, dy: int, dz: int, *needs: Need, walked: bool = False) -> Move:
        script = InputScript((), ((keys, 0, frames),))
        return Move(dx, dy, frames, 0, needs, script, Trail(()), walked, dz)

    moves = [
        move(UP, 0, 1, 0, (LADDER, 0, 0, 0), (LADDER, 0, 1, 0)),
        move(DOWN, 0, -1, 0, (LADDER, 0, 0, 0), (LADDER, 0, -1, 0)),
    ]
    for way, (dx, dz) in WAYS.items():
        moves.append(move(way, dx, 0, dz, (FOOT, 0, 0, 0), (FOOT, dx, 0, dz), walked=True))
        moves += [
            move(way + keys, dx, dy, dz, *needs)
            for keys, dy, needs in _ways_across(dx, dz, safe_drop)
        ]
    reach = move("", 0, 0, 0, (CLEAR, 0, 0, 0))._replace(frames=1)
    return MoveSet([*moves, reach], (1, 1), mirrored=False)


def path_of(level: Level, route: Route) -> Iterator[Vec]:
    """The cell of a player's feet where a route starts, or lands, and after each step."""
    from levelc.movement.footing import Footing  # Which needs this module's moves.

    if level.setting.movement.kind != PLAYER:
        raise InputError("only a player's route has steps", hints=["use `levelc.replay`"])
    x, y, z = route.start
    # Whether a cell is a place depends on its column alone.
    column = Terrain(level.setting, level.grid[x : x + 1, :, z : z + 1])
    places = Footing(column).places.ravel()
    y = next((row for row in range(y, -1, -1) if places[row]), y)
    frames = -(-TILE // level.setting.movement.constants["speed"])
    yield x, y, z
    for count, _, keys in route.inputs:
        dx, dz = WAYS.get(keys[:1], (0, 0))
        dy = keys.count(JUMP) + keys.count(UP) - keys.count(DOWN)
        for _ in range(count // frames if keys else 0):
            x, y, z = x + dx, y + dy, z + dz
            yield x, y, z
