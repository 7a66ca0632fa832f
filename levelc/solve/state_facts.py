"""Facts about getting around in a level with state. state.lp turns them into situations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from levelc.algorithms.logic import FALSE, TRUE
from levelc.base.errors import InputError
from levelc.model.selection import Selection
from levelc.model.state import Effect
from levelc.movement.uses import Usable, usables, uses
from levelc.query.gates import is_underneath, sides_of
from levelc.solve import graph_facts
from levelc.solve.engine import Rules
from levelc.solve.request import Request


@cache
def _rules() -> Rules:
    return Rules(Path(__file__).with_name("state.lp").read_text(encoding="utf-8"))


def gated(request: Request, needs: Iterable[int], there: int = TRUE) -> Iterator[tuple[int, int]]:
    """Each gate behind which the needs are met, by number, and the condition that they then are."""
    problem, gates = request.problem, request.problem.gates
    for gate, rest in request.world.ways.gated.cases(needs):
        if gate not in gates:
            gates[gate] = number = len(gates)
            problem.facts += [f"_allows({number},{values})" for values in sorted(gate.values)]
            problem.facts.append(f"_doors({number},{gate.doors},{gate.opened})")
        if (condition := request.world.logic.all((there, rest))) != FALSE:
            yield gates[gate], condition


def effects_of(things: Iterable[Usable]) -> list[Effect]:
    """In the order in which the facts number them."""
    return list(dict.fromkeys(thing.effect for thing in things))


def situations(request: Request) -> None:
    problem, world = request.problem, request.world
    if (rules := _rules()) in problem.programs:
        return
    problem.programs.append(rules)
    terrain, graph = world.ways.gated, world.ways.in_all_states
    problem.fact(f"_initially({terrain.start.values})")

    def give(name: str, head: str, needs: Iterable[int], there: int = TRUE, tail: str = "") -> None:
        for gate, condition in gated(request, needs, there):
            problem.fact(f"_{name}({head},{gate}{tail})", condition)
            problem.fact(f"_may_{name}({head},{gate}{tail})")

    for ledge, exists in graph_facts.each_ledge(graph):
        give("ledge", str(ledge), (exists,))
    ends = [graph.ledge[graph.source], graph.ledge[graph.target]]
    for (source, target), options in graph_facts.edge_options(graph, ends, True).items():
        for needs in options:
            give("link", f"{source},{target}", needs)
    things = usables(world.terrain, world.entities)
    effects = effects_of(things)
    for number, effect in enumerate(effects):
        changes = enumerate(terrain.after(effect))
        problem.facts += [f"_effect({number},{x},{y})" for x, y in changes if y is not None]
    problem.facts += [f"_thing({effects.index(thing.effect)},{thing.bit})" for thing in things]
    for thing, _, source, target, asked, *_ in uses(graph, things):
        tail = f",{effects.index(thing.effect)},{thing.bit}"
        give("use", f"{graph.ledge[source]},{graph.ledge[target]}", asked, thing.there, tail)
    if not world.setting.top_down:
        found = graph_facts.Pockets(terrain)
        for pocket, is_open in found.each():
            give("pocket", str(pocket), (is_open,))
        problem.facts += [f"_opening({first},{second})" for first, second in found.openings]
        problem.facts += [f"_inside({c},{found.of[c]})" for c, _ in graph_facts.each_ledge(graph)]


def _first_ledges(request: Request, cells: Selection) -> Iterator[tuple[int, int, int]]:
    world, terrain = request.world, request.world.ways.gated
    for cell, ledge, there, needs in graph_facts.starts(world, cells, request.stand_in):
        if condition := world.logic.all((there, terrain.holds(needs, terrain.start))):
            yield cell, ledge, condition


def starts(request: Request, cells: Selection) -> None:
    situations(request)
    values = request.world.ways.gated.start.values
    for cell, ledge, condition in _first_ledges(request, cells):
        request.fact("start", f"{cell},({ledge},({values},0))", condition)
        request.problem.fact(f"_seed({ledge})")


def touches(request: Request, cells: Selection) -> None:
    situations(request)
    head = f"_touch({request.instance},"
    rule = f"{request.opening('touch')}(L,V),C) :- _situation(L,V), {head}L,C,G), _passes(V,G)."
    request.problem.programs.append(Rules(rule))
    for ledge, cell, there, needs in graph_facts.touches(request.world, cells):
        for gate, condition in gated(request, needs, there):
            request.problem.fact(f"{head}{ledge},{cell},{gate})", condition)


def used(request: Request, cells: Selection) -> None:
    world = request.world
    things = usables(world.terrain, world.entities)
    if set(world.cells(cells)) - {cell for thing in things if thing.bit for cell in thing.cells}:
        raise InputError("only a door, or an entity that `gives` or `costs`, is ever used up")
    if things:
        situations(request)
    for thing in things:
        for cell in thing.cells if thing.bit else ():
            if world.select(cells).flat[cell]:
                head = f"{request.opening('used')}(L,(X,B)),{cell})"
                body = f"_situation(L,(X,B)), B & {thing.bit} != 0"
                request.problem.programs.append(Rules(f"{head} :- {body}."))


def detours(request: Request, sources: Selection, gates: Selection) -> None:
    """The ways between ledges with every door open, and which gates each passes through."""
    problem, world = request.problem, request.world
    terrain, graph = world.ways.gated, world.ways.in_all_states
    for _, ledge, condition in _first_ledges(request, sources):
        request.fact("source", ledge, condition)
    crossed: dict[int, tuple[int, ...]] = {}
    for number, (cells, _, there) in enumerate(world.terrain.changing):
        chosen = world.logic.any(world.select(gates).flat[cells].tolist())
        request.fact("gate", f"{number},{cells[0]}", world.logic.all((there, chosen)))
        for edge in {edge for cell in cells for edge in graph.entering(cell).tolist()}:
            crossed[edge] = (*crossed.get(edge, ()), number)
        for near, face, counts in sides_of(world, cells):
            if (place := int(graph.place_at[near])) >= 0:
                is_there = terrain.with_doors_open((int(graph.exists[place]), counts))
                request.fact("side", f"{number},{face},{graph.ledge[place]}", is_there)
                if is_underneath(world, face):
                    request.fact("underneath", f"{number},{graph.ledge[place]}", is_there)
    kinds = list(dict.fromkeys([(), *crossed.values()]))
    for kind, numbers in enumerate(kinds):
        problem.facts += [f"{request.opening('crosses')}{kind},{number})" for number in numbers]
    kind_of = np.zeros(len(graph.source), int)
    kind_of[list(crossed)] = list(map(kinds.index, crossed.values()))
    columns = [graph.ledge[graph.source], graph.ledge[graph.target], kind_of]
    for (source, target, kind), options in graph_facts.edge_options(graph, columns, True).items():
        for needs in options:
            request.fact("way", f"{source},{target},{kind}", terrain.with_doors_open(needs))
