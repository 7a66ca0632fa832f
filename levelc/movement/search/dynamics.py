"""Where the things that move, push and slope may act on a body, at one time or another.

A sweep keeps no clock. It lets each of them act anywhere on its path, or not at all, which errs
only in the player's favour.
"""

from __future__ import annotations

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.model.devices import ENEMY, PLATFORM, REFILL
from levelc.model.selection import DEADLY
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import top_cells, touched_cells
from levelc.movement.physics import Physics
from levelc.movement.scenery import places_of
from levelc.movement.search.phases import Dynamics, Test


def reach_of_dynamics(terrain: Terrain, physics: Physics) -> tuple[Dynamics, dict[Test, Array]]:
    """With a mask of the cells for each test. The top row stands for all above it too."""
    if not terrain.is_dynamic:
        return Dynamics(), {}
    size, wrap = terrain.size, terrain.setting.wrap
    slopes, pushes, boxes = (
        terrain.with_mechanics(lambda m, name=name: getattr(m, name)) != 0  # type: ignore[misc]
        for name in ("slope", "push", "hitbox")
    )
    perches, refills = slopes | np.zeros(size, bool), np.zeros(size, bool)
    pushed = pushes | neighbour(pushes, (0, -1, 0), wrap)
    # Wind and a belt may add up.
    carry = 2 * max(abs(tile.mechanics.push) for tile in terrain.setting.tiles) * bool(pushes.any())
    ridden = lift = 0
    for device in terrain.devices:
        if device.role in (PLATFORM, ENEMY):
            perches.flat[tops := top_cells(device, size, wrap, clamped=True)] = True
            places = np.array(places_of(device))
            across, up = abs(places - np.roll(places, 1, axis=0)).max(axis=0).tolist()
            lift = max(lift, up)
            if device.role == PLATFORM and across:
                pushed.flat[tops], ridden = True, max(ridden, across)
        elif device.role == REFILL:
            refills.flat[touched_cells(device, size, wrap, clamped=True)] = True
    carry += ridden
    lift += (max(physics.speed, physics.dash) + carry) * bool(slopes.any())
    has_hitboxes = bool((boxes & (terrain.having(DEADLY) != 0)).any())
    zones = {Test.PUSHED: pushed, Test.PERCH: perches, Test.REFILL: refills}
    dynamics = Dynamics(carry, lift, bool(perches.any()), bool(refills.any()), has_hitboxes)
    return dynamics, {test: cells[:, :, 0] for test, cells in zones.items()}
