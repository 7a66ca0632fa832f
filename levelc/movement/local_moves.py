"""The moves that go through a level's links, and onto its pressure plates."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import position
from levelc.algorithms.logic import FALSE
from levelc.base.errors import InputError
from levelc.model.devices import LINK, PLATE
from levelc.model.selection import HEADINGS
from levelc.movement.kinds import mover_of
from levelc.movement.move import CLEAR, InputScript, LocalMove, Move, MoveSet, Trail
from levelc.movement.physics import ENTER, GRIP, TILE

if TYPE_CHECKING:
    from levelc.movement.graph import Graph

EVERY_MOVEMENT = -1


def through_links(graph: Graph) -> Iterator[tuple[LocalMove, int]]:
    """Each with the movements that can make it. A runner falls from where it comes out."""
    for link in (device for device in graph.terrain.devices if device.role == LINK):
        for place, falls, lands in graph.landings(link.target):
            grips = ((GRIP, 1, 1 + falls),) * bool(falls)
            script, end = InputScript((), ((ENTER, 0, 1), *grips)), int(graph.cells[place])
            trail = Trail((), [graph.rows_down(link.target, end) * TILE])
            move = Move(0, 0, 1 + falls, 0, (), script, trail)
            touches = {end: 1 + falls, link.target: 1, link.cell: 0}
            yield LocalMove(link.cell, end, move, touches, condition=lands), EVERY_MOVEMENT


def _check_plate(graph: Graph, plate: int) -> None:
    """It acts at the first touch, so it is proved only where a step onto it can't be upset."""
    terrain, (x, y, _) = graph.terrain, position(plate, graph.terrain.size)
    movement, wrap = terrain.setting.movement, terrain.setting.wrap
    above = mover_of(terrain.setting).rows(movement.constants) - movement.side_view
    unsure = terrain.changes | (terrain.with_mechanics(lambda m: m.is_lost_for_good) != FALSE)
    around = product((-1, 0, 1), range(-1, above + 1), (0,))
    moving = terrain.with_mechanics(lambda mechanics: mechanics.upsets_moves)
    has_heading = any(terrain.having(trait).flat[plate] for trait in HEADINGS)
    if graph.place_at[plate] < 0 or has_heading or moving[x, max(0, y - 1) : y + 1].any():
        fault = "must lie on a plain floor, where a player can stop"
    elif any(neighbour(unsure, offset, wrap).flat[plate] for offset in around):
        fault = "must not touch a tile that changes during play"
    else:
        return
    raise InputError(f"the pressure plate at ({x}, {y}) {fault}")


def onto_plates(graph: Graph, moves: MoveSet) -> Iterator[tuple[LocalMove, int]]:
    """Until a plate is pressed, a runner's only way to touch it is to step onto it, and stop.

    A walker may come to it from any side, or cut its corner.
    """
    terrain, top_down = graph.terrain, graph.terrain.setting.top_down
    plates = [device.cell for device in terrain.devices if device.role == PLATE]
    for plate in plates:
        _check_plate(graph, plate)
    steps = ((moves.walked != 0) & (abs(moves.dx) + abs(moves.dy) == 1)) | top_down
    for number, plate in product(steps.nonzero()[0].tolist(), plates):
        step, (x, y, z) = moves[number], position(plate, terrain.size)
        corners = [(step.dx, 0), (0, step.dy)] if top_down and step.dx and step.dy else []
        for dx, dy in ((step.dx, step.dy), *corners):
            source = terrain.cell(x - dx, y - dy, z)
            target = terrain.cell(x - dx + step.dx, y - dy + step.dy, z)
            if min(source, target) < 0 or (place := graph.place_at[source]) < 0:
                continue
            needs = [
                (need, i, j)
                for need, i, j in step.needs
                if terrain.cell(x - dx + i, y - dy + j, z) not in (plates if top_down else [plate])
                or not (need == CLEAR or top_down)
            ]
            move, touches = step._replace(needs=needs, walked=False), {target: step.frames}
            local = LocalMove(source, target, move, touches, condition=int(graph.settled[place]))
            yield local, int(moves.variants[number])
