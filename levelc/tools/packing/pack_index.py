"""Reading a pack's index."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from levelc.base import files, limits
from levelc.base.errors import InputError

INDEX_NAME, INDEX_VERSION = "index.json", "levelc_pack"


def levels_in(name: str) -> list[str] | None:
    """What to call each level of the pack with this folder or index. None if it isn't a pack."""
    path = Path(name)
    path = path / INDEX_NAME if os.path.isdir(path) else path
    if path.name.lower() != INDEX_NAME or not os.path.isfile(path):
        return None
    try:
        index = json.loads(files.read_source(path, most=limits.LEVEL_FILE_BYTES).text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(index, dict) or INDEX_VERSION not in index:
        return None
    with suppress(KeyError, TypeError):
        return [
            f"{path.parent / entry['file']}" + (f"#{entry['level']}" if "level" in entry else "")
            for entry in index["levels"]
        ]
    raise InputError(f"{path} doesn't list a `file` for each of its `levels`")
