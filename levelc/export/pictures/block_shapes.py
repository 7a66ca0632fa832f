"""The shapes of blocks, as painted boxes in sixteenths. Each is written as it is facing north."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from levelc.export.pictures.block_textures import Paint
from levelc.minecraft.catalogue import completed, entry_of, light_of
from levelc.minecraft.rotation import COMPASS, STEPS
from levelc.model.block import Block

Bounds: TypeAlias = tuple[int, int, int, int, int, int]  # The low corner, then the high one.
WHOLE: Bounds = (0, 0, 0, 16, 16, 16)


class Box(NamedTuple):
    bounds: Bounds
    paint: Paint


Model: TypeAlias = tuple[Box, ...]

_IRON, _STICK, _STALK = Paint("3a3d48"), Paint("7a5c34", "grain"), Paint("4c8a34", "grain")
_LINEN, _CLAY, _BRASS = Paint("f0ede6"), Paint("8a4c38"), Paint("d8d0b0")
_SEEN_THROUGH = {"glass": 105, "water": 150}

_PLAIN_SHAPES: dict[str, list[Bounds]] = {
    "none": [],
    "unseen": [],
    "sunken": [(0, 0, 0, 16, 15, 16)],
    "half": [(0, 0, 0, 16, 9, 16)],
    "carpet": [(0, 0, 0, 16, 1, 16)],
    "plate": [(1, 0, 1, 15, 1, 15)],
    "small": [(4, 0, 4, 12, 8, 12)],
    "bulky": [(1, 0, 1, 15, 16, 15)],
    "post": [(6, 0, 6, 10, 16, 10)],
    "anvil": [(2, 0, 2, 14, 4, 14), (6, 4, 4, 10, 10, 12), (3, 10, 0, 13, 16, 16)],
    "lectern": [(0, 0, 0, 16, 2, 16), (4, 2, 4, 12, 12, 12), (0, 12, 2, 16, 15, 15)],
    "shelf": [(0, 0, 13, 16, 16, 16), (0, 0, 11, 16, 4, 13), (0, 12, 11, 16, 16, 13)],
    "wall_sign": [(0, 4, 14, 16, 12, 16)],
    "sign": [(7, 0, 7, 9, 8, 9), (0, 8, 7, 16, 16, 9)],
    "hanging_sign": [(1, 0, 7, 15, 10, 9), (3, 10, 7, 4, 16, 9), (12, 10, 7, 13, 16, 9)],
    "banner": [(7, 0, 8, 9, 30, 10), (1, 4, 7, 15, 30, 8)],
    "wall_banner": [(1, -12, 14, 15, 15, 15)],
    "ladder": [(2, 0, 14, 4, 16, 16), (12, 0, 14, 14, 16, 16)]
    + [(1, y, 14, 15, y + 2, 15) for y in (1, 5, 9, 13)],
    "web": [(n, 1, 8, n + 1, 15, 9) for n in (3, 8, 12)]
    + [(0, n, 8, 16, n + 1, 9) for n in (3, 8, 12)]
    + [(8, n, 0, 9, n + 1, 16) for n in (5, 10)],
    "flame": [(2, 0, 2, 14, 4, 14), (3, 4, 8, 7, 11, 12), (8, 4, 4, 12, 14, 8)],
    "plant": [
        (x, 0, z, x + 1, height, z + 1)
        for x, z, height in ((3, 4, 7), (7, 2, 9), (12, 5, 6), (8, 8, 12), (3, 11, 9), (12, 12, 8))
    ]
    + [(5, 0, 6, 7, 5, 8), (9, 0, 9, 11, 6, 11), (7, 0, 13, 8, 6, 14)],
}


def boxes(paint: Paint, *bounds: Bounds) -> list[Box]:
    return [Box(each, paint) for each in bounds]


def _facing(parts: list[Box], direction: str) -> list[Box]:
    for _ in range(COMPASS.index(direction) if direction in COMPASS else 0):
        parts = [
            Box((16 - z1, y0, x0, 16 - z0, y1, x1), paint)
            for (x0, y0, z0, x1, y1, z1), paint in parts
        ]
    return parts


def _upside_down(parts: list[Box], wanted: bool) -> list[Box]:
    flipped = [Box((x0, 16 - y1, z0, x1, 16 - y0, z1), p) for (x0, y0, z0, x1, y1, z1), p in parts]
    return flipped if wanted else parts


def _sides(block: Block) -> list[str]:
    return [side for side in COMPASS if block.get(side) not in ("false", "none")]


def _arms(sides: list[str], arm: list[Box]) -> list[Box]:
    return [box for side in sides for box in _facing(arm, side)]


def _stairs(block: Block, paint: Paint) -> list[Box]:
    kind, _, hand = block.get("shape").partition("_")
    x = 8 * (hand == "right")
    parts = boxes(paint, (0, 0, 0, 16, 8, 16))
    parts += boxes(paint, (x, 8, 0, x + 8, 16, 8) if kind == "outer" else (0, 8, 0, 16, 16, 8))
    parts += boxes(paint, (x, 8, 8, x + 8, 16, 16)) if kind == "inner" else []
    return _upside_down(parts, block.get("half") == "top")


def _slab(block: Block, paint: Paint) -> list[Box]:
    kind = block.get("type")
    return boxes(paint, (0, 8 * (kind == "top"), 0, 16, 8 if kind == "bottom" else 16, 16))


def _fence(block: Block, paint: Paint) -> list[Box]:
    rails = boxes(paint, (7, 6, 0, 9, 9, 6), (7, 12, 0, 9, 15, 6))
    return boxes(paint, (6, 0, 6, 10, 16, 10)) + _arms(_sides(block), rails)


def _wall(block: Block, paint: Paint) -> list[Box]:
    parts = boxes(paint, (4, 0, 4, 12, 16, 12)) if block.get("up") == "true" else []
    for side in _sides(block):
        parts += _facing(boxes(paint, (5, 0, 0, 11, 14 + 2 * (block.get(side) == "tall"), 8)), side)
    return parts


def _pane(block: Block, paint: Paint) -> list[Box]:
    arm = boxes(paint, (7, 0, 0, 9, 16, 7))
    if paint.texture == "bars":
        paint = Paint(paint.colour)
        arm = boxes(paint, (7, 0, 2, 8, 16, 4), (7, 3, 0, 8, 4, 7), (7, 12, 0, 8, 13, 7))
    return boxes(paint, (7, 0, 7, 9, 16, 9)) + _arms(_sides(block), arm)


def _gate(block: Block, paint: Paint) -> list[Box]:
    posts = boxes(paint, (0, 5, 7, 2, 16, 9), (14, 5, 7, 16, 16, 9))
    if block.get("open") == "true":
        return posts + [Box((x, y, 0, x + 2, y + 3, 7), paint) for x in (0, 14) for y in (6, 12)]
    return posts + boxes(paint, (2, 6, 7, 14, 9, 9), (2, 12, 7, 14, 15, 9), (6, 9, 7, 10, 12, 9))


def _door(block: Block, paint: Paint) -> list[Box]:
    is_right = block.get("hinge") == "right"
    if block.get("half") == "upper":
        parts = boxes(paint, (0, 0, 13, 16, 4, 16), (0, 13, 13, 16, 16, 16), (3, 8, 13, 13, 9, 16))
        parts += [Box((x, 4, 13, end, 13, 16), paint) for x, end in ((0, 3), (7, 9), (13, 16))]
    else:
        x = 1 if is_right else 13
        parts = [Box((0, 0, 13, 16, 16, 16), paint), Box((x, 13, 12, x + 2, 15, 17), _IRON)]
    swung = "west" if is_right else "east"
    return _facing(parts, swung) if block.get("open") == "true" else parts


def _trapdoor(block: Block, paint: Paint) -> list[Box]:
    if block.get("open") == "true":
        return boxes(paint, (0, 0, 13, 16, 16, 16))
    return _upside_down(boxes(paint, (0, 0, 0, 16, 3, 16)), block.get("half") == "top")


def _bed(block: Block, paint: Paint) -> list[Box]:
    is_head = block.get("part") == "head"
    z = 0 if is_head else 13
    frame = boxes(_STICK, (0, 3, 0, 16, 5, 16), (0, 0, z, 3, 3, z + 3), (13, 0, z, 16, 3, z + 3))
    pillow = boxes(_LINEN, (0, 5, 0, 16, 8, 9), (2, 8, 1, 14, 10, 7)) if is_head else []
    return frame + pillow + boxes(paint, (0, 5, 9 * is_head, 16, 9, 16))


def _chest(block: Block, paint: Paint) -> list[Box]:
    halves = {"left": (1, 16, 15), "right": (0, 15, -1)}
    low, high, latch = halves.get(block.get("type"), (1, 15, 7))
    return [
        *boxes(paint, (low, 0, 1, high, 9, 15), (low, 10, 1, high, 14, 15)),
        Box((low, 9, 1, high, 10, 15), _IRON),
        Box((latch, 7, 0, latch + 2, 11, 1), _BRASS),
    ]


def _lantern(block: Block, paint: Paint) -> list[Box]:
    y = 2 * (block.get("hanging") == "true")
    iron = boxes(_IRON, (5, y, 5, 11, y + 1, 11), (5, y + 7, 5, 11, y + 8, 11))
    handle = Box((7, y, 7, 9, 16 if y else 11, 9), _IRON)
    return [*iron, handle, Box((5, y + 1, 5, 11, y + 7, 11), paint)]


def _torch(block: Block, paint: Paint) -> list[Box]:
    if block.get("facing"):
        stick = boxes(_STICK, (7, 3, 14, 9, 7, 16), (7, 6, 12, 9, 11, 14))
        return [*stick, Box((6, 11, 11, 10, 15, 14), paint)]
    return [Box((7, 0, 7, 9, 8, 9), _STICK), Box((6, 8, 6, 10, 12, 10), paint)]


def _candle(block: Block, paint: Paint) -> list[Box]:
    flame = boxes(Paint("ffd060", glows=True), (7, 7, 7, 9, 9, 9)) if paint.glows else []
    return [Box((7, 0, 7, 9, 7, 9), paint._replace(glows=False)), *flame]


def _campfire(block: Block, paint: Paint) -> list[Box]:
    logs = _arms(["north", "south"], boxes(_STICK, (1, 0, 0, 5, 4, 16), (0, 3, 1, 16, 7, 5)))
    flames = boxes(paint, (5, 1, 5, 11, 10, 11), (7, 10, 6, 10, 15, 9))
    return logs + flames if paint.glows else logs


def _flower(block: Block, paint: Paint) -> list[Box]:
    green = boxes(_STALK, (7, 0, 7, 8, 8, 8), (5, 2, 7, 10, 3, 8), (7, 3, 5, 8, 4, 10))
    return green + boxes(paint, (5, 8, 5, 10, 10, 10), (6, 7, 6, 9, 11, 9))


def _pot(block: Block, paint: Paint) -> list[Box]:
    plant = [Box((7, 6, 7, 9, 11, 9), _STALK), Box((5, 10, 5, 11, 14, 11), paint)]
    return boxes(_CLAY, (5, 0, 5, 11, 6, 11)) + (plant if block.id != "flower_pot" else [])


def _tall_plant(block: Block, paint: Paint) -> list[Box]:
    has_petals, is_upper = paint.texture == "petals", block.get("half") == "upper"
    blades = [
        Box((x0, 0, z0, x1, y1 if is_upper else 16, z1), _STALK if has_petals else paint)
        for x0, _, z0, x1, y1, z1 in _PLAIN_SHAPES["plant"]
    ]
    blooms = boxes(paint, (2, 5, 3, 6, 9, 7), (6, 9, 6, 11, 13, 11), (10, 3, 10, 14, 7, 14))
    return blades + (blooms if has_petals and is_upper else [])


def _tub(block: Block, paint: Paint) -> list[Box]:
    rim = _arms(list(COMPASS), boxes(paint._replace(top_colour=""), (0, 0, 0, 14, 16, 2)))
    return [*rim, Box((2, 0, 2, 14, 4 if paint.top_colour == paint.colour else 13, 14), paint)]


def _rod(block: Block, paint: Paint) -> list[Box]:
    along: list[Bounds] = [(0, 7, 7, 16, 9, 9), (7, 0, 7, 9, 16, 9), (7, 7, 0, 9, 9, 16)]
    return boxes(paint, along[2 if block.get("facing") in COMPASS else paint.axis])


def _button(block: Block, paint: Paint) -> list[Box]:
    if block.get("face", "wall") == "wall":
        return boxes(paint, (5, 6, 14, 11, 10, 16))
    return _upside_down(boxes(paint, (5, 0, 6, 11, 2, 10)), block.get("face") == "ceiling")


def _film(block: Block, paint: Paint) -> list[Box]:
    strands = boxes(paint, (1, 2, 0, 5, 16, 1), (6, 0, 0, 10, 13, 1), (11, 5, 0, 15, 16, 1))
    floor = boxes(paint, (2, 0, 2, 14, 1, 14)) if block.get("down") == "true" else []
    return _arms(_sides(block), strands) + floor


def _rail(block: Block, paint: Paint) -> list[Box]:
    parts = [Box((1, 0, z, 15, 1, z + 2), _STICK) for z in (1, 5, 9, 13)]
    parts += boxes(Paint("b4b4b8"), (3, 1, 0, 4, 2, 16), (12, 1, 0, 13, 2, 16))
    return _facing(parts, "east") if block.get("shape").endswith(("east", "west")) else parts


def _layers(block: Block, paint: Paint) -> list[Box]:
    layers = block.get("layers")
    return boxes(paint, (0, 0, 0, 16, 2 * min(8, int(layers)) if layers.isdecimal() else 2, 16))


_SHAPES: dict[str, Callable[[Block, Paint], list[Box]]] = {
    shape.__name__[1:]: shape
    for shape in (
        *(_stairs, _slab, _fence, _wall, _pane, _gate, _door, _trapdoor, _bed, _chest, _lantern),
        *(_torch, _candle, _campfire, _flower, _pot, _tall_plant, _tub, _rod, _button, _film),
        *(_rail, _layers),
    )
}


@lru_cache(maxsize=4096)
def model_of(block: Block, tint: str = "") -> Model:
    entry, block = entry_of(block.id), completed(block)
    facing = block.get("facing")
    front = [abs(step) for step in STEPS[facing]].index(1) if facing in STEPS else -1
    axis = front if entry.texture == "barrel" else {"x": 0, "z": 2}.get(block.get("axis"), 1)
    alpha = _SEEN_THROUGH.get(entry.texture, 255) if entry.form != "cube" else 255
    glows = light_of(block) > 2 and entry.texture != "mouth"
    front = front if entry.texture == "mouth" else -1  # So that other facings share a texture.
    paint = Paint(entry.colour, entry.texture, entry.top_colour, axis, front, alpha, glows)
    if tint:  # Of turf, only the top is green.
        sides = entry.colour if entry.texture == "turf" else tint
        paint = paint._replace(colour=sides, top_colour=tint)
    if entry.form in _SHAPES:
        parts = _SHAPES[entry.form](block, paint)
    else:
        parts = boxes(paint, *_PLAIN_SHAPES.get(entry.form, [WHOLE]))
    if block.get("rotation").isdecimal():
        facing = COMPASS[(int(block.get("rotation")) + 10) // 4 % 4]
    return tuple(_facing(parts, facing))
