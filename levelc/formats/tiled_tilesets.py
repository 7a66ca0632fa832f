"""The tilesets of a Tiled export: levelc's own, and the user's with collisions added."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from levelc.formats import Encoding, properties
from levelc.formats.atlas import Atlas
from levelc.level.grid import Array
from levelc.level.model import Json, Kind, Level, Tile
from levelc.level.selection import DEADLY, ONE_WAY, SOLID
from levelc.maps.documents import beside, blaming, reference_to
from levelc.maps.model import GID_BITS, LEVELC, NOTHING
from levelc.maps.tiled import references
from levelc.maps.tileset import Tileset, class_of, tile_records
from levelc.maps.tmx import Record, to_xml, typed_property

# A tile offset would draw the art away from its collisions.
_NOT_EMBEDDED = ("type", "version", "tiledversion", "editorsettings", "tileoffset", "tiles")


def property_list(values: Mapping[str, Json]) -> list[Record]:
    return [typed_property(name, value) for name, value in values.items()]


class Tilesets:
    """`records` are the map's tilesets, and `gids` has each layer's cells."""

    def __init__(self, level: Level, atlas: Atlas, encoding: Encoding) -> None:
        self._level, self._side = level, atlas.side
        self.gids = dict(atlas.cells)
        self.records: list[Record] = []
        self._next_gid = 1
        if encoding.tileset:
            with blaming(encoding.tileset.name):
                self._add_theirs(
                    encoding.tileset, atlas, Path(encoding.folder, encoding.path or "")
                )
        own = {
            "firstgid": self._next_gid,
            "name": "levelc",
            "tilewidth": atlas.side,
            "tileheight": atlas.side,
            "margin": 0,
            "spacing": 0,
            "tilecount": atlas.columns * atlas.rows,
            "columns": atlas.columns,
            "image": encoding.image_path.name,
            "imagewidth": atlas.width,
            "imageheight": atlas.height,
            "tiles": [self._described({"id": n}, shows) for n, shows in enumerate(atlas.shows)],
        }
        self.records.append(own)

    def _described(self, record: Record, shows: Tile | Kind | None) -> Record:
        """A tile's record, with what it stands for. The user's class and shapes are kept."""
        if shows is None:
            return record | {"properties": property_list({LEVELC: NOTHING})}
        if isinstance(shows, Kind):
            return record | {
                "type": shows.name,
                "properties": property_list(properties.of_kind(shows)),
            }
        values = properties.of_tile(shows, self._level.setting)
        if class_of(record) not in ("", shows.name):
            values[LEVELC] = shows.name
        kept = [p for p in record.get("properties", ()) if p["name"] not in values]
        record = record | {
            "type": class_of(record) or shows.name,
            "properties": kept + property_list(values),
        }
        traits = shows.traits.union(*(others for _, others in shows.when))
        if traits & {SOLID, DEADLY, ONE_WAY} and "objectgroup" not in record:
            height = self._side if traits & {SOLID, DEADLY} else max(1, self._side // 4)
            box = {"id": 1, "name": "", "type": "", "x": 0, "y": 0, "rotation": 0, "visible": True}
            record["objectgroup"] = {
                **{"type": "objectgroup", "name": "", "draworder": "index"},
                **{"x": 0, "y": 0, "opacity": 1, "visible": True},
                "objects": [box | {"width": self._side, "height": height}],
            }
        return record

    def _add_theirs(self, tileset: Tileset, atlas: Atlas, output: Path) -> None:
        from levelc.pictures.autotiling import height_of, matches
        from levelc.pictures.terrains import Sprites

        data = copy.deepcopy(tileset.data)
        tiles = tile_records(data)
        if "image" in data:
            data |= Sprites(tileset).sheet()
        for record, key in references(data):
            record[key] = reference_to(beside(tileset.path, record[key]), output)
        count = data["tilecount"] if "image" in data else max(tiles) + 1

        # A tile has one set of properties. So where the same art is a wall here and a secret
        # passage there, the tileset is embedded once more.
        copies: list[dict[int, Tile]] = [{}]
        theirs: dict[str, Array] = {}
        for name, layer in atlas.layers.items():
            gids = np.zeros(len(layer.sprites), np.int64)
            for sprite, gid in enumerate(layer.gids):
                if gid and (tile := layer.tiles[sprite]):
                    gids[sprite] = gid + count * self._claim(copies, (gid & GID_BITS) - 1, tile)
            theirs[name] = gids[layer.cells]
        # The rest of each terrain, so that it can be painted with.
        all_tiles = self._level.setting.tiles
        terrains = matches(self._level, tileset)
        for number in sorted(terrains, key=lambda number: -height_of(all_tiles[number])):
            for piece in terrains[number].pieces:
                copies[0].setdefault((piece.gid & GID_BITS) - 1, all_tiles[number])

        shared = {key: value for key, value in data.items() if key not in _NOT_EMBEDDED}
        for index, claims in enumerate(copies):
            described = tiles | {
                n: self._described(tiles.get(n, {"id": n}), tile) for n, tile in claims.items()
            }
            name = f"{data.get('name', 'tiles')}{f' {index + 1}' * bool(index)}"
            listed = [described[n] for n in sorted(described)]
            self.records.append(
                {"firstgid": self._next_gid, **shared, "name": name, "tiles": listed}
            )
            self._next_gid += count
        to_xml(
            {"tilesets": self.records}
        )  # Damage in the parts that are only passed on shows here.
        for name, cells in atlas.cells.items():
            own = np.where(cells, cells + self._next_gid - 1, 0)
            self.gids[name] = np.where(theirs[name], theirs[name], own)

    def _claim(self, copies: list[dict[int, Tile]], tile_id: int, tile: Tile) -> int:
        for index, claims in enumerate(copies):
            if self._alike(claims.setdefault(tile_id, tile), tile):
                return index
        copies.append({tile_id: tile})
        return len(copies) - 1

    def _alike(self, one: Tile, other: Tile) -> bool:
        """Whether neither a game nor a requirement can tell two tiles apart."""
        selections = (s for r in self._level.requirements for s in r.selections)
        return one.name == other.name or (
            (one.traits, one.when, one.effect) == (other.traits, other.when, other.effect)
            and one.pace == other.pace
            and all(s.named("tile").isdisjoint((one.name, other.name)) for s in selections)
        )
