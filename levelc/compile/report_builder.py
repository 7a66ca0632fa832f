"""Turning the solver's results into a report, with each player's figures and routes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, cell_at, position, squared_distances
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.language.lp_header import FAIRNESS, TRAVEL_TIME
from levelc.language.program import RequireLine
from levelc.language.requirements import completed, header_of
from levelc.model.entities import teams_of
from levelc.model.level import Requirement, Route
from levelc.model.report import TIGHT, Player, Verdict, Violation
from levelc.model.selection import ENTITIES, POWERUP, POWERUPS, SPAWNS, Op, Selection
from levelc.query.races import Races, is_race, ties_until
from levelc.query.world import World
from levelc.solve.engine import Violated
from levelc.solve.graph_facts import pockets_of
from levelc.solve.heuristics import latest_tie
from levelc.solve.lacking_ways import LackingWays
from levelc.solve.requirement_solver import RequirementResult, RequirementResults
from levelc.sources.maps.rooms import where_in_world

_GOALS_COMPARED = 256  # Of a larger selection, an even sample.
_USUAL_TIE = {"within": 50, "frames": 3}  # For levels with no line about fairness.


def verdicts(
    world: World,
    require_lines: Sequence[RequireLine],
    results: RequirementResults,
    ruled: bool = True,
) -> dict[str, Verdict]:
    """By name: `fair`, then `fair#2` for a second use of the same file.

    If `ruled`, the physics is searched for each way that is lacking.
    """
    found: dict[str, Verdict] = {}
    for instance, line in enumerate(require_lines):
        requirement, result = line.requirement, results[instance]
        earlier = sum(
            other.requirement.name == requirement.name for other in require_lines[:instance]
        )
        violations = _violations(world.under(requirement.movement), line, result.violations, ruled)
        violations.sort(key=lambda violation: (violation.reason, violation.at or ()))
        name = requirement.name + (f"#{earlier + 1}" if earlier else "")
        found[name] = Verdict(
            requirement.text, requirement.soft, tuple(violations), *missing(world, line, result)
        )
    return found


def _violations(
    world: World, line: RequireLine, found: Sequence[Violated], ruled: bool
) -> list[Violation]:
    """One for each ledge, though it may be at fault in many states."""
    distinct: dict[Violated, Violation] = {}
    ways = LackingWays(world, line)
    for violated in sorted(found, key=lambda v: (v.reason, v.where or 0, v.inventory or ())):
        known = distinct.get(key := violated._replace(inventory=None))
        if not known or known.ruling == TIGHT:
            ruling = ways.ruling(violated) if ruled and not line.requirement.negated else None
            violation = known or _violation(world, violated, line)
            is_timed = (
                ruled and line.header.heuristic == TRAVEL_TIME and len(distinct) < limits.PLAYERS
            )
            if is_timed and not known and violation.at:
                violation = _with_times(world, line, cell_at(violation.at, world.size), violation)
            distinct[key] = violation._replace(ruling=ruling.verdict if ruling else "")
    return list(dict.fromkeys(distinct.values()))


def missing(world: World, line: RequireLine, result: RequirementResult) -> tuple[str, bool]:
    """Why a line had nothing to judge, if it hadn't, and whether it is skipped for that."""
    if result.violations or not result.unjudged:
        return "", False
    header, requirement = line.header, line.requirement
    order = [*header.judges, *header.says, *result.unjudged]
    reason = min(result.unjudged, key=lambda reason: (line.excuses(reason), order.index(reason)))
    text = header.says.get(reason, reason.replace("_", " "))
    if isinstance(cells := requirement.arguments.get(reason), Selection):
        is_named = cells.op in (Op.ENTITY, Op.TILE, Op.TRAIT, Op.REGION)
        name = f"`{cells.args[0] if is_named else reason}`"
        if world.tally(cells):
            text = f"{name} {text}"
        else:
            text = f"there is no {name}" if is_named else f"{name} selects no cell"
    return text, line.excuses(reason) or requirement.soft or requirement.allow_empty


