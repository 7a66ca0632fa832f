"""One requirement asking for one of its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from levelc.algorithms.grid import Array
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

    def opening(self, predicate: str) -> str:
        return f"{private(predicate, self.suffix)}({self.instance},"

    def give(self, predicate: str, *columns: Array) -> None:
        """A fact for each row of some columns of numbers."""
        head, rows = self.opening(predicate), zip(*(c.tolist() for c in columns), strict=True)
        self.problem.facts += [f"{head}{','.join(map(str, row))})" for row in rows]
