"""Facts about getting around on frozen tiles, in terms of zones. Even real terrain has few."""

from __future__ import annotations

from itertools import islice

import numpy as np

from levelc.algorithms.grid import distinct
from levelc.model.selection import SPAWNS, Selection
from levelc.movement.monster_moves import monster_moves
from levelc.movement.zones import usable, zones
from levelc.solve.request import Request


def walks(request: Request, places: Selection, sources: Selection, items: Selection) -> None:
    world = request.world
    graph, starts = world.ways.graph, world.members(sources).cells
    given = request.arguments
    stands, edges = usable(graph, given.get("jumps") is not False, given.get("villager") is True)
    stands = np.append(stands, False)  # For -1, which is no place.
    if not len(starts):
        return
    if not len(home := graph.place_at[starts][stands[graph.place_at[starts]]][:1]):
        landings = (world.ways.travel.start(cell)[0] for cell in starts.tolist())
        home = np.array(list(islice((place for place in landings if stands[place]), 1)), int)
    if not len(home):
        return request.give("unfooted", starts[:1])

    chosen = np.flatnonzero((world.at(places, graph.cells) != 0) & stands[:-1])
    wanted, approaches = world.members(items).cells, list[tuple[int, int]]()
    for cell, is_spawn in zip(wanted.tolist(), world.at(SPAWNS, wanted).tolist(), strict=True):
        place = world.ways.travel.start(cell)[0] if is_spawn else int(graph.place_at[cell])
        ways = (
            [place] if is_spawn or stands[place] else graph.source[graph.touching(cell)[0]].tolist()
        )
        approaches += [(place, cell) for place in ways if stands[place]]
    near, got = np.array(approaches, int).reshape(-1, 2).T
    kept = np.concatenate([home, chosen, near])
    zone, *links = zones(len(graph.cells), graph.source[edges], graph.target[edges], kept)
    request.give("home", graph.cells[zone[home]])
    request.give("leads", *(graph.cells[end] for end in links))
    found, firsts = np.unique(zone[chosen], return_index=True)
    request.give("zone_of", graph.cells[found], graph.cells[chosen[firsts]])
    request.give("approach", *np.unique([graph.cells[zone[near]], got], axis=1))


def prowls(request: Request, inside: Selection, gates: Selection) -> None:
    world = request.world
    guarded = world.members(inside).cells, world.members(gates).cells
    found = monster_moves(world.terrain, *guarded, request.number("wall", 0))
    # All that is outside is one zone, as if its places were joined both ways.
    outside, count = np.flatnonzero(found.is_outside), len(found.cells)
    if not len(outside):
        return
    same = np.where(found.is_outside, outside[0], np.arange(count))
    goals = np.flatnonzero(found.is_inside)
    request.give("inner_place", found.cells[goals[:1]])
    onward = ~found.is_outside[found.target]
    source, target = same[found.source[onward]], found.target[onward]
    zone, source, target = zones(count, source, target, np.append(goals, outside[0]))
    request.give("outside", zone[outside[:1]])
    request.give("prowl", source, target)
    goals = goals[np.isin(zone[same[goals]], distinct(np.append(target, zone[outside[0]])))]
    request.give("entry", zone[same[goals]], found.cells[goals])
