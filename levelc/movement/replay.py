"""Playing a route through a level, frame by frame or step by step."""

from __future__ import annotations

from collections.abc import Iterator

from levelc.algorithms.grid import Vec, cell_at
from levelc.base.errors import InputError
from levelc.model.level import Level, Route
from levelc.model.state import starting_values
from levelc.model.terrain import Terrain
from levelc.movement.footing import Footing
from levelc.movement.kinds import mover_of
from levelc.movement.mover import MovingBody
from levelc.movement.physics import DOWN, JUMP, TILE, UP, Body
from levelc.movement.player import WAYS
from levelc.movement.scenery import Scenery


def replay(level: Level, route: Route) -> Iterator[tuple[int, int]]:
    """The middle of the body's feet at the start and after each frame, until it dies.

    Positions are in units, 36,000 to a tile, and are not brought back across wraps.
    """
    setting, (column, row, z) = level.setting, route.start
    x, y = column * TILE + TILE // 2, row * TILE
    terrain, values = Terrain(setting, level.grid), starting_values(setting.states)
    effects = {at: setting.kind_named[kind].effect for kind, at, _ in level.entities}
    opened, uses = list[int](), list(route.uses)

    def at_rest() -> tuple[Scenery, MovingBody]:
        now = terrain.in_state(values, opened)
        return Scenery(now, z), mover_of(setting).body(now.setting.movement.constants, x, y)

    scenery, body = at_rest()
    yield x, y
    inputs = ((stick, keys) for frames, stick, keys in route.inputs for _ in range(frames))
    for frame, (stick, keys) in enumerate(inputs):
        while uses and uses[0][0] <= frame:
            _, at = uses.pop(0)
            door = level.tile(*at).effect if cell_at(at, level.size) not in opened else None
            opened += terrain.door_at(cell_at(at, level.size)) if door else []
            if effect := door or effects.get(at):
                values = effect.applied(values, setting.states) or values
            was, (scenery, body) = body, at_rest()
            if isinstance(was, Body) and isinstance(body, Body):  # A walker uses things at rest.
                body = was.copied(body.physics)
        body.step(scenery, stick, keys)
        if scenery.kills(body.columns(), body.rows()):
            return
        x, y = body.x, body.y
        yield x, y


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
