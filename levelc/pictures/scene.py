"""What there is to draw in a deep level: each model, with the cells where it may show."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.level.grid import Array, Vec
from levelc.level.model import Level, Tile
from levelc.level.selection import AIR, LIQUID
from levelc.minecraft.finishing import block_of
from levelc.pictures.block_shapes import WHOLE, Bounds, Box, Model, figure, model_of
from levelc.pictures.block_textures import Paint
from levelc.pictures.pixels import PLAIN, rgba

_FIGURE_HEIGHT = 2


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
        return model_of(block._replace(contents=""))
    *colour, alpha = rgba(tile.look.get("color", PLAIN))
    if tile.name == AIR or not alpha or not (tile.traits or "color" in tile.look):
        return ()
    alpha = min(alpha, 150) if LIQUID in tile.traits else alpha
    return (Box(WHOLE, Paint(bytes(colour).hex(), "panel", alpha=alpha)),)


class Scene:
    def __init__(self, level: Level, height: int) -> None:
        setting = level.setting
        numbers: dict[Model, int] = {(): 0}
        grid, of_tile = level.grid[:, :height], np.zeros(len(setting.tiles), np.uint16)
        for tile in np.flatnonzero(np.bincount(grid.ravel())).tolist():
            model = _model(setting.tiles[tile], bool(setting.minecraft))
            of_tile[tile] = numbers.setdefault(model, len(numbers))
        self.models, self.grid = list(numbers), np.pad(of_tile[grid], 1)

        self.figures: dict[Model, list[Vec]] = {}
        for name, at in level.entities:
            kind = setting.kind_named[name]
            if at[1] < height and "block" not in kind.properties:
                colour = bytes(rgba(kind.look.get("color", PLAIN))[:3]).hex()
                self.figures.setdefault(figure(colour), []).append(at)

    def extent(self) -> tuple[Array, Array]:
        """The corners of a box round everything."""
        spans = [np.flatnonzero(self.grid.any(axis=axes)) for axes in ((1, 2), (0, 2), (0, 1))]
        points = [at for places in self.figures.values() for at in places]
        points += [(x, y + _FIGURE_HEIGHT - 1, z) for x, y, z in points]
        if len(spans[0]):
            points += [tuple(span[end] - 1 for span in spans) for end in (0, -1)]
        corners = np.array(points or [(0, 0, 0)])
        return corners.min(axis=0), corners.max(axis=0) + 1

    def groups(self, towards: Vec) -> Iterator[Group]:
        is_cube = np.array([[box.bounds for box in model] == [WHOLE] for model in self.models])
        is_opaque = is_cube & [bool(m) and m[0].paint.alpha == 255 for m in self.models]
        inner = (slice(1, -1),) * 3
        own, sides = self.grid[inner], []
        opaque, cubes = is_opaque[self.grid], is_cube[own]
        for axis, sign in enumerate(towards):
            ahead = list(inner)
            ahead[axis] = slice(1 + sign, self.grid.shape[axis] - 1 + sign)
            merges = cubes & (self.grid[tuple(ahead)] == own)
            sides.append(~(opaque[tuple(ahead)] | merges) & bool(sign))
        cells = np.argwhere((own > 0) & (sides[0] | sides[1] | sides[2]))
        cells = cells[np.argsort(own[tuple(cells.T)], kind="stable")]
        numbers, starts = np.unique(own[tuple(cells.T)], return_index=True)
        for number, part in zip(numbers.tolist(), np.split(cells, starts[1:]), strict=False):
            yield Group(self.models[number], part, [side[tuple(part.T)] for side in sides])
        for model, places in self.figures.items():
            yield Group(model, np.array(places), [np.ones(len(places), bool)] * 3)
