"""Where a player can open each door, and use each entity that changes the state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import beside
from levelc.algorithms.logic import FALSE, TRUE
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.model.entities import Placed
from levelc.model.gated_terrain import GatedTerrain
from levelc.model.state import Effect
from levelc.model.terrain import Terrain
from levelc.movement.graph import Graph


class Usable(NamedTuple):
    """`bit` marks it as used up, and is 0 for a switch. `there` is the condition that it exists."""

    cells: Sequence[int]
    effect: Effect
    bit: int
    there: int
    is_door: bool


class Use(NamedTuple):
    """At rest in one place, or if there is an `edge`, at the end of that move."""

    thing: Usable
    cell: int
    source: int
    target: int
    needs: tuple[int, ...]
    edge: int = -1
    falls: int = 0  # Frames, if it takes the floor away.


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
    """Where a player is left: (place, frames, condition). A runner may fall through a door."""
    terrain = graph.terrain
    if not (
        thing.is_door and terrain.setting.movement.side_view and isinstance(terrain, GatedTerrain)
    ):
        yield place, 0, TRUE
        return
    for target, frames, lands in graph.landings(int(graph.cells[place])):
        if (condition := terrain.once_open(lands, thing.bit)) != FALSE:
            yield target, frames, condition


def uses(graph: Graph, things: Iterable[Usable]) -> Iterator[Use]:
    size, wrap = graph.terrain.size, graph.terrain.setting.wrap
    for thing in things:
        for cell in thing.cells:
            for near, _ in beside(cell, size, wrap) if thing.is_door else [(cell, 0)]:
                if (place := int(graph.place_at[near])) >= 0:
                    for target, frames, lands in _after_use(graph, thing, place):
                        asked = int(graph.exists[place]), lands
                        yield Use(thing, cell, place, target, asked, -1, frames)
            if not thing.is_door and (standable := graph.standable(cell)) != TRUE:
                edges = graph.touching(cell)[0]
                ends = np.column_stack([edges, graph.source[edges], graph.target[edges]]).tolist()
                rows = graph.conditions(edges).tolist()
                for (edge, source, target), needs in zip(ends, rows, strict=True):
                    yield Use(thing, cell, source, target, (standable ^ 1, *needs), edge)
