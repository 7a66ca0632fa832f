"""A sweep backward from a goal, which tells a search for real inputs which way to go."""

from __future__ import annotations

from collections import defaultdict

from levelc.algorithms.graphs import NEVER
from levelc.movement.search.sweep import Effort, States, Sweep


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
            for source, before, (least, most), after in sweep.space.entries[node]:
                if source in allowed and (arrived := bits & after):
                    left = mover(-most, -least)(arrived)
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
