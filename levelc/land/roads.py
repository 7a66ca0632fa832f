"""The cheapest way over the land."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import distances, local_mean
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import Dijkstra
from levelc.algorithms.grid import Array

_DIAGONAL = 1414
_STEEPEST = 2  # Blocks, from one column to the next.
_HIGHEST_BANK = 6
_BLOCKED, _LAND, _ROAD, _WATER, _BRIDGE = range(5)
_DRY = (_LAND, _ROAD)
_STEPS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_TURNS = (0, 400, 3000)  # What it costs to turn by so many eighths.


class RoadCosts(NamedTuple):
    """Costs are in thousandths. `spanned` columns are crossed in one straight run."""

    cost: Array
    heights: Array
    passable: Array
    paved: Array
    spanned: Array
    climb: int  # The cost of a step that rises a whole block. Half the rise costs a quarter.
    longest_span: int


def cheapest(prices: RoadCosts, starts: Array, ends: Array) -> Array | None:
    """The x and z of each column on the way, each beside the last, from a start to an end.

    Turns are charged by the cheapest way into each column, so the result may not be the very best.
    """
    if not starts.any() or not ends.any():
        return None
    search = _RoadSearch(prices, starts, ends)
    end = next((cell for cell in search.paths.settled(search.exits) if search.ends[cell]), None)
    return None if end is None else np.array(search.way_to(end))


def _flat(values: Array) -> memoryview:
    """With a margin, so that no step leads outside."""
    return np.pad(values, 1).ravel().data


class _RoadSearch:
    """A*, over memory views, which are quicker to index than arrays and to make than lists."""

    def __init__(self, prices: RoadCosts, starts: Array, ends: Array) -> None:
        self.prices, self.row = prices, ends.shape[1] + 2
        allowed = starts | ends | prices.passable
        self.kinds = _flat(allowed * (_LAND + prices.paved + 2 * prices.spanned))
        self.costs, self.heights = _flat(prices.cost), _flat(prices.heights)
        self.slopes, self.ends = _flat(local_mean(prices.heights * ONE, 2)), _flat(ends)
        least = int(prices.cost[allowed].min()) * 999 // ONE
        self.left = _flat(distances(ends).astype(np.int64) * least // ONE)
        first = {cell: self.left[cell] for cell in np.flatnonzero(np.pad(starts, 1)).tolist()}
        self.paths = Dijkstra[int, int](first)
        self.untried = self.kinds.tolist()  # A column is blocked here once it is settled.
        # After each step, or none: the steps that may follow. A slant can't turn square.
        self.onward = [
            [
                (new, dx * self.row, dz, _DIAGONAL if dx and dz else ONE, _TURNS[turn])
                for new, (dx, dz) in enumerate(_STEPS)
                if (turn := min((new - old) % 8, (old - new) % 8) * (old < 8)) < 3 - old % 2
            ]
            for old in range(9)
        ]

    def exits(self, cell: int) -> Iterator[tuple[int, int, int]]:
        """Each price includes the change in the estimate of what is left, which makes this A*."""
        kinds, costs, heights, slopes = self.kinds, self.costs, self.heights, self.slopes
        left, untried, climb = self.left, self.untried, self.prices.climb
        if not untried[cell]:
            return
        untried[cell] = _BLOCKED
        came = arrival[1] if (arrival := self.paths.arrivals.get(cell)) else -1
        for step, dx, dz, length, price in self.onward[came]:
            if not (there := untried[onward := cell + dx + dz]):
                continue
            if length != ONE and not (kinds[cell + dx] in _DRY and kinds[cell + dz]):
                continue
            price += costs[onward] * length // ONE
            if there == _WATER:
                if length != ONE or not (crossing := self._crossing(cell, dx + dz)):
                    continue
                onward, price = crossing[0], price + crossing[1]
            elif there == _LAND or kinds[cell] == _LAND:
                if not -_STEEPEST <= heights[onward] - heights[cell] <= _STEEPEST:
                    continue
                rise = slopes[onward] - slopes[cell]
                price += climb * rise * rise // (length * ONE)
            yield onward, price + left[onward] - left[cell], step

    def _crossing(self, bank: int, step: int) -> tuple[int, int] | None:
        """The far bank, and the cost past the first column. No bridge meets another."""
        cell, price = bank + step, 0
        for _ in range(self.prices.longest_span):
            cell += step
            price += self.costs[cell]
            if self.kinds[cell] != _WATER:
                break
        banks = (bank, cell)
        is_low = max(self.heights[b] for b in banks) <= self.heights[bank + step] + _HIGHEST_BANK
        is_dry = all(self.kinds[b] in _DRY for b in banks)
        return (cell, price) if is_low and is_dry else None

    def way_to(self, end: int) -> list[tuple[int, int]]:
        """With the columns that a span or a slant passes through, along x first, and no loop."""
        turns = [end, *(before for before, _, _ in self.paths.back_from(end))]
        way = [divmod(turns.pop(), self.row)]
        for x, z in (divmod(turn, self.row) for turn in reversed(turns)):
            while (at := way[-1]) != (x, z):
                dx, dz = (x > at[0]) - (x < at[0]), (z > at[1]) - (z < at[1])
                onward = (at[0] + dx, at[1] + dz * (not dx))
                way = way[: way.index(onward) + 1] if onward in way else [*way, onward]
        return [(x - 1, z - 1) for x, z in way]
