"""Signs that a map is seen from above. No editor's format says so."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.selection import CLIMBABLE, GOAL, ONE_WAY, SOLID, SPAWN
from levelc.sources.maps.advice import quoted
from levelc.sources.maps.entity_cells import cover, feet_of
from levelc.sources.maps.map_file import MapFile, MapMarker, Thing
from levelc.sources.maps.vocabulary import GROUND, in_words, sense_of

NEARLY_ALL = 0.9
_SAYS_SO = r"top ?down|overhead|overworld"
_HINTS_AT_IT = r"\b(above|below|over) player|fringe|\brpg\b|carpet"
_SIDE_VIEW = r"platform|ladder|jump|\bsky|parallax|gravity|one ?way|side ?(view|scroll)"


def _cells_of(opened: MapFile, wanted: Callable[[Thing], bool]) -> Array:
    found = np.zeros(opened.shape, bool)
    for part in opened.parts:
        if not isinstance(part, MapMarker):
            codes = [code for code, thing in part.things.items() if wanted(thing)]
            found[part.window] |= np.isin(part.codes, codes)
        elif wanted(part.thing):
            found[cover(part, opened.shape, False)] = True
    return found


def _feet_of(opened: MapFile, wanted: Callable[[Thing], bool]) -> Array:
    found = _cells_of(opened, lambda thing: wanted(thing) and not thing.is_object)
    for part in opened.parts:
        if isinstance(part, MapMarker) and wanted(part.thing):
            x, y = feet_of(part, False)
            if 0 <= x < opened.shape[1] and 0 <= y - 0.6 < opened.shape[0]:  # It may be sunk a bit.
                found[int(y - 0.6), int(x)] = True
    return found


def _named(names: Iterable[str], pattern: str) -> str | None:
    return next((name for name in names if re.search(pattern, in_words(name))), None)


def sign_of_top_down(opened: MapFile, role: Callable[[Thing], str]) -> str | None:
    """The reason to think so. `role` is what a thing would be in a side view."""
    things = list(opened.counts())
    names = [name for t in things for name in (*t.layers, *t.types, t.tileset or "")]
    names.append(Path(opened.name).stem)

    def is_ground(thing: Thing) -> bool:
        return not thing.is_object and sense_of((*thing.types, *thing.layers)) == GROUND

    ground = _cells_of(opened, is_ground)
    rest = ~_cells_of(opened, lambda thing: role(thing) == SOLID and not is_ground(thing))
    rest &= True if opened.void is None else ~opened.void
    is_side_view = _named(names, _SIDE_VIEW) or {ONE_WAY, CLIMBABLE} & set(map(role, things))
    if ground.any() and rest.any() and ground[rest].mean() >= NEARLY_ALL and not is_side_view:
        return "its ground lies under everything"
    if name := _named(names, _SAYS_SO) or (not is_side_view and _named(names, _HINTS_AT_IT)):
        return f"it has the name {quoted(name)}"
    if is_side_view:
        return None
    spawns = _feet_of(opened, lambda thing: role(thing) == SPAWN)
    goals = _feet_of(opened, lambda thing: role(thing) == GOAL)
    if spawns.any() and ground[spawns].all():
        return "the player starts within its ground"
    solid = _cells_of(opened, lambda thing: role(thing) == SOLID)
    supported = np.zeros_like(solid)
    for drop in (1, 2):
        supported[:-drop] |= solid[drop:]
    if solid.any() and spawns.any() and goals.any() and not supported[spawns | goals].any():
        return "neither its start nor its goal has a floor"
    return None
