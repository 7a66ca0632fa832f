"""The functions that give a field of position alone, and so need no part of the map."""

from __future__ import annotations

from collections.abc import Callable

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES
from levelc.algorithms.peaks import direction
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.top_view import VIEW
from levelc.language.values import Percent, Value
from levelc.model.selection import Field, Op, Selection

HALF, _SPREAD = Percent(1, 2), Percent(3, 20)
_HALVES = (HALF, HALF)
_SHAPES = {"bell": Op.PEAK, "cone": Op.CONE, "bump": Op.BUMP}
_FARTHEST = 100_000_000


def feature_size(value: Value) -> int:
    return v.whole_between(value, 2, 4096, "a size from 2 to 4,096")


def noise(flat: Op, solid: Op) -> Callable[..., Value]:
    def apply(
        caller: Caller,
        size: Value,
        octaves: Value = 1,
        roughness: Value = HALF,
        ridges: Value = False,
        tall: Value = None,
    ) -> Value:
        op = flat if tall is None else solid
        sizes = [feature_size(side) for side in (size, tall) if side is not None]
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


def peak(
    caller: Caller,
    height: Value = 1,
    spread: Value = None,
    at: Value = _HALVES,
    turn: Value = 0,
    shape: Value = "bell",
) -> Value:
    if (op := _SHAPES.get(v.text(shape))) is None:
        raise InputError(f'no peak has the shape "{shape}"', hints=suggest_or_list(shape, _SHAPES))
    radius: Value = (_SPREAD if op == Op.PEAK else _HALVES) if spread is None else spread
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
    outline = Selection(op, (*places, *top, *radii, *turned))
    return Field(Selection(Op.MULTIPLY, (v.field_tree(height), outline)))
