"""LDtk projects. Each level has an IntGrid that says what is where, and finished tiles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from levelc.base import json_text
from levelc.export.formats import Output, properties
from levelc.export.formats import ldtk_defaults as defaults
from levelc.export.formats.atlas import atlas_of
from levelc.export.formats.ldtk_fields import Definitions, field_instances, wrapped
from levelc.export.formats.ldtk_instances import Instance, Member, entities_of, zones_of
from levelc.export.pictures.pixels import PLAIN
from levelc.model.devices import PLATFORM
from levelc.model.level import Json, Kind, Level, Tile
from levelc.model.selection import AIR
from levelc.sources.maps import shapes
from levelc.sources.maps.entity_paths import WIDTH, role_of, rounded
from levelc.sources.maps.ldtk import ART_TAG, NAMES, ZONE_TAGS
from levelc.sources.maps.map_file import CONNECTIONS, REGIONS
from levelc.sources.maps.tile_shapes import mechanics_properties, outline_of
from levelc.sources.maps.tmx import Record

# Godot's importer keeps the user's collision shapes under the first two, so they never change.
_TILESET_UID, _INT_GRID_UID, _FIRST_LEVEL_UID = 1, 2, 3


def encode(level: Level, output: Output) -> tuple[bytes, bytes]:
    atlas = atlas_of(level, output.tileset)
    project = encode_project([Member("Level", level, atlas)], output.image_path.name)
    return project, atlas.sheet.png()


def encode_project(members: Sequence[Member], image: str) -> bytes:
    """The levels share one sheet, and `image` is the name of its file."""
    return json_text.encode(_Project(members, image).whole())


class _Project:
    """Definitions serve every level, so each method makes its part of all the levels at once."""

    def __init__(self, members: Sequence[Member], image: str) -> None:
        self.members, self.image, self.sheet = members, image, members[0].atlas.sheet
        self.side, self.world_iid = self.sheet.side, members[0].iid("world")
        self.defined = Definitions(_FIRST_LEVEL_UID + len(members))
        self.layer_definitions: list[Record] = []
        self.entity_definitions: list[Record] = []
        self.layers: list[list[Record]] = [[] for _ in members]

    def whole(self) -> Record:
        first, sheet, side = self.members[0], self.sheet, self.side
        self.add_entities()
        self.add_zones()
        self.add_int_grid()
        fullest = max((member.atlas for member in self.members), key=lambda atlas: len(atlas.cells))
        for name in reversed(list(fullest.cells)):
            self.add_tiles(name, fullest.offsets.get(name, 0))
        renamed = {new: name for name, new in self.defined.identifiers.items() if new != name}
        extra = {NAMES: renamed} if renamed else {}
        values = [properties.of_level(member.level, **extra) for member in self.members]
        level_fields = self.defined.of_fields(values)
        levels = [self.level(n, field_instances(level_fields, v)) for n, v in enumerate(values)]
        tileset = defaults.TILESET | {
            **{"identifier": "Tiles", "uid": _TILESET_UID, "relPath": self.image},
            **{"pxWid": sheet.width, "pxHei": sheet.height, "tileGridSize": side},
            **{"__cWid": sheet.columns, "__cHei": sheet.rows},
            "customData": list(self.custom_data()),
        }
        return {
            "__header__": {"fileType": "LDtk Project JSON", "app": "LDtk", "appVersion": "1.5.3"},
            **defaults.PROJECT,
            "iid": first.iid("project"),
            "dummyWorldIid": self.world_iid,
            "nextUid": next(self.defined.uids),
            "defaultLevelBgColor": levels[0]["__bgColor"],
            **dict.fromkeys(("defaultGridSize", "defaultEntityWidth", "defaultEntityHeight"), side),
            **dict.fromkeys(("worldGridWidth", "defaultLevelWidth"), levels[0]["pxWid"]),
            **dict.fromkeys(("worldGridHeight", "defaultLevelHeight"), levels[0]["pxHei"]),
            "defs": {
                "layers": self.layer_definitions,
                "entities": self.entity_definitions,
                "tilesets": [tileset],
                "enums": [],
                "externalEnums": [],
                "levelFields": list(level_fields.values()),
            },
            "levels": levels,
        }

    def level(self, index: int, fields: list[Record]) -> Record:
        name, level, _, left = member = self.members[index]
        return {
            **{"identifier": self.defined.identifier(name), "iid": member.iid("level")},
            "uid": _FIRST_LEVEL_UID + index,
            **{"pxWid": level.size[0] * self.side, "pxHei": level.size[1] * self.side},
            "__bgColor": level.setting.look.get("sky", ["#000000"])[0][:7],
            **defaults.LEVEL,
            "worldX": left,
            "fieldInstances": fields,
            "layerInstances": self.layers[index],
        }

    def custom_data(self) -> Iterator[Record]:
        """It belongs to the tileset, so it has only what is true of a tile in every level."""
        agreed: dict[str, Record] = {}
        for tile in (tile for member in self.members for tile in member.level.setting.tiles):
            own = _custom_data(tile, self.side)
            agreed[tile.name] = {
                k: v for k, v in agreed.get(tile.name, own).items() if own.get(k) == v
            }
        for number, shown in self.sheet.shows.items():
            if isinstance(shown, Tile) and (data := agreed.get(shown.name)):
                yield {"tileId": number - 1, "data": properties.compact(data)}

    def add_layer(
        self, name: str, kind: str, definition: Record, contents: Sequence[Record]
    ) -> None:
        definition = {
            **{"__type": kind, "identifier": name, "type": kind, "uid": next(self.defined.uids)},
            **{"gridSize": self.side, **defaults.LAYER_DEFINITION, **definition},
        }
        self.layer_definitions.append(definition)
        for index, (member, content) in enumerate(zip(self.members, contents, strict=True)):
            layer = {
                **{"__identifier": name, "__type": kind, "__gridSize": self.side},
                **{"__cWid": member.level.size[0], "__cHei": member.level.size[1]},
                "__opacity": definition["displayOpacity"],
                "__tilesetDefUid": definition["tilesetDefUid"],
                **{"iid": member.iid(name), "layerDefUid": definition["uid"]},
                "levelId": _FIRST_LEVEL_UID + index,
                **defaults.LAYER,
                **{f"__pxTotalOffset{axis}": definition[f"pxOffset{axis}"] for axis in "XY"},
            }
            self.layers[index].append(layer | content)

    def add_int_grid(self) -> None:
        settings = [*self.members[0].atlas.shared_by, *(m.level.setting for m in self.members)]
        tiles: dict[str, Tile] = {}
        for tile in (tile for setting in settings for tile in setting.tiles if tile.name != AIR):
            tiles.setdefault(tile.name, tile)
        values = {name: value for value, name in enumerate(tiles, start=1)}
        listed = [
            {"value": values[name], "identifier": self.defined.identifier(name)}
            | {"color": _colour(tile), "tile": None, "groupUid": 0}
            for name, tile in tiles.items()
        ]
        contents = []
        for _, level, _, _ in self.members:
            own = np.array([values.get(tile.name, 0) for tile in level.setting.tiles])
            contents.append({"intGridCsv": shapes.as_rows(own[level.grid]).ravel().tolist()})
        definition = {"intGridValues": listed, "displayOpacity": 0.5, "inactiveOpacity": 0}
        definition["uid"] = _INT_GRID_UID
        self.add_layer("Collisions", "IntGrid", definition, contents)

    def add_tiles(self, name: str, offset: int) -> None:
        contents = []
        for member in self.members:
            cells = member.atlas.cells.get(name, np.zeros((1, 1), int))
            placed = [
                {
                    "px": [cell % cells.shape[1] * self.side, cell // cells.shape[1] * self.side],
                    **{
                        "src": self.sheet.corner(number),
                        "f": 0,
                        "t": number - 1,
                        "d": [cell],
                        "a": 1,
                    },
                }
                for cell, number in enumerate(cells.ravel().tolist())
                if number
            ]
            contents.append({"gridTiles": placed, "__tilesetRelPath": self.image})
        definition = {"tilesetDefUid": _TILESET_UID, "uiFilterTags": [ART_TAG]}
        definition |= {"pxOffsetX": offset, "pxOffsetY": offset}
        self.add_layer(name.capitalize(), "Tiles", definition, contents)

    def add_entities(self) -> None:
        found, side = [entities_of(m, self.world_iid) for m in self.members], self.side
        placed: list[list[Record]] = [[] for _ in found]
        owners = {name: m for m in self.members for name in m.level.setting.kind_named}
        for name, (_, level, atlas, _) in owners.items():
            kind, (x, y) = level.setting.kind_named[name], self.sheet.corner(atlas.kinds[name])
            sprite = {"tilesetUid": _TILESET_UID, "x": x, "y": y, "w": side, "h": side}
            definition = {
                **{"renderMode": "Tile", "tilesetId": _TILESET_UID, "tileRect": sprite},
                **{"pivotX": 0.5, "pivotY": 0.5 if level.setting.top_down else 1},
                "color": _colour(kind),
            }
            if role_of(kind, {}) == PLATFORM:
                width = max(1, round(kind.properties.get(WIDTH, 1) * side))
                definition |= {"resizableX": True, "width": width, "tileRenderMode": "Repeat"}
            own = [by_kind.get(name, []) for by_kind in found]
            added = self.instances(name, definition, own, properties.of_kind(kind))
            placed = [before + more for before, more in zip(placed, added, strict=True)]
        self.add_layer("Entities", "Entities", {}, [{"entityInstances": p} for p in placed])

    def add_zones(self) -> None:
        found = [zones_of(member, self.world_iid) for member in self.members]
        for role in (REGIONS, CONNECTIONS):
            if any(zones := [by_role[role] for by_role in found]):
                definition = {
                    **{"renderMode": "Rectangle", "hollow": True, "lineOpacity": 1, "color": PLAIN},
                    **{"resizableX": True, "resizableY": True, "pivotX": 0, "pivotY": 0},
                    "tags": [ZONE_TAGS[role]],
                }
                placed = self.instances(role.capitalize()[:-1], definition, zones, {})
                contents = [{"entityInstances": each} for each in placed]
                only = {"requiredTags": [ZONE_TAGS[role]]}
                self.add_layer(role.capitalize(), "Entities", only, contents)

    def instances(
        self,
        name: str,
        definition: Record,
        by_level: Sequence[Sequence[Instance]],
        usual: Mapping[str, Json],
    ) -> list[list[Record]]:
        fields = self.defined.of_fields([usual, *(one.values for each in by_level for one in each)])
        for key, value in usual.items():  # So that one added in the editor starts with them.
            fields[key]["defaultOverride"] = wrapped(fields[key], value)
        definition = {
            **{"identifier": self.defined.identifier(name), "uid": next(self.defined.uids)},
            **{"width": self.side, "height": self.side, **defaults.ENTITY_DEFINITION},
            **{**definition, "fieldDefs": list(fields.values())},
        }
        self.entity_definitions.append(definition)

        def record(member: Member, index: int, instance: Instance) -> Record:
            (x, y), (width, height), values = instance
            return {
                "__identifier": definition["identifier"],
                "__grid": [int(x), int(y - definition["pivotY"])],
                "__pivot": [definition["pivotX"], definition["pivotY"]],
                **{"__tags": definition["tags"], "__tile": definition["tileRect"]},
                "__smartColor": definition["color"],
                **{"__worldX": member.left + int(x * self.side), "__worldY": int(y * self.side)},
                **{"iid": member.iid(name, index), "defUid": definition["uid"]},
                **{"width": round(width * self.side), "height": height * self.side},
                "px": [int(x * self.side), int(y * self.side)],
                "fieldInstances": field_instances(fields, values),
            }

        return [
            [record(member, *numbered) for numbered in enumerate(each)]
            for member, each in zip(self.members, by_level, strict=True)
        ]


def _custom_data(tile: Tile, side: int) -> Record:
    """LDtk has no collision shapes, so a slope's or a hitbox's corners are listed, in pixels."""
    mechanics = tile.mechanics
    data = {**tile.properties, **mechanics_properties(mechanics, tuple)}
    if mechanics.slope or mechanics.hitbox:
        data["collision"] = [[rounded(n * side) for n in point] for point in outline_of(mechanics)]
    return data


def _colour(owner: Tile | Kind) -> str:
    return str(owner.look.get("color", PLAIN)[:7])
