"""What an `import` line says of the things in a map."""

from __future__ import annotations

from typing import NamedTuple

from levelc.base.errors import Span
from levelc.model.selection import Selection

TESTS = ("layer", "tileset", "tile", "type", "property", "value", "char")
IGNORED = "nothing"


class Import(NamedTuple):
    """`target` is a tile, a trait or an entity, or None for things to leave out.

    A thing must pass every test, by matching any of that test's options.
    """

    span: Span
    target: Selection | None
    tests: dict[str, tuple[str | range, ...]]
