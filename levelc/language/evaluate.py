"""Working out expressions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.builtins import Context
from levelc.language.builtins.functions import FUNCTIONS, VERSION, calls_function
from levelc.language.builtins.rows import record_of
from levelc.language.builtins.top_view import land_member
from levelc.language.entity_properties import entity_property
from levelc.language.signature import bind
from levelc.language.tree import Expr, located
from levelc.language.values import (
    Flexible,
    Named,
    Percent,
    Point,
    Range,
    Record,
    Row,
    Value,
    field_tree,
)
from levelc.model.selection import (
    COMPARISONS,
    ENTITIES,
    EVERYWHERE,
    GROUND,
    NOWHERE,
    Field,
    Op,
    Selection,
)

T = TypeVar("T")

CONSTANTS: dict[str, Value] = {
    "true": True,
    "false": False,
    "ground": GROUND,
    "everywhere": EVERYWHERE,
    "nowhere": NOWHERE,
    "entities": ENTITIES,
}
BUILT_IN_NAMES = (*CONSTANTS, *AXES, "size", "at", "generated")

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "mod": operator.mod,
}
_OF_WHOLE_NUMBERS = {**{op: _ARITHMETIC[op] for op in "+-*"}, **COMPARISONS}


class Env:
    __slots__ = ("dice", "span", "surroundings", "values")

    def __init__(self, surroundings: Context, values: Mapping[str, Value], dice: Dice) -> None:
        self.surroundings, self.values, self.dice = surroundings, values, dice

    def lookup(self, name: str) -> Value:
        return self.surroundings.lookup(name)

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        return self.surroundings.count_cells(cells, where)

    def get(self, expr: Expr, convert: Callable[[Value], T]) -> T:
        """Evaluate and convert, blaming the expression for a value of the wrong type."""
        try:
            return convert(self.evaluate(expr))
        except InputError as error:
            error.locate(expr.span)
            raise

    def evaluate(self, expr: Expr) -> Value:
        if expr.kind == "literal":
            return expr.value
        try:
            value = self._compute(expr)
            return value if expr.kind == "name" or type(value) is int else _bounded(value)
        except InputError as error:
            error.locate(expr.span)
            raise

    def with_arguments(self, value: Value, call: Expr) -> Value:
        """A rule with some of its arguments given, or a record or an entity with some changes."""
        if isinstance(value, Named) and value.kind == "rule":
            given = zip(call.labels, map(self.evaluate, call.parts), strict=True)
            return value._replace(given=(*value.given, *given))
        if not (isinstance(value, Record) or v.is_entity(value)):
            raise InputError(f"{v.describe(value)} takes no arguments", call.span)
        changes: dict[str, Value] = {}
        for label, part in zip(call.labels, call.parts, strict=True):
            if label is None:
                hint = f"for example: {call.value}(name = {part.span.text})"
                raise InputError("this needs a name, to say what it sets", part.span, [hint])
            if label in changes:
                raise InputError(f"`{label}` is given twice", part.span)
            with located(part.span):
                if isinstance(value, Record):
                    value.field(label)
                    changes[label] = self.evaluate(part)
                else:
                    changes[label] = entity_property(label, self.evaluate(part))
        if isinstance(value, Record):
            return _checked(value.changed(changes))
        return value.with_properties(changes)

    def _compute(self, expr: Expr) -> Value:
        kind, parts = expr.kind, expr.parts
        match kind:
            case "name":
                if expr.value in self.values:
                    return self.values[expr.value]
                return self.surroundings.lookup(expr.value)
            case "call" if not calls_function(expr):
                return self.with_arguments(self._compute(expr._replace(kind="name")), expr)
            case "record":
                fields = zip(map(str, expr.labels), map(self.evaluate, parts), strict=True)
                return _checked(Record(dict(fields), expr))
            case "call":
                function = FUNCTIONS[expr.value]
                if not function.parameters:
                    return function.apply(self, *map(self.evaluate, parts))
                given = bind(expr.value, function.parameters, expr, expr.span)
                if function.is_lazy:
                    return function.apply(self, **given)
                arguments = {key: self.evaluate(e) for key, e in given.items()}
                self.span = expr.span
                return function.apply(self, **arguments)
            case "list":
                return tuple(map(self.evaluate, parts))
            case "if":
                test = self.get(parts[0], lambda t: t if isinstance(t, Selection) else v.truth(t))
                if isinstance(test, Selection):
                    then, otherwise = (self.get(part, _as_field) for part in parts[1:])
                    return _binary(
                        "+", _binary("*", test, then), _binary("*", _negated(test), otherwise)
                    )
                return self.evaluate(parts[1 if test else 2])
            case "member":
                owner = self.evaluate(parts[0])
                if isinstance(owner, Row):
                    owner = record_of(self, owner)
                if isinstance(owner, Record):
                    return owner.field(expr.value)
                if v.is_land(owner):
                    return land_member(owner, expr.value)
                if isinstance(owner, str | Selection) and (version := self.lookup(VERSION)):
                    from levelc.language.blocks import member

                    return member(owner, expr.value, version)
                return _member(owner, expr.value)
            case "~":
                return Flexible(self.get(parts[0], lambda size: v.number(v.roll(size, self.dice))))
            case "not":
                return _negated(self.evaluate(parts[0]))
            case "..":
                return Range(self.get(parts[0], v.number), self.get(parts[1], v.number))
        left = self.evaluate(parts[0])
        if kind in ("and", "or"):
            if isinstance(left, Selection):
                return Selection(Op(kind), (v.selection(left), self.get(parts[1], v.selection)))
            return left if v.truth(left) == (kind == "or") else self.get(parts[1], v.truth)
        right = self.evaluate(parts[1])
        if kind in ("in", "not in"):
            return _inside(left, right, wanted=kind == "in")
        return _binary(kind, left, right)


def _bounded(value: Value) -> Value:
    if isinstance(value, tuple):
        v.count_parts(value)
    elif isinstance(value, str) and len(value) > limits.TEXT:
        raise InputError(f"text can't be longer than {limits.TEXT:,} characters")
    return value


def _checked(record: Record) -> Record:
    v.count_parts((record,))
    return record


def _as_field(value: Value) -> Field:
    return Field(field_tree(v.number(value) if v.is_paint(value) else value))


def _member(owner: Value, name: str) -> Value:
    if not isinstance(owner, Point | Range):
        raise InputError(f"{v.describe(owner)} has no `.{name}`")
    if name not in owner._fields:
        raise InputError(f"there is no `.{name}` here", hints=suggest_or_list(name, owner._fields))
    return getattr(owner, name)


def _negated(value: Value) -> Value:
    if isinstance(value, Selection):
        return Selection(Op.NOT, (v.selection(value),))
    return not v.truth(value)


def _inside(left: Value, right: Value, wanted: bool) -> Value:
    if isinstance(left, Selection) and isinstance(right, Selection):
        among = v.selection(right) if wanted else _negated(right)
        return Selection(Op.AND, (v.selection(left), among))
    found: Value
    if isinstance(right, Range):
        above, below = _binary(">=", left, right.low), _binary("<=", left, right.high)
        found = Selection(Op.AND, (above, below)) if isinstance(left, Field) else above and below
    elif v.is_list(right):
        found = left in right
    else:
        raise v.mismatch("cells" if isinstance(left, Selection) else "a range or a list", right)
    return found if wanted else _negated(found)


def _blend(shares: list[tuple[int, Selection]]) -> Selection:
    return Selection(Op.BLEND, tuple(part for share in shares for part in share))


def _are_comparable(left: Value, right: Value) -> bool:
    """`false` stands in for a record or a rule that there isn't."""
    kinds = {type(left), type(right)}
    is_optional = bool in kinds and bool(kinds & {Row, Record, Named})
    return len(kinds) == 1 or is_optional or (v.is_number(left) and v.is_number(right))


