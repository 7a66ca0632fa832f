"""The frames of movement/physics.py, for whole sets of bodies at once.

A phase is all of a body's state but its row and its x. The steps from a phase are the same in
every level: each names what it needs of the cells round the body, before and after it moves.

Two things are relaxed in the player's favour, so that there are few phases. The body may take any
speed up to its fastest, on any frame. And where it can start a new arc from any height, as with an
air jump, heights are widened to bands. `dynamic_steps.py` adds what slopes and devices may do.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from copy import copy
from enum import IntEnum, auto
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from levelc.movement.physics import (
    AIR_JUMP,
    CLING,
    CROUCH,
    DASH,
    DOWN,
    GRIP,
    JUMP,
    KICK,
    RELEASE,
    TILE,
    UP,
    Body,
    Physics,
)


class Test(IntEnum):
    """Something that may be true of a body's x, in some rows."""

    WALL = auto()  # One of its columns has a wall.
    DEADLY = auto()
    DRY = auto()  # One of its columns has no water.
    FLOOR = auto()
    SPRING = auto()  # It has a floor, and only springs for one.
    LADDER = auto()  # Its middle is in a ladder.
    WATER = auto()
    LEANS = auto()  # It touches a wall.
    LEDGE = auto()  # It touches a wall that has none above it.
    # For the rest, `first` and `last` count `grains` in place of rows.
    GRAZED = auto()  # It overlaps a hitbox.
    PUSHED = auto()  # Something may carry it sideways.
    PERCH = auto()  # A slope or a platform may be under its feet.
    RAMP = auto()  # It may step up to here, onto a slope or off its end.
    BALKED = auto()  # A slope is near enough to stop it.
    STOMP = auto()  # An enemy may be under its feet.
    REFILL = auto()


class Check(NamedTuple):
    """Rows count from that of the feet. `held` has the keys that decide what is a floor."""

    test: Test
    holds: bool
    first: int
    last: int
    held: str = ""


Checks: TypeAlias = tuple[Check, ...]
_Motion: TypeAlias = tuple[int, int, int, bool, int]  # A phase from `vy` to `dashing`.


class Phase(NamedTuple):
    """The feet are from `low` to `high` above the bottom of their row, and |vx| <= `fastest`."""

    low: int
    high: int
    fastest: int
    vy: int = 0
    aloft: int = 0
    air_jumps: int = 0
    dashed: bool = False
    dashing: int = 0
    banded: bool = False
    aim: tuple[int, int] = (0, 0)

    def holds(self, body: Body) -> bool:
        return (
            body.vy == self.vy
            and self.low <= body.y % TILE <= self.high
            and (body.air_jumps, body.dashed, body.dashing) == self[5:8]
            and body.aim == self.aim
            and (body.aloft == self.aloft or body.aloft > self.aloft > body.physics.coyote)
        )


# How a frame may end: the number of the checks for it, the whole rows risen, and the new phase.
End: TypeAlias = tuple[int, int, Phase]


class Step(NamedTuple):
    """One frame. A body that passes the checks numbered `before` moves by any of `across`."""

    keys: str
    before: int
    across: tuple[int, int]
    ends: tuple[End, ...]


class Intent(NamedTuple):
    """A frame so far: the keys have set the speeds in `phase`, and the body has yet to move."""

    keys: str
    before: Checks
    phase: Phase
    across: tuple[int, int]
    after: Checks = ()
    climbing: bool = False
    hangs: bool = False  # It ends standing, but unlike a climb may cross a line between rows.


def finished(phase: Phase) -> Phase:
    """After the last frame of a dash."""
    return phase if phase.dashing or not any(phase.aim) else phase._replace(vy=0, aim=(0, 0))


def _with_speeds(phase: Phase, fastest: int, vy: int, banded: bool = False) -> Phase:
    """Far quicker than `_replace`."""
    low, high, _, _, aloft, jumps, dashed, dashing, was_banded, aim = phase
    return Phase(low, high, fastest, vy, aloft, jumps, dashed, dashing, banded or was_banded, aim)


@cache
def _check(test: Test, holds: bool, row: int, held: str = "") -> Check:
    return Check(test, holds, row, row, held)


