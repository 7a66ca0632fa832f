"""The shapes of entities, as painted boxes in sixteenths of a block."""

from __future__ import annotations

from levelc.export.pictures.block_shapes import Bounds, Box, Model, boxes
from levelc.export.pictures.block_textures import Paint

_HIDE, _BEAK, _COMB = Paint("4a3a30"), Paint("e8a33c"), Paint("c8302a")
# Each with the height of its legs, and the height and width of its body.
_BEASTS = {
    **dict.fromkeys(("cow", "mooshroom", "polar_bear", "panda"), (9, 10, 10)),
    **dict.fromkeys(("sheep", "goat"), (7, 9, 10)),
    **dict.fromkeys(("horse", "donkey", "mule", "llama", "trader_llama", "camel"), (12, 9, 8)),
    **dict.fromkeys(("cat", "ocelot", "wolf", "fox", "rabbit"), (4, 4, 4)),
    "pig": (4, 8, 10),
}


def _person(coat: Paint) -> list[Box]:
    skin, trousers = Paint("e0b48c", top_colour="5a3d26"), Paint("3b3f63")
    return [
        *boxes(trousers, (4, 0, 6, 7, 10, 10), (9, 0, 6, 12, 10, 10)),
        *boxes(coat, (4, 10, 5, 12, 21, 11), (1, 13, 6, 15, 21, 10)),
        *boxes(skin, (1, 10, 6, 4, 13, 10), (12, 10, 6, 15, 13, 10), (5, 21, 5, 11, 28, 11)),
    ]


def _beast(coat: Paint, legs: int, body: int, width: int) -> list[Box]:
    left, right, back, leg = 8 - width // 2, 8 + width // 2, legs + body, max(1, width // 3)
    tail, chest = (-2, 14) if width > 4 else (3, 12)
    head = back + (5 if legs > body + 2 else -body // 2)  # Long legs go with a long neck.
    feet = [
        (x, 0, z, x + leg, legs, z + leg) for x in (left, right - leg) for z in (tail, chest - leg)
    ]
    parts: list[Bounds] = [
        (left, legs, tail, right, back, chest),
        (6, min(head, back - 3), chest - 2, 10, head + 2, chest + 2),
        (left + leg // 2, head, chest, right - leg // 2, head + body * 3 // 4, chest + 2 * leg + 1),
    ]
    return [*boxes(_HIDE, *feet), *boxes(coat, *parts)]


def _bird(coat: Paint) -> list[Box]:
    body = boxes(coat, (5, 4, 4, 11, 10, 11), (6, 8, 10, 10, 14, 13))
    legs = boxes(_BEAK, (6, 0, 7, 7, 4, 8), (9, 0, 7, 10, 4, 8), (6, 11, 13, 10, 12, 15))
    return [*body, *legs, Box((7, 9, 13, 9, 11, 14), _COMB)]


def _boat(coat: Paint) -> list[Box]:
    sides: list[Bounds] = [(x, 2, -5, x + 2, 8, 21) for x in (0, 14)]
    ends: list[Bounds] = [(2, 2, z, 14, 8, z + 2) for z in (-7, 21)]
    hull = boxes(coat._replace(texture="planks"), *sides, *ends, (2, 4, 6, 14, 6, 10))
    return [*hull, Box((1, 0, -5, 15, 2, 21), _HIDE)]


def figure(colour: str, id: str = "") -> Model:
    """By the game's name for it. Any other entity is a person, a little under two blocks tall."""
    coat, id = Paint(colour), id.removeprefix("minecraft:")
    if id in _BEASTS:
        return tuple(_beast(coat, *_BEASTS[id]))
    if id in ("chicken", "parrot"):
        return tuple(_bird(coat))
    return tuple(_boat(coat) if id.endswith(("boat", "raft", "minecart")) else _person(coat))
