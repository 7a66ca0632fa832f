"""A level seen from above. A selection then picks columns, and a field has a value for each.

The plan of a flat level is the level itself, indexed [x, y]. Otherwise it is indexed [x, z].
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.arrays import distances, labels, local_highest, local_mean
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import AXES, Array, Vec
from levelc.algorithms.slopes import steepness
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.selection import COMPARISONS, Selection
from levelc.query.fields import field_values
from levelc.query.position_fields import SOLID_SOURCES, SOURCES, source

if TYPE_CHECKING:
    from levelc.land.land import Land

_NO_LAND = "this level isn't built on land"
_NO_LAND_HINT = "end its `level` line with `on Countryside`, and add `use countryside`"
Positions: TypeAlias = tuple[Any, ...]  # Arrays of x, y and z that broadcast. One may be None.


class Baked:
    """A field that has been worked out for the whole plan, in millionths."""

    def __init__(self, values: Array) -> None:
        self.values = values


class Points(NamedTuple):
    """Where a field is asked for: the level's cells, and how far from each, in thousandths."""

    cells: Positions
    holds: Callable[[Selection, Positions], Array]
    moved: tuple[Array, Array] | None = None  # Along the axes of the plan.


@lru_cache(maxsize=16)
def _over_plan(corner: tuple[int, int], shape: tuple[int, int], tree: Selection) -> Array:
    u, v = (np.arange(start, start + n) * ONE for start, n in zip(corner, shape, strict=True))
    return np.broadcast_to(source(tree.op)(u[:, None], v[None], *tree.args), shape)


