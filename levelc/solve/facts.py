"""The facts that a requirement can ask for with `%! uses`. constraints.md lists them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from levelc.model.selection import Selection
from levelc.query.extents import PLAN_MEASURES
from levelc.solve import (
    graph_facts,
    level_facts,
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


def _plan_input(name: str) -> Input:
    measures = [measure for measure in PLAN_MEASURES.values() if measure.input == name]
    arity = 1 + sum(1 if measure.unit == "whole" else 2 for measure in measures)
    emit = partial(level_facts.plan_measures, name=name, measures=measures)
    return Input(emit, 1, {name: arity}, (), SETTLED)


def _nothing(request: Request, *cells: Selection) -> None:
    """A level with no state has no gates, and one with state has only `endless_falls`."""


INPUTS = {
    "grid": Input(
        level_facts.grid, 0, {"cell": 1, "position": 4, "extent": 3, "above": 2, "beside": 2}
    ),
    "tiles": Input(level_facts.tiles, 0, {"tile": 2, "has": 2}, (TILES,)),
    "entities": Input(level_facts.entities, 0, {"entity": 2}, (ENTITIES,)),
    "regions": Input(level_facts.regions, 0, {"region": 2}, (REGIONS,)),
    "teams": Input(level_facts.teams, 0, {"team": 2}, (PLAYERS,), FROZEN),
    "moves": Input(graph_facts.moves, 0, {"place": 1, "move": 2}, (MOVEMENT,)),
    "ledges": Input(graph_facts.ledges, 0, {"ledge": 1, "link": 2}, (MOVEMENT,)),
    "situations": Input(graph_facts.situations, 0, {"stands": 2, "drift": 2}, (MOVEMENT,)),
    "on_ledge": Input(graph_facts.on_ledge, 0, {"on_ledge": 2}, (MOVEMENT,)),
    "jumps": Input(graph_facts.jumps, 0, {"jump": 3}, (MOVEMENT,)),
    "pockets": Input(graph_facts.pockets, 0, {"pocket": 1, "opening": 2, "inside": 2}, (MOVEMENT,)),
    "shafts": Input(graph_facts.shafts, 0, {"shaft": 2, "falls": 1}, (MOVEMENT,)),
    "starts": Input(level_facts.starts, 1, {"start": 3}, (MOVEMENT,)),
    "touches": Input(level_facts.touches, 1, {"touch": 3}, (MOVEMENT,)),
    "covers": Input(level_facts.covers, 1, {"covered": 2}, (MOVEMENT,)),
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
    "darkness": Input(level_facts.dark_cells, 1, {"dark": 2}, (TILES,)),
    "rows": Input(level_facts.rows, 1, {"next": 3}),
    "kinds": Input(level_facts.kinds, 1, {"kind": 3, "population": 3}),
    "tally": Input(level_facts.tally, 2, {"part": 3, "whole": 3}),
    "distances": Input(level_facts.distances, 2, {"distance": 4}),
    "pieces": Input(level_facts.connected_pieces, 1, {"piece": 3}, (), SETTLED),
    "box": Input(level_facts.box, 1, {"box": 4}, (), SETTLED),
    **{m.input: _plan_input(m.input) for m in PLAN_MEASURES.values() if m.input},
    "asymmetry": Input(
        side_facts.asymmetry,
        1,
        {"odd_one": 2, "unsuited": 2, "too_few_sides": 2},
        (TILES, ENTITIES),
        SETTLED,
    ),
    "likeness": Input(level_facts.likeness, 1, {"copied": 3}, (TILES,), SETTLED),
    "odds": Input(
        level_facts.odds, 2, {"edge": 3, "edge_by_kind": 3}, (MOVEMENT, PLAYERS), SETTLED
    ),
    "holds": Input(level_facts.holds, 1, {"adrift": 2, "loose": 2}, (TILES,), SETTLED),
    "spills": Input(level_facts.spills, 1, {"spill": 2}, (TILES,), SETTLED),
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
    "times": Input(level_facts.times, 2, {"time": 4}, (MOVEMENT,), FROZEN),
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
    "sight": Input(level_facts.sight, 2, {"sees": 3}, (MOVEMENT,), FROZEN),
    "exposures": Input(side_facts.exposures, 1, {"exposure": 3}, (MOVEMENT,), FROZEN),
    "footless": Input(side_facts.footless, 1, {"footless": 2}, (MOVEMENT,), FROZEN),
    "altitudes": Input(side_facts.altitudes, 1, {"altitude": 3}, (MOVEMENT,), FROZEN),
    "routes": Input(level_facts.routes, 2, {"ways": 4}, (MOVEMENT,), FROZEN),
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
