"""Wearing terrain down, by ground sliding and by running water. Heights are in millionths."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import local_mean
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.drainage import DIAGONAL, STRAIGHT, Drainage, drain
from levelc.algorithms.terrain.resize import softened, stretched
from levelc.base.dice import Dice

_SIDES = (
    (np.s_[1:, :], np.s_[:-1, :], STRAIGHT),
    (np.s_[:, 1:], np.s_[:, :-1], STRAIGHT),
    (np.s_[1:, 1:], np.s_[:-1, :-1], DIAGONAL),
    (np.s_[1:, :-1], np.s_[:-1, 1:], DIAGONAL),
)
# Slopes: below which a stream drops all its silt, at which silt rests, and beyond the edge.
_SLACK, _FAN, _OUTFALL = FINE // 20, FINE // 25, FINE // 10
_VALLEY = 8  # How many cells wide the valleys are that rain cuts in a grid.


class Weather(NamedTuple):
    """`slope` is the steepest that ground stands, and `silt` the thousandths that may settle."""

    storms: int
    size: int
    sea: int
    slope: int
    silt: int


def _slide(heights: Array, slope: int, loose: Array | None = None) -> Array:
    """What each cell gains in a step, as an eighth of each excess moves. Only `loose` may."""
    gain = np.zeros_like(heights)
    for here, there, weight in _SIDES:
        most = slope * STRAIGHT // weight
        moved = heights[here] - heights[there]
        moved -= moved.clip(-most, most)
        if loose is not None:
            np.clip(moved, -loose[there], loose[here], out=moved)
        moved += (moved < 0) * 7  # Toward 0, so that no direction is favoured.
        moved >>= 3
        gain[here] -= moved
        gain[there] += moved
    return gain


def crumbled(heights: Array, slope: int, steps: int) -> Array:
    """Ground that is steeper than `slope` slides to its neighbours. None is gained or lost."""
    for _ in range(steps):
        if not (gain := _slide(heights, slope)).any():
            break
        heights = heights + gain
    return heights


def _cut(heights: Array, streams: Drainage, area: Array, sea: int) -> Array:
    """By the stream power law: as the slope times the root of the area.

    Each cell is cut toward its receiver's new height, so that no step is too long to be stable.
    """
    step = np.abs(streams.receiver - np.arange(heights.size))
    weight = np.where((step == 1) | (step == heights.shape[1]), STRAIGHT, DIAGONAL)
    root = np.sqrt(np.minimum(area, 1600) << 16).astype(np.int64)  # IEEE's, the same everywhere.
    kept = (1024 << 12) // (1024 + (root - 128) * weight // 195)
    cut = np.maximum(heights.ravel(), sea)
    for cells, below in streams.upstream():
        old, low = cut[cells], cut[below]
        cut[cells] = np.minimum(old, low + ((old - low) * kept[cells] >> 12))
    return np.asarray(np.minimum(cut, heights.ravel()))


def _settled(load: Array, heights: Array, streams: Drainage, area: Array, cell: int) -> Array:
    """Where the load comes to rest: wherever a stream has more than its slope can carry."""
    capacity = np.maximum(heights - heights[streams.receiver] - _SLACK * cell, 0) * area
    laid, parts = np.zeros_like(load), area // 16 + 1
    for cells, below in streams.downstream():
        carried = load[cells]
        laid[cells] = np.clip(carried - capacity[cells] >> 2, 0, carried // parts[cells])
        np.add.at(load, below, carried - laid[cells])
    return laid


def _rained(heights: Array, weather: Weather, cell: int, dice: Dice) -> tuple[Array, Array]:
    """How much one storm takes from each cell, and how much silt it leaves there."""
    wider = np.pad(heights, 1, "edge") - _OUTFALL * cell  # So that valleys cut through the edge.
    wider[1:-1, 1:-1] = heights
    streams = drain(wider, weather.sea, dice)
    area = streams.area()
    cut = _cut(wider, streams, area, weather.sea)
    taken = wider.ravel() - cut
    laid = _settled(taken * weather.silt // ONE, cut, streams, area, cell)
    return taken.reshape(wider.shape)[1:-1, 1:-1], laid.reshape(wider.shape)[1:-1, 1:-1]


def _weathered(
    start: Array, silt: Array, weather: Weather, cell: int, dice: Dice
) -> tuple[Array, Array]:
    """The heights and their depth of silt after the storms, on a grid of cells that wide."""
    heights, sea, is_land = start, weather.sea, start >= weather.sea
    for _ in range(weather.storms):
        taken, laid = _rained(heights, weather, cell, dice)
        heights, silt = heights - taken + laid, np.maximum(silt - taken, 0) + laid
        for _ in range(5):  # Silt spreads into fans and valley floors.
            gain = _slide(heights, _FAN * cell, silt)
            heights, silt = heights + gain, silt + gain
        # Land rises as it is unloaded, which keeps its large shapes and sharpens its ridges.
        lost = local_mean(local_mean(start - heights, 6), 6)
        heights = heights + np.minimum(4 * lost // 5, (heights - sea) // 4).clip(0)
        heights = crumbled(heights, weather.slope * cell, 2)
        creep = np.where(silt > _SLACK * cell, 6, 1)
        heights = heights + (softened(heights) - heights) * creep // 10
        heights, silt = np.where(is_land, np.maximum(heights, sea), start), silt * is_land
    return heights, silt


def eroded(heights: Array, weather: Weather, dice: Dice) -> Array:
    """Coarse grids give the large valleys, and finer ones their branches. The coast stays put."""
    is_land, sea = heights >= weather.sea, weather.sea
    if not is_land.any():
        return heights
    shapes = [heights.shape]
    while _VALLEY << len(shapes) <= weather.size and min(shapes[-1]) >= _VALLEY:
        shapes.append(tuple((side + 1) // 2 for side in shapes[-1]))
    change = silt = np.zeros(shapes[-1], np.int64)
    for halvings, shape in reversed(list(enumerate(shapes))):
        base = stretched(heights, shape)
        start = np.where(base >= sea, np.maximum(base + stretched(change, shape), sea), base)
        worn, silt = _weathered(start, stretched(silt, shape), weather, 1 << halvings, dice)
        change = worn - base
    low, top = int(heights[is_land].min()), int(heights.max())
    if (risen := int(worn.max())) > top:  # No summit ends higher than the highest began.
        worn = np.minimum(worn, low + ((worn - low) * ((top - low << 20) // (risen - low)) >> 20))
    return worn
