"""Operations on the faces and edges of a scope, and round shapes in three dimensions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from levelc.algorithms.arrays import box_highest, neighbour
from levelc.algorithms.grid import NO_WRAP, Array, Vec, vec
from levelc.expand.call import SIZE, Call, operation
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language import values as v
from levelc.model.selection import NOWHERE, SOLID, Selection

# Quarter turns about y that bring each side to the front.
_TURNS = {"front": 0, "right": 1, "back": 2, "left": 3}
_FACES = ("sides", *_TURNS, "top", "bottom")


def _has(mask: Array, dx: int, dy: int, dz: int) -> Array:
    return neighbour(mask, (dx, dy, dz), NO_WRAP)


def _corners(mask: Array) -> Array:
    """The upright edges: where two faces meet, pointing outward or inward."""
    found = np.zeros_like(mask)
    for dx in (-1, 1):
        for dz in (-1, 1):
            beside, behind = _has(mask, dx, 0, 0), _has(mask, 0, 0, dz)
            found |= (~beside & ~behind) | (beside & behind & ~_has(mask, dx, 0, dz))
    corners: Array = found & mask
    return corners


def _facing(scope: Scope, side: str) -> Scope:
    for _ in range(_TURNS[side]):
        scope = scope.turned(0, 2)
    return scope


def _layers(scope: Scope, cells: Array, axis: int) -> Iterator[Scope]:
    others = tuple(a for a in range(3) if a != axis)
    for start in np.flatnonzero(cells.any(axis=others)).tolist():
        layer = scope._replace(mask=cells).slab(axis, start, 1)
        yield from layer.pieces(layer.included)


@operation("faces sides { Wall }", (), (_FACES,), needs_word=True, braces="body")
def faces(call: Call) -> None:
    """A side face lies between edges, with x along it, y up and z leading inward."""
    (word,), found = call.words, list[Scope]()
    if word in ("top", "bottom"):
        mask = call.scope.included
        found += _layers(call.scope, mask & ~_has(mask, 0, 1 if word == "top" else -1, 0), 1)
    for side in (side for side in _TURNS if word in (side, "sides")):
        mask = (scope := _facing(call.scope, side)).included
        found += _layers(scope, mask & ~_has(mask, 0, 0, -1) & ~_corners(mask), 2)
    call.run_each(found)


@operation(
    "against(2, 1, 1, clear_of = door) { Sofa }",
    (*SIZE, "clear_of?"),
    braces="body",
    idle="this found no empty box of that size beside a wall",
)
def against(call: Call) -> None:
    """An empty box on the floor, with a wall at its front and room to stand at its back."""
    width, height, depth = size = call.size()
    shunned = call.get("clear_of", v.selection, NOWHERE)
    options: list[tuple[Scope, Array]] = []
    for side in _TURNS if min(size) else ():
        scope = _facing(call.scope, side).slab(1, 0, height)
        if scope.size[0] < width or scope.size[1] < height or scope.size[2] <= depth:
            continue
        fits = np.all([_by_walls(call, copy, size, shunned) for copy in scope.copies()], axis=0)
        options += [(scope, corner) for corner in np.argwhere(fits)]
    while options:
        scope, (x, z) = options.pop(call.dice.below(len(options)))
        if not _crowds_itself(call, box := scope.box(vec((x, 0, z)), size)):
            call.run(box)
            return


def _by_walls(call: Call, scope: Scope, size: Vec, shunned: Selection) -> Array:
    """For each corner on the floor, whether a box there is against the wall at the front."""
    canvas, (width, _, depth) = call.canvas, size
    numbers = canvas.numbers(scope.box((-1, 0, -1), vec(np.add(scope.size, (2, 0, 2)))))
    tiles, exists = canvas.tiles.drafted(numbers), numbers != OUTSIDE
    empty = exists & (tiles == canvas.setting.air) & ~np.isin(numbers, list(canvas.entities.stacks))
    empty = (empty[1:-1, :, 1:-1] & scope.included).all(axis=1)
    within = np.pad(scope.included[:, 0], 1)  # What is solid in here is furniture.
    wall = (canvas.setting.having(SOLID)[tiles[:, 0]] & exists[:, 0] & ~within)[1:-1, : -2 - depth]
    near = np.any((exists & call.frame.selects(shunned, numbers))[:, :, :-1], axis=1)
    return np.asarray(
        ~box_highest(~empty, width, depth + 1)
        & ~box_highest(~wall, width, 1)
        & ~box_highest(near, width + 2, depth + 2)
    )


def _crowds_itself(call: Call, box: Scope) -> bool:
    """Whether a mirrored copy lands on part of the box, or on the row to stand in."""
    own, *copies = (set(call.canvas.cells_of(copy).tolist()) for copy in box.copies())
    row = box.box((0, 0, box.size[2]), (*box.size[:2], 1))
    needed = own.union(call.canvas.cells_of(row).tolist())
    return any(copy != own and copy & needed for copy in copies)


@operation("edges { Post }", braces="body")
def edges(call: Call) -> None:
    call.run_each(list(call.scope.pieces(_corners(call.scope.included))))


@operation("outset 1 { Eaves }", ("by",), braces="body")
def outset(call: Call) -> None:
    call.run(call.scope.widened(call.need("by", lambda value: call.length(value, 0))))


def _within(scope: Scope, axes: str, rising: bool) -> Scope:
    """An ellipse across some axes. If `rising`, its middle is at the bottom."""
    reach = np.zeros(scope.size)
    for axis, index in enumerate(np.indices(scope.size)):
        length = scope.size[axis]
        if "xyz"[axis] in axes:
            # Only +, * and / are used, which give the same bits on every machine.
            odd = 2 * index + 1
            share = odd / (2 * length) if rising and axis == 1 else (odd - length) / length
            reach += share * share
    return scope.masked(reach <= 1)


@operation("cylinder { Tower }", braces="body")
def cylinder(call: Call) -> None:
    call.run(_within(call.scope, "xz", rising=False))


@operation("dome { glass }", braces="body")
def dome(call: Call) -> None:
    call.run(_within(call.scope, "xyz", rising=True))


@operation("arch { air }", braces="body")
def arch(call: Call) -> None:
    """Straight sides, under a half circle."""
    scope = call.scope
    legs = max(0, scope.size[1] - (scope.size[0] + 1) // 2)
    mask = np.ones(scope.size, dtype=bool)
    curve = scope.box((0, legs, 0), vec(mask[:, legs:].shape))
    mask[:, legs:] = _within(curve, "xy", rising=True).included
    call.run(scope.masked(mask))
