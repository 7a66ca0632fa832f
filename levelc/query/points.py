"""Working out selections and fields at some cells or columns.

An operator gets its meaning here if position is all that it needs, in `fields` if it is
arithmetic, in `spatial` if it looks at other cells, and in `top_view` if it is about the plan.
Subclasses add what they can read: the plan, a draft, or a chunk of an endless level.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np

from levelc.algorithms import noise
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import AXES, Array, Vec
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.geometry import Geometry
from levelc.model.selection import COMPARISONS, CONNECTIVES, Op, Selection
from levelc.query.fields import field_values

# Arrays of x, y and z that broadcast. For the columns of a deep level, y is None.
Positions: TypeAlias = tuple[Any, ...]
Offsets: TypeAlias = tuple[Array, Array] | None  # Along the axes of the plan, in thousandths.

# Each takes the world's coordinates in thousandths and its node's arguments, and gives millionths.
PLAN_NOISE: dict[Op, Callable[..., Array]] = {Op.NOISE: noise.noise, Op.SIMPLEX: noise.simplex}
SOLID_NOISE: dict[Op, Callable[..., Array]] = {Op.NOISE3: noise.noise3, Op.SIMPLEX3: noise.simplex3}


class Points:
    """Results broadcast with the positions. Fields are read `moved` off them, under a `warp`."""

    origin: Vec = (0, 0, 0)  # Where the level's corner lies in the world.
    has_sides = True  # An endless level has only a top and a bottom.
    no_height_hint = "for the ground's, use `land.height` or `elevation`"

    def __init__(self, geometry: Geometry, at: Positions, moved: Offsets = None) -> None:
        self.geometry, self.at, self.moved = geometry, at, moved

    def elsewhere(self, at: Positions, moved: Offsets = None, steps: int | None = None) -> Self:
        """Other points of the same level: at most `steps` columns from these, if that is known."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, at=at, moved=moved)
        return other

    def numbers(self) -> Array:
        """A different number for each point."""
        (x, y, z), (_, height, depth) = self.at, self.geometry.size
        numbers: Array = x * depth + z if y is None else (x * height + y) * depth + z
        return numbers

    def along(self, axis: int) -> Array:
        if self.at[axis] is None:
            raise InputError(f"a column has no one `{AXES[axis]}`", hints=[self.no_height_hint])
        cells: Array = self.at[axis]
        return cells

    def place(self, axis: int) -> Array:
        """The same in thousandths, and moved."""
        place = self.along(axis) * np.int64(ONE)
        if self.moved and axis != self.geometry.column_axis:
            return np.asarray(place + self.moved[axis > 0])
        return place

    def in_world(self, axis: int) -> Array:
        return self.place(axis) + self.origin[axis] * ONE if self.origin[axis] else self.place(axis)

    def holds(self, selection: Selection) -> Array:
        op, args = selection
        if op in CONNECTIVES:
            return np.asarray(CONNECTIVES[op](*map(self.holds, args)))
        if op in COMPARISONS:
            # Plain arithmetic has only three decimals, as saved levels have always had.
            return field_values(selection, self._field, ONE if selection.is_plain else FINE)
        match op:
            case Op.EVERYWHERE | Op.NOWHERE:
                return np.array(op == Op.EVERYWHERE)
            case Op.SHIFT:
                return self._shifted(args[0], args[1:])
            case Op.SPECKLE:
                return np.asarray(Dice(args[0].encode()).below_at(ONE, self.numbers()) < args[1])
            case Op.ZONE:
                u, v = (self.at[axis] + self.origin[axis] for axis in self.geometry.plan_axes)
                return np.asarray((u >= args[0]) & (u <= args[2]) & (v >= args[1]) & (v <= args[3]))
            case Op.OWN | Op.ENEMY:
                hint = "name the team, as in `flag(team = 1)`"
                raise InputError(
                    f"only a `require` or `prefer` line, or a link, can use `{op}`", hints=[hint]
                )
        return self.read_selection(selection)

    def value(self, tree: Selection) -> Array:
        """A field, in millionths."""
        return field_values(tree, self._field, FINE)

    def read_selection(self, selection: Selection) -> Array:
        raise InputError(f"`{selection.op}` can't be worked out here")

    def read_field(self, tree: Selection) -> Array:
        raise InputError(f"`{tree.op}` can't be worked out here")

    def _field(self, tree: Selection, unit: int) -> Array:
        op, args = tree
        match op:
            case Op.AXIS:
                axis, origin, sign = args
                return np.asarray((self.place(axis) - origin * ONE) * (sign * unit // ONE))
            case Op.FLAG:
                return self._nearest().holds(args[0]) * np.int64(unit)
            case Op.WARP:
                across, along = (self.value(part) // ONE for part in args[1:])
                u, v = self.moved or (0, 0)
                return self.elsewhere(self.at, (across + u, along + v)).value(args[0])
        return self.read_field(tree)

    def noise(self, tree: Selection) -> Array:
        op, args = tree
        if op in SOLID_NOISE:
            return SOLID_NOISE[op](*map(self.in_world, range(3)), *args)
        return PLAN_NOISE[op](*map(self.in_world, self.geometry.plan_axes), *args)

    def _nearest(self) -> Self:
        """The cells that moved points lie in. Past a side, the edge carries on."""
        if not self.moved:
            return self
        at = list(self.at)
        for axis in self.geometry.plan_axes:
            cells = (self.place(axis) + ONE // 2) // ONE
            at[axis] = cells.clip(0, self.geometry.size[axis] - 1) if self.has_sides else cells
        return self.elsewhere(tuple(at))

    def _shifted(self, selection: Selection, offset: tuple[int, ...]) -> Array:
        geometry, source, inside = self.geometry, list(self.at), None
        for axis, by in enumerate(offset):
            if by and source[axis] is not None:
                source[axis] = cells = source[axis] - by
                if self.has_sides or axis == geometry.column_axis:
                    source[axis] = cells % geometry.size[axis]
                    if not geometry.wrap[axis]:
                        kept = source[axis] == cells
                        inside = kept if inside is None else inside & kept
        steps = max(map(abs, geometry.on_plan(offset)))
        found = self.elsewhere(tuple(source), None, steps).holds(selection)
        return found if inside is None else np.asarray(found & inside)
