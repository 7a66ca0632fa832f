"""A level that lies on land is shown as a slab of it, with plain sides and no depths."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from levelc.algorithms.arrays import highest_layer
from levelc.algorithms.grid import Array, looked_up
from levelc.land import roles
from levelc.land.roles import GROUND, ROLE_OF_KIND, BlockKind
from levelc.minecraft.catalogue import tile_of
from levelc.model.block import Block
from levelc.model.level import Level

_CRUST = 3  # Blocks shown beneath the lowest ground, and left as they are beneath any.
_DEEPEST_WATER = 12
_LEAST_SIDE, _LEAST_DEPTH = 48, 8
_BANDED = ("terracotta", "sandstone")


def _ground(level: Level) -> tuple[Array, Array]:
    """The kind of each tile, and the height of the ground in each column, or -1."""
    kinds = roles.kinds([tile.name for tile in level.setting.tiles])
    return kinds, highest_layer(looked_up(ROLE_OF_KIND[kinds] == GROUND, level.grid))


def is_landscape(level: Level) -> bool:
    """A saved level has no base, so it is known by a depth of ground with soil on top."""
    if level.base is not None:
        return True
    if not level.setting.minecraft or min(level.size[::2]) < _LEAST_SIDE:
        return False
    kinds, ground = _ground(level)
    tops = kinds[np.take_along_axis(level.grid, ground[:, None], axis=1)]
    is_soil = np.isin(tops, (BlockKind.SOIL, BlockKind.SAND, BlockKind.SNOWFIELD))
    return bool((ground >= _LEAST_DEPTH).mean() > 0.5 and is_soil.mean() > 0.1)


def slab_of(level: Level, height: int, is_whole: bool, floor: int | None) -> tuple[Level, int]:
    """The level without its depths, and the height at which what is left begins, unless given.

    Caves in the sides are filled only if it `is_whole`: a part's sides may run through rooms.
    """
    kinds, ground = _ground(level)
    if not (present := ground >= 0).any() and floor is None:
        return level, 0
    water = highest_layer(looked_up(kinds == BlockKind.WATER, level.grid))
    if floor is None:
        surface = np.maximum(ground, water - _DEEPEST_WATER)[present]
        # A ravine or a shaft doesn't count.
        lowest = int(np.sort(surface)[len(surface) // 50])
        floor = max(0, min(lowest, height - 1, *(at[1] for _, at, _ in level.entities)) - _CRUST)
    tiles, grid = level.setting.tiles, level.grid[:, floor:].astype(np.uint16)
    rock = len(tiles)
    depths = ground[:, None] - np.arange(floor, level.size[1])[:, None].astype(np.int16)
    is_plain = (kinds == BlockKind.ROCK) | is_whole
    is_plain = np.append(is_plain & [not tile.name.endswith(_BANDED) for tile in tiles], False)
    for side in (np.s_[0], np.s_[-1], np.s_[..., 0], np.s_[..., -1]):
        grid[side][(depths[side] > _CRUST) & is_plain[grid[side]]] = rock
    is_ground = np.append(ROLE_OF_KIND[kinds] == GROUND, True)
    # No sky shows through, even where a ravine goes deeper than the level.
    ringed = [np.logical_or.accumulate(present[::way], 0)[::way] for way in (1, -1)]
    ringed += [np.logical_or.accumulate(present[:, ::way], 1)[:, ::way] for way in (1, -1)]
    grid[:, 0][~is_ground[grid[:, 0]] & (np.all(ringed, axis=0) | (water >= 0))] = rock
    setting = replace(level.setting, tiles=(*tiles, tile_of(Block("stone"))))
    entities = tuple(e._replace(at=(e.at[0], e.at[1] - floor, e.at[2])) for e in level.entities)
    return replace(level, setting=setting, grid=grid, entities=entities, regions=()), floor
