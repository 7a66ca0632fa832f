"""Where any inputs may take a player, and what they may hold there."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.report import IMPOSSIBLE, TIGHT, UNDECIDED
from levelc.model.terrain import Terrain
from levelc.movement.search.block_flood import flooded_air
from levelc.movement.search.flood import MOST_HOLDINGS, flooded_with
from levelc.movement.search.progress import UNRESTRICTED, Holdings, Progress, Restrictions
from levelc.movement.search.rulings import (
    PASSES,
    Rulings,
    are_over_slopes,
    is_worth_refining,
)
from levelc.movement.uses import Usable


class _Survey(NamedTuple):
    """All that is kept of a sweep, which is far larger."""

    touched: Mapping[Holdings, set[int]]
    stood: Mapping[Holdings, set[int]]
    is_worth_refining: bool


class Whereabouts:
    """It errs only in the player's favour."""

    def __init__(self, terrain: Terrain, rulings: Rulings, things: Sequence[Usable]) -> None:
        self._terrain, self._rulings, self._things = terrain, rulings, things
        self._progress = Progress(terrain, things, UNRESTRICTED)
        self.flood, self._survey = cache(self._new_flood), cache(self._new_survey)
        self.view = self._progress.terrain_for

    def roughly(self, start: int) -> Mapping[Holdings, Array]:
        """For each of the holdings, a mask of at least the cells that `verdict` allows."""
        if self._things:
            return self.flood(start)
        return {self._progress.start: np.ones(self._terrain.cells.size, bool)}

    def verdict(
        self, start: int, holdings: Holdings, cells: Sequence[int], standing: bool = True
    ) -> str:
        """On being in one of some cells with those holdings. No route is sought for `TIGHT`."""
        if holdings not in (masks := self.flood(start)) or not masks[holdings][list(cells)].any():
            return IMPOSSIBLE
        if self._terrain.setting.movement.among_blocks:
            return UNDECIDED
        # One sweep answers for all holdings. If it is too large, leave out what these don't use.
        unused = (c for thing in self._things if thing.bit & ~holdings.used for c in thing.cells)
        standing = standing and not are_over_slopes(self._terrain, cells)
        for restrictions in (UNRESTRICTED, Restrictions(spared=frozenset(unused))):
            is_swept = False
            for bands, _ in PASSES:
                if not (survey := self._survey(start, bands, restrictions)):
                    break
                if (survey.stood if standing else survey.touched)[holdings].isdisjoint(cells):
                    return IMPOSSIBLE
                is_swept = True
                if not survey.is_worth_refining:
                    break
            if is_swept:
                return TIGHT
        return UNDECIDED

    def _new_flood(self, start: int) -> dict[Holdings, Array]:
        if self._terrain.setting.movement.among_blocks:
            return flooded_air(self._progress, [start])
        space = self._rulings.space(start % self._terrain.size[2], PASSES[0][0], UNRESTRICTED)
        if masks := flooded_with(space, [start], MOST_HOLDINGS):
            return masks
        # A body that could fly would get many pickups that a real one may not.
        if (sweep := self._rulings.finished_sweep(start, PASSES[0][0], UNRESTRICTED)).is_complete:
            held = (sweep.space.nodes[node].holdings for node, bits in sweep.seen.items() if bits)
            return dict.fromkeys(held, np.ones(self._terrain.cells.size, bool))
        return flooded_with(space, [start], math.inf) or {}

    def _new_survey(self, start: int, bands: int, restrictions: Restrictions) -> _Survey | None:
        """None if the sweep is too large to finish."""
        if not (sweep := self._rulings.finished_sweep(start, bands, restrictions)).is_complete:
            return None
        touched, stood = (sweep.cells_by_holdings(standing) for standing in (False, True))
        return _Survey(touched, stood, is_worth_refining(sweep))
