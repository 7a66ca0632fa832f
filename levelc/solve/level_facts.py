"""Facts about what a level holds, and plain measures of it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from levelc.algorithms.arrays import largest_box, neighbour, pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import coordinates, squared_distances
from levelc.base import limits
from levelc.minecraft.support import needs_to_keep_in, needs_to_stay
from levelc.model.selection import EVERYWHERE, SPAWNS, Op, Selection
from levelc.query.extents import Extent, PlanMeasure
from levelc.query.light import darkness
from levelc.query.likeness import copied_cells
from levelc.query.matches import edges_for_requirement
from levelc.query.world import World
from levelc.solve import (
    graph_facts,
)
from levelc.solve.request import Request


def term(name: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", name) and name != "not":
        return name
    return quoted(name)


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text).replace("\n", "\\n").replace("\0", "") + '"'


def selected(world: World, selection: Selection) -> Iterator[tuple[int, int]]:
    """Each cell that may be selected, with the condition that it is."""
    cells, conditions = world.members(selection)
    return zip(cells.tolist(), conditions.tolist(), strict=True)


def grid(request: Request) -> None:
    world, facts = request.world, request.problem.facts
    numbers = np.arange(math.prod(world.size)).reshape(world.size)
    facts.append(f"cell(0..{numbers.size - 1})")
    facts.append("extent({},{},{})".format(*world.size))
    for cell, (x, y, z) in enumerate(coordinates(numbers.ravel(), world.size).tolist()):
        facts.append(f"position({cell},{x},{y},{z})")
    for name, offset in (("above", (0, -1, 0)), ("beside", (1, 0, 0)), ("beside", (-1, 0, 0))):
        others = neighbour(numbers, offset, world.wrap, -1).ravel().tolist()
        facts += [f"{name}({cell},{other})" for cell, other in enumerate(others) if other >= 0]


def _named(request: Request, predicate: str, op: Op, names: Iterable[str]) -> None:
    for name in names:
        for cell, condition in selected(request.world, Selection(op, (name,))):
            request.problem.fact(f"{predicate}({cell},{term(name)})", condition)


def tiles(request: Request) -> None:
    tiles = request.world.setting.tiles
    _named(request, "tile", Op.TILE, [tile.name for tile in tiles])
    _named(request, "has", Op.TRAIT, sorted({trait for tile in tiles for trait in tile.traits}))


def entities(request: Request) -> None:
    for kind, cell, condition, _ in request.world.entities:
        for name in request.world.setting.kind_named[kind].family:
            request.problem.fact(f"entity({cell},{term(name)})", condition)


def regions(request: Request) -> None:
    names = dict.fromkeys(region.name for region, _ in request.world.regions)
    _named(request, "region", Op.REGION, names)


def teams(request: Request) -> None:
    for cell, team in zip(request.world.cells(SPAWNS), request.world.teams, strict=True):
        request.problem.fact(f"team({cell},{team + 1})")


def kinds(request: Request, cells: Selection) -> None:
    for name, members in request.world.by_kind(cells).items():
        for cell, condition in members:
            request.fact("kind", f"{cell},{term(name)}", condition)
        most = request.problem.most_of([condition for _, condition in members])
        request.fact("population", f"{term(name)},{most}")


def tally(request: Request, cells: Selection, among: Selection) -> None:
    """Cells that stand or fall together are counted in one fact, which grounds far faster."""
    both = cells if among == EVERYWHERE else Selection(Op.AND, (cells, among))
    for name, selection in (("part", both), ("whole", among)):
        for condition, count in request.world.tally(selection).items():
            request.fact(name, f"{condition},{count}", condition)


def times(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.trips(first, second)
    head = request.opening("time")
    for source, times in zip(sources, request.world.times(sources, targets).tolist(), strict=True):
        request.problem.facts += [
            f"{head}{source},{c},{t})" for c, t in zip(targets, times, strict=True) if t < NEVER
        ]


def sight(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.pairs(first, second)
    rows, columns = np.nonzero(request.world.sight(sources, targets))
    seeing, seen = np.take(sources, rows), np.take(targets, columns)
    request.give("sees", seeing[seeing != seen], seen[seeing != seen])


def distances(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.pairs(first, second)
    world = request.world
    squares = (
        squared_distances(np.array(sources), np.array(targets), world.size, world.wrap) * ONE**2
    )
    bounds = [b for name in ("low", "high") if isinstance(b := request.arguments.get(name), int)]
    near = squares < (max(bounds) + 1) ** 2 if bounds else squares >= 0
    rows, columns = np.nonzero(near & (squares > 0))
    roots = np.array([math.isqrt(square) for square in squares[rows, columns].tolist()])
    request.give("distance", np.take(sources, rows), np.take(targets, columns), roots)


def routes(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.trips(first, second)
    for source in sources:
        for target, grounded in zip(targets, request.world.grounded(targets), strict=True):
            if source != target:
                count = request.world.ways.travel.separate_routes(source, grounded)
                request.fact("ways", f"{source},{target},{count}")


def starts(request: Request, cells: Selection) -> None:
    for cell, ledge, there, needs in graph_facts.starts(request.world, cells, request.stand_in):
        condition = request.world.logic.all((there, *needs))
        request.fact("start", f"{cell},{ledge}", condition)


def touches(request: Request, cells: Selection) -> None:
    for ledge, cell, there, needs in graph_facts.touches(request.world, cells):
        condition = request.world.logic.all((there, *needs))
        request.fact("touch", f"{ledge},{cell}", condition)


def covers(request: Request, cells: Selection) -> None:
    world, graph = request.world, request.world.ways.in_all_states
    rows = np.column_stack([graph.ledge, world.at(cells, graph.cells), graph.exists])
    for ledge, chosen, exists in dict.fromkeys(map(tuple, rows.tolist())):
        request.fact("covered", ledge, world.logic.all((chosen, world.ways.ever((exists,)))))


def rows(request: Request, cells: Selection) -> None:
    world = request.world
    possible = world.select(cells) != 0
    numbers = np.where(possible, np.arange(possible.size).reshape(world.size), -1)
    right = neighbour(numbers, (1, 0, 0), world.wrap, -1)
    paired = possible & (right >= 0)
    request.give("next", numbers[paired], right[paired])


def connected_pieces(request: Request, cells: Selection) -> None:
    for piece in pieces(request.world.select(cells) != 0, request.world.wrap):
        request.fact("piece", f"{piece[0]},{len(piece)}")


def box(request: Request, cells: Selection) -> None:
    present = request.world.select(cells) != 0
    corner, area = largest_box(present)
    request.fact("box", f"{corner},{area},{present.size}")


def dark_cells(request: Request, cells: Selection) -> None:
    world = request.world
    found = darkness(world.terrain, world.members(cells).cells, request.number("least", 1))
    for cell, condition in found.items():
        request.fact("dark", cell, condition)


def holds(request: Request, cells: Selection) -> None:
    structure, selects = request.world.structure, partial(request.world.at, cells)
    request.give("adrift", structure.floating(selects))
    request.give("loose", structure.lacking(selects, needs_to_stay))


def spills(request: Request, cells: Selection) -> None:
    selects = partial(request.world.at, cells)
    request.give("spill", request.world.structure.lacking(selects, needs_to_keep_in))


def odds(request: Request, players: Selection, prizes: Selection) -> None:
    """Matches use every spawn and power-up. The selections make the requirement wait for them."""
    edges = edges_for_requirement(request.world, request.number("sides", limits.PLAYERS))
    for cell, (overall, by_kind) in edges.items():
        request.fact("edge", f"{cell},{overall}")
        for edge in by_kind:
            request.fact("edge_by_kind", f"{cell},{edge}")


def likeness(request: Request, cells: Selection) -> None:
    most = request.number("columns", 0), request.number("share", ONE)
    samples = str(request.arguments.get("samples", ""))
    for limit, copied in copied_cells(request.world, samples, *most, cells).items():
        request.fact("copied", f"{limit},{copied.cells[0]}")


def plan_measures(
    request: Request, cells: Selection, name: str, measures: Sequence[PlanMeasure]
) -> None:
    """One fact, with all those measures of the selected columns."""
    extent, terms = Extent.of(request.world, cells), list[object]()
    numbers = {key: n for key, n in request.arguments.items() if isinstance(n, int)}
    for measure in measures:
        found = measure.find(extent, **{k: numbers[k] for k in measure.options if k in numbers})
        # Rounded both ways, as multiplying out could overflow clingo's integers.
        bounds = math.floor(found * ONE), math.ceil(found * ONE)
        terms += [found] if measure.unit == "whole" else bounds
    request.fact(name, ",".join(map(str, terms)))
