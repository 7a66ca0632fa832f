"""Checks of where players can go."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

import numpy as np

from levelc.algorithms.grid import Array, beside, position
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SOLID
from levelc.model.state import all_values
from levelc.verify.state_search import Exploration, Holding, Spot, StateView
from levelc.verify.survey import Arguments, Finding, LevelFacts, backwards, spread


def _cells(play: Exploration, spots: Iterable[Spot]) -> set[int]:
    distinct = {(spot[0], play.view(spot[1])): spot for spot in spots}
    return {cell for spot in distinct.values() for cell in play.cells(spot)}


def _every_view(play: Exploration, doors: frozenset[int]) -> list[StateView]:
    """The level under all values of its states, with these doors' cells open."""
    every = all_values(play.survey.world.setting.states)
    return list(dict.fromkeys(play.view(Holding(tuple(v.items()), doors)) for v in every))


def reachable(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    play, world = Exploration.of(survey), survey.world
    starts = survey.starts(given["from"])
    yield from (
        ("no_footing", cell) for cell in survey.cells(given["from"]) if not survey.landing(cell)
    )
    reached = [play.reached([start]) for start in play.spots(starts)]
    visited = [_cells(play, spots) for spots in reached]
    is_open = survey.ever_open
    joined = spread(starts, is_open)
    if given["only_reached"]:
        judged = set[int]().union(*visited)
    else:
        judged = joined.intersection(world.ways.places_in_any_state)
    judged &= set(survey.cells(given["places"]))
    for spots, cells in zip(reached, visited, strict=True):
        yield from (("unreachable", cell) for cell in judged - cells)
        distinct = {(spot[0], play.view(spot[1])): spot for spot in spots}.values()
        for item in survey.cells(given["items"]):
            if not any(play.gets(spot, item) for spot in distinct):
                yield "out_of_reach", item
    if starts and given["no_cavities"]:
        yield from (("sealed", cell) for cell in is_open.keys() - joined)


def _exposed(play: Exploration, given: Arguments, there: set[Spot]) -> tuple[set[Spot], set[int]]:
    """Where players may be, and the open cells round them."""
    spots, around = set(there), set[int]()
    for held, cells in () if given["only_reached"] else play.surroundings(there):
        zone = play.view(held).zone
        spots |= {(zone[cell], held) for cell in cells if cell in zone}
        around |= cells
    return spots, around


def _winning(play: Exploration, given: Arguments, among: set[Spot]) -> set[Spot]:
    goals = play.survey.cells(given["goals"])
    return play.leading_to((s for s in among if any(play.gets(s, goal) for goal in goals)), among)


def no_dead_ends(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    play, world = Exploration.of(survey), survey.world
    starts = survey.starts(given["from"])
    there = [play.reached([start]) for start in play.spots(starts)]
    exposed, around = _exposed(play, given, set[Spot]().union(*there))
    among = play.reached(exposed)
    back = [
        play.leading_to((s for s in among if play.view(s[1]).zone.get(start) == s[0]), among)
        for start in starts
    ]
    trapped = exposed.difference(*back).union(*map(set.difference, there, back))
    cells = _cells(play, trapped - _winning(play, given, among))
    yield from (("trapped", cell) for cell in cells.intersection(survey.cells(given["places"])))
    stops = {SOLID, DEADLY, ONE_WAY} | (
        {LIQUID} if "swim" in world.setting.movement.constants else set()
    )
    for cell in around if world.wrap[1] else ():
        x, y, z = position(cell, world.size)
        if y == 0:
            column = [
                world.setting.tiles[tile].traits for tile in world.terrain.cells[x, :, z].tolist()
            ]
            ladders = {CLIMBABLE in traits for traits in column}  # A ladder's top stops a fall.
            if len(ladders) == 1 and all(traits.isdisjoint(stops) for traits in column):
                yield "endless_fall", cell


def _nearest(survey: LevelFacts, cells: set[int], targets: list[int]) -> int:
    size, wrap = survey.world.size, survey.world.wrap
    at, to = (np.array(np.unravel_index(listed, size)).T for listed in (sorted(cells), targets))
    squares = np.full(len(at), np.inf)
    for target in to:
        apart = abs(at - target)
        apart = np.where(wrap, np.minimum(apart, size - apart), apart)
        squares = np.minimum(squares, (apart**2).sum(axis=1))
    return sorted(cells)[int(squares.argmin())]


def winnable(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    play = Exploration.of(survey)
    starts = play.spots(survey.starts(given["from"]))
    winning = _winning(play, given, play.reached(starts))
    for cell in survey.cells(given["from"]) if survey.cells(given["goals"]) else ():
        if not (landing := survey.landing(cell)):
            yield "no_way", cell
        elif (start := play.spots(landing[:1])[0]) not in winning:
            there = _cells(play, play.reached([start]))
            yield "no_way", _nearest(survey, there, survey.cells(given["goals"]))
    exposed, _ = _exposed(play, given, play.reached(winning.intersection(starts)))
    cells = _cells(play, exposed - _winning(play, given, play.reached(exposed)))
    yield from (("stuck", cell) for cell in cells.intersection(survey.cells(given["places"])))


def only_after(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    play, first = Exploration.of(survey), set(survey.cells(given["first"]))
    reached = play.reached(play.spots(survey.starts(given["from"])))

    def has_used(held: Holding) -> bool:
        return all(cell in held.used or ~cell in held.used for cell in first)

    early = {(s[0], play.view(s[1])): s for s in reached if not has_used(s[1])}.values()
    for cell in survey.cells(given["what"]):
        if any(play.gets(spot, cell) for spot in early):
            yield "too_soon", cell


def no_bypass(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    play, world = Exploration.of(survey), survey.world
    starts, chosen = survey.starts(given["from"]), set(survey.cells(given["gates"]))
    gates = [cells for cells, _, _ in world.terrain.changing if starts and chosen & {*cells}]
    views = _every_view(play, frozenset(c for door in world.terrain.doors for c in door.cells))

    def reached(avoiding: list[int]) -> Array:
        ends = []
        for view in views:
            graph = view.world.ways.graph
            clear = np.ones(len(graph.source), dtype=bool)
            for cell in avoiding:
                clear[graph.touching(cell)[0]] = False
            ends.append(graph.cells[np.stack([graph.source[clear], graph.target[clear]])])
        sources, targets = np.hstack(ends)
        return _spread_along(starts, sources, targets, world.terrain.cells.size)

    anyhow = reached([])
    for cells in gates:
        around = [side for cell in cells for side in beside(cell, world.size, world.wrap)]
        sides, otherwise = [side for side in around if side[0] not in cells], reached(cells)
        faces = {face for cell, face in sides if otherwise[cell]}
        guards = any(anyhow[cell] and not otherwise[cell] for cell, _ in sides)
        if any(face ^ 1 in faces or not guards for face in faces):
            yield "bypassed", cells[0]


def _spread_along(starts: list[int], sources: Array, targets: Array, cells: int) -> Array:
    reached = np.zeros(cells, dtype=bool)
    reached[starts] = True
    while (leaving := reached[sources]).any():
        reached[targets[leaving]] = True
        sources, targets = sources[~leaving], targets[~leaving]
    return reached


def widest_jump(survey: LevelFacts, given: Arguments) -> Iterator[Finding]:
    starts = survey.starts(given["from"])

    def there_and_back(widest: float) -> tuple[set[int], set[int]]:
        moves = survey.moves_up_to(widest)
        return spread(starts, moves), spread(starts, backwards(moves))

    there, back = there_and_back(math.inf)

    def missed(widest: int) -> set[int]:
        narrow_there, narrow_back = there_and_back(widest)
        return (there - narrow_there) | (there & back - narrow_back)

    if "high" in given:
        yield from (("too_wide", cell) for cell in missed(given["high"]))
    if starts and given.get("low", 0) > 0 and not missed(given["low"] - 1):
        yield "too_easy", None
