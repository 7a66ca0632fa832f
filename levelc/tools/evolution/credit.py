"""Which operators to use: those that have lately made gains, though none is ever left out."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from levelc.base.dice import Dice
from levelc.tools.evolution.selection import Costs
from levelc.tools.evolution.variation import ON_PARAMETERS, OPERATORS

_USE, _FULL_GAIN = 1000, 10_000
_DOUBT = 1000  # The gain that an operator is taken to have made before it is tried.
_PROMISE = {
    "large nudge": 4,
    "cross": 4,
    "choose again": 3,
    "large turn": 3,
    "derive again": 2,
    "nudge": 2,
    "turn": 2,
}


class Credit:
    def __init__(self, saved: Mapping[str, Any] | None = None) -> None:
        records = saved["operators"] if saved else {}
        self._records = {name: list(records.get(name, (0, 0))) for name in OPERATORS}
        # The widest that the survivors have been on each objective, which is its unit of gain.
        self._spreads: list[float] = saved["spreads"] if saved else []

    def draw(self, dice: Dice, varied: int, nodes: int) -> str:
        """Parameters get less of the benefit of the doubt where many nodes roll dice."""
        weights = []
        for name, (gains, uses) in self._records.items():
            promise = _PROMISE.get(name, 1) * _DOUBT
            if name in ON_PARAMETERS:
                promise = min(promise, 2 * promise * varied // max(1, varied + nodes))
            weights.append(1 + promise // 50 + _USE * (gains + promise) // (uses + 2 * _USE))
        return list(self._records)[dice.weighted(weights)]

    def update(self, survivors: Sequence[Costs], uses: Iterable[tuple[str, Costs, Costs]]) -> None:
        """Each use has the operator's name, and the costs before and after."""
        widths = [max(column) - min(column) for column in zip(*survivors, strict=True)]
        self._spreads = list(map(max, widths, self._spreads or widths))
        for record in self._records.values():
            record[:] = (count * 7 // 8 for count in record)
        for name, before, after in uses:
            # The root keeps small, steady gains in play. It is exact on every machine.
            self._records[name][0] += sum(
                int(_FULL_GAIN * math.sqrt(min(1, (old - new) / spread)))
                for old, new, spread in zip(before, after, self._spreads, strict=True)
                if old > new and spread
            )
            self._records[name][1] += _USE

    def to_json(self) -> dict[str, Any]:
        return {"operators": self._records, "spreads": self._spreads}
