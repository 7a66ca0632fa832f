"""What engines' importers make of a Tiled export, by the rules in their sources.

Each gives, for every cell with a blocking shape, `solid`, `one_way` or `part`, and the names of
the objects that block. Godot's is YATI 2.2.7, and Unity's is SuperTiled2Unity 2.4.
"""

import json
from pathlib import Path
from xml.etree import ElementTree

BITS = (1 << 28) - 1


def _cells(rows, width):
    return ((index % width, index // width, gid) for index, gid in enumerate(rows) if gid)


def _extent(shape, side, is_rectangle):
    box = [float(shape.get(key, 0)) for key in ("x", "y", "width", "height")]
    if is_rectangle and box[:3] == [0, 0, side]:
        return "solid" if box[3] == side else "top"
    return "part"


def _strongest(found):
    return {
        at: next(k for k in ("solid", "part", "top", "one_way") if k in v)
        for at, v in found.items()
    }


def _json_tiles(data):
    tiles = {s["firstgid"] + t["id"]: (s, t) for s in data["tilesets"] for t in s["tiles"]}
    for layer in data["layers"]:
        for x, y, gid in _cells(layer.get("data", ()), data["width"]):
            tileset, tile = tiles.get(gid & BITS, ({}, {}))
            shapes = tile["objectgroup"]["objects"] if "objectgroup" in tile else []
            yield (x, y), gid > BITS, tileset, shapes


def _typed(record, name, kind):
    listed = record.get("properties", ())
    found = (
        p["value"] for p in listed if (p["name"].lower(), p.get("type", "string")) == (name, kind)
    )
    return next(found, None)


def godot(path):
    data, found = json.loads(Path(path).read_text("utf-8")), {}
    for at, is_flipped, tileset, shapes in _json_tiles(data):
        for shape in (shape for shape in shapes if not shape.get("point")):
            layer = _typed(shape, "physics_layer", "int")
            others = [_typed(shape, f"{name}_layer", "int") for name in ("navigation", "occlusion")]
            if layer is None and others != [None, None]:
                continue
            # A body's mask is 1 unless the game changes it, and so are a physics layer's bits.
            if "1" not in (_typed(tileset, f"collision_layer_{layer}", "string") or "1").split(","):
                continue
            is_rectangle = not shape.keys() & {"polygon", "polyline", "ellipse", "capsule"}
            extent = _extent(shape, data["tilewidth"], is_rectangle)
            # A flipped tile gets a copy of the polygon's points alone.
            is_one_way = _typed(shape, "one_way", "bool") and not is_flipped and extent != "part"
            found.setdefault(at, set()).add("one_way" if is_one_way else extent)
    bodies = [
        placed["type"]
        for layer in data["layers"]
        for placed in layer.get("objects", ())
        if "point" not in placed
        and (_typed(placed, "godot_node_type", "string") or placed["type"]) != "area"
    ]
    return _strongest(found), bodies


def unity(path):
    """With a physics layer called one_way, which the game has given an effector."""
    root, found = ElementTree.parse(path).getroot(), {}

    def is_trigger(*owners):
        stated = (o.find("properties/property[@name='unity:IsTrigger']") for o in owners)
        return next((p.get("value") == "true" for p in stated if p is not None), False)

    tiles = {}
    for tileset in root.findall("tileset"):
        assert {"tilecount", "columns"} <= tileset.attrib.keys()
        first = int(tileset.get("firstgid"))
        tiles |= {first + int(tile.get("id")): (tile, tileset) for tile in tileset.findall("tile")}
    for layer in root.findall("layer"):
        gids = map(int, layer.findtext("data").split(","))
        for x, y, gid in _cells(gids, int(root.get("width"))):
            owners = tiles.get(gid & BITS)
            for shape in owners[0].findall("objectgroup/object") if owners else ():
                if not is_trigger(shape, *owners):
                    is_rectangle = {child.tag for child in shape} <= {"properties"}
                    extent = _extent(shape, int(root.get("tilewidth")), is_rectangle)
                    is_one_way = shape.get("name") == "one_way" and extent != "part"
                    found.setdefault((x, y), set()).add("one_way" if is_one_way else extent)
    placed = root.findall("objectgroup/object")  # A layer's own property doesn't reach them.
    bodies = [x.get("type") for x in placed if x.find("point") is None and not is_trigger(x)]
    return _strongest(found), bodies


def phaser(path):
    """The cells that `setCollisionFromCollisionGroup` makes collide."""
    data = json.loads(Path(path).read_text("utf-8"))
    return {at for at, _, _, shapes in _json_tiles(data) if shapes}
