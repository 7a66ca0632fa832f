"""Overlays on a shaded map, where a cell may be less than a pixel and a region very large."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from levelc.algorithms.colours import rgba
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, Vec, coordinates
from levelc.compile import report_builder
from levelc.export.pictures.overlays import CONTESTED, REGIONS, OverlayPainter
from levelc.export.pictures.pixels import team_colour
from levelc.model.level import Level
from levelc.movement.physics import TILE

_NOMINAL = 28  # Lines and labels are as large as on a picture with this many pixels to a tile.


class ReliefPainter(OverlayPainter):
    def __init__(self, image: Image.Image, level: Level) -> None:
        super().__init__(image, level)
        self.zoom = image.width / level.size[0]
        self.side, self.stroke = _NOMINAL, 2

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return int(x * self.zoom), int((self.level.size[1] - y) * self.zoom)

    def _tint(self, at: Array, colour: str, fill: int) -> None:
        """Fills cells, given as rows of coordinates, and draws a line round them."""
        low, high = at.min(axis=0), at.max(axis=0) + 1
        cells = np.zeros((high - low)[:2], bool)
        cells[at[:, 0] - low[0], at[:, 1] - low[1]] = True
        (left, top), (right, bottom) = self._pixel(low[0], high[1]), self._pixel(high[0], low[1])
        size = max(1, right - left), max(1, bottom - top)
        mask = Image.fromarray(cells.T[::-1] * np.uint8(255)).resize(size, Image.Resampling.BOX)
        inside = np.pad(np.asarray(mask) > 0, 1 + self.stroke)
        near = inside.copy()
        for _ in range(self.stroke):
            near[1:-1, 1:-1] |= near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
        alpha = np.where(inside, np.uint8(fill), near * np.uint8(255))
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
        names = list(dict.fromkeys(region.name for region in self.level.regions))
        for name, cells, _, _ in self.level.regions:
            colour = REGIONS[names.index(name) % len(REGIONS)]
            self._outline(coordinates(cells, self.level.size), colour, 28, name, once=True)

    def territory(self) -> None:
        if not self.level.spawns:
            return
        places = self.world.ways.graph.cells
        first, times = report_builder.first_teams(
            self.world, self.level.requirements, places.tolist()
        )
        reached = times.min(axis=0) < NEVER
        for team in np.unique(first[reached]).tolist():
            colour = CONTESTED if team < 0 else team_colour(self.level.setting, team)
            self._tint(coordinates(places[reached & (first == team)], self.level.size), colour, 80)

    def _trace(self, path: list[tuple[int, int]], colour: str, dotted: bool) -> None:
        width, height, _ = self.level.size
        points = [self._pixel(x / TILE % width, (y / TILE + 1 / 3) % height) for x, y in path]
        run = 0
        for start, end in pairwise(points):
            length = max(abs(start[0] - end[0]), abs(start[1] - end[1]))
            run += length
            if length <= self.zoom + 1 and not (dotted and run // 6 % 2):
                self.draw.line((start, end), rgba(colour, 255), self.stroke + 1)

    def draw_labels_on(
        self, image: Image.Image, place: Callable[[float, float], tuple[int, int]]
    ) -> None:
        """On the finished picture, in which `place` finds a point of the level."""
        height = self.level.size[1]
        self._labels = [
            (text, *(place(x / self.zoom, height - y / self.zoom) if x or y else (0, 0)), colour)
            for text, x, y, colour in self._labels
        ]
        self.image, self.draw = image, ImageDraw.Draw(image, "RGBA")
        self.draw_labels()
