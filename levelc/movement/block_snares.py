"""Where a Minecraft player can stay for ever with no way out, off the ways that they can walk.

To get out they may swim, walk on fences and the like, and fall any distance.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE
from levelc.minecraft.catalogue import form_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.level import Movement, Tile
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, SOLID, TALL
from levelc.model.terrain import Terrain
from levelc.movement.graph import Graph
from levelc.movement.player import WAYS, shapes_in

_FATAL_FALL = 23  # Blocks.
_FENCES = ("fence", "wall")
_BOTTOM_SLAB = 8  # Sixteenths of a block.


def _is_open(terrain: Terrain) -> Array:
    return np.asarray(terrain.having(SOLID) == FALSE)


def perches(terrain: Terrain) -> Array:
    """A mask of the cells that are in water, or over a fence or the like."""
    over_tall = neighbour(terrain.having(TALL) != FALSE, (0, -1, 0), terrain.setting.wrap)
    is_safe = _is_open(terrain) & (terrain.having(DEADLY) == FALSE)
    return np.asarray(is_safe & (over_tall | (terrain.having(LIQUID) != FALSE)))


def _passable(tile: Tile) -> Tile:
    is_water = LIQUID in tile.traits and tile.traits.isdisjoint((SOLID, DEADLY))
    return tile._replace(traits=tile.traits - {TALL, LIQUID} | set([CLIMBABLE] * is_water))


def caught_among_blocks(terrain: Terrain, free: Array) -> Array:
    """A mask of the places and perches with no way to a cell that is `free`, or to an end."""
    setting, wrap = terrain.setting, terrain.setting.wrap
    movement = Movement(
        setting.movement.kind, {**setting.movement.constants, "safe_drop": _FATAL_FALL}
    )
    tiles = tuple(map(_passable, setting.tiles))
    graph = Graph(terrain.under(replace(setting, tiles=tiles, movement=movement)))
    graph = graph.only(_can_be_jumped(graph, terrain))

    def beside(cells: Array, up: int) -> Array:
        near = [neighbour(cells, (dx, up, dz), wrap) for dx, dz in WAYS.values()]
        return np.asarray(np.any(near, axis=0))

    is_open = _is_open(terrain)
    is_low = terrain.holding(np.array([s.top <= _BOTTOM_SLAB for s in shapes_in(setting)]))
    over_slab = neighbour((is_low != FALSE) & ~is_open, (0, -1, 0), wrap)
    afloat = is_open & (terrain.having(LIQUID) != FALSE)
    for up in (1, 2, 3):
        afloat &= neighbour(is_open, (0, up, 0), wrap)
    free = graph.leading_to(free | beside(_fatal_drops(terrain), 0))
    # A swimmer can also get out over a slab that lies on the bank.
    while (more := afloat & beside(free & over_slab, 2) & ~free).any():
        free = graph.leading_to(free | more)
    return np.asarray((graph.place_at >= 0).reshape(terrain.size) & ~free)


def _can_be_jumped(graph: Graph, terrain: Terrain) -> Array:
    """A mask of the edges that hold although tall blocks aren't whole ones.

    A fence is half a block higher, and a lantern or the like is too low to jump a block from.
    """
    blocks = [block_of(tile) if TALL in tile.traits else None for tile in terrain.setting.tiles]
    forms = [form_of(block) if block else "fence" for block in blocks]

    def over(is_chosen: Callable[[str], bool]) -> Array:
        cells = terrain.holding(np.array(list(map(is_chosen, forms)))) != FALSE
        cells &= terrain.having(TALL) != FALSE
        return np.asarray(neighbour(cells, (0, -1, 0), terrain.setting.wrap).flat[graph.cells])

    high, low = (
        over(lambda form: form in _FENCES),
        over(lambda form: form not in (*_FENCES, "pane")),
    )
    is_jump = graph.moves.dy[graph.move] == 1
    is_jump &= (graph.moves.dx[graph.move] != 0) | (graph.moves.dz[graph.move] != 0)
    too_high = low[graph.source] | (high[graph.target] & ~high[graph.source])
    return np.asarray(~(is_jump & too_high))


def _fatal_drops(terrain: Terrain) -> Array:
    """A mask of the cells with room for a player, who would die there or fall to their death."""
    is_open, wrap = _is_open(terrain), terrain.setting.wrap
    is_air, is_deadly = is_open & (terrain.having(LIQUID) == FALSE), terrain.having(DEADLY) != FALSE
    dies = np.ones(terrain.size, bool)
    for _ in range(_FATAL_FALL):
        dies = is_deadly | (is_air & neighbour(dies, (0, -1, 0), wrap, True))
    return np.asarray(dies & is_open & neighbour(is_open, (0, 1, 0), wrap, True))
