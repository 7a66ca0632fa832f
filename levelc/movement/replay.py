"""Playing a route through a level, frame by frame."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import cell_at
from levelc.base.errors import InputError
from levelc.model.level import PLAYER, Level, Route
from levelc.model.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.model.state import starting_values
from levelc.model.terrain import Terrain
from levelc.movement.physics import TILE, Body, Physics
from levelc.movement.walker import Walker


class Scenery:
    def __init__(self, terrain: Terrain, z: int) -> None:
        self._setting, self._size = terrain.setting, terrain.size
        self._tiles = terrain.cells[:, :, z]
        self.traits = cache(self._traits)
        self.wall, self.platform = cache(self._wall), cache(self._platform)

    def _traits(self, column: int, row: int) -> frozenset[str]:
        (width, height, _), wrap = self._size, self._setting.wrap
        beside = not wrap[0] and not 0 <= column < width
        beyond = not wrap[1] and not 0 <= row < height
        if beyond and row < 0 and not self._setting.top_down:
            return frozenset((DEADLY,))
        if beside or beyond:
            return frozenset((SOLID,) if beside or self._setting.top_down else ())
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

    def pace(self, column: int, row: int) -> int:
        number = self._tiles[column % self._size[0], row % self._size[1]]
        return self._setting.tiles[int(number)].pace or ONE

    def has(self, column: int, row: int, trait: str) -> bool:
        return trait in self.traits(column, row)


def replay(level: Level, route: Route) -> Iterator[tuple[int, int]]:
    """The middle of the body's feet at the start and after each frame, until it dies.

    Positions are in units, 36,000 to a tile, and are not brought back across wraps.
    """
    setting, (column, row, z) = level.setting, route.start
    if setting.movement.kind == PLAYER:
        raise InputError("a player's route has steps, not frames", hints=["use `levelc.path_of`"])
    x, y = column * TILE + TILE // 2, row * TILE
    terrain, values = Terrain(setting, level.grid), starting_values(setting.states)
    effects = {at: setting.kind_named[kind].effect for kind, at in level.entities}
    opened, uses = list[int](), list(route.uses)
    body: Body | Walker | None = None
    yield x, y
    inputs = ((stick, keys) for frames, stick, keys in route.inputs for _ in range(frames))
    for frame, (stick, keys) in enumerate(inputs):
        while uses and uses[0][0] <= frame:
            _, at = uses.pop(0)
            door = level.tile(*at).effect if cell_at(at, level.size) not in opened else None
            opened += terrain.door_at(cell_at(at, level.size)) if door else []
            if effect := door or effects.get(at):
                values = effect.applied(values, setting.states) or values
            body = None  # Things are used at rest, so a new body can carry on.
        if body is None:
            now = terrain.in_state(values, opened)
            scenery, constants = Scenery(now, z), now.setting.movement.constants
            body = (
                Walker(constants["speed"], x, y, "diagonal" in constants)
                if setting.top_down
                else Body(Physics(**constants), x, y)
            )
        body.step(scenery, stick, keys)
        if any(DEADLY in scenery.traits(c, r) for c in body.columns() for r in body.rows()):
            return
        x, y = body.x, body.y
        yield x, y
