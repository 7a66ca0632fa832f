"""Reading the draft at just the cells asked about, so that the cost doesn't grow with the level."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE
from levelc.base.dice import Dice
from levelc.model.level import Region
from levelc.model.selection import COMPARISONS, OF_COLUMNS, Selection
from levelc.model.terrain import Terrain
from levelc.query.light import darkness
from levelc.query.top_view import Points, Positions, TopView
from levelc.query.world import World

if TYPE_CHECKING:
    from levelc.expand.canvas import Canvas

_BRIGHTEST = 15


class Probe:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas, self.size = canvas, canvas.size
        self.plan = TopView(
            self.size,
            canvas.geometry.is_flat,
            canvas.land,
            canvas.elevation,
            self._footprint,
            canvas.origin,
        )

    def _numbers(self, at: Positions) -> Array:
        numbers: Array = (at[0] * self.size[1] + at[1]) * self.size[2] + at[2]
        return numbers

    def holds(self, selection: Selection, at: Positions) -> Array:
        """The result broadcasts with the positions."""
        canvas, (op, args) = self.canvas, selection
        if op in ("everywhere", "nowhere"):
            return np.array(op == "everywhere")
        if (tiles := canvas.setting.tiles_selected(selection)) is not None:
            return np.asarray(tiles[canvas.tiles.drafted(self._numbers(at))])
        match op:
            case "and":
                return np.asarray(self.holds(args[0], at) & self.holds(args[1], at))
            case "or":
                return np.asarray(self.holds(args[0], at) | self.holds(args[1], at))
            case "not":
                return ~self.holds(args[0], at)
            case "shift":
                inside, source = np.array(True), []
                for along, by, n, wraps in zip(
                    at, args[1:], self.size, canvas.setting.wrap, strict=True
                ):
                    source.append((along - by) % n if by else along)
                    if by and not wraps:
                        inside = inside & (source[-1] == along - by)
                return np.asarray(inside & self.holds(args[0], tuple(source)))
            case "chance":
                return np.asarray(Dice(args[0].encode()).below_at(ONE, self._numbers(at)) < args[1])
            case "region" | "entity" | "entities":
                numbers = self._numbers(at)
                low, high = numbers.min(), numbers.max()
                lists = [c for c in self._listed(selection) if c[0] <= high and c[-1] >= low]
                return np.isin(numbers, np.concatenate(lists)) if lists else np.array(False)
        if op in COMPARISONS:
            unit = ONE if selection.can_be_stored else FINE
            return self.plan.evaluate(selection, Points(at, self.holds), unit)
        if op in OF_COLUMNS or (op == "near" and _is_of_columns(args[0])):
            return np.asarray(self.plan.columns(selection)[self.plan.of(at)])
        return self._in_context(selection, at)

    def _listed(self, selection: Selection) -> list[Array]:
        """The sorted cells of each region, or of all entities, that the draft has."""
        canvas, (op, args) = self.canvas, selection
        if op == "region":
            return [r.cells for r in canvas.regions.drafted(args[0]) if len(r.cells)]
        cells = [
            cell
            for cell, stack in canvas.entities.stacks.items()
            for kind, there in stack
            if (not args or canvas.setting.is_a(kind, args[0])) and canvas.choices.is_drafted(there)
        ]
        return [np.sort(cells)] if cells else []

    def _box(self, low: list[int], high: list[int]) -> Positions:
        return np.ix_(*map(np.arange, low, high))

    def _in_context(self, selection: Selection, at: Positions) -> Array:
        """What depends on the cells around is worked out in a box that holds enough of them."""
        canvas, (op, args) = self.canvas, selection
        everything = max(self.size)
        reach = [args[1] // ONE if op == "near" else everything] * 3
        if op == "under":
            reach = [0, everything, 0]
        elif op == "unlit":
            reach = [_BRIGHTEST] * 3
        elif op == "ground" and canvas.setting.movement.among_blocks:
            reach = [1, 3, 1]
        reach = [
            everything if wraps else r for r, wraps in zip(reach, canvas.setting.wrap, strict=True)
        ]
        low = [max(0, int(along.min()) - r) for along, r in zip(at, reach, strict=True)]
        high = [min(n, int(a.max()) + r + 1) for a, r, n in zip(at, reach, self.size, strict=True)]
        box = self._box(low, high)
        terrain = Terrain(canvas.setting, canvas.tiles.drafted(self._numbers(box)))
        within = tuple(along - start for along, start in zip(at, low, strict=True))
        if op == "unlit":
            asked = np.ravel_multi_index(np.broadcast_arrays(*within), terrain.size)
            return np.isin(asked, list(darkness(terrain, asked.ravel(), 1)))
        regions = []
        if args:  # The world needs only the cells that the selection is about, under any name.
            subject = np.broadcast_to(self.holds(args[0], box), terrain.size)
            regions = [(Region("", np.flatnonzero(subject), None, {}), TRUE)]
            selection = Selection(op, (Selection("region", ("",)), *args[1:]))
        found = World(terrain, (), regions).select(selection)
        return np.asarray(found[within] != 0)

    def _footprint(self, selection: Selection) -> Array:
        if selection.op not in ("region", "entity", "entities"):
            whole = self.holds(selection, self._box([0, 0, 0], list(self.size)))
            return np.asarray(np.broadcast_to(whole, self.size).any(axis=3 - self.plan.axes[1]))
        found = np.zeros(self.plan.shape, dtype=bool)
        for cells in self._listed(selection):
            across = (
                cells % self.plan.shape[1]
            )  # The plan's second axis is the last with any extent.
            found[cells // (self.size[1] * self.size[2]), across] = True
        return found


def _is_of_columns(selection: Selection) -> bool:
    """Whether a selection takes each column whole, so that nearness to it is on the plan."""
    op, args = selection
    return op in OF_COLUMNS or (op in ("and", "or", "not") and all(map(_is_of_columns, args)))
