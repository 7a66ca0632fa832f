"""What a user's tileset offers: terrains, the tiles of each, and their pixels."""

from __future__ import annotations

import io
import math
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor

from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.sources.maps.documents import number, whole
from levelc.sources.maps.map_file import FLIP_DIAGONAL, FLIP_X, FLIP_Y, GID_BITS
from levelc.sources.maps.tileset import Tileset, class_of, tile_records
from levelc.sources.maps.tmx import Record

# Places round a tile count clockwise from the top: even for edges, odd for corners.
_PLACES = {"corner": range(1, 8, 2), "edge": range(0, 8, 2), "mixed": range(8)}
_MIRRORS = ((FLIP_DIAGONAL, 6), (FLIP_X, 8), (FLIP_Y, 4))  # Each takes place p to n - p.
_TURNS = (0, FLIP_DIAGONAL | FLIP_X, FLIP_X | FLIP_Y, FLIP_DIAGONAL | FLIP_Y)


class TerrainTile(NamedTuple):
    """A tile, perhaps flipped, and the colour at each place round it."""

    gid: int
    colours: tuple[int, ...]
    probability: float


class TilesetTerrain(NamedTuple):
    """A colour of a Wang set, or a class of tiles, which has no places and a set of its own."""

    name: str
    wang_set: int
    colour: int
    places: range
    pieces: list[TerrainTile]


def terrains_of(data: Record) -> list[TilesetTerrain]:
    tiles, found = tile_records(data), []
    for index, wang_set in enumerate(data.get("wangsets", ())):
        colours = wang_set.get("colors", ())  # Before Tiled 1.5 they were kept otherwise.
        pieces = list(_pieces(wang_set, tiles, _flips(data))) if colours else []
        places = _PLACES[wang_set.get("type", "mixed")]
        for colour, record in enumerate(colours, start=1):
            # Tiled leaves a colour unnamed at first, and people often name only the set.
            name = str(record.get("name") or wang_set.get("name", ""))
            if own := [piece for piece in pieces if colour in piece.colours]:
                found.append(TilesetTerrain(name, index, colour, places, own))
    classes: dict[str, list[TerrainTile]] = {}
    for tile_id, tile in tiles.items():
        if name := class_of(tile):
            piece = TerrainTile(tile_id + 1, (), number(tile, "probability", 1))
            classes.setdefault(name, []).append(piece)
    return found + [
        TilesetTerrain(name, -index, 1, range(0), pieces)
        for index, (name, pieces) in enumerate(classes.items(), start=1)
    ]


def terrain_of_ids(text: str, tileset: Tileset) -> TilesetTerrain | None:
    """The tiles that a text such as `4, 12..15` lists, by their ids in Tiled, if it is a list."""
    pattern = r"\s*([0-9]{1,9})\s*(?:\.\.\s*([0-9]{1,9})\s*)?"
    parts = [re.fullmatch(pattern, part) for part in text.split(",")]
    if not all(parts):
        return None
    tiles, pieces = tile_records(tileset.data), []
    known = range(Sprites(tileset).sheet()["tilecount"]) if "image" in tileset.data else tiles
    for part in filter(None, parts):
        first, last = sorted((int(part[1]), int(part[2] or part[1])))
        for tile_id in range(first, last + 1):
            if tile_id not in known:
                hints = [f"its ids go from {min(known)} to {max(known)}"] if known else []
                raise InputError(f"{tileset.name} has no tile with the id {tile_id}", hints=hints)
            probability = number(tiles.get(tile_id, {}), "probability", 1)
            pieces.append(TerrainTile(tile_id + 1, (), probability))
    # Like a class, it joins no other terrain.
    return TilesetTerrain(text, -len(tiles) - pieces[0].gid, 1, range(0), pieces)


def _flips(data: Record) -> list[int]:
    allowed = data.get("transformations", {})
    across, down = FLIP_X * bool(allowed.get("hflip")), FLIP_Y * bool(allowed.get("vflip"))
    turns = _TURNS if allowed.get("rotate") else (0,)
    return sorted({turn ^ flip for turn in turns for flip in (0, across, down, across | down)})


