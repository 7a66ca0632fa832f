"""What the readers of the game's block files share."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any

import numpy as np

from levelc.algorithms.grid import Vec, is_inside, vec
from levelc.base.errors import Diagnostic, InputError
from levelc.minecraft.block_entities import with_contents
from levelc.minecraft.block_export import AS_READ
from levelc.minecraft.catalogue import checked, tile_of
from levelc.minecraft.mobs import kind_of, read_properties
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import is_later, release_of
from levelc.minecraft.table import NEWEST
from levelc.model.block import Block
from levelc.model.geometry import checked_size
from levelc.model.level import MINECRAFT_MOVEMENT, Entity, Kind, Level, Setting, Tile

AIR, VOID = Block("air"), Block("structure_void")
_MOST_TILES = 2**16 - 1


class Prefab:
    """A level in the making. Every cell starts unspecified."""

    def __init__(self, name: str, size: Vec, data_version: int) -> None:
        self.name, self.data_version = name, data_version
        self.version = release_of(data_version)
        self.numbers = {AIR: 0, VOID: 1}
        self.blocks = list(self.numbers)
        self.grid = np.ones(checked_size(size), np.uint16)
        self.mobs: dict[Vec, list[dict[str, Any]]] = {}
        self.losses: list[str] = []
        if is_later(data_version):
            self.losses.append(f"it is from a later Minecraft, and is read as {NEWEST}")

    def number(self, block: Block) -> int:
        if block not in self.numbers:
            if len(self.blocks) == _MOST_TILES:
                raise InputError(f"{self.name} has more than {_MOST_TILES:,} kinds of block")
            self.numbers[block] = len(self.blocks)
            self.blocks.append(block)
        return self.numbers[block]

    def cell(self, position: Tag) -> Vec:
        at = vec(position)
        if not is_inside(at, self.grid.shape):
            raise ValueError(f"{list(at)} lies outside it")
        return at

    def fill(self, position: Tag, id: str, data: Tag) -> None:
        block = self.blocks[self.grid[at := self.cell(position)]]
        if block not in (AIR, VOID):
            self.grid[at] = self.number(with_contents(block, id or block.id, data, self.version))

    def add_mob(self, position: list[float], id: str, data: Tag) -> None:
        sides = zip(position, self.grid.shape, strict=True)
        at = vec(min(max(math.floor(a), 0), side - 1) for a, side in sides)
        offset = [round(a - b, 4) for a, b in zip(position, at, strict=True)]
        self.mobs.setdefault(at, []).append(read_properties(id, data, offset, self.version))

    def _tile(self, block: Block) -> Tile:
        tile = tile_of(block)
        try:
            checked(block, self.version)
        except InputError as error:
            self.losses.append(f"{error.diagnostic.message}; it is kept as it is")
            return tile._replace(look={**tile.look, AS_READ: True})
        return tile

    def level(self, origin: Vec = (0, 0, 0)) -> Level:
        kinds: dict[str, Kind] = {}
        entities, counts = [], Counter[str]()
        for at, (first, *others) in sorted(self.mobs.items()):
            # A cell has one entity, so any others there travel with it.
            properties = first | ({"with": others} if others else {})
            if (key := repr(properties)) not in kinds:
                counts[stem := re.sub(r"\W", "_", first["id"])] += 1
                kinds[key] = kind_of(stem + f"_{counts[stem]}" * (counts[stem] > 1), properties)
            entities.append(Entity(kinds[key].name, at))
        tiles = tuple(map(self._tile, self.blocks))
        setting = Setting(tiles, tuple(kinds.values()), MINECRAFT_MOVEMENT, minecraft=self.version)
        warnings = tuple(
            str(Diagnostic(f"{self.name}: {loss}", severity="warning"))
            for loss in dict.fromkeys(self.losses)
        )
        return Level(setting, self.grid, tuple(entities), origin=origin, warnings=warnings)
