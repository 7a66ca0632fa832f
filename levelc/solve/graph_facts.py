"""Facts about getting around, in terms of ledges and pockets rather than cells.

A ledge is a stretch of floor that stands or falls as one, and a pocket a body of open
cells that does. Each is named by its first cell. They keep the ground program small.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from levelc.level.grid import Array, components, touching
from levelc.level.selection import GROUND, SOLID, SPAWNS, Selection
from levelc.movement.graph import Graph
from levelc.solve.engine import Problem
from levelc.space.logic import FALSE, TRUE
from levelc.world import World


def _edge_facts(problem: Problem, graph: Graph, predicate: str, columns: list[Array]) -> None:
    """One fact for each distinct row, holding if any of its edges does."""
    edges = np.flatnonzero(columns[0] != columns[1])
    table = np.column_stack([column[edges] for column in columns])
    undecided = bool(graph.terrain.overlays)
    if undecided:
        table = np.column_stack([table, graph.conditions(edges)])
    # Equal rows are neighbours once sorted by any digest of them, which beats a sort by columns.
    weights = np.arange(1, table.shape[1] + 1, dtype=np.int64) ** 7 * 2_654_435_761 + 1
    table = table[np.argsort(table @ weights, kind="stable")]
    table = table[
        np.concatenate([np.ones(min(1, len(table)), bool), (table[1:] != table[:-1]).any(axis=1)])
    ]
    width = len(columns)
    ways: dict[tuple[int, ...], list[frozenset[int]]] = {}
    for row in table.tolist():
        ways.setdefault(tuple(row[:width]), []).append(frozenset(row[width:]) - {TRUE})
    for key, options in ways.items():
        atom = f"{predicate}({','.join(map(str, key))})"
        simplest: list[frozenset[int]] = []
        for option in sorted(options, key=len):
            if not any(kept <= option for kept in simplest):
                simplest.append(option)
        if simplest[0]:
            problem.guarded[atom] = list(simplest)
        else:
            problem.facts.append(atom)


def moves(problem: Problem, world: World) -> None:
    graph = world.ways.graph
    for cell, condition in zip(graph.cells.tolist(), graph.exists.tolist(), strict=True):
        problem.fact(f"place({cell})", condition)
    _edge_facts(problem, graph, "move", [graph.cells[graph.source], graph.cells[graph.target]])


def ledges(problem: Problem, world: World) -> None:
    graph = world.ways.graph
    for place in np.flatnonzero(graph.area == np.arange(len(graph.area))).tolist():
        problem.fact(f"ledge({graph.cells[place]})", int(graph.exists[place]))
    _edge_facts(problem, graph, "link", [graph.ledge[graph.source], graph.ledge[graph.target]])


def on_ledge(problem: Problem, world: World) -> None:
    graph = world.ways.graph
    for cell, ledge, condition in np.column_stack(
        [graph.cells, graph.ledge, graph.exists]
    ).tolist():
        problem.fact(f"on_ledge({cell},{ledge})", condition)


def jumps(problem: Problem, world: World) -> None:
    graph = world.ways.graph
    ends = [graph.ledge[graph.source], graph.ledge[graph.target]]
    _edge_facts(problem, graph, "jump", [*ends, graph.moves.gap[graph.move]])


def pocket_of(world: World) -> tuple[Array, Array, Array]:
    """Each cell's pocket, the condition that it is open, and the pairs of pockets that touch."""
    is_open = world.terrain.having(SOLID) ^ 1
    first, second = touching(is_open != FALSE, world.wrap)
    conditions = is_open.ravel()
    together = conditions[first] == conditions[second]
    pocket = components(len(conditions), first[together], second[together])
    return (
        pocket,
        conditions,
        np.column_stack([pocket[first[~together]], pocket[second[~together]]]),
    )


