"""What each column of blocks shows by itself, whatever stands beside it."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import highest_layer
from levelc.algorithms.grid import Array
from levelc.land.roles import (
    BUILT,
    FOLIAGE,
    GROUND,
    LAVA,
    ROLE_OF_KIND,
    TRUNK,
    BlockKind,
    block_of,
    holds_water,
    kinds,
)
from levelc.sources.worlds.source import Excerpt

CRUST = 3  # How far below the ground a cave or a cellar matters.
REACH = 10  # Roads and lots cut and underpin no deeper than this.
DEPTH = 32  # The layers of a column whose shape is kept.
_TALLEST_ROOM = 16  # Under a roof of natural blocks. Any deeper space is taken for a cave.
# Mineshafts, which may lie under anything, have none of these.
_FURNITURE = re.compile(r".*_(bed|door|table|sign)|.*furnace|.*chest|barrel|smoker|lantern|torch")
_STACKED = ("ice", "pumpkin", "melon")  # Not ground, but they make walls as well.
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
    crest: Array  # The highest block of ground, or of anything else that walls are made of.
    layers: Array  # Bit n is set if there is such a block n below the crest.
    laid: Array  # The top of the ground lies on something that it never does in nature.
    flooded: Array  # Under water, or the first space below the crest is full of it.
    furnished: Array  # Holds furniture, within reach below the crest.
    timber: Array  # How far above the ground the highest log is, or 0.
    canopy: Array  # The highest foliage.
    leafy: Array
    floor: Array  # The Kind of the ground's top block.
    frozen: Array
    red: Array  # The ground is that of badlands.
    wood: Array  # The place in WOODS of the highest log's wood, or -1.


def columns_of(excerpt: Excerpt) -> Columns:
    if not excerpt.grid.shape[1]:
        excerpt = excerpt._replace(grid=np.pad(excerpt.grid, ((0, 0), (0, 1), (0, 0))))
    kind_of = kinds(excerpt.palette)
    role_of = ROLE_OF_KIND[kind_of]
    deep = _under_crust(excerpt.grid, role_of == GROUND, excerpt.present)
    bottom = max(int(deep.min()), 0)  # Only the shape of what is lower matters.
    grid = excerpt.grid[:, bottom:]
    role, across, down = role_of[grid], np.arange(len(grid))[:, None], np.arange(grid.shape[2])

    def at(values: Array, y: Array) -> Array:
        return np.where(y >= 0, values[across, np.maximum(y, 0), down], 0)

    ground = highest_layer(role == GROUND)
    water, lava = highest_layer(holds_water(excerpt.palette)[grid]), highest_layer(role == LAVA)
    surface = np.maximum(ground, np.maximum(water, lava))
    log, built = highest_layer(role == TRUNK), highest_layer(role == BUILT)
    hollow = np.zeros(ground.shape, bool)
    for depth in range(1, CRUST + 1):
        hollow |= (ground >= depth) & ~np.isin(at(role, ground - depth), (GROUND, BUILT))
    ids = [block_of(state).id for state in excerpt.palette]
    woods = [WOODS.index(id[:-4]) if id[:-4] in WOODS else -1 for id in ids]
    red = np.array([id.startswith("red_sand") or id.endswith("terracotta") for id in ids])
    is_furniture = np.array([bool(_FURNITURE.fullmatch(id)) for id in ids])
    top, canopy, floor = highest_layer(role > 0), highest_layer(role == FOLIAGE), at(grid, ground)
    lowest = np.int32(excerpt.origin[1] + bottom)
    is_mass = (role_of == GROUND) | np.isin(ids, _STACKED)
    crest = highest_layer(is_mass[grid]) if is_mass[role_of != GROUND].any() else ground
    tops = [at(excerpt.grid, crest + bottom - depth) for depth in range(DEPTH)]
    reached = np.array(tops[: REACH + 4])  # With the room that may lie under that much ground.
    first = is_mass[reached].argmin(axis=0)
    layers = np.zeros(ground.shape, np.uint32)
    for depth, states in enumerate(tops):
        layers |= (is_mass[states] | (crest + bottom < depth)).astype(np.uint32) << depth
    return Columns(
        ground=ground + lowest,
        surface=surface + lowest,
        top=top + lowest,
        wet=(water > ground) & (water > lava),
        molten=(lava > ground) & (lava > water),
        hollow=hollow,
        made=(built > deep - bottom) & (built >= np.maximum(ground - _TALLEST_ROOM, 0)),
        crest=crest + lowest,
        layers=layers,
        laid=_laid(tops[: CRUST + 2], ids, kind_of) & (surface == ground),
        flooded=(surface > crest) | (kind_of[reached[first, across, down]] == BlockKind.WATER),
        furnished=is_furniture[reached].any(axis=0),
        timber=np.maximum(log - ground, 0),
        canopy=canopy + lowest,
        leafy=canopy > ground,
        floor=kind_of[floor],
        frozen=np.isin(
            kind_of[at(grid, top)], (BlockKind.SNOW, BlockKind.SNOWFIELD, BlockKind.ICE)
        ),
        red=red[floor],
        wood=np.where(log > ground, np.array(woods, np.int8)[at(grid, log)], np.int8(-1)),
    )


def _laid(tops: list[Array], ids: list[str], kind_of: Array) -> Array:
    """Masonry on soil, stone on sand, any but soil on grass, or any on logs. `tops` go down."""
    loose = np.isin(ids, ("mossy_cobblestone", "packed_ice", *_STACKED))  # Boulders and spikes.
    is_masonry, is_grass = kind_of == BlockKind.MASONRY, np.isin(ids, "grass_block")
    is_soil, is_sand = kind_of == BlockKind.SOIL, kind_of == BlockKind.SAND
    top, under = tops[0], tops[-1]
    for states in reversed(tops):
        under = np.where(states != top, states, under)
    odd = (is_masonry[top] & is_soil[under]) | (~is_soil[top] & is_grass[under])
    is_stone = (kind_of == BlockKind.ROCK) | np.isin(ids, ("sandstone", "red_sandstone"))
    odd |= is_stone[top] & is_sand[under]
    odd |= (kind_of[under] == BlockKind.LOG) & (ROLE_OF_KIND[kind_of[top]] == GROUND)
    return np.asarray(odd & ~loose[top])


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
