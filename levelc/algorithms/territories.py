"""Dividing columns among points, and finding where two parts meet. All is in whole numbers."""

from __future__ import annotations

from math import isqrt

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice

_CANDIDATES = 24  # For each new point. The one furthest from the others is taken.
_RELAXATIONS = 2
_SAMPLES = 4096  # Columns that stand for the rest while points settle.
_WAYS = np.array([(1000, 0), (707, 707), (0, 1000), (-707, 707)])


def middle(columns: Array) -> Array:
    """Of some columns, which are rows of two numbers: the one nearest to their mean."""
    mean = (2 * columns.sum(axis=0) + len(columns)) // (2 * len(columns))
    return np.asarray(columns[np.square(columns - mean).sum(axis=1).argmin()])


def nearest_point(places: Array, points: Array) -> Array:
    """For each place, the number of the nearest point. The first wins a tie."""
    (u, v), owner = np.ascontiguousarray(places.T), np.zeros(len(places), np.intp)
    best = np.full(len(places), np.iinfo(np.int64).max)
    for number, (x, y) in enumerate(points.tolist()):
        squares = (u - x) ** 2 + (v - y) ** 2
        owner[squares < best] = number
        np.minimum(best, squares, out=best)
    return owner


def spread_points(columns: Array, fixed: Array, count: int, dice: Dice) -> Array:
    """The fixed points, and others up to `count`, spread evenly but in no pattern."""
    points = fixed
    while len(points) < count:
        tried = columns[dice.many_below(len(columns), _CANDIDATES)]
        gaps = np.square(tried[:, None] - points).sum(axis=2).min(axis=1, initial=1 << 40)
        points = np.vstack([points, tried[gaps.argmax()]])
    samples = columns[dice.many_below(len(columns), max(_SAMPLES, 32 * count))]
    for _ in range(_RELAXATIONS):
        owner = nearest_point(samples, points)
        for number in range(len(fixed), len(points)):
            if len(own := samples[owner == number]):
                points[number] = middle(own)
    return points


def round_the_middle(columns: Array) -> Array:
    """The same columns, in the order of their bearings from the middle of their box."""
    u, v = (2 * columns - columns.min(axis=0) - columns.max(axis=0)).T
    part = FINE * v // np.maximum(1, abs(u) + abs(v))  # It rises with the angle, as its sine does.
    return np.asarray(columns[np.argsort(np.where(u < 0, 2 * FINE - part, part), kind="stable")])


def meetings(owner: Array) -> dict[tuple[int, int], Array]:
    """For each two owners, lower first, the middles of the sides that they share, in half columns.

    Columns with an owner of -1 have none.
    """
    rows = []
    for step, near, far in (((1, 0), owner[:-1], owner[1:]), ((0, 1), owner[:, :-1], owner[:, 1:])):
        met = (near != far) & (near >= 0) & (far >= 0)
        pairs = np.sort(np.column_stack([near[met], far[met]]), axis=1)
        rows.append(np.hstack([pairs, 2 * np.argwhere(met) + step]))
    table = np.vstack(rows)
    table = table[np.lexsort(table.T[::-1])]
    parts = np.split(table, np.flatnonzero(np.diff(table[:, :2], axis=0).any(axis=1)) + 1)
    return {(int(part[0, 0]), int(part[0, 1])): part[:, 2:] for part in parts if len(part)}


def span(sides: Array) -> int:
    """From one end of a border to the other, in columns."""
    return isqrt(int(np.square(sides.max(axis=0) - sides.min(axis=0)).sum())) // 2 + 1


def window(low: Array, high: Array, shape: tuple[int, ...]) -> Array:
    """The columns from one corner to another, as far as they lie in the plan."""
    low, high = np.maximum(low, 0), np.minimum(high + 1, shape)
    return np.asarray(np.argwhere(np.ones(high - low, bool)) + low)


def beside_border(sides: Array, wide: int, shape: tuple[int, ...]) -> Array:
    """The columns in a strip along a border."""
    reach = wide // 2 + 1
    low = sides.min(axis=0) // 2 - reach
    found = np.zeros(sides.max(axis=0) // 2 + reach + 2 - low, bool)
    steps = np.argwhere(np.ones((2 * reach + 1,) * 2, bool)) - reach
    for odd in ((1, 0), (0, 1)):
        own = sides[(sides % 2 == odd).all(axis=1)] // 2 - low
        # In quarters of a column, from just past the side: an odd width has more on that one.
        disc = steps[np.square(4 * steps - 3 * np.array(odd)).sum(axis=1) <= 4 * wide**2]
        found[tuple((own[:, None] + disc).reshape(-1, 2).T)] = True
    columns = np.argwhere(found) + low
    return np.asarray(columns[((columns >= 0) & (columns < shape)).all(axis=1)])


def across_border(
    owner: Array, pair: tuple[int, int], sides: Array, wide: int, long: int
) -> tuple[Array, Array]:
    """A rectangle across the middle of a border, in the nearest of eight directions.

    Gives its columns, and how far each is from the first owner's end, in millionths of its length.
    """
    centre, reach = middle(sides), (wide + long) // 2 + 1
    columns = window(centre // 2 - reach, centre // 2 + reach + 1, owner.shape)
    offsets, owners = 2 * columns - centre, owner[tuple(columns.T)]
    is_close = np.square(offsets).sum(axis=1) <= max(wide, 6) ** 2
    lean = offsets[is_close & (owners == pair[1])].sum(axis=0)
    lean -= offsets[is_close & (owners == pair[0])].sum(axis=0)
    agreement = _WAYS @ lean
    best = abs(agreement).argmax()
    way = _WAYS[best] * (1 if agreement[best] >= 0 else -1)
    ahead, aside = offsets @ way + long * ONE, offsets @ (-way[1], way[0]) + wide * ONE
    inside = (ahead >= 0) & (ahead < 2 * long * ONE) & (aside >= 0) & (aside < 2 * wide * ONE)
    return columns[inside], ahead[inside] * FINE // (2 * long * ONE)
