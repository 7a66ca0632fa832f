"""Proposing sets of spawns that the physics bears out.

A sweep from every place would cost too much, so the search first goes by careful play, and only
the sets that it finds are swept. The numbers here are part of what a seed means.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median_high

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.base.dice import Dice
from levelc.language.lp_header import FAIRNESS, Heuristic
from levelc.model.selection import SPAWNS
from levelc.query.races import is_race
from levelc.query.world import World
from levelc.solve.local_search import LocalSearch, Proposal, SearchEffort
from levelc.solve.place_options import PlaceOptions

SPAWN_EFFORT = SearchEffort(candidates=60, sets=24, rounds_per_slot=10)
# A large draft and its travel times cost more than another search, so it gets several.
CELLS_PER_SEARCH = 6_000
MOST_SEARCHES = 10
CHEAP_TO_SWEEP = 2_000  # Cells.
# After this many sets in a row that don't tie, it sweeps from so many places for each spawn.
MOST_MISSES, PLACES_SWEPT = 12, 12


def passes(world: World, unplaced: set[str], heuristics: Mapping[int, Heuristic]) -> bool:
    """Whether the entities as they are pass the heuristics, by the physics."""
    return not heuristics or LocalSearch(world, [], [], unplaced, heuristics).passes()


class SpawnSearch:
    """Of the kinds that are `unplaced`, those of the `guides` move along with the spawns.

    On a large map, a set that leaves no room for the items is dropped before it is swept.
    """

    def __init__(
        self,
        world: World,
        spawns: Sequence[PlaceOptions],
        guides: Sequence[PlaceOptions],
        unplaced: set[str],
        heuristics: Mapping[int, Heuristic],
        leaves_room: Callable[[World], bool],
    ) -> None:
        self._leaves_room = leaves_room
        self._world, self._spawns, self._guides = world, spawns, guides
        self._unplaced, self._heuristics = unplaced, heuristics

    def candidates(self, dice: Dice) -> Iterator[Proposal]:
        missed: list[World] = []
        is_for_fairness = any(h.name == FAIRNESS and not h.soft for h in self._heuristics.values())
        for proposal, world, passed in self._found(self._spawns, dice):
            missed = [] if passed else [*missed, world]
            if passed:
                yield proposal
            elif is_for_fairness and len(missed) == MOST_MISSES:
                break
        if missed and is_for_fairness and is_race(missed[0]):
            fewer = [options.first(PLACES_SWEPT * options.line.number) for options in self._spawns]
            horizon = median_high(map(_time_to_rivals, missed))
            yield from (found for found, _, passed in self._found(fewer, dice, horizon) if passed)

    def _found(
        self, spawns: Sequence[PlaceOptions], dice: Dice, horizon: int = 0
    ) -> Iterator[tuple[Proposal, World, bool]]:
        """The sets of the first search that finds any, and whether each passes."""
        unknown = self._unplaced - {options.line.kind for options in self._guides}
        search = LocalSearch(self._world, spawns, self._guides, unknown, self._heuristics, horizon)
        cells, world = self._world.terrain.cells.size, None
        for _ in range(min(MOST_SEARCHES, max(1, cells // CELLS_PER_SEARCH - 1))):
            for proposal in search.candidates(dice, SPAWN_EFFORT):
                world = self._world.with_entities(proposal.placed)
                if cells <= CHEAP_TO_SWEEP or self._leaves_room(world):
                    yield proposal, world, passes(world, self._unplaced, self._heuristics)
            if world:
                return


def _time_to_rivals(world: World) -> int:
    """The longest that careful play takes any player to the nearest opponent."""
    spawns, teams = world.cells(SPAWNS), np.array(world.teams)
    nearest = np.where(teams[:, None] != teams, world.times(spawns, spawns), NEVER).min(axis=1)
    return int(nearest[nearest < NEVER].max(initial=1))
