"""Operations that reshape a scope."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import AXES, NO_WRAP, Array, vec
from levelc.expand.call import ALIGNMENT, SIDES, SIZE, Call, operation
from levelc.expand.scope import Scope
from levelc.language import values as v
from levelc.language.builtins.rows import ITEM
from levelc.language.values import Value

_ANY_AXES = tuple((axis,) for axis in AXES)


@operation("box top left (4, 2) { Ledge }", SIZE, ALIGNMENT, braces="body")
def box(call: Call) -> None:
    size = call.size()
    call.run(call.scope.part(call.aligned(size), size))


@operation("add right (3, 2) { Wing }", SIZE, ALIGNMENT, needs_word=True, braces="body")
def add(call: Call) -> None:
    """The first word is the side to add to. Any others say where along it."""
    size = call.size()
    corner = list(call.aligned(size))
    for axis, (low, high) in enumerate(SIDES):
        if call.words[0] in (low, high):
            # Slide in from beyond that side until the box meets the scope's own cells.
            across = tuple(
                slice(None) if a == axis else slice(max(0, c), c + n)
                for a, (c, n) in enumerate(zip(corner, size, strict=True))
            )
            others = tuple(a for a in range(3) if a != axis)
            met = np.flatnonzero(call.scope.included[across].any(axis=others)).tolist()
            met = met or [0, call.scope.size[axis] - 1]
            corner[axis] = met[0] - size[axis] if call.words[0] == low else met[-1] + 1
    call.run(call.scope.joined(vec(corner), size, present=True) if min(size) else call.scope)


@operation("cut top left (2, 2) { Wall }", SIZE, ALIGNMENT, braces="body")
def cut(call: Call) -> None:
    size = call.size()
    call.run(call.scope.joined(call.aligned(size), size, present=False))


def _inner(scope: Scope, by: int, axes: list[int]) -> Scope:
    for axis in axes:
        if scope.mask is not None:
            kept = scope.mask
            for _ in range(min(by, scope.size[axis])):
                ahead, behind = (vec(step * (a == axis) for a in range(3)) for step in (1, -1))
                kept = kept & neighbour(kept, ahead, NO_WRAP) & neighbour(kept, behind, NO_WRAP)
            scope = scope.masked(kept)
        scope = scope.slab(axis, by, scope.size[axis] - 2 * by)
    return scope


@operation("inset 1 { Room }", ("by",), _ANY_AXES, braces="body")
def inset(call: Call) -> None:
    call.run(_inner(call.scope, call.need("by", call.amount), call.axes))


@operation("frame(border)", ("with", "thickness?"), _ANY_AXES, braces="optional")
def frame(call: Call) -> None:
    thickness = call.get("thickness", call.amount, 1)
    inner = _inner(call.scope, thickness, call.axes)
    rim = np.ones(call.scope.size, dtype=bool)
    if not inner.is_empty:
        margins = (thickness * (axis in call.axes) for axis in range(3))
        middle = tuple(slice(m, m + n) for m, n in zip(margins, inner.size, strict=True))
        rim[middle] = ~inner.included
    call.apply("with", call.scope.masked(rim))
    call.run(inner)


@operation("oval { surface }", braces="body")
def oval(call: Call) -> None:
    width, height, depth = call.scope.size
    x, y, z = (
        2 * index + 1 - n
        for index, n in zip(np.indices(call.scope.size, np.int64), call.scope.size, strict=True)
    )
    reach = (x * height * depth) ** 2 + (y * width * depth) ** 2 + (z * width * height) ** 2
    call.run(call.scope.masked(reach <= (width * height * depth) ** 2))


def _selected(call: Call) -> Array:
    return call.need("cells", lambda value: call.frame.selected(v.selection(value)))


@operation("where(ground and speckle(30%)) { grass }", ("cells",), braces="body", idle="")
def where(call: Call) -> None:
    call.run(call.scope.masked(_selected(call)))


@operation("each(ground) { Ledge }", ("cells",), braces="body", binds=(ITEM,), idle="")
def each(call: Call) -> None:
    def items_or_cells(value: Value) -> Array | tuple[Value, ...]:
        return value if v.is_list(value) else call.frame.selected(v.selection(value))

    found = call.need("cells", items_or_cells)
    if not isinstance(found, tuple):
        call.run_each(list(call.scope.pieces(found)))
        return
    for index, item in enumerate(found):
        call.run(call.scope, names={ITEM: item, "index": index, "parts": len(found)})
