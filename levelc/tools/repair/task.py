"""What a repair may change, and what it has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at, position
from levelc.algorithms.logic import TRUE
from levelc.compile import report_builder
from levelc.language.program import RequireLine
from levelc.language.requirements import header_of
from levelc.model.entities import relinked, sort_of
from levelc.model.level import Entity, Level, Region, Requirement
from levelc.model.report import Decision
from levelc.model.selection import ENTITIES, GROUND, NOWHERE, SOLID, Op, Selection
from levelc.query.world import World
from levelc.solve import graph_facts
from levelc.solve.requirement_solver import RequirementSolver

_OPEN = " open"  # A name that no grammar can give to a region.
STARTS = {"starts": 0, "detours": 0}  # The inputs whose first argument is where players start.


def given_to(inputs: Mapping[str, int], lines: Iterable[RequireLine]) -> list[Selection]:
    """The selections that the lines' files give to some inputs, as the argument of each index."""
    return [
        cells
        for line in lines
        for use in line.header.uses
        for part in (use.parts[inputs[use.value] :][:1] if use.value in inputs else ())
        if isinstance(cells := line.requirement.arguments[part.value], Selection)
    ]


class AllowedChanges(NamedTuple):
    """Where the map's file can hold each tile, and each kind of entity."""

    tiles: Mapping[str, Array]
    places: Callable[[str], Array]

    @classmethod
    def of_everything(cls, level: Level) -> AllowedChanges:
        everywhere = np.ones(level.size, dtype=bool)
        return cls({tile.name: everywhere for tile in level.setting.tiles}, lambda _: everywhere)

    def cells_for(self, world: World, kind: str) -> Array:
        """The cells that an entity may move to: bare ground."""
        bare = np.array([t.is_scenery for t in world.setting.tiles])
        free = (world.select(GROUND) != 0) & (world.select(ENTITIES) == 0)
        return np.flatnonzero(free & bare[world.terrain.cells] & self.places(kind))


class RepairTask:
    """A level's `require` lines. What it only prefers is never worth a change."""

    def __init__(self, level: Level, allowed: AllowedChanges) -> None:
        self.level, self.allowed = level, allowed
        require_lines = [
            RequireLine(None, 0, r, header_of(r)) for r in level.requirements if not r.soft
        ]
        self.world = world = World.of(level)
        players = given_to(STARTS, require_lines)
        starts = (
            [cell for cell, *_ in graph_facts.starts(world, players[0], None)] if players else []
        )
        if starts:
            pockets = graph_facts.pockets_of(world).of
            joined = np.isin(pockets, pockets[starts]) & (world.terrain.having(SOLID).ravel() == 0)
            region = Region(_OPEN, np.flatnonzero(joined), None, {})
            self.world = world.with_regions([(region, TRUE)])
            arguments = {"open": Selection(Op.REGION, (_OPEN,)), "from": players[0]}
            program = Path(__file__).with_name("unsealed.lp").read_text(encoding="utf-8")
            unsealed = Requirement("unsealed", arguments, "", program=program)
            require_lines.append(RequireLine(None, 0, unsealed, header_of(unsealed)))
        self.solver = RequirementSolver(require_lines, NOWHERE if level.recipe else None)
        self.instances = list(range(len(require_lines)))
        # The others need travel times or the like, and so can't steer the tiles.
        self.steering = [i for i in self.instances if not self.solver.encodings[i].needs_frozen]

    def faults(self, world: World, instances: list[int]) -> dict[int, list[int]]:
        """For each of these requirements that fails, the cells that it marks."""
        results = {n: self.solver.examine(world, i) for n, i in enumerate(instances)}
        require_lines = [self.solver.require_lines[instance] for instance in instances]
        verdicts = report_builder.verdicts(world, require_lines, results, ruled=False).values()
        return {
            instance: [
                cell_at(at, world.size) for fault in verdict.violations for at in fault.cells
            ]
            for instance, verdict in zip(instances, verdicts, strict=True)
            if verdict.violations
        }

    def changes(self, world: World) -> list[Decision]:
        level, size = self.level, world.size
        found = []
        for cell in np.flatnonzero(world.terrain.cells != level.grid).tolist():
            old, new = (
                level.setting.tiles[g.flat[cell]] for g in (level.grid, world.terrain.cells)
            )
            outcome, tile = ("added", new) if new.traits else ("dropped", old)
            found.append(Decision(outcome, tile.name, (position(cell, size),), ""))
        moves = self._moves(world).items()
        return found + [Decision("moved", old.kind, (old.at, at), "") for old, at in moves]

    def _moves(self, world: World) -> dict[Entity, Vec]:
        """Where each entity that has moved went: to the nearest new place for one like it."""
        now = {Entity(e.kind, position(e.cell, world.size), e.properties) for e in world.entities}
        come, moves = sorted(now - set(self.level.entities)), {}
        for old in sorted(set(self.level.entities) - now):
            alike = (new for new in come if sort_of(new) == sort_of(old))
            come.remove(goal := min(alike, key=lambda new: _apart(old.at, new.at)))
            moves[old] = goal.at
        return moves

    def as_level(self, world: World) -> Level:
        moves = self._moves(world)
        entities = [
            entity._replace(at=moves.get(entity, entity.at)) for entity in self.level.entities
        ]
        entities.sort(key=lambda entity: entity.at)
        return replace(
            self.level,
            grid=world.terrain.cells.astype(np.uint16),
            entities=relinked(entities, {old.at: at for old, at in moves.items()}),
            report=self.level.report._replace(decisions=tuple(self.changes(world))),
        )


def _apart(first: Vec, second: Vec) -> int:
    return sum((a - b) ** 2 for a, b in zip(first, second, strict=True))
