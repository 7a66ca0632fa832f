"""What there is to draw in a deep level: each model, with the cells where it may show."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array, Vec, grouped, looked_up, tiles_used
from levelc.export.pictures.block_shapes import WHOLE, Bounds, Box, Model, model_of
from levelc.export.pictures.block_textures import Paint
from levelc.export.pictures.figures import figure
from levelc.export.pictures.pixels import PLAIN, cube_colour, team_colour
from levelc.minecraft.neighbour_states import block_of
from levelc.model.block import Block
from levelc.model.entities import team_at
from levelc.model.level import Level, Tile
from levelc.model.selection import LIQUID, SPAWN

_INNER = (slice(1, -1),) * 3
_FIGURE_HEIGHT = 2
_WATER = ("water", "bubble_column")
_WEEDS = ("seagrass", "tall_seagrass", "kelp", "kelp_plant")


class Group(NamedTuple):
    """`bare` has, for each axis, whether each cell's side towards the camera is uncovered."""

    model: Model
    cells: Array
    bare: list[Array]

    @property
    def shape(self) -> tuple[Bounds, ...]:
        return tuple(box.bounds for box in self.model)

    @property
    def is_clear(self) -> bool:
        return self.model[0].paint.alpha < 255


def _model(tile: Tile, is_minecraft: bool) -> Model:
    if is_minecraft and (block := block_of(tile)):
        return () if block.id in _WATER else model_of(block._replace(contents=""), block.tint)
    if not (colour := cube_colour(tile)):
        return ()
    alpha = min(colour[3], 150) if LIQUID in tile.traits else colour[3]
    return (Box(WHOLE, Paint(bytes(colour[:3]).hex(), "panel", alpha=alpha)),)


def _is_wet(tile: Tile) -> bool:
    block = block_of(tile)
    return bool(block and (block.id in _WATER + _WEEDS or block.get("waterlogged") == "true"))


class Scene:
    """Water is kept apart, as it shares cells with other blocks."""

    def __init__(self, level: Level, height: int) -> None:
        setting = level.setting
        numbers: dict[Model, int] = {(): 0}
        grid, of_tile = level.grid[:, :height], np.zeros(len(setting.tiles), np.uint16)
        is_wet = np.zeros(len(setting.tiles), bool)
        for tile in tiles_used(grid, len(setting.tiles)):
            model = _model(setting.tiles[tile], bool(setting.minecraft))
            of_tile[tile] = numbers.setdefault(model, len(numbers))
            is_wet[tile] = bool(setting.minecraft) and _is_wet(setting.tiles[tile])
        self.models, self.grid = list(numbers), np.pad(looked_up(of_tile, grid), 1)
        self.water = np.pad(looked_up(is_wet, grid), 1) if is_wet.any() else None

        self.figures: dict[Model, list[Vec]] = {}
        teams = team_at(level)
        for name, at, own in level.entities:
            kind = setting.kind_named[name]
            if at[1] < height and "block" not in kind.properties:
                ink = kind.look.get("color", PLAIN)
                if at in teams and SPAWN not in kind.family:
                    ink = team_colour(setting, teams[at] - 1)
                colour = bytes(rgba(ink)[:3]).hex()
                model = figure(colour, str(own.get("id", kind.properties.get("id", ""))))
                self.figures.setdefault(model, []).append(at)

    @cached_property
    def outline(self) -> Array:
        """The lowest and the highest cell of each column that has anything in it."""
        filled = (self.grid > 0 if self.water is None else (self.grid > 0) | self.water)[_INNER]
        x, z = np.nonzero(filled.any(axis=1))
        ends = filled.argmax(axis=1), filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)
        cells = [np.column_stack([x, y[x, z], z]) for y in ends]
        for places in self.figures.values():
            cells += [np.array(places), np.add(places, (0, _FIGURE_HEIGHT - 1, 0))]
        found = np.concatenate(cells)
        return found if len(found) else np.zeros((1, 3), int)

    def groups(self, towards: Vec) -> Iterator[Group]:
        is_cube = np.array([[box.bounds for box in model] == [WHOLE] for model in self.models])
        is_opaque = is_cube & [bool(m) and m[0].paint.alpha == 255 for m in self.models]
        own, sides, aheads = self.grid[_INNER], [], []
        opaque, cubes = looked_up(is_opaque, self.grid), looked_up(is_cube, own)
        for axis, sign in enumerate(towards):
            ahead = list(_INNER)
            ahead[axis] = slice(1 + sign, self.grid.shape[axis] - 1 + sign)
            aheads.append(tuple(ahead))
            merges = cubes & (self.grid[tuple(ahead)] == own)
            sides.append(~(opaque[tuple(ahead)] | merges) & bool(sign))
        cells = np.argwhere((own > 0) & (sides[0] | sides[1] | sides[2]))
        for part in grouped(cells, own[tuple(cells.T)]):
            yield Group(
                self.models[own[tuple(part[0])]], part, [side[tuple(part.T)] for side in sides]
            )
        if self.water is not None:
            bare = [self.water[_INNER] & ~(self.water | opaque)[ahead] for ahead in aheads]
            shown = bare[0] | bare[1] | bare[2]
            water = model_of(Block("water"))
            yield Group(water, np.argwhere(shown), [side[shown] for side in bare])
        for model, places in self.figures.items():
            yield Group(model, np.array(places), [np.ones(len(places), bool)] * 3)
