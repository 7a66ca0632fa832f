"""Tiled maps, as XML or JSON: finite, uncompressed and with their tilesets embedded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from levelc.algorithms.grid import Array
from levelc.base import json_text
from levelc.export.formats import Output, properties
from levelc.export.formats.atlas import Atlas, atlas_of
from levelc.export.formats.tiled_tilesets import Tilesets, property_list
from levelc.model.devices import PATH
from levelc.model.level import Level
from levelc.model.selection import Op
from levelc.sources.maps import shapes
from levelc.sources.maps.entity_paths import LOOPS, WIDTH
from levelc.sources.maps.map_file import CONNECTIONS, LEVELC, NOT_A_WALL, NOTHING, PARENT, REGIONS
from levelc.sources.maps.tmx import Record, parse_number
from levelc.sources.maps.tmx_writer import to_json, to_xml


def encode(level: Level, output: Output) -> tuple[bytes, bytes]:
    atlas = atlas_of(level, output.tileset)
    return encode_map(level, atlas, output, output.image_path.name), atlas.sheet.png()


def encode_map(level: Level, atlas: Atlas, output: Output, image: str) -> bytes:
    """`image` is the name of the atlas's file."""
    tilesets = Tilesets(level, atlas, output, image)
    size = {"width": level.size[0], "height": level.size[1]}
    layers: list[Record] = [
        {"type": "tilelayer", "name": name, **size, "data": gids.ravel().tolist()}
        | (
            dict.fromkeys(("offsetx", "offsety"), atlas.offsets[name])
            if name in atlas.offsets
            else {}
        )
        for name, gids in tilesets.gids.items()
    ]
    objects = {
        REGIONS: list(_regions(level, atlas.side)),
        CONNECTIONS: list(_connections(level, atlas.side)),
        **_entities(level, atlas.side),
    }
    count = 0
    for name, members in objects.items():
        meaning = NOTHING if name == "paths" else name
        role = {"properties": property_list({LEVELC: meaning})} if name != "entities" else {}
        numbered = [
            {"id": number, **member, "rotation": 0, "visible": True}
            for number, member in enumerate(members, start=count + 1)
        ]
        count += len(members)
        group = {"type": "objectgroup", "name": name, "draworder": "topdown"}
        layers.append({**group, **role, "objects": numbered})
    described = _by_traits(level) if output.tileset else level
    document = {
        "type": "map",
        "version": "1.8",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": atlas.side,
        "tileheight": atlas.side,
        "infinite": False,
        "nextlayerid": len(layers) + 1,
        "nextobjectid": count + 1,
        "properties": property_list(properties.of_level(described)),
        "tilesets": tilesets.records,
        "layers": [
            {"id": number, **layer, "x": 0, "y": 0, "opacity": 1, "visible": True}
            for number, layer in enumerate(layers, start=1)
        ],
    }
    return to_xml(document) if output.format == "tmx" else json_text.encode(to_json(document))


def _by_traits(level: Level) -> Level:
    """In a user's tileset, tiles may share art or have none, so their names don't read back."""
    kept = (r for r in level.requirements if not any(s.named(Op.TILE) for s in r.selections))
    return replace(level, requirements=tuple(kept))


def _entities(level: Level, side: int) -> dict[str, list[Record]]:
    """Their layer, and that of their paths if any has one."""
    first, placed, lines = len(level.regions) + len(level.connections), [], list[Record]()
    for kind, x, y, values, links, drawn in properties.entities(level, side):
        linked = [_link(name, first + target) for name, target in links.items()]
        shape: Record = {"x": int(x * side), "y": int(y * side), "width": 0, "height": 0}
        if steps := drawn.get(PATH):
            points = [{"x": dx * side, "y": -dy * side} for dx, dy in [(0, 0), *steps]]
            line = {"name": "", "type": PATH, **shape, "properties": property_list(NOT_A_WALL)}
            linked.append(_link(PATH, first + len(level.entities) + len(lines)))
            line["y"] -= side // 2 * (WIDTH in drawn)
            lines.append(line | {"polygon" if drawn[LOOPS] else "polyline": points})
        elif PATH in drawn:
            linked.append(_link(PATH, -1))
        if WIDTH in drawn:
            width, values = round(drawn[WIDTH] * side), {**values, **NOT_A_WALL}
            left = parse_number(str(x * side - width / 2))
            shape = {"x": left, "y": shape["y"] - side, "width": width, "height": side}
        else:
            shape["point"] = True
        own = {"name": kind.name, "type": kind.name, "properties": property_list(values) + linked}
        placed.append(own | shape)
    return {"entities": placed} | ({"paths": lines} if lines else {})


def _shape(cells: Array, level: Level, side: int) -> Record:
    left, top, box = shapes.boxed(cells, level.size)
    corner = {"x": left * side, "y": top * side}
    if box.all():
        return corner | {"width": box.shape[1] * side, "height": box.shape[0] * side}
    points = [{"x": x * side, "y": y * side} for x, y in shapes.outline_of(box)]
    return {**corner, "width": 0, "height": 0, "polygon": points}


def _link(name: str, index: int) -> Record:
    """The objects are the regions, the connections, the entities and then their paths."""
    return {"name": name, "type": "object", "value": index + 1}


def _regions(level: Level, side: int) -> Iterator[Record]:
    for name, cells, parent, attributes in level.regions:
        links = [] if parent is None else [_link(PARENT, parent)]
        values = property_list({**NOT_A_WALL, **properties.plain(attributes)}) + links
        yield {"name": name, "type": "region", "properties": values} | _shape(cells, level, side)


def _connections(level: Level, side: int) -> Iterator[Record]:
    for connection in level.connections:
        values = [_link("from", connection.first), _link("to", connection.second)]
        values += property_list({**NOT_A_WALL, **properties.of_connection(connection, level)})
        shape = _shape(connection.cells, level, side)
        yield {"name": "", "type": "connection", "properties": values} | shape
