"""Roofs, as heights over a footprint. Those of its wings merge, as the highest wins."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import moved
from levelc.algorithms.curved_roofs import curved_roof
from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language import values as v
from levelc.language.blocks import member
from levelc.language.values import Value
from levelc.model.selection import Selection

_KINDS = ("gable", "hip", "shed", "flat", "cone")
_CURVES = ("pitch", "flare", "gablet")
_UPHILL = {"east": (1, 0), "west": (-1, 0), "south": (0, 1), "north": (0, -1)}
_Box = tuple[slice, slice]


class _Material(NamedTuple):
    """A plain block or a blend has no stairs or slab, and makes a stepped roof."""

    block: Selection
    stairs: dict[tuple[str, str], Selection]
    slab: Selection
    top_slab: Selection


class _RoofShape(NamedTuple):
    """The top of each column: stairs where it has a way uphill, or else a slab or a block."""

    heights: Array
    uphill: Array
    is_slab: Array


def _material(call: Call, value: Value) -> _Material:
    if not isinstance(value, str):
        block = v.paint(value)
        return _Material(block, {}, block, block)
    if not (version := call.canvas.setting.minecraft):
        raise InputError("only Minecraft has families of blocks", hints=["give a tile"])
    stairs = member(value, "stairs", version)
    turned = {
        (way, half): member(member(stairs, way, version), half, version)
        for way in _UPHILL
        for half in ("bottom", "top")
    }
    slab = member(value, "slab", version)
    return _Material(member(value, "block", version), turned, slab, member(slab, "top", version))


def _rectangles(plan: Array) -> Iterator[_Box]:
    """Those that can't be made larger."""
    cuts = [0, *(1 + np.flatnonzero((plan[1:] != plan[:-1]).any(axis=1))).tolist(), len(plan)]
    for first, left in enumerate(cuts):
        for right in cuts[first + 1 :]:
            ends = np.flatnonzero(
                np.diff(plan[left:right].all(axis=0), prepend=False, append=False)
            )
            for front, back in ends.reshape(-1, 2).tolist():
                wider = [x for x in (left - 1, right) if 0 <= x < len(plan)]
                if not any(plan[x, front:back].all() for x in wider):
                    yield slice(left, right), slice(front, back)


def _ridge(box: _Box, asked: str) -> int:
    """The axis of the plan that a rectangle's ridge runs along."""
    width, depth = (side.stop - side.start for side in box)
    return "xz".index(asked) if asked else int(width < depth)


def _gabled(box: _Box, boxes: list[_Box], asked: str) -> _Box:
    """A wing ends at the ridge of a greater roof, or it would show as a gable on the far side."""

    def bulk(of: _Box) -> tuple[int, int]:
        length, span = (of[axis ^ _ridge(of, asked)] for axis in (0, 1))
        return span.stop - span.start, length.stop - length.start

    axis = _ridge(box, asked)
    start, stop, span = box[axis].start, box[axis].stop, box[1 - axis]
    for other in boxes:
        crosses = other[1 - axis].start <= span.start and span.stop <= other[1 - axis].stop
        if crosses and _ridge(other, asked) != axis and bulk(other) > bulk(box):
            middle = (other[axis].start + other[axis].stop) // 2
            start = middle if other[axis].start == box[axis].start else start
            stop = middle if other[axis].stop == box[axis].stop else stop
    return (span, slice(start, stop)) if axis else (slice(start, stop), span)


def _pitched(plan: Array, kind: str, ridge: str) -> Array:
    """From 0 at the eaves, and -1 outside."""
    heights, boxes = np.where(plan, 0, -1), list(_rectangles(plan))
    for whole in boxes:
        box = _gabled(whole, boxes, ridge) if kind == "gable" else whole
        inward = [
            np.minimum(i[box] - side.start, side.stop - 1 - i[box])
            for i, side in zip(map(np.asarray, np.indices(plan.shape)), whole, strict=True)
        ]
        slope = np.minimum(*inward) if kind == "hip" else inward[1 - _ridge(whole, ridge)]
        heights[box] = np.maximum(heights[box], slope)
    return heights


