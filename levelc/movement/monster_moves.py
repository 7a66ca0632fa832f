"""Where a monster could go near a wall. Every doubt is settled in the monster's favour."""

from __future__ import annotations

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import labels, near
from levelc.algorithms.grid import Array, looked_up
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import entry_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.block import Block
from levelc.model.level import Tile
from levelc.model.selection import CLIMBABLE, LIQUID, SOLID, TALL
from levelc.model.terrain import Terrain
from levelc.movement.player import shapes_in

LEAP = 20  # In sixteenths of a block, like all heights here.
# Forms that fill too little of a cell, or open too easily, to be relied on as a barrier.
_SLIGHT = ("trapdoor", "lantern", "pot", "post", "rod", "small", "candle", "shelf", "hanging_sign")
_SKY = 3  # Empty cells added to each column.


class _Cell(NamedTuple):
    is_open: bool = True
    top: int = 0  # The height at which it can be stood on, if any.
    lifts: bool = False  # It can be swum or climbed, up and down.
    floor: int = -16  # The height at which a body rests within it, if any.


@lru_cache(maxsize=16384)
def _cell(block: Block | None, traits: frozenset[str], top: int, is_carpet: bool) -> _Cell:
    form = entry_of(block.id).form if block else ""
    is_waterlogged = bool(block and block.get("waterlogged") == "true")
    is_wet = LIQUID in traits or form == "liquid" or is_waterlogged
    if form == "gate":
        return _Cell(True, 24, True)
    if CLIMBABLE in traits or form in _SLIGHT or (block and block.id == "scaffolding"):
        return _Cell(True, 16, True)
    if SOLID not in traits:
        return _Cell(True, 16 * (form == "door"), is_wet, 1 if is_carpet else -16)
    if top < 8:  # A small monster fits between this and the block above.
        return _Cell(True, 0, is_wet, top)
    return _Cell(False, 24 if form in ("fence", "wall") or (not block and TALL in traits) else top)


class MonsterMoves(NamedTuple):
    """Moves between places, which are numbered. None leads on from a gate or from inside."""

    cells: Array
    is_outside: Array
    is_inside: Array
    source: Array
    target: Array


def _outside_columns(guarded: Array, wall: int) -> Array:
    """The level's rim, and the columns joined to it that are more than `wall` from those given."""
    free = ~near(guarded, wall)
    free[[0, -1]] = free[:, [0, -1]] = True
    return np.asarray(labels(free) == 0)


def monster_moves(terrain: Terrain, inside: Array, gates: Array, wall: int) -> MonsterMoves:
    """Only the columns that aren't outside are looked at, and those next to them."""
    setting, (width, height, depth) = terrain.setting, terrain.size
    if not setting.movement.among_blocks:
        raise InputError("this judges a level of blocks", hints=["add the line: use minecraft"])
    if wall < 0:
        raise InputError("`wall` is a thickness, so it can't be less than 0")
    guarded = np.zeros((width, depth), bool)
    for cells in (inside, gates):
        guarded[cells // (height * depth), cells % depth] = True
    outside = _outside_columns(guarded, wall)
    x, z = np.nonzero(near(~outside, 1) | guarded)
    # A position counts up each of those columns in turn. One more, all solid, is for the rest.
    tall, column = height + _SKY, np.full((width + 2, depth + 2), len(x))
    column[x + 1, z + 1] = np.arange(len(x))

    def kind_of(tile: Tile, top: int, is_carpet: bool) -> _Cell:
        return _cell(block_of(tile) if setting.minecraft else None, tile.traits, top, is_carpet)

    pairs = zip(setting.tiles, shapes_in(setting), strict=True)
    kinds = np.array([*(kind_of(t, b.top, b.is_carpet) for t, b in pairs), _Cell(), _Cell(False)])
    tiles = np.full((len(x) + 1, tall), len(kinds) - 2, np.uint16)
    tiles[:-1, :height], tiles[-1] = terrain.cells[x, :, z], len(kinds) - 1
    is_open, top, lifts, floor = (looked_up(k.astype(np.int8), tiles.ravel()) for k in kinds.T)
    is_open, lifts = is_open.view(bool), lifts.view(bool)

    def marked(cells: Array) -> Array:
        found, (i, j, k) = np.zeros(tiles.size, bool), np.unravel_index(cells, terrain.size)
        found[column[i + 1, k + 1] * tall + j] = True
        return found

    is_gate, is_inside = marked(gates), marked(inside)
    rests = lifts | (floor >= 0) | is_gate
    rests[1:] |= top[:-1] > 0
    rests[::tall] = True  # The ground may go on beneath the level.
    spots = np.flatnonzero(rests & is_open)
    beneath = np.where(spots % tall > 0, top[spots - 1], 16).astype(int)
    # The feet may be as high as `highest` there, and need rise only to `lowest` to get there.
    highest = np.maximum(np.maximum(floor[spots], beneath - 16), np.where(lifts[spots], 0, -16))
    lowest = np.where(floor[spots] >= 0, floor[spots], np.where(beneath, beneath - 16, 0))
    place_of = np.cumsum(rests & is_open, dtype=np.int32) - 1  # Where a fall from each cell ends.

    moving = np.flatnonzero(~(is_gate | is_inside)[spots]).astype(np.int32)
    at, (index, y) = spots[moving], np.divmod(spots[moving], tall)
    rises, sinks = lifts[at] & is_open[at + 1], (y > 0) & is_open[at - 1]
    edges = [(moving[rises], place_of[at[rises] + 1]), (moving[sinks], place_of[at[sinks] - 1])]
    # Under water, most moves add nothing to those straight up, down and across.
    passable, is_deep = is_open & ~is_gate, rises & lifts[at + 1]
    for dx, dz in ((dx, dz) for dx, dz in product((-1, 0, 1), repeat=2) if dx or dz):
        ahead, *sides = (
            column[x + 1 + i, z + 1 + k][index] * tall + y for i, k in ((dx, dz), (dx, 0), (0, dz))
        )
        left, last = np.arange(len(at)), np.full(len(at), -1, np.int32)
        for rise in range(3):
            left = left[passable[at[left] + rise] & ~is_deep[left]] if rise else left
            able = left[is_open[ahead[left] + rise]]
            if dx and dz:
                first, second = (side[able] + rise for side in sides)
                is_swum = lifts[at[able]] & lifts[first] & passable[first] & (rise == 0)
                able = able[(passable[first] | passable[second]) & ~is_swum]
            end = place_of[there := ahead[able] + rise]
            needed = 16 * rise + np.where(spots[end] == there, lowest[end], 0)
            fresh = (needed - highest[moving[able]] <= LEAP) & (end != last[able])
            last[able[fresh]] = end[fresh]
            edges.append((moving[able[fresh]], end[fresh]))
    index, y = np.divmod(spots, tall)
    cells = (x[index] * height + np.minimum(y, height - 1)) * depth + z[index]
    is_outside = outside[x[index], z[index]] & ~is_gate[spots]
    source, target = (np.concatenate(ends) for ends in zip(*edges, strict=True))
    return MonsterMoves(cells, is_outside, (is_inside & ~is_gate)[spots], source, target)
