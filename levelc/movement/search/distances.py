"""A sweep backward from a goal, which tells a search for real inputs which way to go."""

from __future__ import annotations

from collections import defaultdict

from levelc.algorithms.graphs import NEVER
from levelc.movement.search.sweep import Effort, States, Sweep

_MOST_BITS = 1 << 31  # In all the fronts. Beyond that, a wide level would run out of memory.


class Distances:
    """For the states that a sweep has seen, the fewest frames in which they may get to a goal.

    With a `deadline`, only for states that may be on a route that meets it.
    """

    def __init__(self, sweep: Sweep, goal: States, effort: Effort, deadline: int = NEVER) -> None:
        self._sweep, self.effort, self._deadline = sweep, effort, deadline
        self.front, self.frames, self._held = goal, 0, 0
        self.seen = defaultdict(int, goal)
        self._fronts = defaultdict(list, {node: [(0, bits)] for node, bits in goal.items()})

    def advance(self) -> bool:
        space, seen = self._sweep.space, self.seen
        self._held += len(self.front) * space.ruler.size
        is_spent = self.effort.left < 0 or self._held > _MOST_BITS
        if not self.front or self.frames == self._deadline or is_spent:
            return False
        self.frames += 1
        self.effort.left -= 2 * len(self.front) * space.ruler.weight
        allowed, entries = self._sweep.seen_by(self._deadline - self.frames), space.entries()
        earlier: States = {}
        for node, bits in self.front.items():
            for (back, after), sources in entries[node].items():
                if arrived := bits & after:
                    left = back(arrived)
                    for source, before in sources:
                        some = left if before < 0 else left & before
                        earlier[source] = earlier[source] | some if source in earlier else some
        front: States = {}
        self.front, fronts, frames = front, self._fronts, self.frames
        for node, bits in earlier.items():
            if bits := bits & allowed.get(node, 0):
                known = seen[node]
                if (more := bits | known) == known:
                    continue
                front[node] = fresh = more ^ known
                fronts[node].append((frames, fresh))
                seen[node] = more
        return True

    def covers(self, node: int) -> bool:
        return node in self._fronts

    def of(self, node: int, bit: int) -> int:
        if self.seen.get(node, 0) & bit:
            for frames, bits in self._fronts[node]:
                if bits & bit:
                    return frames
        return NEVER

    def room(self, node: int, number: int) -> tuple[int, int]:
        """How many bits in a row, below and above one, are no further from the goal."""
        near = 0
        for _, bits in self._fronts[node]:
            if (near := near | bits) >> number & 1:
                break
        above, below = ~near >> number, ~near & (1 << number) - 1
        return number - below.bit_length(), (above & -above).bit_length() - 2
