"""Repairs that move entities and leave the tiles alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from levelc.algorithms.grid import Array, squared_distances
from levelc.algorithms.logic import TRUE, Logic
from levelc.base.dice import Dice
from levelc.language.lp_header import ODDS
from levelc.language.program import PlaceLine
from levelc.model.entities import Placed, sort_of
from levelc.model.level import Region
from levelc.model.selection import GOALS, SPAWNS, Op, Selection
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.heuristics import placing_heuristics
from levelc.solve.local_search import LocalSearch, SearchEffort
from levelc.solve.place_options import MOST_OPTIONS, PlaceOptions
from levelc.solve.placement import sharing_a_cell
from levelc.solve.requirement_solver import Settled
from levelc.solve.spawn_search import passes
from levelc.tools.repair.task import RepairTask

SEARCH = SearchEffort(candidates=24, sets=16, rounds_per_slot=8)
CANDIDATES_TRIED = 4  # The nearest of those candidates, which are put to the solver.
MOST_MOVED_IN_TURN, GROUPS = 3, 12


def nearest_first(cells: Array, to: Sequence[int], world: World) -> list[int]:
    squares = squared_distances(cells, np.array(to), world.size, world.wrap).min(axis=1)
    ordered: list[int] = cells[np.argsort(squares, kind="stable")].tolist()
    return ordered


def let_move(
    task: RepairTask, world: World, problem: Problem, movers: Sequence[Placed], most_options: int
) -> tuple[list[Placed], list[int]]:
    """The world's entities with these ones' places left open, and the wishes for those places."""
    entities, wishes = list[Placed](), list[int]()
    for kind, team in dict.fromkeys(map(sort_of, movers)):
        alike = [entity for entity in movers if sort_of(entity) == (kind, team)]
        homes = [entity.cell for entity in alike]
        options = nearest_first(task.allowed.cells_for(world, kind), homes, world)[:most_options]
        stays = [problem.logic.choice() for _ in homes]
        empty = [problem.logic.choice() for _ in options]
        there = [*stays, *(atom ^ 1 for atom in empty)]
        # The first to stay empty are the furthest.
        wishes += [*empty[::-1], *stays]
        problem.costs += [atom ^ 1 for atom in stays]
        problem.totals.append((len(homes), [(condition, 1) for condition in there]))
        every = [*alike, *(Placed(kind, cell, TRUE, team) for cell in options)]
        entities += [e._replace(there=c) for e, c in zip(every, there, strict=True)]
    problem.forbidden += sharing_a_cell(entities)
    return [*(e for e in world.entities if e not in movers), *entities], wishes


def fewest_moves(task: RepairTask, world: World, most: int) -> World | None:
    """The world with at most so many entities moved, and every requirement met."""
    failing = task.faults(world, task.instances)
    if not failing:
        return world
    setting = world.setting
    selections = [s for instance in failing for s in task.solver.encodings[instance].selections]
    # The solver can't leave open where players start, or where keys lie: those are tried in turn.
    pinned = setting.kinds_mentioned(SPAWNS, GOALS)
    items = setting.kinds_mentioned(*selections) - pinned - setting.acting_kinds
    # Bringing the start to the goal would mend any map, so spawns move only for the sake of times.
    for_times = all(task.solver.encodings[instance].needs_frozen for instance in failing)
    leading = setting.acting_kinds | (setting.kinds_mentioned(SPAWNS) if for_times else set())
    movable = [entity for entity in world.entities if entity[0] in leading]
    best = None
    for count in range(min(len(movable), MOST_MOVED_IN_TURN) + 1):
        for group in islice(combinations(movable, count), GROUPS):
            for moved in _with_group_moved(task, world, group, items) if count <= most else ():
                if count <= most and (found := _move_items(task, moved, items, most - count)):
                    best, most = found, len(set(found.entities) - set(world.entities)) - 1
    return best


def _move_items(task: RepairTask, world: World, kinds: set[str], most: int) -> World | None:
    problem = Problem(Logic(), most_cost=most)
    movers = [entity for entity in world.entities if entity[0] in kinds] if most else []
    entities, problem.wishes = let_move(task, world, problem, movers, MOST_OPTIONS)
    opened = world.holding(entities, problem.logic)
    result = task.solver.settle(opened, problem, task.instances, {})
    return result.world if isinstance(result, Settled) else None


def _with_group_moved(
    task: RepairTask, world: World, group: Sequence[Placed], items: set[str]
) -> Iterator[World]:
    """With some entities elsewhere: where that may be enough, then where items can follow."""
    if not group:
        yield world
        return
    staying = [entity for entity in world.entities if entity not in group]
    regions = [
        (Region(f" {k}", task.allowed.cells_for(world, k), None, {}), TRUE) for k, *_ in group
    ]
    emptied = world.holding(staying).with_regions(regions)
    dice = Dice(b"repair")
    lines = [
        PlaceLine(None, 0, k, 1, Selection(Op.REGION, (f" {k}",)), 0, (), own)
        for k, _, _, own in group
    ]
    options = [PlaceOptions(line, emptied, dice.fork(index)) for index, line in enumerate(lines)]
    heuristics = placing_heuristics(task.solver.require_lines, task.instances)
    sifted = any(heuristic.name != ODDS for heuristic in heuristics.values())
    homes = np.array([entity.cell for entity in group])

    def distance(placed: list[Placed]) -> int:
        cells = np.array([entity.cell for entity in placed])
        return int(squared_distances(cells, homes, world.size, world.wrap).min(axis=1).sum())

    for unknown in dict.fromkeys((frozenset(), frozenset(items))):
        candidates = LocalSearch(emptied, options, [], set(unknown), heuristics).candidates(
            dice, SEARCH
        )
        nearest = sorted((candidate.placed for candidate in candidates), key=distance)
        worlds = (emptied.with_entities(placed) for placed in nearest)
        borne_out = (moved for moved in worlds if passes(moved, set(unknown), heuristics))
        # With no heuristic to sift them, near and far are equally likely to do.
        for moved in islice(borne_out, CANDIDATES_TRIED if sifted else None):
            yield world.holding(moved.entities)
