"""Floor plans that grow from seeds, and passages that a grammar draws itself."""

from __future__ import annotations

from itertools import cycle

import numpy as np

from levelc.algorithms.arrays import box_highest, near
from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.expand.call import Call, operation

_SEEDINGS = 12


def _seeds(plan: Array, count: int, least: int, dice: Dice) -> list[list[int]]:
    """Boxes of the least size, as [left, right, front, back], each far from those before it."""
    if min(plan.shape) < least:
        return []
    fits = ~box_highest(~plan, least, least)
    options, chosen = np.argwhere(fits), list[Array]()
    while len(options) and len(chosen) < count:
        picks = options[dice.many_below(len(options), _SEEDINGS)]
        apart = np.min(
            [abs(picks - other).sum(axis=1) for other in chosen] or [picks[:, 0] * 0], axis=0
        )
        chosen.append(picks[apart.argmax()])
        options = options[abs(options - chosen[-1]).max(axis=1) > least]
    return [[x, x + least, z, z + least] for x, z in (seed.tolist() for seed in chosen)]


def _grown(plan: Array, boxes: list[list[int]], dice: Dice) -> Array:
    """Each cell's room, from 1, with 0 for walls. Rooms push out whole sides, and then parts."""
    free, rooms = np.pad(plan, 2), np.zeros(np.add(plan.shape, 4), np.int32)
    for number, (left, right, front, back) in enumerate(boxes, start=1):
        rooms[left + 2 : right + 2, front + 2 : back + 2] = number
    sides = [(axis, step) for axis in (0, 1) for step in (-1, 1)]
    turns = [
        (number, *sides[side])
        for side in dice.order(4).tolist()
        for number in range(1, len(boxes) + 1)
    ]
    for whole in (True, False):
        idle = 0
        for number, axis, step in cycle(turns):
            own, others = rooms == number, near((rooms != 0) & (rooms != number), 1)
            front = np.roll(own, step, axis) & ~own
            open_ = front & free & ~others
            # A part must be two wide, or it would be a slot that nothing fits in.
            open_ &= np.roll(open_, 1, 1 - axis) | np.roll(open_, -1, 1 - axis)
            grows = open_.any() and not (whole and (open_ != front).any())
            rooms[open_ & grows] = number
            if (idle := 0 if grows else idle + 1) >= len(turns):
                break
    return rooms[2:-2, 2:-2]


@operation(
    "grow(3, least = 3) { Room }",
    ("rooms", "least?"),
    braces="body",
    idle="the scope had no room for a square of `least` cells a side",
)
def grow(call: Call) -> None:
    """Up to so many rooms, which fill the scope's plan but for a wall between each two."""
    count, least = call.need("rooms", call.amount), max(2, call.get("least", call.amount, 3))
    if count > limits.ROOMS:
        raise InputError(f"`grow` can't make more than {limits.ROOMS} rooms")
    up = call.canvas.room_geometry.column_axis
    plan = np.asarray(call.scope.included.all(axis=up))
    if boxes := _seeds(plan, count, least, call.dice):
        rooms = np.expand_dims(_grown(plan, boxes, call.dice), up)
        sizes = np.bincount(rooms.ravel())[1:]
        for index, number in enumerate(np.argsort(-sizes, kind="stable").tolist()):
            (scope,) = call.scope.pieces(np.broadcast_to(rooms == number + 1, call.scope.size))
            call.run(scope, names={"index": index, "parts": len(boxes)})


@operation("passage { Door }", braces="body")
def passage(call: Call) -> None:
    call.canvas.note_passage(call.canvas.cells_of(call.scope), call.scope, call.step.span)
    call.run(call.scope)
