"""The proved route from each spawn to every place, as trees of legs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from levelc.compile.report_builder import tie_tolerance
from levelc.model.level import Json, Requirement
from levelc.model.selection import ENTITIES, POWERUP, SPAWNS
from levelc.movement.legs import Runs, runs_of
from levelc.query.races import Races, is_race, ties_until
from levelc.query.world import World


def route_trees(world: World) -> dict[str, Json]:
    """A leg is [the leg before or -1, its move, the cell of what is then used or -1].

    `moves` are runs of inputs. `ends` has, for each spawn, the last leg to each cell.
    """
    travel, graph = world.travel, world.travel.graph
    targets = dict.fromkeys([*world.ways.places_in_any_state, *world.cells(ENTITIES)])
    moves: list[Runs] = []
    numbers: dict[object, int] = {}
    clocks = {-1: 0}  # At the end of each leg.
    legs: list[tuple[int, int, int]] = []
    ends: list[dict[int, int]] = []
    for spawn in world.cells(SPAWNS):
        known: dict[Hashable, int] = {}
        ends.append({})
        for target in targets:
            fresh, last = [], -1
            for leg in travel.legs(spawn, target):
                if (last := known.get(leg.key, -1)) >= 0:
                    break
                fresh.append(leg)
            for leg in reversed(fresh):
                local = graph.local_move(leg.edge) if leg.edge >= 0 else None
                wait = local.cue.wait(clocks[last]) if local else 0
                move = int(graph.move[leg.edge]) if leg.edge >= 0 else -1, leg.frames, wait
                if move not in numbers:
                    numbers[move] = len(moves)
                    moves.append(runs_of(leg.inputs(graph, clocks[last])))
                clocks[len(legs)] = clocks[last] + sum(run[0] for run in moves[numbers[move]])
                legs.append((last, numbers[move], -1 if leg.used is None else leg.used))
                known[leg.key] = last = len(legs) - 1
            if last >= 0:
                ends[-1][target] = last
    return {"moves": moves, "legs": legs, "ends": ends}


def race_routes(world: World, requirements: Sequence[Requirement]) -> list[dict[int, Json]]:
    """For each spawn, the quickest play to each cell whose time decides a race."""
    spawns, search = world.cells(SPAWNS), Races(world)
    found: dict[int, dict[int, Json]] = {spawn: {} for spawn in spawns}
    tie = ties_until(tie_tolerance(requirements))
    for spawn, target in search.deciding(spawns, ENTITIES, tie, POWERUP) if is_race(world) else ():
        if route := search.route(spawn, target):
            found[spawn][target] = route._asdict()
    return list(found.values())
