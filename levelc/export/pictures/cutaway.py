"""Where to cut a level: to look into one of its storeys, or at a part of it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from levelc.algorithms.arrays import dilated, highest_layer
from levelc.algorithms.grid import Array, Vec, in_box, is_inside, vec
from levelc.base.errors import InputError
from levelc.export.pictures.landscape import is_landscape
from levelc.model.level import Level
from levelc.model.selection import SOLID, TALL
from levelc.model.site import Area
from levelc.query.semantic.parts import STOREY, busiest_layers
from levelc.sources.worlds.source import area_under

_HEADROOM, _WALLS_SHOWN = 2, 3
_WALLED = 0.8  # The share of an indoor level's edge that is wall, which leaves room for doorways.


def _declared_tops(level: Level, solid: Array) -> list[int]:
    tops: dict[int, int] = {}
    for region in level.regions:
        if region.name == STOREY and len(region.cells):
            heights = np.unravel_index(region.cells, level.size)[1]
            low, top = int(heights.min()), int(heights.max())
            # A storey may include its ceiling, which would hide everything.
            while top > low + 1 and solid.flat[region.cells[heights == top]].mean() > 0.8:
                top -= 1
            tops[low] = max(tops.get(low, 0), top + 1)
    return [tops[low] for low in sorted(tops)]


def _places(level: Level, solid: Array) -> tuple[Array, Array]:
    """The blocks that there is room to stand on, and those of them that are under cover."""
    floor = solid & ~level.setting.having(TALL)[level.grid]
    standing = floor[:, :-_HEADROOM] & ~solid[:, 1:-1] & ~solid[:, _HEADROOM:]
    covered = np.logical_or.accumulate(solid[:, ::-1], axis=1)[:, ::-1][:, _HEADROOM:]
    return standing, standing & covered


def _found_tops(level: Level, solid: Array) -> list[int]:
    """A floor is a height with much room to stand in under cover."""
    standing, indoors = _places(level, solid)
    places = indoors if indoors.any() else standing
    # Counting only squares of four leaves out the strips under eaves.
    squares = places[1:, :, 1:] & places[:-1, :, 1:] & places[1:, :, :-1] & places[:-1, :, :-1]
    areas = (squares if squares.any() else places).sum(axis=(0, 2))
    floors = busiest_layers(areas, 5)
    ceilings = [*floors[1:], level.size[1]]
    tops = []
    for y, ceiling in zip(floors, ceilings, strict=False):
        top = min(y + 1 + _WALLS_SHOWN, ceiling)
        tops.append(top - int(solid[:, top - 1][places[:, y]].mean() > 0.3))
    return tops


def cropped(level: Level, crop: Area | None) -> tuple[Level, Vec]:
    """The blocks, entities and regions in some columns, and their corner in the whole level."""
    if crop is None:
        return level, (0, 0, 0)
    (x, _, z), height = level.origin, level.size[1]
    low = np.maximum((crop.x0 - x, 0, crop.z0 - z), 0)
    high = np.minimum((crop.x1 + 1 - x, height, crop.z1 + 1 - z), level.size)
    if (low >= high).any():
        covered = area_under(level.origin, level.size)
        raise InputError(f"the crop {crop} is outside the level, which covers {covered}")
    grid = level.grid[low[0] : high[0], :, low[2] : high[2]]

    moved = (entity._replace(at=vec(entity.at - low)) for entity in level.entities)
    entities = tuple(entity for entity in moved if is_inside(entity.at, grid.shape))
    box = level.size, vec(low), vec(grid.shape)
    regions = tuple(region._replace(cells=in_box(region.cells, *box)) for region in level.regions)
    return replace(level, grid=grid, entities=entities, regions=regions), vec(low)


def _tops(level: Level, solid: Array) -> list[int]:
    return _declared_tops(level, solid) or _found_tops(level, solid) or [level.size[1]]


def indoor_storey(level: Level) -> int | None:
    """The storey to open when no view is asked for, or None if the outside is worth seeing.

    An indoor level has walls all round its edge, and is mostly flat on top. A building that has
    grounds, eaves or a pitched roof is not one.
    """
    if level.size[1] <= _HEADROOM or is_landscape(level):
        return None
    solid = level.setting.having(SOLID)[level.grid]
    if not (indoors := _places(level, solid)[1]).any():
        return None
    floor = int(indoors.sum(axis=(0, 2)).argmax())
    skyline = highest_layer(solid)
    built = skyline >= 0
    edge = built & dilated(np.pad(~built, 1, constant_values=True))[1:-1, 1:-1]
    walls = (level.grid[:, floor + 1 : floor + 1 + _HEADROOM] != level.setting.air).all(axis=1)
    columns = np.bincount(skyline[built])
    if walls[edge].mean() < _WALLED or 2 * columns.max() < built.sum():
        return None
    tops = _tops(level, solid)
    # Several storeys that rise from a flat yard are a castle, and not a floor plan.
    return len(tops) if len(tops) == 1 or columns.argmax() + 1 >= tops[-1] else None


def height_shown(level: Level, storey: int | None) -> int:
    """How many layers are left, from the bottom."""
    if storey is None:
        return level.size[1]
    tops = _tops(level, level.setting.having(SOLID)[level.grid])
    if not 1 <= storey <= len(tops):
        count = f"{len(tops)} storeys" if len(tops) > 1 else "1 storey"
        raise InputError(f"there is no storey {storey}: this level has {count}, counted from 1")
    return tops[storey - 1]
