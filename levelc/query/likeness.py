"""How much of a level is a copy of some samples.

As an argument of a requirement, samples are text. Each is its rows from the top, joined by "/",
and a space parts one from the next. A cell is a letter for how it plays, so scenery doesn't count.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.model.selection import SOLID, TRAIT_CHARS, Selection, trait_char
from levelc.query.world import World

_WALL = ord(TRAIT_CHARS[SOLID])


class Copied(NamedTuple):
    """By how many columns or cells it is over the limit, and which cells match."""

    excess: int
    cells: list[int]


@lru_cache(maxsize=4)
def _pictures(samples: str) -> list[Array]:
    """As [x, y], each followed by its mirror image."""
    found = []
    for sample in samples.split():
        rows = [list(row.encode()) for row in sample.split("/")]
        if len(set(map(len, rows))) != 1 or not rows[0]:
            raise InputError("a sample must have rows of one length")
        cells = np.array(rows[::-1], np.uint8).T
        found += [cells, cells[::-1]]
    return found


def _runs(own: Array, sample: Array) -> Array:
    """For each column, the longest copied run that ends with it. They are compared from below."""
    height = min(own.shape[1], sample.shape[1])
    kinds = np.unique(np.vstack([own[:, :height], sample[:, :height]]), axis=0, return_inverse=True)
    mine, theirs = np.split(kinds[1].ravel(), [len(own)])
    runs, longest = np.zeros(len(theirs) + 1, np.int32), np.zeros(len(own), np.int32)
    for x, column in enumerate(mine.tolist()):
        runs[1:] = (runs[:-1] + 1) * (theirs == column)
        longest[x] = runs.max()
    return longest


def _overlaps(walls: Array, sample: Array) -> Iterator[Array]:
    """Masks of the walls that they share, with the sample laid on each corner and in the middle."""
    spare = np.subtract(walls.shape, sample.shape)
    for dx in {0, spare[0] // 2, spare[0]}:
        for dy in {0, spare[1] // 2, spare[1]}:
            at = np.argwhere(sample == _WALL) + np.array((dx, dy))
            laid = np.zeros(walls.shape, bool)
            laid[tuple(at[((at >= 0) & (at < walls.shape)).all(axis=1)].T)] = True
            yield laid & walls


def copied_cells(
    world: World, samples: str, columns: int, share: int, among: Selection
) -> dict[str, Copied]:
    """What is over each limit, under the name of that limit. A limit of 0 columns is none."""
    if world.size[2] > 1:
        raise InputError("only a flat level can be compared with samples")
    letters = np.array([ord(trait_char(tile.traits)) for tile in world.setting.tiles], np.uint8)
    own, pictures, found = letters[world.terrain.cells[:, :, 0]], _pictures(samples), {}
    if columns and pictures:
        longest = np.max([_runs(own, sample) for sample in pictures], axis=0)
        if lasts := np.flatnonzero(longest > columns).tolist():
            copied = np.zeros(own.shape, bool)
            for last in lasts:
                copied[last - columns : last + 1] = True
            found["columns"] = Copied(len(lasts), np.flatnonzero(copied).tolist())
    if share < ONE and pictures:
        walls = (own == _WALL) & (world.select(among)[:, :, 0] != 0)
        every = (
            np.flatnonzero(m).tolist() for sample in pictures for m in _overlaps(walls, sample)
        )
        shared = max(every, key=lambda cells: (len(cells), cells))
        if (excess := len(shared) - int(walls.sum()) * share // ONE) > 0:
            found["share"] = Copied(excess, shared)
    return found
