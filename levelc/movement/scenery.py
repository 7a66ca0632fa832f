"""One layer of a level's tiles, as a moving body meets them."""

from __future__ import annotations

from functools import cache

from levelc.algorithms.fixed_point import ONE
from levelc.model.edges import edges_of
from levelc.model.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.model.terrain import Terrain


class Scenery:
    def __init__(self, terrain: Terrain, z: int) -> None:
        self._setting, self._size = terrain.setting, terrain.size
        self._tiles, self._edges = terrain.cells[:, :, z], edges_of(terrain.setting)
        self.traits = cache(self._traits)
        self.wall, self.platform = cache(self._wall), cache(self._platform)
        self.kills = cache(self._kills)

    def _traits(self, column: int, row: int) -> frozenset[str]:
        (width, height, _), wrap, edges = self._size, self._setting.wrap, self._edges
        beside = not wrap[0] and not 0 <= column < width
        beyond = not wrap[1] and not 0 <= row < height
        if beside or beyond:
            met = beside and edges.sides, beyond and (edges.bottom if row < 0 else edges.top)
            traits = frozenset(trait for trait in met if isinstance(trait, str))
        else:
            traits = self._setting.tiles[int(self._tiles[column % width, row % height])].traits
        return traits - {SOLID} if DEADLY in traits else traits

    def _clear(self, column: int, row: int, trait: str) -> bool:
        traits = self.traits(column, row)
        return trait in traits and traits.isdisjoint((SOLID, DEADLY))

    def _wall(self, column: int, row: int) -> bool:
        return SOLID in self.traits(column, row)

    def ladder(self, column: int, row: int) -> bool:
        return self._clear(column, row, CLIMBABLE)

    def _platform(self, column: int, row: int) -> bool:
        return self._clear(column, row, ONE_WAY) or (
            self.ladder(column, row) and not self.ladder(column, row + 1)
        )

    def _kills(self, columns: range, rows: range) -> bool:
        return any(DEADLY in self.traits(column, row) for column in columns for row in rows)

    def pace(self, column: int, row: int) -> int:
        number = self._tiles[column % self._size[0], row % self._size[1]]
        return self._setting.tiles[int(number)].pace or ONE

    def has(self, column: int, row: int, trait: str) -> bool:
        return trait in self.traits(column, row)
