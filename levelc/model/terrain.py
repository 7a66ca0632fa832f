"""Tiles that may still depend on open choices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import neighbour, pieces
from levelc.algorithms.grid import Array, Vec, looked_up, vec
from levelc.algorithms.logic import CONDITION, FALSE, MASK, TRUE, Logic
from levelc.model.devices import PLATE, Device
from levelc.model.edges import edges_of
from levelc.model.level import Movement, Setting, Tile
from levelc.model.mechanics import Mechanics
from levelc.model.selection import BOUNCY, LIQUID, MOVEMENT_TRAITS, SLIPPERY, SOLID
from levelc.model.state import Values, starting_values

_SPECIAL_FLOORS = {"spring": BOUNCY, "ice": SLIPPERY, "swim": LIQUID}
_SIDES = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


class Overlay(NamedTuple):
    """A guarded write: `tile` if `guard` holds, and otherwise whatever lay `under` it."""

    under: int
    guard: int
    tile: int


class TileGroup(NamedTuple):
    """Connected cells of one tile, which are all there if `condition` holds."""

    cells: list[int]
    tile: Tile
    condition: int


def is_idle(plate: Device, values: Values, setting: Setting) -> bool:
    return bool(plate.effect and plate.effect.applied(values, setting.states) == values)


class Terrain:
    """A cell holds a tile's number or, past the last tile, the number of an overlay."""

    def __init__(
        self,
        setting: Setting,
        cells: Array,
        overlays: Sequence[Overlay] = (),
        logic: Logic | None = None,
    ) -> None:
        self.setting = setting
        self.cells = cells
        self.overlays = overlays
        self.logic = logic or Logic()
        self.size: Vec = vec(cells.shape)
        # If set, only moves that need at most this many choices to go against their wish count.
        self.most_strain: int | None = None
        self._traits: dict[str, Array] = {}
        self.devices: tuple[Device, ...] = ()
        self.prizes: tuple[int, ...] = ()  # If it is dynamic, the cells of its entities,
        self.starts: tuple[int, ...] = ()  # and those of them that are spawns.
        self.source: Terrain | None = None  # What this is a view of, in some or all states.

    def with_devices(
        self,
        devices: tuple[Device, ...],
        prizes: tuple[int, ...] = (),
        starts: tuple[int, ...] = (),
    ) -> Terrain:
        if (devices, prizes, starts) == (self.devices, self.prizes, self.starts):
            return self
        other = copy(self)
        other.devices, other.prizes, other.starts = devices, prizes, starts
        return other

    @property
    def whole(self) -> Terrain:
        """That of which this is a view, or else itself."""
        return self.source.whole if self.source else self

    @property
    def changes(self) -> Array:
        """A mask of the cells whose tiles may depend on the state, even if this is a view."""
        whole = self.whole
        marked = np.array([tile.changes for tile in whole.setting.tiles])
        return np.asarray(whole.holding(marked) != FALSE)

    def cell(self, column: int, row: int, z: int = 0) -> int:
        """Its number, across any wrap. -1 outside the level."""
        (width, height, depth), wrap = self.size, self.setting.wrap
        if (wrap[0] or 0 <= column < width) and (wrap[1] or 0 <= row < height):
            return (column % width * height + row % height) * depth + z
        return -1

    def under(self, setting: Setting) -> Terrain:
        """The same decided tiles and devices."""
        return Terrain(setting, self.cells).with_devices(self.devices, self.prizes, self.starts)

    def with_mechanics(self, test: Callable[[Mechanics], object]) -> Array:
        """The condition that each cell's tile has mechanics that pass a test."""
        return self.holding(np.array([bool(test(t.mechanics)) for t in self.setting.tiles]))

    @cached_property
    def has_dynamic_tiles(self) -> bool:
        is_declared = any(tile.mechanics.is_dynamic for tile in self.setting.tiles)
        return is_declared and bool(self.with_mechanics(lambda m: m.is_dynamic).any())

    @property
    def is_dynamic(self) -> bool:
        """Whether anything in it moves, links, slopes, pushes or vanishes."""
        return any(device.role != PLATE for device in self.devices) or self.has_dynamic_tiles

    def is_pressed(self, plate: Device) -> int:
        """The condition that touching a plate would change nothing."""
        if self.source:  # A view in one state keeps only the plates that would.
            return FALSE
        return int(is_idle(plate, starting_values(self.setting.states), self.setting))

    def holding(self, tiles: Array, among: Array | None = None) -> Array:
        """The condition that each cell's tile is one of those marked, or meets their conditions.

        With `among`, for those cells alone.
        """
        table, logic = tiles.astype(CONDITION).tolist(), self.logic
        for under, guard, tile in self.overlays:
            if table[tile] == TRUE:
                table.append(logic.any((guard, table[under])))
            else:
                beneath = logic.all((guard ^ 1, table[under]))
                table.append(
                    logic.any((beneath, logic.all((guard, table[tile]))))
                    if table[tile]
                    else beneath
                )
        cells = self.cells if among is None else self.cells.reshape(-1)[among]
        if not (most := max(table)):
            return np.zeros(cells.shape, MASK)
        return looked_up(np.array(table, CONDITION if most > TRUE else MASK), cells)

    def having(self, trait: str) -> Array:
        if trait not in self._traits:
            self._traits[trait] = self.holding(self.setting.having(trait))
        return self._traits[trait]

    def strained(self, conditions: Array) -> Array:
        """Whether each condition fails when every choice takes its best option."""
        return ~np.array(self.logic.outcome(range(0, 2 * len(self.logic.nodes), 2)))[conditions]

    @property
    def movements(self) -> Sequence[Mapping[str, int]]:
        """The constants of each movement that a body may have here."""
        return [self.setting.movement.constants]

    def trimmed(self, constants: Mapping[str, int]) -> Mapping[str, int]:
        """Without those for springs, ice and water if it has none, as they would only cost time."""
        if constants.keys().isdisjoint(_SPECIAL_FLOORS) or self.whole._has_special_floors:
            return constants
        return {name: n for name, n in constants.items() if name not in _SPECIAL_FLOORS}

    @cached_property
    def _has_special_floors(self) -> bool:
        marked = [any(map(tile.may_have, _SPECIAL_FLOORS.values())) for tile in self.setting.tiles]
        return bool(self.holding(np.array(marked)).any())

    def moving(self, variants: Array) -> Array:
        """For masks with a bit for each of `movements`: that the body has one of those."""
        return np.full(len(variants), TRUE, CONDITION)

    @cached_property
    def changing(self) -> list[TileGroup]:
        """The pieces of the tiles that change during play."""
        found = []
        for number, tile in enumerate(self.setting.tiles):
            if tile.changes:
                there = self.holding(np.arange(len(self.setting.tiles)) == number)
                found += [
                    TileGroup(cells.tolist(), tile, condition)
                    for condition in np.unique(there[there != FALSE]).tolist()
                    for cells in self._pieces(tile, there == condition)
                ]
        return found

    def _pieces(self, tile: Tile, cells: Array) -> Iterable[Array]:
        """Cells that open singly are mere walls if no player could pay to tunnel so far."""
        setting = self.setting
        if not (tile.mechanics.single and tile.effect):
            return pieces(cells, setting.wrap)
        effects = [kind.effect for kind in setting.kinds if kind.effect]
        renewed = {name for e in effects for name in (*e.gives, *e.toggles, *e.sets)}
        purses = [s.start for s in setting.states if s.name in {*tile.effect.costs} - renewed]
        is_gate = self.holding(np.array([t.changes and t is not tile for t in setting.tiles]))
        near = (self.having(SOLID) != TRUE) | (is_gate != FALSE)
        near |= self.with_mechanics(lambda m: m.may_vanish or m.slope) != FALSE
        has_sky = not setting.top_down and edges_of(setting).top != SOLID
        for _ in range(min(purses, default=0)):
            sides = [neighbour(near, s, setting.wrap, has_sky and s[1] > 0) for s in _SIDES]
            near = near | (cells & np.any(sides, axis=0))
        return np.flatnonzero(cells & near if purses else cells)[:, None]

    @cached_property
    def doors(self) -> list[TileGroup]:
        """Those of them that open for a cost."""
        return [piece for piece in self.changing if piece.tile.effect]

    def door_at(self, cell: int) -> list[int]:
        return next(door.cells for door in self.doors if cell in door.cells)

    def state_key(self, values: Values, opened: Sequence[int]) -> Hashable:
        """Equal where `in_state` would give the same, and far quicker."""
        traits = (tile.traits_in(values) for tile in self.setting.tiles if tile.when)
        constants = self.setting.movement.constants_in(values).items()
        return *traits, *constants, *opened, self._devices_in(values)

    def _devices_in(self, values: Values) -> tuple[Device, ...]:
        setting = self.setting
        return tuple(d for d in self.devices if d.role != PLATE or not is_idle(d, values, setting))

    def in_state(self, values: Values, opened: Sequence[int]) -> Terrain:
        """Decided tiles as they are for some values of the states, with some cells opened."""
        setting, cells = self.setting, self.cells.copy()
        cells.flat[list(opened)] = setting.air
        tiles = (
            t._replace(traits=t.traits_in(values), when=(), effect=None) for t in setting.tiles
        )
        movement = Movement(setting.movement.kind, setting.movement.constants_in(values))
        view = Terrain(replace(setting, tiles=tuple(tiles), movement=movement, states=()), cells)
        view.source = self
        return view.with_devices(self._devices_in(values), self.prizes, self.starts)

    def decided(self, truth: Sequence[bool]) -> Array:
        """The tiles, given the truth of every condition."""
        table = list(range(len(self.setting.tiles)))
        for under, guard, tile in self.overlays:
            table.append(tile if truth[guard] else table[under])
        return looked_up(np.array(table, np.uint16), self.cells)

    @property
    def movement_digest(self) -> bytes:
        """Equal for two decided terrains whose tiles and devices a runner can't tell apart."""
        kinds = [(sorted(t.traits & {*MOVEMENT_TRAITS}), t.mechanics) for t in self.setting.tiles]
        numbers = np.array([kinds.index(kind) for kind in kinds], np.uint16)
        digest = sha256(looked_up(numbers, self.cells).data)
        digest.update(repr((kinds, self.devices, self.starts)).encode())
        return digest.digest()

    @cached_property
    def digest(self) -> bytes:
        """Equal for two decided terrains with the same tiles."""
        return sha256(np.ascontiguousarray(self.cells, np.uint16).data).digest()
