"""Every link between two ledges that any inputs might make, and perhaps some that none can.

A flight is all that may happen between two frames on which the body stands. Any play is a chain
of flights, so what no chain does is impossible.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import TypeAlias

from levelc.algorithms.graphs import NEVER, disjoint_paths
from levelc.algorithms.grid import position
from levelc.movement.graph import Graph
from levelc.movement.physics import ENTER, JUMP
from levelc.movement.search.space import Exit, Space
from levelc.movement.search.sweep import Effort, FullSweep, States
from levelc.movement.travel import MOST_ROUTES

VISITS = 6_000_000  # For all the flights of a level.
_BANDS = 4
# Where a body stands: a ledge, or else a column and a row that are no place, as on a level's roof.
_Stop: TypeAlias = int | tuple[int, int]


class _Airspace(Space):
    """The nodes of a space that has been swept, without the exits that push off from a floor."""

    def __init__(self, whole: Space) -> None:
        vars(self).update(vars(whole))
        self.whole, self.exits = whole, [None] * len(whole.nodes)

    def _pushes_off(self, number: int) -> Iterator[tuple[Exit, bool]]:
        """A body that rises past a floor can jump from it without ever having landed."""
        aloft, exits = self.nodes[number].phase.aloft, self.whole.exits_of(number)
        for each, (_, keys, _) in zip(exits, self.labels[number], strict=True):
            yield each, not aloft or (JUMP in keys and aloft > self.physics.coyote)

    def exits_of(self, number: int) -> list[Exit]:
        exits = self.exits[number] = [each for each, does in self._pushes_off(number) if not does]
        return exits

    def footing(self, number: int) -> int:
        """The x at which the body has something to stand on."""
        if not self.nodes[number].phase.aloft:
            return -1
        return reduce(or_, (each[0] for each, does in self._pushes_off(number) if does), 0)


class _Flight(FullSweep):
    """From some states, until the body next stands."""

    def __init__(self, air: _Airspace, takeoffs: States, effort: Effort) -> None:
        super().__init__(air.whole, (), effort, pauses=(0,))
        self._step(takeoffs, self._front)
        self.space = air
        self._queue = sorted((0, self._ranks(n), next(self._turns), n) for n in self._front)
        self.size_after(1)
        self.rows = self._by_row(takeoffs, self._by_row(self.seen, [0] * air.height))


class _Layer:
    """The flights in one z. Its `cells` are all the places there, and any starts in mid-air."""

    def __init__(self, graph: Graph, cells: Sequence[int], effort: Effort) -> None:
        self._graph, terrain = graph, graph.terrain
        self.space = space = Space(terrain, cells[0] % terrain.size[2], _BANDS, timed=False)
        self._overlaps = [space.touch(space.cell(x, 0))[1] for x in range(space.width)]
        whole = FullSweep(space, cells, effort)
        air = _Airspace(space)
        self._footholds = {
            node: list(self._footholds_of(node, standing))
            for node, bits in (whole.seen.items() if whole.is_complete else ())
            if (standing := bits & air.footing(node))
        }
        every = [(node, *each) for node, found in self._footholds.items() for each in found]
        for cell in cells:
            (node, bit), (x, y, _) = space.at_rest(cell), position(cell, terrain.size)
            every.append((node, self._stop(x, y), x, bit))
        takeoffs = defaultdict[_Stop, States](lambda: defaultdict(int))
        columns = defaultdict[_Stop, set[int]](set)
        for node, stop, x, bits in every:
            takeoffs[stop][node] |= bits
            columns[stop].add(x)
        self._widths: dict[_Stop, dict[_Stop, int]] = {}
        self._rows: dict[_Stop, list[int]] = {}
        self.is_complete = whole.is_complete
        for stop, states in takeoffs.items():
            if self.is_complete:
                flight = _Flight(air, states, effort)
                self.is_complete, self._rows[stop] = flight.is_complete, flight.rows
                self._widths[stop] = self._landings(columns[stop], flight.seen)
                self._widths[stop] |= dict.fromkeys(self._through_links(states), 0)

    def _stop(self, x: int, y: int) -> _Stop:
        place = self._graph.place_at[cell] if (cell := self.space.cell(x, y)) >= 0 else -1
        return int(self._graph.ledge[place]) if place >= 0 else (x, y)

    def _footholds_of(self, node: int, bits: int) -> Iterator[tuple[_Stop, int, int]]:
        """Each with its column. A body is in every place that its feet overlap, if there is any."""
        _, row, phase = self.space.nodes[node]
        near = [
            (self._stop(x, y), x, bits & overlap)
            for x, overlap in enumerate(self._overlaps)
            for y in range(row, row + 1 + bool(phase.high))
            if bits & overlap
        ]
        placed = reduce(or_, (there for stop, _, there in near if isinstance(stop, int)), 0)
        for stop, x, there in near:
            if there := there if isinstance(stop, int) else there & ~placed:
                yield stop, x, there

    def _landings(self, columns: Collection[int], seen: States) -> dict[_Stop, int]:
        """The fewest columns that lie between each landing and any of those taken off from."""
        length, wraps = self.space.width, self.space.terrain.setting.wrap[0]
        widths: dict[_Stop, int] = {}
        for stop, x in dict.fromkeys(
            (stop, x)
            for node, footholds in self._footholds.items()
            for stop, x, there in footholds
            if seen.get(node, 0) & there
        ):
            steps = (abs(x - column) for column in columns)
            apart = min(min(n, length - n) if wraps else n for n in steps)
            widths[stop] = min(max(0, apart - 1), widths.get(stop, NEVER))
        return widths

    def _through_links(self, takeoffs: States) -> Iterator[_Stop]:
        """These take no jump, however far they lead."""
        for node, bits in takeoffs.items():
            exits = zip(self.space.exits_of(node), self.space.labels[node], strict=True)
            for (before, _, targets), (_, keys, _) in exits:
                for target, after in targets if keys == ENTER and bits & before else ():
                    footholds = self._footholds.get(target, ())
                    yield from (stop for stop, _, there in footholds if there & after)

    def from_cell(self, cell: int) -> tuple[dict[int, int], list[int]]:
        """The width of the way to each next ledge, and the x that are passed in each row."""
        first = self._stop(*position(cell, self.space.terrain.size)[:2])
        rows, widths, pending = self._rows[first], {first: 0}, [first]
        for via in pending:  # It grows meanwhile.
            rows = list(map(or_, rows, self._rows[via]))
            for stop, width in self._widths[via].items():
                if (width := max(width, widths[via])) < widths.get(stop, NEVER):
                    widths[stop] = width
                    pending += [] if isinstance(stop, int) else [stop]
        return {s: n for s, n in widths.items() if isinstance(s, int) and s != first}, rows


class Flights:
    """Between a runner's ledges, in decided tiles with no state, and from some cells in mid-air.

    `widths` has the fewest columns flown over from each of those to each ledge. Unless it
    `is_complete`, the search gave up and shows nothing.
    """

    def __init__(self, graph: Graph, airborne: Collection[int]) -> None:
        self._graph, self._depth = graph, graph.terrain.size[2]
        self.widths: dict[int, dict[int, int]] = {}
        self._rows: dict[int, list[int]] = {}
        self._spaces: dict[int, Space] = {}
        effort, every = Effort(VISITS), [*graph.cells.tolist(), *airborne]
        self.is_complete = False
        for z in sorted({cell % self._depth for cell in every}):
            cells = [cell for cell in every if cell % self._depth == z]
            if not (layer := _Layer(graph, cells, effort)).is_complete:
                return
            self._spaces[z] = layer.space
            for ledge in dict.fromkeys(map(self._ledge, cells)):
                self.widths[ledge], self._rows[ledge] = layer.from_cell(ledge)
        self.is_complete = True

    def _ledge(self, cell: int) -> int:
        """A cell in mid-air stands for itself."""
        return int(self._graph.ledge[place]) if (place := self._graph.place_at[cell]) >= 0 else cell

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


def most_separate_routes(graph: Graph, starts: Iterable[int], source: int, target: int) -> int:
    """Under any play. Nothing is known of where a Minecraft player may jump."""
    if graph.terrain.setting.movement.among_blocks:
        return MOST_ROUTES
    return flights_in(graph, starts).most_routes(source, target)
