"""The moves that go through a level's links, and onto its pressure plates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from levelc.algorithms.grid import cell_at, position
from levelc.algorithms.logic import FALSE
from levelc.model.devices import LINK, PLATE
from levelc.movement.kinds import mover_of
from levelc.movement.move import CLEAR, InputScript, LocalMove, Move, MoveSet, Trail
from levelc.movement.physics import ENTER, GRIP

if TYPE_CHECKING:
    from levelc.movement.graph import Graph

EVERY_MOVEMENT = -1


def through_links(graph: Graph) -> Iterator[tuple[LocalMove, int]]:
    """Each with the movements that can make it. A runner falls from where it comes out."""
    for link in (device for device in graph.terrain.devices if device.role == LINK):
        for place, falls, lands in graph.landings(link.target):
            grips = ((GRIP, 1, 1 + falls),) * bool(falls)
            script, end = InputScript((), ((ENTER, 0, 1), *grips)), int(graph.cells[place])
            move = Move(0, 0, 1 + falls, 0, (), script, Trail(()))
            touches = {end: 1 + falls, link.target: 1, link.cell: 0}
            yield LocalMove(link.cell, end, move, touches, condition=lands), EVERY_MOVEMENT


def onto_plates(graph: Graph, moves: MoveSet) -> Iterator[tuple[LocalMove, int]]:
    """Until a plate is pressed, the only way to touch it is to step onto it, and stop."""
    size, setting = graph.terrain.size, graph.terrain.setting
    plates = [device.cell for device in graph.terrain.devices if device.role == PLATE]
    steps = (moves.walked != 0) & (abs(moves.dx) + abs(moves.dy) == 1)
    if not plates:
        return
    changes = graph.terrain.changes
    body_rows = mover_of(setting).rows(setting.movement.constants)
    for number in steps.nonzero()[0].tolist():
        step = moves[number]
        needs = [
            (need, *at)
            for need, *at in step.needs
            if at != [step.dx, step.dy] or not (need == CLEAR or setting.top_down)
        ]
        for plate in plates:
            x, y, z = position(plate, size)
            start = x - step.dx, y - step.dy, z
            # The plate acts at the first touch, so the rest of the step mustn't depend on it.
            rows = range(y - 1, y + body_rows) if setting.movement.side_view else (y, start[1])
            if changes[[x, start[0] % size[0]]].take(rows, axis=1, mode="wrap").any():
                continue
            if all(
                w or 0 <= n < most for n, most, w in zip(start, size, setting.wrap, strict=True)
            ):
                source = cell_at((start[0] % size[0], start[1] % size[1], z), size)
                move, touches = step._replace(needs=needs, walked=False), {plate: step.frames}
                settled = (
                    int(graph.settled[place]) if (place := graph.place_at[source]) >= 0 else FALSE
                )
                local = LocalMove(source, plate, move, touches, condition=settled)
                yield local, int(moves.variants[number])
