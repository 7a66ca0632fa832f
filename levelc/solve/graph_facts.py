"""Facts about getting around, in terms of ledges and pockets rather than cells.

A ledge is a stretch of floor that stands or falls as one, and a pocket a body of open
cells that does. Each is named by its first cell. They keep the ground program small.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from levelc.algorithms.arrays import neighbour, touching
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE, TRUE
from levelc.base.errors import InputError
from levelc.model.selection import (
    CLIMBABLE,
    DEADLY,
    GROUND,
    NOWHERE,
    ONE_WAY,
    SOLID,
    SPAWNS,
    Op,
    Selection,
)
from levelc.model.terrain import Terrain
from levelc.movement.graph import Graph
from levelc.query.world import World
from levelc.solve.engine import Problem
from levelc.solve.request import Request


def edge_options(
    graph: Graph, columns: list[Array], undecided: bool
) -> dict[tuple[int, ...], list[frozenset[int]]]:
    """For each distinct row, the simplest sets of conditions under which it has an edge."""
    edges = np.flatnonzero(columns[0] != columns[1])
    table = np.column_stack([column[edges] for column in columns])
    if undecided:
        table = np.column_stack([table, graph.conditions(edges)])
    # Equal rows are neighbours once sorted by any digest of them, which beats a sort by columns.
    weights = np.arange(1, table.shape[1] + 1, dtype=np.int64) ** 7 * 2_654_435_761 + 1
    table = table[np.argsort(table @ weights, kind="stable")]
    is_new = np.ones(len(table), bool)
    is_new[1:] = (table[1:] != table[:-1]).any(axis=1)
    width = len(columns)
    ways: dict[tuple[int, ...], list[frozenset[int]]] = {}
    for row in table[is_new].tolist():
        ways.setdefault(tuple(row[:width]), []).append(frozenset(row[width:]) - {TRUE})
    for key, options in ways.items():
        simplest: list[frozenset[int]] = []
        for option in sorted(options, key=len):
            if not any(kept <= option for kept in simplest):
                simplest.append(option)
        ways[key] = simplest
    return ways


def _edge_facts(problem: Problem, graph: Graph, predicate: str, names: Array, *more: Array) -> None:
    """`names` has what each place goes by, and `more` further terms for each edge."""
    columns = [names[graph.source], names[graph.target], *more]
    for key, simplest in edge_options(graph, columns, bool(graph.terrain.overlays)).items():
        atom = f"{predicate}({','.join(map(str, key))})"
        if simplest[0]:
            problem.guarded[atom] = list(simplest)
        else:
            problem.facts.append(atom)


def moves(request: Request) -> None:
    problem, graph = request.problem, request.world.ways.graph
    for cell, condition in zip(graph.cells.tolist(), graph.exists.tolist(), strict=True):
        problem.fact(f"place({cell})", condition)
    _edge_facts(problem, graph, "move", graph.cells)


def each_ledge(graph: Graph) -> Iterator[tuple[int, int]]:
    """Each ledge's first cell, and the condition that it exists."""
    firsts = graph.area == np.arange(len(graph.area))
    return zip(graph.cells[firsts].tolist(), graph.exists[firsts].tolist(), strict=True)


def ledges(request: Request) -> None:
    problem, graph = request.problem, request.world.ways.graph
    for ledge, exists in each_ledge(graph):
        problem.fact(f"ledge({ledge})", exists)
    _edge_facts(problem, graph, "link", graph.ledge)


def on_ledge(request: Request) -> None:
    ways, graph = request.world.ways, request.world.ways.in_all_states
    for cell, ledge, exists in np.column_stack([graph.cells, graph.ledge, graph.exists]).tolist():
        request.problem.fact(f"on_ledge({cell},{ledge})", ways.ever((exists,)))


def jumps(request: Request) -> None:
    problem, graph = request.problem, request.world.ways.graph
    _edge_facts(problem, graph, "jump", graph.ledge, graph.moves.gap[graph.move])


