"""Playing a route through a level, frame by frame or step by step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product, starmap

from levelc.algorithms.grid import Vec, cell_at, position
from levelc.base.errors import InputError
from levelc.model.devices import PLATE
from levelc.model.level import Level, Route
from levelc.model.state import starting_values
from levelc.model.terrain import Terrain
from levelc.movement.footing import Footing
from levelc.movement.kinds import mover_of
from levelc.movement.mover import MovingBody
from levelc.movement.physics import DOWN, JUMP, TILE, UP, Body, Physics
from levelc.movement.player import WAYS
from levelc.movement.scenery import Scenery
from levelc.movement.walker import WalkerBody
from levelc.query.world import World


def replay(level: Level, route: Route) -> Iterator[tuple[int, int]]:
    """The middle of the body's feet at the start and after each frame, until it dies.

    Positions are in units, 36,000 to a tile, and are not brought back across wraps.
    """
    for body in bodies_on(World.of(level), route):
        yield body.x, body.y


def bodies_on(world: World, route: Route) -> Iterator[MovingBody]:
    terrain, setting, (column, row, z) = world.terrain, world.setting, route.start
    values, opened, uses = starting_values(setting.states), list[int](), list(route.uses)
    kinds = {cell: kind for kind, cell, *_ in world.entities}
    effects = {cell: setting.kind_named[kind].effect for cell, kind in kinds.items()}
    plates = {position(d.cell, world.size)[:2]: d.cell for d in terrain.devices if d.role == PLATE}
    scenery = Scenery(terrain.in_state(values, opened), z)
    body = mover_of(setting).body(setting.movement.constants, scenery, column, row)
    yield body
    inputs = ((stick, keys) for frames, stick, keys in route.inputs for _ in range(frames))
    for frame, (stick, keys) in enumerate(inputs):
        under = list(product(body.columns(), body.rows())) if plates else []
        under = under if setting.movement.side_view or len(under) == 1 else []
        used = [plates[at] for at in starmap(scenery.wrapped, under) if at in plates]
        used.sort(key=kinds.__getitem__)
        while uses and uses[0][0] <= frame:
            used.append(cell_at(uses.pop(0)[1], world.size))
        before = scenery
        for cell in used:
            door = setting.tiles[terrain.cells.flat[cell]].effect if cell not in opened else None
            opened += terrain.door_at(cell) if door else []
            if effect := door or effects.get(cell):
                values = effect.applied(values, setting.states) or values
            scenery = Scenery(now := terrain.in_state(values, opened), z)
            constants = now.setting.movement.constants
            if isinstance(body, Body):
                body = body.copied(Physics(**constants))
            elif isinstance(body, WalkerBody):
                body = replace(body, speed=constants["speed"], diagonal="diagonal" in constants)
        inside = product(body.columns(), body.rows()) if used else ()
        if any(scenery.wall(*at) and not before.wall(*at) for at in inside):
            return
        body.step(scenery, stick, keys)
        if scenery.is_fatal(body):
            return
        yield body


def path_of(level: Level, route: Route) -> Iterator[Vec]:
    """The cell of a player's feet where a route starts, or lands, and after each step."""
    if not level.setting.movement.among_blocks:
        raise InputError("only a player's route has steps", hints=["use `levelc.replay`"])
    x, y, z = route.start
    # Whether a cell is a place depends on its column alone.
    column = Terrain(level.setting, level.grid[x : x + 1, :, z : z + 1])
    places = Footing(column).places.ravel()
    y = next((row for row in range(y, -1, -1) if places[row]), y)
    frames = -(-TILE // level.setting.movement.constants["speed"])
    yield x, y, z
    for count, _, keys in route.inputs:
        dx, dz = WAYS.get(keys[:1], (0, 0))
        dy = keys.count(JUMP) + keys.count(UP) - keys.count(DOWN)
        for _ in range(count // frames if keys else 0):
            x, y, z = x + dx, y + dy, z + dz
            yield x, y, z
