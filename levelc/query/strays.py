"""Where an expert may get stuck, although no listed move leads there.

They may make a tighter jump, go over the top of a wall, or open a door in mid-air.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from levelc.algorithms.logic import FALSE, TRUE
from levelc.model.gated_terrain import Inventory
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import Selection
from levelc.movement.search.progress import Holdings
from levelc.movement.situations import Situation
from levelc.query.world import World

# A ledge, and the conditions under which a player on it can get to a goal.
Finish = tuple[int, tuple[int, ...]]


def can_stray(world: World) -> bool:
    """Nothing is known until the level is decided."""
    if world.terrain.overlays or not world.setting.movement.side_view:
        return False
    return all(there == TRUE for _, _, there, _ in world.entities)


def stray_situations(
    world: World, start: int, places: Selection, finishes: Sequence[Finish], may_go_home: bool
) -> dict[Situation, str]:
    """The situations from which there is no way to finish, each with the ruling on getting there.

    Each inventory may take a search of its own, so only the first that has any is reported.
    """
    graph, moves = world.ways.in_all_states, world.ways.situations(world.entities)
    if not (first := moves.start(start)):
        return {}
    others = set(_conceivable(world, start, places)) - moves.reached([first])
    among, ends = moves.reached(others), [*finishes, *[(first[0], ())] * may_go_home]
    others -= moves.leading_to(moves.meeting(ends, among), among)
    whereabouts = world.ways.whereabouts(world.entities)
    ledges = defaultdict[Inventory, list[int]](list)
    for ledge, held in sorted(others):
        ledges[held].append(ledge)
    for held in sorted(ledges, key=lambda held: Holdings.of(world.ways.gated, held)[::-1]):
        holdings, found = Holdings.of(world.ways.gated, held), {}
        for ledge in ledges[held]:
            cells = graph.cells[graph.ledge == ledge].tolist()
            if (verdict := whereabouts.verdict(start, holdings, cells)) != IMPOSSIBLE:
                found[ledge, held] = verdict
        if found:
            return found
    return {}


def _conceivable(world: World, start: int, places: Selection) -> Iterator[Situation]:
    graph, values = world.ways.in_all_states, world.ways.gated.values
    moves, asked = world.ways.situations(world.entities), world.at(places, graph.cells) != FALSE
    for holdings, mask in world.ways.whereabouts(world.entities).roughly(start).items():
        held = Inventory(values.index(dict(holdings.values)), holdings.used)
        ledges = np.intersect1d(graph.ledge[asked], graph.ledge[mask[graph.cells]]).tolist()
        yield from filter(moves.exists, ((ledge, held) for ledge in ledges))
