"""The tilesets of a Tiled export: levelc's own, and the user's with collisions added."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.export.formats import Output, properties
from levelc.export.formats.atlas import Atlas
from levelc.export.formats.tiled_collisions import Collisions
from levelc.model.level import Json, Kind, Level, Tile
from levelc.model.selection import Op
from levelc.sources.maps.documents import blaming, rebase
from levelc.sources.maps.map_file import GID_BITS, LEVELC, NOTHING
from levelc.sources.maps.meanings import plays_alike
from levelc.sources.maps.tiled import references
from levelc.sources.maps.tileset import Tileset, class_of, tile_records
from levelc.sources.maps.tmx import Record, typed_property
from levelc.sources.maps.tmx_writer import to_json, to_xml

# A tile offset would draw the art away from its collisions. The rest describe the file.
_NOT_EMBEDDED = ("type", "version", "tiledversion", "editorsettings", "tileoffset", "tiles")
_Claim = tuple[Tile, int]  # With the flips that its shape must make up for.


def _claim_of(gid: int, tile: Tile) -> _Claim:
    return tile, gid & ~GID_BITS if tile.mechanics.slope or tile.mechanics.hitbox else 0


def property_list(values: Mapping[str, Json]) -> list[Record]:
    return [typed_property(name, value) for name, value in values.items()]


class Tilesets:
    """`records` are the map's tilesets, and `gids` has each layer's cells."""

    def __init__(self, level: Level, atlas: Atlas, output: Output, image: str) -> None:
        self._level, self._is_shared = level, bool(atlas.shared_by)
        self.gids = dict(atlas.cells)
        self.records: list[Record] = []
        self._next_gid = 1
        if output.tileset:
            with blaming(output.tileset.name):
                self._add_theirs(output.tileset, atlas, output)
        collisions, sheet = Collisions(atlas.side, level.setting.top_down), atlas.sheet
        own = {
            "firstgid": self._next_gid,
            "name": "levelc" + " art" * any(r["name"] == "levelc" for r in self.records),
            "tilewidth": atlas.side,
            "tileheight": atlas.side,
            "margin": 0,
            "spacing": 0,
            "tilecount": sheet.columns * sheet.rows,
            "columns": sheet.columns,
            "image": image,
            "imagewidth": sheet.width,
            "imageheight": sheet.height,
            "tiles": [
                self._described({"id": n - 1}, shows, collisions)
                for n, shows in atlas.shows.items()
            ],
        }
        self.records.append(collisions.of_tileset(own))

    def _described(
        self, record: Record, shows: Tile | Kind | None, collisions: Collisions, flips: int = 0
    ) -> Record:
        """A tile's record, with what it stands for. The user's class and shapes are kept."""
        if shows is None:
            return record | {"properties": property_list({LEVELC: NOTHING})}
        if isinstance(shows, Kind):
            listed = property_list(properties.of_kind(shows))
            return record | {"type": shows.name, "properties": listed}
        values = properties.of_tile(shows, self._level.setting)
        if class_of(record) not in ("", shows.name):
            values[LEVELC] = shows.name
        kept = [p for p in record.get("properties", ()) if p["name"] not in values]
        own = {"type": class_of(record) or shows.name, "properties": kept + property_list(values)}
        return collisions.of_tile(record | own, shows, flips)

    def _add_theirs(self, tileset: Tileset, atlas: Atlas, output: Output) -> None:
        from levelc.export.pictures.autotiling import height_of, matches, terrains_for
        from levelc.export.pictures.terrains import Sprites

        data = copy.deepcopy(tileset.data)
        tiles = tile_records(data)
        if "image" in data:
            data |= Sprites(tileset).sheet()
        else:  # SuperTiled2Unity refuses a tileset without these.
            data = {"tilecount": len(tiles), "columns": 0} | data
        rebase(references(data), tileset.path, Path(output.folder, output.path or ""))
        count = data["tilecount"] if "image" in data else max(tiles) + 1

        # A tile has one set of properties. So where the same art is a wall here and a secret
        # passage there, the tileset is embedded once more.
        copies: list[dict[int, _Claim]] = [{}]
        # Maps that share their ids all make the same copies, whichever tiles each of them uses.
        for setting in atlas.shared_by:
            for number, terrain in terrains_for(setting, tileset).items():
                for piece in terrain.pieces:
                    self._claim(copies, piece.gid, setting.tiles[number])
        theirs: dict[str, Array] = {}
        for name, layer in atlas.layers.items():
            gids = np.zeros(len(layer.sprites), np.int64)
            for sprite, gid in enumerate(layer.gids):
                if gid and (tile := layer.tiles[sprite]):
                    gids[sprite] = gid + count * self._claim(copies, gid, tile)
            theirs[name] = gids[layer.cells]
        # The rest of each terrain, so that it can be painted with.
        all_tiles = self._level.setting.tiles
        terrains = matches(self._level, tileset)
        for number in sorted(terrains, key=lambda number: -height_of(all_tiles[number])):
            for piece in terrains[number].pieces:
                copies[0].setdefault(
                    (piece.gid & GID_BITS) - 1, _claim_of(piece.gid, all_tiles[number])
                )

        shared = {key: value for key, value in data.items() if key not in _NOT_EMBEDDED}
        # Tiled shows tiles in the order of the file, and lists them all once that has been changed.
        is_reordered = list(tiles) != sorted(tiles)
        as_played = {tile.name: tile for tile in all_tiles}
        for index, claims in enumerate(copies):
            collisions = Collisions(atlas.side, self._level.setting.top_down, tiles.values())
            described = tiles | {
                n: self._described(tiles.get(n, {"id": n}), as_played[tile.name], collisions, flips)
                for n, (tile, flips) in claims.items()
                if tile.name in as_played
            }
            name = f"{data.get('name', 'tiles')}{f' {index + 1}' * bool(index)}"
            listed = [described[n] for n in (described if is_reordered else sorted(described))]
            record = collisions.of_tileset({"firstgid": self._next_gid, **shared, "name": name})
            self.records.append(record | {"tiles": listed})
            self._next_gid += count
        # Damage in the parts that are only passed on shows here.
        (to_xml if output.format == "tmx" else to_json)({"tilesets": self.records})
        for name, cells in atlas.cells.items():
            own = np.where(cells, cells + self._next_gid - 1, 0)
            self.gids[name] = np.where(theirs[name], theirs[name], own)

    def _claim(self, copies: list[dict[int, _Claim]], gid: int, tile: Tile) -> int:
        tile_id, wanted = (gid & GID_BITS) - 1, _claim_of(gid, tile)
        for index, claims in enumerate(copies):
            other, flips = claims.setdefault(tile_id, wanted)
            if self._alike(other, tile) and flips == wanted[1]:
                return index
        copies.append({tile_id: wanted})
        return len(copies) - 1

    def _alike(self, one: Tile, other: Tile) -> bool:
        """Whether neither a game nor a requirement can tell two tiles apart."""
        selections = (s for r in self._level.requirements for s in r.selections)
        return one.name == other.name or (
            not self._is_shared
            and plays_alike(one, other)
            and all(s.named(Op.TILE).isdisjoint((one.name, other.name)) for s in selections)
        )
