"""A level seen from above. A selection then picks columns, and a field has a value for each.

The plan of a flat level is the level itself, indexed [x, y]. Otherwise it is indexed [x, z].
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from levelc.algorithms.arrays import FAR, distances, labels, local_highest, local_mean, within_disc
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, Vec
from levelc.algorithms.slopes import steepness
from levelc.base.errors import InputError
from levelc.model.geometry import Geometry
from levelc.model.selection import Op, Selection
from levelc.query.points import PLAN_NOISE, SOLID_NOISE, Points, Positions
from levelc.query.spatial import on_mask
from levelc.query.world_points import WorldPoints

if TYPE_CHECKING:
    from levelc.land.land import Land

OF_COLUMNS = {Op.LAND, Op.BIOME, Op.ZONE, Op.JOINED}  # Selections that take whole columns.
_SMALL_RADIUS = 16 * ONE
Window: TypeAlias = tuple[slice, slice]
WHOLE: Window = (slice(None), slice(None))


@lru_cache(maxsize=16)
def _over_plan(corner: tuple[int, int], shape: tuple[int, int], tree: Selection) -> Array:
    """A field that depends on position alone."""
    u, v = np.ix_(*(np.arange(start, start + n) for start, n in zip(corner, shape, strict=True)))
    if tree.op == Op.WORLD:
        return WorldPoints.anywhere(tree.args[0].geometry, u, None, v).value(tree)
    return PLAN_NOISE[tree.op](u * ONE, v * ONE, *tree.args)


def needed(land: Land | None) -> Land:
    if land is None:
        hint = "end its `level` line with `on Countryside`, and add `use countryside`"
        raise InputError("this level isn't built on land", hints=[hint])
    return land


def _between(grid: Array, u: Array, v: Array) -> Array:
    """A grid's values at places given in thousandths. Past its edge, the edge carries on."""
    (u, right), (v, down) = (
        np.divmod(along.clip(0, (n - 1) * ONE), ONE)
        for along, n in zip((u, v), grid.shape, strict=True)
    )
    wider = np.pad(grid, (0, 1), mode="edge")
    near, far = (wider[u, v + n] * (ONE - right) + wider[u + 1, v + n] * right for n in (0, 1))
    return np.asarray((near // ONE * (ONE - down) + far // ONE * down) // ONE)


class TopView:
    """`footprint` gives the columns with any cell of a selection that is about what was built."""

    def __init__(
        self,
        geometry: Geometry,
        land: Land | None = None,
        elevation: Array | None = None,
        footprint: Callable[[Selection], Array] | None = None,
        origin: Vec = (0, 0, 0),
    ) -> None:
        self.geometry, self.shape = geometry, geometry.plan_size
        self.land, self.elevation, self._footprint = land, elevation, footprint
        self.origin = land.origin if land else origin
        self.corner = geometry.on_plan(self.origin)
        self._windows: dict[int, tuple[Array, Array, Window]] = {}  # By the id of their u.

    def _columns_at(self, u: Array, v: Array) -> _Columns:
        return _Columns(self, (u, v, np.array(0)) if self.geometry.is_flat else (u, None, v))

    def _every_column(self) -> _Columns:
        return self.within(WHOLE)

    def within(self, window: Window) -> _Columns:
        """The columns of a rectangle, which are quicker to look up than any others."""
        u, v = np.ix_(*(np.arange(*s.indices(n)) for s, n in zip(window, self.shape, strict=True)))
        self._windows[id(u)] = u, v, window
        return self._columns_at(u, v)

    def lookup(self, grid: Array, at: Positions) -> Array:
        """What an array over the plan has at some positions."""
        (u, v), grid = self.geometry.on_plan(at), np.broadcast_to(grid, self.shape)
        known = self._windows.get(id(u))
        return np.asarray(grid[known[2]] if known and known[1] is v else grid[u, v])

    def at(self, tree: Selection, u: Array, v: Array) -> Array:
        """A field in millionths, at some columns."""
        return self._columns_at(u, v).value(tree)

    def fine(self, tree: Selection) -> Array:
        """The same, at every column."""
        return np.broadcast_to(self._every_column().value(tree), self.shape)

    def values(self, tree: Selection) -> Array:
        """In thousandths, at every column."""
        return np.asarray(self.fine(tree) // ONE)

    def columns(self, selection: Selection) -> Array:
        return np.broadcast_to(self._every_column().holds(selection), self.shape)

    def read_thousandths(self, tree: Selection) -> Array:
        """A layer of the land, or a distance."""
        if tree.op == Op.LAND:
            return self._layer(tree.args[0])
        return distances(self.columns(tree.args[0]), self.geometry.plan_wrap)

    def read_field(self, tree: Selection) -> Array:
        """A field that is worked out for the whole plan at once."""
        (op, args), wrap = tree, self.geometry.plan_wrap
        match op:
            case Op.LAND | Op.DISTANCE:
                return self.read_thousandths(tree) * np.int64(ONE)
            case Op.BAKED:
                return np.asarray(args[0].values)
            case Op.ELEVATION if self._footprint is None:
                hint = "move this `let` into a rule, after the `elevate` that it should see"
                raise InputError("outside a rule, there is no `elevation` yet", hints=[hint])
            case Op.ELEVATION:
                return np.array(0) if self.elevation is None else self.elevation * np.int64(ONE)
            case Op.AROUND:
                return local_mean(self.fine(args[0]), args[1], wrap)
            case Op.CREST:
                return local_highest(self.fine(args[0]), args[1], wrap)
            case Op.SLOPE:
                return steepness(self.fine(args[0]))
        return _over_plan(self.corner, self.shape, tree)

    def read_selection(self, selection: Selection) -> Array:
        """The same for a selection."""
        (op, args), wrap = selection, self.geometry.plan_wrap
        match op:
            case Op.LAND:
                return self._layer(args[0])
            case Op.NEAR if args[1] <= _SMALL_RADIUS and not any(wrap):
                return within_disc(self.columns(args[0]), args[1] ** 2 // ONE**2)
            case Op.NEAR if args[1] < FAR * ONE:
                # Distances are remembered, and cost no more for a large radius. They round down.
                farthest = math.isqrt(args[1] ** 2 // ONE**2 * ONE**2)
                return np.asarray(distances(self.columns(args[0]), wrap) <= farthest)
            case Op.NEAR | Op.STRAYS:  # The plan is taken for a flat level.
                cells = self.columns(args[0])[..., None]
                return on_mask(op, cells, (*wrap, False), *args[1:])[..., 0]
            case Op.BIOME:
                survey = needed(self.land).survey
                return np.asarray(
                    np.array([args[0] in n for n in survey.biome_names])[survey.biome]
                )
            case Op.JOINED:
                pieces = labels(self.columns(args[0]) | (seeds := self.columns(args[1])), wrap=wrap)
                return np.isin(pieces, pieces[seeds])
        if self._footprint is None:
            raise InputError("outside a rule, only fields and the land can be measured")
        return self._footprint(selection)

    def _layer(self, name: str) -> Array:
        from levelc.land.layers import LAYERS

        known = (land := needed(self.land)).layers
        if name not in known:
            known[name] = LAYERS[name](land)
        return known[name]


class PlanPoints(Points):
    """Cells or columns that can read the plan."""

    def __init__(self, plan: TopView, at: Positions) -> None:
        super().__init__(plan.geometry, at)
        self.plan, self.origin = plan, plan.origin

    def read_selection(self, selection: Selection) -> Array:
        return self.plan.lookup(self.plan.read_selection(selection), self.at)

    def read_field(self, tree: Selection) -> Array:
        op, args = tree
        if op in SOLID_NOISE or (op in PLAN_NOISE and self.moved):
            return self.noise(tree)
        if op == Op.WORLD and (self.moved or not args[0].is_of_plan):
            # A feature reads the fields of the endless level that it stands in.
            u, v = (self.at[axis] + self.origin[axis] for axis in self.geometry.plan_axes)
            has_height = self.at[1] is not None or args[0].varies_with_height
            h = self.along(1) + self.origin[1] if has_height else None
            return WorldPoints.anywhere(args[0].geometry, u, h, v, self.moved).value(tree)
        if op in (Op.LAND, Op.DISTANCE) and not self.moved:
            return self.plan.lookup(self.plan.read_thousandths(tree), self.at) * np.int64(ONE)
        grid = self.plan.read_field(tree)
        if not self.moved:
            return self.plan.lookup(grid, self.at)
        places = map(self.place, self.geometry.plan_axes)
        return _between(np.broadcast_to(grid, self.plan.shape), *places)


class _Columns(PlanPoints):
    def holds(self, selection: Selection) -> Array:
        if selection.op == Op.SHIFT:  # It moves cells, and a column counts if it then has any.
            return self.read_selection(selection)
        return super().holds(selection)
