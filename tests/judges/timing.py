"""An independent judge of input windows, written from docs/guides/difficulty.md."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby

from judges.side_view import TILE, Cell, Map, Runner

Input = tuple[int, str, int]  # A frame, "stick" or a key, and a value.
Arrives = Callable[[Runner, set[Cell]], bool]  # Of a body at rest, and all that it has touched.
WIDEST = 30


def works(level: Map, start: Cell, inputs: Sequence[Input], arrives: Arrives) -> bool:
    body, touched = Runner(level, *start), set()
    last = max((frame for frame, _, _ in inputs), default=0)
    for now in range(last + 241):
        held = {"stick": 0, "G": 1, "U": 0, "D": 0, "L": 0, "C": 0}
        for frame, control, value in inputs:
            if frame <= now and control in held:
                held[control] = value
        keys = [c for frame, c, _ in inputs if frame == now and c not in held]
        keys += [key for key in "GUDLC" if held[key]]
        away = [value for frame, control, value in inputs if (frame, control) == (now, "W")]
        if not body.frame(away[0] if away else held["stick"], "".join(keys)):
            return False
        touched |= body.cells()
        if now >= last and body.stood and not body.vx:
            return arrives(body, {level.wrapped(*cell) for cell in touched})
    return False


def window(level: Map, start: Cell, inputs: Sequence[Input], arrives: Arrives) -> int:
    """The least, over the inputs, of the run of frames on which each may come."""
    sprung = level.constants["spring"] and "bouncy" in level.traits(start[0], start[1] - 1)

    def may_move(index: int, by: int) -> bool:
        for moving in ({index}, set(range(index, len(inputs)))):
            moved = [(t + by * (n in moving), c, v) for n, (t, c, v) in enumerate(inputs)]
            first = min(t for t, _, _ in moved)
            if not (sprung and first < 0):
                moved = [(t - first * (not sprung), c, v) for t, c, v in moved]
                if works(level, start, moved, arrives):
                    return True
        return False

    def run(index: int) -> int:
        early = next((n for n in range(WIDEST) if not may_move(index, -n - 1)), WIDEST)
        late = next((n for n in range(WIDEST - early) if not may_move(index, n + 1)), WIDEST)
        return min(WIDEST, early + late + 1)

    if not works(level, start, inputs, arrives):
        return 0
    return min(map(run, range(not sprung, len(inputs))), default=WIDEST)


def widest_running_jump(level: Map, start: Cell, beyond: int) -> int:
    """Holding right until past a column: the longest run of frames on which the jump may come."""
    speed = level.constants["speed"]

    def clears(jump: int) -> bool:
        body = Runner(level, *start)
        for now in range(400):
            if not body.frame(speed, "J" * (now == jump)):
                return False
            if body.stood and body.columns()[-1] >= beyond:
                return True
        return False

    frames = range((beyond - start[0] + 2) * TILE // speed + 30)
    return max((len(list(run)) for ok, run in groupby(map(clears, frames)) if ok), default=0)
