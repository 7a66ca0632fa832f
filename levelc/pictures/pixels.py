"""Small images as arrays of [row, column, RGBA], blended in integers."""

from __future__ import annotations

import numpy as np

from levelc.level.grid import Array
from levelc.level.model import ART_SIDE, PLAYER_INK, Json, Setting

Rgba = tuple[int, int, int, int]
PLAIN = "#9aa0b4"


def rgba(colour: str, alpha: int | None = None) -> Rgba:
    red, green, blue, own_alpha = bytes.fromhex((colour[1:] + "ff")[:8])
    return red, green, blue, own_alpha if alpha is None else alpha


def team_colour(setting: Setting, team: int) -> str:
    colours: list[str] = setting.look.get("players", [PLAIN])
    return colours[team % len(colours)]


def blank() -> Array:
    return np.zeros((ART_SIDE, ART_SIDE, 4), np.int32)


def drawn(art: Json, own_colour: str, at_top: bool = False) -> Array:
    """A piece of art in a tile of its own, centred, and standing on the bottom or hanging."""
    inks = {char: rgba(colour) for char, colour in art["inks"].items()} | {
        PLAYER_INK: rgba(own_colour)
    }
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
