"""One requirement asking for one of its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from levelc.algorithms.grid import Array, coordinates, position
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.level import Argument
from levelc.model.selection import GROUND, NOWHERE, SPAWNS, Selection
from levelc.movement.travel import NO_CELL
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.sandbox import private


def players_in(world: World, cells: Selection, stand_in: Selection | None) -> list[int]:
    """Where a search of the physics starts. In a build with no spawn, that is the lowest ground."""
    if (found := world.cells(cells)) or (cells, stand_in) != (SPAWNS, NOWHERE):
        return found
    ground = world.members(GROUND).cells
    return [int(ground[coordinates(ground, world.size)[:, 1].argmin()])] if len(ground) else []


class Request(NamedTuple):
    """`stand_in` is where a spawn may later go. It is None for a hand-made map."""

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

    def players(self, cells: Selection) -> list[int]:
        return players_in(self.world, cells, None if self.is_open else self.stand_in)

    def pairs(self, first: Selection, second: Selection) -> tuple[list[int], list[int]]:
        """The cells of two selections, if there aren't too many to compare each with each."""
        sources, targets = self.world.cells(first), self.world.cells(second)
        if len(sources) * len(targets) > limits.FACTS:
            message = f"this compares more than {limits.FACTS:,} pairs of cells"
            raise InputError(message, hints=["select fewer cells"])
        return sources, targets

    def trips(self, first: Selection, second: Selection) -> tuple[list[int], list[int]]:
        """The same, for trips. One to a spawn in mid-air ends where its player lands."""
        world, (sources, targets) = self.world, self.pairs(first, second)
        if (plain := second.split()[1]) == NOWHERE:
            return sources, targets
        among = [cell for cell in world.cells(SPAWNS) if world.at(plain, [cell]).any()]
        for spawn, landing in zip(among, world.grounded(among), strict=True):
            if landing != NO_CELL and landing not in targets:
                message = (
                    f"the target has the cell of the spawn at {position(spawn, world.size)[:2]}"
                )
                hint = "add `not in spawn` to the target, or put the spawn on a floor"
                raise InputError(f"{message}, but not the place where it lands", hints=[hint])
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
