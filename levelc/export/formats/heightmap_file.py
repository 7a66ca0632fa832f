"""Heightmaps of 16 bits, as PNG or as RAW. The north row comes first."""

from __future__ import annotations

import io
from fractions import Fraction

import numpy as np
from PIL import Image, PngImagePlugin

from levelc.algorithms.fixed_point import ONE
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.language.values import show
from levelc.model.level import Level
from levelc.model.surface import height_range, surface_of

_WHITE = 65535


def _cells(thousandths: int) -> str:
    return show(Fraction(thousandths, ONE))


def account(level: Level) -> str:
    """What an engine asks for when it imports the file."""
    (width, length), (low, high) = level.geometry.plan_size, height_range(level)
    size = f"{width}x{length}"
    return f"{size}, north row first; 0 to {_WHITE} are heights {_cells(low)} to {_cells(high)}"


def encode(level: Level, output: Output) -> bytes:
    heights, (low, high) = surface_of(level).heights.astype(np.int64), height_range(level)
    if (least := int(heights.min())) < low or int(heights.max()) > high:
        raise InputError(
            f"the heights run from {_cells(least)} to {_cells(int(heights.max()))}, "
            f"past the look's {_cells(low)}..{_cells(high)}",
            hints=["widen `heights` in the `look`, or leave it out"],
        )
    greys = (((heights - low) * _WHITE + (high - low) // 2) // (high - low)).astype("<u2", "C")
    if output.format == "raw":
        return greys.tobytes()
    texts, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    texts.add_text("Description", account(level))
    texts.add_text("Lowest", _cells(low))
    texts.add_text("Highest", _cells(high))
    Image.fromarray(greys).save(buffer, "PNG", pnginfo=texts, compress_level=4)
    return buffer.getvalue()
