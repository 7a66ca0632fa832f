"""Numbered previews on one sheet, for picks and bans."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PIL import Image

from levelc.pictures.paper import ACCENT, PAPER, thumbnail, write
from levelc.pictures.picture import as_png

_CELL, _GAP, _CAPTION = (512, 512), 20, 40


def contact_sheet(entries: Sequence[tuple[int, str, bytes]]) -> bytes:
    """Each entry is a number, a caption and a PNG."""
    pictures = [thumbnail(png, *_CELL) for _, _, png in entries]
    columns = math.isqrt(len(entries) - 1) + 1
    width = max(360, *(picture.width for picture in pictures)) + _GAP
    height = max(picture.height for picture in pictures) + _CAPTION + _GAP
    sheet = Image.new(
        "RGB", (columns * width + _GAP, -(-len(entries) // columns) * height + _GAP), PAPER
    )
    for index, ((number, caption, _), picture) in enumerate(zip(entries, pictures, strict=True)):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        write(sheet, (left, top + 28), str(number), 30, ACCENT, "ls")
        write(sheet, (left + 14 + 18 * len(str(number)), top + 28), caption, 19, anchor="ls")
        sheet.paste(picture, (left, top + _CAPTION))
    return as_png(sheet)
