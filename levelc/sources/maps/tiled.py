"""Reading Tiled maps. XML has been brought to the shape of the JSON by now."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.geometry import checked_size
from levelc.model.selection import ONE_WAY, SOLID
from levelc.sources.maps import shapes
from levelc.sources.maps.documents import (
    Document,
    DocumentCache,
    beside,
    blaming,
    key_of,
    number,
    records,
    whole,
)
from levelc.sources.maps.map_file import (
    CONNECTIONS,
    GID_BITS,
    LEVELC,
    NOT_A_WALL,
    REGIONS,
    UNITY_TRIGGER,
    ExportedRegion,
    LayerPart,
    MapFile,
    MapLayer,
    MapMarker,
    Outlines,
    Thing,
    names,
    pairs,
    spelled,
)
from levelc.sources.maps.shapes import Point
from levelc.sources.maps.tile_data import TileData
from levelc.sources.maps.tile_shapes import HITBOX
from levelc.sources.maps.tileset import class_of, tile_records
from levelc.sources.maps.tmx import OUTLINES, Record, own_properties_of, parse_number, properties_of

GODOT_LAYER = "physics_layer"
_CHUNK = 16
_BUILT_IN = (":", "qrc:")  # Such a path names a file inside Tiled itself.
_HINTS = tuple(NOT_A_WALL.items())
MOST_CELLS = 64 * limits.LEVEL_CELLS  # In all layers together.


def references(data: Record) -> Iterator[tuple[Record, str]]:
    """Each record and key that holds the path of another file."""
    # In JSON a class's members are a plain object, and may have any names.
    classes = [r["value"] for r in records(data) if isinstance(r.get("value"), dict)]
    members = {id(members) for value in classes for members in _nested(value)}
    for record in (record for record in records(data) if id(record) not in members):
        for key in ("source", "image", "template", *["value"] * (record.get("type") == "file")):
            path = record.get(key)
            is_path = key != "source" or "firstgid" in record
            if is_path and path and isinstance(path, str) and not path.startswith(_BUILT_IN):
                yield record, key


def _nested(members: Record) -> Iterator[Record]:
    yield members
    for value in members.values():
        if isinstance(value, dict):
            yield from _nested(value)


def _shape_of(tile: Record) -> str | None:
    stated = [properties_of(shape) for shape in tile.get("objectgroup", {}).get("objects", ())]
    kinds = {ONE_WAY if x.get(ONE_WAY) else SOLID for x in stated if not x.get(UNITY_TRIGGER)}
    return max(kinds, key=lambda kind: kind == SOLID, default=None)


def _outline(placed: Record) -> list[Point]:
    """Of an object that is no tile, from its own position."""
    width, height = number(placed, "width", 0), number(placed, "height", 0)
    if points := placed.get("polygon") or placed.get("polyline"):
        return [(number(point, "x"), number(point, "y")) for point in points]
    if placed.get("point") or not (width or height):
        return [(0, 0)]
    if placed.get("ellipse"):
        return shapes.ellipse(width, height)
    if placed.get("capsule"):
        return shapes.capsule(width, height)
    return shapes.rectangle(0, 0, width, height)


def _in_place(outline: Sequence[Point], placed: Record, rotation: float) -> list[Point]:
    cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
    x, y = number(placed, "x", 0), number(placed, "y", 0)
    return [(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in outline]


def tile_outlines(tile: Record, cell: tuple[int, int], height: float) -> Outlines:
    """A tile that is taller than the map's cells stands on the bottom of its own."""
    blocking, every, named = [], [], []
    lift = number(tile, "height", number(tile, "imageheight", height)) - cell[1]
    for shape in tile.get("objectgroup", {}).get("objects", ()):
        stated = {name.lower(): value for name, value in properties_of(shape).items()}
        pixels = _in_place(_outline(shape), shape, number(shape, "rotation", 0))
        if len(pixels) > 2 and is_physical(stated):
            every.append(outline := [(x / cell[0], (y - lift) / cell[1]) for x, y in pixels])
            blocking += [outline] * (not stated.get(UNITY_TRIGGER.lower()))
            named += [outline] * (shape.get("name") == HITBOX)
    return Outlines(blocking, named[-1:] or every)


def is_physical(stated: Record) -> bool:
    """Whether a shape with these properties isn't just for Godot's navigation or its shadows."""
    return GODOT_LAYER in stated or not stated.keys() & {"navigation_layer", "occlusion_layer"}


class _Tileset(NamedTuple):
    first: int
    name: str
    tiles: dict[int, Record]
    ids: Sequence[int]
    alignment: str
    height: float  # Of its tiles, in pixels.


