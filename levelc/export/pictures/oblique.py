"""A map draped over its heights, and seen from a corner as a block cut from the land."""

from __future__ import annotations

import numpy as np
from PIL import Image

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array
from levelc.export.pictures.cameras import CORNERS
from levelc.export.pictures.paper import PAPER

_TILT, _RISE = 0.55, 1.18  # Pixels up the picture for a step away, and for a step up.
_SIDES = ((112, 92, 76), (74, 61, 56))
_FINER = 2  # Rows are drawn this much finer, then averaged.
_STRIP = 64  # Columns drawn at once, to bound memory.


class Oblique:
    """`surface` is [row, column], and its heights are in its own cells."""

    def __init__(self, surface: Array, view: str, width: int) -> None:
        surface = surface - surface.min()
        self.surface, self.signs, self.width = surface, CORNERS[view], width
        rows, columns = surface.shape
        self.hand = self.signs[0] * self.signs[1]  # 1 if the rows run off to the left, or else -1.
        self.left = surface.shape[self.hand > 0]  # The length of the left side.
        self.margin = width // 50
        self.zoom = (width - 2 * self.margin) / (rows + columns)
        self.base = (rows + columns) / 80
        away = np.add.outer(*self._from_corner(np.arange(columns), np.arange(rows))[::-1])
        top = float(((away + 2) * _TILT + (surface + self.base) * _RISE).max())
        self.height = int(top * self.zoom) + 3 * self.margin + 1

    def _from_corner(self, column: Array, row: Array) -> tuple[Array, Array]:
        """How far from the viewer's corner, along each side. It is its own inverse."""
        rows, columns = self.surface.shape
        east, south = self.signs
        return columns - column if east > 0 else column, rows - row if south > 0 else row

    def _heights(self, column: Array, row: Array) -> Array:
        rows, columns = self.surface.shape
        x, y = (column - 0.5).clip(0, columns - 1), (row - 0.5).clip(0, rows - 1)
        left, top = x.astype(np.intp), y.astype(np.intp)
        right, bottom = np.minimum(left + 1, columns - 1), np.minimum(top + 1, rows - 1)
        near, far = (
            self.surface[line, left] * (1 - x + left) + self.surface[line, right] * (x - left)
            for line in (top, bottom)
        )
        return np.asarray(near + (far - near) * (y - top) + self.base)

    def place(self, column: float, row: float) -> tuple[int, int]:
        """The pixel that shows a point of the map."""
        at = np.array([column]), np.array([row])
        (a,), (b,) = self._from_corner(*at)
        x, y = self.left + (b - a) * self.hand, (a + b) * _TILT + self._heights(*at)[0] * _RISE
        return self.margin + int(x * self.zoom), self.height - self.margin - int(y * self.zoom)

    def draped(self, image: Image.Image) -> Image.Image:
        paints = np.concatenate([np.asarray(image).reshape(-1, 3), [*_SIDES, rgba(PAPER)[:3]]])
        paints, found = paints.astype(np.uint8), Image.new("RGB", (self.width, self.height), PAPER)
        inner = self.width - 2 * self.margin
        for start in range(0, inner, _STRIP):
            pixels = self._strip(np.arange(start, min(inner, start + _STRIP)), image.size)
            strip = Image.fromarray(paints.take(pixels.T[::-1], axis=0))
            found.paste(strip.reduce((1, _FINER)), (self.margin + start, 0))
        return found

    def _strip(self, xs: Array, size: tuple[int, int]) -> Array:
        """For some columns of the picture, from the bottom up, which pixel of the map shows."""
        rows, columns = self.surface.shape
        across = ((xs[:, None] + 0.5) / self.zoom - self.left) * self.hand
        near, far = abs(across), np.minimum(2 * columns + across, 2 * rows - across)
        away = near + (far - near) * np.linspace(0, 1, 2 + int((far - near).max() * self.zoom))
        column, row = self._from_corner((away - across) / 2, (away + across) / 2)
        x, y = (
            (along * (pixels / cells)).astype(np.intp).clip(0, pixels - 1)
            for along, pixels, cells in zip((column, row), size, (columns, rows), strict=True)
        )
        count, total = size[0] * size[1], (self.height - self.margin) * _FINER
        paper = np.full_like(x[:, :1], count + 2)
        side = count + (across * self.hand > 0)
        shown = np.hstack([paper, side, (y * size[0] + x)[:, 1:], paper])
        tops = np.hstack([near * _TILT, away * _TILT + self._heights(column, row) * _RISE])
        # Each sample shows from the highest thing in front of it up to its own top.
        tops = np.maximum.accumulate((tops * self.zoom * _FINER).astype(np.intp), axis=1)
        lengths = np.diff(np.minimum(tops, total), axis=1, prepend=0, append=total)
        return np.repeat(shown.ravel(), lengths.ravel()).reshape(len(xs), total)
