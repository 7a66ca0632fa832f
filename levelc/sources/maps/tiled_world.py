"""Reading a Tiled world: several map files, each at a place."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.properties import Reference
from levelc.sources.maps.documents import Document, DocumentCache, beside, blaming, number
from levelc.sources.maps.map_file import CONNECTIONS, LEVELC, PARENT, MapFile, MapMarker
from levelc.sources.maps.rooms import Plot, Room, laid_out
from levelc.sources.maps.tiled import TiledReader, is_tiled_map
from levelc.sources.maps.tmx import Record

_MAPS = (".tmx", ".tmj", ".json", ".xml")


def is_world(data: Record) -> bool:
    return data.get("type") == "world" or "maps" in data or "patterns" in data


def _entries(world: Document) -> Iterator[tuple[str, float, float]]:
    """A pattern is tried on the names in the world's own folder, as in Tiled."""
    for entry in world.data.get("maps") or ():
        yield entry["fileName"], number(entry, "x", 0), number(entry, "y", 0)
    for pattern in world.data.get("patterns") or ():
        try:
            regexp = re.compile(pattern["regexp"])
            listed = sorted(os.listdir(world.path.parent))
        except re.error as error:
            raise ValueError(f"the pattern `{pattern['regexp']}` is wrong: {error.msg}") from None
        except OSError as error:
            message = f"can't list the folder of {world.source.name}: {error.strerror}"
            raise InputError(message) from None
        if regexp.groups != 2:
            raise ValueError(f"the pattern `{regexp.pattern}` should capture two numbers")
        for name in listed:
            if name.lower().endswith(_MAPS) and (found := regexp.search(name)):
                x, y = (
                    int(text) * number(pattern, f"multiplier{k}", 1)
                    + number(pattern, f"offset{k}", 0)
                    for text, k in zip(found.groups(), "XY", strict=True)
                )
                yield name, x, y


def _in_world(opened: MapFile, room: Room) -> MapFile:
    """Each file numbers its own objects, so their keys gain its name."""

    def keyed(mark: MapMarker) -> MapMarker:
        own = {
            name: Reference((room.name, value.key))
            if isinstance(value, Reference) and value.key
            else value
            for name, value in mark.properties.items()
        }
        key = None if mark.key is None else (room.name, mark.key)
        return replace(mark, key=key, properties=own, room=room)

    moved, zones = opened.shifted(room.left, room.top), []
    for zone in moved.zones:
        links = zone.properties.keys() & (("from", "to") if zone.role == CONNECTIONS else (PARENT,))
        own = {**zone.properties, **{k: (room.name, zone.properties[k]) for k in links}}
        zones.append(zone._replace(key=(room.name, zone.key), properties=own))
    parts = [keyed(part) if isinstance(part, MapMarker) else part for part in moved.parts]
    return replace(moved, parts=parts, zones=zones)


def read_world(world: Document, cache: DocumentCache) -> MapFile:
    name, entries = world.source.name, dict[Path, tuple[str, float, float]]()
    for entry in _entries(world):
        entries.setdefault(beside(world.path, entry[0]), entry)
    if not 0 < len(entries) <= limits.ROOMS:
        hint = f"list 1 to {limits.ROOMS} in `maps`, or give `patterns` that match files beside it"
        raise InputError(f"{name} has {len(entries):,} maps", hints=[hint])
    readers, plots = [], []
    for reference, x, y in entries.values():
        document = cache.follow(world, reference)
        if not is_tiled_map(document.data):
            raise InputError(f"{name} lists {document.source.name}, which is not a Tiled map")
        with blaming(document.source.name):
            readers.append(reader := TiledReader(document, cache))
        (across, down), (rows, columns) = reader.cell, reader.shape
        corner, size = (
            (x + reader.left * across, y + reader.top * down),
            (columns * across, rows * down),
        )
        plots.append(Plot(reference.replace("\\", "/"), reader.cell, corner, size, reader.cell))
    layout, maps = laid_out(plots), []
    for reader, room in zip(readers, layout.rooms, strict=True):
        with blaming(reader.document.source.name):
            maps.append(_in_world(reader.read(), room))
    exports = [opened for opened in maps if LEVELC in opened.properties]
    if any(opened.properties != exports[0].properties for opened in exports):
        layout.notes.append(f"the maps carry different rules, and those of {exports[0].name} count")
    return MapFile(
        name,
        layout.shape,
        [part for opened in maps for part in opened.parts],
        list(cache.documents.values()),
        exports[0].properties if exports else {},
        [zone for opened in maps for zone in opened.zones],
        layout.void,
        [path for opened in maps for path in opened.unread],
        rooms=layout.rooms,
        notes=layout.notes,
    )
