"""Giving a hand-made map the benefit of the doubt, where getting around it seems to fail."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from levelc.algorithms.grid import cell_at
from levelc.language.requirements import header_of
from levelc.model.level import Requirement
from levelc.model.report import Verdict
from levelc.model.selection import Selection
from levelc.movement.move import Move
from levelc.query.world import World
from levelc.solve.graph_facts import pockets_of


def moves_for(
    world: World, requirements: Sequence[Requirement], verdicts: Mapping[str, Verdict]
) -> tuple[tuple[int, Move], ...]:
    """Moves that lead further than the repertoire does, from the players and from each fault."""
    starts, marked = list[int](), list[int]()
    for requirement, verdict in zip(requirements, verdicts.values(), strict=True):
        uses = header_of(requirement).uses if verdict.violations else ()
        for use in (use for use in uses if use.value == "starts"):
            cells = requirement.arguments[use.parts[0].value]
            starts += world.cells(cells) if isinstance(cells, Selection) else ()
            marked += [
                cell_at(at, world.size) for fault in verdict.violations for at in fault.cells
            ]
    is_side_view = world.setting.movement.side_view and world.geometry.is_flat
    if not (starts and is_side_view) or world.setting.states:
        return ()
    from levelc.movement.key_search import KeySearch

    graph = world.ways.graph
    pockets = pockets_of(world).of
    under_the_sky = np.isin(pockets, pockets.reshape(world.size)[:, -1])
    search = KeySearch(graph, np.where(under_the_sky, -1, pockets))
    floating = [cell for cell in marked if graph.place_at[cell] < 0]
    for cell in dict.fromkeys([*starts, *marked]):
        if (place := world.ways.travel.start(cell)[0]) >= 0:
            search.explore(place, floating if cell in starts else ())
    return tuple(search.found)