class Stepper:
    """There are `bands` to a tile. `coyote` is the longest that the body has in any state.

    Unless it is `timed`, climbing and swimming may be far quicker than they should be.
    """

    def __init__(
        self, physics: Physics, ladders: bool, bands: int, coyote: int, timed: bool
    ) -> None:
        self.height = physics.height
        self.physics, self._ladders, self._coyote = physics, ladders, coyote
        self._band, self._timed = TILE // bands, timed
        # Between two of these heights, the body overlaps the same rows.
        self._cuts = sorted({0, 1, (1 - physics.height) % TILE, (1 - physics.crouch) % TILE})
        self._holds = [
            "".join(keys)
            for keys in product({"": 0, GRIP * ladders: 0}, {"": 0, DOWN * physics.drop: 0})
        ]
        self._releases = ("", RELEASE) if physics.cut else ("",)
        self.checks: list[Checks] = [()]  # By number.
        self._numbers: dict[Checks, int] = {(): 0}
        self._cache()
        self._crouching: Stepper | None = None
        if physics.crouch:  # It may be either height, on any frame.
            low = physics._replace(height=physics.crouch, crouch=0)
            self._crouching = other = copy(self)
            Stepper.__init__(other, low, ladders, bands, coyote, timed)
            other.checks, other._numbers, other._cuts = self.checks, self._numbers, self._cuts

    def _cache(self) -> None:
        self.steps, self._ends = cache(self._steps), cache(self._moved)
        self._end, self._zones = cache(self._ending), cache(self._zones_of)

    def top_row(self, y: int) -> int:
        return (y + self.height - 1) // TILE

    def _number(self, checks: Checks) -> int:
        if (number := self._numbers.setdefault(checks, len(self.checks))) == len(self.checks):
            self.checks.append(checks)
        return number

    def _steps(self, phase: Phase) -> list[Step]:
        found: dict[object, Step] = {}
        for intent in self._intents(phase):
            for step in self._steps_for(intent):
                found.setdefault(step[1:], step)
        crouched = self._crouching.steps(phase) if self._crouching else ()
        return [*found.values(), *(step._replace(keys=step.keys + CROUCH) for step in crouched)]

    def _steps_for(self, intent: Intent) -> list[Step]:
        keys, before, moving, across, after, climbing, hangs = intent
        held = GRIP * (GRIP in keys) + DOWN * (DOWN in keys) if moving.vy <= 0 else ""
        ends = self._ends(moving, after, climbing or hangs, held, hangs)
        return [Step(keys, self._number(before), across, ends)]

    def _footholds(self, phase: Phase) -> Checks:
        """For a jump from something that isn't a floor. None if there is no such thing."""
        return ()

    def _intents(self, phase: Phase) -> Iterator[Intent]:
        physics = self.physics
        if phase.dashing:
            yield from self._dashes(phase, "")
            return
        ups = (0, 1, -1) if physics.aimed_dash else (0,)
        for up, side in product(ups, (-1, 1, 0)) if physics.dash and not phase.dashed else ():
            if side or up:
                dash = Phase(*phase[:6], True, physics.dash_frames, True, (side, up))
                yield from self._dashes(dash, DASH + ("", UP, DOWN)[up])
        if physics.wall_jump:
            kicked = _with_speeds(phase, physics.speed, physics.launch, banded=True)
            leans = Check(Test.LEANS, True, 0, self.top_row(phase.low))
            for held in self._holds:
                yield Intent(KICK + held, (leans,), kicked, (-physics.speed, physics.speed))
        for keys, before, vy in self._climbs(phase):
            for wet, fastest in self._paces(phase, standing=not phase.aloft):
                after = _with_speeds(phase, fastest, vy, banded=True)
                yield Intent(keys, before + wet, after, (-fastest, fastest), climbing=True)
        for held in self._holds:
            for keys, before, after, launched in self._jumps_and_falls(phase, held):
                for wet, fastest in self._paces(phase, standing=not (phase.aloft or launched)):
                    paced = (
                        after
                        if fastest == after.fastest
                        else _with_speeds(after, fastest, after.vy)
                    )
                    yield (intent := Intent(keys, before + wet, paced, (-fastest, fastest)))
                    if (physics.wall_slide or physics.ledge_grab) and not launched:
                        yield from self._clings(intent)

    def _clings(self, falling: Intent) -> Iterator[Intent]:
        physics, (keys, before, phase, across, *_) = self.physics, falling
        if phase.vy < -physics.wall_slide < 0:
            leans = Check(Test.LEANS, True, 0, self.top_row(phase.low))
            sliding = _with_speeds(phase, phase.fastest, -physics.wall_slide, banded=True)
            yield Intent(keys + CLING, (*before, leans), sliding, across)
        for line in sorted({(y + self.height) // TILE for y in phase[:2]}):
            drop = line * TILE - self.height - phase.low
            if physics.ledge_grab and phase.vy <= min(0, drop):
                # Whatever its height is now, it ends at that one.
                hanging = phase._replace(high=phase.low, vy=drop, banded=False)
                ledge = _check(Test.LEDGE, True, line - 1)
                yield Intent(keys + CLING, (*before, ledge), hanging, across, hangs=True)

    def _dashes(self, phase: Phase, keys: str) -> Iterator[Intent]:
        physics = self.physics
        far, vy = physics.dash_velocity(*phase.aim)
        after = _with_speeds(phase, physics.speed, vy)._replace(dashing=phase.dashing - 1)
        stopped = (Check(Test.LEANS, True, 0, self.top_row(phase.low)),)
        for held in self._holds:
            yield Intent(keys + held, (), after, (far, far))
            yield Intent(keys + held, (), after, (min(0, far), max(0, far)), stopped)

    def _paces(self, phase: Phase, standing: bool) -> Iterator[tuple[Checks, int]]:
        physics, fastest = self.physics, phase.fastest
        push, least = physics.acceleration, physics.ice or physics.acceleration
        dry = max(fastest - least, min(fastest + push, physics.speed))
        if standing and physics.swim and self._timed:
            wet = max(fastest - push, min(fastest + push, physics.swim))
            yield (_check(Test.DRY, False, 0),), wet
            yield (_check(Test.DRY, True, 0),), dry
        else:
            yield (), dry

    def _climbs(self, phase: Phase) -> Iterator[tuple[str, Checks, int]]:
        physics, under = self.physics, 0 if phase.low else -1
        if self._ladders:
            yield UP, (_check(Test.LADDER, True, 0),), physics.climb
            yield DOWN, (_check(Test.LADDER, True, under),), -physics.climb
        if physics.swim:
            yield UP, (_check(Test.LADDER, False, 0), Check(Test.DRY, False, 0, 1)), physics.swim
            water = _check(Test.LADDER, False, under), _check(Test.WATER, True, under)
            yield DOWN, water, -physics.swim

    def _jumps_and_falls(
        self, phase: Phase, held: str
    ) -> Iterator[tuple[str, Checks, Phase, bool]]:
        physics, before = self.physics, list[Check]()
        if DOWN in held:  # Or it would climb.
            under = 0 if phase.low else -1
            before += [_check(Test.LADDER, False, under), _check(Test.WATER, False, under)]
        if physics.spring and not (phase.aloft or phase.low):
            sprung = (*before, _check(Test.SPRING, True, 0, held))
            yield held, sprung, phase._replace(vy=physics.spring), True
            before.append(_check(Test.SPRING, False, 0, held))
        # At its fastest, its heights might seldom repeat without bands.
        drifts = phase.vy == -physics.fall and math.gcd(physics.fall, TILE) < TILE // 12
        falling = _with_speeds(
            phase, phase.fastest, max(phase.vy - physics.gravity, -physics.fall), drifts
        )
        jumping = _with_speeds(phase, phase.fastest, physics.launch)
        options: list[tuple[str, Checks, Phase]] = [("", (), falling)]
        if 0 < phase.aloft <= physics.coyote:
            options.append((JUMP, (), jumping))
        elif not phase.low:
            options.append((JUMP, (_check(Test.FLOOR, True, 0, held),), jumping))
        if not phase.aloft and (footholds := self._footholds(phase)):
            options.append((JUMP, footholds, jumping._replace(banded=True)))
        line, above = divmod(phase.high + self.height, TILE)
        if not phase.aloft and physics.ledge_grab and above <= phase.high - phase.low:
            options.append((JUMP + CLING, (_check(Test.LEDGE, True, line - 1),), jumping))
        if phase.air_jumps < physics.air_jumps:
            options.append(
                (AIR_JUMP, (), jumping._replace(air_jumps=phase.air_jumps + 1, banded=True))
            )
        for (press, needs, start), release in product(options, self._releases):
            keys, launched, after = press + release + held, bool(press), start
            if release and start.vy <= physics.cut:
                continue
            if release:
                after = _with_speeds(start, start.fastest, physics.cut, not self._timed)
            if physics.swim and (after.vy > physics.swim or JUMP in press):
                if JUMP not in press:
                    deep = (*before, Check(Test.DRY, False, 0, 1))
                    yield keys, deep, _with_speeds(after, after.fastest, physics.swim), launched
                needs = (*needs, Check(Test.DRY, True, 0, 1))
            yield keys, (*before, *needs), after, launched

    def _moved(
        self, phase: Phase, after: Checks, climbing: bool, held: str, hangs: bool
    ) -> tuple[End, ...]:
        """The ways in which a frame can end, once the keys have set the speeds."""
        start, high, fastest, vy, aloft, air_jumps, dashed, dashing, banded, aim = phase
        physics, top, ends = self.physics, self.top_row(start), list[End]()
        low, high = start + vy, high + vy
        aloft = min(aloft + 1 + (physics.coyote + 1) * (vy > 0), self._coyote + 1)
        stood = 0, 0, 0, dashed and dashing > 0, dashing
        moving = stood if climbing else (vy, aloft, air_jumps, dashed, dashing)
        if climbing and not hangs:  # It stops at each line between rows.
            low, high = (max(0 if start else -TILE, min(TILE, y)) for y in (low, high))

        def end(
            low: int, high: int, motion: _Motion, banded: bool, stop: Check | None, stops: bool
        ) -> None:
            row, above = divmod(low, TILE)
            checks = self._end(after, top, stop, stops, row, self.top_row(low))
            phase = Phase(above, high - row * TILE, fastest, *motion, banded, aim)
            ends.append((checks, row, finished(phase)))

        for first, last, least, most in self._zones(low, high):
            stop = None
            if vy > 0 and (row := self.top_row(first)) > top:
                stop, y = _check(Test.WALL, True, row), row * TILE - self.height
                end(y, y, (0, *moving[1:]), False, stop, True)
            elif vy <= 0 and first <= 0:
                stop = (
                    _check(Test.WALL, True, -1) if climbing else _check(Test.FLOOR, True, 0, held)
                )
                end(0, 0, stood, False, stop, True)
            if not banded or least == most:
                end(first, last, moving, banded and not climbing, stop, False)
                continue
            for bottom, above in self._bands(first, last, vy, climbing):
                end(max(least, bottom), min(most, above - 1), moving, True, stop, False)
        return tuple(ends)

    def _ending(
        self, after: Checks, top: int, stop: Check | None, stops: bool, first: int, last: int
    ) -> int:
        """The body fits up to row `top`, meets a `stop` or not, and survives in its new rows."""
        fits, alive = Check(Test.WALL, False, 0, top), Check(Test.DEADLY, False, first, last)
        return self._number((*after, fits, *([stop._replace(holds=stops)] if stop else []), alive))

    def _zones_of(self, low: int, high: int) -> list[tuple[int, int, int, int]]:
        """The parts of some heights that overlap the same rows, each with its widest limits."""
        cuts = [row * TILE + c for row in range(low // TILE, high // TILE + 2) for c in self._cuts]
        return [
            (max(low, least), min(high, beyond - 1), least, beyond - 1)
            for least, beyond in pairwise(cuts)
            if least <= high and low < beyond
        ]

    def _bands(self, low: int, high: int, vy: int, climbing: bool) -> Iterator[tuple[int, int]]:
        """The bands that some heights lie in. They move as an arc does, so errors don't add up."""
        gravity, band = self.physics.gravity, self._band
        frames, rest = divmod(vy, gravity)
        offset = -(gravity * frames * (frames - 1) // 2 + rest * frames)
        if climbing and not self._timed:
            offset = 0
        elif climbing or vy == -self.physics.fall:
            # At a steady speed, a whole number of bands to a frame keeps them from spreading.
            offset, band = 0, even if (even := math.gcd(vy, band)) * 16 >= band else band // 8
        return pairwise(range(low - (low - offset) % band, high + band + 1, band))