def pockets(problem: Problem, world: World) -> None:
    graph, (pocket, is_open, touches) = world.ways.graph, pocket_of(world)
    for cell in np.flatnonzero((pocket == np.arange(len(pocket))) & (is_open != FALSE)).tolist():
        problem.fact(f"pocket({cell})", int(is_open[cell]))
    for first, second in dict.fromkeys(map(tuple, touches.tolist())):
        problem.facts += [f"opening({first},{second})", f"opening({second},{first})"]
    for cell in dict.fromkeys([*graph.ledge.tolist(), *(column[0] for column in _shafts(world))]):
        problem.fact(f"inside({cell},{pocket[cell]})")


def _shafts(world: World) -> list[list[int]]:
    """The columns that may turn out to have no floor at all."""
    if not world.wrap[1]:
        return []
    open_below = world.ways.graph.footing.open_below
    numbers = np.arange(open_below.size).reshape(world.size)
    return [numbers[x, :, z].tolist() for x, z in np.argwhere(open_below.all(axis=1)).tolist()]


def shafts(problem: Problem, world: World) -> None:
    for column in _shafts(world):
        for cell in column:
            problem.fact(f"shaft({column[0]},{cell})")
            problem.fact(f"falls({cell})", int(world.ways.graph.footing.open_below.flat[cell]))


def starts(
    world: World, cells: Selection, stand_in: Selection | None
) -> Iterator[tuple[int, int, int]]:
    """(cell, ledge, condition) for each ledge on which a player may land from a selected cell."""
    graph, logic = world.ways.graph, world.logic
    conditions = world.select(cells).ravel()
    for cell in np.flatnonzero(conditions).tolist():
        for place, _, lands in graph.landings(cell):
            yield cell, int(graph.ledge[place]), logic.all((int(conditions[cell]), lands))
    if stand_in is None:
        return
    # While there is no spawn, one cell stands in: the lowest that could hold one.
    wanted = logic.all(condition ^ 1 for condition in set(conditions.tolist()))
    awaited = cells == SPAWNS and stand_in != GROUND
    for where in (
        [*[Selection("and", (stand_in, GROUND))] * awaited, GROUND] if wanted != FALSE else ()
    ):
        suitable = world.select(where).ravel()
        options = np.flatnonzero(suitable)
        rows = options // world.size[2] % world.size[1]
        for cell in options[np.lexsort((options, rows))].tolist():
            condition = int(suitable[cell])
            yield cell, int(graph.ledge[graph.place_at[cell]]), logic.all((wanted, condition))
            if (wanted := logic.all((wanted, condition ^ 1))) == FALSE:
                return


def touches(world: World, cells: Selection) -> Iterator[tuple[int, int, int]]:
    """(ledge, cell, condition) for each ledge from which a selected cell can be got."""
    graph, logic, spawns = world.ways.graph, world.logic, world.select(SPAWNS).ravel()
    for cell in world.cells(cells):
        spawn = int(spawns[cell])  # A spawn is reached where its player lands.
        for place, _, lands in graph.landings(cell) if spawn != FALSE else ():
            yield int(graph.ledge[place]), cell, logic.all((spawn, lands))
        if spawn == TRUE:
            continue
        place = int(graph.place_at[cell])
        standable = int(graph.exists[place]) if place >= 0 else FALSE
        if standable != FALSE:
            yield int(graph.ledge[place]), cell, standable
        if standable != TRUE and (edges := [edge for edge, _ in graph.touching(cell)]):
            sources = graph.ledge[graph.source[edges]]
            rows = np.column_stack([sources, graph.conditions(np.array(edges))]).tolist()
            for ledge, *needs in dict.fromkeys(map(tuple, rows)):
                yield ledge, cell, logic.all((spawn ^ 1, standable ^ 1, *needs))


def covers(world: World, cells: Selection) -> Iterator[tuple[int, int]]:
    """(ledge, condition) for each ledge with a selected cell on it."""
    graph = world.ways.graph
    conditions = world.logic.both(world.select(cells).ravel()[graph.cells], graph.exists)
    return iter(dict.fromkeys(zip(graph.ledge.tolist(), conditions.tolist(), strict=True)))
