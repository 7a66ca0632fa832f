"""`import` lines: what the things in a map file stand for."""

from __future__ import annotations

from collections.abc import Iterable

from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.signature import bind
from levelc.language.tree import Declaration
from levelc.language.values import Range, Value
from levelc.sources.maps.import_rule import IGNORED, TESTS, Import


def build_imports(names: Names) -> tuple[Import, ...]:
    return tuple(_import(declaration, names) for declaration in names.grammar.imports)


def _import(declaration: Declaration, names: Names) -> Import:
    call = declaration.fields["call"]
    targets = [d.name for kind in ("tile", "trait", "entity") for d in names.grammar.declared(kind)]
    if call.value not in (*targets, IGNORED):
        hints = suggest_or_list(call.value, [*targets, IGNORED])
        raise InputError(f"there is no tile, trait or entity `{call.value}`", call.span, hints)
    if None in call.labels:
        hint = f'for example: import {call.value}(layer = "Ground")'
        raise InputError("say what each of these is a test of", call.span, [hint])
    given = bind("import", [f"{test}?" for test in TESTS], call, call.span)
    env = names.env("import")
    return Import(
        declaration.span,
        None if call.value == IGNORED else names.lookup(call.value),
        {test: env.get(expr, _options) for test, expr in given.items()},
    )


def _options(value: Value) -> tuple[str | range, ...]:
    def option(item: Value) -> str | range:
        if isinstance(item, str):
            return item
        low, high = item if isinstance(item, Range) else (item, item)
        if type(low) is not int or type(high) is not int:
            raise v.mismatch("text in quotes, a whole number or a range", item)
        return range(low, high + 1)

    return tuple(map(option, v.items(value)))


def names_a_blank(imports: Iterable[Declaration]) -> bool:
    """Whether `import` lines give blanks a meaning, which decides the size of a text map."""

    calls = (declaration.fields["call"] for declaration in imports)
    return any(
        label == "char" and expr.kind == "literal" and " " in str(expr.value)
        for call in calls
        for label, part in zip(call.labels, call.parts, strict=True)
        for expr in part.walk()
    )
