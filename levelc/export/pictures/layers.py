"""The layers of tiles that pictures are composed from, and that exports are cut from."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.colours import rgba
from levelc.export.pictures.pixels import Layer, resized
from levelc.export.pictures.tiles import tile_layers
from levelc.model.level import ART_SIDE, Level

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

_SHADOW_OFFSET = 3


def layers_of(level: Level, tileset: Tileset | None = None) -> dict[str, Layer]:
    """By name, from the back. The first is opaque."""
    sky, (scenery, terrain) = _sky(level), tile_layers(level)
    if tileset:
        from levelc.export.pictures.autotiling import autotiled

        sky = sky._replace(sprites=resized(sky.sprites, tileset.side))
        return {"sky": sky, **autotiled(level, tileset, terrain)}
    shadow = {"shadow": _shadow(level, terrain)} if "shadow" in level.setting.look else {}
    return {"sky": sky, "scenery": scenery, **shadow, "terrain": terrain}


def _sky(level: Level) -> Layer:
    """A gradient from top to bottom, in bands."""
    colours, (width, height, _) = level.setting.look.get("sky", ["#000000"]), level.size
    stops = np.array([rgba(colour, 255) for colour in (*colours, colours[-1])])
    lines = height * ART_SIDE
    stop, part = np.divmod(np.arange(lines) // 8 * 8 * (len(colours) - 1), lines)
    column = (stops[stop] * (lines - part[:, None]) + stops[stop + 1] * part[:, None]) // lines
    sprites = np.zeros((height + 1, ART_SIDE, ART_SIDE, 4), np.uint8)
    sprites[1:] = column.reshape(height, ART_SIDE, 1, 4)
    return Layer(sprites, np.arange(1, height + 1)[:, None].repeat(width, axis=1))


def _shadow(level: Level, terrain: Layer) -> Layer:
    """A cell is shaded by its own sprite, and by the three above it and to its left."""
    *colour, strength = rgba(level.setting.look["shadow"])
    wrap_x, wrap_y, _ = level.setting.wrap
    casters = [
        neighbour(terrain.cells, (down, across, 0), (wrap_y, wrap_x, False)).ravel().tolist()
        for down in (-1, 0)
        for across in (-1, 0)
    ]
    numbers = {(0, 0, 0, 0): 0}
    cells = [numbers.setdefault(four, len(numbers)) for four in zip(*casters, strict=True)]
    blocks = terrain.sprites[..., 3][np.array(list(numbers)).reshape(-1, 2, 2)]
    window = slice(ART_SIDE - _SHADOW_OFFSET, -_SHADOW_OFFSET)
    squares = blocks.transpose(0, 1, 3, 2, 4).reshape(len(numbers), 2 * ART_SIDE, -1)
    cast = squares[:, window, window]
    sprites = np.empty((*cast.shape, 4), np.uint8)
    sprites[..., :3], sprites[..., 3] = colour, cast.astype(np.uint16) * strength // 255
    return Layer(sprites, np.array(cells).reshape(terrain.cells.shape))