def _binary(op: str, left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int and op in _OF_WHOLE_NUMBERS:
        found = _OF_WHOLE_NUMBERS[op](left, right)
        return found if type(found) is bool else v.fixed(found)
    varies = [isinstance(side, Selection) and not v.is_paint(side) for side in (left, right)]
    is_text = isinstance(left, str) or isinstance(right, str)
    counted = op in _ARITHMETIC and any(varies) and not is_text
    if isinstance(left, Field) or isinstance(right, Field) or counted:
        tree = Selection(Op(op), (field_tree(left), field_tree(right)))
        return tree if op in COMPARISONS else Field(tree)
    if op in ("==", "!="):
        if not _are_comparable(left, right):
            raise InputError(f"can't compare {v.describe(left)} with {v.describe(right)}")
        return COMPARISONS[op](left, right)
    if op == "+" and is_text:
        return v.show(left) + v.show(right)
    if op == "+" and v.is_list(left):
        return left + v.items(right)
    if op == "*" and v.is_number(left) and v.is_paint(right):
        return _blend([(own * v.weight(left) // ONE, tile) for own, tile in v.shares(right)])
    if op == "+" and v.is_paint(left) and v.is_paint(right):
        return _blend(v.shares(left) + v.shares(right))
    left, right = v.number(left), v.number(right)
    if op in COMPARISONS:
        return COMPARISONS[op](left, right)
    if op in ("/", "mod") and right == 0:
        raise InputError("division by zero")
    result = v.fixed(_ARITHMETIC[op](left, right))
    both_percent = isinstance(left, Percent) and isinstance(right, Percent)
    return Percent(result) if both_percent and op in "+-" else result
