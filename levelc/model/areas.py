"""Checking areas, and cutting arrays to them."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.site import Area


def described(area: Area) -> str:
    return f"x {area.x0}..{area.x1}, z {area.z0}..{area.z1}"


def overlap(first: Area, second: Area) -> Area | None:
    both = Area(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:]))
    return both if min(both.size) > 0 else None


def within_limit(area: Area, what: str = "the area") -> Area:
    if max(area.size) > limits.AREA_SIDE:
        raise InputError(
            f"{what} covers {described(area)}, which is past the limit of "
            f"{limits.AREA_SIDE:,} blocks a side",
            hints=["choose a part of it with --area=X0,Z0,X1,Z1"],
        )
    return area


def slices(whole: Area, part: Area) -> tuple[slice, slice]:
    """Where a part lies in an array over the whole."""
    if overlap(whole, part) != part:
        raise ValueError(f"{part} is not within {whole}")
    x, z, (width, depth) = part.x0 - whole.x0, part.z0 - whole.z0, part.size
    return slice(x, x + width), slice(z, z + depth)


def window(values: Array, whole: Area, area: Area, outside: int) -> Array:
    """Of `values[x, z]`, which cover `whole`, those in an area that may reach beyond it."""

    found = np.full((*area.size, *values.shape[2:]), outside, values.dtype)
    if shared := overlap(whole, area):
        found[slices(area, shared)] = values[slices(whole, shared)]
    return found


def part_of(whole: Area, present: Array, area: Area | None, name: str) -> Area:
    """The area to use of a file that covers `whole`."""
    chosen = within_limit(area or whole, "the area" if area else name)
    if not window(present, whole, chosen, False).any():
        hints = [f"it covers {described(whole)}"] if area else []
        raise InputError(f"{name} has no terrain in {described(chosen)}", hints=hints)
    return overlap(whole, chosen) or whole
