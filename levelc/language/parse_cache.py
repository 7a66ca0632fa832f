"""Parsing, unless the result is known. The trees of bundled files are kept on disk.

So a bundled grammar needs no parser, whose set-up takes as long as building a small level.
"""

from __future__ import annotations

import pickle
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from levelc.base import files, write_guard
from levelc.base.errors import InputError, Source
from levelc.base.version import VERSION
from levelc.language.tree import Declaration, Rule

# All the code that may shape a tree, as it was when this process loaded it.
_CODE = [
    files.stamp_of(path)
    for package in ("base", "algorithms", "language")
    for path in sorted((Path(__file__).parents[1] / package).glob("*.*"))
]


@lru_cache(maxsize=64)
def parse(source: Source) -> tuple[Declaration | Rule, ...]:
    return tuple(_parsed(source, source.text, "start"))


def parse_requirement_head(source: Source, header: str) -> list[Declaration]:
    """Parse the header of an .lp file. `header` is the file with all else blanked out."""
    return list(_parsed(source, header, "requirement_head"))


def _parsed(source: Source, text: str, start: str) -> Any:
    key, kept = (_CODE, source, text, start), None
    with suppress(Exception):  # A damaged pickle may raise anything.
        if source.path and files.is_bundled(source.path):
            folder = platformdirs.user_cache_path("levelc", appauthor=False)
            kept = folder / f"trees-{VERSION}" / f"{source.path.name}.pickle"
            with kept.open("rb") as file:
                if pickle.load(file) == key:
                    return pickle.load(file)
    from levelc.language.parser import parse_text

    items = parse_text(source, text, start)
    if kept:
        with suppress(InputError):
            write_guard.write([(kept, pickle.dumps(key) + pickle.dumps(items))], private=True)
    return items
