"""The listed moves between situations, on frozen tiles. A situation is a ledge and an inventory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from levelc.algorithms.graphs import reachable_from
from levelc.model.gated_terrain import GatedTerrain, Inventory
from levelc.movement.graph import Graph
from levelc.movement.uses import Usable, uses

Situation: TypeAlias = tuple[int, Inventory]  # A ledge goes by its first cell.


class Situations:
    def __init__(self, terrain: GatedTerrain, graph: Graph, things: Sequence[Usable]) -> None:
        self._terrain, self._graph = terrain, graph
        self._holds, self.onward = cache(terrain.holds), cache(self._onward)
        self._ways = defaultdict[int, set[tuple[int, tuple[int, ...], int]]](set)
        self._things, ledge = things, graph.ledge.astype(np.int64)
        edges = np.flatnonzero(ledge[graph.source] != ledge[graph.target])
        pairs = ledge[graph.source[edges]] << 32 | ledge[graph.target[edges]]
        if terrain.setting.states:
            rows = np.unique(np.column_stack([pairs, graph.conditions(edges)]), axis=0)
        else:
            rows = np.unique(pairs)[:, None]
        for pair, *needs in rows.tolist():
            self._ways[pair >> 32].add((pair & 0xFFFF_FFFF, tuple(needs), -1))
        for number, thing in enumerate(things):
            for use in uses(graph, [thing]):
                self._ways[int(ledge[use.source])].add((int(ledge[use.target]), use.needs, number))

    def start(self, cell: int) -> Situation | None:
        """That of a player who is let go in a cell at the start of play."""
        held = self._terrain.start
        places = (p for p, _, lands in self._graph.landings(cell) if self._holds((lands,), held))
        return next(((int(self._graph.ledge[place]), held) for place in places), None)

    def exists(self, situation: Situation) -> bool:
        graph, (ledge, held) = self._graph, situation
        return bool(self._holds((int(graph.exists[graph.place_at[ledge]]),), held))

    def meeting(
        self, ends: Iterable[tuple[int, tuple[int, ...]]], among: Iterable[Situation]
    ) -> list[Situation]:
        """Those that are on one of some ledges, and meet the conditions that go with it."""
        options = defaultdict[int, list[tuple[int, ...]]](list)
        for ledge, needs in ends:
            options[ledge].append(needs)
        return [s for s in among if any(self._holds(needs, s[1]) for needs in options[s[0]])]

    def _onward(self, situation: Situation) -> set[Situation]:
        ledge, held = situation
        found = set()
        for target, needs, number in self._ways[ledge]:
            if not self._holds(needs, held):
                continue
            if number < 0:
                found.add((target, held))
            elif after := self._things[number].after(self._terrain, held):
                found.add((target, after))
        return found

    def reached(self, starts: Iterable[Situation]) -> set[Situation]:
        return reachable_from(starts, self.onward)

    def leading_to(self, ends: Iterable[Situation], among: Collection[Situation]) -> set[Situation]:
        entries = defaultdict[Situation, set[Situation]](set)
        for situation in among:
            for after in self.onward(situation):
                entries[after].add(situation)
        return reachable_from(ends, entries.__getitem__)
