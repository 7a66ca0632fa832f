"""Dice that obey overrides, and note what was rolled where. No operation can tell them apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from levelc.algorithms.grid import Array
from levelc.base.dice import Dice, option_at
from levelc.model.overrides import WHOLE_RANGE, Overrides

NOTED_ROLLS = 64  # Of one stream. Later ones change only with its key.
RESUMED = "resumed"


class Roll(NamedTuple):
    """One of `sides` numbers came up, `at` millionths of the way. A salt has no sides.

    A choice among options that have no order has their `weights`.
    """

    sides: int
    value: int
    at: int
    weights: tuple[int, ...] = ()


class Stream:
    """A node's record. `natural` is the key that it has with no override of its own."""

    __slots__ = ("children", "in_bulk", "key", "natural", "path", "rolls", "scope")

    def __init__(self, path: str, natural: bytes, key: bytes, scope: Any) -> None:
        self.path, self.natural, self.key, self.scope = path, natural, key, scope
        self.children: dict[str, Stream] = {}
        self.rolls: dict[int, Roll] = {}
        self.in_bulk = False


class DiceOverrider:
    """One build's overrides, and its record."""

    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        self.root = Stream("", b"", b"", None)
        self.drafts: dict[str, int] = {}

    def dice(self, seed: str) -> Dice:
        return OverriddenDice(Dice(seed.encode()).key, self, self.root)

    def streams(self) -> list[Stream]:
        """Those with a roll in or beneath them, each before its children."""

        def rolling(parent: Stream) -> Iterator[Stream]:
            for stream in parent.children.values():
                if (beneath := list(rolling(stream))) or stream.rolls or stream.in_bulk:
                    yield stream
                    yield from beneath

        return list(rolling(self.root))

    def used(self) -> Overrides:
        """The overrides that made a difference, and the drafts that succeeded."""
        streams, pins = self.streams(), self.overrides.pins
        return Overrides(
            dict(self.drafts),
            {stream.path: stream.key for stream in streams if stream.key != stream.natural},
            {(s.path, n): pins[s.path, n] for s in streams for n in s.rolls if (s.path, n) in pins},
        )


class OverriddenDice(Dice):
    __slots__ = ("_overrider", "_rolled", "_stream")

    def __init__(self, key: bytes, overrider: DiceOverrider, stream: Stream) -> None:
        self.key, self._state = key, int.from_bytes(key[:8], "little")
        self._overrider, self._stream, self._rolled = overrider, stream, 0

    def _beneath(self, parent: Stream, label: str, natural: Dice, scope: object = None) -> Dice:
        if not label:
            return OverriddenDice(natural.key, self._overrider, parent)
        label = label.replace("/", "%2F")
        stream = parent.children.get(label)
        if stream is None or stream.natural != natural.key:  # A new attempt replaces the last.
            path = f"{parent.path}/{label}" if parent.path else label
            key = self._overrider.overrides.dice.get(path, natural.key)
            stream = parent.children[label] = Stream(path, natural.key, key, scope)
        return OverriddenDice(stream.key, self._overrider, stream)

    def fork(self, *names: object) -> Dice:
        return self._beneath(self._stream, ".".join(map(str, names)), super().fork(*names))

    def step(self, name: str, ordinal: int, scope: object) -> Dice:
        natural = super().step(name, ordinal, scope)
        return self._beneath(self._stream, f"{name}.{ordinal}", natural, scope)

    def drafts(self, stage: str, most: int) -> Iterator[Dice]:
        overrider, earlier = self._overrider, dict(self._overrider.drafts)
        fixed = overrider.overrides.drafts.get(stage)
        for attempt in range(most) if fixed is None else [fixed]:
            for stale in overrider.drafts.keys() - earlier.keys():
                del overrider.root.children[stale]
            overrider.drafts = earlier | {stage: attempt}
            yield self._beneath(overrider.root, stage, Dice.fork(self, stage, attempt))

    def resumed(self, attempt: Dice, owner: Dice, rule: str) -> Dice:
        natural = super().resumed(attempt, owner, rule)
        return self._beneath(self._stream, RESUMED, natural, self._stream.scope)

    def _roll(self, sides: int, weights: tuple[int, ...] = ()) -> int:
        bits, number = super().bits(), self._rolled
        self._rolled += 1
        if number < NOTED_ROLLS:
            if (at := self._overrider.overrides.pins.get((self._stream.path, number))) is not None:
                bits = ((2 * at + 1) << 63) // WHOLE_RANGE
            roll = Roll(sides, bits * sides >> 64, bits * WHOLE_RANGE >> 64, weights)
            if sides != 1:
                self._stream.rolls[number] = roll
        return bits

    def bits(self) -> int:
        return self._roll(0)

    def below(self, count: int) -> int:
        return self._roll(count) * count >> 64

    def weighted(self, weights: Sequence[int]) -> int:
        total = sum(weights)
        return option_at(self._roll(total, tuple(weights)) * total >> 64, weights)

    def below_at(self, count: int, places: Array) -> Array:
        self._stream.in_bulk = True
        return super().below_at(count, places)
