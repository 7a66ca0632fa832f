"""A best-first search for a chain of hops from some places to some others."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import count
from typing import TypeAlias

import numpy as np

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
_MOST_HOLES = 6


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


class Chains:
    """It remembers the hops that it has played, which makes it quicker but changes no result."""

    def __init__(self, pilot: Pilot, spots: Spots, places: Collection[Cell]) -> None:
        self._pilot, self._spots, self._places = pilot, spots, places
        self._start = cache(self._at_rest)

    def _at_rest(self, cell: Cell, clock: int) -> Node:
        return Node(cell, self._pilot.shifted(self._pilot.resting(*cell), clock), None, None)

    def is_timed(self, body: DynamicBody) -> bool:
        return self._spots.cycle(*self._pilot.cell_of(body)) > 1

    def _place(self, spot: Spot) -> Cell | None:
        at = None if isinstance(spot, Track) else self._pilot.scenery.wrapped(*spot)
        return at if at in self._places else None

    def _holes(self, body: DynamicBody) -> tuple[Cell, ...]:
        """The tiles that it has removed on purpose."""
        mechanics = self._pilot.scenery.mechanics
        return tuple(sorted(at for at, _, _ in body.gone if not mechanics(*at).crumbles))

    def _key(self, spot: Spot, body: DynamicBody, clock: int, got: bool) -> object:
        cycle = self._spots.cycle(*self._pilot.cell_of(body))
        at = spot if isinstance(spot, Track) else self._pilot.scenery.wrapped(*spot)
        return at, clock % cycle // PAUSE, got, body.gone and self._holes(body)

    def _played(self, node: Node, spot: Spot, style: Style, effort: Effort) -> Node | None:
        if style is WAIT and not node.hop and not isinstance(spot, Track):
            return self._start(spot, node.body.clock + PAUSE)
        if (spot, style) not in node.tried:
            before, hop = self._pilot.frames, self._pilot.play(node.body, spot, style)
            after = hop and Node(spot, hop.bodies[-1], hop, node)
            node.tried[spot, style] = after, self._pilot.frames - before
        after, work = node.tried[spot, style]
        effort.left -= work
        return after

    def _is_safe(self, node: Node, effort: Effort) -> bool:
        if not node.hop or (node.hop.style is WAIT and node.body.riding):
            return True
        if node.has_margin is None:
            before = self._pilot.frames
            is_safe = self._pilot.has_margin(node.hop, self.is_timed(node.body))
            node.has_margin = is_safe, self._pilot.frames - before
        effort.left -= node.has_margin[1]
        return node.has_margin[0]

    def step(self, start: Cell, end: Cell, effort: Effort) -> Node | None:
        """A plain walk or drop to a place nearby."""
        node = self._played(self._start(start, 0), end, Style(), effort)
        return node if node and self._is_safe(node, effort) else None

    def search(
        self,
        starts: Collection[Cell],
        ends: Collection[Cell],
        is_new: Callable[[Cell, Cell], bool],
        effort: Effort,
        prize: Cell | None = None,
    ) -> Iterator[Node]:
        """Chains to any of the `ends`, which touch the `prize` if there is one.

        A straight hop between two places is tried only if it `is_new` to the listed moves.
        """
        pilot, spots, order = self._pilot, self._spots, count()
        goals, laps = np.array(list(ends)), np.array(pilot.scenery.laps[:2]) // TILE
        queue: list[tuple[int, int, Node, Spot, Style, bool, int]] = []
        seen = set[object]()

        @cache
        def away(column: int, row: int, got: bool) -> int:
            apart = abs((goals if got else np.array([prize])) - (column, row))
            apart = np.where(laps, np.minimum(apart % (laps | 1), -apart % (laps | 1)), apart)
            return int((apart.max(axis=1) + apart.min(axis=1) // 2).min()) * _PER_TILE

        def offer(node: Node, spot: Spot, style: Style, got: bool, spent: int, left: int) -> None:
            heapq.heappush(
                queue, (left + spent // _SHARE, next(order), node, spot, style, got, spent)
            )

        def expand(node: Node, got: bool, spent: int) -> None:
            body, at = node.body, pilot.cell_of(node.body)
            effort.left -= _OFFER
            here, has_holes = away(*at, got), bool(body.gone and self._holes(body))
            if not body.aloft:
                if self.is_timed(body):
                    offer(node, node.spot, WAIT, got, spent, here)
                if not (body.riding or len(body.gone) >= _MOST_HOLES):
                    for style in spots.changes(body):
                        side = style.lead * (style.key == DIG)
                        left = away(at[0] + side, at[1] + (-1 if side else 2), got)
                        offer(node, node.spot, style, got, spent, left + _PER_DOUBT)
            is_near = prize and not got and abs(prize[0] - at[0]) <= spots.columns
            is_near = is_near and prize and -3 <= prize[1] - at[1] <= spots.rows
            for spot, x, y in spots.reachable_from(body):
                cell, place = (x // TILE, -(-y // TILE)), self._place(spot)
                is_end = got and place in ends and (node.hop or (place and is_new(at, place)))
                is_stop = spot != node.spot and (not place or is_end or has_holes)
                is_past = is_near and prize and (prize[0] - at[0]) * (cell[0] - prize[0]) >= 0
                for style, doubt in spots.styles(body, spot, x, y) if is_stop or is_past else ():
                    doubt = doubt * _PER_DOUBT + abs(cell[0] - at[0]) + abs(cell[1] - at[1])
                    if is_stop:
                        offer(node, spot, style, got, spent, away(*cell, got) + doubt)
                    if is_past and prize and (JUMP in style.key or cell[1] <= prize[1] <= at[1]):
                        left = here // 2 + away(*cell, True) // 2 + doubt
                        offer(node, spot, style._replace(via=prize), got, spent, left)

        for start in sorted(starts, key=lambda cell: away(*cell, not prize)):
            offer(self._start(start, -PAUSE), start, WAIT, not prize, 0, away(*start, not prize))
        while queue and effort.left > 0:
            *_, before, spot, style, got, spent = heapq.heappop(queue)
            is_moot = not (style.via or self.is_timed(before.body) or spot == before.spot)
            if is_moot and self._key(spot, before.body, 0, got) in seen:
                continue
            if not (node := self._played(before, spot, style, effort)):
                continue
            if prize and not got and node.hop:
                touched = (at for body in node.hop.bodies for at in pilot.touched(body))
                got = prize in (pilot.scenery.wrapped(*at) for at in touched)
            key, place = self._key(spot, node.body, node.body.clock, got), self._place(spot)
            if node.hop and got and place in ends:
                yield from [node] * self._is_safe(node, effort)
                continue
            is_over = node.hop and place and not self._holes(node.body)
            if key not in seen and not is_over and self._is_safe(node, effort):
                seen.add(key)
                expand(node, got, spent + node.body.clock - before.body.clock)
