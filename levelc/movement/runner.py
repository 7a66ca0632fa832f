"""The runner's whole repertoire of moves."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from levelc.movement.leaps import leaps
from levelc.movement.move import (
    CLEAR,
    DEEP,
    DROP,
    DRY,
    FOOT,
    LADDER,
    SHALLOW,
    STAND,
    WALL,
    WATER,
    InputScript,
    Move,
    MoveSet,
    Need,
    Trail,
)
from levelc.movement.paths import Run, arc_of, careful, run_of
from levelc.movement.physics import DOWN, GRIP, JUMP, TILE, UP, Body, Physics

LONGEST_WALK = 8


@lru_cache(maxsize=32)
def repertoire(physics: Physics, deepest: int) -> MoveSet:
    moves = [*_walks(physics), *_climbs(physics), *_squeezes(physics), *leaps(physics, deepest)]
    return MoveSet(moves, (max(1, physics.half_width - physics.margin), physics.height))


def _walks(physics: Physics) -> Iterator[Move]:
    for dx in range(1, LONGEST_WALK + 1):
        yield _walk(physics, run_of(physics, dx * TILE), FOOT)
        if physics.ice:
            yield _walk(physics, careful(physics, dx, physics.speed), DRY)
        if physics.swim:
            yield _walk(physics, careful(physics, dx, physics.swim), STAND)


def _walk(physics: Physics, run: Run, floor: int) -> Move:
    columns, frames = range(run.column + 1), len(run.sticks)
    needs = [(floor, x, 0) for x in columns]
    needs += [(CLEAR, x, row) for x in columns[1:] for row in range(physics.rows)]
    script = InputScript(tuple(run.sticks), ((GRIP, 0, frames),))
    return Move(run.column, 0, frames, 0, needs, script, Trail(run.steps), walked=True)


def _climbs(physics: Physics) -> Iterator[Move]:
    def climb(pace: int, dy: int, *needs: Need) -> Move:
        heights = range(0, dy * TILE, dy * pace)
        script = InputScript((), ((UP if dy > 0 else DOWN, 0, len(heights)),))
        return Move(0, dy, len(heights), 0, needs, script, Trail((), heights, 0, len(heights) - 1))

    yield climb(physics.climb, 1, (LADDER, 0, 0), (CLEAR, 0, physics.rows))
    yield climb(physics.climb, -1, (LADDER, 0, -1))
    if physics.swim:
        yield climb(physics.swim, 1, (DEEP, 0, 0), (WATER, 0, 0), (CLEAR, 0, physics.rows))
        yield climb(physics.swim, -1, (WATER, 0, -1))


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

    def has(self, column: int, row: int, trait: str) -> bool:
        return False


def _squeezes(physics: Physics) -> Iterator[Move]:
    """Jump while leaning on a wall, and slip into an opening that no free leap fits."""
    heights = arc_of(physics, {0: JUMP}).heights
    lean = len(run_of(physics, TILE // 2).sticks)
    for dy in range(1, max(heights) // TILE + 1):
        level_with = next(frame for frame, y in enumerate(heights) if y >= dy * TILE)
        alcove, body = _Alcove(range(dy, dy + physics.rows)), Body(physics)
        sticks, steps, ys = list[int](), list[int](), [0]
        planned = [0] * max(0, level_with - lean)
        inside = False
        while planned or (len(sticks) < len(heights) and (not inside or body.y > dy * TILE)):
            stick, x = planned.pop(0) if planned else 0 if inside else physics.speed, body.x
            body.step(alcove, stick, "" if sticks else JUMP + GRIP)
            sticks.append(stick)
            steps.append(body.x - x)
            ys.append(body.y)
            alcove.needs |= {(CLEAR, c, r): None for c in body.columns() for r in body.rows()}
            if not inside and body.columns()[-1] == 1:
                inside = True
                planned = run_of(physics, 3 * TILE // 2 - body.x, body.vx).sticks
        if (body.x, body.y, body.vx, body.vy) == (3 * TILE // 2, dy * TILE, 0, 0):
            script = InputScript(tuple(sticks), ((JUMP, 0, 1), (GRIP, 0, 1)))
            needs = [
                (SHALLOW if n == CLEAR and physics.swim else n, x, y) for n, x, y in alcove.needs
            ]
            needs += [(STAND, 0, 0), (FOOT, 1, dy)] * bool(
                physics.ice or physics.swim or physics.spring
            )
            yield Move(1, dy, len(sticks), 0, needs, script, Trail(steps, ys, 0, len(sticks)))


def frames_to_fall(physics: Physics, rows: int) -> int:
    return len(arc_of(physics, {}, depth=rows).heights) - 1
