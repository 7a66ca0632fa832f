"""Working out selections and fields at any cells of an endless level.

Cells are given as u and v on the plan, and a height h. A flat level has one cell to a column.
"""

from __future__ import annotations

from typing import Protocol, Self

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.slopes import length
from levelc.base.dice import Dice
from levelc.model.geometry import Geometry
from levelc.model.selection import OF_TILES, Op, Selection
from levelc.model.site import Area
from levelc.query.points import Offsets, Points, Positions
from levelc.query.world_fields import WorldField

FAR = 1 << 40
_AROUND = ((-1, 0), (1, 0), (0, -1), (0, 1))
_GROUND_LEVEL = np.zeros(1, np.int64)


class Draft(Protocol):
    def has(self, tiles: Selection, u: Array, h: Array, v: Array) -> Array: ...


def _cell_numbers(u: Array, h: Array, v: Array) -> Array:
    return np.atleast_1d((u << 38) + (v << 12) + h)


def rolls(dice: Dice, count: int, u: Array, h: Array, v: Array) -> Array:
    """A number below `count` for each cell, which depends on its place in the world alone."""
    return dice.below_at(count, _cell_numbers(u, h, v))


class Window:
    """Keeps the fields of the plan over an area and a margin round it."""

    def __init__(
        self, area: Area, margin: int, geometry: Geometry, draft: Draft | None = None
    ) -> None:
        self._area, self._margin, self.geometry, self.draft = area, margin, geometry, draft
        self._planes: dict[WorldField, Array] = {}
        self._columns: dict[int, WorldPoints] = {}

    def margin(self, field: WorldField) -> int:
        """One more for those that a slope may be taken of."""
        return self._margin + (not field.has_slope)

    def plane(self, field: WorldField, u: Array, v: Array) -> Array:
        area, margin = self._area, self.margin(field)
        if margin not in self._columns:
            across = np.arange(area.x0 - margin, area.x1 + margin + 1)[:, None]
            along = np.arange(area.z0 - margin, area.z1 + margin + 1)[None]
            self._columns[margin] = WorldPoints(self, across, None, along, margin)
        columns = self._columns[margin]
        if field not in self._planes:
            values, shape = columns.value(field.tree), (columns.u.size, columns.v.size)
            self._planes[field] = (
                values if values.shape == shape else np.broadcast_to(values, shape)
            )
        if u is columns.u and v is columns.v:
            return self._planes[field]
        found: Array = self._planes[field][u - (area.x0 - margin), v - (area.z0 - margin)]
        return found


class WorldPoints(Points):
    """Cells at most `reach` outside the window's area. With no `h` they are columns."""

    has_sides = False
    no_height_hint = "here a field may depend on `x` and `z` only"

    def __init__(
        self,
        window: Window,
        u: Array,
        h: Array | None,
        v: Array,
        reach: int = 0,
        moved: Offsets = None,
    ) -> None:
        geometry = window.geometry
        super().__init__(geometry, (u, v, _GROUND_LEVEL) if geometry.is_flat else (u, h, v), moved)
        self.window, self.u, self.h, self.v, self.reach = window, u, h, v, reach
        self._known: dict[WorldField, Array] = {}

    @classmethod
    def anywhere(
        cls, geometry: Geometry, u: Array, h: Array | None, v: Array, moved: Offsets = None
    ) -> Self:
        """With no area whose fields are kept, and no tiles to read."""
        return cls(Window(Area(0, 0, 0, 0), 0, geometry), u, h, v, FAR, moved)

    def elsewhere(self, at: Positions, moved: Offsets = None, steps: int | None = None) -> Self:
        (u, v), h = self.geometry.on_plan(at), at[self.geometry.column_axis]
        return type(self)(self.window, u, h, v, FAR if steps is None else self.reach + steps, moved)

    def numbers(self) -> Array:
        h = self.at[self.geometry.column_axis]
        return _cell_numbers(self.u, _GROUND_LEVEL if h is None else h, self.v)

    def holds(self, selection: Selection) -> Array:
        op, args = selection
        if op == Op.AND:  # In most chunks, one side holds nowhere.
            first = self.holds(args[0])
            return np.asarray(first & self.holds(args[1])) if first.any() else first
        return super().holds(selection)

    def read_selection(self, selection: Selection) -> Array:
        assert self.window.draft
        h = self.along(self.geometry.column_axis)
        if selection.op in OF_TILES:
            return self.window.draft.has(selection, self.u, h, self.v)
        assert selection.op == Op.UNDER
        u, v = np.broadcast_arrays(self.u, self.v)
        heights = np.arange(self.geometry.size[1])
        columns = WorldPoints(self.window, u[..., None], heights, v[..., None], self.reach)
        tops = np.where(columns.holds(selection.args[0]), heights, -FAR).max(axis=-1)
        return np.asarray(h < tops)

    def read_field(self, tree: Selection) -> Array:
        op, args = tree
        if op == Op.WORLD:
            if args[0] not in self._known:
                self._known[args[0]] = self._named(args[0])
            return self._known[args[0]]
        if op == Op.SLOPE:
            west, east, north, south = (self._step(*way).value(args[0]) for way in _AROUND)
            return length(east - west, south - north) // 2
        return self.noise(tree)

    def _named(self, field: WorldField) -> Array:
        if field.is_of_plan and not self.moved and self.reach <= self.window.margin(field):
            return self.window.plane(field, self.u, self.v)
        if field.is_of_plan and self.h is not None:
            columns = WorldPoints(self.window, self.u, None, self.v, self.reach, self.moved)
            return columns.value(field.tree)
        return self.value(field.tree)

    def _step(self, u: int, v: int) -> WorldPoints:
        return WorldPoints(self.window, self.u + u, self.h, self.v + v, self.reach + 1, self.moved)
