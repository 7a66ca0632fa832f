"""Conditions on open choices.

A condition is an int: 0 is false, 1 is true, and `c ^ 1` is its negation. Other even
numbers name a choice or a conjunction. An array of conditions that holds only 0 and 1
is an ordinary mask, so decided and undecided levels share all their code.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

import numpy as np

from levelc.algorithms.grid import Array

FALSE, TRUE = 0, 1
CONDITION = np.int32
MASK = np.uint8  # An array of this type holds only 0 and 1, in a quarter of the room.


class Logic:
    def __init__(self) -> None:
        # By condition // 2: the parts of a conjunction, or None for a choice.
        self.nodes: list[frozenset[int] | None] = [None]
        self._known: dict[frozenset[int], int] = {}

    def copy(self) -> Logic:
        other = Logic()
        other.nodes, other._known = list(self.nodes), dict(self._known)
        return other

    def choice(self) -> int:
        self.nodes.append(None)
        return 2 * len(self.nodes) - 2

    def parts(self, condition: int) -> frozenset[int]:
        """What must all hold for the condition to hold."""
        if condition == TRUE:
            return frozenset()
        conjunction = None if condition & 1 else self.nodes[condition >> 1]
        return conjunction or frozenset((condition,))

    def all(self, conditions: Iterable[int]) -> int:
        parts = frozenset[int]().union(*map(self.parts, conditions))
        if FALSE in parts or any(part ^ 1 in parts for part in parts):
            return FALSE
        if len(parts) < 2:
            return next(iter(parts), TRUE)
        if parts not in self._known:
            self._known[parts] = 2 * len(self.nodes)
            self.nodes.append(parts)
        return self._known[parts]

    def any(self, conditions: Iterable[int]) -> int:
        return self.all(condition ^ 1 for condition in conditions) ^ 1

    def both(self, first: Array, second: Array) -> Array:
        """`and`, cell by cell."""
        result: Array
        if first.dtype == second.dtype == MASK:
            result = first & second
            return result
        result = np.where(first == TRUE, second, first * (second != FALSE))
        undecided = (first > TRUE) & (second > TRUE) & (first != second)
        if undecided.any():
            pairs = list(zip(first[undecided].tolist(), second[undecided].tolist(), strict=True))
            joined = {pair: self.all(pair) for pair in dict.fromkeys(pairs)}
            result[undecided] = [joined[pair] for pair in pairs]
        return result

    def either(self, first: Array, second: Array) -> Array:
        """`or`, cell by cell."""
        if first.dtype == second.dtype == MASK:
            either: Array = first | second
            return either
        return self.both(first ^ 1, second ^ 1) ^ 1

    def outcome(self, chosen: Collection[int]) -> list[bool]:
        """The truth of every condition, when just these choices are made."""
        truth = [False, True]
        for index, parts in enumerate(self.nodes[1:], start=1):
            holds = 2 * index in chosen if parts is None else all(truth[p] for p in parts)
            truth += (holds, not holds)
        return truth