class _Context(NamedTuple):
    """What a layer has from its groups. The offset is in pixels."""

    path: tuple[str, ...] = ()
    x: float = 0
    y: float = 0
    properties: Record = {}  # noqa: RUF012

    @property
    def names(self) -> tuple[str, ...]:
        return (spelled(self.path[-1]), *names("/".join(self.path), *self.path[:-1]))


def _layers(group: Record, outer: _Context) -> Iterator[tuple[Record, _Context]]:
    for layer in group.get("layers", ()):
        context = _Context(
            (*outer.path, str(layer.get("name", ""))),
            outer.x + number(layer, "offsetx", 0),
            outer.y + number(layer, "offsety", 0),
            outer.properties | properties_of(layer),
        )
        if layer["type"] == "group":
            yield from _layers(layer, context)
        elif layer["type"] in ("tilelayer", "objectgroup", "imagelayer"):
            yield layer, context
        else:
            raise ValueError(f"a layer can't be of the type {layer['type']!r}")


def _blocks(layer: Record) -> list[Record]:
    if layer["type"] != "tilelayer":
        return []
    return list(layer.get("chunks") or ([layer] if "chunks" not in layer else []))


def is_tiled_map(data: Record) -> bool:
    return data.get("type") == "map" or ("layers" in data and "ogmoVersion" not in data)


