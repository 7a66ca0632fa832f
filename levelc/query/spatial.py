"""The operators that look at other cells. Each takes a grid of conditions, and gives another."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from levelc.algorithms.arrays import neighbour, pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, Vec, Wrap, vec
from levelc.algorithms.logic import FALSE, MASK, TRUE, Logic
from levelc.base.errors import InputError
from levelc.model.selection import Op


def ball_rows(radius: int, size: Vec) -> Iterator[tuple[int, int, int]]:
    """The offsets within a radius, as rows along x: half the length of each, its y and its z."""
    x, y, z = (min(radius // ONE, length - 1) for length in size)
    for dy in range(-y, y + 1):
        for dz in range(-z, z + 1):
            if (left := radius**2 - (dy * dy + dz * dz) * ONE**2) >= 0:
                yield min(math.isqrt(left) // ONE, x), dy, dz


def _near(cells: Array, wrap: Wrap, logic: Logic, radius: int) -> Array:
    """Grow the cells by a ball, one row of the ball at a time."""
    bars = [cells]  # The cells, stretched by 0, 1, 2... along x.
    for dx in range(1, min(radius // ONE + 1, len(cells))):
        ends = neighbour(cells, (dx, 0, 0), wrap), neighbour(cells, (-dx, 0, 0), wrap)
        bars.append(logic.either(bars[-1], logic.either(*ends)))
    found = cells
    for half, dy, dz in ball_rows(radius, vec(cells.shape)):
        found = logic.either(found, neighbour(bars[half], (0, dy, dz), wrap))
    return found


def _shift(cells: Array, wrap: Wrap, logic: Logic, x: int, y: int, z: int) -> Array:
    return neighbour(cells, (-x, -y, -z), wrap)


def _under(cells: Array, wrap: Wrap, logic: Logic) -> Array:
    found = np.zeros(cells.shape, cells.dtype)
    for y in reversed(range(cells.shape[1] - 1)):
        found[:, y] = logic.either(found[:, y + 1], cells[:, y + 1])
    return found


def _strays(cells: Array, wrap: Wrap, logic: Logic) -> Array:
    if (cells > TRUE).any():
        raise InputError(
            "`strays` can't be used on cells that the solver has yet to decide",
            hints=["move the line to a later `stage`"],
        )
    found = cells.copy()
    if all_pieces := pieces(cells == TRUE, wrap):
        found.reshape(-1)[max(all_pieces, key=len)] = FALSE
    return found


SPATIAL: dict[Op, Callable[..., Array]] = {
    Op.NEAR: _near,
    Op.SHIFT: _shift,
    Op.UNDER: _under,
    Op.STRAYS: _strays,
}


def on_mask(op: Op, cells: Array, wrap: Wrap, *args: int) -> Array:
    """For cells that are all decided, as a draft's are."""
    return SPATIAL[op](cells.view(MASK), wrap, Logic(), *args).view(bool)
