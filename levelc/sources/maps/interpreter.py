"""From an opened map and a grammar's lines to a level."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec
from levelc.base import json_text, limits
from levelc.base.errors import InputError
from levelc.model.edges import Edges, edges_of
from levelc.model.level import (
    Connection,
    Json,
    Kind,
    Level,
    Region,
    Requirement,
    Setting,
    Tile,
)
from levelc.model.selection import AIR, DEADLY, SOLID
from levelc.sources import level_json
from levelc.sources.maps import shapes
from levelc.sources.maps.documents import blaming
from levelc.sources.maps.entity_cells import Placed, cover, spread, stood
from levelc.sources.maps.entity_paths import with_paths
from levelc.sources.maps.entity_properties import entities_of
from levelc.sources.maps.import_rule import Import
from levelc.sources.maps.map_file import (
    CONNECTIONS,
    IS_NOTHING,
    LEVELC,
    MOVEMENT_PREFIX,
    PARENT,
    REGIONS,
    ExportedRegion,
    LayerPart,
    MapFile,
    Thing,
)
from levelc.sources.maps.meanings import Blank, Meanings
from levelc.sources.maps.rooms import SOURCE_MAP
from levelc.sources.maps.tmx import parse_number
from levelc.sources.rules_json import rules_from_json

_SHOWN = 8


class DrawnMap(NamedTuple):
    """The level has no requirements. `drawn` is a mask of the same shape as its grid."""

    level: Level
    drawn: Array


def _rules_in(properties: Mapping[str, Json]) -> tuple[Setting, tuple[Requirement, ...]]:
    """A game reads the plain properties, so an edit to one counts. Raises ValueError."""
    rules = json.loads(properties[LEVELC], parse_float=parse_number)
    schema = json.loads(level_json.SCHEMA.read_text(encoding="utf-8"))
    schema["required"] = ["wrap", "teams", "movement", "tiles", "kinds", "look", "requirements"]
    json_text.validate(rules, schema)
    constants = rules["movement"]["constants"]
    edited = {
        k: parse_number(properties[MOVEMENT_PREFIX + k])
        for k in constants
        if MOVEMENT_PREFIX + k in properties
    }
    if not edited.items() <= constants.items():
        constants |= edited
        json_text.validate(rules, schema)
    rules["wrap"] = [
        axis for axis in "xyz" if properties.get(f"wrap_{axis}", axis in rules["wrap"])
    ]
    return rules_from_json(rules)


def exported_rules(opened: MapFile) -> Level | None:
    """If levelc wrote the map: an empty level with the setting and requirements that it holds."""
    if LEVELC not in opened.properties:
        return None
    with blaming(f"the property `{LEVELC}` of {opened.name}"):
        setting, requirements = _rules_in(opened.properties)
    grid = np.full(opened.size, setting.air, np.uint16)
    return Level(setting, grid, requirements=requirements)


def interpret(
    opened: MapFile, setting: Setting, imports: Sequence[Import], whole: bool = False
) -> DrawnMap:
    """The level's setting is the given one, with any tiles that the map needs added at the end.

    A `whole` map isn't left for a grammar to finish: it has no `?`, and can't be empty. It gains
    a row of air if an entity stands on top of it.
    """
    return Interpretation(opened, setting, imports, whole, may_grow=whole).drawing()


def weight_of(tile: Tile) -> int:
    """Among layers, what matters to play hides scenery, and scenery hides air."""
    return 3 if tile.traits or tile.changes or tile.pace else 1 if tile.name == AIR else 2


def _refuse_lost_blanks(opened: MapFile, imports: Sequence[Import], things: list[Thing]) -> None:
    """A map's size is needed before any name is worked out, so a blank can't come from one."""
    if not opened.is_text or opened.blanks or not all(thing.char for thing in things):
        return
    for line in imports:
        has_blank = any(isinstance(x, str) and " " in x for x in line.tests.get("char", ()))
        if has_blank and " " in opened.documents[0].source.text:
            raise InputError('write the blank in the line itself: char = " "', line.span)


class Interpretation:
    """`opened` is the map as it was read, with any row that had to be added."""

    def __init__(
        self,
        opened: MapFile,
        setting: Setting,
        imports: Sequence[Import],
        whole: bool = False,
        may_grow: bool = False,
    ) -> None:
        if exported := exported_rules(opened):
            setting = exported.in_setting(setting, ()).setting
        things = list(opened.counts())
        self.meanings = Meanings(
            setting, imports, things, exported.setting if exported else None, not whole
        )
        _refuse_lost_blanks(opened, imports, things)
        self.meanings.refuse_misspelt(things)
        self.opened = opened = with_paths(opened, self.meanings.of)
        self._refuse_unclear(list(opened.counts()), whole)
        self._lay_out(setting)
        if on_top := next((entity for entity in self.entities if entity.at[0] < 0), None):
            if not may_grow or setting.wrap[1]:
                name, column = on_top.kind.name, on_top.at[1]
                raise InputError(
                    f"a `{name}` stands on top of {opened.name}, at column {column}",
                    hints=["add a row to the top of the map, or move it in"],
                )
            self.opened = opened.shifted(0, 1)
            self._lay_out(setting)
        spread(self.entities, self.setting, self.grid)

    def _lay_out(self, setting: Setting) -> None:
        opened = self.opened
        self._tiles, self._numbers = list(setting.tiles), dict(setting.tile_numbers)
        self.grid = np.full(opened.shape, setting.air, np.uint16)
        self._weights = np.zeros(opened.shape, np.int8)
        self.entities: list[Placed] = []
        self._misshapen: dict[str, dict[str, None]] = {}
        marks = []
        for part in opened.parts:
            if isinstance(part, LayerPart):
                self._lay(part)
            elif isinstance(meaning := self.meanings.of(part.thing), Tile):
                self._paint(cover(part, opened.shape, setting.top_down), meaning)
            elif isinstance(meaning, Kind):
                marks.append((meaning, part))
        if opened.void is not None and opened.void.any():
            self._fill(opened.void, edges_of(setting))
        self.setting = replace(setting, tiles=tuple(self._tiles))
        self.entities += [stood(kind, mark, self.setting, self.grid) for kind, mark in marks]

    def _refuse_unclear(self, things: list[Thing], whole: bool) -> None:
        unclear = [thing for thing in things if self.meanings.of(thing) is Blank.UNCLEAR]
        if whole and all(self.meanings.of(thing) is Blank.IGNORED for thing in things):
            # Most likely a misspelt layer, with `import nothing` hiding the mistake.
            unclear = [thing for thing in things if thing.layers and thing.properties != IS_NOTHING]
        if unclear:
            from levelc.sources.maps.import_guesses import not_understood

            raise not_understood(self.opened, self.meanings, unclear)

    def _paint(self, cells: tuple[Array, ...], tile: Tile) -> None:
        if tile.name not in self._numbers:
            if len(self._tiles) >= limits.TILE_KINDS:
                raise InputError(f"{self.opened.name} needs more than {limits.TILE_KINDS:,} tiles")
            self._numbers[tile.name] = len(self._tiles)
            self._tiles.append(tile)
        wins = self._weights[cells] <= weight_of(tile)
        rows, columns = cells[0][wins], cells[1][wins]
        self.grid[rows, columns] = self._numbers[tile.name]
        self._weights[rows, columns] = weight_of(tile)

    def _lay(self, part: LayerPart) -> None:
        for code, thing in part.things.items():
            with blaming(self.opened.name):
                meaning, instead = self.meanings.of_code(part.layer, code)
            if isinstance(meaning, Blank):
                continue
            if instead:
                self._misshapen.setdefault(instead, {})[f'{thing.tile} of "{thing.tileset}"'] = None
            rows, columns = np.nonzero(part.codes == code)
            rows, columns = rows + part.top, columns + part.left
            if isinstance(meaning, Tile):
                self._paint((rows, columns), meaning)
            else:
                cells = zip(rows.tolist(), columns.tolist(), strict=True)
                self.entities += [Placed(meaning, part, cell, cell) for cell in cells]

    def _fill(self, void: Array, edges: Edges) -> None:
        """The void is a wall, but where it meets an open cell it kills if that edge would."""
        self._paint(np.nonzero(void), self.meanings.tile_with([SOLID]))
        is_open = np.pad(~np.array([SOLID in tile.traits for tile in self._tiles])[self.grid], 1)
        kills = (
            is_open[:-2, 1:-1] & (edges.bottom != SOLID)
            | is_open[2:, 1:-1] & (edges.top == DEADLY)
            | (is_open[1:-1, :-2] | is_open[1:-1, 2:]) & (edges.sides == DEADLY)
        ) & void
        if kills.any():
            self._paint(np.nonzero(kills), self.meanings.tile_with([DEADLY]))

    def position(self, cell: shapes.Cell) -> Vec:
        return cell[1], self.opened.shape[0] - 1 - cell[0], 0

    def drawing(self) -> DrawnMap:
        drawn = self._weights > 0
        for entity in self.entities:
            drawn[entity.at] = True
        with blaming(self.opened.name):
            entities, notes = entities_of(self.opened, self.setting, self.entities, self.position)
            regions, connections = _zones(self.opened)
        notes += [
            f"levelc can't model the collision shapes of these tiles, so each is {instead}: "
            + ", ".join([*tiles][:_SHOWN])
            + f" and {len(tiles) - _SHOWN} more" * (len(tiles) > _SHOWN)
            for instead, tiles in self._misshapen.items()
        ]
        level = Level(
            self.setting,
            shapes.as_grid(self.grid),
            entities,
            regions + _rooms(self.opened),
            connections=connections,
            warnings=(*self.opened.notes, *notes),
        )
        return DrawnMap(level, shapes.as_grid(drawn))


def _rooms(opened: MapFile) -> tuple[Region, ...]:
    """A region for each of a world's maps, so that a fault can be traced to its file."""
    if len(opened.rooms) < 2:
        return ()
    cells = shapes.as_rows(np.arange(math.prod(opened.size)).reshape(opened.size))
    return tuple(
        Region("map", np.sort(cells[room.window], axis=None), None, {SOURCE_MAP: room.name})
        for room in opened.rooms
    )


def _attribute(value: Json) -> Json:
    """Lists and records were exported as JSON text."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) and value[:1] in "[{" else value
    return value


def _zones(opened: MapFile) -> tuple[tuple[Region, ...], tuple[Connection, ...]]:
    """A link to a region that has been deleted is dropped."""

    def cells(zone: ExportedRegion) -> Array:
        rows, columns = zone.cells
        return np.sort(columns * opened.shape[0] + opened.shape[0] - 1 - rows)

    listed = [zone for zone in opened.zones if zone.role == REGIONS]
    index = {zone.key: number for number, zone in enumerate(listed) if zone.key is not None}
    regions = tuple(
        Region(
            zone.name,
            cells(zone),
            index.get(zone.properties.get(PARENT)),
            {key: _attribute(value) for key, value in zone.properties.items() if key != PARENT},
        )
        for zone in listed
    )
    connections = tuple(
        Connection(index[p["from"]], index[p["to"]], cells(zone), bool(p.get("one_way")))
        for zone in opened.zones
        if zone.role == CONNECTIONS
        and {(p := zone.properties).get("from"), p.get("to")} <= {*index}
    )
    return regions, connections
