"""A route as a chain of legs, which routes from one place share as far as they go together."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import NamedTuple

from levelc.algorithms.grid import position
from levelc.model.level import Route
from levelc.model.selection import CLIMBABLE
from levelc.movement.graph import Graph
from levelc.movement.physics import GRIP

Runs = tuple[tuple[int, int, str], ...]


class Leg(NamedTuple):
    """So many frames of an edge or, with none, of a fall. Then the thing in a cell may be `used`.

    Legs from one source that have the same `key` end the same way so far.
    """

    key: Hashable
    edge: int
    frames: int
    used: int | None = None
    early: int = 0  # It is used so many frames before the end.

    def inputs(self, graph: Graph, clock: int) -> Iterable[tuple[int, str]]:
        if self.edge < 0:
            return [(0, GRIP)] * self.frames
        return graph.inputs(self.edge, self.frames, clock)


def runs_of(inputs: Iterable[tuple[int, str]]) -> Runs:
    return tuple((len(list(run)), stick, keys) for (stick, keys), run in groupby(inputs))


def route_of(graph: Graph, source: int, target: int, last_first: Iterable[Leg]) -> Route | None:
    if not (legs := list(last_first)):
        return None
    size, inputs, uses = graph.terrain.size, list[tuple[int, str]](), []
    for leg in reversed(legs):
        inputs += leg.inputs(graph, len(inputs))
        if leg.used is not None:
            uses.append((len(inputs) - leg.early, position(leg.used, size)))
    if not graph.terrain.having(CLIMBABLE).any():
        inputs = [(stick, keys.replace(GRIP, "")) for stick, keys in inputs]
    ends = position(source, size), position(target, size)
    return Route(*ends, len(inputs), runs_of(inputs), tuple(uses))
