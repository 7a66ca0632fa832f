"""The symbols of a blueprint, each drawn large and shrunk, as Pillow has no smooth lines."""

from __future__ import annotations

import math
from functools import lru_cache

from PIL import Image, ImageDraw

from levelc.query.semantic.floor_plans import PlanMark

PAPER, INK, FAINT, ROCK = "#0e2748", "#f2f6fc", "#8fa9cc", "#33496b"
COLOURS = {
    PlanMark.NOTHING: PAPER,
    PlanMark.FLOOR: "#16365f",
    PlanMark.WATER: "#2f8fd6",
    PlanMark.HAZARD: "#e8593a",
    PlanMark.OBSTACLE: "#6583ad",
    PlanMark.FENCE: "#b9c9e0",
    PlanMark.WALL: "#e4ecf7",
    PlanMark.WINDOW: "#5fd4f4",
    PlanMark.LADDER: "#9fe8b4",
    PlanMark.STAIRS: "#9fe8b4",
    PlanMark.DOOR: "#ffc857",
}
# The rest are drawn over the floor.
FILLED = (PlanMark.NOTHING, PlanMark.WATER, PlanMark.HAZARD, PlanMark.WALL)
_THING_COLOURS = ("#ff7b9c", "#7ee081", "#ffa94d", "#c9a0ff", "#fff275", "#63e6e2", "#ffffff")
_OBJECT_SIDES, _ENTITY_SIDES = (4, 6, 5), (32, 3, 8)
_LARGE = 96


def _sheet(width: int = 1, height: int = 1) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (width * _LARGE, height * _LARGE))
    return image, ImageDraw.Draw(image)


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    size = (image.width * side // _LARGE, image.height * side // _LARGE)
    return image.resize(size, Image.Resampling.BOX)


@lru_cache(maxsize=512)
def mark_symbol(mark: PlanMark, side: int, quarters: int = 0, variant: int = 0) -> Image.Image:
    """Drawn facing north, or running from east to west, and then turned clockwise.

    A door's `variant` is 1 if it is hinged on the right, and 2 if it has no hinge.
    That of a fence has a bit for each side that it joins, clockwise from north.
    """
    (image, pen), colour, end = _sheet(), COLOURS[mark], _LARGE - 1
    if mark == PlanMark.DOOR and variant < 2:
        pen.pieslice((-end, 0, end, 2 * end), 270, 360, colour + "50")
        pen.arc((-end, 0, end, 2 * end), 270, 360, colour, 7)
        pen.rectangle((0, 0, 15, end), colour)
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if variant else image
    elif mark == PlanMark.WINDOW:
        pen.rectangle((0, 18, end, end - 18), colour)
        pen.rectangle((0, 42, end, end - 42), PAPER)
    elif mark == PlanMark.STAIRS:
        pen.rectangle((0, 0, end, end), colour + "38")
        for top in (0, 48):
            pen.rectangle((0, top, end, top + 5), colour + "c0")
        pen.line((22, 72, 48, 28, 74, 72), colour, 11, "curve")
    elif mark == PlanMark.LADDER:
        for box in ((18, 0, 27, end), (68, 0, 77, end), (18, 20, 77, 28), (18, 66, 77, 74)):
            pen.rectangle(box, colour)
    elif mark == PlanMark.FENCE:
        pen.rectangle((30, 30, 65, 65), colour)
        arms = ((41, 0, 54, 48), (48, 41, end, 54), (41, 48, 54, end), (0, 41, 48, 54))
        for bit, box in enumerate(arms):
            if variant >> bit & 1:
                pen.rectangle(box, colour)
    elif mark == PlanMark.OBSTACLE:
        pen.rectangle((6, 6, end - 6, end - 6), colour + "90", colour, 7)
    else:
        pen.rectangle((0, 0, end, end), colour)
    return _shrunk(image.rotate(-90 * quarters), side)


@lru_cache(maxsize=512)
def thing_symbol(sort: str, number: int, side: int, size: tuple[int, int] = (1, 1)) -> Image.Image:
    """For the `number`th type in the legend. `size` is in cells."""
    (image, pen), colour = _sheet(*size), _THING_COLOURS[number % len(_THING_COLOURS)]
    round_ = number // len(_THING_COLOURS)
    corners = (_OBJECT_SIDES if sort == "object" else _ENTITY_SIDES)[round_ % 3]
    if sort == "spawn":
        turns = [(step * math.pi / 5, 22 if step % 2 else 50) for step in range(10)]
        star = [(48 + far * math.sin(turn), 52 - far * math.cos(turn)) for turn, far in turns]
        pen.polygon(star, colour)
    elif size != (1, 1) or corners == 4:
        pen.rounded_rectangle((6, 6, image.width - 7, image.height - 7), 14, colour, PAPER, 7)
    else:
        pen.regular_polygon((48, 48, 45), corners, 0, colour, PAPER, 7)
    return _shrunk(image, side)
