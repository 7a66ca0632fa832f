"""The tileset image that goes beside an export. Every format shares the same one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, tiles_used
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.export.pictures.layers import layers_of
from levelc.export.pictures.picture import as_png, sprite_of
from levelc.export.pictures.pixels import Layer, resized, team_colour
from levelc.export.pictures.tiles import tile_layers
from levelc.model.level import ART_SIDE, Kind, Level, Setting, Tile
from levelc.model.selection import AIR, SPAWN

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

Shown = Tile | Kind | None  # What a sprite stands for. The sky and shadows stand for nothing.


class Sheet:
    """An image with each different sprite once. They are numbered from 1, and 0 is no sprite."""

    def __init__(self, tileset: Tileset | None, columns: int | None = None) -> None:
        self.side = tileset.side if tileset else ART_SIDE
        self.shows: dict[int, Shown] = {}
        self._columns = columns
        self._sprites: list[Array] = []
        self._numbers: dict[tuple[bytes, str | None], int] = {}

    @property
    def columns(self) -> int:
        return self._columns or (16 if len(self.shows) <= 1024 else 64)

    @property
    def rows(self) -> int:
        return -(-len(self.shows) // self.columns)

    @property
    def width(self) -> int:
        return self.columns * self.side

    @property
    def height(self) -> int:
        return self.rows * self.side

    def add(self, sprite: Array, shows: Shown) -> int:
        sprite = self._tidied(sprite)
        if (number := self._number(sprite, shows)) is None:
            self._sprites.append(sprite)
            self._numbers[sprite.tobytes(), shows and shows.name] = number = len(self._sprites)
            self.shows[number] = shows
            if self.width * self.height > limits.PICTURE_PIXELS:
                raise InputError(f"the tiles need more than {limits.PICTURE_PIXELS:,} pixels")
        return number

    def find(self, sprite: Array, shows: Shown) -> int | None:
        return self._number(self._tidied(sprite), shows)

    def _tidied(self, sprite: Array) -> Array:
        sprite = sprite if len(sprite) == self.side else resized(sprite, self.side)
        tidy: Array = sprite * (sprite[..., 3:] > 0)
        return tidy

    def _number(self, sprite: Array, shows: Shown) -> int | None:
        if (shows is None or shows.name == AIR) and not sprite.any():
            return 0
        return self._numbers.get((sprite.tobytes(), shows and shows.name))

    def corner(self, number: int) -> list[int]:
        row, column = divmod(number - 1, self.columns)
        return [column * self.side, row * self.side]

    def png(self) -> bytes:
        cells = np.arange(1, self.rows * self.columns + 1).reshape(self.rows, self.columns)
        sprites = np.array([np.zeros_like(self._sprites[0]), *self._sprites])
        return as_png(Layer(sprites, cells * (cells < len(sprites))).image())


class Atlas(NamedTuple):
    """A level as the numbers of a sheet's sprites: for each layer's cells, and each kind of entity.

    `shows` has the sprites that the map describes. `offsets` move layers down and to the right, in
    pixels. If the sheet serves many levels, `shared_by` has the settings that it was made for.
    """

    sheet: Sheet
    layers: Mapping[str, Layer]
    cells: Mapping[str, Array]
    kinds: Mapping[str, int]
    shows: Mapping[int, Shown]
    offsets: Mapping[str, int]
    shared_by: Sequence[Setting] = ()

    @property
    def side(self) -> int:
        return self.sheet.side


def atlas_of(level: Level, tileset: Tileset | None) -> Atlas:
    """With a sheet of its own, which is as small as it can be."""
    require_flat(level)
    sheet, layers, setting = Sheet(tileset), layers_of(level, tileset), level.setting
    kinds = {kind.name: sheet.add(kind_sprite(kind, setting), kind) for kind in setting.kinds}
    # What a designer paints with comes first, and includes tiles that this level lacks.
    present = set(tiles_used(level.grid, len(setting.tiles)))
    for number, tile in enumerate(setting.tiles):
        if number not in present and not tile.is_scenery:
            alone = np.full((3, 3, 1), setting.air)
            alone[1, 1] = number
            layer = tile_layers(Level(setting, alone))[1]
            sheet.add(layer.sprites[layer.cells[1, 1]], tile)
    cells = {name: numbered(layer, sheet.add) for name, layer in reversed(layers.items())}
    return Atlas(sheet, layers, {name: cells[name] for name in layers}, kinds, sheet.shows, {})


def require_flat(level: Level) -> None:
    level.require_flat("a map for Tiled or LDtk")


def kind_sprite(kind: Kind, setting: Setting) -> Array:
    return np.array(sprite_of(kind, team_colour(setting, 0) if SPAWN in kind.family else None))


def numbered(layer: Layer, number_of: Callable[[Array, Shown], int]) -> Array:
    """A layer's cells, as numbers on a sheet."""
    tiles = layer.tiles or [None] * len(layer.sprites)
    numbers = np.zeros(len(layer.sprites), np.int64)
    for sprite in np.unique(layer.cells).tolist():
        numbers[sprite] = number_of(layer.sprites[sprite], tiles[sprite])
    cells: Array = numbers[layer.cells]
    return cells
