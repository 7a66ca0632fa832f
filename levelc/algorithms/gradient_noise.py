"""One octave of gradient noise: Perlin's on squares and cubes, and simplex noise.

Each function takes places as arrays that broadcast, and the lattice's spacing along each in the
same unit. It gives values of up to about `PEAK`, or `PERLIN_PEAK` for Perlin's in the plane.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.dice import Dice

_BITS, _FINE_BITS = 12, 14
_ONE, _FINE = 1 << _BITS, 1 << _FINE_BITS
PERLIN_PEAK = 2896  # _ONE over the root of 2.
PEAK = 1 << 16

# Directions of length _ONE, a row to each axis. None lies along an axis, which would show.
_QUARTER = np.array([4017, 3406, 2276, 799])
_EAST = np.concatenate([_QUARTER, -_QUARTER[::-1], -_QUARTER, _QUARTER[::-1]])
_FLAT = np.array([_EAST, np.roll(_EAST, 4)], np.int32)
_LENGTHS = ((2365, 2365, 2365), (3712, 1532, 806), (806, 3712, 1532), (1532, 806, 3712))
_SOLID = (np.array(_LENGTHS)[:, None] * [*product((1, -1), repeat=3)]).reshape(-1, 3).T
_SOLID = np.ascontiguousarray(_SOLID, np.int32)
_STEPS = tuple(map(np.uint64, (0x9E3779B97F4A7C15, 0xD1B54A32D192ED03, 0xA0761D6478BD642F)))
_STIRS = tuple(map(np.uint64, (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xE7037ED1A0B428DB)))


def _gradients(salt: int, corners: Sequence[Array]) -> Array:
    """Those of some corners of the lattice, with the axis first."""
    mixed = np.array([salt], np.uint64)
    for along, step, stir, shift in zip(corners, _STEPS, _STIRS, (32, 29, 31), strict=False):
        mixed = mixed + along.astype(np.uint64) * step
        mixed = (mixed ^ mixed >> np.uint64(shift)) * stir
    table, bits = (_FLAT, 4) if len(corners) == 2 else (_SOLID, 5)
    return np.asarray(table.take((mixed >> np.uint64(64 - bits)).astype(np.intp), axis=1))


def _box(salt: int, cells: Sequence[Array], asked: int) -> tuple[Array, list[Array]] | None:
    """The gradients round some cells, and the cells in that box, unless it is too large to pay."""
    spans = [(int(along.min()), int(along.max()) + 2) for along in cells]
    if math.prod(high - low for low, high in spans) > 4 * asked:
        return None
    box = _gradients(salt, np.ix_(*(np.arange(*span) for span in spans)))
    return box, [along - low for along, (low, _) in zip(cells, spans, strict=True)]


def _corners(salt: int, cells: Sequence[Array]) -> Callable[[Sequence[Array | int]], Array]:
    """Gives the gradients at an offset from each cell."""
    if (found := _box(salt, cells, np.broadcast(*cells).size)) is None:
        return lambda by: _gradients(salt, [c + b for c, b in zip(cells, by, strict=True)])
    box, within = found
    strides = [math.prod(box.shape[axis + 2 :]) for axis in range(len(cells))]

    def number(parts: Sequence[Array | int]) -> Array | int:
        return sum(part * stride for part, stride in zip(parts, strides, strict=True))

    flat, first = box.reshape(len(cells), -1), number(within)
    return lambda by: flat.take(np.add(first, number(by)), axis=1)


def _grid(salt: int, cells: Sequence[Array]) -> tuple[Array, list[Array], list[int]] | None:
    """If each varies along an axis of its own: their `_box`, and the axes of those that vary."""
    varying = [[axis for axis, n in enumerate(along.shape) if n > 1] for along in cells]
    axes = [axis for own in varying for axis in own]
    if max(map(len, varying)) > 1 or len(set(axes)) < len(axes):
        return None
    found = _box(salt, [along.ravel() for along in cells], np.broadcast(*cells).size)
    return (*found, axes) if found else None


def _laid_out(grid: Array, axes: list[int], places: Sequence[Array]) -> Array:
    ordered = grid.squeeze().transpose(np.argsort(axes).tolist())
    return ordered.reshape(np.broadcast(*places).shape)


def _on_lattice(
    dice: Dice, places: Sequence[Array], sizes: Sequence[int], bits: int
) -> list[Array]:
    """In parts of a cell. The lattice is shifted, as noise is 0 at its corners."""
    return [
        (along // size << bits) + (along % size << bits) // size + dice.below(1 << bits)
        for along, size in zip(places, sizes, strict=True)
    ]


def _eased(part: Array, bits: int) -> Array:
    """6t^5 - 15t^4 + 10t^3, which leaves no crease at the side of a cell."""
    one = 1 << bits
    return np.asarray((part**3 >> bits) * (part * (6 * part - 15 * one) + 10 * one**2) >> 3 * bits)


_EASED = _eased(np.arange(_ONE), _BITS)
_FINELY_EASED = _eased(np.arange(_FINE), _FINE_BITS).astype(np.int32)


def _between(start: Array, end: Array, part: Array, bits: int = _BITS) -> Array:
    return np.asarray(start + ((end - start) * part >> bits))


def perlin_flat(dice: Dice, places: Sequence[Array], sizes: Sequence[int]) -> Array:
    salt, at = dice.bits(), _on_lattice(dice, places, sizes, _BITS)
    cells, (east, south) = [a >> _BITS for a in at], (a & _ONE - 1 for a in at)
    if not (found := _grid(salt, cells)):
        corner, across = _corners(salt, cells), _EASED[east]

        def rise(right: int, down: int) -> Array:
            way = corner((right, down))
            return np.asarray(way[0] * (east - right * _ONE) + way[1] * (south - down * _ONE))

        near, far = (_between(rise(0, down), rise(1, down), across) for down in (0, 1))
        return _between(near, far, _EASED[south]) >> _BITS
    # The same sums, with all that doesn't depend on `south` done once for each row of the lattice.
    box, (column, row), axes = found
    east, south = east.reshape(-1, 1), south.ravel()
    left, right = box[:, column] * (_ONE - _EASED[east]), box[:, column + 1] * _EASED[east]
    level, tilt = left[0] * east + right[0] * (east - _ONE), left[1] + right[1]
    near, far = (
        tilt.take(row + down, 1) * (south - down * _ONE) + level.take(row + down, 1) >> _BITS
        for down in (0, 1)
    )
    return _laid_out(_between(near, far, _EASED[south]) >> _BITS, axes, at)


def _merged(low: Sequence[Array], high: Sequence[Array], part: Array) -> list[Array]:
    """Blends two sides along an axis. Each has a value, and then its slope on each axis left."""
    start = low[0] + (low[1] * part >> _FINE_BITS)
    end = high[0] + (high[1] * (part - _FINE) >> _FINE_BITS)
    pairs = zip((start, *low[2:]), (end, *high[2:]), strict=True)
    eased = _FINELY_EASED[part]
    return [_between(a, b, eased, _FINE_BITS) for a, b in pairs]


def perlin_solid(dice: Dice, places: Sequence[Array], sizes: Sequence[int]) -> Array:
    salt, at = dice.bits(), _on_lattice(dice, places, sizes, _FINE_BITS)
    cells, parts = [a >> _FINE_BITS for a in at], [(a & _FINE - 1).astype(np.int32) for a in at]
    if not (found := _grid(salt, cells)):
        corner, zero = _corners(salt, cells), np.zeros((), np.int32)

        def side(*offsets: int) -> Sequence[Array]:
            if len(offsets) == 3:
                return [zero, *(corner(offsets) << 3)]
            return _merged(side(0, *offsets), side(1, *offsets), parts[2 - len(offsets)])

        return np.asarray(side()[0] * 13 >> 2)
    box, within, axes = found
    grids = [np.zeros_like(box[0]), *(box << 3)]
    for axis, (cell, part) in enumerate(zip(within, parts, strict=True)):
        low, high = ([grid.take(cell + step, axis) for grid in grids] for step in (0, 1))
        grids = _merged(low, high, part.reshape(-1, *[1] * (2 - axis)))
    return _laid_out(grids[0] * 13 >> 2, axes, at)


# For two axes and three: the skew and its inverse in 65536ths, and what brings it near to Perlin
# noise in the width of features, as a percentage, and in strength, in 1024ths.
_SIMPLEX = {2: (23988, 13849, 160, 1200), 3: (21845, 10923, 160, 1500)}


def simplex(dice: Dice, places: Sequence[Array], sizes: Sequence[int]) -> Array:
    count = len(places)
    skew, unskew, wider, gain = _SIMPLEX[count]
    salt = dice.bits()
    at = _on_lattice(dice, places, [size * wider // 100 for size in sizes], _FINE_BITS)
    lean = sum(at) * skew >> 16
    at = [along + lean for along in at]
    corner = _corners(salt, [along >> _FINE_BITS for along in at])
    parts = [(along & _FINE - 1).astype(np.int32) for along in at]
    # The way from the first corner to the last takes the axes in order of their parts.
    ranks = [
        sum(
            (other >= part if earlier < axis else other > part).view(np.int8)
            for earlier, other in enumerate(parts)
            if earlier != axis
        )
        for axis, part in enumerate(parts)
    ]
    back, total = sum(parts) * unskew >> 16, np.zeros(parts[0].shape, np.int32)
    parts = [part - back for part in parts]
    for steps in range(count + 1):
        by: list[Array | int] = [
            np.less(rank, steps).astype(np.int32) if 0 < steps < count else steps // count
            for rank in ranks
        ]
        nearer = steps * _FINE * unskew >> 16
        away = [part + (nearer - step * _FINE) for part, step in zip(parts, by, strict=True)]
        fade = np.maximum(_FINE**2 // 2 - sum(a * a for a in away), 0) >> 12
        fade = fade * fade >> 15
        rise = sum(way * a for way, a in zip(corner(by), away, strict=True)) >> 11
        total += (fade * fade >> 15) * rise >> 12
    return np.asarray(total * gain >> 10)
