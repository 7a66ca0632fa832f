"""Operations that divide the plan among points, and work where the parts meet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from levelc.algorithms import territories as partition
from levelc.algorithms.arrays import grown, labels
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array, distinct, vec
from levelc.algorithms.trails import trails as cheapest_walks
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.ground import LandView
from levelc.expand.operations.structure import region_names
from levelc.expand.probe import Probe
from levelc.expand.scope import Scope, mask_of
from levelc.language import values as v
from levelc.language.builtins import landforms, top_view
from levelc.language.values import Value
from levelc.model.selection import GROUND, NOWHERE, Op

_MOST_PARTS = 1000
_MOST_WORK = 1 << 29  # Columns times territories.
_MOST_ENDS = 32
_DEAREST = 100
_WIDEST = 64


def _inside(call: Call) -> Array:
    if call.scope.copying:
        raise InputError(f"`{call.step.name}` can't be inside a `mirror`, `copies` or `turns`")
    return call.footprint()


def _run_in(call: Call, columns: Array, **names: Value) -> None:
    """In some columns, from the bottom of the scope to its top."""
    if not len(columns):
        return
    (low, mask), (bottom, top) = mask_of(columns), call.scope.bounds()
    if call.canvas.geometry.is_flat:
        origin, cells = (*low, 0), mask[:, :, None]
    else:
        origin, cells = (low[0], bottom[1], low[1]), mask[:, None].repeat(top[1] - bottom[1] + 1, 1)
    call.run(Scope(vec(origin), vec(cells.shape), mask=cells), names=names)


def _middles(marked: Array, most: int) -> Array:
    """One column of each connected piece."""
    columns, piece = np.argwhere(marked), labels(marked)[marked]
    if len(pieces := distinct(piece).tolist()) > most:
        raise InputError(f"this selects {len(pieces):,} separate places, and the limit is {most:,}")
    return np.array([partition.middle(columns[piece == p]) for p in pieces], int).reshape(-1, 2)


def _between(call: Call, least: int, most: int, value: Value) -> int:
    if not least <= (number := call.amount(value)) <= most:
        raise v.mismatch(f"a number from {least} to {most:,}", value)
    return number


@operation("ring(5) { Camp }", ("count", "jitter?"), braces="body")
def ring(call: Call) -> None:
    count = call.need("count", partial(_between, call, 0, _MOST_PARTS))
    jitter, inside = call.get("jitter", v.share, 0), _inside(call)
    if not inside.any():
        return
    outside = grown(np.pad(~inside, 1, constant_values=True))[1:-1, 1:-1]
    rim = partition.round_the_middle(np.argwhere(inside & outside))
    start = call.dice.below(len(rim))
    for index in range(count):
        way = index * ONE + call.dice.below(jitter + 1)
        at = (start + way * len(rim) // (count * ONE)) % len(rim)
        _run_in(call, rim[at : at + 1], index=index, parts=count)


@operation("territories(12) { Province }", ("count", "at?", "bend?"), braces="body")
def territories(call: Call) -> None:
    count = call.need("count", partial(_between, call, 1, _MOST_PARTS))
    plan, inside = Probe(call.canvas).plan, _inside(call)
    if not len(columns := np.argwhere(inside)):
        return
    most = min(_MOST_PARTS, _MOST_WORK // len(columns))
    if count > most:
        raise InputError(f"a scope of this size can have at most {most:,} territories")
    fixed = _middles(inside & plan.columns(call.get("at", v.selection, NOWHERE)), most)
    points = partition.spread_points(columns, fixed, count, call.dice)
    places = columns * ONE
    if bend := call.get("bend", partial(_between, call, 0, _WIDEST), 0):
        for axis in (0, 1):
            waves = plan.fine(
                v.field_tree(landforms.noise(Op.NOISE, Op.NOISE3)(call.env, 7 * bend))
            )
            places[:, axis] += waves[inside] * bend * ONE // FINE
    owner = partition.nearest_point(places, points * ONE)
    owners = distinct(owner).tolist()
    for index, number in enumerate(owners):
        _run_in(call, columns[owner == number], index=index, parts=len(owners))


def _borders(call: Call, inside: Array) -> Iterator[tuple[Array, tuple[int, int], Array]]:
    """Each column's region, two that meet, and where they do. The longest border comes first."""
    firsts = call.need("first", region_names)
    seconds, least = call.get("second", region_names, firsts), call.get("least", call.amount, 1)
    canvas, owner = call.canvas, np.full(inside.shape, -1)
    regions = [r for name in dict.fromkeys(firsts + seconds) for r in canvas.regions.drafted(name)]
    for number, region in enumerate(regions):
        owner[canvas.geometry.on_plan(np.unravel_index(region.cells, canvas.size))] = number
    owner[~inside] = -1
    met = partition.meetings(owner)
    spans = {pair: partition.span(sides) for pair, sides in met.items()}
    for pair in sorted((pair for pair in met if spans[pair] >= least), key=lambda p: -spans[p]):
        for a, b in (pair, pair[::-1]):
            if regions[a].name in firsts and regions[b].name in seconds:
                yield owner, (a, b), met[pair]
                break


@operation(
    "borders(province, wide = 3) { Hedge }",
    ("first", "second?", "wide?", "least?", "long?"),
    (("across",),),
    braces="body",
    binds=("along",),
    idle="no two of these regions meet here",
)
def borders(call: Call) -> None:
    if call.words:
        _across(call)
        return
    call.refuse(("long",), "write `borders across`")
    wide, inside = call.get("wide", partial(_between, call, 1, _WIDEST), 2), _inside(call)
    found = list(_borders(call, inside))
    for index, (_, _, sides) in enumerate(found):
        strip = partition.beside_border(sides, wide, inside.shape)
        _run_in(call, strip[inside[tuple(strip.T)]], index=index, parts=len(found))


def _across(call: Call) -> None:
    size, inside = partial(_between, call, 1, _WIDEST), _inside(call)
    found = list(_borders(call, inside))
    for index, border in enumerate(found):
        wide, long = call.get("wide", size, 2), call.get("long", size, 4)
        columns, way = partition.across_border(*border, wide, long)
        along = np.zeros(inside.shape, np.int64)
        along[tuple(columns.T)] = way
        field = top_view.baked(along)
        _run_in(call, columns[inside[tuple(columns.T)]], along=field, index=index, parts=len(found))


def walks(call: Call) -> None:
    """`route` with nothing to pave with, which needs no land."""
    plan, inside = Probe(call.canvas).plan, _inside(call)
    own = np.ones_like(inside) if "to" in call.given else inside
    passable = own & plan.columns(call.get("on", v.selection, GROUND))

    def columns(name: str) -> Array:
        given = plan.columns(call.need(name, v.selection)) if name in call.given else inside
        return np.asarray(passable & given)

    goal = columns("to") if "to" in call.given else None
    ends = _middles(columns("between" if goal is None else "from"), _MOST_ENDS)
    cost = plan.fine(call.get("cost", v.field_tree, v.field_tree(1)))
    found = cheapest_walks(passable, (10 * cost // FINE).clip(10, 10 * _DEAREST), ends, goal)
    if not found.any():
        call.idle = "this found no two places with a way between them"
    wide = call.get("wide", call.amount, 1)
    way, length = grown(found, wide // 2) & passable, int(found.sum())
    if call.canvas.land and length:
        call.run(LandView(call).draped(way), names={"length": length})
    else:
        _run_in(call, np.argwhere(way), length=length)
