"""The text that the Mario AI Framework reads."""

from __future__ import annotations

import numpy as np

from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.model.level import Kind, Level, Tile
from levelc.model.selection import MOVEMENT_TRAITS, ONE_WAY, SOLID, SPAWN
from levelc.sources.maps.advice import NeedsLines

_EMPTY, _ROWS = "-", 16
_TILES = {(): _EMPTY, (SOLID,): "X", (ONE_WAY,): "%"}
_KINDS = {SPAWN: "M", "goal": "F"}


def _of_tile(tile: Tile) -> str | None:
    traits = tuple(trait for trait in MOVEMENT_TRAITS if trait in tile.traits)
    is_unusual = tile.changes or tile.mechanics.is_dynamic
    return tile.look.get("mario") or (None if is_unusual else _TILES.get(traits))


def _of_kind(kind: Kind) -> str | None:
    usual = next((_KINDS[name] for name in kind.family if name in _KINDS), None)
    char = kind.properties.get("mario", usual)
    return char if isinstance(char, str) and len(char) == 1 else None


def encode(level: Level, output: Output) -> bytes:
    level.require_flat("Mario's text")
    setting = level.setting
    if setting.top_down:
        raise InputError("Mario's levels are seen from the side, and this one from above")
    tiles = list(map(_of_tile, setting.tiles))
    kinds = {name: _of_kind(setting.kind_named[name]) for name, _, _ in level.entities}
    unknown = [f"tile {setting.tiles[n].name}" for n in np.unique(level.grid) if not tiles[n]]
    unknown += [f"entity {name}" for name, char in kinds.items() if not char]
    lines = [f'{what} {{ mario = "-" }}' for what in unknown] + ["wrap none"] * any(setting.wrap)
    if lines:
        raise NeedsLines(
            "this level has things that Mario's engine has no usual way to show",
            hints=[
                "give each one character: X ground, S brick, o coin, g enemy, or - to leave it out",
                "add lines like these to the grammar:",
            ],
            lines=lines,
        )
    chars = np.array([char or _EMPTY for char in tiles])[level.grid[:, :, 0]]
    for name, (x, y, _), _ in level.entities:
        if kinds[name] != _EMPTY:
            if chars[x, y] != _EMPTY:
                both = f"the `{name}` and the `{level.tile(x, y).name}` at {(x, y)}"
                raise InputError(f"Mario's text can't show both {both}")
            chars[x, y] = kinds[name]
    for name, char in _KINDS.items():
        if (number := int((chars == char).sum())) > 1:
            raise InputError(f"Mario's engine takes one {name}, and this level has {number}")
    sky = [_EMPTY * level.size[0]] * (_ROWS - level.size[1])
    return "".join(f"{row}\n" for row in [*sky, *map("".join, chars.T[::-1].tolist())]).encode()
