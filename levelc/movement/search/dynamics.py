"""Where the things that move, push and slope may act on a body, at one time or another.

A sweep keeps no clock. It lets each of them act anywhere on its path, or not at all, which errs
only in the player's favour.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.model.devices import ENEMY, PLATFORM, REFILL
from levelc.model.selection import DEADLY, ONE_WAY, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.physics import TILE, Physics
from levelc.movement.scenery import Scenery, places_of
from levelc.movement.search.phases import Test

# Left, bottom, right and top. Its heights include both ends.
Box: TypeAlias = tuple[int, int, int, int]
# Heights are told apart more finely than by rows. Grain 2n is the nth line, and 2n + 1 all up to
# the next, so a platform that stops level with a floor is no higher than that floor.
_LINE = TILE // 20
GRAINS = 2 * TILE // _LINE  # To a tile.


def around(low: int, high: int) -> tuple[int, int]:
    """The first and last grains that have any of some heights."""
    return low // _LINE * 2 + (low % _LINE > 0), high // _LINE * 2 + (high % _LINE > 0)


def inside(low: int, high: int) -> tuple[int, int]:
    """Those that have no others."""
    before, after = around(low - 1, high + 1)
    return before + 1, after - 1


class Dynamics(NamedTuple):
    """The most that a level may add to a frame's move, and the tests that hold anywhere in it."""

    carry: int = 0  # Sideways.
    step: int = 0  # Up or down a slope.
    lift: int = 0  # Up or down, on a device.
    tests: frozenset[Test] = frozenset()


def dynamics_of(
    terrain: Terrain, z: int, physics: Physics
) -> tuple[Dynamics, dict[Test, set[Box]]]:
    """With the boxes in which each test may hold."""
    if not terrain.is_dynamic:
        return Dynamics(), {}
    zones, scenery = defaultdict[Test, set[Box]](set), Scenery(terrain, z)
    wind = belt = ride = lift = 0
    shaped = terrain.with_mechanics(lambda m: m.slope or m.push or m.hitbox)[:, :, z]
    for column, row in np.argwhere(shaped).tolist():
        mechanics, traits = scenery.mechanics(column, row), scenery.traits(column, row)
        x, y, push = column * TILE, row * TILE, abs(mechanics.push)
        if slope := mechanics.slope:
            for test in (Test.PERCH, Test.RAMP):
                zones[test].add((x, y + min(slope), x + TILE, y + max(slope)))
            zones[Test.BALKED].add((x - TILE, y, x + 2 * TILE, y + TILE - 1))
            # As it leaves the slope, it may step onto a wall. A wide body may reach past a cell.
            for dx in (dx for dx in (-2, -1, 1, 2) if scenery.wall(column + dx, row)):
                zones[Test.RAMP].add((x + dx * TILE, y + TILE, x + (dx + 1) * TILE, y + TILE))
        if push and traits.isdisjoint((SOLID, ONE_WAY)):
            zones[Test.PUSHED].add((x, y, x + TILE, y + TILE - 1))
            wind = max(wind, push)
        elif push:
            zones[Test.PUSHED].add((x, y + TILE, x + TILE, y + TILE))
            belt = max(belt, push)
        if mechanics.hitbox and DEADLY in traits and not mechanics.may_vanish:
            left, bottom, right, top = mechanics.hitbox
            zones[Test.GRAZED].add((x + left, y + bottom, x + right, y + top - 1))
    for device in (d for d in terrain.devices if d.role in (PLATFORM, ENEMY, REFILL)):
        places, half, high = places_of(device), device.half_width, device.height
        if device.role == REFILL:
            zones[Test.REFILL] |= {(x - half, y, x + half, y + high - 1) for x, y in places}
            continue
        tops = {(x - half, y + high, x + half, y + high) for x, y in places}
        zones[Test.PERCH if device.role == PLATFORM else Test.STOMP] |= tops
        across, up = abs(places - np.roll(places, 1, axis=0)).max(axis=0).tolist()
        lift = max(lift, up)
        if device.role == PLATFORM and across:
            zones[Test.PUSHED] |= tops
            ride = max(ride, across)
    carry = wind + max(belt, ride)
    step = min(TILE, max(physics.speed, physics.dash) + carry) * (Test.RAMP in zones)
    return Dynamics(carry, step, lift, frozenset(zones)), zones
