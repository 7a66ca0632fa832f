"""Getting about with no jump, and the zones within which every move can be undone."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import Array, distinct
from levelc.base.errors import InputError
from levelc.model.selection import CROSSED_X, CROSSED_Z, SOLID
from levelc.movement.graph import Graph
from levelc.movement.move import HATCH
from levelc.movement.player import FACINGS, shapes_in

STRIDE = 9  # The game lifts a player up a step of 0.6 of a block: this many sixteenths.


def usable(graph: Graph, jumps: bool, villager: bool = False) -> tuple[Array, Array]:
    """Which places and edges of a decided graph are left, with or without jumps and ladders.

    A villager can jump, but uses no ladder or gate, and is taller than a player.
    """
    terrain, moves = graph.terrain, graph.moves
    if (jumps or terrain.setting.top_down) and not villager:
        return np.ones(len(graph.cells), bool), graph.source != graph.target
    if not terrain.setting.movement.among_blocks:
        setting = "villager = true" if villager else "jumps = false"
        raise InputError(f"`{setting}` is for a level of blocks", hints=["add `use minecraft`"])
    shapes, (_, height, depth) = shapes_in(terrain.setting), terrain.size
    tiles, y = terrain.cells.reshape(-1), graph.cells // depth % height
    stands = graph.footing.ground.reshape(-1)[graph.cells] != 0
    below = tiles[graph.cells - depth * (y > 0)]
    on_carpet = np.array([shape.is_carpet for shape in shapes])[tiles[graph.cells]]
    floor = 16 * y + np.where(on_carpet, 1, np.array([shape.top - 16 for shape in shapes])[below])
    heading = (3 * moves.dx + moves.dz).astype(np.int8)[graph.move]
    is_hatch = np.array([any(need[0] == HATCH for need in move.needs) for move in moves.listed])
    edges = (heading != 0) & ~is_hatch[graph.move]
    if not jumps:
        # The heading, as 3 * dx + dz, in which a place is entered by two half steps. 9 is none.
        headings = {facing: 3 * dx + dz for facing, (dx, dz) in FACINGS.items()}
        ascents = np.array([headings.get(shape.ascent, 9) for shape in shapes])
        ascent = np.where(on_carpet, 9, ascents[below])
        rise = floor[graph.target] - floor[graph.source] - 8 * (ascent[graph.target] == heading)
        edges &= rise <= STRIDE
    if villager:
        stands &= ~_holding_gates(graph)
        edges &= ~_too_low(graph, floor, on_carpet)
    return stands, edges & stands[graph.source] & stands[graph.target]


def _holding_gates(graph: Graph) -> Array:
    traits = [tile.traits for tile in graph.terrain.setting.tiles]
    is_gate = [bool({CROSSED_X, CROSSED_Z} & each) and "door" not in each for each in traits]
    return np.asarray(np.array(is_gate)[graph.terrain.cells.reshape(-1)[graph.cells]])


def _too_low(graph: Graph, floor: Array, on_carpet: Array) -> Array:
    """The edges on which a carpet lifts a villager's head into a third block that isn't clear."""
    (_, height, depth), found = graph.terrain.size, np.zeros(len(graph.source), bool)
    edges = np.flatnonzero(on_carpet[graph.source] | on_carpet[graph.target])
    ends = np.stack([graph.source[edges], graph.target[edges]])
    top, cells = floor[ends].max(axis=0), graph.cells[ends]
    row = np.minimum(top // 16 + 2, height - 1)
    over = graph.terrain.cells.reshape(-1)[cells + (row - cells // depth % height) * depth]
    found[edges] = (top % 16 == 1) & graph.terrain.setting.having(SOLID)[over].any(axis=0)
    return found


def zones(count: int, source: Array, target: Array, kept: Array) -> tuple[Array, Array, Array]:
    """For each node, the first of its zone, and the one-way links between zones.

    Zones that no route between `kept` nodes can cross are left with no links.
    """
    zone = np.arange(count, dtype=np.int32)
    while True:
        source, target = zone[source], zone[target]
        source, target = source[differ := source != target], target[differ]
        low, high = np.minimum(source, target), np.maximum(source, target)
        # A link and its reverse differ in the last bit alone, so they are sorted side by side.
        keys = distinct(2 * (low.astype(np.int64) * count + high) + (source > target))
        is_mutual = keys[1:] == keys[:-1] ^ 1
        pairs = np.divmod(keys[1:][is_mutual] >> 1, count)
        keys = keys[~(np.append(is_mutual, False) | np.append(False, is_mutual))[: len(keys)]]
        (low, high), is_back = np.divmod(keys >> 1, count), keys & 1 == 1
        source, target = np.where(is_back, high, low), np.where(is_back, low, high)
        if not is_mutual.any():
            break
        zone = components(count, *pairs)[zone]
    while True:
        entered, left = np.zeros((2, count), bool)
        entered[target] = left[source] = entered[zone[kept]] = left[zone[kept]] = True
        if (useful := entered[source] & left[target]).all():
            return zone, source, target
        source, target = source[useful], target[useful]
