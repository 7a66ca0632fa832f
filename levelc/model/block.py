"""A block state, spelt as the game spells it. A tile of a Minecraft level has that as its name."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from levelc.base.errors import InputError

_SPELLING = re.compile(r"([a-z0-9_.-]+:)?([a-z0-9_./-]+)(?:\[([^\]]*)\])?(\{.*\})?", re.DOTALL)


class Block(NamedTuple):
    """`id` has a namespace only if that isn't minecraft.

    `contents` is a JSON object, or empty. It may have `items`, each with an `id`, a `count` and,
    for a written book, a `title`, an `author` and `pages`; and `lines`, for a sign.
    A `tint` is its colour in pictures.
    """

    id: str
    properties: tuple[tuple[str, str], ...] = ()
    contents: str = ""

    def __str__(self) -> str:
        states = ",".join(f"{key}={value}" for key, value in self.properties)
        return self.id + f"[{states}]" * bool(states) + self.contents

    def get(self, key: str, default: str = "") -> str:
        return dict(self.properties).get(key, default)

    def is_like(self, wanted: Block) -> bool:
        """Whether it is that block, in the states that that one names."""
        return self.id == wanted.id and set(wanted.properties) <= set(self.properties)

    def having(self, **properties: str) -> Block:
        return self._replace(
            properties=tuple(sorted({**dict(self.properties), **properties}.items()))
        )

    @property
    def held(self) -> dict[str, Any]:
        return dict(json.loads(self.contents or "{}"))

    @property
    def tint(self) -> str:
        """As rrggbb, or empty."""
        found = re.search(r'[{ ]"tint": "#([0-9a-f]{6})"', self.contents)
        return found[1] if found else ""

    def holding(self, **contents: Any) -> Block:
        text = json.dumps(self.held | contents, ensure_ascii=False, sort_keys=True)
        return self._replace(contents=text)


@lru_cache(maxsize=16384)
def parse(text: str) -> Block:
    found = _SPELLING.fullmatch(text)
    listed = (found and found[3]) or ""
    pairs = [part.partition("=") for part in listed.split(",") if part.strip()]
    if not found or not all(key.strip() and value.strip() for key, _, value in pairs):
        raise InputError(f"`{text}` is not a block", hints=["for example: oak_stairs[half=top]"])
    namespace = "" if found[1] in (None, "minecraft:") else found[1]
    states = {key.strip(): value.strip() for key, _, value in pairs}
    return Block(namespace + found[2], contents=found[4] or "").having(**states)
