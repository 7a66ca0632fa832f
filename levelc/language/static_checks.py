"""Those of a build's checks that need no value worked out, for an editor to make as one types."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial

from levelc.base import files
from levelc.base.errors import Diagnostic, InputError, Span, suggest
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.drawings import WILDCARD, drawn_rows, unknown_char
from levelc.language.loader import Grammar, find_header
from levelc.language.movement_line import given_settings
from levelc.language.requirements import given_arguments
from levelc.language.setting import own_fields
from levelc.language.tree import Declaration, Expr, claimed, located
from levelc.language.values import Point, Range, colour
from levelc.model.selection import TRAIT_CHARS

_BUILT_IN = (*Point._fields, *Range._fields)


def static_faults(checked: CheckedGrammar) -> Iterator[Diagnostic]:
    grammar = checked.grammar
    lines = [line for _, line in grammar.lines if line.kind != "place"]
    movements = [line.fields["with"] for line in lines if "with" in line.fields]
    movements += [grammar.single["movement"].fields["call"]] if "movement" in grammar.single else []
    checks: list[Callable[[], object]] = [
        *(
            partial(_claim, grammar, c)
            for c in (*checked.claims, *(x.fields["claim"] for x in lines))
        ),
        *(partial(given_settings, call) for call in movements),
    ]
    fields = record_fields(checked)
    checks += [partial(_member, checked, fields, expr) for expr in checked.members]
    for item in grammar.names.values():
        if item.span.source == grammar.source or not files.is_bundled_source(item.span.source):
            checks += [partial(own_fields, item, grammar)] if item.kind == "tile" else []
            checks += (
                [partial(_colour, item.fields["color"])]
                if item.kind in ("tile", "entity") and "color" in item.fields
                else []
            )
            checks += [partial(_drawing, grammar, item)] if item.rows else []
    for check in checks:
        try:
            check()
        except InputError as error:
            yield error.diagnostic


def record_fields(checked: CheckedGrammar) -> dict[str, Expr]:
    """Every field of any record in a grammar, with the first value that it is given."""
    pairs = (zip(record.labels, record.parts, strict=True) for record in reversed(checked.records))
    return {str(label): part for fields in pairs for label, part in fields}


def _member(checked: CheckedGrammar, fields: Collection[str], expr: Expr) -> None:
    """Which record a name holds is known only in a build, so any record's field will do."""
    owner = expr.parts[0]
    declared = checked.grammar.names.get(owner.value) if owner.kind == "name" else None
    value = (
        declared.fields.get("value") if declared and owner.value not in checked.inherited else None
    )
    if value and value.kind == "record" and owner.value not in checked.arguments:
        fields = [str(label) for label in value.labels]
    elif checked.grammar.game_blocks or "nearest" in checked.called or expr.value in _BUILT_IN:
        return
    if expr.value not in fields:
        raise InputError(
            f"there is no `.{expr.value}` here", expr.span, suggest(expr.value, fields)
        )


def _colour(expr: Expr) -> None:
    if expr.kind == "literal" and isinstance(expr.value, str):
        with located(expr.span):
            colour(expr.value)


def _claim(grammar: Grammar, claim: Expr) -> None:
    if claimed(claim).kind in ("name", "call"):  # The checker has refused any other.
        given_arguments(claim, find_header(claimed(claim), grammar.source))


def _drawing(grammar: Grammar, drawing: Declaration) -> None:
    sides = drawn_rows(drawing)
    things = (*grammar.declared("tile"), *grammar.declared("entity"))
    chars = [thing.fields["char"] for thing in things if "char" in thing.fields]
    if drawing.kind == "art" or any(char.kind != "literal" for char in chars):
        return
    known = {*(char.value for char in chars), *grammar.keyed["legend"], *drawing.fields}
    # Which of the usual characters a tile or an entity gets may depend on a parameter.
    usual = {*TRAIT_CHARS.values(), ".", "E", WILDCARD} if len(chars) < len(things) else {WILDCARD}
    for char, at in (cell for side in sides for row in side for cell in row):
        if char not in known and char not in usual:
            single = (key for key in known if isinstance(key, str) and len(key) == 1)
            raise unknown_char(Span(drawing.span.source, at, at + 1), single)
