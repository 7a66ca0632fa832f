"""Terrain in every state at once: a test of the state is one more condition on its cells."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import CONDITION, FALSE, TRUE
from levelc.model.devices import Device
from levelc.model.state import Effect, Values, all_values, starting_values
from levelc.model.terrain import Terrain, is_idle


class Inventory(NamedTuple):
    """The number of a combination of values, and a bit for each door or pickup used up."""

    values: int
    used: int


class Gate(NamedTuple):
    """It passes an inventory with one of `values`, that of `doors` has just `opened` open."""

    values: frozenset[int]
    doors: int
    opened: int

    def passes(self, inventory: Inventory) -> bool:
        return inventory.values in self.values and inventory.used & self.doors == self.opened


class GatedTerrain(Terrain):
    """It has a logic of its own. `cases` brings its conditions back to that of the `plain` one."""

    def __init__(self, plain: Terrain) -> None:
        self.plain, doors = plain, plain.doors
        super().__init__(plain.setting, plain.cells, plain.overlays, plain.logic.copy())
        self.doors, self.changing, self.most_strain = doors, plain.changing, plain.most_strain
        self.devices, self.prizes, self.starts = plain.devices, plain.prizes, plain.starts
        self.source = plain
        self.values = all_values(plain.setting.states)
        self.start = Inventory(self.values.index(starting_values(plain.setting.states)), 0)
        self._shared = 2 * len(self.logic.nodes)  # Conditions below this mean the same in both.
        self._door_bits = {self.logic.choice(): 1 << index for index in range(len(doors))}
        self._tests: dict[int, frozenset[int]] = {}
        self._effects: dict[Effect, list[int | None]] = {}
        self._supports: dict[int, frozenset[int]] = {}
        self._cases: dict[frozenset[int], list[tuple[Gate, int]]] = {}
        self.once_used = cache(self._once_used)

    def after(self, effect: Effect) -> list[int | None]:
        """For each combination of values, the one that an effect leaves, if it can be paid for."""
        if effect not in self._effects:
            numbers = {tuple(values.values()): n for n, values in enumerate(self.values)}
            changed = (effect.applied(values, self.setting.states) for values in self.values)
            self._effects[effect] = [numbers[tuple(v.values())] if v else None for v in changed]
        return self._effects[effect]

    def when(self, test: Callable[[Values], bool]) -> int:
        """The condition that the states' values pass a test."""
        return self._among(frozenset(n for n, values in enumerate(self.values) if test(values)))

    def _among(self, passing: frozenset[int]) -> int:
        if len(passing) in (0, len(self.values)):
            return TRUE if passing else FALSE
        for atom, known in self._tests.items():
            if known == passing:
                return atom
            if known.isdisjoint(passing) and len(known) + len(passing) == len(self.values):
                return atom ^ 1
        self._tests[atom := self.logic.choice()] = passing
        return atom

    def having(self, trait: str) -> Array:
        if trait not in self._traits:
            tiles = [
                self.when(lambda values: trait in tile.traits_in(values))  # noqa: B023
                if tile.when
                else int(trait in tile.traits)
                for tile in self.setting.tiles
            ]
            self._traits[trait] = cells = self.holding(np.array(tiles)).astype(CONDITION)
            for door, atom in zip(self.doors, self._door_bits, strict=True):
                shut = self.logic.all((door.condition, atom)) ^ 1
                cells.flat[door.cells] = [
                    self.logic.all((int(cells.flat[c]), shut)) for c in door.cells
                ]
        return self._traits[trait]

    def is_pressed(self, plate: Device) -> int:
        return self.when(lambda values: is_idle(plate, values, self.setting))

    def strained(self, conditions: Array) -> Array:
        shut = ~np.array(self.logic.outcome(range(0, self._shared, 2)))[conditions]
        both: Array = shut & super().strained(conditions)
        return both

    @property
    def movements(self) -> Sequence[Mapping[str, int]]:
        movement = self.setting.movement
        every = (movement.constants, *(constants for _, constants in movement.when))
        return list({tuple(constants.items()): constants for constants in every}.values())

    def moving(self, variants: Array) -> Array:
        movement, movements = self.setting.movement, self.movements

        def among(mask: int) -> int:
            return self.when(
                lambda now: bool(mask >> movements.index(movement.constants_in(now)) & 1)
            )

        masks, index = np.unique(variants, return_inverse=True)
        conditions: Array = np.array(list(map(among, masks.tolist())), CONDITION)[index]
        return conditions

    def cases(self, conditions: Iterable[int]) -> list[tuple[Gate, int]]:
        """When all these hold: behind each gate, if a condition of the plain terrain does."""
        if (key := frozenset(conditions)) not in self._cases:
            self._cases[key] = found = []
            atoms = sorted(frozenset[int]().union(*map(self._support, key)))
            for truths in product((False, True), repeat=len(atoms)):
                assumed = dict(zip(atoms, truths, strict=True))
                if (gate := self._gate(assumed)).values:
                    rest = self.plain.logic.all(self._given(c, assumed) for c in key)
                    found += [(gate, rest)] * (rest != FALSE)
        return self._cases[key]

    def sometimes(self, conditions: Iterable[int]) -> int:
        """The plain condition that there is some state in which they all hold."""
        return self.plain.logic.any(rest for _, rest in self.cases(conditions))

    def with_doors_open(self, conditions: Iterable[int]) -> int:
        """The same, in a state in which every door is open."""
        cases = self.cases(conditions)
        return self.plain.logic.any(c for gate, c in cases if gate.opened == gate.doors)

    def holds(self, conditions: Iterable[int], inventory: Inventory) -> int:
        return self.plain.logic.any(
            c for gate, c in self.cases(conditions) if gate.passes(inventory)
        )

    def _once_used(self, condition: int, effect: Effect, bit: int) -> int:
        """The condition that another will hold after the use of the thing with that bit."""
        if self._door_bits.get(positive := condition & ~1) == bit:
            return TRUE ^ condition & 1
        if passing := self._tests.get(positive):
            changes = enumerate(self.after(effect))
            return self._among(frozenset(n for n, to in changes if to in passing)) ^ condition & 1
        if positive < self._shared or not (parts := self.logic.nodes[positive >> 1]):
            return condition
        return self.logic.all(self.once_used(part, effect, bit) for part in parts) ^ condition & 1

    def _gate(self, assumed: Mapping[int, bool]) -> Gate:
        values, doors, opened = frozenset(range(len(self.values))), 0, 0
        for atom, truth in assumed.items():
            if bit := self._door_bits.get(atom):
                doors, opened = doors | bit, opened | bit * truth
            else:
                values = values & self._tests[atom] if truth else values - self._tests[atom]
        return Gate(values, doors, opened)

    def _support(self, condition: int) -> frozenset[int]:
        """The tests of the state that a condition depends on."""
        if (positive := condition & ~1) < self._shared:
            return frozenset()
        if positive not in self._supports:
            parts = self.logic.nodes[positive >> 1]
            self._supports[positive] = (
                frozenset[int]().union(*map(self._support, parts))
                if parts
                else frozenset({positive})
            )
        return self._supports[positive]

    def _given(self, condition: int, assumed: Mapping[int, bool]) -> int:
        if (positive := condition & ~1) < self._shared:
            return condition
        parts = self.logic.nodes[positive >> 1]
        rest = (
            self.plain.logic.all(self._given(p, assumed) for p in parts)
            if parts
            else assumed[positive]
        )
        return rest ^ condition & 1
