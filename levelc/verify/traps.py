"""Checks that nobody can get stuck."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import numpy as np

from levelc.algorithms.grid import cell_at
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SOLID
from levelc.query.snares import caught_in
from levelc.query.strays import can_stray
from levelc.verify.level_facts import Arguments, Finding, LevelFacts
from levelc.verify.state_search import Situation, StateSearch


class _Line:
    """What both checks ask of a level, given a line's arguments."""

    def __init__(self, facts: LevelFacts, given: Arguments) -> None:
        self.search, self._facts, self._given = StateSearch.of(facts), facts, given
        self.spawns, self.goals = facts.cells(given["from"]), facts.cells(given["goals"])
        self._places = set(facts.cells(given["places"]))

    def snared(self) -> list[int]:
        given = self._given
        return caught_in(self._facts.world, self.spawns, given["places"], given["only_reached"])

    def counted(self, situations: set[Situation]) -> set[int]:
        return self.search.cells_of(situations) & self._places

    def exposed(self, there: set[Situation]) -> tuple[set[Situation], set[int]]:
        """With those that a player may be knocked to, and the open cells round them."""
        situations, around = set(there), set[int]()
        for state, cells in () if self._given["only_reached"] else self.search.surroundings(there):
            zone = self.search.view(state).zone
            situations |= {(zone[cell], state) for cell in cells if cell in zone}
            around |= cells
        return situations, around

    def winning(self, among: set[Situation]) -> set[Situation]:
        search = self.search
        ends = (s for s in among if any(search.gets(s, goal) for goal in self.goals))
        return search.leading_to(ends, among)

    def home(self, start: int, among: set[Situation]) -> set[Situation]:
        """Those that lead back to a place."""
        search = self.search
        ends = (s for s in among if search.view(s[1]).zone.get(start) == s[0])
        return search.leading_to(ends, among)

    def strays(self, spawn: int, known: set[Situation], may_go_home: bool) -> Iterator[int]:
        """Where any inputs may strand a player, besides the `known` situations that do."""
        world, search = self._facts.world, self.search
        if not (
            can_stray(world, self._given["only_reached"]) and (at := self._facts.landing(spawn))
        ):
            return
        conceivable = dict(search.conceivable(spawn))
        there, among = search.reached(search.situations(at[:1])), search.reached(conceivable)
        if not (left := conceivable.keys() - there - known):
            return
        left -= self.winning(among) | (self.home(at[0], among) if may_go_home else set())
        # A fault that is reported stands for all that leads to it.
        left -= search.leading_to((s for s in known & there if self.counted({s})), among)
        graph, whereabouts = world.ways.in_all_states, world.ways.whereabouts(world.entities)
        for situation in sorted(left, key=conceivable.__getitem__):
            cells = list(self.counted({situation}))
            for ledge in np.unique(graph.ledge[graph.place_at[cells]]).tolist():
                whole = graph.cells[graph.ledge == ledge].tolist()
                if whereabouts.allows(spawn, conceivable[situation], whole):
                    yield from self._places.intersection(whole)


def no_dead_ends(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    line = _Line(facts, given)
    search, starts = line.search, facts.starts(given["from"])
    yield from (("snared", cell) for cell in line.snared())
    there = [search.reached([start]) for start in search.situations(starts)]
    exposed, around = line.exposed(set[Situation]().union(*there))
    among = search.reached(exposed)
    back = [line.home(start, among) for start in starts]
    trapped = exposed.difference(*back).union(*map(set.difference, there, back))
    yield from (("trapped", cell) for cell in line.counted(trapped - line.winning(among)))
    for spawn in line.spawns:
        yield from (("trapped", cell) for cell in line.strays(spawn, trapped, may_go_home=True))
    for column in _endless_columns(facts):
        if given["only_reached"] and can_stray(facts.world, True):
            is_met = facts.world.rulings.of(line.spawns, column).verdict != IMPOSSIBLE
        else:
            is_met = column[0] in around
        yield from [("endless_fall", column[0])] * is_met


def _endless_columns(facts: LevelFacts) -> Iterator[list[int]]:
    world, size = facts.world, facts.world.size
    stops = {SOLID, DEADLY, ONE_WAY, *[LIQUID] * ("swim" in world.setting.movement.constants)}
    for x, z in np.ndindex(size[0], size[2]) if world.wrap[1] else ():
        column = [world.setting.tiles[t].traits for t in world.terrain.cells[x, :, z].tolist()]
        ladders = {CLIMBABLE in traits for traits in column}  # A ladder's top stops a fall.
        if len(ladders) == 1 and all(traits.isdisjoint(stops) for traits in column):
            yield [cell_at((x, y, z), size) for y in range(size[1])]


def winnable(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    line = _Line(facts, given)
    search = line.search
    yield from (("snared", cell) for cell in line.snared())
    starts = search.situations(facts.starts(given["from"]))
    winning = line.winning(search.reached(starts))
    exposed, _ = line.exposed(search.reached(winning.intersection(starts)))
    stuck = exposed - line.winning(search.reached(exposed))
    yield from (("stuck", cell) for cell in line.counted(stuck))
    for spawn in line.spawns if line.goals else ():
        if not (landing := facts.landing(spawn)):
            yield "no_way", spawn
        elif (start := search.situations(landing[:1])[0]) not in winning:
            there = sorted(search.cells_of(search.reached([start])))
            squares = reduce(np.minimum, facts.squares_apart(there, line.goals))
            yield "no_way", there[int(squares.argmin())]
        else:
            yield from (("stuck", cell) for cell in line.strays(spawn, stuck, may_go_home=False))
