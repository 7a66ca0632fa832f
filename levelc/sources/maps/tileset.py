"""A user's Tiled tileset with its images, as a value that can be sent to any worker."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.base.files import read_source
from levelc.sources.maps.documents import DocumentCache, beside, blaming, read_anywhere, whole
from levelc.sources.maps.tmx import MOVED, Record, typed_property


class Tileset(NamedTuple):
    """`data` is in the shape of Tiled's JSON, and `images` go by what it calls them."""

    name: str
    path: Path
    side: int
    data: Record
    images: Mapping[str, bytes]

    @property
    def files(self) -> list[Path]:
        return [self.path, *(beside(self.path, image) for image in self.images)]


def tile_records(tileset: Record) -> dict[int, Record]:
    """What a tileset says of single tiles. Before Tiled 1.2, JSON kept that in two objects."""
    tiles = tileset.get("tiles", [])
    if isinstance(tiles, list) and "tileproperties" not in tileset:
        return {whole(tile, "id"): tile for tile in tiles}
    found = {int(key): {"id": int(key), **tile} for key, tile in (tiles or {}).items()}
    for key, properties in tileset.get("tileproperties", {}).items():
        found.setdefault(int(key), {"id": int(key)})["properties"] = properties
    return found


def class_of(record: Record) -> str:
    """Tiled 1.9 alone calls it `class`."""
    return str(record.get("type") or record.get("class") or "")


def load_tileset(name: str | os.PathLike[str]) -> Tileset:
    path = Path(name)
    if path.suffix.lower() not in (".tsx", ".tsj", ".json", ".xml"):
        raise InputError(f"{path} is not a Tiled tileset", hints=["give a .tsx, .tsj or .json"])
    data = DocumentCache(read_anywhere).open(path).data
    if data.get("type", "tileset") != "tileset" or "tilewidth" not in data:
        raise InputError(f"{path} is not a Tiled tileset")
    with blaming(str(path)):
        modernise(data)
        side, height = whole(data, "tilewidth", least=1), whole(data, "tileheight", least=1)
        if side != height or side > 1024:
            raise InputError(
                f"the tiles of {path} are {side}x{height}, and must be squares of up to 1,024"
            )
        owners = [data, *tile_records(data).values()]
        if any("image" not in owner and "image" in owner.get(MOVED, ()) for owner in owners):
            hint = "save the image as a file, and choose that in the tileset's properties"
            raise InputError(
                f"{path} has an image inside it, which engines can't read", hints=[hint]
            )
        images = {o["image"]: _bytes(beside(path, o["image"])) for o in owners if "image" in o}
    return Tileset(str(path), Path(os.path.abspath(path)), side, data, images)


def modernise(data: Record) -> None:
    """Bring tiles and properties to the one form that exports are written in."""
    data["tiles"] = list(tile_records(data).values())
    data.pop("tileproperties", None)
    old_types = data.pop("tilepropertytypes", {})
    for owner in (data, *data["tiles"]):
        types = owner.pop("propertytypes", None) or old_types.get(str(owner.get("id")), {})
        if isinstance(values := owner.get("properties"), dict):
            listed = (typed_property(*entry) for entry in values.items())
            owner["properties"] = [p | {"type": types.get(p["name"], p["type"])} for p in listed]
        if "transparentcolor" in owner:  # XML leaves the # out.
            owner["transparentcolor"] = "#" + owner["transparentcolor"].lstrip("#")


def _bytes(path: Path) -> bytes:
    image = read_source(path, f"the tileset's image {path}", limits.LEVEL_FILE_BYTES, binary=True)
    return image.text.encode("latin-1")
