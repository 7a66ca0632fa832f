"""Numbering cells. Grids are indexed [x, y, z] with y up, and a cell's number is its flat index."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Vec: TypeAlias = tuple[int, int, int]
Wrap: TypeAlias = tuple[bool, bool, bool]

AXES = ("x", "y", "z")
NO_WRAP: Wrap = (False, False, False)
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


def places_in(ordered: Array, wanted: Array) -> Array:
    """Where each wanted number is among some that rise, or -1."""
    if not len(ordered):
        return np.full(wanted.shape, -1)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


def grouped(values: Array, keys: Array) -> list[Array]:
    """The values that share each key, in their own order, and the lowest key first."""
    order = np.argsort(keys, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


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


def is_inside(at: Iterable[int], size: Iterable[int]) -> bool:
    return all(0 <= along < side for along, side in zip(at, size, strict=True))


def in_box(cells: Array, size: Vec, low: Vec, box: Vec) -> Array:
    """Those of some cells that lie in a box whose corner is `low`, as the box numbers them."""
    at = coordinates(cells, size) - low
    return np.asarray(np.ravel_multi_index(tuple(at[((at >= 0) & (at < box)).all(axis=1)].T), box))


def beside(cell: int, size: Vec, wrap: Wrap) -> list[tuple[int, int]]:
    """The cells that share a side with one, each with its face. Faces n and n ^ 1 are opposite."""
    at, found = position(cell, size), []
    for axis, step in product(range(3), (-1, 1)):
        if 0 <= (moved := at[axis] + step) < size[axis] or wrap[axis]:
            other = vec(moved % size[a] if a == axis else at[a] for a in range(3))
            found.append((cell_at(other, size), 2 * axis + (step > 0)))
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


def bounds_of(cells: Array, size: Vec) -> tuple[Vec, Vec]:
    """The lowest and highest corners of the box round some cells."""
    at = coordinates(cells, size)
    return vec(at.min(axis=0)), vec(at.max(axis=0))
