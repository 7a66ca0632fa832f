"""Plays of real bodies, stepped frame by frame and followed through the nodes of a space."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple, TypeAlias

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import position
from levelc.model.level import Route
from levelc.movement.dynamic_body import at_rest
from levelc.movement.legs import runs_of
from levelc.movement.physics import CLING, DASH, DOWN, JUMP, KICK, TILE, UP, Body
from levelc.movement.scenery import Scenery
from levelc.movement.search.distances import Distances
from levelc.movement.search.phases import Phase
from levelc.movement.search.progress import Holdings
from levelc.movement.search.space import Space, View

Input: TypeAlias = tuple[int, str]
_SPOTS_KEPT = 1 << 14
_AIMED = frozenset(DASH + KICK + CLING)  # The keys whose effect depends on the side of the stick.


@dataclass(slots=True, eq=False)  # Quicker to make and to read than a named tuple.
class Play:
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
    scenery = space.view(space.start).scenery
    bodies = (at_rest(space.physics, scenery, x, y, offset) for offset in offsets)
    return Play(tuple(bodies), (space.at_rest(cell)[0],) * len(offsets), cell)


def overlaps(space: Space, body: Body, cell: int) -> bool:
    return cell in space.cells(body.columns(), body.rows())


def stands_in(space: Space, body: Body, cell: int) -> bool:
    row, above = divmod(body.y, TILE)
    return not (body.aloft or above) and space.cell(body.x // TILE, row) == cell


class Choice(NamedTuple):
    """Keys that may be pressed at the x in `where`, after using the things in some cells."""

    used: tuple[int, ...]
    keys: str
    where: int
    holdings: Holdings
    view: View


def _only_brakes(play: Play, choice: Choice) -> bool:
    """Whether letting go of the stick does just what pulling it back does."""
    body, (scenery, _, stepper, _) = play.bodies[0], choice.view
    is_plain = len(play.bodies) == 1 and not scenery.is_dynamic and _AIMED.isdisjoint(choice.keys)
    return is_plain and abs(body.vx) >= stepper.physics.acceleration


class Guide:
    """It keeps bodies to the states that have `distances`. With none, all count as at the goal.

    Many plays pass through the same node and x, so what depends only on those is remembered.
    """

    def __init__(self, space: Space, distances: Distances | None = None) -> None:
        self._space, self._distances, self.has_goal = space, distances, distances is not None
        # A cycle would keep the distances, which can be large, until the next full collection.
        itself = weakref.proxy(self)
        self._choices = cache(partial(Guide._choices_in, itself))
        self._targets = cache(partial(Guide._targets_of, itself))
        self._left = lru_cache(_SPOTS_KEPT)(partial(Guide._left_at, itself))
        self._way = lru_cache(_SPOTS_KEPT)(partial(Guide._way_at, itself))
        self._middle = lru_cache(_SPOTS_KEPT)(partial(Guide._middle_at, itself))
        self._open = lru_cache(_SPOTS_KEPT)(partial(Guide._open_at, itself))

    def left(self, body: Body, node: int) -> int:
        return self._left(node, body.x)

    def _left_at(self, node: int, x: int) -> int:
        return self._distances.of(node, self._space.ruler.at(x)) if self._distances else 0

    def lag(self, play: Play, left: int) -> int:
        """About how many frames the player will lose in getting up speed the right way."""
        body = play.bodies[0]
        speed = body.physics.speed
        way = self._way(play.nodes[0], body.x, speed, left)
        short = max(0, speed - (body.vx if way > 0 else -body.vx if way else abs(body.vx)))
        return min(left, short * short // (2 * speed * body.physics.acceleration))

    def _way_at(self, node: int, x: int, speed: int, left: int) -> int:
        """Positive if the goal is nearer from a frame's run to the right."""
        way = 0
        for side in (-1, 1) if self._distances else ():
            if (there := self._left(node, x + side * speed)) < NEVER:
                way += side * (left - there)
        return way

    def _heading(self, play: Play) -> int:
        """To the middle of the stretch of x that is as near the goal. 0 if there is no telling."""
        if not self._distances:
            return 0
        body = play.bodies[0]
        stops_at = body.x + body.vx * abs(body.vx) // (2 * body.physics.acceleration)
        bit, middle = self._space.ruler.bit(stops_at), self._middle(play.nodes[0], body.x)
        return (middle > bit) - (middle < bit)

    def _middle_at(self, node: int, x: int) -> int:
        assert self._distances
        ruler = self._space.ruler
        before, after = self._distances.room(node, ruler.bit(x) % ruler.size)
        return ruler.bit(x) + (after - before) // 2

    def choices(self, play: Play) -> list[Choice]:
        return self._open(play.nodes[0], play.bodies[0].x)

    def _open_at(self, node: int, x: int) -> list[Choice]:
        bit, found = self._space.ruler.at(x), self._choices(node)
        if not x % TILE:  # The sweep lets a body climb the very edge of a ladder, but it can't.
            found = [c for c in found if DASH in c.keys or not (UP in c.keys or DOWN in c.keys)]
        return [choice for choice in found if choice.where & bit]

    def onward(self, play: Play, eases: bool) -> Iterator[tuple[Play, int]]:
        """Each play that is one frame longer, and how far it has left."""
        player = play.bodies[0]
        to_middle = TILE // 2 - player.x % TILE
        # A body as wide as a shaft gets in only if it is eased onto the very middle.
        eases = eases and abs(to_middle - player.vx) <= player.physics.acceleration
        side = self._heading(play) or (-1 if play.input[0] < 0 else 1)
        for choice in self.choices(play):
            speed = choice.view.stepper.physics.speed
            idle = [] if _only_brakes(play, choice) else [0]
            eased = [to_middle] if eases and 0 < abs(to_middle) < speed else []
            for stick in (side * speed, -side * speed, *idle, *eased):
                if stepped := self.stepped(play, choice, stick):
                    yield stepped

    def stepped(self, play: Play, choice: Choice, stick: int) -> tuple[Play, int] | None:
        """None if the goal is then out of reach."""
        used, keys, _, holdings, (scenery, _, stepper, _) = choice
        if JUMP in keys and play.bodies[0].jump_held:
            return None  # It would do nothing.
        space, bodies, nodes, most = self._space, [], [], 0
        for was, node in zip(play.bodies, play.nodes, strict=True):
            if used and not self._can_use(was, space.nodes[node].holdings, choice):
                return None
            if scenery.plates and any(overlaps(space, was, plate) for plate in scenery.plates):
                return None  # It has no choice but to use that.
            body = was.copied(stepper.physics)
            body.step(scenery, stick, keys)
            left, nearest = NEVER, -1
            key = holdings, space.row_of(body.y), body.vy
            for target, phase in self._targets(node).get(key, {}).items():
                if (frames := self._left(target, body.x)) < left and phase.holds(body):
                    left, nearest = frames, target
            if left == NEVER or space.kills(scenery, body):
                return None
            bodies.append(body)
            nodes.append(nearest)
            most = left if left > most else most
        if len(bodies) > 1 and bodies[0].aloft and not play.bodies[0].aloft:
            # Running into a wall lines the bodies up, and would let any later jump pass.
            _, left, right = stepper.physics.margin_offsets
            if play.bodies[2].x - play.bodies[1].x < right - left:
                return None
        frames, pressed = play.frames + 1, (stick, keys)
        return Play(tuple(bodies), tuple(nodes), play.start, frames, play, pressed, used), most

    def _choices_in(self, node: int) -> list[Choice]:
        space, found = self._space, defaultdict[tuple[tuple[int, ...], str, Holdings], int](int)
        exits = space.exits_of(node)
        for (before, _, targets), (used, keys, _) in zip(exits, space.labels[node], strict=True):
            if not self._distances or any(self._distances.covers(target) for target, _ in targets):
                found[used, keys, space.nodes[targets[0][0]].holdings] |= before
        return [
            Choice(used, keys, where, holdings, space.view(holdings))
            for (used, keys, holdings), where in sorted(found.items())
        ]

    def _targets_of(self, node: int) -> dict[tuple[Holdings, int, int], dict[int, Phase]]:
        """The nodes after one, by their holdings, row and vertical speed."""
        found: dict[tuple[Holdings, int, int], dict[int, Phase]] = {}
        for _, _, targets in self._space.exits_of(node):
            for target, _ in targets:
                holdings, row, phase = self._space.nodes[target]
                found.setdefault((holdings, row, phase.vy), {})[target] = phase
        return found

    def _can_use(self, body: Body, holdings: Holdings, choice: Choice) -> bool:
        """Each thing must be within reach, and leave room for the body."""
        space, now = self._space, [holdings]
        for cell in choice.used:
            if not any(overlaps(space, body, near) for near in space.reach[cell]):
                return False
            things = [thing for thing in space.things if thing.cells[0] == cell]
            after = (a for h in now for thing in things for a in space.outcomes(thing, h))
            now = [a for a in dict.fromkeys(after) if self._fits(body, space.view(a).scenery)]
        return choice.holdings in now

    def _fits(self, body: Body, scenery: Scenery) -> bool:
        return not (
            self._space.kills(scenery, body)
            or any(scenery.wall(column, row) for column in body.columns() for row in body.rows())
        )
