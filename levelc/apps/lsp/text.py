"""Reading a grammar's text without parsing it, as it may be half typed."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from levelc.base.errors import Source, Span
from levelc.language.syntax_errors import open_brackets

_NOT_CODE = re.compile(r'(?m)"[^"\n]*"?|//.*|^[^\S\n]*\|(?:(?!//).)*\|(?=[^\S\n]*(?://|$))')
_DECLARATION = re.compile(r"(?m)^(?!else\b)[^\W\d]")
_LINE_END = re.compile(r"\r\n?|\n")
NAME = re.compile(r"[^\W\d]\w*")
_COLOUR = re.compile(r'"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?"')


class Lines:
    """An editor's text, and the same as the compiler reads it: with plain line ends, in NFC."""

    def __init__(self, typed: str) -> None:
        self.typed = _LINE_END.split(typed)
        self.text = unicodedata.normalize("NFC", "\n".join(self.typed)).removeprefix("\ufeff")
        self._starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def offset(self, row: int, column: int) -> int:
        if row >= len(self.typed):
            return len(self.text)
        before = unicodedata.normalize("NFC", self.typed[row][:column])
        return self._starts[row] + len(before.removeprefix("\ufeff") if not row else before)

    def position(self, offset: int) -> tuple[int, int]:
        row = self.text.count("\n", 0, offset)
        line = self.typed[row]
        if line.isascii():
            return row, min(offset - self._starts[row], len(line))
        columns = range(len(line), -1, -1)
        return row, next((c for c in columns if self.offset(row, c) <= offset), 0)


def code_of(text: str) -> str:
    """With blanks in place of comments, and quotes in place of texts and the rows of drawings."""
    return _NOT_CODE.sub(lambda m: (" " if m[0].startswith("//") else '"') * len(m[0]), text)


def is_code(text: str, offset: int) -> bool:
    """Whether what is typed at an offset is outside any comment, text or row."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start:].partition("\n")[0]
    for found in _NOT_CODE.finditer(line):
        is_closed = found[0][0] == '"' and found[0][1:].endswith('"')
        if found.start() < offset - start <= found.end() - is_closed:
            return False
    return True


def declarations(text: str) -> list[tuple[int, int]]:
    """Where each begins and ends. Together they cover the text."""
    starts = {0, len(text), *(match.start() for match in _DECLARATION.finditer(text))}
    return list(pairwise(sorted(starts)))


def declaration_at(text: str, offset: int) -> tuple[int, int]:
    return next((found for found in declarations(text)[::-1] if found[0] <= offset), (0, 0))


def word_at(source: Source, offset: int) -> Span | None:
    start = source.text.rfind("\n", 0, offset) + 1
    for word in NAME.finditer(code_of(source.text[start:].partition("\n")[0])):
        if word.start() <= offset - start <= word.end():
            return Span(source, start + word.start(), start + word.end())
    return None


def colours(source: Source) -> list[Span]:
    """Each without its quotes."""
    found = (match for match in _NOT_CODE.finditer(source.text) if _COLOUR.fullmatch(match[0]))
    return [Span(source, match.start() + 1, match.end() - 1) for match in found]


class Bracket(NamedTuple):
    """One that is still open, with the code before it and inside it."""

    char: str
    before: str
    inside: str


def open_bracket(code: str) -> Bracket | None:
    unclosed = open_brackets(code)
    return Bracket(code[at := unclosed[-1]], code[:at], code[at + 1 :]) if unclosed else None
