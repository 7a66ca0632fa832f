"""Reading blocks.txt, the table of vanilla blocks. Its first lines explain its layout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

VERSIONS = {
    **{"1.18": 2860, "1.18.1": 2865, "1.18.2": 2975},
    **{"1.19": 3105, "1.19.1": 3117, "1.19.2": 3120, "1.19.3": 3218, "1.19.4": 3337},
    **{"1.20": 3463, "1.20.1": 3465, "1.20.2": 3578, "1.20.3": 3698, "1.20.4": 3700},
    **{"1.20.5": 3837, "1.20.6": 3839},
    **{"1.21": 3953, "1.21.1": 3955, "1.21.2": 4080, "1.21.3": 4082, "1.21.4": 4189},
    **{"1.21.5": 4325, "1.21.6": 4435, "1.21.7": 4438, "1.21.8": 4440, "1.21.9": 4554},
    **{"1.21.10": 4556, "1.21.11": 4671},
    **{"26.1": 4786, "26.1.1": 4788, "26.1.2": 4790, "26.2": 4903, "26.3": 5023},
}
OLDEST, *_, NEWEST = VERSIONS
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_FLAGS = {"no": "false,true", "yes": "true,false"}


class Property(NamedTuple):
    """Each value, the default first, with the first version that has it.

    Where the game has since changed its default, `later_default` is that value and its version.
    """

    since: str
    values: dict[str, str]
    later_default: tuple[str, str] | None = None

    @property
    def default(self) -> str:
        return next(iter(self.values))

    def default_in(self, version: str) -> str:
        value, since = self.later_default or (self.default, OLDEST)
        return value if VERSIONS[version] >= VERSIONS[since] else self.default


class BlockInfo(NamedTuple):
    """`form` decides how a block is drawn and what it does to a player. Colours are rrggbb."""

    form: str
    colour: str
    top_colour: str
    texture: str
    properties: dict[str, Property]
    since: str = OLDEST
    traits: frozenset[str] = frozenset()
    light: int = 0


class _Member(NamedTuple):
    text: str
    colour: str = ""
    since: str = OLDEST


def _dated(word: str) -> tuple[str, str]:
    text, _, since = word.partition("@")
    return text, since or OLDEST


def _property(text: str) -> Property:
    """One date, at the end, is that of the whole property."""
    text, _, later = text.partition(">")
    text, since = _dated(text) if text.count("@") == 1 else (text, OLDEST)
    values: dict[str, str] = {}
    for value, value_since in map(_dated, _FLAGS.get(text, text).split(",")):
        low, dots, high = value.partition("..")
        spelt = map(str, range(int(low), int(high) + 1)) if dots else [value]
        values |= dict.fromkeys(spelt, value_since)
    return Property(since, values, _dated(later) if later else None)


class _TableReader:
    def __init__(self) -> None:
        self.shorthands: dict[str, dict[str, Property]] = {}
        self.sets: dict[str, list[_Member]] = {}
        self.entries: dict[str, BlockInfo] = {}
        self.since = OLDEST

    def read(self, first: str, *rest: str) -> None:
        if first == "is":
            self.shorthands[rest[0]] = self._properties(rest[1:])
        elif first == "set":
            self.sets[rest[0]] = [member for word in rest[1:] for member in self._members(word)]
        elif first == "since":
            self.since = rest[0]
        else:
            self._add(first, *rest)

    def _members(self, word: str) -> list[_Member]:
        if word[0] == "{":
            return self.sets[word[1:-1]]
        text, since = _dated(word)
        name, _, colour = text.partition(":")
        return [_Member(name, colour, since)]

    def _properties(self, words: tuple[str, ...]) -> dict[str, Property]:
        found: dict[str, Property] = {}
        for word in words:
            key, equals, values = word.partition("=")
            found |= {key: _property(values)} if equals else self.shorthands.get(word, {})
        return found

    def _expanded(self, pattern: _Member) -> Iterator[_Member]:
        text = pattern.text
        if not (braces := _INNERMOST_BRACES.search(text)):
            yield pattern
            return
        for member in self.sets.get(braces[1]) or map(_Member, braces[1].split(",")):
            name = text[: braces.start()] + member.text + text[braces.end() :]
            since = max(pattern.since, member.since, key=VERSIONS.__getitem__)
            yield from self._expanded(_Member(name, member.colour or pattern.colour, since))

    def _add(self, names: str, form: str, colours: str, texture: str, *words: str) -> None:
        properties = self._properties((form, *words))
        traits = frozenset(word[1:] for word in words if word[0] == "!")
        light = sum(int(word[6:]) for word in words if word.startswith("light:"))
        shapes = [word[1:] for word in words if word[0] == "+"]
        for name, own_colour, since in self._expanded(_Member(names, since=self.since)):
            side, _, top = colours.replace("*", own_colour).partition("/")
            entry = BlockInfo(form, side, top or side, texture, properties, since, traits, light)
            self.entries[name] = entry
            for shape in shapes:
                stem = re.sub(r"_block$|(?<=brick)s$|(?<=tile)s$", "", name)
                cut = entry._replace(form=shape, properties=self.shorthands[shape])
                self.entries[f"{stem}_{shape}"] = cut


@cache
def entries() -> dict[str, BlockInfo]:
    """Every block, by its newest name."""
    reader = _TableReader()
    for line in Path(__file__).with_name("blocks.txt").read_text(encoding="utf-8").splitlines():
        if line and line[0] != "#":
            reader.read(*line.split())
    return reader.entries
