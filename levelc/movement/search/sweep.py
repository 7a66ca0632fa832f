"""Everywhere that a body may get to, and how soon, whatever its inputs."""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count
from typing import TypeAlias

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import position
from levelc.movement.physics import TILE
from levelc.movement.search.progress import Holdings
from levelc.movement.search.space import Space

States: TypeAlias = dict[int, int]  # For each node, a set of x.
_MOST_NODES = 60_000  # About 200 MB.
_MOST_SNAPSHOTS = 32


class Effort:
    """Work is counted, never timed, so a search gives up at the same point on every machine."""

    def __init__(self, visits: int) -> None:
        self.left = visits


class Sweep:
    """The states `seen` from rest in some cells. If it `is_complete`, there are no others."""

    def __init__(self, space: Space, starts: Iterable[int], effort: Effort) -> None:
        self.space, self.effort = space, effort
        self.seen: States = defaultdict(int)
        for node, bit in map(space.at_rest, starts):
            self.seen[node] |= bit
        self._front: States = defaultdict(int, self.seen)  # What has yet to be followed up.

    @property
    def is_complete(self) -> bool:
        return not self._front

    @property
    def is_banded(self) -> bool:
        """Whether finer bands might show less."""
        return any(self.space.nodes[node].phase.banded for node in self.seen)

    def seen_by(self, frame: int) -> States:
        """All that may be reached by a frame, and more."""
        return self.seen

    def _may_go_on(self, visits: int) -> bool:
        self.effort.left -= visits * self.space.ruler.weight
        return self.effort.left >= 0 and len(self.seen) <= _MOST_NODES

    def _step(self, sources: States, front: States) -> None:
        """Adds to `front` the new states that follow some. This is where the time goes."""
        seen, exits = self.seen, self.space.exits
        for node, bits in sources.items():
            for before, move, targets in exits[node] or self.space.exits_of(node):
                if before < 0:
                    moved = move(bits)
                elif moved := bits & before:
                    moved = move(moved)
                else:
                    continue
                for target, after in targets:
                    if arrived := moved & after:
                        known = seen[target]
                        if (more := known | arrived) != known:
                            seen[target] = more
                            fresh = more ^ known
                            front[target] = front[target] | fresh if target in front else fresh

    def _by_row(self, states: States, rows: list[int]) -> list[int]:
        """Adds the x of some states to each row that they overlap."""
        spans = self.space.spans
        by_span: dict[int, int] = {}
        for node, bits in states.items():
            span = spans[node]
            by_span[span] = by_span[span] | bits if span in by_span else bits
        for span, bits in by_span.items():
            for row in self.space.rows_of(span):
                rows[row] |= bits
        return rows

    def touching(self, cells: Iterable[int]) -> States:
        """The states seen in which the body overlaps one of some cells."""
        space, columns = self.space, defaultdict[int, int](int)
        for row, bits in map(space.touch, cells):
            columns[row] |= bits
        by_span = dict.fromkeys(space.spans, 0)
        for span in by_span:
            for row in space.rows_of(span):
                by_span[span] |= columns[row]
        near = {node: bits for node in self.seen if (bits := by_span[space.spans[node]])}
        return _within(self.seen, near)

    def standing(self, cells: Iterable[int]) -> States:
        """The states seen in which the body stands, with its middle in one of some cells."""
        space, middles = self.space, defaultdict[int, int](int)
        for x, y, _ in (position(cell, space.terrain.size) for cell in cells):
            middles[y] |= self._middles(x)
        stands = {
            number: middles[row]
            for number, (_, row, phase) in enumerate(space.nodes)
            if row in middles and not (phase.aloft or phase.low)
        }
        return _within(self.seen, stands)

    def _middles(self, column: int) -> int:
        ruler = self.space.ruler
        return ruler.meeting(column * TILE, (column + 1) * TILE) | ruler.at(column * TILE)

    def cells_by_holdings(self, standing: bool) -> dict[Holdings, set[int]]:
        """Those for which `standing` or else `touching` would find a state."""
        space, rows = self.space, defaultdict[tuple[Holdings, int], int](int)
        for node, bits in self.seen.items():
            holdings, row, phase = space.nodes[node]
            stands = [] if phase.aloft or phase.low or not 0 <= row < space.height else [row]
            for each in stands if standing else space.rows_of(space.spans[node]):
                rows[holdings, each] |= bits
        across = range(space.width)
        columns = [
            self._middles(x) if standing else space.touch(space.cell(x, 0))[1] for x in across
        ]
        found = defaultdict[Holdings, set[int]](set)
        for (holdings, row), bits in rows.items():
            found[holdings].update(space.cell(x, row) for x in across if bits & columns[x])
        return found


