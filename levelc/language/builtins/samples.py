"""The functions that make a field from a sample, and the arguments that operations share."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import FINE
from levelc.algorithms.grid import Array
from levelc.algorithms.quilting import cut_tiles, quilts
from levelc.algorithms.quilting.quilts import Drawn, Heights, Sample
from levelc.algorithms.terrain.resize import stretched
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.images import north_up, part_of, pixels
from levelc.language.builtins.top_view import VIEW, baked
from levelc.language.values import Value
from levelc.model.selection import Field

_FIELD_PATCH = 64
_MOST_COLOURS = 4


class Surface(NamedTuple):
    """What is to be covered, with any cells that are drawn on it already."""

    shape: tuple[int, int]
    drawn: Drawn | None = None
    whole_rows: bool = False  # Each patch is as tall as the sample, so rows keep their places.


def heights_of(caller: Caller, sample: Value, part: Value) -> Array:
    """In millionths, and laid as the plan is. An image runs from 0 to 1, as with `image`."""
    if isinstance(sample, Field):
        rows = north_up(caller, caller.lookup(VIEW).plan.fine(sample.tree))
    elif isinstance(sample, str):
        read = pixels(caller, sample)
        if not part_of(read.opaque, part).all():
            raise see_through(sample)
        low, high = int(read.grey[read.opaque].min()), int(read.grey[read.opaque].max())
        low, high = (low, high) if low < high else (0, read.white)
        rows = (read.grey.astype(np.int64) - low) * FINE // (high - low)
    else:
        raise v.mismatch("a field or the name of an image", sample)
    return north_up(caller, part_of(rows, part))


def see_through(name: str) -> InputError:
    hint = "choose a piece that has none, with `part = (left, top, width, height)`"
    return InputError(f"the sample {name} has transparent pixels", hints=[hint])


def zoom_of(value: Value) -> v.Number:
    if not 0 < v.number(value) <= 64:
        raise v.mismatch("a zoom above 0, and up to 64 cells to a pixel", value)
    return v.number(value)


def _zoomed(values: Array, zoom: Value) -> Heights:
    shape = [max(1, math.floor(side * zoom_of(zoom))) for side in values.shape]
    if zoom > 1 and math.prod(shape) > limits.LEVEL_SIDE**2:
        hint = "take a smaller `part`, or less `zoom`"
        raise InputError(f"the sample would have over {limits.LEVEL_SIDE**2:,} cells", hints=[hint])
    return Heights(stretched(values, tuple(shape))[..., None])


def _side(given: Value, least: int, sample: Sample, room: int) -> int:
    if room < least:
        width, height, _ = sample.values.shape
        raise InputError(f"a sample of {width} by {height} is too small: it needs {least} a side")
    if given is None:
        most = 12 if type(sample) is Sample else _FIELD_PATCH
        return max(least, min(most, max(4, room // 3), room))
    return v.whole_between(given, least, room, f"a size from {least} to the sample's {room}")


def quilted(size: Value, overlap: Value, dice: Dice, sample: Sample, surface: Surface) -> Array:
    shape, drawn, whole_rows = surface
    width, height, _ = sample.values.shape
    room = width if whole_rows else min(width, height)
    side = _side(size, 2, sample, room)
    shared = max(1, (side + 2) // 4) if overlap is None else v.whole(overlap)
    if not 1 <= shared <= side // 2:
        raise v.mismatch(f"an overlap from 1 to {side // 2}, which is half a patch", overlap)
    patch = side, height if whole_rows else side
    count = math.prod(map(quilts.patches_along, shape, patch, (shared, shared)))
    if count > limits.PATCHES:
        message = f"this takes {count:,} patches, and the limit is {limits.PATCHES:,}"
        raise InputError(message, hints=["give a larger `size`, or use `wang`"])
    return quilts.quilt(sample, shape, patch, shared, dice, drawn)


def wang_tiled(size: Value, colors: Value, dice: Dice, sample: Sample, surface: Surface) -> Array:
    side = _side(size, cut_tiles.LEAST_SIDE, sample, min(sample.values.shape[:2]))
    count = v.whole_between(colors, 1, _MOST_COLOURS, f"1 to {_MOST_COLOURS} colors of corner")
    made = cut_tiles.tiled(sample, surface.shape, side, count, dice)
    if surface.drawn:
        quilts.darn(sample, made, surface.drawn, side, dice)
    return made


def own_dice(caller: Caller) -> Dice:
    """A stream for one call, which takes one roll of the caller's."""
    return caller.dice.fork(caller.dice.bits())


def quilt(
    caller: Caller,
    sample: Value,
    size: Value = None,
    overlap: Value = None,
    zoom: Value = 1,
    part: Value = None,
) -> Value:
    heights, shape = _zoomed(heights_of(caller, sample, part), zoom), caller.lookup(VIEW).plan.shape
    return baked(quilted(size, overlap, own_dice(caller), heights, Surface(shape))[..., 0])


def wang(
    caller: Caller,
    sample: Value,
    size: Value = None,
    colors: Value = 3,
    zoom: Value = 1,
    part: Value = None,
) -> Value:
    heights, shape = _zoomed(heights_of(caller, sample, part), zoom), caller.lookup(VIEW).plan.shape
    return baked(wang_tiled(size, colors, own_dice(caller), heights, Surface(shape))[..., 0])
