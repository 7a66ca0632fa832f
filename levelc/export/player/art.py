"""One sheet with each different sprite that the player draws."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from itertools import cycle

import numpy as np
from PIL import Image

from levelc.algorithms.grid import Array, cell_at
from levelc.export.pictures.devices import fitted
from levelc.export.pictures.layers import layers_of
from levelc.export.pictures.picture import as_data_url, sprite_of
from levelc.export.pictures.pixels import Layer, over, team_colour
from levelc.model.devices import ACTS_AS, PLATFORM, Device
from levelc.model.entities import team_at
from levelc.model.level import ART_SIDE, Json, Kind, Level, Tile
from levelc.model.selection import ONE_WAY, SOLID
from levelc.sources.maps.shapes import as_grid


def _sheet(sprites: Collection[bytes]) -> str:
    side = math.isqrt(len(sprites) - 1) + 1
    cells = np.arange(side * side).reshape(side, side) % len(sprites)
    pixels = np.frombuffer(b"".join(sprites), np.uint8).reshape(-1, ART_SIDE, ART_SIDE, 4)
    return as_data_url(Layer(pixels, cells).image())


def _sprite(kind: Kind, colour: str | None = None) -> Image.Image:
    """That of a platform is one cell of it."""
    sprite = sprite_of(kind, colour)
    if kind.properties.get(ACTS_AS) != PLATFORM:
        return sprite
    return fitted(sprite, Device(PLATFORM, 0, ()), "art" in kind.look)


def _changes(tile: Tile) -> bool:
    is_wind = tile.mechanics.push and tile.traits.isdisjoint((SOLID, ONE_WAY))
    return bool(tile.changes or tile.mechanics.may_vanish or is_wind)


def art_of(level: Level) -> dict[str, Json]:
    """`still` has a sprite for each cell. Tiles that change in play are apart, in `changing`."""
    setting, sprites = level.setting, dict[bytes, int]()

    def add(sprite: Array | Image.Image) -> int:
        return sprites.setdefault(np.asarray(sprite).astype(np.uint8).tobytes(), len(sprites))

    changes = np.array([*map(_changes, setting.tiles)])[level.grid]
    layers = layers_of(level)
    if "shadow" in layers and changes.any():
        opened = replace(level, grid=np.where(changes, setting.air, level.grid))
        layers["shadow"] = layers_of(opened)["shadow"]
    sky, *stack = layers.values()
    cells = np.column_stack([as_grid(layer.cells).ravel() for layer in stack])
    changing = {
        cell: add(stack[-1].sprites[cells[cell, -1]]) for cell in np.flatnonzero(changes).tolist()
    }
    cells[changes.ravel(), -1] = 0
    piles, still = np.unique(cells, axis=0, return_inverse=True)
    merged = np.zeros((len(piles), *sky.sprites.shape[1:]), np.int32)
    for layer, numbers in zip(stack, piles.T, strict=True):
        merged = over(merged, layer.sprites[numbers].astype(np.int32))
    kinds, spawns = {at: name for name, at, _ in level.entities}, level.spawns
    names = sorted(set(kinds.values()))
    teams = [setting.team_of(player, len(spawns)) for player in range(max(2, len(spawns)))]
    colours = [team_colour(setting, team) for team in (teams if spawns[1:] else (0, 1))]
    return {
        "sky": [add(sky.sprites[number]) for number in sky.cells[::-1, 0]],
        "still": np.array([*map(add, merged)])[still.ravel()].tolist(),
        "changing": changing,
        "kinds": {name: add(_sprite(setting.kind_named[name])) for name in names},
        "owned": {
            cell_at(at, level.size): add(
                _sprite(setting.kind_named[kinds[at]], team_colour(setting, team - 1))
            )
            for at, team in team_at(level).items()
            if at not in spawns
        },
        "players": [
            {"colour": colour, "sprite": add(sprite_of(setting.kind_named[kinds[at]], colour))}
            for at, colour in zip(cycle(spawns), colours)
        ],
        "sheet": _sheet(sprites),
    }
