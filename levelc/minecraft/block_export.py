"""What the game's file formats share: a level as a palette of states, and their block entities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, tiles_used, vec
from levelc.base.errors import InputError
from levelc.minecraft.block_entities import block_entity
from levelc.minecraft.catalogue import DEFAULT_VERSION, checked, data_version, in_version
from levelc.minecraft.items import namespaced
from levelc.minecraft.nbt import Tag
from levelc.minecraft.neighbour_states import block_of
from levelc.model.block import Block, parse
from levelc.model.level import Level, Tile

# In a tile's look: that it came from a file, and goes back unchecked, as the game may know more.
AS_READ = "as_read"
VOID = Block("minecraft:structure_void")  # Pasting leaves such a cell as it is.

FindContents = Callable[[Level, str], dict[Vec, tuple[str, Tag] | None]]


class Written(NamedTuple):
    """A block with a namespace and no contents, and its block entity's type and data."""

    block: Block
    entity: tuple[str, Tag] | None


def written(tile: Tile, version: str, as_read: bool = False) -> Written:
    if as_read or tile.look.get(AS_READ):
        block = in_version(parse(tile.name), version)
    elif known := block_of(tile):
        block = in_version(checked(known, version), version)
    else:
        raise InputError(
            f"the tile `{tile.name}` is not a Minecraft block, so a game file can't hold it",
            hints=["use a block in its place, or write the level as .vox or .json"],
        )
    if (entity := block_entity(block, version)) and "Book" in entity[1]:
        block = block.having(has_book="true")
    return Written(Block(namespaced(block.id), block.properties), entity)


def in_base(level: Level) -> set[int]:
    """The tiles that came from the user's world, which go back unchecked too."""
    if not level.base or not level.base.site:
        return set()
    return set(tiles_used(level.base.grid, len(level.setting.tiles)))


def _landless_air(level: Level) -> Array:
    """The air in columns where the site has no land, such as those of chunks that were skipped."""
    assert level.base
    air = level.setting.air
    cells: Array = (level.base.grid == air).all(axis=1, keepdims=True) & (level.grid == air)
    return cells


class Export:
    """`states[x, y, z]` indexes `palette`, whose blocks have a namespace and no contents."""

    def __init__(self, level: Level, contents_of: FindContents | None = None) -> None:
        """`contents_of` reads what the blocks that were on a level's site hold."""
        self.version = level.setting.minecraft or DEFAULT_VERSION
        self.data_version = data_version(self.version)
        self._grid, tiles = level.grid, level.setting.tiles
        self._entities: dict[int, tuple[str, Tag]] = {}
        states: dict[int, Block] = {}
        as_read = in_base(level)
        for number in tiles_used(level.grid, len(tiles)):
            states[number], entity = written(tiles[number], self.version, number in as_read)
            if entity:
                self._entities[number] = entity
        self._found: dict[Vec, tuple[str, Tag] | None] = {}
        spared = _landless_air(level) if as_read else np.zeros(1, bool)
        if as_read and contents_of:
            self._found = contents_of(level, self.version)
            for at in (at for at, entity in self._found.items() if entity is None):
                spared[at] = True
        used = {*states.values(), *[VOID] * bool(spared.any())}
        # Air comes first, as some readers assume.
        self.palette = sorted(used, key=lambda block: (block.id != "minecraft:air", block))
        places = {block: place for place, block in enumerate(self.palette)}
        of_tile = np.zeros(len(tiles), np.int32)
        of_tile[list(states)] = [places[block] for block in states.values()]
        self.states = of_tile[level.grid]
        if spared.any():
            self.states[spared] = places[VOID]

    def block_entities(self) -> Iterator[tuple[Vec, str, Tag]]:
        for at in map(vec, np.argwhere(np.isin(self._grid, list(self._entities)))):
            if at not in self._found:
                yield at, *self._entities[int(self._grid[at])]
        yield from ((at, *entity) for at, entity in self._found.items() if entity)
