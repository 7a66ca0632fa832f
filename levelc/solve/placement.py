"""The unit that settles `place` lines, on frozen geometry.

Candidate sets of spawns are tried in turn, and for each the solver places the items.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import Logic
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.language.lp_header import DISTANCE, Heuristic
from levelc.language.program import PlaceLine, RequireLine
from levelc.model.entities import Placed
from levelc.model.selection import Op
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
from levelc.solve.spawn_search import SpawnSearch, passes

# Like all of the local search, these numbers are part of what a seed means.
CANDIDATES_TRIED = 10  # How many sets that pass the quick tests are followed up.
CANDIDATES_FOR_ODDS = 6  # If the likeliest sets give uneven odds, another draft is a better bet.
# With more items (or matching sets) than the first number, proving that an order leads nowhere
# can take minutes. So a search must first propose places, which then head the order.
MOST_UNAIDED, MOST_AIDED = 4, 48
ITEM_EFFORT = SearchEffort(candidates=1, sets=8, rounds_per_slot=4)


class _Outlook(NamedTuple):
    hopeless: frozenset[int]  # The preferences that the places at the front are known to fail.
    is_vetted: bool  # Whether they pass the heuristics for all that is required.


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

    def leaves_room(with_spawns: World) -> bool:
        waiting = (line for line in item_lines if all(line[0] is not s.line for s in steady))
        return all(_options(line, with_spawns).can_be_packed() for line in waiting)

    candidates: Iterable[Proposal] = [Proposal([], frozenset())]
    if spawns:
        # A scarce item, such as one prize for four players, suits few sets of spawns.
        kinds, players = [p.kind for p in place_lines], players_after(world, place_lines)
        guides = [s for s in steady if s.line.number < players and kinds.count(s.line.kind) == 1]
        unplaced = {p.kind for p, _ in item_lines}
        search = SpawnSearch(world, spawns, guides, unplaced, heuristics, leaves_room)
        candidates = search.candidates(dice.fork("spawns"))

    causes: list[Line] = []
    best: tuple[list[bool], Settled] | None = None
    for with_spawns, items, (hopeless, is_vetted) in islice(
        _promising(candidates, world, item_lines, heuristics, dice), CANDIDATES_TRIED
    ):
        if best and [i in hopeless for i in instances] >= best[0]:
            continue
        result = _place_items(solver, with_spawns, items, instances, results, hopeless, is_vetted)
        if isinstance(result, Failure):
            causes += result.blamed
            continue
        dropped = result.dropped(instances)
        if best is None or dropped < best[0]:
            best = dropped, result
        if not any(dropped):
            break
    return best[1] if best else Failure(blamed + causes, "", causes or steering)


def _promising(
    candidates: Iterable[Proposal],
    world: World,
    lines: Sequence[tuple[PlaceLine, Dice]],
    heuristics: Mapping[int, Heuristic],
    dice: Dice,
) -> Iterator[tuple[World, list[PlaceOptions], _Outlook]]:
    """Each candidate that passes the quick tests: its spawns, and its items' options."""
    for number, (placed, hopeless) in enumerate(candidates):
        with_spawns = world.with_entities(placed)
        items = [_options(line, with_spawns) for line in lines]
        if not all(options.can_be_packed() for options in items):
            continue
        if outlook := _propose(with_spawns, items, heuristics, dice.fork("items", number)):
            yield with_spawns, items, outlook._replace(hopeless=hopeless | outlook.hopeless)
        if number + 1 >= CANDIDATES_FOR_ODDS:
            odds = odds_to_seek(with_spawns, heuristics.values())
            if odds and not odds.soft:
                return


def _propose(
    world: World, items: Sequence[PlaceOptions], heuristics: Mapping[int, Heuristic], dice: Dice
) -> _Outlook | None:
    """Moves places that pass the heuristics to the front of the order. None if there are none."""
    kinds = world.setting.kinds_mentioned(*(s for h in heuristics.values() for s in h.selections))
    aided = [options for options in items if options.line.kind in kinds]
    slots = sum(-(-options.line.number // options.line.set_size) for options in aided)
    odds = odds_to_seek(world, heuristics.values()) if 0 < slots <= MOST_AIDED else None
    is_plain = aided and not odds and not any(h.soft for h in heuristics.values())
    first = _greedy(items) if is_plain else None
    if not aided or (first and passes(world.with_entities(first), set(), heuristics)):
        return _Outlook(frozenset(), True)
    there = {kind for kind, *_ in world.entities}
    guesses = [
        FirstGuesses.of(
            options, heuristics.values(), there | {s.line.kind for s in items if s is not options}
        )
        for options in aided
    ]
    if not all(g.exist for g in guesses if g):
        return None
    if slots > MOST_AIDED:
        return _Outlook(frozenset(), False)
    search = LocalSearch(world, aided, [], set(), heuristics)
    if not (found := list(search.candidates(dice, ODDS_EFFORT if odds else ITEM_EFFORT, guesses))):
        is_worth_solving = slots <= MOST_UNAIDED and (not odds or odds.soft)
        return _Outlook(frozenset(), False) if is_worth_solving else None
    if not (proposal := most_even(world, found, odds, dice) if odds else found[0]):
        return None
    cells = iter(entity.cell for entity in proposal.placed)
    for options in aided:
        options.promote(list(islice(cells, options.line.number)))
    return _Outlook(proposal.hopeless, True)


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
    is_vetted: bool,
) -> Settled | Failure:
    def solved(chosen: Sequence[int]) -> Settled | Failure:
        problem, entities = _open_problem(items)
        return solver.settle(
            world.with_entities(entities, problem.logic), problem, chosen, results, hopeless
        )

    # The first assignment that the `place` lines alone allow is the answer, if it passes.
    if (first_choice := _greedy(items)) is not None:
        result = solver.settle(
            world.with_entities(first_choice), Problem(Logic()), instances, results
        )
        is_met = isinstance(result, Settled) and all(
            i in hopeless or not result.results[i].violations for i in instances
        )
        is_final = isinstance(result, Failure) and result.afterwards
        if isinstance(result, Failure) and result.by_physics:
            # The solver has only the estimates that these places have passed already.
            is_final = is_vetted and any(
                isinstance(line, RequireLine) and line.header.heuristic for line in result.blamed
            )
        if is_met or not items or is_final:
            return result
        # Races take most of the grounding, so first see whether the rest can be met at all.
        rest = [i for i in instances if not solver.encodings[i].is_provisional]
        if isinstance(result, Failure) and not result.by_physics and len(rest) < len(instances):
            steering = [i for i in rest if not solver.encodings[i].needs_settled]
            if isinstance(without := solved(steering), Failure):
                return without
    return solved(instances)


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
    taken = {entity.cell for entity in entities}
    return np.array([not taken.isdisjoint(pair) for pair in options.cells.tolist()], dtype=bool)


def _greedy(items: Sequence[PlaceOptions]) -> list[Placed] | None:
    placed: list[Placed] = []
    for options in items:
        taken = options.greedy(np.arange(len(options.cells)), _occupied(options, placed))
        if taken is None:
            return None
        placed += [
            options.line.entity(cell)
            for cell in dict.fromkeys(options.cells[taken].ravel().tolist())
        ]
    return placed


def sharing_a_cell(entities: Iterable[Placed]) -> list[tuple[int, int]]:
    """The pairs of conditions under which two of these entities would be in one cell."""
    claims: dict[int, list[int]] = {}
    for _, cell, condition, _ in entities:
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
                entities.append(options.line.entity(cell, atom))
    problem.forbidden += sharing_a_cell(entities)
    return problem, entities
