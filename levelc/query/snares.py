"""Where a player may be caught alive, or fall for ever, off the ways that the moves know."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.logic import FALSE
from levelc.model.report import IMPOSSIBLE
from levelc.model.selection import Selection
from levelc.model.terrain import Terrain
from levelc.movement.block_snares import caught_among_blocks, perches
from levelc.movement.roofs import may_shut_out, shut_out_over
from levelc.movement.shafts import open_shafts, sealed_shafts
from levelc.movement.unsure_cells import has_unsure_cells
from levelc.query.world import World

Spot = list[int]  # Some cells, which go by the first.
_known = WeakKeyDictionary[Terrain, list[Spot]]()


def _has_odd_spots(terrain: Terrain) -> bool:
    """Whether a body may come to rest where there is no place."""
    return has_unsure_cells(terrain) or "crouch" in terrain.setting.movement.constants


def _snares_in(view: Terrain) -> list[Spot]:
    if view not in _known:
        cells = shut_out_over(view)
        if _has_odd_spots(view):
            from levelc.movement.hops.snares import snares_in

            cells += snares_in(view)
        _known[view] = [*([cell] for cell in cells), *sealed_shafts(view)]
    return _known[view]


def _may_have_shafts(terrain: Terrain) -> bool:
    return terrain.setting.wrap[1] and bool(terrain.setting.states or open_shafts(terrain))


def _met(
    world: World, starts: Sequence[int], spots_in: Callable[[Terrain], list[Spot]], by_play: bool
) -> Iterator[Spot]:
    """Those that are joined to a start in some state or, `by_play`, that may be got to in it."""
    whereabouts, found = world.ways.whereabouts(world.entities), set[int]()
    for start in starts:
        for holdings, is_joined in whereabouts.flood(start).items():
            for spot in spots_in(whereabouts.view(holdings)):
                if spot[0] in found or not is_joined[spot].any():
                    continue
                if not by_play or whereabouts.verdict(start, holdings, spot, False) != IMPOSSIBLE:
                    found.add(spot[0])
                    yield spot


def caught_in(
    world: World, starts: Sequence[int], places: Selection, only_reached: bool
) -> list[int]:
    terrain = world.ways.terrain
    if (
        terrain.overlays
        or world.setting.movement.is_on_grid
        or not (starts and world.tally(places))
    ):
        return []
    if world.setting.movement.among_blocks:
        return _caught_among_blocks(world, starts, places, only_reached)
    if not (_has_odd_spots(terrain) or may_shut_out(terrain) or _may_have_shafts(terrain)):
        return []

    def asked(view: Terrain) -> list[Spot]:
        return [spot for spot in _snares_in(view) if world.at(places, spot).any()]

    return sorted(spot[0] for spot in _met(world, starts, asked, only_reached))


def _caught_among_blocks(
    world: World, starts: Sequence[int], places: Selection, only_reached: bool
) -> list[int]:
    """Every place is judged already or, if `only_reached`, every one that is walked to."""
    graph, free = world.ways.in_all_states, np.zeros(world.size, bool)
    cells = graph.cells
    if only_reached:
        cells = cells[world.travel.times(starts, cells.tolist()).min(axis=0) < NEVER]
    free.flat[cells] = True
    doubtful = np.union1d(np.flatnonzero(perches(world.ways.terrain)), graph.cells)
    doubtful = doubtful[~free.flat[doubtful]]
    doubtful = doubtful[world.at(places, doubtful) != FALSE]

    def asked(view: Terrain) -> list[Spot]:
        return [
            [cell] for cell in doubtful[caught_among_blocks(view, free).flat[doubtful]].tolist()
        ]

    return sorted(spot[0] for spot in _met(world, starts, asked, False)) if len(doubtful) else []


def endless_falls(world: World, starts: Sequence[int], only_reached: bool) -> list[int]:
    """Each by its lowest cell."""
    terrain = world.ways.terrain
    if terrain.overlays or world.setting.top_down or not _may_have_shafts(terrain):
        return []
    return sorted(spot[0] for spot in _met(world, starts, open_shafts, only_reached))
