"""Reading grids of characters, and grids of values between commas."""

from __future__ import annotations

import re
import statistics
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from levelc.base.errors import InputError, Span
from levelc.model.geometry import checked_size
from levelc.sources.maps.documents import Document
from levelc.sources.maps.map_file import IS_NOTHING, LayerPart, MapFile, MapLayer, Thing, names

_NUMBERS = re.compile(r"-?[0-9]+(?:(?:[ ]*[,;\t][ ]*| +)-?[0-9]+)+[,;]?")
_AIR = {"0", "-1", "."}
_Row = tuple[int, list[tuple[int, int]]]  # A line's index, and where each of its cells lies in it.


def read_grid(document: Document, blanks: bool) -> MapFile:
    lines: list[str] = document.data["lines"]
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled:
        raise InputError(f"{document.source.name} is empty")
    trimmed = [lines[index].strip() for index in filled]
    checked_size((1, len(filled), 1))
    separated = document.path.suffix.lower() in (".csv", ".tsv") or (
        not blanks
        and all(map(_NUMBERS.fullmatch, trimmed))
        and len({len(re.findall("[0-9]+", line)) for line in trimmed}) == 1
    )
    blanks = not separated and (blanks or any(re.search(r"\s", line) for line in trimmed))
    if separated:
        rows = _without_padding(document, _separated(lines, filled))
    elif blanks:
        # Editors trim the ends of lines, so short rows are filled up.
        used = range(max(index for index, line in enumerate(lines) if line) + 1)
        width = checked_size((max(len(lines[index]) for index in used), len(used), 1))[0]
        rows = [(index, [(x, x + 1) for x in range(width)]) for index in used]
    else:
        rows = []
        for index, text in zip(filled, trimmed, strict=True):
            checked_size((len(text), len(rows) + 1, 1))
            start = lines[index].index(text)
            rows.append((index, [(x, x + 1) for x in range(start, start + len(text))]))
    return _Grid(document, rows, separated).opened(blanks)


def _separated(lines: Sequence[str], filled: list[int]) -> list[_Row]:
    if re.fullmatch(r"sep=.", lines[filled[0]].strip()) and filled[1:]:  # Excel's own first line.
        filled = filled[1:]
    text = "".join(lines[index].strip(" ") for index in filled)
    separator = max(",;\t", key=text.count)
    if separator == "\t":  # A row of empty cells is all white space.
        kept = set(filled)
        filled = [n for n, line in enumerate(lines) if n in kept or "\t" in line]
    cell = rf'(?:^|(?<={separator}))[^\S{separator}]*("(?:[^"]|"")*"|[^{separator}]*)'
    pattern = re.compile(cell if separator in text else r"(\S+)")
    rows: list[_Row] = []
    for index in filled:
        cells = []
        for found in pattern.finditer(lines[index]):
            cells.append((found.start(1), found.start(1) + len(found[1].rstrip())))
            checked_size((max(1, len(cells) - 1), len(rows) + 1, 1))
        rows.append((index, cells))
    # A spreadsheet saves rows that once held something. Below a map they would move its floor.
    while rows[1:] and not any(_words(lines, rows[-1])):
        rows.pop()
    # Tiled and LDtk end each row but the last with a comma, and some programs end them all so.
    empty = [[start == end for start, end in cells] for _, cells in rows]
    if all(row[-1] for row in empty[:-1]):
        if len(empty[-1]) == len(empty[0]) - 1:
            return [(index, cells[:-1]) for index, cells in rows[:-1]] + rows[-1:]
        if all(row[-1] and row[:-1] and not any(row[:-1]) for row in empty):
            return [(index, cells[:-1]) for index, cells in rows]
    return rows


def _words(lines: Sequence[str], row: _Row) -> list[str]:
    return [lines[row[0]][start:end].strip('" ') for start, end in row[1]]