class TiledReader:
    def __init__(self, document: Document, cache: DocumentCache) -> None:
        if (orientation := document.data.get("orientation", "orthogonal")) != "orthogonal":
            raise InputError(
                f"{document.source.name} is {orientation}, and levelc reads only orthogonal maps"
            )
        self.document, self.cache, self.data = document, cache, document.data
        self.cell = whole(self.data, "tilewidth", least=1), whole(self.data, "tileheight", least=1)
        self.layers = list(_layers(self.data, _Context()))
        self.infinite = bool(self.data.get("infinite"))
        if self.infinite:  # There, a layer with no chunks has no cells, whatever its size says.
            self.layers = [
                (layer, context)
                for layer, context in self.layers
                if layer["type"] != "tilelayer" or "chunks" in layer
            ]
        self.left, self.top, width, height = self._bounds()
        self.shape = checked_size((width, height, 1))[1::-1]
        blocks = (block for layer, _ in self.layers for block in _blocks(layer))
        if sum(whole(block, "width") * whole(block, "height") for block in blocks) > MOST_CELLS:
            raise InputError(f"the layers of {document.source.name} have over {MOST_CELLS:,} cells")
        self.tilesets = self._tilesets(document, self.data.get("tilesets", ()))

    def _bounds(self) -> tuple[int, int, int, int]:
        """An infinite map is as large as its chunks, and any others that hold an object."""
        if not self.infinite:
            return 0, 0, whole(self.data, "width"), whole(self.data, "height")
        corners = []
        for layer, context in self.layers:
            dx, dy = context.x / self.cell[0], context.y / self.cell[1]
            for block in _blocks(layer):
                x, y = (math.ceil(number(block, k) + d - 0.5) for k, d in (("x", dx), ("y", dy)))
                corners += [(x, y), (x + whole(block, "width"), y + whole(block, "height"))]
            for placed in layer.get("objects", ()):
                across, down = number(placed, "x", 0), number(placed, "y", 0)
                x = int((across / self.cell[0] + dx) // _CHUNK) * _CHUNK
                y = int((down / self.cell[1] + dy - shapes.HAIR) // _CHUNK) * _CHUNK
                corners += [(x, y), (x + _CHUNK, y + _CHUNK)]
        xs, ys = zip(*corners or [(0, 0)], strict=True)
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)

    def _tilesets(self, owner: Document, listed: Sequence[Record]) -> list[_Tileset]:
        found = []
        for entry in listed:
            document, data = owner, entry
            if entry.get("source") and not entry["source"].startswith(_BUILT_IN):
                document = self.cache.follow(owner, entry["source"])
                data = document.data
            first = whole(entry, "firstgid", least=1)
            with blaming(document.source.name):
                tiles, count = tile_records(data), whole(data, "tilecount", 0)
                ids = range(min(count, limits.TILE_KINDS)) if "image" in data else sorted(tiles)
                alignment = str(data.get("objectalignment", "unspecified"))
                name, height = (
                    spelled(data.get("name", "")),
                    number(data, "tileheight", self.cell[1]),
                )
                found.append(_Tileset(first, name, tiles, ids, alignment, height))
        return sorted(found, key=lambda tileset: -tileset.first)

    def read(self) -> MapFile:
        parts: list[LayerPart | MapMarker] = []
        zones = []
        for layer, context in self.layers:
            if layer["type"] == "tilelayer":
                parts += self._layer_parts(layer, context)
            for placed in layer.get("objects", ()):
                merged, tilesets = self._with_template(placed)
                if "text" in merged:
                    continue
                mark = self._mark(placed, merged, tilesets, context)
                if (role := context.properties.get(LEVELC)) in (REGIONS, CONNECTIONS):
                    cells, name = shapes.held(mark.outline, self.shape), str(merged.get("name", ""))
                    own = {k: v for k, v in properties_of(merged).items() if (k, v) not in _HINTS}
                    zones.append(ExportedRegion(role, key_of(merged.get("id")), name, own, cells))
                else:
                    parts.append(mark)
        documents = list(self.cache.documents.values())
        unread = [beside(d.path, r[key]) for d in documents for r, key in references(d.data)]
        own = properties_of(self.data)
        name = self.document.source.name
        return MapFile(name, self.shape, parts, documents, own, zones, unread=unread)

    def _in_cells(self, x: float, y: float, context: _Context) -> Point:
        return (x + context.x) / self.cell[0] - self.left, (y + context.y) / self.cell[1] - self.top

    def _tile(self, gid: int, tilesets: Sequence[_Tileset]) -> tuple[_Tileset, int, Record]:
        for tileset in tilesets:
            if (tile_id := (gid & GID_BITS) - tileset.first) >= 0:
                return tileset, tile_id, tileset.tiles.get(tile_id, {})
        raise ValueError(f"the tile {gid & GID_BITS} is in none of its tilesets")

    def _layer_parts(self, record: Record, context: _Context) -> Iterator[LayerPart]:
        def thing(gid: int) -> Thing:
            tileset, tile_id, tile = self._tile(gid, self.tilesets)
            properties = pairs(context.properties | properties_of(tile))
            found = Thing(context.names, names(class_of(tile)), properties, tileset.name, tile_id)
            return found._replace(shape=_shape_of(tile))

        def outlines(gid: int) -> Outlines:
            tileset, _, tile = self._tile(gid, self.tilesets)
            return tile_outlines(tile, self.cell, tileset.height)._replace(flips=gid & ~GID_BITS)

        def spare(_: Sequence[str]) -> Iterator[int]:
            return (tileset.first + n for tileset in self.tilesets[::-1] for n in tileset.ids)

        layer = MapLayer(thing, spare, outlines=outlines)
        for block in _blocks(record):
            data = TileData(record, block)
            x, y = number(block, "x", 0) * self.cell[0], number(block, "y", 0) * self.cell[1]
            gids = data.gids * (data.gids & GID_BITS > 0)  # An empty cell may still be flipped.
            yield LayerPart.laid(layer, gids, self._in_cells(x, y, context), self.shape, data.store)

    def _with_template(self, placed: Record) -> tuple[Record, Sequence[_Tileset]]:
        if "template" not in placed:
            return placed, self.tilesets
        template = self.cache.follow(self.document, placed["template"])
        with blaming(template.source.name):
            base = template.data["object"]
            own = [template.data["tileset"]] if "tileset" in template.data else []
        merged = base | placed | {"properties": properties_of(base) | properties_of(placed)}
        return merged, self.tilesets if "gid" in placed else self._tilesets(template, own)

    def _mark(
        self, placed: Record, merged: Record, tilesets: Sequence[_Tileset], context: _Context
    ) -> MapMarker:
        thing, tile = Thing(context.names, is_object=True), Record()
        width, height = number(merged, "width", 0), number(merged, "height", 0)
        if gid := whole(merged, "gid", 0):
            tileset, tile_id, tile = self._tile(gid, tilesets)
            thing = thing._replace(tileset=tileset.name, tile=tile_id)
            width, height = width or self.cell[0], height or self.cell[1]
            side = tileset.alignment.replace("unspecified", "bottomleft")
            across = 0 if "left" in side else 1 if "right" in side else 0.5
            down = 0 if "top" in side else 1 if "bottom" in side else 0.5
            outline = shapes.rectangle(-across * width, -down * height, width, height)
        else:
            outline = _outline(merged)
        pixels = _in_place(outline, placed, number(merged, "rotation", 0))

        def move(dx: float, dy: float) -> None:
            for key, pixels in (("x", dx * self.cell[0]), ("y", dy * self.cell[1])):
                if abs(pixels) > 1e-6:
                    placed[key] = parse_number(f"{placed.get(key, 0) + pixels:.6f}")

        return MapMarker(
            thing._replace(
                types=names(class_of(merged) or class_of(tile), merged.get("name")),
                properties=pairs(context.properties | properties_of(tile) | properties_of(merged)),
            ),
            [self._in_cells(x, y, context) for x, y in pixels],
            move,
            closed="polyline" not in merged,
            key=key_of(placed.get("id")),
            properties=own_properties_of(placed, merged),
            name=str(merged.get("name", "")),
            is_line=not gid and any(map(merged.get, OUTLINES)),
        )
