"""The semantic map, and the difference between two, as JSON for the message bus."""

from __future__ import annotations

from typing import NamedTuple

from levelc.model.level import Json, Level
from levelc.query.semantic.semantic_map import SemanticMap

_KINDS = ("regions", "connections", "objects", "entities", "spawns")


class MapUpdate(NamedTuple):
    """A level to publish. After a rebuild, `change` has its cause and the cells that differ."""

    world: SemanticMap
    document: dict[str, Json]
    change: dict[str, Json] | None


def update_of(level: Level, change: dict[str, Json] | None) -> MapUpdate:
    world = SemanticMap(level)
    world.region_at(level.origin)  # Its index is made here, under the worker's budget.
    document = {
        "fingerprint": level.fingerprint,
        "code": level.code,
        "bounds": world.bounds._asdict(),
        **{
            kind: {
                id: part._asdict() | {"bounds": part.bounds._asdict()}
                for id, part in getattr(world, kind).items()
            }
            for kind in _KINDS
        },
    }
    return MapUpdate(world, document, change)


def difference(old: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    return {
        "updated": {
            kind: {id: part for id, part in new[kind].items() if old[kind].get(id) != part}
            for kind in _KINDS
        },
        "removed": {kind: [id for id in old[kind] if id not in new[kind]] for kind in _KINDS},
    }
