"""Where to cut between two overlapping patches, and how to close the step that is left."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array

_SWEEPS = 6
Overlaps = tuple[int, int, int, int]  # At the low and high end of the first axis, then the second.


def least_seam(errors: Array) -> list[int]:
    """A column for each row, each within one of the last, with the least total error."""
    rows: list[list[int]] = errors.tolist()
    for index in range(1, len(rows)):
        above = rows[index - 1]
        least = map(min, above, above[:1] + above, above[1:] + above[-1:])
        rows[index] = [own + before for own, before in zip(rows[index], least, strict=True)]
    seam, low, high = [], 0, errors.shape[1]
    for totals in reversed(rows):
        seam.append(low + (near := totals[low:high]).index(min(near)))
        low, high = max(0, seam[-1] - 1), seam[-1] + 2
    return seam[::-1]


def kept_side(errors: Array, overlaps: Overlaps) -> Array:
    """The cells that stay as they were: on each side, those up to and on its seam."""
    kept = np.zeros(errors.shape, bool)
    sides = zip(_from_each_side(errors), _from_each_side(kept), overlaps, strict=True)
    for side_errors, side_kept, overlap in sides:
        if overlap:
            seam = np.array(least_seam(side_errors[:, :overlap]))
            side_kept[:, :overlap] |= np.arange(overlap) <= seam[:, None]
    return kept


def overlapped(shape: tuple[int, ...], overlaps: Overlaps) -> Array:
    cells = np.zeros(shape[:2], bool)
    for side, overlap in zip(_from_each_side(cells), overlaps, strict=True):
        side[:, :overlap] = True
    return cells


def _from_each_side(cells: Array) -> tuple[Array, ...]:
    """Views whose first column is that side."""
    return cells.T, cells[::-1].T, cells, cells[:, ::-1]


def membrane(values: Array, fixed: Array) -> Array:
    """The fixed values, with a smooth sheet stretched between them. Some must be fixed."""
    if fixed.all():
        return values
    width, height = values.shape
    halves = np.zeros((2, width + width % 2, height + height % 2), np.int64)
    halves[0, :width, :height], halves[1, :width, :height] = values * fixed, fixed
    halves = halves[:, ::2] + halves[:, 1::2]
    totals, counts = halves[..., ::2] + halves[..., 1::2]
    coarse = membrane(totals // np.maximum(1, counts), counts > 0)
    wider = np.zeros((width + 2, height + 2), np.int64)
    sheet = wider[1:-1, 1:-1]
    sheet[:] = np.where(fixed, values, coarse.repeat(2, 0).repeat(2, 1)[:width, :height])
    free = ~fixed
    for _ in range(_SWEEPS):
        wider[0], wider[-1] = wider[1], wider[-2]
        wider[:, 0], wider[:, -1] = wider[:, 1], wider[:, -2]
        around = wider[:-2, 1:-1] + wider[2:, 1:-1] + wider[1:-1, :-2] + wider[1:-1, 2:]
        np.copyto(sheet, (around + sheet + 2) // 5, where=free)
    return sheet
