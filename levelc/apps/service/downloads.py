"""A level in some format, as one file."""

from __future__ import annotations

import io
import re
import zipfile
from typing import TYPE_CHECKING, NamedTuple

from levelc.base.errors import InputError
from levelc.export.formats import FORMATS, Output, format_for

if TYPE_CHECKING:
    from levelc.model.level import Level

OFFERED = [name for name in FORMATS if name != "world"]  # Which is a copy of a user's save.
_LONGEST_PART = 100  # Of a file's name.


class File(NamedTuple):
    name: str
    media_type: str
    content: bytes
    note: str = ""  # What the command would say on writing it.
    parts: tuple[tuple[str, bytes], ...] = ()  # If it is a zip, the files inside.


def offered(format: str) -> str:
    if not format.strip("."):
        raise InputError("the format has no name", hints=[f"choose from: {', '.join(OFFERED)}"])
    if (chosen := format_for(None, format)) not in OFFERED:
        raise InputError("the service reads no saves, so it can't write one")
    return chosen


def _stem(level: Level) -> str:
    """Named as the command would name it. Bred levels share their seeds, so they go by words."""
    recipe = level.recipe or {}
    grammar = re.sub(r"\W+", "-", recipe.get("grammar", "level"))[:_LONGEST_PART]
    if "code" in recipe:
        seed = Output("json", path="{seed}").for_seed(recipe["seed"]).path
        if seed and len(seed.encode()) <= _LONGEST_PART:
            return f"{grammar}-{seed}"
    return f"{grammar}-{level.words.replace(' ', '-')}"


def file_of(level: Level, format: str) -> File:
    """A format of several files comes as a zip. One that doesn't suit the level raises why."""
    stem, format = _stem(level), offered(format)
    output = Output(format, path=(name := stem + FORMATS[format].endings[0]))
    contents, note = output.contents(level), output.note(level) or ""
    if len(contents) == 1:
        return File(name, FORMATS[format].media_type, contents[0], note)
    parts = tuple(zip(map(str, output.paths), contents, strict=True))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in parts:
            archive.writestr(path, content)
    return File(f"{stem}.{format}.zip", "application/zip", packed.getvalue(), note, parts)
