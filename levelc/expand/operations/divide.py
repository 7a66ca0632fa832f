"""Dividing a plan into blocks, with streets between them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from levelc.algorithms.arrays import near
from levelc.algorithms.grid import Array, vec
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.expand.call import Call, operation

Box: TypeAlias = tuple[range, range]
_TRIES = 12  # In a row, to add a block, before there is taken to be no room.


def _with(box: Box, axis: int, span: range) -> Box:
    return (box[0], span) if axis else (span, box[1])


def _part(box: Box, margin: int = 0) -> tuple[slice, ...]:
    return tuple(slice(max(0, span.start - margin), span.stop + margin) for span in box)


def _halves(box: Box, least: int, wide: int, dice: Dice) -> Iterator[Box]:
    axis = int(len(box[1]) > len(box[0]))
    span = box[axis]
    if (spare := len(span) - wide - 2 * least) < 0:
        yield box
        return
    cut = least + spare // 3 + dice.below(spare - 2 * (spare // 3) + 1)
    for half in (span[:cut], span[cut + wide :]):
        yield from _halves(_with(box, axis, half), least, wide, dice)


def _yards(plan: Array, least: int, wide: int, dice: Dice) -> Iterator[Box]:
    """Each is added across a street from an earlier one, and cut back until it fits."""
    free, boxes, failures = plan.copy(), list[Box](), 0
    while failures < _TRIES * max(1, len(boxes)) and len(boxes) < limits.ROOMS:
        axis, ahead = dice.below(2), dice.below(2)
        lengths = [least + dice.below(least) for _ in "xz"]
        if boxes:
            box = boxes[dice.below(len(boxes))]
            start = box[axis].stop + wide if ahead else box[axis].start - wide - lengths[0]
            box = _with(box, axis, range(start, start + lengths[0]))
            box = _with(box, 1 - axis, range(box[1 - axis].start, box[1 - axis].start + lengths[1]))
        else:
            x, z = (
                range((n - k) // 2, (n + k) // 2) for n, k in zip(plan.shape, lengths, strict=True)
            )
            box = x, z
        failures += 1
        while min(map(len, box)) >= least:
            inside = all(s.start >= 0 and s.stop <= n for s, n in zip(box, plan.shape, strict=True))
            if inside and free[_part(box)].all():
                free[_part(box, wide)], failures = False, 0
                boxes.append(box)
                yield box
                break
            longer = int(len(box[1]) > len(box[0]))
            box = _with(
                box, longer, box[longer][1:] if longer == axis and not ahead else box[longer][:-1]
            )


@operation(
    "divide halves (12, via = Streets) { Block }",
    ("least", "via?", "wide?"),
    (("halves", "yards"),),
    braces="body",
)
def divide(call: Call) -> None:
    scope, dice = call.scope, call.dice
    least = max(1, call.need("least", lambda value: call.length(value, 0)))
    wide = call.get("wide", lambda value: call.length(value, 0), 3)
    up = call.canvas.room_geometry.column_axis
    plan = np.asarray(scope.included.any(axis=up))
    whole = range(len(plan)), range(plan.shape[1])
    is_yards = "yards" in call.words
    found = _yards(plan, least, wide, dice) if is_yards else _halves(whole, least, wide, dice)
    boxes = [box for box in found if plan[_part(box)].any()]
    blocks = np.zeros_like(plan)
    for box in boxes:
        blocks[_part(box)] = True
    streets = near(blocks, wide) & ~blocks
    call.apply("via", scope.masked(np.broadcast_to(np.expand_dims(streets, up), scope.size)))
    spans = ([*box[:up], range(scope.size[up]), *box[up:]] for box in boxes)
    call.run_each([scope.part(vec(s.start for s in own), vec(map(len, own))) for own in spans])
