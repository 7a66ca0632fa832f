"""The unit that settles `place` lines, on frozen geometry.

Candidate sets of spawns are tried in turn, and for each the solver places the items.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE, Logic
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.language.program import PlaceLine
from levelc.model.level import Requirement
from levelc.model.selection import SPAWN
from levelc.query.world import Placed, World
from levelc.solve.engine import Problem
from levelc.solve.heuristics import is_screened
from levelc.solve.local_search import LocalSearch, Proposal, SearchEffort, players_after
from levelc.solve.openings import Openings
from levelc.solve.requirement_solver import (
    Failure,
    Line,
    RequirementResults,
    RequirementSolver,
    Settled,
)
from levelc.solve.sites import Sites

# Like all of the sampling, these numbers are part of what a seed means.
SPAWN_EFFORT = SearchEffort(candidates=60, sets=24, rounds_per_slot=10)
SEATINGS = 10  # How many candidates that pass the quick tests are followed up.
# With this many items (or mirrored pairs), proving that an order leads nowhere can take
# minutes. So a search must first propose places, which then head the order.
AIDED_ITEMS = range(5, 49)
ITEM_EFFORT = SearchEffort(candidates=1, sets=8, rounds_per_slot=4)


def settle_placements(
    solver: RequirementSolver,
    world: World,
    placements: Sequence[PlaceLine],
    instances: Sequence[int],
    results: RequirementResults,
    dice: Dice,
) -> Settled | Failure:
    setting = world.setting
    screened = {i: r for i in instances if is_screened(r := solver.require_lines[i].requirement)}
    blamed: list[Line] = [*placements, *(solver.require_lines[instance] for instance in screened)]
    placements = [p._replace(apart=_least_spacing(p, world, screened.values())) for p in placements]
    streams = [
        dice.fork(p.kind, sum(q.kind == p.kind for q in placements[:i]))
        for i, p in enumerate(placements)
    ]
    lines = list(zip(placements, streams, strict=True))
    # What changes the state changes every route, so it is tried out along with the spawns.
    leading = {k.name for k in setting.kinds if SPAWN in k.family} | setting.acting_kinds
    item_lines = [line for line in lines if line[0].kind not in leading]
    spawns = [_sites(line, world) for line in lines if line not in item_lines]
    # Lines that say where to go relative to the spawns must wait for each candidate.
    steady = [
        _sites(line, world)
        for line in item_lines
        if leading.isdisjoint(setting.kinds_mentioned(line[0].on))
    ]
    for sites in (*spawns, *steady):
        if not sites.can_be_packed():
            return Failure(blamed, sites.shortage, [sites.placement])

    candidates: Iterable[Proposal] = [Proposal([], frozenset())]
    if spawns:
        # A scarce item, such as one prize for four players, suits few sets of spawns.
        kinds, players = [p.kind for p in placements], players_after(world, placements)
        guides = [
            s for s in steady if s.placement.number < players and kinds.count(s.placement.kind) == 1
        ]
        unknown = {p.kind for p, _ in item_lines} - {sites.placement.kind for sites in guides}
        search = LocalSearch(world, spawns, guides, unknown, screened)
        candidates = search.candidates(dice.fork("spawns"), SPAWN_EFFORT)

    causes: list[Line] = []
    best: tuple[list[bool], Settled] | None = None
    promising = filter(None, (_seat(c, world, item_lines, screened) for c in candidates))
    for number, (candidate, seated, items, openings) in enumerate(islice(promising, SEATINGS)):
        if best and [i in candidate.hopeless for i in instances] >= best[0]:
            continue
        proposal = _propose(seated, items, openings, screened, dice.fork("items", number))
        if proposal is None:
            continue
        result = _place_items(
            solver, seated, items, instances, results, candidate.hopeless | proposal.hopeless
        )
        if isinstance(result, Failure):
            causes += result.blamed
            continue
        dropped = [bool(result.results[instance].violations) for instance in instances]
        if best is None or dropped < best[0]:
            best = dropped, result
        if not any(dropped):
            break
    return best[1] if best else Failure(blamed + causes, "", causes or blamed[len(placements) :])


def _seat(
    candidate: Proposal,
    world: World,
    lines: Sequence[tuple[PlaceLine, Dice]],
    screened: Mapping[int, Requirement],
) -> tuple[Proposal, World, list[Sites], list[Openings | None]] | None:
    """Put a candidate's spawns in, unless quick tests show that the items can't follow."""
    seated = world.with_entities([(kind, cell, TRUE) for kind, cell in candidate.placed])
    items = [_sites(line, seated) for line in lines]
    if not all(sites.can_be_packed() for sites in items):
        return None
    there = {kind for kind, _, _ in seated.entities}
    openings = [
        Openings.of(
            sites, screened.values(), there | {s.placement.kind for s in items if s is not sites}
        )
        for sites in items
    ]
    return (candidate, seated, items, openings) if all(o.exist for o in openings if o) else None


def _propose(
    world: World,
    items: Sequence[Sites],
    openings: Sequence[Openings | None],
    screened: Mapping[int, Requirement],
    dice: Dice,
) -> Proposal | None:
    """Move places that pass the screens to the front of the order. None if there are none."""
    kinds = world.setting.kinds_mentioned(*(s for r in screened.values() for s in r.selections))
    aided = {
        sites: o for sites, o in zip(items, openings, strict=True) if sites.placement.kind in kinds
    }
    if sum(-(-s.placement.number // (1 + s.placement.mirrored)) for s in aided) not in AIDED_ITEMS:
        return Proposal([], frozenset())
    search = LocalSearch(world, list(aided), [], set(), screened)
    proposal = next(search.candidates(dice, ITEM_EFFORT, list(aided.values())), None)
    cells = iter(cell for _, cell in (proposal.placed if proposal else ()))
    for sites in aided:
        sites.promote(list(islice(cells, sites.placement.number)))
    return proposal


def _sites(line: tuple[PlaceLine, Dice], world: World) -> Sites:
    try:
        return Sites(line[0], world, line[1])
    except InputError as error:
        error.locate(line[0].span)
        raise


def _place_items(
    solver: RequirementSolver,
    world: World,
    items: Sequence[Sites],
    instances: Sequence[int],
    results: RequirementResults,
    hopeless: frozenset[int],
) -> Settled | Failure:
    # The first assignment that the `place` lines alone allow is the answer, if it passes.
    if (first_choice := _greedy(items)) is not None:
        result = solver.settle(
            world.with_entities(first_choice), Problem(Logic()), instances, results
        )
        passes = isinstance(result, Settled) and all(
            i in hopeless or not result.results[i].violations for i in instances
        )
        if passes or not items or (isinstance(result, Failure) and result.afterwards):
            return result
    problem, entities = _open_problem(items)
    return solver.settle(
        world.with_entities(entities, problem.logic), problem, instances, results, hopeless
    )


def _least_spacing(placement: PlaceLine, world: World, screened: Iterable[Requirement]) -> int:
    """`require spacing(kind) >= d` says what `apart d` does, and that is far quicker to test."""
    least = placement.apart
    for requirement in screened:
        given = requirement.arguments
        if (
            requirement.name == "spacing"
            and not requirement.soft
            and isinstance(low := given.get("low"), int)
        ):
            ends = requirement.selections
            if all(
                s.op == "entity" and world.setting.is_a(placement.kind, s.args[0]) for s in ends
            ):
                least = max(least, low)
    return least


def _occupied(sites: Sites, entities: Sequence[Placed]) -> Array:
    taken = {cell for _, cell, _ in entities}
    return np.array([not taken.isdisjoint(pair) for pair in sites.cells.tolist()], dtype=bool)


def _greedy(items: Sequence[Sites]) -> list[Placed] | None:
    placed: list[Placed] = []
    for sites in items:
        taken = sites.greedy(np.arange(len(sites.cells)), _occupied(sites, placed))
        if taken is None:
            return None
        placed += [
            (sites.placement.kind, cell, TRUE)
            for cell in dict.fromkeys(sites.cells[taken].ravel().tolist())
        ]
    return placed


def _open_problem(items: Sequence[Sites]) -> tuple[Problem, list[Placed]]:
    problem, entities = Problem(Logic()), list[Placed]()
    claims: dict[int, list[int]] = {}
    for sites in items:
        atoms = [problem.logic.choice() for _ in sites.cells]
        problem.wishes += atoms
        problem.totals.append(
            (sites.placement.number, list(zip(atoms, sites.weights, strict=True)))
        )
        clashes = np.argwhere(np.triu(sites.clashes)).tolist()
        problem.forbidden += [(atoms[first], atoms[second]) for first, second in clashes]
        for atom, pair in zip(atoms, sites.cells.tolist(), strict=True):
            for cell in dict.fromkeys(pair):
                entities.append((sites.placement.kind, cell, atom))
                claims.setdefault(cell, []).append(atom)
    problem.forbidden += [pair for atoms in claims.values() for pair in combinations(atoms, 2)]
    return problem, entities
