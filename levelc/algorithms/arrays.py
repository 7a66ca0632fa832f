"""Shifts, dilation, distances, sums over boxes and connected pieces, all in whole numbers.

Cells are indexed [x, y, z], and columns [x, z]. A `wrap` has a flag for each axis.
"""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import NO_WRAP, Array, Vec, Wrap, cell_at, grouped, vec

FAR = 256  # Distances stop here, which keeps the work in proportion to the area.
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # East, south, west and north: each turns right.
AROUND = (*HEADINGS, (1, 1), (-1, 1), (-1, -1), (1, -1))
# From this many columns, scipy saves more time than it takes to import.
_SCIPY_FROM = 1 << 17
_FEW_ROWS = 100
# Distances, by the shape of the plan and its present columns as bits.
_recent: OrderedDict[tuple[tuple[int, ...], bytes], Array] = OrderedDict()
_recent_lock, _REMEMBERED = Lock(), 32


def neighbour(values: Array, offset: Vec, wrap: Wrap, outside: int = 0) -> Array:
    """For each cell, the value of the cell at `offset` from it."""
    for axis, step in enumerate(offset):
        if step:
            length = values.shape[axis]
            values = values.take(np.arange(step, length + step) % length, axis)
            if not wrap[axis]:
                beyond = slice(max(0, length - step), None) if step > 0 else slice(-step)
                values.swapaxes(0, axis)[beyond] = outside
    return values


def padded(
    values: Array, before: Sequence[int], after: Sequence[int], wrap: Sequence[bool], outside: int
) -> Array:
    """A copy with a margin, which continues across wraps and is `outside` elsewhere."""
    found = np.full(np.add(before, after) + values.shape, outside, values.dtype)
    found[tuple(slice(b, b + n) for b, n in zip(before, values.shape, strict=True))] = values
    for axis, length in enumerate(values.shape):
        if wrap[axis]:
            source = np.arange(-before[axis], length + after[axis])
            found = found.take(source % length + before[axis], axis)
    return found


def moved(values: Array, dx: int, dz: int, outside: int | None = 0) -> Array:
    """For each column, the value at that offset from it. With None, the edge carries on."""
    reach, (width, depth) = max(abs(dx), abs(dz)), values.shape
    wider = (
        np.pad(values, reach, mode="edge")
        if outside is None
        else np.pad(values, reach, constant_values=outside)
    )
    return wider[reach + dx : reach + dx + width, reach + dz : reach + dz + depth]


def dilated(values: Array, fall: int = 0) -> Array:
    """With each value raised to that of any that shares a side with it, less `fall`."""
    raised, offered = values.copy(), values - fall if fall else values
    for axis in range(values.ndim):
        source, target = offered.swapaxes(0, axis), raised.swapaxes(0, axis)
        np.maximum(target[1:], source[:-1], out=target[1:])
        np.maximum(target[:-1], source[1:], out=target[:-1])
    return raised


def grown(present: Array, steps: int = 1) -> Array:
    """With the columns that are within so many steps along x and z."""
    for _ in range(steps):
        present = dilated(present)
    return present


