"""Arrays of cells, indexed [x, y, z] with y pointing up. A cell's number is its flat index."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Vec: TypeAlias = tuple[int, int, int]
Wrap: TypeAlias = tuple[bool, bool, bool]

AXES = ("x", "y", "z")
_CELLS_AT_ONCE = 1 << 16


def vec(values: Iterable[Any]) -> Vec:
    x, y, z = values
    return int(x), int(y), int(z)


def looked_up(table: Array, numbers: Array) -> Array:
    """`table[numbers]`, in stretches that stay in the processor's cache."""
    if numbers.size <= _CELLS_AT_ONCE:
        return table.take(numbers)
    found = np.empty(numbers.shape, table.dtype)
    step = max(1, _CELLS_AT_ONCE * len(numbers) // numbers.size)
    for start in range(0, len(numbers), step):
        table.take(numbers[start : start + step], out=found[start : start + step], mode="clip")
    return found


def distinct(numbers: Array) -> Array:
    """In rising order. Quicker than numpy's `unique`."""
    ordered = np.sort(numbers, axis=None)
    found: Array = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    return found


def ranges(starts: Array, lengths: Array) -> Array:
    """So many numbers from each start on, in one array."""
    ends = np.cumsum(lengths)
    numbers: Array = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1:].sum())
    return numbers


def tiles_used(grid: Array, count: int) -> list[int]:
    """Those of the numbers below `count` that the grid holds."""
    used = np.zeros(count, bool)
    for layer in grid if grid.size > _CELLS_AT_ONCE else (grid,):
        cells = layer.ravel()  # Most cells are like the one before.
        used[cells[:1]] = used[cells[1:][cells[1:] != cells[:-1]]] = True
    found: list[int] = np.flatnonzero(used).tolist()
    return found


def coordinates(cells: Array | list[int], size: Vec) -> Array:
    """The positions of numbered cells, along a new last axis."""
    return np.stack(np.unravel_index(np.asarray(cells, dtype=np.intp), size), axis=-1)


def position(cell: int, size: Vec) -> Vec:
    column, z = divmod(cell, size[2])
    return (*divmod(column, size[1]), z)


def cell_at(at: Vec, size: Vec) -> int:
    return (at[0] * size[1] + at[1]) * size[2] + at[2]


def beside(cell: int, size: Vec, wrap: Wrap) -> list[tuple[int, int]]:
    """The cells that share a side with one, each with its face. Faces n and n ^ 1 are opposite."""
    at, found = position(cell, size), []
    for axis, step in product(range(3), (-1, 1)):
        if 0 <= (moved := at[axis] + step) < size[axis] or wrap[axis]:
            other = vec(moved % size[a] if a == axis else at[a] for a in range(3))
            found.append((cell_at(other, size), 2 * axis + (step > 0)))
    return found


def neighbour(values: Array, offset: Vec, wrap: Wrap, outside: int = 0) -> Array:
    """For each cell, the value of the cell at `offset` from it."""
    for axis, step in enumerate(offset):
        if step:
            length = values.shape[axis]
            source = np.arange(step, length + step)
            values = values.take(source % length, axis)
            if not wrap[axis]:
                values.swapaxes(0, axis)[(source < 0) | (source >= length)] = outside
    return values


def padded(values: Array, before: Vec, after: Vec, wrap: Wrap, outside: int) -> Array:
    """A copy with a margin, which continues across wraps and is `outside` elsewhere."""
    found = np.full(
        vec(map(sum, zip(values.shape, before, after, strict=True))), outside, values.dtype
    )
    found[tuple(slice(b, b + n) for b, n in zip(before, values.shape, strict=True))] = values
    for axis, length in enumerate(values.shape):
        if wrap[axis]:
            source = np.arange(-before[axis], length + after[axis])
            found = found.take(source % length + before[axis], axis)
    return found


def displacement(start: Array, end: Array, size: Vec, wrap: Wrap) -> Array:
    """From positions to positions, the shorter way round where the level wraps."""
    delta: Array = end - start
    for axis in range(3):
        if wrap[axis]:
            straight = delta[..., axis]
            around = straight - np.sign(straight) * size[axis]
            delta[..., axis] = np.where(abs(around) < abs(straight), around, straight)
    return delta


def squared_distances(first: Array, second: Array, size: Vec, wrap: Wrap) -> Array:
    start, end = coordinates(first, size)[:, None], coordinates(second, size)[None]
    squares: Array = (displacement(start, end, size, wrap) ** 2).sum(axis=-1)
    return squares


def touching(present: Array, wrap: Wrap) -> tuple[Array, Array]:
    """Every pair of present cells that share a side, once each."""
    numbers = np.where(present, np.arange(present.size).reshape(present.shape), -1)
    firsts, seconds = [], []
    for axis, offset in enumerate(((1, 0, 0), (0, 1, 0), (0, 0, 1))):
        if axis < 2 or present.shape[axis] > 1:
            other = neighbour(numbers, offset, wrap, -1)
            both = present & (other >= 0)
            firsts.append(numbers[both])
            seconds.append(other[both])
    return np.concatenate(firsts), np.concatenate(seconds)


def components(count: int, first: Array, second: Array) -> Array:
    """For each of `count` nodes, the lowest node that the given pairs join it to."""
    root = np.arange(count)
    while True:
        left, right = root[first], root[second]
        differ = left != right
        if not differ.any():
            return root
        first, second, left, right = first[differ], second[differ], left[differ], right[differ]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(hop := root[root], root):
            root = hop


def pieces(present: Array, wrap: Wrap) -> list[Array]:
    """The numbers of the cells in each connected piece, lowest cell first."""
    cells = np.flatnonzero(present)
    if not len(cells):
        return []
    root = components(present.size, *touching(present, wrap))[cells]
    order = np.argsort(root, kind="stable")
    return np.split(cells[order], np.flatnonzero(np.diff(root[order])) + 1)


def largest_box(present: Array) -> tuple[int, int]:
    """The lowest cell and the area of the largest upright rectangle of present cells."""
    best, width, stack = (0, 0), np.arange(len(present))[:, None, None], present
    for height in range(1, present.shape[1] + 1):
        # `stack` marks cells with `height` present cells from them upward. Measure its runs.
        runs = width - np.maximum.accumulate(np.where(stack, -1, width), axis=0)
        x, y, z = np.unravel_index(runs.argmax(), runs.shape)
        if not (run := int(runs[x, y, z])):
            break
        if run * height > best[1]:
            best = cell_at(vec((x - run + 1, y, z)), vec(present.shape)), run * height
        stack = stack[:, :-1] & present[:, height:]
    return best


def bounds_of(cells: Array, size: Vec) -> tuple[Vec, Vec]:
    """The lowest and highest corners of the box round some cells."""
    at = coordinates(cells, size)
    return vec(at.min(axis=0)), vec(at.max(axis=0))
