"""Arithmetic on fields, in thousandths."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from levelc import limits
from levelc.errors import InputError
from levelc.level.grid import Array
from levelc.level.selection import COMPARISONS, ONE, Selection


def _root(values: Array) -> Array:
    if (values < 0).any():
        raise InputError("a negative number has no square root, and this is one in some cell")
    roots: Array = np.sqrt(values * ONE).astype(np.int64)  # IEEE roots are the same everywhere.
    return roots


_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda a, b: a * b // ONE,
    "/": lambda a, b: a * ONE // b,
    "mod": operator.mod,
    "min": np.minimum,
    "max": np.maximum,
    "sqrt": _root,
    **COMPARISONS,
}


def field_values(tree: Selection, leaf: Callable[[Selection], Array]) -> Array:
    """`leaf` works out all that isn't arithmetic. A comparison gives a mask."""
    op, args = tree
    if op == "number":
        return np.array(args[0], np.int64)
    if op not in _OPERATORS:
        return leaf(tree)
    parts = [field_values(part, leaf) for part in args]
    if op in ("/", "mod") and not parts[1].all():
        raise InputError("division by zero in some cell")
    result = np.asarray(_OPERATORS[op](*parts))
    if result.dtype != bool and abs(result).max(initial=0) > limits.NUMBER:
        raise InputError(f"a field can't be larger than {limits.NUMBER // ONE:,} in any cell")
    return result
