"""The functions that measure how playable the scope's columns are."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from levelc.language import values as v
from levelc.language.builtins.story import CANVAS
from levelc.language.builtins.top_view import VIEW
from levelc.language.values import Percent, Value
from levelc.model.selection import GROUND
from levelc.query.extents import BASE_SIDE, Extent, plan_wrap

if TYPE_CHECKING:
    from levelc.language.builtins.functions import Caller


def _extent(caller: Caller, cells: Value) -> Extent:
    (plan, x, z), canvas = caller.lookup(VIEW), caller.lookup(CANVAS)
    inside = np.zeros(plan.shape, bool)
    inside[x, z] = True
    wrap = plan_wrap(canvas.setting.wrap, plan.axes[1]) if canvas else (False, False)
    return Extent(plan.columns(v.selection(cells)) & inside, inside, wrap)


def accessible(caller: Caller, of: Value = GROUND) -> Value:
    return Percent(v.fixed(_extent(caller, of).accessible()))


def buildable(caller: Caller, of: Value = GROUND, side: Value = BASE_SIDE) -> Value:
    return Percent(v.fixed(_extent(caller, of).buildable(v.whole(side))))


def edge_length(caller: Caller, of: Value = GROUND) -> Value:
    return _extent(caller, of).edge_length()


def edge_density(caller: Caller, of: Value = GROUND) -> Value:
    return v.fixed(_extent(caller, of).edge_density())
