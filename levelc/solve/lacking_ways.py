"""What the physics says of a way that the moves lack, and so what a negated line may claim.

A file's `heuristic` tells which way each of its violations lacks.
"""

from __future__ import annotations

from collections.abc import Sequence

from levelc.algorithms.graphs import NEVER
from levelc.language.lp_header import WAY_OUT, WAY_THERE, WAY_TO_GOAL
from levelc.language.program import RequireLine
from levelc.model.gated_terrain import Inventory
from levelc.model.report import IMPOSSIBLE, TIGHT, UNDECIDED
from levelc.model.selection import NOWHERE, Selection
from levelc.movement.search.progress import UNRESTRICTED, Holdings, Restrictions
from levelc.movement.search.rulings import Ruling
from levelc.query.world import World
from levelc.solve.engine import Violated
from levelc.solve.request import players_in

WAYS = (WAY_THERE, WAY_OUT, WAY_TO_GOAL)
VISITS = 2_000_000  # For one level, after which no more is asked.
_WORST_FIRST = (IMPOSSIBLE, UNDECIDED, TIGHT)


class LackingWays:
    def __init__(self, world: World, line: RequireLine, stand_in: Selection | None = None) -> None:
        self._world, self._name = world, line.header.heuristic
        movement = world.setting.movement
        is_searched = movement.side_view or (line.requirement.negated and not movement.is_on_grid)
        self._applies = is_searched and self._name in WAYS
        if self._name in WAYS:
            given = line.header.heuristic_for(line.requirement).arguments
            self._starts = players_in(world, given["from"], stand_in)
            self._goals, self._items = (
                world.cells(given.get(name, NOWHERE)) for name in ("goals", "items")
            )
            # A negated line depends on the answers. For the others they only add to a message.
            self._most_visits = (
                world.rulings.visits + 3 * VISITS if line.requirement.negated else VISITS
            )

    def _ask(
        self,
        starts: Sequence[int],
        cells: Sequence[int],
        standing: bool = False,
        restrictions: Restrictions = UNRESTRICTED,
    ) -> Ruling:
        if self._world.rulings.visits >= self._most_visits:
            return Ruling(UNDECIDED)
        return self._world.rulings.of(starts, cells, standing, restrictions)

    def ruling(self, violated: Violated) -> Ruling | None:
        """None if the violation isn't about a way."""
        world, where = self._world, violated.where
        if not self._applies or where is None or not 0 <= where < world.terrain.cells.size:
            return None
        is_ledge, cells = violated.extent == "ledge", self._cells(violated)
        if violated.toward:
            return self._ask(self._reached(where), self._goals)
        if self._name != WAY_THERE:
            return self._way_on(cells, violated) if is_ledge else None
        if violated.extent == "pocket" or not (is_ledge or where in self._items):
            return None
        if not is_ledge and (cells := world.grounded(cells))[0] < 0:
            return None
        lacking = [s for s in self._starts if world.travel.times([s], cells).min() >= NEVER]
        return _worst([self._ask(self._reached(s), cells, is_ledge) for s in lacking])

    def for_everyone(self, violated: Violated) -> Ruling | None:
        """The same, but a way from the starts is lacking only if it is from all of them."""
        world, ruling = self._world, self.ruling(violated)
        is_from_starts = violated.toward or (
            self._name == WAY_THERE and violated.extent != "pocket"
        )
        if self._name not in WAYS or not is_from_starts or violated.where is None:
            return ruling
        cells = self._goals if violated.toward else self._cells(violated)
        if not (violated.toward or violated.extent or violated.where in self._items):
            return Ruling(UNDECIDED)  # A start with no footing puts nothing out of reach.
        if world.setting.movement.is_on_grid:
            is_reached = world.times(self._starts, cells).min(initial=NEVER) < NEVER
            return Ruling(TIGHT if is_reached else IMPOSSIBLE)
        if ruling and ruling.verdict == IMPOSSIBLE and len(self._starts) > 1:
            return self._ask(self._starts, cells, violated.extent == "ledge")
        return ruling

    def _cells(self, violated: Violated) -> list[int]:
        if violated.extent != "ledge":
            return [violated.where or 0]
        graph = self._world.ways.in_all_states
        return list(graph.cells[graph.ledge == violated.where].tolist())

    def _reached(self, start: int) -> list[int]:
        """A search is shorter from the nearest place that the moves lead to."""
        world = self._world
        if world.setting.states:
            return [start]
        places = world.ways.graph.cells
        return [start, *places[world.travel.times([start], places.tolist())[0] < NEVER].tolist()]

    def _way_on(self, cells: list[int], violated: Violated) -> Ruling:
        world, restrictions = self._world, UNRESTRICTED
        if violated.inventory:
            holdings = Holdings.of(world.ways.gated, Inventory(*violated.inventory))
            restrictions = Restrictions(holdings=holdings)
        homes = [home for home in world.grounded(self._starts) if home >= 0]
        if self._name == WAY_OUT and not world.setting.states:
            # Those that it does lead back to aren't what it lacks.
            times = world.travel.times(cells[:1], homes)[0].tolist()
            homes = [home for home, time in zip(homes, times, strict=True) if time >= NEVER]
        ends = [*self._goals, *(homes if self._name == WAY_OUT else ())]
        return self._ask(cells, ends, False, restrictions)

    def cells_of_ways(self) -> list[int]:
        """Those of routes to the goals and items, for a negated line to have blocked."""
        ends = [*self._goals, *self._items] if self._applies else []
        return [cell for end in ends[:4] for cell in self._ask(self._starts, [end]).cells]


def _worst(rulings: Sequence[Ruling]) -> Ruling | None:
    return min(rulings, key=lambda ruling: _WORST_FIRST.index(ruling.verdict), default=None)
