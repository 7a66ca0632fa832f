"""Checks of where a player or a monster can go on large levels, by floods over single moves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from levelc.movement.monster_moves import monster_moves
from levelc.movement.zones import usable
from levelc.verify.level_facts import Arguments, Finding, LevelFacts, flood


def connected(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world, graph = facts.world, facts.world.ways.graph
    stands, edges = usable(graph, given["jumps"], given.get("villager", False))

    def standing(cells: Iterable[int]) -> Iterator[int]:
        return (p for cell in cells if (p := int(graph.place_at[cell])) >= 0 and stands[p])

    def landed(cells: Iterable[int]) -> Iterator[int]:
        return standing(landing[0] for landing in map(facts.landing, cells) if landing)

    starts = facts.cells(given["from"])
    if (home := next(chain(standing(starts), landed(starts)), None)) is None:
        yield from (("no_footing", cell) for cell in starts[:1])
        return
    source, target = graph.source[edges], graph.target[edges]
    there = flood(len(stands), np.array([home]), source, target)
    back = flood(len(stands), np.array([home]), target, source)
    judged = stands & (world.at(given["places"], graph.cells) != 0)
    yield from (("unreachable", cell) for cell in graph.cells[judged & ~there].tolist())
    yield from (("no_way_back", cell) for cell in graph.cells[judged & there & ~back].tolist())
    for cell in facts.cells(given["items"]):
        near = list(landed([cell]) if cell in facts.spawns else standing([cell]))
        if not near and cell not in facts.spawns:
            near = graph.source[graph.touching(cell)[0]].tolist()
        if not there[near].any():
            yield "out_of_reach", cell
        elif not (there[near] & back[near]).any():
            yield "no_way_back", cell


def enclosed(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    inside, gates = (facts.world.members(given[name]).cells for name in ("inside", "gates"))
    found = monster_moves(facts.world.terrain, inside, gates, given["wall"])
    starts = np.flatnonzero(found.is_outside)
    roamed = flood(len(found.cells), starts, found.source, found.target)
    yield from (("breached", cell) for cell in found.cells[roamed & found.is_inside].tolist())
