"""Quick estimates of how far sets of spawns are from meeting the bundled requirements.

They only steer the search for candidates. The .lp files have the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from levelc.level.grid import Array
from levelc.level.selection import ONE, SPAWNS, Selection
from levelc.movement.travel import NEVER

FAR = 100_000  # Stands for "no route" in sums of frames.
_FRAMES_PER_FAULT = 20


class Trial(Protocol):
    """Many sets of spawns at once. Cells are indexes into the matrices, a row for each set."""

    @property
    def times(self) -> Array: ...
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


def _unevenness(nearest: Array, teams: Array, within: int, frames: int) -> Array:
    """By how many frames the players' times miss the tolerance, rank by rank within teams."""
    if teams[-1] + 1 < len(teams):
        sides = [np.sort(nearest[:, teams == team], axis=1) for team in range(teams[-1] + 1)]
        ranks = min(side.shape[1] for side in sides)
        ranked = np.stack([side[:, :ranks] for side in sides], axis=1)
    else:
        ranked = nearest[:, :, None]
    best = ranked.min(axis=1, keepdims=True)
    late: Array = np.maximum(0, ranked - best - np.maximum(frames, best * within // ONE))
    total: Array = late.sum(axis=(1, 2))
    return total


def _fair(trial: Trial, given: Mapping[str, Any]) -> Array | int:
    spawns, teams = trial.cells(SPAWNS), trial.teams
    if spawns is None or not teams[-1]:
        return 0
    rivals = teams[:, None] != teams
    nearest = np.where(rivals, _between(trial.times, spawns, spawns), FAR).min(axis=2)
    miss = _unevenness(nearest, teams, given["opponents"], given["frames"])
    miss += 2 * np.maximum(0, given["head_start"] - nearest).sum(axis=1)
    if given["hidden"]:
        miss += _FRAMES_PER_FAULT * (_between(trial.sight, spawns, spawns) & rivals).sum(
            axis=(1, 2)
        )
    for targets in (*trial.kinds(given["target"]), *trial.kinds(given["brink"])):
        nearest = _between(trial.times, spawns, targets).min(axis=2)
        miss += _unevenness(nearest, teams, given["within"], given["frames"])
    return miss


def _no_sight(trial: Trial, given: Mapping[str, Any]) -> Array | int:
    first, second = trial.cells(given["from"]), trial.cells(given["to"])
    if first is None or second is None:
        return 0
    seen = _between(trial.sight, first, second) & (first[:, :, None] != second[:, None, :])
    faults: Array = _FRAMES_PER_FAULT * seen.sum(axis=(1, 2))
    return faults


def _nearest_in_bounds(
    matrix: str, per_frame: int
) -> Callable[[Trial, Mapping[str, Any]], Array | int]:
    def screen(trial: Trial, given: Mapping[str, Any]) -> Array | int:
        first, second = trial.cells(given["from"]), trial.cells(given["to"])
        if first is None or second is None:
            return 0
        values = _between(getattr(trial, matrix), first, second)
        nearest = np.where(first[:, :, None] == second[:, None, :], NEVER, values).min(axis=2)
        miss = np.maximum(given.get("low", 0) - nearest, nearest - given.get("high", NEVER))
        total: Array = -(-np.clip(miss, 0, FAR) // per_frame).sum(axis=1)
        return total

    return screen


SCREENS = {
    "fair": _fair,
    "no_sight": _no_sight,
    "time": _nearest_in_bounds("times", 1),
    "spacing": _nearest_in_bounds("distances", 100),
}