def _pieces(wang_set: Record, tiles: dict[int, Record], flips: list[int]) -> Iterator[TerrainTile]:
    odds = [1.0, *(number(colour, "probability", 1) for colour in wang_set["colors"])]
    for record in wang_set.get("wangtiles", ()):
        tile_id, around = whole(record, "tileid"), tuple(record["wangid"])
        if len(around) != 8 or not all(colour in range(len(odds)) for colour in around):
            raise ValueError(f"tile {tile_id} has the Wang colours {list(around)}")
        probability = number(tiles.get(tile_id, {}), "probability", 1)
        probability *= math.prod(odds[colour] for colour in around)
        for flip in flips:
            colours = around
            for bit, pivot in _MIRRORS:
                if flip & bit:
                    colours = tuple(colours[(pivot - place) % 8] for place in range(8))
            yield TerrainTile(tile_id + 1 | flip, colours, probability)


class Sprites:
    """Cuts tiles out of a tileset's images."""

    def __init__(self, tileset: Tileset) -> None:
        self._tileset, self._tiles = tileset, tile_records(tileset.data)
        self._images: dict[str, Array] = {}

    def image(self, owner: Record) -> Array:
        name = owner["image"]
        if name not in self._images:
            try:
                with warnings.catch_warnings(action="ignore"):
                    image = Image.open(io.BytesIO(self._tileset.images[name]))
                if image.width * image.height > limits.PICTURE_PIXELS:
                    raise InputError(f"{name} has more than {limits.PICTURE_PIXELS:,} pixels")
                pixels = np.array(image.convert("RGBA"))
            except (OSError, SyntaxError, Image.DecompressionBombError):
                raise InputError(f"{name} is not an image that can be read") from None
            if "transparentcolor" in owner:
                key = ImageColor.getrgb(owner["transparentcolor"])[:3]
                pixels[(pixels[..., :3] == key).all(axis=-1)] = 0
            self._images[name] = pixels
        return self._images[name]

    def sheet(self) -> Record:
        """The figures of the one image, as it is now. Tiled also goes by the image itself."""
        data, side = self._tileset.data, self._tileset.side
        height, width, _ = self.image(data).shape
        margin, spacing = whole(data, "margin", 0), whole(data, "spacing", 0)
        columns, rows = (
            max(0, (n - margin + spacing) // (side + spacing)) for n in (width, height)
        )
        return {
            "imagewidth": width,
            "imageheight": height,
            "margin": margin,
            "spacing": spacing,
            "columns": columns,
            "tilecount": columns * rows,
        }

    def cut(self, gid: int) -> Array:
        tile_id, data, side = (gid & GID_BITS) - 1, self._tileset.data, self._tileset.side
        if frames := self._tiles.get(tile_id, {}).get("animation"):
            tile_id = whole(frames[0], "tileid")
        if "image" in data:
            sheet = self.sheet()
            if tile_id >= sheet["tilecount"]:
                raise ValueError(f"tile {tile_id} lies outside {data['image']}")
            top, left = (
                sheet["margin"] + n * (side + sheet["spacing"])
                for n in divmod(tile_id, sheet["columns"])
            )
            pixels = self.image(data)[top : top + side, left : left + side]
        else:
            tile = self._tiles[tile_id]
            pixels = self.image(tile)[whole(tile, "y", 0) :, whole(tile, "x", 0) :]
            pixels = pixels[: tile.get("height"), : tile.get("width")]
            if pixels.shape[:2] != (side, side):
                raise InputError(
                    f"{tile['image']} is not {side}x{side}, as the tileset's cells are"
                )
        pixels = pixels.transpose(1, 0, 2) if gid & FLIP_DIAGONAL else pixels
        return pixels[:: -1 if gid & FLIP_Y else 1, :: -1 if gid & FLIP_X else 1]
