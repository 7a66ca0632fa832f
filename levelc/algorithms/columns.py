"""Arrays of columns, indexed [x, z]: distances, sums over boxes, and connected pieces."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, components

FAR = 256  # Distances stop here, which keeps the work in proportion to the area.
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # East, south, west and north: each turns right.


def moved(values: Array, dx: int, dz: int, outside: int | None = 0) -> Array:
    """For each column, the value at that offset from it. With None, the edge carries on."""
    reach, (width, depth) = max(abs(dx), abs(dz)), values.shape
    wider = (
        np.pad(values, reach, mode="edge")
        if outside is None
        else np.pad(values, reach, constant_values=outside)
    )
    return wider[reach + dx : reach + dx + width, reach + dz : reach + dz + depth]


def grown(present: Array, steps: int = 1) -> Array:
    """With the columns that are within so many steps along x and z."""
    for _ in range(steps):
        wider = present.copy()
        wider[1:] |= present[:-1]
        wider[:-1] |= present[1:]
        wider[:, 1:] |= present[:, :-1]
        wider[:, :-1] |= present[:, 1:]
        present = wider
    return present


def distances(present: Array) -> Array:
    """To the nearest present column, in a straight line and in thousandths."""
    return _distances(np.packbits(present).tobytes(), *present.shape)


@lru_cache(maxsize=24)
def _distances(packed: bytes, width: int, depth: int) -> Array:
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=width * depth)
    present, z = bits.reshape(width, depth).astype(bool), np.arange(depth, dtype=np.int32)
    before = z - np.maximum.accumulate(np.where(present, z, -FAR), axis=1)
    after = np.minimum.accumulate(np.where(present, z, depth + FAR)[:, ::-1], axis=1)[:, ::-1] - z
    along = np.minimum(before, after) ** 2
    squares = np.full((width, depth), FAR**2, np.int32)
    across = np.arange(-FAR, FAR + 1, dtype=np.int32)[:, None] ** 2
    for x in np.flatnonzero(present.any(axis=1)).tolist():
        low, high = max(0, x - FAR), min(width, x + FAR + 1)
        reached = across[low - x + FAR : high - x + FAR] + along[x]
        np.minimum(squares[low:high], reached, out=squares[low:high])
    found: Array = np.sqrt(squares * float(ONE**2)).astype(np.int32)
    found.flags.writeable = False
    return found


def box_sums(values: Array, width: int, depth: int) -> Array:
    """The sum over each box that fits, indexed by its lowest corner."""
    totals = np.pad(values.astype(np.int64).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    rows = totals[width:] - totals[:-width]
    sums: Array = rows[:, depth:] - rows[:, :-depth]
    return sums


def box_highest(values: Array, width: int, depth: int) -> Array:
    """The same for the highest value."""
    for length in (width, depth):
        values = np.max(np.moveaxis(sliding_window_view(values, length, axis=0), 2, 0), axis=0)
        values = np.ascontiguousarray(values.T)
    return values


def local_mean(values: Array, radius: int) -> Array:
    """Over the square round each column, as far as it lies in the array. It rounds down."""
    radius = min(radius, max(values.shape))
    counts = [
        np.minimum(np.arange(n) + radius + 1, n) - np.maximum(np.arange(n) - radius, 0)
        for n in values.shape
    ]
    means: Array = count_near(values, radius) // np.outer(*counts)
    return means


def labels(present: Array, heights: Array | None = None) -> Array:
    """Each present column's piece, named by its first column, and elsewhere -1.

    Given `heights`, a step of more than one block parts two pieces.
    """
    numbers, firsts, seconds = np.arange(present.size).reshape(present.shape), [], []
    for near, far in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        joined = present[near] & present[far]
        if heights is not None:
            joined &= abs(heights[near] - heights[far]) <= 1
        firsts.append(numbers[near][joined])
        seconds.append(numbers[far][joined])
    roots = components(present.size, np.concatenate(firsts), np.concatenate(seconds))
    return np.where(present, roots.reshape(present.shape), -1)


def bounds(present: Array, margin: int = 0) -> tuple[slice, slice]:
    """The box round the present columns, of which there must be one."""
    x, z = (np.flatnonzero(present.any(axis=axis)) for axis in (1, 0))
    return (
        slice(max(0, x[0] - margin), min(len(present), x[-1] + margin + 1)),
        slice(max(0, z[0] - margin), min(present.shape[1], z[-1] + margin + 1)),
    )


def count_near(marked: Array, radius: int) -> Array:
    """The total, or the number of marked columns, in the square round each."""
    side = 2 * radius + 1
    return box_sums(np.pad(marked, radius), side, side)


def near(marked: Array, radius: int) -> Array:
    return count_near(marked, radius) > 0


def closed(marked: Array, radius: int) -> Array:
    """With every gap filled that a square of this radius doesn't fit in."""
    return ~near(~near(np.pad(marked, radius), radius), radius)[radius:-radius, radius:-radius]


def spread(start: Array, through: Array, steps: int) -> Array:
    """With all that can be reached in some steps, straight or diagonal, over certain columns."""
    for _ in range(steps):
        wider = np.pad(start, 1)
        wider = wider[:-2] | wider[1:-1] | wider[2:]
        start = start | (through & (wider[:, :-2] | wider[:, 1:-1] | wider[:, 2:]))
    return start


def local_highest(values: Array, radius: int) -> Array:
    """The highest value in the square round each column."""
    radius = min(radius, max(values.shape))
    return box_highest(np.pad(values, radius, mode="edge"), 2 * radius + 1, 2 * radius + 1)
