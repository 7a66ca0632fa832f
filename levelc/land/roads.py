"""The cheapest way over the land."""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from levelc.algorithms.columns import distances, local_mean
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array

_DIAGONAL = 1414
_STEEPEST = 2  # Blocks, from one column to the next.
_HIGHEST_BANK = 6
_BLOCKED, _LAND, _ROAD, _WATER, _BRIDGE = range(5)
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


def cheapest(going: RoadCosts, starts: Array, ends: Array) -> Array | None:
    """The x and z of each column on the way, each beside the last, from a start to an end.

    Turns are charged by the cheapest way into each column, so the result may not be the very best.
    """
    if not starts.any() or not ends.any():
        return None
    search = _RoadSearch(going, starts | ends, ends)
    end = search.run(np.flatnonzero(np.pad(starts, 1)).tolist())
    return None if end is None else np.array(search.way_to(end))


def _listed(values: Array) -> list[int]:
    """With a margin, so that no step leaves the list."""
    flat: list[int] = np.pad(values, 1).ravel().tolist()
    return flat


class _RoadSearch:
    """A*, over plain lists, which Python indexes faster than arrays."""

    def __init__(self, going: RoadCosts, allowed: Array, ends: Array) -> None:
        self.going, self.row = going, ends.shape[1] + 2
        allowed = allowed | going.passable
        self.kinds = _listed(allowed * (_LAND + going.paved + 2 * going.spanned))
        self.costs, self.heights = _listed(going.cost), _listed(going.heights)
        self.slopes, self.ends = _listed(local_mean(going.heights * ONE, 2)), _listed(ends)
        least = int(going.cost[allowed].min()) * 999 // ONE
        self.left = _listed(distances(ends).astype(np.int64) * least // ONE)
        self.before: dict[int, int] = {}
        # After each step, or none: the steps that may follow. A slant can't turn square.
        self.onward = [
            [
                (new, dx * self.row, dz, _DIAGONAL if dx and dz else ONE, _TURNS[turn])
                for new, (dx, dz) in enumerate(_STEPS)
                if (turn := min((new - old) % 8, (old - new) % 8) * (old < 8)) < 3 - old % 2
            ]
            for old in range(9)
        ]

    def run(self, starts: list[int]) -> int | None:
        kinds, costs, heights, slopes = self.kinds, self.costs, self.heights, self.slopes
        spent, done, climb = dict.fromkeys(starts, 0), set[int](), self.going.climb
        queue = sorted((self.left[cell], cell, len(_STEPS)) for cell in starts)
        while queue:
            _, cell, came = heapq.heappop(queue)
            if cell in done:
                continue
            if self.ends[cell]:
                return cell
            done.add(cell)
            for step, dx, dz, length, price in self.onward[came]:
                if (onward := cell + dx + dz) in done or not (there := kinds[onward]):
                    continue
                if length != ONE and not (kinds[cell + dx] in (_LAND, _ROAD) and kinds[cell + dz]):
                    continue
                price += costs[onward] * length // ONE
                if there == _WATER:
                    if length != ONE or not (crossing := self._crossing(cell, dx + dz)):
                        continue
                    onward, price = crossing[0], price + crossing[1]
                elif _LAND in (there, kinds[cell]):
                    if abs(heights[onward] - heights[cell]) > _STEEPEST:
                        continue
                    price += climb * (slopes[onward] - slopes[cell]) ** 2 // (length * ONE)
                if onward not in spent or spent[cell] + price < spent[onward]:
                    spent[onward], self.before[onward] = spent[cell] + price, cell
                    heapq.heappush(queue, (spent[onward] + self.left[onward], onward, step))
        return None

    def _crossing(self, bank: int, step: int) -> tuple[int, int] | None:
        """The far bank, and the cost past the first column. No bridge meets another."""
        cell, price = bank + step, 0
        for _ in range(self.going.longest_span):
            cell += step
            price += self.costs[cell]
            if self.kinds[cell] != _WATER:
                break
        banks = (bank, cell)
        is_low = max(self.heights[b] for b in banks) <= self.heights[bank + step] + _HIGHEST_BANK
        is_dry = all(self.kinds[b] in (_LAND, _ROAD) for b in banks)
        return (cell, price) if is_low and is_dry else None

    def way_to(self, end: int) -> list[tuple[int, int]]:
        """With the columns that a span or a slant passes through, along x first, and no loop."""
        turns = [end]
        while turns[-1] in self.before:
            turns.append(self.before[turns[-1]])
        way = [divmod(turns.pop(), self.row)]
        for x, z in (divmod(turn, self.row) for turn in reversed(turns)):
            while (at := way[-1]) != (x, z):
                dx, dz = (x > at[0]) - (x < at[0]), (z > at[1]) - (z < at[1])
                onward = (at[0] + dx, at[1] + dz * (not dx))
                way = way[: way.index(onward) + 1] if onward in way else [*way, onward]
        return [(x - 1, z - 1) for x, z in way]
