"""Neighbourhoods on the plan. Arrays are indexed [x, z]."""

from __future__ import annotations

import numpy as np

from levelc.level.grid import Array


def count_near(marked: Array, radius: int) -> Array:
    """How many marked columns lie in the square around each."""
    side = 2 * radius + 1
    sums = np.pad(marked, (radius + 1, radius)).cumsum(0, np.int32).cumsum(1, np.int32)
    counts: Array = sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side]
    counts += sums[:-side, :-side]
    return counts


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
