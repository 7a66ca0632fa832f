"""Overlays on a shaded map, where a cell may be less than a pixel and a region very large."""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from levelc.algorithms.arrays import grown
from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array, Vec, coordinates
from levelc.expand.scope import mask_of
from levelc.export.pictures.overlays import OverlayPainter
from levelc.export.pictures.pixels import Projection
from levelc.model.level import Level
from levelc.movement.physics import TILE

_NOMINAL = 28  # Lines and labels are as large as on a picture with this many pixels to a tile.


class ReliefPainter(OverlayPainter):
    def __init__(self, image: Image.Image, level: Level) -> None:
        super().__init__(image, level)
        self.zoom = image.width / level.size[0]
        self.side, self.stroke = _NOMINAL, 2

    def _tint(self, at: Array, colour: str, fill: int) -> None:
        """Fills cells, given as rows of coordinates, and draws a line round them."""
        low, cells = mask_of(at[:, :2])
        high = low + cells.shape
        (left, top), (right, bottom) = self._pixel(low[0], high[1]), self._pixel(high[0], low[1])
        size = max(1, right - left), max(1, bottom - top)
        mask = Image.fromarray(cells.T[::-1] * np.uint8(255)).resize(size, Image.Resampling.BOX)
        inside = np.pad(np.asarray(mask) > 0, 1 + self.stroke)
        alpha = np.where(inside, np.uint8(fill), grown(inside, self.stroke) * np.uint8(255))
        corner = left - 1 - self.stroke, top - 1 - self.stroke
        self.image.paste(rgba(colour)[:3], corner, Image.fromarray(alpha))

    def _outline(
        self, cells: Collection[Vec], colour: str, fill: int, label: str, once: bool = False
    ) -> None:
        if len(cells):
            at = cells if isinstance(cells, np.ndarray) else np.array(list(cells))
            self._tint(at, colour, fill)
            y = at[:, 1].max()
            self._label(label, *self._pixel(at[at[:, 1] == y, 0].min(), y + 1), colour, once)

    def regions(self) -> None:
        for name, cells, _, _ in self.level.regions:
            colour = self._region_colours[name]
            self._outline(coordinates(cells, self.level.size), colour, 28, name, once=True)

    def _claim(self, places: Array, colour: str) -> None:
        self._tint(places, colour, 80)

    def _trace(self, path: list[tuple[int, int]], colour: str, dotted: bool) -> None:
        width, height, _ = self.level.size
        points = [self._pixel(x / TILE % width, (y / TILE + 1 / 3) % height) for x, y in path]
        run = 0
        for start, end in pairwise(points):
            length = max(abs(start[0] - end[0]), abs(start[1] - end[1]))
            run += length
            if length <= self.zoom + 1 and not (dotted and run // 6 % 2):
                self.draw.line((start, end), rgba(colour, 255), self.stroke + 1)

    def draw_labels_on(self, image: Image.Image, place: Projection) -> None:
        """On the finished picture, in which `place` finds a point of the level."""
        height = self.level.size[1]
        self._labels = [
            (text, *(place(x / self.zoom, height - y / self.zoom) if x or y else (0, 0)), colour)
            for text, x, y, colour in self._labels
        ]
        self.image, self.draw = image, ImageDraw.Draw(image, "RGBA")
        self.draw_labels()
