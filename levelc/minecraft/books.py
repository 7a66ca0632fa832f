"""Fitting text to the pages of a written book, which the game would cut off."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from levelc.base.errors import InputError

LINES, PIXELS, MOST_PAGES = 14, 114, 100
# In the game's font, with the gap that follows. Where versions differ, the wider.
_WIDTHS = {
    char: width
    for width, chars in {2: "!,.:;i|", 3: "'`l", 4: " I[]t", 5: '"()*<>fk{}', 7: "@~"}.items()
    for char in chars
}
_USUAL, _WIDEST = 6, 9


def _width(char: str) -> int:
    if char.isascii():
        return _WIDTHS.get(char, _USUAL)
    is_accented = unicodedata.normalize("NFD", char)[0].isascii()
    return _USUAL if is_accented else _WIDEST


def _line_starts(text: str) -> Iterator[int]:
    """A line breaks at its last space, or within a word that is wider than the page."""
    start = 0
    while start < len(text):
        yield start
        end, used = start, 0
        while (
            end < len(text) and text[end] != "\n" and (used := used + _width(text[end])) <= PIXELS
        ):
            end += 1
        if end == len(text) or text[end] == "\n":
            start = end + 1
        else:
            start = space + 1 if (space := text.rfind(" ", start, end + 1)) >= 0 else end


def _carried_on(text: str) -> Iterator[str]:
    while len(starts := list(islice(_line_starts(text), LINES + 1))) > LINES:
        yield text[: starts[LINES]].rstrip()
        if not (text := text[starts[LINES] :].lstrip()):
            return
    yield text


def paginated(title: str, pages: Iterable[object]) -> list[str]:
    """A page that is too long is carried on over further pages."""
    parts = (part for page in pages for part in _carried_on(str(page)))
    if len(fitted := list(islice(parts, MOST_PAGES + 1))) > MOST_PAGES:
        raise InputError(f"the book `{title}` needs more than the game's {MOST_PAGES} pages")
    return fitted
