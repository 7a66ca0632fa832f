"""The leaps worth trying: runs paired with arcs, for each thing that the runner can do."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from levelc.movement.move import FOOT, SPRING, STAND, THIN, WALL, Need
from levelc.movement.paths import Arc, Run, arc_of, careful, run_of
from levelc.movement.physics import AIR_JUMP, DASH, DOWN, JUMP, KICK, RELEASE, TILE, UP, Physics

REACH = 20  # The most columns that one plain leap covers.
FAR_REACH = 40  # The same, with a run-up, a spring, an air jump or a dash.
KICKS, SHAFT, HIGHEST = 8, 4, 36  # The most wall jumps in a row, and the widest and tallest shaft.


class LeapPlan(NamedTuple):
    run: Run
    arc: Arc
    takeoff: int  # Frames spent on the ground first.
    needs: tuple[Need, ...] = ()  # Besides room and floors.
    footing: int | None = None  # What the first cell must be, if a running start needs no grip.
    run_up: int = 0  # Cells of floor beyond the first that it runs over before it takes off,
    run_out: int = 0  # and may run over after it lands.
    leans: bool = False  # It touches walls, and so keeps no margin.


class Planner:
    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self.fall = arc_of(physics, {})
        self.jump = arc_of(physics, {0: JUMP}) if physics.launch else None
        self.airtime = len((self.jump or self.fall).heights)
        self.fine, self.coarse = max(1, self.airtime // 40), max(3, self.airtime // 20)
        # How far from the middle of its cell the body leaves a ledge, and still safely stands.
        self.edge, self.brink = TILE // 2 + physics.half_width - 1, physics.brink
        self.across = cache(lambda columns: run_of(physics, columns * TILE))

    def batches(self) -> Iterator[list[LeapPlan]]:
        """Plans of about one size and length, to be swept together."""
        physics, jump = self.physics, self.jump
        yield [*self._plain()]
        if physics.drop:
            yield [*self._drops()]
        if physics.ice or physics.swim:
            yield [*self._careful_falls()]
        if physics.spring:
            yield [*self._springs()]
        if not jump:
            return
        longest = [jump, *self._late_jumps(jump)]
        yield [plan for arc in self._hops() for plan in self._jumps(arc, spacing=2)]
        for arc in longest[1:]:
            yield [*self._jumps(arc, spacing=2, most=FAR_REACH), *self._curls(arc, spacing=2)]
        if physics.air_jumps:
            double = arc_of(physics, {0: JUMP, jump.apex: AIR_JUMP})
            low = self._under_ceilings(double)[len(self._under_ceilings(jump)) :]
            yield [plan for arc in low for plan in self._jumps(arc, spacing=3)]
        if physics.run_up:
            yield [plan for arc in longest for plan in self._run_ups(arc)]
        if physics.dash:
            arcs = (self.fall, *longest, *self._under_ceilings(jump))
            yield [plan for arc in arcs for plan in self._dashes(arc)]
        if physics.aimed_dash:
            yield [
                plan for arc in longest for side in (0, 1) for plan in self._dashes(arc, side, 1)
            ]
        if physics.wall_jump:
            yield from ([*self._kicks(jump, width)] for width in range(SHAFT + 1))

    def _reach(self, arc: Arc, most: int) -> int:
        return min(most, len(arc.heights) * self.physics.speed // TILE + 2)

    def _under_ceilings(self, arc: Arc, sprung: bool = False) -> list[Arc]:
        height = self.physics.height
        rows = range(height // TILE + 1, -(-(max(arc.heights) + height) // TILE))
        return [arc_of(self.physics, arc.presses, row, sprung=sprung) for row in rows]

    def _plain(self) -> Iterator[LeapPlan]:
        jumps = [self.jump, *self._under_ceilings(self.jump)] if self.jump else []
        yield from (LeapPlan(self.across(0), arc, 0) for arc in jumps)
        for columns in range(1, self._reach(self.jump or self.fall, REACH) + 1):
            for arc in (self.fall, *jumps):
                yield from self._toward(columns, arc, 1)
        # Out and back round a ledge, or down and then onward.
        for out, back in ((1, -1), (1, -2), (2, -1), (1, 1), (1, 2)):
            for wait in range(0, self.airtime // 2, self.coarse):
                run = self.across(out).then(self.across(back).later(wait))
                if (leaves := run.frames_within(self.edge)) < len(self.across(out).sticks):
                    yield LeapPlan(run, self.fall, leaves)
                if self.jump and back == -1:
                    yield LeapPlan(run, self.jump, self.across(out).frames_within(self.brink))

    def _toward(self, columns: int, arc: Arc, spacing: int) -> Iterator[LeapPlan]:
        """Straight for a column, setting off before the jump or after it."""
        run = self.across(columns)
        if not arc.rises:
            if (leaves := run.frames_within(self.edge)) < len(run.sticks):
                yield LeapPlan(run, arc, leaves)
            return
        for takeoff in dict.fromkeys((run.frames_within(self.brink), 0)):
            yield LeapPlan(run, arc, takeoff)
        first = 1 if columns <= 2 else self.coarse * spacing
        if columns <= 2 or not arc.ceiling:
            every = (self.fine if columns <= 2 else self.coarse) * spacing
            yield from (LeapPlan(run.later(t), arc, 0) for t in range(first, arc.apex + 2, every))

    def _jumps(self, arc: Arc, spacing: int, most: int = REACH) -> Iterator[LeapPlan]:
        if arc.rises:
            yield LeapPlan(self.across(0), arc, 0)
        for columns in range(1, self._reach(arc, most) + 1):
            yield from self._toward(columns, arc, spacing)

    def _curls(self, arc: Arc, spacing: int) -> Iterator[LeapPlan]:
        """Out from under a ledge, and back on top of it."""
        for out in (1, 2) if arc.rises else ():
            for wait in range(0, arc.apex, self.coarse * spacing):
                run = self.across(out).then(self.across(-1).later(wait))
                yield LeapPlan(run, arc, self.across(out).frames_within(self.brink))

    def _hops(self) -> Iterator[Arc]:
        """For each whole number of rows, the shortest jump that clears it with some to spare."""
        physics, rows = self.physics, 1
        for frame in range(physics.launch // physics.gravity) if physics.cut else ():
            arc = arc_of(physics, {0: JUMP, frame: RELEASE if frame else JUMP + RELEASE})
            if max(arc.heights) >= rows * TILE + TILE // 8 and self.jump:
                rows = max(arc.heights) // TILE + 1
                yield from [arc] * (max(arc.heights) + TILE // 2 < max(self.jump.heights))

    def _late_jumps(self, jump: Arc) -> Iterator[Arc]:
        """Jumps from the air: just after a ledge, at the top of a jump, or on the way down."""
        physics = self.physics
        # The last frames of coyote time are left as a margin.
        starts = [jump, *[arc_of(physics, {physics.coyote - 2: JUMP})] * (physics.coyote > 2)]
        yield from starts[1:]
        if not physics.air_jumps:
            return
        yield arc_of(physics, {self.fall.back_at(-2 * TILE): AIR_JUMP})
        for start, pause in [(jump, 1), (jump, 2), (jump, 3), (starts[-1], 4)]:
            arc = start
            for _ in range(physics.air_jumps):
                frame = max(arc.presses) + jump.apex * pause // 2
                if frame < len(arc.heights) - 1:
                    arc = arc_of(physics, {**arc.presses, frame: AIR_JUMP})
                    yield from [arc] * (max(arc.heights) < HIGHEST * TILE)

    def _takeoff(self, run: Run, arc: Arc, run_up: int) -> int:
        return run.frames_within(run_up * TILE + (self.brink if arc.rises else self.edge))

    def _run_ups(self, arc: Arc) -> Iterator[LeapPlan]:
        most = self.physics.run_up
        for run_up in sorted({0, 1, 2, most // 2, most} & set(range(most + 1))):
            for columns in range(run_up + 2, run_up + most + self._reach(arc, FAR_REACH)):
                run = self.across(columns)
                takeoff = self._takeoff(run, arc, run_up)
                yield LeapPlan(run, arc, takeoff, run_up=run_up, run_out=most)

    def _dashes(self, arc: Arc, side: int = 1, up: int = 0) -> Iterator[LeapPlan]:
        """One dash: off a ledge, at the top of an arc, or on the way back down."""
        physics = self.physics
        speed, frames = physics.speed, physics.dash_frames
        across, rise = physics.dash_velocity(side, up)
        times = {arc.apex, (arc.apex + arc.back_at(0)) // 2, arc.back_at(0) - 1}
        for at in sorted(times | {arc.apex // 3} if up else times):
            if at <= max(arc.presses, default=-1) or at < arc.strike:
                continue
            dashed = arc_of(
                physics, {**arc.presses, at: DASH + UP * up}, arc.ceiling, dash_rise=rise
            )
            if max(dashed.heights) >= HIGHEST * TILE:
                continue
            # Straight up and then across, or at a full run.
            for lead, takeoff in self._leads(arc, at):
                dash = lead.then(Run([speed * side] * frames, [across] * frames))
                if (covered := sum(dash.steps)) <= self.edge and not arc.presses:
                    continue  # It ends before the ledge does.
                left = (len(dashed.heights) - at - frames) * speed
                furthest = min(FAR_REACH, (covered + left) // TILE + 1)
                for column in range(covered // TILE + side, furthest + 1):
                    onward = run_of(physics, column * TILE - covered, min(speed, across))
                    yield LeapPlan(dash.then(onward), dashed, takeoff)

    def _leads(self, arc: Arc, frames: int) -> Iterator[tuple[Run, int]]:
        full = self.across(10 * FAR_REACH)
        if arc.rises:
            yield Run([0] * frames, [0] * frames), 0
        takeoff = self._takeoff(full, arc, 0) if arc.presses else full.frames_within(self.brink)
        end = takeoff + frames
        yield Run(full.sticks[:end], full.steps[:end]), takeoff

    def _drops(self) -> Iterator[LeapPlan]:
        arc = arc_of(self.physics, {0: DOWN})
        for columns, wait in [(0, 0), *product((1, 2, 3), range(1, len(arc.heights) // 2, 4))]:
            yield LeapPlan(self.across(columns).later(wait), arc, 0, footing=THIN)

    def _careful_falls(self) -> Iterator[LeapPlan]:
        for columns in (1, 2):
            run = careful(self.physics, columns * TILE, self.physics.swim or self.physics.speed)
            if (leaves := run.frames_within(self.edge)) < len(run.sticks):
                yield LeapPlan(run, self.fall, leaves, footing=STAND)

    def _springs(self) -> Iterator[LeapPlan]:
        """From on a spring, or by walking on to one that is level with the floor."""
        physics = self.physics
        free = arc_of(physics, {}, sprung=True)
        for arc in (free, *self._under_ceilings(free, sprung=True)):
            plans = [*self._jumps(arc, 2, FAR_REACH), *self._curls(arc, 2)]
            yield from (p._replace(takeoff=0, footing=SPRING) for p in plans)
            for columns in range(1, 5):
                run = self.across(columns)
                # It fires on the frame after the body has left the first cell altogether.
                takeoff = run.frames_within(self.edge) + 1
                if sum(run.steps[:takeoff]) + physics.half_width <= 3 * TILE // 2:
                    yield LeapPlan(run, arc, takeoff, ((SPRING, 1, 0),), footing=FOOT)

    def _kicks(self, jump: Arc, width: int) -> Iterator[LeapPlan]:
        """Wall jumps up a shaft with this many columns, or with a width of 0, up one wall."""
        physics, right = self.physics, max(1, width)
        if width and width * TILE - 2 * physics.half_width <= physics.speed:
            return  # A kick would strike the other wall at once.
        # The first kick comes at three heights, so that some last one suits any lip.
        reached = len(self._lean(right, Run([], []), 0, 1).steps)
        firsts = {jump.apex}
        for height in (max(jump.heights) * thirds // 3 for thirds in (1, 2)):
            rising = next(frame for frame, y in enumerate(jump.heights) if y >= height)
            firsts.add(rising if rising >= reached else jump.back_at(height))
        for first in sorted(firsts):
            run, side, presses, touches = Run([], []), 1, {0: JUMP}, list[tuple[int, int]]()
            velocity, due = 0, first
            for _ in range(KICKS):
                run = self._lean(right, run, velocity, side)
                frame = max(due, len(run.steps))
                wall = right if side > 0 else -1
                touches += [(wall, len(run.steps) - 1), (wall, frame - 2), (wall, frame)]
                before = arc_of(physics, presses).heights
                if frame >= len(before) or before[frame] <= before[max(presses)]:
                    break  # It gains no height.
                presses = {**presses, frame: KICK}
                if max((arc := arc_of(physics, presses)).heights) > HIGHEST * TILE:
                    break
                velocity, due = -side * physics.speed, frame + jump.apex
                run = run.then(Run([velocity], [velocity]).later(frame - len(run.steps)))
                walls = {(WALL, column, arc.heights[max(0, t)] // TILE) for column, t in touches}
                goals = (right, -1, -2) if width else (1, -1, -2, -3, -4, -5)
                for goal, wait in product(goals, (0, jump.apex // 2, jump.apex - 2)):
                    paused = run.then(self._brake(velocity, wait)) if wait else run
                    rest = run_of(physics, goal * TILE - sum(paused.steps), paused.steps[-1])
                    yield LeapPlan(paused.then(rest), arc, 0, tuple(sorted(walls)), leans=True)
                side = -side if width else side

    def _brake(self, velocity: int, frames: int) -> Run:
        push, sign = self.physics.acceleration, 1 if velocity > 0 else -1
        steps = [sign * max(0, abs(velocity) - push * t) for t in range(1, frames + 1)]
        return Run([0] * frames, steps)

    def _lean(self, right: int, run: Run, velocity: int, side: int) -> Run:
        """The run, carried on until the wall on one side stops it."""
        physics, x = self.physics, sum(run.steps) + TILE // 2
        stop = right * TILE - physics.half_width if side > 0 else physics.half_width
        push, stick, steps = physics.acceleration, side * physics.speed, list[int]()
        while side * (x - stop) <= 0:
            velocity += max(-push, min(push, stick - velocity))
            steps.append(velocity)
            x += velocity
        steps[-1] -= x - stop
        return run.then(Run([stick] * len(steps), steps))
