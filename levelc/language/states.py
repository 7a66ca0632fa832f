"""`state` lines, and the properties that read or change state."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from levelc.base import limits
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.tree import Declaration, Expr
from levelc.language.values import Range, Value
from levelc.model.state import Effect, State, Values, all_values, starting_values

T = TypeVar("T")
_OF_FLAGS = {"toggles": "toggled", "sets": "set", "clears": "cleared"}


def _count(value: Value) -> int:
    if type(value) is not int or not 1 <= value <= limits.STATE_VALUES:
        raise v.mismatch("a whole number from 1", value)
    return value


class States:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._flags: set[str] = set()
        self.declared = tuple(map(self._state, names.grammar.declared("state")))
        if math.prod(state.most + 1 for state in self.declared) > limits.STATE_VALUES:
            raise InputError(
                f"these states have more than {limits.STATE_VALUES:,} combinations of values",
                [declaration.span for declaration in names.grammar.declared("state")],
                ["narrow their ranges"],
            )

    def _state(self, declaration: Declaration) -> State:
        name, fields = declaration.name, declaration.fields
        env = self._names.env(name)
        start = env.evaluate(fields["value"]) if "value" in fields else False
        if isinstance(start, bool) and "in" not in fields:
            self._flags.add(name)
            return State(name, int(start), 1)
        allowed = env.evaluate(fields["in"]) if "in" in fields else None
        if not (
            isinstance(allowed, Range)
            and all(type(number) is int for number in (start, *allowed))
            and allowed.low == 0 <= start <= allowed.high
        ):
            hint = f"for example: `state {name}`, or `state {name} = 0 in 0..5`"
            message = "a state is true or false, or a whole number in a range from 0"
            raise InputError(message, declaration.span, [hint])
        return State(name, start, int(allowed.high))

    def _read_by(self, exprs: Iterable[Expr]) -> list[State]:
        read = {part.value for expr in exprs for part in expr.walk() if part.kind == "name"}
        return [state for state in self.declared if state.name in read]

    def cases(
        self, exprs: Iterable[Expr], work_out: Callable[[Mapping[str, Value]], T]
    ) -> tuple[T, tuple[tuple[Values, T], ...]]:
        """What some expressions come to at the start, and in each state where that differs."""

        def under(values: Values) -> T:
            return work_out({k: bool(n) if k in self._flags else n for k, n in values.items()})

        read = self._read_by(exprs)
        usual = under(starting_values(read))
        others = ((values, under(values)) for values in (all_values(read) if read else ()))
        return usual, tuple(case for case in others if case[1] != usual)

    def is_effect(self, key: str) -> bool:
        """In a grammar with no state, these properties are for the game to read."""
        return key in Effect._fields and bool(self.declared)

    def effect(self, fields: Mapping[str, Expr]) -> Effect | None:
        found = {}
        for key, expr in fields.items():
            parts = expr.parts if expr.kind == "list" else [expr]
            found[key] = tuple(name for part in parts for name in self._names_in(part))
            if key in _OF_FLAGS and (counters := set(found[key]) - self._flags):
                raise InputError(
                    f"`{min(counters)}` is a number, so it can't be {_OF_FLAGS[key]}", expr.span
                )
            if len({key in ("sets", "clears") for key in found}) > 1:
                message = "a plate that `sets` or `clears` can't also give, cost or toggle"
                raise InputError(message, expr.span)
        return Effect(**found) if found else None

    def _names_in(self, expr: Expr) -> list[str]:
        """`3 * gems` is the name three times."""
        if expr.kind == "*":
            count = self._names.env("effect").get(expr.parts[0], _count)
            return self._names_in(expr.parts[1]) * count
        known = sorted(state.name for state in self.declared)
        if expr.kind != "name" or expr.value not in known:
            hints = suggest_or_list(expr.span.text.strip('"'), known)
            more = "for more than one: 2 * keys"
            raise InputError(
                "expected the name of a state",
                expr.span,
                [*hints, more] if hints else ["declare one, as in `state keys = 0 in 0..5`"],
            )
        return [expr.value]
