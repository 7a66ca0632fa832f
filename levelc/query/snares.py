"""Where a player may be caught alive, off the ways that the moves know."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.logic import FALSE
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import Selection
from levelc.model.terrain import Terrain
from levelc.movement.unsure_cells import has_unsure_cells
from levelc.query.world import World


@lru_cache(maxsize=2)
def _snares_in(terrain: Terrain) -> list[int]:
    from levelc.movement.hops.snares import snares_in

    return snares_in(terrain)


def caught_in(
    world: World, starts: Sequence[int], places: Selection, only_reached: bool
) -> list[int]:
    """Those among some cells that are joined to a start or, if `only_reached`, may be got to."""
    terrain = world.ways.terrain
    if not (starts and world.setting.movement.side_view and world.tally(places)):
        return []
    if terrain.overlays or not has_unsure_cells(terrain):
        return []
    cells = [cell for cell in _snares_in(terrain) if world.at(places, [cell])[0]]
    if only_reached:
        return [cell for cell in cells if world.rulings.of(starts, [cell]).verdict != IMPOSSIBLE]
    return [cell for cell in cells if world.rulings.is_joined(starts, cell)]


def strayed_to(world: World, starts: Sequence[int], places: Selection) -> list[int]:
    """The ledges that no move leads to, but on which some inputs may strand a runner."""
    if not (starts and world.setting.movement.side_view) or world.ways.terrain.overlays:
        return []
    graph = world.ways.in_all_states
    asked, safe = world.at(places, graph.cells) != FALSE, np.zeros(world.size, bool)
    reached = world.travel.times(starts, graph.cells.tolist()).min(axis=0) < NEVER
    safe.flat[graph.cells[asked & reached]] = True
    if not world.setting.states:  # A ledge that leads to one that is judged is as good as that.
        safe = graph.leading_to(safe)

    def may_get_to(ledge: int) -> bool:
        cells = graph.cells[graph.ledge == ledge].tolist()
        return world.rulings.of(starts, cells, standing=True).verdict != IMPOSSIBLE

    ledges = np.unique(graph.ledge[asked & ~safe.flat[graph.cells]]).tolist()
    return list(filter(may_get_to, ledges))
