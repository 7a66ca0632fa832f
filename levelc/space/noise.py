"""Smooth random fields over the plan, the same on every machine and in every window."""

from __future__ import annotations

from math import isqrt

import numpy as np

from levelc.dice import Dice
from levelc.level.grid import Array
from levelc.level.selection import FINE, ONE

_BITS = 12
_ONE = 1 << _BITS
# Sixteen directions of length _ONE. None lies along an axis, which would show as a grid.
_QUARTER = np.array([4017, 3406, 2276, 799])
_EAST = np.concatenate([_QUARTER, -_QUARTER[::-1], -_QUARTER, _QUARTER[::-1]])
_SOUTH = np.roll(_EAST, 4)
_PEAK = 2896  # The most that one octave can reach: _ONE over the root of 2.


def noise(x: Array, z: Array, key: str, size: int, octaves: int = 1) -> Array:
    """Gradient noise, with features about `size` cells across.

    Each further octave has half the size and half the strength, while that is a cell or more.
    """
    x, z = np.asarray(x, np.int64), np.asarray(z, np.int64)
    count = max(1, min(octaves, size.bit_length(), 16))
    total = np.zeros(np.broadcast_shapes(x.shape, z.shape), np.int64)
    for octave in range(count):
        total = 2 * total + _octave(
            Dice(key.encode()).fork(octave), x << octave, z << octave, size * ONE
        )
    # Independent octaves add in squares, so this keeps the spread the same for any count.
    strength = isqrt(_PEAK**2 * sum(4**octave for octave in range(count)))
    values: Array = np.clip(FINE * total // strength, -FINE, FINE)
    return values


def _octave(dice: Dice, x: Array, z: Array, size: int) -> Array:
    salt = np.uint64(dice.bits())
    (column, east), (row, south) = _on_lattice(dice, x, size), _on_lattice(dice, z, size)

    def slope(right: int, down: int) -> Array:
        way = _direction(salt, column + right, row + down)
        rise: Array = _EAST[way] * (east - right * _ONE) + _SOUTH[way] * (south - down * _ONE)
        return rise

    across = _eased(east)
    near, far = (_between(slope(0, down), slope(1, down), across) for down in (0, 1))
    return _between(near, far, _eased(south)) >> _BITS


def _on_lattice(dice: Dice, at: Array, size: int) -> tuple[Array, Array]:
    """The square and the way across it. The lattice is shifted, as noise is 0 at its corners."""
    square, rest = np.divmod(at, size)
    fine = (rest << _BITS) // size + dice.below(_ONE)
    return square + (fine >> _BITS), fine & (_ONE - 1)


def _direction(salt: np.uint64, column: Array, row: Array) -> Array:
    with np.errstate(over="ignore"):
        mixed = column.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + salt
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = mixed + row.astype(np.uint64) * np.uint64(0xD1B54A32D192ED03)
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x94D049BB133111EB)
    way: Array = (mixed >> np.uint64(60)).astype(np.intp)
    return way


def _eased(part: Array) -> Array:
    """6t^5 - 15t^4 + 10t^3, which leaves no crease at the side of a square."""
    eased: Array = (part**3 >> _BITS) * (part * (6 * part - 15 * _ONE) + 10 * _ONE**2) >> 3 * _BITS
    return eased


def _between(start: Array, end: Array, part: Array) -> Array:
    mixed: Array = start + ((end - start) * part >> _BITS)
    return mixed
