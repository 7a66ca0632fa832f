"""Laying out the maps of a Tiled world, or the levels of an LDtk project, in one grid."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at, position
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.geometry import checked_size
from levelc.model.level import Region
from levelc.sources.maps.shapes import Shape

SOURCE_MAP = "source_map"  # The attribute of a room's region that names it for messages.


class Room(NamedTuple):
    """Where one map or level lies in the whole, in cells."""

    name: str
    left: int
    top: int
    width: int
    height: int

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def holds(self, row: Any, column: Any) -> Any:
        """For one cell, or for arrays of them."""
        down, across = row - self.top, column - self.left
        return (down >= 0) & (down < self.height) & (across >= 0) & (across < self.width)

    def shifted(self, dx: int, dy: int) -> Room:
        return self._replace(left=self.left + dx, top=self.top + dy)


def where_in_world(regions: Iterable[Region], at: Vec, size: Vec) -> str:
    """For a message: the map that holds a cell, and the cell as that map's editor shows it."""
    for region in regions:
        if SOURCE_MAP in region.attributes and cell_at(at, size) in region.cells:
            (left, _, _), (_, top, _) = (position(int(region.cells[n]), size) for n in (0, -1))
            return f" (column {at[0] - left}, row {top - at[1]} of {region.attributes[SOURCE_MAP]})"
    return ""


class Plot(NamedTuple):
    """Where the editor shows a room, in pixels. Only those of one `plane` can touch."""

    name: str
    plane: Hashable
    corner: tuple[float, float]
    size: tuple[float, float]
    cell: tuple[int, int]


class Layout(NamedTuple):
    rooms: list[Room]
    shape: Shape
    notes: list[str]

    @property
    def void(self) -> Array:
        void = np.ones(self.shape, bool)
        for room in self.rooms:
            void[room.window] = False
        return void


def _shared(one: Plot, other: Plot) -> list[float]:
    """How far two plots overlap along each axis."""
    return [
        min(p.corner[n] + p.size[n] for p in (one, other)) - max(one.corner[n], other.corner[n])
        if one.plane == other.plane
        else -1
        for n in (0, 1)
    ]


def touching_groups(plots: Sequence[Plot]) -> list[list[int]]:
    """Those that are joined along edges. No two in a group overlap."""
    if len(plots) > limits.ROOMS:
        raise InputError(f"a world can have up to {limits.ROOMS} maps, and not {len(plots):,}")
    groups = [[number] for number in range(len(plots))]
    for a, b in combinations(range(len(plots)), 2):
        shared = _shared(plots[a], plots[b])
        if min(shared) == 0 < max(shared) and groups[a] is not groups[b]:
            pairs = product(groups[a], groups[b])
            if not any(min(_shared(plots[m], plots[n])) > 0 for m, n in pairs):
                joined = sorted(groups[a] + groups[b])
                groups = [joined if n in joined else group for n, group in enumerate(groups)]
    return [group for number, group in enumerate(groups) if group[0] == number]


def _in_cells(plots: Sequence[Plot], margin: int) -> list[Room]:
    origin = [min(plot.corner[n] for plot in plots) for n in (0, 1)]
    return [
        Room(
            plot.name,
            *(math.floor((plot.corner[n] - origin[n]) / plot.cell[n] + 0.5) for n in (0, 1)),
            *(math.ceil(plot.size[n] / plot.cell[n]) for n in (0, 1)),
        ).shifted(margin, margin)
        for plot in plots
    ]


def _extent(rooms: Sequence[Room], margin: int) -> tuple[int, int]:
    right = max(room.left + room.width for room in rooms)
    return right + margin, max(room.top + room.height for room in rooms) + margin


def laid_out(plots: Sequence[Plot]) -> Layout:
    """Groups that don't touch go side by side in rows, each in a ring of void."""
    groups = touching_groups(plots)
    margin = int(len(groups) > 1)
    islands = [_in_cells([plots[n] for n in group], margin) for group in groups]
    sizes = [_extent(island, margin) for island in islands]

    def packed(most: int) -> dict[int, Room]:
        rooms, x, y, bottom = dict[int, Room](), 0, 0, 0
        for n in sorted(range(len(groups)), key=lambda n: -sizes[n][1]):
            if x and x + sizes[n][0] > most:
                x, y = 0, bottom
            rooms |= {k: room.shifted(x, y) for k, room in zip(groups[n], islands[n], strict=True)}
            x, bottom = x + sizes[n][0], max(bottom, y + sizes[n][1])
        return rooms

    def cost(rooms: dict[int, Room]) -> tuple[bool, int]:
        width, height = _extent([*rooms.values()], margin)
        return max(width, height) > limits.LEVEL_SIDE, width * height

    side = math.isqrt(sum(width * height for width, height in sizes))
    best = min((packed(side * halves // 2) for halves in (3, 2, 4, 6)), key=cost)
    rooms = [best[number] for number in range(len(plots))]
    overlaps = [(a.name, b.name) for a, b in combinations(plots, 2) if min(_shared(a, b)) > 0]
    notes = [f"{a} and {b} overlap, so nobody can walk between them" for a, b in overlaps[:5]]
    return Layout(rooms, checked_size((*_extent(rooms, margin), 1))[1::-1], notes)
