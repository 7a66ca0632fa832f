"""Everywhere that a body may get to, and how soon, whatever its inputs."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import position
from levelc.movement.physics import TILE
from levelc.movement.search.space import Space

States: TypeAlias = dict[int, int]  # For each node, a set of x.
_MOST_NODES = 60_000  # About 200 MB.
_MOST_SNAPSHOTS = 32


class Effort:
    """Work is counted, never timed, so a search gives up at the same point on every machine."""

    def __init__(self, visits: int) -> None:
        self.left = visits


class Sweep:
    """A breadth-first search. If it is `timed`, each call of `advance` is one frame.

    Otherwise it runs the length of each floor before it leaves any, which is far less work.
    """

    def __init__(self, space: Space, starts: Iterable[int], timed: bool, effort: Effort) -> None:
        self.space, self._timed, self._effort = space, timed, effort
        self.seen: States = defaultdict(int)
        for node, bit in (space.at_rest(cell, timed) for cell in starts):
            self.seen[node] |= bit
        self._front, self._standing = dict(self.seen), defaultdict[int, int](int)
        self._snapshots, self._stride = [dict(self.seen)], 2  # Of `seen`, every so many frames.
        self._rows = [[0] * space.height]  # For each frame, the x seen so far in each row.
        self._record(self._front)

    @property
    def frames(self) -> int:
        """Up to which it has searched."""
        return len(self._rows) - 1

    @property
    def is_complete(self) -> bool:
        return not (self._front or self._standing)

    @property
    def is_banded(self) -> bool:
        """Whether finer bands might show less."""
        return any(self.space.nodes[node].phase.banded for node in self.seen)

    def advance(self) -> bool:
        """False if there is nowhere new to go, or no effort left."""
        space, seen, exits = self.space, self.seen, self.space.exits
        if self.is_complete or self._effort.left < 0 or len(seen) > _MOST_NODES:
            return False
        self._effort.left -= (len(self._front) + 8 * len(self._standing)) * space.ruler.weight
        front: States = defaultdict(int)
        for node, bits in (self._front or self._along_floors()).items():
            for before, move, targets in exits[node] or space.exits_of(node):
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
                            front[target] |= more ^ known
        self._front = front
        if self._timed:
            self._next_frame()
        self._record(front)
        for node in [] if self._timed else [n for n in front if not space.nodes[n].phase.aloft]:
            self._standing[node] |= front.pop(node)
        return True

    def _next_frame(self) -> None:
        self._rows.append(self._rows[-1].copy())
        if not self.frames % self._stride:
            self._snapshots.append(dict(self.seen))
        if len(self._snapshots) > _MOST_SNAPSHOTS:
            self._snapshots, self._stride = self._snapshots[::2], 2 * self._stride

    def seen_by(self, frame: int) -> States:
        """All that may be reached by a frame, and a little more."""
        number = -(-frame // self._stride)
        return self._snapshots[number] if number < len(self._snapshots) else self.seen

    def _along_floors(self) -> States:
        standing, self._standing = self._standing, defaultdict(int)
        for node, bits in standing.items():
            for before, move, targets in self.space.exits_of(node):
                fresh = bits
                for after in (after for target, after in targets if target == node):
                    while fresh := move(fresh & before) & after & ~self.seen[node]:
                        self.seen[node] |= fresh
                        standing[node] |= fresh
        self._record(standing)
        return standing

    def _record(self, front: States) -> None:
        spans, by_span, rows = self.space.spans, defaultdict[int, int](int), self._rows[-1]
        for node, bits in front.items():
            by_span[spans[node]] |= bits
        for span, bits in by_span.items():
            for row in self.space.rows_of(span):
                rows[row] |= bits

    def finished(self) -> Sweep:
        while self.advance():
            pass
        return self

    def touches(self, cell: int) -> bool:
        """Whether it has been seen to, so far."""
        row, bits = self.space.touch(cell)
        return bool(self._rows[-1][row] & bits)

    def soonest(self, cell: int, up_to: int) -> int:
        """No input touches the cell on an earlier frame. NEVER if none does by frame `up_to`."""
        row, bits = self.space.touch(cell)
        while not self._rows[-1][row] & bits and self.frames < up_to:
            if not self.advance():
                return NEVER if self.is_complete else self.frames + 1
        frame = bisect_left(self._rows, True, key=lambda rows: rows[row] & bits != 0)
        return frame if frame <= min(up_to, self.frames) else NEVER

    def touching(self, cells: Iterable[int]) -> States:
        """The states seen in which the body overlaps one of some cells."""
        space, columns = self.space, defaultdict[int, int](int)
        for row, bits in map(space.touch, cells):
            columns[row] |= bits
        by_span = dict.fromkeys(space.spans, 0)
        for span in by_span:
            for row in space.rows_of(span):
                by_span[span] |= columns[row]
        return _within(self.seen, {node: by_span[space.spans[node]] for node in self.seen})

    def standing(self, cells: Iterable[int]) -> States:
        """The states seen in which the body stands, with its middle in one of some cells."""
        space, middles = self.space, defaultdict[int, int](int)
        for x, y, _ in (position(cell, space.terrain.size) for cell in cells):
            middles[y] |= space.ruler.meeting(x * TILE, (x + 1) * TILE) | space.ruler.at(x * TILE)
        stands = {
            number: middles[row]
            for number, (_, row, phase) in enumerate(space.nodes)
            if not (phase.aloft or phase.low)
        }
        return _within(self.seen, stands)


def _within(seen: Mapping[int, int], states: States) -> States:
    return {node: both for node, bits in states.items() if (both := bits & seen.get(node, 0))}


class Distances:
    """For the states that a sweep has seen, the fewest frames in which they may get to a goal.

    With a `deadline`, only for states that may be on a route that meets it.
    """

    def __init__(self, sweep: Sweep, goal: States, effort: Effort, deadline: int = NEVER) -> None:
        self._sweep, self.effort, self._deadline = sweep, effort, deadline
        self.front, self.frames = goal, 0
        self.seen = defaultdict(int, goal)
        self._fronts = defaultdict(list, {node: [(0, bits)] for node, bits in goal.items()})

    def advance(self) -> bool:
        sweep, seen, mover = self._sweep, self.seen, self._sweep.space.ruler.mover
        if not self.front or self.frames == self._deadline or self.effort.left < 0:
            return False
        self.frames += 1
        self.effort.left -= 2 * len(self.front) * sweep.space.ruler.weight
        allowed = sweep.seen_by(self._deadline - self.frames)
        front: States = defaultdict(int)
        for node, bits in self.front.items():
            for source, (_, step, before, after, _) in sweep.space.entries[node]:
                if source in allowed and (arrived := bits & after):
                    left = mover(-step.across[1], -step.across[0])(arrived)
                    if fresh := left & before & allowed[source] & ~seen[source]:
                        seen[source] |= fresh
                        front[source] |= fresh
        for node, bits in front.items():
            self._fronts[node].append((self.frames, bits))
        self.front = front
        return True

    def covers(self, node: int) -> bool:
        return node in self._fronts

    def of(self, node: int, bit: int) -> int:
        if self.seen.get(node, 0) & bit:
            for frames, bits in self._fronts[node]:
                if bits & bit:
                    return frames
        return NEVER
