"""One frame of the runner's physics among things that move, link, slope, push and vanish.

docs/reference/simulator.md states the same rules. Levels with none of these use the plain `Body`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

from levelc.model.devices import ENEMY, PLATFORM, REFILL
from levelc.model.selection import DEADLY, HURTS, ONE_WAY, SOLID
from levelc.movement.physics import DIG, DOWN, ENTER, JUMP, TILE, Body, Physics, Surroundings
from levelc.movement.scenery import Scenery, Track

FOREVER = 1 << 40
# A cell, the first frame on which its tile is gone, and the first on which it is back.
Absence: TypeAlias = tuple[tuple[int, int], int, int]


class Moment:
    """The tiles on one frame, for one player."""

    __slots__ = ("body", "ladder", "scenery")

    def __init__(self, scenery: Scenery, body: DynamicBody) -> None:
        self.scenery, self.body, self.ladder = scenery, body, scenery.ladder

    def is_there(self, column: int, row: int) -> bool:
        clock, gone = self.body.clock, self.body.gone
        if blinks := self.scenery.mechanics(column, row).blinks:
            return (clock + blinks[2]) % (blinks[0] + blinks[1]) < blinks[0]
        at = gone and self.scenery.wrapped(column, row)
        return not (gone and any(cell == at and since <= clock for cell, since, _ in gone))

    def wall(self, column: int, row: int) -> bool:
        return self.scenery.wall(column, row) and self.is_there(column, row)

    def platform(self, column: int, row: int) -> bool:
        return self.scenery.platform(column, row) and self.is_there(column, row)

    def has(self, column: int, row: int, trait: str) -> bool:
        return self.scenery.has(column, row, trait) and self.is_there(column, row)


@dataclass(slots=True)
class DynamicBody(Body):
    """`clock` counts the frames since the start of play, this one included."""

    clock: int = 0
    riding: Track | None = None
    on_slope: bool = False
    gone: tuple[Absence, ...] = ()
    # The rest are about the last frame alone.
    drift: int = 0  # How far it was carried sideways.
    met: Track | None = None  # What it bounced on, or was refilled by.
    hurt: bool = False
    _scenery: Any = None
    _stood: bool = False
    _moved: int = 0

    def copied(self, physics: Physics) -> DynamicBody:
        return DynamicBody(
            *(physics, self.x, self.y, self.vx, self.vy, self.aloft, self.air_jumps, self.dashed),
            *(self.dashing, self.aim, self.crouched, self.jump_held, False, self.clock),
            *(self.riding, self.on_slope, self.gone, self.drift),
        )

    def step(self, world: Any, stick: int, keys: str) -> None:
        scenery: Scenery = world
        self._scenery, self._stood, self.met = scenery, not self.aloft, None
        self.clock += 1
        if scenery.has_vanishing:
            world = Moment(scenery, self)
            self.gone = self.gone and tuple(each for each in self.gone if self.clock < each[2])
            self.dead = self._is_in_a_wall(world)
        if not (self.dead or (ENTER in keys and self._enter(world))):
            if DIG in keys and stick and self._stood and not self.y % TILE:
                middle = self.middle()
                self._dig(world, middle.stop if stick > 0 else middle.start - 1, self.y // TILE - 1)
            self.drift = self._drift(world, keys)
            Body.step(self, world, stick, keys)
            if scenery.has_vanishing and not (self.aloft or self.dashing or self.y % TILE):
                self._crumble(world, keys)
        self.jump_held = JUMP in keys
        self._meet(world)

    def _is_in_a_wall(self, world: Surroundings) -> bool:
        return any(world.wall(*at) for at in product(self.columns(), self.rows()))

    def _enter(self, world: Surroundings) -> bool:
        column, row = self.x // TILE, self.y // TILE
        to = self._scenery.link(column, row + bool(self._scenery.mechanics(column, row).slope))
        is_ready = self._stood and len(self.middle()) == 1 and not self.dashing
        there = to and is_ready and at_rest(self.physics, self._scenery, *to)
        if not isinstance(there, DynamicBody) or there._is_in_a_wall(world):
            return False
        self.x, self.y, self.vx, self.on_slope = there.x, there.y, there.vx, there.on_slope
        self.riding, self.crouched, self.drift = None, False, there.drift
        return True

    def _vanish(self, column: int, row: int, delay: int) -> None:
        at, returns = (
            self._scenery.wrapped(column, row),
            self._scenery.mechanics(column, row).returns,
        )
        if all(cell != at for cell, _, _ in self.gone):
            since = self.clock + delay
            self.gone = (*self.gone, (at, since, since + returns if returns else FOREVER))

    def _dig(self, world: Surroundings, column: int, row: int) -> None:
        if self._scenery.mechanics(column, row).digs and not world.wall(column, row + 1):
            self._vanish(column, row, 0)

    def _crumble(self, world: Surroundings, keys: str) -> None:
        row, mechanics = self.y // TILE - 1, self._scenery.mechanics
        columns = self.supports(world, row + 1, keys)
        if all(mechanics(column, row).crumbles for column in columns):
            for column in columns:
                self._vanish(column, row, mechanics(column, row).crumbles)

    def _drift(self, world: Surroundings, keys: str) -> int:
        scenery: Scenery = self._scenery
        drift = self._motion(track, 0) if (track := self.riding) else 0
        if scenery.has_push:
            row, above = divmod(self.y, TILE)

            def push(column: int, row: int, is_floor: bool) -> int:
                found = scenery.mechanics(column, row).push
                if not found or (isinstance(world, Moment) and not world.is_there(column, row)):
                    return 0
                return found * (
                    scenery.traits(column, row).isdisjoint((SOLID, ONE_WAY)) != is_floor
                )

            drift += _shared({push(column, row, False) for column in self.middle()})
            if self._stood and not (above or self.dashing or track):
                drift += _shared({push(c, row - 1, True) for c in self.supports(world, row, keys)})
        return drift

    def _may_jump(self, world: Surroundings, keys: str) -> bool:
        return bool(self.riding) or self.on_slope or Body._may_jump(self, world, keys)

    def _is_ceiling(self, world: Surroundings, column: int, row: int) -> bool:
        return world.wall(column, row) or bool(self._scenery.mechanics(column, row).slope)

    def _surfaces(self, rows: range) -> Iterator[int]:
        """For each slope in the body's columns and some rows, its highest point under the body."""
        half, mechanics = self.physics.half_width, self._scenery.mechanics
        for column in self.columns():
            for row in rows:
                if slope := mechanics(column, row).slope:
                    (left, right), x = slope, self.x - column * TILE
                    along = min(TILE, x + half) if right > left else TILE - max(0, x - half)
                    yield row * TILE + min(slope) + abs(right - left) * along // TILE

    def _top(self, world: Surroundings) -> int:
        """Of the highest wall or slope in the cells that it overlaps, or its own y if more."""
        rows = self.rows()
        walls = ((r + 1) * TILE for r in rows for c in self.columns() if world.wall(c, r))
        return max((self.y, *walls, *self._surfaces(rows)))

    def _move_sideways(self, world: Surroundings) -> None:
        x, y, vx = self.x, self.y, self.vx
        self._moved = by = max(1 - TILE, min(TILE - 1, vx + self.drift))
        # A body that is pushed into a wall keeps any speed away from it, or it would be pinned.
        stopped = vx if vx * by < 0 else 0
        if by and self._scenery.has_slopes:
            is_by_slope = [*self._surfaces(self.rows())]
            self.x += by
            if is_by_slope or [*self._surfaces(self.rows())]:
                self.y = self._top(world)
                if self.y > y and (self.y - y > abs(by) or self._top(world) > self.y):
                    self.x, self.y, self.vx = x, y, stopped
                return
            self.x = x
        self.vx = by
        Body._move_sideways(self, world)
        self.vx = vx if self.vx == by else stopped

    def _move_vertically(self, world: Surroundings, keys: str, climbing: bool) -> None:
        scenery, before, head = self._scenery, self.y, self.rows().stop
        was_on_slope, rode, self.on_slope, self.riding = self.on_slope, self.riding, False, None
        is_dropping = DOWN in keys and self.physics.drop
        is_rising, keeps_down = self.vy > 0, self.vy <= 0 and not (climbing or any(self.aim))
        if rode and keeps_down and not is_dropping and (top := self._over(rode)) is not None:
            self.vy = min(self.vy, top - before)
        speed = self.vy
        Body._move_vertically(self, world, keys, climbing)
        if is_rising:
            if scenery.has_slopes and [*self._surfaces(range(head, self.rows().stop))]:
                self.y, self.vy = head * TILE - self.height, 0
            for column in self.middle() if self.y < before + speed else ():
                if scenery.mechanics(column, head).breaks:
                    self._vanish(column, head, 1)
        elif scenery.has_slopes:
            has_landed = self.y > before + speed or not (self.aloft or climbing)
            reach = before - abs(self._moved) if self._stood and keeps_down else before
            lowest, line = self.y if has_landed else min(self.y, reach), before // TILE
            tops = self._surfaces(range(line - 1, line + 1))
            if (top := max((y for y in tops if lowest <= y <= before), default=None)) is not None:
                self.y, self.on_slope = top, True
                self._stand()
            is_off = (was_on_slope or self.on_slope) and (
                (lowest if top is None else top) <= line * TILE < before
            )
            if is_off and self.y != line * TILE and self.supports(world, line, keys):
                self.y, self.on_slope = line * TILE, False
                self._stand()
        if not climbing:
            self._land_on_devices(before, is_dropping, rode)
        if self.y > before and (self.riding or self.met):
            self.dead = self._top(world) > self.y

    def _offset(self, track: Track) -> tuple[int, int]:
        """From the body to a device, the shorter way round any wrap."""
        x, y = track.places[self.clock % track.period]
        (across, up, _), dx, dy = self._scenery.laps, x - self.x, y - self.y
        dx = (dx + across // 2) % across - across // 2 if across else dx
        return dx, (dy + up // 2) % up - up // 2 if up else dy

    def _motion(self, track: Track, axis: int) -> int:
        """How far a device moves on this frame."""
        now = self.clock % track.period
        return track.places[now][axis] - track.places[now - 1][axis]

    def _over(self, track: Track) -> int | None:
        """The height of a device's top, if the body's span overlaps its own."""
        dx, dy = self._offset(track)
        is_over = abs(dx) < self.physics.half_width + track.device.half_width
        return self.y + dy + track.device.height if is_over else None

    def _land_on_devices(self, before: int, is_dropping: object, rode: Track | None) -> None:
        tops: dict[Track, int] = {}
        for track in self._scenery.tracks_near(self.x // TILE, self.y // TILE):
            role = track.device.role
            if role == ENEMY or (role == PLATFORM and not is_dropping):
                top = self._over(track)
                if top is not None and self.y <= top <= before + self._motion(track, 1):
                    tops[track] = top
        if not tops:
            return

        def precedence(track: Track) -> tuple[int, ...]:
            """Not the order of the devices, which a mirror would reverse."""
            dx, is_enemy = self._offset(track)[0], track.device.role == ENEMY
            ahead = dx * self.vx, self._motion(track, 0) * self.vx
            return tops[track], is_enemy, track is rode, -abs(dx), *ahead

        track = max(tops, key=precedence)
        self.y, self.on_slope = tops[track], False
        self._stand()
        if track.device.role == PLATFORM:
            self.riding = track
        else:
            self.met, self.vy, self.aloft = track, self.physics.launch, self.physics.coyote + 1

    def _meet(self, world: Surroundings) -> None:
        scenery, half, height = self._scenery, self.physics.half_width, self.height
        self.hurt = False
        for track in scenery.tracks_near(self.x // TILE, self.y // TILE):
            if (device := track.device).role != PLATFORM:
                dx, dy = self._offset(track)
                if abs(dx) < half + device.half_width and -device.height < dy < height:
                    if device.role == REFILL:
                        self.air_jumps, self.dashed, self.met = 0, False, self.met or track
                    else:
                        self.hurt, self.dead = True, self.dead or not device.hurts
        for column in self.columns():
            for row in self.rows():
                traits = scenery.traits(column, row)
                if DEADLY in traits or HURTS in traits:
                    left, low, right, high = scenery.mechanics(column, row).hitbox or _WHOLE
                    x, y, harm = self.x - column * TILE, self.y - row * TILE, traits & _HARMS
                    is_hit = left - half < x < right + half and low - height < y < high
                    if is_hit and world.has(column, row, min(harm)):
                        self.hurt, self.dead = True, self.dead or DEADLY in harm


_WHOLE, _HARMS = (0, 0, TILE, TILE), {DEADLY, HURTS}


def _shared(pushes: set[int]) -> int:
    return pushes.pop() if len(pushes) == 1 else 0


def at_rest(physics: Physics, scenery: Scenery, column: int, row: int, offset: int = 0) -> Body:
    """In the middle of a cell. It sinks onto a slope beneath, and holds still against a push."""
    x, y = column * TILE + TILE // 2 + offset, row * TILE
    if not scenery.is_dynamic:
        return Body(physics, x, y)
    body = DynamicBody(physics, x, y, _scenery=scenery, _stood=True)
    if scenery.mechanics(column, row - 1).slope:
        body.y, body.on_slope = max(body._surfaces(range(row - 1, row))), True
    body.drift = body._drift(scenery, "")
    body.vx = max(-physics.speed, min(physics.speed, -body.drift))
    return body
