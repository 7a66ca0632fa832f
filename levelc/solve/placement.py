"""The unit that settles `place` lines, on frozen geometry.

Candidate sets of spawns are tried in turn, and for each the solver places the items.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import TRUE, Logic
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.language.lp_header import DISTANCE, Heuristic
from levelc.language.program import PlaceLine
from levelc.model.selection import Op
from levelc.movement.ways import Placed
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.first_guesses import FirstGuesses
from levelc.solve.heuristics import placing_heuristics
from levelc.solve.local_search import LocalSearch, Proposal, SearchEffort, players_after
from levelc.solve.odds_search import ODDS_EFFORT, most_even, odds_to_seek
from levelc.solve.place_options import PlaceOptions
from levelc.solve.requirement_solver import (
    Failure,
    Line,
    RequirementResults,
    RequirementSolver,
    Settled,
)
from levelc.solve.schedule import placed_first

# Like all of the local search, these numbers are part of what a seed means.
SPAWN_EFFORT = SearchEffort(candidates=60, sets=24, rounds_per_slot=10)
# A large draft and its travel times cost more than another search, so it gets several.
CELLS_PER_SEARCH = 6_000
MOST_SEARCHES = 10
CANDIDATES_TRIED = 10  # How many candidates that pass the quick tests are followed up.
# With this many items (or mirrored pairs), proving that an order leads nowhere can take
# minutes. So a search must first propose places, which then head the order.
AIDED_ITEMS = range(5, 49)
ITEM_EFFORT = SearchEffort(candidates=1, sets=8, rounds_per_slot=4)


def settle_placements(
    solver: RequirementSolver,
    world: World,
    place_lines: Sequence[PlaceLine],
    instances: Sequence[int],
    results: RequirementResults,
    dice: Dice,
) -> Settled | Failure:
    setting = world.setting
    heuristics = placing_heuristics(solver.require_lines, instances)
    steering: list[Line] = [solver.require_lines[instance] for instance in heuristics]
    blamed: list[Line] = [*place_lines, *steering]
    place_lines = [
        p._replace(apart=_least_spacing(p, world, heuristics.values())) for p in place_lines
    ]
    streams = [
        dice.fork(p.kind, sum(q.kind == p.kind for q in place_lines[:i]))
        for i, p in enumerate(place_lines)
    ]
    lines = list(zip(place_lines, streams, strict=True))
    leading = placed_first(setting)
    item_lines = [line for line in lines if line[0].kind not in leading]
    spawns = [_options(line, world) for line in lines if line not in item_lines]
    # Lines that say where to go relative to the spawns must wait for each candidate.
    steady = [
        _options(line, world)
        for line in item_lines
        if leading.isdisjoint(setting.kinds_mentioned(line[0].on))
    ]
    for options in (*spawns, *steady):
        if not options.can_be_packed():
            return Failure(blamed, options.shortage, [options.line])

    candidates: Iterable[Proposal] = [Proposal([], frozenset())]
    if spawns:
        # A scarce item, such as one prize for four players, suits few sets of spawns.
        kinds, players = [p.kind for p in place_lines], players_after(world, place_lines)
        guides = [s for s in steady if s.line.number < players and kinds.count(s.line.kind) == 1]
        unknown = {p.kind for p, _ in item_lines} - {options.line.kind for options in guides}
        search = LocalSearch(world, spawns, guides, unknown, heuristics)
        searches = min(MOST_SEARCHES, max(1, world.terrain.cells.size // CELLS_PER_SEARCH - 1))
        candidates = _first_found(search, dice.fork("spawns"), searches)

    causes: list[Line] = []
    best: tuple[list[bool], Settled] | None = None
    promising = filter(None, (_with_spawns(c, world, item_lines, heuristics) for c in candidates))
    for number, (candidate, with_spawns, items, guesses) in enumerate(
        islice(promising, CANDIDATES_TRIED)
    ):
        if best and [i in candidate.hopeless for i in instances] >= best[0]:
            continue
        proposal = _propose(with_spawns, items, guesses, heuristics, dice.fork("items", number))
        if proposal is None:
            continue
        result = _place_items(
            solver, with_spawns, items, instances, results, candidate.hopeless | proposal.hopeless
        )
        if isinstance(result, Failure):
            causes += result.blamed
            continue
        dropped = [bool(result.results[instance].violations) for instance in instances]
        if best is None or dropped < best[0]:
            best = dropped, result
        if not any(dropped):
            break
    return best[1] if best else Failure(blamed + causes, "", causes or steering)


def _first_found(search: LocalSearch, dice: Dice, searches: int) -> Iterator[Proposal]:
    """The candidates of the first search that finds any."""
    for _ in range(searches):
        found = search.candidates(dice, SPAWN_EFFORT)
        if first := next(found, None):
            yield first
            yield from found
            return


def _with_spawns(
    candidate: Proposal,
    world: World,
    lines: Sequence[tuple[PlaceLine, Dice]],
    heuristics: Mapping[int, Heuristic],
) -> tuple[Proposal, World, list[PlaceOptions], list[FirstGuesses | None]] | None:
    """Put a candidate's spawns in, unless quick tests show that the items can't follow."""
    with_spawns = world.with_entities([(kind, cell, TRUE) for kind, cell in candidate.placed])
    items = [_options(line, with_spawns) for line in lines]
    if not all(options.can_be_packed() for options in items):
        return None
    there = {kind for kind, _, _ in with_spawns.entities}
    guesses = [
        FirstGuesses.of(
            options, heuristics.values(), there | {s.line.kind for s in items if s is not options}
        )
        for options in items
    ]
    return (candidate, with_spawns, items, guesses) if all(g.exist for g in guesses if g) else None


def _propose(
    world: World,
    items: Sequence[PlaceOptions],
    guesses: Sequence[FirstGuesses | None],
    heuristics: Mapping[int, Heuristic],
    dice: Dice,
) -> Proposal | None:
    """Move places that pass the heuristics to the front of the order. None if there are none."""
    kinds = world.setting.kinds_mentioned(*(s for h in heuristics.values() for s in h.selections))
    aided = {
        options: g for options, g in zip(items, guesses, strict=True) if options.line.kind in kinds
    }
    slots = sum(-(-s.line.number // (1 + s.line.mirrored)) for s in aided)
    odds = odds_to_seek(world, heuristics.values()) if 0 < slots < AIDED_ITEMS.stop else None
    if slots not in AIDED_ITEMS and not odds:
        return Proposal([], frozenset())
    search = LocalSearch(world, list(aided), [], set(), heuristics)
    found = list(search.candidates(dice, ODDS_EFFORT if odds else ITEM_EFFORT, [*aided.values()]))
    if not found:
        return None if slots in AIDED_ITEMS else Proposal([], frozenset())
    proposal = most_even(world, found, odds, dice) if odds else found[0]
    cells = iter(cell for _, cell in (proposal.placed if proposal else ()))
    for options in aided:
        options.promote(list(islice(cells, options.line.number)))
    return proposal


def _options(line: tuple[PlaceLine, Dice], world: World) -> PlaceOptions:
    try:
        return PlaceOptions(line[0], world, line[1])
    except InputError as error:
        error.locate(line[0].span)
        raise


def _place_items(
    solver: RequirementSolver,
    world: World,
    items: Sequence[PlaceOptions],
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


def _least_spacing(line: PlaceLine, world: World, heuristics: Iterable[Heuristic]) -> int:
    """A least `distance` within a kind says what `apart` does, and that is far quicker to test."""
    required: list[int] = [
        heuristic.arguments.get("low", 0)
        for heuristic in heuristics
        if heuristic.name == DISTANCE and not heuristic.soft
        if all(
            s.op == Op.ENTITY and world.setting.is_a(line.kind, s.args[0])
            for s in heuristic.selections
        )
    ]
    return max([line.apart, *required])


def _occupied(options: PlaceOptions, entities: Sequence[Placed]) -> Array:
    taken = {cell for _, cell, _ in entities}
    return np.array([not taken.isdisjoint(pair) for pair in options.cells.tolist()], dtype=bool)


def _greedy(items: Sequence[PlaceOptions]) -> list[Placed] | None:
    placed: list[Placed] = []
    for options in items:
        taken = options.greedy(np.arange(len(options.cells)), _occupied(options, placed))
        if taken is None:
            return None
        placed += [
            (options.line.kind, cell, TRUE)
            for cell in dict.fromkeys(options.cells[taken].ravel().tolist())
        ]
    return placed


def sharing_a_cell(entities: Iterable[Placed]) -> list[tuple[int, int]]:
    """The pairs of conditions under which two of these entities would be in one cell."""
    claims: dict[int, list[int]] = {}
    for _, cell, condition in entities:
        claims.setdefault(cell, []).append(condition)
    return [pair for rivals in claims.values() for pair in combinations(rivals, 2)]


def _open_problem(items: Sequence[PlaceOptions]) -> tuple[Problem, list[Placed]]:
    problem, entities = Problem(Logic()), list[Placed]()
    for options in items:
        atoms = [problem.logic.choice() for _ in options.cells]
        problem.wishes += atoms
        problem.totals.append((options.line.number, list(zip(atoms, options.weights, strict=True))))
        clashes = np.argwhere(np.triu(options.clashes)).tolist()
        problem.forbidden += [(atoms[first], atoms[second]) for first, second in clashes]
        for atom, pair in zip(atoms, options.cells.tolist(), strict=True):
            for cell in dict.fromkeys(pair):
                entities.append((options.line.kind, cell, atom))
    problem.forbidden += sharing_a_cell(entities)
    return problem, entities
