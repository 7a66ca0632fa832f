"""What a starting place is worth besides its travel times: how exposed it is, and how high."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, coordinates
from levelc.algorithms.line_of_sight import sight_the_short_way
from levelc.model.selection import GROUND
from levelc.model.terrain import Terrain
from levelc.query.world import World

# The search for places asks about the same cells many times.
_EXPOSURES: WeakKeyDictionary[Terrain, dict[int, int]] = WeakKeyDictionary()
_LINES_AT_ONCE = 1 << 17


def exposures(world: World, spawns: Sequence[int]) -> Array:
    """The thousandths of the ground that are in sight of where each player lands."""
    known = _EXPOSURES.setdefault(world.terrain, {})
    if new := [cell for cell in dict.fromkeys(spawns) if cell not in known]:
        ground, opaque = world.members(GROUND).cells, world.opaque
        step = max(1, _LINES_AT_ONCE // max(1, len(ground)))
        for some in (new[start : start + step] for start in range(0, len(new), step)):
            seen = sight_the_short_way(opaque, world.wrap, _landings(world, some), ground)
            shares = seen.sum(axis=1) * ONE // max(1, len(ground))
            known.update(zip(some, shares.tolist(), strict=True))
    return np.array([known[cell] for cell in spawns], np.int64)


def altitudes(world: World, spawns: Sequence[int]) -> Array | None:
    """The y at which each player lands. None if no place is higher up than another."""
    if world.setting.top_down or world.wrap[1]:
        return None
    return coordinates(_landings(world, spawns), world.size)[:, 1]


def _landings(world: World, spawns: Sequence[int]) -> Array:
    """One that has nowhere to land stays where it is."""
    graph, cells = world.ways.graph, np.array(spawns, np.intp)
    for index in np.flatnonzero(graph.place_at[cells] < 0).tolist():
        if (place := world.ways.travel.start(spawns[index])[0]) >= 0:
            cells[index] = graph.cells[place]
    return cells
