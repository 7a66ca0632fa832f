"""How far decided tiles are from meeting a requirement, and where a change might help.

An .lp file asks for one with `%! heuristic`. They only steer the search in tile_search.py.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.arrays import pieces
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import squared_distances
from levelc.base import limits
from levelc.language.lp_header import PIECE_COUNT, ROUTE_COUNT, SYMMETRY, TRAVEL_TIME, UNLIKENESS
from levelc.query.asymmetry import odd_cells
from levelc.query.likeness import copied_cells
from levelc.query.races import Races
from levelc.query.world import World

_CUT_OFF = 1 << 40  # Worse than any route.
_TRIPS_SHOWN = 8


class Miss(NamedTuple):
    """A `size` of 0 meets the requirement. With no `cells`, a change anywhere might help."""

    size: int
    cells: Sequence[int] = ()

    @staticmethod
    def total(misses: Sequence[Miss]) -> Miss:
        cells = [cell for miss in misses if miss.size for cell in miss.cells]
        return Miss(sum(miss.size for miss in misses), cells)


def _cells_on_way(world: World, source: int, target: int) -> list[int]:
    if world.setting.states:
        return [source, target]
    places = [leg.key for leg in world.ways.travel.legs(source, target)]
    return [int(world.ways.graph.cells[place]) for place in places if isinstance(place, int)]


def _cut_off(world: World, source: int, targets: Sequence[int]) -> Miss:
    places = world.ways.in_all_states.cells
    reached = np.append(places[world.travel.times([source], places.tolist())[0] < NEVER], source)
    squares = squared_distances(reached, np.array(targets[:256]), world.size, world.wrap).min(
        axis=1
    )
    return Miss(_CUT_OFF + int(squares.min()), [int(reached[squares.argmin()])])


def _travel_time(world: World, given: Mapping[str, Any]) -> Miss:
    sources, targets = world.cells(given["from"]), world.cells(given["to"])
    if not sources or not targets:
        return Miss(0)
    low, high, misses = given.get("low", 0), given.get("high", NEVER), list[Miss]()
    times = np.where(np.equal.outer(sources, targets), NEVER, world.times(sources, targets))
    is_searched = low and not world.setting.movement.is_on_grid and len(sources) <= limits.PLAYERS
    for source, row in zip(sources, times, strict=True):
        time, nearest = int(row.min()), targets[int(row.argmin())]
        if targets == [source]:
            continue
        if time >= NEVER:
            misses.append(
                _cut_off(world, source, targets) if len(misses) < _TRIPS_SHOWN else Miss(_CUT_OFF)
            )
            continue
        size = max(0, low - time, time - high)
        if is_searched:  # The physics is costly, so it waits until careful play takes long enough.
            others = [target for target in targets if target != source]
            soonest = min(Races(world).soonest_touch(source, others, low - 1)) if time >= low else 0
            size += max(0, low - soonest)
        if size:
            is_shown = len(misses) < _TRIPS_SHOWN
            misses.append(Miss(size, _cells_on_way(world, source, nearest) if is_shown else ()))
    return Miss.total(misses)


def _route_count(world: World, given: Mapping[str, Any]) -> Miss:
    misses, targets = [], world.cells(given["to"])
    for source in world.cells(given["from"]):
        for target, grounded in zip(targets, world.grounded(targets), strict=True):
            count = world.ways.travel.separate_routes(source, grounded)
            size = max(0, given.get("low", 0) - count, count - given.get("high", count))
            if size and source != target:
                way = _cells_on_way(world, source, grounded)
                misses.append(Miss(size, way) if count else _cut_off(world, source, [target]))
    return Miss.total(misses)


def _piece_count(world: World, given: Mapping[str, Any]) -> Miss:
    found = sorted(pieces(world.select(given["of"]) != 0, world.wrap), key=len)
    if spare := found[: max(0, len(found) - given.get("high", len(found)))]:
        # A piece that has shrunk is nearer to being gone.
        cells = np.concatenate(spare).tolist()
        return Miss(len(spare) * world.terrain.cells.size + len(cells), cells)
    return Miss(max(0, given.get("low", 0) - len(found)) * world.terrain.cells.size)


def _symmetry(world: World, given: Mapping[str, Any]) -> Miss:
    cells = odd_cells(world, given["by"]) or []
    # To change both cells of a pair would leave them unlike.
    return Miss(len(cells), cells[: (len(cells) + 1) // 2])


def _unlikeness(world: World, given: Mapping[str, Any]) -> Miss:
    copied = copied_cells(world, *(given[key] for key in ("samples", "columns", "share", "among")))
    return Miss.total([Miss(each.excess, each.cells) for each in copied.values()])


TILE_ESTIMATES: dict[str, Callable[[World, Mapping[str, Any]], Miss]] = {
    TRAVEL_TIME: _travel_time,
    ROUTE_COUNT: _route_count,
    PIECE_COUNT: _piece_count,
    SYMMETRY: _symmetry,
    UNLIKENESS: _unlikeness,
}
