"""Directions, and what turning or reflecting a block does to its properties."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from levelc.algorithms.grid import AXES
from levelc.model.block import Block

Axes: TypeAlias = tuple[tuple[int, int], ...]

STEPS = {
    "north": (0, 0, -1),
    "east": (1, 0, 0),
    "south": (0, 0, 1),
    "west": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
}
COMPASS = ("north", "east", "south", "west")  # Clockwise, from above.
_ORIENTING = ("facing", "axis", "rotation", "orientation")
_UPSIDE_DOWN = {"top": "bottom", "bottom": "top", "floor": "ceiling", "ceiling": "floor"}
_MIRRORED = {"left": "right", "right": "left"}


def clockwise(direction: str, quarters: int = 1) -> str:
    return COMPASS[(COMPASS.index(direction) + quarters) % 4]


def _directions(axes: Axes) -> dict[str, str]:
    """Where each local direction points in the world."""
    named = {step: name for name, step in STEPS.items()}
    found = {}
    for name, step in STEPS.items():
        world = [0, 0, 0]
        for (axis, sign), length in zip(axes, step, strict=True):
            world[axis] = sign * length
        found[name] = named[world[0], world[1], world[2]]
    return found


def _swapped(value: str, words: Mapping[str, str]) -> str:
    return "_".join(words.get(word, word) for word in value.split("_"))


def turned_properties(
    block: Block, whole: Block, allowed: Mapping[str, Sequence[str]], axes: Axes
) -> dict[str, str]:
    """`whole` is the block with its defaults. What can't point the new way is left as it is."""
    leads, given = _directions(axes), dict(block.properties)
    state = dict(whole.properties)
    is_level = axes[1][0] == 1
    is_mirrored = is_level and leads["east"] != clockwise(leads["north"])
    result = dict(state)
    for key, value in state.items():
        new = value
        if key == "axis" and value in AXES:
            new = AXES[axes[AXES.index(value)][0]]
        elif key == "rotation" and is_level and value.isdecimal():
            # Sixteenths of a turn, clockwise from south.
            south = 4 * (COMPASS.index(leads["south"]) + 2)
            new = str((south + (-1 if is_mirrored else 1) * int(value)) % 16)
        elif key in ("facing", "orientation", "vertical_direction", "shape"):
            new = _swapped(value, leads)
            if key == "shape" and new not in allowed.get(key, [new]):
                new = "_".join(reversed(new.split("_")))  # A rail's two ends have one spelling.
        if is_mirrored and key in ("hinge", "shape", "type", "side_chain"):
            new = _swapped(new, _MIRRORED)
        if leads["up"] == "down" and key in ("half", "type", "face", "attachment"):
            new = _swapped(new, _UPSIDE_DOWN)
        result[key] = new if new in allowed.get(key, [new]) else value

    sides = {leads[key]: value for key, value in state.items() if key in STEPS}
    if not allowed:
        return {key: value for key, value in result.items() if key not in STEPS} | sides
    if all(value in allowed.get(key, ()) for key, value in sides.items()):
        result |= sides
    elif is_level:
        result |= {key: value for key, value in sides.items() if key in COMPASS}
    return {
        key: value
        for key, value in result.items()
        if key in given or key in _ORIENTING or value != state[key]
    }
