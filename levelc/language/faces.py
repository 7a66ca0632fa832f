"""A library's face: the declarations that it offers, each with its `///` comment."""

from __future__ import annotations

import re
from typing import NamedTuple

from levelc.base.errors import Source, Span
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.parse_cache import parse
from levelc.language.tree import Declaration, Rule

_TRAILING = re.compile(r'(?:"[^"]*"|[^"/]|/(?!/))*(//+)(.*)')
_LONGEST = 100


class Offer(NamedTuple):
    """`is_used` says that the grammar itself uses it, so that overriding it changes the level."""

    library: str
    name: str
    heading: str
    comment: str
    is_used: bool


def comment_of(span: Span) -> tuple[str, bool]:
    """That at the end of a declaration's first line, or else just above it, and if it is `///`."""
    text = span.source.text
    start = text.rfind("\n", 0, span.start) + 1
    found = [m] if (m := _TRAILING.match(text[start:].partition("\n")[0])) else []
    above: list[re.Match[str]] = []
    while start:
        end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
        line = re.fullmatch(r"\s*(//+)(.*)", text[start:end])
        if not line or (above and line[1] != above[0][1]) or (not start and line[1] != "///"):
            break  # The file's first line is about the file.
        above.insert(0, line)
    offered = [match for match in (*above, *found) if match[1] == "///"]
    return " ".join(match[2].strip() for match in offered or found or above), bool(offered)


def summary_of(source: Source) -> str:
    """The comment on a file's first line."""
    first_line = source.text.lstrip().partition("\n")[0]
    return first_line.lstrip("/").strip() if first_line.startswith("//") else ""


def heading_of(item: Declaration | Rule) -> str:
    """The start of a declaration: enough to use it by."""
    if isinstance(item, Rule):
        arguments = (name + (f" = {e.span.text}" if e else "") for name, e in item.parameters)
        return item.name + (f"({', '.join(arguments)})" if item.parameters else "")
    if item.kind not in ("let", "param", "state"):
        parent = f" is {item.words[0]}" if item.kind == "entity" and item.words else ""
        return f"{item.kind} {item.name}{parent}"
    value = item.fields.get("value")
    whole = Span(item.span.source, item.span.start, item.span.end).text
    if len(whole) <= _LONGEST and "//" not in whole:
        return whole
    is_record = value and value.kind == "record"
    inside = f"({', '.join(map(str, value.labels))})" if value and is_record else "..."
    return f"{item.kind} {item.name} = {inside}"


def offered_by(source: Source) -> dict[str, tuple[Declaration | Rule, str]]:
    found: dict[str, tuple[Declaration | Rule, str]] = {}
    for item in parse(source):
        comment, is_offered = comment_of(item.span)
        is_trait = isinstance(item, Declaration) and item.kind == "trait"
        for name in item.words if isinstance(item, Declaration) and is_trait else (item.name,):
            if name and is_offered:
                found.setdefault(name, (item._replace(name=name), comment))
    return found


def face_of(checked: CheckedGrammar) -> list[Offer]:
    """Of the grammar, and then of its libraries. Where two offer a name, the later one does."""
    offers: dict[str, Offer] = {}
    for source in reversed(checked.grammar.sources):
        library = source.name.removesuffix(".lg")
        for name, (item, comment) in offered_by(source).items():
            if isinstance(item, Rule) or item.kind not in ("param", "place", "stage", "use"):
                offer = Offer(library, name, heading_of(item), comment, name in checked.mentioned)
                offers.setdefault(name, offer)
    return list(offers.values())
