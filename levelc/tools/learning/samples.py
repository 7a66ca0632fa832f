"""The maps to learn from, as arrays of the characters that the new grammar will draw with."""

from __future__ import annotations

import json
import string
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, position
from levelc.base import limits
from levelc.base.errors import InputError, printable
from levelc.compile import level_reader
from levelc.compile.level_reader import LoadedMap
from levelc.language.entity_properties import OF_KIND
from levelc.model.directions import has_direction
from levelc.model.level import Entity, Json, Kind, Level, Setting, Tile
from levelc.model.selection import AIR, ONE_WAY, SOLID, Op, Selection
from levelc.model.units import TILE
from levelc.query.world import devices_in
from levelc.sources.maps.advice import quoted

EMPTY, SUPPORT, ANY = ".", "@", "?"
_SPARE_CHARS = string.ascii_letters + string.digits + "+*%&~$<>[](){}!:;,-=#^"
_SMALLEST = 5


@dataclass(eq=False)
class Sample:
    """`cells[x, y]` shows entities, and `tiles` doesn't. `swept` is where things move on paths."""

    name: str
    level: Level
    loaded: LoadedMap | None
    tiles: Array
    cells: Array
    swept: Array

    @property
    def size(self) -> tuple[int, int]:
        return self.level.size[:2]

    def without(self, kinds: Sequence[str]) -> Array:
        cells = self.cells.copy()
        for entity in (entity for entity in self.level.entities if entity.kind in kinds):
            cells[entity.at[:2]] = self.tiles[entity.at[:2]]
        return cells


class Read(NamedTuple):
    name: str
    level: Level
    loaded: LoadedMap | None


def read_all(names: Sequence[str], lender: str | None, given: Mapping[str, str]) -> list[Read]:
    if not 0 < len(names) <= limits.SAMPLES:
        raise InputError(f"give from 1 to {limits.SAMPLES} maps to learn from")
    found = []
    for name in names:
        shown = printable(" ".join(Path(name).name.split()))
        if Path(name).is_dir():
            raise InputError(f"{shown} is a folder", hints=["name the maps in it"])
        if Path(name).suffix.lower() in level_reader.BLOCK_FILES:
            raise InputError(f"{shown} has depth, and `learn` reads only flat maps")
        if Path(name).suffix.lower() in (".lg", ".png") or level_reader.is_saved_level(name):
            found.append(Read(shown, level_reader.read(name, lender, given), None))
        else:
            loaded = level_reader.read_map(name, lender, given)
            found.append(Read(shown, loaded.level, loaded))
        width, height, depth = found[-1].level.size
        if depth > 1 or found[-1].level.setting.minecraft:
            raise InputError(f"{shown} has depth, and `learn` reads only flat maps")
        if min(width, height) < _SMALLEST:
            raise InputError(f"{shown} is {width}x{height}, and must be at least 5x5 to learn from")
        if sum(each.level.grid.size for each in found) > limits.LEVEL_CELLS:
            raise InputError(f"these maps have more than {limits.LEVEL_CELLS:,} cells in all")
    return found


def _literal(value: Json) -> str | None:
    if isinstance(value, list):
        parts = [part for part in map(_literal, value) if part]
        return f"({', '.join(parts)})" if len(parts) == len(value) > 1 else None
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if isinstance(value, str):
        return printable(quoted(value))
    return json.dumps(value) if isinstance(value, int) else None


def _declaration(tile: Tile) -> str:
    """For a tile that a map brought with it."""
    fields = sorted(tile.traits)
    for name in ("slope", "hitbox"):
        if units := getattr(tile.mechanics, name):
            fields.append(f"{name} = {_literal([n / TILE for n in units])}")
    if isinstance(colour := tile.look.get("color"), str):
        fields.append(f"color = {quoted(colour)}")
    return f"tile {tile.name} {{ {', '.join(fields)} }}"


