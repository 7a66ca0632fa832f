"""Facts about traps that the listed moves don't lead to. They are for settled levels only."""

from __future__ import annotations

from levelc.algorithms.grid import beside
from levelc.model.report import TIGHT
from levelc.model.selection import Selection
from levelc.query.snares import caught_in, endless_falls
from levelc.query.strays import can_stray, stray_situations
from levelc.query.world import World
from levelc.solve.graph_facts import touches
from levelc.solve.request import Request


def snares(request: Request, players: Selection, places: Selection) -> None:
    world, only_reached = request.world, bool(request.arguments.get("only_reached"))
    for cell in caught_in(world, request.players(players), places, only_reached):
        request.fact("snare", cell)
        request.problem.suspects += _with_neighbours(world, cell)


def strays(
    request: Request, players: Selection, places: Selection, goals: Selection, may_go_home: bool
) -> None:
    world = request.world
    if not (can_stray(world) and (starts := request.players(players))):
        return
    if not (world.tally(places) and (may_go_home or world.cells(goals))):
        return
    finishes = [(ledge, needs) for ledge, _, there, needs in touches(world, goals) if there]
    for start in starts:
        found = stray_situations(world, start, places, finishes, may_go_home)
        for (ledge, (values, used)), verdict in found.items():
            situation = f"({ledge},({values},{used}))" if world.setting.states else ledge
            request.fact("stray", f"{situation},{'possible' if verdict == TIGHT else 'unswept'}")
            # The trap may be mended at the ledge, or at something that was used on the way.
            request.problem.suspects += (c for t in world.things if t.bit & used for c in t.cells)
            request.problem.suspects += _with_neighbours(world, ledge)


def _with_neighbours(world: World, cell: int) -> list[int]:
    return [cell, *(near for near, _ in beside(cell, world.size, world.wrap))]


def endless(request: Request, players: Selection) -> None:
    world, only_reached = request.world, bool(request.arguments.get("only_reached"))
    for cell in endless_falls(world, request.players(players), only_reached):
        request.fact("endless", cell)
        request.problem.suspects += range(cell, cell + world.size[1] * world.size[2], world.size[2])
