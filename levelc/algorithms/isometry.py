"""Reflections, quarter turns and shifts of a grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, Wrap, vec

Axes = tuple[tuple[int, int], ...]  # For x, y and z: the axis that it comes to lie on, and a sign.
UNTURNED: Axes = ((0, 1), (1, 1), (2, 1))
OFF_GRID = -1


class Isometry(NamedTuple):
    """It turns positions about (0, 0, 0) as `axes` says, and then moves them by `offset`."""

    axes: Axes = UNTURNED
    offset: Vec = (0, 0, 0)

    @classmethod
    def taking(cls, axes: Axes, start: Vec, end: Vec) -> Isometry:
        return cls(axes, vec(e - s for s, e in zip(cls(axes).point(start), end, strict=True)))

    @classmethod
    def within(cls, axes: Axes, low: Vec, high: Vec) -> Isometry:
        """The one that leaves a box where it is, if the box's shape allows that."""
        corner = map(min, cls(axes).point(low), cls(axes).point(high))
        return cls(axes, vec(end - start for start, end in zip(corner, low, strict=True)))

    def point(self, at: Sequence[int]) -> Vec:
        moved = list(self.offset)
        for (axis, sign), along in zip(self.axes, at, strict=True):
            moved[axis] += sign * along
        return vec(moved)

    def turning(self, axes: Axes) -> Axes:
        """Where some axes come to point."""
        return tuple((self.axes[axis][0], sign * self.axes[axis][1]) for axis, sign in axes)

    def after(self, first: Isometry) -> Isometry:
        return Isometry(self.turning(first.axes), self.point(first.offset))

    def cells(self, cells: Array, size: Vec, wrap: Wrap) -> Array:
        """Where numbered cells land, or OFF_GRID."""
        strides = (size[1] * size[2], size[2], 1)
        landed, inside = np.zeros(cells.shape, np.intp), np.ones(cells.shape, bool)
        for source, (axis, sign) in enumerate(self.axes):
            along = self.offset[axis] + sign * (cells // strides[source] % size[source])
            landed += along % size[axis] * strides[axis]
            if not wrap[axis]:
                inside &= (along >= 0) & (along < size[axis])
        return np.where(inside, landed, OFF_GRID)


def reflection(axis: int) -> Axes:
    return tuple((a, -1 if a == axis else 1) for a in range(3))


def quarter_turns(first: int, second: int, count: int) -> Axes:
    """Each takes the `first` axis to where the `second` was."""
    once = {first: (second, 1), second: (first, -1)}
    turn, axes = Isometry(tuple(once.get(a, (a, 1)) for a in range(3))), UNTURNED
    for _ in range(count):
        axes = turn.turning(axes)
    return axes