def _cone(inside: Array, overhang: int) -> _RoofShape:
    """It steepens from a round brim to its tip. Every stair faces the middle."""
    x, z = (2 * i + 1 - n for i, n in zip(np.indices(inside.shape), inside.shape, strict=True))
    # In half cells. IEEE square roots are exact.
    radius = np.sqrt(x * x + z * z)
    rim = radius[inside].max()
    heights = np.where(radius <= rim + 2 * overhang, 0, -1)
    inward = rim - radius[inside]
    heights[inside] = (inward * (0.9 + inward / (5 * rim + 1))).astype(int) + (overhang > 0)
    uphill = np.where(abs(x) > abs(z), x > 0, 2 + (z > 0))
    return _RoofShape(heights, np.where(radius > 0, uphill, -1), np.zeros_like(inside))


def _surface(plan: Array, inside: Array, kind: str, ridge: str, overhang: int) -> _RoofShape:
    level = np.full(plan.shape, -1)
    if kind == "cone":
        return _cone(inside, overhang)
    if kind == "flat":
        return _RoofShape(np.where(plan, 0, -1), level, ~inside)
    if kind == "shed":  # It rises by halves: a slab, and then a block.
        run = np.indices(plan.shape)[int(ridge != "z")]
        run = run - run[plan].min()
        return _RoofShape(np.where(plan, run // 2, -1), level, run % 2 == 0)
    uphill = _uphill(heights := _pitched(plan, kind, ridge))
    return _RoofShape(heights, uphill, uphill < 0)


def _beside(heights: Array, dx: int, dz: int) -> Array:
    return moved(heights, dx, dz, -1)


def _uphill(heights: Array) -> Array:
    """For each column, the index in _UPHILL of the way that it rises, or -1 on a ridge."""
    scores = []
    for dx, dz in _UPHILL.values():
        ahead, behind = _beside(heights, dx, dz), _beside(heights, -dx, -dz)
        askew = np.maximum(*(_beside(heights, dx + s * dz, dz + s * dx) for s in (-1, 1)))
        rises = 4 * (ahead > heights) + 2 * ((askew > heights) & (ahead == heights))
        # A ridge that is two wide is two stairs, back to back. One that is one wide is slabs.
        abreast = np.maximum(_beside(heights, dz, dx), _beside(heights, -dz, -dx))
        is_ridge = np.minimum(abreast, askew) < heights
        falls = (behind < heights) * ~is_ridge * (1 + (behind >= 0))
        scores.append((rises + falls) * (ahead >= heights))
    best: Array = np.where(np.max(scores, axis=0) > 1, np.argmax(scores, axis=0), -1)
    return best


def _pitch(value: Value) -> list[int]:
    """In half blocks."""
    wanted = "a rise from 0 to 4, in halves of a block"
    rises = [2 * v.between(rise, 0, 4, wanted) for rise in v.choices((value,))]
    if any(rise.denominator > 1 for rise in rises):
        raise v.mismatch(wanted, value)
    return list(map(int, rises))


def _curved(
    call: Call,
    eaves: Scope,
    inside: Array,
    kind: str,
    ridge: str,
    materials: tuple[_Material, _Material],
) -> None:
    if kind not in ("gable", "hip"):
        call.refuse(_CURVES, "it is for a `gable` or a `hip`")
    if kind == "gable":
        call.refuse(("gablet",), "it is for a `hip`")
    plan, pitch = eaves.included[:, 0], call.get("pitch", _pitch, [2])
    flare = call.get("flare", lambda n: int(2 * v.between(n, -8, 8, "from -8 to 8 blocks")), 0)
    hipped = 0 if kind == "gable" else call.get("gablet", call.amount, max(plan.shape))
    tops = np.zeros(plan.shape, int)
    for box in _rectangles(plan):
        shape = tops[box].shape
        tops[box] = np.maximum(
            tops[box], curved_roof(shape, _ridge(box, ridge), pitch, flare, hipped)
        )
    around = np.array([moved(tops, *way, 0) for way in _UPHILL.values()])
    # Each column reaches down to its lowest neighbour, so that no gap shows.
    bottoms = np.minimum(tops - 1, np.where(around > 0, around, tops).min(axis=0) - 1)
    drop = (int(tops[inside].min()) - 1) // 2
    scope = eaves.box((0, -drop, 0), (plan.shape[0], (int(tops.max()) + 1) // 2, plan.shape[1]))
    numbers, y = call.canvas.numbers(scope), np.arange(scope.size[1])[:, None]
    free = (numbers != OUTSIDE) & call.canvas.tiles.is_free(numbers) & plan[:, None]
    top, walled = tops[:, None], inside[:, None]
    lower, upper = ((bottoms[:, None] <= half) & (half < top) for half in (2 * y, 2 * y + 1))
    lower |= upper & walled  # So that it meets the walls.
    downhill = np.where(around > 0, around, tops).argmin(axis=0)[:, None]
    is_step = (np.where(around > 0, around, tops).min(axis=0) <= tops - 2)[:, None] & (
        2 * y + 2 == top
    )
    frame = call.frame._replace(scope=scope)
    for part, material in zip((walled, ~walled), materials, strict=True):
        stairs = [material.stairs.get((way, "bottom"), material.block) for way in _UPHILL]
        for cells, value in (
            (lower & upper & ~is_step, material.block),
            (lower & ~upper, material.slab),
            (upper & ~lower, material.top_slab),
            *(
                (lower & upper & is_step & (downhill == n ^ 1), each)
                for n, each in enumerate(stairs)
            ),
        ):
            if (cells := cells & part & free).any():
                frame.write(numbers[cells], value)
    attic = walled & (y >= drop) & (2 * y < top) & ~lower & ~upper & free
    call.run(scope.masked(attic).slab(1, drop, scope.size[1]))


@operation(
    'roof gable ("spruce", overhang = 1) { Attic }',
    ("of", "overhang?", "trim?", "pitch?", "flare?", "gablet?"),
    (_KINDS, ("x", "z")),
    needs_word=True,
    braces="optional",
    idle="",
)
def roof(call: Call) -> None:
    """It stands on the bottom of the scope, is as high as it needs, and writes only free cells."""
    kind = next((word for word in call.words if word in _KINDS), "gable")
    ridge = "".join(word for word in call.words if word not in _KINDS)
    main = call.need("of", lambda value: _material(call, value))
    trim = call.get("trim", lambda value: _material(call, value), main)
    overhang = call.get("overhang", lambda value: call.length(value, 0), 1)
    if (walls := call.scope.slab(1, 0, 1)).is_empty:
        return
    eaves = walls.widened(overhang)
    plan, inside = eaves.included[:, 0], np.pad(walls.included[:, 0], overhang)
    if any(name in call.given for name in _CURVES):
        _curved(call, eaves, inside, kind, ridge, (main, trim))
        return
    heights, uphill, is_slab = _surface(plan, inside, kind, ridge, overhang)
    drop = int(heights[inside].min())  # The eaves hang down, so that the roof meets the walls.
    scope = eaves.box((0, -drop, 0), (plan.shape[0], int(heights.max()) + 1, plan.shape[1]))
    numbers, y = call.canvas.numbers(scope), np.arange(scope.size[1])[:, None]
    free = (numbers != OUTSIDE) & (call.canvas.tiles.is_free(numbers))

    around = np.array([_beside(heights, *way) for way in _UPHILL.values()])
    lowest = np.where(around < 0, heights, around).min(axis=0)
    if kind == "cone":  # Its stairs turn, and their open sides would show the attic.
        lowest = np.maximum(lowest, drop) - 1
    top, uphill, is_slab = (y == heights[:, None]) & free, uphill[:, None], is_slab[:, None]
    steep = (y < heights[:, None]) & (y > lowest[:, None]) & free
    frame = call.frame._replace(scope=scope)

    def write(cells: Array, value: Selection) -> None:
        if cells.any():
            frame.write(numbers[cells], value)

    for part, material in ((inside[:, None], main), (~inside[:, None], trim)):
        write((top | steep) & part, material.block)
        write(top & part & is_slab, material.slab)
        for index, way in enumerate(_UPHILL if material.stairs else ()):
            write(top & part & (uphill == index), material.stairs[way, "bottom"])
    # Under the edge of a gable, stairs upside down close the steps.
    verge = (
        (around.min(axis=0) < 0)[:, None] & ~inside[:, None] & (y == heights[:, None] - 1) & free
    )
    for index, way in enumerate(_UPHILL if trim.stairs and kind == "gable" else ()):
        write(verge & (uphill == index ^ 1), trim.stairs[way, "top"])
    write(verge & is_slab & (kind == "gable"), trim.block)
    attic = inside[:, None] & (y >= drop) & (y < heights[:, None]) & ~steep & free
    call.run(scope.masked(attic).slab(1, drop, scope.size[1]))
