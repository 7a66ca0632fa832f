"""Checks that a level is no copy, by searching the samples as text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from levelc.algorithms.fixed_point import ONE
from levelc.model.selection import SOLID, TRAIT_CHARS, trait_char
from levelc.verify.level_facts import Arguments, Finding, LevelFacts


def _walls(columns: list[str]) -> set[tuple[int, int]]:
    cells = ((x, y, c) for x, column in enumerate(columns) for y, c in enumerate(column))
    return {(x, y) for x, y, letter in cells if letter == TRAIT_CHARS[SOLID]}


def _has_run(own: list[str], sample: list[str], length: int) -> bool:
    height = min(len(own[0]), len(sample[0]))
    mine, theirs = ([f"|{column[:height]}" for column in each] for each in (own, sample))
    text = "".join(theirs)
    return any("".join(mine[x : x + length]) in text for x in range(len(mine) - length + 1))


def original(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    letters = [trait_char(tile.traits) for tile in facts.world.setting.tiles]
    grid = facts.world.terrain.cells[:, :, 0].tolist()
    own = ["".join(letters[tile] for tile in column) for column in grid]
    walls = _walls(own) & {divmod(cell, len(own[0])) for cell in facts.cells(given["among"])}
    for text, direction in product(given["samples"].split(), (1, -1)):
        rows = reversed(text.split("/"))
        sample = ["".join(column) for column in zip(*rows, strict=True)][::direction]
        if given["columns"] and _has_run(own, sample, given["columns"] + 1):
            yield "columns", None
        wider, taller, theirs = len(own) - len(sample), len(own[0]) - len(sample[0]), _walls(sample)
        for dx, dy in product({0, wider // 2, wider}, {0, taller // 2, taller}):
            shared = sum((x + dx, y + dy) in walls for x, y in theirs)
            if shared * ONE > len(walls) * given["share"]:
                yield "share", None
