"""PNG pictures. They carry no metadata, so a preview doesn't give away its seed."""

from __future__ import annotations

from levelc.export.formats import Encoding
from levelc.export.pictures.picture import as_png, picture
from levelc.model.level import Level


def encode(level: Level, encoding: Encoding) -> bytes:
    options = encoding.overlays, encoding.scale, encoding.tileset, encoding.view, encoding.storey
    return as_png(picture(level, *options, encoding.crop))