def distances(present: Array, wrap: Sequence[bool] = NO_WRAP) -> Array:
    """To the nearest present column, in a straight line and in thousandths."""
    width, depth = present.shape
    x, z = margins = min(FAR, width // 2) * wrap[0], min(FAR, depth // 2) * wrap[1]
    wider = padded(present, margins, margins, wrap, False)
    return _distances(wider)[x : x + width, z : z + depth]


def _distances(present: Array) -> Array:
    """A level mostly gains columns, so only the distances to those are new."""
    packed = np.packbits(present)
    key = present.shape, packed.tobytes()
    with _recent_lock:
        if key in _recent:
            _recent.move_to_end(key)
            return _recent[key]
        earlier = [(bits, known) for (shape, bits), known in _recent.items() if shape == key[0]]
    parts = [e for e in earlier if not (np.frombuffer(e[0], np.uint8) & ~packed).any()]
    if parts:
        _, known = max(parts, key=lambda part: int.from_bytes(part[0]).bit_count())
        found = np.minimum(known, _measured(present & (known > 0)))
    else:
        found = _measured(present)
    found.flags.writeable = False
    with _recent_lock:
        _recent[key] = found
        if len(_recent) > _REMEMBERED:
            _recent.popitem(last=False)
    return np.asarray(found)


def _measured(present: Array) -> Array:
    return np.asarray(np.sqrt(_squared_distances(present) * float(ONE**2)).astype(np.int32))


def _squared_distances(present: Array) -> Array:
    width, depth = present.shape
    z = np.arange(depth, dtype=np.int32)
    rows = np.flatnonzero(present.any(axis=1))
    if present.size >= _SCIPY_FROM and len(rows) > _FEW_ROWS:
        from scipy.ndimage import distance_transform_edt

        nearest = distance_transform_edt(~present, return_distances=False, return_indices=True)
        offsets = nearest - np.indices(present.shape, np.int32)
        return np.asarray(np.minimum(offsets[0] ** 2 + offsets[1] ** 2, FAR**2))
    present = present[rows]
    before = z - np.maximum.accumulate(np.where(present, z, -FAR), axis=1)
    after = np.minimum.accumulate(np.where(present, z, depth + FAR)[:, ::-1], axis=1)[:, ::-1] - z
    along = np.minimum(before, after) ** 2
    squares = np.full((width, depth), FAR**2, np.int32)
    across = np.arange(-FAR, FAR + 1, dtype=np.int32)[:, None] ** 2
    for x, in_row in zip(rows.tolist(), along, strict=True):
        low, high = max(0, x - FAR), min(width, x + FAR + 1)
        reached = across[low - x + FAR : high - x + FAR] + in_row
        np.minimum(squares[low:high], reached, out=squares[low:high])
    return squares


def within_disc(present: Array, square: int) -> Array:
    """The columns whose squared distance from a present one is at most `square`."""
    found, row, half = np.zeros(present.shape, bool), present.copy(), 0
    for dx in range(min(math.isqrt(square), len(present) - 1), -1, -1):
        while (half + 1) ** 2 + dx**2 <= square and half + 1 < present.shape[1]:
            half += 1
            row[:, half:] |= present[:, :-half]
            row[:, :-half] |= present[:, half:]
        found[dx:] |= row[: len(row) - dx]
        found[: len(row) - dx] |= row[dx:]
    return found


def box_sums(values: Array, width: int, depth: int) -> Array:
    """The sum over each box that fits, indexed by its lowest corner."""
    totals = np.zeros(np.add(values.shape, 1), np.int64)
    np.cumsum(values, axis=1, dtype=np.int64, out=totals[1:, 1:])
    for row in range(1, len(totals)):  # Much quicker than `cumsum` down the rows.
        totals[row] += totals[row - 1]
    rows = totals[width:] - totals[:-width]
    sums: Array = rows[:, depth:] - rows[:, :-depth]
    return sums


def box_highest(values: Array, *sides: int) -> Array:
    """The same for the highest value, along any number of axes. Of flags: whether any is set."""
    for axis, length in enumerate(sides):
        values, covered = values.swapaxes(0, axis), 1
        while (step := min(covered, length - covered)) > 0:
            values, covered = np.maximum(values[:-step], values[step:]), covered + step
        values = values.swapaxes(0, axis)
    return values.copy()


def local_mean(values: Array, radius: int, wrap: Sequence[bool] = NO_WRAP) -> Array:
    """Over the square round each column, as far as it lies in the array. It rounds down."""
    across, along = (count_near(np.ones_like(v), radius, wrap) for v in (values[:, :1], values[:1]))
    return np.asarray(count_near(values, radius, wrap) // (across * along))


def touching(present: Array, wrap: Sequence[bool] = NO_WRAP) -> tuple[Array, Array]:
    """Every pair of present cells, or columns, that share a side, once each."""
    firsts, seconds = [], []
    for axis, length in enumerate(present.shape):
        stride = math.prod(present.shape[axis + 1 :])
        both = present & np.roll(present, -1, axis)
        both.swapaxes(0, axis)[-1:] &= wrap[axis] and (axis < 2 or length > 1)
        firsts.append(first := np.flatnonzero(both))
        seconds.append(first + stride)
        if wrap[axis]:
            seconds[-1][first // stride % length == length - 1] -= length * stride
    return np.concatenate(firsts), np.concatenate(seconds)


def labels(present: Array, heights: Array | None = None, wrap: Sequence[bool] = NO_WRAP) -> Array:
    """Each present column's piece, named by its first column, and elsewhere -1.

    Given `heights`, a step of more than one block parts two pieces.
    """
    if present.size >= _SCIPY_FROM and heights is None and not any(wrap):
        from scipy.ndimage import label

        piece, count = label(present)
        names = np.append(-1, np.full(count, present.size))
        np.minimum.at(names, piece.ravel(), np.arange(present.size))
        return np.asarray(names[piece])
    first, second = touching(present, wrap)
    if heights is not None:
        is_gentle = abs(heights.take(first) - heights.take(second)) <= 1
        first, second = first[is_gentle], second[is_gentle]
    return np.where(present, components(present.size, first, second).reshape(present.shape), -1)


def pieces(present: Array, wrap: Wrap) -> list[Array]:
    """The numbers of the cells in each connected piece, lowest cell first."""
    cells = np.flatnonzero(present)
    return grouped(cells, components(present.size, *touching(present, wrap))[cells])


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


def highest_layer(marked: Array) -> Array:
    """In each column of some cells, the y of the highest that is marked, or -1."""
    numbers = np.arange(1, marked.shape[1] + 1, dtype=np.int16)[:, None]
    return np.asarray((marked * numbers).max(axis=1) - 1)


def bounds(present: Array, margin: int = 0) -> tuple[slice, slice]:
    """The box round the present columns, of which there must be one."""
    x, z = (np.flatnonzero(present.any(axis=axis)) for axis in (1, 0))
    return (
        slice(max(0, x[0] - margin), min(len(present), x[-1] + margin + 1)),
        slice(max(0, z[0] - margin), min(present.shape[1], z[-1] + margin + 1)),
    )


def _with_margin(
    values: Array, radius: int, wrap: Sequence[bool], outside: int
) -> tuple[Array, list[int]]:
    """With room for the square round each, and its sides. It holds none twice across a wrap."""
    sides = [min(2 * radius + 1, n if wrap[a] else 2 * n - 1) for a, n in enumerate(values.shape)]
    before, after = [side // 2 for side in sides], [(side - 1) // 2 for side in sides]
    return padded(values, before, after, wrap, outside), sides


def count_near(marked: Array, radius: int, wrap: Sequence[bool] = NO_WRAP) -> Array:
    """The total, or the number of marked columns, in the square round each."""
    wider, sides = _with_margin(marked, radius, wrap, 0)
    return box_sums(wider, *sides)


def near(marked: Array, radius: int) -> Array:
    """With the columns in the square, or the cells in the cube, round each marked one."""
    return local_highest(marked > 0, radius)


def closed(marked: Array, radius: int) -> Array:
    """With every gap filled that a square of this radius doesn't fit in."""
    return ~near(~near(np.pad(marked, radius), radius), radius)[radius:-radius, radius:-radius]


def spread(start: Array, through: Array, steps: int) -> Array:
    """With all that can be reached in some steps, straight or diagonal, over certain columns."""
    for _ in range(steps):
        start = start | (through & near(start, 1))
    return start


def local_highest(values: Array, radius: int, wrap: Sequence[bool] = NO_WRAP) -> Array:
    """The highest value in the square round each column."""
    wider, sides = _with_margin(values, radius, wrap, values.min())
    return box_highest(wider, *sides)
