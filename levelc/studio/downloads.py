"""A level in some format, as one file."""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from levelc.errors import InputError
from levelc.formats import FORMATS, Encoding, format_for
from levelc.formats.html_file import obstacle
from levelc.level.model import Level

OFFERED = [name for name in FORMATS if name != "world"]  # Which is a copy of a user's save.
_ENDINGS = {
    "heightmap": ".height.png",
    "raw": ".r16",
    "mario": ".mario.txt",
    "schem3": ".schem",
    "mcg": "",
    "asp": ".lp",
    "blueprint": ".blueprint.png",
    "graph": ".graph.dot",
    "chronicle": ".md",
}
_MEDIA_TYPES = {
    ".json": "application/json",
    ".txt": "text/plain",
    ".html": "text/html",
    ".png": "image/png",
    ".gif": "image/gif",
}


class File(NamedTuple):
    name: str
    media_type: str
    content: bytes


def offered(format: str) -> str:
    if not format.strip("."):
        raise InputError("the format has no name", hints=[f"choose from: {', '.join(OFFERED)}"])
    if (chosen := format_for(None, format)) not in OFFERED:
        raise InputError("the studio reads no saves, so it can't write one")
    return chosen


def suitable(level: Level) -> list[str]:
    """The formats for its kind of level. One may still object to something in it."""
    is_flat, is_minecraft = level.size[2] == 1, bool(level.setting.minecraft)
    conditions = {
        ("txt", "tmx", "tmj", "ldtk"): is_flat,
        ("html",): not obstacle(level),
        ("mario",): is_flat and not level.setting.top_down and not is_minecraft,
        ("heightmap", "raw", "glb"): not is_flat or level.heights is not None,
        ("schem", "schem3", "nbt", "mcg", "chronicle"): is_minecraft,
        ("dot",): bool(level.connections),
        ("graph",): bool(level.regions),
    }
    unsuited = [name for names, holds in conditions.items() if not holds for name in names]
    return [name for name in OFFERED if name not in unsuited]


def file_of(level: Level, format: str) -> File:
    """A format of several files comes as a zip."""
    recipe, format = level.recipe or {}, offered(format)
    # Bred levels share their seeds.
    tag = recipe["seed"] if "code" in recipe else level.words
    stem = re.sub(r"\W+", "-", f"{recipe.get('grammar', 'level')}-{tag}")[:100]
    encoding = Encoding(format, path=(name := stem + _ENDINGS.get(format, f".{format}")))
    contents = encoding.contents(level)
    if len(contents) == 1:
        return File(
            name, _MEDIA_TYPES.get(Path(name).suffix, "application/octet-stream"), *contents
        )
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in zip(encoding.paths, contents, strict=True):
            archive.writestr(str(path), content)
    return File(f"{stem}.{format}.zip", "application/zip", packed.getvalue())
