"""The frames of movement/dynamic_body.py, for whole sets of bodies at once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product

from levelc.movement.physics import GRIP, TILE, Physics
from levelc.movement.search.dynamics import Dynamics, around
from levelc.movement.search.phases import (
    Check,
    Checks,
    End,
    Intent,
    Phase,
    Step,
    Stepper,
    Test,
    finished,
)


def _at(test: Test, low: int, high: int) -> Check:
    """That a test holds at some of the heights in a range."""
    return Check(test, True, *around(low, high))


class DynamicStepper(Stepper):
    """Each plain step may also be carried sideways, or end on something that isn't a floor."""

    def __init__(
        self,
        physics: Physics,
        ladders: bool,
        bands: int,
        coyote: int,
        timed: bool,
        dynamics: Dynamics,
    ) -> None:
        self._dynamics = dynamics
        super().__init__(physics, ladders, bands, coyote, timed)

    def _cache(self) -> None:
        super()._cache()
        self._all_ends = cache(self._with_dynamic_ends)

    def _footholds(self, phase: Phase) -> Checks:
        return (_at(Test.PERCH, *phase[:2]),) * (Test.PERCH in self._dynamics.tests)

    def _steps_for(self, intent: Intent) -> list[Step]:
        ((keys, _, (least, most), plain),) = super()._steps_for(intent)
        phase, (carry, step, *_) = intent.phase, self._dynamics
        if intent.hangs:  # Its phase has lost the height that it began at.
            phase = phase._replace(high=phase.low + self._band, vy=min(0, phase.vy))
        ends = self._all_ends(plain, phase, intent.climbing)
        starts: list[tuple[Checks, tuple[End, ...]]] = [((), ends)]
        if not phase.aloft and phase.vy <= 0 and (perched := self._footholds(phase)):
            starts.append((perched, self._all_ends(self._onto_floor(phase), None, False)))
        moves: list[tuple[Checks, tuple[int, int]]] = [((), (least, most))]
        if carry:
            moves.append(((_at(Test.PUSHED, *phase[:2]),), (least - carry, most + carry)))
        if step and least * most > 0:  # A slope may stop a dash short of touching anything.
            moves.append(((_at(Test.BALKED, phase.low, phase.high + self.height - 1),), (0, 0)))
        return [
            Step(keys, self._number((*intent.before, *on, *near)), across, ends)
            for (on, ends), (near, across) in product(starts, moves)
            if ends
        ]

    def _with_dynamic_ends(
        self, plain: tuple[End, ...], phase: Phase | None, climbing: bool
    ) -> tuple[End, ...]:
        ends = (*plain, *(self._perched(phase, climbing) if phase else ()))
        return tuple(dict.fromkeys(touched for end in ends for touched in self._touching(*end)))

    def _stood(self, phase: Phase) -> Phase:
        dashed = phase.dashed and phase.dashing > 0
        return phase._replace(vy=0, aloft=0, air_jumps=0, dashed=dashed, banded=True)

    def _fits(self, y: int, *more: Check) -> int:
        rows = y // TILE, self.top_row(y)
        return self._number(
            (*more, Check(Test.WALL, False, *rows), Check(Test.DEADLY, False, *rows))
        )

    def _onto_floor(self, phase: Phase) -> tuple[End, ...]:
        """A slope or a platform may take it down to a floor faster than it would fall."""
        if phase.low > self._dynamics.step + self._dynamics.lift:
            return ()
        landed = self._stood(phase)._replace(low=0, high=0, banded=False)
        return ((self._fits(0, Check(Test.FLOOR, True, 0, 0, GRIP)), 0, finished(landed)),)

    def _perched(self, phase: Phase, climbing: bool) -> Iterator[End]:
        """It lands, bounces, or steps up a slope and goes on rising."""
        (_, step, lift, tests), vy, stood = self._dynamics, phase.vy, self._stood(phase)
        lowest, highest = phase.low + min(vy, -step - lift), phase.high + step + lift
        if Test.PERCH in tests:
            yield from self._meeting(Test.PERCH, lowest, highest, stood)
        if Test.STOMP in tests:
            aloft = min(self.physics.coyote, self._coyote) + 1
            bounced = stood._replace(vy=self.physics.launch, aloft=aloft)
            yield from self._meeting(Test.STOMP, lowest, highest, bounced)
        if not step:
            return
        first, last = phase.low + 1, phase.high + step
        if vy <= 0:
            yield from self._meeting(Test.RAMP, first, last, stood)
            return
        aloft = min(phase.aloft + self.physics.coyote + 2, self._coyote + 1)
        rising = stood if climbing else phase._replace(aloft=aloft, banded=True)
        # A climb stops at a line between rows, so it may rise by less.
        least = 0 if climbing else vy
        yield from self._meeting(Test.RAMP, first + least, last + vy, rising, (least, vy))
        for row in range(self.top_row(first) + 1, self.top_row(last + vy) + 1):
            y = row * TILE - self.height
            stopped = _at(Test.RAMP, y - vy, y), Check(Test.WALL, True, row, row)
            bumped = rising._replace(low=y % TILE, high=y % TILE, vy=0, banded=False)
            yield self._fits(y, *stopped), y // TILE, finished(bumped)

    def _meeting(
        self, test: Test, lowest: int, highest: int, motion: Phase, risen: tuple[int, int] = (0, 0)
    ) -> Iterator[End]:
        """It ends at one of some heights, having `risen` from where a test holds."""
        motion = finished(motion)
        for first, last, least, most in self._zones(lowest, highest):
            row = first // TILE
            for bottom, above in self._bands(first, last, motion.vy, False):
                low, high = max(least, bottom), min(most, above - 1)
                there = _at(test, max(low, lowest) - risen[1], min(high, highest) - risen[0])
                end = motion._replace(low=low - row * TILE, high=high - row * TILE)
                yield self._fits(low, there), row, end

    def _touching(self, checks: int, row: int, phase: Phase) -> Iterator[End]:
        """The same end, if no hitbox is sure to kill it, and again with a refill."""
        low, high, tests = row * TILE + phase.low, row * TILE + phase.high, self._dynamics.tests
        if Test.GRAZED in tests:
            missed = Check(Test.GRAZED, False, *around(high, low + self.height - 1))
            checks = self._number((*self.checks[checks], *[missed] * (high < low + self.height)))
        yield checks, row, phase
        if Test.REFILL in tests and (phase.dashed or phase.air_jumps):
            touches = _at(Test.REFILL, low, high + self.height - 1)
            refilled = phase._replace(dashed=False, air_jumps=0)
            yield self._number((*self.checks[checks], touches)), row, refilled


def stepper_for(
    physics: Physics, ladders: bool, bands: int, coyote: int, timed: bool, dynamics: Dynamics
) -> Stepper:
    if dynamics.tests:
        return DynamicStepper(physics, ladders, bands, coyote, timed, dynamics)
    return Stepper(physics, ladders, bands, coyote, timed)
