"""What every source of terrain gives: the blocks and biomes of any part of its area."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from levelc.algorithms.grid import Array, Vec
from levelc.base.errors import Diagnostic
from levelc.model.site import Area


def area_under(origin: Vec, size: Sequence[int]) -> Area:
    """The columns of a grid whose lowest corner lies at `origin` in the world."""
    (x, _, z), (width, _, depth) = origin, size
    return Area(x, z, x + width - 1, z + depth - 1)


class Excerpt(NamedTuple):
    """Whole columns of a world. All that lies above `grid` is air.

    `grid[x, y, z]` indexes `palette`, whose first state is `air`, and `biomes[x, z]` indexes
    `biome_names`. Names are spelt as in 1.18 or later, with no `minecraft:`. Where `present[x, z]`
    is false, the column is missing or not fully generated, and holds only air.
    """

    origin: Vec
    grid: Array
    palette: tuple[str, ...]
    biomes: Array
    biome_names: tuple[str, ...]
    present: Array

    @property
    def area(self) -> Area:
        return area_under(self.origin, self.grid.shape)


class TerrainSource(Protocol):
    """`version` is the known release to write blocks for, or empty if the source sets none.

    `warnings` say what has been left out of all that was read.
    """

    @property
    def area(self) -> Area: ...
    @property
    def version(self) -> str: ...
    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...
    def read(self, area: Area) -> Excerpt: ...
