"""The ground of a level, as heightmaps and meshes hold it: [row, column], with north first."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import highest_layer
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, looked_up
from levelc.base.errors import InputError
from levelc.model.level import Level
from levelc.model.selection import SOLID


class Surface(NamedTuple):
    """`heights` are in thousandths of a cell, and `tiles` has the tile that lies on top."""

    heights: Array
    tiles: Array


def surface_of(level: Level) -> Surface:
    """With no heights of its own, a deep level has those of the top of each column."""
    north_first = level.geometry.north_first
    if level.geometry.is_flat:
        if level.heights is None:
            hint = "a rule gives a flat level its heights with `elevate`"
            raise InputError("this level has no heights to write", hints=[hint])
        return Surface(north_first(level.heights), north_first(level.grid[:, :, 0]))
    tops = highest_layer(looked_up(level.setting.having(SOLID), level.grid)) + np.int64(1)
    tiles = np.take_along_axis(level.grid, np.maximum(0, tops - 1)[:, None], axis=1)[:, 0]
    heights = (tops + level.origin[1]) * ONE if level.heights is None else level.heights
    return Surface(north_first(heights), north_first(tiles))


def height_range(level: Level) -> tuple[int, int]:
    """What the ends of a heightmap's scale stand for, in thousandths."""
    if stated := level.setting.look.get("heights"):
        return stated[0], stated[1]
    if level.heights is None:  # The same for every chunk of a world.
        return level.origin[1] * ONE, (level.origin[1] + level.size[1]) * ONE
    if level.is_part:
        message = "each part of an endless level needs the same scale for its heightmap"
        raise InputError(message, hints=["state one, as in `look { heights = -30..100 }`"])
    low, high = int(level.heights.min()), int(level.heights.max())
    return low, high if high > low else low + ONE
