"""The tileset image that goes beside an export. Every format shares the same one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.grid import Array, tiles_used
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.export.pictures.layers import layers_of
from levelc.export.pictures.picture import as_png, sprite_of
from levelc.export.pictures.pixels import Layer, resized, team_colour
from levelc.export.pictures.tiles import tile_layers
from levelc.model.level import ART_SIDE, Kind, Level, Tile
from levelc.model.selection import AIR, SPAWN

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset


class Atlas:
    """Each different sprite once. `cells` has their numbers in each layer, from 1, or 0."""

    def __init__(self, level: Level, tileset: Tileset | None) -> None:
        level.require_flat("a map for Tiled or LDtk")
        self.side = tileset.side if tileset else ART_SIDE
        self.layers = layers_of(level, tileset)
        self.shows: list[Tile | Kind | None] = []
        self._sprites: list[Array] = []
        self._numbers: dict[tuple[bytes, str | None], int] = {}
        setting = level.setting
        self.kinds = {}
        for kind in setting.kinds:
            colour = team_colour(setting, 0) if SPAWN in kind.family else None
            self.kinds[kind.name] = self._add(np.array(sprite_of(kind, colour)), kind)
        # What a designer paints with comes first, and includes tiles that this level lacks.
        present = set(tiles_used(level.grid, len(setting.tiles)))
        for number, tile in enumerate(setting.tiles):
            if number not in present and not tile.is_scenery:
                alone = np.full((3, 3, 1), setting.air)
                alone[1, 1] = number
                layer = tile_layers(Level(setting, alone))[1]
                self._add(layer.sprites[layer.cells[1, 1]], tile)
        cells = {name: self._cut(layer) for name, layer in reversed(self.layers.items())}
        self.cells = {name: cells[name] for name in self.layers}
        self.columns = 16 if len(self.shows) <= 1024 else 64
        self.rows = -(-len(self.shows) // self.columns)
        self.width, self.height = self.columns * self.side, self.rows * self.side
        if self.width * self.height > limits.PICTURE_PIXELS:
            raise InputError(f"the tiles need more than {limits.PICTURE_PIXELS:,} pixels")

    def _add(self, sprite: Array, shows: Tile | Kind | None) -> int:
        sprite = resized(sprite, self.side)
        sprite = sprite * (sprite[..., 3:] > 0)
        if not sprite.any() and (shows is None or shows.name == AIR):
            return 0
        key = (sprite.tobytes(), shows and shows.name)
        if key not in self._numbers:
            self._sprites.append(sprite)
            self.shows.append(shows)
            self._numbers[key] = len(self.shows)
        return self._numbers[key]

    def _cut(self, layer: Layer) -> Array:
        tiles = layer.tiles or [None] * len(layer.sprites)
        numbers = np.zeros(len(layer.sprites), np.int64)
        for sprite in np.unique(layer.cells).tolist():
            numbers[sprite] = self._add(layer.sprites[sprite], tiles[sprite])
        cells: Array = numbers[layer.cells]
        return cells

    def corner(self, number: int) -> list[int]:
        row, column = divmod(number - 1, self.columns)
        return [column * self.side, row * self.side]

    def png(self) -> bytes:
        cells = np.arange(1, self.rows * self.columns + 1).reshape(self.rows, self.columns)
        sprites = np.array([np.zeros_like(self._sprites[0]), *self._sprites])
        return as_png(Layer(sprites, cells * (cells < len(sprites))).image())
