"""Checks of what routes demand of a player."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import position
from levelc.model.selection import NOWHERE
from levelc.movement.move import Move
from levelc.movement.physics import TILE
from levelc.query.demands import beyond_careful_play, may_be_wider
from levelc.verify.level_facts import Arguments, Finding, LevelFacts
from levelc.verify.state_search import PlayerState, Situation, StateSearch, StateView
from levelc.verify.traps import winnable

_STOPS = ("first", "second", "third", "fourth", "fifth", "sixth")


_Move: TypeAlias = tuple[int, int, PlayerState]  # From a cell, to a cell, and the state after it.


def _moves_through(search: StateSearch, state: PlayerState, cell: int) -> list[_Move]:
    """The moves that touch a cell in mid-air, with and without using what is there."""
    graph = search.view(state).world.ways.graph
    edges = graph.touching(cell)[0]
    ends = graph.cells[np.column_stack([graph.source[edges], graph.target[edges]])].tolist()
    return [*{(start, end, state) for start, end in ends}, *search.used_in_passing(state, cell)]


def _after_passing(search: StateSearch, there: set[Situation], cell: int) -> Iterator[Situation]:
    """Where players are once they have got to a cell. In mid-air, that is where the move ends."""
    getting = {situation for situation in there if search.gets(situation, cell)}
    for state in {state for _, state in getting}:
        view = search.view(state)
        if cell in view.zone or cell in view.spawns:
            yield from (situation for situation in getting if situation[1] == state)
            continue
        for start, end, after in _moves_through(search, state, cell):
            if view.situation(start, state) in getting:
                yield search.view(after).situation(end, after)


def route_through(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    search = StateSearch.of(facts)
    for start in facts.cells(given["from"]):
        at = set(search.situations(landing[:1])) if (landing := facts.landing(start)) else set()
        for name in _STOPS:
            if cells := facts.cells(given[name]):
                there = search.reached(at)
                at = {after for cell in cells for after in _after_passing(search, there, cell)}
                if not at and (there or name == "first"):
                    yield from (("no_way" if name == "first" else "no_way_on", c) for c in cells)


def _falls_further(move: Move, thousandths: int) -> bool:
    if move.walked or not (move.dx or move.script.sticks or len(move.script.keys) > 1):
        return False  # A walk or a climb.
    flight = np.array([0, *move.trail.heights[: move.trail.landing + 1 - move.trail.start]])
    flight = np.append(flight, move.dy * TILE)
    return bool((np.maximum.accumulate(flight) - flight).max() * ONE > thousandths * TILE)


class _Cautious(StateSearch):
    """The search of a player who makes no move that falls more than so far."""

    def __init__(self, search: StateSearch, thousandths: int) -> None:
        super().__init__(search.facts)
        self._search, self._most, self._limited = search, thousandths, cache(self._without_falls)

    def _view(self, state: PlayerState) -> StateView:
        return self._limited(self._search.view(state))

    def _may_fall(self, start: int, end: int) -> bool:
        size = self.facts.world.size
        return (position(start, size)[1] - position(end, size)[1]) % size[1] * ONE <= self._most

    def _without_falls(self, view: StateView) -> StateView:
        graph = view.world.ways.graph
        moves, index = np.unique(graph.move, return_inverse=True)
        long = [_falls_further(graph.moves[move], self._most) for move in moves.tolist()]
        world = view.world.on(view.world.terrain)
        world.ways.graph = graph.only(~np.array(long, bool)[index])
        return StateView(world, view.generated)


def fall_limit(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    yield from (found := list(_long_falls(facts, given)))
    if not found:
        ends = facts.players(given["from"]), facts.cells(given["_items"])
        yield from (("out_of_reach", cell) for cell in beyond_careful_play(facts.world, *ends))


def _long_falls(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    bold = StateSearch.of(facts)
    shy, places = _Cautious(bold, given["tiles"]), set(facts.cells(given["places"]))
    goals, items = facts.cells(given["goals"]), facts.cells(given["_items"])
    lost = winnable(facts, {**given, "places": NOWHERE, "only_reached": True})
    yield from (finding for finding in lost if finding[0] == "no_way")

    def boldly(situation: Situation) -> Situation:
        return bold.view(situation[1]).situation(*situation)

    def got(search: StateSearch, there: set[Situation], cells: list[int]) -> set[int]:
        return {cell for cell in cells if any(search.gets(s, cell) for s in there)}

    def finishing(search: StateSearch, there: set[Situation], start: int) -> set[Situation]:
        if goals:
            return search.leading_to((s for s in there if got(search, {s}, goals)), there)
        home = (s for s in there if search.view(s[1]).zone.get(start) == s[0])
        return search.leading_to(home, there)

    for start in facts.starts(given["from"]):
        anyhow, safely = (search.reached(search.situations([start])) for search in (bold, shy))
        wins = bool(got(shy, safely, goals))
        missed = got(bold, anyhow, items) - got(shy, safely, items)
        missed |= set() if wins else got(bold, anyhow, goals)
        yield from (("out_of_reach", cell) for cell in missed)
        graph = facts.world.ways.in_all_states
        cliffs = graph.place_at[list(_cliffs(bold, shy, safely, missed, places))]
        ledges = graph.cells[np.isin(graph.ledge, graph.ledge[cliffs])]
        yield from (("too_far", cell) for cell in ledges.tolist())
        if wins or not goals:
            able = finishing(bold, anyhow, start)
            for situation in safely - finishing(shy, safely, start):
                if boldly(situation) in able:
                    yield from (("stranded", c) for c in places.intersection(shy.cells(situation)))


def _cliffs(
    bold: StateSearch, shy: StateSearch, safely: set[Situation], missed: set[int], places: set[int]
) -> Iterator[int]:
    """The cells from which one move leads out of safe reach, on the way to what was missed."""

    def boldly(cell: int, state: PlayerState) -> Situation:
        return bold.view(state).situation(cell, state)

    anyhow = bold.reached(boldly(*situation) for situation in safely)

    def cells(search: StateSearch, situation: Situation) -> list[int]:
        return search.view(situation[1]).members.get(situation[0], [])

    unseen = places.difference(*(cells(shy, situation) for situation in safely))
    wanted = [
        s
        for s in anyhow
        if unseen.intersection(cells(bold, s)) or any(bold.gets(s, c) for c in missed)
    ]
    leading, world = bold.leading_to(wanted, anyhow), bold.facts.world
    acting = [at for kind, at, *_ in world.entities if kind in world.setting.acting_kinds]
    for state in {state for _, state in safely} if wanted else ():
        view = bold.view(state)
        moves = [(cell, end, state) for cell, ends in view.moves.items() for end in ends]
        for at in (at for at in acting if at not in view.zone):
            moves += _moves_through(bold, state, at)
        for top, after in bold.used_at_rest(state):
            if landing := bold.view(after).landing(top):
                moves.append((top, landing[0], after))
        yield from (
            cell
            for cell, end, after in moves
            if shy.view(state).situation(cell, state) in safely
            and shy.view(after).situation(end, after) not in safely
            and boldly(end, after) in leading
        )


def input_window(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    """The timing is the solver's own. Whether there is a route at all is searched afresh."""
    world, search = facts.world, StateSearch.of(facts)
    low, high = given.get("low", 1), given.get("high")
    most = max(low, 1 if high is None else high + 1)
    for start in facts.cells(given["from"]):
        targets = [cell for cell in facts.cells(given["to"]) if cell != start]
        there = search.reached(search.situations((facts.landing(start) or ())[:1]))
        if not any(search.gets(situation, cell) for situation in there for cell in targets):
            yield from [("no_route", start)] * bool(targets)
            continue
        difficulty = world.ways.difficulty(world.entities)
        found = [r for c in world.grounded(targets) if (r := difficulty.easiest(start, [c], most))]
        if not found:  # Some moves can't be timed.
            yield "no_route", start
            continue
        widest = max(route.window for route in found)
        if widest < low:
            yield from (("too_tight", r.tightest) for r in found if r.window == widest)
        if high is not None and widest > high:
            yield "too_easy", start
        elif high is not None and may_be_wider(world, start, targets, high):
            yield "unproved", start
