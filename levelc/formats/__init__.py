"""File formats. Each is a function from a level to bytes, imported when it is first used."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from levelc.errors import InputError, suggest_or_list

if TYPE_CHECKING:
    from levelc.level.model import Level

FORMATS = {"json": "json_file", "txt": "text_file", "png": "png_file"}
OVERLAYS = ("routes", "territory", "regions", "repairs", "violations")


class Encoding(NamedTuple):
    """A format, with the options of pictures. `scale` multiplies 16 pixels to a tile."""

    format: str
    overlays: tuple[str, ...] = ()
    scale: int | None = None

    def encode(self, level: Level) -> bytes:
        data: bytes = import_module(f"{__name__}.{FORMATS[self.format]}").encode(level, self)
        return data


def format_for(path: Path | None, name: str | None) -> str:
    """The format that is named, or else the one that the extension names."""
    chosen = (name or (path.suffix if path else "")).lower().lstrip(".")
    if chosen not in FORMATS:
        message = (
            f"unknown format `{chosen}`"
            if chosen
            else f"{path} has no extension to tell its format"
        )
        raise InputError(message, hints=suggest_or_list(chosen, FORMATS))
    return chosen
