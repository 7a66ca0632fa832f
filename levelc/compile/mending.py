"""Where a draft is at fault, for the steps that open up only there when it is tried again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from levelc.algorithms.arrays import local_highest
from levelc.algorithms.grid import Array, cell_at
from levelc.compile import report_builder
from levelc.language.program import RequireLine
from levelc.query.world import World
from levelc.solve.requirement_solver import Failure, RequirementSolver, Settled

_REACHES = (2, 6)  # In cells, before it is everywhere. These are part of what a seed means.


def cells_at_fault(
    solver: RequirementSolver, draft: World, outcome: Settled | Failure, steered: Sequence[int]
) -> list[int] | None:
    """None if nothing is wrong. A fault that lies nowhere is put down to what its line selects."""
    if isinstance(outcome, Settled):
        miss = solver.miss(outcome.world, steered)
        return list(miss.cells) if miss.size else None
    world = draft.settled(draft.logic.outcome(range(0, 2 * len(draft.logic.nodes), 2)))
    cells: list[int] = []
    for instance, line in enumerate(solver.require_lines):
        if line in outcome.blamed and instance in steered:
            cells += solver.miss(world, [instance]).cells
        elif line in outcome.blamed:
            cells += _marked(solver, world, instance, line)
    return cells


def _marked(solver: RequirementSolver, world: World, instance: int, line: RequireLine) -> list[int]:
    results = {0: solver.examine(world, instance)}
    (verdict,) = report_builder.verdicts(world, [line], results, ruled=False).values()
    cells = [cell_at(at, world.size) for each in verdict.violations for at in each.cells]
    if verdict.violations and not cells:
        return next(map(world.cells, line.requirement.selections), [])
    return cells


def ever_wider(world: World, cells: Sequence[int]) -> Iterator[Array]:
    """Masks of the cells round some, and at last of the whole level."""
    marked = np.zeros(world.size, bool)
    marked.flat[list(cells)] = True
    for reach in _REACHES if cells and world.geometry.is_flat else ():
        if not (near := local_highest(marked[:, :, 0], reach, world.wrap[:2])).all():
            yield near[:, :, None]
    yield np.ones(world.size, bool)
