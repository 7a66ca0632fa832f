"""The cheapest way over the land."""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from levelc.level.grid import Array
from levelc.level.selection import ONE
from levelc.space.columns import distances, local_mean

_DIAGONAL = 1414
_STEEPEST = 2  # Blocks, from one column to the next.
_HIGHEST_BANK = 6
_BLOCKED, _LAND, _ROAD, _WATER = range(4)


class Going(NamedTuple):
    """Costs are in thousandths. `spanned` columns are crossed in one straight run."""

    cost: Array
    heights: Array
    passable: Array
    paved: Array
    spanned: Array
    climb: int  # The cost of a step that rises a whole block. Half the rise costs a quarter.
    longest_span: int


def cheapest(going: Going, starts: Array, ends: Array) -> Array | None:
    """The x and z of each column on the way, each beside the last, from a start to an end."""
    if not starts.any() or not ends.any():
        return None
    row = starts.shape[1] + 2

    def listed(values: Array) -> list[int]:
        flat: list[int] = np.pad(values, 1).ravel().tolist()
        return flat

    land = np.where(going.paved, _ROAD, np.where(going.spanned, _WATER, _LAND))
    kinds = listed(np.where(going.passable | starts | ends, land, _BLOCKED))
    costs, heights, goal = listed(going.cost), listed(going.heights), listed(ends)
    slopes = listed(local_mean(going.heights * ONE, 2))
    # Never more than is left, so the first end that is reached is the cheapest.
    least = int(going.cost[going.passable | starts | ends].min())
    left = listed(distances(ends).astype(np.int64) * (least * 999 // ONE) // ONE)
    steps = [(step, 0, ONE) for step in (row, 1, -row, -1)]
    steps += [(dx, dz, _DIAGONAL) for dx in (row, -row) for dz in (1, -1)]

    spent = dict.fromkeys(np.flatnonzero(np.pad(starts, 1)).tolist(), 0)
    queue, before, done = [(left[cell], cell) for cell in spent], dict[int, int](), set[int]()
    heapq.heapify(queue)
    while queue:
        cell = heapq.heappop(queue)[1]
        if cell in done:
            continue
        if goal[cell]:
            return np.asarray(np.array([divmod(at, row) for at in _traced(cell, before, row)]) - 1)
        done.add(cell)
        kind, height, so_far = kinds[cell], heights[cell], spent[cell]
        for first, second, length in steps:
            onward = cell + first + second
            if onward in done or not (there := kinds[onward]):
                continue
            if second and not (
                there != _WATER and _BLOCKED < kinds[cell + first] < _WATER and kinds[cell + second]
            ):
                continue
            price = costs[onward] * length // ONE
            if there == _WATER:
                if kind == _ROAD and going.spanned[cell // row - 1, cell % row - 1]:
                    continue  # No bridge leaves the side of another.
                water = heights[onward]
                for _ in range(going.longest_span):
                    onward += first
                    price += costs[onward]
                    if kinds[onward] != _WATER:
                        break
                if (
                    kinds[onward] not in (_LAND, _ROAD)
                    or max(height, heights[onward]) > water + _HIGHEST_BANK
                ):
                    continue
                if going.spanned[onward // row - 1, onward % row - 1]:
                    continue
            elif there != _ROAD or kind != _ROAD:
                if abs(heights[onward] - height) > _STEEPEST:
                    continue
                rise = slopes[onward] - slopes[cell]
                price += going.climb * rise * rise // (length * ONE)
            if onward not in spent or so_far + price < spent[onward]:
                spent[onward], before[onward] = so_far + price, cell
                heapq.heappush(queue, (so_far + price + left[onward], onward))
    return None


def _traced(cell: int, before: dict[int, int], row: int) -> list[int]:
    """With the columns that a span or a diagonal step passes through, along x first."""
    ends = [cell]
    while ends[-1] in before:
        ends.append(before[ends[-1]])
    way = [ends.pop()]
    for end in reversed(ends):
        while way[-1] != end:
            rows = end // row - way[-1] // row
            way.append(
                way[-1] + (row * (1 if rows > 0 else -1) if rows else 1 if end > way[-1] else -1)
            )
    return way
