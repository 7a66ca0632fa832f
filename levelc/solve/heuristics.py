"""Quick estimates of how far sets of entities are from meeting a requirement.

An .lp file asks for one with `%! heuristic`. They only steer the search for candidates: the
file's rules have the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array
from levelc.language.lp_header import DISTANCE, FAIRNESS, ODDS, OUT_OF_SIGHT, TRAVEL_TIME, Heuristic
from levelc.language.program import RequireLine
from levelc.model.selection import NOWHERE, SPAWNS, Selection
from levelc.query.world import World
from levelc.solve import vantage_heuristics

FAR = 100_000  # Stands for "no route" in sums of frames.
_FRAMES_PER_FAULT = 20
_ALIKE, _PLAINLY_UNLIKE = 4, 180  # Frames.
_CAREFUL_FRAMES = 4  # Times `frames`, for a tie under careful play.


class Arrangements(Protocol):
    """Many sets of entities at once. Cells are indexes into the matrices, a row for each set.

    Cells that are the same in every set come as a single row, which numpy broadcasts.
    `quickest` and `soonest` search the physics, and give None while that would cost too much. A
    heuristic can then `nudge` the search with a guess, which rules nothing out.
    """

    world: World

    def times(self, sources: Array) -> Array: ...
    def quickest(self, first: Array, second: Array, given: Mapping[str, Any]) -> Array | None: ...
    def soonest(self, first: Array, second: Array, up_to: int) -> Array | None: ...
    def nudge(self, miss: Array) -> None: ...
    @property
    def sight(self) -> Array: ...
    @property
    def distances(self) -> Array: ...
    @property
    def teams(self) -> Array: ...
    def kinds(self, selection: Selection) -> list[Array]: ...
    def cells(self, selection: Selection) -> Array | None: ...


def between(matrix: Array, first: Array, second: Array) -> Array:
    """By set, first and second. Sets vary fastest in memory, as short sums are slow in numpy."""
    rows, columns = (np.ascontiguousarray(cells.T) for cells in (first, second))
    values: Array = matrix.take(rows[:, None] * len(matrix) + columns)
    return values.transpose(2, 0, 1)


def latest_tie(times: Array, given: Mapping[str, Any], tolerance: str = "within") -> Array:
    latest: Array = times + np.maximum(given["frames"], times * given[tolerance] // ONE)
    return latest


def _unevenness(nearest: Array, teams: Array, given: Mapping[str, Any], tolerance: str) -> Array:
    """By how many frames the players' times miss the tolerance, rank by rank within teams."""
    if teams[-1] + 1 < len(teams):
        sides = [np.sort(nearest[:, teams == team], axis=1) for team in range(teams[-1] + 1)]
        ranks = min(side.shape[1] for side in sides)
        ranked = np.stack([side[:, :ranks] for side in sides], axis=1)
    else:
        ranked = nearest[:, :, None]
    best = ranked.min(axis=1, keepdims=True)
    late: Array = np.maximum(0, ranked - latest_tie(best, given, tolerance))
    total: Array = late.sum(axis=(1, 2))
    return total


def _unequal_shares(times: Array, teams: Array, given: Mapping[str, Any], loosely: bool) -> Array:
    """How unequal the numbers of targets are that the teams are first to."""
    if teams[-1] + 1 < len(teams):
        times = np.minimum.reduceat(times, np.flatnonzero(np.diff(teams, prepend=-1)), axis=1)
    best = times.min(axis=1, keepdims=True)
    in_time = times <= latest_tie(best, given)
    is_alone = in_time.sum(axis=1, keepdims=True, dtype=np.int16) == 1
    owned = (in_time & is_alone).sum(axis=2, dtype=np.int32)
    even = times.shape[2] // owned.shape[1]
    if loosely:
        return np.asarray(_FRAMES_PER_FAULT * np.maximum(0, owned - even).sum(axis=1))
    misses = np.minimum(
        *(abs(owned - share).sum(axis=1) for share in (even, owned.min(axis=1, keepdims=True)))
    )
    faults: Array = _FRAMES_PER_FAULT * misses
    return faults


def _races(
    sets: Arrangements,
    spawns: Array,
    clock: Callable[[Array], Array],
    given: Mapping[str, Any],
    loosely: bool = False,
) -> Array:
    """By how much the sides fail to tie. `clock` gives the spawns' times to some cells."""
    teams = sets.teams
    nearest = np.where(teams[:, None] != teams, clock(spawns), FAR).min(axis=2)
    miss: Array = 2 * np.maximum(0, given.get("head_start", 0) - nearest).sum(axis=1)
    if "opponents" in given:
        miss = miss + _unevenness(nearest, teams, given, "opponents")
    for name in ("target", "hazards"):
        for targets in sets.kinds(given.get(name, NOWHERE)):
            times = clock(targets)
            miss = miss + _unevenness(times.min(axis=2), teams, given, "within")
            if name == "target" and given[name].split()[1] == NOWHERE:
                miss = miss + _unequal_shares(times, teams, given, loosely)
    return miss


