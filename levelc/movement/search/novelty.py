"""The last resort in finding a route: trying every input from one body of each kind.

It goes on from wherever has been visited least, so it isn't drawn into a spot that the distances
wrongly take to be near the goal.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, count, product

import numpy as np

from levelc.algorithms.grid import coordinates, displacement
from levelc.movement.physics import TILE, Body
from levelc.movement.search.guide import Guide, Play
from levelc.movement.search.space import Space

_GRAINS = TILE // 2, TILE // 4, TILE // 8  # Bodies this near each other are of one kind.
_CROWDING = 2  # Frames, that a body is set back for each other one in much the same place.
_LONGEST_HOLD = 30  # Frames.
_FRAMES_PER_CELL = 16


class NoveltySearch:
    """If the guide has no distances, it heads for the `cells` as the crow flies.

    With no cells either, it is blind. It then spends its effort on telling heights apart, in place
    of easing the stick.
    """

    def __init__(
        self, space: Space, guide: Guide, cells: Sequence[int], is_goal: Callable[[Play], object]
    ) -> None:
        self._space, self._guide, self._is_goal = space, guide, is_goal
        self._ends = coordinates(np.array(cells, np.intp), space.terrain.size)
        self._guess, self._is_blind = cache(self._guess_from), not cells
        self.spent = 0  # Frames.

    def first(self, starts: Sequence[Play], most_frames: int) -> Play | None:
        """It has so many frames for each grain."""
        for grain in _GRAINS:
            if play := self._first(starts, grain, self.spent + most_frames):
                return play
        return None

    def _guess_from(self, column: int, row: int) -> int:
        if self._guide.has_goal or self._is_blind:
            return 0
        terrain, at = self._space.terrain, np.array([column, row, self._space.z])
        away = displacement(at, self._ends, terrain.size, terrain.setting.wrap)
        return _FRAMES_PER_CELL * int(abs(away).sum(axis=1).min())

    def _kinds(self, grain: int) -> Callable[[Play], object]:
        space, physics = self._space, self._space.physics
        # About the speeds that the body gains over one grain.
        pace = max(1, min(physics.speed // 2, math.isqrt(2 * physics.acceleration * grain)))
        rise = max(1, math.isqrt(physics.gravity * grain // 2))

        def kind(play: Play) -> object:
            body, (holdings, row, phase) = play.bodies[0], space.nodes[play.nodes[0]]
            x, half = body.x % (space.width * TILE), physics.half_width
            place = x // grain, row, body.y % TILE // grain, self._is_blind and len(body.rows())
            contact = (x - half - 1) // TILE, (x + half) // TILE, len(body.columns())
            speeds = (body.vx + pace // 2) // pace, body.vy // rise
            moves = phase.aloft, body.air_jumps, body.dashed, body.dashing, body.aim
            return holdings, place, contact, speeds, moves

        return kind

    def _first(self, starts: Sequence[Play], grain: int, until: int) -> Play | None:
        kind = self._kinds(grain)
        order, crowding, highest = count(), Counter[object](), dict[object, int]()
        queue = [(0, 0, next(order), play) for play in starts]
        while queue and self.spent < until:
            for play, left, its_kind in self._onward(heapq.heappop(queue)[-1], kind):
                if not left and self._is_goal(play):
                    return play
                # Of two that are alike, the higher may get to more. The finest grain tries both.
                height = play.bodies[0].y % TILE * (grain == _GRAINS[-1])
                if height > highest.get(its_kind, -1):
                    highest[its_kind] = height
                    body, space = play.bodies[0], self._space
                    crowding[spot := self._spot(body, play.nodes[0])] += 1
                    left += self._guess(body.x // TILE % space.width, space.row_of(body.y))
                    rank = left + _CROWDING * crowding[spot]
                    heapq.heappush(queue, (rank, play.frames, next(order), play))
        return None

    def _onward(
        self, start: Play, kind: Callable[[Play], object]
    ) -> Iterator[tuple[Play, int, object]]:
        """Each input is held until it makes a body of another kind, or a slow one would be lost."""
        guide, first = self._guide, kind(start)
        for play, left in chain(guide.onward(start, eases=False), self._nudged(start)):
            for _ in range(_LONGEST_HOLD):
                self.spent += 1
                if (its_kind := kind(play)) != first or (not left and self._is_goal(play)):
                    yield play, left, its_kind
                    break
                (stick, keys), body = play.input, play.bodies[0]
                same = [c for c in guide.choices(play) if c.keys == keys and not c.used]
                is_still = not (body.vx or body.vy or stick)
                if is_still or not (longer := same and guide.stepped(play, same[0], stick)):
                    yield play, left, its_kind
                    break
                play, left = longer

    def _nudged(self, play: Play) -> Iterator[tuple[Play, int]]:
        """At full stick, a body may step right over the narrow brink of a ledge or a wall."""
        body = play.bodies[0]
        half, speed = body.physics.half_width, body.physics.speed
        edges = (body.x - half) % TILE, (body.x + half) % TILE
        if self._is_blind or all(speed < edge < TILE - speed for edge in edges):
            return
        for choice, side in product(self._guide.choices(play), (-1, 1)):
            if stepped := self._guide.stepped(play, choice, side * (speed // 3)):
                yield stepped

    def _spot(self, body: Body, node: int) -> object:
        (holdings, row, _), heading = self._space.nodes[node], (body.vx > 0) - (body.vx < 0)
        column, moves = body.x // TILE % self._space.width, (body.air_jumps, body.dashed)
        half = body.physics.half_width
        straddles = (body.x - half - 1) // TILE != (body.x + half) // TILE
        return holdings, column, row, heading, not body.aloft, moves, straddles
