"""Resizing and blurring a grid of whole numbers, in units too fine for rounding to show."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array

_BITS = 14


def _shrunk(values: Array, length: int) -> Array:
    """The mean of all that each new row covers."""
    row, part = np.divmod(np.arange(length + 1) * len(values), length)
    row, part = np.minimum(row, len(values) - 1), part + length * (row == len(values))
    totals = values.cumsum(axis=0, dtype=np.int64)[row] * length
    totals -= values[row] * (length - part)[:, None]
    return np.asarray((np.diff(totals, axis=0) + len(values) // 2) // len(values))


def _grown(values: Array, length: int) -> Array:
    """Catmull-Rom curves, which leave no creases, kept between the rows on either side."""
    at = ((2 * np.arange(length) + 1) * len(values) - length << _BITS) // (2 * length)
    row, t = at >> _BITS, (at & (1 << _BITS) - 1)[:, None]
    a, b, c, d = (values[(row + n).clip(0, len(values) - 1)].astype(np.int64) for n in range(-1, 3))
    curve = (3 * (b - c) + d - a) * t >> _BITS
    curve = (2 * a - 5 * b + 4 * c - d + curve) * t >> _BITS
    return np.asarray(np.clip(b + ((c - a + curve) * t >> _BITS + 1), *np.sort([b, c], axis=0)))


def softened(values: Array) -> Array:
    """Blurred by a cell."""
    wider = np.pad(values, 1, "edge")
    rows = wider[2:] + wider[:-2] + 2 * wider[1:-1]
    return np.asarray(rows[:, 2:] + rows[:, :-2] + 2 * rows[:, 1:-1] >> 4)


def stretched(values: Array, shape: tuple[int, ...]) -> Array:
    for length in shape:
        if length != len(values):
            values = (_shrunk if length < len(values) else _grown)(values, length)
        values = values.T
    return values
