"""The functions that work out a field for the whole map at once, when they are called."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain import erosion, subdivision
from levelc.algorithms.terrain import rivers as water
from levelc.algorithms.terrain.resize import stretched
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.images import north_up
from levelc.language.builtins.landforms import HALF, feature_size
from levelc.language.builtins.samples import own_dice
from levelc.language.builtins.top_view import VIEW, baked, baked_cells
from levelc.language.values import Value

_MOST_STORMS = 20
_HIGHEST = 1_000_000


def _shape(caller: Caller) -> tuple[int, int]:
    width, depth = caller.lookup(VIEW).plan.shape
    return width, depth


def _heights(caller: Caller, field: Value) -> Array:
    return np.array(caller.lookup(VIEW).plan.fine(v.field_tree(field)), np.int64, order="C")


def _between(value: Value, low: int, high: int, what: str) -> v.Number:
    return v.between(value, low, high, f"{what} from {low:,} to {high:,}")


def _height(value: Value) -> int:
    return int(_between(value, -_HIGHEST, _HIGHEST, "a height") * FINE)


def _slope(value: Value) -> int:
    return int(_between(value, 0, 1000, "a slope") * FINE)


def fractal(caller: Caller, size: Value, roughness: Value = HALF) -> Value:
    dice, shape = own_dice(caller), _shape(caller)
    return baked(subdivision.diamond_square(shape, feature_size(size), v.share(roughness), dice))


def lsystem(
    caller: Caller, rules: Value, rises: Value, steps: Value = None, roughness: Value = HALF
) -> Value:
    moves = np.array([_height(rise) for rise in v.items(rises)])
    fours = v.items(rules) if v.is_list(v.items(rules)[0]) else (rules,)
    for rule in fours:
        if not v.is_list(rule) or len(rule) != 4:
            raise v.mismatch("a rule of four symbols, such as (0, 1, 1, 2)", rule)
    if len(fours) != len(moves):
        raise InputError(
            f"each symbol needs a rule and a rise, but these are {len(fours)} and {len(moves)}"
        )
    symbols = [int(_between(s, 0, len(moves) - 1, "a symbol")) for rule in fours for s in rule]
    shape = _shape(caller)
    count = max(1, (max(shape) - 1).bit_length()) if steps is None else steps
    count = int(_between(count, 1, 11, "a number of steps"))
    heights = subdivision.l_system(
        np.reshape(symbols, (-1, 2, 2)), moves, count, v.share(roughness)
    )
    if np.abs(heights).max() > _HIGHEST * FINE:
        raise InputError(f"a field can't be larger than {_HIGHEST:,} in any cell")
    return baked(north_up(caller, stretched(heights, shape)))


def crumble(caller: Caller, field: Value, slope: Value = 1, steps: Value = 50) -> Value:
    count = int(_between(steps, 0, 1000, "a number of steps"))
    return baked(erosion.crumbled(_heights(caller, field), _slope(slope), count))


def erode(
    caller: Caller,
    field: Value,
    amount: Value = HALF,
    size: Value = None,
    sea: Value = 0,
    slope: Value = 1,
    silt: Value = HALF,
) -> Value:
    storms = -(-v.share(amount) * _MOST_STORMS // ONE)
    widest = min(_shape(caller)) // 8 if size is None else feature_size(size)
    weather = erosion.Weather(storms, widest, _height(sea), _slope(slope), v.share(silt))
    return baked(erosion.eroded(_heights(caller, field), weather, own_dice(caller)))


def flow(caller: Caller, field: Value, sea: Value = 0) -> Value:
    heights = _heights(caller, field)
    area = water.streams_of(heights, _height(sea)).area().reshape(heights.shape)
    return baked(np.minimum(area, _HIGHEST) * FINE)


def filled(caller: Caller, field: Value, sea: Value = 0) -> Value:
    heights = _heights(caller, field)
    return baked(water.streams_of(heights, _height(sea)).filled(heights).reshape(heights.shape))


def drained(caller: Caller, field: Value, sea: Value = 0) -> Value:
    return baked(water.drained(_heights(caller, field), _height(sea)))


def rivers(
    caller: Caller, field: Value, area: Value = None, sea: Value = 0, wide: Value = 5
) -> Value:
    heights = _heights(caller, field)
    least = max(8, heights.size // 400) if area is None else _between(area, 1, 10**7, "an area")
    widest = int(_between(wide, 1, 31, "a width"))
    return baked_cells(water.rivers(heights, _height(sea), int(least), widest))
