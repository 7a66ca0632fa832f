"""Hills of height 1 on an ellipse: a Gaussian bell, a cone, and a bump with a smooth foot."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

import numpy as np

from levelc.algorithms.fixed_point import FINE
from levelc.algorithms.grid import Array

SHAPES = ("peak", "cone", "bump")
_BITS = 20
_FULL = 1 << _BITS
_REACH = 6  # In spreads. Beyond that, a bell is under a millionth high.
_STEP_BITS = 8
_PI = Fraction(3_141_592_653_589_793, 10**15)


def _powers(x: Fraction, count: int) -> list[int]:
    """The terms of the series for e to the x, in units of 2 ** -60, as libm's last bit varies."""
    terms = [1 << 60]
    for n in range(1, count):
        terms.append(terms[-1] * x.numerator // (x.denominator * n))
    return terms


def direction(degrees: int | Fraction) -> tuple[int, int]:
    """Its cosine and sine, as `heights` takes them."""
    terms = _powers(degrees % 360 * _PI / 180, 40)
    cosine, sine = (sum(terms[n::4]) - sum(terms[n + 2 :: 4]) for n in (0, 1))
    return (cosine + (1 << 39)) >> 40, (sine + (1 << 39)) >> 40


@cache
def _bell() -> Array:
    """In millionths, at each step of the square of the distance."""
    ratio, values = sum(_powers(Fraction(-1, 2 << _STEP_BITS), 8)), [FINE << 60]
    for _ in range((2 * _REACH**2 << _STEP_BITS) + 1):
        values.append(values[-1] * ratio >> 60)
    return np.array([(value + (1 << 59)) >> 60 for value in values])


def heights(
    shape: str, u: Array, v: Array, length: int, width: int, cosine: int, sine: int
) -> Array:
    """In millionths, at some offsets from the top. Those and the radii are in thousandths."""
    along, across = (u * cosine + v * sine) // length, (v * cosine - u * sine) // width
    far = _REACH * _FULL
    square = along.clip(-far, far) ** 2 + across.clip(-far, far) ** 2
    if shape == "cone":  # IEEE roots are the same everywhere.
        return np.asarray(np.maximum(_FULL - np.sqrt(square).astype(np.int64), 0) * FINE >> _BITS)
    square = square >> _BITS
    if shape == "bump":
        return np.asarray(np.maximum(_FULL - square, 0) ** 2 * FINE >> 2 * _BITS)
    rest = _BITS - _STEP_BITS
    start, end = _bell()[square >> rest], _bell()[(square >> rest) + 1]
    return np.asarray(start + ((end - start) * (square & (1 << rest) - 1) >> rest))
