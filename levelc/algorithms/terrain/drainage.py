"""Where water runs: each cell's way to the sea or the edge, through any pits on the way."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import AROUND
from levelc.algorithms.graphs import roots, spanning_tree
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice

STRAIGHT, DIAGONAL = 99, 70  # Weights of a drop, by one over the length of its step.


class Drainage(NamedTuple):
    """Cells go by their flat numbers. An outlet is its own `receiver`.

    `waves` has all other cells, by their number of steps from an outlet.
    """

    receiver: Array
    waves: list[Array]

    def upstream(self) -> Iterator[tuple[Array, Array]]:
        """Cells and their receivers, each after all that it drains to."""
        return ((cells, self.receiver[cells]) for cells in self.waves)

    def downstream(self) -> Iterator[tuple[Array, Array]]:
        return ((cells, self.receiver[cells]) for cells in reversed(self.waves))

    def area(self) -> Array:
        """How many cells drain through each, with itself."""
        area = np.ones(len(self.receiver), np.int64)
        for cells, below in self.downstream():
            np.add.at(area, below, area[cells])
        return area

    def filled(self, heights: Array) -> Array:
        """With each pit filled to where it spills."""
        level = heights.flatten()
        for cells, below in self.upstream():
            level[cells] = np.maximum(level[cells], level[below])
        return level


def _steepest(heights: Array, dice: Dice | None) -> Array:
    """Each inner cell's neighbour of steepest descent. A pit, and the edge, have themselves."""
    width, depth = heights.shape
    receiver = np.arange(heights.size).reshape(width, depth)
    inner = heights[1:-1, 1:-1]
    best = np.full(inner.shape, len(AROUND))
    rolls = dice.many_below(1 << 31, inner.size).reshape(inner.shape) if dice else None
    for way, (dx, dz) in enumerate(AROUND):
        drop = inner - heights[1 + dx : width - 1 + dx, 1 + dz : depth - 1 + dz]
        drop *= DIAGONAL if dx and dz else STRAIGHT
        if rolls is not None:
            drop *= 4 + (rolls >> 3 * way & 7)
        np.maximum(best, drop << 4 | way, out=best)
    steps = np.array([dx * depth + dz for dx, dz in AROUND] + [0])
    receiver[1:-1, 1:-1] += steps[best & 15]
    return receiver.ravel()


def _spills(heights: Array, basin: Array) -> tuple[Array, Array]:
    """For each basin but the outlets', 0: its cell at the pass that it spills by, and the next."""
    width, depth = heights.shape
    numbers, grid = np.arange(heights.size).reshape(width, depth), basin.reshape(width, depth)
    pairs = []
    for dx, dz in ((1, 0), (0, 1), (1, 1), (1, -1)):
        here = np.s_[: width - dx, max(0, -dz) : depth - max(0, dz)]
        there = np.s_[dx:, max(0, dz) : depth - max(0, -dz)]
        cells = numbers[here][grid[here] != grid[there]]
        pairs.append(np.stack([cells, cells + dx * depth + dz]))
    ends = np.concatenate(pairs, axis=1)
    ends = ends[:, np.argsort(heights.ravel()[ends].max(axis=0), kind="stable")]
    count = int(basin.max()) + 1
    ends = ends[:, spanning_tree(count, *basin[ends])]
    # Take leaves off the tree until only the outlets are left. A leaf spills by its last edge.
    sides, edges = basin[ends], np.arange(count - 1)
    degree, last = np.bincount(sides.ravel()), np.zeros(count, np.int64)
    np.add.at(last, sides.ravel(), np.tile(edges, 2))
    degree[0], is_turned = -1, np.zeros(count - 1, bool)
    leaves = np.flatnonzero(degree == 1)
    while len(leaves):
        edge = last[leaves]
        is_turned[edge] = sides[1, edge] == leaves
        parents = sides[0, edge] + sides[1, edge] - leaves
        np.subtract.at(last, parents, edge)
        np.subtract.at(degree, parents, 1)
        leaves = np.unique(parents[degree[parents] == 1])
    inside, outside = np.where(is_turned, ends[::-1], ends)
    return inside, outside


def _waves(receiver: Array) -> list[Array]:
    steps, further = (receiver != np.arange(len(receiver))).astype(np.int32), receiver
    while (more := steps[further]).any():
        steps += more
        further = further[further]
    order = np.argsort(steps.astype(np.min_scalar_type(steps.max())), kind="stable")
    return [order[start:end] for start, end in pairwise(np.bincount(steps).cumsum().tolist())]


def drain(heights: Array, sea: int, dice: Dice | None = None) -> Drainage:
    """Outlets are the edge and all below `sea`. With dice, water wanders as it descends."""
    is_outlet = np.ones(heights.shape, bool)
    is_outlet[1:-1, 1:-1] = heights[1:-1, 1:-1] < sea
    own = np.arange(heights.size)
    if is_outlet.all():
        return Drainage(own, [])
    # Ties are broken at random, or water would cross level ground in straight lines.
    ranked = heights << 6 | Dice(b"ties").many_below(64, heights.size).reshape(heights.shape)
    receiver = np.where(is_outlet.ravel(), own, _steepest(ranked, dice))
    is_pit = (receiver == own) & ~is_outlet.ravel()
    if is_pit.any():
        cells, onward = _spills(ranked, (is_pit.cumsum() * is_pit)[roots(receiver)])
        while len(cells):  # Turn round the way from each pass down to its pit.
            below = receiver[cells]
            receiver[cells] = onward
            cells, onward = below[below != cells], cells[below != cells]
    return Drainage(receiver, _waves(receiver))
