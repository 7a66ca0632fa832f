"""The heuristics that steer spawns to places of equal exposure, or of equal height."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from levelc.algorithms.grid import Array
from levelc.language.lp_header import EQUAL_EXPOSURE, EQUAL_HEIGHT
from levelc.model.selection import SPAWNS, Selection
from levelc.query.vantage import altitudes, exposures
from levelc.query.world import World


class SpawnSets(Protocol):
    """Many sets of spawns at once, a row for each, as indexes into the cells of `pool`."""

    world: World
    pool: Array
    teams: Array

    def cells(self, selection: Selection) -> Array | None: ...


def _excess(
    score: Callable[[World, Sequence[int]], Array | None],
    frames_per_unit: int,
    sets: SpawnSets,
    given: Mapping[str, Any],
) -> Array | int:
    """By how much the players' scores pass the tolerance, rank by rank within teams."""
    spawns, teams = sets.cells(SPAWNS), sets.teams
    if spawns is None or not teams.any():
        return 0
    used = np.flatnonzero(np.bincount(spawns.ravel()))
    if (found := score(sets.world, sets.pool[used].tolist())) is None:
        return 0
    scores = found[np.searchsorted(used, spawns)]
    sides = [np.sort(scores[:, teams == team], axis=1) for team in range(teams[-1] + 1)]
    ranks = min(side.shape[1] for side in sides)
    ranked = np.stack([side[:, :ranks] for side in sides], axis=1)
    excess = np.maximum(0, ranked - ranked.min(axis=1, keepdims=True) - given["within"])
    total: Array = frames_per_unit * excess.sum(axis=(1, 2))
    return total


# The search adds up all the heuristics, and most of them count in frames.
ESTIMATES: dict[str, Callable[..., Array | int]] = {
    EQUAL_EXPOSURE: partial(_excess, exposures, 1),
    EQUAL_HEIGHT: partial(_excess, altitudes, 10),
}