def _without_padding(document: Document, rows: list[_Row]) -> list[_Row]:
    """In a map that spells out its air, whole rows and columns of empty cells are no part of it."""
    words = [_words(document.data["lines"], row) for row in rows]
    if len(set(map(len, words))) > 1 or not any(_AIR.intersection(row) for row in words):
        return rows
    filled = np.array([[bool(word) for word in row] for row in words])
    kept_rows, kept_columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    if not filled[np.ix_(kept_rows, kept_columns)].all():
        return rows
    for what, kept in (("row", kept_rows), ("column", kept_columns)):
        if len(gaps := np.flatnonzero(np.diff(kept) > 1)):
            number = int(kept[gaps[0]]) + 1
            raise InputError(
                f"{what} {number + 1} is empty, but the other cells all have values",
                document.source.span_of_line(rows[number if what == "row" else 0][0] + 1),
                [f"remove the {what}, or fill it with the value of air"],
            )
    columns = slice(kept_columns[0], kept_columns[-1] + 1)
    return [(index, cells[columns]) for index, cells in rows[kept_rows[0] : kept_rows[-1] + 1]]


class _Grid:
    def __init__(self, document: Document, rows: list[_Row], separated: bool) -> None:
        self.document, self.rows, self.separated = document, rows, separated
        self.lines: list[str] = document.data["lines"]
        self.words: list[str] = []
        self.codes: dict[str, int] = {}

    def _span(self, row: int, first: int = 0, last: int = -1) -> Span:
        index, cells = self.rows[row]
        line = self.document.source.span_of_line(index + 1)
        start, end = (min(line.start + n, line.end) for n in (cells[first][0], cells[last][1]))
        return Span(line.source, start, end)

    def _code(self, word: str) -> int:
        if word not in self.codes:
            self.words.append(word)
            self.codes[word] = len(self.words)
        return self.codes[word]

    def _thing(self, code: int) -> Thing:
        word = self.words[code - 1]
        if not self.separated:
            # A grammar's text can't hold this one character.
            return Thing(types=names("quote" * (word == '"')), value=word, char=word)
        if len(word) > 1 and word[0] == word[-1] == '"':
            word = word[1:-1].replace('""', '"').strip()
        if number := re.fullmatch(r"[-+]?\d{1,18}([.,]\d{0,18})?([eE]\+?\d{1,2})?", word):
            exact = Decimal(word.replace(",", "."))
            word = str(int(exact)) if exact == int(exact) else word
        return Thing(
            types=names(word) if len(word) > 1 and not number else (),
            properties=IS_NOTHING * (word in ("", "-1")),  # Tiled writes -1 for an empty cell.
            value="".join(names(word)),
            char=word if len(word) == 1 else None,
        )

    def _spare(self, words: Sequence[str]) -> Iterable[int]:
        if self.separated:
            return [self._code(word) for word in words if not re.search(r'[,;\s"]', word)]
        return [self._code(word) for word in words if len(word) == 1]

    def _store(self, row: int, column: int, code: int) -> None:
        (index, cells), word = self.rows[row], self.words[code - 1]
        start, end = cells[column]
        line = self.lines[index].ljust(end)
        self.lines[index] = line[:start] + word + line[end:]
        grown = len(word) - (end - start)
        later = [(a + grown, b + grown) for a, b in cells[column + 1 :]]
        cells[column:] = [(start, end + grown), *later]

    def opened(self, blanks: bool) -> MapFile:
        usual = statistics.mode(len(cells) for _, cells in self.rows)
        spaces = ['to have blanks stand for air, write: import air(char = " ")'] * (
            not self.separated
        )
        for row, (index, cells) in enumerate(self.rows):
            if row and index > self.rows[row - 1][0] + 1 and not self.separated:
                hints = ["write a row of air as dots"]
                raise InputError("there is an empty line above this row", self._span(row), hints)
            if len(cells) != usual:
                message = f"this row is {len(cells)} wide, but others are {usual}"
                raise InputError(message, self._span(row), spaces * (cells[0][0] > 0))
        shape = checked_size((usual, len(self.rows), 1))[1::-1]
        blank = "" if self.separated else " "
        codes = np.array(
            [
                [self._code(self.lines[index][start:end].strip() or blank) for start, end in cells]
                for index, cells in self.rows
            ]
        )
        part = LayerPart(MapLayer(self._thing, self._spare, dense=True), codes, store=self._store)

        def where(thing: Thing) -> Span:
            code = next(code for code, other in part.things.items() if other == thing)
            row, column = np.argwhere(codes == code)[0].tolist()
            return self._span(row, column, column)

        name = self.document.source.name
        return MapFile(name, shape, [part], [self.document], where=where, blanks=blanks)
