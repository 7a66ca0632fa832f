"""The message for a map that isn't understood: what it holds, and lines that would load it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from levelc.base import limits
from levelc.model.level import Kind, Tile
from levelc.model.selection import AIR, CLIMBABLE, DEADLY, GOAL, LIQUID, ONE_WAY, SOLID, SPAWN
from levelc.sources.maps.advice import NeedsLines, quoted
from levelc.sources.maps.map_file import LEVELC, NOTHING, MapFile, Thing
from levelc.sources.maps.meanings import Blank, Meanings
from levelc.sources.maps.viewpoint import NEARLY_ALL, sign_of_top_down
from levelc.sources.maps.vocabulary import (
    COLLISION,
    GROUND,
    PRECEDENCE,
    USUAL_CHARS,
    WALL,
    in_words,
    sense_of,
    telling_name,
)

_SHOWN = 12
_FEW = 2
_DRY = "   // to swim, add `use elements` and import it as water"
_DRY_FROM_ABOVE = "   // water: if nobody can wade, import it as solid"


def written_value(thing: Thing) -> str:
    value = thing.value or ""
    return value if re.fullmatch("[0-9]{1,9}", value) else quoted(value)


def _listed(counts: Counter[str]) -> str:
    shown = [f"{name} ({number:,})" for name, number in counts.most_common(_SHOWN)]
    return ", ".join(shown + [f"and {len(counts) - _SHOWN} more"] * (len(counts) > _SHOWN))


def contents(counts: Mapping[Thing, int]) -> list[str]:
    """A line for each layer, and one for each kind of test that can be put to it."""
    layers: dict[str, dict[str, Counter[str]]] = {}
    for thing, number in counts.items():
        tests = {
            "": ["objects" if thing.is_object else "cells"],
            "tilesets": [quoted(thing.tileset)] if thing.tileset else [],
            "types": map(quoted, thing.types),
            "chars": [f'"{thing.char}"'] if thing.char else [],
            "values": [written_value(thing)] if thing.value and not thing.char else [],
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


def _runs(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(f"{low}..{high}" if high > low else str(low) for low, high in runs)
    return f"({listed})" if len(runs) > 1 else listed


class _Guess(NamedTuple):
    """A target, some tests, and a last test whose options are gathered from several things."""

    target: str
    tests: str = ""
    gathered: str = ""
    option: str = ""


def _flag(thing: Thing) -> str | None:
    """A true property such as `collides`. Of several, a hazard matters most."""
    true = [name for name, value in thing.properties if value == "true"]
    order = (DEADLY, ONE_WAY, CLIMBABLE, COLLISION, WALL, LIQUID)
    return next((name for sense in order for name in true if sense_of([name]) == sense), None)


def _options(test: str, options: Iterable[str]) -> str:
    listed = sorted(set(options))
    if test == "char":
        return f'"{"".join(listed)}"'
    if all(option.isdecimal() for option in listed):
        return _runs(map(int, listed))
    return f"({', '.join(listed)})" if listed[1:] else listed[0]


class _Guesser:
    def __init__(
        self, opened: MapFile, meanings: Meanings, unclear: list[Thing], top_down: bool
    ) -> None:
        self.counts, self.meanings, self.top_down = opened.counts(), meanings, top_down
        self.changes_view = top_down != meanings.setting.top_down
        asked = set(unclear)
        self.known = {thing: meanings.of(thing) for thing in self.counts if thing not in asked}
        self.partly_known = {thing.layers for thing in self.known}
        known = [self.role(thing) for thing in self.known]
        # A 0 here and there among tiles' numbers isn't the air.
        self.has_air = AIR in known or any(
            self._usual(thing) == AIR and self.counts[thing] * 20 > sum(self.counts.values())
            for thing in unclear
        )
        # Where a map says what collides, a layer called Ground or Walls is only its picture.
        self.flagged = {t.layers for t in self.counts if not t.is_object and _flag(t)}
        self.says_what_collides = any(
            sense_of([_flag(thing) or ""]) == COLLISION
            or sense_of(thing.layers) == COLLISION
            or thing.value is not None
            for thing in self.counts
        )
        room = opened.size[0] * opened.size[1] - (0 if opened.void is None else opened.void.sum())
        covered = Counter[tuple[str, ...]]()
        for thing, number in self.counts.items():
            covered[thing.layers] += number * (not thing.is_object)
        self.full = {layers for layers, number in covered.items() if number >= NEARLY_ALL * room}
        # A side view's ground may have shapes on just its slopes, and be solid all the same.
        lead = Counter[tuple[str, ...]]()
        for thing, number in self.counts.items():
            lead[thing.layers] += number if thing.shape else -number
        self.shaped = {
            t.layers
            for t in self.counts
            if t.shape and (top_down or t.layers in self.full or lead[t.layers] > 0)
        } - self.flagged
        self.commonest = {t.layers: t for t in sorted(self.counts, key=self.counts.__getitem__)}
        self.guesses = {thing: self._guess(thing, ()) for thing in unclear}
        if SOLID not in (*known, *(guess.target for guess in self.guesses.values())):
            self._find_walls(unclear)
        self._settle_players()

    def role(self, thing: Thing) -> str:
        """The target that a thing is understood as, or else guessed to be."""
        if thing not in self.known:
            return self.guesses[thing].target
        if isinstance(meaning := self.known[thing], Kind):
            return meaning.family[-1]
        if isinstance(meaning, Tile):
            return next((x for x in reversed(PRECEDENCE) if x in meaning.traits), AIR)
        return NOTHING

    def _find_walls(self, unclear: list[Thing]) -> None:
        """With nothing solid so far, layers with no telling name are, or else the foreground."""
        cells = {t.layers for t in unclear if t.layers and not t.is_object}
        walls = {layers for layers in cells if sense_of(layers) is None}
        if self.top_down or walls - self.full:
            walls -= self.full
        walls = walls or {x for x in cells if x and re.search(r"foreground|\bfg\b", in_words(x[0]))}
        self.guesses = {thing: self._guess(thing, walls) for thing in unclear}

    def _settle_players(self) -> None:
        """A line for the spawns or the goals displaces those that only have the name."""
        for target in (SPAWN, GOAL):
            plain = [
                t for t in self.known if self.role(t) == target and self.meanings.is_by_name(t)
            ]
            guessed = [t for t, guess in self.guesses.items() if guess.target == target]
            crowded = target == SPAWN and sum(map(self.counts.__getitem__, plain)) > limits.PLAYERS
            # In other people's maps, S is often a brick, and "spawn" a place for enemies.
            names = " ".join(name for t in guessed for name in (*t.types, t.char or ""))
            if target == SPAWN and (crowded or re.search("player|hero|@", in_words(names))):
                self.guesses |= {t: self._about(t, SOLID if t.char else NOTHING) for t in plain}
            is_found = any(self.role(t) == target and t not in self.guesses for t in self.known)
            for thing in guessed:
                alike = sum(
                    n for t, n in self.counts.items() if self.guesses.get(t) == self.guesses[thing]
                )
                if is_found or (target == SPAWN and alike > limits.PLAYERS):
                    lost = self.guesses[thing]
                    instead = lost._replace(target=SOLID if thing.char == "S" else NOTHING)
                    self.guesses |= {t: instead for t in guessed if self.guesses[t] == lost}

    @staticmethod
    def _usual(thing: Thing) -> str | None:
        return next(
            (x for x, chars in USUAL_CHARS.items() if thing.char and thing.char in chars), None
        )

    def _target(self, sense: str, is_art: bool = False) -> str:
        if sense == GROUND and self.top_down:
            return AIR
        if sense in (GROUND, WALL):
            return NOTHING if is_art else SOLID
        if sense in (ONE_WAY, CLIMBABLE) and self.top_down:
            return AIR
        return SOLID if sense == COLLISION else sense

    def _about(self, thing: Thing, target: str) -> _Guess:
        """A line that picks a thing out by what it is called."""
        if thing.char == '"':
            return _Guess(target, "", "type", '"quote"')
        if not thing.layers:
            has_values = any(other.char is None for other in self.counts)
            if thing.char and not (has_values and thing.char.isdecimal()):
                return _Guess(target, "", "char", thing.char)
            return _Guess(target, "", "value", written_value(thing))
        layer = f"layer = {quoted(thing.layers[0])}"
        if thing.value is not None:
            return _Guess(target, layer, "value", written_value(thing))
        # A name that is shared with what is understood would take that too.
        taken = {name for other in self.known.keys() - {thing} for name in other.types}
        free = [name for name in thing.types if name not in taken] or thing.types or [""]
        name = (target != NOTHING and telling_name(free)) or free[0]
        return _Guess(target, layer, "type", quoted(name))

    def _guess(self, thing: Thing, walls: Collection[tuple[str, ...]]) -> _Guess:
        own, of_layer = sense_of(thing.types), sense_of(thing.layers)
        if not thing.layers:
            is_air = thing == self.commonest[()] and not self.has_air
            # A letter that is used once or twice is a thing, such as a key, and no kind of wall.
            is_rare = self.counts[thing] <= _FEW and (thing.char or "").isalpha()
            other = self._usual(thing) or (NOTHING if is_rare else SOLID)
            return self._about(thing, self._target(own or (AIR if is_air else other)))
        if thing.value is not None:
            sense = NOTHING if of_layer == NOTHING else own or of_layer or SOLID
            return self._about(thing, self._target(sense))
        layer = f"layer = {quoted(thing.layers[0])}"
        is_scenery = of_layer == NOTHING and thing.layers not in walls
        if (flag := _flag(thing)) and not is_scenery and not (own and thing.is_object):
            said = of_layer if of_layer in (DEADLY, ONE_WAY, CLIMBABLE) else sense_of([flag])
            return _Guess(self._target(said or SOLID), layer, "property", quoted(flag))
        if thing.types and (own or thing.is_object):
            is_art = is_scenery and not thing.is_object
            return self._about(
                thing, NOTHING if is_art else self._target(own or of_layer or NOTHING)
            )
        is_shaped = of_layer in (None, WALL, GROUND) and thing.layers in self.shaped
        if is_shaped and not is_scenery:
            tests = f"{layer}, tileset = {quoted(thing.tileset or '')}"
            target = self._target(thing.shape) if thing.shape else AIR
            return _Guess(target, tests, "tile", str(thing.tile))
        if thing.is_object:
            target = self._target(of_layer or NOTHING)
        elif thing.layers in self.flagged:
            target = NOTHING
        elif thing.layers in walls or (
            of_layer in (WALL, COLLISION) and not self._is_art(of_layer)
        ):
            target = SOLID
        elif self.top_down and thing.layers in self.full and of_layer != NOTHING:
            target = AIR
        else:
            target = self._target(of_layer or NOTHING, self._is_art(of_layer))
        # A layer with no gaps can't all be solid, so its commonest tile is the air.
        is_air = (
            target == SOLID and thing.layers in self.full and thing == self.commonest[thing.layers]
        )
        if thing.layers not in self.partly_known and not is_air:
            return _Guess(target, layer)
        # A line for the whole layer would overrule what is understood of it.
        if thing.tileset is None:
            return _Guess(target, layer, "type", '""')
        tests = f"{layer}, tileset = {quoted(thing.tileset)}"
        return _Guess(AIR if is_air else target, tests, "tile", str(thing.tile))

    def _is_art(self, sense: str | None) -> bool:
        return self.says_what_collides and sense != COLLISION

    def _name(self, target: str) -> str:
        """Another view's grammar has other tiles, but the same traits."""
        if target not in self.meanings.traits or self.changes_view:
            return target
        tile = self.meanings.tile_with([target])
        return tile.name if tile.name in self.meanings.setting.tile_numbers else target

    def lines(self) -> list[str]:
        guesses = list(self.guesses.values())
        for thing, meaning in self.known.items() if self.changes_view else ():
            is_lost = isinstance(meaning, Tile) and meaning.name != AIR and thing.char != "#"
            if is_lost and (thing.char or thing.types) and self.meanings.is_by_name(thing):
                guesses.append(self._about(thing, self.role(thing)))
        groups: dict[_Guess, list[str]] = {}
        for guess in sorted(guesses, key=lambda guess: PRECEDENCE.index(guess.target)):
            groups.setdefault(guess._replace(option=""), []).append(guess.option)
        has_water = any(LIQUID in tile.traits for tile in self.meanings.setting.tiles)
        lines = []
        for (target, tests, gathered, _), options in groups.items():
            last = gathered and f"{gathered} = {_options(gathered, options)}"
            name, remark = self._name(target), ""
            if target == LIQUID and (self.changes_view or not has_water):
                name, remark = AIR, _DRY_FROM_ABOVE if self.top_down else _DRY
            lines.append(f"import {name}({', '.join(filter(None, (tests, last)))}){remark}")
        return lines


