"""Wang tiles cut from a sample, after Cohen and others.

Each corner of the lattice has a colour, and an edge is known by its two corners (Lagae and Dutré),
so tiles meet at their corners as well as along their sides. Corners are cut first, then edges
between them, then each tile's middle.
"""

from __future__ import annotations

from functools import cache
from itertools import product

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.quilting.quilts import Sample
from levelc.base.dice import Dice

LEAST_SIDE = 6


def tiled(sample: Sample, shape: tuple[int, int], side: int, colours: int, dice: Dice) -> Array:
    rim = side // LEAST_SIDE  # How far an edge reaches into the tile on each side of it.

    def blank(width: int, height: int) -> Array:
        return np.zeros((width, height, sample.values.shape[2]), sample.values.dtype)

    corners = [blank(4 * rim, 4 * rim) for _ in range(colours)]
    for index, corner in enumerate(corners):
        sample.sew(corner, (0, 0, 0, 0), dice.fork("corner", index))

    @cache
    def edge(axis: int, first: int, second: int) -> Array:
        """From the middle of one corner to the middle of the next, along the first axis."""
        strip = blank(side, 2 * rim) if axis == 0 else blank(2 * rim, side).swapaxes(0, 1)
        start, end = (corners[n].swapaxes(0, axis)[:, rim:-rim] for n in (first, second))
        strip[: 2 * rim], strip[-2 * rim :] = start[2 * rim :], end[: 2 * rim]
        overlaps = (rim, rim, 0, 0) if axis == 0 else (0, 0, rim, rim)
        sample.sew(strip[rim:-rim].swapaxes(0, axis), overlaps, dice.fork(axis, first, second))
        return strip

    @cache
    def tile(a: int, b: int, c: int, d: int) -> Array:
        """By its corners at (0, 0), (0, 1), (1, 0) and (1, 1)."""
        made = blank(side, side)
        made[:, :rim], made[:, -rim:] = edge(0, a, c)[:, rim:], edge(0, b, d)[:, :rim]
        across = made.swapaxes(0, 1)
        across[:, :rim], across[:, -rim:] = edge(1, a, b)[:, rim:], edge(1, c, d)[:, :rim]
        sample.sew(made, (rim, rim, rim, rim), dice.fork("tile", a, b, c, d))
        return made

    columns, rows = (-(-length // side) for length in shape)
    lattice = dice.many_below(colours, (columns + 1) * (rows + 1)).reshape(columns + 1, rows + 1)
    whole = blank(columns * side, rows * side)
    for u, v in product(range(columns), range(rows)):
        ends = lattice[u : u + 2, v : v + 2].ravel().tolist()
        whole[u * side : (u + 1) * side, v * side : (v + 1) * side] = tile(*ends)
    return whole[: shape[0], : shape[1]]
