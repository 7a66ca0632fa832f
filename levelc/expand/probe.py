"""Reading the draft at just the cells asked about, so that the cost doesn't grow with the level."""

from __future__ import annotations

from operator import is_
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE
from levelc.model.entities import matching
from levelc.model.selection import CONNECTIVES, LISTED, Op, Selection
from levelc.model.terrain import Terrain
from levelc.query.light import darkness
from levelc.query.points import Positions
from levelc.query.spatial import SPATIAL, on_mask
from levelc.query.top_view import OF_COLUMNS, PlanPoints, TopView
from levelc.query.world import World

if TYPE_CHECKING:
    from levelc.expand.canvas import Canvas

_BRIGHTEST = 15


class Probe:
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

    @property
    def plan(self) -> TopView:
        """It isn't kept, as that cycle would hold the land's arrays until the next collection."""
        canvas = self.canvas
        return TopView(
            canvas.geometry, canvas.land, canvas.elevation, self._footprint, canvas.origin
        )

    def holds(self, selection: Selection, at: Positions) -> Array:
        """The result broadcasts with the positions."""
        return _DraftPoints(self.canvas, self.plan, at).holds(selection)

    def _footprint(self, selection: Selection) -> Array:
        size, shape = self.canvas.size, self.canvas.geometry.plan_size
        if selection.op not in LISTED:
            whole = np.broadcast_to(self.holds(selection, np.ix_(*map(np.arange, size))), size)
            return np.asarray(whole.any(axis=self.canvas.geometry.column_axis))
        lists = _listed(self.canvas, selection)
        # Regions are mostly added to, so only those since the last look are marked.
        seen, found = self.canvas.footprints.get(selection, ([], None))
        if found is None or len(seen) > len(lists) or not all(map(is_, seen, lists)):
            seen, found = [], np.zeros(shape, dtype=bool)
        if len(seen) < len(lists):
            cells, found = np.concatenate(lists[len(seen) :]), found.copy()
            # The plan's second axis is the last with any extent.
            found[cells // (size[1] * size[2]), cells % shape[1]] = True
        self.canvas.footprints[selection] = lists, found
        return found


class _DraftPoints(PlanPoints):
    def __init__(self, canvas: Canvas, plan: TopView, at: Positions) -> None:
        super().__init__(plan, at)
        self.canvas = canvas

    def holds(self, selection: Selection) -> Array:
        if selection.args and (tiles := self.canvas.setting.tiles_selected(selection)) is not None:
            return np.asarray(tiles[self.canvas.tiles.drafted(self.numbers())])
        return super().holds(selection)

    def read_selection(self, selection: Selection) -> Array:
        op, args = selection
        if op in LISTED:
            numbers = self.numbers()
            low, high = numbers.min(), numbers.max()
            lists = [c for c in _listed(self.canvas, selection) if c[0] <= high and c[-1] >= low]
            return np.isin(numbers, np.concatenate(lists)) if lists else np.array(False)
        if op in OF_COLUMNS or (op == Op.NEAR and _is_of_columns(args[0])):
            return super().read_selection(selection)
        return self._in_context(selection)

    def _reach(self, selection: Selection) -> list[int]:
        """How far a selection looks along each axis."""
        everything = max(self.geometry.size)
        match selection.op:
            case Op.NEAR:
                reach = [selection.args[1] // ONE] * 3
            case Op.UNDER:
                reach = [0, everything, 0]
            case Op.UNLIT:
                reach = [_BRIGHTEST] * 3
            case Op.GROUND if self.canvas.setting.movement.among_blocks:
                reach = [1, 3, 1]
            case _:
                reach = [everything] * 3
        return [everything if w else r for r, w in zip(reach, self.geometry.wrap, strict=True)]

    def _in_context(self, selection: Selection) -> Array:
        """What depends on the cells around is worked out in a box that holds enough of them."""
        (op, args), at, reach = selection, self.at, self._reach(selection)
        lines = [
            np.arange(max(0, int(along.min()) - r), min(n, int(along.max()) + r + 1))
            for along, r, n in zip(at, reach, self.geometry.size, strict=True)
        ]
        box = self.elsewhere(np.ix_(*lines))
        within = tuple(along - line[0] for along, line in zip(at, lines, strict=True))
        if op in SPATIAL:
            cells = np.broadcast_to(box.holds(args[0]), tuple(map(len, lines)))
            return np.asarray(on_mask(op, cells, self.geometry.wrap, *args[1:])[within])
        terrain = Terrain(self.canvas.setting, self.canvas.tiles.drafted(box.numbers()))
        if op == Op.UNLIT:
            asked = np.ravel_multi_index(np.broadcast_arrays(*within), terrain.size)
            return np.isin(asked, list(darkness(terrain, asked.ravel(), 1)))
        return np.asarray(World(terrain).select(selection)[within] != 0)


def _listed(canvas: Canvas, selection: Selection) -> list[Array]:
    """The sorted cells of each region, or of all entities, that the draft has."""
    op, args = selection
    if op == Op.REGION:
        return [r.cells for r in canvas.regions.drafted(args[0]) if len(r.cells)]
    drafted = [
        entity._replace(there=TRUE)
        for entity in canvas.entities.placed()
        if canvas.choices.is_drafted(entity.there)
    ]
    cells = [entity.cell for entity in matching(canvas.setting, canvas.size, drafted, *args)]
    return [np.sort(cells)] if cells else []


def _is_of_columns(selection: Selection) -> bool:
    """Whether a selection takes each column whole, so that nearness to it is on the plan."""
    op, args = selection
    return op in OF_COLUMNS or (op in CONNECTIVES and all(map(_is_of_columns, args)))
