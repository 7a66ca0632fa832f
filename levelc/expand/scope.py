"""Scopes: oriented boxes of cells, with an optional mask."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import box_highest
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, Vec, Wrap, coordinates, grouped, places_in, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.copying import Copying

OUTSIDE = -1  # The number of any cell beyond the level's edge.


class Scope(NamedTuple):
    """`origin` is where local (0, 0, 0) lies, and `axes` each local axis as (world axis, sign).

    Whatever is written is also written wherever an isometry of `copying` takes it.
    """

    origin: Vec
    size: Vec
    axes: tuple[tuple[int, int], ...] = ((0, 1), (1, 1), (2, 1))
    mask: Array | None = None
    copying: Copying = ()

    @property
    def is_empty(self) -> bool:
        return min(self.size) <= 0 or (self.mask is not None and not np.count_nonzero(self.mask))

    @property
    def included(self) -> Array:
        return np.ones(self.size, dtype=bool) if self.mask is None else self.mask

    def world(self, local: Vec) -> Vec:
        at = list(self.origin)
        for (axis, sign), offset in zip(self.axes, local, strict=True):
            at[axis] += sign * offset
        return int(at[0]), int(at[1]), int(at[2])

    def bounds(self) -> tuple[Vec, Vec]:
        far = self.world(vec(length - 1 for length in self.size))
        return vec(map(min, self.origin, far)), vec(map(max, self.origin, far))

    def box(self, corner: Vec, size: Vec) -> Scope:
        """A plain box in this scope's coordinates, which may reach outside it."""
        most = 4 * limits.LEVEL_CELLS if self.size[2] == size[2] == 1 else 2 * limits.LEVEL_BLOCKS
        most = max(most, 2 * math.prod(self.size) if size[2] == 1 else 0)  # Terrain may be larger.
        if size[0] * size[1] * size[2] > most:
            raise InputError(f"a scope can't have more than {most:,} cells")
        return self._replace(origin=self.world(corner), size=size, mask=None)

    def part(self, corner: Vec, size: Vec) -> Scope:
        """The part of this scope that lies in a box."""
        (x, y, z), (width, height, depth), own = map(int, corner), map(int, size), self.size
        low = max(0, x), max(0, y), max(0, z)
        size = (
            max(0, min(own[0], x + width) - low[0]),
            max(0, min(own[1], y + height) - low[1]),
            max(0, min(own[2], z + depth) - low[2]),
        )
        mask = None if self.mask is None else self.mask[_slices(low, size)]
        return self._replace(origin=self.world(low), size=size, mask=mask)

    def slab(self, axis: int, start: int, length: int) -> Scope:
        corner = vec(start if a == axis else 0 for a in range(3))
        return self.part(corner, vec(length if a == axis else self.size[a] for a in range(3)))

    def masked(self, keep: Array) -> Scope:
        return self._replace(mask=keep if self.mask is None else self.mask & keep)

    def joined(self, corner: Vec, size: Vec, present: bool) -> Scope:
        """With a box added, or cut out."""
        low, high = np.zeros(3, int), np.array(self.size)
        if present:
            low, high = np.minimum(low, corner), np.maximum(high, np.add(corner, size))
        whole = self.box(vec(low), vec(high - low))
        mask = np.zeros(whole.size, dtype=bool)
        mask[_slices(vec(-low), self.size)] = self.included
        mask[_slices(vec(corner - low), size)] = present
        return whole._replace(mask=mask)

    def widened(self, by: int) -> Scope:
        """Grown outward, along x and z."""
        width, height, depth = self.size
        whole = self.box((-by, 0, -by), (width + 2 * by, height, depth + 2 * by))
        if self.mask is None:
            return whole
        wider = np.pad(self.mask, ((2 * by,), (0,), (2 * by,)))
        return whole._replace(mask=box_highest(wider, 2 * by + 1, 1, 2 * by + 1))

    def pieces(self, present: Array) -> Iterator[Scope]:
        """A scope for each connected piece of some of this one's cells."""
        at = coordinates(np.flatnonzero(present), self.size)
        # Only the present cells are looked at, as they may be few in a large box.
        size = vec(np.add(self.size, 1))
        cells, firsts, seconds = at @ (size[1] * size[2], size[2], 1), [], []
        for stride in (size[1] * size[2], size[2], 1):
            other = places_in(cells, cells + stride)
            firsts.append(np.flatnonzero(other >= 0))
            seconds.append(other[firsts[-1]])
        root = components(len(cells), np.concatenate(firsts), np.concatenate(seconds))
        return map(self.only, grouped(at, root))

    def only(self, at: Array) -> Scope:
        """The scope of just these positions, given in this one's coordinates."""
        low, mask = mask_of(at)
        around = self.box(vec(low), vec(mask.shape))
        return around if mask.all() else around.masked(mask)

    def flipped(self, axis: int) -> Scope:
        far = self.world(vec(self.size[a] - 1 if a == axis else 0 for a in range(3)))
        axes = tuple((w, -sign if a == axis else sign) for a, (w, sign) in enumerate(self.axes))
        mask = None if self.mask is None else np.flip(self.mask, axis)
        return self._replace(origin=far, axes=axes, mask=mask)

    def copies(self) -> list[Scope]:
        """This scope, and each of its copies, cell for cell."""
        own = self._replace(copying=())
        return [own] + [
            own._replace(origin=isometry.point(self.origin), axes=isometry.turning(self.axes))
            for isometry in self.copying
        ]

    def turned(self, first: int, second: int) -> Scope:
        """A quarter turn that takes the `first` axis to where the `second` was."""
        order = [second if a == first else first if a == second else a for a in range(3)]
        swapped = self._replace(
            size=vec(self.size[a] for a in order),
            axes=tuple(self.axes[a] for a in order),
            mask=None if self.mask is None else self.mask.swapaxes(first, second),
        )
        return swapped.flipped(second)

    def lines(self, level: Vec, wrap: Wrap) -> tuple[tuple[Array, ...], Array]:
        """The level's x, y and z over the box, which broadcast together, and what lies in it."""
        found, inside = list[Array]([np.empty(0)] * 3), np.array(True)
        for index, ((axis, sign), length) in enumerate(zip(self.axes, self.size, strict=True)):
            along = self.origin[axis] + sign * np.arange(length)
            along = along.reshape([-1 if a == index else 1 for a in range(3)])
            found[axis] = along % level[axis]
            ends = self.origin[axis], self.origin[axis] + sign * (length - 1)
            if not wrap[axis] and not 0 <= min(ends) <= max(ends) < level[axis]:
                inside = inside & (found[axis] == along)
        return tuple(found), inside

    def positions(self, level: Vec, wrap: Wrap) -> tuple[Array, ...]:
        """The level's x, y and z of each cell of the scope that lies in it."""
        lines, inside = self.lines(level, wrap)
        mask = self.included if inside.all() else self.included & inside
        local = np.unravel_index(np.flatnonzero(mask), self.size)
        found = {axis: lines[axis].ravel()[local[i]] for i, (axis, _) in enumerate(self.axes)}
        return found[0], found[1], found[2]

    def columns(self, level: Vec, wrap: Wrap) -> tuple[Array, Array]:
        """The level's x and z of each column that has a cell of the scope, whatever its height."""
        up = next(index for index, (axis, _) in enumerate(self.axes) if axis == 1)
        flat = self._replace(
            origin=(self.origin[0], 0, self.origin[2]),
            size=vec(1 if index == up else n for index, n in enumerate(self.size)),
            mask=None if self.mask is None else np.asarray(self.mask.any(axis=up, keepdims=True)),
        )
        x, _, z = flat.positions(level, wrap)
        return x, z

    def numbers(self, level: Vec, wrap: Wrap) -> Array:
        """The number of the level's cell at each position of the box, mask or no mask."""
        strides, beyond = (level[1] * level[2], level[2], 1), -(1 << 40)
        lines = []
        for (axis, sign), length in zip(self.axes, self.size, strict=True):
            start, side, stride = self.origin[axis], level[axis], strides[axis]
            along = range(start, start + sign * length, sign)
            lines.append(
                np.array(
                    [c % side * stride if wrap[axis] or 0 <= c < side else beyond for c in along],
                    np.int64,
                )
            )
        numbers: Array = np.maximum(lines[0][:, None, None] + lines[1][:, None] + lines[2], OUTSIDE)
        return numbers


def mask_of(at: Array) -> tuple[Array, Array]:
    """The lowest corner of the box round some positions, and a mask of them in that box."""
    low = at.min(axis=0)
    mask = np.zeros(at.max(axis=0) - low + 1, dtype=bool)
    mask[tuple((at - low).T)] = True
    return low, mask


def _slices(corner: Vec, size: Vec) -> tuple[slice, ...]:
    return tuple(slice(max(0, c), max(0, c + n)) for c, n in zip(corner, size, strict=True))
