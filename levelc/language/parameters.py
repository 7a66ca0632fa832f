"""Typed parameters: reading what the user typed, and checking it against the declared range."""

from __future__ import annotations

import re

from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.evaluate import Env
from levelc.language.tree import Declaration, located
from levelc.language.values import Percent, Range, Value
from levelc.model.selection import NAMED, Selection

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def parameter_value(declaration: Declaration, typed: str | None, env: Env) -> Value:
    """The value that the user typed, or else the default."""
    name, fields = declaration.name, declaration.fields
    value = default = env.evaluate(fields["value"])
    allowed: Value = env.evaluate(fields["in"]) if "in" in fields else None
    if v.is_list(allowed):
        menu = dict(zip(map(spelling, allowed), allowed, strict=True))
        if typed is not None:
            folded = {word.casefold(): option for word, option in menu.items()}
            value = menu.get(typed.strip(), folded.get(typed.strip().casefold(), typed))
        if value not in allowed:
            hints = suggest_or_list(spelling(value), menu)
            raise InputError(f"`{name}` can't be `{spelling(value)}`", declaration.span, hints)
        return value
    if typed is not None:
        with located(declaration.span):
            value = _read(declaration, typed, default)
    if isinstance(allowed, Range) and v.is_number(value):
        if not allowed.low <= value <= allowed.high:
            message = f"`{name}` must be in {v.show(allowed)}, and {v.show(value)} is not"
            raise InputError(message, declaration.span)
    elif allowed is not None:
        raise InputError("`in` takes a range of numbers or a list", fields["in"].span)
    return value


def spelling(value: Value) -> str:
    """How a value is typed after -D."""
    named = isinstance(value, Selection) and value.op in NAMED
    return str(value.args[0]) if named else v.show(value)


def _read(declaration: Declaration, typed: str, default: Value) -> Value:
    def wrong(wanted: str, *hints: str) -> InputError:
        return InputError(f"`{declaration.name}` takes {wanted}, not `{typed}`", hints=hints)

    if isinstance(default, str):
        return typed
    word = typed.strip().lower()
    if isinstance(default, bool):
        if word not in _TRUTHS:
            raise wrong("true or false")
        return _TRUTHS[word]
    if not v.is_number(default):
        hint = "list its options: `param name = a in (a, b)`"
        raise InputError(f"`{declaration.name}` can't be set from outside", hints=[hint])
    match = re.fullmatch(r"([-+]?)([0-9]*\.?[0-9]+[%s]?)", word)
    if not match:
        comma = re.fullmatch(r"\d+,\d+%?", word)
        raise wrong("a number", *(["write decimals with a point"] if comma else []))
    value = v.parse_number(match[2])
    if match[1] == "-":
        value = type(value)(-value)
    if isinstance(default, Percent):
        if not word.endswith("%") and not -1 <= value <= 1:
            raise wrong("a percentage", f"did you mean `{word}%`?")
        return Percent(value)
    written = " ".join(expr.span.text for expr in declaration.fields.values())
    is_whole = isinstance(default, int) and not re.search(r"\d\.\d", written)
    if is_whole and not isinstance(value, int):
        raise wrong("a whole number")
    return value
