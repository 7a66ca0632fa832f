"""Playing a route through a level, frame by frame."""

from __future__ import annotations

from collections.abc import Iterator

from levelc.level.model import Level, Route
from levelc.level.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.movement.physics import TILE, Body, Physics


class _Scenery:
    def __init__(self, level: Level, z: int) -> None:
        self._traits = [
            [level.setting.tiles[n].traits for n in column]
            for column in level.grid[:, :, z].tolist()
        ]
        self._size, self._wrap = level.size, level.setting.wrap

    def traits(self, column: int, row: int) -> frozenset[str]:
        width, height, _ = self._size
        if not self._wrap[1] and row < 0:
            return frozenset((DEADLY,))
        if not self._wrap[0] and not 0 <= column < width:
            return frozenset((SOLID,))
        if not self._wrap[1] and row >= height:
            return frozenset()
        traits = self._traits[column % width][row % height]
        return (
            frozenset((DEADLY,))
            if DEADLY in traits
            else frozenset((SOLID,))
            if SOLID in traits
            else traits
        )

    def wall(self, column: int, row: int) -> bool:
        return SOLID in self.traits(column, row)

    def ladder(self, column: int, row: int) -> bool:
        return CLIMBABLE in self.traits(column, row)

    def platform(self, column: int, row: int) -> bool:
        return ONE_WAY in self.traits(column, row) or (
            self.ladder(column, row) and not self.ladder(column, row + 1)
        )


def replay(level: Level, route: Route) -> Iterator[tuple[int, int]]:
    """The middle of the body's feet at the start and after each frame, until it dies.

    Positions are in units, 36,000 to a tile, and are not brought back across wraps.
    """
    x, y, z = route.start
    body = Body(Physics(**level.setting.movement.constants), x * TILE + TILE // 2, y * TILE)
    scenery = _Scenery(level, z)
    yield body.x, body.y
    for frames, stick, keys in route.inputs:
        for _ in range(frames):
            body.step(scenery, stick, keys)
            if any(DEADLY in scenery.traits(c, r) for c in body.columns() for r in body.rows()):
                return
            yield body.x, body.y
