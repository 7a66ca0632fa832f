"""Operations that turn, reflect or move a scope."""

from __future__ import annotations

from levelc.algorithms.grid import AXES, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.language import values as v
from levelc.language.values import Value


@operation("mirror x { Half }", (), (AXES,), needs_word=True, braces="body")
def mirror(call: Call) -> None:
    scope, axis = call.scope, call.axis
    if len(scope.mirrors) >= limits.MIRRORS:
        raise InputError(f"mirrors are nested more than {limits.MIRRORS} deep")
    world_axis, (low, high) = scope.axes[axis][0], scope.bounds()
    mirrors = ((world_axis, low[world_axis] + high[world_axis]), *scope.mirrors)
    if scope.mask is not None:  # A copy must not land outside the scope.
        scope = scope.masked(scope.flipped(axis).included)
    call.run(scope.slab(axis, 0, (scope.size[axis] + 1) // 2)._replace(mirrors=mirrors))


@operation("flip x { Stairs }", (), (AXES,), needs_word=True, braces="body")
def flip(call: Call) -> None:
    call.run(call.scope.flipped(call.axis))


def _quarter_turns(value: Value) -> int:
    if v.number(value) % 90:
        raise v.mismatch("a multiple of 90 degrees", value)
    return v.whole(value) // 90 % 4


@operation("rotate 90 { Stairs }", ("degrees",), (AXES,), braces="body")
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
