"""Facts about what routes demand: what their moves pass, how far they fall, and their timing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.logic import TRUE
from levelc.base.errors import InputError
from levelc.model.selection import Selection
from levelc.movement.falls import falls_of
from levelc.movement.graph import Graph
from levelc.movement.physics import TILE
from levelc.movement.timing import WIDEST
from levelc.movement.uses import Usable, usables, uses
from levelc.query.world import World
from levelc.solve import graph_facts, state_facts
from levelc.solve.engine import Rules
from levelc.solve.request import Request

_NO_CELL = "none"


class _Passage(NamedTuple):
    """A way between two ledges. `there` is a condition of the world, and `needs` of the graph."""

    source: int
    target: int
    cell: int | str
    there: int
    needs: Iterable[int]
    used: Usable | None = None


def _passing(world: World, graph: Graph, cells: Selection) -> Iterator[_Passage]:
    for target, link in graph_facts.passages(world, graph, cells, graph.target):
        yield _Passage(link[0], target, *link[1:])


def _using(world: World, graph: Graph, most_rows: float = math.inf) -> Iterator[_Passage]:
    """`most_rows` limits the fall through a door that is opened underfoot."""
    things = usables(world.terrain, world.entities)
    for thing, cell, source, target, needs, _, falls, _ in uses(graph, things):
        if not falls or graph.rows_down(*graph.cells[[source, target]].tolist()) <= most_rows:
            ends = int(graph.ledge[source]), int(graph.ledge[target])
            yield _Passage(*ends, cell, thing.there, needs, thing)


def _give(request: Request, predicate: str, passages: Iterable[_Passage]) -> None:
    """The facts predicate(I,N,M,C). With state, rules turn the ledges into situations."""
    problem, world, head = request.problem, request.world, request.opening(predicate)
    if not world.setting.states:
        for source, target, cell, there, needs, _ in passages:
            request.fact(predicate, f"{source},{target},{cell}", world.logic.all((there, *needs)))
        return
    state_facts.situations(request)
    gated = f"_passage({request.instance},{predicate},"
    body = f"_situation(L,V), _passes(V,G), {gated}L,M,C,G"
    rules = Rules(
        f"{head}(L,V),(M,V),C) :- {body},none)."
        f"{head}(L,V),(M,W),C) :- {body},(E,Bit)), _becomes(V,E,Bit,W)."
    )
    problem.programs += [rules] * (rules not in problem.programs)
    effects = state_facts.effects_of(usables(world.terrain, world.entities))
    for source, target, cell, there, needs, used in passages:
        use = f"({effects.index(used.effect)},{used.bit})" if used else "none"
        for gate, condition in state_facts.gated(request, needs, there):
            problem.fact(f"{gated}{source},{target},{cell},{gate},{use})", condition)


def passes(request: Request, cells: Selection) -> None:
    world, graph = request.world, request.world.ways.in_all_states
    if selected := set(world.cells(cells)):
        # A door is opened from beside it, which isn't to pass it.
        taken = (p for p in _using(world, graph) if p.cell in selected)
        pickups = (p for p in taken if p.used and not p.used.is_door)
        _give(request, "pass", [*_passing(world, graph, cells), *pickups])


def short_falls(request: Request, cells: Selection) -> None:
    world, most = request.world, request.number("tiles", 0)
    if not world.setting.movement.side_view:
        hints = ["set its `safe_drop`"] * world.setting.movement.among_blocks
        raise InputError("only a `runner` has falls to limit", hints=hints)
    if most < 0:
        raise InputError("the limit on a fall can't be negative")
    every = world.ways.in_all_states
    graph = every.only(falls_of(every.moves)[every.move] <= most * TILE // ONE)
    passages = [*_passing(world, graph, cells)]
    # The moves between ledges are the same for every selection, and are given once.
    if (given := f"_short_links({request.instance})") not in request.problem.facts:
        request.problem.fact(given)
        ends = [graph.ledge[graph.source], graph.ledge[graph.target]]
        undecided = bool(graph.terrain.overlays or world.setting.states)
        for (source, target), options in graph_facts.edge_options(graph, ends, undecided).items():
            passages += [_Passage(source, target, _NO_CELL, TRUE, sorted(o)) for o in options]
        passages += [p._replace(cell=_NO_CELL) for p in _using(world, graph, most // ONE)]
    _give(request, "short", passages)


def windows(request: Request, first: Selection, second: Selection) -> None:
    """For a measure, a window is timed only until it is known how it compares with the bounds."""
    if request.arguments.get("harder") is False:
        return
    world, low, high = request.world, request.number("low", 1), request.number("high", -1)
    if max(low, high + 1) > WIDEST:
        hint = f"a bound can be at most `>= {WIDEST}`, or `< {WIDEST}`"
        raise InputError(f"windows are measured only up to {WIDEST} frames", hints=[hint])
    most = max(low, high + 1) if request.arguments.keys() & {"low", "high"} else WIDEST
    difficulty = world.ways.difficulty(world.entities)
    sources, targets = request.trips(first, second)
    for source in sources:
        for target, grounded in zip(targets, world.grounded(targets), strict=True):
            if source != target and (route := difficulty.easiest(source, [grounded], most)):
                tightest = route.tightest if route.window < most else None
                where = source if tightest is None else tightest
                request.fact("window", f"{source},{target},{route.window},{where}")
