"""Where a hop may end, and which hops are worth trying from where a body is."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product, starmap

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.model.devices import HAZARD
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.dynamic_body import DynamicBody, Moment
from levelc.movement.hops.pilot import SHORT_JUMP, Pilot, Spot, Style, air_moves
from levelc.movement.paths import arc_of
from levelc.movement.physics import CROUCH, DIG, DOWN, JUMP, TILE, UP
from levelc.movement.scenery import Track

_DEEPEST, _SHAFT = 8, 32  # Rows that a hop may come down, and that a plain drop may.
_LONGEST_RUN_UP, _DEEPEST_TRENCH = 4, 6
_TIMED_WITHIN = 14  # Columns and rows.
_LONGEST_CYCLE = 1200
_LONGEST_RIDE = 48  # Cells.


class Spots:
    """Columns and rows aren't brought back across wraps."""

    def __init__(self, terrain: Terrain, pilot: Pilot) -> None:
        self._pilot, self._scenery, self._physics = pilot, pilot.scenery, pilot.physics
        physics, wrap = pilot.physics, terrain.setting.wrap

        def having(*traits: str) -> Array:
            return np.asarray(np.any([terrain.having(trait) != 0 for trait in traits], axis=0))

        blinks = terrain.with_mechanics(lambda m: m.blinks) != 0
        room = ~having(SOLID, DEADLY) | (terrain.with_mechanics(lambda m: m.may_vanish) != 0)
        floor = having(SOLID, ONE_WAY, CLIMBABLE) & ~having(DEADLY)
        under = neighbour(floor, (0, -1, 0), wrap, bool(physics.bottom_edge))
        stands = room & (under | having(CLIMBABLE, *[LIQUID] * bool(physics.swim)))
        self._stands = {(x, y) for x, y, _ in np.argwhere(stands).tolist()}
        self._size, is_slope = terrain.size[:2], terrain.with_mechanics(lambda m: m.slope) != 0
        is_open = room | is_slope | (terrain.with_mechanics(lambda m: m.hitbox) != 0)
        self._open = {(x, y) for x, y, _ in np.argwhere(is_open).tolist()}
        self._blinkers = [
            (x, y, sum(self._scenery.mechanics(x, y).blinks[:2]))
            for x, y, _ in np.argwhere(blinks).tolist()
        ]
        self._heights = arc_of(physics, {0: JUMP} if physics.launch else {}, depth=_SHAFT).heights
        extra = physics.dash * physics.dash_frames
        self._higher = extra * physics.aimed_dash + max(self._heights) * bool(physics.air_jumps)
        self._further = extra + physics.speed * len(self._heights) // 8 * bool(
            self._higher or extra
        )
        tiles = [tile for tile in terrain.setting.tiles if tile.traits.isdisjoint((SOLID, ONE_WAY))]
        wind = max(abs(tile.mechanics.push) for tile in tiles) * self._scenery.has_push
        reach = self._flight(-2 * TILE) * (physics.speed + wind) + physics.brink + self._further
        self.columns = min(12, reach // TILE + 1)
        self.rows = (max(self._heights) + self._higher) // TILE + 1
        has_hatches = terrain.with_mechanics(lambda m: m.digs or m.crumbles).any()
        self.depth = _SHAFT if has_hatches else max(1, _DEEPEST - self.rows)
        self.flight, self._around = cache(self._flight), cache(self._stands_around)
        self.cycle, self._tracks = cache(self._cycle), cache(self._tracks_around)

    def is_stand(self, column: int, row: int) -> bool:
        return self._scenery.wrapped(column, row) in self._stands

    def distances(self, goals: Iterable[tuple[int, int]]) -> Callable[[int, int], int]:
        """Steps from a cell to the nearest goal, round what is always in the way. It is lazy."""
        steps, wrapped, (width, height) = dict.fromkeys(goals, 0), self._scenery.wrapped, self._size
        queue = deque(steps)

        def distance(column: int, row: int) -> int:
            column, row = wrapped(column, row)
            at = max(0, min(width - 1, column)), max(0, min(height - 1, row))
            while at not in steps and queue and at in self._open:
                x, y = cell = queue.popleft()
                for near in starmap(wrapped, ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))):
                    if near not in steps and (
                        near in self._open or (near[1] == height and 0 <= near[0] < width)
                    ):
                        steps[near] = steps[cell] + 1
                        queue.append(near)
            return steps.get(at, width + height)

        return distance

    def _flight(self, rise: int) -> int:
        """The frames until a jump comes down to a height, or 0 if it doesn't get so high."""
        return max((frame for frame, y in enumerate(self._heights) if y >= rise), default=0)

    def _stands_around(self, column: int, row: int) -> list[tuple[int, int]]:
        """In each column, nothing beneath a wall that is under the body's own height."""
        found = []
        for x in range(column - self.columns, column + self.columns + 1):
            for y in range(
                row + self.rows, row - (_SHAFT if abs(x - column) < 2 else _DEEPEST), -1
            ):
                if self.is_stand(x, y):
                    found.append((x, y))
                    is_roof = self._scenery.wall(x, y - 1) and abs(x - column) > 1
                    if y <= row and is_roof and not self._scenery.mechanics(x, y - 1).may_vanish:
                        break
        return found

    def _tracks_around(self, column: int, row: int, within: int) -> list[Track]:
        across, up, _ = self._scenery.laps
        return [
            track
            for track in self._scenery.tracks
            if (across or track.columns[0] - within <= column <= track.columns[1] + within)
            and (up or track.rows[0] - within <= row <= track.rows[1] + within)
        ]

    def _cycle(self, column: int, row: int) -> int:
        """After about how many frames all that is near a cell repeats."""
        x, y = self._scenery.wrapped(column, row)
        periods = [track.period for track in self._tracks(x, y, _TIMED_WITHIN)]
        periods += [
            p for bx, by, p in self._blinkers if max(abs(bx - x), abs(by - y)) <= self.columns
        ]
        return min(math.lcm(*periods), max((_LONGEST_CYCLE, *periods)))

    def _run_up(self, body: DynamicBody, at: tuple[int, int], x: int) -> int:
        """How far it can run towards some x, and still jump with a margin."""
        physics, side = self._physics, 1 if x > body.x else -1
        edge = physics.brink - physics.speed - min(physics.margin, physics.half_width)
        if body.riding:
            return max(0, edge + body.riding.device.half_width - TILE // 2)
        most = min(_LONGEST_RUN_UP if physics.run_up else 0, abs(x - body.x) // TILE - 2)
        cells = (n for n in range(most) if not self.is_stand(at[0] + side * (n + 1), at[1]))
        return max(0, edge + next(cells, max(0, most)) * TILE)

    def _carried(self, column: int, row: int, side: int) -> int:
        """How far off the first calm cell is, past a belt or a wind that leads that way."""
        for far in range(1, _LONGEST_RIDE):
            x = column + side * far
            if not self.is_stand(x, row):
                break
            if not any(side * self._scenery.mechanics(x, y).push > 0 for y in (row - 1, row)):
                return far * (far > 1)
        return 0

    def reachable_from(self, body: DynamicBody) -> Iterator[tuple[Spot, int, int]]:
        """Each spot that may be within one hop, with where it will be."""
        column, row = self._pilot.cell_of(body)
        now = Moment(self._scenery, body)
        for x, y in self._around(column, row):
            if not now.wall(x, y) or self._scenery.mechanics(x, y).blinks:
                yield (x, y), x * TILE + TILE // 2, self._pilot.resting(x, y).y
        for side in (-1, 1) if self._scenery.has_push and not body.aloft else ():
            if (far := self._carried(column, row, side)) > self.columns:
                x = column + side * far
                yield (x, row), x * TILE + TILE // 2, row * TILE
        for track in self._tracks(*self._scenery.wrapped(column, row), self.columns):
            if track.device.role != HAZARD and track is not body.riding and track is not body.met:
                rise = self._pilot.point(track, body, self.flight(0))[1] - body.y
                yield track, *self._pilot.point(track, body, self.flight(rise // 1000 * 1000))

    def styles(self, body: DynamicBody, spot: Spot, x: int, y: int) -> Iterator[tuple[Style, int]]:
        """The ways to try for a spot that will be at (x, y), each with how unlikely it is."""
        physics, scenery, at = self._physics, self._scenery, self._pilot.cell_of(body)
        rise, across = (y - body.y) // 1000 * 1000, abs(x - body.x)
        if isinstance(spot, Track):
            across = max(0, across - spot.device.half_width + TILE // 2)
            rise -= (physics.height - TILE // 8) * (not spot.is_stood_on)
        elif not across and not body.aloft and spot != at:
            if abs(spot[1] - at[1]) == 1 and (scenery.ladder(*at) or scenery.ladder(*spot)):
                yield Style(UP if rise > 0 else DOWN), 0
            elif rise < 0 and (physics.drop or scenery.ladder(at[0], at[1] - 1)):
                yield Style(DOWN), 0
        flight, reach = self.flight(rise), (1 + (rise < 0)) * TILE + TILE // 4
        wind = scenery.mechanics((body.x + x) // 2 // TILE, at[1] + 1).push
        speed = physics.speed + (wind if x > body.x else -wind)
        reach += max(0, flight - self.flight(0)) * speed
        if body.aloft:
            reach = max(reach, flight * speed * (body.vy > 0) + TILE // 2)
        if self._scenery.has_push and not (rise or body.aloft):
            reach = max(reach, self._carried(*at, 1 if x > body.x else -1) * TILE + TILE // 2)
        if across <= reach and (across or body.aloft) and (rise <= TILE or body.vy > 0):
            yield Style(), 0
            if physics.crouch and not (rise or body.aloft):
                yield Style(CROUCH), 2
        key, lead = ("", 0) if body.aloft else (JUMP, self._run_up(body, at, x))
        reach = flight * speed + TILE // 2
        if flight and physics.launch and key:
            if across <= reach:
                yield Style(JUMP), 1
                if rise > 0 and 0 < across <= 3 * TILE:
                    yield Style(JUMP, rises_first=True), 2
                if physics.cut and across <= reach // 2:
                    yield Style(SHORT_JUMP), 3
            if lead and TILE < across <= reach + lead:
                yield Style(JUMP, lead), 1 + 2 * (across < reach - 2 * TILE)
        further = self.flight(min(rise, 0)) * physics.speed + lead + self._further
        if across <= further and rise <= max(self._heights) + self._higher:
            lates = (0, self.flight(0) // 4)
            for n, (late, air) in enumerate(product(lates, air_moves(physics, rise > 0))):
                yield Style(key, lead * (across > 3 * TILE), air, late), 3 + n

    def changes(self, body: DynamicBody) -> Iterator[Style]:
        """The ways to dig or break a tile from where it stands."""
        column, row = self._pilot.cell_of(body)
        now, mechanics = Moment(self._scenery, body), self._scenery.mechanics
        for side in (-1, 1):
            is_open = now.wall(column + side, row - 1) and not now.wall(column + side, row)
            for deep in range(1, _DEEPEST_TRENCH + 1 if is_open else 0):
                at = column + side, row - deep
                if not (now.wall(*at) and mechanics(*at).digs):
                    break
                yield Style(DIG, side, deep=deep)
        roofs = (
            y for y in range(row + 1, row + self.rows + self._physics.rows) if now.wall(column, y)
        )
        if (roof := next(roofs, None)) is not None and mechanics(column, roof).breaks:
            yield Style(JUMP)
