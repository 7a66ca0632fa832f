"""The unit that settles the open tiles of a draft."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from levelc.algorithms.logic import FALSE, TRUE
from levelc.base.dice import Dice
from levelc.language.program import PlaceLine
from levelc.model.selection import GROUND, SOLID, Op, Selection
from levelc.query.world import World
from levelc.solve.choice import SPARE, Choice
from levelc.solve.engine import Problem
from levelc.solve.requirement_solver import Failure, RequirementResults, RequirementSolver, Settled
from levelc.solve.tile_search import TileSearch

_OPEN = Selection(Op.NOT, (Selection(Op.TRAIT, (SOLID,)),))


def settle_tiles(
    solver: RequirementSolver,
    world: World,
    choices: Sequence[Choice],
    instances: Sequence[int],
    results: RequirementResults,
    needed: Sequence[int] = (),
    steered: Sequence[int] = (),
    dice: Dice | None = None,
) -> Settled | Failure:
    """`needed` are conditions that must hold. With `dice`, it searches for the `steered` lines."""
    # Spares come last in the order, so the solver adds before it takes anything away.
    ordered = sorted(choices, key=lambda choice: (choice.kind == SPARE, choice.rank))
    wishes = [atom for choice in ordered for atom in choice.atoms]

    def problem(*more: int) -> Problem:
        forbidden = [(condition ^ 1,) for condition in (*needed, *more) if condition != TRUE]
        return Problem(world.logic, wishes, forbidden=[*forbidden])

    result = solver.settle(world, problem(), instances, results)
    if not (wishes and steered and dice and solver.search_steps > 0):
        return result
    if isinstance(result, Settled) and not solver.miss(result.world, steered).size:
        return result
    lines = [solver.require_lines[instance] for instance in steered]
    if isinstance(result, Failure) and not any(line in lines for line in result.blamed):
        return result
    search = TileSearch(
        world, ordered, partial(solver.miss, instances=steered), solver.search_steps
    )
    chosen = search.run(solver.neighbours(world, problem(), instances), dice)
    solver.search_steps = search.steps
    if chosen is None:
        return result
    made = (atom if atom in chosen else atom ^ 1 for atom in wishes)
    return solver.settle(world, problem(*made), instances, results)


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
