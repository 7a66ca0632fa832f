"""Finding real inputs, by stepping a body through the states from which a goal may be reached."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import attrgetter

from levelc.algorithms.graphs import NEVER
from levelc.movement.physics import TILE
from levelc.movement.search.distances import Distances
from levelc.movement.search.guide import Guide, Play
from levelc.movement.search.space import Space

_motion = attrgetter("x", "y", "vx")
_VISITS_PER_PLAY = 40
_FIRST_TRY = 200  # Plays, before the cost of allowing for a detour.
_DETOUR = 90  # Frames that a route may need beyond the bound, as for a run-up.
_PATIENCE = 40  # Plays tried without getting nearer, before a slower route is accepted.


class PlaySearch:
    """Best first, by the `distances`. Those ignore acceleration, so it may have to cast about."""

    def __init__(self, space: Space, distances: Distances, most_plays: int) -> None:
        self._space, self._distances, self._most_plays = space, distances, most_plays
        self.guide = Guide(space, distances)

    def from_nearest(
        self, starts: Sequence[Play], is_goal: Callable[[Play], object], longest: int = NEVER
    ) -> Play | None:
        """Any route, from the starts that are nearly the nearest. It works out the distances."""
        distances, ruler = self._distances, self._space.ruler
        firsts = defaultdict[int, int](int)
        for play in starts:
            firsts[play.nodes[0]] |= ruler.at(play.bodies[0].x)
        while not any(distances.front.get(node, 0) & bits for node, bits in firsts.items()):
            if distances.frames >= longest or not distances.advance():
                return None
        nearest = distances.frames
        for detour, plays in ((4, min(_FIRST_TRY, self._most_plays)), (_DETOUR, self._most_plays)):
            while distances.frames < nearest + detour and distances.advance():
                pass
            if found := PlaySearch(self._space, distances, plays + 2 * nearest).first(
                starts, is_goal
            ):
                return found
        return None

    def first(
        self,
        starts: Sequence[Play],
        is_goal: Callable[[Play], object],
        aim: int = NEVER,
        deadline: int = NEVER,
    ) -> Play | None:
        """It takes more frames than the `aim` only when it is stuck, and never than `deadline`."""
        ready: list[tuple[int, int, int, int, Play]] = []
        slower = defaultdict[int, list[tuple[int, int, int, int, Play]]](list)
        seen: dict[object, int] = {}
        put_off: dict[int, Iterator[tuple[Play, int]]] = {}
        crowding, order = dict[object, int](), count()

        def offer(play: Play, left: int) -> bool:
            body = play.bodies[0]
            state, frames = (play.nodes, *map(_motion, play.bodies)), play.frames * (aim < NEVER)
            if play.frames + left > deadline or seen.get(state, NEVER) <= frames:
                return False
            seen[state] = frames
            # States much like those already tried wait their turn.
            alike = play.nodes[0], body.x * 8 // TILE, body.vx * 3 // body.physics.speed
            crowding[alike] = (crowd := crowding.get(alike, 0)) + 1
            entry = left + 2 * crowd, play.frames, -abs(body.vx), next(order), play
            if play.frames + left <= aim:
                heapq.heappush(ready, entry)
            else:
                slower[play.frames + left].append(entry)
            return True

        for play in starts:
            if (left := max(map(self.guide.left, play.bodies, play.nodes))) < NEVER:
                offer(play, left)
        nearest, stuck, effort = NEVER, 0, self._distances.effort
        for _ in range(self._most_plays):
            if not (ready or slower) or effort.left < 0:
                break
            effort.left -= _VISITS_PER_PLAY * len(starts[0].bodies)
            if slower and (not ready or stuck > _PATIENCE):
                aim, stuck = min(slower), 0
                ready += slower.pop(aim)
                heapq.heapify(ready)
            rank, _, _, turn, play = entry = heapq.heappop(ready)
            if is_goal(play):
                return play
            nearest, stuck = min(nearest, rank), 0 if rank < nearest else stuck + 1
            rest = put_off.pop(turn, None) or self.guide.onward(play, eases=aim == NEVER)
            for onward, left in rest:
                # In a race, one frame that keeps up the pace will do, unless it leads nowhere.
                if offer(onward, left) and onward.frames + left <= aim < NEVER:
                    put_off[turn] = rest
                    heapq.heappush(ready, entry)
                    break
        return None
