"""A library's face: the declarations that it offers, each with its `///` comment."""

from __future__ import annotations

from typing import NamedTuple

from levelc.base.errors import Span
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.comments import offered_by
from levelc.language.tree import Declaration, Rule

_LONGEST = 100


class Offer(NamedTuple):
    """`is_used` says that the grammar itself uses it, so that overriding it changes the level."""

    library: str
    name: str
    heading: str
    comment: str
    is_used: bool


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
