"""A copy of the samples' Tiled tileset, with terrain sets that say how the samples use it."""

from __future__ import annotations

import copy
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.json_text import dumps
from levelc.base.write_guard import ATLAS
from levelc.compile.level_reader import LoadedMap
from levelc.export.pictures.autotiling import AROUND, height_of
from levelc.model.level import Tile
from levelc.model.selection import AIR
from levelc.sources.maps.documents import beside, rebase
from levelc.sources.maps.interpreter import Interpretation
from levelc.sources.maps.map_file import GID_BITS, LayerPart, MapFile, spelled
from levelc.sources.maps.meanings import Blank
from levelc.sources.maps.shapes import as_rows
from levelc.sources.maps.tiled import references
from levelc.sources.maps.tileset import modernise, tile_records
from levelc.sources.maps.tmx import MOVED, Record
from levelc.tools.learning.samples import Sample

_RARE = 6
Use = tuple[str, int, str, tuple[int, ...]]  # Tileset, id, levelc's tile, and where it is joined.


def _joined(grid: Array, tiles: Sequence[Tile], number: int) -> Array:
    """For each cell and each of the 8 places round it, whether this tile would have no edge."""
    heights = np.array([height_of(tile) for tile in tiles])
    same, (rows, columns) = (
        np.pad(heights[grid] >= heights[number], 1, constant_values=1),
        grid.shape,
    )
    around = [same[1 - dy : 1 - dy + rows, 1 + dx : 1 + dx + columns] for dx, dy in AROUND]
    for corner in range(1, 8, 2):
        around[corner] = around[corner] & around[corner - 1] & around[(corner + 1) % 8]
    return np.stack(around, axis=-1).astype(int)


def _uses(loaded: LoadedMap) -> Iterator[Use]:
    """Each cell is drawn by the topmost layer whose tile means what the cell holds."""
    level, opened, setting, imports = loaded
    grid, tiles = as_rows(level.grid)[-opened.shape[0] :], level.setting.tiles
    meanings = Interpretation(opened, setting, imports, whole=True, may_grow=True).meanings
    shown: dict[tuple[int, int], tuple[str, int]] = {}
    for part in (part for part in opened.parts if isinstance(part, LayerPart)):
        for code, thing in part.things.items():
            if thing.tileset is not None and thing.tile is not None and code <= GID_BITS:
                meant = meanings.of_code(part.layer, code)[0]
                meaning = AIR if isinstance(meant, Blank) else meant.name
                cells = np.add(np.argwhere(part.codes == code), (part.top, part.left))
                for row, column in cells.tolist():
                    if tiles[grid[row, column]].name == meaning:
                        shown[row, column] = thing.tileset, thing.tile
    joined = {number: _joined(grid, tiles, number) for number in np.unique(grid).tolist()}
    for at, (tileset, tile) in shown.items():
        yield tileset, tile, tiles[grid[at]].name, tuple(joined[grid[at]][at].tolist())


def _record(opened: MapFile, name: str) -> tuple[Record, Path] | None:
    for document in opened.documents:
        for record in (document.data, *document.data.get("tilesets", ())):
            if "tilewidth" in record and spelled(record.get("name", "")) == name:
                return record, document.path
    return None


def learnt_tileset(samples: Sequence[Sample], path: Path) -> bytes | None:
    """Of the tileset that draws the most cells. None if there is none with an image."""
    # Tilesets are told apart by their images, as two maps may give different ones the same name.
    uses, totals, records = Counter[Use](), Counter[str](), dict[str, tuple[Record, Path]]()
    for loaded in (sample.loaded for sample in samples if sample.loaded):
        own = Counter(_uses(loaded))
        for name in sorted({use[0] for use in own}):
            found = _record(loaded.opened, name)
            owners = (found[0], *tile_records(found[0]).values()) if found else ()
            if found and (images := [beside(found[1], o["image"]) for o in owners if "image" in o]):
                key = "|".join(map(os.path.abspath, images))
                records[key] = found
                uses.update({(key, *use[1:]): n for use, n in own.items() if use[0] == name})
                totals[key] += sum(n for use, n in own.items() if use[0] == name)
    # levelc's own exports each have an image of their own, which is the grammar's art already.
    if not totals or (name := totals.most_common()[0][0]).endswith(ATLAS):
        return None
    found = copy.deepcopy(records[name])
    (data, source), sets, counts = found, dict[str, dict[int, tuple[int, ...]]](), Counter[int]()
    commonest: dict[object, int] = {}
    for (tileset, tile, meaning, joined), count in uses.most_common():
        # A rare variant is likely to be part of some larger picture, and alone it would be noise.
        is_usual = _RARE * count >= commonest.setdefault((tileset, meaning, joined), count)
        if (
            tileset == name and is_usual
        ):  # Tiled gives a tile one pattern in a set, so the commonest is kept.
            sets.setdefault(meaning, {}).setdefault(tile, joined)
            counts[tile] += count
    modernise(data)
    tiles = tile_records(data)
    for tile, count in counts.items():
        tiles.setdefault(tile, {"id": tile})["probability"] = round(count / max(counts.values()), 4)
    data["wangsets"] = [
        {
            "name": meaning,
            "type": "mixed",
            "tile": -1,
            "colors": [{"name": meaning, "color": "#ff0000", "tile": -1, "probability": 1}],
            # A tile with no colour anywhere would be in no terrain.
            "wangtiles": [
                {"tileid": tile, "wangid": [*joined] if any(joined) else [0, 1] * 4}
                for tile, joined in sorted(own.items())
            ],
        }
        for meaning, own in sorted(sets.items())
    ] + [*data.get("wangsets", ())]
    data |= {"type": "tileset", "tiles": [tiles[tile] for tile in sorted(tiles)]}
    for record in (data, *data["tiles"]):
        record.pop(MOVED, None)
    data.pop("firstgid", None)
    rebase(references(data), source, path)
    return (dumps(data) + "\n").encode()


def missing_images(tileset: bytes, path: Path) -> list[str]:
    named = (record[key] for record, key in references(json.loads(tileset)) if key == "image")
    return [name for name in named if not beside(path, name).is_file()]
