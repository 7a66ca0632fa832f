"""Roofs, as heights over a footprint. Those of its wings merge, as the highest wins."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from levelc.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.scope import OUTSIDE
from levelc.language import values as v
from levelc.language.signature import Signature
from levelc.language.values import Value
from levelc.level.grid import Array
from levelc.level.selection import Selection

_KINDS = ("gable", "hip", "shed", "flat", "cone")
_UPHILL = {"east": (1, 0), "west": (-1, 0), "south": (0, 1), "north": (0, -1)}


class _Material(NamedTuple):
    """A plain block or a blend has no stairs or slab, and makes a stepped roof."""

    block: Selection
    stairs: dict[tuple[str, str], Selection]
    slab: Selection


def _material(call: Call, value: Value) -> _Material:
    if not isinstance(value, str):
        block = v.paint(value)
        return _Material(block, {}, block)
    if not (version := call.canvas.setting.minecraft):
        raise InputError("only Minecraft has families of blocks", hints=["give a tile"])
    from levelc.language.blocks import member

    stairs = member(value, "stairs", version)
    turned = {
        (way, half): member(member(stairs, way, version), half, version)
        for way in _UPHILL
        for half in ("bottom", "top")
    }
    return _Material(member(value, "block", version), turned, member(value, "slab", version))


def _rectangles(plan: Array) -> Iterator[tuple[slice, slice]]:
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


def _heights(plan: Array, kind: str, ridge: str) -> Array:
    """From 0 at the eaves, and -1 outside."""
    x, z = map(np.asarray, np.indices(plan.shape))
    heights = np.where(plan, 0, -1)
    if kind == "shed":
        return np.where(plan, (z - z[plan].min()) // 2, -1)
    if kind == "cone":
        squares = (2 * x + 1 - len(x)) ** 2 + (2 * z + 1 - len(z[0])) ** 2
        radius = np.sqrt(squares * 4).astype(int)  # In quarters. IEEE square roots are exact.
        return np.where(plan, (radius[plan].max() - radius) // 2, -1)
    for box in _rectangles(plan) if kind != "flat" else ():
        across, along = (
            np.minimum(i[box] - s.start, s.stop - 1 - i[box])
            for i, s in zip((x, z), box, strict=True)
        )
        by_x = ridge == "x" or (not ridge and across.shape[0] >= across.shape[1])
        slope = np.minimum(across, along) if kind == "hip" else along if by_x else across
        heights[box] = np.maximum(heights[box], slope)
    return heights


def _beside(heights: Array, dx: int, dz: int) -> Array:
    return np.pad(heights, 1, constant_values=-1)[
        1 + dx : len(heights) + 1 + dx, 1 + dz : heights.shape[1] + 1 + dz
    ]


def _uphill(heights: Array) -> Array:
    """For each column, the index in _UPHILL of the way that it rises, or -1 on a ridge."""
    scores = []
    for dx, dz in _UPHILL.values():
        ahead, behind = _beside(heights, dx, dz), _beside(heights, -dx, -dz)
        askew = np.maximum(*(_beside(heights, dx + s * dz, dz + s * dx) for s in (-1, 1)))
        rises = 4 * (ahead > heights) + 2 * ((askew > heights) & (ahead == heights))
        # A ridge that is two wide is two stairs, back to back.
        scores.append(
            (rises + (behind < heights) * (ahead >= heights) * (1 + (behind >= 0)))
            * (ahead >= heights)
        )
    best: Array = np.where(np.max(scores, axis=0) > 1, np.argmax(scores, axis=0), -1)
    return best


@operation(
    Signature(
        'roof gable ("spruce", overhang = 1) { Attic }',
        ("of", "overhang?", "trim?"),
        (_KINDS, ("x", "z")),
        needs_word=True,
        braces="optional",
    )
)
def roof(call: Call) -> None:
    """It stands on the bottom of the scope, is as high as it needs, and writes only free cells."""
    kind = next((word for word in call.words if word in _KINDS), "gable")
    ridge = "".join(word for word in call.words if word not in _KINDS)
    main = call.need("of", lambda value: _material(call, value))
    trim = call.get("trim", lambda value: _material(call, value), main)
    overhang = call.get("overhang", lambda value: call.length(value, 0), 1)
    walls = call.scope.slab(1, 0, 1)
    eaves = walls.widened(overhang)
    plan, inside = eaves.included[:, 0], np.pad(walls.included[:, 0], overhang)
    heights = _heights(plan, kind, ridge)
    drop = int(heights[inside].min())  # The eaves hang down, so that the roof meets the walls.
    scope = eaves.box((0, -drop, 0), (plan.shape[0], int(heights.max()) + 1, plan.shape[1]))
    numbers, y = call.canvas.numbers(scope), np.arange(scope.size[1])[:, None]
    free = (numbers != OUTSIDE) & (call.canvas.seen[numbers] == call.canvas.free)

    around = np.array([_beside(heights, *way) for way in _UPHILL.values()])
    lowest = np.where(around < 0, heights, around).min(axis=0)
    top, uphill = (y == heights[:, None]) & free, _uphill(heights)[:, None]
    if kind == "shed":  # It rises by halves: a slab, and then a block.
        is_slab = ((np.indices(plan.shape)[1] - np.flatnonzero(plan.any(axis=0))[0]) % 2 == 0)[
            :, None
        ]
    else:
        is_slab = (uphill < 0) & (kind != "flat")
    steep = (y < heights[:, None]) & (y > lowest[:, None]) & free
    frame = call.frame._replace(scope=scope)

    def write(cells: Array, value: Selection) -> None:
        if cells.any():
            frame.write(numbers[cells], value, call.step.span)

    for part, material in ((inside[:, None], main), (~inside[:, None], trim)):
        write((top | steep) & part, material.block)
        write(top & part & is_slab, material.slab)
        for index, way in enumerate(
            _UPHILL if material.stairs and kind not in ("shed", "flat") else ()
        ):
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
