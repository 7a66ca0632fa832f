"""Numbered previews on one sheet, for picks and bans."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence

from PIL import Image

from levelc.export.pictures.paper import ACCENT, PAPER, thumbnail, write
from levelc.export.pictures.picture import as_png

Entry = tuple[int, str, bytes]  # A number, a caption and a PNG.
_CELL, _GAP, _CAPTION = (512, 512), 20, 40


def _uncaptioned(entries: Sequence[Entry]) -> tuple[Image.Image, list[tuple[int, int, int, int]]]:
    """The sheet, and the box for each caption."""
    pictures = [thumbnail(png, *_CELL) for _, _, png in entries]
    columns = math.isqrt(len(entries) - 1) + 1
    width = max(360, *(picture.width for picture in pictures)) + _GAP
    height = max(picture.height for picture in pictures) + _CAPTION + _GAP
    rows = math.ceil(len(entries) / columns)
    sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), PAPER)
    boxes = []
    for index, picture in enumerate(pictures):
        left, top = _GAP + index % columns * width, _GAP + index // columns * height
        sheet.paste(picture, (left, top + _CAPTION))
        boxes.append((left, top, left + width, top + _CAPTION))
    return sheet, boxes


def contact_sheet(entries: Sequence[Entry]) -> bytes:
    sheet, boxes = _uncaptioned(entries)
    for (number, caption, _), (left, top, _, _) in zip(entries, boxes, strict=True):
        write(sheet, (left, top + 28), str(number), 30, ACCENT, "ls")
        write(sheet, (left + 14 + 18 * len(str(number)), top + 28), caption, 19, anchor="ls")
    return as_png(sheet)


def same_but_for_captions(png: bytes, entries: Sequence[Entry]) -> bool:
    sheet, boxes = _uncaptioned(entries)
    with Image.open(io.BytesIO(png)) as image:
        stored = image.convert("RGB")
    for box in boxes:
        stored.paste(PAPER, box)
    return stored.size == sheet.size and stored.tobytes() == sheet.tobytes()
