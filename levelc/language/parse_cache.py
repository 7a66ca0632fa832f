"""Parsing, unless the result is known. The trees of bundled files are kept on disk.

So a bundled grammar needs no parser, whose set-up takes as long as building a small level.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from levelc.base import disk_cache, files
from levelc.base.errors import Source
from levelc.language.tree import Declaration, Rule

_CODE = disk_cache.code_stamps("base", "algorithms", "language")  # All that may shape a tree.


@lru_cache(maxsize=64)
def parse(source: Source) -> tuple[Declaration | Rule, ...]:
    return tuple(_parsed(source, source.text, "start"))


def parse_requirement_head(source: Source, header: str) -> list[Declaration]:
    """Parse the header of an .lp file. `header` is the file with all else blanked out."""
    return list(_parsed(source, header, "requirement_head"))


def _parsed(source: Source, text: str, start: str) -> Any:
    def tree() -> Any:
        from levelc.language.parser import parse_text

        return parse_text(source, text, start)

    if source.path and files.is_bundled(source.path):
        return disk_cache.kept("trees", source.path.name, (_CODE, source, text, start), tree)
    return tree()
