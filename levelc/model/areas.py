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


def window(values: Array, whole: Area, area: Area, outside: int) -> Array:
    """Of `values[x, z]`, which cover `whole`, those in an area that may reach beyond it."""

    def cut(of: Area, part: Area) -> tuple[slice, slice]:
        return (
            slice(part.x0 - of.x0, part.x1 - of.x0 + 1),
            slice(part.z0 - of.z0, part.z1 - of.z0 + 1),
        )

    found = np.full((*area.size, *values.shape[2:]), outside, values.dtype)
    if shared := overlap(whole, area):
        found[cut(area, shared)] = values[cut(whole, shared)]
    return found


def part_of(whole: Area, present: Array, area: Area | None, name: str) -> Area:
    """The area to use of a file that covers `whole`."""
    chosen = within_limit(area or whole, "the area" if area else name)
    if not window(present, whole, chosen, False).any():
        hints = [f"it covers {described(whole)}"] if area else []
        raise InputError(f"{name} has no terrain in {described(chosen)}", hints=hints)
    return overlap(whole, chosen) or whole
