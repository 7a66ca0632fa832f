"""Travel times and routes on frozen geometry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from levelc.algorithms.graphs import NEVER, Dijkstra, WeightedGraph, disjoint_paths
from levelc.algorithms.grid import Array, coordinates, ranges
from levelc.model.level import Route
from levelc.movement.graph import Graph
from levelc.movement.legs import Leg, route_of

NO_CELL = -1  # A target that nothing reaches.
MOST_ROUTES = 8
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_ALL_PAIRS_UP_TO = 600  # Places. Past this, searching from each source is quicker.
_ONE_BY_ONE_UP_TO = 30_000  # Edges. Past this, a route is found a whole front at a time.


class Travel:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._searches: dict[int, tuple[list[int], list[int]]] = {}
        self._rows: dict[int, Array] = {}
        self._flows: dict[tuple[int, frozenset[int], bool], int] = {}
        self._finishes: dict[int, list[tuple[int, int, int]]] = {}

    @cached_property
    def _quickest(self) -> Array:
        """The quickest edge between each pair of places, in the order of the pairs."""
        graph = self.graph
        rank = graph.frames.astype(np.int64) * len(graph.moves) + graph.move
        pair = graph.source * len(graph.cells) + graph.target
        order = np.argsort(pair * (int(rank.max(initial=0)) + 1) + rank, kind="stable")
        quickest: Array = order[np.diff(pair[order], prepend=-1) != 0]
        return quickest

    @cached_property
    def exits(self) -> list[list[tuple[int, int, int]]]:
        """For each place: (next place, frames, edge)."""
        exits: list[list[tuple[int, int, int]]] = [[] for _ in self.graph.cells]
        edges = self._quickest
        table = np.column_stack(
            [self.graph.source[edges], self.graph.target[edges], self.graph.frames[edges], edges]
        )
        for source, target, frames, edge in table.tolist():
            exits[source].append((target, frames, edge))
        return exits

    @cached_property
    def _weighted(self) -> WeightedGraph:
        graph, edges = self.graph, self._quickest
        ends = graph.source[edges], graph.target[edges]
        return WeightedGraph(len(graph.cells), *ends, graph.frames[edges])

    @property
    def all_pairs(self) -> Array:
        return self._weighted.all_pairs

    def _search(self, start: int) -> tuple[list[int], list[int]]:
        """The time to each place, and the edge by which the quickest route arrives."""
        if start in self._searches:
            return self._searches[start]
        if len(self.graph.source) > _ONE_BY_ONE_UP_TO:
            (row,) = self._weighted.costs_from([start])
            edges = np.append(self._quickest, -1)[self._weighted.arrivals(row)]
            times, arrivals = row.tolist(), edges.tolist()
        else:
            paths = Dijkstra[int, int]({start: 0}).finished(self.exits.__getitem__)
            times, arrivals = [NEVER] * len(self.exits), [-1] * len(self.exits)
            times[start] = 0
            for place, (_, edge) in paths.arrivals.items():
                times[place], arrivals[place] = paths.costs[place], edge
        self._searches[start] = times, arrivals
        return times, arrivals

    def _times_from(self, places: list[int], wanted: Array) -> Array:
        """From each of some places to each of some others."""
        if len(self.graph.cells) <= _ALL_PAIRS_UP_TO:
            return np.asarray(self.all_pairs[places].take(wanted, axis=1))
        if new := [place for place in dict.fromkeys(places) if place not in self._rows]:
            starts = [place % len(self.graph.cells) for place in new]
            self._rows |= zip(new, self._weighted.costs_from(starts), strict=True)
        return np.array([self._rows[place].take(wanted) for place in places])

    def start(self, cell: int) -> tuple[int, int]:
        """The place where a body let go in a cell lands (-1 if none), and the frames it takes."""
        if (place := int(self.graph.place_at[cell])) >= 0:
            return place, 0
        return next(
            ((place, frames) for place, frames, _ in self.graph.landings(cell)), (-1, NEVER)
        )

    def _ways_to(self, cell: int) -> list[tuple[int, int, int]]:
        """The last stretches of routes to a cell: (from place, frames, edge or -1)."""
        if cell == NO_CELL:
            return []
        if (place := int(self.graph.place_at[cell])) >= 0:
            return [(place, 0, -1)]
        if cell not in self._finishes:
            edges, frames = self.graph.touching(cell)
            ways = np.column_stack([self.graph.source[edges], frames, edges])
            self._finishes[cell] = list(map(tuple, ways.tolist()))
        return self._finishes[cell]

    def times(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """Frames from each source cell to each target cell, or NEVER."""
        times = np.full((len(sources), len(targets)), NEVER, np.int64)
        if not (len(self.graph.cells) and times.size):
            return times
        places, delays = np.array([self.start(cell) for cell in sources]).T
        target_places = np.where(np.equal(targets, NO_CELL), -1, self.graph.place_at[list(targets)])
        if target_places.min() >= 0:
            times = self._times_from(places.tolist(), target_places) + delays[:, None]
            return np.asarray(np.minimum(times, NEVER))
        every = np.arange(len(self.graph.cells))
        to_place = self._times_from(places.tolist(), every) + delays[:, None]
        times[:, target_places >= 0] = to_place[:, target_places[target_places >= 0]]
        for column in np.flatnonzero(target_places < 0).tolist():
            if ways := self._ways_to(targets[column]):
                last, frames, _ = np.array(ways).T
                times[:, column] = (to_place[:, last] + frames).min(axis=1)
        return np.minimum(times, NEVER)

    @cached_property
    def _touches(self) -> tuple[Array, Array, Array]:
        """Cells in rising order, each with a place from which one move touches it, and how soon."""
        graph = self.graph
        size, wrap, count = graph.terrain.size, graph.terrain.setting.wrap, len(graph.cells)
        is_listed = graph.move < graph.moves.general
        index, dx, dy, frames = graph.moves.touches_of(graph.move[is_listed])
        places = graph.source[is_listed][index]
        x, y, z = (axis[places] for axis in coordinates(graph.cells, size).T)
        x, y = (x + dx) % size[0], (y + dy) % size[1] if wrap[1] else y + dy
        pairs = ((x * size[1] + y) * size[2] + z) * count + places
        local = [
            (cell * count + int(graph.source[edge])) << 20 | frame
            for cell, touches in graph.local_touches.items()
            for edge, frame in touches
        ]
        ranked = np.sort(np.append((pairs << 20 | frames)[y < size[1]], np.array(local, np.int64)))
        ranked = ranked[np.diff(ranked >> 20, prepend=-1) != 0]
        return *np.divmod(ranked >> 20, count), ranked & 0xFFFFF

    def first_touches(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """The same until the body first touches each target, which it may do in passing."""
        times = self.times(sources, targets)
        if not (len(self.graph.cells) and times.size):
            return times
        cells, places, frames = self._touches
        first, last = (np.searchsorted(cells, targets, side) for side in _SIDES)
        if len(touched := np.flatnonzero(last > first)):
            counts = (last - first)[touched]
            rows = ranges(first[touched], counts)
            arrivals = self.times(sources, self.graph.cells.tolist())[:, places[rows]]
            soonest = np.minimum.reduceat(arrivals + frames[rows], np.cumsum(counts) - counts, 1)
            times[:, touched] = np.minimum(times[:, touched], soonest)
        return times

    def route(self, source: int, target: int) -> Route | None:
        return route_of(self.graph, source, target, self.legs(source, target))

    def legs(self, source: int, target: int) -> Iterator[Leg]:
        """Those of the quickest route, last first. There are none if there is no route."""
        graph, (start, delay) = self.graph, self.start(source)
        if start < 0:
            return
        times, arrivals = self._search(start)
        ways = [(times[p] + t, p, t, edge) for p, t, edge in self._ways_to(target)]
        total, place, frames, edge = min(ways, default=(NEVER, 0, 0, 0))
        if total >= NEVER:
            return
        if frames:
            yield Leg((target,), edge, frames)
        while place != start:
            before = int(graph.source[arrivals[place]])
            yield Leg(place, arrivals[place], times[place] - times[before])
            place = before
        yield Leg(None, -1, delay)

    @cached_property
    def _ledge_links(self) -> dict[int, list[int]]:
        area, edges = self.graph.area, self._quickest
        links: dict[int, list[int]] = {ledge: [] for ledge in area.tolist()}
        ends = area[self.graph.source[edges]].tolist(), area[self.graph.target[edges]].tolist()
        for source, target in sorted(set(zip(*ends, strict=True))):
            if source != target:
                links[source].append(target)
        return links

    def separate_routes(self, source: int, target: int) -> int:
        """How many routes between two cells share no ledge but their first and last."""
        start, area = self.start(source)[0], self.graph.area
        ends = frozenset(int(area[place]) for place, _, _ in self._ways_to(target))
        key = (int(area[start]) if start >= 0 else -1), ends, bool(self.graph.place_at[target] < 0)
        if key not in self._flows:
            self._flows[key] = self._most_flow(*key)
        return self._flows[key]

    def _most_flow(self, start: int, ends: frozenset[int], floating: bool) -> int:
        if start < 0 or not ends:
            return 0
        if start in ends and not floating:
            return 1
        # A ledge is entered at 2n and left at 2n + 1, with room for one route between.
        sink = -1 if floating else 2 * next(iter(ends))
        spare: dict[int, set[int]] = {-1: set()}
        for ledge, targets in self._ledge_links.items():
            spare[2 * ledge] = {2 * ledge + 1}
            spare[2 * ledge + 1] = {2 * t for t in targets} | ({-1} if ledge in ends else set())
        return disjoint_paths(spare, 2 * start + 1, sink, MOST_ROUTES)
