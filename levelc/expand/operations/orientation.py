"""Operations that turn, reflect or move a scope, or copy what is written in it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from levelc.algorithms.grid import AXES, vec
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.scope import Scope
from levelc.language import values as v
from levelc.language.place_sets import copy_count
from levelc.language.values import Value
from levelc.model.copying import Copying, mirror_image, nested, round_a_wrap, round_the_middle


@operation("mirror x { Half }", (), (AXES,), needs_word=True, braces="body")
def mirror(call: Call) -> None:
    scope, axis = call.scope, call.axis
    copying = mirror_image(scope.axes[axis][0], *scope.bounds())
    _run_in_part(call, copying, {axis: (scope.size[axis] + 1) // 2})


@operation("copies 4 { Slice }", ("count",), braces="body")
def copies(call: Call) -> None:
    count, scope = call.need("count", copy_count), call.scope
    if count == 1:
        call.run(scope)
        return
    along, copying = round_a_wrap(count, call.canvas.geometry)
    axis, length = _own_axis(scope, along), call.canvas.size[along]
    if scope.size[axis] != length:
        message = f"copies go all round the wrap, but this scope has {scope.size[axis]} cells of it"
        raise InputError(f"{message}, not {length}", hints=["put `copies` outside what narrows it"])
    _run_in_part(call, copying, {axis: length // count})


@operation("turns 4 { Quarter }", ("count",), braces="body")
def turns(call: Call) -> None:
    count, scope, geometry = call.need("count", copy_count), call.scope, call.canvas.geometry
    if count == 1:
        call.run(scope)
        return
    copying = round_the_middle(count, call.canvas.setting, geometry, *scope.bounds())
    halved = sorted(_own_axis(scope, axis) for axis in geometry.plan_axes)[: count // 2]
    _run_in_part(call, copying, {axis: (scope.size[axis] + 1) // 2 for axis in halved})


def _own_axis(scope: Scope, world_axis: int) -> int:
    return [axis for axis, _ in scope.axes].index(world_axis)


def _run_in_part(call: Call, copying: Copying, lengths: Mapping[int, int]) -> None:
    """Run in the scope's first so many cells along some axes, and copy all that is written."""
    scope = call.scope
    if scope.mask is not None:  # A copy must not land outside the scope.
        at, inside = np.indices(scope.size), scope.mask
        for copy in scope._replace(copying=copying).copies()[1:]:
            landed = [at[0]] * 3
            for source, (axis, sign) in enumerate(copy.axes):
                own = _own_axis(scope, axis)
                along = copy.origin[axis] + sign * at[source] - scope.origin[axis]
                landed[own] = along * scope.axes[own][1] % scope.size[own]
            inside = inside & scope.mask[tuple(landed)]
        scope = scope.masked(inside)
    for axis, length in lengths.items():
        scope = scope.slab(axis, 0, length)
    call.run(scope._replace(copying=nested(copying, scope.copying)))


@operation("flip x { Ramp }", (), (AXES,), needs_word=True, braces="body")
def flip(call: Call) -> None:
    call.run(call.scope.flipped(call.axis))


def _quarter_turns(value: Value) -> int:
    if v.number(value) % 90:
        raise v.mismatch("a multiple of 90 degrees", value)
    return v.whole(value) // 90 % 4


@operation("rotate 90 { Ramp }", ("degrees",), (AXES,), braces="body")
def rotate(call: Call) -> None:
    """Anticlockwise about an axis: z, which points out of a side view, unless one is named."""
    about, scope = call.axis if call.words else 2, call.scope
    for _ in range(call.need("degrees", _quarter_turns)):
        scope = scope.turned((about + 1) % 3, (about + 2) % 3)
    call.run(scope)


@operation("shift(0, -1) { Shadow }", ("x", "y", "z?"), braces="body")
def shift(call: Call) -> None:
    by = vec(call.get(axis, lambda value: v.whole(v.roll(value, call.dice)), 0) for axis in AXES)
    call.run(call.scope._replace(origin=call.scope.world(by)))
