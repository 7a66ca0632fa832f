"""Where getting around seems to fail, looking in the physics for moves that the list lacks."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from levelc.model.level import Learnt, Requirement
from levelc.model.selection import DEADLY, ENTITIES, SOLID, Selection
from levelc.model.terrain import Terrain
from levelc.movement.graph import Graph
from levelc.movement.move import Move
from levelc.movement.search.sweep import Effort
from levelc.query.world import World
from levelc.solve.requirement_solver import RequirementResult, RequirementSolver

VISITS = 6_000_000  # For one level.
_LARGE = 4000  # Nodes.
_ROUNDS = 8  # With state, new moves lead to new pickups, and so to more moves.
_FROM_STARTS = ("starts", "times", "routes")  # The inputs whose first argument is where to set off.
_TO_TARGETS = ("times", "routes", "windows")  # Those whose second is where to go.


def judged(solver: RequirementSolver, world: World) -> tuple[World, dict[int, RequirementResult]]:
    """The results of every line, and the world with the moves that they were judged by."""
    effort, explored = Effort(VISITS), set[object]()
    for round_ in range(_ROUNDS + 1):
        results = {i: solver.examine(world, i) for i in range(len(solver.require_lines))}
        found = [*_new_moves(solver, world, results, effort, explored)] if round_ < _ROUNDS else []
        if not found:
            break
        setting = replace(world.setting, learnt=(*world.setting.learnt, *found))
        world = world.on(Terrain(setting, world.terrain.cells))
    return world, results


def _new_moves(
    solver: RequirementSolver,
    world: World,
    results: Mapping[int, RequirementResult],
    effort: Effort,
    explored: set[object],
) -> Iterator[Learnt]:
    """Those that lead on from the players, and from each fault."""
    depth = world.size[2]
    for instance, (_, _, requirement, header) in enumerate(solver.require_lines):
        uses = [use.parts[0].value for use in header.uses if use.value in _FROM_STARTS]
        faults = [v for v in results[instance].violations if v.where is not None]
        if not (uses and faults and world.setting.movement.side_view) or requirement.negated:
            continue
        from levelc.movement.search.learning import MoveFinder

        moving = world.under(requirement.movement)
        size = world.terrain.cells.size
        marked = [v.where for v in faults if v.where is not None and 0 <= v.where < size]
        starts = _selected(moving, requirement, uses)
        wanted = {*marked, *_selected(moving, requirement, (v.toward for v in faults))}
        ends = (use.parts[1].value for use in header.uses if use.value in _TO_TARGETS)
        wanted |= {*_selected(moving, requirement, ends)} & {*moving.cells(ENTITIES)}
        wanted |= {cell for thing in moving.things for cell in thing.cells if not thing.is_door}
        for graph, cells in _views(moving, starts):
            terrain, finders = graph.terrain, dict[int, MoveFinder]()
            view = (
                terrain.digest,
                *(t.traits for t in terrain.setting.tiles),
                *terrain.setting.movement.constants.items(),
                terrain.devices,
            )
            floating = [
                c for c in wanted if graph.place_at[c] < 0 and not terrain.having(SOLID).flat[c]
            ]
            for cell in dict.fromkeys([*cells, *marked]):
                landing = next(graph.landings(cell), None)
                prizes = floating if cell in cells else []
                if landing and (task := (view, cell, frozenset(prizes))) not in explored:
                    explored.add(task)
                    if (z := cell % depth) not in finders:
                        finders[z] = MoveFinder(graph, z, effort)
                    finders[z].explore(landing[0], prizes)
            for local in [local for finder in finders.values() for local in finder.found]:
                if _keeps_clear_of_changes(world, local.source, local.move):
                    yield Learnt(local, terrain.setting.movement.constants)
            if sum(finder.size for finder in finders.values()) > _LARGE:
                finders.clear()
                gc.collect()  # A search is full of cycles, and each state may need another.


def _selected(world: World, requirement: Requirement, arguments: Iterable[str]) -> list[int]:
    given = map(requirement.arguments.get, arguments)
    return [cell for cells in given if isinstance(cells, Selection) for cell in world.cells(cells)]


def _views(world: World, starts: list[int]) -> Iterator[tuple[Graph, list[int]]]:
    """The level as it is in each state that the moves lead to, and where they do."""
    if not world.setting.states:
        yield world.ways.graph, starts
        return
    gated, travel = world.ways.gated, world.ways.state_travel(world.entities)
    views: dict[object, tuple[Terrain, list[int]]] = {}
    for cell, held in (found for start in starts for found in travel.situations(start)):
        values = gated.values[held.values]
        opened = [c for n, door in enumerate(gated.doors) if held.used >> n & 1 for c in door.cells]
        if (key := world.terrain.state_key(values, opened)) not in views:
            views[key] = world.terrain.in_state(values, opened), []
        views[key][1].append(cell)
    yield from ((Graph(terrain), cells) for terrain, cells in views.values())


def _keeps_clear_of_changes(world: World, cell: int, move: Move) -> bool:
    """A move's needs tell walls from air, but not whether a platform or ladder has come or gone."""
    (width, height, depth), tiles = world.size, world.setting.tiles
    unsure = [
        tile.changes and bool(tile.traits.union(*(t for _, t in tile.when)) - {SOLID, DEADLY})
        for tile in tiles
    ]
    x, y = divmod(cell // depth, height)
    return not any(
        unsure[world.terrain.cells[(x + dx) % width, (y + dy + row) % height, cell % depth]]
        for _, dx, dy in move.needs
        for row in (-1, 0, 1)
    )