def needed(land: Land | None) -> Land:
    if land is None:
        raise InputError(_NO_LAND, hints=[_NO_LAND_HINT])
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
        size: Vec,
        is_flat: bool,
        land: Land | None = None,
        elevation: Array | None = None,
        footprint: Callable[[Selection], Array] | None = None,
        origin: Vec = (0, 0, 0),
    ) -> None:
        self.land, self.elevation, self._footprint = land, elevation, footprint
        self.axes = (0, 1) if is_flat else (0, 2)
        self.shape = size[0], size[self.axes[1]]
        self.origin = land.origin if land else origin
        self.corner = self.origin[0], self.origin[self.axes[1]]

    def cells_at(self, u: Array, v: Array) -> Positions:
        return (u, v, np.array(0)) if self.axes[1] == 1 else (u, None, v)

    def of(self, cells: Positions) -> tuple[Array, Array]:
        return cells[0], cells[self.axes[1]]

    def at(self, tree: Selection, u: Array, v: Array) -> Array:
        """A field in millionths, or a comparison, at some columns."""

        def holds(selection: Selection, cells: Positions) -> Array:
            return np.asarray(self.columns(selection)[self.of(cells)])

        return self.evaluate(tree, Points(self.cells_at(u, v), holds))

    def fine(self, tree: Selection) -> Array:
        """The same, at every column."""
        cells = self.cells_at(*np.ix_(*map(np.arange, self.shape)))

        def leaf(part: Selection) -> Array:
            if part.op == "flag":
                return self.columns(part.args[0]) * np.int64(FINE)
            if part.op in ("axis", "warp", *SOLID_SOURCES):
                return self.at(part, *self.of(cells))
            return self._grid(part)

        return np.broadcast_to(field_values(tree, leaf, FINE), self.shape)

    def values(self, tree: Selection) -> Array:
        """In thousandths, at every column."""
        return np.asarray(self.fine(tree) // ONE)

    def evaluate(self, tree: Selection, points: Points, unit: int = FINE) -> Array:
        return field_values(tree, partial(self._leaf, points, unit), unit)

    def _place(self, points: Points, axis: int) -> Array:
        """Along one of the level's axes, in thousandths."""
        if points.cells[axis] is None:
            hint = "for the ground's, use `land.height` or `elevation`"
            raise InputError(f"a column has no one `{AXES[axis]}`", hints=[hint])
        place: Array = points.cells[axis].astype(np.int64) * ONE
        is_moved = points.moved and axis in self.axes
        return place + points.moved[self.axes.index(axis)] if points.moved and is_moved else place

    def _leaf(self, points: Points, unit: int, tree: Selection) -> Array:
        op, args = tree
        if op == "axis":
            axis, origin, sign = args
            return np.asarray((self._place(points, axis) - origin * ONE) * (sign * unit // ONE))
        if op == "warp":
            u, v = (self.evaluate(part, points) // ONE for part in args[1:])
            before = points.moved or (0, 0)
            return self.evaluate(args[0], points._replace(moved=(u + before[0], v + before[1])))
        if op in SOLID_SOURCES or (op in SOURCES and points.moved):
            axes = range(3) if op in SOLID_SOURCES else self.axes
            return source(op)(*(self._place(points, a) + self.origin[a] * ONE for a in axes), *args)
        if op == "flag":
            cells = list(points.cells)
            for axis, length in zip(self.axes, self.shape, strict=True) if points.moved else ():
                cells[axis] = ((self._place(points, axis) + ONE // 2) // ONE).clip(0, length - 1)
            return points.holds(args[0], tuple(cells)) * np.int64(FINE)
        grid = np.broadcast_to(self._grid(tree), self.shape)
        if points.moved:
            return _between(grid, *(self._place(points, axis) for axis in self.axes))
        return np.asarray(grid[self.of(points.cells)])

    def _grid(self, tree: Selection) -> Array:
        op, args = tree
        match op:
            case "baked":
                return np.asarray(args[0].values)
            case "elevation" if self._footprint is None:
                hint = "move this `let` into a rule, after the `elevate` that it should see"
                raise InputError("outside a rule, there is no `elevation` yet", hints=[hint])
            case "elevation":
                return np.array(0) if self.elevation is None else self.elevation * np.int64(ONE)
            case "distance":
                return distances(self.columns(args[0])) * np.int64(ONE)
            case "around":
                return local_mean(self.fine(args[0]), args[1])
            case "crest":
                return local_highest(self.fine(args[0]), args[1])
            case "slope":
                return steepness(self.fine(args[0]))
            case "land":
                return self._layer(args[0]) * np.int64(ONE)
        return _over_plan(self.corner, self.shape, tree)

    def _layer(self, name: str) -> Array:
        from levelc.land.layers import LAYERS

        return LAYERS[name](needed(self.land))

    def columns(self, selection: Selection) -> Array:
        return np.broadcast_to(self._columns(*selection), self.shape)

    def _columns(self, op: str, args: tuple[Any, ...]) -> Array:
        select = self.columns
        match op:
            case "everywhere" | "nowhere":
                return np.array(op == "everywhere")
            case "and":
                return np.asarray(select(args[0]) & select(args[1]))
            case "or":
                return np.asarray(select(args[0]) | select(args[1]))
            case "not":
                return ~select(args[0])
            case "near":
                return np.asarray(distances(select(args[0])) <= args[1])
            case "land":
                return self._layer(args[0])
            case "biome":
                survey = needed(self.land).survey
                return np.asarray(
                    np.array([args[0] in n for n in survey.biome_names])[survey.biome]
                )
            case "zone":
                u, v = (
                    np.arange(n) + start for n, start in zip(self.shape, self.corner, strict=True)
                )
                return np.outer((u >= args[0]) & (u <= args[2]), (v >= args[1]) & (v <= args[3]))
            case "joined":
                pieces = labels(select(args[0]) | (seeds := select(args[1])))
                return np.isin(pieces, pieces[seeds])
            case "strays":
                pieces = labels(present := select(args[0]))
                largest = np.bincount(pieces[present], minlength=1).argmax()
                return np.asarray(present & (pieces != largest))
            case "chance":
                rolls = Dice(args[0].encode()).many_below(ONE, self.shape[0] * self.shape[1])
                return np.asarray(rolls.reshape(self.shape) < args[1])
        if op in COMPARISONS:
            return self.fine(Selection(op, args))
        if self._footprint is None:
            raise InputError("outside a rule, only fields and the land can be measured")
        return self._footprint(Selection(op, args))
