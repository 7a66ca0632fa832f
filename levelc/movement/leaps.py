"""Jumps and falls.

Running and falling don't affect each other, so a leap is a horizontal run paired with a
vertical arc. All pairs are swept at once, with the body widened by the safety margin.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from levelc.level.grid import Array
from levelc.movement.move import CLEAR, DROP, FOOT, WALL, Move, Need, Script
from levelc.movement.physics import GRIP, JUMP, TILE, Physics, approach

DEPTH = 8  # Below this many rows, only plain falls from an edge are followed.
REACH = 20  # The most columns that one leap covers.
LEFT = 1  # Columns to the left of the start that a leap may curl into.
_FOREVER = 1 << 30


class Arc(NamedTuple):
    heights: list[int]  # After each frame in the air, starting with 0.
    jumped: bool
    ceiling: int = 0  # The row that the head strikes, if any,
    strike: int = 0  # and on which frame.


class Run(NamedTuple):
    sticks: list[int]
    velocities: list[int]
    column: int
    last_leg: int = 0  # The frame on which it starts for its final column.

    def later(self, frames: int) -> Run:
        wait = [0] * frames
        return Run(wait + self.sticks, wait + self.velocities, self.column, self.last_leg + frames)

    def then(self, other: Run) -> Run:
        return Run(
            self.sticks + other.sticks,
            self.velocities + other.velocities,
            self.column + other.column,
            len(self.sticks) + other.last_leg,
        )


class Plan(NamedTuple):
    run: Run
    arc: Arc
    takeoff: int  # Frames spent on the ground first.


def run_of(physics: Physics, columns: int) -> Run:
    sticks, velocities = approach(physics, abs(columns) * TILE)
    sign = -1 if columns < 0 else 1
    return Run([sign * s for s in sticks], [sign * v for v in velocities], columns)


def arc_of(physics: Physics, jumped: bool, ceiling: int = 0, depth: int = DEPTH) -> Arc:
    heights, strike = [0], 0
    velocity = physics.launch if jumped else -min(physics.gravity, physics.fall)
    while heights[-1] > -depth * TILE:
        height = heights[-1] + velocity
        if ceiling and height + physics.height > ceiling * TILE:
            height, velocity, strike = ceiling * TILE - physics.height, 0, len(heights)
        heights.append(height)
        velocity = max(velocity - physics.gravity, -physics.fall)
    return Arc(heights, jumped, ceiling, strike)


def _plans(physics: Physics) -> Iterator[Plan]:
    step_off = arc_of(physics, jumped=False)
    jumps = [arc_of(physics, jumped=True)] if physics.launch else []
    top = max(jumps[0].heights) + physics.height if jumps else 0
    for row in range(physics.height // TILE + 1, -(-top // TILE)):
        jumps.append(arc_of(physics, True, row))
    airtime = len((jumps or [step_off])[0].heights)
    fine, coarse = max(1, airtime // 40), max(3, airtime // 20)
    edge = TILE // 2 + physics.half_width
    brink = edge - max(1, min(physics.margin, physics.half_width))

    def frames_within(run: Run, distance: int) -> int:
        beyond = (t for t, x in enumerate(accumulate(run.velocities)) if x > distance)
        return next(beyond, len(run.velocities))

    reach = min(REACH, airtime * physics.speed // TILE + 2)
    runs = {columns: run_of(physics, columns) for columns in range(-2, reach + 1)}
    yield from (Plan(runs[0], arc, 0) for arc in jumps)
    for columns in range(1, reach + 1):
        run = runs[columns]
        latest = frames_within(run, brink)
        if (leaves := frames_within(run, edge - 1)) < len(run.sticks):
            yield Plan(run, step_off, leaves)
        for arc in jumps:
            yield from (Plan(run, arc, takeoff) for takeoff in dict.fromkeys((latest, 0)))
            apex = arc.heights.index(max(arc.heights))
            if columns <= 2:
                yield from (Plan(run.later(t), arc, 0) for t in range(1, apex + 2, fine))
            elif not arc.ceiling:
                yield from (Plan(run.later(t), arc, 0) for t in range(coarse, apex + 2, coarse))

    # Out and back round a ledge, or down and then onward.
    for out, back in ((1, -1), (1, -2), (2, -1), (1, 1), (1, 2)):
        for wait in range(0, airtime // 2, coarse):
            run = runs[out].then(runs[back].later(wait))
            if (leaves := frames_within(run, edge - 1)) < len(runs[out].sticks):
                yield Plan(run, step_off, leaves)
            if jumps and back == -1:
                yield Plan(run, jumps[0], frames_within(runs[out], brink))


class _Landing(NamedTuple):
    frames: int
    clear: int  # Bit masks of cells, with 32 bits to a column.
    drop: int
    plan: int
    frame: int


def _landings(physics: Physics, plans: list[Plan]) -> Iterator[tuple[int, _Landing]]:
    """Every way in which a plan can come down on its final column, with the row."""
    length = max(max(len(p.run.sticks), p.takeoff + len(p.arc.heights)) for p in plans) + 1
    x, y = np.zeros((2, len(plans), length), np.int32)
    for index, (run, arc, takeoff) in enumerate(plans):
        x[index, 1 : len(run.velocities) + 1] = run.velocities
        y[index, takeoff : takeoff + len(arc.heights)] = arc.heights
        y[index, takeoff + len(arc.heights) :] = arc.heights[-1]
    x = x.cumsum(axis=1, dtype=np.int32) + TILE // 2
    figures = [(p.run.column, p.run.last_leg, p.takeoff, p.arc.jumped) for p in plans]
    goal, last_leg, takeoff, jumped = np.array(figures).T[:, :, None]
    frame = np.arange(length - 1)

    wide = min(physics.half_width + physics.margin, TILE // 2)
    left = (np.minimum(x[:, :-1], x[:, 1:]) - wide) // TILE
    right = (np.maximum(x[:, :-1], x[:, 1:]) + wide - 1) // TILE
    # The ledge that a body has just stepped off is no obstacle to it.
    leaving = (jumped == 0) & (frame >= takeoff) & ((frame < last_leg) | (goal > 0))
    left = np.where(leaving, np.maximum(left, 1), left)
    before, after = y[:, :-1], y[:, 1:]
    bottom = np.maximum(np.minimum(before, after) // TILE, -DEPTH)
    top = np.maximum((np.maximum(before, after) + physics.height - 1) // TILE, -DEPTH)
    line = before // TILE
    crosses = (after < before) & (after <= line * TILE)

    def rows(first: Array, last: Array) -> Array:
        bits: Array = (2 << (last.astype(np.int64) + DEPTH)) - (
            1 << (first.astype(np.int64) + DEPTH)
        )
        return bits.astype(np.uint32)

    columns = np.arange(-LEFT, goal.max() + 2, dtype=np.int32)
    covered = (left[..., None] <= columns) & (columns <= right[..., None])
    floor = np.maximum(line, -DEPTH)
    swept = np.bitwise_or.accumulate(covered * rows(bottom, top)[..., None], axis=1)
    passed = np.bitwise_or.accumulate(covered * (rows(floor, floor) * crosses)[..., None], axis=1)

    overlap = TILE // 2 + physics.half_width - max(1, min(physics.margin, physics.half_width))
    over_goal = abs(x[:, 1:] - TILE // 2 - goal * TILE) <= overlap
    plan, at = np.nonzero(crosses & (before > line * TILE) & over_goal & (frame >= last_leg))
    row = line[plan, at]
    clear = swept[plan, at - 1] | covered[plan, at] * rows(row, top[plan, at])[:, None]
    clear[np.arange(len(plan)), goal[plan, 0] + LEFT] |= rows(row, row + physics.rows - 1)
    masks = zip(clear.astype("<u4"), passed[plan, at - 1].astype("<u4"), strict=True)
    for index, when, dy, pair in zip(plan.tolist(), at.tolist(), row.tolist(), masks, strict=True):
        frames = max(when + 1, len(plans[index].run.sticks))
        cleared, dropped = (int.from_bytes(mask.tobytes(), "little") for mask in pair)
        yield dy, _Landing(frames, cleared, dropped, index, when)


def _cells(mask: int, need: int) -> list[Need]:
    cells = []
    while mask:
        bit = mask.bit_length() - 1
        cells.append((need, (bit >> 5) - LEFT, (bit & 31) - DEPTH))
        mask ^= 1 << bit
    return cells


def _script(plan: Plan, landing_frame: int) -> Script:
    run, arc, takeoff = plan
    jump = ((JUMP, takeoff, takeoff + 1),) if arc.jumped else ()
    grips = ((GRIP, 0, takeoff + arc.jumped), (GRIP, landing_frame, _FOREVER))
    return Script(tuple(run.sticks), jump + grips)


def leaps(physics: Physics, deepest: int) -> Iterator[Move]:
    """Rightward leaps, without those for which another is as quick and needs no more room."""
    plans = list(_plans(physics))
    if not plans:
        return
    strikes = [_strike(plan) for plan in plans]
    options: dict[tuple[int, int], list[_Landing]] = {}
    for dy, landing in _landings(physics, plans):
        options.setdefault((plans[landing.plan].run.column, dy), []).append(landing)

    fall = arc_of(physics, jumped=False, depth=deepest).heights
    for (dx, dy), landings in sorted(options.items()):
        kept: list[_Landing] = []
        for new in sorted(landings, key=lambda o: (o.frames, o.clear.bit_count(), o.plan)):
            strike = strikes[new.plan]
            if any(
                not (old.clear & ~new.clear or old.drop & ~new.drop)
                and strikes[old.plan] in (strike, ())
                for old in kept
            ):
                continue
            kept.append(new)
            plan = plans[new.plan]
            needs = [*strike, *_cells(new.clear & ~new.drop, CLEAR), *_cells(new.drop, DROP)]
            move = Move(dx, dy, new.frames, max(0, abs(dx) - 1), needs, _script(plan, new.frame))
            yield move
            plain = not (plan.arc.jumped or plan.run.last_leg) and len(plan.run.sticks) <= new.frame
            if dy == -DEPTH and dx <= 3 and plain:
                yield from _deeper(move, plan, fall)


def _strike(plan: Plan) -> tuple[Need, ...]:
    if not plan.arc.ceiling:
        return ()
    x = sum(plan.run.velocities[: plan.takeoff + plan.arc.strike]) + TILE // 2
    return ((WALL, x // TILE, plan.arc.ceiling),)


def _deeper(move: Move, plan: Plan, fall: list[int]) -> Iterator[Move]:
    """The same fall, continued straight down to each lower row."""
    needs, row = list(move.needs), move.dy
    for airborne, height in enumerate(fall):
        if height <= (row - 1) * TILE:
            needs = [*needs, (DROP, move.dx, row)]
            row -= 1
            frames = plan.takeoff + airborne
            landed = [*needs, (FOOT, move.dx, row)]
            yield Move(move.dx, row, frames, move.gap, landed, _script(plan, frames - 1))
