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
from levelc.movement.timing import Frame

Spot: TypeAlias = tuple[int, int] | Track  # A cell to stand in, or a device to get on or touch.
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


WAIT = Style("wait")


class Hop(NamedTuple):
    """`bodies` has the one that it starts with, and then one for each of the `inputs`."""

    spot: Spot
    style: Style
    inputs: list[Frame]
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

    def _stick(self, body: DynamicBody, spot: Spot, x: int) -> int:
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

    def play(self, body: DynamicBody, spot: Spot, style: Style) -> Hop | None:
        """None if it dies, gets stuck or comes down elsewhere."""
        hop, physics = Hop(spot, style, [], [body]), self.physics
        key, lead, air, late, rises_first, via, _ = style
        start, has_flown, idle, since_top = body.x, bool(body.aloft), 0, -1
        on_ladder = not isinstance(spot, Track) and self.scenery.ladder(*spot)
        for frame in range(PAUSE if style is WAIT else _LONGEST):
            x, y = self.point(spot, body)
            if via and via in self.touched(body):
                via = None
            stick = self._stick(body, via or spot, self.point(via, body)[0] if via else x)
            keys = GRIP if not body.aloft or (on_ladder and body.x // TILE == x // TILE) else ""
            if key in (UP, DOWN):
                keys = key if body.y != y and (on_ladder or not body.aloft) else GRIP
            elif key in (CROUCH, WAIT.key):
                keys += CROUCH * bool(key == CROUCH or (body.riding and physics.crouch))
            elif key == DIG:
                stick, keys = (stick, keys) if frame else (lead, keys + DIG)
            elif key and (abs(body.x - start) >= lead or body.aloft):
                keys, key = keys + key, ""
            elif key:
                stick = physics.speed if x > body.x else -physics.speed
            elif air and body.aloft and not body.dashing:
                since_top += since_top >= 0 or body.vy <= 0
                if since_top >= late:
                    if DASH in air:
                        is_upright = UP in air and abs(x - body.x) < TILE
                        stick = 0 if is_upright else physics.speed * (1 if x > body.x else -1)
                    keys, air = air, ""
            is_rising = JUMP in keys or (body.vy > 0 and DASH not in keys)
            if rises_first and is_rising and body.y < y:
                stick = -body.drift * (not body.riding)
            if not (after := self.stepped(body, stick, keys)):
                return None
            hop.inputs.append((stick, keys))
            hop.bodies.append(after)
            if style is not WAIT and not via and self._has_arrived(after, spot):
                return hop
            has_flown |= bool(after.aloft)
            is_giving_way = y < after.y and any(after.clock <= since for _, since, _ in after.gone)
            idle = idle + 1 if (after.x, after.y) == (body.x, body.y) and not is_giving_way else 0
            is_astray = has_flown and not after.aloft and (abs(after.y - y) > TILE or via)
            is_under = after.vy < 0 and after.y < y - TILE and not air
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


def air_moves(physics: Physics, rises: bool) -> list[str]:
    """The keys that may take a hop further."""
    aims = (UP, "") if rises else ("", UP)
    dashes = [DASH + aim for aim in aims if physics.dash and (physics.aimed_dash or not aim)]
    return [AIR_JUMP] * bool(physics.air_jumps) + dashes


SHORT_JUMP = JUMP + RELEASE
