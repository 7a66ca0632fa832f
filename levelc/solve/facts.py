"""The facts that a requirement can ask for with `%! uses`. docs/constraints.md lists them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import largest_box, neighbour, pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import coordinates, squared_distances
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.minecraft.support import needs_to_keep_in, needs_to_stay
from levelc.model.selection import EVERYWHERE, SPAWNS, Op, Selection
from levelc.query.light import darkness
from levelc.query.matches import edges_for_requirement
from levelc.query.world import World
from levelc.solve import extent_facts, graph_facts, state_facts, zone_facts
from levelc.solve.engine import Problem
from levelc.solve.request import Request

# What an input reads, which decides when it can be computed and when it goes stale.
MOVEMENT, TILES, ENTITIES, REGIONS, PLAYERS = "movement", "tiles", "entities", "regions", "players"


class Input(NamedTuple):
    """`gives` has the arities of its facts. With selections to work on, they start with I."""

    emit: Callable[..., None]
    selections: int
    gives: Mapping[str, int]
    reads: tuple[str, ...] = ()
    needs_frozen: bool = False
    needs_settled: bool = False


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


def _grid(request: Request) -> None:
    world, facts = request.world, request.problem.facts
    numbers = np.arange(math.prod(world.size)).reshape(world.size)
    facts.append(f"cell(0..{numbers.size - 1})")
    facts.append("extent({},{},{})".format(*world.size))
    for cell, (x, y, z) in enumerate(coordinates(numbers.ravel(), world.size).tolist()):
        facts.append(f"position({cell},{x},{y},{z})")
    for name, offset in (("above", (0, -1, 0)), ("beside", (1, 0, 0)), ("beside", (-1, 0, 0))):
        others = neighbour(numbers, offset, world.wrap, -1).ravel().tolist()
        facts += [f"{name}({cell},{other})" for cell, other in enumerate(others) if other >= 0]


def _tiles(request: Request) -> None:
    tiles = request.world.setting.tiles
    groups = [("tile", Op.TILE, tile.name) for tile in tiles]
    groups += [
        ("has", Op.TRAIT, name) for name in sorted({t for tile in tiles for t in tile.traits})
    ]
    for predicate, op, name in groups:
        for cell, condition in selected(request.world, Selection(op, (name,))):
            request.problem.fact(f"{predicate}({cell},{term(name)})", condition)


def _entities(request: Request) -> None:
    for kind, cell, condition in request.world.entities:
        for name in request.world.setting.kind_named[kind].family:
            request.problem.fact(f"entity({cell},{term(name)})", condition)


def _regions(request: Request) -> None:
    for name in dict.fromkeys(region.name for region, _ in request.world.regions):
        for cell, condition in selected(request.world, Selection(Op.REGION, (name,))):
            request.problem.fact(f"region({cell},{term(name)})", condition)


def _teams(request: Request) -> None:
    for cell, team in zip(request.world.cells(SPAWNS), request.world.teams, strict=True):
        request.problem.fact(f"team({cell},{team + 1})")


def _kinds(request: Request, cells: Selection) -> None:
    world, problem = request.world, request.problem
    for name, members in world.by_kind(cells).items():
        for cell, condition in members:
            problem.fact(f"{request.opening('kind')}{cell},{term(name)})", condition)
        most = problem.most_of([condition for _, condition in members])
        problem.fact(f"{request.opening('population')}{term(name)},{most})")


def _tally(request: Request, cells: Selection, among: Selection) -> None:
    """Cells that stand or fall together are counted in one fact, which grounds far faster."""
    both = cells if among == EVERYWHERE else Selection(Op.AND, (cells, among))
    for name, selection in (("part", both), ("whole", among)):
        for condition, count in request.world.tally(selection).items():
            request.problem.fact(f"{request.opening(name)}{condition},{count})", condition)


def _pairs(request: Request, first: Selection, second: Selection) -> tuple[list[int], list[int]]:
    sources, targets = request.world.cells(first), request.world.cells(second)
    if len(sources) * len(targets) > limits.FACTS:
        message = f"this compares more than {limits.FACTS:,} pairs of cells"
        raise InputError(message, hints=["select fewer cells"])
    return sources, targets


def _times(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = _pairs(request, first, second)
    head = request.opening("time")
    for source, times in zip(sources, request.world.times(sources, targets).tolist(), strict=True):
        request.problem.facts += [
            f"{head}{source},{c},{t})" for c, t in zip(targets, times, strict=True) if t < NEVER
        ]


def _sight(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = _pairs(request, first, second)
    pairs = (
        (sources[a], targets[b])
        for a, b in np.argwhere(request.world.sight(sources, targets)).tolist()
    )
    request.problem.facts += [f"{request.opening('sees')}{a},{b})" for a, b in pairs if a != b]


def _distances(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = _pairs(request, first, second)
    world = request.world
    squares = (
        squared_distances(np.array(sources), np.array(targets), world.size, world.wrap) * ONE**2
    )
    bounds = [b for name in ("low", "high") if isinstance(b := request.arguments.get(name), int)]
    near = squares < (max(bounds) + 1) ** 2 if bounds else squares >= 0
    for (a, b), square in zip(np.argwhere(near).tolist(), squares[near].tolist(), strict=True):
        if square:
            request.problem.fact(
                f"{request.opening('distance')}{sources[a]},{targets[b]},{math.isqrt(square)})"
            )


def _routes(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = _pairs(request, first, second)
    for source in sources:
        for target, grounded in zip(targets, request.world.grounded(targets), strict=True):
            if source != target:
                count = request.world.ways.travel.separate_routes(source, grounded)
                request.problem.fact(f"{request.opening('ways')}{source},{target},{count})")


def _starts(request: Request, cells: Selection) -> None:
    for cell, ledge, there, needs in graph_facts.starts(request.world, cells, request.stand_in):
        condition = request.world.logic.all((there, *needs))
        request.problem.fact(f"{request.opening('start')}{cell},{ledge})", condition)


def _touches(request: Request, cells: Selection) -> None:
    for ledge, cell, there, needs in graph_facts.touches(request.world, cells):
        condition = request.world.logic.all((there, *needs))
        request.problem.fact(f"{request.opening('touch')}{ledge},{cell})", condition)


def _covers(request: Request, cells: Selection) -> None:
    for ledge, condition in graph_facts.covers(request.world, cells):
        request.problem.fact(f"{request.opening('covered')}{ledge})", condition)


def _rows(request: Request, cells: Selection) -> None:
    world = request.world
    possible = world.select(cells) != 0
    numbers = np.where(possible, np.arange(possible.size).reshape(world.size), -1)
    right = neighbour(numbers, (1, 0, 0), world.wrap, -1)
    for cell, other in np.stack([numbers, right], axis=-1)[possible & (right >= 0)].tolist():
        request.problem.fact(f"{request.opening('next')}{cell},{other})")


def _pieces(request: Request, cells: Selection) -> None:
    for piece in pieces(request.world.select(cells) != 0, request.world.wrap):
        request.problem.fact(f"{request.opening('piece')}{piece[0]},{len(piece)})")


def _box(request: Request, cells: Selection) -> None:
    present = request.world.select(cells) != 0
    corner, area = largest_box(present)
    request.problem.fact(f"{request.opening('box')}{corner},{area},{present.size})")


def _darkness(request: Request, cells: Selection) -> None:
    world, least = request.world, request.arguments.get("least", 1)
    found = darkness(
        world.terrain, world.members(cells).cells, least if isinstance(least, int) else 1
    )
    for cell, condition in found.items():
        request.problem.fact(f"{request.opening('dark')}{cell})", condition)


def _holds(request: Request, cells: Selection) -> None:
    structure, selects = request.world.structure, partial(request.world.at, cells)
    request.give("adrift", structure.floating(selects))
    request.give("loose", structure.lacking(selects, needs_to_stay))


def _spills(request: Request, cells: Selection) -> None:
    selects = partial(request.world.at, cells)
    request.give("spill", request.world.structure.lacking(selects, needs_to_keep_in))


def _odds(request: Request, players: Selection, prizes: Selection) -> None:
    """Matches use every spawn and power-up. The selections make the requirement wait for them."""
    sides = request.arguments.get("sides")
    edges = edges_for_requirement(
        request.world, sides if isinstance(sides, int) else limits.PLAYERS
    )
    request.problem.facts += [
        f"{request.opening('edge')}{cell},{edge})" for cell, edge in edges.items()
    ]


def _of_graph(emit: Callable[[Problem, World], None]) -> Callable[[Request], None]:
    return lambda request: emit(request.problem, request.world)


def _nothing(request: Request, *cells: Selection) -> None:
    """A level with no state has no gates."""


INPUTS = {
    "grid": Input(_grid, 0, {"cell": 1, "position": 4, "extent": 3, "above": 2, "beside": 2}),
    "tiles": Input(_tiles, 0, {"tile": 2, "has": 2}, (TILES,)),
    "entities": Input(_entities, 0, {"entity": 2}, (ENTITIES,)),
    "regions": Input(_regions, 0, {"region": 2}, (REGIONS,)),
    "teams": Input(_teams, 0, {"team": 2}, (PLAYERS,), True),
    "moves": Input(_of_graph(graph_facts.moves), 0, {"place": 1, "move": 2}, (MOVEMENT,)),
    "ledges": Input(_of_graph(graph_facts.ledges), 0, {"ledge": 1, "link": 2}, (MOVEMENT,)),
    "situations": Input(
        _of_graph(graph_facts.situations), 0, {"stands": 2, "drift": 2}, (MOVEMENT,)
    ),
    "on_ledge": Input(_of_graph(graph_facts.on_ledge), 0, {"on_ledge": 2}, (MOVEMENT,)),
    "jumps": Input(_of_graph(graph_facts.jumps), 0, {"jump": 3}, (MOVEMENT,)),
    "pockets": Input(
        _of_graph(graph_facts.pockets), 0, {"pocket": 1, "opening": 2, "inside": 2}, (MOVEMENT,)
    ),
    "shafts": Input(_of_graph(graph_facts.shafts), 0, {"shaft": 2, "falls": 1}, (MOVEMENT,)),
    "starts": Input(_starts, 1, {"start": 3}, (MOVEMENT,)),
    "touches": Input(_touches, 1, {"touch": 3}, (MOVEMENT,)),
    "covers": Input(_covers, 1, {"covered": 2}, (MOVEMENT,)),
    "used": Input(state_facts.used, 1, {"used": 3}, (MOVEMENT,)),
    "detours": Input(
        _nothing, 2, {"source": 2, "gate": 3, "side": 4, "way": 4, "crosses": 3}, (MOVEMENT,)
    ),
    "darkness": Input(_darkness, 1, {"dark": 2}, (TILES,)),
    "rows": Input(_rows, 1, {"next": 3}),
    "kinds": Input(_kinds, 1, {"kind": 3, "population": 3}),
    "tally": Input(_tally, 2, {"part": 3, "whole": 3}),
    "distances": Input(_distances, 2, {"distance": 4}),
    "pieces": Input(_pieces, 1, {"piece": 3}, (), True, True),
    "box": Input(_box, 1, {"box": 4}, (), True, True),
    **{
        name: Input(
            partial(extent_facts.emit, name), 1, {name: extent_facts.arity(name)}, (), True, True
        )
        for name in extent_facts.INPUT_NAMES
    },
    "odds": Input(_odds, 2, {"edge": 3}, (MOVEMENT, PLAYERS), True, True),
    "holds": Input(_holds, 1, {"adrift": 2, "loose": 2}, (TILES,), True, True),
    "spills": Input(_spills, 1, {"spill": 2}, (TILES,), True, True),
    "walks": Input(
        zone_facts.walks,
        3,
        {"home": 2, "unfooted": 2, "leads": 3, "zone_of": 3, "approach": 3},
        (MOVEMENT,),
        True,
        True,
    ),
    "prowls": Input(
        zone_facts.prowls,
        2,
        {"outside": 2, "inner_place": 2, "prowl": 3, "entry": 3},
        (TILES,),
        True,
        True,
    ),
    "times": Input(_times, 2, {"time": 4}, (MOVEMENT,), True),
    "sight": Input(_sight, 2, {"sees": 3}, (MOVEMENT,), True),
    "routes": Input(_routes, 2, {"ways": 4}, (MOVEMENT,), True),
}

# In a level with state, these are worked out differently. None means that they can't be.
WITH_STATE: dict[str, Callable[..., None] | None] = {
    "ledges": state_facts.situations,
    "situations": state_facts.situations,
    "shafts": state_facts.shafts,
    "starts": state_facts.starts,
    "touches": state_facts.touches,
    "detours": state_facts.detours,
    **dict.fromkeys(("moves", "jumps", "routes", "odds", "walks", "prowls")),
}
