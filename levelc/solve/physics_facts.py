"""Facts from the search of the physics, on which every claim that a player can't rests.

While choices are open they are estimates, or missing. The settled level is then judged again.
"""

from __future__ import annotations

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.logic import TRUE
from levelc.base import limits
from levelc.model.report import IMPOSSIBLE, TIGHT
from levelc.model.selection import SPAWNS, Selection
from levelc.movement.search.flights import flights_in, most_separate_routes
from levelc.movement.search.progress import Restrictions
from levelc.movement.search.rulings import Ruling
from levelc.query.demands import beyond_careful_play, may_be_wider
from levelc.query.gates import searches_round, sides_of, way_round, way_to_all_behind
from levelc.query.prizes import maybe_no_tighter, prize_times
from levelc.query.races import Races, ties_until
from levelc.query.symmetry import sides_are_twins
from levelc.solve.request import Request


def races(request: Request, players: Selection, cells: Selection) -> None:
    world, tie = request.world, ties_until({**request.arguments, **request.heuristic})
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
    if not _judged(request) or not world.cells(SPAWNS):
        return
    if sides_are_twins(world, cells):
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
            others, search.soonest_touch(source, others, low - 1) if low else (), strict=False
        ):
            if soonest < low:
                request.problem.suspects += source, target
                is_shown = request.is_open or search.quickest(source, target) < low
                request.fact("shortcut", f"{source},{target},{'shown' if is_shown else 'possible'}")
        is_late = not request.is_open and world.times([source], others).min(initial=NEVER) > high
        if is_late and min(search.soonest(source, others, high), default=NEVER) > high:
            request.fact("out_of_time", source)


def prize_order(request: Request, players: Selection, best: Selection, rest: Selection) -> None:
    """While choices are open, the bound on each time stands in for a real route's too."""
    world = request.world
    sources, prizes, others = world.cells(players), world.cells(best), world.cells(rest)
    if not request.is_open:
        early, slowest = prize_times(world, sources, prizes, others, request.number("by", 0))
        request.problem.suspects += [*list(early)[:1], *slowest]
        for cell, (soonest, quickest) in early.items():
            request.fact("best_time", f"{cell},{soonest},{quickest}")
        if request.arguments.get("harder"):
            for cell in maybe_no_tighter(world, sources, prizes, others, request.number("by", 0)):
                request.fact("forgiving", cell)
        for cell, time in slowest.items():
            request.fact("rest_time", f"{cell},{time if time < NEVER else 'unknown'}")
    elif (
        not world.setting.movement.is_on_grid
        and len(sources) <= limits.PLAYERS
        and list(world.tally(players)) == [TRUE]
    ):
        cells, search = sorted({*prizes, *others}), Races(world)
        careful = world.times(sources, cells).min(axis=0)
        up_to = int(careful[careful < NEVER].max(initial=0))
        bounds = zip(*(search.soonest(source, cells, up_to) for source in sources), strict=True)
        for cell, time in zip(cells, map(min, bounds), strict=True):
            if time < NEVER:
                request.fact("best_time", f"{cell},{time},{time}")
                request.fact("rest_time", f"{cell},{time}")


def _judged(request: Request) -> bool:
    return not (request.is_open or request.world.setting.movement.is_on_grid)


def _is_flown(request: Request) -> bool:
    return _judged(request) and request.world.setting.movement.side_view


def _give(request: Request, predicate: str, terms: object, ruling: Ruling) -> None:
    if ruling.verdict != IMPOSSIBLE:
        request.fact(predicate, f"{terms},{'shown' if ruling.route else 'possible'}")
        request.problem.suspects += ruling.cells


def sequence_breaks(
    request: Request, players: Selection, cells: Selection, first: Selection
) -> None:
    world = request.world
    starts = request.players(players)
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
    starts, graph = request.players(players), world.ways.in_all_states
    for number, (cells, _, _) in enumerate(() if request.is_open else world.terrain.changing):
        if not (world.at(gates, cells).any() and (searches := searches_round(world, cells))):
            continue
        known = world.ways.round_gate(starts, cells)
        for near, face, counts in sides_of(world, cells):
            if not world.ways.ever((counts,)):
                continue
            if near in known:
                request.fact("outflanked", f"{number},{face},shown")
                continue
            ruling = way_round(world, starts, near, searches)
            _give(request, "outflanked", f"{number},{face}", ruling)
            is_on_a_door = not world.ways.gated.with_doors_open((counts,))
            if (place := int(graph.place_at[near])) >= 0 and not is_on_a_door:
                _give(request, "bypass", f"{number},{graph.ledge[place]}", ruling)


def hollow_gates(request: Request, players: Selection, gates: Selection) -> None:
    world = request.world
    for number, (cells, _, _) in enumerate(() if request.is_open else world.terrain.changing):
        if world.at(gates, cells).any():
            verdict = way_to_all_behind(world, request.players(players), cells).verdict
            if verdict != IMPOSSIBLE:
                request.fact("hollow", f"{number},{'shown' if verdict == TIGHT else 'possible'}")


def narrow_jumps(request: Request, players: Selection) -> None:
    """The links that any inputs might make by flying over fewer columns than the bound `low`."""
    world, low = request.world, request.number("low", 0)
    if low > 0 and _is_flown(request):
        flights = flights_in(world.ways.graph, request.players(players))
        if not flights.is_complete:
            request.problem.facts.append(f"{request.opening('unswept')[:-1]})")
        for ledge, widths in flights.widths.items():
            for other in (other for other, width in widths.items() if width < low):
                request.fact("hop", f"{ledge},{other}")


def tight_ways(request: Request, players: Selection, cells: Selection) -> None:
    world = request.world
    if _is_flown(request):
        for cell in beyond_careful_play(world, request.players(players), world.cells(cells)):
            request.fact("tight_way", cell)


def wide_windows(request: Request, first: Selection, second: Selection) -> None:
    world, high = request.world, request.number("high", 0)
    for source in world.cells(first) if _is_flown(request) else ():
        if may_be_wider(world, source, [c for c in world.cells(second) if c != source], high):
            request.fact("wide_window", source)


def most_routes(request: Request, first: Selection, second: Selection) -> None:
    world = request.world
    sources, targets = request.pairs(first, second)
    for source in sources if _judged(request) else ():
        for target, grounded in zip(targets, world.grounded(targets), strict=True):
            if source != target and grounded >= 0:
                count = most_separate_routes(world.ways.graph, sources, source, grounded)
                request.fact("most_ways", f"{source},{target},{count}")