def _unfairness(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    spawns, teams = sets.cells(SPAWNS), sets.teams
    if spawns is None or not teams.any():
        return 0

    def careful(targets: Array) -> Array:
        return between(sets.times(spawns), spawns, targets)

    def quickest(targets: Array) -> Array:
        return (
            careful(targets) if (times := sets.quickest(spawns, targets, given)) is None else times
        )

    if "careful" not in given or not sets.world.setting.movement.side_view:
        miss = _races(sets, spawns, careful, given)
    else:
        looser = {
            key: given[key] + given["careful"] for key in ("within", "opponents") if key in given
        }
        looser["frames"] = _CAREFUL_FRAMES * given["frames"]
        miss = _races(sets, spawns, careful, {**given, **looser}, loosely=True)
        if sets.quickest(spawns, spawns, given) is not None:
            miss = miss + _races(sets, spawns, quickest, given)
        else:
            longer = {"head_start": _as_careful(given.get("head_start", 0))}
            sets.nudge(_races(sets, spawns, careful, {**given, **longer}))
    if given.get("hidden"):
        seen = between(sets.sight, spawns, spawns) & (teams[:, None] != teams)
        miss = miss + _FRAMES_PER_FAULT * seen.sum(axis=(1, 2))
    return miss


def _uneven_starts(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    """Sides win alike, under any kind of play, if each has all that matters equally far away.

    This only nudges. odds_search.py judges whole proposals, by playing them.
    """
    spawns, teams = sets.cells(SPAWNS), sets.teams
    if spawns is None or teams[-1] < 2 or teams[-1] + 1 < len(teams):
        return 0

    def spread(times: Array) -> Array:
        return np.asarray(
            np.maximum(0, times - times.min(axis=1, keepdims=True) - _ALIKE).sum(axis=(1, 2))
        )

    unlike = spread(np.sort(between(sets.times(spawns), spawns, spawns), axis=2))
    nudge: Array = unlike // 2
    if (prizes := sets.cells(given["prizes"])) is not None:
        # What counts most is where each stands once it has taken its nearest prize.
        nearest = between(sets.times(spawns), spawns, prizes).argmin(axis=2)
        taken = np.take_along_axis(prizes, nearest, axis=1)
        to_rivals, to_prizes = (between(sets.times(taken), taken, c) for c in (taken, prizes))
        to_the_rest = (to_prizes.sum(axis=2) - to_rivals.sum(axis=2))[:, :, None]
        # Where the spawns are plainly unlike, the prizes must be unlike too, to make up for it.
        nudges = 2 * spread(np.sort(to_rivals, axis=2)) + spread(to_the_rest)
        nudge = nudge + nudges * (unlike <= _PLAINLY_UNLIKE)
    return nudge


def _as_careful(frames: int) -> int:
    """About how long careful play takes, where the quickest takes so long."""
    return frames * 13 // 10


def _sight_lines(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    first, second = sets.cells(given["from"]), sets.cells(given["to"])
    if first is None or second is None:
        return 0
    seen = between(sets.sight, first, second) & (first[:, :, None] != second[:, None, :])
    faults: Array = _FRAMES_PER_FAULT * seen.sum(axis=(1, 2))
    return faults


def _out_of_bounds(
    values: Array, first: Array, second: Array, given: Mapping[str, Any], per_frame: int = 1
) -> Array:
    """By how much the least value from each of `first` misses its bounds."""
    nearest = np.where(first[:, :, None] == second[:, None, :], NEVER, values).min(axis=2)
    miss = np.maximum(given.get("low", 0) - nearest, nearest - given.get("high", NEVER))
    total: Array = -(-np.clip(miss, 0, FAR) // per_frame).sum(axis=1)
    return total


def _travel_time(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    first, second = sets.cells(given["from"]), sets.cells(given["to"])
    if first is None or second is None:
        return 0
    careful = between(sets.times(first), first, second)
    miss = _out_of_bounds(careful, first, second, given)
    if low := given.get("low"):
        if (soonest := sets.soonest(first, second, low)) is None:
            sets.nudge(_out_of_bounds(careful, first, second, {"low": _as_careful(low)}))
        else:
            miss = miss + _out_of_bounds(soonest, first, second, {"low": low})
    return miss


def _distance(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    first, second = sets.cells(given["from"]), sets.cells(given["to"])
    if first is None or second is None:
        return 0
    return _out_of_bounds(between(sets.distances, first, second), first, second, given, 100)


Estimate: TypeAlias = Callable[[Arrangements, Mapping[str, Any]], Array | int]
# These rule nothing out, so they are worked out only for sets that do equally well by the rest.
TIE_BREAKERS: dict[str, Estimate] = {ODDS: _uneven_starts}
ESTIMATES: dict[str, Estimate] = {
    FAIRNESS: _unfairness,
    OUT_OF_SIGHT: _sight_lines,
    **vantage_heuristics.ESTIMATES,
    TRAVEL_TIME: _travel_time,
    DISTANCE: _distance,
}


def placing_heuristics(
    lines: Sequence[RequireLine], instances: Sequence[int]
) -> dict[int, Heuristic]:
    """By instance, the heuristics that these lines ask for to steer where entities go."""
    return {
        i: lines[i].header.heuristic_for(lines[i].requirement)
        for i in instances
        if lines[i].header.heuristic in ESTIMATES | TIE_BREAKERS
    }
