"""A Minecraft player, from the middle of one block to the middle of the next."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import BlockShape, build_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.level import Setting, Tile
from levelc.model.selection import CLIMBABLE, CROSSED_X, CROSSED_Z, DEADLY, LIQUID, LOW, TALL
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
    WALL,
    WHOLE,
    InputScript,
    Move,
    MoveSet,
    Need,
    Trail,
)
from levelc.movement.mover import FLAG, MovementSetting, Mover, MovingBody, per_frame
from levelc.movement.physics import DOWN, JUMP, TILE, UP
from levelc.movement.scenery import Scenery
from levelc.movement.tile_layers import TileLayers, beneath, overhead

WAYS = {"E": (1, 0), "W": (-1, 0), "S": (0, 1), "N": (0, -1)}
FACINGS = dict(zip(("east", "west", "south", "north"), WAYS.values(), strict=True))
_SETTINGS = {
    "speed": MovementSetting("4.317", "1", "30"),
    "safe_drop": MovementSetting("3", "1", "16"),
    "on_grid": FLAG,
}


class MinecraftPlayer(Mover):
    settings, avoids = _SETTINGS, (LIQUID,)

    def constants(self, given: Mapping[str, Fraction], traits: Collection[str]) -> dict[str, int]:
        on_grid = {"on_grid": 1} if given["on_grid"] else {}
        return {"speed": per_frame(given["speed"]), "safe_drop": int(given["safe_drop"])} | on_grid

    def moves(self, constants: Mapping[str, int], height: int) -> MoveSet:
        return _repertoire(constants["speed"], constants["safe_drop"])

    def rows(self, constants: Mapping[str, int]) -> int:
        return 2

    def body(
        self, constants: Mapping[str, int], scenery: Scenery, column: int, row: int
    ) -> MovingBody:
        raise InputError("a player's route has steps, not frames", hints=["use `levelc.path_of`"])

    def footing(self, tiles: TileLayers, layers: dict[int, Array]) -> tuple[Array, Array, Array]:
        having, both, either, on = tiles.having, tiles.both, tiles.either, tiles.on
        shapes, shape_of = _distinct_shapes(tiles.terrain.setting)

        def shaped(fits: Callable[[BlockShape], object]) -> Array:
            return tiles.holding(np.array([bool(fits(shape)) for shape in shapes])[shape_of])

        wall, tall, carpet = layers[WALL], having(TALL), shaped(lambda b: b.is_carpet)
        doors = [having(CROSSED_X), having(CROSSED_Z)]
        doorless = both(doors[0] ^ on, doors[1] ^ on)

        # A fence or a gate reaches into the cell above it.
        settled = beneath(both(doorless, either(layers[CLEAR], both(wall, tall ^ on))))
        # A jump may end a little way into the cell above those that it needs.
        cool = both(layers[CLEAR], overhead(shaped(lambda b: b.burns)) ^ on)
        # Feet may be in a carpet's cell, but nothing passes down through it.
        clear, carpet = both(cool, carpet ^ on), both(cool, carpet, settled)
        feet = layers[CLEAR] = either(clear, carpet)
        ladder = layers[LADDER] = both(having(CLIMBABLE), clear, settled)
        scorched = both(shaped(lambda b: b.top <= 3), beneath(having(DEADLY)))
        block = both(wall, tall ^ on, scorched ^ on)
        bare = layers[BARE] = both(beneath(block), clear)
        floor = either(bare, carpet)

        def standing(fits: Callable[[BlockShape], bool]) -> Array:
            return both(bare, beneath(shaped(fits)))

        whole = either(carpet, ladder)
        layers[SUNK] = standing(lambda b: b.top <= 8)
        layers[HALF] = either(carpet, standing(lambda b: b.top >= 8 and not b.is_wet))
        layers[FULL] = either(whole, standing(lambda b: b.top >= 14))
        layers[WHOLE] = either(whole, standing(lambda b: b.top == 16))

        lintel = both(wall, shaped(lambda b: b.underside >= 8))
        backing = both(wall, shaped(lambda b: b.top >= 14 and not b.underside))
        hatch = np.zeros_like(clear)
        for facing, (dx, dz) in FACINGS.items():
            rungs = shaped(lambda b: b.ladder == facing)  # noqa: B023
            if rungs.any():
                # A ladder with nothing behind it bars that side, as a door does.
                loose = both(rungs, tiles.beside(backing, -dx, -dz) ^ on)
                doors[abs(dx)] = either(doors[abs(dx)], loose)
                flap = shaped(lambda b: b.hatch == facing)  # noqa: B023
                hatch = either(hatch, both(flap, beneath(both(rungs, ladder))))
        layers[HATCH] = hatch
        for axis, barred in enumerate(doors[::-1]):
            layers[ENTERED[axis]] = both(feet, barred ^ on)
            along = layers[ALONG[axis]] = both(clear, barred ^ on)
            layers[HEADROOM[axis]] = either(along, lintel)

        free = both(doors[0] ^ on, doors[1] ^ on)
        layers[FOOT] = both(floor, free, overhead(both(free, clear)))
        head = either(overhead(clear), both(layers[SUNK], overhead(lintel)))
        return either(floor, ladder), floor, both(feet, head)


@lru_cache(maxsize=16384)
def _shape(name: str, is_block: bool, is_low: bool) -> BlockShape:
    block = block_of(Tile(name, frozenset(), "", {})) if is_block else None
    return build_of(block) if block else BlockShape(top=8 if is_low else 16)


def shapes_in(setting: Setting) -> list[BlockShape]:
    """Each tile's shape. One that isn't a block of the game is a cube or, if low, a slab."""
    return [_shape(t.name, bool(setting.minecraft), LOW in t.traits) for t in setting.tiles]


@lru_cache(maxsize=4)
def _distinct_shapes(setting: Setting) -> tuple[list[BlockShape], Array]:
    """The few shapes that there are among a setting's many tiles, and the index of each tile's."""
    numbers: dict[BlockShape, int] = {}
    index = np.array([numbers.setdefault(shape, len(numbers)) for shape in shapes_in(setting)])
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
def _repertoire(speed: int, safe_drop: int) -> MoveSet:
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
