"""Checks of where players can go."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from levelc.algorithms.grid import Array, beside
from levelc.model.report import IMPOSSIBLE, TIGHT, UNDECIDED
from levelc.model.state import all_values
from levelc.movement.search.flights import flights_in
from levelc.movement.search.progress import Restrictions
from levelc.query.demands import beyond_careful_play
from levelc.query.gates import (
    ABOVE,
    is_underneath,
    may_fall_from,
    searches_round,
    sides_of,
    way_round,
    way_to_all_behind,
)
from levelc.verify.level_facts import Arguments, Finding, LevelFacts, backwards, flood, spread
from levelc.verify.state_search import PlayerState, StateSearch, StateView


def _every_view(search: StateSearch, doors: frozenset[int]) -> list[StateView]:
    """The level under all values of its states, with these doors' cells open."""
    every = all_values(search.facts.world.setting.states)
    return list(dict.fromkeys(search.view(PlayerState(tuple(v.items()), doors)) for v in every))


def reachable(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    search, world = StateSearch.of(facts), facts.world
    starts = facts.starts(given["from"])
    yield from (
        ("no_footing", cell) for cell in facts.cells(given["from"]) if not facts.landing(cell)
    )
    reached = [search.reached([start]) for start in search.situations(starts)]
    visited = [search.cells_of(situations) for situations in reached]
    is_open = facts.ever_open
    joined = spread(starts, is_open)
    if given["only_reached"]:
        judged = set[int]().union(*visited)
    else:
        judged = joined.intersection(world.ways.places_in_any_state)
    judged &= set(facts.cells(given["places"]))
    for situations, cells in zip(reached, visited, strict=True):
        yield from (("unreachable", cell) for cell in judged - cells)
        distinct = search.distinct(situations)
        for item in facts.cells(given["items"]):
            if not any(search.gets(situation, item) for situation in distinct):
                yield "out_of_reach", item
    if starts and given["no_cavities"]:
        yield from (("sealed", cell) for cell in is_open.keys() - joined)


def only_after(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    search, first = StateSearch.of(facts), set(facts.cells(given["first"]))
    reached = search.reached(search.situations(facts.starts(given["from"])))

    def has_used(state: PlayerState) -> bool:
        return all(cell in state.used or ~cell in state.used for cell in first)

    world, starts, rulings = facts.world, facts.players(given["from"]), facts.world.rulings
    early = search.distinct(s for s in reached if not has_used(s[1]))
    for cell in facts.cells(given["what"]):
        if any(search.gets(situation, cell) for situation in early):
            yield "too_soon", cell
        elif not world.setting.movement.is_on_grid:
            spared = [t.cells for t in world.things if t.bit and first.intersection(t.cells)]
            each = (Restrictions(spared=frozenset(cells)) for cells in spared)
            verdicts = {rulings.of(starts, [cell], False, r).verdict for r in each}
            if verdicts - {IMPOSSIBLE}:
                yield "too_soon" if TIGHT in verdicts else "unproved", cell


def no_bypass(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    yield from (at_the_sides := list(_gone_round(facts, given)))
    starts, chosen = facts.players(given["from"]), set(facts.cells(given["gates"]))
    for cells, _, _ in () if at_the_sides or given["_drafted"] else facts.world.terrain.changing:
        verdict = chosen & {*cells} and way_to_all_behind(facts.world, starts, cells).verdict
        if verdict in (TIGHT, UNDECIDED):
            yield "guards_nothing" if verdict == TIGHT else "unproved", cells[0]


def _gone_round(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    search, world = StateSearch.of(facts), facts.world
    starts, chosen = facts.starts(given["from"]), set(facts.cells(given["gates"]))
    gates = [cells for cells, _, _ in world.terrain.changing if starts and chosen & {*cells}]
    views = _every_view(search, frozenset(c for door in world.terrain.doors for c in door.cells))

    def reached(avoiding: list[int], more: Iterable[int] = ()) -> Array:
        ends = []
        for view in views:
            graph = view.world.ways.graph
            clear = np.ones(len(graph.source), dtype=bool)
            for cell in avoiding:
                clear[graph.entering(cell)] = False
            ends.append(graph.cells[np.stack([graph.source[clear], graph.target[clear]])])
        sources, targets = np.hstack(ends)
        return flood(world.terrain.cells.size, np.array([*starts, *more], int), sources, targets)

    places = {cell for view in views for cell in view.zone}
    for cells in gates:
        around = [side for cell in cells for side in beside(cell, world.size, world.wrap)]
        sides, by_moves = [side for side in around if side[0] not in cells], reached(cells)
        lower = [(cell, face) for cell, face in sides if may_fall_from(world, face)]
        falls = ((view.landing(cell), face) for view in views for cell, face in lower)
        sides += {(fall[0], face) for fall, face in falls if fall and fall[0] not in cells}
        # A fall may also end on a door that is shut.
        sides += {(at, f) for at, f, c in sides_of(world, cells) if world.ways.ever((c,))} - {
            *sides
        }
        searches = searches_round(world, cells)
        verdicts = {
            cell: way_round(world, facts.players(given["from"]), cell, searches).verdict
            for cell, _ in sides
            if searches and not by_moves[cell]
        }
        tight = {cell for cell, verdict in verdicts.items() if verdict == TIGHT}
        without = reached(cells, places & tight) if tight else by_moves
        is_stood_on = any(face == ABOVE and (c in tight or without[c]) for c, face in sides)
        under = (cell for cell, face in sides if is_stood_on and is_underneath(world, face))
        anyhow = reached([], places & {*tight, *under})
        for counted in ({TIGHT}, {TIGHT, UNDECIDED}):
            more = [cell for cell, verdict in verdicts.items() if verdict in counted]
            otherwise = reached(cells, places.intersection(more)) if more else by_moves
            guards = any(anyhow[cell] and not otherwise[cell] for cell, _ in sides)
            touched = {face for cell, face in sides if cell in more or otherwise[cell]}
            is_round = any(face ^ 1 in touched for face in touched)
            if is_round or (touched and not guards):
                reason = "bypassed" if is_round else "guards_nothing"
                yield "unproved" if UNDECIDED in counted else reason, cells[0]
                break


def widest_jump(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    sources = facts.cells(given["from"]) or facts.starts(given["from"])
    starts = {cell: landing[0] for cell in sources if (landing := facts.landing(cell))}

    def there_and_back(widest: float) -> dict[int, tuple[set[int], set[int]]]:
        moves = facts.moves_up_to(widest)
        entries = backwards(moves, moves.__getitem__)
        return {c: (spread([at], moves), spread([at], entries)) for c, at in starts.items()}

    wanted = {c: (there, there & back) for c, (there, back) in there_and_back(math.inf).items()}

    def missed(widest: int) -> set[int]:
        narrow = there_and_back(widest)
        return set().union(*(wanted[c][way] - narrow[c][way] for c in starts for way in (0, 1)))

    if "high" in given:
        yield from (("too_wide", cell) for cell in missed(given["high"]))
    if "high" in given and facts.world.setting.movement.side_view:
        ends = facts.players(given["from"]), facts.cells(given["_prizes"])
        yield from (("too_tight", cell) for cell in beyond_careful_play(facts.world, *ends))
    if not starts or (low := given.get("low", 0)) <= 0:
        return
    if not missed(low - 1):
        yield "too_easy", None
    elif facts.world.setting.movement.side_view:
        flights = flights_in(facts.world.ways.graph, sources)
        # A ledge goes by one of its cells, from which the listed moves lead to the others.
        hops = defaultdict(list, {c: [*ends] for c, ends in facts.moves_up_to(low - 1).items()})
        for ledge, widths in flights.widths.items():
            hops[ledge] += [other for other, width in widths.items() if width < low]
        entries = backwards(hops, hops.__getitem__)
        may_suffice = all(
            there <= spread([c, starts[c]], hops) and back <= spread([starts[c]], entries)
            for c, (there, back) in wanted.items()
        )
        if may_suffice or not flights.is_complete:
            yield "unproved", None
