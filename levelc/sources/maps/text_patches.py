"""Changing a file just where its data has changed, so that all else stays byte for byte."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat
from xml.sax.saxutils import escape

from levelc.sources.maps.documents import records
from levelc.sources.maps.tmx import ELEMENT, MOVED, Record

_Edit = tuple[int, int, str]
_BOM = "\ufeff"
_GAP = re.compile(r"[\s,:\ufeff]*")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_TAG = re.compile(r"<[^\s/>]+")
_skip = json.JSONDecoder().raw_decode


def patched(raw: bytes, syntax: str, old: Record, new: Record) -> bytes:
    codec = "latin-1" if syntax == "xml" else "utf-8"  # The XML parser counts in bytes.
    text = raw.decode(codec)
    if syntax == "xml":
        edits = _xml_edits(raw, text, old, new)
    elif syntax == "json":
        edits = _json_edits(text, _past_gap(text, 0), old, new)
    else:
        edits = _line_edits(text, old["lines"], new["lines"])
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]]).encode(codec)


def _line_edits(text: str, old: list[str], new: list[str]) -> Iterator[_Edit]:
    lines = re.finditer(rf"{_BOM}?([^\r\n]*)(?:\r\n?|\n|\Z)", text)
    for line, before, after in zip(lines, old, new, strict=False):
        if before != after:
            yield *line.span(1), after


def _past_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()


def _parts(text: str, at: int) -> Iterator[tuple[Any, int, int]]:
    """The items of the list at `at`, or the keys and values of the object, and where they lie."""
    at = _past_gap(text, at + 1)
    while text[at] not in "]}":
        value, end = _skip(text, at)
        yield value, at, end
        at = _past_gap(text, end)


def _json_edits(text: str, at: int, old: Any, new: Any) -> Iterator[_Edit]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        parts = list(_parts(text, at))
        for (key, _, _), (_, start, _) in zip(parts[::2], parts[1::2], strict=True):
            yield from _json_edits(text, start, old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        spans = [(start, end) for _, start, end in _parts(text, at)]
        # Tiles and entities come and go. Other lists keep their length and order.
        if len(old) == len(new) and not (isinstance(old[0], dict) and "t" in old[0]):
            for (start, _), before, after in zip(spans, old, new, strict=True):
                yield from _json_edits(text, start, before, after)
            return
        kept = {json.dumps(item): text[a:b] for item, (a, b) in zip(old, spans, strict=True)}
        comma = text[spans[0][1] : spans[1][0]] if spans[1:] else ", "
        yield spans[0][0], spans[-1][1], comma.join(kept.get(x, x) for x in map(json.dumps, new))
    else:
        yield at, _skip(text, at)[1], json.dumps(new)


def _xml_edits(raw: bytes, text: str, old: Record, new: Record) -> Iterator[_Edit]:
    starts: list[int] = []
    ends: dict[int, int] = {}
    unclosed: list[int] = []
    parser, skipped = expat.ParserCreate("utf-8"), raw.index(b"<")

    def start(*_: object) -> None:
        unclosed.append(len(starts))
        starts.append(skipped + parser.CurrentByteIndex)

    def end(_: str) -> None:
        ends[unclosed.pop()] = skipped + parser.CurrentByteIndex

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(raw[skipped:], True)

    def edit(element: int, attribute: str | None, value: object) -> _Edit:
        written = escape(str(value), {'"': "&quot;"}).encode().decode("latin-1")
        tag = _TAG.match(text, starts[element])
        assert tag
        at = tag.end()
        while found := _ATTRIBUTE.match(text, at):
            if found[1] == attribute:
                return *found.span(2), f'"{written}"'
            at = found.end()
        if attribute:
            return at, at, f' {attribute}="{written}"'
        content = text.index(">", at) + 1
        newline = "\r\n" if "\r\n" in text[content : ends[element]] else "\n"
        return content, ends[element], written.replace("\n", newline)

    for before, after in zip(records(old), records(new), strict=True):
        for key, value in after.items() if MOVED in after else ():
            if key == "data" and isinstance(value, list):  # Each tile is an element of its own.
                first = after[MOVED][key][0] + 1
                changed = (n for n, gid in enumerate(value) if gid != before[key][n])
                yield from (edit(first + n, "gid", value[n]) for n in changed)
            elif not isinstance(value, dict | list) and value != before.get(key):
                element, attribute = after[MOVED].get(key) or (after[ELEMENT], key)
                yield edit(element, attribute, value)
