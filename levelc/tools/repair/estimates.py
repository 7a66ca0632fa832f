"""A quick estimate of what every change, and every pair of changes, does for getting around.

An .lp file asks for it with `%! heuristic`. It only shortlists changes: the file's rules have the
last word. Each condition becomes an integer with a bit for each scenario, so that one sweep of
the graph tries them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_

import numpy as np

from levelc.algorithms.grid import Array
from levelc.language.lp_header import WAY_OUT, WAY_THERE, WAY_TO_GOAL, Heuristic
from levelc.model.selection import NOWHERE, Selection
from levelc.query.world import World
from levelc.solve import graph_facts

TILE_HEURISTICS = (WAY_THERE, WAY_OUT, WAY_TO_GOAL)
_FAULT = 32  # One fault weighs as much as this many cells of distance.


def scenarios(count: int) -> Array:
    """Rows of two indexes of changes: the same twice for one alone, and first of all for none."""
    return np.vstack([(-1, -1), np.column_stack(np.triu_indices(count))])


class GainEstimator:
    """`keeps` are the choices of the `opened` world, each of which is true if nothing changes."""

    def __init__(
        self, opened: World, keeps: Sequence[int], heuristics: Iterable[Heuristic]
    ) -> None:
        self._world, self._keeps, self._graph = opened, keeps, opened.ways.graph
        self._heuristics = list(heuristics)
        ends = [self._graph.ledge[self._graph.source], self._graph.ledge[self._graph.target]]
        self._links = graph_facts.edge_options(self._graph, ends, True)

    def gains(self, tried: Array, marked: Sequence[int], distance: Array, may_bury: bool) -> Array:
        """For each scenario, the faults that it mends per change, or how much nearer it gets."""
        self._count, self._all = len(tried), (1 << len(tried)) - 1
        self._masks = {0: 0}
        for index, keep in enumerate(self._keeps):
            bits = np.packbits((tried != index).all(axis=1), bitorder="little")
            self._masks[keep] = int.from_bytes(bits.tobytes(), "little")
        self._forward: dict[int, list[tuple[int, int]]] = {}
        self._backward: dict[int, list[tuple[int, int]]] = {}
        for (source, target), options in self._links.items():
            if mask := reduce(or_, map(self._holds, options)):
                self._forward.setdefault(source, []).append((target, mask))
                self._backward.setdefault(target, []).append((source, mask))

        exists = {ledge: self._mask(c) for ledge, c in graph_facts.each_ledge(self._graph)}
        sound, faults = dict(exists), np.zeros(len(tried), np.int64)
        for heuristic in self._heuristics:
            for fine in self._closures(heuristic, faults):
                sound = {ledge: mask & fine.get(ledge, 0) for ledge, mask in sound.items()}
        given = [heuristic.arguments for heuristic in self._heuristics]
        lenient = all(g.get("only_reached") or g.get("places") == NOWHERE for g in given)
        ledges, sizes = np.unique(self._graph.ledge, return_counts=True)
        at_fault = set(self._graph.ledge[np.isin(self._graph.cells, marked)].tolist())
        nearest, buried = np.full(len(tried), distance.max()), np.zeros(len(tried), np.int64)
        for ledge, size in zip(ledges.tolist(), sizes.tolist(), strict=True):
            # Places that are unsound, and yet not marked, are ones that nobody judges.
            was_there = exists[ledge] & 1
            if (ledge in at_fault or sound[ledge] & 1) if was_there else not lenient:
                faults += self._bits(exists[ledge] & ~sound[ledge]) * size
            if ledge in at_fault and was_there and not may_bury:
                buried += self._bits(self._all ^ exists[ledge]) * size
            if sound[ledge]:
                gap = distance.flat[self._graph.cells[self._graph.ledge == ledge]].min()
                nearest = np.where(self._bits(sound[ledge]), np.minimum(nearest, gap), nearest)
        scores = faults * _FAULT + buried * (_FAULT - 1) + np.minimum(nearest, _FAULT - 1)
        # What mends everything beats the rest, as nothing need follow it.
        gains: Array = (scores[0] - scores) * (2 + 3 * (faults == 0))
        return np.where(tried[:, 0] == tried[:, 1], 2 * gains, gains)

    def _closures(self, heuristic: Heuristic, faults: Array) -> list[dict[int, int]]:
        """Where each ledge meets a heuristic. Items that are missed are added to `faults`."""
        given = {"items": NOWHERE, "goals": NOWHERE, **heuristic.arguments}
        starts: dict[int, list[tuple[int, int]]] = {}
        for cell, ledge, _, needs in graph_facts.starts(self._world, given["from"], None):
            starts.setdefault(cell, []).append((ledge, self._holds(needs)))
        if heuristic.name == WAY_THERE:
            reached = [self._spread(seeds, self._forward) for seeds in starts.values()]
            ways = self._touches(given["items"])
            for cell in self._world.cells(given["items"]):
                for there in reached:
                    got = reduce(
                        or_, (there.get(ledge, 0) & m for ledge, m in ways.get(cell, ())), 0
                    )
                    faults += self._bits(self._all ^ got)
            return reached
        ends = [way for ways in self._touches(given["goals"]).values() for way in ways]
        ends += [s for seeds in starts.values() for s in seeds] * (heuristic.name == WAY_OUT)
        onward = self._spread(ends, self._backward)
        for seeds in starts.values():
            faults += self._bits(self._all ^ reduce(or_, (onward.get(s, 0) & m for s, m in seeds)))
        return [onward]

    def _touches(self, cells: Selection) -> dict[int, list[tuple[int, int]]]:
        found: dict[int, list[tuple[int, int]]] = {}
        for ledge, cell, _, needs in graph_facts.touches(self._world, cells):
            found.setdefault(cell, []).append((ledge, self._holds(needs)))
        return found

    def _spread(
        self, seeds: Iterable[tuple[int, int]], links: dict[int, list[tuple[int, int]]]
    ) -> dict[int, int]:
        reached: dict[int, int] = {}
        for ledge, mask in seeds:
            reached[ledge] = reached.get(ledge, 0) | mask
        pending = dict.fromkeys(reached)
        while pending:
            del pending[ledge := next(iter(pending))]
            for other, mask in links.get(ledge, ()):
                known = reached.get(other, 0)
                if (more := known | (reached[ledge] & mask)) != known:
                    reached[other], pending[other] = more, None
        return reached

    def _holds(self, conditions: Iterable[int]) -> int:
        return reduce(and_, map(self._mask, conditions), self._all)

    def _mask(self, condition: int) -> int:
        if condition not in self._masks:
            parts = None if condition & 1 else self._world.logic.nodes[condition >> 1]
            self._masks[condition] = (
                self._holds(parts) if parts else self._all ^ self._mask(condition ^ 1)
            )
        return self._masks[condition]

    def _bits(self, mask: int) -> Array:
        packed = np.frombuffer(mask.to_bytes(self._count // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self._count, bitorder="little").astype(np.int64)
