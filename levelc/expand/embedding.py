"""Laying a tree of rooms out on a grid of slots, each room beside its parent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.base.dice import Dice
from levelc.expand.passages import Heading

Slot = tuple[int, int]
# Like all sampling, these numbers are part of what a seed means.
RESTARTS, STEPS_PER_ROOM = 30, 12


class RoomNode(NamedTuple):
    """A room, after its parent. `headings` are the ways that it may lie from there.

    For the first room, which has no parent, they are the edges that it may lie at, if not all.
    """

    parent: int | None
    headings: Sequence[Heading]


def placing_order(tree: Sequence[RoomNode]) -> tuple[list[int], list[int]]:
    """The rooms in the order to place them, and the size of the tree under each."""
    children: list[list[int]] = [[] for _ in tree]
    sizes = [1] * len(tree)
    for room, (parent, _) in reversed(list(enumerate(tree))):
        if parent is not None:
            children[parent].insert(0, room)
            sizes[parent] += sizes[room]
    # Siblings are placed together, before anything can take their slots. Small branches go first.
    order, pending = [0], [0]
    while pending:
        order += (siblings := children[pending.pop()])
        pending += sorted(siblings, key=sizes.__getitem__, reverse=True)
    return order, sizes


def embed(tree: Sequence[RoomNode], columns: int, rows: int, dice: Dice) -> list[Slot] | None:
    order, sizes = placing_order(tree)
    for _ in range(RESTARTS):
        if slots := _Attempt(tree, sizes, (columns, rows), dice).run(order):
            return [slots[room] for room in range(len(tree))]
    return None


def _step(slot: Slot, heading: Heading) -> Slot:
    axis, sign = heading
    return slot[0] + sign * (1 - axis), slot[1] + sign * axis


def _around(slot: Slot) -> tuple[Slot, ...]:
    x, y = slot
    return (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)


class _Attempt:
    def __init__(self, tree: Sequence[RoomNode], sizes: list[int], grid: Slot, dice: Dice) -> None:
        self._tree, self._sizes, self._dice = tree, sizes, dice
        self._free = {(x, y) for x in range(grid[0]) for y in range(grid[1])}
        self._slots: dict[int, Slot] = {}

    def run(self, order: list[int]) -> dict[int, Slot] | None:
        """Depth first, for a limited number of steps."""
        untried = [self._options(0)]
        for _ in range(STEPS_PER_ROOM * len(order)):
            room = order[len(untried) - 1]
            if room in self._slots:
                self._free.add(self._slots.pop(room))
            if untried[-1]:
                self._slots[room] = slot = untried[-1].pop()
                self._free.remove(slot)
                if len(untried) == len(order):
                    return self._slots
                untried.append(self._options(order[len(untried)]))
            elif not untried.pop() and not untried:
                break
        return None

    def _options(self, room: int) -> list[Slot]:
        """The best last. Rooms huddle, which leaves space for the rest, and walls for loops."""
        parent, headings = self._tree[room]
        if parent is None:
            edges = [
                s
                for s in sorted(self._free)
                if any(_step(s, h) not in self._free for h in headings)
            ]
            slots = edges if len(headings) < 4 else sorted(self._free)
            return sorted(slots, key=lambda _: self._dice.bits())[:1]
        slots = [_step(self._slots[parent], heading) for heading in headings]
        taken = set(self._slots.values())
        return sorted(
            (
                slot
                for slot in slots
                if slot in self._free and self._has_room(slot, self._sizes[room])
            ),
            key=lambda slot: 2 * len(taken.intersection(_around(slot))) + self._dice.below(5),
        )

    def _has_room(self, start: Slot, wanted: int) -> bool:
        seen, pending = {start}, [start]
        while pending and len(seen) < wanted:
            fresh = self._free.intersection(_around(pending.pop())) - seen
            seen |= fresh
            pending += fresh
        return len(seen) >= wanted
