"""Reading an image, for heightmaps, sketches and samples. Arrays are indexed [column, row]."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from levelc.algorithms.grid import Array
from levelc.base import files
from levelc.base.errors import InputError


class Pixels(NamedTuple):
    """`grey` is in the file's own units, up to `white`. `colours` has 8-bit RGBA, if it is 255."""

    grey: Array
    opaque: Array
    white: int
    colours: Array | None = None

    @property
    def rgba(self) -> Array:
        if self.colours is not None:
            return self.colours
        grey = (self.grey.clip(0) >> 8).astype(np.uint8)
        return np.stack([grey, grey, grey, self.opaque * np.uint8(255)], axis=2)


def read_pixels(file: Path | IO[bytes], name: str, most: int, upright: bool = False) -> Pixels:
    """One of over `most` pixels is refused unread. `upright` turns a photo as viewers do."""
    if isinstance(file, Path):
        files.note_inputs(file)
    too_large = InputError(f"{name} is past the limit of {most:,} pixels")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=["PNG", "TIFF", "PPM", "BMP", "JPEG"]) as image,
        ):
            if image.width * image.height > most:
                raise too_large
            if image.mode == "F":
                raise InputError(f"{name} holds fractions", hints=["save it with 8 or 16 bits"])
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                values = np.asarray(image).astype(np.int32).T
                if values.min() < -(2**15) or values.max() >= 2**16:
                    raise InputError(f"{name} has more than 16 bits to a pixel")
                return Pixels(values, values != image.info.get("transparency", 2**16), 2**16 - 1)
            coloured = image.convert("RGBA")
            grey, alpha = np.asarray(coloured.convert("LA")).T
            colours = np.asarray(coloured).swapaxes(0, 1)
            return Pixels(grey.astype(np.int32), alpha > 0, 255, colours)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise InputError(f"{name} is damaged, or is not an image") from None
