"""Checks that nobody can get stuck."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import numpy as np

from levelc.algorithms.grid import cell_at
from levelc.model.report import IMPOSSIBLE, TIGHT
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SOLID
from levelc.movement.unsure_cells import as_still
from levelc.query.snares import caught_in, endless_falls
from levelc.query.strays import can_stray
from levelc.verify.level_facts import Arguments, Finding, LevelFacts
from levelc.verify.state_search import Situation, StateSearch


class _Line:
    """What both checks ask of a level, given a line's arguments."""

    def __init__(self, facts: LevelFacts, given: Arguments) -> None:
        self.search, self._facts, self._given = StateSearch.of(facts), facts, given
        self.spawns, self.goals = facts.cells(given["from"]), facts.cells(given["goals"])
        self.players = facts.players(given["from"])
        self._places = set(facts.cells(given["places"]))

    def snared(self) -> list[int]:
        given = self._given
        return caught_in(self._facts.world, self.players, given["places"], given["only_reached"])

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

    def strays(self, spawn: int, reason: str, may_go_home: bool) -> set[Finding]:
        """Where any inputs may strand a player, with the first holdings that can."""
        world, search, at = self._facts.world, self.search, self._facts.landing(spawn)
        if not (at and self._places and can_stray(world)):
            return set()
        conceivable = dict(search.conceivable(spawn))
        left = conceivable.keys() - search.reached(search.situations(at[:1]))
        among = search.reached(left)
        left -= self.winning(among) | (self.home(at[0], among) if may_go_home else set())
        graph, whereabouts = world.ways.in_all_states, world.ways.whereabouts(world.entities)
        for holdings in sorted({conceivable[s] for s in left}, key=lambda h: h[::-1]):
            cells = list(self.counted({s for s in left if conceivable[s] == holdings}))
            found = set[Finding]()
            for ledge in np.unique(graph.ledge[graph.place_at[cells]]).tolist():
                whole = graph.cells[graph.ledge == ledge].tolist()
                if (verdict := whereabouts.verdict(spawn, holdings, whole)) != IMPOSSIBLE:
                    why = reason if verdict == TIGHT else "unproved"
                    found |= {(why, cell) for cell in self._places.intersection(whole)}
            if found:
                return found
        return set()


def no_dead_ends(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    line = _Line(facts, given)
    search, starts, world = line.search, facts.starts(given["from"]), facts.world
    there = [search.reached([start]) for start in search.situations(starts)]
    exposed, around = line.exposed(set[Situation]().union(*there))
    among = search.reached(exposed)
    back = [line.home(start, among) for start in starts]
    trapped = exposed.difference(*back).union(*map(set.difference, there, back))
    found = [
        *(("trapped", cell) for cell in line.counted(trapped - line.winning(among))),
        *(("endless_fall", cell) for cell in _plain_shafts(facts) if cell in around),
    ]
    yield from found
    if not found:
        yield from (("snared", cell) for cell in line.snared())
        for cell in endless_falls(world, line.players, given["only_reached"]):
            yield "endless_fall", cell
        for spawn in line.players:
            yield from line.strays(spawn, "trapped", may_go_home=True)


def _plain_shafts(facts: LevelFacts) -> Iterator[int]:
    """The lowest cell of each column with nothing to stop a fall, and no state or machine to it."""
    world, size = facts.world, facts.world.size
    if world.setting.states or not world.wrap[1]:
        return
    still = as_still(world.terrain)
    stops = {SOLID, DEADLY, ONE_WAY, *[LIQUID] * ("swim" in world.setting.movement.constants)}
    for x, z in np.ndindex(size[0], size[2]):
        column = [still.setting.tiles[tile].traits for tile in still.cells[x, :, z].tolist()]
        ladders = {CLIMBABLE in traits for traits in column}  # A ladder's top stops a fall.
        if len(ladders) == 1 and all(traits.isdisjoint(stops) for traits in column):
            yield cell_at((x, 0, z), size)


def winnable(facts: LevelFacts, given: Arguments) -> Iterator[Finding]:
    line = _Line(facts, given)
    search = line.search
    starts = search.situations(facts.starts(given["from"]))
    winning = line.winning(search.reached(starts))
    exposed, _ = line.exposed(search.reached(winning.intersection(starts)))
    stuck = line.counted(exposed - line.winning(search.reached(exposed)))
    found = [("stuck", cell) for cell in stuck]
    for spawn in line.spawns if line.goals else ():
        if not (landing := facts.landing(spawn)):
            found.append(("no_way", spawn))
        elif (start := search.situations(landing[:1])[0]) not in winning:
            there = sorted(search.cells_of(search.reached([start])))
            squares = reduce(np.minimum, facts.squares_apart(there, line.goals))
            found.append(("no_way", there[int(squares.argmin())]))
    yield from found
    if not found:
        yield from (("snared", cell) for cell in line.snared())
        for spawn in line.players if line.goals else ():
            yield from line.strays(spawn, "stuck", may_go_home=False)
