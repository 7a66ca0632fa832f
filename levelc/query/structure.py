"""Whether decided blocks stay where they are: joined to the ground, held, and not spilt."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, distinct, grouped, looked_up, ranges
from levelc.base.errors import InputError
from levelc.minecraft.neighbour_states import Finisher
from levelc.minecraft.support import Need, is_afloat, is_matter
from levelc.model.block import Block
from levelc.model.terrain import Terrain

_BESIDE_AND_BELOW = ((0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))

Selects: TypeAlias = Callable[[Array], Array]  # For some cells, whether each is selected.


class Structure:
    """The blocks as they will be once finished, since a stair's corner changes what it holds."""

    def __init__(self, terrain: Terrain) -> None:
        if not terrain.setting.minecraft:
            raise InputError("this judges Minecraft blocks", hints=["add the line: use minecraft"])
        work = Finisher(terrain.setting, terrain.cells)
        self.grid, self.blocks, self.size = work.finish(), work.blocks, terrain.size

    def marked(self, test: Callable[[Block], object]) -> Array:
        """Whether each cell holds a block that passes a test."""
        return looked_up(np.array([bool(test(block)) for block in self.blocks]), self.grid)

    def amid(self, needs_of: Callable[[Block], list[Need]]) -> Array:
        """The cells that lie in a body of one block which meets its own needs, such as the sea."""

        def suffices(block: Block) -> bool:
            return all(
                any(step in _BESIDE_AND_BELOW and test(block) for step, test in need)
                for need in needs_of(block)
            )

        found, grid = self.marked(suffices), self.grid
        for axis in range(3):
            cells, among = grid.swapaxes(0, axis), found.swapaxes(0, axis)
            same = cells[1:] == cells[:-1]
            among[1:] &= same
            if axis != 1:
                among[:-1] &= same
        return found

    def lacking(self, selects: Selects, needs_of: Callable[[Block], list[Need]]) -> Array:
        """The selected cells whose block has a need that isn't met.

        What lies beyond the sides and the bottom is unknown, and meets any need.
        """
        cells = np.flatnonzero(self.marked(needs_of) & ~self.amid(needs_of))
        cells = cells[selects(cells) != 0]
        grid, failed = self.grid.reshape(-1), [cells[:0]]
        for alike in grouped(cells, grid[cells]):
            for need in needs_of(self.blocks[grid[alike[0]]]):
                left = alike
                for step, test in need:
                    left = left[~self._passes(left, step, test)]
                failed.append(left)
        return distinct(np.concatenate(failed))

    def _passes(self, cells: Array, step: tuple[int, ...], test: Callable[[Block], bool]) -> Array:
        axis_of = np.unravel_index(cells, self.size)
        x, y, z = (at + by for at, by in zip(axis_of, step, strict=True))
        beyond = (x < 0) | (y < 0) | (z < 0) | (x >= self.size[0]) | (z >= self.size[2])
        others = self.grid.reshape(-1)[np.ravel_multi_index((x, y, z), self.size, mode="clip")]
        table = np.zeros(len(self.blocks), bool)
        for number in distinct(others).tolist():
            table[number] = test(self.blocks[number])
        passes: Array = beyond | np.where(y < self.size[1], table[others], test(Block("air")))
        return passes

    def floating(self, selects: Selects) -> Array:
        """The first selected cell of each mass that isn't joined to the bottom or a side."""
        starts, ends, mass = self._masses
        lengths = (ends - starts) * (mass != 0)
        column, y = np.divmod(ranges(starts, lengths) - 1, self.size[1] + 2)
        x, z = np.divmod(column, self.size[2])
        cells = np.ravel_multi_index((x, y, z), self.size)
        sinks = np.array([not is_afloat(block) for block in self.blocks])
        kept = np.flatnonzero((selects(cells) != 0) & sinks[self.grid[x, y, z]])
        kept = kept[np.argsort(cells[kept])]
        _, firsts = np.unique(np.repeat(mass, lengths)[kept], return_index=True)
        return np.sort(cells[kept[firsts]])

    @cached_property
    def _masses(self) -> tuple[Array, Array, Array]:
        """Where each upright run of blocks starts and ends, and its mass: 0 is the ground.

        A position counts up each column in turn, which has an empty cell added at either end.
        """
        width, height, depth = self.size
        tall, filled = height + 2, np.zeros((width, depth, height + 2), bool)
        filled[:, :, 1:-1] = self.marked(is_matter).transpose(0, 2, 1)
        flat = filled.reshape(-1)
        starts, ends = (np.flatnonzero(flat[1:] != flat[:-1]) + 1).reshape(-1, 2).T.copy()
        x, z = np.divmod(starts // tall, depth)
        rests = (starts % tall == 1) | (x % max(1, width - 1) == 0) | (z % max(1, depth - 1) == 0)
        mass = np.where(np.append(True, rests), 0, np.arange(len(starts) + 1))
        runs = np.flatnonzero(~rests)
        for dx, dz in product((-1, 0, 1), repeat=2):
            if dx or dz:
                # In the next column, a run that is one higher or lower still shares an edge.
                shift, slack = (dx * depth + dz) * tall, int(not (dx and dz))
                first = np.searchsorted(ends, starts[runs] + shift - slack, side="right")
                counts = np.searchsorted(starts, ends[runs] + shift + slack) - first
                own, other = np.repeat(runs, counts) + 1, ranges(first, counts) + 1
                mass = components(len(mass), mass[own], mass[other])[mass]
        return starts, ends, mass[1:]


_KNOWN: WeakKeyDictionary[Terrain, Structure] = WeakKeyDictionary()


def structure_of(terrain: Terrain) -> Structure:
    """Worked out once, and kept as long as the terrain is."""
    if terrain not in _KNOWN:
        _KNOWN[terrain] = Structure(terrain)
    return _KNOWN[terrain]
