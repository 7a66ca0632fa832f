"""The comments that describe a file and its declarations."""

from __future__ import annotations

import re

from levelc.base.errors import Source, Span
from levelc.language.parse_cache import parse
from levelc.language.tree import Declaration, Rule

_TRAILING = re.compile(r'(?:"[^"]*"|[^"/]|/(?!/))*(//+)(.*)')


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


def offered_by(source: Source) -> dict[str, tuple[Declaration | Rule, str]]:
    found: dict[str, tuple[Declaration | Rule, str]] = {}
    for item in parse(source):
        comment, is_offered = comment_of(item.span)
        is_trait = isinstance(item, Declaration) and item.kind == "trait"
        for name in item.words if isinstance(item, Declaration) and is_trait else (item.name,):
            if name and is_offered:
                found.setdefault(name, (item._replace(name=name), comment))
    return found
