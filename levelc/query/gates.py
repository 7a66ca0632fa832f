"""The sides of a gate, what it guards, and the ways round it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from levelc.algorithms.graphs import reachable_from, sinks
from levelc.algorithms.grid import beside
from levelc.algorithms.logic import TRUE
from levelc.model.devices import LINK
from levelc.model.report import IMPOSSIBLE, TIGHT
from levelc.model.selection import ENTITIES
from levelc.movement.search.progress import Restrictions
from levelc.movement.search.rulings import Ruling
from levelc.query.world import World

BELOW, ABOVE = 2, 3  # The numbers of those faces.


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
    return face != ABOVE and not world.setting.top_down


def is_underneath(world: World, face: int) -> bool:
    """Whether a player who opens a gate from above falls to that side."""
    return face == BELOW and not world.setting.top_down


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


def _prizes_behind(world: World, starts: Sequence[int], gate: Sequence[int]) -> list[int] | None:
    """The entities and dead ends that the listed moves get to only through a gate.

    None if there is nothing new beyond it, not even a passage.
    """
    graph, gated = world.ways.in_all_states, world.ways.gated
    conditions = graph.conditions(np.arange(len(graph.source)))
    rows, kinds = np.unique(conditions, axis=0, return_inverse=True)
    usable = np.array([gated.with_doors_open(row) == TRUE for row in rows.tolist()], bool)
    clear = (usable := usable[kinds.ravel()]).copy()
    for cell in gate:
        clear[graph.entering(cell)] = False
    landings = (landing for cell in starts for landing in graph.landings(cell))
    firsts = [place for place, _, lands in landings if gated.holds((lands,), gated.start)]
    round_it = world.ways.exits_by(clear).__getitem__
    without, searches = reachable_from(firsts, round_it), searches_round(world, gate)
    under, is_stood_on = set[int](), False
    for near, face, counts in sides_of(world, gate):
        place = int(graph.place_at[near])
        is_met = place in without or bool(way_round(world, starts, near, searches).route)
        is_stood_on |= is_met and face == ABOVE
        if place >= 0 and gated.with_doors_open((int(graph.exists[place]), counts)):
            without |= reachable_from([place] * is_met, round_it)
            under |= {place} if is_underneath(world, face) else set()
    entered = without | under if is_stood_on else without
    behind = reachable_from(entered, world.ways.exits_by(usable).__getitem__)
    if not (behind := behind - without - {*graph.place_at[list(gate)].tolist()}):
        return None

    def is_behind(cell: int) -> bool:
        edges = graph.touching(cell)[0]
        own = int(graph.place_at[cell])
        through, around = ({own, *graph.source[edges[c[edges]]].tolist()} for c in (usable, clear))
        return without.isdisjoint(around) and not behind.isdisjoint(through)

    links = {device.cell for device in world.terrain.devices if device.role == LINK}
    entities = [cell for cell in world.cells(ENTITIES) if cell not in links and is_behind(cell)]
    return [*entities, *(int(graph.cells[p]) for p in sinks(behind, round_it) if p in behind)]


def way_to_all_behind(world: World, starts: Sequence[int], gate: Sequence[int]) -> Ruling:
    """Whether a player who goes round a gate gets to all that it guards, but for mere passages.

    The far side may be out of their reach only because a one-way tile or a drop comes next.
    """
    if (prizes := _prizes_behind(world, starts, gate)) is None:
        return Ruling(IMPOSSIBLE)
    worst, searches = Ruling(TIGHT), searches_round(world, gate)
    for ruling in (way_round(world, starts, cell, searches) for cell in prizes):
        if ruling.verdict == IMPOSSIBLE:
            return ruling
        worst = ruling if worst.verdict == TIGHT else worst
    return worst
