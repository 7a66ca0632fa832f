"""Checks of where a player or a monster can go on large levels, by floods over single moves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from levelc.algorithms.grid import Array, distinct, ranges
from levelc.movement.monster_moves import monster_moves
from levelc.movement.zones import usable
from levelc.verify.survey import Arguments, Finding, LevelFacts


def _flood(count: int, starts: Array, source: Array, target: Array) -> Array:
    exits, target = np.bincount(source, minlength=count), target[np.argsort(source, kind="stable")]
    firsts, reached, edge = np.cumsum(exits) - exits, np.zeros(count, bool), starts
    while len(edge):
        reached[edge] = True
        onward = target[ranges(firsts[edge], exits[edge])]
        edge = distinct(onward[~reached[onward]])
    return reached


def connected(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    world, graph = survey.world, survey.world.ways.graph
    stands, edges = usable(graph, given["jumps"])

    def standing(cells: Iterable[int]) -> Iterator[int]:
        return (p for cell in cells if (p := int(graph.place_at[cell])) >= 0 and stands[p])

    def landed(cells: Iterable[int]) -> Iterator[int]:
        return standing(landing[0] for landing in map(survey.landing, cells) if landing)

    starts = survey.cells(given["from"])
    if (home := next(chain(standing(starts), landed(starts)), None)) is None:
        yield from (("no_footing", cell) for cell in starts[:1])
        return
    source, target = graph.source[edges], graph.target[edges]
    there = _flood(len(stands), np.array([home]), source, target)
    back = _flood(len(stands), np.array([home]), target, source)
    judged = stands & (world.at(given["places"], graph.cells) != 0)
    yield from (("unreachable", cell) for cell in graph.cells[judged & ~there].tolist())
    yield from (("no_way_back", cell) for cell in graph.cells[judged & there & ~back].tolist())
    for cell in survey.cells(given["items"]):
        near = list(landed([cell]) if cell in survey.spawns else standing([cell]))
        if not near and cell not in survey.spawns:
            near = graph.source[graph.touching(cell)[0]].tolist()
        if not there[near].any():
            yield "out_of_reach", cell
        elif not (there[near] & back[near]).any():
            yield "no_way_back", cell


def enclosed(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    inside, gates = (survey.world.members(given[name]).cells for name in ("inside", "gates"))
    found = monster_moves(survey.world.terrain, inside, gates, given["wall"])
    starts = np.flatnonzero(found.is_outside)
    roamed = _flood(len(found.cells), starts, found.source, found.target)
    yield from (("breached", cell) for cell in found.cells[roamed & found.is_inside].tolist())
