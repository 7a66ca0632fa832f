"""Small images as arrays of [row, column, RGBA], blended in integers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from levelc.algorithms.colours import Rgba, rgba
from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.level import ART_SIDE, PLAYER_INK, Json, Setting, Tile
from levelc.model.selection import AIR

PLAIN = "#9aa0b4"
BAD_SIZE = f"a picture has a scale of 1 or more, and at most {limits.PICTURE_PIXELS:,} pixels"
# Digits, 3 pixels by 5, a row to each octal digit.
_DIGITS = ("75557", "26227", "71747", "71317", "55711", "74717", "74757", "71222", "75757", "75717")
Projection = Callable[[float, float], tuple[int, int]]  # From a point of a level to a pixel.


class Layer(NamedTuple):
    """`cells[row, column]` indexes `sprites`, of which the first is blank.

    For each sprite, `tiles` has the tile that it shows, if any, and `gids` has its number in
    the user's tileset, from 1 and with Tiled's flips, or 0.
    """

    sprites: Array
    cells: Array
    tiles: Sequence[Tile | None] = ()
    gids: Sequence[int] = ()

    def image(self) -> Image.Image:
        pixels = self.sprites[self.cells].transpose(0, 2, 1, 3, 4)
        return Image.fromarray(pixels.reshape(len(self.cells) * self.sprites.shape[1], -1, 4))


def resized(sprites: Array, side: int) -> Array:
    """Square sprites at another size, with no smoothing."""
    source = (2 * np.arange(side) + 1) * sprites.shape[-2] // (2 * side)
    scaled: Array = sprites.take(source, -2).take(source, -3)
    return scaled


def check_size(scale: int, pixels: int, *hints: str) -> None:
    if scale < 1 or pixels > limits.PICTURE_PIXELS:
        raise InputError(BAD_SIZE, hints=hints)


def cube_colour(tile: Tile) -> Rgba | None:
    """That of a tile which is shown as a plain cube, or None if nothing is to be shown."""
    colour = rgba(tile.look.get("color", PLAIN))
    is_empty = tile.name == AIR or not colour[3] or not (tile.traits or "color" in tile.look)
    return None if is_empty else colour


def team_colour(setting: Setting, team: int) -> str:
    colours: list[str] = setting.look.get("players", [PLAIN])
    return colours[team % len(colours)]


def badge(number: int, colour: str) -> Image.Image:
    label = Image.new("RGBA", (4 * len(str(number)) + 1, 7), rgba(colour, 255))
    for index, digit in enumerate(str(number)):
        for y, row in enumerate(_DIGITS[int(digit)], start=1):
            points = [(1 + 4 * index + x, y) for x in range(3) if int(row) >> (2 - x) & 1]
            ImageDraw.Draw(label).point(points, "#14101e")
    return label


def blank() -> Array:
    return np.zeros((ART_SIDE, ART_SIDE, 4), np.int32)


def drawn(art: Json, own_colour: str, at_top: bool = False) -> Array:
    """A piece of art in a tile of its own, centred, and standing on the bottom or hanging."""
    inks = {char: rgba(colour) for char, colour in art["inks"].items()}
    inks[PLAYER_INK] = rgba(own_colour)
    rows, pixels = art["rows"], blank()
    for y, row in enumerate(rows, start=0 if at_top else ART_SIDE - len(rows)):
        left = (ART_SIDE - len(row)) // 2
        pixels[y, left : left + len(row)] = [inks.get(char, (0, 0, 0, 0)) for char in row]
    return pixels


def over(below: Array, above: Array) -> Array:
    top = above[..., 3:]
    bottom = below[..., 3:] * (255 - top) // 255
    colour = (above[..., :3] * top + below[..., :3] * bottom) // np.maximum(1, top + bottom)
    return np.concatenate([colour, top + bottom], axis=-1)
