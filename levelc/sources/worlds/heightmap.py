"""A greyscale image as terrain: a pixel to a column, white highest, and north at the top."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from levelc.algorithms.arrays import local_highest
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.images import read_pixels
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.areas import part_of, window
from levelc.model.site import Area
from levelc.sources.worlds.source import Excerpt

SEA_LEVEL = 62  # The top block of water, as in the game.
_LOWEST, _HIGHEST = -48, 270
_MOST_RELIEF = 160
_SOIL, _CLIFF, _BEACH = 3, 3, 2
_PALETTE = ("air", "dirt", "grass_block[snowy=false]", "sand", "stone", "water[level=0]")
_AIR, _DIRT, _GRASS, _SAND, _STONE, _WATER = range(len(_PALETTE))
_BIOMES = ("beach", "ocean", "plains")


def _settings(text: str) -> dict[str, int]:
    settings = {}
    for part in filter(None, text.split(",")):
        if not re.fullmatch(r"\s*(sea=-?[0-9]{1,6}|step=[1-9][0-9]{0,5})", part):
            raise InputError(
                f"`{part}` is not a setting of a heightmap",
                hints=["for example: coast.png#sea=2000,step=40"],
            )
        name, value = part.split("=")
        settings[name.strip()] = int(value)
    return settings


def _sea(values: Array) -> int:
    """The lowest tenth is under water, unless the image is nearly all that low."""
    tenth = int(np.partition(values, values.size // 10)[values.size // 10])
    return tenth - (4 * int(np.count_nonzero(values <= tenth)) > 3 * values.size)


def _step(values: Array, present: Array) -> int:
    """The least that keeps the mean slope within 2 in 5, and the hills within the world."""
    rise = pairs = 0
    for heights, there in ((values, present), (values.T, present.T)):
        both = there[1:] & there[:-1]
        rise += int(np.abs(np.diff(heights, axis=0)).sum(where=both, dtype=np.int64))
        pairs += int(np.count_nonzero(both))
    relief = int(np.ptp(values[present]))
    return max(1, -(-5 * rise // max(1, 2 * pairs)), -(-relief // _MOST_RELIEF))


def _nearby(values: Array, reach: int) -> Array:
    """The least value within so many columns."""
    return -local_highest(-values, reach)


class Heightmap:
    version, warnings = "", ()

    def __init__(self, path: Path, settings: str, area: Area | None) -> None:
        given = _settings(settings)
        values, self._present, *_ = read_pixels(path, str(path), limits.PICTURE_PIXELS)
        self._whole = Area(0, 0, values.shape[0] - 1, values.shape[1] - 1)
        self.area = part_of(self._whole, self._present, area, str(path))
        sea = given["sea"] if "sea" in given else _sea(values[self._present])
        values -= sea + 1
        values //= given.get("step") or _step(values, self._present)
        self._ground = np.clip(values + SEA_LEVEL, _LOWEST, _HIGHEST).astype(np.int16)
        self._bottom = (int(self._ground[self._present].min()) - 16) // 16 * 16
        self._ground[~self._present] = _HIGHEST  # So that an edge is neither a shore nor a cliff.

    def read(self, area: Area) -> Excerpt:
        wider = Area(area.x0 - _BEACH, area.z0 - _BEACH, area.x1 + _BEACH, area.z1 + _BEACH)
        around, inner = window(self._ground, self._whole, wider, _HIGHEST), slice(_BEACH, -_BEACH)
        ground, present = around[inner, inner], window(self._present, self._whole, area, False)
        is_cliff = ground - _nearby(around, 1)[inner, inner] >= _CLIFF
        is_sandy = (_nearby(around, _BEACH)[inner, inner] < SEA_LEVEL) & (ground <= SEA_LEVEL + 1)
        cover = np.select([is_sandy, is_cliff], [_SAND, _STONE], _GRASS)
        soil = np.where(cover == _GRASS, _DIRT, cover)
        top = max(SEA_LEVEL, int(ground.max(where=present, initial=SEA_LEVEL)))
        grid = np.zeros((area.size[0], top + 1 - self._bottom, area.size[1]), np.uint16)
        for y in range(self._bottom, top + 1):
            grid[:, y - self._bottom] = np.select(
                [~present, y < ground - _SOIL, y < ground, y == ground],
                [_AIR, _STONE, soil, cover],
                _WATER if y <= SEA_LEVEL else _AIR,
            )
        biomes = np.select([ground < SEA_LEVEL, is_sandy], [1, 0], 2).astype(np.uint16)
        return Excerpt((area.x0, self._bottom, area.z0), grid, _PALETTE, biomes, _BIOMES, present)
