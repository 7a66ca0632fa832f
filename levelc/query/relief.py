"""Reading fields of a whole level, for `place` and `require` lines."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import FINE
from levelc.algorithms.grid import Array, Vec
from levelc.base.errors import InputError
from levelc.model.baked import Baked
from levelc.model.geometry import Geometry
from levelc.model.selection import Op, Selection
from levelc.query.top_view import OF_COLUMNS, PlanPoints, TopView

if TYPE_CHECKING:
    from levelc.land.land import Land


class Relief(NamedTuple):
    """What fields read besides tiles, entities and regions."""

    heights: Array | None = None
    land: Land | None = None
    origin: Vec = (0, 0, 0)


class LevelPoints(PlanPoints):
    """Every cell of a level. `select` gives the mask of a selection that isn't about the plan."""

    def __init__(
        self, geometry: Geometry, relief: Relief, select: Callable[[Selection], Array]
    ) -> None:
        def footprint(selection: Selection) -> Array:
            return np.asarray(select(selection).any(axis=geometry.column_axis))

        plan = TopView(geometry, relief.land, relief.heights, footprint, relief.origin)
        super().__init__(plan, np.ix_(*map(np.arange, geometry.size)))
        self._select = select

    def read_selection(self, selection: Selection) -> Array:
        if selection.op in OF_COLUMNS:
            return super().read_selection(selection)
        return np.asarray(self._select(selection)[self.at])

    def refuse_unreadable(self, selection: Selection) -> None:
        for op, args in selection.walk():
            if op == Op.ELEVATION and self.plan.elevation is None:
                hint = "a rule must `elevate` it first, in this line's stage or an earlier one"
                raise InputError("this level has no `elevation`", hints=[hint])
            if op == Op.BAKED and args[0].values.shape not in ((), self.plan.shape):
                raise InputError("this field was worked out for a level of another size")

    def without_land(self, selection: Selection) -> Selection:
        """The same cells, in a form that a saved level can hold."""

        def baked(values: Array) -> Selection:
            return Selection(Op.BAKED, (Baked(np.broadcast_to(values, self.plan.shape)),))

        def change(part: Selection) -> Selection | None:
            if part.op not in (Op.LAND, Op.BIOME):
                return None
            from levelc.land.layers import FIELDS

            if part.op == Op.LAND and part.args[0] in FIELDS:
                return baked(self.plan.fine(part))
            present = baked(self.plan.columns(part) * np.int64(FINE))
            return Selection(Op.MORE, (present, Selection(Op.NUMBER, (0,))))

        return selection.rewritten(change)
