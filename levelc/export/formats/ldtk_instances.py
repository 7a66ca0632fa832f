"""A level's entities, regions and connections, as the instances of LDtk's entities."""

from __future__ import annotations

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.export.formats import properties
from levelc.export.formats.atlas import Atlas
from levelc.export.formats.ldtk_fields import EntityRef
from levelc.model.devices import PATH
from levelc.model.level import Json, Level
from levelc.sources.maps import shapes
from levelc.sources.maps.entity_paths import LOOPS, WIDTH
from levelc.sources.maps.ldtk import ROWS
from levelc.sources.maps.map_file import CONNECTIONS, PARENT, REGIONS
from levelc.sources.maps.tmx import Record


class Member(NamedTuple):
    """A level of a project. `left` is its place in the world, in pixels."""

    name: str
    level: Level
    atlas: Atlas
    left: int = 0

    def iid(self, *names: object) -> str:
        # Two seeds can give one level. A lone level's iids are as they have always been.
        key = f"{self.name * bool(self.atlas.shared_by)}{self.level.fingerprint}{names}"
        return str(uuid.uuid5(uuid.NAMESPACE_OID, key))


class Instance(NamedTuple):
    """An entity: its pivot and its size in cells, and its fields."""

    at: tuple[float, float]
    size: tuple[float, float]
    values: Mapping[str, Json]


def _reference(member: Member, world: str, layer: str, name: str, number: int) -> EntityRef:
    """To the instance with some number, among those of one definition."""
    iids = member.iid(name, number), member.iid(layer), member.iid("level")
    return EntityRef(*iids, world)


def entities_of(member: Member, world: str) -> dict[str, list[Instance]]:
    """By kind. `world` is the iid of the project's world."""
    found, counts, targets = (
        list(properties.entities(member.level, member.atlas.side)),
        Counter[str](),
        [],
    )
    for kind in (entity.kind.name for entity in found):
        targets.append(_reference(member, world, "Entities", kind, counts[kind]))
        counts[kind] += 1
    return {k: [_instance(e, targets) for e in found if e.kind.name == k] for k in counts}


def zones_of(member: Member, world: str) -> dict[str, list[Instance]]:
    level, regions, connections = member.level, [], []

    def region(number: int | None) -> EntityRef | None:
        return None if number is None else _reference(member, world, "Regions", "Region", number)

    for name, cells, parent, attributes in level.regions:
        own = {**properties.plain(attributes), "region": name, PARENT: region(parent)}
        regions.append(_zone(cells, level, own))
    for link in level.connections:
        ends = {"from": region(link.first), "to": region(link.second)}
        connections.append(
            _zone(link.cells, level, {**ends, **properties.of_connection(link, level)})
        )
    return {REGIONS: regions, CONNECTIONS: connections}


def _zone(cells: Array, level: Level, values: Record) -> Instance:
    left, top, box = shapes.boxed(cells, level.size)
    box = box if box.size else np.zeros((1, 1), bool)  # An entity has some size.
    rows = () if box.all() else tuple(map("".join, np.where(box, "#", ".").tolist()))
    return Instance((left, top), (box.shape[1], box.shape[0]), values | {ROWS: rows})


def _instance(entity: properties.Exported, targets: Sequence[EntityRef]) -> Instance:
    _, x, y, own, links, drawn = entity
    values: Record = {**own, **{name: targets[number] for name, number in links.items()}}
    if PATH in drawn:
        points = [(int(x) + dx, int(y) - 1 - dy) for dx, dy in drawn[PATH]]
        values |= {PATH: points, LOOPS: drawn[LOOPS]}
    return Instance((x, y), (drawn.get(WIDTH, 1), 1), values)
