"""What the operations on land share: reading the plan, and making scopes that lie on it."""

from __future__ import annotations

from functools import partial

import numpy as np

from levelc.algorithms.arrays import HEADINGS, bounds, distances, moved
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, vec
from levelc.base.errors import InputError
from levelc.expand.call import Call
from levelc.expand.earthworks import Earthworks
from levelc.expand.probe import Probe
from levelc.expand.scope import Scope
from levelc.land.land import UNPAVED, Land
from levelc.land.road_heights import FLAT, RoadSurface
from levelc.language import values as v
from levelc.language.blocks import member
from levelc.language.builtins.functions import VERSION
from levelc.language.values import Value
from levelc.query.top_view import WHOLE, Window, needed

_HEADROOM = 4
_VERGE = 2


def turned(scope: Scope, heading: int, axis: int = 0) -> Scope:
    """An upright scope, turned about y until its x or z leads that way."""
    dx, dz = HEADINGS[heading]
    while scope.axes[axis] != ((0, dx) if dx else (2, dz)):
        scope = scope.turned(0, 2)
    return scope


class LandView:
    """One operation's view of the plan."""

    def __init__(self, call: Call) -> None:
        self.call, self.canvas = call, call.canvas
        if call.canvas.geometry.is_flat:
            raise InputError(f"`{call.step.name}` is for levels with depth", hints=["use `where`"])
        self.plan = Probe(call.canvas).plan
        self.whole = Scope((0, 0, 0), call.canvas.size)
        self.own = call.footprint()

    @property
    def land(self) -> Land:
        return needed(self.canvas.land)

    def columns(self, name: str, default: Array, window: Window = WHOLE) -> Array:
        """An argument's columns, within a window on the plan."""
        points, usual = self.plan.within(window), default[window]
        found = self.call.get(name, lambda value: points.holds(v.selection(value)), usual)
        return np.broadcast_to(found, usual.shape)

    def values(self, name: str, default: int = 0, window: Window = WHOLE) -> Array:
        """In thousandths."""
        points, plain = self.plan.within(window), np.array(default * ONE)
        found = self.call.get(name, lambda value: points.value(v.field_tree(value)) // ONE, plain)
        return np.broadcast_to(found, self.own[window].shape)

    def away_from(self, name: str, window: Window = WHOLE) -> Array | None:
        """For each column, the heading that leads most directly from an argument's columns."""
        if name not in self.call.given:
            return None
        far = distances(self.columns(name, self.own))
        return np.asarray(np.argmax([moved(far, *h, None)[window] for h in HEADINGS], axis=0))

    def over(self, columns: Array) -> Scope:
        """Whole columns, of which there must be one."""
        x, z = box = bounds(columns)
        size = vec((x.stop - x.start, self.canvas.size[1], z.stop - z.start))
        mask = None if columns[box].all() else np.broadcast_to(columns[box][:, None], size)
        return Scope(vec((x.start, 0, z.start)), size, mask=mask)

    def draped(self, columns: Array) -> Scope:
        """The top block of the road, water or ground in each column."""
        x, z = np.nonzero(columns)
        return self.whole.only(np.column_stack([x, self.land.level[x, z], z]))

    def pave(self, surface: RoadSurface) -> Array:
        """Cut and fill for a surface, and lay it with the `via` argument. Returns its columns."""
        works, land, tops = Earthworks(self.canvas), self.land, surface.tops
        new = (tops != UNPAVED) & (land.tops == UNPAVED) & ~land.protected
        if not new.any():
            return np.asarray(new)
        works.fell_over(new, (tops - 1) // 2 + _HEADROOM)
        works.reshape(new & ~land.wet, tops // 2 - 1, _VERGE)
        works.weed(new & land.wet, (tops - 1) // 2, _HEADROOM)
        self.canvas.land = self.land.changed(paving=np.where(new, tops, land.paving))
        flat = new & (surface.stairs == FLAT)
        parts = [("block", 0, flat & (tops % 2 == 0)), ("slab", 0, flat & (tops % 2 == 1))]
        parts += [("stairs", heading, new & (surface.stairs == heading)) for heading in range(4)]
        for shape, heading, columns in parts:
            if columns.any():
                scope = turned(self.draped(columns), heading)
                self.call.need("via", partial(self._lay, shape, scope))
        return np.asarray(new)

    def _lay(self, shape: str, scope: Scope, via: Value) -> None:
        frame = self.call.frame.binding({"shape": shape})._replace(scope=scope)
        if isinstance(via, str):
            version = frame.lookup(VERSION)
            try:
                via = member(via, shape, version)
            except InputError as error:
                hint = 'try a family such as "cobblestone", or a rule that looks at `shape`'
                raise InputError(error.diagnostic.message, hints=[hint]) from None
            via = member(via, "east", version) if shape == "stairs" else via
        elif v.is_paint(via):
            raise v.mismatch(
                'a rule, or a family such as "cobblestone"', via, ["slopes need slabs and stairs"]
            )
        self.call.expander.apply(via, frame, self.call.step.span)
