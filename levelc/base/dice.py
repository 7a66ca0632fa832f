"""Random streams that give the same numbers on every machine and in every release."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np

_MASK = (1 << 64) - 1
_STEP, _MIX_1, _MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def option_at(roll: int, weights: Sequence[int]) -> int:
    for index, weight in enumerate(weights):
        roll -= weight
        if roll < 0:
            return index
    raise ValueError("no positive weight")


class Dice:
    """SplitMix64, started from a hash of a key."""

    __slots__ = ("_state", "key")

    def __init__(self, key: bytes) -> None:
        self.key = blake2b(key, digest_size=16).digest()
        self._state = int.from_bytes(self.key[:8], "little")

    def fork(self, *names: object) -> Dice:
        """An independent stream. It doesn't depend on how much of this one was used."""
        return Dice(self.key + "\0".join(map(str, names)).encode())

    # `OverriddenDice` uses the next three to learn where each stream belongs.

    def step(self, name: str, ordinal: int, scope: object) -> Dice:
        """A fork for a step of a rule, or for a rule that it calls."""
        return Dice(self.key + f"{name}\0{ordinal}".encode())

    def drafts(self, stage: str, most: int) -> Iterator[Dice]:
        """A fork for each attempt at a stage."""
        return (self.fork(stage, attempt) for attempt in range(most))

    def resumed(self, attempt: Dice, owner: Dice, rule: str) -> Dice:
        """For the steps that these dice put off, in an attempt at the later stage."""
        return Dice.fork(attempt, self.key.hex()).fork(owner.key.hex()).fork(rule)

    def bits(self) -> int:
        self._state = mixed = (self._state + _STEP) & _MASK
        mixed = (mixed ^ mixed >> 30) * _MIX_1 & _MASK
        mixed = (mixed ^ mixed >> 27) * _MIX_2 & _MASK
        return mixed ^ mixed >> 31

    def below(self, count: int) -> int:
        return self.bits() * count >> 64

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, drawn in proportion to the weights, of which one must be positive."""
        return option_at(self.below(sum(weights)), weights)

    def many_below(self, count: int, size: int) -> np.ndarray[Any, Any]:
        """`size` numbers at once, for counts up to 2**31."""
        rolls = self.below_at(count, np.arange(size))
        self._state = (self._state + size * _STEP) & _MASK
        return rolls

    def below_at(self, count: int, places: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        """What `many_below` would give at these places, with no roll used up."""
        mixed = (places + 1).astype(np.uint64) * np.uint64(_STEP) + np.uint64(self._state)
        mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(_MIX_1)
        mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(_MIX_2)
        high = ((mixed ^ mixed >> np.uint64(31)) >> np.uint64(32)).astype(np.int64)
        scaled: np.ndarray[Any, Any] = high * count >> 32
        return scaled

    def order(self, size: int) -> np.ndarray[Any, Any]:
        """A shuffle of 0..size-1."""
        return np.argsort(self.many_below(1 << 31, size), kind="stable")
