"""Lines of sight between the centres of cells, in exact integer arithmetic."""

from __future__ import annotations

from itertools import product

import numpy as np

from levelc.algorithms.grid import Array, Wrap, coordinates, displacement, vec


def sight(opaque: Array, wrap: Wrap, first: Array, second: Array) -> Array:
    """Whether each of `first` sees each of `second`, directly or the short way across a wrap."""
    size = vec(opaque.shape)
    start = np.repeat(coordinates(first, size), len(second), axis=0)
    end = np.tile(coordinates(second, size), (len(first), 1))
    seen = _unblocked(opaque, start, end - start).reshape(len(first), len(second))
    return seen | sight_the_short_way(opaque, wrap, first, second) if any(wrap) else seen


def sight_the_short_way(opaque: Array, wrap: Wrap, first: Array, second: Array) -> Array:
    """The same, but never the long way round, so that it doesn't matter where a wrap's seam is."""
    size = vec(opaque.shape)
    start = np.repeat(coordinates(first, size), len(second), axis=0)
    delta = displacement(start, np.tile(coordinates(second, size), (len(first), 1)), size, wrap)
    seen = _unblocked(opaque, start, delta)
    # Halfway round, both ways are the short one.
    for turned in list(product(*((False, True)[: 1 + wraps] for wraps in wrap)))[1:]:
        lines = np.flatnonzero((2 * abs(delta) == size)[:, list(turned)].all(axis=1))
        seen[lines] |= _unblocked(opaque, start[lines], np.where(turned, -1, 1) * delta[lines])
    return seen.reshape(len(first), len(second))


def _unblocked(opaque: Array, start: Array, delta: Array) -> Array:
    """Follow each line across every grid plane, and look at the cell that it enters there."""
    seen = np.ones(len(start), dtype=bool)
    size = np.array(opaque.shape)
    for axis in range(3):
        crossing = 0
        lines = np.flatnonzero(seen & (delta[:, axis] != 0))
        while len(lines):
            step = delta[lines]
            length = abs(step[:, axis, None])
            moved = (abs(step) * (2 * crossing + 1) + length) // (2 * length)
            entered = (start[lines] + np.sign(step) * moved) % size
            crossing += 1
            more = crossing < length[:, 0]
            blocked = opaque[entered[:, 0], entered[:, 1], entered[:, 2]] & (
                moved != abs(step)
            ).any(1)
            seen[lines[blocked]] = False
            lines = lines[more & ~blocked]
    return seen
