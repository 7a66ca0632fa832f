"""The columns of a level with `wrap y` in which a body may fall for ever."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.dynamic_body import at_rest
from levelc.movement.physics import FPS, GRIP, TILE, Physics
from levelc.movement.scenery import Scenery

_SPEEDING_UP, _STEERING = 3 * FPS, 20 * FPS  # Frames.


def _are_open(terrain: Terrain) -> Array:
    """By x and z. A body may miss a tile that blinks or has a small hitbox, and waste another."""
    stoppers = SOLID, ONE_WAY, DEADLY, *[LIQUID] * ("swim" in terrain.setting.movement.constants)
    stops = np.any([terrain.having(trait) != FALSE for trait in stoppers], axis=0)
    stops &= terrain.with_mechanics(lambda m: m.is_spared or m.is_lost_for_good) == FALSE
    ladders = terrain.having(CLIMBABLE) != FALSE
    has_ladder_top = ladders.any(axis=1) & ~ladders.all(axis=1)
    return np.asarray(~stops.any(axis=1) & ~has_ladder_top & terrain.setting.wrap[1])


def open_shafts(terrain: Terrain) -> list[list[int]]:
    """The cells of each, from the bottom, in decided terrain that is in one state."""
    rows = range(terrain.size[1])
    columns = np.argwhere(_are_open(terrain)).tolist() if terrain.setting.wrap[1] else []
    return [[terrain.cell(x, y, z) for y in rows] for x, z in columns]


def sealed_shafts(terrain: Terrain) -> list[list[int]]:
    """Those out of which a runner can't steer, once they are falling at full speed."""
    shafts, (width, height, depth) = open_shafts(terrain), terrain.size
    is_open, physics = _are_open(terrain), Physics(**terrain.setting.movement.constants)

    def gets_out(x: int, z: int, side: int) -> bool:
        scenery = Scenery(terrain, z)
        far = next((n for n in range(width) if not is_open[(x + side * n) % width, z]), width)
        body, aim = at_rest(physics, scenery, x, 0), (x + side * far) * TILE + TILE // 2
        for frame in range(_SPEEDING_UP + _STEERING):
            steers = frame >= _SPEEDING_UP and side * (aim - body.x) > 0
            body.step(scenery, side * physics.speed * steers, GRIP)
            if scenery.is_fatal(body) or (frame >= _SPEEDING_UP and not body.aloft):
                return True
        return False

    return [
        cells
        for cells in shafts
        if not any(gets_out(cells[0] // depth // height, cells[0] % depth, s) for s in (-1, 1))
    ]
