"""LDtk projects: one level, with an IntGrid that says what is where, and finished tiles."""

from __future__ import annotations

import re
import unicodedata
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import json_text
from levelc.base.errors import InputError
from levelc.export.formats import Output, properties
from levelc.export.formats import ldtk_defaults as defaults
from levelc.export.formats.atlas import Atlas
from levelc.export.pictures.pixels import PLAIN
from levelc.model.devices import PATH, PLATFORM, TO
from levelc.model.level import Json, Kind, Level, Tile
from levelc.model.selection import AIR
from levelc.sources.maps import shapes
from levelc.sources.maps.entity_paths import LOOPS, WIDTH, role_of, rounded
from levelc.sources.maps.ldtk import ART_TAG, NAMES, ROWS, ZONE_TAGS
from levelc.sources.maps.map_file import CONNECTIONS, PARENT, REGIONS
from levelc.sources.maps.tile_shapes import mechanics_properties, outline_of
from levelc.sources.maps.tmx import Record

_TYPES = {bool: "Bool", int: "Int", float: "Float", str: "String", tuple: "String", list: "Point"}


class _Link(NamedTuple):
    """To the instance with some number, among those of one definition."""

    number: int
    name: str = "Region"
    layer: str = "Regions"


class _Instance(NamedTuple):
    """An entity: its pivot and its size in cells, and its fields.

    A tuple is an array of texts, and a list an array of points.
    """

    at: tuple[float, float]
    size: tuple[float, float]
    values: Mapping[str, Json]


def encode(level: Level, output: Output) -> tuple[bytes, bytes]:
    atlas = Atlas(level, output.tileset)
    project = _Project(level, atlas, output.image_path.name).whole()
    return json_text.encode(project), atlas.png()


