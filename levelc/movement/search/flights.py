"""Every link between two places that any inputs might make, and perhaps some that none can.

A flight is all that may happen between two frames on which the body stands. Any play is a chain
of flights, so what no chain does is impossible.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple, TypeAlias

from levelc.algorithms.graphs import NEVER, disjoint_paths
from levelc.algorithms.grid import position
from levelc.movement.graph import Graph
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, FullSweep, States, Sweep
from levelc.movement.travel import MOST_ROUTES

VISITS = 3_000_000  # For all the flights of a level.
_BANDS = 4
_Spot: TypeAlias = tuple[int, int]  # A column and a row, which may be above the level.


class _Flight(Sweep):
    """From some states, until the body next stands."""

    def __init__(self, space: Space, takeoffs: States, effort: Effort) -> None:
        super().__init__(space, (), effort)
        flying = takeoffs
        while flying and self._may_go_on(len(flying)):
            fresh: States = defaultdict(int)
            self._step(flying, fresh)
            flying = {node: bits for node, bits in fresh.items() if space.nodes[node].phase.aloft}
        self.is_finished = not flying
        self.rows = self._by_row(self.seen, self._by_row(takeoffs, [0] * space.height))


class _Reach(NamedTuple):
    """The fewest columns flown over on the way to each landing, and the x passed in each row."""

    landings: dict[_Spot, int]
    rows: list[int]


class _Layer:
    """The flights from some cells of one z, which include all its places."""

    def __init__(self, graph: Graph, cells: Sequence[int], effort: Effort) -> None:
        self._graph, terrain = graph, graph.terrain
        self.space = space = Space(terrain, cells[0] % terrain.size[2], _BANDS, timed=False)
        self._columns = [space.touch(space.cell(x, 0))[1] for x in range(space.width)]
        whole = FullSweep(space, cells, effort)
        self._spots = {
            node: list(self._spots_of(node, bits))
            for node, bits in whole.seen.items()
            if not space.nodes[node].phase.aloft
        }
        takeoffs = defaultdict[_Spot, States](lambda: defaultdict(int))
        for node, spots in self._spots.items():
            for spot, bits in spots:
                takeoffs[spot][node] |= bits
        for cell in cells:
            node, bit = space.at_rest(cell)
            takeoffs[position(cell, terrain.size)[:2]][node] |= bit
        self.is_complete, self._reaches = whole.is_complete, dict[_Spot, _Reach]()
        for spot, states in takeoffs.items():
            if not self.is_complete:
                break
            flight = _Flight(space, states, effort)
            self.is_complete = flight.is_finished
            self._reaches[spot] = _Reach(self._landings(spot, flight.seen), flight.rows)

    def _is_place(self, spot: _Spot) -> bool:
        return (cell := self.space.cell(*spot)) >= 0 and bool(self._graph.place_at[cell] >= 0)

    def _spots_of(self, node: int, bits: int) -> Iterator[tuple[_Spot, int]]:
        """A body stands in every place that its feet overlap. If in none, in all those cells."""
        _, row, phase = self.space.nodes[node]
        rows = [row, *[row + 1] * bool(phase.high)]
        if self.space.terrain.setting.wrap[1]:
            rows = [r % self.space.height for r in rows]
        near = {(x, y): bits & c for x, c in enumerate(self._columns) if bits & c for y in rows}
        places = {spot: there for spot, there in near.items() if self._is_place(spot)}
        yield from places.items()
        loose = bits & ~reduce(or_, places.values(), 0)
        yield from ((spot, there & loose) for spot, there in near.items() if there & loose)

    def _landings(self, start: _Spot, seen: States) -> dict[_Spot, int]:
        width, wraps = self.space.width, self.space.terrain.setting.wrap[0]
        apart = {
            spot: abs(spot[0] - start[0])
            for node, bits in seen.items()
            for spot, there in self._spots.get(node, ())
            if bits & there
        }
        return {s: max(0, (min(n, width - n) if wraps else n) - 1) for s, n in apart.items()}

    def from_cell(self, cell: int) -> tuple[dict[int, int], list[int]]:
        """As a `_Reach`, by cell. A stop that is no place, such as the level's roof, is passed."""
        x, y, _ = position(cell, self.space.terrain.size)
        rows, widths, pending = [0] * self.space.height, {(x, y): 0}, [(x, y)]
        for via in pending:  # It grows meanwhile.
            rows = list(map(or_, rows, self._reaches[via].rows))
            for spot, width in self._reaches[via].landings.items():
                if (width := max(width, widths[via])) < widths.get(spot, NEVER):
                    widths[spot] = width
                    pending += [spot] * (not self._is_place(spot))
        return {self.space.cell(*s): n for s, n in widths.items() if self._is_place(s)}, rows


