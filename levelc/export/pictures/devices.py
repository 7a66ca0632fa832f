"""How devices look in a picture: their bodies, their tracks, and the marks that pair links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from PIL import Image, ImageDraw

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import position
from levelc.export.pictures.pixels import badge
from levelc.model.devices import LINK, PLATFORM, Device
from levelc.model.level import ART_SIDE, Level
from levelc.model.units import TILE

_DECK = 6  # How thick a platform with no art is, in pixels.
_DOTS_APART = 5
_LIGHT, _DARK = (255, 255, 255, 150), (20, 16, 30, 110)  # One of them shows on any background.
_LINK_COLOURS = ("#ffd75e", "#6ee7ff", "#ff8ad8", "#a5ff7a", "#ffa05e", "#b49cff")


class Piece(NamedTuple):
    """Its place is in the pixels of art, from the picture's top left."""

    image: Image.Image
    left: int
    top: int


def fitted(sprite: Image.Image, device: Device, has_art: bool) -> Image.Image:
    """A platform's art repeats across its width. Any other grows with a box of over a tile."""
    width, height = (max(1, n * ART_SIDE // TILE) for n in (2 * device.half_width, device.height))
    if device.role != PLATFORM:
        return sprite.resize(
            (max(width, ART_SIDE), max(height, ART_SIDE)), Image.Resampling.NEAREST
        )
    deck = Image.new("RGBA", (width, ART_SIDE))
    if not has_art:
        colour = sprite.getpixel((ART_SIDE // 2, ART_SIDE // 2))
        ImageDraw.Draw(deck).rectangle((0, 0, width - 1, _DECK - 1), colour, "white")
    elif drawn := sprite.getbbox():
        for left in range(0, width, ART_SIDE):
            deck.paste(sprite, (left, -drawn[1]))  # What is drawn on top is what is stood on.
    return deck


def _dot(side: int) -> Image.Image:
    dot = Image.new("RGBA", (side, side + 1), _DARK)
    ImageDraw.Draw(dot).rectangle((0, 0, side - 1, side - 1), None, _LIGHT)
    return dot


def tracks(level: Level, devices: Sequence[Device]) -> Iterator[Piece]:
    """Dots along each path, and a larger one wherever it turns."""
    width, height = (length * ART_SIDE for length in level.size[:2])
    sides: dict[tuple[int, int], int] = {}
    for device in devices:
        rise = (
            ART_SIDE - _DECK // 2
            if device.role == PLATFORM
            else device.height * ART_SIDE // TILE // 2
        )
        points = [
            (x * ART_SIDE // TILE, y * ART_SIDE // TILE + rise) for _, x, y in device.keyframes
        ]
        # Sorted, so that the way back has the same dots as the way there.
        for (x, y), (to_x, to_y) in (sorted(leg) for leg in pairwise(points) if leg[0] != leg[1]):
            count = isqrt((to_x - x) ** 2 + (to_y - y) ** 2) // _DOTS_APART
            for n in range(1, count):
                sides.setdefault((x + (to_x - x) * n // count, y + (to_y - y) * n // count), 1)
            sides[x, y] = sides[to_x, to_y] = 3
    dots, (wraps_x, wraps_y, _) = {side: _dot(side) for side in (1, 3)}, level.setting.wrap
    for (x, y), side in sides.items():
        left, top = x % width if wraps_x else x, height - (y % height if wraps_y else y)
        yield Piece(dots[side], left - side // 2, top - side // 2)


def _mark(number: int, leads_in: bool, leads_out: bool) -> Image.Image:
    """A number, with an arrow up at a way in, and an arrow down at a way out."""
    colour = _LINK_COLOURS[(number - 1) % len(_LINK_COLOURS)]
    label = badge(number, colour)
    mark = Image.new("RGBA", (label.width + 6, label.height), rgba("#14101ec0"))
    mark.paste(label)
    x, pen = label.width + 3, ImageDraw.Draw(mark)
    for shown, tip, base in ((leads_in, 0, 2), (leads_out, 6, 4)):
        if shown:
            pen.polygon([(x, tip), (x - 2, base), (x + 2, base)], colour)
            pen.line((x, 2, x, 4) if leads_in and leads_out else (x, 0, x, 6), colour)
    return mark


def link_marks(level: Level, devices: Sequence[Device]) -> Iterator[Piece]:
    """Links have the number of the place that they lead to. A two-way pair shares one."""
    targets = {device.cell: device.target for device in devices if device.role == LINK}
    numbers: dict[int, int] = {}
    ends: dict[int, dict[int, list[bool]]] = {}
    for cell, target in targets.items():
        place = min(cell, target) if targets.get(target) == cell else target
        number = numbers.setdefault(place, len(numbers) + 1)
        for way, end in enumerate((cell, target)):
            ends.setdefault(end, {}).setdefault(number, [False, False])[way] = True
    for cell, marks in ends.items():
        x, y, _ = position(cell, level.size)
        top = max(0, (level.size[1] - 1 - y) * ART_SIDE - 8 * len(marks))
        for index, (number, ways) in enumerate(marks.items()):
            mark = _mark(number, *ways)
            yield Piece(mark, x * ART_SIDE + (ART_SIDE - mark.width) // 2, top + 8 * index)
