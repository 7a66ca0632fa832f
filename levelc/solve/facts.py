"""The facts that a requirement can ask for with `%! uses`. constraints.md lists them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import largest_box, neighbour, pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import coordinates, squared_distances
from levelc.base import limits
from levelc.minecraft.support import needs_to_keep_in, needs_to_stay
from levelc.model.selection import EVERYWHERE, SPAWNS, Op, Selection
from levelc.query.extents import PLAN_MEASURES, Extent
from levelc.query.light import darkness
from levelc.query.likeness import copied_cells
from levelc.query.matches import edges_for_requirement
from levelc.query.world import World
from levelc.solve import (
    graph_facts,
    physics_facts,
    route_facts,
    side_facts,
    state_facts,
    trap_facts,
    zone_facts,
)
from levelc.solve.request import Request

# What an input reads, which decides when it can be computed and when it goes stale.
MOVEMENT, TILES, ENTITIES, REGIONS, PLAYERS = "movement", "tiles", "entities", "regions", "players"
# What it must wait for: nothing, frozen tiles, or settled entities too.
OPEN, FROZEN, SETTLED = range(3)


class Input(NamedTuple):
    """`gives` has the arities of its facts. With selections to work on, they start with I."""

    emit: Callable[..., None]
    selections: int
    gives: Mapping[str, int]
    reads: tuple[str, ...] = ()
    needs: int = OPEN
    is_provisional: bool = False  # Until the choices are made, after which it is judged again.
    bound: str = ""  # If it is for one of a measure's bounds, a line without that goes without it.
    is_late: bool = False  # Only a settled level that passes without it is judged with it.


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


def _named(request: Request, predicate: str, op: Op, names: Iterable[str]) -> None:
    for name in names:
        for cell, condition in selected(request.world, Selection(op, (name,))):
            request.problem.fact(f"{predicate}({cell},{term(name)})", condition)


def _tiles(request: Request) -> None:
    tiles = request.world.setting.tiles
    _named(request, "tile", Op.TILE, [tile.name for tile in tiles])
    _named(request, "has", Op.TRAIT, sorted({trait for tile in tiles for trait in tile.traits}))


def _entities(request: Request) -> None:
    for kind, cell, condition, _ in request.world.entities:
        for name in request.world.setting.kind_named[kind].family:
            request.problem.fact(f"entity({cell},{term(name)})", condition)


def _regions(request: Request) -> None:
    names = dict.fromkeys(region.name for region, _ in request.world.regions)
    _named(request, "region", Op.REGION, names)


def _teams(request: Request) -> None:
    for cell, team in zip(request.world.cells(SPAWNS), request.world.teams, strict=True):
        request.problem.fact(f"team({cell},{team + 1})")


def _kinds(request: Request, cells: Selection) -> None:
    for name, members in request.world.by_kind(cells).items():
        for cell, condition in members:
            request.fact("kind", f"{cell},{term(name)}", condition)
        most = request.problem.most_of([condition for _, condition in members])
        request.fact("population", f"{term(name)},{most}")


def _tally(request: Request, cells: Selection, among: Selection) -> None:
    """Cells that stand or fall together are counted in one fact, which grounds far faster."""
    both = cells if among == EVERYWHERE else Selection(Op.AND, (cells, among))
    for name, selection in (("part", both), ("whole", among)):
        for condition, count in request.world.tally(selection).items():
            request.fact(name, f"{condition},{count}", condition)


def _times(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.trips(first, second)
    head = request.opening("time")
    for source, times in zip(sources, request.world.times(sources, targets).tolist(), strict=True):
        request.problem.facts += [
            f"{head}{source},{c},{t})" for c, t in zip(targets, times, strict=True) if t < NEVER
        ]


def _sight(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.pairs(first, second)
    rows, columns = np.nonzero(request.world.sight(sources, targets))
    seeing, seen = np.take(sources, rows), np.take(targets, columns)
    request.give("sees", seeing[seeing != seen], seen[seeing != seen])


def _distances(request: Request, first: Selection, second: Selection) -> None:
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


def _routes(request: Request, first: Selection, second: Selection) -> None:
    sources, targets = request.trips(first, second)
    for source in sources:
        for target, grounded in zip(targets, request.world.grounded(targets), strict=True):
            if source != target:
                count = request.world.ways.travel.separate_routes(source, grounded)
                request.fact("ways", f"{source},{target},{count}")


def _starts(request: Request, cells: Selection) -> None:
    for cell, ledge, there, needs in graph_facts.starts(request.world, cells, request.stand_in):
        condition = request.world.logic.all((there, *needs))
        request.fact("start", f"{cell},{ledge}", condition)


def _touches(request: Request, cells: Selection) -> None:
    for ledge, cell, there, needs in graph_facts.touches(request.world, cells):
        condition = request.world.logic.all((there, *needs))
        request.fact("touch", f"{ledge},{cell}", condition)


def _covers(request: Request, cells: Selection) -> None:
    world, graph = request.world, request.world.ways.in_all_states
    rows = np.column_stack([graph.ledge, world.at(cells, graph.cells), graph.exists])
    for ledge, chosen, exists in dict.fromkeys(map(tuple, rows.tolist())):
        request.fact("covered", ledge, world.logic.all((chosen, world.ways.ever((exists,)))))


def _rows(request: Request, cells: Selection) -> None:
    world = request.world
    possible = world.select(cells) != 0
    numbers = np.where(possible, np.arange(possible.size).reshape(world.size), -1)
    right = neighbour(numbers, (1, 0, 0), world.wrap, -1)
    paired = possible & (right >= 0)
    request.give("next", numbers[paired], right[paired])


def _pieces(request: Request, cells: Selection) -> None:
    for piece in pieces(request.world.select(cells) != 0, request.world.wrap):
        request.fact("piece", f"{piece[0]},{len(piece)}")


def _box(request: Request, cells: Selection) -> None:
    present = request.world.select(cells) != 0
    corner, area = largest_box(present)
    request.fact("box", f"{corner},{area},{present.size}")


def _darkness(request: Request, cells: Selection) -> None:
    world = request.world
    found = darkness(world.terrain, world.members(cells).cells, request.number("least", 1))
    for cell, condition in found.items():
        request.fact("dark", cell, condition)


def _holds(request: Request, cells: Selection) -> None:
    structure, selects = request.world.structure, partial(request.world.at, cells)
    request.give("adrift", structure.floating(selects))
    request.give("loose", structure.lacking(selects, needs_to_stay))


def _spills(request: Request, cells: Selection) -> None:
    selects = partial(request.world.at, cells)
    request.give("spill", request.world.structure.lacking(selects, needs_to_keep_in))


def _odds(request: Request, players: Selection, prizes: Selection) -> None:
    """Matches use every spawn and power-up. The selections make the requirement wait for them."""
    edges = edges_for_requirement(request.world, request.number("sides", limits.PLAYERS))
    for cell, (overall, by_kind) in edges.items():
        request.fact("edge", f"{cell},{overall}")
        for edge in by_kind:
            request.fact("edge_by_kind", f"{cell},{edge}")


def _likeness(request: Request, cells: Selection) -> None:
    most = request.number("columns", 0), request.number("share", ONE)
    samples = str(request.arguments.get("samples", ""))
    for limit, copied in copied_cells(request.world, samples, *most, cells).items():
        request.fact("copied", f"{limit},{copied.cells[0]}")


def _plan_input(name: str) -> Input:
    """One fact, with all the measures of the selected columns that go by this name."""
    measures = [measure for measure in PLAN_MEASURES.values() if measure.input == name]

    def emit(request: Request, cells: Selection) -> None:
        extent, terms = Extent.of(request.world, cells), list[object]()
        numbers = {key: n for key, n in request.arguments.items() if isinstance(n, int)}
        for measure in measures:
            found = measure.find(extent, **{k: numbers[k] for k in measure.options if k in numbers})
            # Rounded both ways, as multiplying out could overflow clingo's integers.
            bounds = math.floor(found * ONE), math.ceil(found * ONE)
            terms += [found] if measure.unit == "whole" else bounds
        request.fact(name, ",".join(map(str, terms)))

    arity = 1 + sum(1 if measure.unit == "whole" else 2 for measure in measures)
    return Input(emit, 1, {name: arity}, (), SETTLED)


def _nothing(request: Request, *cells: Selection) -> None:
    """A level with no state has no gates, and one with state has only `endless_falls`."""


INPUTS = {
    "grid": Input(_grid, 0, {"cell": 1, "position": 4, "extent": 3, "above": 2, "beside": 2}),
    "tiles": Input(_tiles, 0, {"tile": 2, "has": 2}, (TILES,)),
    "entities": Input(_entities, 0, {"entity": 2}, (ENTITIES,)),
    "regions": Input(_regions, 0, {"region": 2}, (REGIONS,)),
    "teams": Input(_teams, 0, {"team": 2}, (PLAYERS,), FROZEN),
    "moves": Input(graph_facts.moves, 0, {"place": 1, "move": 2}, (MOVEMENT,)),
    "ledges": Input(graph_facts.ledges, 0, {"ledge": 1, "link": 2}, (MOVEMENT,)),
    "situations": Input(graph_facts.situations, 0, {"stands": 2, "drift": 2}, (MOVEMENT,)),
    "on_ledge": Input(graph_facts.on_ledge, 0, {"on_ledge": 2}, (MOVEMENT,)),
    "jumps": Input(graph_facts.jumps, 0, {"jump": 3}, (MOVEMENT,)),
    "pockets": Input(graph_facts.pockets, 0, {"pocket": 1, "opening": 2, "inside": 2}, (MOVEMENT,)),
    "shafts": Input(graph_facts.shafts, 0, {"shaft": 2, "falls": 1}, (MOVEMENT,)),
    "starts": Input(_starts, 1, {"start": 3}, (MOVEMENT,)),
    "touches": Input(_touches, 1, {"touch": 3}, (MOVEMENT,)),
    "covers": Input(_covers, 1, {"covered": 2}, (MOVEMENT,)),
    "lasting": Input(graph_facts.lasting, 1, {}, (MOVEMENT,)),
    "passes": Input(route_facts.passes, 1, {"pass": 4}, (MOVEMENT,)),
    "short_falls": Input(route_facts.short_falls, 1, {"short": 4}, (MOVEMENT,)),
    "used": Input(state_facts.used, 1, {"used": 3}, (MOVEMENT,)),
    "detours": Input(
        _nothing,
        2,
        {"source": 2, "gate": 3, "side": 4, "underneath": 3, "way": 4, "crosses": 3},
        (MOVEMENT,),
    ),
    "darkness": Input(_darkness, 1, {"dark": 2}, (TILES,)),
    "rows": Input(_rows, 1, {"next": 3}),
    "kinds": Input(_kinds, 1, {"kind": 3, "population": 3}),
    "tally": Input(_tally, 2, {"part": 3, "whole": 3}),
    "distances": Input(_distances, 2, {"distance": 4}),
    "pieces": Input(_pieces, 1, {"piece": 3}, (), SETTLED),
    "box": Input(_box, 1, {"box": 4}, (), SETTLED),
    **{m.input: _plan_input(m.input) for m in PLAN_MEASURES.values() if m.input},
    "asymmetry": Input(
        side_facts.asymmetry,
        1,
        {"odd_one": 2, "unsuited": 2, "too_few_sides": 2},
        (TILES, ENTITIES),
        SETTLED,
    ),
    "likeness": Input(_likeness, 1, {"copied": 3}, (TILES,), SETTLED),
    "odds": Input(_odds, 2, {"edge": 3, "edge_by_kind": 3}, (MOVEMENT, PLAYERS), SETTLED),
    "holds": Input(_holds, 1, {"adrift": 2, "loose": 2}, (TILES,), SETTLED),
    "spills": Input(_spills, 1, {"spill": 2}, (TILES,), SETTLED),
    "walks": Input(
        zone_facts.walks,
        3,
        {"home": 2, "unfooted": 2, "leads": 3, "zone_of": 3, "approach": 3},
        (MOVEMENT,),
        SETTLED,
    ),
    "prowls": Input(
        zone_facts.prowls,
        2,
        {"outside": 2, "inner_place": 2, "prowl": 3, "entry": 3},
        (TILES,),
        SETTLED,
    ),
    "times": Input(_times, 2, {"time": 4}, (MOVEMENT,), FROZEN),
    "races": Input(
        physics_facts.races, 2, {"soonest": 4, "quickest": 4}, (MOVEMENT, PLAYERS), FROZEN, True
    ),
    "twins": Input(physics_facts.twins, 1, {"twins": 1}, (MOVEMENT, PLAYERS), FROZEN, True),
    "shortcuts": Input(
        physics_facts.shortcuts, 2, {"shortcut": 4, "out_of_time": 2}, (MOVEMENT,), FROZEN, True
    ),
    "sequence_breaks": Input(
        physics_facts.sequence_breaks, 3, {"sequence_break": 3}, (MOVEMENT,), OPEN, True
    ),
    "bypasses": Input(
        physics_facts.bypasses, 2, {"bypass": 4, "outflanked": 4}, (MOVEMENT,), OPEN, True
    ),
    "hollow_gates": Input(
        physics_facts.hollow_gates, 2, {"hollow": 3}, (MOVEMENT, ENTITIES), is_late=True
    ),
    "prize_order": Input(
        physics_facts.prize_order,
        3,
        {"best_time": 4, "rest_time": 3, "forgiving": 2},
        (MOVEMENT,),
        FROZEN,
        True,
    ),
    "wide_windows": Input(
        physics_facts.wide_windows, 2, {"wide_window": 2}, (MOVEMENT,), FROZEN, True, "high"
    ),
    "snares": Input(trap_facts.snares, 2, {"snare": 2}, (MOVEMENT,), is_late=True),
    **{
        name: Input(
            partial(trap_facts.strays, may_go_home=homeward),
            3,
            {"stray": 3},
            (MOVEMENT,),
            is_late=True,
        )
        for name, homeward in (("soft_locks", False), ("dead_ends", True))
    },
    "endless_falls": Input(trap_facts.endless, 1, {"endless": 2}, (MOVEMENT,), is_late=True),
    "narrow_jumps": Input(
        physics_facts.narrow_jumps, 1, {"hop": 3, "unswept": 1}, (MOVEMENT,), OPEN, True, "low"
    ),
    "tight_ways": Input(
        physics_facts.tight_ways, 2, {"tight_way": 2}, (MOVEMENT,), OPEN, True, "high"
    ),
    "tight_items": Input(physics_facts.tight_ways, 2, {"tight_way": 2}, (MOVEMENT,), is_late=True),
    "most_routes": Input(
        physics_facts.most_routes, 2, {"most_ways": 4}, (MOVEMENT,), FROZEN, True, "high"
    ),
    "windows": Input(route_facts.windows, 2, {"window": 5}, (MOVEMENT,), FROZEN),
    "sight": Input(_sight, 2, {"sees": 3}, (MOVEMENT,), FROZEN),
    "exposures": Input(side_facts.exposures, 1, {"exposure": 3}, (MOVEMENT,), FROZEN),
    "footless": Input(side_facts.footless, 1, {"footless": 2}, (MOVEMENT,), FROZEN),
    "altitudes": Input(side_facts.altitudes, 1, {"altitude": 3}, (MOVEMENT,), FROZEN),
    "routes": Input(_routes, 2, {"ways": 4}, (MOVEMENT,), FROZEN),
}

# These know only the listed moves, and so can't show that a runner can't do something.
FROM_MOVES = {
    "moves",
    "ledges",
    "jumps",
    "starts",
    "touches",
    "detours",
    "times",
    "routes",
    "walks",
    "passes",
    "short_falls",
    "windows",
}

# In a level with state, these are worked out differently. None means that they can't be.
WITH_STATE: dict[str, Callable[..., None] | None] = {
    "ledges": state_facts.situations,
    "situations": state_facts.situations,
    "shafts": _nothing,
    "starts": state_facts.starts,
    "touches": state_facts.touches,
    "detours": state_facts.detours,
    **dict.fromkeys(("moves", "jumps", "routes", "odds", "walks", "prowls")),
    **dict.fromkeys(("narrow_jumps", "most_routes")),
}
