"""Arithmetic on fields, in fixed point."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from levelc.algorithms import peaks
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.selection import ARITHMETIC, COMPARISONS, Constant, Op, Selection

_OPERATORS: dict[str, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MOD: operator.mod,
    Op.MIN: np.minimum,
    Op.MAX: np.maximum,
    **COMPARISONS,
}
_COMPUTED = {*ARITHMETIC, Op.SQRT, *COMPARISONS}
_LARGEST = limits.NUMBER // ONE


def _too_large() -> InputError:
    return InputError(f"a field can't be larger than {_LARGEST:,} in any cell")


def _size(values: Array) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def _result(op: Op, parts: list[Array], unit: int) -> Array:
    if op in (Op.DIVIDE, Op.MOD) and not parts[1].all():
        raise InputError("division by zero in some cell")
    if op == Op.MULTIPLY:
        if unit > ONE and _size(parts[0]) * _size(parts[1]) >= 1 << 63:
            raise _too_large()
        return np.asarray(parts[0] * parts[1] // unit)
    if op == Op.DIVIDE:
        if _size(parts[0]) * unit >= 1 << 63:
            raise _too_large()
        return np.asarray(parts[0] * unit // parts[1])
    if op == Op.SQRT:
        if (parts[0] < 0).any():
            raise InputError("a negative number has no square root, and this is one in some cell")
        # IEEE roots are the same everywhere.
        return np.asarray(np.sqrt(parts[0] * float(unit)).astype(np.int64))
    return np.asarray(_OPERATORS[op](*parts))


def field_values(tree: Selection, leaf: Callable[[Selection, int], Array], unit: int) -> Array:
    """`leaf` works out all that isn't arithmetic, in the same unit. A comparison gives a mask."""
    op, args = tree
    if op == Op.NUMBER:
        is_finer = unit == FINE and isinstance(args[0], Constant)
        return np.array(args[0].fine if is_finer else args[0] * (unit // ONE), np.int64)
    if op in peaks.SHAPES:
        u, v = (field_values(args[n], leaf, unit) // (unit // ONE) - args[n + 2] for n in (0, 1))
        return peaks.heights(op, u, v, *args[4:])
    if op not in _COMPUTED:
        return leaf(tree, unit)
    result = _result(op, [field_values(part, leaf, unit) for part in args], unit)
    if result.dtype != bool and _size(result) > _LARGEST * unit:
        raise _too_large()
    return result
