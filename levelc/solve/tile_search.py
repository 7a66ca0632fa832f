"""Steering open tiles toward requirements that can be measured only once the tiles are decided.

The solver could prove that no better order of choices gives, say, a long enough maze, but that can
take for ever. So this climbs instead. Each step changes a choice near the fault, has the solver
mend the few around it so that all else still holds, and keeps the result unless it is further off.
The numbers here are part of what a seed means.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from levelc.algorithms.grid import Array, coordinates, displacement
from levelc.base.dice import Dice
from levelc.query.world import World
from levelc.solve.choice import Choice
from levelc.solve.engine import Neighbours
from levelc.solve.tile_estimates import Miss

_AROUND = 12  # Choices that the solver may change along with one.
_MOST_AT_ONCE = 32
_MOST_IDLE_STEPS = 4000
_CELLS_PER_STEP = 400  # A step in a larger level counts as several.


class TileSearch:
    """`steps` is how many it may take. Afterwards, it is how many are left."""

    def __init__(
        self, world: World, choices: Sequence[Choice], miss: Callable[[World], Miss], steps: int
    ) -> None:
        self._world, self._miss, self.steps = world, miss, steps
        self._choices = [choice for choice in choices if choice.atoms and choice.cells]
        corners = [coordinates(choice.cells, world.size) for choice in self._choices]
        self._low = np.array([at.min(axis=0) for at in corners]).reshape(-1, 3)
        self._high = np.array([at.max(axis=0) for at in corners]).reshape(-1, 3)
        self._misses: dict[frozenset[int], Miss] = {}

    def _miss_of(self, chosen: frozenset[int]) -> Miss:
        if chosen not in self._misses:
            self.steps -= self._world.terrain.cells.size // _CELLS_PER_STEP
            world = self._world.settled(self._world.logic.outcome(chosen))
            self._misses[chosen] = self._miss(world)
        return self._misses[chosen]

    def _nearest(self, cell: int, dice: Dice) -> Array:
        """The choices, by how far their boxes are from a cell."""
        size, wrap = self._world.size, self._world.wrap
        at = coordinates([cell], size)
        apart = displacement(at, np.clip(at, self._low, self._high), size, wrap)
        ranks = (apart**2).sum(axis=1) * 64 + dice.many_below(64, len(apart))
        return np.argsort(ranks, kind="stable")

    def _step(
        self, solver: Neighbours, chosen: frozenset[int], count: int, dice: Dice
    ) -> frozenset[int] | None:
        faults, forced = self._miss_of(chosen).cells, dict[int, list[int]]()
        around: dict[int, None] = {}
        for _ in range(count):
            cells = faults if faults and (count > 1 or dice.below(2)) else ()
            cells = cells or self._choices[dice.below(len(self._choices))].cells
            near = self._nearest(cells[dice.below(len(cells))], dice)[: 1 + _AROUND].tolist()
            first = near[0 if dice.below(4) else dice.below(min(5, len(near)))]
            atoms = self._choices[first].atoms
            now = next((n for n, atom in enumerate(atoms) if atom in chosen), len(atoms))
            other = (now + 1 + dice.below(len(atoms))) % (len(atoms) + 1)
            forced[first] = [*(atom ^ 1 for atom in atoms[:other]), *atoms[other : other + 1]]
            around |= dict.fromkeys(near)
        # The furthest come first in the order, so that the change stays small.
        free = [a for n in reversed(around) if n not in forced for a in self._choices[n].atoms]
        return solver.nearest(chosen, [c for each in forced.values() for c in each], free)

    def run(self, solver: Neighbours, dice: Dice) -> frozenset[int] | None:
        """The choices to make, or None if it found none that will do."""
        if (chosen := solver.first) is None or not self._choices:
            return None
        size, count, idle = self._miss_of(chosen).size, 1, 0
        options = sum(len(choice.atoms) for choice in self._choices)
        while (
            size and self.steps > 0 and idle < min(4 * options + options**2 // 16, _MOST_IDLE_STEPS)
        ):
            self.steps, idle = self.steps - 1, idle + 1
            after = self._step(solver, chosen, count, dice)
            new = size + 1 if after is None else self._miss_of(after).size
            # While changes go on helping, it makes more of them at once.
            count = min(2 * count, _MOST_AT_ONCE) if new < size else (count + 1) // 2
            if after is not None and new <= size:
                chosen, size, idle = after, new, idle * (new == size)
        return None if size else chosen
