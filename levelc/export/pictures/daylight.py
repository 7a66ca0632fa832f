"""Sunlight on heights. Arrays are [row, column] with north at the top, and heights are in cells."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array

_PENUMBRA = 0.16  # The sun's width, as a share of its slope.
_HOLLOW_RADII = (2, 7, 24)


class Sun(NamedTuple):
    """The direction to the sun."""

    east: float
    south: float
    up: float

    @classmethod
    def at(cls, bearing: float, height: float) -> Sun:
        """From degrees. It is rounded, as the last bits of a sine differ between machines."""
        turn, rise = math.radians(bearing), math.radians(height)
        parts = math.sin(turn) * math.cos(rise), -math.cos(turn) * math.cos(rise), math.sin(rise)
        return cls(*(round(part, 4) for part in parts))


def enlarged(values: Array, times: int) -> Array:
    """With smooth curves through the middles of the cells (Catmull and Rom's)."""
    if times == 1:
        return values
    place = (np.arange(times, dtype=np.float32) + 0.5) / times - 0.5
    for _ in range(2):
        values = values.T
        wider, count = np.pad(values, ((2, 2), (0, 0)), "edge"), len(values)
        found = np.empty((count, times, values.shape[1]), np.float32)
        for step, offset in enumerate(place.tolist()):
            first, t = int(offset >= 0), offset % 1
            a, b, c, d = (wider[first + n : first + n + count] for n in range(4))
            bend = (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)) * t
            found[:, step] = b + (c - a + bend) * (t / 2)
        values = found.reshape(count * times, -1)
    return values


def slopes(heights: Array) -> tuple[Array, Array]:
    """The rise for each step south, and for each step east."""
    south, east = (
        np.gradient(heights, axis=axis) if heights.shape[axis] > 1 else np.zeros_like(heights)
        for axis in range(2)
    )
    return south, east


def facing(south: Array, east: Array, sun: Sun) -> Array:
    """The cosine between the ground's normal and the sun."""
    lengths = np.sqrt(1 + south * south + east * east)
    return np.asarray((sun.up - south * sun.south - east * sun.east) / lengths)


def sunlit(heights: Array, sun: Sun) -> Array:
    """The share of the sun that each cell sees. Shadows are swept from row to row."""
    if abs(sun.east) > abs(sun.south):
        return sunlit(heights.T, Sun(sun.south, sun.east, sun.up)).T
    if sun.south > 0:
        return sunlit(heights[::-1], sun._replace(south=-sun.south))[::-1]
    if sun.east > 0:
        return sunlit(heights[:, ::-1], sun._replace(east=-sun.east))[:, ::-1]
    if sun.south == 0:
        return np.ones_like(heights)
    drift, drop = sun.east / sun.south, sun.up / -sun.south
    drops = np.array([[1 - _PENUMBRA], [1 + _PENUMBRA]], np.float32) * drop
    # How high the shadows of the sun's lower and upper edges reach.
    reach = np.empty((len(heights), 2, heights.shape[1]), np.float32)
    reach[0] = heights[0]
    for row in range(1, len(heights)):
        before, here = reach[row - 1], reach[row]
        np.subtract(before, drops, out=here)
        here[:, 1:] += (before[:, :-1] - before[:, 1:]) * drift
        np.maximum(here, heights[row], out=here)
    low, high = reach[:, 0] - heights, reach[:, 1] - heights
    return np.asarray(1 - np.minimum(1, low / (low - high + 0.3)))


def _blurred(values: Array, radius: int) -> Array:
    for _ in range(2):
        sums = np.pad(values, ((0, 0), (radius + 1, radius)), "edge").cumsum(1, np.float64)
        values = (sums[:, 2 * radius + 1 :] - sums[:, : -2 * radius - 1]).astype(np.float32).T
        values /= 2 * radius + 1
    return values


def openness(heights: Array) -> Array:
    """How much sky a cell sees: 1 on a plain, less in a hollow, and a little more on a crest."""
    sunk, around = np.zeros_like(heights), heights
    for radius in _HOLLOW_RADII:
        around = _blurred(around, radius)
        sunk += ((around - heights) / radius).clip(-0.12, 0.6)
    return np.asarray(1 - 0.42 * sunk)
