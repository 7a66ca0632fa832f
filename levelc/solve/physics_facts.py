"""Facts from the search of the physics, on which every claim that a player can't rests.

While choices are open they are estimates, or missing. The settled level is then judged again.
"""

from __future__ import annotations

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import beside
from levelc.base import limits
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import SPAWNS, Selection
from levelc.movement.search.rulings import Ruling
from levelc.movement.search.space import Restrictions
from levelc.query.races import Races, ties_until
from levelc.query.symmetry import sides_are_twins
from levelc.solve.request import Request


def races(request: Request, players: Selection, cells: Selection) -> None:
    world, tie = request.world, ties_until(request.arguments)
    sources, targets = world.cells(players), world.cells(cells)
    if not request.is_open:
        request.problem.suspects += targets
        for (source, target), times in Races(world).deciding(sources, cells, tie).items():
            for name, time in times._asdict().items():
                if time < NEVER:
                    request.fact(name, f"{source},{target},{time}")
    elif sources and targets:
        is_few = len(sources) <= limits.PLAYERS
        table = (
            Races(world).estimates(sources, targets, tie)
            if is_few
            else world.times(sources, targets)
        )
        for source, row in zip(sources, table.tolist(), strict=True):
            for target, time in zip(targets, row, strict=True):
                if time < NEVER:
                    request.fact("quickest", f"{source},{target},{time}")


def twins(request: Request, cells: Selection) -> None:
    world = request.world
    if request.is_open or not world.cells(SPAWNS) or not world.setting.movement.side_view:
        return
    if sides_are_twins(world, world.cells(cells)):
        request.problem.facts.append(f"{request.opening('twins')[:-1]})")


def shortcuts(request: Request, first: Selection, second: Selection) -> None:
    """Routes that beat the argument `low`, and sources for which nothing meets `high`."""
    world, low, high = request.world, request.number("low", 0), request.number("high", NEVER)
    sources, targets = world.cells(first), world.cells(second)
    if not sources or not targets or (request.is_open and len(sources) > limits.PLAYERS):
        return
    search = Races(world)
    for source in sources:
        others = [target for target in targets if target != source]
        for target, soonest in zip(
            others, search.soonest(source, others, low - 1) if low else (), strict=False
        ):
            if soonest < low:
                request.problem.suspects += source, target
                is_shown = request.is_open or search.quickest(source, target) < low
                request.fact("shortcut", f"{source},{target},{'shown' if is_shown else 'possible'}")
        is_late = not request.is_open and world.times([source], others).min(initial=NEVER) > high
        if is_late and min(search.soonest(source, others, high), default=NEVER) > high:
            request.fact("out_of_time", source)


def _judged(request: Request) -> bool:
    """Only a runner can do more than the listed moves say."""
    return not request.is_open and request.world.setting.movement.side_view


def _give(request: Request, predicate: str, terms: object, ruling: Ruling) -> None:
    if ruling.verdict != IMPOSSIBLE:
        request.fact(predicate, f"{terms},{'shown' if ruling.route else 'possible'}")
        request.problem.suspects += ruling.cells


def sequence_breaks(
    request: Request, players: Selection, cells: Selection, first: Selection
) -> None:
    world = request.world
    starts = world.cells(players)
    for thing in world.things if _judged(request) else ():
        if thing.bit and world.at(first, thing.cells).any():
            restrictions = Restrictions(spared=frozenset(thing.cells))
            for cell in world.cells(cells):
                _give(
                    request,
                    "sequence_break",
                    cell,
                    world.rulings.of(starts, [cell], False, restrictions),
                )


def bypasses(request: Request, players: Selection, gates: Selection) -> None:
    world = request.world
    starts, graph = world.cells(players), world.ways.in_all_states
    for number, (cells, _, _) in enumerate(world.terrain.changing if _judged(request) else ()):
        if not world.at(gates, cells).any():
            continue
        restrictions = Restrictions(barred=frozenset(cells), unlocked=True)
        known = world.ways.round_gate(starts, cells)
        sides = {side for cell in cells for side in beside(cell, world.size, world.wrap)}
        for near, face in sorted(side for side in sides if side[0] not in cells):
            if near in known:
                request.fact("outflanked", f"{number},{face},shown")
                continue
            ruling = world.rulings.of(starts, [near], False, restrictions)
            _give(request, "outflanked", f"{number},{face}", ruling)
            if (place := int(graph.place_at[near])) >= 0:
                _give(request, "bypass", f"{number},{graph.ledge[place]}", ruling)
