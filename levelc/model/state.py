"""State that changes during play, and what changes it or depends on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")
Values: TypeAlias = Mapping[str, int]  # Of some or all states. A flag is 0 or 1.


class State(NamedTuple):
    name: str
    start: int
    most: int


class Effect(NamedTuple):
    """What using an entity or opening a tile does, by the names of states."""

    gives: tuple[str, ...] = ()
    costs: tuple[str, ...] = ()
    toggles: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    clears: tuple[str, ...] = ()

    @property
    def is_automatic(self) -> bool:
        """Whether it happens at a touch, as with a pressure plate, and not by choice."""
        return bool(self.sets or self.clears)

    @property
    def once(self) -> bool:
        """Anything but a plain switch is used up."""
        return bool(self.gives or self.costs)

    def applied(self, values: Values, states: Sequence[State]) -> dict[str, int] | None:
        """The values afterwards, or None if the cost can't be paid."""
        after = {}
        for name, _, most in states:
            if (left := values[name] - self.costs.count(name)) < 0:
                return None
            value = min(most, left + self.gives.count(name))
            value = 1 if name in self.sets else 0 if name in self.clears else value
            after[name] = most - value if name in self.toggles else value
        return after


def starting_values(states: Sequence[State]) -> dict[str, int]:
    return {state.name: state.start for state in states}


def all_values(states: Sequence[State]) -> list[dict[str, int]]:
    names = [state.name for state in states]
    combinations = product(*(range(state.most + 1) for state in states))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def in_force(usual: T, cases: Sequence[tuple[Values, T]], values: Values) -> T:
    """The first case whose states have these values, or else the usual."""
    return next((result for wanted, result in cases if wanted.items() <= values.items()), usual)
