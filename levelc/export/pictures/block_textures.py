"""Procedural textures for blocks: 16 by 16 patterns of light and dark over a colour."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array

SIDE = 16
_ROW, _COLUMN = np.indices((SIDE, SIDE))
_RING = np.minimum(np.minimum(_ROW, _COLUMN), SIDE - 1 - np.maximum(_ROW, _COLUMN))
_HEARTWOOD = np.array([176, 141, 87])
_SPINES = np.array([[160, 52, 44], [52, 84, 150], [70, 122, 62], [196, 166, 84], [112, 66, 130]])


class Paint(NamedTuple):
    """Colours are rrggbb. `axis` is that of the grain, and `front` the axis that has a face."""

    colour: str
    texture: str = "plain"
    top_colour: str = ""
    axis: int = 1
    front: int = -1
    alpha: int = 255
    glows: bool = False


def _noise(row: Array, column: Array, salt: int = 0) -> Array:
    """From -1 to 1, and the same on every machine."""
    mixed = (row * 7919 + column * 104729 + salt * 1299709 + 12345) % 65521
    mixed = (mixed * mixed + 3 * mixed) % 65521
    found: Array = (mixed * mixed % 65521 % 201 - 100) / 100
    return found


def _courses(height: int, length: int, joint: float, variety: float) -> Array:
    course = _ROW // height
    along = (_COLUMN + course % 2 * (length // 2) + 3) % SIDE
    tone = 1.03 + variety * _noise(course, along // length, 1) + 0.05 * (_ROW % height == 0)
    return np.where((_ROW % height == height - 1) | (along % length == 0), joint, tone)


def _cobbles() -> Array:
    row, column = (part.ravel() for part in np.indices((3, 3)))
    rows = row * SIDE / 3 + 1.6 * _noise(row, column, 2)
    columns = (column + row / 2) * SIDE / 3 + 1.6 * _noise(row, column, 3)
    down = (_ROW[..., None] - rows + 8) % SIDE - 8
    across = (_COLUMN[..., None] - columns + 8) % SIDE - 8
    distances = np.sqrt(down * down + across * across)
    nearest = np.sort(distances)
    tone = 1.1 + 0.12 * _noise(row, column, 4)[distances.argmin(axis=-1)] - 0.02 * nearest[..., 0]
    return np.where(nearest[..., 1] - nearest[..., 0] < 0.8, 0.76, tone)


@cache
def _patterns() -> dict[str, Array]:
    fine, coarse = _noise(_ROW, _COLUMN), _noise(_ROW // 2, _COLUMN // 2, 5)
    streaks = _noise(_COLUMN, (_ROW + 5 * _COLUMN) // 6, 6)
    planks = _courses(4, 16, 0.78, 0.05) + 0.03 * streaks.T
    patterns = {
        "planks books": planks,
        "boards barrel": planks.T * np.where(np.isin(_ROW, (3, 12)), 0.78, 1),
        "bricks": _courses(4, 8, 1.38, 0.1) - 0.04 + 0.03 * fine,
        "masonry": _courses(8, 16, 0.74, 0.04) + 0.04 * coarse,
        "tiles": _courses(4, 8, 0.72, 0.1) + 0.02 * fine,
        "cobble": _cobbles() + 0.03 * fine,
        "log bark": 1 + 0.15 * streaks,
        "stripped": 1 + 0.06 * streaks,
        "rings": np.where(_RING % 3 == 0, 0.84, 1.02),
        "leaves": np.where(_noise(_ROW // 2, _COLUMN, 7) < -0.6, 0.62, 1.05 + 0.2 * coarse),
        "speckle lava": 1 + 0.09 * coarse + 0.04 * fine,
        "grain turf water": 1 + 0.035 * coarse + 0.025 * fine,
        "panel mouth": np.where(_RING == 0, 0.86, 1.02) + 0.02 * coarse,
        "chiseled": np.where(np.isin(_RING, (0, 3, 6)), 0.78, 1.05) + 0.03 * coarse,
        "bars": np.where((_ROW % 5 == 0) | (_COLUMN % 5 == 0), 1.15, 0.55),
        "plain": 1 + 0.012 * coarse,
    }
    return {name: pattern for names, pattern in patterns.items() for name in names.split()}


def _rgb(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour)))


def _face(paint: Paint, axis: int) -> Array:
    name, own = paint.texture, _rgb(paint.colour)
    top = _rgb(paint.top_colour or paint.colour)
    pattern = _patterns().get(name, _patterns()["plain"])
    colours = np.empty((SIDE, SIDE, 4))
    colours[..., :3], colours[..., 3] = top if axis == 1 else own, paint.alpha
    if name in ("log", "stripped", "barrel") and axis == paint.axis:
        pattern = _patterns()["rings"]
        if name == "log":
            colours[_RING > 0, :3] = (own + 2 * _HEARTWOOD) / 3
    elif paint.axis != 1 and (axis, paint.axis) != (1, 2):
        pattern = pattern.T
    elif name == "turf" and axis != 1:
        colours[3.5 + 1.5 * _noise(_COLUMN, _COLUMN) > _ROW, :3] = top
    elif name == "books" and axis != 1:
        book = _noise(_ROW // 8, (_COLUMN + 1) // 2, 8)
        shelved = (_RING > 0) & (_ROW % 8 > 0) & (_ROW % 8 < 7)
        colours[shelved, :3] = _SPINES[(book * 50).astype(int) % len(_SPINES)][shelved]
        pattern = np.where(shelved, np.where(1.5 + book > _ROW % 8, 0.3, 1), pattern)
    elif name == "mouth" and axis == paint.front:
        pattern = np.where((_RING > 2) & ((_ROW > 8) | (_ROW // 2 == 2)), 0.3, pattern)
    elif name == "glass":
        glint = np.isin(_ROW + _COLUMN, (8, 9, 12)) & (_RING > 2)
        colours[(_RING == 0) | glint, 3] = min(255, paint.alpha + 90)
    colours[..., :3] *= pattern[..., None]
    return colours


@lru_cache(maxsize=2048)
def texture_of(paint: Paint, pixels: int) -> Array:
    """[axis of the face, row, column, RGBA], averaged if a face has few pixels across."""
    faces = np.array([_face(paint, axis) for axis in range(3)])
    if (step := SIDE // pixels) > 1:
        means = faces.reshape(3, SIDE // step, step, SIDE // step, step, 4).mean(axis=(2, 4))
        faces = means.repeat(step, axis=1).repeat(step, axis=2)
    return faces.clip(0, 255).astype(np.uint8)
