"""Rivers, and the channels that let them out of pits. Heights are in millionths."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import HEADINGS, labels, moved
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.drainage import Drainage, drain
from levelc.base.dice import Dice

_BANK = FINE // 2  # The most that a river widens uphill, in a step.


def streams_of(heights: Array, sea: int) -> Drainage:
    """The same for every function that asks, so that their answers agree."""
    return drain(heights, sea, Dice(b"streams"))


def drained(heights: Array, sea: int) -> Array:
    """With channels cut through the rims of pits. They fall by a thousandth at each step."""
    streams, cut = streams_of(heights, sea), heights.flatten()
    is_land = cut >= sea
    for cells, below in streams.downstream():
        np.minimum.at(cut, below, cut[cells] - ONE)
    # No land sinks under the sea, so what is too near its level rises instead.
    cut = np.where(is_land, np.maximum(cut, sea), heights.ravel())
    for cells, below in streams.upstream():
        cut[cells] = np.maximum(cut[cells], cut[below] + ONE)
    return cut.reshape(heights.shape)


def _corners(streams: Drainage, cells: Array, level: Array, depth: int) -> Array:
    """A cell to join the sides of each diagonal step: the lower of those that it can drain."""
    below = streams.receiver[cells]
    first = cells // depth * depth + below % depth
    second = cells + below - first
    is_diagonal = (first != cells) & (first != below)
    low, high = np.where(level[first] <= level[second], (first, second), (second, first))
    corner = np.where(level[low] >= level[below], low, high)
    return np.asarray(corner[is_diagonal & (level[corner] >= level[below])])


def rivers(heights: Array, sea: int, least: int, widest: int) -> Array:
    """Where `least` cells drain, with the lakes on the way. Its width goes by the root of that.

    From each of its cells, there is a way to an outlet over others on which water never rises.
    """
    streams = streams_of(heights, sea)
    area, level = streams.area(), streams.filled(heights)
    is_land = heights >= sea
    course = np.flatnonzero((area >= least) & is_land.ravel())
    # A cell wider on each side for every threefold rise in the root of the area.
    reach = np.zeros(heights.size, np.int64)
    reach[_corners(streams, course, level, heights.shape[1])] = 1
    root = np.sqrt(area[course] // least).astype(np.int64)
    reach[course] = np.minimum(root // 3, (widest - 1) // 2) + 1
    reach, level = reach.reshape(heights.shape), level.reshape(heights.shape)
    for _ in range(int(reach.max()) - 1):
        for dx, dz in HEADINGS:
            rise = level - moved(level, dx, dz, None)
            reach = np.maximum(reach, (moved(reach, dx, dz) - 1) * (rise >= 0) * (rise <= _BANK))
    is_river, lakes = (reach > 0) & is_land, labels(level > heights)
    return np.asarray(is_river | (np.isin(lakes, lakes[is_river]) & (lakes >= 0)))
