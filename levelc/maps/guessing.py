"""The message for a map that isn't understood: what it holds, and lines that would load it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from levelc import limits
from levelc.level.model import Kind, Tile
from levelc.level.selection import AIR, CLIMBABLE, DEADLY, ONE_WAY, POWERUP, SOLID, SPAWN
from levelc.maps.advice import NeedsLines, quoted
from levelc.maps.meanings import Blank, Meanings
from levelc.maps.model import LEVELC, NOTHING, MapFile, Thing

_SHOWN = 12
# The first that is found in a name decides.
_WORDS = {
    NOTHING: r"background|foreground|\b[bf]g\b|decor|shadow|\bsky|parallax|moving|enem|\bmobs?\b",
    DEADLY: r"spike|lava|death|dead|\bkill|hazard|danger|acid|don.?t touch",
    CLIMBABLE: r"ladder|\brope|climb",
    ONE_WAY: r"one.?way|semi.?solid|jump.?thr",
    SPAWN: r"player|\bstart|spawn|\bhero",
    "goal": r"\bexit|goal|finish|\bflag",
    POWERUP: r"coin|\bgem|\bitem|pick.?up|chest|power.?up|treasure",
    SOLID: r"ground|wall|solid|colli|platform|terrain|floor|block|dirt|stone",
}
_CHARS = {AIR: " -_0", POWERUP: "o$*", SPAWN: "@M", "goal": "F", ONE_WAY: "%", NOTHING: "Egkry"}


def _suggested_by(*names: str) -> str | None:
    for name in names:
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()
        if found := [target for target, pattern in _WORDS.items() if re.search(pattern, words)]:
            return found[0]
    return None


def _runs(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(f"{low}..{high}" if high > low else str(low) for low, high in runs)
    return f"({listed})" if len(runs) > 1 else listed


def _value(thing: Thing) -> str:
    value = thing.value or ""
    return value if re.fullmatch("[0-9]{1,9}", value) else quoted(value)


def _listed(counts: Counter[str]) -> str:
    shown = [f"{name} ({number:,})" for name, number in counts.most_common(_SHOWN)]
    return ", ".join(shown + [f"and {len(counts) - _SHOWN} more"] * (len(counts) > _SHOWN))


def _contents(counts: Mapping[Thing, int]) -> list[str]:
    """A line for each layer, and one for each kind of test that can be put to it."""
    layers: dict[str, dict[str, Counter[str]]] = {}
    for thing, number in counts.items():
        tests = {
            "": ["objects" if thing.is_object else "cells"],
            "tilesets": [quoted(thing.tileset)] if thing.tileset else [],
            "types": map(quoted, thing.types),
            "chars": [f'"{thing.char}"'] if thing.char else [],
            "values": [_value(thing)] if thing.value and not thing.char else [],
            "properties": [
                quoted(f"{name}={value[:30]}") for name, value in thing.properties if name != LEVELC
            ],
        }
        layer = layers.setdefault(f"layer {quoted(thing.layers[0])}" if thing.layers else "it", {})
        for test, found in tests.items():
            layer.setdefault(test, Counter()).update(dict.fromkeys(found, number))
    return [
        f"{name} holds "
        + "; ".join(f"{test} {_listed(found)}".strip() for test, found in held.items() if found)
        for name, held in layers.items()
    ]


class _Guesser:
    def __init__(
        self, counts: Mapping[Thing, int], meanings: Meanings, unclear: list[Thing]
    ) -> None:
        self.counts, self.meanings, self.unclear = counts, meanings, unclear
        understood = counts.keys() - set(unclear)
        self.partly_known = {thing.layers for thing in understood}
        self.has_air = any(getattr(meanings.of(t), "name", None) == AIR for t in understood)
        self.has_floor = any(
            isinstance(tile := meanings.of(thing), Tile) and SOLID in tile.traits
            for thing in understood
        ) or any(_suggested_by(*t.types, *t.layers) == SOLID or t.value for t in unclear)
        self.flagged = {t.layers for t in counts if self._flag(t)}

    def _flag(self, thing: Thing) -> str | None:
        """A property such as `collides`."""
        true = (name for name, value in thing.properties if value == "true")
        return next((name for name in true if _suggested_by(name) not in (None, NOTHING)), None)

    def _name(self, target: str) -> str:
        if target not in self.meanings.traits:
            return target
        tile = self.meanings.tile_with([target])
        return tile.name if tile.name in self.meanings.setting.tile_numbers else target

    def _of_text(self, thing: Thing) -> str:
        usual = [target for target, chars in _CHARS.items() if thing.char and thing.char in chars]
        has_air = self.has_air or any(t.char and t.char in _CHARS[AIR] for t in self.counts)
        commonest = self.counts[thing] == max(self.counts.values()) and not has_air
        return AIR if commonest else _suggested_by(*thing.types) or [*usual, SOLID][0]

    def _guess(self, thing: Thing) -> tuple[str, str, str]:
        """A target, some tests, and a last test whose options are gathered from several things."""
        if not thing.layers:
            target = self._of_text(thing)
            if thing.char == '"':
                return target, 'type = "quote"', ""
            return (target, "", "char") if thing.char else (target, f"value = {_value(thing)}", "")
        layer = f"layer = {quoted(thing.layers[0])}"
        if thing.value is not None:
            target = _suggested_by(*thing.types, *thing.layers) or SOLID
            return target, f"{layer}, value = {_value(thing)}", ""
        if flag := self._flag(thing):
            return _suggested_by(flag) or SOLID, f"{layer}, property = {quoted(flag)}", ""
        named = _suggested_by(*thing.types)
        if thing.types and (named or thing.is_object):
            target = named or _suggested_by(*thing.layers) or NOTHING
            return target, f"{layer}, type = {quoted(thing.types[0])}", ""
        usual = NOTHING if thing.is_object or self.has_floor else SOLID
        target = NOTHING if thing.layers in self.flagged else _suggested_by(*thing.layers) or usual
        if thing.layers not in self.partly_known:
            return target, layer, ""
        # A line for the whole layer would overrule what is understood of it.
        if thing.tileset is None:
            return target, f'{layer}, type = ""', ""
        return target, f"{layer}, tileset = {quoted(thing.tileset)}", "tile"

    def lines(self) -> list[str]:
        groups: dict[tuple[str, str, str], list[Thing]] = {}
        for thing in self.unclear:
            groups.setdefault(self._guess(thing), []).append(thing)
        for thing, number in self.counts.items():  # In other people's maps, S is often a brick.
            kind = self.meanings.of(thing)
            is_spawn = isinstance(kind, Kind) and SPAWN in kind.family
            if thing.char and is_spawn and number > limits.PLAYERS:
                groups.setdefault((SOLID, "", "char"), []).append(thing)
        lines = []
        for (target, tests, gathered), things in groups.items():
            if target == SPAWN and sum(self.counts[thing] for thing in things) > limits.PLAYERS:
                target = NOTHING
            if gathered == "char":
                chars = "".join(sorted(thing.char or "" for thing in things))
                tests = f'char = "{chars}"'
            elif gathered:
                tests += f", tile = {_runs(thing.tile or 0 for thing in things)}"
            lines.append(f"import {self._name(target)}({tests})")
        return lines


def not_understood(opened: MapFile, meanings: Meanings, unclear: list[Thing]) -> NeedsLines:
    counts = opened.counts()
    first = next((thing for thing in unclear if thing.char == " "), unclear[0])
    hints = _contents(counts)
    if first.char == " ":
        message = "a text map has no blanks inside its rows, unless a line says what they are"
        hints.insert(0, "it holds only rows, such as X.S..X, with `.` for air")
    elif opened.is_text:
        message = f"`{first.value}` stands for no tile or entity"
        known = (
            f"{char} {what.args[0]}" for char, what in reversed(meanings.setting.legend.items())
        )
        hints.insert(0, f"known: {', '.join(known)}")
    elif meanings.of(first) is Blank.UNCLEAR:
        message = f"it isn't clear what everything in {opened.name} stands for"
    else:
        message = f"the `import` lines leave nothing of {opened.name}"
    hints += [
        "a grammar for it can start with `use handmade`, and --as GRAMMAR lends it",
        "add these lines to the grammar, and correct the guesses:",
    ]
    lines = _Guesser(counts, meanings, unclear).lines()
    return NeedsLines(message, opened.where(first), hints, lines)
