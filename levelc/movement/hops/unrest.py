"""The input windows of places where nobody can just stand: a belt, a wind or a spring."""

from __future__ import annotations

from itertools import product, starmap

import numpy as np

from levelc.algorithms.grid import position
from levelc.model.terrain import Terrain
from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.hops.pilot import Pilot
from levelc.movement.physics import CROUCH, GRIP, TILE, Physics
from levelc.movement.scenery import Scenery
from levelc.movement.timing import WIDEST
from levelc.movement.unsure_cells import hurried_cells


class Unrest:
    def __init__(self, terrain: Terrain) -> None:
        self._size = terrain.size
        self._pilot = Pilot(Scenery(terrain, 0), Physics(**terrain.setting.movement.constants))
        self._hurried = {(x, y) for x, y, _ in np.argwhere(hurried_cells(terrain)).tolist()}

    def is_in_harms_way(self, body: DynamicBody) -> bool:
        cells = product(body.columns(), body.rows())
        return not self._hurried.isdisjoint(starmap(self._pilot.scenery.wrapped, cells))

    def to_stay(self, start: DynamicBody) -> int:
        """Holding one's ground takes taps of the stick. This is for how long they may pause."""
        body: DynamicBody | None = start
        for frame in range(WIDEST if start.vx else 0):
            body = body and self._pilot.stepped(body, 0, GRIP + CROUCH * start.crouched)
            if not body or body.aloft or self.is_in_harms_way(body):
                return max(1, frame)
        return WIDEST

    def through_link(self, source: int, target: int) -> int:
        """Between two places. A link takes only a player who is standing in its cell."""
        pilot = self._pilot
        start, end = (pilot.resting(*position(cell, self._size)[:2]) for cell in (source, target))
        if pilot.bounces(start):
            return 1
        passing = TILE // (pilot.physics.speed + abs(start.drift)) if start.drift else WIDEST
        return max(1, min(passing, self.to_stay(end)))
