"""The unit that settles the open tiles of a draft."""

from __future__ import annotations

from collections.abc import Sequence

from levelc.algorithms.logic import FALSE, TRUE
from levelc.language.program import PlaceLine
from levelc.model.selection import GROUND, SOLID, Op, Selection
from levelc.query.world import World
from levelc.solve.choice import SPARE, Choice
from levelc.solve.engine import Problem
from levelc.solve.requirement_solver import Failure, RequirementResults, RequirementSolver, Settled

_OPEN = Selection(Op.NOT, (Selection(Op.TRAIT, (SOLID,)),))


def settle_tiles(
    solver: RequirementSolver,
    world: World,
    choices: Sequence[Choice],
    instances: Sequence[int],
    results: RequirementResults,
    footings: Sequence[int] = (),
) -> Settled | Failure:
    """`footings` are conditions that must hold."""
    # Spares come last in the order, so the solver adds before it takes anything away.
    ordered = sorted(choices, key=lambda choice: (choice.kind == SPARE, choice.rank))
    wishes = [atom for choice in ordered for atom in choice.atoms]
    problem = Problem(world.logic, wishes)
    problem.forbidden += [(condition ^ 1,) for condition in footings if condition != TRUE]
    return solver.settle(world, problem, instances, results)


def footings(before: World, draft: World, place_lines: Sequence[PlaceLine]) -> list[int]:
    """The conditions that a later stage neither buries what was placed, nor takes its floor."""
    kinds = {line.kind for line in place_lines}
    cells = [cell for kind, cell, _, _ in before.entities if kind in kinds]
    if not cells or (not draft.terrain.overlays and draft.movement_key == before.movement_key):
        return []
    return [
        condition
        for kept in (_OPEN, GROUND)
        for condition in draft.at(kept, cells)[before.at(kept, cells) != FALSE].tolist()
    ]
