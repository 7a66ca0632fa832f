"""The runner's whole repertoire of moves, and what the cells of a level offer it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from levelc.level.grid import Array, Vec, neighbour, padded
from levelc.level.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.movement.leaps import DEPTH, arc_of, leaps, run_of
from levelc.movement.move import CLEAR, DROP, FOOT, LADDER, WALL, Move, MoveSet, Need, Script
from levelc.movement.physics import DOWN, GRIP, JUMP, TILE, UP, Body, Physics, approach
from levelc.space.logic import FALSE, TRUE
from levelc.space.terrain import Terrain

LONGEST_WALK = 8
DEEPEST_FALL = 128
_BELOW: Vec = (0, -1, 0)
_NO_WRAP = (False, False, False)


def physics_of(terrain: Terrain) -> Physics:
    return Physics(**terrain.setting.movement.constants)


def moves_in(terrain: Terrain) -> MoveSet:
    return repertoire(physics_of(terrain), max(DEPTH, min(DEEPEST_FALL, terrain.size[1])))


@lru_cache(maxsize=8)
def repertoire(physics: Physics, deepest: int) -> MoveSet:
    return MoveSet(
        [*_walks(physics), *_climbs(physics), *_squeezes(physics), *leaps(physics, deepest)]
    )


def _walks(physics: Physics) -> Iterator[Move]:
    needs: list[Need] = []
    for dx in range(1, LONGEST_WALK + 1):
        needs = [*needs, (FOOT, dx, 0), *((CLEAR, dx, row) for row in range(physics.rows))]
        sticks = tuple(run_of(physics, dx).sticks)
        script = Script(sticks, ((GRIP, 0, len(sticks)),))
        yield Move(dx, 0, len(sticks), 0, needs, script, walked=True)


def _climbs(physics: Physics) -> Iterator[Move]:
    frames = -(-TILE // physics.climb)
    up = [(LADDER, 0, 0), (CLEAR, 0, physics.rows)]
    yield Move(0, 1, frames, 0, up, Script((), ((UP, 0, frames),)))
    yield Move(0, -1, frames, 0, [(LADDER, 0, -1)], Script((), ((DOWN, 0, frames),)))


class _Alcove:
    """A wall on the right with an opening as tall as the body. It notes what is asked of it."""

    def __init__(self, opening: range) -> None:
        self.opening = opening
        self.needs: dict[Need, None] = {}

    def wall(self, column: int, row: int) -> bool:
        solid = row not in self.opening if column else row < 0
        if row >= 0:
            self.needs[WALL if solid else CLEAR, column, row] = None
        return solid

    def platform(self, column: int, row: int) -> bool:
        self.needs[DROP, column, row + 1] = None
        return False

    def ladder(self, column: int, row: int) -> bool:
        return False


def _squeezes(physics: Physics) -> Iterator[Move]:
    """Jump while leaning on a wall, and slip into an opening that no free leap fits."""
    heights = arc_of(physics, jumped=True).heights
    lean = len(approach(physics, TILE // 2)[0])
    for dy in range(1, max(heights) // TILE + 1):
        level_with = next(frame for frame, y in enumerate(heights) if y >= dy * TILE)
        alcove, body = _Alcove(range(dy, dy + physics.rows)), Body(physics)
        sticks: list[int] = []
        planned = [0] * max(0, level_with - lean)
        inside = False
        while planned or (len(sticks) < len(heights) and (not inside or body.y > dy * TILE)):
            stick = planned.pop(0) if planned else 0 if inside else physics.speed
            body.step(alcove, stick, "" if sticks else JUMP + GRIP)
            sticks.append(stick)
            alcove.needs |= {(CLEAR, c, r): None for c in body.columns() for r in body.rows()}
            if not inside and body.columns()[-1] == 1:
                inside = True
                planned = approach(physics, 3 * TILE // 2 - body.x, body.vx)[0]
        if (body.x, body.y, body.vx, body.vy) == (3 * TILE // 2, dy * TILE, 0, 0):
            script = Script(tuple(sticks), ((JUMP, 0, 1), (GRIP, 0, 1)))
            yield Move(1, dy, len(sticks), 0, list(alcove.needs), script)


class Footing:
    """Conditions for each kind of need, over the level and a margin round it.

    Beyond an edge that doesn't wrap, the sides are walls, the sky is open and the depths kill.
    """

    def __init__(self, terrain: Terrain, before: Vec = (0, 0, 0), after: Vec = (0, 0, 0)) -> None:
        logic, wrap, rows = terrain.logic, terrain.setting.wrap, physics_of(terrain).rows
        self.before: Vec = (before[0], before[1] + 1, 0)
        after = (after[0], after[1] + rows, 0)
        self.inside = tuple(slice(b, b + n) for b, n in zip(self.before, terrain.size, strict=True))
        solid, deadly, one_way, climbable = (
            padded(terrain.having(trait), self.before, after, wrap, FALSE)
            for trait in (SOLID, DEADLY, ONE_WAY, CLIMBABLE)
        )
        if not wrap[0]:
            solid[: self.inside[0].start] = solid[self.inside[0].stop :] = TRUE
        if not wrap[1]:
            deadly[:, : self.inside[1].start] = TRUE

        wall = logic.both(solid, deadly ^ 1)
        clear = logic.both(solid ^ 1, deadly ^ 1)
        ladder = logic.both(climbable, clear)
        ladder_top = logic.both(ladder, neighbour(ladder, (0, 1, 0), _NO_WRAP) ^ 1)
        platform = logic.either(logic.both(one_way, clear), ladder_top)
        drop = logic.both(clear, neighbour(platform, _BELOW, _NO_WRAP) ^ 1)
        floor = neighbour(logic.either(wall, platform), _BELOW, _NO_WRAP)
        foot = logic.either(floor, ladder)
        room = clear
        for row in range(1, rows):
            room = logic.both(room, neighbour(clear, (0, row, 0), _NO_WRAP))

        layers = {CLEAR: clear, DROP: drop, FOOT: foot, WALL: wall, LADDER: ladder}
        self.layers: Array = np.stack([layers[need] for need in sorted(layers)])
        self.room: Array = room[self.inside]
        self.places: Array = logic.both(self.room, foot[self.inside])
        self.ground: Array = logic.both(self.room, floor[self.inside])
        self.falls: Array = logic.both(self.room, foot[self.inside] ^ 1)
        self.open_below: Array = drop[self.inside]


class _Stage:
    """The least scenery in which a move plays out."""

    def __init__(self, move: Move) -> None:
        self.needs = {*move.needs, (FOOT, 0, 0), (FOOT, move.dx, move.dy)}

    def wall(self, column: int, row: int) -> bool:
        return (WALL, column, row) in self.needs

    def platform(self, column: int, row: int) -> bool:
        return False

    def ladder(self, column: int, row: int) -> bool:
        return (FOOT, column, row) in self.needs or (LADDER, column, row) in self.needs


@lru_cache(maxsize=8192)
def touched(physics: Physics, moves: MoveSet, index: int) -> dict[tuple[int, int], int]:
    """The cells that the body, narrowed by the margin, passes through, and after how long."""
    move, body = moves[index], Body(physics)
    stage = _Stage(move)
    first = {(0, row): 0 for row in body.rows()}
    for frame, (stick, keys) in enumerate(move.inputs(), start=1):
        body.step(stage, stick, keys)
        for column in body.columns(narrower=physics.margin):
            for row in body.rows():
                first.setdefault((column, row), frame)
    return first


def frames_to_fall(physics: Physics, rows: int) -> int:
    return len(arc_of(physics, jumped=False, depth=rows).heights) - 1
