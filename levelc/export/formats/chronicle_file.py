"""The written books on a level's lecterns, as plain text."""

from __future__ import annotations

import numpy as np

from levelc.base.errors import InputError, printable
from levelc.export.formats import Output
from levelc.minecraft.items import bare
from levelc.model.block import parse
from levelc.model.level import Level


def chronicle_of(level: Level) -> str:
    """Empty if there is no such book. Copies of a book appear once."""
    tiles, books = level.setting.tiles, []
    lecterns = [n for n, tile in enumerate(tiles) if tile.name.startswith(("lectern[", "lectern{"))]
    for number in level.grid[np.isin(level.grid, lecterns)].tolist():
        try:
            for item in parse(tiles[number].name).held.get("items", ()):
                if bare(item["id"]) == "written_book":
                    author = f"\nby {item['author']}" if item.get("author") else ""
                    parts = [f"{item.get('title', '')}{author}", *item.get("pages", ())]
                    books.append("\n\n".join(filter(None, (str(part).strip() for part in parts))))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"the contents of `{tiles[number].name[:200]}` make no sense"
            ) from None
    lines = "\n\n* * *\n\n".join(dict.fromkeys(books)).expandtabs(4).splitlines()
    return "".join(f"{printable(line)}\n" for line in lines)


def encode(level: Level, output: Output) -> bytes:
    if not (text := chronicle_of(level)):
        raise InputError(
            "the level has no chronicle: no lectern in it holds a written book",
            hints=['place one with holding(lectern, book("Title", "Author", "A page"))'],
        )
    return text.encode()