def _within(seen: Mapping[int, int], states: States) -> States:
    return {node: both for node, bits in states.items() if (both := bits & seen.get(node, 0))}


class FullSweep(Sweep):
    """It keeps no time, and so can follow each floor and each flight to its end in one go.

    It runs in stages. Each but the last ends once it has seen more nodes than one of the `pauses`.
    """

    def __init__(
        self, space: Space, starts: Iterable[int], effort: Effort, pauses: Sequence[int] = ()
    ) -> None:
        super().__init__(space, starts, effort)
        self._limits, self._ranks = (*pauses, _MOST_NODES), cache(self._order)
        self._turns = count()  # For ties, as the numbers of nodes depend on earlier sweeps.
        self._queue = sorted((0, self._ranks(n), next(self._turns), n) for n in self._front)
        self._stages: list[tuple[int, list[int]]] = []  # How many nodes, and the x in each row.
        self.size_after(0)

    def size_after(self, stage: int) -> int:
        """Runs to the end of a stage, and gives the number of nodes seen by then."""
        while len(self._stages) <= stage:
            self._run(self._limits[len(self._stages)])
            self._stages.append((len(self.seen), self._by_row(self.seen, [0] * self.space.height)))
        return self._stages[stage][0]

    def _run(self, most_nodes: int) -> None:
        front, queue, order = self._front, self._queue, self._ranks
        while queue and len(self.seen) <= most_nodes and self._may_go_on(4):
            lap, rank, _, node = heapq.heappop(queue)
            fresh: States = defaultdict(int)
            self._step({node: self._along_floor(node, front.pop(node))}, fresh)
            for target, bits in fresh.items():
                if target not in front:
                    later = order(target)
                    heapq.heappush(queue, (lap + (later < rank), later, next(self._turns), target))
                front[target] |= bits

    def _order(self, node: int) -> tuple[int, ...]:
        """Nearly every step in the air leads to a node that is later in this order."""
        _, row, phase = self.space.nodes[node]
        if not (phase.aloft or phase.dashing):
            return ()
        return phase.air_jumps + phase.dashed, -phase.dashing, -phase.vy, -row, -phase.low

    def _along_floor(self, node: int, bits: int) -> int:
        for before, move, targets in (
            () if self.space.nodes[node].phase.aloft else self.space.exits_of(node)
        ):
            fresh = bits
            for after in (after for target, after in targets if target == node):
                while fresh := move(fresh & before) & after & ~self.seen[node]:
                    self.seen[node] |= fresh
                    bits |= fresh
        return bits

    def touches(self, cell: int, stage: int = -1) -> bool:
        row, bits = self.space.touch(cell)
        return bool(self._stages[stage][1][row] & bits)


class TimedSweep(Sweep):
    """A breadth-first search by frames, which goes only as far as it is asked to."""

    def __init__(self, space: Space, start: int, effort: Effort) -> None:
        super().__init__(space, [start], effort)
        self._snapshots, self._stride = [dict(self.seen)], 2  # Of `seen`, every so many frames.
        self._rows = [self._by_row(self.seen, [0] * space.height)]  # For each frame.
        self._touched: dict[int, int] = {}

    @property
    def frames(self) -> int:
        """Up to which it has searched."""
        return len(self._rows) - 1

    def advance(self) -> bool:
        """One more frame. False if there is nowhere new to go, or no effort left."""
        if self.is_complete or not self._may_go_on(len(self._front)):
            return False
        sources, self._front = self._front, {}
        self._step(sources, self._front)
        self._rows.append(self._by_row(self._front, self._rows[-1].copy()))
        if not self.frames % self._stride:
            self._snapshots.append(dict(self.seen))
        if len(self._snapshots) > _MOST_SNAPSHOTS:
            self._snapshots, self._stride = self._snapshots[::2], 2 * self._stride
        return True

    def seen_by(self, frame: int) -> States:
        number = -(-frame // self._stride)
        return self._snapshots[number] if number < len(self._snapshots) else self.seen

    def soonest(self, cell: int, up_to: int) -> int:
        """No input touches the cell on an earlier frame. NEVER if none does by frame `up_to`."""
        if (frame := self._touched.get(cell)) is not None:
            return frame if frame <= up_to else NEVER
        row, bits = self.space.touch(cell)
        while not self._rows[-1][row] & bits and self.frames < up_to:
            if not self.advance():
                return NEVER if self.is_complete else self.frames + 1
        if not self._rows[-1][row] & bits:
            return NEVER
        frame = bisect_left(self._rows, True, key=lambda rows: rows[row] & bits != 0)
        self._touched[cell] = frame
        return frame if frame <= up_to else NEVER
