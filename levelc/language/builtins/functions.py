"""The built-in functions."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from levelc.algorithms.fixed_point import ONE
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import (
    Caller,
    images,
    landforms,
    rows,
    samples,
    story,
    top_view,
    whole_map,
)
from levelc.language.tree import Expr
from levelc.language.values import Percent, Range, Value, field_tree
from levelc.model.block import parse
from levelc.model.selection import EVERYWHERE, Field, Op, Selection
from levelc.query.extents import PLAN_MEASURES, PlanMeasure

MANY = 1000
VERSION = " version"  # Under this name, which no grammar can write, is the game's.


class Function(NamedTuple):
    """One with `parameters`, as `bind` takes them, gets its arguments by name."""

    example: str
    least: int
    most: int
    apply: Callable[..., Value]
    parameters: tuple[str, ...] = ()
    is_lazy: bool = False  # It gets its arguments as expressions, and sets `it` for them.


def _extreme(op: Op) -> Callable[..., Value]:
    def apply(caller: Caller, best: Value, *others: Value) -> Value:
        for other in others:
            if isinstance(best, Field) or isinstance(other, Field):
                best = Field(Selection(op, (field_tree(best), field_tree(other))))
            else:
                best = (min if op == Op.MIN else max)(v.number(best), v.number(other))
        return best

    return apply


def _abs(caller: Caller, value: Value) -> Value:
    if isinstance(value, Field):
        negated = Selection(Op.SUBTRACT, (field_tree(0), value.tree))
        return Field(Selection(Op.MAX, (value.tree, negated)))
    return abs(v.number(value))


def _rounding(nudge: Fraction) -> Callable[..., Value]:
    """Rounds down, after adding something less than 1."""

    def apply(caller: Caller, value: Value) -> Value:
        if not isinstance(value, Field):
            return math.floor(v.number(value) + nudge)
        nudged = Selection(Op.ADD, (value.tree, field_tree(nudge)))
        return Field(Selection(Op.SUBTRACT, (nudged, Selection(Op.MOD, (nudged, field_tree(1))))))

    return apply


def _clamp(caller: Caller, value: Value, low: Value = 0, high: Value = 1) -> Value:
    return _extreme(Op.MIN)(caller, _extreme(Op.MAX)(caller, value, low), high)


def _power(caller: Caller, value: Value, exponent: Value) -> Value:
    if v.number(exponent) not in range(1, 9):
        raise v.mismatch("a whole power from 1 to 8", exponent, ["for a half, use `sqrt`"])
    if not isinstance(value, Field):
        return v.fixed(v.number(value) ** v.whole(exponent))
    factors = [value.tree] * v.whole(exponent)
    return Field(reduce(lambda a, b: Selection(Op.MULTIPLY, (a, b)), factors))


def _pick(caller: Caller, *options: Value) -> Value:
    options = v.choices(options)
    return v.roll(options[caller.dice.weighted([1] * len(options))], caller.dice)


def _random(caller: Caller, span: Value) -> Value:
    if not isinstance(span, Range):
        raise v.mismatch("a range such as 2..5", span)
    return v.roll(span, caller.dice)


def _chance(caller: Caller, share: Value) -> Value:
    odds = v.share(share)
    return caller.dice.weighted((odds, ONE - odds)) == 0


def _speckle(caller: Caller, share: Value) -> Value:
    return Selection(Op.SPECKLE, (f"{caller.dice.bits():016x}", v.share(share)))


def _count(caller: Caller, cells: Value) -> Value:
    return caller.count_cells(v.selection(cells))


def _share(caller: Caller, cells: Value, among: Value = EVERYWHERE) -> Value:
    part = caller.count_cells(Selection(Op.AND, (v.selection(cells), v.selection(among))))
    return Percent(v.fixed(Fraction(part, max(1, caller.count_cells(among)))))


def _near(caller: Caller, cells: Value, distance: Value) -> Value:
    if v.number(distance) < 0:
        raise v.mismatch("a distance of 0 or more", distance)
    return Selection(Op.NEAR, (v.selection(cells), v.thousandths(distance)))


def _shifted(*offsets: tuple[int, int]) -> Callable[..., Value]:
    def apply(caller: Caller, cells: Value, by: Value = 1) -> Value:
        steps = v.whole(by)
        moved = [
            Selection(Op.SHIFT, (v.selection(cells), x * steps, y * steps, 0)) for x, y in offsets
        ]
        return moved[0] if len(moved) == 1 else Selection(Op.OR, tuple(moved))

    return apply


def _mix(caller: Caller, first: Value, second: Value, share: Value = Fraction(1, 2)) -> Value:
    amount = v.share(share)
    a, b = (bytes.fromhex((v.colour(c)[1:] + "ff")[:8]) for c in (first, second))
    mixed = bytes((x * (ONE - amount) + y * amount) // ONE for x, y in zip(a, b, strict=True))
    return "#" + mixed.removesuffix(b"\xff").hex()


def _square_root(caller: Caller, value: Value) -> Value:
    if isinstance(value, Field):
        return Field(Selection(Op.SQRT, (value.tree,)))
    if v.number(value) < 0:
        raise InputError("a negative number has no square root")
    return v.fixed(Fraction(math.isqrt(int(value * v.PRECISION**2)), v.PRECISION))


def _of_blocks(name: str) -> Callable[..., Value]:
    def apply(caller: Caller, *arguments: Value) -> Value:
        if not (version := caller.lookup(VERSION)):
            raise InputError("this is for Minecraft", hints=["add the line `use minecraft`"])
        from levelc.language import blocks

        if name == "block":
            if (block := parse(v.text(arguments[0]))).contents:
                raise InputError("give a block's contents with `holding` or `saying`")
            return blocks.as_value(block, version)
        return getattr(blocks, name)(*arguments)

    return apply


def _any(where: str) -> Callable[..., Value]:
    return lambda caller, cells: caller.count_cells(v.selection(cells), where) > 0


def _heading(caller: Caller) -> Value:
    axis, _, sign = caller.lookup("x").tree.args
    if caller.lookup(VERSION):
        return (("west", "east"), ("down", "up"), ("north", "south"))[axis][sign > 0]
    return (("west", "east"), ("south", "north"), ("front", "back"))[axis][sign > 0]


def _named(example: str, apply: Callable[..., Value]) -> Function:
    """Its parameters are those of the Python function, after the caller."""
    _, *own = inspect.signature(apply).parameters.values()
    parameters = tuple(p.name + "?" * (p.default is not p.empty) for p in own)
    return Function(example, 0, len(parameters), apply, parameters)


def _of_plan(measure: PlanMeasure) -> Function:
    names = tuple(f"{name}?" for name in ("of", *measure.options))
    return Function(measure.example, 0, len(names), partial(top_view.measured, measure), names)


def _of_cells(op: Op) -> Callable[..., Value]:
    return lambda caller, *cells: Selection(op, tuple(map(v.selection, cells)))


def _of_team(op: Op) -> Callable[..., Value]:
    return lambda caller, entity: Selection(op, (v.entity(entity),))


def _of_fields(op: Op) -> Callable[..., Value]:
    return lambda caller, *fields: Field(Selection(op, tuple(map(field_tree, fields))))


# These need no more than a part of the map, so an endless level can use them anywhere.
LOCAL_FUNCTIONS = {
    "min": Function("min(size.x, 8)", 2, MANY, _extreme(Op.MIN)),
    "max": Function("max(size.x, 8)", 2, MANY, _extreme(Op.MAX)),
    "abs": Function("abs(x - 4)", 1, 1, _abs),
    "floor": Function("floor(7 / 2)", 1, 1, _rounding(Fraction(0))),
    "ceil": Function("ceil(7 / 2)", 1, 1, _rounding(1 - Fraction(1, v.PRECISION))),
    "round": Function("round(7 / 2)", 1, 1, _rounding(Fraction(1, 2))),
    "sqrt": Function("sqrt(2)", 1, 1, _square_root),
    "clamp": Function("clamp(x / 8, 0, 1)", 1, 3, _clamp),
    "pow": Function("pow(x, 2)", 2, 2, _power),
    "pick": Function("pick(Ledge, Pillar)", 1, MANY, _pick),
    "random": Function("random(2..5)", 1, 1, _random),
    "chance": Function("chance(30%)", 1, 1, _chance),
    "speckle": Function("speckle(30%)", 1, 1, _speckle),
    "above": Function("above(solid)", 1, 2, _shifted((0, 1))),
    "below": Function("below(solid)", 1, 2, _shifted((0, -1))),
    "beside": Function("beside(solid)", 1, 2, _shifted((-1, 0), (1, 0))),
    "heading": Function("heading()", 0, 0, _heading),
    "under": Function("under(solid)", 1, 1, _of_cells(Op.UNDER)),
    "block": Function('block("snow[layers=3]")', 1, 1, _of_blocks("block")),
    "holding": Function('holding(chest, "3 bread")', 2, MANY, _of_blocks("holding")),
    "saying": Function('saying(oak_sign, "Inn")', 2, 5, _of_blocks("saying")),
    "socket": Function('socket("hall")', 1, 2, _of_blocks("socket")),
    "tinted": Function('tinted(grass_block, "#80b040")', 2, 2, _of_blocks("tinted")),
    "book": Function('book("Title", "Author", "A page")', 3, 102, _of_blocks("book")),
    "noise": _named("noise(32, 3)", landforms.noise(Op.NOISE, Op.NOISE3)),
    "simplex": _named("simplex(32, 3)", landforms.noise(Op.SIMPLEX, Op.SIMPLEX3)),
    "peak": _named("peak(40, 12, at = (30, 50))", landforms.peak),
    "slope": Function("slope(elevation)", 1, 1, _of_fields(Op.SLOPE)),
    "warp": Function("warp(hills, 9 * noise(20), 9 * noise(20))", 3, 3, _of_fields(Op.WARP)),
    "zone": Function('zone("10,20,40,60")', 1, 1, top_view.zone),
    "mix": Function('mix("#ff0000", "#0000ff", 25%)', 2, 3, _mix),
}
FUNCTIONS = LOCAL_FUNCTIONS | {
    "count": Function("count(solid)", 1, 1, _count),
    "share": Function("share(solid)", 1, 2, _share),
    **{name: _of_plan(measure) for name, measure in PLAN_MEASURES.items()},
    "near": Function("near(spawn, 3)", 2, 2, _near),
    "own": Function("own(flag)", 1, 1, _of_team(Op.OWN)),
    "enemy": Function("enemy(flag)", 1, 1, _of_team(Op.ENEMY)),
    "strays": Function("strays(not solid)", 1, 1, _of_cells(Op.STRAYS)),
    "brink": Function("brink()", 0, 0, lambda _: Selection(Op.BRINK)),
    "unlit": Function("unlit()", 0, 0, lambda _: Selection(Op.UNLIT)),
    "overlaps": Function("overlaps(solid)", 1, 1, _any("inside")),
    "touches": Function("touches(door)", 1, 1, _any("around")),
    "fronts": Function("fronts(solid)", 1, 1, _any("in front")),
    "backs": Function("backs(solid)", 1, 1, _any("behind")),
    "fractal": _named("fractal(64)", whole_map.fractal),
    "lsystem": _named("lsystem(((0, 1, 1, 0), (1, 1, 0, 1)), (8, -3))", whole_map.lsystem),
    "crumble": _named("crumble(elevation, 0.7)", whole_map.crumble),
    "erode": _named("erode(elevation)", whole_map.erode),
    "flow": _named("flow(elevation)", whole_map.flow),
    "filled": _named("filled(elevation)", whole_map.filled),
    "drained": _named("drained(elevation)", whole_map.drained),
    "rivers": _named("rivers(elevation)", whole_map.rivers),
    "image": _named('image("hills.png")', images.image),
    "painted": _named('painted("sketch.png", "#00ff00")', images.painted),
    "quilt": _named('quilt("hills.png")', samples.quilt),
    "wang": _named('wang("hills.png")', samples.wang),
    "distance": Function("distance(land.wet)", 1, 1, top_view.distance),
    "around": Function("around(land.slope, 5)", 2, 2, top_view.around),
    "crest": Function("crest(land.height, 2)", 2, 2, top_view.crest),
    "bake": Function("bake(elevation)", 1, 1, top_view.bake),
    "mean": Function("mean(land.height)", 1, 2, top_view.mean),
    "highest": Function("highest(land.height)", 1, 2, top_view.highest),
    "lowest": Function("lowest(land.height)", 1, 2, top_view.lowest),
    "bearing": Function("bearing(land.sea)", 1, 2, top_view.bearing),
    "biome": Function('biome("desert")', 1, 1, top_view.biome),
    "joined": Function("joined(land.open, square)", 2, 2, _of_cells(Op.JOINED)),
    "outline": Function("outline(garden)", 1, 2, top_view.outline),
    "fresh": Function('fresh("Ash", "Birch")', 1, MANY, story.fresh),
    "told": Function("told()", 0, 1, story.told),
    "new": Function('new(person(name = "Ada"))', 1, 1, rows.new),
    "select": _named("select(person, it.age > 18)", rows.select)._replace(is_lazy=True),
    "sum": Function("sum((1, 2, 3))", 1, 1, rows.total),
    "listed": Function('listed(("oak", "ash"))', 1, 1, rows.listed),
    "number": Function("number(house)", 1, 1, story.number),
    "nearest": Function('nearest(street, "name")', 2, 3, story.nearest),
}


def calls_function(call: Expr) -> bool:
    """If not, it is a rule, a record or an entity, which may have a function's name."""
    function = FUNCTIONS.get(call.value)
    if function is None or not (call.labels and all(call.labels)):
        return function is not None
    return {*call.labels} <= {parameter.rstrip("?") for parameter in function.parameters}