class Flights:
    """Between a runner's ledges, in decided tiles with no state, and from some cells in mid-air.

    `widths` has the fewest columns flown over from each of those to each ledge. Unless it
    `is_complete`, the search gave up and shows nothing.
    """

    def __init__(self, graph: Graph, airborne: Collection[int]) -> None:
        self._graph, self._depth = graph, graph.terrain.size[2]
        self.widths = defaultdict[int, dict[int, int]](dict)
        self._rows: dict[int, list[int]] = {}
        self._spaces: dict[int, Space] = {}
        effort, every = Effort(VISITS), [*graph.cells.tolist(), *airborne]
        self.is_complete = False
        for z in sorted({cell % self._depth for cell in every}):
            cells = [cell for cell in every if cell % self._depth == z]
            if not (layer := _Layer(graph, cells, effort)).is_complete:
                return
            self._spaces[z] = layer.space
            for cell in cells:
                self._add(self._ledge(cell), *layer.from_cell(cell))
        self.is_complete = True

    def _ledge(self, cell: int) -> int:
        """A cell in mid-air stands for itself."""
        return int(self._graph.ledge[place]) if (place := self._graph.place_at[cell]) >= 0 else cell

    def _add(self, ledge: int, landings: dict[int, int], rows: list[int]) -> None:
        known = self.widths[ledge]
        for cell, width in landings.items():
            if (other := self._ledge(cell)) != ledge:
                known[other] = min(width, known.get(other, NEVER))
        self._rows[ledge] = list(map(or_, rows, self._rows.get(ledge, rows)))

    def _touches(self, ledge: int, cell: int) -> bool:
        row, bits = self._spaces[ledge % self._depth].touch(cell)
        return bool(self._rows[ledge][row] & bits)

    def most_routes(self, source: int, target: int) -> int:
        """No more routes than this share only their first and last ledges."""
        if not self.is_complete:
            return MOST_ROUTES
        start, last = self._ledge(source), self._ledge(target)
        # A player who starts in mid-air can steer to a first ledge, which all routes then share.
        firsts = [start, *(self.widths[start] if self._graph.place_at[source] < 0 else ())]
        ends = {ledge for ledge in self.widths if self._touches(ledge, target)}
        is_place = self._graph.place_at[target] >= 0

        def routes_from(first: int) -> int:
            if first == last and is_place:
                return 1
            # A ledge is entered at 2n and left at 2n + 1, with room for one route between.
            sink = 2 * last if is_place else -1
            spare: dict[int, set[int]] = {-1: set()}
            for ledge, others in self.widths.items():
                spare[2 * ledge] = {2 * ledge + 1}
                spare[2 * ledge + 1] = {2 * n for n in others} | (
                    {sink} if ledge in ends else set()
                )
            spare[2 * first + 1] |= spare[2 * start + 1]
            return disjoint_paths(spare, 2 * first + 1, sink, MOST_ROUTES)

        return max(map(routes_from, firsts))


_kept = lru_cache(maxsize=2)(Flights)


def flights_in(graph: Graph, starts: Iterable[int]) -> Flights:
    """They are costly, so the solver and the verifier share them."""
    return _kept(graph, tuple(sorted(cell for cell in starts if graph.place_at[cell] < 0)))
