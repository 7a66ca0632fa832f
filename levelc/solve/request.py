"""One requirement asking for one of its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.level import Argument
from levelc.model.selection import Selection
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.sandbox import private


class Request(NamedTuple):
    """`stand_in` is where a spawn may later go."""

    problem: Problem
    world: World
    instance: int
    suffix: int
    arguments: Mapping[str, Argument]
    stand_in: Selection | None
    heuristic: Mapping[str, Argument]  # The arguments that it passes to its heuristic.

    @property
    def is_open(self) -> bool:
        """Whether the solver has choices to make, and the level isn't yet settled."""
        return bool(self.problem.wishes)

    def number(self, argument: str, default: int) -> int:
        return value if isinstance(value := self.arguments.get(argument), int) else default

    def pairs(self, first: Selection, second: Selection) -> tuple[list[int], list[int]]:
        """The cells of two selections, if there aren't too many to compare each with each."""
        sources, targets = self.world.cells(first), self.world.cells(second)
        if len(sources) * len(targets) > limits.FACTS:
            message = f"this compares more than {limits.FACTS:,} pairs of cells"
            raise InputError(message, hints=["select fewer cells"])
        return sources, targets

    def opening(self, predicate: str) -> str:
        return f"{private(predicate, self.suffix)}({self.instance},"

    def fact(self, predicate: str, terms: object, condition: int = TRUE) -> None:
        """A fact about this instance. `terms` are those that follow its I."""
        self.problem.fact(f"{self.opening(predicate)}{terms})", condition)

    def give(self, predicate: str, *columns: Array) -> None:
        """A fact for each row of some columns of numbers."""
        template = self.opening(predicate) + ",".join(["{}"] * len(columns)) + ")"
        rows = zip(*(column.tolist() for column in columns), strict=True)
        self.problem.facts += [template.format(*row) for row in rows]
