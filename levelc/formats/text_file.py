"""Text maps: one character for each cell, top row first, and nothing else."""

from __future__ import annotations

import re
import statistics

import numpy as np

from levelc.errors import InputError, Source, Span
from levelc.formats import Encoding
from levelc.level.grid import checked_size
from levelc.level.model import Entity, Level, Setting


def lines_of(level: Level) -> list[str]:
    level.require_flat("a text map")
    chars = np.array([tile.char for tile in level.setting.tiles])[level.grid[:, :, 0]]
    for kind, (x, y, _) in level.entities:
        chars[x, y] = level.setting.kind_named[kind].char
    return ["".join(row) for row in chars.T[::-1].tolist()]


def encode(level: Level, encoding: Encoding) -> bytes:
    for kind, at in level.entities:
        if (tile := level.tile(*at)).traits:
            message = f"a text map can't show both the `{kind}` and the `{tile.name}` at {at[:2]}"
            raise InputError(message, hints=["write it as .json"])
    return "".join(f"{line}\n" for line in lines_of(level)).encode()


def rows_of(source: Source) -> list[Span]:
    """Each row's place in the file, without the blanks round it."""
    found = re.finditer(r"\S(?:[^\n]*\S)?", source.text)
    rows: list[Span] = []
    for match in found:
        row = Span(source, *match.span())
        checked_size((row.end - row.start, len(rows) + 1, 1))
        if blank := re.search(r"\s", match[0]):
            at = Span(source, row.start + blank.start(), row.start + blank.end())
            raise InputError(
                "a text map has no blanks inside its rows",
                at,
                ["it holds only rows, such as X.S..X, with `.` for air"],
            )
        if rows and source.text.count("\n", rows[-1].end, row.start) > 1:
            raise InputError(
                "there is an empty line above this row", row, ["write a row of air as dots"]
            )
        rows.append(row)
    if not rows:
        raise InputError(f"{source.name} is empty")
    usual = statistics.mode(len(row.text) for row in rows)
    for row in rows:
        if len(row.text) != usual:
            raise InputError(f"this row is {len(row.text)} wide, but others are {usual}", row)
    return rows


def decode(rows: list[Span], setting: Setting) -> Level:
    grid = np.full((len(rows[0].text), len(rows), 1), setting.air, np.uint16)
    entities = []
    for y, row in enumerate(reversed(rows)):
        for x, char in enumerate(row.text):
            meaning = setting.legend.get(char) or setting.legend.get(char.swapcase())
            if meaning is None:
                at = Span(row.source, row.start + x, row.start + x + 1)
                known = ", ".join(f"{c} {m.args[0]}" for c, m in reversed(setting.legend.items()))
                hints = [f"known: {known}", "--as GRAMMAR lends a grammar's tiles"]
                raise InputError(f"`{char}` stands for no tile or entity", at, hints)
            if meaning.op == "tile":
                grid[x, y] = setting.tile_numbers[meaning.args[0]]
            else:
                entities.append(Entity(meaning.args[0], (x, y, 0)))
    return Level(setting, grid, tuple(sorted(entities, key=lambda entity: entity.at)))
