"""Where any inputs may take a player, and what they may hold there."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from levelc.algorithms.grid import Array
from levelc.model.report import IMPOSSIBLE, TIGHT, UNDECIDED
from levelc.model.terrain import Terrain
from levelc.movement.search.block_flood import flooded_air
from levelc.movement.search.flood import MOST_HOLDINGS, flooded_with
from levelc.movement.search.progress import UNRESTRICTED, Holdings, Progress, Restrictions
from levelc.movement.search.rulings import (
    PASSES,
    PAUSES,
    Rulings,
    are_over_slopes,
    is_worth_refining,
)
from levelc.movement.search.sweep import FullSweep
from levelc.movement.uses import Usable


class Whereabouts:
    """It errs only in the player's favour."""

    def __init__(self, terrain: Terrain, rulings: Rulings, things: Sequence[Usable]) -> None:
        self._terrain, self._rulings, self._things = terrain, rulings, things
        self._progress = Progress(terrain, things, UNRESTRICTED)
        self.flood, self._held = cache(self._new_flood), cache(self._held_in)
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
        for restrictions in (UNRESTRICTED, Restrictions(spared=frozenset(unused))):
            if (held := self._held(start, restrictions, tuple(cells), standing)) is not None:
                return TIGHT if holdings in held else IMPOSSIBLE
        return UNDECIDED

    def _sweep(self, start: int, bands: int, restrictions: Restrictions) -> FullSweep:
        sweep = self._rulings.sweep((start,), bands, restrictions)
        sweep.size_after(len(PAUSES) if bands == PASSES[0][0] else 0)
        return sweep

    def _new_flood(self, start: int) -> dict[Holdings, Array]:
        if self._terrain.setting.movement.among_blocks:
            return flooded_air(self._progress, [start])
        space = self._rulings.space(start % self._terrain.size[2], PASSES[0][0], UNRESTRICTED)
        if masks := flooded_with(space, [start], MOST_HOLDINGS):
            return masks
        # A body that could fly would get many pickups that a real one may not.
        if (sweep := self._sweep(start, PASSES[0][0], UNRESTRICTED)).is_complete:
            held = (sweep.space.nodes[node].holdings for node, bits in sweep.seen.items() if bits)
            return dict.fromkeys(held, np.ones(self._terrain.cells.size, bool))
        return flooded_with(space, [start], math.inf) or {}

    def _held_in(
        self, start: int, restrictions: Restrictions, cells: tuple[int, ...], standing: bool
    ) -> set[Holdings] | None:
        """All that the finest sweep allows in some cells. None if the roughest is too large."""
        found, standing = None, standing and not are_over_slopes(self._terrain, cells)
        for bands, _ in PASSES:
            if not (sweep := self._sweep(start, bands, restrictions)).is_complete:
                break
            nodes = sweep.standing(cells) if standing else sweep.touching(cells)
            found = {sweep.space.nodes[node].holdings for node in nodes}
            if not (found and is_worth_refining(sweep)):
                break
        return found
