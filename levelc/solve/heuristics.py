"""Quick estimates of how far sets of entities are from meeting a requirement.

An .lp file asks for one with `%! heuristic`. They only steer the search for candidates: the
file's rules have the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array
from levelc.language.lp_header import DISTANCE, FAIRNESS, ODDS, OUT_OF_SIGHT, TRAVEL_TIME, Heuristic
from levelc.language.program import RequireLine
from levelc.model.selection import NOWHERE, SPAWNS, Op, Selection

FAR = 100_000  # Stands for "no route" in sums of frames.
_FRAMES_PER_FAULT = 20


class Arrangements(Protocol):
    """Many sets of entities at once. Cells are indexes into the matrices, a row for each set."""

    def times(self, sources: Array) -> Array: ...
    @property
    def sight(self) -> Array: ...
    @property
    def distances(self) -> Array: ...
    @property
    def teams(self) -> Array: ...
    def kinds(self, selection: Selection) -> list[Array]: ...
    def cells(self, selection: Selection) -> Array | None: ...


def _between(matrix: Array, first: Array, second: Array) -> Array:
    values: Array = matrix.take(first[:, :, None] * len(matrix) + second[:, None, :])
    return values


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


def _unequal_shares(times: Array, teams: Array, given: Mapping[str, Any]) -> Array:
    """How unequal the numbers of targets are that the teams are first to."""
    if teams[-1] + 1 < len(teams):
        times = np.minimum.reduceat(times, np.flatnonzero(np.diff(teams, prepend=-1)), axis=1)
    best = times.min(axis=1, keepdims=True)
    in_time = times <= latest_tie(best, given)
    owned = (in_time & (in_time.sum(axis=1, keepdims=True) == 1)).sum(axis=2)
    even = times.shape[2] // owned.shape[1]
    misses = np.minimum(
        *(abs(owned - share).sum(axis=1) for share in (even, owned.min(axis=1, keepdims=True)))
    )
    faults: Array = _FRAMES_PER_FAULT * misses
    return faults


def _unfairness(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    spawns, teams = sets.cells(SPAWNS), sets.teams
    if spawns is None or not teams.any():
        return 0
    rivals = teams[:, None] != teams
    nearest = np.where(rivals, _between(sets.times(spawns), spawns, spawns), FAR).min(axis=2)
    miss: Array = 2 * np.maximum(0, given.get("head_start", 0) - nearest).sum(axis=1)
    if "opponents" in given:
        miss += _unevenness(nearest, teams, given, "opponents")
    if given.get("hidden"):
        miss += _FRAMES_PER_FAULT * (_between(sets.sight, spawns, spawns) & rivals).sum(axis=(1, 2))
    for name in ("target", "hazards"):
        for targets in sets.kinds(given.get(name, NOWHERE)):
            times = _between(sets.times(spawns), spawns, targets)
            miss += _unevenness(times.min(axis=2), teams, given, "within")
            if name == "target" and given[name].named(Op.ENTITY):
                miss += _unequal_shares(times, teams, given)
    return miss


def _sight_lines(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
    first, second = sets.cells(given["from"]), sets.cells(given["to"])
    if first is None or second is None:
        return 0
    seen = _between(sets.sight, first, second) & (first[:, :, None] != second[:, None, :])
    faults: Array = _FRAMES_PER_FAULT * seen.sum(axis=(1, 2))
    return faults


def _nearest_in_bounds(
    matrix: Callable[[Arrangements, Array], Array], per_frame: int
) -> Callable[[Arrangements, Mapping[str, Any]], Array | int]:
    def estimate(sets: Arrangements, given: Mapping[str, Any]) -> Array | int:
        first, second = sets.cells(given["from"]), sets.cells(given["to"])
        if first is None or second is None:
            return 0
        values = _between(matrix(sets, first), first, second)
        nearest = np.where(first[:, :, None] == second[:, None, :], NEVER, values).min(axis=2)
        miss = np.maximum(given.get("low", 0) - nearest, nearest - given.get("high", NEVER))
        total: Array = -(-np.clip(miss, 0, FAR) // per_frame).sum(axis=1)
        return total

    return estimate


ESTIMATES: dict[str, Callable[[Arrangements, Mapping[str, Any]], Array | int]] = {
    ODDS: lambda *_: 0,  # It has no quick estimate. odds_search.py judges whole proposals.
    FAIRNESS: _unfairness,
    OUT_OF_SIGHT: _sight_lines,
    TRAVEL_TIME: _nearest_in_bounds(lambda sets, sources: sets.times(sources), 1),
    DISTANCE: _nearest_in_bounds(lambda sets, _: sets.distances, 100),
}


def placing_heuristics(
    lines: Sequence[RequireLine], instances: Sequence[int]
) -> dict[int, Heuristic]:
    """By instance, the heuristics that these lines ask for to steer where entities go."""
    return {
        i: lines[i].header.heuristic_for(lines[i].requirement)
        for i in instances
        if lines[i].header.heuristic in ESTIMATES
    }
