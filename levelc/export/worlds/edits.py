"""What a build on land changes in the world: blocks, their block entities, and mobs."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

import numpy as np
from nbtlib import IntArray

from levelc.algorithms.grid import Array, grouped, tiles_used
from levelc.minecraft.block_export import Written, in_base, written
from levelc.minecraft.catalogue import in_version
from levelc.minecraft.mobs import Mob, mobs_of
from levelc.minecraft.table import NEWEST
from levelc.model.areas import window
from levelc.model.block import Block, parse
from levelc.model.level import Level
from levelc.model.site import Area
from levelc.sources.worlds.chunks import AIRS
from levelc.sources.worlds.region_files import Place
from levelc.sources.worlds.source import Excerpt, area_under


@lru_cache(maxsize=65536)
def canonical(name: str) -> Block:
    """One spelling for each state, to compare blocks from different places."""
    block = parse(name)._replace(contents="")
    return Block("air") if block.id in AIRS else in_version(block, NEWEST)


class Edits:
    """`at` has the world position of each changed cell, and `old` and `new` its tiles."""

    def __init__(self, level: Level) -> None:
        assert level.base
        self.level, self.base, tiles = level, level.base.grid, level.setting.tiles
        changed = level.grid != self.base
        if (void := level.setting.tile_numbers.get("structure_void")) is not None:
            changed &= level.grid != void
        self.old, self.new = self.base[changed], level.grid[changed]
        self.at: Array = np.argwhere(changed) + level.origin
        self.area = area_under(level.origin, level.size)
        as_read = in_base(level)

        @cache
        def block(tile: int, version: str) -> Written:
            return written(tiles[tile], version, tile in as_read)

        self.block = block

    def before(self, tile: int) -> Block:
        return canonical(self.level.setting.tiles[tile].name)

    def after(self, tile: int) -> Block:
        """As the level spells it, with its contents."""
        return parse(self.level.setting.tiles[tile].name)

    def differences(self, now: Excerpt) -> Array:
        """The world positions at which an excerpt is not what the level was built on."""
        y, height = self.level.origin[1], self.level.size[1]
        west, bottom, north = now.origin
        was = window(self.base.transpose(0, 2, 1), self.area, now.area, 0).transpose(0, 2, 1)
        found = np.zeros(was.shape, np.uint16)
        low, high = max(y, bottom), min(y + height, bottom + now.grid.shape[1])
        if low < high:
            found[:, low - y : high - y] = now.grid[:, low - bottom : high - bottom]
        numbers, tiles = dict[Block, int](), np.zeros(len(self.level.setting.tiles), np.uint16)
        for tile in tiles_used(was, len(tiles)):
            tiles[tile] = numbers.setdefault(self.before(tile), len(numbers))
        states = np.array([numbers.get(canonical(name), -1) for name in now.palette], np.int32)
        differs = tiles[was] != states[found]
        differs[:, : max(0, bottom - y)] = False
        differs &= window(np.ones(self.area.size, bool), self.area, now.area, False)[:, None]
        positions: Array = np.argwhere(differs) + np.array([west, y, north])
        return positions

    @property
    def changed_area(self) -> Area:
        (x0, _, z0), (x1, _, z1) = self.at.min(axis=0).tolist(), self.at.max(axis=0).tolist()
        return Area(x0, z0, x1, z1)

    def made_in(self, now: Excerpt) -> Array:
        """Which changes an excerpt of `changed_area` has. One of contents alone never counts."""
        numbers = dict[Block, int]()
        states = np.array([numbers.setdefault(canonical(n), len(numbers)) for n in now.palette])
        tiles = range(len(self.level.setting.tiles))
        table = np.array([numbers.get(self.before(tile), -1) for tile in tiles])
        x, y, z = (self.at - now.origin).T
        is_stored, found = (y >= 0) & (y < now.grid.shape[1]), np.zeros(len(y), np.intp)
        found[is_stored] = now.grid[x[is_stored], y[is_stored], z[is_stored]]
        made: Array = (states[found] == table[self.new]) & (table[self.new] != table[self.old])
        return made

    def by_chunk(self) -> Iterator[tuple[Place, Array]]:
        """Each chunk that changes, with the numbers of its changes."""
        places = self.at[:, ::2] >> 4
        for rows in grouped(np.arange(len(places)), places @ (1, 1 << 32)):
            x, z = places[rows[0]].tolist()
            yield (x, z), rows

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(self.at.astype("<i8").tobytes()).digest()

    def mobs(self, version: str) -> list[Mob]:
        """In world coordinates. A level always gives its mobs the same UUIDs."""
        found = list(mobs_of(self.level, version, self.level.origin))
        for number, mob in enumerate(found):
            key = self._digest + f"{number} {mob.cell}".encode()
            uuid = bytearray(hashlib.sha256(key).digest()[:16])
            uuid[6], uuid[8] = uuid[6] & 15 | 0x40, uuid[8] & 63 | 0x80  # The marks of version 4.
            mob.data["UUID"] = IntArray(np.frombuffer(uuid, ">i4"))
        return found
