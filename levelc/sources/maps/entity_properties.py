"""The properties that a map's objects bring to their entities."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from levelc.algorithms.grid import Vec
from levelc.base.errors import InputError
from levelc.model.devices import LINK, PATH, PROPERTIES, TO, device_of
from levelc.model.entities import own_properties
from levelc.model.level import Entity, Json, Kind, Setting
from levelc.model.properties import TEAM, Link, Reference
from levelc.model.selection import SPAWN
from levelc.model.state import Effect
from levelc.sources.maps.entity_cells import Placed
from levelc.sources.maps.entity_links import Links
from levelc.sources.maps.entity_paths import (
    AS_DRAWN,
    AS_WRITTEN,
    HITBOX_NAMES,
    LOOPS,
    WIDTH,
    own_of_drawn,
    role_of,
)
from levelc.sources.maps.map_file import AS_JSON, LEVELC, NOT_A_WALL, MapFile, MapMarker
from levelc.sources.maps.shapes import Cell

_OF_KIND = (LEVELC, "family", "player", *Effect._fields)  # An export writes these for games.
_PLAIN_NAMES = {exported: name for name, exported in HITBOX_NAMES.items()}


def entities_of(
    opened: MapFile, setting: Setting, placed: Sequence[Placed], position: Callable[[Cell], Vec]
) -> tuple[tuple[Entity, ...], list[str]]:
    """With notes. Of objects that count as one entity, the first is kept."""
    cells = {e.part: position(e.at) for e in placed if isinstance(e.part, MapMarker)}
    targets = {mark.key: at for mark, at in cells.items() if mark.key is not None}
    as_json = json.loads(opened.properties.get(LEVELC, "{}")).get(AS_JSON, ())
    links = Links(opened, [*cells], setting.kind_named)

    def stated(kind: Kind, mark: MapMarker) -> dict[str, Json]:
        """A link to anything but an entity is left out."""
        given: dict[str, Json] = {}
        is_device = role_of(kind, mark.properties)
        for written, value in mark.properties.items():
            name = _PLAIN_NAMES.get(written, written) if is_device else written
            if name in _OF_KIND or (name == TEAM and SPAWN in kind.family):
                continue
            if WIDTH in mark.drawn and (name, value) in NOT_A_WALL.items():
                continue
            if not isinstance(value, Reference):
                is_json = name in as_json or not isinstance(kind.properties.get(name, ""), str)
                is_json |= bool(is_device) and name in PROPERTIES  # Old maps have only text.
                given[name] = _finite(_parsed(value) if is_json else value)
            elif value.key in targets:
                given[name] = Link(targets[value.key])
        return given

    def properties(kind: Kind, mark: MapMarker) -> dict[str, Json]:
        given, drawn = stated(kind, mark), dict(mark.drawn)
        if PATH in drawn:
            drawn[LOOPS] = given.pop(LOOPS, drawn.get(LOOPS, kind.properties.get(LOOPS, False)))
        given = {name: value for name, value in given.items() if name not in drawn}
        own = own_of_drawn(kind, drawn)
        if role_of(kind, given) == LINK:
            given.pop(TO, None)
            if isinstance(target := links.target(mark, kind.name), MapMarker):
                own[TO], drawn[TO] = Link(cells[target]), link_offset(cells[mark], cells[target])
            elif target or (target == "" and TO in kind.properties):
                own[TO] = drawn[TO] = target or None
        written, as_drawn = (_parsed(given.pop(name, None)) for name in (AS_WRITTEN, AS_DRAWN))
        return given | (written if as_drawn == drawn and isinstance(written, dict) else own)

    def entity(found: Placed) -> Entity:
        kind, mark, at = found.kind, found.part, position(found.at)
        if not isinstance(mark, MapMarker):
            return Entity(kind.name, at)
        own = own_properties(kind, properties(kind, mark))
        try:
            device_of(setting, opened.size, kind.name, 0, {**kind.properties, **own})
        except InputError as error:
            message = f"the `{kind.name}` {opened.place_of(mark)}: {error.diagnostic.message}"
            raise InputError(message, hints=error.diagnostic.hints) from None
        return Entity(kind.name, at, own)

    firsts = {found.at: found for found in reversed(placed)}
    return tuple(map(entity, sorted(firsts.values(), key=lambda e: position(e.at)))), links.notes


def link_offset(start: Vec, end: Vec) -> list[int]:
    return [end[0] - start[0], end[1] - start[1]]


def _finite(value: Json) -> Json:
    """JSON has no infinity, so that is kept as text."""
    return json.loads(json.dumps(value), parse_constant=str)


def _parsed(value: Json) -> Json:
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value