def _end_of_way(world: World, start: int, targets: Selection) -> int | None:
    """Of the places that can be reached from a cell, the nearest to any target."""
    places, goals = world.ways.in_all_states.cells, world.members(targets).cells
    reached = places[world.travel.times([start], places.tolist())[0] < NEVER]
    if not (len(reached) and len(goals)):
        return None
    goals = goals[:: -(-len(goals) // _GOALS_COMPARED)]
    squares = squared_distances(reached, goals, world.size, world.wrap)
    return int(reached[squares.min(axis=1).argmin()])


def _violation(world: World, violated: Violated, line: RequireLine) -> Violation:
    reason, where, extent, toward, _ = violated
    message = line.header.says.get(reason, reason.replace("_", " "))
    if where is None or not 0 <= where < world.terrain.cells.size:
        return Violation(reason, None, message)
    kinds = [kind for kind, cell, *_ in world.entities if cell == where and not extent]
    targets = line.requirement.arguments.get(toward)
    if isinstance(targets, Selection) and (end := _end_of_way(world, where, targets)) is not None:
        start = world.geometry.shown(position(where, world.size))
        who = f"the {kinds[0]} at {start}" if kinds else "the start"
        where, message = end, f"{who} {message}: this is as near as it gets"
    else:
        message = " ".join([*kinds, message])
    message += where_in_world(
        (r for r, _ in world.regions), position(where, world.size), world.size
    )
    cells = [where]
    if extent == "ledge":
        graph = world.ways.in_all_states
        cells = graph.cells[graph.ledge == where].tolist()
    elif extent == "pocket":
        cells = np.flatnonzero(pockets_of(world).of == where).tolist()
    return Violation(
        reason, position(where, world.size), message, tuple(position(c, world.size) for c in cells)
    )


def _time_to_nearest(world: World, source: int, targets: Sequence[int], is_quickest: bool) -> int:
    if not is_quickest or not targets:
        return int(world.times([source], targets).min(initial=NEVER))
    arrivals = Races(world).nearest(source, targets).values()
    return min((arrival.quickest for arrival in arrivals), default=NEVER)


def _with_times(world: World, line: RequireLine, source: int, violation: Violation) -> Violation:
    """So that whoever wrote a bound on a time can see how far off it is."""
    cells = world.cells(line.header.heuristic_for(line.requirement).arguments["to"])
    targets = [cell for cell in cells if cell != source]
    if (careful := _time_to_nearest(world, source, targets, False)) >= NEVER:
        return violation
    times = f"{careful} frames"
    if world.setting.movement.side_view and len(targets) <= _GOALS_COMPARED:
        quickest = min(careful, _time_to_nearest(world, source, targets, True))
        times = f"{quickest} frames by the quickest way found, and {careful} with care"
    return violation._replace(message=f"{violation.message}: it takes {times}")


def tie_tolerance(requirements: Sequence[Requirement]) -> Mapping[str, Any]:
    for requirement in requirements:
        with suppress(InputError):  # A level can be drawn even if it can't be checked.
            if (header := header_of(requirement := completed(requirement))).heuristic == FAIRNESS:
                return header.heuristic_for(requirement).arguments
    return _USUAL_TIE


def _firsts(world: World, times: Array, tolerance: Mapping[str, Any]) -> Array:
    """For each column of the players' times, the team that is first, or -1 if it is contested."""
    teams = np.array(world.teams)
    best, leader = times.min(axis=0), teams[times.argmin(axis=0)]
    runner_up = np.where(teams[:, None] == leader, 2 * NEVER, times).min(axis=0)
    return np.where((best < NEVER) & (runner_up > latest_tie(best, tolerance)), leader, -1)


def first_teams(
    world: World, requirements: Sequence[Requirement], cells: Sequence[int]
) -> tuple[Array, Array]:
    """For each cell, the team that gets there first, and whether careful play gets anyone there."""
    spawns, tolerance = world.cells(SPAWNS), tie_tolerance(requirements)
    times = careful = world.times(spawns, cells)
    if is_race(world):
        times = Races(world).estimates(spawns, cells, ties_until(tolerance))
    return _firsts(world, times, tolerance), careful.min(axis=0) < NEVER


def players(world: World, requirements: Sequence[Requirement]) -> Iterator[Player]:
    spawns = world.cells(SPAWNS)
    if not spawns:
        return
    cells, tolerance = world.cells(ENTITIES), tie_tolerance(requirements)
    times = world.times(spawns, cells)
    if is_race(world):
        arrivals = Races(world).deciding(spawns, ENTITIES, ties_until(tolerance), POWERUP)
        quickest = {pair: arrival.quickest for pair, arrival in arrivals.items()}
        times = np.array([[quickest.get((s, cell), NEVER) for cell in cells] for s in spawns])
    first = _firsts(world, times, tolerance)
    is_powerup = world.at(POWERUPS, cells) != 0
    kind_at = {cell: kind for kind, cell, *_ in world.entities}
    kinds = np.array([kind_at[cell] for cell in cells])
    item_kinds = sorted({kind_at[cell] for cell in cells if cell not in spawns})
    teams = dict(zip(spawns, world.teams, strict=True))

    def nearest(own: Array, among: Array | list[bool]) -> int | None:
        return time if (time := int(own[among].min(initial=NEVER))) < NEVER else None

    owners = teams_of(world.setting, world.size, world.entities)
    owned = [(e, team) for e, team in zip(world.entities, owners, strict=True) if team]

    def enemies(spawn: int) -> Iterator[tuple[str, int | None]]:
        """For each kind of item that teams own, the time to the nearest that isn't the player's."""
        for kind in sorted({e.kind for e, _ in owned} & {*item_kinds}):
            theirs = [e.cell for e, team in owned if e.kind == kind and team != teams[spawn] + 1]
            time = _time_to_nearest(world, spawn, theirs, is_race(world))
            yield f"enemy {kind}", time if time < NEVER else None

    for (spawn, team), own in zip(teams.items(), times, strict=True):
        yield Player(
            spawn=position(spawn, world.size),
            team=team + 1,
            nearest_powerup=nearest(own, is_powerup),
            nearest_opponent=nearest(own, [teams.get(cell, team) != team for cell in cells]),
            first_to=int((is_powerup & (first == team)).sum()),
            nearest={kind: nearest(own, kinds == kind) for kind in item_kinds}
            | dict(enemies(spawn)),
        )


def routes(world: World) -> tuple[Route, ...]:
    """From each spawn to every other entity that it can reach."""
    cells = world.cells(ENTITIES)
    pairs = [
        (s, t)
        for s in world.cells(SPAWNS)
        for c, t in zip(cells, world.grounded(cells), strict=True)
        if c != s
    ]
    return tuple(filter(None, (world.travel.route(*pair) for pair in pairs)))
