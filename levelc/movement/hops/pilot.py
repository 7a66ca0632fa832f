"""Playing one hop: steering a real body to a spot, and checking that there is room for error."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from itertools import product, starmap
from typing import NamedTuple, TypeAlias

from levelc.model.devices import PLATFORM
from levelc.model.selection import BOUNCY, SLIPPERY
from levelc.movement.dynamic_body import DynamicBody, at_rest
from levelc.movement.physics import (
    AIR_JUMP,
    CROUCH,
    DASH,
    DIG,
    DOWN,
    GRIP,
    JUMP,
    RELEASE,
    TILE,
    UP,
    Physics,
)
from levelc.movement.scenery import Scenery, Track

Spot: TypeAlias = tuple[int, int] | Track  # A cell to stand in, or a device to get on or touch.
Input: TypeAlias = tuple[int, str]
PAUSE = 10  # Frames, in a hop that only waits.
EARLY_OR_LATE = 2  # Frames by which a hop may be mistimed.
_LONGEST = 200  # Frames.


class Style(NamedTuple):
    """How to hop. `key` is pressed after running `lead` units, and `air` at the top of the arc."""

    key: str = ""
    lead: int = 0
    air: str = ""
    late: int = 0  # Frames after the top.
    rises_first: bool = False  # It steers only once it is as high as the spot.
    via: tuple[int, int] | None = None  # A cell to touch on the way.
    deep: int = 1  # Rows to dig, on the side that `lead` gives.


class Slip(NamedTuple):
    """A mistimed input of a hop: the frame on which it comes, wherever the body is by then."""

    jump: int | None = None  # If it is negative, the jump comes so long before any steering.
    air: int | None = None
    release: int = 0  # Of a short jump, counting from its press.
    lets_go: int = 0  # It steers or climbs at full until then, and lets itself stop.


WAIT, ON_TIME = Style("wait"), Slip()


class Hop(NamedTuple):
    """`bodies` has the one that it starts with, and then one for each of the `inputs`."""

    spot: Spot
    style: Style
    inputs: list[Input]
    bodies: list[DynamicBody]


def _pace(distance: int, braking: int) -> int:
    """The most that a body can move on this frame, and still stop after just that distance."""
    frames = max(1, (math.isqrt(8 * abs(distance) // braking + 1) + 1) // 2)
    frames -= frames > 1 and braking * frames * (frames - 1) // 2 >= abs(distance)
    pace = (abs(distance) + braking * frames * (frames - 1) // 2) // frames
    return pace if distance > 0 else -pace


class Pilot:
    """`frames` counts all that it has played."""

    def __init__(self, scenery: Scenery, physics: Physics) -> None:
        self.scenery, self.physics, self.frames = scenery, physics, 0
        self.resting = cache(self._resting)
        self._narrow = max(1, physics.half_width - physics.margin)

    def _resting(self, column: int, row: int) -> DynamicBody:
        body = at_rest(self.physics, self.scenery, column, row)
        assert isinstance(body, DynamicBody)
        return body

    def has_room(self, body: DynamicBody) -> bool:
        return not any(starmap(self.scenery.wall, product(body.columns(), body.rows())))

    def on_top_of(self, track: Track, across: int = 0) -> Iterator[DynamicBody]:
        """Riding a platform or about to bounce on an enemy, at each time that it has room."""
        for clock, (x, y) in enumerate(track.places):
            body = self.resting(0, 0).copied(self.physics)
            body.x, body.y, body.clock = x + across, y + track.device.height, clock
            body.riding = track if track.device.role == PLATFORM else None
            body.vx, body.on_slope, body.aloft = 0, False, int(not body.riding)
            if self.has_room(body):
                yield body

    def point(self, spot: Spot, body: DynamicBody, ahead: int = 1) -> tuple[int, int]:
        """Where the feet should be, some frames from now."""
        if not isinstance(spot, Track):
            return (rest := self.resting(*spot)).x, rest.y
        x, y = spot.places[(body.clock + ahead) % spot.period]
        across, up, _ = self.scenery.laps
        x -= (x - body.x + across // 2) // across * across if across else 0
        y -= (y - body.y + up // 2) // up * up if up else 0
        return x, y + spot.device.height * spot.is_stood_on

    def touched(self, body: DynamicBody) -> Iterator[tuple[int, int]]:
        """The cells that it overlaps by at least the margin."""
        columns = range((body.x - self._narrow) // TILE, (body.x + self._narrow - 1) // TILE + 1)
        return ((column, row) for column in columns for row in body.rows())

    def stepped(self, body: DynamicBody, stick: int, keys: str) -> DynamicBody | None:
        after = body.copied(self.physics)
        after.step(self.scenery, stick, keys)
        self.frames += 1
        return None if after.dead or (after.hurt and not self.physics.endures) else after

    def stick_for(self, body: DynamicBody, spot: Spot, x: int) -> int:
        physics, braking, onward = self.physics, self.physics.acceleration, -body.drift
        if isinstance(spot, Track):
            was = self.point(spot, body, 0)[0]
            x, onward = was, 0 if body.riding is spot else onward + x - was
        elif physics.ice and self.scenery.has(spot[0], spot[1] - 1, SLIPPERY):
            braking = physics.ice
        return max(-physics.speed, min(physics.speed, _pace(x - body.x, braking) + onward))

    def _has_arrived(self, body: DynamicBody, spot: Spot) -> bool:
        if not isinstance(spot, Track):
            rest = self.resting(*spot)
            is_there = body.x == rest.x and body.y == rest.y and body.vx == rest.vx
            return is_there and not (body.aloft or body.riding or body.dashing)
        if spot.device.role != PLATFORM:
            return body.met is spot
        is_still = body.riding is spot and not (body.vx or body.dashing)
        return is_still and abs(self.point(spot, body, 0)[0] - body.x) < TILE // 8

    def play(self, body: DynamicBody, spot: Spot, style: Style, slip: Slip = ON_TIME) -> Hop | None:
        """None if it dies, gets stuck or comes down elsewhere."""
        hop, hands = Hop(spot, style, [], [body]), _Hands(self, body, spot, style, slip)
        has_flown, idle = bool(body.aloft), 0
        for frame in range(PAUSE if style is WAIT else _LONGEST):
            x, y = self.point(spot, body)
            if not (body.aloft or body.vx) and (has_flown or idle or frame >= hands.lets_go):
                hands.lets_go = 0
            stick, keys = hands.inputs(frame, body, x, y)
            if not (after := self.stepped(body, stick, keys)):
                return None
            if hands.lets_go != slip.lets_go and after.aloft and after.vx and not body.aloft:
                return None  # It has stopped short, and would need another hop.
            hop.inputs.append((stick, keys))
            hop.bodies.append(after)
            may_end = style is not WAIT and not hands.via and (after.met or not hands.lets_go)
            if may_end and self._has_arrived(after, spot):
                return hop
            has_flown |= bool(after.aloft)
            is_giving_way = y < after.y and any(after.clock <= since for _, since, _ in after.gone)
            idle = idle + 1 if (after.x, after.y) == (body.x, body.y) and not is_giving_way else 0
            is_astray = has_flown and not after.aloft and (abs(after.y - y) > TILE or hands.via)
            is_under = after.vy < 0 and after.y < y - TILE and not hands.air
            if is_astray or is_under or (idle > 2 and style is not WAIT):
                return None
            body = after
        return hop if style is WAIT and not has_flown else None

    def shifted(self, body: DynamicBody, frames: int, across: int = 0) -> DynamicBody:
        """Had it got there so much later, and so far to the right."""
        other = body.copied(self.physics)
        other.clock, other.x = body.clock + frames, body.x + across
        other.gone = tuple((at, since + frames, until + frames) for at, since, until in body.gone)
        if track := body.riding:
            (x, y), (to_x, to_y) = self.point(track, body, 0), self.point(track, body, frames)
            other.x, other.y = other.x + to_x - x, other.y + to_y - y
        elif body.on_slope and across:
            other.y = at_rest(self.physics, self.scenery, *self.cell_of(body), across).y
        return other

    def bounces(self, body: DynamicBody) -> bool:
        """Whether it rests on a spring, which is a place where nobody can wait."""
        column, row = self.cell_of(body)
        return bool(self.physics.spring) and self.scenery.has(column, row - 1, BOUNCY)

    def cell_of(self, body: DynamicBody) -> tuple[int, int]:
        return body.x // TILE, -(-body.y // TILE) if body.on_slope else body.y // TILE

    def has_margin(self, hop: Hop, is_timed: bool) -> bool:
        """Whether its inputs also work a little early or late, and from a little to either side."""
        first, last = hop.bodies[0], hop.bodies[-1]
        errors = [(0, across) for across in self.physics.margin_offsets[1:]]
        # In mid-air, the timing was settled by the hop before.
        errors += [(-EARLY_OR_LATE, 0), (EARLY_OR_LATE, 0)] * (is_timed and not first.aloft)
        for error in errors:
            body: DynamicBody | None = self.shifted(first, *error)
            has_met = False
            for stick, keys in [*hop.inputs, *hop.inputs[-1:] * 2 * EARLY_OR_LATE]:
                if not (body := body and self.stepped(body, stick, keys)):
                    return False
                has_met |= body.met is hop.spot
                is_over = body.clock - error[0] >= last.clock
                is_on = not body.aloft and (body.riding is last.riding or not last.riding)
                if has_met or (
                    is_over and is_on and not last.aloft and abs(body.y - last.y) < TILE
                ):
                    break
            else:
                return False
        return True


class _Hands:
    """The inputs of one hop. `key`, `air`, `via` and `lets_go` are cleared as each is done."""

    def __init__(
        self, pilot: Pilot, body: DynamicBody, spot: Spot, style: Style, slip: Slip
    ) -> None:
        self._pilot, self._spot, self._style, self._slip = pilot, spot, style, slip
        self.key, self.air, self.via, self.lets_go = style.key, style.air, style.via, slip.lets_go
        self._start, self._speed = body.x, pilot.physics.speed
        self._side = 1 if pilot.point(spot, body)[0] > body.x else -1
        self._on_ladder = not isinstance(spot, Track) and pilot.scenery.ladder(*spot)
        self._since_top, self._released = -1, -1

    def inputs(self, frame: int, body: DynamicBody, x: int, y: int) -> Input:
        """For a body whose feet should be at (x, y)."""
        style, slip, key = self._style, self._slip, self.key
        stick = self._steering(frame, body, x)
        grips = not body.aloft or (self._on_ladder and body.x // TILE == x // TILE)
        keys, onward = GRIP * grips, self._speed if x > body.x else -self._speed
        if key in (UP, DOWN):
            keys = self._climbing(body, y)
        elif key in (CROUCH, WAIT.key):
            keys += CROUCH * bool(key == CROUCH or (body.riding and body.physics.crouch))
        elif key == DIG:
            stick, keys = (stick, keys) if frame else (style.lead, keys + DIG)
        elif key and self._is_key_due(frame, body):
            keys, self.key = keys + (JUMP if slip.release else key), ""
            self._released = frame + slip.release if slip.release else -1
        elif key:
            stick = onward
        elif self.air and self._is_air_due(frame, body):
            keys, self.air = self.air, ""
            if DASH in keys:
                stick = 0 if UP in keys and abs(x - body.x) < TILE else onward
        keys += RELEASE * (frame == self._released)
        is_rising = JUMP in keys or (body.vy > 0 and DASH not in keys)
        if frame < -(slip.jump or 0) or (style.rises_first and is_rising and body.y < y):
            stick = -body.drift * (not body.riding)
        return stick, keys

    def _steering(self, frame: int, body: DynamicBody, x: int) -> int:
        pilot = self._pilot
        if self.via and self.via in pilot.touched(body):
            self.via = None
        if self.lets_go and self.key not in (UP, DOWN) and not (self.via and frame < self.lets_go):
            return self._side * self._speed * (frame < self.lets_go)
        if self.via:
            return pilot.stick_for(body, self.via, pilot.point(self.via, body)[0])
        return pilot.stick_for(body, self._spot, x)

    def _climbing(self, body: DynamicBody, y: int) -> str:
        if self._slip.lets_go:
            return self.key if self.lets_go else UP if body.y < y else DOWN if body.y > y else GRIP
        return self.key if body.y != y and (self._on_ladder or not body.aloft) else GRIP

    def _is_key_due(self, frame: int, body: DynamicBody) -> bool:
        if self._slip.jump is not None:
            return frame >= self._slip.jump
        return abs(body.x - self._start) >= self._style.lead or bool(body.aloft)

    def _is_air_due(self, frame: int, body: DynamicBody) -> bool:
        """A mistimed press isn't put off, and so is lost if it comes during a dash."""
        if self._slip.air is not None:
            return frame >= self._slip.air
        if not body.aloft or body.dashing:
            return False
        self._since_top += self._since_top >= 0 or body.vy <= 0
        return self._since_top >= self._style.late


def air_moves(physics: Physics, rises: bool) -> list[str]:
    """The keys that may take a hop further."""
    aims = (UP, "") if rises else ("", UP)
    dashes = [DASH + aim for aim in aims if physics.dash and (physics.aimed_dash or not aim)]
    return [AIR_JUMP] * bool(physics.air_jumps) + dashes


SHORT_JUMP = JUMP + RELEASE
