"""Operations that take columns of the land, and that change it."""

from __future__ import annotations

from functools import partial

import numpy as np

from levelc.algorithms.arrays import labels
from levelc.algorithms.grid import vec
from levelc.base.errors import InputError, suggest_or_list
from levelc.expand.call import SIZE, Call, operation
from levelc.expand.earthworks import Earthworks
from levelc.expand.ground import LandView, turned
from levelc.expand.scope import Scope
from levelc.land import road_heights
from levelc.language import values as v
from levelc.language.builtins.top_view import marks_in
from levelc.model.selection import Op, Selection
from levelc.model.site import Area


@operation("over(land.wet) { Reeds }", ("columns",), braces="body", idle="")
def over(call: Call) -> None:
    ground = LandView(call)
    if (columns := ground.own & ground.columns("columns", ground.own)).any():
        call.run(ground.over(columns))


@operation("drape(near(well, 3)) { gravel }", ("columns?",), braces="body", idle="")
def drape(call: Call) -> None:
    ground = LandView(call)
    if (columns := ground.own & ground.columns("columns", ground.own)).any():
        call.run(ground.draped(columns))


@operation(
    "plots(land.open, least = 50) { Meadow }",
    ("on?", "least?"),
    braces="body",
    idle="this found no level ground of that size",
)
def plots(call: Call) -> None:
    ground, least = LandView(call), call.get("least", call.amount, 1)
    pieces = labels(ground.own & ground.columns("on", ground.land.open), ground.land.level)
    names, sizes = np.unique(pieces[pieces >= 0], return_counts=True)
    kept = [names[n] for n in np.argsort(-sizes, kind="stable") if sizes[n] >= least]
    for index, name in enumerate(kept):
        call.run(ground.over(pieces == name), names={"index": index, "parts": len(kept)})


@operation("seat(3, 8, 3) { Cairn }", (*SIZE, "toward?"), braces="body")
def seat(call: Call) -> None:
    ground, size = LandView(call), call.size()
    columns = call.frame.columns()
    if not columns[0].size or not min(size):
        return
    heights = np.sort(ground.land.level[columns], axis=None)
    x, z = ((along.min() + along.max()) // 2 for along in columns)
    axes = call.scope.axes if call.scope.axes[1] == (1, 1) else ground.whole.axes
    middle = Scope(vec((x, heights[len(heights) // 2], z)), (1, 1, 1), axes)
    if (away := ground.away_from("toward")) is not None:
        middle = turned(middle, away[x, z], axis=2)
    call.run(middle.box((-(size[0] // 2), 0, -(size[2] // 2)), size))


@operation(
    'marks(pins, ("inn", "mill")) { Pinned }',
    ("text", "labels?"),
    braces="body",
    binds=("label",),
    idle="",
)
def marks(call: Call) -> None:
    ground = LandView(call)
    known = call.get("labels", lambda value: [v.text(item) for item in v.items(value)], None)
    found = call.need("text", lambda value: marks_in(v.text(value)))
    for index, (label, area) in enumerate(found):
        if known is not None and label not in known:
            message = (
                f"there is nothing called `{label}`" if label else f"{area.spoken} needs a label"
            )
            raise InputError(message, hints=suggest_or_list(label, known))
        columns = ground.plan.columns(Selection(Op.ZONE, tuple(area)))
        if not columns.any():
            (x, z), (width, depth) = ground.plan.corner, ground.plan.shape
            level = Area(x, z, x + width - 1, z + depth - 1)
            raise InputError(f"{area.spoken} is outside the level, which covers {level}")
        call.run(ground.over(columns), names={"label": label, "index": index, "parts": len(found)})


@operation("protect")
def protect(call: Call) -> None:
    call.require_decided()
    ground = LandView(call)
    call.canvas.lie_on(ground.land.changed(protected=ground.land.protected | ground.own))


@operation("fell")
def fell(call: Call) -> None:
    call.require_decided()
    ground = LandView(call)
    top = call.scope.bounds()[1][1]
    Earthworks(call.canvas).fell_over(ground.own, np.full(ground.own.shape, top))


@operation("grade(blend = 2, with = cobblestone)", ("blend?", "with?"))
def grade(call: Call) -> None:
    call.require_decided()
    ground, works = LandView(call), Earthworks(call.canvas)
    land, (low, high) = ground.land, call.scope.bounds()
    if not 0 <= low[1] < call.canvas.size[1]:
        raise InputError("the bottom of this scope is outside the level")
    pad = ground.own & ~land.protected & ~land.paved & ~(land.wet & (land.surface > low[1]))
    filler = call.get("with", v.paint, None)
    fill = partial(call.frame.write, value=filler) if filler else None
    works.fell_over(pad, np.full(pad.shape, high[1]))
    blend = min(call.get("blend", call.amount, 2), max(pad.shape))
    works.reshape(pad, np.full(pad.shape, low[1]), blend, fill)
    call.canvas.land = ground.land.changed(graded=land.graded | pad)


@operation('pave("cobblestone")', ("via",), binds=("shape",))
def pave(call: Call) -> None:
    call.require_decided()
    ground = LandView(call)
    land = ground.land
    if (columns := ground.own & ~land.fixed & ~land.paved & ~land.graded).any():
        ground.pave(road_heights.across(land, columns))
