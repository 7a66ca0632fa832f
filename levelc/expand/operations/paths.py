"""Operations that make a way over the land, and that go along one."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import grown, labels
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, distinct, vec
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.ground import LandView, turned
from levelc.expand.operations.territories import walks
from levelc.expand.scope import Scope
from levelc.land import road_heights
from levelc.land.outlines import Stop, outlines, stops_on
from levelc.land.roads import RoadCosts, cheapest
from levelc.language import values as v
from levelc.language.values import Path, Value

_ROUTE = " route"  # Under this name, which no grammar can write, are a route's new stops.
_WIDEST = 9


@operation(
    'route(to = square, via = "cobblestone", cost = 1 + land.slope) { Lamps }',
    ("to?", "via?", "from?", "cost?", "wide?", "on?", "climb?", "span?", "between?"),
    braces="optional",
    binds=("shape", "length"),
    idle="",
)
def route(call: Call) -> None:
    if "between" in call.given:
        call.refuse(("to", "from"), "`between` names all the ends")
    elif "to" not in call.given:
        hint = "for example: route(to = square), or route(between = camp)"
        raise InputError("`route` needs its `to`", hints=[hint])
    if (wide := call.get("wide", call.amount, 3)) % 2 == 0 or wide > _WIDEST:
        raise InputError(f"a route's width is an odd number up to {_WIDEST}, and not {wide}")
    if "via" not in call.given:
        call.refuse(("climb", "span"), "give `via`, the paving of a road on land")
        walks(call)
        return
    call.require_decided()
    ground = LandView(call)
    if "to" in call.given:
        _road(call, wide, ground.columns("from", ground.own), ground.columns("to", ground.own))
        return
    pieces = labels(ground.own & ground.columns("between", ground.own))
    names = distinct(pieces[pieces >= 0]).tolist()
    call.idle = "this found no two places with a way between them" * (len(names) < 2)
    for name in names[1:]:
        _road(call, wide, pieces == name, (pieces >= 0) & (pieces < name))


def _road(call: Call, wide: int, starts: Array, ends: Array) -> None:
    ground = LandView(call)
    land = ground.land
    on = ground.columns("on", land.open | land.wet) & ~land.fixed & ~land.graded & ~land.taken
    span = call.get("span", call.amount, 40)
    on &= ~land.wet | (span > 0)
    # A road keeps its full width, but may narrow to meet its ends.
    roomy = ~grown(~(on | land.paved | starts | ends), wide // 2)
    passable = on & (roomy | grown(starts | ends, wide // 2 + 1)) | land.paved
    cost = ground.values("cost", 1)
    if (cost[passable] <= 0).any():
        raise InputError(
            "a cost must be more than 0, and this isn't in some column", call.given["cost"].span
        )
    climb = call.get("climb", v.weight, 12 * ONE)
    going = RoadCosts(cost.clip(1), land.level, passable, land.paved, land.wet, climb, span)
    usable = ~land.protected & (~land.wet | land.paved)
    way = cheapest(going, starts & usable, ends & usable)
    middle = None if way is None else road_heights.along(land, way)
    if way is None or middle is None:
        if not (ends & usable).any():
            why = "`to` selects no column that a road may end on"
        elif not (starts & usable).any():
            why = "it has no column that a road may start from"
        else:
            why = "every way is too steep" if way is not None else "no way joins its ends"
        call.idle = f"this route laid nothing: {why}"
        return
    new = ground.pave(road_heights.widened(land, middle, wide // 2, on))
    if new.any():
        stops = [stop for stop in stops_on(way) if new[stop.x, stop.z]]
        call.run(ground.draped(new), names={_ROUTE: stops, "length": len(way)})
    else:
        call.idle = "this route laid nothing: its ends touch, or a road joins them already"


def _path(value: Value) -> Path:
    if not isinstance(value, Path):
        raise v.mismatch("a path, such as `outline(garden)` or `land.banks`", value)
    return value


@operation(
    "follow(outline(garden), every = 2) { Post }",
    ("path?", "every?", "on?", "score?"),
    braces="body",
    idle="the path had no stops here",
)
def follow(call: Call) -> None:
    ground = LandView(call)
    every = max(1, call.get("every", call.amount, 1))
    on = ground.columns("on", np.ones_like(ground.own))
    runs: list[list[Stop]]
    if path := call.get("path", _path, None):
        runs = outlines(ground.plan.columns(path.inside), ground.plan.columns(path.against))
        on = on & ground.own
    elif _ROUTE in call.frame.names:
        runs = [call.frame.names[_ROUTE]]
    else:
        hint = "name one, as in `follow(outline(garden))`"
        raise InputError("outside a `route` with `via`, there is no path to follow", hints=[hint])
    stops = [stop for run in runs for stop in run[every // 2 :: every] if on[stop.x, stop.z]]
    if "score" in call.given:
        scores = ground.values("score")
        stops.sort(key=lambda stop: -scores[stop.x, stop.z])
    for index, (x, z, heading) in enumerate(stops):
        column = Scope(vec((x, ground.land.level[x, z], z)), (1, 1, 1))
        call.run(turned(column, heading), names={"index": index, "parts": len(stops)})
