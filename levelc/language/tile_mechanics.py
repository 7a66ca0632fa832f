"""The properties of a `tile` line that give it mechanics."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from levelc.algorithms.isometry import quarter_turns
from levelc.language import values as v
from levelc.language.values import Value
from levelc.model.mechanics import FACINGS, LONGEST, Mechanics
from levelc.model.units import FPS, TILE


def _units(value: Value) -> int:
    return int(v.between(value, 0, 1, "a share of the cell, from 0 to 1") * TILE)


def _several(convert: Callable[[Value], int], counts: tuple[int, ...], what: str) -> Any:
    def converted(value: Value) -> tuple[int, ...]:
        if len(parts := list(v.items(value))) not in counts:
            raise v.mismatch(what, value)
        return tuple(map(convert, parts))

    return converted


def _frames(value: Value, least: int = 1) -> int:
    if not (v.is_number(value) and least <= value <= LONGEST and value == int(value)):
        raise v.mismatch("a time of up to 60s in whole frames, such as 0.5s or 30", value)
    return int(value)


def _blinks(value: Value) -> tuple[int, ...]:
    what = "how long it is there and how long gone, such as (2s, 1s)"
    there, gone, *start = _several(lambda n: _frames(n, 0), (2, 3), what)(value)
    if not (there and gone):
        raise v.mismatch(what, value)
    return there, gone, sum(start)


def _facing(value: Value) -> str:
    if not isinstance(value, str) or value not in FACINGS:
        raise v.mismatch(" or ".join(f'"{name}"' for name in FACINGS), value)
    return value


MECHANICS: Mapping[str, Callable[[Value], Any]] = {
    "slope": _several(_units, (2,), "the heights at its left and right, such as (0, 0.5)"),
    "push": lambda n: int(v.between(n, -15, 15, "a speed from -15 to 15") * TILE / FPS),
    "faces": _facing,
    "hitbox": _several(_units, (1, 4), "a depth such as 0.4, or (left, bottom, right, top)"),
    "blinks": _blinks,
    "crumbles": _frames,
    "breaks": v.truth,
    "digs": v.truth,
    "returns": _frames,
    "single": v.truth,
}
QUARTERS = {"": 0, "up": 0, "left": 1, "down": 2, "right": 3}  # Anticlockwise, from facing up.


def mechanics_of(given: Mapping[str, Any]) -> Mechanics:
    """A `hitbox` is written as for a tile that faces up."""
    box = given.get("hitbox", ())
    upright = Mechanics(hitbox=(0, 0, TILE, *box) if len(box) == 1 else box)
    turn = quarter_turns(0, 1, QUARTERS[given.get("faces", "")])
    return Mechanics(**{**given, "hitbox": upright.turned(turn).hitbox})