class Pockets:
    """`of` has each cell's pocket, and `openings` the pairs that touch, both ways round."""

    def __init__(self, terrain: Terrain) -> None:
        is_open = terrain.having(SOLID) ^ 1
        if terrain.has_dynamic_tiles:
            is_open = terrain.logic.either(is_open, terrain.with_mechanics(lambda m: m.may_vanish))
        first, second = touching(is_open != FALSE, terrain.setting.wrap)
        self._open: Array = is_open.ravel()
        together = self._open[first] == self._open[second]
        self.of: Array = components(len(self._open), first[together], second[together])
        pairs = np.column_stack([self.of[first[~together]], self.of[second[~together]]]).tolist()
        self.openings = list(dict.fromkeys(p for a, b in pairs for p in ((a, b), (b, a))))
        for ends in ([d.cell, d.target] for d in terrain.devices if d.target >= 0):
            if self._open[ends].all():
                self.openings.append((int(self.of[ends[0]]), int(self.of[ends[1]])))

    def each(self) -> Iterator[tuple[int, int]]:
        """Each pocket, and the condition that it is open."""
        firsts = np.flatnonzero((self.of == np.arange(len(self.of))) & (self._open != FALSE))
        return zip(firsts.tolist(), self._open[firsts].tolist(), strict=True)


def pockets_of(world: World) -> Pockets:
    return Pockets(world.ways.in_all_states.terrain)


def pockets(request: Request) -> None:
    problem, world = request.problem, request.world
    found = pockets_of(world)
    for pocket, is_open in found.each():
        problem.fact(f"pocket({pocket})", world.ways.ever((is_open,)))
    problem.facts += [f"opening({first},{second})" for first, second in found.openings]
    ledges = [ledge for ledge, _ in each_ledge(world.ways.in_all_states)]
    for cell in dict.fromkeys([*ledges, *(column[0] for column in _shafts(world))]):
        problem.fact(f"inside({cell},{found.of[cell]})")


def situations(request: Request) -> None:
    """With no state, a situation is a ledge."""
    problem, world = request.problem, request.world
    graph = world.ways.graph
    problem.facts += [f"stands({ledge},{ledge})" for ledge, _ in each_ledge(graph)]
    if world.setting.top_down:
        return
    found = pockets_of(world)
    is_open = dict(found.each())
    for first, second in found.openings:
        problem.fact(f"drift(pocket({first}),pocket({second}))", is_open[second])
    for ledge, exists in each_ledge(graph):
        problem.fact(f"drift({ledge},pocket({found.of[ledge]}))")
        problem.fact(f"drift(pocket({found.of[ledge]}),{ledge})", exists)
    for column in _shafts(world):
        problem.fact(f"drift(pocket({found.of[column[0]]}),shaft({column[0]}))")


def lasting(request: Request, cells: Selection) -> None:
    """Refuses a line that would be untrue for a player who has wasted some tiles."""
    world = request.world
    if not (world.terrain.has_dynamic_tiles and world.tally(cells)):
        return
    relied_on, having = world.ways.in_all_states.relies_on, world.terrain.having
    floors = np.any([having(trait) != FALSE for trait in (SOLID, ONE_WAY, CLIMBABLE)], axis=0)
    floors &= (having(DEADLY) != TRUE) & (
        world.terrain.with_mechanics(lambda m: m.crumbles) != TRUE
    )
    for number, tile in enumerate(world.setting.tiles):
        if tile.mechanics.is_lost_for_good:
            there = world.terrain.holding(np.arange(len(world.setting.tiles)) == number)
            # No listed move uses a floor that crumbles, but they do stand on what can be broken.
            # And one that lies on a floor would leave a new place, which nothing has judged.
            matters = neighbour(floors, (0, -1, 0), world.wrap) | (not tile.mechanics.crumbles)
            matters.flat[list(relied_on)] = True
            if there[matters].any():
                hints = ["give the tile `returns`, so that it comes back"]
                if "places" in request.arguments:
                    hints.append(
                        "or ask only for a way from the start: `winnable(places = nowhere)`"
                    )
                message = f"this line can't cover a player who wastes `{tile.name}`"
                raise InputError(f"{message}, which never comes back", hints=hints)