def not_understood(opened: MapFile, meanings: Meanings, unclear: list[Thing]) -> NeedsLines:
    counts = opened.counts()
    first = next((thing for thing in unclear if thing.char == " "), unclear[0])
    hints = contents(counts)
    if first.char == " ":
        message = "a text map has no blanks inside its rows, unless a line says what they are"
        hints.insert(0, "it holds only rows, such as X.S..X, with `.` for air")
    elif opened.is_text:
        message = f"`{first.value}` stands for no tile or entity"
        known = (
            f"{char} {what.args[0]}" for char, what in reversed(meanings.setting.legend.items())
        )
        hints.insert(0, f"known: {', '.join(known)}")
        if first.char is None and first.types:
            hints.insert(0, "if it is a title or a heading, remove that row")
    elif meanings.of(first) is Blank.UNCLEAR:
        message = f"it isn't clear what everything in {opened.name} stands for"
    else:
        message = f"the `import` lines leave nothing of {opened.name}"
    top_down = meanings.setting.top_down
    guesser = _Guesser(opened, meanings, unclear, top_down)
    if not top_down and (sign := sign_of_top_down(opened, guesser.role)):
        hints.append(f"it seems to be seen from above, as {sign}")
        guesser = _Guesser(opened, meanings, unclear, top_down=True)
    library = "handmade_top_down" if guesser.top_down else "handmade"
    hints += [
        f"a grammar for it can start with `use {library}`, and --as GRAMMAR lends it",
        "add these lines to the grammar, and correct the guesses:",
    ]
    return NeedsLines(message, opened.where(first), hints, guesser.lines())
