"""PNG pictures. They carry no metadata, so a preview doesn't give away its seed."""

from __future__ import annotations

from levelc.export.formats import Output
from levelc.export.pictures.picture import as_png, picture
from levelc.model.level import Level


def encode(level: Level, output: Output) -> bytes:
    options = output.overlays, output.scale, output.tileset, output.view, output.storey
    return as_png(picture(level, *options, output.crop))
