"""What rounded positions say about a speed or an acceleration: a range that holds the truth."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from levelc.algorithms.grid import Array

_MOST_POINTS = 120


class Bounds(NamedTuple):
    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def times(self, factor: float) -> Bounds:
        return Bounds(*sorted((self.low * factor, self.high * factor)))

    def differs_from(self, other: Bounds, share: float) -> bool:
        return self.low > other.high * (1 + share) or other.low > self.high * (1 + share)


def hull(ranges: Iterable[Bounds]) -> Bounds:
    lows, highs = zip(*ranges, strict=True)
    return Bounds(min(lows), max(highs))


def extremes(readings: Iterable[Bounds]) -> tuple[Bounds, Bounds]:
    """The least and the greatest value that they show. Readings that agree narrow each other."""
    lows, highs = zip(*readings, strict=True)
    least = Bounds(max(low for low in lows if low <= min(highs)), min(highs))
    return least, Bounds(max(lows), min(high for high in highs if high >= max(lows)))


class Curve:
    """The polynomials of one degree that pass within the noise of every point.

    If there are none, the points get half as much room again as the nearest one needs.
    """

    def __init__(self, t: Array, values: Array, degree: int, noise: float) -> None:
        kept = np.unique(np.linspace(0, len(t) - 1, _MOST_POINTS).round().astype(int))
        self.start, self.origin, self.degree = float(t[0]), float(values[0]), degree
        powers = np.vander(t[kept] - self.start, degree + 1, increasing=True)
        self.rows = np.vstack([powers, -powers])
        self.limits = np.concatenate([values[kept] - self.origin, self.origin - values[kept]])
        with_slack = np.column_stack([self.rows, -np.ones(len(self.rows))])
        best = linprog([0] * (degree + 1) + [1], with_slack, self.limits, bounds=(None, None))
        self.misfit = float(best.fun)
        self.room = noise * 1.01 if self.misfit <= noise * 1.001 else self.misfit * 1.5

    def _range(self, weights: Array) -> Bounds:
        low, high = (
            linprog(sign * weights, self.rows, self.limits + self.room, bounds=(None, None)).fun
            for sign in (1, -1)
        )
        return Bounds(float(low), -float(high))

    def rate(self) -> Bounds:
        """The speed along a line, or the acceleration along a parabola."""
        return self._range(np.eye(self.degree + 1)[-1] * self.degree)

    def at(self, time: float) -> Bounds:
        low, high = self._range((time - self.start) ** np.arange(self.degree + 1))
        return Bounds(low + self.origin, high + self.origin)


def misfit(t: Array, values: Array, degree: int) -> float:
    """A quick estimate of how far points are from a polynomial."""
    if len(t) <= degree + 1:
        return 0
    powers = np.vander(t - t[0], degree + 1)
    errors = values - powers @ np.linalg.lstsq(powers, values)[0]
    return float(np.ptp(errors)) / 2


def straight_from(t: Array, values: Array, noise: float) -> int:
    """Where the last stretch at a steady speed starts."""
    low, high = 0, max(0, len(t) - 2)
    while low < high:
        middle = (low + high) // 2
        if misfit(t[middle:], values[middle:], 1) <= 1.4 * noise:
            high = middle
        else:
            low = middle + 1
    return low


def steady_part(t: Array, values: Array, start: int, noise: float) -> Curve:
    """Rounding hides the end of the bend before a straight stretch, so its start is left out."""
    start += (len(t) - start) // 3
    return Curve(t[start:], values[start:], 1, noise)
