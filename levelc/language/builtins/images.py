"""The functions that lay an image over the level, with its top to the north."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.algorithms.terrain.resize import stretched
from levelc.algorithms.terrain.sketches import coverage
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.top_view import VIEW, baked, baked_cells
from levelc.language.idle_steps import IDLE
from levelc.language.values import Value

if TYPE_CHECKING:
    from levelc.algorithms.terrain.images import Pixels

FILES = " files"  # Under this name, which no grammar can write, are the `MapFiles`.
_FINER = 12  # Bits below a pixel's own, so that 8-bit slopes stay smooth when stretched.


def pixels(caller: Caller, file: Value) -> Pixels:
    """An image in the grammar's folder. A function that reads one is in `IMAGE_READERS`."""
    found: Pixels = caller.lookup(FILES).image(v.text(file))
    return found


def north_up(caller: Caller, rows: Array) -> Array:
    """From [column, row] to the plan."""
    return rows[:, ::-1] if caller.lookup(VIEW).plan.geometry.is_flat else rows


def part_of(values: Array, part: Value) -> Array:
    if part is None:
        return values
    if not v.is_list(part) or len(part) != 4:
        raise v.mismatch("a part as (left, top, width, height), in pixels or percentages", part)
    width, height = values.shape[:2]
    left, top, across, down = (
        v.whole(v.of_side(given, side))
        for given, side in zip(part, (width, height) * 2, strict=True)
    )
    if not (0 <= left < left + across <= width and 0 <= top < top + down <= height):
        raise InputError(
            f"{v.show(part)} is not a part of this image of {width} by {height} pixels",
            hints=["give its left, top, width and height"],
        )
    return values[left : left + across, top : top + down]


def image(
    caller: Caller, file: Value, part: Value = None, black: Value = None, white: Value = None
) -> Value:
    read = pixels(caller, file)
    seen = read.grey[read.opaque]
    low, high = (int(seen.min()), int(seen.max())) if seen.size else (0, 0)
    grey = np.where(read.opaque, read.grey, low)
    if low == high:
        low, high = 0, read.white
    low, high = (own if to is None else v.whole(to) for own, to in ((low, black), (high, white)))
    if low == high or max(abs(low), abs(high)) > 2**16:
        raise InputError("`black` and `white` must be two different values that a pixel can have")
    shape = caller.lookup(VIEW).plan.shape
    values = stretched(part_of(grey, part) << _FINER, shape).astype(np.int64)
    return baked(north_up(caller, (values - (low << _FINER)) * FINE // (high - low << _FINER)))


def painted(
    caller: Caller, file: Value, color: Value, within: Value = Fraction(1, 5), part: Value = None
) -> Value:
    rgb = tuple(bytes.fromhex(v.colour(color)[1:7]))
    tolerance = v.share(within) * 255 // ONE
    rgba, shape = part_of(pixels(caller, file).rgba, part), caller.lookup(VIEW).plan.shape
    covered = north_up(caller, coverage(rgba, rgb, tolerance, shape) >= 128)
    why = "" if covered.any() else f"no cell of {v.text(file)} is painted {v.colour(color)}"
    caller.lookup(IDLE).note(caller.span, why and f"{why}: {_nearest_colour(rgba, rgb)}")
    return baked_cells(covered)


def _nearest_colour(rgba: Array, wanted: tuple[int, ...]) -> str:
    if not len(seen := rgba[rgba[..., 3] >= 128][:, :3]):
        return "it is all see-through"
    apart = np.abs(seen.astype(np.int16) - np.array(wanted, np.int16)).max(axis=1)
    if not (off := int(apart.min())):
        return "what has that colour is too thin to cover half of one"
    nearest = seen[apart.argmin()].tobytes().hex()
    return f"its nearest colour is #{nearest}, which is {-(-100 * off // 255)}% off"
