"""Blocks and images as arrays of labels, and writing such an array into a scope.

An array is [u, v, layer]: x and y for a flat drawing, or x, z and y for one with depth.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.errors import InputError
from levelc.expand.call import Call
from levelc.expand.operations.writes import AIR_TILE
from levelc.expand.scope import OUTSIDE
from levelc.language import values as v
from levelc.language.drawings import Shape
from levelc.language.values import Value
from levelc.level.grid import Array
from levelc.level.selection import SPAWN, Selection
from levelc.pictures.pixels import rgba


class Swatches:
    """Numbers each thing that a cell can hold, and writes them. 0 leaves a cell as it is."""

    def __init__(self, call: Call, has_depth: bool) -> None:
        self.call, self.has_depth = call, has_depth
        self._labels: dict[tuple[Selection, ...], int] = {(): 0}

    @property
    def shape(self) -> tuple[int, int]:
        """Of the face of the scope that is covered."""
        return self.call.scope.size[0], self.call.scope.size[2 if self.has_depth else 1]

    def _label(self, writes: Sequence[Selection]) -> int:
        return self._labels.setdefault(tuple(writes), len(self._labels))

    def of_shape(self, shape: Shape, spawns: bool = True) -> Array:
        setting, cells = self.call.canvas.setting, dict[tuple[int, int, int], list[Selection]]()
        for x, y, _, write, z in shape.marks:
            if write:
                writes = cells.setdefault((x, y, z), [])
                if write.op != "entity":
                    writes.append(write)
                else:  # An entity goes first, as it clears its cell.
                    is_kept = spawns or not setting.is_a(write.args[0], SPAWN)
                    writes[:0] = [AIR_TILE, write][: 1 + is_kept]
        labels = np.zeros((shape.width, shape.height, shape.depth or 1), np.int32)
        for at, writes in cells.items():
            labels[at] = self._label(writes)
        return labels.swapaxes(1, 2) if self.has_depth else labels

    def of_colours(self, colours: Array, tiles: Value) -> Array:
        """Each pixel becomes the tile whose `color` is nearest."""
        setting = self.call.canvas.setting
        known = {tile.name: tile.look["color"] for tile in setting.tiles if "color" in tile.look}
        for tile in () if tiles is None else v.items(tiles):
            if not v.is_paint(tile) or tile.args[0] not in known:
                raise v.mismatch("a tile that has a `color`", tile)
        names = list(known) if tiles is None else [tile.args[0] for tile in v.items(tiles)]
        if not names:
            hint = 'declare some, such as: tile grass { color = "#60a040" }'
            raise InputError("no tile has a `color` to match the image's", hints=[hint])
        labels, least = np.zeros(colours.shape[:2], np.int32), np.full(colours.shape[:2], 1 << 30)
        for name in names:
            apart = ((colours - np.array(rgba(known[name])[:3])) ** 2).sum(axis=2)
            labels[apart < least] = self._label([Selection("tile", (name,))])
            least = np.minimum(least, apart)
        return labels[..., None]

    def write(self, labels: Array) -> None:
        call, scope = self.call, self.call.scope
        numbers = np.where(scope.included, call.canvas.numbers(scope), OUTSIDE)
        if self.has_depth:
            if labels.shape[2] > scope.size[1]:
                raise InputError(f"this is {labels.shape[2]} tall, and its scope {scope.size[1]}")
            labels, numbers = labels.swapaxes(1, 2), numbers[:, : labels.shape[2]]
        labels = np.where(numbers == OUTSIDE, 0, labels)
        for writes, label in self._labels.items():
            if writes and len(cells := numbers[labels == label]):
                for value in writes:
                    call.frame.write(cells, value)
