"""Quick estimates of how far sets of entities are from meeting the bundled requirements.

They only steer the search for candidates. The .lp files have the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array
from levelc.model.level import Requirement
from levelc.model.selection import SPAWNS, Selection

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


def latest_tie(times: Array, fair: Mapping[str, Any], tolerance: str = "within") -> Array:
    latest: Array = times + np.maximum(fair["frames"], times * fair[tolerance] // ONE)
    return latest


def _unevenness(nearest: Array, teams: Array, fair: Mapping[str, Any], tolerance: str) -> Array:
    """By how many frames the players' times miss the tolerance, rank by rank within teams."""
    if teams[-1] + 1 < len(teams):
        sides = [np.sort(nearest[:, teams == team], axis=1) for team in range(teams[-1] + 1)]
        ranks = min(side.shape[1] for side in sides)
        ranked = np.stack([side[:, :ranks] for side in sides], axis=1)
    else:
        ranked = nearest[:, :, None]
    best = ranked.min(axis=1, keepdims=True)
    late: Array = np.maximum(0, ranked - latest_tie(best, fair, tolerance))
    total: Array = late.sum(axis=(1, 2))
    return total


def _unequal_shares(times: Array, teams: Array, fair: Mapping[str, Any]) -> Array:
    """How unequal the numbers of targets are that the teams are first to."""
    if teams[-1] + 1 < len(teams):
        times = np.minimum.reduceat(times, np.flatnonzero(np.diff(teams, prepend=-1)), axis=1)
    best = times.min(axis=1, keepdims=True)
    in_time = times <= latest_tie(best, fair)
    owned = (in_time & (in_time.sum(axis=1, keepdims=True) == 1)).sum(axis=2)
    even = times.shape[2] // owned.shape[1]
    misses = np.minimum(
        *(abs(owned - share).sum(axis=1) for share in (even, owned.min(axis=1, keepdims=True)))
    )
    faults: Array = _FRAMES_PER_FAULT * misses
    return faults


def _fair(trial: Arrangements, given: Mapping[str, Any]) -> Array | int:
    spawns, teams = trial.cells(SPAWNS), trial.teams
    if spawns is None or not teams.any():
        return 0
    rivals = teams[:, None] != teams
    nearest = np.where(rivals, _between(trial.times(spawns), spawns, spawns), FAR).min(axis=2)
    miss = _unevenness(nearest, teams, given, "opponents")
    miss += 2 * np.maximum(0, given["head_start"] - nearest).sum(axis=1)
    if given["hidden"]:
        miss += _FRAMES_PER_FAULT * (_between(trial.sight, spawns, spawns) & rivals).sum(
            axis=(1, 2)
        )
    for name in ("target", "_brink"):
        for targets in trial.kinds(given[name]):
            times = _between(trial.times(spawns), spawns, targets)
            miss += _unevenness(times.min(axis=2), teams, given, "within")
            if name == "target" and given[name].named("entity"):
                miss += _unequal_shares(times, teams, given)
    return miss


def _no_sight(trial: Arrangements, given: Mapping[str, Any]) -> Array | int:
    first, second = trial.cells(given["from"]), trial.cells(given["to"])
    if first is None or second is None:
        return 0
    seen = _between(trial.sight, first, second) & (first[:, :, None] != second[:, None, :])
    faults: Array = _FRAMES_PER_FAULT * seen.sum(axis=(1, 2))
    return faults


def _nearest_in_bounds(
    matrix: Callable[[Arrangements, Array], Array], per_frame: int
) -> Callable[[Arrangements, Mapping[str, Any]], Array | int]:
    def screen(trial: Arrangements, given: Mapping[str, Any]) -> Array | int:
        first, second = trial.cells(given["from"]), trial.cells(given["to"])
        if first is None or second is None:
            return 0
        values = _between(matrix(trial, first), first, second)
        nearest = np.where(first[:, :, None] == second[:, None, :], NEVER, values).min(axis=2)
        miss = np.maximum(given.get("low", 0) - nearest, nearest - given.get("high", NEVER))
        total: Array = -(-np.clip(miss, 0, FAR) // per_frame).sum(axis=1)
        return total

    return screen


SCREENS = {
    "fair": _fair,
    "no_sight": _no_sight,
    "time": _nearest_in_bounds(lambda trial, sources: trial.times(sources), 1),
    "spacing": _nearest_in_bounds(lambda trial, _: trial.distances, 100),
}


def is_screened(requirement: Requirement) -> bool:
    return requirement.program is None and requirement.name in SCREENS
