"""The cheapest walks over some columns, by straight and diagonal steps that cut no corner."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import AROUND, moved
from levelc.algorithms.graphs import NEVER, WeightedGraph
from levelc.algorithms.grid import Array

_STRAIGHT, _DIAGONAL = 5, 7


def trails(passable: Array, cost: Array, ends: Array, goal: Array | None = None) -> Array:
    """The columns of a walk between each two of `ends` that have one. Costs are 2 or more.

    With a `goal`, each end has one walk instead, to the nearest of those columns.
    Walks from one end make their columns half as dear for the next, so that they merge.
    """
    depth, found = passable.shape[1], np.zeros(passable.size, bool)
    hops, starts = np.array([dx * depth + dz for dx, dz in AROUND]), (ends @ (depth, 1)).tolist()
    free = [
        passable & moved(passable, dx, 0) & moved(passable, 0, dz) & moved(passable, dx, dz)
        for dx, dz in AROUND
    ]
    source, step = np.nonzero(np.stack(free, axis=-1).reshape(-1, len(AROUND)))
    target, lengths = source + hops[step], np.where(step < 4, _STRAIGHT, _DIAGONAL)
    prices = np.zeros((passable.size, len(AROUND)), np.int32)  # Of each step, or 0 if it is barred.
    for number, start in enumerate(starts[: len(starts) - (goal is None)] if len(source) else ()):
        now = cost.ravel() >> found
        prices[source, step] = costs = (now[source] + now[target]) * lengths
        (left,) = WeightedGraph(passable.size, source, target, costs).costs_from([start])
        nearest = (
            []
            if goal is None or not goal.any()
            else [np.where(goal.ravel(), left, NEVER + 1).argmin()]
        )
        for at in starts[number + 1 :] if goal is None else map(int, nearest):
            while 0 < left[at] < NEVER:
                found[at] = found[start] = True
                totals = left.take(at + hops, mode="clip") + prices[at]
                at += int(hops[((prices[at] > 0) & (totals == left[at])).argmax()])
    return found.reshape(passable.shape)
