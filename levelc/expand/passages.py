"""Finding a door or a corridor between two regions: straight, or with one jog."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, coordinates, vec
from levelc.base.dice import Dice
from levelc.expand.canvas import Canvas
from levelc.expand.scope import Scope, mask_of
from levelc.model.selection import DEADLY, SOLID

Heading = tuple[int, int]  # An axis and a sign.
HEADINGS: tuple[Heading, ...] = ((0, 1), (0, -1), (1, 1), (1, -1))
_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_Cell = tuple[int, int]  # Along the heading, and across it.


class Passage(NamedTuple):
    """In its scope, x leads from the first region to the second."""

    first: int
    second: int
    scope: Scope


class _Mouth(NamedTuple):
    along: int
    across: int
    on_floor: bool


def _on_plan(heading: Heading, along: int, across: int) -> tuple[int, int]:
    axis, sign = heading
    return (across, along * sign) if axis else (along * sign, across)


def floor_of(canvas: Canvas, region: int) -> int:
    """Among blocks, the height of a region's lowest cells. In a flat level, 0."""
    if canvas.room_geometry.is_flat:
        return 0
    return int(np.unravel_index(canvas.regions.all[region][0].cells, canvas.size)[1].min())


class Passages:
    """Passages keep a cell's distance from each other, and from the rooms that they don't join."""

    def __init__(
        self, canvas: Canvas, scope: Scope, rooms: Sequence[int], wide: int, tall: int
    ) -> None:
        """Among blocks, the rooms have one floor, and what follows sees its plan as x and y."""
        self._canvas, self._wide, self._tall = canvas, wide, tall
        self._up = up = canvas.room_geometry.column_axis
        self._floor = floor_of(canvas, rooms[0]) if rooms else 0
        tiles = canvas.tiles.drafted(slice(None)).reshape(canvas.size).take(self._floor, up)
        self._solid: Array = canvas.setting.having(SOLID)[tiles]
        self._blocked: Array = self._solid | canvas.setting.having(DEADLY)[tiles]
        self.at = {r: self._in_plan(canvas.regions.all[r][0].cells) for r in rooms}
        self._taken = {(x, y) for cells in self.at.values() for x, y in cells.tolist()}
        for connection, *_ in canvas.regions.connections:
            self._take(connection.cells)
        self._usable = np.zeros(canvas.size, dtype=bool)
        self._usable.flat[canvas.cells_of(scope)] = True
        self._usable = self._usable.take(self._floor, up)

    def _in_plan(self, cells: Array) -> Array:
        at = coordinates(cells, self._canvas.size)
        plan: Array = np.delete(at[at[:, self._up] == self._floor], self._up, axis=1)
        return plan

    def _take(self, cells: Array) -> None:
        self._taken |= {(x, y) for x, y in self._in_plan(cells).tolist()}

    def find(
        self, first: int, second: int, headings: Sequence[Heading], reach: int, dice: Dice
    ) -> Passage | None:
        """The straightest, and among those one near the middle. Its cells are then taken."""
        options = [
            o for heading in headings for o in self._options(first, second, heading, reach, dice)
        ]
        for _, heading, start, end in sorted(options):
            cells = list(self._cells(start, end))
            if self._is_free(cells, heading, start, end):
                scope = self._scope(cells, heading)
                self._take(self._canvas.cells_of(scope))
                return Passage(first, second, scope)
        return None

    def _options(
        self, first: int, second: int, heading: Heading, reach: int, dice: Dice
    ) -> Iterator[tuple[tuple[int, ...], Heading, _Mouth, _Mouth]]:
        axis, sign = heading
        if (self.at[second][:, axis] * sign).max() <= (self.at[first][:, axis] * sign).max():
            return
        starts, ends = self._mouths(first, axis, sign), self._mouths(second, axis, -sign)
        middle = sum(int(f(self.at[r][:, 1 - axis])) for r in (first, second) for f in (min, max))
        middle += dice.below(9) - 4
        for start, far in product(starts, ends):
            end = far._replace(along=-far.along)
            gap, jog = end.along - start.along - 1, abs(end.across - start.across)
            if gap >= (self._wide + 2 if jog else 1) and gap + jog <= reach:
                off_middle = abs(2 * (start.across + end.across + self._wide - 1) - middle)
                yield (2 - start.on_floor - end.on_floor, jog, gap, off_middle), heading, start, end

    def _mouths(self, room: int, axis: int, sign: int) -> list[_Mouth]:
        """Where a passage could leave: open cells, side by side, on the face that looks one way."""
        face: dict[int, int] = {}
        for along, across in self.at[room][:, [axis, 1 - axis]].tolist():
            face[across] = max(face.get(across, along * sign), along * sign)
        world = partial(_on_plan, (axis, sign))
        # From the side, a door should be level with a floor.
        wants_floor = not axis and self._canvas.setting.movement.side_view
        return [
            _Mouth(along, across, not wants_floor or bool(self._solid[world(along, across - 1)]))
            for across, along in sorted(face.items())
            if all(
                face.get(row) == along and not self._blocked[world(along, row)]
                for row in range(across, across + self._wide)
            )
        ]

    def _cells(self, start: _Mouth, end: _Mouth) -> Iterator[_Cell]:
        turn = (start.along + end.along - self._wide + 1) // 2
        for along in range(start.along + 1, end.along):
            rows = [start.across] * (along < turn + self._wide) + [end.across] * (along >= turn)
            yield from ((along, across) for across in range(min(rows), max(rows) + self._wide))

    def _is_free(self, cells: list[_Cell], heading: Heading, start: _Mouth, end: _Mouth) -> bool:
        mouths = {(m.along, m.across + row) for m in (start, end) for row in range(self._wide)}
        around = {(a + da, c + dc) for a, c in cells for da, dc in _STEPS}
        needed = (_on_plan(heading, *cell) for cell in (around | {*cells}) - mouths)
        usable = (self._usable[_on_plan(heading, *cell)] for cell in cells)
        return self._taken.isdisjoint(needed) and all(usable)

    def _scope(self, cells: list[_Cell], heading: Heading) -> Scope:
        (axis, sign), (low, plan) = heading, mask_of(np.array(cells))
        u, v = _on_plan(heading, *low)
        origin, mask, axes = (u, v, 0), plan[:, :, None], (heading, (1 - axis, 1), (2, 1))
        if self._up == 1:
            origin, mask = (u, self._floor, v), plan[:, None].repeat(self._tall, 1)
            axes = ((2 * axis, sign), (1, 1), (2 - 2 * axis, 1))
        return Scope(vec(origin), vec(mask.shape), axes, None if mask.all() else mask)
