"""Reading LDtk projects and level files."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.model.level import Json
from levelc.model.properties import Reference
from levelc.sources.maps import shapes
from levelc.sources.maps.documents import (
    Document,
    DocumentCache,
    beside,
    key_of,
    number,
    records,
    whole,
)
from levelc.sources.maps.ldtk_layers import LdtkLayer, LevelBox
from levelc.sources.maps.ldtk_worlds import Chosen, chosen_levels, plots_of
from levelc.sources.maps.map_file import (
    CONNECTIONS,
    FLIP_X,
    FLIP_Y,
    IS_NOTHING,
    LEVELC,
    REGIONS,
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
from levelc.sources.maps.rooms import laid_out
from levelc.sources.maps.tmx import Record

# In an export: the tag of layers that only show the IntGrid, those of regions and connections,
# the field that holds an irregular shape, and the rules' names that LDtk's identifiers stand for.
ART_TAG = "levelc_art"
ZONE_TAGS = {REGIONS: "levelc_region", CONNECTIONS: "levelc_connection"}
ROWS, NAMES = "shape_rows", "identifiers"
_FLIPS = (0, FLIP_X, FLIP_Y, FLIP_X | FLIP_Y)


def references(data: Record) -> Iterator[tuple[Json, str | int]]:
    """Each container and key that holds a path, from the project's folder, but for levels'."""
    for record in records(data):
        keys = ["relPath", "__tilesetRelPath", "bgRelPath"]
        keys += ["externalRelPath"] * ("pxWid" not in record)
        places: list[tuple[Json, str | int]] = []
        if record.get("__type") in ("FilePath", "Array<FilePath>") and "__value" in record:
            keys.append("__value")
            lists = [value["params"] for value in record.get("realEditorValues", ()) if value]
            lists += [record["__value"]] * isinstance(record["__value"], list)
            places = [(paths, index) for paths in lists for index, p in enumerate(paths) if p]
        yield from places
        yield from ((record, k) for k in keys if record.get(k) and isinstance(record[k], str))


def level_files(project: Record) -> list[Record]:
    return [r for r in records(project) if "pxWid" in r and r.get("externalRelPath")]


def project_path_of(level_file: Path) -> Path:
    """LDtk keeps a project's levels in a folder that is named after it."""
    folder = level_file.absolute().parent
    return beside(level_file, f"../{folder.name}.ldtk")


def read_ldtk(document: Document, cache: DocumentCache, choice: str | None) -> MapFile:
    project, home = document.data, document.path
    if "layerInstances" in document.data:
        project, chosen, home = {}, [(Record(), document.data)], project_path_of(document.path)
        with suppress(InputError):  # Only the names of IntGrid values and tilesets are there.
            project = cache.open(home).data
    else:

        def load(level: Record) -> Record:
            is_apart = level.get("externalRelPath") and level.get("layerInstances") is None
            return cache.follow(document, level["externalRelPath"]).data if is_apart else level

        chosen = chosen_levels(project, document.source.name, choice, load)
    opened = _LdtkReader(project, chosen, list(cache.documents.values())).read()
    paths = [holder[key] for d in opened.documents for holder, key in references(d.data)]
    paths += [level["externalRelPath"] for level in level_files(project)]
    opened.unread = [beside(home, path) for path in paths]
    return opened


