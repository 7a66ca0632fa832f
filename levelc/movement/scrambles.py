"""Moves that use a wall: slipping into an opening in it, and hanging from its top."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from levelc.movement.move import (
    CLEAR,
    DROP,
    FOOT,
    SHALLOW,
    STAND,
    WALL,
    InputScript,
    Move,
    Need,
    Trail,
)
from levelc.movement.paths import arc_of, run_of
from levelc.movement.physics import CLING, GRIP, JUMP, TILE, Body, Physics

_FURTHEST_LEDGE, _LOWEST_LEDGE = 12, -2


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


def squeezes(physics: Physics) -> Iterator[Move]:
    """Jump while leaning on a wall, and slip into an opening that no free leap fits."""
    heights = arc_of(physics, {0: JUMP}).heights
    lean = len(run_of(physics, TILE // 2).sticks)
    room = SHALLOW if physics.swim else CLEAR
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
            needs = [(room if need == CLEAR else need, x, y) for need, x, y in alcove.needs]
            if physics.has_special_floors:
                needs += [(STAND, 0, 0), (FOOT, 1, dy)]
            yield Move(1, dy, len(sticks), 0, needs, script, Trail(steps, ys, 0, len(sticks)))


class _Ledge(_Alcove):
    """One block to hang from, and floor to take off from."""

    def __init__(self, column: int, top: int) -> None:
        super().__init__(range(0))
        self.block, self.has_floor = (column, top - 1), True

    def wall(self, column: int, row: int) -> bool:
        return (column, row) == self.block or (self.has_floor and (column, row) == (0, -1))

    def platform(self, column: int, row: int) -> bool:
        return not self.has_floor and super().platform(column, row)


def _grab(physics: Physics, dx: int, dy: int, takeoff: int, longest: int) -> Move | None:
    ledge, body, edge = _Ledge(dx, dy), Body(physics), dx * TILE - physics.half_width
    planned, has_hung, wide = (
        run_of(physics, edge - body.x).sticks,
        False,
        physics.half_width + physics.margin,
    )
    sticks, keys, steps, ys = list[int](), list[tuple[str, int, int]](), list[int](), [0]
    for frame in range(longest):
        x, held = body.x, GRIP * (frame <= takeoff) + JUMP * (frame == takeoff)
        stick = planned.pop(0) if planned else 0
        if not has_hung and frame > takeoff and not body.aloft:
            held, has_hung = JUMP + CLING, True
        elif not has_hung and x == edge and body.vy <= 0 and body.y < dy * TILE:
            stick, held = physics.speed, CLING
        elif has_hung and x == edge and body.y >= dy * TILE and not stick:
            stick, *planned = run_of(physics, dx * TILE + TILE // 2 - x).sticks
        body.step(ledge, stick, held)
        ledge.has_floor = frame < takeoff
        sticks.append(stick)
        keys += [(held, frame, frame + 1)] * bool(held)
        steps.append(body.x - x)
        ys.append(body.y)
        last = (
            (body.x + wide - 1) // TILE if body.x > edge else min(dx - 1, (body.x + wide) // TILE)
        )
        cells = product(range(max(0, body.x - wide) // TILE, min(dx, last) + 1), body.rows())
        ledge.needs |= {(CLEAR, *at): None for at in cells}
        if has_hung and not (body.aloft or body.vx or planned):
            break
    if (body.x, body.y, body.vx) != (dx * TILE + TILE // 2, dy * TILE, 0) or not has_hung:
        return None
    room, script = SHALLOW if physics.swim else CLEAR, InputScript(tuple(sticks), tuple(keys))
    needs = [(room if need == CLEAR else need, x, y) for need, x, y in ledge.needs]
    needs += [(WALL, dx, dy - 1), (FOOT, 0, 0), (FOOT, dx, dy)]
    return Move(dx, dy, len(sticks), dx - 1, needs, script, Trail(steps, ys, 0, len(sticks)))


def grabs(physics: Physics) -> Iterator[Move]:
    """Jump for a ledge that is just out of reach, hang from it, and jump again."""
    heights = arc_of(physics, {0: JUMP}).heights
    tops = range(_LOWEST_LEDGE, (max(heights) + physics.height) // TILE + 1)
    for dx, dy in product(range(1, _FURTHEST_LEDGE + 1), tops if physics.ledge_grab else ()):
        run = run_of(physics, dx * TILE - physics.half_width - TILE // 2)
        for takeoff in sorted({0, run.frames_within(physics.brink) * (dx > 1)}):
            yield from filter(None, [_grab(physics, dx, dy, takeoff, takeoff + 2 * len(heights))])
