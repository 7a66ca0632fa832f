"""The sides of a gate, and the ways round it."""

from __future__ import annotations

from collections.abc import Sequence

from levelc.algorithms.grid import beside
from levelc.algorithms.logic import TRUE
from levelc.model.report import IMPOSSIBLE
from levelc.movement.search.progress import Restrictions
from levelc.movement.search.rulings import Ruling
from levelc.query.world import World

_ABOVE = 3  # The number of that face.


def sides_of(world: World, cells: Sequence[int]) -> list[tuple[int, int, int]]:
    """Each cell beside it, with its face, and the condition that it counts.

    Where a player would fall to from such a cell is on that side too.
    """
    around = {side for cell in cells for side in beside(cell, world.size, world.wrap)}
    sides = [(near, face, TRUE) for near, face in sorted(around) if near not in cells]
    graph = world.ways.in_all_states
    return sides + [
        (at, face, lands)
        for near, face, _ in sides
        for place, _, lands in (graph.landings(near) if may_fall_from(world, face) else ())
        if ((at := int(graph.cells[place])), face) not in around and at not in cells
    ]


def may_fall_from(world: World, face: int) -> bool:
    """A fall from the upper side would go through the gate."""
    return face != _ABOVE and not world.setting.top_down


def searches_round(world: World, gate: Sequence[int]) -> list[Restrictions]:
    """With every other door open, and in real play if that may allow more.

    There, a shut door may be a floor or a step, and paying for the gate may change the level.
    """
    barred, is_on_grid = frozenset(gate), world.setting.movement.is_on_grid
    searches = [] if is_on_grid else [Restrictions(barred, unlocked=True)]
    setting, doors = world.setting, world.terrain.doors
    has_others = any(barred.isdisjoint(door.cells) for door in doors)
    may_change = doors and (setting.movement.when or any(tile.when for tile in setting.tiles))
    if _has_place_on_a_door(world) if is_on_grid else has_others or may_change:
        searches.append(Restrictions(barred))
    return searches


def _has_place_on_a_door(world: World) -> bool:
    ways = world.ways
    conditions = {*ways.in_all_states.exists.tolist()} - {TRUE}
    return any(ways.ever((c,)) and not ways.gated.with_doors_open((c,)) for c in conditions)


def way_round(
    world: World, starts: Sequence[int], side: int, searches: Sequence[Restrictions]
) -> Ruling:
    """The best that any of some searches does in getting to a cell beside a gate."""
    best = Ruling(IMPOSSIBLE)
    for ruling in (world.rulings.of(starts, [side], False, each) for each in searches):
        if ruling.route:
            return ruling
        best = best if ruling.verdict == IMPOSSIBLE else ruling
    return best
