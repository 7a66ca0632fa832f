"""Jumps and falls.

Running and falling don't affect each other, so a leap is a horizontal run paired with a
vertical arc. Many pairs are swept at once, with the body widened by the safety margin.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.movement.move import (
    CLEAR,
    DROP,
    FOOT,
    SHALLOW,
    STAND,
    THIN,
    WALL,
    InputScript,
    Move,
    Need,
    Trail,
)
from levelc.movement.paths import DEPTH, arc_of
from levelc.movement.physics import GRIP, TILE, Physics
from levelc.movement.plans import LeapPlan, Planner

_LEFT = 32  # Columns to the left of the start that masks have room for.
_FOREVER = 1 << 30


class _Landing(NamedTuple):
    frames: int
    clear: int  # Bit masks of cells, with 64 bits to a column.
    drop: int
    plan: LeapPlan
    frame: int
    run_out: int


def _rows(first: Array, last: Array) -> Array:
    low, high = (np.minimum(rows.astype(np.int64) + DEPTH, 61) for rows in (first, last))
    bits: Array = (2 << high) - (1 << low)
    return bits


def _landings(physics: Physics, plans: list[LeapPlan]) -> Iterator[tuple[int, int, _Landing]]:
    """Every way in which a plan can come down and stop on its final column: (dx, dy, how)."""
    length = max(max(len(p.run.sticks), p.takeoff + len(p.arc.heights)) for p in plans) + 1
    x, y = np.zeros((2, len(plans), length), np.int32)
    for index, (run, arc, takeoff, *_) in enumerate(plans):
        x[index, 1 : len(run.steps) + 1] = run.steps
        y[index, takeoff : takeoff + len(arc.heights)] = arc.heights
        y[index, takeoff + len(arc.heights) :] = arc.heights[-1]
    x = x.cumsum(axis=1, dtype=np.int32) + TILE // 2
    goal = x[:, -1:] // TILE
    figures = [
        (
            max(p.run.last_leg, p.takeoff + max(p.arc.presses, default=-_FOREVER)),
            *(p.takeoff, p.arc.rises, p.footing == THIN, p.run_up, p.run_out, p.leans),
        )
        for p in plans
    ]
    last_leg, takeoff, rises, through, run_up, run_out, leans = np.array(figures).T[:, :, None]
    frame = np.arange(length - 1)

    wide = np.minimum(physics.half_width + physics.margin * (1 - leans), TILE // 2)
    left = (np.minimum(x[:, :-1], x[:, 1:]) - wide) // TILE
    right = (np.maximum(x[:, :-1], x[:, 1:]) + wide - 1) // TILE
    # The ledge that a body has just stepped off is no obstacle to it.
    leaving = (rises + through == 0) & (frame >= takeoff) & ((frame < last_leg) | (goal > 0))
    left = np.where(leaving, np.maximum(left, run_up + 1), left)
    before, after = y[:, :-1], y[:, 1:]
    bottom = np.maximum(np.minimum(before, after) // TILE, -DEPTH)
    top = np.maximum((np.maximum(before, after) + physics.height - 1) // TILE, -DEPTH)
    line = before // TILE
    crosses = (after < before) & (after <= line * TILE) & (frame >= through)

    first = int(left.min())
    columns = np.arange(first, right.max() + 1, dtype=np.int32)
    covered = (left[..., None] <= columns) & (columns <= right[..., None])
    floor = np.maximum(line, -DEPTH)
    swept = np.bitwise_or.accumulate(covered * _rows(bottom, top)[..., None], axis=1)
    passed = np.bitwise_or.accumulate(covered * (_rows(floor, floor) * crosses)[..., None], axis=1)

    # A run may overshoot and turn back, so all that is left of it after a landing must be safe.
    least, most = (f.accumulate(x[:, :0:-1], axis=1)[:, ::-1] for f in (np.minimum, np.maximum))
    middle = goal * TILE + TILE // 2
    to_run = np.maximum(0, -((physics.brink - middle + least) // TILE))  # In whole cells.
    # A dash off a ledge ends level with the floor, and needn't come down to it.
    level = (np.cumsum(before != 0, axis=1) == 0) & (last_leg > takeoff + 1) & (frame == last_leg)
    lands = crosses & ((before > line * TILE) | level) & (frame >= last_leg)
    # After a wall jump, coming down below the kick gains nothing.
    lands &= (leans == 0) | (line >= np.take_along_axis(y, last_leg, axis=1) // TILE - 3)
    plan, at = np.nonzero(lands & (most - middle <= physics.brink) & (to_run <= run_out))
    row, out, dx = line[plan, at], to_run[plan, at], goal[plan, 0]
    clear = swept[plan, at - 1] | covered[plan, at] * _rows(row, top[plan, at])[:, None]
    ends = (least - wide)[plan, at] // TILE, (most + wide - 1)[plan, at] // TILE
    beyond = (np.minimum(ends[0], dx - out)[:, None] <= columns) & (columns <= ends[1][:, None])
    clear |= beyond * _rows(row, row + physics.rows - 1)[:, None]
    masks = zip(clear.astype("<i8"), passed[plan, at - 1].astype("<i8"), strict=True)
    table = np.column_stack([plan, at, dx, row, out]).tolist()
    for (index, when, column, dy, cells), pair in zip(table, masks, strict=True):
        frames = max(when + 1, len(plans[index].run.sticks))
        cleared, dropped = (
            int.from_bytes(mask.tobytes(), "little") << 64 * (_LEFT + first) for mask in pair
        )
        yield column, dy, _Landing(frames, cleared, dropped, plans[index], when, cells)


def _cells(mask: int, need: int) -> list[Need]:
    cells: list[Need] = []
    while mask:
        bit = mask.bit_length() - 1
        cells.append((need, (bit >> 6) - _LEFT, (bit & 63) - DEPTH))
        mask ^= 1 << bit
    return cells


def _script(plan: LeapPlan, landing_frame: int) -> InputScript:
    takeoff = plan.takeoff
    presses = [(keys, takeoff + t, takeoff + t + 1) for t, keys in plan.arc.presses.items()]
    grips = ((GRIP, 0, takeoff + plan.arc.rises), (GRIP, landing_frame, _FOREVER))
    return InputScript(tuple(plan.run.sticks), (*presses, *grips))


def _particulars(physics: Physics, dx: int, dy: int, landing: _Landing) -> tuple[Need, ...]:
    """What a leap needs besides room: walls to strike, and floors that grip as it expects."""
    plan = landing.plan
    needs = [*plan.needs, *((FOOT, column, 0) for column in range(1, plan.run_up + 1))]
    needs += [(FOOT, dx - back, dy) for back in range(1, landing.run_out + 1)]
    if plan.arc.ceiling:
        x = sum(plan.run.steps[: plan.takeoff + plan.arc.strike]) + TILE // 2
        needs.append((WALL, x // TILE, plan.arc.ceiling))
    if plan.footing is not None:
        needs.append((plan.footing, 0, 0))
    if physics.has_special_floors:
        if plan.footing is None:
            needs += [(STAND, 0, 0), *[(FOOT, 0, 0)] * (plan.takeoff > 0)]
        needs += [(FOOT, dx, dy)] * (landing.frames > landing.frame + 1)
    return tuple(needs)


def _worth_the_run(found: list[tuple[int, int, _Landing]]) -> list[tuple[int, int, _Landing]]:
    """Leaps that need floor before or after them must fly further than those that need less."""
    widest: dict[int, dict[tuple[int, int], int]] = {}
    for dx, dy, landing in found:
        floors, best = (landing.plan.run_up, landing.run_out), widest.setdefault(dy, {})
        best[floors] = max(best.get(floors, 0), dx - sum(floors))

    def worth(dx: int, dy: int, up: int, out: int) -> bool:
        less = (n for (u, o), n in widest[dy].items() if u <= up and o <= out and u + o < up + out)
        return not up + out or dx - up - out > max(less, default=0)

    return [(dx, dy, how) for dx, dy, how in found if worth(dx, dy, how.plan.run_up, how.run_out)]


def leaps(physics: Physics, deepest: int) -> Iterator[Move]:
    """Rightward leaps, without those for which another is as quick and needs no more."""
    batches = filter(None, Planner(physics).batches())
    found = [landing for plans in batches for landing in _landings(physics, plans)]
    options: dict[tuple[int, int], list[_Landing]] = {}
    for dx, dy, landing in _worth_the_run(found) if physics.run_up else found:
        options.setdefault((dx, dy), []).append(landing)

    fall = arc_of(physics, {}, depth=deepest).heights
    room = SHALLOW if physics.swim else CLEAR
    for (dx, dy), landings in sorted(options.items()):
        kept: list[tuple[int, int, frozenset[Need]]] = []
        for new in sorted(landings, key=lambda o: (o.frames, o.clear.bit_count())):
            particulars = _particulars(physics, dx, dy, new)
            unswept, undropped, asked = ~new.clear, ~new.drop, frozenset(particulars)
            if any(not (c & unswept or d & undropped) and p <= asked for c, d, p in kept):
                continue
            kept.append((new.clear, new.drop, asked))
            plan = new.plan
            needs = [*particulars, *_cells(new.clear & undropped, room), *_cells(new.drop, DROP)]
            gap = max(0, abs(dx) - 1 - plan.run_up - new.run_out)
            trail = Trail(plan.run.steps, plan.arc.heights, plan.takeoff, new.frame)
            move = Move(dx, dy, new.frames, gap, needs, _script(plan, new.frame), trail)
            yield move
            just_falls = plan.arc.heights == fall[: len(plan.arc.heights)]
            plain = just_falls and not plan.run.last_leg and len(plan.run.sticks) <= new.frame
            if dy == -DEPTH and dx <= 3 and plain:
                yield from _deeper(move, plan, fall)


def _deeper(move: Move, plan: LeapPlan, fall: list[int]) -> Iterator[Move]:
    """The same fall, continued straight down to each lower row."""
    needs, row = list(move.needs), move.dy
    for airborne, height in enumerate(fall):
        if height <= (row - 1) * TILE:
            needs = [*needs, (DROP, move.dx, row)]
            row -= 1
            frames = plan.takeoff + airborne
            trail = Trail(plan.run.steps, fall, plan.takeoff, frames - 1)
            landed = [*needs, (CLEAR, move.dx, row)]
            yield Move(move.dx, row, frames, move.gap, landed, _script(plan, frames - 1), trail)
