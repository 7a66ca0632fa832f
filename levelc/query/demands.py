"""What a finished level demands of a player, on the way to each thing of one kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Vec, position
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import GOAL, GOALS, POWERUP, POWERUPS, SPAWNS, Op, Selection
from levelc.query.world import World


class Demand(NamedTuple):
    """Of the easiest route from a spawn to an entity.

    `window` is its tightest input window in frames, or None if there is no route. The move with
    that window starts at `tightest`, which is None if no move is tight enough to measure.
    """

    spawn: Vec
    kind: str
    at: Vec
    window: int | None
    tightest: Vec | None = None
    mechanics: tuple[str, ...] = ()


def demands(world: World, kind: str | None = None) -> list[Demand]:
    """Unless a kind is given, they are of the goals or, if there are none, of the power-ups."""
    difficulty = world.ways.difficulty(world.entities)
    if kind is not None and kind not in world.setting.kind_named:
        raise InputError(
            f"unknown entity `{kind}`", hints=suggest_or_list(kind, world.setting.kind_named)
        )
    name = kind or (GOAL if world.cells(GOALS) else POWERUP)
    targets, found = world.cells(Selection(Op.ENTITY, (name,))), list[Demand]()
    if not world.cells(SPAWNS):
        raise InputError("the level has no spawn to start from")
    kind_at = {cell: own for own, cell, *_ in world.entities if world.setting.is_a(own, name)}
    for spawn in world.cells(SPAWNS):
        for cell in (cell for cell in targets if cell != spawn):
            ends = position(spawn, world.size), kind_at[cell], position(cell, world.size)
            if (route := difficulty.plainest(spawn, world.grounded([cell]))) is None:
                found.append(Demand(*ends, None))
                continue
            at = None if route.tightest is None else position(route.tightest, world.size)
            found.append(Demand(*ends, route.window, at, route.mechanics))
    if not found:
        wanted = f"`{kind}`" if kind else "goal or power-up"
        raise InputError(
            f"the level has no {wanted} to get to", hints=["name another kind of entity"]
        )
    return found


def may_be_wider(world: World, source: int, targets: Sequence[int], window: int) -> bool:
    """Whether the routes that were timed have no wider window, and yet some other play may."""
    cells = [cell for cell in world.grounded(targets) if cell >= 0]
    difficulty = world.ways.difficulty(world.entities)
    found = [route.window for c in cells if (route := difficulty.easiest(source, [c], window + 1))]
    if not found or max(found) > window:
        return False
    return not all(world.rulings.needs_late_jump(source, cell, window) for cell in cells)


def beyond_careful_play(world: World, sources: Sequence[int], cells: Sequence[int]) -> list[int]:
    """Those of the cells that some source may get to, but only by tight inputs."""
    is_lacking = world.times(sources, cells) >= NEVER
    pairs = ((sources[row], cells[column]) for row, column in np.argwhere(is_lacking).tolist())
    return sorted({c for s, c in pairs if world.rulings.of([s], [c]).verdict != IMPOSSIBLE})


def tightest_window(world: World) -> int | None:
    """For the worst-off spawn: to any goal or, if there is none, to the hardest power-up."""
    goals, spawns = world.cells(GOALS), world.cells(SPAWNS)
    trips = [goals] if goals else [[cell] for cell in world.cells(POWERUPS)]
    difficulty = world.ways.difficulty(world.entities)
    routes = [difficulty.easiest(spawn, targets) for spawn in spawns for targets in trips]
    return min((route.window for route in routes if route), default=None) if all(routes) else None
