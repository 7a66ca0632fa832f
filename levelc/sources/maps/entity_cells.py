"""Which cell each entity of a map stands in."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from levelc.algorithms.grid import Array, is_inside
from levelc.base.errors import InputError
from levelc.model.devices import ACTS_AS
from levelc.model.level import Kind, Setting
from levelc.model.selection import DEADLY, ONE_WAY, SOLID, SPAWN
from levelc.sources.maps import shapes
from levelc.sources.maps.map_file import LayerPart, MapMarker
from levelc.sources.maps.rooms import Room
from levelc.sources.maps.shapes import HAIR, Cell, Point


@dataclass(eq=False)
class Placed:
    """An entity is drawn in `home`, and stands in `at`."""

    kind: Kind
    part: LayerPart | MapMarker
    home: Cell
    at: Cell


def feet_of(mark: MapMarker, top_down: bool) -> Point:
    """Seen from above, that is the middle of the lowest cell's worth of it."""
    xs, ys = zip(*mark.outline, strict=True)
    bottom = max((min(ys) + max(ys)) / 2, max(ys) - 0.5) if top_down else max(ys)
    return (min(xs) + max(xs)) / 2, bottom


def cover(mark: MapMarker, shape: shapes.Shape, top_down: bool) -> tuple[Array, Array]:
    """The cells whose centres it holds. One too thin for that still takes those that it lies in."""
    rows, columns = _cover(mark, shape, top_down)
    if not mark.room:
        return rows, columns
    within = mark.room.holds(rows, columns)
    return rows[within], columns[within]


def _cover(mark: MapMarker, shape: shapes.Shape, top_down: bool) -> tuple[Array, Array]:
    if len(mark.outline) == 1:
        x, y = feet_of(mark, top_down)
        return shapes.crossed([(x, y if top_down else y - 3 * HAIR)] * 2, shape)
    if mark.closed and len((cells := shapes.held(mark.outline, shape))[0]):
        return cells
    return shapes.crossed(mark.outline + mark.outline[:1] * mark.closed, shape)


def stood(kind: Kind, mark: MapMarker, setting: Setting, grid: Array) -> Placed:
    """The row is -1 for one that rests on top of the map."""
    name, left, top, columns, rows = mark.room or Room("the map", 0, 0, *grid.shape[::-1])
    x, y = feet_of(mark, setting.top_down)
    row = math.floor(y + HAIR if setting.top_down else y - HAIR) - top
    column = math.floor(x + HAIR) - left
    # One that is above a side view falls into it.
    if not (-1 <= column <= columns and row <= rows and (row >= -1 or not setting.top_down)):
        raise InputError(
            f'a `{kind.name}` in the layer "{mark.thing.layers[0]}" lies outside {name}, '
            f"at column {column} and row {row}",
            hints=["move it in, or to a layer that is imported as `nothing`"],
        )
    home = row, column = top + min(max(row, 0), rows - 1), left + min(max(column, 0), columns - 1)
    if not setting.top_down:
        here = setting.tiles[grid[row, column]].traits
        above = setting.tiles[grid[row - 1, column]].traits if row else frozenset()
        depth = y - row
        sunk = depth <= 0.5 + HAIR if SOLID in here else ONE_WAY in here and depth < 0.5 - HAIR
        if (sunk or (DEADLY in here and depth <= HAIR)) and SOLID not in above:
            row -= 1
    return Placed(kind, mark, home, (row, column))


def _rank(kind: Kind) -> int:
    acts = kind.effect or ACTS_AS in kind.properties
    return 0 if SPAWN in kind.family else 1 if "goal" in kind.family else 2 if acts else 3


def spread(entities: Sequence[Placed], setting: Setting, grid: Array) -> None:
    """A cell holds one entity. Plain ones of a kind count as one, and others step aside."""
    owners: dict[Cell, Placed] = {}
    ranked = sorted(entities, key=lambda entity: _rank(entity.kind))
    crowded = [entity for entity in ranked if owners.setdefault(entity.at, entity) is not entity]
    if not crowded:
        return
    solid, deadly = setting.having(SOLID)[grid], setting.having(DEADLY)[grid]
    floor = solid | setting.having(ONE_WAY)[grid]
    went: dict[tuple[str, Cell], Cell] = {(e.kind.name, at): at for at, e in owners.items()}

    def free_cell(start: Cell) -> Cell:
        """The nearest that isn't behind a wall, and has a floor if one so near has."""
        queue, seen = deque([(0, start)]), {start}
        found: list[tuple[int, bool, Cell]] = []
        while queue and not (found and queue[0][0] > found[0][0]):
            steps, (row, column) = queue.popleft()
            if (row, column) not in owners:
                floats = row + 1 == len(grid) or not floor[row + 1, column]
                found.append((steps, floats, (row, column)))
            for cell in (row, column + 1), (row, column - 1), (row - 1, column), (row + 1, column):
                if is_inside(cell, grid.shape) and not (
                    cell in seen or solid[cell] or deadly[cell]
                ):
                    seen.add(cell)
                    queue.append((steps + 1, cell))
        if not found:
            raise InputError(
                f"entities share the cell at column {start[1]} and row {start[0]}, "
                "and there is no room beside it"
            )
        return min(found, key=lambda option: option[1])[2]

    for entity in crowded:
        key = (entity.kind.name, entity.at)
        if _rank(entity.kind) in (0, 2) or key not in went:
            went[key] = free_cell(entity.at)
            owners[went[key]] = entity
        entity.at = went[key]
