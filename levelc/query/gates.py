"""The sides of a gate."""

from __future__ import annotations

from collections.abc import Sequence

from levelc.algorithms.grid import beside
from levelc.algorithms.logic import TRUE
from levelc.query.world import World

_BELOW = 2  # The number of that face.


def sides_of(world: World, cells: Sequence[int]) -> list[tuple[int, int, int]]:
    """Each cell beside it, with its face, and the condition that it counts.

    Where a player would fall from a hatch to is on its lower side too.
    """
    around = {side for cell in cells for side in beside(cell, world.size, world.wrap)}
    sides = [(near, face, TRUE) for near, face in sorted(around) if near not in cells]
    graph = world.ways.in_all_states
    under = [near for near, face, _ in sides if face == _BELOW and not world.setting.top_down]
    landings = (
        (int(graph.cells[p]), lands) for near in under for p, _, lands in graph.landings(near)
    )
    return sides + [(at, _BELOW, lands) for at, lands in landings if at not in (*under, *cells)]
