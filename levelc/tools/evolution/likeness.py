"""How like a target a level is, from 0 to 1. A target of another size is stretched to fit."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import FINE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.images import read_pixels
from levelc.base import files, limits
from levelc.base.errors import InputError
from levelc.base.snapshot import digest
from levelc.compile import level_reader
from levelc.model.level import Level

_TINT = 16  # Between the channels of a grey that has been through JPEG.


class Target(NamedTuple):
    """Heights, or numbers into `tiles`. An image's heights have no unit, and north is y = 0."""

    values: Array
    tiles: tuple[str, ...] = ()
    is_image: bool = False

    @property
    def identity(self) -> str:
        content = repr((self.values.shape, self.tiles)).encode()
        return digest(content + self.values.astype("<i4").tobytes())[:16]


def read_target(target: str | Level, grammar: str, has_heights: bool) -> Target:
    """A map is read with the tiles of the grammar, so that their names agree."""
    if isinstance(target, str) and files.is_image(target):
        if not Path(target).is_file():
            raise InputError(f"{target} doesn't exist")
        if not has_heights:
            hint = "to compare tiles, give a saved level or a map"
            raise InputError(
                f"{target} is a heightmap, and the grammar has no heights", hints=[hint]
            )
        pixels = read_pixels(Path(target), target, limits.PICTURE_PIXELS, upright=True)
        if np.ptp(pixels.rgba[..., :3], axis=2).max() > _TINT:
            hint = "for a level's own heights, write NAME.height.png"
            raise InputError(f"{target} is in colour, so it isn't a heightmap", hints=[hint])
        return Target(pixels.grey, is_image=True)
    if isinstance(target, str) and Path(target).suffix.lower() in (".raw", ".r16", ".glb"):
        raise InputError(f"{target} can't be read", hints=["give a .height.png or a .json"])
    if isinstance(target, str):
        is_saved = level_reader.is_saved_level(target)
        target = level_reader.read(target, None if is_saved else grammar, {})
    if has_heights and target.heights is not None:
        return Target(target.heights)
    return Target(target.grid, tuple(tile.name for tile in target.setting.tiles))


def _fitted(values: Array, shape: tuple[int, ...]) -> Array:
    """The value nearest to the middle of each cell."""
    sides = zip(shape, values.shape, strict=True)
    lines = ((2 * np.arange(new) + 1) * old // (2 * new) for new, old in sides)
    return np.asarray(values[np.ix_(*lines)])


def _stretched(values: Array) -> Array:
    lifted: Array = values - values.min()
    return np.asarray(lifted * FINE // max(1, int(lifted.max())))


def likeness(level: Level, target: Target) -> float:
    if target.tiles:
        numbers = np.array([level.setting.tile_numbers.get(name, -1) for name in target.tiles])
        same = numbers[_fitted(target.values, level.size)] == level.grid
        return int(same.sum()) * FINE // level.grid.size / FINE
    is_flat, plan = level.geometry.is_flat, level.geometry.plan_size
    own = np.zeros(plan, np.int64) if level.heights is None else level.heights.astype(np.int64)
    wanted = target.values[:, ::-1] if target.is_image and is_flat else target.values
    wanted = _fitted(wanted, own.shape).astype(np.int64)
    if target.is_image:
        own, wanted = _stretched(own), _stretched(wanted)
    # Never quite 0, so that a search can tell which of two bad levels is nearer.
    relief = max(1000, int(wanted.max() - wanted.min())) * own.size
    return relief * FINE // (relief + int(np.abs(own - wanted).sum())) / FINE
