"""The functions that give a field of position alone, and so need no part of the map."""

from __future__ import annotations

from collections.abc import Callable

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES
from levelc.algorithms.peaks import direction
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.top_view import VIEW
from levelc.language.values import Percent, Value
from levelc.model.selection import Field, Op, Selection
from levelc.query.points import SOLID_NOISE

HALF, _SPREAD = Percent(1, 2), Percent(3, 20)
_HALVES = (HALF, HALF)
_FARTHEST = 100_000_000


def feature_size(value: Value) -> int:
    return v.whole_between(value, 2, 4096, "a size from 2 to 4,096")


def noise(op: Op) -> Callable[..., Value]:
    def apply(
        caller: Caller,
        size: Value,
        octaves: Value = 1,
        roughness: Value = HALF,
        ridges: Value = False,
        tall: Value = None,
    ) -> Value:
        sizes = [feature_size(size)]
        if op in SOLID_NOISE:
            sizes.append(feature_size(size if tall is None else tall))
        count = v.whole_between(octaves, 1, 12, "1 to 12 octaves")
        ridged = ONE * ridges if isinstance(ridges, bool) else v.share(ridges)
        style = count, v.share(roughness), ridged
        return Field(Selection(op, (f"{caller.dice.bits():016x}", *sizes, *style)))

    return apply


def _pair(value: Value, sides: list[int], wanted: str) -> list[int]:
    """In thousandths of a cell. A percentage is of the scope's side."""
    if not v.is_list(value) or len(value) != 2:
        raise v.mismatch(wanted, value)
    pair = [v.thousandths(v.of_side(given, side)) for given, side in zip(value, sides, strict=True)]
    if max(map(abs, pair)) > _FARTHEST * ONE:
        raise v.mismatch(f"distances of up to {_FARTHEST:,}", value)
    return pair


def mound(
    op: Op,
    caller: Caller,
    height: Value = 1,
    radius: Value = _HALVES,
    at: Value = _HALVES,
    turn: Value = 0,
) -> Value:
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
    caller: Caller, height: Value = 1, spread: Value = _SPREAD, at: Value = _HALVES, turn: Value = 0
) -> Value:
    return mound(Op.PEAK, caller, height, spread, at, turn)