def _shafts(world: World) -> list[list[int]]:
    """The columns that may turn out to have no floor at all."""
    if not world.wrap[1]:
        return []
    open_below = world.ways.graph.footing.open_below
    numbers = np.arange(open_below.size).reshape(world.size)
    return [numbers[x, :, z].tolist() for x, z in np.argwhere(open_below.all(axis=1)).tolist()]


def shafts(request: Request) -> None:
    problem, world = request.problem, request.world
    for column in _shafts(world):
        for cell in column:
            problem.fact(f"shaft({column[0]},{cell})")
            problem.fact(f"falls({cell})", int(world.ways.graph.footing.open_below.flat[cell]))


# The next two give a condition of the world, and then conditions of the graph in all states.
Link = tuple[int, int, int, tuple[int, ...]]


def starts(world: World, cells: Selection, stand_in: Selection | None) -> Iterator[Link]:
    """(cell, ledge, ...) for each ledge on which a player may land from a selected cell."""
    graph, logic = world.ways.in_all_states, world.logic
    selected, conditions = world.members(cells)
    for cell, condition in zip(selected.tolist(), conditions.tolist(), strict=True):
        for place, _, lands in graph.landings(cell):
            yield cell, int(graph.ledge[place]), condition, (lands,)
    if stand_in is None:
        return
    # While there is no spawn, one cell stands in: the lowest that could hold one.
    wanted = logic.all(condition ^ 1 for condition in set(conditions.tolist()))
    if wanted == FALSE:
        return
    awaited = cells == SPAWNS and stand_in not in (GROUND, NOWHERE)
    for where in (Selection(Op.AND, (stand_in, GROUND)), GROUND) if awaited else (GROUND,):
        suitable = world.select(where).ravel()
        options = np.flatnonzero(suitable)
        rows = options // world.size[2] % world.size[1]
        for cell in options[np.lexsort((options, rows))].tolist():
            condition = int(suitable[cell])
            yield cell, int(graph.ledge[graph.place_at[cell]]), logic.all((wanted, condition)), ()
            if (wanted := logic.all((wanted, condition ^ 1))) == FALSE:
                return


def touches(world: World, cells: Selection) -> Iterator[Link]:
    """(ledge, cell, ...) for each ledge from which a selected cell can be got."""
    graph = world.ways.in_all_states
    return (link for _, link in passages(world, graph, cells, graph.source))


def passages(
    world: World, graph: Graph, cells: Selection, ends: Array
) -> Iterator[tuple[int, Link]]:
    """The same, each with the ledge where it leaves the player. `ends` has each edge's place."""
    selected = world.cells(cells)
    undecided = graph.terrain.overlays or world.setting.states
    for cell, spawn in zip(selected, world.at(SPAWNS, selected).tolist(), strict=True):
        # A spawn is reached where its player lands.
        for place, _, lands in graph.landings(cell) if spawn != FALSE else ():
            yield (ledge := int(graph.ledge[place])), (ledge, cell, spawn, (lands,))
        if spawn == TRUE:
            continue
        if (standable := graph.standable(cell)) != FALSE:
            ledge = int(graph.ledge[graph.place_at[cell]])
            yield ledge, (ledge, cell, TRUE, (standable,))
        if standable != TRUE and len(edges := graph.touching(cell)[0]):
            columns = [graph.ledge[ends[edges]], graph.ledge[graph.source[edges]]]
            columns += [graph.conditions(edges)] if undecided else []
            for end, ledge, *needs in dict.fromkeys(map(tuple, np.column_stack(columns).tolist())):
                yield end, (ledge, cell, spawn ^ 1, (standable ^ 1, *needs))
