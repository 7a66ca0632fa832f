"""What each column of blocks shows by itself, whatever stands beside it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.land.roles import (
    BUILT,
    FOLIAGE,
    GROUND,
    LAVA,
    ROLE_OF_KIND,
    TRUNK,
    Kind,
    block_of,
    holds_water,
    kinds,
)
from levelc.land.source import Excerpt
from levelc.level.grid import Array

CRUST = 3  # How far below the ground a cave or a cellar matters.
_TALLEST_ROOM = 16  # Under a roof of natural blocks. Any deeper space is taken for a cave.
WOODS = (
    *("oak", "spruce", "birch", "jungle", "acacia", "dark_oak", "mangrove", "cherry", "pale_oak"),
    "poplar",
)


class Columns(NamedTuple):
    """Arrays indexed [x, z]. Heights are the world's y, or one below the blocks for none."""

    ground: Array
    surface: Array
    top: Array
    wet: Array
    molten: Array
    hollow: Array
    made: Array  # Holds a block that nature doesn't make, under no more than a crust of ground.
    timber: Array  # How far above the ground the highest log is, or 0.
    leafy: Array
    floor: Array  # The Kind of the ground's top block.
    frozen: Array
    red: Array  # The ground is that of badlands.
    wood: Array  # The place in WOODS of the highest log's wood, or -1.


def columns_of(excerpt: Excerpt) -> Columns:
    kind_of = kinds(excerpt.palette)
    role_of = ROLE_OF_KIND[kind_of]
    deep = _under_crust(excerpt.grid, role_of == GROUND, excerpt.present)
    bottom = max(int(deep.min()), 0)  # Nothing lower matters.
    grid = excerpt.grid[:, bottom:]
    if not grid.shape[1]:
        grid = np.zeros((len(grid), 1, grid.shape[2]), grid.dtype)
    role = role_of[grid]

    def at(values: Array, y: Array) -> Array:
        taken = np.take_along_axis(values, np.maximum(y, 0)[:, None], 1)[:, 0]
        return np.where(y >= 0, taken, 0)

    ground = _highest(role == GROUND)
    water, lava = _highest(holds_water(excerpt.palette)[grid]), _highest(role == LAVA)
    surface = np.maximum(ground, np.maximum(water, lava))
    log, built = _highest(role == TRUNK), _highest(role == BUILT)
    hollow = np.zeros(ground.shape, bool)
    for depth in range(1, CRUST + 1):
        hollow |= (ground >= depth) & ~np.isin(at(role, ground - depth), (GROUND, BUILT))
    ids = [block_of(state).id for state in excerpt.palette]
    woods = [WOODS.index(id[:-4]) if id[:-4] in WOODS else -1 for id in ids]
    red = np.array([id.startswith("red_sand") or id.endswith("terracotta") for id in ids])
    top, floor = _highest(role > 0), at(grid, ground)
    lowest = np.int32(excerpt.origin[1] + bottom)
    return Columns(
        ground=ground + lowest,
        surface=surface + lowest,
        top=top + lowest,
        wet=(water > ground) & (water > lava),
        molten=(lava > ground) & (lava > water),
        hollow=hollow,
        made=(built > deep - bottom) & (built >= np.maximum(ground - _TALLEST_ROOM, 0)),
        timber=np.maximum(log - ground, 0),
        leafy=_highest(role == FOLIAGE) > ground,
        floor=kind_of[floor],
        frozen=np.isin(kind_of[at(grid, top)], (Kind.SNOW, Kind.SNOWFIELD, Kind.ICE)),
        red=red[floor],
        wood=np.where(log > ground, np.array(woods, np.int8)[at(grid, log)], np.int8(-1)),
    )


def _under_crust(grid: Array, is_ground: Array, present: Array) -> Array:
    """The highest layer of ground with a crust's worth of ground above it, or -1."""
    found, passed = np.full(present.shape, -1, np.int16), np.zeros(present.shape, np.int16)
    wanting = present.copy()
    for y in reversed(range(grid.shape[1])):
        passed += is_ground[grid[:, y]]
        found[wanting & (passed > CRUST)] = y
        wanting &= passed <= CRUST
        if not wanting.any():
            break
    return found


def _highest(marked: Array) -> Array:
    """In each column, the highest marked layer, or -1."""
    numbers = np.arange(1, marked.shape[1] + 1, dtype=np.int16)[:, None]
    found: Array = (marked * numbers).max(axis=1) - 1
    return found
