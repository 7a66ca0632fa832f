"""The layers of tiles that pictures are composed from, and that exports are cut from."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array
from levelc.export.pictures.pixels import Layer, resized
from levelc.export.pictures.tiles import tile_layers
from levelc.model.level import ART_SIDE, Level, Setting

if TYPE_CHECKING:
    from levelc.sources.maps.tileset import Tileset

SHADOW, SHADOW_OFFSET = "shadow", 3
_SKY_STEPS = 32


def layers_of(level: Level, tileset: Tileset | None = None) -> dict[str, Layer]:
    """By name, from the back. The first is opaque."""
    sky, (scenery, terrain) = _sky(level.setting, *level.size[:2]), tile_layers(level)
    if tileset:
        from levelc.export.pictures.autotiling import autotiled

        sky = sky._replace(sprites=resized(sky.sprites, tileset.side))
        return {"sky": sky, **autotiled(level, tileset, terrain)}
    shadow = {SHADOW: _shadow(level, terrain)} if "shadow" in level.setting.look else {}
    return {"sky": sky, "scenery": scenery, **shadow, "terrain": terrain}


def uncombined_layers(level: Level, tileset: Tileset | None = None) -> dict[str, Layer]:
    """Nearly the same picture, from sprites that can all be listed before any level is built.

    No sprite combines two tiles or depends on the level's size. The shadow is the terrain's
    silhouette, to be drawn SHADOW_OFFSET pixels down and to the right.
    """
    setting, (width, height, _) = level.setting, level.size
    steps = 1 + np.arange(height) * _SKY_STEPS // height
    sky = Layer(sky_steps(setting), steps[:, None].repeat(width, axis=1))
    if tileset:
        return layers_of(level, tileset) | {"sky": sky}
    backdrop, scenery, terrain = tile_layers(level, apart=True)
    layers = {"sky": sky, "backdrop": backdrop, "scenery": scenery}
    if "shadow" in setting.look:
        layers[SHADOW] = Layer(silhouettes(terrain.sprites, setting), terrain.cells)
    return layers | {"terrain": terrain}


def sky_steps(setting: Setting) -> Array:
    return _sky(setting, 1, _SKY_STEPS).sprites


def silhouettes(sprites: Array, setting: Setting) -> Array:
    """Their shapes, in the colour of shadows."""
    *colour, strength = rgba(setting.look["shadow"])
    cast = np.empty(sprites.shape, np.uint8)
    cast[..., :3], cast[..., 3] = colour, sprites[..., 3].astype(np.uint16) * strength // 255
    return cast


def _sky(setting: Setting, width: int, height: int) -> Layer:
    """A gradient from top to bottom, in bands."""
    colours = setting.look.get("sky", ["#000000"])
    stops = np.array([rgba(colour, 255) for colour in (*colours, colours[-1])])
    lines = height * ART_SIDE
    stop, part = np.divmod(np.arange(lines) // 8 * 8 * (len(colours) - 1), lines)
    column = (stops[stop] * (lines - part[:, None]) + stops[stop + 1] * part[:, None]) // lines
    sprites = np.zeros((height + 1, ART_SIDE, ART_SIDE, 4), np.uint8)
    sprites[1:] = column.reshape(height, ART_SIDE, 1, 4)
    return Layer(sprites, np.arange(1, height + 1)[:, None].repeat(width, axis=1))


def _shadow(level: Level, terrain: Layer) -> Layer:
    """A cell is shaded by its own sprite, and by the three above it and to its left."""
    wrap_x, wrap_y, _ = level.setting.wrap
    casters = [
        neighbour(terrain.cells, (down, across, 0), (wrap_y, wrap_x, False)).ravel().tolist()
        for down in (-1, 0)
        for across in (-1, 0)
    ]
    numbers = {(0, 0, 0, 0): 0}
    cells = [numbers.setdefault(four, len(numbers)) for four in zip(*casters, strict=True)]
    blocks = terrain.sprites[np.array(list(numbers)).reshape(-1, 2, 2)]
    window = slice(ART_SIDE - SHADOW_OFFSET, -SHADOW_OFFSET)
    squares = blocks.transpose(0, 1, 3, 2, 4, 5).reshape(len(numbers), 2 * ART_SIDE, -1, 4)
    sprites = silhouettes(squares[:, window, window], level.setting)
    return Layer(sprites, np.array(cells).reshape(terrain.cells.shape))
