"""Which levels of an LDtk project make up the map."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import grouped
from levelc.base.errors import InputError
from levelc.sources.maps.advice import NeedsLines
from levelc.sources.maps.documents import number
from levelc.sources.maps.map_file import lookup
from levelc.sources.maps.tmx import Record


def _touch(one: Record, other: Record) -> bool:
    """Along an edge: neither at a corner alone, nor overlapping."""
    shared = [
        min(number(level, at) + number(level, length) for level in (one, other))
        - max(number(level, at) for level in (one, other))
        for at, length in (("worldX", "pxWid"), ("worldY", "pxHei"))
    ]
    return one.get("worldDepth") == other.get("worldDepth") and min(shared) == 0 < max(shared)


def _groups(world: Record, levels: list[Record]) -> list[list[Record]]:
    laid_out = world.get("worldLayout") in ("Free", "GridVania")
    pairs = combinations(range(len(levels)), 2) if laid_out else ()
    touching = np.array([(a, b) for a, b in pairs if _touch(levels[a], levels[b])], np.intp)
    roots = components(len(levels), *touching.reshape(-1, 2).T)
    return [[levels[n] for n in group] for group in grouped(np.arange(len(levels)), roots)]


def chosen_levels(project: Record, name: str, choice: str | None) -> list[Record]:
    """`choice` is a level, levels joined by +, a world, or a world, a / and levels."""
    worlds: list[Record] = project.get("worlds") or [project]
    named = {str(world.get("identifier", "")): world for world in worlds}

    def picked(world: Record, text: str | None) -> list[Record]:
        own = {str(level["identifier"]): level for level in world["levels"]}
        if not text:
            return list(own.values())
        found = [lookup(part, own) for part in text.split("+")]
        return [level for level in own.values() if all(found) and any(level is f for f in found)]

    candidates = [(world, picked(world, choice)) for world in worlds]
    if choice and not any(levels for _, levels in candidates):
        world_name, _, rest = choice.partition("/")
        candidates = [(w, picked(w, rest)) for w in worlds if w is lookup(world_name, named)]
    groups = [group for world, levels in candidates for group in _groups(world, levels)]
    if len(groups) == 1:
        return groups[0]
    options = [
        (f"{world['identifier']}/" if len(worlds) > 1 else "")
        + "+".join(level["identifier"] for level in levels)
        for world in worlds
        for group in _groups(world, world["levels"])
        for levels in [group, *([level] for level in group if len(group) > 1)]
    ]
    if not options:
        raise InputError(f"{name} has no levels")
    raise NeedsLines(
        f"{name} has levels that don't touch, so they aren't one map"
        if groups
        else f"{name} has no level called `{choice}`",
        hints=["give one of these in its place:"],
        lines=[f'"{name}#{option}"' for option in options],
    )
