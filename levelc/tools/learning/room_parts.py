"""Taking a room apart: the frame that the samples share, and the structures inside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from scipy.ndimage import binary_dilation, label

from levelc.algorithms.arrays import bounds
from levelc.algorithms.grid import Array
from levelc.tools.learning.samples import EMPTY, Alphabet
from levelc.tools.learning.structures import commonest

AROUND = np.ones((3, 3), bool)
Ends = tuple[int | None, ...]  # For x and y, the end that a structure lies against, if any.
Frame = list[list[list[str]]]  # By axis and end, the tile of each line from the outside in.


def shared_frame(maps: Sequence[Array], axes: Sequence[int], alphabet: Alphabet) -> Frame:
    """The lines along each side that are nearly all filled. Along `axes`, both ends are alike."""
    frame: Frame = [[[], []], [[], []]]
    tiles = [char for char in alphabet.meanings if char not in alphabet.entities]
    for axis, end in product((0, 1), repeat=2):
        for depth in range(min(cells.shape[axis] for cells in maps) // 4):
            at = (depth, ~depth) if axis in axes else (~depth if end else depth,)
            lines = [cells.take(at, axis) for cells in maps]
            filled = sum(int((line != EMPTY).sum()) for line in lines)
            if 100 * filled < 80 * sum(line.size for line in lines):
                break
            frame[axis][end].append(commonest(lines, tiles))
    return frame


def inside_of(frame: Frame, shape: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(len(a), n - len(b)) for (a, b), n in zip(frame, shape, strict=True))


def drawn_frame(frame: Frame, shape: Sequence[int]) -> Array:
    cells = np.full(shape, EMPTY)
    for axis, end in product((0, 1), repeat=2):
        for depth, char in enumerate(frame[axis][end]):
            np.moveaxis(cells, axis, 0)[~depth if end else depth] = char
    return cells


def groups(present: Array) -> list[Array]:
    numbers, count = label(present, AROUND)
    return [numbers == n for n in range(1, count + 1)]


def box_size(mask: Array) -> Array:
    return np.array([side.stop - side.start for side in bounds(mask)])


def is_too_large(mask: Array) -> bool:
    return bool((5 * box_size(mask) > 3 * np.array(mask.shape)).all())


def _parts(mask: Array, is_solid: Array) -> Iterator[Array]:
    """A mass along a side of the room is cut where it is thinnest, if it is flat there.

    One that fills most of the room may be cut through its bridges and floors too.
    """
    for axis in (axis for axis in (0, 1) if 2 * box_size(mask)[axis] > mask.shape[axis]):
        lines, solid = np.moveaxis(mask, axis, 0), np.moveaxis(is_solid, axis, 0)
        span, seams = bounds(mask)[axis], []
        for at in range(span.start + 3, span.stop - 2):
            joined = lines[at - 1] & lines[at]
            is_flat = (lines[at - 1] == lines[at]).all() and solid[at - 1 : at + 1, joined].all()
            outward = np.cumprod(joined) | np.cumprod(joined[::-1])[::-1]
            if is_flat and ((outward == joined).all() or is_too_large(mask)):
                seams.append((int(joined.sum()), abs(2 * at - span.start - span.stop), at))
        if seams:
            before = np.indices(mask.shape)[axis] < min(seams)[2]
            for part in (*groups(mask & before), *groups(mask & ~before)):
                yield from _parts(part, is_solid)
            return
    yield mask


def ends_of(mask: Array) -> Ends:
    touched = ((mask.take(0, axis).any(), mask.take(-1, axis).any()) for axis in (0, 1))
    return tuple(0 if low else 1 if high else None for low, high in touched)


def structure_masks(present: Array, is_solid: Array) -> list[Array]:
    """Small free-standing things that are a cell apart were drawn as one."""
    masks = [part for mask in groups(present) for part in _parts(mask, is_solid)]
    free = [mask for mask in masks if ends_of(mask) == (None, None)]
    masks = [mask for mask in masks if ends_of(mask) != (None, None)]
    while free:
        mask = free.pop()
        near, most = binary_dilation(mask, AROUND, 2), np.minimum(7, np.array(mask.shape) // 2)
        for index, other in enumerate(free):
            if (near & other).any() and (box_size(mask | other) <= most).all():
                free[index] = mask | other
                break
        else:
            masks.append(mask)
    return masks
