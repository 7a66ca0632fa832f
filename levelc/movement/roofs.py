"""The top of a level, which a runner may jump onto through a platform, and be unable to leave."""

from __future__ import annotations

import numpy as np

from levelc.model.edges import edges_of
from levelc.model.level import Tile
from levelc.model.selection import CLIMBABLE, DEADLY, ONE_WAY, SOLID
from levelc.model.terrain import Terrain


def _top_tiles(terrain: Terrain) -> list[Tile]:
    """None, if nobody can stand over them for ever."""
    edges = edges_of(terrain.setting)
    if terrain.setting.wrap[1] or edges.top or edges.sides == DEADLY:
        return []
    return [terrain.setting.tiles[number] for number in np.unique(terrain.cells[:, -1]).tolist()]


def may_shut_out(terrain: Terrain) -> bool:
    """In some state."""
    return any(tile.when or ONE_WAY in tile.traits for tile in _top_tiles(terrain))


def shut_out_over(terrain: Terrain) -> list[int]:
    """The ways up through the top row, if none of that row lets a body down again."""
    drops = "drop" in terrain.setting.movement.constants

    def holds(tile: Tile) -> bool:
        traits, mechanics = tile.traits, tile.mechanics
        is_thin = ONE_WAY in traits and CLIMBABLE not in traits and not drops
        gives_way = DEADLY in traits or mechanics.blinks or mechanics.crumbles or mechanics.digs
        return (SOLID in traits or is_thin) and not gives_way

    if not ((tiles := _top_tiles(terrain)) and all(map(holds, tiles))):
        return []
    ways_up = (terrain.having(SOLID) == 0) | (terrain.with_mechanics(lambda m: m.breaks) != 0)
    return [
        terrain.cell(x, terrain.size[1] - 1, z) for x, z in np.argwhere(ways_up[:, -1]).tolist()
    ]