class _Project:
    def __init__(self, level: Level, atlas: Atlas, image: str) -> None:
        self.level, self.atlas, self.image, self.side = level, atlas, image, atlas.side
        self.uids = count(3)
        self.level_uid, self.tileset_uid = 1, 2
        self.identifiers: dict[str, str] = {}
        self.layer_definitions: list[Record] = []
        self.entity_definitions: list[Record] = []

    def iid(self, *names: object) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.level.fingerprint}{names}"))

    def identifier(self, name: str) -> str:
        """LDtk allows only ASCII letters, digits and _."""
        if name not in self.identifiers:
            letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            found = re.sub(r"^(?=\d|$)|\W", "_", letters)
            while found in self.identifiers.values():
                found += "_"
            self.identifiers[name] = found
        return self.identifiers[name]

    def whole(self) -> Record:
        level, atlas, side = self.level, self.atlas, self.side
        layers = [
            self.layer("Entities", "Entities", {}, entityInstances=self.entities()),
            *self.zones(),
            self.int_grid(),
            *(self.tiles(name, cells) for name, cells in reversed(atlas.cells.items())),
        ]
        renamed = {new: name for name, new in self.identifiers.items() if new != name}
        values = properties.of_level(level, **({NAMES: renamed} if renamed else {}))
        level_fields = self.field_definitions([values])
        sky = level.setting.look.get("sky", ["#000000"])[0][:7]
        width, height = level.size[0] * side, level.size[1] * side
        tileset = defaults.TILESET | {
            **{"identifier": "Tiles", "uid": self.tileset_uid, "relPath": self.image},
            **{"pxWid": atlas.width, "pxHei": atlas.height, "tileGridSize": side},
            **{"__cWid": atlas.columns, "__cHei": atlas.rows},
            "customData": [
                {"tileId": number, "data": properties.compact(data)}
                for number, shown in enumerate(atlas.shows)
                if isinstance(shown, Tile) and (data := _custom_data(shown, side))
            ],
        }
        return {
            "__header__": {"fileType": "LDtk Project JSON", "app": "LDtk", "appVersion": "1.5.3"},
            **defaults.PROJECT,
            "iid": self.iid("project"),
            "dummyWorldIid": self.iid("world"),
            "nextUid": next(self.uids),
            "defaultLevelBgColor": sky,
            **dict.fromkeys(("defaultGridSize", "defaultEntityWidth", "defaultEntityHeight"), side),
            **dict.fromkeys(("worldGridWidth", "defaultLevelWidth"), width),
            **dict.fromkeys(("worldGridHeight", "defaultLevelHeight"), height),
            "defs": {
                "layers": self.layer_definitions,
                "entities": self.entity_definitions,
                "tilesets": [tileset],
                "enums": [],
                "externalEnums": [],
                "levelFields": list(level_fields.values()),
            },
            "levels": [
                {
                    **{"identifier": "Level", "iid": self.iid("level"), "uid": self.level_uid},
                    **{"pxWid": width, "pxHei": height, "__bgColor": sky},
                    **defaults.LEVEL,
                    "fieldInstances": self.fields(level_fields, values),
                    "layerInstances": layers,
                }
            ],
        }

    def layer(self, name: str, kind: str, definition: Record, **content: Json) -> Record:
        definition = {
            **{"__type": kind, "identifier": name, "type": kind, "uid": next(self.uids)},
            **{"gridSize": self.side, **defaults.LAYER_DEFINITION, **definition},
        }
        self.layer_definitions.append(definition)
        return {
            **{"__identifier": name, "__type": kind, "__gridSize": self.side},
            **{"__cWid": self.level.size[0], "__cHei": self.level.size[1]},
            "__opacity": definition["displayOpacity"],
            "__tilesetDefUid": definition["tilesetDefUid"],
            **{"iid": self.iid(name), "levelId": self.level_uid, "layerDefUid": definition["uid"]},
            **defaults.LAYER,
            **content,
        }

    def int_grid(self) -> Record:
        tiles = self.level.setting.tiles
        drawn = [number for number, tile in enumerate(tiles) if tile.name != AIR]
        values = np.zeros(len(tiles), int)
        values[drawn] = range(1, len(drawn) + 1)
        listed = []
        for value, number in enumerate(drawn, start=1):
            name, colour = self.identifier(tiles[number].name), _colour(tiles[number])
            listed.append(
                {"value": value, "identifier": name, "color": colour, "tile": None, "groupUid": 0}
            )
        definition = {"intGridValues": listed, "displayOpacity": 0.5, "inactiveOpacity": 0}
        cells = shapes.as_rows(values[self.level.grid]).ravel().tolist()
        return self.layer("Collisions", "IntGrid", definition, intGridCsv=cells)

    def tiles(self, name: str, cells: Array) -> Record:
        placed = [
            {
                "px": [cell % cells.shape[1] * self.side, cell // cells.shape[1] * self.side],
                **{"src": self.atlas.corner(number), "f": 0, "t": number - 1, "d": [cell], "a": 1},
            }
            for cell, number in enumerate(cells.ravel().tolist())
            if number
        ]
        definition = {"tilesetDefUid": self.tileset_uid, "uiFilterTags": [ART_TAG]}
        content = {"gridTiles": placed, "__tilesetRelPath": self.image}
        return self.layer(name.capitalize(), "Tiles", definition, **content)

    def entities(self) -> list[Record]:
        found, placed, side = list(properties.entities(self.level, self.side)), [], self.side
        counts, targets = Counter[str](), []
        for entity in found:
            targets.append(_Link(counts[entity.kind.name], entity.kind.name, "Entities"))
            counts[entity.kind.name] += 1
        for kind in self.level.setting.kinds:
            x, y = self.atlas.corner(self.atlas.kinds[kind.name])
            sprite = {"tilesetUid": self.tileset_uid, "x": x, "y": y, "w": side, "h": side}
            definition = {
                **{"renderMode": "Tile", "tilesetId": self.tileset_uid, "tileRect": sprite},
                **{"pivotX": 0.5, "pivotY": 0.5 if self.level.setting.top_down else 1},
                "color": _colour(kind),
            }
            if role_of(kind, {}) == PLATFORM:
                width = max(1, round(kind.properties.get(WIDTH, 1) * side))
                definition |= {"resizableX": True, "width": width, "tileRenderMode": "Repeat"}
            own = [_instance(entity, targets) for entity in found if entity.kind is kind]
            placed += self.instances(kind.name, definition, own, properties.of_kind(kind))
        return placed

    def zones(self) -> Iterable[Record]:
        level = self.level

        def zone(cells: Array, values: Record) -> _Instance:
            left, top, box = shapes.boxed(cells, level.size)
            box = box if box.size else np.zeros((1, 1), bool)  # An entity has some size.
            rows = () if box.all() else tuple(map("".join, np.where(box, "#", ".").tolist()))
            return _Instance((left, top), (box.shape[1], box.shape[0]), values | {ROWS: rows})

        regions, connections = [], []
        for name, cells, parent, attributes in level.regions:
            own = {"region": name, PARENT: None if parent is None else _Link(parent)}
            regions.append(zone(cells, {**properties.plain(attributes), **own}))
        for link in level.connections:
            ends = {"from": _Link(link.first), "to": _Link(link.second)}
            connections.append(zone(link.cells, {**ends, **properties.of_connection(link, level)}))
        for role, members in ((REGIONS, regions), (CONNECTIONS, connections)):
            if members:
                definition = {
                    **{"renderMode": "Rectangle", "hollow": True, "lineOpacity": 1, "color": PLAIN},
                    **{"resizableX": True, "resizableY": True, "pivotX": 0, "pivotY": 0},
                    "tags": [ZONE_TAGS[role]],
                }
                placed = self.instances(role.capitalize()[:-1], definition, members, {})
                only = {"requiredTags": [ZONE_TAGS[role]]}
                yield self.layer(role.capitalize(), "Entities", only, entityInstances=placed)

    def instances(
        self, name: str, definition: Record, members: Sequence[_Instance], usual: Mapping[str, Json]
    ) -> list[Record]:
        fields = self.field_definitions([usual, *(member.values for member in members)])
        for key, value in usual.items():  # So that one added in the editor starts with them.
            fields[key]["defaultOverride"] = _wrapped(fields[key], value)
        definition = {
            **{"identifier": self.identifier(name), "uid": next(self.uids)},
            **{"width": self.side, "height": self.side, **defaults.ENTITY_DEFINITION},
            **{**definition, "fieldDefs": list(fields.values())},
        }
        self.entity_definitions.append(definition)
        return [
            {
                "__identifier": definition["identifier"],
                "__grid": [int(x), int(y - definition["pivotY"])],
                "__pivot": [definition["pivotX"], definition["pivotY"]],
                **{"__tags": definition["tags"], "__tile": definition["tileRect"]},
                "__smartColor": definition["color"],
                **{"__worldX": int(x * self.side), "__worldY": int(y * self.side)},
                **{"iid": self.iid(name, index), "defUid": definition["uid"]},
                **{"width": round(width * self.side), "height": height * self.side},
                "px": [int(x * self.side), int(y * self.side)],
                "fieldInstances": self.fields(fields, values),
            }
            for index, ((x, y), (width, height), values) in enumerate(members)
        ]

    def field_definitions(self, owners: Sequence[Mapping[str, Json]]) -> dict[str, Record]:
        definitions = {}
        for name in dict.fromkeys(name for values in owners for name in values):
            seen = {type(values[name]) for values in owners if values.get(name) is not None}
            kinds = {_TYPES.get(kind, "EntityRef") for kind in seen} or {"EntityRef"}
            if "EntityRef" in kinds and len(kinds) > 1:
                message = f"LDtk can't hold `{name}`, as only some of its values refer to entities"
                raise InputError(message, hints=["use two names, or two kinds of entity"])
            mixed = "Float" if kinds == {"Int", "Float"} else "String"
            kind = mixed if len(kinds) > 1 else min(kinds)
            is_array = bool(seen & {tuple, list})
            definitions[name] = {
                **{"identifier": self.identifier(name), "uid": next(self.uids)},
                **{"__type": f"Array<{kind}>" if is_array else kind, "type": f"F_{kind}"},
                **{"isArray": is_array, **defaults.FIELD_DEFINITION},
            }
            if kind == "Point" or (name, kind) == (TO, "EntityRef"):
                shown = "PointPath" if is_array else "RefLinkBetweenCenters"
                definitions[name]["editorDisplayMode"] = shown
        return definitions

    def fields(self, definitions: Mapping[str, Record], values: Mapping[str, Json]) -> list[Record]:
        found = []
        for name, definition in definitions.items():
            value = values.get(name)
            if isinstance(value, _Link):
                value = {
                    "entityIid": self.iid(value.name, value.number),
                    "layerIid": self.iid(value.layer),
                    "levelIid": self.iid("level"),
                    "worldIid": self.iid("world"),
                }
                stored = [_wrapped(definition, value["entityIid"])]
            elif definition["type"] == "F_Point":
                stored = [{"id": "V_String", "params": [f"{x},{y}"]} for x, y in value or ()]
                value = [{"cx": x, "cy": y} for x, y in value or ()]
            elif isinstance(value, tuple):
                stored = [_wrapped(definition, item) for item in value]
            else:
                stored = [] if value is None else [_wrapped(definition, value)]
                value = stored[0]["params"][0] if stored else None
            found.append(
                {
                    **{"__identifier": definition["identifier"], "__type": definition["__type"]},
                    **{"__value": value, "__tile": None, "defUid": definition["uid"]},
                    "realEditorValues": stored,  # The editor reads these, and games `__value`.
                }
            )
        return found


def _instance(entity: properties.Exported, targets: Sequence[_Link]) -> _Instance:
    _, x, y, own, links, drawn = entity
    values: Record = {**own, **{name: targets[number] for name, number in links.items()}}
    if PATH in drawn:
        points = [(int(x) + dx, int(y) - 1 - dy) for dx, dy in drawn[PATH]]
        values |= {PATH: points, LOOPS: drawn[LOOPS]}
    return _Instance((x, y), (drawn.get(WIDTH, 1), 1), values)


def _custom_data(tile: Tile, side: int) -> Record:
    """LDtk has no collision shapes, so a slope's or a hitbox's corners are listed, in pixels."""
    mechanics = tile.mechanics
    data = {**tile.properties, **mechanics_properties(mechanics, tuple)}
    if mechanics.slope or mechanics.hitbox:
        data["collision"] = [[rounded(n * side) for n in point] for point in outline_of(mechanics)]
    return data


def _colour(owner: Tile | Kind) -> str:
    return str(owner.look.get("color", PLAIN)[:7])


def _wrapped(definition: Record, value: Json) -> Record:
    kind = definition["type"].removeprefix("F_").replace("EntityRef", "String")
    as_text = kind == "String" and not isinstance(value, str)
    return {"id": f"V_{kind}", "params": [properties.compact(value) if as_text else value]}
