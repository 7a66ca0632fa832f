"""The properties that a map's objects bring to their entities."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from levelc.algorithms.grid import Vec
from levelc.model.entities import own_properties
from levelc.model.level import Entity, Json
from levelc.model.properties import TEAM, Link, Reference
from levelc.model.selection import SPAWN
from levelc.model.state import Effect
from levelc.sources.maps.entity_cells import Placed
from levelc.sources.maps.map_file import AS_JSON, LEVELC, MapFile, MapMarker
from levelc.sources.maps.shapes import Cell

_OF_KIND = (LEVELC, "family", "player", *Effect._fields)  # An export writes these for games.


def entities_of(
    opened: MapFile, placed: Sequence[Placed], position: Callable[[Cell], Vec]
) -> tuple[Entity, ...]:
    """Of objects that count as one entity, the first. A link to anything else is left out."""
    marks = [(e.part, position(e.at)) for e in placed if isinstance(e.part, MapMarker)]
    targets = {mark.key: at for mark, at in marks if mark.key is not None}
    as_json = json.loads(opened.properties.get(LEVELC, "{}")).get(AS_JSON, ())

    def entity(found: Placed) -> Entity:
        given: dict[str, Json] = {}
        usual = found.kind.properties
        for name, value in (
            found.part.properties.items() if isinstance(found.part, MapMarker) else ()
        ):
            if name in _OF_KIND or (name == TEAM and SPAWN in found.kind.family):
                continue
            if not isinstance(value, Reference):
                is_json = name in as_json or not isinstance(usual.get(name, ""), str)
                given[name] = _finite(_parsed(value) if is_json else value)
            elif value.key in targets:
                given[name] = Link(targets[value.key])
        return Entity(found.kind.name, position(found.at), own_properties(found.kind, given))

    firsts = {found.at: found for found in reversed(placed)}
    return tuple(sorted(map(entity, firsts.values()), key=lambda each: each.at))


def _finite(value: Json) -> Json:
    """JSON has no infinity, so that is kept as text."""
    return json.loads(json.dumps(value), parse_constant=str)


def _parsed(value: Json) -> Json:
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return value
