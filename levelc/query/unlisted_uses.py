"""Where a runner may open a door or use an entity, although no move does.

That may be in mid-air, or sooner than careful play can. Nothing says where it leaves the player.
"""

from __future__ import annotations

from typing import NamedTuple

from levelc.algorithms.grid import beside
from levelc.algorithms.logic import TRUE
from levelc.model.gated_terrain import Inventory
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import SPAWNS
from levelc.movement.search.progress import Restrictions
from levelc.movement.uses import Usable, uses
from levelc.query.world import World


class UnlistedUse(NamedTuple):
    """From one of the `cells`, with any inventory but those in `not_with`."""

    thing: Usable
    cells: list[int]
    not_with: set[Inventory]


def unlisted_uses(world: World) -> list[UnlistedUse]:
    """There are none until the level is decided."""
    if not (world.things and world.setting.movement.side_view) or world.terrain.overlays:
        return []
    if any(there != TRUE for _, _, there, _ in world.entities) or not world.cells(SPAWNS):
        return []
    graph, gated, starts = world.ways.in_all_states, world.ways.gated, world.cells(SPAWNS)
    travel = world.ways.state_travel(world.entities)
    there = {situation for start in starts for situation in travel.situations(start)}
    found = []
    for thing in world.things:
        cells = list(thing.cells)
        if thing.is_door:
            sides = {near for cell in cells for near, _ in beside(cell, world.size, world.wrap)}
            cells = sorted(sides.difference(cells))
        listed = {(int(graph.cells[use.source]), use.needs) for use in uses(graph, [thing])}
        not_with = set()
        for held in {held for _, held in there}:
            if held.used & thing.bit or gated.after(thing.effect)[held.values] is None:
                continue
            is_listed = any((c, held) in there and gated.holds(needs, held) for c, needs in listed)
            if is_listed or not _may_touch(world, cells, held.used | thing.bit):
                not_with.add(held)
        found.append(UnlistedUse(thing, cells, not_with))
    return found


def _may_touch(world: World, cells: list[int], used: int) -> bool:
    """By any inputs, using up only the things with those bits."""
    unused = frozenset(c for thing in world.things if thing.bit & ~used for c in thing.cells)
    ruling = world.rulings.of(world.cells(SPAWNS), cells, False, Restrictions(spared=unused))
    return ruling.verdict != IMPOSSIBLE
