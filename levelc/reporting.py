"""Turning rulings into a report, with each player's figures and routes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from levelc.language.program import Demand
from levelc.level.grid import Array, position
from levelc.level.model import Requirement, Route
from levelc.level.report import Player, Verdict, Violation
from levelc.level.selection import ENTITIES, ONE, POWERUPS, SPAWNS, Selection
from levelc.movement.travel import NEVER
from levelc.solve.engine import Violated
from levelc.solve.graph_facts import pockets_of
from levelc.solve.judge import Rulings
from levelc.world import World

_USUAL_TIE = (50, 3)  # Thousandths and frames, for levels with no `fair` line.


def verdicts(
    world: World, demands: Sequence[Demand], rulings: Rulings, generated: bool
) -> dict[str, Verdict]:
    """By name: `fair`, then `fair#2` for a second use of the same file."""
    found: dict[str, Verdict] = {}
    for instance, (_, _, requirement, header) in enumerate(demands):
        earlier = sum(demand.requirement.name == requirement.name for demand in demands[:instance])
        distinct = dict.fromkeys(rulings[instance].violations)  # One ledge, in many states.
        violations = [_violation(world, violated, header.says) for violated in distinct]
        violations.sort(key=lambda violation: (violation.reason, violation.at or ()))
        subjects = [
            a for name in header.judges if isinstance(a := requirement.arguments[name], Selection)
        ]
        stood_in = generated and any(use.value == "starts" for use in header.uses)
        judged = bool(violations) or stood_in or all(map(world.tally, subjects))
        name = requirement.name + (f"#{earlier + 1}" if earlier else "")
        found[name] = Verdict(requirement.text, requirement.soft, tuple(violations), judged)
    return found


def _violation(world: World, violated: Violated, says: dict[str, str]) -> Violation:
    reason, where, extent = violated
    message = says.get(reason, reason.replace("_", " "))
    if where is None or not 0 <= where < world.terrain.cells.size:
        return Violation(reason, None, message)
    cells = [where]
    if not extent:
        message = " ".join([*(kind for kind, cell, _ in world.entities if cell == where), message])
    if extent == "ledge":
        graph = world.ways.in_all_states
        cells = graph.cells[graph.ledge == where].tolist()
    elif extent == "pocket":
        cells = np.flatnonzero(pockets_of(world).of == where).tolist()
    return Violation(
        reason, position(where, world.size), message, tuple(position(c, world.size) for c in cells)
    )


def first_teams(
    world: World, requirements: Sequence[Requirement], cells: Sequence[int]
) -> tuple[Array, Array]:
    """For each cell, the team that gets there first (-1 if it is contested), and all the times."""
    fair = next((r.arguments for r in requirements if r.name == "fair" and r.program is None), None)
    within, frames = (int(fair["within"]), int(fair["frames"])) if fair else _USUAL_TIE  # type: ignore[arg-type]
    spawns = world.cells(SPAWNS)
    teams = np.array(world.teams)
    times = world.times(spawns, cells)
    best, leader = times.min(axis=0), teams[times.argmin(axis=0)]
    runner_up = np.where(teams[:, None] == leader, 2 * NEVER, times).min(axis=0)
    clear = (best < NEVER) & (runner_up > best + np.maximum(frames, best * within // ONE))
    return np.where(clear, leader, -1), times


def players(world: World, requirements: Sequence[Requirement]) -> Iterator[Player]:
    spawns = world.cells(SPAWNS)
    if not spawns:
        return
    cells = world.cells(ENTITIES)
    first, times = first_teams(world, requirements, cells)
    is_powerup = world.at(POWERUPS, cells) != 0
    kind_at = {cell: kind for kind, cell, _ in world.entities}
    kinds = np.array([kind_at[cell] for cell in cells])
    item_kinds = sorted({kind_at[cell] for cell in cells if cell not in spawns})
    teams = dict(zip(spawns, world.teams, strict=True))

    def nearest(own: Array, among: Array | list[bool]) -> int | None:
        return time if (time := int(own[among].min(initial=NEVER))) < NEVER else None

    for (spawn, team), own in zip(teams.items(), times, strict=True):
        yield Player(
            spawn=position(spawn, world.size),
            team=team + 1,
            nearest_powerup=nearest(own, is_powerup),
            nearest_opponent=nearest(own, [teams.get(cell, team) != team for cell in cells]),
            first_to=int((is_powerup & (first == team)).sum()),
            nearest={kind: nearest(own, kinds == kind) for kind in item_kinds},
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
