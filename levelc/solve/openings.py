"""Where a search for fair items should start: with one equally far from every side."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.model.level import Requirement
from levelc.model.selection import SPAWNS, Selection
from levelc.solve.heuristics import latest_tie
from levelc.solve.sites import Sites


class Openings:
    """For each time at which all sides could reach a nearest item, the sites that would do it."""

    def __init__(self, sites: Sites, fair: Requirement) -> None:
        world, self._sites = sites.world, sites
        spawns = world.cells(SPAWNS)
        teams = np.array(world.teams)
        times = world.times(spawns, sites.cells.ravel().tolist()).reshape(len(spawns), -1, 2)
        by_side = np.minimum.reduceat(times.min(axis=2), np.flatnonzero(np.diff(teams, prepend=-1)))
        closest = by_side.min(axis=0)
        paces = np.array(sorted(set(closest.tolist())))[:, None, None]
        serves = (closest >= paces) & (by_side <= latest_tie(paces, fair.arguments))
        self._serves: Array = serves[serves.any(axis=2).all(axis=1)]  # By pace, side and site.

    @classmethod
    def of(
        cls, sites: Sites, requirements: Iterable[Requirement], others: set[str]
    ) -> Openings | None:
        """If a `fair` line is about this kind, and `others` has no more entities of it."""
        kind, world = sites.placement.kind, sites.world
        for requirement in requirements if kind not in others and world.cells(SPAWNS) else ():
            target = requirement.arguments.get("target")
            is_fair = requirement.name == "fair" and not requirement.soft
            if (
                is_fair
                and isinstance(target, Selection)
                and target.op == "entity"
                and world.setting.is_a(kind, target.args[0])
            ):
                return cls(sites, requirement)
        return None

    @property
    def exist(self) -> bool:
        return bool(len(self._serves))

    def draw(self, dice: Dice) -> list[int]:
        """A cell of each site in a set that serves every side."""
        serves = self._serves[dice.below(len(self._serves))]
        chosen: list[int] = []
        for side in serves:
            if not side[chosen].any():
                options = np.flatnonzero(side)
                sides_served = serves[:, options].sum(axis=0)
                alone = options[sides_served == sides_served.min()]
                chosen.append(int(alone[dice.below(len(alone))]))
        cells: list[int] = self._sites.cells[chosen, 0].tolist()
        return cells
