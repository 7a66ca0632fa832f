"""The entities of a draft."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from levelc.algorithms.logic import FALSE
from levelc.expand.canvas.choices import OpenChoices
from levelc.model.entities import Placed
from levelc.model.properties import Properties


class EntityLayer:
    """A cell's stack has each entity that may be there. At most one of them is."""

    def __init__(self, start: Iterable[Placed], choices: OpenChoices) -> None:
        self._choices = choices
        self.stacks = {entity.cell: [entity] for entity in start}
        self.log: list[int] = []  # The cell of each `put`, in order.
        self.erasable: set[int] = set()  # Cells whose entity goes when a tile is written there.

    def put(self, kind: str, cell: int, properties: Properties) -> None:
        self.log.append(cell)
        self.erasable.discard(cell)
        entity = Placed(kind, cell, self._choices.guard, properties)
        self.stacks[cell] = [*self._hidden(cell), entity]

    def erase(self, cells: Iterable[int]) -> None:
        for cell in self.erasable.intersection(cells):
            self.stacks[cell] = self._hidden(cell)

    def _hidden(self, cell: int) -> list[Placed]:
        """A cell's stack, as it is left for when the running step isn't part of the level."""
        logic, otherwise = self._choices.logic, self._choices.guard ^ 1
        return _under(self.stacks.get(cell, []), lambda there: logic.all((there, otherwise)))

    def decide(self, resolve: Callable[[int], int]) -> None:
        stacks = {cell: _under(stack, resolve) for cell, stack in self.stacks.items()}
        self.stacks = {cell: stack for cell, stack in stacks.items() if stack}

    def placed(self) -> list[Placed]:
        return [entity for stack in self.stacks.values() for entity in stack]


def _under(stack: list[Placed], condition: Callable[[int], int]) -> list[Placed]:
    return [e._replace(there=there) for e in stack if (there := condition(e.there)) != FALSE]
