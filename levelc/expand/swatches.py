"""Blocks and images as arrays of labels, and writing such an array into a scope.

An array is [u, v, layer]: x and y for a flat drawing, or x, z and y for one with depth.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.colours import rgba
from levelc.algorithms.grid import Array, vec
from levelc.algorithms.quilting.pinned_cells import UNDRAWN
from levelc.algorithms.quilting.quilts import Drawn
from levelc.base.errors import InputError
from levelc.expand.call import Call
from levelc.expand.operations.writes import AIR_TILE
from levelc.expand.scope import OUTSIDE
from levelc.language import values as v
from levelc.language.drawings import VARIANT_AXES, Shape
from levelc.language.values import Value
from levelc.model.directions import turned_selection
from levelc.model.selection import SPAWN, Op, Selection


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
                if write.op != Op.ENTITY:
                    writes.append(write)
                else:  # An entity goes first, as it clears its cell.
                    is_kept = spawns or not setting.is_a(write.args[0], SPAWN)
                    writes[:0] = [AIR_TILE, write][: 1 + is_kept]
        labels = np.zeros((shape.width, shape.height, shape.depth or 1), np.int32)
        for at, writes in cells.items():
            labels[at] = self._label(writes)
        return labels.swapaxes(1, 2) if self.has_depth else labels

    def turned(self, labels: Array, how: str) -> Array:
        """Each stays where it is, but what it writes is turned as a drawing's variant is."""
        setting, known, table = (
            self.call.canvas.setting,
            list(self._labels),
            np.arange(len(self._labels), dtype=labels.dtype),
        )
        for label in () if self.has_depth else np.unique(labels).tolist():
            table[label] = self._label(
                [turned_selection(setting, w, VARIANT_AXES[how]) for w in known[label]]
            )
        return np.asarray(table[labels])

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
            labels[apart < least] = self._label([Selection(Op.TILE, (name,))])
            least = np.minimum(least, apart)
        return labels[..., None]

    def drawn(self, layers: int, margin: int = 0) -> Array:
        """The tiles that the level's map has drawn in the face and a margin, for each copy."""
        canvas, (width, height) = self.call.canvas, self.shape
        size = (width + 2 * margin, height + 2 * margin, layers)
        if not canvas.locks or canvas.locks.drawn is None:
            return np.full((1, *size), UNDRAWN, np.int32)
        order = (0, 2, 1) if self.has_depth else (0, 1, 2)
        corner = vec((-margin, -margin, 0)[axis] for axis in order)
        box = self.call.scope.box(corner, vec(size[axis] for axis in order))
        cells = np.array([canvas.numbers(copy).transpose(order) for copy in box.copies()])
        return np.where(canvas.locks.drawn[cells], canvas.tiles.drafted(cells), UNDRAWN)

    def suits(self) -> Array:
        """Whether each label goes with each drawn tile.

        A tile that no label writes goes with those that have its traits, or failing that with all.
        """
        setting = self.call.canvas.setting
        table = np.zeros((len(self._labels), len(setting.tiles)), bool)
        for writes, label in self._labels.items():
            paints = [value for value in writes if value.op != Op.ENTITY][-1:]
            for _, tile in v.shares(paints[0]) if paints else ():
                if tile.args[0] in setting.tile_numbers:
                    table[label, setting.tile_numbers[tile.args[0]]] = True
        traits = [tile.traits for tile in setting.tiles]
        written: Array = np.asarray(table.any(axis=0))
        for number in np.flatnonzero(~written).tolist():
            same = np.array([own == traits[number] for own in traits])
            alike = table[:, written & same].any(axis=1)
            table[:, number] = alike if alike.any() else True
        table[0] = True
        return table

    def drawn_labels(self, layers: int) -> Drawn | None:
        if not (is_drawn := (tiles := self.drawn(layers).max(axis=0)) != UNDRAWN).any():
            return None
        suits = self.suits()
        # The plainest label that suits each tile: one with no entity, and not the empty one.
        order = np.argsort([len(writes) or 99 for writes in self._labels], kind="stable")
        return Drawn(order[suits[order].argmax(axis=0)][tiles], is_drawn.all(axis=2))

    def drawn_colours(self) -> Drawn | None:
        if ((tiles := self.drawn(1).max(axis=0)[..., 0]) == UNDRAWN).all():
            return None
        looks = [tile.look.get("color") for tile in self.call.canvas.setting.tiles]
        colours = np.array([rgba(look)[:3] if look else (0, 0, 0) for look in looks], np.uint8)
        return Drawn(colours[tiles], (tiles != UNDRAWN) & np.array([*map(bool, looks)])[tiles])

    def without_entities(self, label: int) -> int:
        return self._label([value for value in [*self._labels][label] if value.op != Op.ENTITY])

    def write(self, labels: Array, at: tuple[int, int] | None = None) -> None:
        """Over the whole face or, if flat, from a position in it."""
        call, scope = self.call, self.call.scope
        if at:
            scope = scope.part((*at, 0), (len(labels), labels.shape[1], scope.size[2]))
            labels = labels[: scope.size[0], : scope.size[1]]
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