class Alphabet:
    """A character for each tile and entity that the samples have. The background is `EMPTY`."""

    def __init__(self, setting: Setting, read: Sequence[Read]) -> None:
        self.setting = setting
        self.meanings: dict[str, Tile | Kind] = {}
        self.declarations: list[str] = []
        self.notes: dict[str, None] = {}
        self._legend: dict[str, str] = {SUPPORT: SOLID}
        scenery = Counter[str]()
        for _, level, _ in read:
            for tile, count in zip(level.setting.tiles, np.bincount(level.grid.flat), strict=False):
                scenery[tile.name] += int(count) * (tile.is_scenery and not tile.pace)
        self.background = max(scenery, key=scenery.__getitem__)
        self.background = self.background if scenery[self.background] else AIR
        self._chars = {AIR: EMPTY, self.background: EMPTY}

    def _char(self, written: str, meaning: Tile | Kind) -> str:
        if written not in self._chars:
            legend, op = self.setting.legend, Op.TILE if isinstance(meaning, Tile) else Op.ENTITY
            if legend.get(meaning.char) == Selection(op, (written,)) and meaning.char not in "@?|.":
                char = meaning.char
            else:
                wished = meaning.name[0] + meaning.name[0].upper() + _SPARE_CHARS
                free = (
                    c for c in wished if c in _SPARE_CHARS and c not in {*legend, *self._legend}
                )
                if not (char := next(free, "")):
                    raise InputError("these maps have too many kinds of tile and entity to draw")
                self._legend[char] = written
            if isinstance(meaning, Tile) and meaning.name not in self.setting.tile_numbers:
                self.declarations.append(_declaration(meaning))
            self._chars[written], self.meanings[char] = char, meaning
        return self._chars[written]

    def _entity(self, entity: Entity, level: Level) -> str | None:
        """Only the properties that change how it moves are kept."""
        if not (kind := self.setting.kind_named.get(entity.kind)):
            hint = "lend the grammar that declares it, with --as GRAMMAR"
            raise InputError(f"nothing says what a `{entity.kind}` is", hints=[hint])
        if entity.properties.links:
            self.notes[f"each `{kind.name}` with a link is left out: add those yourself"] = None
            return None
        own = entity.properties.plain if kind.name in level.setting.device_kinds else {}
        given = {k: _literal(v) for k, v in own.items() if k.isidentifier() and k not in OF_KIND}
        arguments = ", ".join(f"{key} = {value}" for key, value in sorted(given.items()) if value)
        return self._char(f"{kind.name}({arguments})" if arguments else kind.name, kind)

    def sample(self, read: Read) -> Sample:
        level, grid = read.level, read.level.grid[:, :, 0]
        chars = np.full(len(level.setting.tiles), EMPTY)
        for number in np.unique(grid).tolist():
            chars[number] = self._char(
                level.setting.tiles[number].name, level.setting.tiles[number]
            )
        tiles, cells, swept = chars[grid], chars[grid], np.zeros(grid.shape, bool)
        for entity in sorted(level.entities, key=lambda entity: entity.at):
            cells[entity.at[:2]] = self._entity(entity, level) or tiles[entity.at[:2]]
        for device in (device for device in devices_in(level) if len(device.keyframes) > 1):
            at = np.array([key[1:] for key in device.keyframes]) // TILE
            at = np.vstack([at, position(device.cell, level.size)[:2]]).clip(0)
            swept[at[:, 0].min() : at[:, 0].max() + 1, at[:, 1].min() : at[:, 1].max() + 1] = True
        return Sample(read.name, level, read.loaded, tiles, cells, swept)

    def lines(self, has_supports: bool) -> Iterator[str]:
        yield from self.declarations
        legend = {c: meaning for c, meaning in self._legend.items() if c != SUPPORT or has_supports}
        yield from (f'legend "{char}" = {meaning}' for char, meaning in legend.items())

    def having(self, *traits: str) -> list[str]:
        """The characters of the tiles that have any of these."""
        tiles = ((c, t) for c, t in self.meanings.items() if isinstance(t, Tile))
        return [char for char, tile in tiles if not tile.traits.isdisjoint(traits)]

    @property
    def floors(self) -> list[str]:
        return self.having(SOLID, ONE_WAY)

    @property
    def entities(self) -> list[str]:
        return [char for char, meaning in self.meanings.items() if isinstance(meaning, Kind)]

    @property
    def rigid(self) -> list[str]:
        """What has a direction or a path can't be flipped or stretched without more care."""
        return [
            char
            for char, each in self.meanings.items()
            if (
                has_direction(each)
                if isinstance(each, Tile)
                else each.name in self.setting.device_kinds
            )
        ]
