"""Neighbourhoods on the plan. Arrays are indexed [x, z]."""

from __future__ import annotations

import numpy as np

from levelc.level.grid import Array
from levelc.space.columns import box_sums


def count_near(marked: Array, radius: int) -> Array:
    """How many marked columns lie in the square around each."""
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
        start = start | (through & near(start, 1))
    return start
