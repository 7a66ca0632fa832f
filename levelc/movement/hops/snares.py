"""Spots that are no places, but where a runner can stay alive for ever with no way out.

A floor in steam or a gale is no place to wait, and nor is a lift or a crawl space. Yet nothing
there has to kill a player or carry them off, so each needs a way to some place. Being hurt on that
way is allowed.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import numpy as np

from levelc.algorithms.grid import Array, position
from levelc.algorithms.logic import FALSE
from levelc.model.devices import ENEMY, HAZARD
from levelc.model.level import Movement, Tile
from levelc.model.mechanics import PLAIN
from levelc.model.selection import DEADLY, HURTS, SOLID
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import touched_cells
from levelc.movement.dynamic_body import DynamicBody
from levelc.movement.footing import Footing
from levelc.movement.graph import Graph
from levelc.movement.hops.chains import Cell, Chains, ChainSearch, Node
from levelc.movement.hops.pilot import Pilot
from levelc.movement.hops.spots import Spots
from levelc.movement.physics import FPS, GRIP, TILE, Physics
from levelc.movement.scenery import Scenery, Track
from levelc.movement.search.sweep import Effort
from levelc.movement.unsure_cells import with_deadly

_A_STEP, _A_SEARCH = 300, 20_000  # Frames of play.
_OFFSETS = (0, -TILE // 4, TILE // 4, TILE // 2)
_BOUNCES_TRIED = 16  # Times in the period of an enemy.
_STEERING = 10 * FPS
_IDLE = 20 * FPS  # On top of a cycle of the devices nearby.


def snares_in(terrain: Terrain) -> list[int]:
    """In decided terrain that is in one state. A lift goes by its own cell."""
    is_free = Footing(terrain).places != FALSE
    return sorted(
        {cell for each in _once_wasted(terrain) for cell in _at_any_height(each, is_free)}
    )


def _at_any_height(terrain: Terrain, is_free: Array) -> set[int]:
    """A body that can crouch gets into more spots, and may leave either crouched or upright."""
    upright = set(_snares(_enduring(terrain, crouched=False), is_free, False))
    if "crouch" not in terrain.setting.movement.constants:
        return upright
    fits = Footing(_plain(terrain, is_hopeful=True)).has_room
    # A link puts a body down upright.
    low = _enduring(terrain, crouched=True)
    low = low.with_devices(tuple(d for d in low.devices if d.target < 0 or fits.flat[d.target]))
    return {cell for cell in _snares(low, is_free, True) if cell in upright or not fits.flat[cell]}


def _once_wasted(terrain: Terrain) -> list[Terrain]:
    """A way out can count neither on a tile that never comes back, nor on its being gone."""
    lost = terrain.with_mechanics(lambda m: m.is_lost_for_good) != FALSE
    if not lost.any():
        return [terrain]
    gone = Terrain(terrain.setting, np.where(lost, terrain.setting.air, terrain.cells))
    return [
        each.with_devices(terrain.devices)
        for each in (gone, with_deadly(terrain, lost, terrain.cells))
    ]


def _enduring(terrain: Terrain, crouched: bool) -> Terrain:
    """For a body that doesn't mind being hurt."""
    movement = terrain.setting.movement
    constants = {**movement.constants, "endures": 1}
    if crouched:
        constants["height"] = constants.pop("crouch")
    return terrain.under(replace(terrain.setting, movement=Movement(movement.kind, constants)))


def _plain(terrain: Terrain, is_hopeful: bool) -> Terrain:
    """With nothing that moves, hurts or slopes.

    What may kill or vanish is taken to be harmless and firm if it `is_hopeful`, or else deadly.
    """

    def plain(tile: Tile) -> Tile:
        traits, mechanics = tile.traits - {HURTS}, tile.mechanics
        if is_hopeful and mechanics.is_spared:
            traits -= {DEADLY}
        elif not is_hopeful and (mechanics.blinks or mechanics.crumbles):
            traits = frozenset(() if traits.isdisjoint((SOLID, DEADLY)) else (DEADLY,))
        return tile._replace(traits=traits, mechanics=PLAIN)

    fatal = np.zeros(terrain.size, bool)
    for device in () if is_hopeful else terrain.devices:
        if device.role in (HAZARD, ENEMY) and not device.hurts:
            fatal.flat[touched_cells(device, terrain.size, terrain.setting.wrap)] = True
    marked = with_deadly(terrain, fatal & (terrain.having(SOLID) == FALSE), terrain.cells)
    setting = replace(marked.setting, tiles=tuple(map(plain, marked.setting.tiles)))
    return Terrain(setting, marked.cells)


