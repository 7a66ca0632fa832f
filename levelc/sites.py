"""The options that name a site, checked. They load no numpy unless there is an area."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TypeAlias

from levelc.errors import InputError
from levelc.level.site import Area, Site

Corners: TypeAlias = Sequence[int] | str  # X0, Z0, X1, Z1 in the world.


def corners(given: Corners | None) -> Area | None:
    if given is None:
        return None
    from levelc.land.areas import area_from

    return area_from(given)


def absolute(path: str | os.PathLike[str] | None) -> str | None:
    """A level remembers its world, and the current folder may change before it is saved."""
    return None if path is None else os.fspath(path) and os.path.abspath(os.path.expanduser(path))


def site_of(world: str | None, area: Corners | None, gdmc: str | None) -> Site | None:
    if world is not None and gdmc is not None:
        raise InputError("give --world or --gdmc, not both")
    if world == "":
        raise InputError("the path of the world is empty")
    if world is None and gdmc is None:
        if area is not None:
            raise InputError("--area is a part of a world, so it goes with --world or --gdmc")
        return None
    return Site(world and os.path.expanduser(world), corners(area), gdmc)
