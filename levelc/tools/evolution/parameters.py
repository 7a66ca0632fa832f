"""The parameters that a search may change, each as a row of values."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from levelc.base.errors import InputError, Span, suggest_or_list
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.parameters import spelling

_STEPS = 1000  # A range of fractions has at least so many values.


class VariedParameter(NamedTuple):
    """Either the options of a menu, or `sides` numbers from `low`, a `step` apart."""

    name: str
    start: str
    sides: int
    menu: tuple[str, ...] = ()
    low: Fraction = Fraction(0)
    step: Fraction = Fraction(1)
    is_percent: bool = False

    def text(self, index: int) -> str:
        if self.menu:
            return self.menu[index]
        value = v.fixed(self.low + index * self.step)
        return v.show(v.Percent(value) if self.is_percent else value)

    def place_of(self, text: str) -> int:
        if self.menu:
            return self.menu.index(text)
        value = Fraction(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        return min(round((value - self.low) / self.step), self.sides - 1)


def varied_parameter(name: str, span: Span | None, names: Names) -> VariedParameter:
    if name not in names.parameters:
        message = f"{names.grammar.name} has no parameter called `{name}`"
        raise InputError(message, span, suggest_or_list(name, names.parameters))
    declaration, value = names.grammar.names[name], names.parameters[name]
    if name not in names.checked.mentioned:
        raise InputError(f"nothing reads `{name}`, so varying it has no effect", span)
    fields = declaration.fields
    allowed = names.env(name).evaluate(fields["in"]) if "in" in fields else None
    if v.is_list(allowed) or isinstance(value, bool):
        menu = tuple(dict.fromkeys(map(spelling, allowed or (False, True))))
        return VariedParameter(name, spelling(value), len(menu), menu)
    if not isinstance(allowed, v.Range):
        hint = f"give it a range or a list, as in `param {name} = 3 in 1..9`"
        raise InputError(f"`{name}` has no bounds to vary within", declaration.span, [hint])
    written = " ".join(expr.span.text for expr in fields.values())
    low, width, step = Fraction(allowed.low), allowed.high - allowed.low, Fraction(1)
    if not isinstance(value, int) or re.search(r"\d\.\d", written):
        while width < _STEPS * step and step * v.PRECISION > 1:
            step /= 10
    return VariedParameter(
        name, spelling(value), width // step + 1, (), low, step, isinstance(value, v.Percent)
    )
