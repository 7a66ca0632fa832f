"""Working out selections and fields at any cells of an endless level.

Cells are given as u and v on the plan, and a height h. A flat level has one cell to a column.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.slopes import length
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.language.world_fields import DRAFTED, OF_CELLS, OF_PLAN, Shared, is_pure
from levelc.model.selection import COMPARISONS, Selection
from levelc.model.site import Area
from levelc.query.fields import field_values
from levelc.query.position_fields import SOLID_SOURCES, source

FAR = 1 << 40
_AROUND = ((-1, 0), (1, 0), (0, -1), (0, 1))
_GROUND_LEVEL = np.zeros(1, np.int64)


class Draft(Protocol):
    height: int

    def has(self, tiles: Selection, u: Array, h: Array, v: Array) -> Array: ...


def rolls(dice: Dice, count: int, u: Array, h: Array, v: Array) -> Array:
    """A number below `count` for each cell, which depends on its place in the world alone."""
    return dice.below_at(count, np.atleast_1d((u << 38) + (v << 12) + h))


class Window:
    """Keeps the fields of the plan over an area and a margin round it."""

    def __init__(self, area: Area, margin: int, is_flat: bool, draft: Draft | None = None) -> None:
        self._area, self._margin, self.is_flat, self.draft = area, margin, is_flat, draft
        self._planes: dict[Shared, Array] = {}
        self._columns: dict[int, Places] = {}

    def margin(self, field: Shared) -> int:
        """One more for those that a slope may be taken of."""
        return self._margin + (not field.has_slope)

    def plane(self, field: Shared, u: Array, v: Array) -> Array:
        area, margin = self._area, self.margin(field)
        if margin not in self._columns:
            across = np.arange(area.x0 - margin, area.x1 + margin + 1)[:, None]
            along = np.arange(area.z0 - margin, area.z1 + margin + 1)[None]
            self._columns[margin] = Places(self, across, None, along, margin)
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


class Places:
    """Cells, as arrays that broadcast, at most `reach` outside the window's area.

    With no `h` they are columns. `moved` is how far off them to look, in thousandths.
    """

    def __init__(
        self,
        window: Window,
        u: Array,
        h: Array | None,
        v: Array,
        reach: int = 0,
        moved: tuple[Array, Array] | None = None,
    ) -> None:
        self.window, self.u, self.v, self.reach, self.moved = window, u, v, reach, moved
        self.h = _GROUND_LEVEL if window.is_flat else h
        self._known: dict[Shared, Array] = {}

    def _height(self) -> Array:
        if self.h is None:
            hint = "here a field may depend on `x` and `z` only"
            raise InputError("a column has no one `y`", hints=[hint])
        return self.h

    def _along(self, axis: int) -> Array:
        """Along one of the level's axes, in thousandths."""
        if axis == (2 if self.window.is_flat else 1):
            return self._height() * ONE
        place = (self.v if axis else self.u) * ONE
        return place + self.moved[axis > 0] if self.moved else place

    def value(self, tree: Selection) -> Array:
        """In millionths."""
        return field_values(tree, self._leaf, FINE)

    def _leaf(self, tree: Selection) -> Array:
        op, args = tree
        if op in (OF_PLAN, OF_CELLS):
            return self._shared(args[0], op == OF_PLAN)
        if op == "axis":
            return np.asarray((self._along(args[0]) - args[1] * ONE) * (args[2] * ONE))
        if op == "flag":
            return self._nearest().holds(args[0]) * np.int64(FINE)
        if op == "warp":
            return self._off(*(self.value(part) // ONE for part in args[1:])).value(args[0])
        if op == "slope":
            west, east, north, south = (self._step(*way).value(args[0]) for way in _AROUND)
            return length(east - west, south - north) // 2
        axes = range(3) if op in SOLID_SOURCES else (0, 1 if self.window.is_flat else 2)
        return source(op)(*map(self._along, axes), *args)

    def _shared(self, field: Shared, is_of_plan: bool) -> Array:
        if field not in self._known:
            is_kept = is_of_plan and not self.moved and self.reach <= self.window.margin(field)
            self._known[field] = (
                self.window.plane(field, self.u, self.v) if is_kept else self.value(field.tree)
            )
        return self._known[field]

    def _step(self, u: int, v: int) -> Places:
        return Places(self.window, self.u + u, self.h, self.v + v, self.reach + 1, self.moved)

    def _off(self, across: Array, along: Array) -> Places:
        u, v = self.moved or (0, 0)
        return Places(self.window, self.u, self.h, self.v, FAR, (across + u, along + v))

    def _nearest(self) -> Places:
        if not self.moved:
            return self
        u, v = ((by + ONE // 2) // ONE for by in self.moved)
        return Places(self.window, self.u + u, self.h, self.v + v, FAR)

    def holds(self, selection: Selection) -> Array:
        op, args = selection
        if op in COMPARISONS:
            return self.value(selection)
        draft = self.window.draft
        if op in DRAFTED:
            assert draft
            return draft.has(selection, self.u, self._height(), self.v)
        match op:
            case "and":
                first = self.holds(args[0])
                return np.asarray(first & self.holds(args[1])) if first.any() else first
            case "or":
                return np.asarray(self.holds(args[0]) | self.holds(args[1]))
            case "not":
                return ~self.holds(args[0])
            case "chance":
                h = _GROUND_LEVEL if self.h is None else self.h
                return np.asarray(rolls(Dice(args[0].encode()), ONE, self.u, h, self.v) < args[1])
            case "zone":
                u, v = self.u, self.v
                return np.asarray((u >= args[0]) & (u <= args[2]) & (v >= args[1]) & (v <= args[3]))
            case "shift":
                x, y, z = args[1:]
                return self._shifted(args[0], *((x, z, y) if self.window.is_flat else (x, y, z)))
            case "under":
                return self._under(args[0])
        return np.array(op == "everywhere")

    def _shifted(self, selection: Selection, u: int, h: int, v: int) -> Array:
        heights = None if self.h is None else self.h - h
        reach = self.reach + max(abs(u), abs(v))
        found = Places(self.window, self.u - u, heights, self.v - v, reach).holds(selection)
        if heights is None or not self.window.draft or is_pure(selection):
            return found
        return np.asarray(found & (heights >= 0) & (heights < self.window.draft.height))

    def _under(self, selection: Selection) -> Array:
        assert self.window.draft
        u, v = np.broadcast_arrays(self.u, self.v)
        h = np.arange(self.window.draft.height)
        found = Places(self.window, u[..., None], h, v[..., None], self.reach).holds(selection)
        return np.asarray(self._height() < np.where(found, h, -FAR).max(axis=-1))


def _for_features(is_solid: bool) -> Callable[..., Array]:
    def read(*arguments: Array | Shared) -> Array:
        *along, field = arguments
        assert isinstance(field, Shared)
        (u, across), (v, down) = (np.divmod(np.asarray(a), ONE) for a in (along[0], along[-1]))
        h = np.asarray(along[1]) // ONE if is_solid else None
        moved = (across, down) if across.any() or down.any() else None
        window = Window(Area(0, 0, 0, 0), 0, field.is_flat)
        return Places(window, u, h, v, FAR, moved).value(field.tree)

    return read


# A feature's own plan reads the fields of the world as it does any other source.
world, solid_world = _for_features(False), _for_features(True)
