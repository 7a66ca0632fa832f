"""The regions of a draft, and the connections between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE
from levelc.base.errors import Span
from levelc.expand.canvas.choices import OpenChoices
from levelc.model.level import Connection, Json, Region

UNKNOWN = -1  # The ends of a drawn passage, until the regions round it are settled.


class DraftConnection(NamedTuple):
    connection: Connection
    heading: tuple[int, int]  # The axis and the sign that lead from its first region.
    guard: int
    span: Span | None = None  # Of the `passage` that drew it.


class RegionLayer:
    """`all` has each region with the condition under which it is there."""

    def __init__(self, start: Iterable[tuple[Region, int]], choices: OpenChoices) -> None:
        self._choices = choices
        self.all = list(start)
        self.connections: list[DraftConnection] = []
        self._numbers: dict[str, list[int]] = {}  # In `all`, by name.
        self._indexed = 0

    def add(
        self,
        name: str,
        copies: Iterable[Array],
        parents: Sequence[int],
        attributes: Mapping[str, Json],
    ) -> tuple[int, ...]:
        """A region for each copy, or for those that overlap. Returns their numbers."""
        first = len(self.all)
        separate: list[set[int]] = []
        for copy in copies:
            own = set(copy.tolist())
            overlapping = [other for other in separate if not own.isdisjoint(other)]
            separate = [*(o for o in separate if o not in overlapping), own.union(*overlapping)]
        for cells in (np.array(sorted(found)) for found in separate if found):
            around = (p for p in parents if cells[0] in self.all[p][0].cells)
            parent = next(around, parents[0] if parents else None)
            self.all.append((Region(name, cells, parent, attributes), self._choices.guard))
        return tuple(range(first, len(self.all)))

    def connect(
        self,
        cells: Array,
        heading: tuple[int, int],
        ends: tuple[int, int] = (UNKNOWN, UNKNOWN),
        span: Span | None = None,
    ) -> None:
        connection = Connection(*ends, np.sort(cells))
        self.connections.append(DraftConnection(connection, heading, self._choices.guard, span))

    def drafted(self, name: str) -> list[Region]:
        for number in range(self._indexed, len(self.all)):
            self._numbers.setdefault(self.all[number][0].name, []).append(number)
        self._indexed, is_drafted = len(self.all), self._choices.is_drafted
        found = map(self.all.__getitem__, self._numbers.get(name, ()))
        return [region for region, there in found if there == TRUE or is_drafted(there)]

    def undo(self, regions: int, connections: int) -> None:
        """Keep only so many."""
        del self.all[regions:], self.connections[connections:]
        self._numbers, self._indexed = {}, 0
