"""The functions that give a field of position alone, and so need no part of the map."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES
from levelc.algorithms.peaks import direction
from levelc.language import values as v
from levelc.language.builtins.top_view import VIEW
from levelc.language.values import Percent, Value
from levelc.model.selection import Field, Op, Selection
from levelc.query.points import SOLID_NOISE

if TYPE_CHECKING:
    from levelc.language.builtins.functions import Caller

NOISE = ("size", "octaves?", "roughness?", "ridges?")
PEAK = ("height?", "spread?", "at?", "turn?")
MOUND = ("height?", "radius?", "at?", "turn?")
HALF, _SPREAD = Percent(1, 2), Percent(3, 20)
_FARTHEST = 100_000_000


def feature_size(value: Value) -> int:
    if not 2 <= v.whole(value) <= 4096:
        raise v.mismatch("a size from 2 to 4,096", value)
    return v.whole(value)


def noise(op: Op) -> Callable[..., Value]:
    def apply(
        caller: Caller,
        size: Value,
        octaves: Value = 1,
        roughness: Value = HALF,
        ridges: Value = False,
        tall: Value = None,
    ) -> Value:
        sizes = [feature_size(size)] + [feature_size(size if tall is None else tall)] * (
            op in SOLID_NOISE
        )
        if not 1 <= v.whole(octaves) <= 12:
            raise v.mismatch("1 to 12 octaves", octaves)
        ridged = ONE * ridges if isinstance(ridges, bool) else v.share(ridges)
        style = v.whole(octaves), v.share(roughness), ridged
        return Field(Selection(op, (f"{caller.dice.bits():016x}", *sizes, *style)))

    return apply


def slope(caller: Caller, field: Value) -> Value:
    return Field(Selection(Op.SLOPE, (v.field_tree(field),)))


def _pair(value: Value, sides: list[int], wanted: str) -> list[int]:
    """In thousandths of a cell. A percentage is of the scope's side."""
    if not v.is_list(value) or len(value) != 2:
        raise v.mismatch(wanted, value)
    pair = [
        v.thousandths(given * side if isinstance(given, Percent) else given)
        for given, side in zip(value, sides, strict=True)
    ]
    if max(map(abs, pair)) > _FARTHEST * ONE:
        raise v.mismatch(f"distances of up to {_FARTHEST:,}", value)
    return pair


def _hill(caller: Caller, op: Op, height: Value, radius: Value, at: Value, turn: Value) -> Value:
    geometry = caller.lookup(VIEW).plan.geometry
    sides = list(geometry.on_plan(caller.lookup("size")))
    top = _pair(at, [side - 1 for side in sides], "a place such as (10, 20) or (25%, 50%)")
    if not v.is_list(radius):
        radius, sides = (radius, radius), [min(sides)] * 2
    radii = _pair(radius, sides, "a distance, or two such as (20, 8)")
    if min(radii) <= 0:
        raise v.mismatch("a distance above 0", radius[radii.index(min(radii))])
    cosine, sine = direction(v.number(turn))
    # North is high y but low z, and a turn is anticlockwise on the map either way.
    turned = cosine, sine if geometry.is_flat else -sine
    places = (caller.lookup(AXES[axis]).tree for axis in geometry.plan_axes)
    shape = Selection(op, (*places, *top, *radii, *turned))
    return Field(Selection(Op.MULTIPLY, (v.field_tree(height), shape)))


def peak(
    caller: Caller,
    height: Value = 1,
    spread: Value = _SPREAD,
    at: Value = (HALF, HALF),
    turn: Value = 0,
) -> Value:
    return _hill(caller, Op.PEAK, height, spread, at, turn)


def mound(op: Op) -> Callable[..., Value]:
    def apply(
        caller: Caller,
        height: Value = 1,
        radius: Value = (HALF, HALF),
        at: Value = (HALF, HALF),
        turn: Value = 0,
    ) -> Value:
        return _hill(caller, op, height, radius, at, turn)

    return apply
