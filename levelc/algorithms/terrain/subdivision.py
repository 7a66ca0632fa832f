"""Heights made by halving squares: at random, or by an L-system. They are in millionths."""

from __future__ import annotations

import math

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.resize import softened, stretched
from levelc.base.dice import Dice

_MARGIN = 7  # As far as the edge of a grid spoils the next one.


def _midpoints(grid: Array, *lines: tuple[int, int]) -> Array:
    """From cubic curves along two lines. Straight ones would leave creases."""
    wider, (width, depth) = np.pad(grid, 3), grid.shape
    total = np.zeros_like(grid)
    for dx, dz in lines:
        for step, weight in ((-3, -1), (-1, 9), (1, 9), (3, -1)):
            total += weight * wider[3 + step * dx :, 3 + step * dz :][:width, :depth]
    return total >> 5


def diamond_square(shape: tuple[int, int], size: int, roughness: int, dice: Dice) -> Array:
    """From -1 to 1. Old points move with the new, or they would stand out as spikes."""
    spacing = size // 2  # A hill spans two of the first squares.
    halvings = (spacing - 1).bit_length()
    full = [-(-(side << halvings) // spacing) for side in shape]
    grid, strength, variance = np.zeros((0, 0), np.int64), FINE, 0
    for left in range(halvings, -1, -1):
        width, depth = ((side >> left) + 2 + 2 * _MARGIN for side in full)
        finer = np.zeros((2 * grid.shape[0], 2 * grid.shape[1]), np.int64)
        if grid.size:
            finer[::2, ::2] = grid
            finer[1::2, 1::2] = _midpoints(finer, (1, 1), (1, -1))[1::2, 1::2]
            sides = _midpoints(finer, (1, 0), (0, 1))
            finer[1::2, ::2], finer[::2, 1::2] = sides[1::2, ::2], sides[::2, 1::2]
            finer = softened(finer)
        grid = dice.fork(left).many_below(2 * strength + 1, width * depth).reshape(width, depth)
        grid += (finer[_MARGIN:, _MARGIN:][:width, :depth] if finer.size else 0) - strength
        variance, strength = variance + strength**2, strength * roughness // ONE
    grid = stretched(grid[_MARGIN:, _MARGIN:][: full[0], : full[1]], shape)
    return np.asarray(np.clip(grid * (FINE * 17 // 20) // math.isqrt(variance), -FINE, FINE))


def _doubled(heights: Array) -> Array:
    """Each half of a square is a quarter of the way to its neighbour, which rounds all corners."""
    for _ in range(2):
        rows = np.pad(heights.repeat(2, axis=0), ((1, 1), (0, 0)), "edge")
        heights = (rows[2:] + 2 * rows[1:-1] + rows[:-2] >> 2).T
    return heights


def l_system(rules: Array, rises: Array, steps: int, roughness: int) -> Array:
    """A height for each symbol, as [column, row], from symbol 0. A rule is [row, column]."""
    symbols, heights = np.zeros((1, 1), np.intp), np.zeros((1, 1), np.int64)
    for _ in range(steps):
        symbols = rules[symbols].transpose(0, 3, 1, 2).reshape(2 * len(symbols), -1)
        heights, rises = _doubled(heights) + rises[symbols], rises * roughness // ONE
    return heights
