"""Travel times and routes on frozen geometry, where the state changes on the way.

Between *portals*, the places where the state matters, the way is the same in every state.
So only portals are searched once for each inventory.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.graphs import NEVER, Dijkstra
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE, TRUE
from levelc.model.gated_terrain import GatedTerrain, Inventory
from levelc.model.level import Route
from levelc.movement.graph import Graph
from levelc.movement.legs import Leg, route_of
from levelc.movement.travel import NO_CELL
from levelc.movement.uses import Usable, uses

Node: TypeAlias = tuple[int, Inventory]  # A place, and what the player has there.


class _Hop(NamedTuple):
    """A way on from a portal: one move, a use, or with neither, a stretch of plain moves."""

    target: int
    frames: int
    needs: tuple[int, ...] = ()
    edge: int = -1
    thing: Usable | None = None
    cell: int = 0
    falls: int = 0  # Of its frames, those of a fall after the use.
    early: int = 0


class _StateSearch(NamedTuple):
    paths: Dijkstra[Node, _Hop]
    nearest: dict[int, tuple[int, Node]]  # For each place: how soon, and from which portal.


class StateTravel:
    def __init__(self, terrain: GatedTerrain, graph: Graph, things: Sequence[Usable]) -> None:
        self._terrain, self.graph = terrain, graph
        self._holds = cache(terrain.holds)
        self._stretches, self._searches = cache(self._stretch), cache(self._search)
        frames = graph.frames
        edges = np.lexsort((graph.move, frames))
        rows = graph.conditions(edges)
        table = np.column_stack([graph.source[edges], graph.target[edges], rows])
        edges = edges[quickest := np.sort(np.unique(table, axis=0, return_index=True)[1])]
        self._plain: list[list[tuple[int, int, int]]] = [[] for _ in graph.cells]
        self._hops: dict[int, list[_Hop]] = {}
        for edge, time, (source, target, *needs) in zip(
            edges.tolist(), frames[edges].tolist(), table[quickest].tolist(), strict=True
        ):
            if needs[-1] == TRUE:
                self._plain[source].append((target, time, edge))
            else:
                self._hops.setdefault(source, []).append(_Hop(target, time, tuple(needs), edge))
        for thing, cell, source, target, asked, edge, falls, early in uses(graph, things):
            time = falls + (int(frames[edge]) if edge >= 0 else 0)
            hop = _Hop(target, time, asked, edge, thing, cell, falls, early)
            self._hops.setdefault(source, []).append(hop)

    def _stretch(self, start: int) -> Dijkstra[int, int]:
        """The paths to each place that plain moves reach, as far as any portal."""
        plain, portals = self._plain, self._hops
        return Dijkstra[int, int]({start: 0}).finished(
            lambda place: plain[place] if place == start or place not in portals else ()
        )

    def _after(self, hop: _Hop, held: Inventory) -> Inventory | None:
        if hop.needs and not self._holds(hop.needs, held):
            return None
        return held if hop.thing is None else hop.thing.after(self._terrain, held)

    def _search(self, start: int) -> _StateSearch:
        @cache
        def hops(place: int) -> list[_Hop]:
            reached = self._stretches(place).costs.items()
            stretches = [_Hop(p, time) for p, time in reached if time and p in self._hops]
            return [*stretches, *self._hops.get(place, ())]

        def exits(node: Node) -> Iterator[tuple[Node, int, _Hop]]:
            for hop in hops(node[0]):
                if (after := self._after(hop, node[1])) is not None:
                    yield (hop.target, after), hop.frames, hop

        search = _StateSearch(Dijkstra({(start, self._terrain.start): 0}), {})
        seen = set[int]()
        for node in search.paths.settled(exits):
            if (place := node[0]) not in seen:
                seen.add(place)
                time = search.paths.costs[node]
                for near, frames in self._stretches(place).costs.items():
                    if time + frames < search.nearest.get(near, (NEVER,))[0]:
                        search.nearest[near] = time + frames, node
        return search

    def start(self, cell: int) -> tuple[int, int]:
        """The place where a body let go in a cell lands (-1 if none), and the frames it takes."""
        landings = self.graph.landings(cell)
        held = self._terrain.start
        return next(
            ((p, t) for p, t, lands in landings if self._holds((lands,), held)), (-1, NEVER)
        )

    def _finishes(
        self, search: _StateSearch, cell: int, in_passing: bool
    ) -> Iterator[tuple[int, Node, int, int, int]]:
        """Ways to a cell: (time, last portal, last place, frames of a last edge, that edge)."""
        graph = self.graph
        if (place := int(graph.place_at[cell])) in search.nearest:
            yield (*search.nearest[place], place, 0, -1)
        if (standable := FALSE if in_passing else graph.standable(cell)) == TRUE:
            return
        edges, touches = graph.touching(cell)
        times = search.paths.costs
        inventories = {held for _, held in times}
        for edge, frames, row in zip(
            edges.tolist(), touches.tolist(), graph.conditions(edges).tolist(), strict=True
        ):
            source, needs = int(graph.source[edge]), (standable ^ 1, *row)
            if set(needs) == {TRUE} and source in search.nearest:
                time, node = search.nearest[source]
                yield time + frames, node, source, frames, edge
                continue
            for held in inventories:
                if (node := (source, held)) in times and self._holds(needs, held):
                    yield times[node] + frames, node, source, frames, edge

    def _quickest(
        self, source: int, target: int, in_passing: bool = False
    ) -> tuple[int, Node, int, int, int] | None:
        start = self.start(source)[0]
        if start < 0 or target == NO_CELL:
            return None
        return min(self._finishes(self._searches(start), target, in_passing), default=None)

    def situations(self, source: int) -> list[tuple[int, Inventory]]:
        """Where the state matters, each cell that a player gets to, with each inventory."""
        start = self.start(source)[0]
        nodes = self._searches(start).paths.costs if start >= 0 else {}
        return [(int(self.graph.cells[place]), held) for place, held in nodes]

    def first_touches(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        return self.times(sources, targets, in_passing=True)

    def times(
        self, sources: Sequence[int], targets: Sequence[int], in_passing: bool = False
    ) -> Array:
        """Frames from each source cell to each target cell, or NEVER."""
        times = np.full((len(sources), len(targets)), NEVER, np.int64)
        for row, source in enumerate(sources):
            delay = self.start(source)[1]
            for column, target in enumerate(targets):
                if way := self._quickest(source, target, in_passing):
                    times[row, column] = way[0] + delay
        return times

    def route(self, source: int, target: int) -> Route | None:
        return route_of(self.graph, source, target, self.legs(source, target))

    def legs(self, source: int, target: int) -> Iterator[Leg]:
        """Those of the quickest route, last first. There are none if there is no route."""
        if not (way := self._quickest(source, target)):
            return
        start, delay = self.start(source)
        search, (_, node, place, frames, last) = self._searches(start), way
        if frames:
            yield Leg(target, last, frames)
        yield from self._legs_from(node, place)
        for before, hop, after in search.paths.back_from(node):
            if hop.thing is None and hop.edge < 0:
                yield from self._legs_from(before, after[0])
            elif hop.falls:
                yield Leg(after, -1, hop.falls)
                yield Leg((after, before), hop.edge, hop.frames - hop.falls, hop.cell, hop.early)
            else:
                yield Leg(after, hop.edge, hop.frames, hop.cell if hop.thing else None, hop.early)
        yield Leg(None, -1, delay)

    def _legs_from(self, portal: Node, place: int) -> Iterator[Leg]:
        stretch = self._stretches(portal[0])
        for before, edge, after in stretch.back_from(place):
            yield Leg((portal, after), edge, stretch.costs[after] - stretch.costs[before])
