"""Which of a site's animals a level would bury, shut in or drop, and where each can go."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import HEADINGS
from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, Vec, places_in, vec
from levelc.base.errors import InputError
from levelc.land.occupants import Occupant, Position
from levelc.model.level import Level, Tile

# What a block is to an animal. It can stand on those from _LEAVES on.
_FREE, _CARPET, _WATER, _BARRIER, _LEAVES, _LOW, _FULL = range(7)
_SEARCHES = (8, 32, 1 << 16)  # How far away a place is looked for, one try after another.


def _matter(tile: Tile) -> int:
    id, traits = tile.name.partition("[")[0], tile.traits
    if "crossed_x" in traits or "crossed_z" in traits:  # No animal opens a door or a gate.
        return _CARPET if "open=true" in tile.name else _BARRIER
    if "tall" in traits or "deadly" in traits:
        return _BARRIER
    if "solid" in traits:
        return _LOW if "low" in traits else _LEAVES if id.endswith("_leaves") else _FULL
    if "liquid" in traits:
        return _WATER
    return _CARPET if id.endswith(("carpet", "ladder", "lily_pad")) else _FREE


class _Ranges(NamedTuple):
    """The cells that an animal can be in, and the pieces that it can move about in."""

    cells: Array  # Flat numbers, in order.
    piece: Array
    size: Array  # Of each cell's piece.
    is_open: Array  # Its piece reaches the level's side, and so the rest of the world.


def _ranges(matter: Array, swims: bool) -> _Ranges:
    """`matter` has a margin. A walker needs two blocks of room, and climbs one."""
    flat, (_, height, depth) = matter.ravel(), matter.shape
    if swims:
        cells = np.flatnonzero(flat == _WATER)
    else:
        cells = np.flatnonzero((flat[: -2 * depth] >= _LEAVES) & (flat[depth:-depth] <= _CARPET))
        cells = cells[flat[cells + 2 * depth] <= _CARPET] + depth
    joins = []
    sides = [dx * height * depth + dz for dx, dz in HEADINGS]
    for step in (*sides[:2], *([depth] if swims else (side + depth for side in sides))):
        others = places_in(cells, cells + step)
        joined = np.flatnonzero(others >= 0)
        if not swims and step not in sides:
            lower = cells[joined]
            is_too_high = (flat[lower - depth] == _LOW) & (flat[lower + step - depth] != _LOW)
            joined = joined[(flat[lower + 2 * depth] <= _CARPET) & ~is_too_high]
        joins.append((joined, others[joined]))
    piece = components(len(cells), *map(np.concatenate, zip(*joins, strict=True)))
    x, z = cells // (height * depth), cells % depth
    at_side = (x == 1) | (x == len(matter) - 2) | (z == 1) | (z == depth - 2)
    return _Ranges(cells, piece, np.bincount(piece)[piece], np.bincount(piece, at_side)[piece] > 0)


class _Habitat:
    """The land, or the water, before the build and after it."""

    def __init__(self, before: Array, after: Array, swims: bool) -> None:
        self.old, self.new = _ranges(before, swims), _ranges(after, swims)
        was = places_in(self.old.cells, self.new.cells)
        self.former = np.append(self.old.piece, -1)[was]
        # A cell is shut in if it is left with less than half of the range that it had.
        self.is_free = self.new.is_open | (2 * self.new.size >= np.append(self.old.size, 0)[was])
        self.is_wild = self.new.is_open | (self.new.size == self.new.size.max(initial=0))
        self.at = np.stack(np.unravel_index(self.new.cells, after.shape), axis=1)

    def range_of(self, cell: int) -> int:
        [number] = places_in(self.old.cells, np.array([cell]))
        return int(self.old.piece[number]) if number >= 0 else -1

    def shuts_in(self, cell: int) -> bool:
        [number] = places_in(self.new.cells, np.array([cell]))
        return self.range_of(cell) >= 0 and (number < 0 or not self.is_free[number])

    def nearest(self, among: Array, to: Vec) -> Iterator[Vec]:
        """The marked cells by distance, in which height counts for more."""
        passed = -1
        for radius in _SEARCHES:
            low, high = np.searchsorted(self.at[:, 0], (to[0] - radius, to[0] + radius + 1))
            at = self.at[low:high][among[low:high]]
            squares = (at - to) ** 2 @ (1, 9, 1)
            ring = np.flatnonzero((squares > passed) & (squares <= radius**2))
            yield from map(vec, at[ring[np.argsort(squares[ring], kind="stable")]])
            passed = radius**2


class Relocation:
    """Cells are those of the level with a margin of one: a barrier below, and else free space."""

    def __init__(self, level: Level) -> None:
        self.level, self.origin = level, np.subtract(level.origin, 1)
        self._taken: set[Vec] = set()
        self._habitats: dict[bool, _Habitat] = {}

    @cached_property
    def _grids(self) -> tuple[Array, Array, Array]:
        """What each cell was, what it is, and whether an animal would notice its change."""
        assert self.level.base
        base, grid, setting = self.level.base.grid, self.level.grid, self.level.setting
        if (void := setting.tile_numbers.get("structure_void")) is not None:
            grid = np.where(grid == void, base, grid)
        table = np.array([_matter(tile) for tile in setting.tiles], np.uint8)
        before, after = (np.pad(table[tiles], ((1, 1), (1, 2), (1, 1))) for tiles in (base, grid))
        before[:, 0] = after[:, 0] = _BARRIER
        changed = np.pad(base != grid, ((1, 1), (1, 2), (1, 1)))
        return before, after, changed & ((before != after) | (after > _WATER))

    def _habitat(self, swims: bool) -> _Habitat:
        if swims not in self._habitats:
            self._habitats[swims] = _Habitat(*self._grids[:2], swims)
        return self._habitats[swims]

    def _footing(self, occupant: Occupant) -> Vec:
        """The cell that it is in, or for one in the air, the cell that it would come down in."""
        before = self._grids[0]
        x, y, z = np.floor(occupant.position - self.origin).clip(1, np.add(before.shape, -2))
        x, y, z = int(x), int(y), int(z)
        if before[x, y, z] >= _BARRIER:  # It is on a slab or a path.
            return x, y + 1, z
        while before[x, y, z] != _WATER and before[x, y - 1, z] <= _WATER:
            y -= 1
        return x, y, z

    def _is_touched(self, occupant: Occupant, lowest: float) -> bool:
        x, y, z = occupant.position - self.origin
        reach = occupant.reach
        spans = (
            (x - reach, x + reach),
            (min(y, lowest) - 1, y + occupant.height),
            (z - reach, z + reach),
        )
        box = tuple(slice(max(0, math.floor(a)), max(0, math.ceil(b))) for a, b in spans)
        return bool(self._grids[2][box].any())

    def _suits(self, cell: Vec, old: Vec, reach: int, height: int) -> bool:
        (before, after, _), (x, y, z) = self._grids, cell
        if cell in self._taken or not (reach < x < len(after) - 1 - reach):
            return False
        if not reach < z < after.shape[2] - 1 - reach:
            return False
        body = after[x - reach : x + reach + 1, y : y + height, z - reach : z + reach + 1]
        if before[old] == _WATER:  # What was at the surface may need air.
            needs_air = before[old[0], old[1] + 1, old[2]] != _WATER
            is_fit = body[reach, 1, reach] == _FREE or not needs_air
            return bool(is_fit and np.isin(body, (_FREE, _WATER)).all())
        # A fence stands half a block into the cell above it.
        if (after[x - reach : x + reach + 1, y - 1, z - reach : z + reach + 1] == _BARRIER).any():
            return False
        was_covered = (before[old[0], old[1] :, old[2]] == _FULL).any()
        is_covered = (after[x, y:, z] >= _LOW).any()
        return bool(after[x, y - 1, z] == _FULL and not body.any() and was_covered >= is_covered)

    def destination(
        self, occupant: Occupant, allows: Callable[[Position], bool] = bool
    ) -> Position | None:
        """Where it must go, in the world's terms, or None if it is safe where it is."""
        before = self._grids[0]
        local = occupant.position - self.origin
        is_inside = ((local >= 1) & (local < np.add(before.shape, -1))).all()
        if occupant.id == "falling_block":
            return None
        if occupant.is_kept:
            if self._is_touched(occupant, local[1]):
                raise _refusal(occupant, "would be built over")
            return None
        old = self._footing(occupant)
        swims, cell = bool(before[old] == _WATER), int(np.ravel_multi_index(old, before.shape))
        is_touched = self._is_touched(occupant, old[1] if is_inside else local[1])
        if not is_touched and not (is_inside and self._habitat(swims).shuts_in(cell)):
            return None
        habitat, reach = self._habitat(swims), occupant.reach
        # In its own pen, pond or island if that can be, and only then wherever there is room.
        own = habitat.is_free & (habitat.former == habitat.range_of(cell)) & (habitat.former >= 0)
        tries = [(own, reach), *[(own, 0)] * swims, (habitat.is_wild, reach)]
        for among, room in tries:
            for new in habitat.nearest(among, old):
                x, y, z = (self.origin + new).tolist()
                position = x + 0.5, float(y), z + 0.5
                if self._suits(new, old, room, occupant.height) and allows(position):
                    self._taken.add(new)
                    return position
        raise _refusal(occupant, "is in the way, and there is nowhere to move it to")


def _refusal(occupant: Occupant, why: str) -> InputError:
    x, y, z = map(math.floor, occupant.position)
    return InputError(
        f"the {occupant.id[:60]} at {x},{y},{z} {why}",
        hints=["if it has just come there, build again; or else `protect` the place"],
    )
