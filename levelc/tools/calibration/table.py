"""Reading the columns of a recording, from a CSV file as a game or a spreadsheet writes it."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError, Source, suggest_or_list

KEYS = ("left", "right", "jump", "up", "down")
_HEADINGS = {
    "frame": "frame frames tick step",
    "time": "time t seconds times timesec timeseconds",
    "ms": "ms timems milliseconds",
    "x": "x xpx posx positionx playerx",
    "y": "y ypx posy positiony playery",
    "stick": "stick axis horizontal",
    "keys": "keys",
    **{key: key for key in KEYS},
}
_COLUMNS = {word: name for name, words in _HEADINGS.items() for word in words.split()}
_HELD = dict.fromkeys(("true", "yes", "y", "x", "on", "wahr", "vrai"), True)
_HELD |= dict.fromkeys(("false", "no", "n", "", "off", "falsch", "faux"), False)
_NUMBER = re.compile(r"[-+]?(\d{1,20}\.?\d{0,40}|\.\d{1,40})(e[-+]?\d{1,2})?", re.I | re.ASCII)
_GROUPED = {m: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{m}\d{{3}})+(?![\d{m}]).*") for m in ",."}
_EXAMPLE = "the first row should name the columns, as in: frame,left,right,jump,x,y"
_TITLE_ROWS = 50


class Table:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.places, self.rows = _rows_of(source)
        self.grouping = self._grouping_mark()

    def __contains__(self, name: str) -> bool:
        return name in self.places

    def cells(self, name: str) -> list[tuple[int, str]]:
        """Each with the number of its line."""
        place = self.places[name]
        return [(line, row[place] if place < len(row) else "") for line, row in self.rows]

    def error(self, line: int, message: str, hints: Sequence[str] = ()) -> InputError:
        return InputError(message, self.source.span_of_line(line), hints)

    def numbers(self, name: str) -> tuple[Array, float]:
        """With the value of the last digit, which is what they were rounded to."""
        values = [self._number(name, line, cell) for line, cell in self.cells(name)]
        places = [max(0, -int(value.normalize().as_tuple().exponent)) for value in values]
        return np.array(values, float), 10.0 ** -max(places)

    def held(self, key: str) -> Array:
        if key in self:
            return np.array([self._flag(key, line, cell) for line, cell in self.cells(key)])
        if "keys" not in self:
            return np.zeros(len(self.rows), bool)
        held = np.array([key in re.findall(r"\w+", cell) for _, cell in self.cells("keys")])
        if key == "jump" and not held.any():
            hints = [f"call the keys {', '.join(KEYS)}, as in right+jump"]
            raise InputError("the column `keys` never has the word `jump`", hints=hints)
        return held

    def _flag(self, name: str, line: int, cell: str) -> bool:
        if cell in _HELD:
            return _HELD[cell]
        return bool(self._number(name, line, cell, "1 or 0"))

    def _number(self, name: str, line: int, cell: str, expected: str = "a number") -> Decimal:
        text = re.sub(r"[\s'\u2019]", "", cell.replace("\u2212", "-"))
        if _GROUPED[self.grouping].fullmatch(text):
            text = text.replace(self.grouping, "")
        if not _NUMBER.fullmatch(text := text.replace(",", ".")):
            found = f"is `{cell[:40]}`" if cell else "is empty"
            raise self.error(line, f"`{name}` {found}, and should be {expected}")
        return Decimal(text)

    def _grouping_mark(self) -> str:
        """Whichever of the comma and the full stop isn't the decimal mark."""
        names = [name for name in ("x", "y", "time", "ms", "frame") if name in self]
        marked = [each for name in names for each in self.cells(name) if set(each[1]) & set(",.")]
        for _, cell in marked:
            last = max(",.", key=cell.rfind)
            if not _GROUPED[last].fullmatch(cell):
                return "," if last == "." else "."
        # A column that has decimals only from 1,000 up is more likely grouped, but we don't guess.
        for line, cell in marked:
            if "," in cell:
                hints = ["save the numbers with a decimal point, and no thousands separator"]
                raise self.error(line, f"the comma in `{cell}` could mean two things", hints)
        return ","


def _column(heading: str) -> str | None:
    return _COLUMNS.get(re.sub(r"[\W_]|pixels", "", heading))


def _rows_of(source: Source) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    """The header is the first row that names x and y, and shows what separates the cells."""
    lines = source.text.casefold().split("\n")
    try:
        for start, line in enumerate(lines[:_TITLE_ROWS]):
            for delimiter in ",;\t|":
                reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                header = [cell.strip() for cell in next(reader, [])]
                if {"x", "y"} <= set(map(_column, header)):
                    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
                    rows = [(start + reader.line_num, [c.strip() for c in row]) for row in reader]
                    rows = [(at, row) for at, row in rows if any(row) and row != header]
                    rows = [(at, row) for at, row in rows if not row[0].startswith("#")]
                    _check_widths(source, len(header), rows)
                    return _places(source, start + 1, header), rows
    except csv.Error as error:
        raise InputError(f"{source.name} can't be read as CSV: {error}") from None
    raise InputError(f"{source.name} has no columns called x and y", hints=[_EXAMPLE])


def _check_widths(source: Source, width: int, rows: Sequence[tuple[int, list[str]]]) -> None:
    if not rows:
        raise InputError(f"{source.name} has no frames")
    for line, row in rows:
        if any(row[width:]):
            hints = ["if numbers have decimal commas, separate the cells with semicolons"]
            message = "this row has more cells than the header"
            raise InputError(message, source.span_of_line(line), hints)


def _places(source: Source, line: int, header: Sequence[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    at = source.span_of_line(line)
    for place, name in enumerate(map(_column, header)):
        if name and places.setdefault(name, place) != place:
            raise InputError(f"two columns give `{name}`", at, ["rename or delete one"])
    needed = ["jump"] if "stick" in places else ["left", "right", "jump"]
    for name in [] if "keys" in places else needed:
        if name not in places:
            unread = [heading for heading in header if heading and not _column(heading)]
            hints = [f"rename the column for that key: {h}" for h in suggest_or_list(name, unread)]
            raise InputError(f"there is no column called `{name}`", at, hints or [_EXAMPLE])
    return places
