"""One sheet with each different sprite that the player draws."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import Array
from levelc.export.pictures.layers import layers_of
from levelc.export.pictures.picture import as_data_url, sprite_of
from levelc.export.pictures.pixels import PLAIN, Layer, over, team_colour
from levelc.model.level import Json, Level


class _SpriteSheet:
    def __init__(self) -> None:
        self.sprites: list[Array] = []
        self._numbers: dict[bytes, int] = {}

    def add(self, sprite: Array) -> int:
        sprite = sprite.astype(np.uint8)
        if (key := sprite.tobytes()) not in self._numbers:
            self._numbers[key] = len(self.sprites)
            self.sprites.append(sprite)
        return self._numbers[key]

    def address(self) -> str:
        side = math.isqrt(len(self.sprites) - 1) + 1
        cells = np.arange(side * side).reshape(side, side) % len(self.sprites)
        return as_data_url(Layer(np.array(self.sprites), cells).image())


def _by_cell(rows: Array) -> Array:
    return rows[::-1].T.ravel()


def art_of(level: Level) -> dict[str, Json]:
    """`still` has a sprite for each cell. Tiles that change in play are apart, in `changing`."""
    setting, sheet = level.setting, _SpriteSheet()
    changes = np.array([tile.changes for tile in setting.tiles])[level.grid]
    layers = layers_of(level)
    if "shadow" in layers and changes.any():
        opened = replace(level, grid=np.where(changes, setting.air, level.grid))
        layers["shadow"] = layers_of(opened)["shadow"]
    sky, *stack = layers.values()
    cells = np.column_stack([_by_cell(layer.cells) for layer in stack])
    changing = {
        cell: sheet.add(stack[-1].sprites[cells[cell, -1]])
        for cell in np.flatnonzero(changes).tolist()
    }
    cells[changes.ravel(), -1] = 0
    piles, still = np.unique(cells, axis=0, return_inverse=True)
    merged = np.zeros((len(piles), *sky.sprites.shape[1:]), np.int32)
    for layer, numbers in zip(stack, piles.T, strict=True):
        merged = over(merged, layer.sprites[numbers].astype(np.int32))
    kinds, spawns = dict((at, kind) for kind, at in level.entities), level.spawns
    teams = [setting.team_of(player, len(spawns)) for player in range(max(2, len(spawns)))]
    colours = [team_colour(setting, team) for team in (teams if spawns[1:] else (0, 1))]

    def figure(name: str, colour: str | None = None) -> int:
        kind = setting.kind_named[name]
        return sheet.add(np.array(sprite_of(kind, colour or kind.look.get("color", PLAIN))))

    return {
        "sky": [sheet.add(sky.sprites[number]) for number in sky.cells[::-1, 0]],
        "still": np.array([*map(sheet.add, merged)])[still.ravel()].tolist(),
        "changing": changing,
        "kinds": {name: figure(name) for name in sorted(set(kinds.values()))},
        "players": [
            {"colour": colour, "sprite": figure(kinds[spawns[player % len(spawns)]], colour)}
            for player, colour in enumerate(colours)
        ],
        "sheet": sheet.address(),
    }
