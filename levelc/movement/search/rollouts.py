"""Finding real inputs by trial: bursts of play that start from wherever has been tried least.

Holding an input for many frames finds run-ups, which the distances know nothing of.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from itertools import count
from operator import itemgetter
from typing import TypeAlias

from levelc.algorithms.graphs import NEVER
from levelc.movement.physics import AIR_JUMP, DASH, JUMP, KICK, RELEASE, TILE, Body
from levelc.movement.search.guide import Choice, Guide, Play
from levelc.movement.search.space import Space

_Bucket: TypeAlias = tuple[object, ...]
_BURST = 40  # Frames, or more for a body that is slow to get up speed.
_WEARINESS = 12  # Each burst from a bucket counts as this many more frames from the goal.


class Rollouts:
    """Its course doesn't depend on the goal, so one of these can answer many questions."""

    def __init__(
        self, space: Space, guide: Guide, starts: Sequence[Play], eases: bool = True
    ) -> None:
        self._aims = 3 + eases  # See `_stick`.
        self._space, self._guide = space, guide
        self._roll = 0
        physics = space.physics
        self._pace = min(physics.speed * 2 // 3, math.isqrt(physics.acceleration * TILE * 2)) + 1
        self._run_up = min(physics.speed // physics.acceleration, 2 * _BURST)  # In frames.
        self._best: dict[_Bucket, tuple[int, int, Play]] = {}  # The nearest, then the quickest.
        self._queue: list[tuple[int, int, _Bucket]] = []
        self._order = count()
        self._spots = set[object]()
        # The first play to overlap each set of cells or stand in each, with the frames spent.
        self._firsts: list[tuple[int, Play]] = []
        self.spent = 0
        for play in starts:
            if (left := guide.left(play.bodies[0], play.nodes[0])) < NEVER:
                self._keep(play, left)

    def first(self, is_goal: Callable[[Play], object], most_frames: int) -> Play | None:
        """The goal may depend only on the cells that the body overlaps or stands in."""
        for index in count():
            while index == len(self._firsts):
                if self.spent > most_frames or not self._queue:
                    return None
                self._burst()
            spent, play = self._firsts[index]
            if spent > most_frames:
                break
            if is_goal(play):
                return play
        return None

    def plays(self) -> list[Play]:
        """One for each kind of state that it has been in."""
        return [play for _, _, play in self._best.values()]

    def _below(self, limit: int) -> int:
        # Knuth's linear congruential generator: far quicker than dice, and as portable.
        self._roll = (self._roll * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self._roll >> 32) % limit

    def _keep(self, play: Play, left: int) -> None:
        body, node = play.bodies[0], self._space.nodes[play.nodes[0]]
        stands = not (body.aloft or body.y % TILE)
        if (spot := (body.columns(), body.rows(), stands and (body.x // TILE,))) not in self._spots:
            self._spots.add(spot)
            self._firsts.append((self.spent, play))
        across = (body.x + TILE // 4) * 2 // TILE % (2 * self._space.width)
        pace = (body.vx + self._pace // 2) // self._pace
        flight = stands, body.vy > 0, body.air_jumps, body.dashed
        bucket = node.holdings, across, node.row, pace, flight
        if (best := self._best.get(bucket)) is None:
            heapq.heappush(self._queue, (left, -next(self._order), bucket))
        elif best[:2] <= (left, play.frames):
            return
        self._best[bucket] = left, play.frames, play

    def _burst(self) -> None:
        rank, order, bucket = self._queue[0]
        heapq.heapreplace(self._queue, (rank + _WEARINESS, order, bucket))
        play, below, guide = self._best[bucket][2], self._below, self._guide
        aim, frames = below(self._aims), _BURST + self._run_up
        steadiness, busyness = (6, 20, 60)[below(3)] + self._run_up, (3, 10, 30)[below(3)]
        # Most bursts end by doing what the guide likes best, which gets the timing of a jump right.
        heeds_from = below(frames // 2) if guide.has_goal and below(4) else frames
        steers = below(2)
        self.spent += 1
        for frame in range(frames):
            if not (choices := guide.choices(play)):
                return
            aim, body = aim if below(steadiness) else below(self._aims), play.bodies[0]
            if frame < heeds_from:
                # A thing within reach or a footing is a chance that may not come again.
                is_chance = not frame or choices[-1].used or (body.aloft < 2 and not below(8))
                if not is_chance and below(busyness):
                    choices = _holding(choices, play.input[1])
                choices = [choices[below(len(choices))]]
            aims = dict.fromkeys((aim, 0, 1, 2)) if steers and frame >= heeds_from else (aim,)
            tried = [guide.stepped(play, c, _stick(body, c, a)) for a in aims for c in choices]
            self.spent += len(tried)
            if not (best := min(filter(None, tried), key=itemgetter(1), default=None)):
                return
            play = best[0]
            self._keep(*best)


def _holding(choices: list[Choice], keys: str) -> list[Choice]:
    """To go on climbing or gripping, if it was, and to press nothing new."""
    keys = keys.lstrip(JUMP + AIR_JUMP + RELEASE + KICK + DASH)
    return [c for c in choices if c.keys == keys and not c.used] or choices[:1]


def _stick(body: Body, choice: Choice, aim: int) -> int:
    """Full either way, none, or whatever comes to rest in the very middle of the column."""
    physics = choice.view.stepper.physics
    if aim < 3:
        return (aim - 1) * physics.speed
    way = TILE // 2 - body.x % TILE
    pace = min(abs(way), physics.speed, math.isqrt(abs(way) * physics.acceleration))
    return pace if way > 0 else -pace
