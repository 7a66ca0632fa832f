"""Finding real inputs, by stepping a body through the states from which a goal may be reached."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import position
from levelc.model.level import Route
from levelc.movement.legs import runs_of
from levelc.movement.physics import DOWN, TILE, UP, Body
from levelc.movement.search.distances import Distances
from levelc.movement.search.space import Option, Space

Input: TypeAlias = tuple[int, str]
_VISITS_PER_PLAY = 40
_FIRST_TRY = 200  # Plays, before the cost of allowing for a detour.
_DETOUR = 90  # Frames that a route may need beyond the bound, as for a run-up.
_PATIENCE = 40  # Plays tried without getting nearer, before a slower route is accepted.


class Play(NamedTuple):
    """The frames so far. All the bodies get the same inputs, and the first is the player."""

    bodies: tuple[Body, ...]
    nodes: tuple[int, ...]
    start: int
    frames: int = 0
    before: Play | None = None
    input: Input = (0, "")
    used: tuple[int, ...] = ()  # The cells of the things used just before that input.

    def so_far(self) -> list[Play]:
        plays = [self]
        while before := plays[-1].before:
            plays.append(before)
        return plays[::-1]

    def cells(self, space: Space) -> list[int]:
        """Those that the player has passed through, stood on or leant against."""
        found = set[int]()
        for body in (play.bodies[0] for play in self.so_far()):
            inside = [(column, row) for column in body.columns() for row in body.rows()]
            found |= {space.cell(*at) for at in (*inside, *body.beside())}
        return sorted(found - {-1})

    def route(self, space: Space, end: int) -> Route:
        size, frames = space.terrain.size, self.so_far()[1:]
        uses = tuple((p.frames - 1, position(cell, size)) for p in frames for cell in p.used)
        ends = position(self.start, size), position(end, size)
        return Route(*ends, self.frames, runs_of(play.input for play in frames), uses)


def from_rest(space: Space, cell: int, offsets: Sequence[int] = (0,)) -> Play:
    x, y, _ = position(cell, space.terrain.size)
    bodies = (Body(space.physics, x * TILE + TILE // 2 + offset, y * TILE) for offset in offsets)
    return Play(tuple(bodies), (space.at_rest(cell)[0],) * len(offsets), cell)


def overlaps(space: Space, body: Body, cell: int) -> bool:
    return any(space.cell(column, row) == cell for column in body.columns() for row in body.rows())


def stands_in(space: Space, body: Body, cell: int) -> bool:
    row, above = divmod(body.y, TILE)
    return not (body.aloft or above) and space.cell(body.x // TILE, row) == cell


class PlaySearch:
    """Best first, by the `distances`. Those ignore acceleration, so it may have to cast about."""

    def __init__(self, space: Space, distances: Distances, most_plays: int) -> None:
        self._space, self._distances, self._most_plays = space, distances, most_plays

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
        crowding, order = Counter[object](), count()

        def offer(play: Play, left: int) -> None:
            body = play.bodies[0]
            state = play.nodes, *((b.x, b.y, b.vx) for b in play.bodies)
            if play.frames + left > deadline or seen.get(state, NEVER) <= play.frames * (
                aim < NEVER
            ):
                return
            seen[state] = play.frames * (aim < NEVER)
            # States much like those already tried wait their turn.
            alike = play.nodes[0], body.x * 8 // TILE, body.vx * 3 // body.physics.speed
            entry = left + 2 * crowding[alike], play.frames, -abs(body.vx), next(order), play
            crowding[alike] += 1
            if play.frames + left <= aim:
                heapq.heappush(ready, entry)
            else:
                slower[play.frames + left].append(entry)

        for play in starts:
            if (left := max(map(self._left, play.bodies, play.nodes))) < NEVER:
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
            rank, *_, play = heapq.heappop(ready)
            if is_goal(play):
                return play
            nearest, stuck = min(nearest, rank), 0 if rank < nearest else stuck + 1
            for onward, left in self._onward(play, eases=aim == NEVER):
                offer(onward, left)
        return None

    def _left(self, body: Body, node: int) -> int:
        return self._distances.of(node, self._space.ruler.at(body.x))

    def _onward(self, play: Play, eases: bool) -> Iterator[tuple[Play, int]]:
        space, player = self._space, play.bodies[0]
        bit, to_middle = space.ruler.at(player.x), TILE // 2 - player.x % TILE
        # A body as wide as a shaft gets in only if it is eased onto the very middle.
        eased = [to_middle] * (eases and abs(to_middle - player.vx) <= player.physics.acceleration)
        tried = {
            (option.used, option.step.keys): option
            for option in space.options(play.nodes[0])
            if option.before & bit and self._distances.covers(option.target)
        }
        for (used, keys), option in sorted(tried.items()):
            if not player.x % TILE and (UP in keys or DOWN in keys):
                continue  # On the very edge of a ladder, the mirror image would miss it.
            scenery, _, stepper = space.view(space.nodes[option.target].holdings)
            if used and not all(self._can_use(body, option) for body in play.bodies):
                continue
            speed = stepper.physics.speed
            for stick in dict.fromkeys((speed, -speed, 0, *(s for s in eased if abs(s) < speed))):
                bodies, nodes, most = [], [], 0
                for was, node in zip(play.bodies, play.nodes, strict=True):
                    body = was.copied(stepper.physics)
                    body.step(scenery, stick, keys)
                    left, target = self._followed(body, node, used)
                    if left >= NEVER or scenery.kills(body.columns(), body.rows()):
                        break
                    bodies.append(body)
                    nodes.append(target)
                    most = max(most, left)
                else:
                    frame = play.frames + 1, play, (stick, keys), used
                    yield Play(tuple(bodies), tuple(nodes), play.start, *frame), most

    def _followed(self, body: Body, node: int, used: tuple[int, ...]) -> tuple[int, int]:
        """Of the nodes after one that hold the body, the nearest to the goal, and how near."""
        space, best, row = self._space, (NEVER, -1), self._space.row_of(body.y)
        for option in space.options(node):
            _, at, phase = space.nodes[option.target]
            if at == row and option.used == used and phase.holds(body):
                left = self._left(body, option.target)
                best = (left, option.target) if left < best[0] else best
        return best

    def _can_use(self, body: Body, option: Option) -> bool:
        space = self._space
        scenery = space.view(space.nodes[option.target].holdings).scenery
        return all(
            any(overlaps(space, body, near) for near in space.reach[cell]) for cell in option.used
        ) and not (
            scenery.kills(body.columns(), body.rows())
            or any(scenery.wall(column, row) for column in body.columns() for row in body.rows())
        )
