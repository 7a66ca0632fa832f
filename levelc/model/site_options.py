"""The options that name a site, checked. They load no numpy unless there is an area."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Sequence
from typing import TypeAlias

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.site import Area, Site

Corners: TypeAlias = Sequence[int] | str  # X0, Z0, X1, Z1 in the world.
Chunk: TypeAlias = Sequence[int] | str  # X, Z, counted in chunks.


def corners(given: Corners | None) -> Area | None:
    if given is None:
        return None
    from levelc.model.areas import area_from

    return area_from(given)


def absolute(path: str | os.PathLike[str] | None) -> str | None:
    """A level remembers its world, and the current folder may change before it is saved."""
    return None if path is None else os.fspath(path) and os.path.abspath(os.path.expanduser(path))


def area_of_chunk(chunk: Chunk) -> Area:
    try:
        if isinstance(chunk, str):
            x, z = map(int, re.split(r"\s*,\s*|\s+", chunk.strip().replace("\N{MINUS SIGN}", "-")))
        else:
            x, z = map(operator.index, chunk)
    except (ValueError, TypeError):
        hint = "give two whole numbers, X,Z, such as -3,12"
        raise InputError(f"`{str(chunk)[:80]}` is not a chunk", hints=[hint]) from None
    side = limits.CHUNK
    return Area(x * side, z * side, (x + 1) * side - 1, (z + 1) * side - 1)


def site_of(
    world: str | None, area: Corners | None, gdmc: str | None, chunk: Chunk | None = None
) -> Site | None:
    if chunk is not None:
        if area is not None:
            raise InputError("give --area or --chunk, not both")
        area = area_of_chunk(chunk)
    if world is not None and gdmc is not None:
        raise InputError("give --world or --gdmc, not both")
    if world == "":
        raise InputError("the path of the world is empty")
    if world is None and gdmc is None and area is None:
        return None
    return Site(world and os.path.expanduser(world), corners(area), gdmc)
