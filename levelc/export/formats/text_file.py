"""Text maps: one character for each cell, top row first, and nothing else."""

from __future__ import annotations

import numpy as np

from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.model.level import Level


def lines_of(level: Level) -> list[str]:
    level.require_flat("a text map")
    chars = np.array([tile.char for tile in level.setting.tiles])[level.grid[:, :, 0]]
    for kind, (x, y, _), _ in level.entities:
        chars[x, y] = level.setting.kind_named[kind].char
    return ["".join(row) for row in chars.T[::-1].tolist()]


def encode(level: Level, output: Output) -> bytes:
    for kind, at, _ in level.entities:
        if (tile := level.tile(*at)).traits:
            message = f"a text map can't show both the `{kind}` and the `{tile.name}` at {at[:2]}"
            raise InputError(message, hints=["write it as .json"])
    return "".join(f"{line}\n" for line in lines_of(level)).encode()
