"""Where an expert may end up, and holding what, although no listed move leads there.

They may make a tighter jump, go over the top of a wall, or open a door in mid-air.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from levelc.algorithms.arrays import touching
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE, TRUE
from levelc.model.gated_terrain import Inventory
from levelc.model.selection import SOLID, Selection
from levelc.model.terrain import Terrain
from levelc.movement.search.progress import UNRESTRICTED, Holdings, Progress
from levelc.movement.situations import Situation
from levelc.query.world import World


def can_stray(world: World, only_reached: bool) -> bool:
    """Nothing is known until the level is decided.

    A Minecraft player goes only where open cells lead, which all counts unless `only_reached`.
    """
    movement = world.setting.movement
    if movement.is_on_grid or not (movement.side_view or only_reached) or world.terrain.overlays:
        return False
    return all(there == TRUE for _, _, there, _ in world.entities)


class Strays:
    """Those that need judging. One that leads to a situation that is judged is as good as that."""

    def __init__(
        self, world: World, starts: Sequence[int], places: Selection, only_reached: bool
    ) -> None:
        self._world, self._starts, self._only_reached = world, starts, only_reached
        self._graph = graph = world.ways.in_all_states
        self._moves = world.ways.situations(world.entities)
        self._whereabouts = world.ways.whereabouts(world.entities)
        self._asked = np.unique(graph.ledge[world.at(places, graph.cells) != FALSE])
        self._progress = Progress(world.ways.terrain, world.things, UNRESTRICTED)
        self._pockets = cache(_pockets)

    def of(self, start: int) -> Iterator[Situation]:
        if not (first := self._moves.start(start)):
            return
        there = self._moves.reached([first])
        others = set(self._roughly(start)) - there
        if not others:
            return
        asked, among = set(self._asked.tolist()), self._moves.reached(others)
        others -= self._moves.leading_to((s for s in there if s[0] in asked), among)
        if others and not self._only_reached:
            others -= self._knocked_to(start, there, others, among)
        for ledge, held in sorted(others, key=lambda situation: situation[::-1]):
            cells = self._graph.cells[self._graph.ledge == ledge].tolist()
            if self._whereabouts.allows(start, self._holdings(held), cells):
                yield ledge, held

    def _holdings(self, held: Inventory) -> Holdings:
        return Holdings(tuple(self._world.ways.gated.values[held.values].items()), held.used)

    def _roughly(self, start: int) -> Iterator[Situation]:
        graph, values = self._graph, self._world.ways.gated.values
        for holdings, mask in self._whereabouts.roughly(start).items():
            held = Inventory(values.index(dict(holdings.values)), holdings.used)
            ledges = np.intersect1d(self._asked, graph.ledge[mask[graph.cells]]).tolist()
            yield from filter(self._moves.exists, ((ledge, held) for ledge in ledges))

    def _knocked_to(
        self, start: int, there: set[Situation], others: set[Situation], among: set[Situation]
    ) -> set[Situation]:
        """Those that are judged anyway, and that could have no other spawn as their way back."""

        def pocket(situation: Situation) -> tuple[int, Inventory]:
            terrain = self._progress.terrain_for(self._holdings(situation[1]))
            return int(self._pockets(terrain)[situation[0]]), situation[1]

        joined = set(map(pocket, there))
        rivals = (self._moves.start(cell) for cell in self._starts if cell != start)
        homes = {first[0] for first in rivals if first}
        to_rivals = self._moves.leading_to((s for s in among if s[0] in homes), among)
        return {situation for situation in others - to_rivals if pocket(situation) in joined}


def _pockets(terrain: Terrain) -> Array:
    """For each cell, a number that those joined to it by open cells share."""
    is_open = terrain.having(SOLID) == FALSE
    return components(is_open.size, *touching(is_open, terrain.setting.wrap))
