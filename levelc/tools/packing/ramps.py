"""Parameters that change across a pack, such as `difficulty=10%..90%`."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from levelc.base.errors import InputError

_END = r"\s*([-+]?(?:[0-9]{1,12}(?:\.[0-9]{1,6})?|\.[0-9]{1,6}))([%s]?)\s*"
_RAMP = re.compile(rf"{_END}\.\.{_END}", re.IGNORECASE)


class Ramp(NamedTuple):
    """The values between its ends are rounded to a multiple of `step`."""

    first: Decimal
    last: Decimal
    unit: str
    step: Decimal

    def at(self, index: int, count: int) -> str:
        """As typed after -D, for one of so many levels."""
        value = self.first + (self.last - self.first) * index / max(1, count - 1)
        if 0 < index < count - 1:
            value = value.quantize(self.step, ROUND_HALF_UP)
        return f"{(value + 0).normalize():f}{self.unit}"


class Schedule(NamedTuple):
    """What was given with -D, and the ramps among it."""

    given: Mapping[str, str]
    ramps: Mapping[str, Ramp]

    @classmethod
    def of(
        cls, given: Mapping[str, str], texts: Collection[str], shares: Collection[str] = ()
    ) -> Schedule:
        """The parameters in `texts` take text, in which `..` means nothing.

        Those in `shares` are percentages, so that even 0..1 passes through fractions.
        """
        ramped = (name for name, text in given.items() if ".." in text and name not in texts)
        return cls(given, {name: _ramp(name, given[name], name in shares) for name in ramped})

    def at(self, index: int, count: int) -> dict[str, str]:
        return {**self.given, **{name: ramp.at(index, count) for name, ramp in self.ramps.items()}}


def _ramp(name: str, text: str, is_share: bool) -> Ramp:
    found = _RAMP.fullmatch(text)
    if not found or found[2].lower() != found[4].lower():
        raise InputError(
            f"`{text}` is not a ramp for `{name}`",
            hints=["give two numbers in the same unit, such as 10%..90% or 2..8"],
        )
    first, last, unit = Decimal(found[1]), Decimal(found[3]), found[2].lower()
    decimals = max(len(end.partition(".")[2]) for end in (found[1], found[3]))
    least = 1 if unit == "%" else 3 if unit or decimals or is_share else 0
    return Ramp(first, last, unit, Decimal(10) ** -max(least, decimals))