def _snares(terrain: Terrain, is_free: Array, crouched: bool) -> list[int]:
    is_hurt = terrain.having(HURTS).any() or any(device.hurts for device in terrain.devices)
    lasting = (Footing(_plain(terrain, is_hopeful=False)).places != FALSE) & ~is_free
    if lasting.any() and (is_hurt or crouched):
        is_free = Graph(terrain, played=()).leading_to(is_free)
    cells = np.flatnonzero(lasting & ~is_free).tolist()
    if not terrain.is_dynamic:
        return list(cells)
    # Where there would be a way but for what may kill, a player who tries it gets out or dies.
    hopeful = _plain(terrain, is_hopeful=True)
    risky = (Footing(hopeful).places != FALSE) & ~is_free & ~lasting
    risky &= ~Graph(hopeful).leading_to(is_free) if risky.any() else risky
    escapes = _Escapes(terrain, is_free)
    found = escapes.lacking(cells) + escapes.lacking_among_risks(np.flatnonzero(risky).tolist())
    return found + escapes.lacking_on_devices()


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
        return list(left.values())

    def lacking_among_risks(self, cells: list[int]) -> list[int]:
        """A body may be safe between two hazards, or across two tiles that take turns."""
        found, failed = [], dict[Cell, bool]()
        for cell in cells:
            at = position(cell, self._size)[:2]
            bodies = (self._pilot.shifted(self._pilot.resting(*at), 0, by) for by in _OFFSETS)
            starts = (Node(at, body, None, None) for body in bodies if self._pilot.has_room(body))
            found += [cell] * (not all(self._gets_out(start, failed) for start in starts))
        return found

    def lacking_on_devices(self) -> list[int]:
        """On a lift, or bouncing on enemies with no room to step away from them."""
        tracks = (track for track in self._pilot.scenery.tracks if track.is_stood_on)
        return [track.device.cell for track in tracks if not self._gets_off(track)]

    def _gets_off(self, track: Track) -> bool:
        pilot, (left, right), row = self._pilot, track.columns, track.rows[1]
        if track.device.role == ENEMY:
            if not (body := next(pilot.on_top_of(track), None)):
                return True
            is_shut_in = all(pilot.scenery.wall(x, row) for x in (left - 1, right + 1))
            steps_off = not is_shut_in and any(self._steers_off(body, side) for side in (-1, 1))
            return steps_off or self._bounces_off(Node(track, body, None, None))
        # Where it goes through a wall, each part is a spot of its own.
        rows = range(track.rows[0], row + 2)
        is_parted = any(pilot.scenery.wall(x, y) for x in range(left, right + 1) for y in rows)
        reach = track.device.half_width // TILE * is_parted
        bodies = (next(pilot.on_top_of(track, n * TILE), None) for n in range(-reach, reach + 1))
        return all(self._gets_out(Node(track, body, None, None), {}) for body in bodies if body)

    def _steers_off(self, body: DynamicBody, side: int) -> bool:
        """Whether holding one way ends in death, or on some floor inside the level."""
        for _ in range(_STEERING):
            if not (after := self._pilot.stepped(body, side * self._pilot.physics.speed, GRIP)):
                return True
            if not (body := after).aloft:
                return self._pilot.scenery.wrapped(*self._pilot.cell_of(body))[1] < self._size[1]
        return False

    def _bounces_off(self, start: Node) -> bool:
        """By a hop, or else because no body that is left alone goes on bouncing."""
        pilot, track, known = self._pilot, start.spot, dict[Cell, bool]()
        assert isinstance(track, Track)
        after = pilot.stepped(start.body, 0, GRIP)
        if after and self._hops_out(Node(track, after, None, None)):
            return True
        reach, every = track.device.half_width, -(-track.period // _BOUNCES_TRIED)
        return all(
            self._gets_out(Node(track, body, None, None), known)
            for across in (0, -reach, reach)
            for body in islice(pilot.on_top_of(track, across), 0, None, every)
        )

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
        pilot, body, last = self._pilot, start.body, start.body
        for _ in range(self._spots.cycle(*pilot.cell_of(body)) + _IDLE):
            if not (after := pilot.stepped(body, 0, GRIP)):
                return True
            at = pilot.scenery.wrapped(*pilot.cell_of(after))
            if at in self._free and not (after.aloft or after.riding):
                return True
            is_still, body = (after.x, after.y) == (body.x, body.y), after
            last = body if body.met or not body.aloft else last
            if is_still and not (body.gone or self._chains.is_timed(body)):
                break
        if at not in known:
            spot = last.riding or last.met or pilot.cell_of(last)
            known[at] = self._hops_out(Node(spot, last, None, None))
        return known[at]

    def _hops_out(self, start: Node) -> bool:
        search = ChainSearch(self._chains, self._free, lambda *_: True, Effort(_A_SEARCH))
        return any(search.found_from(start))
