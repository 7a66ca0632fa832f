"""Pictures that can be pointed at, in a frame that stays still as a level is made or sliced."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from PIL import Image

from levelc.algorithms.grid import Array, Vec, bounds_of
from levelc.base import limits
from levelc.export.formats.json_file import runs_of
from levelc.export.pictures.isometric import Shot
from levelc.export.pictures.picture import picture
from levelc.model.level import ART_SIDE, Level

Polygon = list[tuple[float, float]]  # In shares of the picture's width and height.
_MOST_RUNS = 2000
# A box's bottom, top and two opposite sides, which between them have every edge.
_FACES = ((0, 1, 5, 4), (2, 3, 7, 6), (0, 1, 3, 2), (4, 5, 7, 6))


class FlatViewer:
    def __init__(self, level: Level, pixels: int) -> None:
        self._size, self.heights = level.size, range(0)
        if level.heights is None:
            self._scale = 1 + (level.grid.size * (2 * ART_SIDE) ** 2 <= pixels)
        else:
            side = min(1024, int(pixels**0.5))
            self._scale = max(1, side // max(level.size))

    def picture(
        self, level: Level, overlays: Sequence[str] = (), height: int | None = None
    ) -> Image.Image:
        return picture(level, overlays, self._scale)

    def cell_at(self, level: Level, height: int | None, u: float, v: float) -> Vec | None:
        (width, rows, _), is_inside = self._size, 0 <= u < 1 and 0 <= v < 1
        return (int(u * width), rows - 1 - int(v * rows), 0) if is_inside else None

    def box(self, low: Vec, high: Vec) -> list[Polygon]:
        """The outline of the cells from one corner to another."""
        width, rows, _ = self._size
        left, right = max(0, low[0]) / width, min(width, high[0] + 1) / width
        top, bottom = 1 - min(rows, high[1] + 1) / rows, 1 - max(0, low[1]) / rows
        return [[(left, top), (right, top), (right, bottom), (left, bottom)]]

    def around(self, cells: Array) -> list[Polygon]:
        if len(runs := runs_of(np.unique(cells), self._size)) > _MOST_RUNS:
            return self.box(*bounds_of(cells, self._size))
        return [self.box((x, y, 0), (x + length - 1, y, 0))[0] for x, y, _, length in runs]


class BlockViewer:
    """`heights` are the numbers of layers that it can show."""

    def __init__(self, level: Level, view: str, pixels: int) -> None:
        self._size, self._shot = level.size, Shot(level, view, pixels=pixels)
        self._frame = np.array([self._shot.film.width, self._shot.film.height])
        filled = np.flatnonzero((level.grid != level.setting.air).any(axis=(0, 2)))
        top = max(
            [self._shot.floor, *filled[-1:].tolist(), *(at[1] for _, at, _ in level.entities)]
        )
        self.heights = range(self._shot.floor + 1, top + 2)
        self.picture = self._shot.picture

    def cell_at(self, level: Level, height: int | None, u: float, v: float) -> Vec | None:
        column, row = (self._frame * (u, v)).astype(int).tolist()
        return self._shot.cell_at(level, height, column, row)

    def box(self, low: Vec, high: Vec) -> list[Polygon]:
        ends = zip(np.maximum(low, 0), np.minimum(np.add(high, 1), self._size), strict=True)
        corners = (self._shot.pixels_of(np.array(list(product(*ends)))) / self._frame).tolist()
        return [[tuple(corners[index]) for index in face] for face in _FACES]

    def around(self, cells: Array) -> list[Polygon]:
        return self.box(*bounds_of(cells, self._size)) if len(cells) else []


Viewer = FlatViewer | BlockViewer


def viewer_for(
    level: Level, view: str | None = None, pixels: int = limits.PICTURE_PIXELS
) -> Viewer:
    """Its pictures have up to about so many pixels, if they can be that small."""
    if level.geometry.is_flat:
        return FlatViewer(level, pixels)
    frame = replace(level.history.envelope(), recipe=level.recipe) if level.history else level
    return BlockViewer(frame, view or "se", pixels)
