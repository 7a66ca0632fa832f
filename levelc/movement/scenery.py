"""One layer of a level's tiles, as a moving body meets them."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from itertools import product
from operator import attrgetter
from typing import TYPE_CHECKING

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import position
from levelc.model.devices import ENEMY, LINK, PLATE, PLATFORM, Device
from levelc.model.edges import edges_of
from levelc.model.mechanics import PLAIN, Mechanics
from levelc.model.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.model.units import TILE

if TYPE_CHECKING:
    from levelc.movement.mover import MovingBody


class Track:
    """A device, and where it is on each frame of its period."""

    def __init__(self, device: Device) -> None:
        self.device, self.period = device, device.period
        _, xs, ys = zip(*device.keyframes, strict=True)
        half, self.is_stood_on = device.half_width, device.role in (PLATFORM, ENEMY)
        self.columns = (min(xs) - half) // TILE, (max(xs) + half) // TILE
        self.rows = min(ys) // TILE, (max(ys) + device.height) // TILE

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        return places_of(self.device)


@lru_cache(maxsize=1024)
def places_of(device: Device) -> list[tuple[int, int]]:
    return [device.at(clock) for clock in range(device.period)]


class Scenery:
    def __init__(self, terrain: Terrain, z: int) -> None:
        self._setting, self._size = terrain.setting, terrain.size
        self._tiles, self._edges = terrain.cells[:, :, z], edges_of(terrain.setting)
        self.traits = cache(self._traits)
        self.wall, self.platform = cache(self._wall), cache(self._platform)
        self.kills, self.mechanics = cache(self._kills), cache(self._mechanics)
        self.is_dynamic = terrain.is_dynamic
        self.has_slopes, self.has_push, self.has_hitboxes, self.has_vanishing = (
            terrain.has_dynamic_tiles and bool(terrain.with_mechanics(attrgetter(name)).any())
            for name in ("slope", "push", "hitbox", "may_vanish")
        )
        self._links = {
            position(device.cell, self._size)[:2]: position(device.target, self._size)[:2]
            for device in terrain.devices
            if device.role == LINK
        }
        self.plates = [device.cell for device in terrain.devices if device.role == PLATE]
        self.tracks = [Track(d) for d in terrain.devices if d.role not in (LINK, PLATE)]
        self.tracks_near = cache(self._tracks_near)
        self.laps = [
            n * TILE * wraps for n, wraps in zip(self._size, self._setting.wrap, strict=True)
        ]

    def wrapped(self, column: int, row: int) -> tuple[int, int]:
        (width, height, _), wrap = self._size, self._setting.wrap
        return column % width if wrap[0] else column, row % height if wrap[1] else row

    def link(self, column: int, row: int) -> tuple[int, int] | None:
        return self._links.get(self.wrapped(column, row))

    def _tracks_near(self, column: int, row: int) -> list[Track]:
        """Those that may ever meet a body with its feet in a cell, within a frame."""
        return [
            track
            for track in self.tracks
            if (self.laps[0] or track.columns[0] - 2 <= column <= track.columns[1] + 2)
            and (self.laps[1] or track.rows[0] - 6 <= row <= track.rows[1] + 2)
        ]

    def _mechanics(self, column: int, row: int) -> Mechanics:
        (x, y), (width, height, _) = self.wrapped(column, row), self._size
        is_inside = 0 <= x < width and 0 <= y < height
        return self._setting.tiles[int(self._tiles[x, y])].mechanics if is_inside else PLAIN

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
        is_solid = SOLID in self.traits(column, row)
        return is_solid and not (self.has_slopes and self.mechanics(column, row).slope)

    def ladder(self, column: int, row: int) -> bool:
        return self._clear(column, row, CLIMBABLE)

    def _platform(self, column: int, row: int) -> bool:
        return self._clear(column, row, ONE_WAY) or (
            self.ladder(column, row) and not self.ladder(column, row + 1)
        )

    def _kills(self, columns: range, rows: range) -> bool:
        """Always, and wherever in the cells the body is."""
        return any(
            DEADLY in self.traits(*at) and not (self.is_dynamic and self.mechanics(*at).is_spared)
            for at in product(columns, rows)
        )

    def is_fatal(self, body: MovingBody) -> bool:
        return body.dead or self.kills(body.columns(), body.rows())

    def pace(self, column: int, row: int) -> int:
        number = self._tiles[column % self._size[0], row % self._size[1]]
        return self._setting.tiles[int(number)].pace or ONE

    def has(self, column: int, row: int, trait: str) -> bool:
        return trait in self.traits(column, row)
