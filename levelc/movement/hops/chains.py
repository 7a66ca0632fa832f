"""A best-first search for a chain of hops from some places to some others."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import count, starmap
from typing import NamedTuple, TypeAlias

from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.hops.pilot import PAUSE, WAIT, Hop, Pilot, Spot, Style
from levelc.movement.hops.spots import Spots
from levelc.movement.physics import DIG, JUMP, TILE
from levelc.movement.scenery import Track
from levelc.movement.search.sweep import Effort

Cell: TypeAlias = tuple[int, int]
# A node's rank is in frames: those to fly straight to the goal, and a share of those taken so far.
_PER_TILE, _PER_DOUBT, _SHARE = 8, 6, 4
_OFFER = 25  # The work of listing a node's hops, as so many frames.
_MOST_HOLES = 24


class Node:
    """A body at the end of a chain of hops, or at rest where one starts."""

    def __init__(self, spot: Spot, body: DynamicBody, hop: Hop | None, before: Node | None) -> None:
        self.spot, self.body, self.hop, self.before = spot, body, hop, before
        self.tried: dict[tuple[Spot, Style], tuple[Node | None, int]] = {}  # With the work it took.
        self.has_margin: tuple[bool, int] | None = None

    def hops(self) -> list[Hop]:
        node, found = self, []
        while node.hop and node.before:
            found.append(node.hop)
            node = node.before
        return found[::-1]


class _Progress(NamedTuple):
    node: Node
    got: bool  # The prize, or there is none.
    frames: int


class Chains:
    """It remembers the hops that it has played, which makes it quicker but changes no result."""

    def __init__(self, pilot: Pilot, spots: Spots, places: Collection[Cell]) -> None:
        self.pilot, self.spots, self._places = pilot, spots, places
        self.start = cache(self._at_rest)

    def _at_rest(self, cell: Cell, clock: int) -> Node:
        return Node(cell, self.pilot.shifted(self.pilot.resting(*cell), clock), None, None)

    def is_timed(self, body: DynamicBody) -> bool:
        return self.spots.cycle(*self.pilot.cell_of(body)) > 1

    def place(self, spot: Spot) -> Cell | None:
        at = None if isinstance(spot, Track) else self.pilot.scenery.wrapped(*spot)
        return at if at in self._places else None

    def holes(self, body: DynamicBody) -> tuple[Cell, ...]:
        """The tiles that it has removed on purpose."""
        mechanics = self.pilot.scenery.mechanics
        return tuple(at for at, _, _ in body.gone if not mechanics(*at).crumbles)

    def key(self, spot: Spot, body: DynamicBody, got: bool) -> object:
        """Equal for bodies that are much alike, at much the same time."""
        cycle = self.spots.cycle(*self.pilot.cell_of(body))
        at = spot if isinstance(spot, Track) else self.pilot.scenery.wrapped(*spot)
        return at, body.clock % cycle // PAUSE, got, frozenset(self.holes(body))

    def played(self, node: Node, spot: Spot, style: Style, effort: Effort) -> Node | None:
        if style is WAIT and not node.hop and not isinstance(spot, Track):
            return self.start(spot, node.body.clock + PAUSE)
        if style.key == DIG and style.deep > 1:
            return self._trench(node, style.lead, style.deep, effort)
        if (spot, style) not in node.tried:
            before, hop = self.pilot.frames, self.pilot.play(node.body, spot, style)
            after = hop and Node(spot, hop.bodies[-1], hop, node)
            node.tried[spot, style] = after, self.pilot.frames - before
        after, work = node.tried[spot, style]
        effort.left -= work
        return after

    def _trench(self, start: Node, side: int, deep: int, effort: Effort) -> Node | None:
        """Each row is dug backwards, and one cell shorter than the row above, to stand on."""
        (column, row), node = self.pilot.cell_of(start.body), start
        for down in range(deep):
            for back in range(deep - down):
                at = column - side * back, row - down
                for style in [Style()] * bool(down or back) + [Style(DIG, side)]:
                    after = self.played(node, at, style, effort)
                    if not (after and self.is_safe(after, effort)):
                        return None
                    node = after
        return node

    def is_safe(self, node: Node, effort: Effort) -> bool:
        if not node.hop or (node.hop.style is WAIT and node.body.riding):
            return True
        if node.has_margin is None:
            before = self.pilot.frames
            is_safe = self.pilot.has_margin(node.hop, self.is_timed(node.body))
            node.has_margin = is_safe, self.pilot.frames - before
        effort.left -= node.has_margin[1]
        return node.has_margin[0]

    def step(self, start: Cell, end: Cell, effort: Effort) -> Node | None:
        """A plain walk or drop to a place nearby."""
        node = self.played(self.start(start, 0), end, Style(), effort)
        return node if node and self.is_safe(node, effort) else None


class ChainSearch:
    """For chains to any of the `ends`, which touch the `prize` if there is one.

    A hop straight from one place to another is tried only if it `is_new` to the listed moves.
    One chain to each spot goes on or, if the search `is_varied`, one for each way to fly there.
    """

    def __init__(
        self,
        chains: Chains,
        ends: Collection[Cell],
        is_new: Callable[[Cell, Cell], bool],
        effort: Effort,
        prize: Cell | None = None,
        is_varied: bool = False,
    ) -> None:
        self._chains, self._pilot, self._spots = chains, chains.pilot, chains.spots
        self._ends, self._is_new, self._effort, self._prize = ends, is_new, effort, prize
        # By whether the prize has been got: the steps to the prize, or to an end.
        self._fields = [self._spots.distances(goals) for goals in ([prize] if prize else (), ends)]
        self._queue: list[tuple[int, int, _Progress, Spot, Style]] = []
        self._order, self._seen, self._is_varied = count(), set[object](), is_varied

    def found(self, starts: Collection[Cell]) -> Iterator[Node]:
        for start in starts:
            first = _Progress(self._chains.start(start, -PAUSE), not self._prize, 0)
            self._offer(first, start, WAIT, self._away(start, first.got))
        return self._search()

    def found_from(self, start: Node) -> Iterator[Node]:
        """From a body that needn't be at rest in a place."""
        self._expand(_Progress(start, not self._prize, 0))
        return self._search()

    def _search(self) -> Iterator[Node]:
        chains, effort, pilot = self._chains, self._effort, self._pilot
        while self._queue and effort.left > 0:
            *_, (before, got, spent), spot, style = heapq.heappop(self._queue)
            is_plain = not (style.via or chains.is_timed(before.body) or spot == before.spot)
            if is_plain and self._key(spot, style, before.body, got) in self._seen:
                continue
            if not (node := chains.played(before, spot, style, effort)):
                continue
            if not got and node.hop:
                touched = (at for body in node.hop.bodies for at in pilot.touched(body))
                got = self._prize in set(starmap(pilot.scenery.wrapped, touched))
            key, place = self._key(spot, style, node.body, got), node.hop and chains.place(spot)
            if got and place in self._ends:
                yield from [node] * chains.is_safe(node, effort)
            # From any other place, the listed moves go on.
            elif key not in self._seen and (not place or chains.holes(node.body)):
                if not chains.is_safe(node, effort):
                    continue
                self._seen.add(key)
                spent += 0 if style.key == DIG else node.body.clock - before.body.clock
                self._expand(_Progress(node, got, spent))

    def _key(self, spot: Spot, style: Style, body: DynamicBody, got: bool) -> object:
        return self._chains.key(spot, body, got), style if self._is_varied and body.aloft else None

    def _away(self, cell: Cell, got: bool) -> int:
        return self._fields[got](*cell) * _PER_TILE

    def _offer(self, so_far: _Progress, spot: Spot, style: Style, left: int) -> None:
        rank = left + so_far.frames // _SHARE
        heapq.heappush(self._queue, (rank, next(self._order), so_far, spot, style))

    def _expand(self, so_far: _Progress) -> None:
        (node, got, _), body = so_far, so_far.node.body
        column, row = at = self._pilot.cell_of(body)
        self._effort.left -= _OFFER
        if not body.aloft and self._chains.is_timed(body):
            self._offer(so_far, node.spot, WAIT, self._away(at, got))
        if not (body.aloft or body.riding or len(body.gone) >= _MOST_HOLES):
            for style in self._spots.changes(body):
                is_dug = style.key == DIG
                beyond = (column + style.lead, row - style.deep) if is_dug else (column, row + 2)
                self._offer(so_far, node.spot, style, self._away(beyond, got))
        for spot, x, y in self._spots.reachable_from(body):
            self._offer_hops(so_far, at, spot, x, y)

    def _offer_hops(self, so_far: _Progress, at: Cell, spot: Spot, x: int, y: int) -> None:
        (node, got, _), spots, cell = so_far, self._spots, (x // TILE, -(-y // TILE))
        holes, across = self._chains.holes(node.body), abs(cell[0] - at[0])
        is_digging = bool(holes) and holes[-1][1] < at[1] + 2 and cell[1] <= at[1]
        if is_digging and across > 1 + (cell[1] < at[1]):
            return  # A trench is dug a step at a time.
        here, there = self._away(at, got), self._away(cell, got)
        straight, place = across + abs(cell[1] - at[1]), self._chains.place(spot)
        if abs(here - there) > (straight + 2 * spots.rows) * _PER_TILE:
            return  # A wall is in the way.
        is_end = place and got and place in self._ends and (node.hop or self._is_new(at, place))
        is_stop = spot != node.spot and (not place or is_end or holes)
        via = None if got else self._prize
        if via and not (
            abs(via[0] - at[0]) <= spots.columns and -3 <= via[1] - at[1] <= spots.rows
        ):
            via = None
        via = via if via and (via[0] - at[0]) * (cell[0] - via[0]) >= 0 else None
        for style, doubt in spots.styles(node.body, spot, x, y) if is_stop or via else ():
            cost = doubt * _PER_DOUBT + straight
            if is_stop and not (is_digging and style.key == JUMP):
                self._offer(so_far, spot, style, there + cost)
            if via and (JUMP in style.key or cell[1] <= via[1] <= at[1]):
                left = (here + self._away(cell, True)) // 2 + cost
                self._offer(so_far, spot, style._replace(via=via), left)
