"""The options that name a site, checked. They load no numpy."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.site import Area, Site

Corners: TypeAlias = Sequence[int] | str  # X0, Z0, X1, Z1 in the world.
Chunk: TypeAlias = Sequence[int] | str  # X, Z, counted in chunks.

WORLD_EDGE = 30_000_000


def _whole_numbers(given: str | Sequence[int], count: int, what: str, hint: str) -> list[int]:
    with suppress(ValueError, TypeError):
        if isinstance(given, str):
            words = re.split(r"\s*,\s*|\s+", given.strip().replace("\N{MINUS SIGN}", "-"))
            numbers = list(map(int, words))
        else:
            numbers = list(map(operator.index, islice(given, count + 1)))
        if len(numbers) == count:
            return numbers
    raise InputError(f"`{str(given)[:80]}` is not {what}", hints=[hint])


def area_from(given: Corners) -> Area:
    """Two opposite corners, in either order."""
    hint = "give four whole numbers, X0,Z0,X1,Z1, such as -128,-128,127,127"
    x0, z0, x1, z1 = _whole_numbers(given, 4, "an area", hint)
    if max(map(abs, (x0, z0, x1, z1))) > WORLD_EDGE:
        raise InputError(f"the area lies past the world's edge, which is at {WORLD_EDGE:,}")
    return Area(min(x0, x1), min(z0, z1), max(x0, x1), max(z0, z1))


def corners(given: Corners | None) -> Area | None:
    return None if given is None else area_from(given)


def absolute(path: str | os.PathLike[str] | None) -> str | None:
    """A level remembers its world, and the current folder may change before it is saved."""
    return None if path is None else os.fspath(path) and os.path.abspath(os.path.expanduser(path))


def area_of_chunk(chunk: Chunk) -> Area:
    x, z = _whole_numbers(chunk, 2, "a chunk", "give two whole numbers, X,Z, such as -3,12")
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