class _LdtkReader:
    def __init__(self, project: Record, chosen: list[Chosen], documents: list[Document]) -> None:
        self.documents, levels = documents, [level for _, level in chosen]
        definitions = project.get("defs", {})
        self.definitions = {d["uid"]: d for d in definitions.get("layers", ())}
        self.tilesets = {d["uid"]: d for d in definitions.get("tilesets", ())}
        self.entities = {d["uid"]: d for d in definitions.get("entities", ())}
        self.renamed: dict[str, str] = {}
        self.properties = next((own for x in levels if LEVELC in (own := self._fields(x))), {})
        if self.properties:
            renamed = json.loads(self.properties[LEVELC]).get(NAMES, {})
            self.renamed = {new: str(name) for new, name in renamed.items()}
        self.layers: dict[tuple[str, int | None], MapLayer] = {}
        self.known: dict[MapLayer, dict[int, Record]] = {}

        # Collisions decide the size of a cell, and art may be finer or coarser.
        layers = [layer for level in levels for layer in level["layerInstances"]]
        for kind in ("IntGrid", "Tiles", None):
            sides = [whole(x, "__gridSize", least=1) for x in layers if kind in (x["__type"], None)]
            if sides:
                break
        self.side = min(sides, default=16)
        self.layout = laid_out(plots_of(chosen, self.side))
        self.shape, self.boxes = self.layout.shape, list(map(LevelBox, levels, self.layout.rooms))

    def read(self) -> MapFile:
        parts: list[LayerPart | MapMarker] = []
        zones = []
        for box in self.boxes:
            for layer in reversed(box.level["layerInstances"]):
                if layer["__type"] != "Entities":
                    parts += self._layer_parts(box, layer)
                for entity in layer.get("entityInstances") or ():
                    mark = self._mark(box, layer, entity)
                    if roles := [r for r, tag in ZONE_TAGS.items() if tag in mark.thing.types]:
                        zones.append(self._zone(roles[0], entity, mark))
                    else:
                        parts.append(mark)
        name = self.documents[0].source.name
        contents = parts, self.documents, self.properties, zones, self.layout.void
        return MapFile(
            name, self.shape, *contents, rooms=self.layout.rooms, notes=self.layout.notes
        )

    def _name(self, identifier: str | None) -> str | None:
        return identifier and self.renamed.get(identifier, identifier)

    def _fields(self, owner: Record) -> Record:
        values = ((f["__identifier"], f["__value"]) for f in owner.get("fieldInstances") or ())
        return {
            str(self._name(name)): value.get("entityIid") if isinstance(value, dict) else value
            for name, value in values
            if value is not None
        }

    def _corner(self, box: LevelBox, layer: Record) -> shapes.Point:
        x, y = (number(layer, f"__pxTotalOffset{k}", layer.get(f"pxOffset{k}", 0)) for k in "XY")
        return box.room.left + x / self.side, box.room.top + y / self.side

    def _layer(self, layer: Record, definition: Record) -> MapLayer:
        called = (spelled(layer["__identifier"]),)
        if layer["__type"] == "IntGrid":
            listed = enumerate(definition.get("intGridValues", ()), start=1)
            values = {value.get("value", n): value.get("identifier") for n, value in listed}
            return MapLayer(
                lambda code: Thing(called, names(self._name(values.get(code))), value=str(code)),
                lambda _: values,
            )
        tileset = self.tilesets.get(layer.get("__tilesetDefUid"), {})
        is_art = layer["__type"] == "AutoLayer" or ART_TAG in definition.get("uiFilterTags", ())

        def thing(code: int) -> Thing:
            tile = LdtkLayer.tile_of(code)
            tags = [t["enumValueId"] for t in tileset.get("enumTags", ()) if tile in t["tileIds"]]
            tags += [t["data"] for t in tileset.get("customData", ()) if tile == t["tileId"]]
            name = spelled(tileset.get("identifier", ""))
            return Thing(called, names(*tags), IS_NOTHING * is_art, name, tile)

        return MapLayer(thing, outlines=lambda code: Outlines(flips=_FLIPS[code % 4]))

    def _layer_parts(self, box: LevelBox, layer: Record) -> Iterator[LayerPart]:
        definition = self.definitions.get(layer.get("layerDefUid"), {})
        key = (layer["__identifier"], layer.get("__tilesetDefUid"))
        shared = self.layers.setdefault(key, self._layer(layer, definition))
        grid = LdtkLayer(layer)
        step, corner = grid.side / self.side, self._corner(box, layer)
        if layer["__type"] == "IntGrid":
            showing = [
                other
                for other in box.level["layerInstances"]
                if (its := self.definitions.get(other.get("layerDefUid"), {})) is definition
                or its.get("autoSourceLayerDefUid") == layer.get("layerDefUid")
                or (ART_TAG in its.get("uiFilterTags", ()) and its["identifier"] == "Terrain")
            ]
            store = partial(grid.store_value, showing)
            yield LayerPart.laid(shared, grid.values(), corner, self.shape, store, step)
            return
        for codes, tiles in grid.stacks():
            known = self.known.setdefault(shared, {})
            known |= {int(codes[cell]): tile for cell, tile in tiles.items()}
            store = partial(grid.store_tile, tiles, known)
            writable = store if layer["__type"] == "Tiles" else None
            yield LayerPart.laid(shared, codes, corner, self.shape, writable, step)

    def _mark(self, box: LevelBox, layer: Record, entity: Record) -> MapMarker:
        definition = self.entities.get(entity.get("defUid"), {})
        # Older versions keep the size and the pivot in the definition alone.
        known = definition | entity | dict(zip(("x", "y"), entity["px"], strict=True))
        known |= dict(zip(("pivotX", "pivotY"), entity.get("__pivot", ()), strict=False))
        width, height = (number(known, k, self.side) / self.side for k in ("width", "height"))
        left, top = self._corner(box, layer)
        x, y = left + number(known, "x") / self.side, top + number(known, "y") / self.side
        outline = shapes.rectangle(
            x - number(known, "pivotX", 0) * width,
            y - number(known, "pivotY", 0) * height,
            width,
            height,
        )
        tags = entity.get("__tags", definition.get("tags", ()))
        thing = Thing(
            (spelled(layer["__identifier"]),),
            names(self._name(entity["__identifier"]), *tags),
            pairs(self._fields(entity)),
            is_object=True,
        )

        def move(dx: float, dy: float) -> None:
            feet = (outline[2][1] + dy - 0.5, outline[0][0] + width / 2 + dx)
            goal = next((other for other in self.boxes if other.room.holds(*feet)), box)
            shift = (dx + box.room.left - goal.room.left, dy + box.room.top - goal.room.top)
            pixels = [round(n + d * self.side) for n, d in zip(entity["px"], shift, strict=True)]
            goal.receive(entity, layer, pixels, [document.data for document in self.documents])

        # A point is a cell of the entity's own layer, and says where its pivot goes.
        side = whole(layer, "__gridSize", least=1)
        home = [
            (number(known, k) - (number(known, f"pivot{k.upper()}", 0) > 0)) // side for k in "xy"
        ]
        own, points = self._fields(entity), {}
        for instance in entity.get("fieldInstances") or ():
            name, value = str(self._name(instance["__identifier"])), instance["__value"]
            if isinstance(value, dict):
                own[name] = Reference(key_of(link)) if (link := value.get("entityIid")) else value
            if instance.get("__type") in ("Point", "Array<Point>"):
                cells = filter(None, value if isinstance(value, list) else [value])
                steps = ((number(c, "cx") - home[0], number(c, "cy") - home[1]) for c in cells)
                points[name] = [(dx * side / self.side, dy * side / self.side) for dx, dy in steps]
        key = key_of(entity.get("iid"))
        return MapMarker(
            thing, outline, move, key=key, properties=own, room=box.room, points=points
        )

    def _zone(self, role: str, entity: Record, mark: MapMarker) -> ExportedRegion:
        fields = self._fields(entity)
        cells: tuple[Array, Array] = shapes.held(mark.outline, self.shape)
        if rows := fields.pop(ROWS, None):
            left, top = map(round, mark.outline[0])
            gaps = {
                (top + y, left + x) for y, r in enumerate(rows) for x, c in enumerate(r) if c != "#"
            }
            kept = np.array([cell not in gaps for cell in zip(*cells, strict=True)], bool)
            cells = cells[0][kept], cells[1][kept]
        return ExportedRegion(
            role, key_of(entity.get("iid")), str(fields.pop("region", "")), fields, cells
        )
