"""Solving one unit: the open tiles of a draft, or the `place` lines on frozen geometry."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from levelc.dice import Dice
from levelc.errors import InputError
from levelc.expand.canvas import SPARE, Choice
from levelc.language.program import Demand, Placement
from levelc.level.grid import Array
from levelc.level.selection import SPAWN, SPAWNS
from levelc.solve.engine import Answer, Problem
from levelc.solve.judge import Judge, Rulings
from levelc.solve.sampling import Candidate, SpawnSearch
from levelc.solve.sites import Sites
from levelc.space.logic import TRUE, Logic
from levelc.world import Placed, World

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


def settle_placements(
    judge: Judge,
    world: World,
    placements: Sequence[Placement],
    instances: Sequence[int],
    rulings: Rulings,
    dice: Dice,
) -> Settled | Failure:
    """Try candidate sets of spawns in turn, and let the solver place the rest for each."""
    setting = world.setting
    streams = [
        dice.fork(p.kind, sum(q.kind == p.kind for q in placements[:i]))
        for i, p in enumerate(placements)
    ]
    lines = list(zip(placements, streams, strict=True))
    spawn_lines = [line for line in lines if setting.is_a(line[0].kind, SPAWN)]
    item_lines = [line for line in lines if line not in spawn_lines]
    # Lines that say where to go relative to the spawns must wait for each candidate.
    follows = [
        any(setting.is_a(k, SPAWN) for k in setting.kinds_mentioned(p.on)) for p, _ in item_lines
    ]
    spawns = [_sites(line, world) for line in spawn_lines]
    steady = [
        None if waits else _sites(line, world)
        for line, waits in zip(item_lines, follows, strict=True)
    ]
    for sites in (*spawns, *filter(None, steady)):
        if not sites.can_be_packed():
            return Failure([sites.placement])

    candidates: Iterable[Candidate] = [Candidate([], frozenset())]
    blamed: list[Line] = list(placements)
    if spawns:
        players = sum(sites.placement.number for sites in spawns) + len(world.cells(SPAWNS))
        guides = [
            s
            for s in steady
            if s
            and s.placement.number < players
            and sum(p.kind == s.placement.kind for p in placements) == 1
        ]
        unknown = {p.kind for p, _ in item_lines} - {sites.placement.kind for sites in guides}
        requirements = {instance: judge.demands[instance].requirement for instance in instances}
        search = SpawnSearch(world, spawns, guides, unknown, requirements)
        candidates = search.candidates(dice.fork("search"))
        blamed += [judge.demands[instance] for instance in search.screened]

    best: tuple[list[bool], Settled] | None = None
    for candidate in candidates:
        if best and [i in candidate.hopeless for i in instances] >= best[0]:
            continue
        seated = world.with_entities([(kind, cell, TRUE) for kind, cell in candidate.spawns])
        items = [
            sites or _sites(line, seated) for sites, line in zip(steady, item_lines, strict=True)
        ]
        if not all(
            sites.can_be_packed() for sites, waits in zip(items, follows, strict=True) if waits
        ):
            continue
        result = _place_items(judge, seated, items, instances, rulings)
        if isinstance(result, Failure):
            blamed += result.blamed
            continue
        dropped = [bool(result.rulings[instance].violations) for instance in instances]
        if best is None or dropped < best[0]:
            best = dropped, result
        if not any(dropped):
            break
    return best[1] if best else Failure(blamed)


def _sites(line: tuple[Placement, Dice], world: World) -> Sites:
    try:
        return Sites(line[0], world, line[1])
    except InputError as error:
        error.locate(line[0].span)
        raise


def _place_items(
    judge: Judge, world: World, items: Sequence[Sites], instances: Sequence[int], rulings: Rulings
) -> Settled | Failure:
    def attempt(trial: World, problem: Problem) -> tuple[list[int], Answer]:
        stale = judge.stale(instances, trial, rulings)
        return stale, judge.decide(trial, problem, stale)

    # The first assignment that the `place` lines alone allow is the answer, if it passes.
    first_choice = _greedy(world, items)
    if first_choice is not None:
        trial = world.with_entities(first_choice)
        stale, answer = attempt(trial, Problem(Logic()))
    if items and (first_choice is None or answer.chosen is None or answer.violations):
        problem, entities = _open_problem(world, items)
        trial = world.with_entities(entities, problem.logic)
        stale, answer = attempt(trial, problem)
        if answer.chosen is not None:
            trial = trial.settled(problem.logic.outcome(answer.chosen))
    if answer.chosen is None:
        return Failure([judge.demands[instance] for instance in answer.blamed])
    return Settled(trial, {**rulings, **judge.rulings(stale, trial, answer)})


def _occupied(sites: Sites, entities: Sequence[Placed]) -> Array:
    taken = {cell for _, cell, _ in entities}
    return np.array([not taken.isdisjoint(pair) for pair in sites.cells.tolist()], dtype=bool)


def _greedy(world: World, items: Sequence[Sites]) -> list[Placed] | None:
    placed: list[Placed] = []
    for sites in items:
        taken = sites.greedy(
            np.arange(len(sites.cells)), _occupied(sites, [*world.entities, *placed])
        )
        if taken is None:
            return None
        placed += [
            (sites.placement.kind, cell, TRUE)
            for cell in dict.fromkeys(sites.cells[taken].ravel().tolist())
        ]
    return placed


def _open_problem(world: World, items: Sequence[Sites]) -> tuple[Problem, list[Placed]]:
    problem, entities = Problem(Logic()), list[Placed]()
    claims: dict[int, list[int]] = {}
    for sites in items:
        usable = np.flatnonzero(~_occupied(sites, world.entities))
        atoms = [problem.logic.choice() for _ in usable]
        problem.wishes += atoms
        weights = [sites.weights[site] for site in usable.tolist()]
        problem.totals.append((sites.placement.number, list(zip(atoms, weights, strict=True))))
        clashes = np.argwhere(np.triu(sites.clashes[np.ix_(usable, usable)])).tolist()
        problem.forbidden += [(atoms[first], atoms[second]) for first, second in clashes]
        for atom, pair in zip(atoms, sites.cells[usable].tolist(), strict=True):
            for cell in dict.fromkeys(pair):
                entities.append((sites.placement.kind, cell, atom))
                claims.setdefault(cell, []).append(atom)
    problem.forbidden += [pair for atoms in claims.values() for pair in combinations(atoms, 2)]
    return problem, entities
