"""Where a search for fair items should start: with one equally far from every side."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.language.lp_header import FAIRNESS, Heuristic
from levelc.model.selection import SPAWNS, Op
from levelc.query.races import Races, ties_until
from levelc.solve.heuristics import latest_tie
from levelc.solve.place_options import PlaceOptions


class FirstGuesses:
    """For each time at which all sides could reach a nearest item, the options that would do it."""

    def __init__(self, options: PlaceOptions, fairness: Heuristic) -> None:
        world, self._options = options.world, options
        spawns = world.cells(SPAWNS)
        teams = np.array(world.teams)
        sites, tie = options.cells.ravel().tolist(), ties_until(fairness.arguments)
        is_quick = "careful" in fairness.arguments
        times = (
            Races(world).estimates(spawns, sites, tie) if is_quick else world.times(spawns, sites)
        )
        times = times.reshape(len(spawns), *options.cells.shape)
        by_side = np.minimum.reduceat(times.min(axis=2), np.flatnonzero(np.diff(teams, prepend=-1)))
        closest = by_side.min(axis=0)
        paces = np.array(sorted(set(closest.tolist())))[:, None, None]
        serves = (closest >= paces) & (by_side <= latest_tie(paces, fairness.arguments))
        self._serves: Array = serves[serves.any(axis=2).all(axis=1)]  # By pace, side and option.

    @classmethod
    def of(
        cls, options: PlaceOptions, heuristics: Iterable[Heuristic], others: set[str]
    ) -> FirstGuesses | None:
        """If a required `fairness` is about this kind, and `others` has no more entities of it."""
        kind, world = options.line.kind, options.world
        for heuristic in heuristics if kind not in others and world.cells(SPAWNS) else ():
            if heuristic.name == FAIRNESS and not heuristic.soft:
                target = heuristic.arguments["target"]
                if target.op == Op.ENTITY and world.setting.is_a(kind, target.args[0]):
                    return cls(options, heuristic)
        return None

    @property
    def exist(self) -> bool:
        return bool(len(self._serves))

    def draw(self, dice: Dice) -> list[int]:
        """A cell of each option in a set that serves every side."""
        serves = self._serves[dice.below(len(self._serves))]
        chosen: list[int] = []
        for side in serves:
            if not side[chosen].any():
                serving = np.flatnonzero(side)
                sides_served = serves[:, serving].sum(axis=0)
                alone = serving[sides_served == sides_served.min()]
                chosen.append(int(alone[dice.below(len(alone))]))
        cells: list[int] = self._options.cells[chosen, 0].tolist()
        return cells
