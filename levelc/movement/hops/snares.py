"""Spots that are no places, but where a runner can stay alive for ever with no way out.

A floor in steam or a gale is no place to wait, and nor is a lift. Yet nothing there has to kill a
player or carry them off, so each needs a way to some place. Being hurt on that way is allowed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from levelc.algorithms.graphs import flood
from levelc.algorithms.grid import Array, position
from levelc.algorithms.logic import FALSE
from levelc.model.devices import ENEMY, HAZARD, PLATFORM
from levelc.model.level import Movement, Tile
from levelc.model.mechanics import PLAIN
from levelc.model.selection import DEADLY, HURTS, SOLID
from levelc.model.state import all_values
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import touched_cells
from levelc.movement.footing import Footing
from levelc.movement.graph import Graph
from levelc.movement.hops.chains import Cell, Chains, ChainSearch, Node
from levelc.movement.hops.pilot import Pilot
from levelc.movement.hops.spots import Spots
from levelc.movement.physics import FPS, GRIP, Physics
from levelc.movement.scenery import Scenery
from levelc.movement.search.sweep import Effort
from levelc.movement.unsure_cells import with_deadly

_A_STEP, _A_SEARCH = 300, 20_000  # Frames of play.
_IDLE = 20 * FPS  # On top of a cycle of the devices nearby.


def snares_in(terrain: Terrain) -> list[int]:
    """In decided terrain, under any values of its states. A lift goes by its own cell."""
    views = {terrain.state_key(values, ()): values for values in all_values(terrain.setting.states)}
    each = (terrain.in_state(values, ()) for values in views.values())
    return sorted({cell for view in each for cell in _snares(view)})


def _enduring(terrain: Terrain) -> Terrain:
    movement = terrain.setting.movement
    movement = Movement(movement.kind, {**movement.constants, "endures": 1})
    return terrain.under(replace(terrain.setting, movement=movement))


def _lasting_floors(terrain: Terrain) -> Array:
    """A mask of where a body can stand on something that stays, out of the way of what kills."""

    def bare(tile: Tile) -> Tile:
        traits = tile.traits - {HURTS}
        if tile.mechanics.blinks or tile.mechanics.crumbles:
            traits = frozenset(() if traits.isdisjoint((SOLID, DEADLY)) else (DEADLY,))
        return tile._replace(traits=traits, mechanics=PLAIN)

    fatal = np.zeros(terrain.size, bool)
    for device in terrain.devices:
        if device.role in (HAZARD, ENEMY) and not device.hurts:
            fatal.flat[touched_cells(device, terrain.size, terrain.setting.wrap)] = True
    marked = with_deadly(terrain, fatal & (terrain.having(SOLID) == FALSE), terrain.cells)
    setting = replace(marked.setting, tiles=tuple(map(bare, marked.setting.tiles)))
    return np.asarray(Footing(Terrain(setting, marked.cells)).places != FALSE)


def _snares(terrain: Terrain) -> Iterator[int]:
    is_free = Footing(terrain).places != FALSE
    doubtful, terrain = _lasting_floors(terrain) & ~is_free, _enduring(terrain)
    if doubtful.any() and (terrain.having(HURTS).any() or any(d.hurts for d in terrain.devices)):
        graph, entries = Graph(terrain, played=()), defaultdict[int, set[int]](set)
        ends = (graph.cells[end].tolist() for end in (graph.source, graph.target))
        for source, target in set(zip(*ends, strict=True)):
            entries[-1 if is_free.flat[target] else target].add(source)
        is_free.flat[list(set(flood(-1, entries.__getitem__)) - {-1})] = True
    cells = np.flatnonzero(doubtful & ~is_free).tolist()
    if terrain.is_dynamic:
        cells = _Escapes(terrain, is_free).lacking(cells)
    yield from cells


class _Escapes:
    """Plays its way from spots to cells that are free, which are then free in their turn."""

    def __init__(self, terrain: Terrain, is_free: Array) -> None:
        self._size = terrain.size
        self._pilot = Pilot(Scenery(terrain, 0), Physics(**terrain.setting.movement.constants))
        self._spots = Spots(terrain, self._pilot)
        self._free: set[Cell] = {(x, y) for x, y, _ in np.argwhere(is_free).tolist()}
        self._chains = Chains(self._pilot, self._spots, self._free)

    def lacking(self, cells: list[int]) -> list[int]:
        left = {position(cell, self._size)[:2]: cell for cell in cells}
        self._free_by_steps(left)
        failed: dict[Cell, bool] = {}
        for at in list(left):
            if at in left and self._gets_out(self._chains.start(at, 0), failed):
                self._free.add(at)
                del left[at]
                self._free_by_steps(left)
        lifts = (t for t in self._pilot.scenery.tracks if t.device.role == PLATFORM)
        riders = (
            (t.device.cell, Node(t, b, None, None)) for t in lifts if (b := self._pilot.riding(t))
        )
        return [*left.values(), *(cell for cell, node in riders if not self._gets_out(node, {}))]

    def _free_by_steps(self, left: dict[Cell, int]) -> None:
        queue, wrapped = list(left), self._pilot.scenery.wrapped
        for x, y in queue:  # It grows meanwhile.
            around = [(x + dx, y + dy) for dx in (-1, 1) for dy in (0, -1, 1)]
            if (x, y) in left and any(
                self._chains.step((x, y), end, Effort(_A_STEP))
                for end in around
                if wrapped(*end) in self._free
            ):
                self._free.add((x, y))
                del left[x, y]
                queue += [wrapped(*at) for at in around if wrapped(*at) in left]

    def _gets_out(self, start: Node, known: dict[Cell, bool]) -> bool:
        """By hops, or else by doing nothing. `known` has the results for where bodies ended up."""
        if start.body.riding and self._hops_out(start):
            return True
        pilot, body = self._pilot, start.body
        for _ in range(self._spots.cycle(*pilot.cell_of(body)) + _IDLE):
            if not (after := pilot.stepped(body, 0, GRIP)):
                return True
            at = pilot.scenery.wrapped(*pilot.cell_of(after))
            if at in self._free and not (after.aloft or after.riding):
                return True
            is_still, body = (after.x, after.y) == (body.x, body.y), after
            if is_still and not self._chains.is_timed(body):
                break
        if at not in known:
            known[at] = self._hops_out(Node(body.riding or pilot.cell_of(body), body, None, None))
        return known[at]

    def _hops_out(self, start: Node) -> bool:
        search = ChainSearch(self._chains, self._free, lambda *_: True, Effort(_A_SEARCH))
        return any(search.found_from(start))
