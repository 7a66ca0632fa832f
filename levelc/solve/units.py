"""What solving a unit gives, and the unit that settles the open tiles of a draft."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from levelc.expand.canvas import SPARE, Choice
from levelc.language.program import Demand, Placement
from levelc.solve.engine import Problem
from levelc.solve.judge import Judge, Rulings
from levelc.world import World

Line = Placement | Demand


class Settled(NamedTuple):
    world: World
    rulings: Rulings
    truth: Sequence[bool] = ()


class Failure(NamedTuple):
    """The lines that seem to stand in the way. There may be more than need be."""

    blamed: list[Line]


def settle_tiles(
    judge: Judge,
    world: World,
    choices: Sequence[Choice],
    instances: Sequence[int],
    rulings: Rulings,
) -> Settled | Failure:
    # Spares come last in the order, so the solver adds before it takes anything away.
    ordered = sorted(choices, key=lambda choice: (choice.kind == SPARE, choice.rank))
    wishes = [atom for choice in ordered for atom in choice.atoms]
    stale = judge.stale(instances, world, rulings)
    answer = judge.decide(world, Problem(world.logic, wishes), stale)
    if answer.chosen is None:
        return Failure([judge.demands[instance] for instance in answer.blamed or stale])
    truth = world.logic.outcome(answer.chosen)
    settled = world.settled(truth)
    return Settled(settled, {**rulings, **judge.rulings(stale, settled, answer)}, truth)
