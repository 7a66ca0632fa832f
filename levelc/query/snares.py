"""Where a player may be caught alive, off the ways that the moves know."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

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
