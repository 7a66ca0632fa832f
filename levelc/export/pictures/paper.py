"""What sheets of several pictures share: their colours, text and thumbnails."""

from __future__ import annotations

import io

from PIL import Image, ImageDraw, ImageFont

PAPER, INK, FAINT, ACCENT = "#14121f", "#f0eef8", "#9a96b4", "#ffd75e"


def write(
    image: Image.Image,
    at: tuple[int, int],
    text: str,
    size: int,
    colour: str = INK,
    anchor: str = "la",
) -> None:
    ImageDraw.Draw(image).text(at, text, colour, ImageFont.load_default(size), anchor)


def thumbnail(png: bytes, width: int, height: int) -> Image.Image:
    with Image.open(io.BytesIO(png)) as image:
        image.thumbnail((width, height), Image.Resampling.BOX, None)
        return image.convert("RGB")
