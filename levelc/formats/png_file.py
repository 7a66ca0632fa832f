"""PNG pictures. They carry no metadata, so a preview doesn't give away its seed."""

from __future__ import annotations

import io

from levelc.formats import Encoding
from levelc.level.model import Level
from levelc.pictures.picture import picture


def encode(level: Level, encoding: Encoding) -> bytes:
    buffer = io.BytesIO()
    picture(level, encoding.overlays, encoding.scale).save(buffer, "PNG", compress_level=4)
    return buffer.getvalue()
