"""Random streams that give the same numbers on every machine and in every release."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from levelc.level.grid import Array

_MASK = (1 << 64) - 1
_STEP, _MIX_1, _MIX_2 = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


class Dice:
    """SplitMix64, started from a hash of a key."""

    __slots__ = ("_state", "key")

    def __init__(self, key: bytes) -> None:
        self.key = blake2b(key, digest_size=16).digest()
        self._state = int.from_bytes(self.key[:8], "little")

    def fork(self, *names: object) -> Dice:
        """An independent stream. It doesn't depend on how much of this one was used."""
        return Dice(self.key + "\0".join(map(str, names)).encode())

    def bits(self) -> int:
        self._state = mixed = (self._state + _STEP) & _MASK
        mixed = (mixed ^ mixed >> 30) * _MIX_1 & _MASK
        mixed = (mixed ^ mixed >> 27) * _MIX_2 & _MASK
        return mixed ^ mixed >> 31

    def below(self, count: int) -> int:
        return self.bits() * count >> 64

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, drawn in proportion to the weights, of which one must be positive."""
        roll = self.below(sum(weights))
        for index, weight in enumerate(weights):
            roll -= weight
            if roll < 0:
                return index
        raise ValueError("no positive weight")

    def many_below(self, count: int, size: int) -> Array:
        """`size` numbers at once, for counts up to 2**31."""
        rolls = self.below_at(count, np.arange(size))
        self._state = (self._state + size * _STEP) & _MASK
        return rolls

    def below_at(self, count: int, places: Array) -> Array:
        """What `many_below` would give at these places, with no roll used up."""
        mixed = (places + 1).astype(np.uint64) * np.uint64(_STEP) + np.uint64(self._state)
        mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(_MIX_1)
        mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(_MIX_2)
        high = ((mixed ^ mixed >> np.uint64(31)) >> np.uint64(32)).astype(np.int64)
        scaled: Array = high * count >> 32
        return scaled

    def order(self, size: int) -> Array:
        """A shuffle of 0..size-1."""
        return np.argsort(self.many_below(1 << 31, size), kind="stable")
