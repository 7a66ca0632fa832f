"""The functions that expressions can call, and what they may ask of their caller."""

from typing import Protocol

from levelc.base.dice import Dice
from levelc.base.errors import Span
from levelc.language.values import Value
from levelc.model.selection import Selection


class Context(Protocol):
    """Where an expression is worked out: in a scope, or at the top level."""

    def lookup(self, name: str) -> Value: ...
    def count_cells(self, cells: Selection, where: str = "inside") -> int: ...


class Caller(Context, Protocol):
    dice: Dice
    span: Span  # Of the call, for a function that has `parameters`.
