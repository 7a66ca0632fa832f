"""Where a runner may open a door or use an entity, with no move to say where that leaves them."""

from __future__ import annotations

from collections.abc import Iterator

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import ABOVE, beside
from levelc.algorithms.logic import TRUE
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import SOLID, SPAWNS
from levelc.movement.uses import Usable, uses
from levelc.query.world import World


def unlisted_uses(world: World) -> Iterator[tuple[Usable, int]]:
    """Each thing with a cell. Until the level is decided, there are only the tops of trapdoors."""
    if not (world.setting.states and world.setting.movement.side_view):
        return
    graph = world.ways.in_all_states
    is_decided = not world.terrain.overlays and all(
        there == TRUE for _, _, there, _ in world.entities
    )
    starts = world.cells(SPAWNS) if is_decided else []
    is_wall = (world.terrain.having(SOLID) == TRUE) & ~world.terrain.changes
    for thing in world.things:
        sides = [side for cell in thing.cells for side in beside(cell, world.size, world.wrap)]
        sides = [side for side in sides if side[0] not in thing.cells] * thing.is_door
        yield from ((thing, c) for c, face in sides if face == ABOVE and graph.place_at[c] >= 0)
        if not starts:
            continue
        near = [cell for cell, _ in sides if not is_wall.flat[cell]] if sides else thing.cells
        sources = graph.cells[list({use.source for use in uses(graph, [thing])})].tolist()
        if world.travel.times(starts, sources).min(initial=NEVER) >= NEVER:
            rulings = world.rulings
            yield from ((thing, c) for c in near if rulings.of(starts, [c]).verdict != IMPOSSIBLE)
        elif thing.is_door:  # It may be opened sooner in mid-air, from a side with no doorstep.
            steps = set(graph.place_at[near].tolist())
            yield from (
                (thing, c) for c in near if steps.isdisjoint(p for p, *_ in graph.landings(c))
            )
