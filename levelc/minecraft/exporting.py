"""What the game's file formats share: a level as a palette of states, and their block entities."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from levelc.errors import InputError
from levelc.level.grid import Vec, vec
from levelc.level.model import Level, Tile
from levelc.minecraft.block import Block, parse
from levelc.minecraft.block_entities import block_entity
from levelc.minecraft.catalogue import DEFAULT_VERSION, checked, data_version, in_version
from levelc.minecraft.finishing import block_of
from levelc.minecraft.items import namespaced
from levelc.minecraft.nbt import Tag

# In a tile's look: that it came from a file, and goes back unchecked, as the game may know more.
AS_READ = "as_read"


def _block(tile: Tile, version: str) -> Block:
    if tile.look.get(AS_READ):
        return in_version(parse(tile.name), version)
    if not (block := block_of(tile)):
        raise InputError(
            f"the tile `{tile.name}` is not a Minecraft block, so a game file can't hold it",
            hints=["use a block in its place, or write the level as .vox or .json"],
        )
    return in_version(checked(block, version), version)


class Export:
    """`states[x, y, z]` indexes `palette`, whose blocks have a namespace and no contents."""

    def __init__(self, level: Level) -> None:
        self.version = level.setting.minecraft or DEFAULT_VERSION
        self.data_version = data_version(self.version)
        self._grid, tiles = level.grid, level.setting.tiles
        self._entities: dict[int, tuple[str, Tag]] = {}
        states: dict[int, Block] = {}
        for number in np.flatnonzero(np.bincount(level.grid.ravel())).tolist():
            block = _block(tiles[number], self.version)
            if found := block_entity(block, self.version):
                self._entities[number] = found
                block = block.having(has_book="true") if "Book" in found[1] else block
            states[number] = Block(namespaced(block.id), block.properties)
        # Air comes first, as some readers assume.
        self.palette = sorted(set(states.values()), key=lambda b: (b.id != "minecraft:air", b))
        places = {block: place for place, block in enumerate(self.palette)}
        of_tile = np.zeros(len(tiles), np.int32)
        of_tile[list(states)] = [places[block] for block in states.values()]
        self.states = of_tile[level.grid]

    def block_entities(self) -> Iterator[tuple[Vec, str, Tag]]:
        for at in map(vec, np.argwhere(np.isin(self._grid, list(self._entities)))):
            yield at, *self._entities[int(self._grid[at])]
