"""What each thing in a map stands for: by the `import` lines, or else by what is plain."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from enum import Enum
from functools import lru_cache
from itertools import product
from typing import TypeAlias

from levelc.base.errors import InputError
from levelc.model.level import Kind, Setting, Tile
from levelc.model.mechanics import PLAIN, Mechanics
from levelc.model.selection import (
    GOAL,
    MOVEMENT_TRAITS,
    SPAWN,
    Op,
    Selection,
    trait_char,
)
from levelc.model.state import Effect
from levelc.model.units import TILE
from levelc.sources.maps.import_rule import Import
from levelc.sources.maps.map_file import LEVELC, NOTHING, MapLayer, Thing, lookup, pairs, spelled
from levelc.sources.maps.tile_shapes import mechanics_properties, shaped

_FALSE = ("false", "0", "", "no")


class Blank(Enum):
    IGNORED, UNCLEAR = range(2)


Meaning: TypeAlias = Tile | Kind | Blank


def is_true(value: str) -> bool:
    return value.casefold() not in _FALSE


def plays_alike(one: Tile, other: Tile) -> bool:
    fields = ("traits", "when", "effect", "pace", "mechanics")
    return all(getattr(one, field) == getattr(other, field) for field in fields)


def _letters(name: str) -> str:
    return re.sub(r"[\W\d_]", "", name)


@lru_cache(4096)
def _tidy(test: str, option: str) -> str:
    text = spelled(option)
    return re.sub(" ?= ?", "=", text, count=1) if test == "property" else text


def _offered(thing: Thing, test: str) -> Sequence[str]:
    """The texts that a test is put to."""
    if test == "property":
        true = [name for name, value in thing.properties if is_true(value)]
        return [*true, *(f"{name}={value}" for name, value in thing.properties)]
    if test in ("layer", "type"):
        return thing.layers if test == "layer" else thing.types or ("",)
    found = getattr(thing, test)
    return () if found is None else (str(found),)


class Meanings:
    """`things` are all that the map holds. `exported` is the setting that it was written with."""

    def __init__(
        self,
        setting: Setting,
        imports: Sequence[Import],
        things: Collection[Thing],
        exported: Setting | None,
        half_drawn: bool,
    ) -> None:
        self.setting, self._exported, self._half_drawn = setting, exported, half_drawn
        # Lines with more tests win, and then later ones.
        self._lines = sorted(imports, key=lambda line: len(line.tests))[::-1]
        self.traits = {trait: trait for tile in setting.tiles for trait in tile.traits}
        self.traits |= {trait: trait for trait in MOVEMENT_TRAITS}
        self._named: dict[str, Tile | Kind] = {tile.name: tile for tile in setting.tiles}
        self._named |= setting.kind_named
        tests = {test for line in imports for test in line.tests}
        # For each test, how many spellings the map has of each text, whatever its case.
        self._spellings = {
            test: Counter(map(str.casefold, {text for t in things for text in _offered(t, test)}))
            for test in tests
        }
        self._known: dict[Thing, Meaning] = {}
        self._layers_with_traits = {
            t.layers for t in things if any(self._stated_traits(t).values())
        }
        # Once a line has found the players, "spawn" may well be where enemies come from.
        found = (self._by_lines(thing, tested=True) for thing in things)
        self._claimed = {kind.name for kind in found if isinstance(kind, Kind)} & {SPAWN, GOAL}

    def of(self, thing: Thing) -> Meaning:
        if thing not in self._known:
            self._known[thing] = self._work_out(thing)
        return self._known[thing]

    def tile_with(self, traits: Iterable[str]) -> Tile:
        """The first tile with just these traits, or else a plain new one."""
        wanted = frozenset(traits)
        for tile in self.setting.tiles:
            if tile.traits == wanted and not (tile.changes or tile.pace or any(tile.mechanics)):
                return tile
        name = self._unused("_".join(["plain", *sorted(wanted)]))
        char = trait_char(wanted)
        return Tile(name, wanted, char, {})

    def _unused(self, name: str) -> str:
        while name in self._named:
            name += "_"
        return name

    def of_code(self, layer: MapLayer, code: int) -> tuple[Meaning, str]:
        """With the shape that the map gives it. If that can't be had, also what it counts as."""
        tile = self.of(layer.thing(code))
        if not isinstance(tile, Tile) or self.setting.top_down:
            return tile, ""
        mechanics, instead = shaped(tile, layer.outlines(code))
        return self._reshaped(tile, mechanics), instead

    def _reshaped(self, tile: Tile, mechanics: Mechanics) -> Tile:
        """The grammar's own tile if it has one that plays alike, or else a new one."""
        wanted = tile._replace(mechanics=mechanics)
        alike = (t for t in (tile, *self.setting.tiles) if plays_alike(t, wanted))
        sizes = (f"{100 * n / TILE:.6g}" for n in mechanics.slope + mechanics.hitbox)
        word = "slope" if mechanics.slope else "hitbox" if mechanics.hitbox else "whole"
        name = self._unused("_".join([tile.name, word, *sizes]).replace(".", "p"))
        return next(alike, wanted._replace(name=name))

    def is_by_name(self, thing: Thing) -> bool:
        """Whether it is understood only as its name or its character is the grammar's."""
        return not self._by_lines(thing, tested=True) and bool(self._plain(thing))

    def _unclaimed(self, meaning: Meaning | None) -> Meaning | None:
        is_claimed = isinstance(meaning, Kind) and meaning.name in self._claimed
        return None if is_claimed and not self._exported else meaning

    def _work_out(self, thing: Thing) -> Meaning:
        meaning = self._by_lines(thing, tested=True) or self._plain(thing)
        if not meaning and thing.char:  # Case doesn't matter where only one case has a meaning.
            other = thing._replace(char=thing.char.swapcase())
            meaning = self._by_lines(other, tested=True) or self._plain(other)
        if not meaning and thing.char == "?" and self._half_drawn:
            return Blank.IGNORED
        return meaning or self._by_lines(thing, tested=False) or Blank.UNCLEAR

    def _by_lines(self, thing: Thing, tested: bool) -> Meaning | None:
        targets = [
            line.target
            for line in self._lines
            if bool(line.tests) == tested
            and all(self._passes(thing, test, options) for test, options in line.tests.items())
        ]
        if not targets:
            return None
        if targets[0] is None:
            return Blank.IGNORED
        if targets[0].op == Op.TRAIT:
            return self.tile_with(t.args[0] for t in targets if t and t.op == Op.TRAIT)
        return self._selected(targets[0])

    def _selected(self, selection: Selection) -> Tile | Kind:
        return self._named[selection.args[0]]

    def _passes(self, thing: Thing, test: str, options: Sequence[str | range]) -> bool:
        offered = _offered(thing, test)
        return any(self._matches(test, option, text) for option in options for text in offered)

    def _matches(self, test: str, option: str | range, text: str) -> bool:
        if isinstance(option, range):
            return bool(re.fullmatch("-?[0-9]{1,18}", text)) and int(text) in option
        if test == "char":
            return text in option
        tidy = _tidy(test, option)
        # Case counts only where the map has names that differ in nothing else.
        if self._spellings[test][tidy.casefold()] > 1:
            return text == tidy
        return text.casefold() == tidy.casefold()

    def _stated_traits(self, thing: Thing) -> dict[str, bool]:
        found = ((lookup(name, self.traits), value) for name, value in thing.properties)
        return {trait: is_true(value) for trait, value in found if trait}

    def _plain(self, thing: Thing) -> Meaning | None:
        said = [value for name, value in thing.properties if name == LEVELC]
        if said == [NOTHING]:
            return Blank.IGNORED
        stated = self._stated_traits(thing)
        for name in (*said, *thing.types):
            if (found := lookup(name, self._named)) and (name in said or self._unclaimed(found)):
                self._refuse_edited_effect(found.name, thing)
                self._refuse_edited_mechanics(found.name, thing)
                return self._as_edited(found, stated) if isinstance(found, Tile) else found
        traits = {trait for trait, true in stated.items() if true}
        traits.update(filter(None, (lookup(name, self.traits) for name in thing.types)))
        if traits:
            return self.tile_with(traits)
        if thing.char in self.setting.legend:
            return self._unclaimed(self._selected(self.setting.legend[thing.char]))
        if not thing.is_object and thing.layers in self._layers_with_traits:
            return self.setting.tiles[self.setting.air]
        return None

    def _refuse_edited_effect(self, name: str, thing: Thing) -> None:
        """All things of a kind have one effect, so one that says otherwise would be misjudged."""
        written: list[Tile | Kind] = (
            [*self._exported.tiles, *self._exported.kinds] if self._exported else []
        )
        for owner in (owner for owner in written if owner.name == name and self.setting.states):
            for key, value in thing.properties:
                states = getattr(owner.effect or Effect(), key) if key in Effect._fields else None
                if states is not None and sorted(states) != sorted(re.findall(r"\w+", value)):
                    raise InputError(
                        f"a `{name}` has {key} = `{value}`, but its kind has `{','.join(states)}`",
                        hints=["give it a kind of its own in the grammar, and export again"],
                    )

    def _refuse_edited_mechanics(self, name: str, thing: Thing) -> None:
        for tile in (t for t in self._exported.tiles if t.name == name) if self._exported else ():
            written = dict(pairs(mechanics_properties(tile.mechanics)))
            for key, value in thing.properties:
                if written.get(key, value).replace(" ", "") != value.replace(" ", ""):
                    hint = "change it in the grammar, and export again"
                    raise InputError(
                        f"a `{name}` has {key} = `{value}`, but was written with `{written[key]}`",
                        hints=["edit its collision shape" if key in ("slope", "hitbox") else hint],
                    )

    def refuse_misspelt(self, things: Collection[Thing]) -> None:
        """A line that nearly names what no line takes is a slip, even if a catch-all hides it."""
        left = [t for t in things if not (self._by_lines(t, tested=True) or self._plain(t))]
        for line, test in product(self._lines, ("layer", "type", "tileset")):
            names = {text.casefold(): text for thing in left for text in _offered(thing, test)}
            for option in (o for o in line.tests.get(test, ()) if isinstance(o, str)):
                is_held = option.casefold() in self._spellings[test]
                close = get_close_matches(option.casefold(), names, 1, 0.85)
                close += [name for name in names if sorted(name) == sorted(option.casefold())]
                # Numbered names, such as Ground1 and Ground2, are alike on purpose.
                if close and not is_held and _letters(close[0]) != _letters(option.casefold()):
                    message = f'the map has no {test} "{option}"'
                    hint = f'if not, say what that is: import nothing({test} = "{names[close[0]]}")'
                    raise InputError(
                        message, line.span, [f'did you mean "{names[close[0]]}"?', hint]
                    )

    def _as_edited(self, tile: Tile, stated: dict[str, bool]) -> Tile:
        """A game reads an export's properties and not its names, so an edit to one counts."""
        written = self._exported.tiles if self._exported else ()
        if (before := next((t.traits for t in written if t.name == tile.name), None)) is None:
            return tile
        now = {trait for trait in before | stated.keys() if stated.get(trait, True)}
        if now == before:
            return tile
        keeps = not tile.mechanics.fault(now, changes=False)
        return self._reshaped(self.tile_with(now), tile.mechanics if keeps else PLAIN)
