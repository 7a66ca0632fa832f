"""Hover, definitions, references and renaming."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from levelc.apps.lsp import symbols
from levelc.apps.lsp.analysis import Analysis
from levelc.apps.lsp.symbols import Occurrence, Symbol, Symbols
from levelc.apps.lsp.text import NAME, declaration_at, word_at
from levelc.base import files
from levelc.base.errors import InputError, Source, Span
from levelc.language.comments import comment_of, summary_of
from levelc.language.faces import heading_of
from levelc.language.loader import find_file
from levelc.language.lp_header import read_header
from levelc.language.syntax_errors import RESERVED
from levelc.language.tree import Rule, Step
from levelc.tools import reference
from levelc.tools.reference import Entry

_TABLES = {symbols.OPERATION: reference.OPERATION, symbols.FUNCTION: reference.FUNCTION}


def symbol_at(analysis: Analysis, offset: int) -> Occurrence | None:
    if not (checked := analysis.checked):
        return None
    for found in Symbols(checked).within(analysis.parsed):
        if found.span.start <= offset <= found.span.end:
            return found
    # In a declaration that is half typed, go by the word alone.
    word = word_at(analysis.source, offset)
    if not word or analysis.parsed.text[word.start : word.end].strip():
        return None
    if analysis.source.text[declaration_at(word.source.text, offset)[0] : word.start].strip() in (
        "require",
        "prefer",
    ):
        return Occurrence(Symbol(symbols.REQUIREMENT, word.text), word)
    kinds = (kind for kind, table in _TABLES.items() if word.text in reference.entries(table))
    kind = symbols.NAME if word.text in checked.globals else next(kinds, symbols.NAME)
    return Occurrence(Symbol(kind, word.text), word)


def _file_of(analysis: Analysis, found: Occurrence) -> Source | None:
    suffix = {symbols.LIBRARY: ".lg", symbols.REQUIREMENT: ".lp"}.get(found.symbol.kind)
    with suppress(InputError):
        return find_file(found.symbol.name, suffix, found.span, analysis.source) if suffix else None
    return None


def declarations_of(analysis: Analysis, found: Occurrence) -> list[Occurrence]:
    """The one in force comes first: the nearest `let` in the same rule, or else the last file's."""
    assert analysis.checked
    index, at = Symbols(analysis.checked), found.span.start
    every = [
        each
        for source in reversed(analysis.checked.grammar.sources)
        for each in index.declaring(source, found.symbol.name)
        if each.symbol == found.symbol
    ]
    start = declaration_at(analysis.source.text, at)[0]
    local = [e for e in every if analysis.is_own(e.span) and start <= e.span.start <= at][-1:]
    return local + sorted(
        (e for e in every if e not in local), key=lambda e: isinstance(e.item, Step)
    )


def definitions(analysis: Analysis, offset: int) -> list[Span]:
    """From a declaration that overrides a library's, it leads to that one."""
    if not (found := symbol_at(analysis, offset)):
        return []
    if source := _file_of(analysis, found):
        return [Span(source, 0, 0)]
    spans = [each.span for each in declarations_of(analysis, found)]
    return ([s for s in spans if not analysis.is_own(s)] if found.item else [])[:1] or spans[:1]


def hover(analysis: Analysis, offset: int) -> Entry | None:
    if not (found := symbol_at(analysis, offset)) or (
        found.symbol.name in RESERVED and not declarations_of(analysis, found)
    ):
        word = word_at(analysis.source, offset)
        return reference.entries(reference.KEYWORD).get(word.text) if word else None
    kind, name, _ = found.symbol
    if kind in _TABLES:
        return reference.entries(_TABLES[kind]).get(name)
    if source := _file_of(analysis, found):
        return entry_of_file(source)
    declared = declarations_of(analysis, found)
    if not declared:
        return reference.entries(reference.NAME).get(name)
    item, span = declared[0].item, declared[0].span
    assert item
    # An override that says nothing itself keeps the library's words.
    comments = (comment_of(e.span)[0] for e in declared if e.item and e.item.name == name)
    about = next(filter(None, comments), "")
    if isinstance(item, Rule) and item.name != name:
        about = f"An argument of `{item.name}`. {comment_of(item.span)[0]}"
    where = "" if analysis.is_own(span) else f"\n\nFrom `{span.source.name}`."
    return Entry(
        name, item.span.text if isinstance(item, Step) else heading_of(item), about + where
    )


def entry_of_file(source: Source) -> Entry | None:
    name = source.name[:-3]
    if source.name.endswith(".lg"):
        return Entry(name, f"use {name}", summary_of(source))
    if files.is_bundled_source(source):
        return reference.entries(reference.REQUIREMENT).get(name)
    with suppress(InputError):
        return reference.of_requirement(read_header(source))
    return None


def references(analysis: Analysis, symbol: Symbol, others: Iterable[Analysis]) -> list[Occurrence]:
    """In the file and its libraries, and in those `others` that share its declaration."""

    def within(each: Analysis) -> dict[tuple[object, int], Occurrence]:
        if not each.checked:
            return {}
        index = Symbols(each.checked)
        return {
            (source.path, found.span.start): found
            for source in each.checked.grammar.sources
            if symbol.name in source.text
            for found in index.within(source)
            if found.symbol == symbol
        }

    found = within(analysis)
    own = {key for key, o in found.items() if o.item and not files.is_bundled_source(o.span.source)}
    for other in others if own else ():
        theirs = within(other)
        found = theirs | found if own & theirs.keys() else found
    return list(found.values())


def renamed(analysis: Analysis, offset: int, new: str, others: Iterable[Analysis]) -> list[Span]:
    """Where to write the new name. Raises InputError if that would change the meaning."""
    found, checked = symbol_at(analysis, offset), analysis.checked
    if not (checked and analysis.is_whole):
        raise InputError("mend the errors in this file first, as they may hide uses of the name")
    if not found or found.symbol.kind not in (symbols.NAME, symbols.ARGUMENT, symbols.STAGE):
        raise InputError(
            "only the names that a grammar declares can be renamed, and no field or property"
        )
    old, others = found.symbol.name, list(others)
    every = references(analysis, found.symbol, others)
    if theirs := [
        o for o in every if files.is_bundled_source(o.span.source) and not analysis.is_own(o.span)
    ]:
        raise InputError(f"`{old}` is a name in the bundled {theirs[0].span.source.name}")
    if not any(each.item for each in every):
        raise InputError(f"this grammar doesn't declare `{old}`")
    if not NAME.fullmatch(new) or new in RESERVED or new[0].isupper() != old[0].isupper():
        letter = "capital" if old[0].isupper() else "small"
        raise InputError(
            f"the new name must be one word, no keyword, and start with a {letter} letter"
        )
    touched = {each.span.source.path for each in every}
    for each in (
        analysis,
        *(
            other
            for other in others
            if other.source.path in touched or (not other.is_whole and old in other.source.text)
        ),
    ):
        if not (each.checked and each.is_whole):
            raise InputError(f"mend the errors in {each.source.name} first")
        if new != old and new in _taken(each):
            raise InputError(f"`{new}` is already a name in {each.source.name} or its libraries")
    return [each.span for each in every]


def _taken(analysis: Analysis) -> set[str]:
    checked = analysis.checked
    assert checked
    own = (rule for rules in checked.grammar.rules.values() for rule in rules)
    arguments = {name for rule in own if analysis.is_own(rule.span) for name, _ in rule.parameters}
    return {
        *checked.globals,
        *checked.inherited,
        *checked.grammar.stages,
        *checked.signatures,
        *arguments,
    }
