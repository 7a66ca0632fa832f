"""Where a player can open each door, and use each entity that changes the state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import beside, position
from levelc.algorithms.logic import FALSE, TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.entities import Placed
from levelc.model.gated_terrain import GatedTerrain, Inventory
from levelc.model.state import Effect
from levelc.model.terrain import Terrain
from levelc.movement.graph import Graph
from levelc.movement.kinds import mover_of
from levelc.movement.physics import GRIP, JUMP, TILE


class Usable(NamedTuple):
    """`bit` marks it as used up, and is 0 for a switch. `there` is the condition that it exists."""

    cells: Sequence[int]
    effect: Effect
    bit: int
    there: int
    is_door: bool

    def after(self, terrain: GatedTerrain, held: Inventory) -> Inventory | None:
        """What a player has after using it. None if it is used up, or they can't pay."""
        values = terrain.after(self.effect)[held.values]
        if values is None or held.used & self.bit:
            return None
        return Inventory(values, held.used | self.bit)


class Use(NamedTuple):
    """At rest in one place, or if there is an `edge`, `early` frames before that move ends."""

    thing: Usable
    cell: int
    source: int
    target: int
    needs: tuple[int, ...]
    edge: int = -1
    falls: int = 0  # Frames, if it takes the floor away or changes how the body comes down.
    early: int = 0


def usables(terrain: Terrain, entities: Iterable[Placed]) -> list[Usable]:
    kinds = terrain.setting.kind_named
    found = [
        Usable(door.cells, effect, 1 << index, door.condition, True)
        for index, door in enumerate(terrain.doors)
        if (effect := door.tile.effect)
    ]
    bits = len(found)
    for kind, cell, there, _ in sorted(entities):
        if effect := kinds[kind].effect:
            found.append(Usable([cell], effect, effect.once << bits, there, False))
            bits += effect.once
    if bits > limits.USED_UP:
        message = f"{bits} doors and pickups change the state, and the limit is {limits.USED_UP}"
        raise InputError(message, hints=["give no `gives` to things that open nothing"])
    return found


def _after_use(graph: Graph, thing: Usable, place: int) -> Iterator[tuple[int, int, int]]:
    """Where a player is left: (place, frames, condition). A runner may lose the floor, and fall."""
    terrain = graph.terrain
    if not (terrain.setting.movement.side_view and isinstance(terrain, GatedTerrain)):
        yield place, 0, TRUE
        return
    for target, _, lands in graph.landings(cell := int(graph.cells[place])):
        if (condition := terrain.once_used(lands, thing.effect, thing.bit)) != FALSE:
            rows = graph.rows_down(cell, int(graph.cells[target]))
            yield target, rows and _longest_fall(terrain, rows), condition


def _longest_fall(terrain: Terrain, rows: int) -> int:
    """In frames, in any state."""
    return max(mover_of(terrain.setting).frames_to_fall(each, rows) for each in terrain.movements)


def uses(graph: Graph, things: Iterable[Usable]) -> Iterator[Use]:
    size, wrap = graph.terrain.size, graph.terrain.setting.wrap
    for thing in things:
        for cell in thing.cells:
            for near, _ in beside(cell, size, wrap) if thing.is_door else [(cell, 0)]:
                if (place := int(graph.place_at[near])) >= 0:
                    for target, frames, lands in _after_use(graph, thing, place):
                        asked = int(graph.exists[place]), lands
                        yield Use(thing, cell, place, target, asked, -1, frames)
            if not thing.is_door and graph.standable(cell) != TRUE:
                yield from _in_passing(graph, thing, cell)


def _in_passing(graph: Graph, thing: Usable, cell: int) -> Iterator[Use]:
    """A runner is still in the air after the use, so the move must work with its effect too."""
    terrain, (edges, touches) = graph.terrain, graph.touching(cell)
    ends = np.column_stack([edges, touches, graph.source[edges], graph.target[edges]]).tolist()
    rows = graph.conditions(edges).tolist()
    for (edge, touch, source, target), row in zip(ends, rows, strict=True):
        use = Use(thing, cell, source, target, (graph.standable(cell) ^ 1, *row), edge)
        if not (terrain.setting.movement.side_view and isinstance(terrain, GatedTerrain)):
            yield use
            continue
        later = {terrain.once_used(need, thing.effect, thing.bit) for need in row} - {*row}
        frames = int(graph.frames[edge])
        yield use._replace(needs=(*use.needs, *sorted(later)), early=frames - touch)
        if later and (last := _touch_on_way_down(graph, edge, cell)):
            falls = _longest_fall(terrain, graph.rows_down(cell, int(graph.cells[source])) + 1)
            for lands in (lands for place, _, lands in graph.landings(cell) if place == source):
                needs = (*use.needs, terrain.once_used(lands, thing.effect, thing.bit))
                yield use._replace(needs=needs, falls=falls, early=frames - last)


def _touch_on_way_down(graph: Graph, edge: int, cell: int) -> int:
    """The last frame in a cell of a jump on the spot, or 0. Any physics then brings it back."""
    move, size = graph.moves[int(graph.move[edge])], graph.terrain.size
    source = int(graph.cells[graph.source[edge]])
    if graph.local_move(edge) or move.dx or move.dy or any(move.script.sticks):
        return 0
    keys = {key for keys, _, _ in move.script.keys for key in keys}
    if keys - {GRIP} != {JUMP} or position(cell, size)[0] != position(source, size)[0]:
        return 0
    low, height = graph.rows_down(cell, source) * TILE, graph.moves.reach[1]
    heights = enumerate(
        move.trail.heights[: move.trail.landing - move.trail.start], move.trail.start
    )
    return max((frame for frame, y in heights if low - height < y < low + TILE), default=0)


def drops_back(before: Graph, after: Graph, edge: int, cell: int) -> bool:
    """Whether a move is a jump on the spot that can use the thing in a cell, and still land."""
    landing = next((int(after.cells[place]) for place, _, _ in after.landings(cell)), -1)
    return (
        landing == before.cells[before.source[edge]] and _touch_on_way_down(before, edge, cell) > 0
    )


def outlasts(before: Graph, after: Graph, edge: int, cell: int) -> bool:
    """Whether a move ends as it would have, if using the thing in a cell changes the level.

    Each graph is of the level in one state.
    """
    if before is after or not before.terrain.setting.movement.side_view:
        return True
    source, target = before.cells[[before.source[edge], before.target[edge]]].tolist()
    if drops_back(before, after, edge, cell):
        return True
    setting, local = before.terrain.setting, before.local_move(edge)
    is_found_by_play = local and (local.window or any(local is own.move for own in setting.learnt))
    if is_found_by_play and setting.movement.constants != after.terrain.setting.movement.constants:
        return False
    identity = before.moves[int(before.move[edge])].identity
    alike = (after.source == after.place_at[source]) & (after.target == after.place_at[target])
    return any(after.moves[move].identity == identity for move in after.move[alike].tolist())
