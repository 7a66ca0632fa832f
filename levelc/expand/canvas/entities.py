"""The entities of a draft."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from levelc.algorithms.logic import FALSE, TRUE
from levelc.expand.canvas.choices import OpenChoices
from levelc.movement.ways import Placed


class EntityLayer:
    """A cell's stack has each kind that may be there, with its condition. At most one is true."""

    def __init__(self, start: Iterable[Placed], choices: OpenChoices) -> None:
        self._choices = choices
        self.stacks = {cell: [(kind, TRUE)] for kind, cell, _ in start}
        self.log: list[int] = []  # The cell of each `put`, in order.
        self.erasable: set[int] = set()  # Cells whose entity goes when a tile is written there.

    def put(self, kind: str, cell: int) -> None:
        self.log.append(cell)
        self.erasable.discard(cell)
        self.stacks[cell] = [*self._hidden(cell), (kind, self._choices.guard)]

    def erase(self, cells: Iterable[int]) -> None:
        for cell in self.erasable.intersection(cells):
            self.stacks[cell] = self._hidden(cell)

    def _hidden(self, cell: int) -> list[tuple[str, int]]:
        """A cell's stack, as it is left for when the running step isn't part of the level."""
        logic, otherwise = self._choices.logic, self._choices.guard ^ 1
        stack = [(kind, logic.all((there, otherwise))) for kind, there in self.stacks.get(cell, [])]
        return [(kind, there) for kind, there in stack if there != FALSE]

    def decide(self, resolve: Callable[[int], int]) -> None:
        stacks = {
            cell: [(kind, resolve(there)) for kind, there in stack if resolve(there)]
            for cell, stack in self.stacks.items()
        }
        self.stacks = {cell: stack for cell, stack in stacks.items() if stack}

    def placed(self) -> list[Placed]:
        return [(kind, cell, there) for cell, stack in self.stacks.items() for kind, there in stack]
