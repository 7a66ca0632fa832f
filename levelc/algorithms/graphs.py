"""Shortest paths, floods, connected pieces, spanning trees and flows. Costs are whole numbers."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar

import numpy as np

from levelc.algorithms.grid import Array, distinct, ranges

NEVER = 1 << 29  # The cost of getting to a node that no path leads to.
_NODES_AT_ONCE = 1 << 20  # Over all the searches that run side by side.

Node = TypeVar("Node", bound=Any)
Edge = TypeVar("Edge")
Exits: TypeAlias = Callable[[Node], Iterable[tuple[Node, int, Edge]]]  # Next node, cost and edge.


class Dijkstra(Generic[Node, Edge]):
    """Shortest paths, a node at a time.

    Of nodes that cost the same, the lowest is settled first. Of equal paths, the first found stays.
    """

    def __init__(self, starts: Mapping[Node, int]) -> None:
        self.costs = dict(starts)
        self.arrivals: dict[Node, tuple[Node, Edge]] = {}  # From which node, and by which edge.

    def settled(self, exits: Exits[Node, Edge]) -> Iterator[Node]:
        """Runs the search, and gives each node just before its exits are tried."""
        costs, arrivals = self.costs, self.arrivals
        queue = sorted((cost, node) for node, cost in costs.items())
        while queue:
            cost, node = heapq.heappop(queue)
            if cost == costs[node]:
                yield node
                for target, more, edge in exits(node):
                    total = cost + more
                    if (known := costs.get(target)) is None or total < known:
                        costs[target], arrivals[target] = total, (node, edge)
                        heapq.heappush(queue, (total, target))

    def finished(self, exits: Exits[Node, Edge]) -> Self:
        for _ in self.settled(exits):
            pass
        return self

    def back_from(self, node: Node) -> Iterator[tuple[Node, Edge, Node]]:
        """The path to a node, last step first, as (from, edge, to)."""
        while node in self.arrivals:
            before, edge = self.arrivals[node]
            yield before, edge, node
            node = before


class WeightedGraph:
    """Shortest paths between numbered nodes. The edges are arrays, in the order of their sources.

    It searches a whole front of nodes at a time, which pays where there are thousands.
    """

    def __init__(self, count: int, source: Array, target: Array, cost: Array) -> None:
        self.count, self.source, self.target, self.cost = count, source, target, cost
        self._exits = np.bincount(source, minlength=count)
        self._firsts = np.cumsum(self._exits) - self._exits
        self._hops, self._least = target - source, int(cost.min(initial=NEVER, where=cost > 0))

    @cached_property
    def all_pairs(self) -> Array:
        """By Floyd and Warshall's method. No two edges may join the same pair the same way."""
        costs = np.full((self.count, self.count), NEVER, np.int32)
        costs[self.source, self.target] = self.cost
        np.fill_diagonal(costs, 0)
        for via in range(self.count):
            np.minimum(costs, costs[:, via, None] + costs[via], out=costs)
        return costs

    def costs_from(self, starts: list[int]) -> Array:
        """A row for each start, with the cost of getting to each node."""
        most = max(1, _NODES_AT_ONCE // self.count)
        return np.vstack([self._sweep(starts[i : i + most]) for i in range(0, len(starts), most)])

    def _sweep(self, starts: list[int]) -> Array:
        costs = np.full(len(starts) * self.count, NEVER, np.int32)
        waiting = np.arange(len(starts)) * self.count + starts
        costs[waiting] = 0
        while len(waiting):
            # Only a free edge could improve on a cost within the cheapest edge of the lowest.
            known = costs.take(waiting)
            is_due = known < known.min() + self._least
            front = waiting[is_due]
            exits = self._exits.take(nodes := front % self.count)
            edges = ranges(self._firsts.take(nodes), exits)
            ends = front.repeat(exits) + self._hops.take(edges)
            arriving = known[is_due].repeat(exits) + self.cost.take(edges)
            cheaper = np.flatnonzero(arriving < costs.take(ends))
            np.minimum.at(costs, ends := ends.take(cheaper), arriving.take(cheaper))
            waiting = distinct(np.concatenate([waiting[~is_due], ends]))
        return costs.reshape(len(starts), -1)

    def arrivals(self, costs: Array) -> Array:
        """For a row of costs: the edge by which `Dijkstra` would arrive at each node, or -1."""
        tight = np.flatnonzero(costs[self.source] + self.cost == costs[self.target])
        tight = tight[np.argsort(costs[self.source[tight]], kind="stable")]
        reached, first = np.unique(self.target[tight], return_index=True)
        arrivals = np.full(self.count, -1)
        arrivals[reached] = tight[first]
        return arrivals


def flood(start: Node, exits: Callable[[Node], set[Node]]) -> dict[Node, Node]:
    """Each node that can be reached, with the one before it on a path of the fewest steps."""
    before, queue = {start: start}, [start]
    for node in queue:
        queue += (fresh := exits(node).difference(before))
        before |= dict.fromkeys(fresh, node)
    return before


def reachable_from(starts: Iterable[Node], exits: Callable[[Node], set[Node]]) -> set[Node]:
    queue = list(seen := set(starts))
    for node in queue:  # It grows meanwhile.
        queue += (fresh := exits(node) - seen)
        seen |= fresh
    return seen


def sinks(starts: Iterable[int], exits: Callable[[int], set[int]]) -> list[int]:
    """A node of each strongly connected component that the starts lead to and nothing leaves."""
    nodes, entries = reachable_from(starts, exits), defaultdict[int, set[int]](set)
    for node in nodes:
        for onward in exits(node):
            entries[onward].add(node)
    found = []
    while nodes:
        ahead = reachable_from([node := min(nodes)], exits)
        while ahead := ahead - (behind := reachable_from([node], entries.__getitem__)):
            ahead = reachable_from([node := min(ahead)], exits)
        found.append(node)
        nodes -= behind
    return found


def disjoint_paths(exits: dict[int, set[int]], start: int, end: int, most: int) -> int:
    """How many paths share no edge, up to `most`. The edges that they take are turned round."""
    for found in range(most):
        if (node := end) not in (before := flood(start, exits.__getitem__)):
            return found
        while node != start:
            exits[before[node]].remove(node)
            exits[node].add(before[node])
            node = before[node]
    return most


def roots(parent: Array) -> Array:
    """For each node of a forest, the root of its tree. A root is its own parent."""
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return parent


def components(count: int, first: Array, second: Array) -> Array:
    """For each of `count` nodes, the lowest node that the given pairs join it to."""
    root = np.arange(count)
    while True:
        left, right = root[first], root[second]
        differ = left != right
        if not differ.any():
            return root
        first, second, left, right = first[differ], second[differ], left[differ], right[differ]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        root = roots(root)


def spanning_tree(count: int, first: Array, second: Array) -> Array:
    """The edges of the least spanning tree, by Borůvka's method. They are given lightest first."""
    edges, kept = np.arange(len(first)), np.zeros(len(first), bool)
    while len(edges):
        lightest = np.full(count, len(edges))
        for end in (first, second):
            np.minimum.at(lightest, end, np.arange(len(edges)))
        parts = np.flatnonzero(lightest < len(edges))
        taken, parent = lightest[parts], np.arange(count)
        kept[edges[taken]] = True
        parent[parts] = first[taken] + second[taken] - parts
        leaders = parts[(parent[parent[parts]] == parts) & (parts < parent[parts])]
        parent[leaders] = leaders
        parent = roots(parent)
        first, second = parent[first], parent[second]
        apart = first != second
        edges, first, second = edges[apart], first[apart], second[apart]
    return np.flatnonzero(kept)
