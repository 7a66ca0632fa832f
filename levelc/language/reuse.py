"""Keeping, from one seed to the next, the parts of a program that come out the same.

A part depends on the seed only through the names that it reads, and any dice that it rolls itself.
So one that rolled none can be used again whenever those names have the same values.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum
from numbers import Rational
from typing import Any, NamedTuple, NoReturn, TypeVar
from weakref import WeakKeyDictionary

from levelc.base.dice import Dice
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.evaluate import Env
from levelc.language.names import Names
from levelc.language.values import Value

T = TypeVar("T")
_PARTS_KEPT = 16  # For each grammar.


class _Part(NamedTuple):
    key: object
    reads: dict[str, str]  # In the order of reading. As text, since 1 and `true` are equal.
    made: Any


_KEPT: WeakKeyDictionary[CheckedGrammar, deque[_Part]] = WeakKeyDictionary()


def reused(names: Names, key: object, make: Callable[[Names], T]) -> T:
    """`make(names)`, which nobody may then change. The `key` has all else that it depends on."""
    parts = _KEPT.setdefault(names.checked, deque(maxlen=_PARTS_KEPT))
    for part in tuple(parts):
        # It stops at the first difference, so it works out no name that `make` wouldn't.
        if part.key == key and all(repr(names.lookup(n)) == was for n, was in part.reads.items()):
            made: T = part.made
            return made
    reader = _Reader(names)
    try:
        made = make(reader)
    except _Rolled:
        return make(names)
    if all(map(_is_plain, reader.reads.values())):
        parts.appendleft(_Part(key, {n: repr(value) for n, value in reader.reads.items()}, made))
    return made


def _is_plain(value: object) -> bool:
    """Whether its `repr` tells all about it."""
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | Rational | Enum)


class _Rolled(Exception):
    pass


class _NoDice(Dice):
    """It has no state, so any use of it ends in `__getattr__`."""

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> NoReturn:
        raise _Rolled


class _Reader(Names):
    """Some names, and a note of each that is read."""

    def __init__(self, names: Names) -> None:
        vars(self).update(vars(names))
        self._names, self.reads = names, dict[str, Value]()

    def env(self, *purpose: object, values: Mapping[str, Value] | None = None) -> Env:
        return Env(self, values or {}, _NoDice())

    def lookup(self, name: str) -> Value:
        self.reads[name] = value = self._names.lookup(name)
        return value
