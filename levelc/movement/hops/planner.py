"""Choosing which moves to look for in a dynamic level, and keeping those that are found.

It looks only for what the moves so far lack: a way from a place to another nearby that it doesn't
yet lead to, or to an entity. So it joins up a level, but needn't find the quickest ways.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import accumulate, islice, product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import neighbour, pieces
from levelc.algorithms.graphs import flood, reachable_from
from levelc.algorithms.grid import Array, Wrap, position
from levelc.algorithms.logic import FALSE, TRUE
from levelc.model.devices import PLATE, REFILL
from levelc.model.level import Movement
from levelc.model.selection import MOVEMENT_TRAITS
from levelc.model.terrain import Terrain
from levelc.movement.device_zones import touched_cells
from levelc.movement.dynamic_body import FOREVER, DynamicBody
from levelc.movement.falls import flights_of, widest_gap
from levelc.movement.graph import Graph
from levelc.movement.hops.chains import Cell, Chains, ChainSearch, Node
from levelc.movement.hops.cues import cue_of
from levelc.movement.hops.pilot import Pilot
from levelc.movement.hops.spots import Spots
from levelc.movement.hops.unrest import Unrest
from levelc.movement.hops.windows import ChainWindows
from levelc.movement.move import Cue, InputScript, LocalMove, Move, Trail
from levelc.movement.physics import FPS, GRIP, TILE, Physics
from levelc.movement.scenery import Scenery
from levelc.movement.search.sweep import Effort
from levelc.movement.unsure_cells import swept_cells, with_deadly

# Frames of play, for one search that leads on from a spawn, for any other, and for one level.
_TO_GET_ON, _OTHERWISE, _IN_ALL = 60_000, 8000, 1_200_000
_TO_EASE, _MOST_WAYS = 30_000, 16  # Frames and chains, in a search for a more forgiving move.
_USUAL_SPEED = 8 * TILE // FPS
_KEPT = 6


class Played(NamedTuple):
    """A move, with the tiles that never come back which it removes, and those that it needs."""

    move: LocalMove
    spends: frozenset[int] = frozenset()
    needs: frozenset[int] = frozenset()

    def clashes(self, other: Played) -> bool:
        """A shortest route leaves no place twice, so two moves from one place never meet."""
        is_spoilt = self.spends & other.needs or other.spends & self.needs
        return bool(is_spoilt) and self.move.source != other.move.source


class Way(NamedTuple):
    """`window` measures its tightest input, and stops early if that is under some number."""

    move: Move
    window: Callable[[int], int]


def _sure_part(terrain: Terrain, constants: Mapping[str, int]) -> Terrain:
    """With all that depends on the state, or on an open choice, made deadly."""
    setting = terrain.setting
    unsure = terrain.changes
    tiles = terrain.cells
    if terrain.overlays:
        tiles = terrain.decided(terrain.logic.outcome(frozenset()))
        unsure |= terrain.with_mechanics(lambda mechanics: mechanics.is_dynamic) > TRUE
        unsure |= np.any([terrain.having(trait) > TRUE for trait in MOVEMENT_TRAITS], axis=0)
    unsure.flat[[device.cell for device in terrain.devices if device.role == PLATE]] = True
    sure = with_deadly(terrain, unsure, tiles)
    movement = Movement(setting.movement.kind, constants)
    plain = replace(sure.setting, movement=movement, states=(), learnt=())
    devices = tuple(device for device in terrain.devices if device.role != PLATE)
    return Terrain(plain, sure.cells).with_devices(devices, (), terrain.starts)


def _widened(cells: Array, across: int, up: int, wrap: Wrap) -> Array:
    cells = np.any([neighbour(cells, (dx, 0, 0), wrap) for dx in range(-across, across + 1)], 0)
    return np.asarray(np.any([neighbour(cells, (0, dy, 0), wrap) for dy in range(-up, up + 1)], 0))


class Planner:
    """`may_spend` is whether a move may remove a tile that never comes back."""

    def __init__(self, terrain: Terrain, may_spend: bool) -> None:
        self._size, self._cell, self._may_spend = terrain.size, terrain.cell, may_spend
        self._graph = graph = Graph(terrain, played=())
        physics = Physics(**terrain.setting.movement.constants)
        self._pilot = pilot = Pilot(Scenery(terrain, 0), physics)
        self._spots = spots = Spots(terrain, pilot)
        self._cells: list[Cell] = [position(c, terrain.size)[:2] for c in graph.cells.tolist()]
        self._numbers = {cell: number for number, cell in enumerate(self._cells)}
        self._chains = Chains(pilot, spots, self._numbers)
        self._exits: list[set[int]] = [set() for _ in self._cells]
        pairs = np.unique(graph.source.astype(np.int64) * len(self._cells) + graph.target)
        for source, target in np.column_stack(np.divmod(pairs, len(self._cells) or 1)).tolist():
            self._exits[source].add(target)
        active = swept_cells(terrain)
        active |= terrain.with_mechanics(lambda m: m.upsets_moves or m.may_vanish) != FALSE
        for refill in (device for device in terrain.devices if device.role == REFILL):
            active.flat[touched_cells(refill, terrain.size, terrain.setting.wrap)] = True
        self._active, self._sites = active, list(self._sites_in(active))
        self._firsts = [p for cell in terrain.starts for p, _, _ in graph.landings(cell)]
        self.found: list[Played] = []
        self._slowness = max(1, _USUAL_SPEED // physics.speed)  # A slow runner's hops take longer.
        self._effort, self.to_prize = Effort(_IN_ALL * self._slowness), cache(self._to_prize)
        self._join_neighbours()
        self._explore()

    def _sites_in(self, active: Array) -> Iterator[tuple[Array, list[int]]]:
        """For each group of active cells, a mask of those within a hop, and the places there."""
        wrap, spots = self._graph.terrain.setting.wrap, self._spots
        for piece in pieces(_widened(active, spots.columns // 2, spots.rows // 2 + 1, wrap), wrap):
            site = np.zeros(active.shape, bool)
            site.flat[piece] = True
            site = _widened(site & active, spots.columns - 1, spots.rows + 1, wrap)
            # A hop may come down much further than it goes up.
            site = np.any([neighbour(site, (0, dy, 0), wrap) for dy in range(spots.depth)], 0)
            yield site, np.flatnonzero(site.flat[self._graph.cells]).tolist()

    def _reached(self, starts: Sequence[int]) -> set[int]:
        return reachable_from(starts, self._exits.__getitem__)

    def _join_neighbours(self) -> None:
        """Each cell of a slope or a belt is a place that no listed move leaves."""
        wrapped = self._pilot.scenery.wrapped
        for place in np.flatnonzero(self._graph.settled != TRUE).tolist():
            x, y = self._cells[place]
            for dx, dy in product((-1, 1), (0, -1, 1)):
                if (other := self._numbers.get(wrapped(x + dx, y + dy))) is not None:
                    for start, end, way in ((place, other, 1), (other, place, -1)):
                        from_x, from_y = at = self._cells[start]
                        if end not in self._exits[start]:
                            to = from_x + way * dx, from_y + way * dy
                            self._keep(self._chains.step(at, to, self._effort))

    def _is_new(self, start: Cell, end: Cell) -> bool:
        """Whether anything between two places might make a difference to a hop."""
        (left, right), (low, high) = (sorted(pair) for pair in zip(start, end, strict=True))
        near = self._active[left : right + 1, max(0, low - 1) : high + self._spots.rows + 1]
        return bool(near.any()) or right - left > self._spots.columns

    def _lead_on(self, starts: set[int], near: list[int], reached: set[int], frames: int) -> bool:
        firsts = [self._cells[place] for place in near if place in starts]
        ends = {self._cells[place]: None for place in near if place not in reached}
        effort = Effort(allowed := min(frames * self._slowness, self._effort.left))
        chains = (
            ChainSearch(self._chains, ends, self._is_new, effort).found(firsts)
            if firsts and ends
            else ()
        )
        is_found = any(map(self._keep, chains))
        self._effort.left -= allowed - effort.left
        return is_found

    def _explore(self) -> None:
        """First from the spawns, and then from every other group of places."""
        failed = set[object]()

        def lead_on(starts: set[int], reached: set[int], site: int, frames: int) -> bool:
            near = self._sites[site][1]
            task = site, *(frozenset(each.intersection(near)) for each in (starts, reached))
            if task not in failed and not self._lead_on(starts, near, reached, frames):
                failed.add(task)
            return task not in failed

        sites = range(len(self._sites))
        for first in self._firsts:
            while any(
                lead_on(r, r, n, _TO_GET_ON) for r in [self._reached([first])] for n in sites
            ):
                pass
        done = set[int]()
        for place in sorted({place for _, near in self._sites for place in near}):
            while place not in done:
                reached = self._reached([place])
                entries: list[set[int]] = [set() for _ in self._cells]
                for source in reached:
                    for target in self._exits[source]:
                        entries[target].add(source)
                group = set(flood(place, entries.__getitem__))
                # A group with no way on at all may be a trap, or where a player must get on.
                frames = _TO_GET_ON // 2 if group == reached else _OTHERWISE
                if not any(lead_on(group, reached, site, frames) for site in sites):
                    done |= group

    def _to_prize(self, cell: int) -> Played | None:
        graph, prize = self._graph, position(cell, self._size)[:2]
        near = [place for site, places in self._sites if site.flat[cell] for place in places]
        if not near or graph.place_at[cell] >= 0:
            return None
        reached = self._reached(self._firsts or near)
        sources = graph.source[graph.touching(cell)[0]].tolist()
        sources += [graph.place_at[p.move.source] for p in self.found if cell in p.move.touches]
        if not reached.isdisjoint(sources):
            return None
        starts = [self._cells[place] for place in dict.fromkeys(near) if place in reached]
        search = ChainSearch(
            self._chains, self._numbers, self._is_new, Effort(_TO_GET_ON * self._slowness), prize
        )
        return next(filter(None, map(self._played, search.found(starts))), None)

    def _keep(self, node: Node | None) -> bool:
        if played := node and self._played(node):
            source, target = self._graph.place_at[[played.move.source, played.move.target]].tolist()
            self._exits[source].add(target)
            self.found.append(played)
        return bool(played)

    def _played(self, node: Node) -> Played | None:
        hops, pilot = node.hops(), self._pilot
        path = [hops[0].bodies[0], *(body for hop in hops for body in hop.bodies[1:])]
        inputs, last = [each for hop in hops for each in hop.inputs], node.body
        # It ends by waiting for what it removed to come back, so the next move can rely on that.
        back = max((until for _, _, until in last.gone if until < FOREVER // 2), default=0)
        rest, cue = max(int(last.crouched), back - last.clock), cue_of(pilot.scenery, path)
        inputs += [(last.vx, GRIP)] * rest
        if (
            not cue
            or (cue.longest_wait and pilot.bounces(path[0]))
            or (rest and pilot.bounces(last))
        ):
            return None
        touches = {
            self._cell(*at): frame
            for frame, body in reversed(list(enumerate(path)))
            for at in pilot.touched(body)
        }
        touches.pop(-1, None)
        source, target = (self._cell(*pilot.cell_of(body)) for body in (path[0], last))
        script = _move_of(path, inputs, widest_gap(path, pilot.scenery))
        move = LocalMove(
            source, target, script, touches, cue, cache(partial(self._window, node, cue))
        )
        around = {at for body in path for at in body.surrounding()}
        mechanics = pilot.scenery.mechanics
        played = Played(
            move,
            frozenset(self._cell(*at) for at, _, _ in last.gone if mechanics(*at).is_lost_for_good),
            frozenset(self._cell(*at) for at in around if mechanics(*at).is_lost_for_good),
        )
        is_barred = (played.spends and not self._may_spend) or any(map(played.clashes, self.found))
        return None if is_barred else played

    @cached_property
    def _unrest(self) -> Unrest:
        return Unrest(self._graph.terrain)

    def _window(self, node: Node, cue: Cue, via: int | None, least: int = 1) -> int:
        prize = None if via is None else position(via, self._size)[:2]
        windows = ChainWindows(self._pilot, node.hops(), self._spots, self._unrest, prize)
        return windows.tightest(least, cue.longest_wait > 0)

    def other_ways(self, source: int, target: int, via: int | None) -> Iterator[Way]:
        """Between two places that a move already joins, though perhaps not in the easiest way."""
        start, end = (position(cell, self._size)[:2] for cell in (source, target))
        if not (start in self._numbers and end in self._numbers and self._is_new(start, end)):
            return
        prize = None if via is None else position(via, self._size)[:2]
        effort = Effort(_TO_EASE * self._slowness)
        search = ChainSearch(self._chains, [end], lambda *_: True, effort, prize, is_varied=True)
        for node in islice(search.found([start]), _MOST_WAYS):
            if (played := self._played(node)) and not played.needs:
                yield Way(played.move.move, partial(self._window, node, played.move.cue, via))


def _move_of(path: Sequence[DynamicBody], inputs: Sequence[tuple[int, str]], gap: int) -> Move:
    """Its trail is only the top of its longest fall, as `touches` has the rest."""
    heights = [[body.y for body in flight] for flight in flights_of(path)]
    falls = (top - y for ys in heights for top, y in zip(accumulate(ys, max), ys, strict=True))
    keys = tuple((held, frame, frame + 1) for frame, (_, held) in enumerate(inputs) if held)
    script = InputScript(tuple(stick for stick, _ in inputs), keys)
    dx = path[-1].x // TILE - path[0].x // TILE
    return Move(dx, 0, len(inputs), gap, (), script, Trail((), [max(falls, default=0)]))


_planners: dict[object, Planner] = {}


def planner_for(terrain: Terrain, constants: Mapping[str, int]) -> Planner | None:
    """Its moves hold in every state with those constants, and however open choices turn out."""
    terrain = terrain.whole
    sure, may_spend = _sure_part(terrain, constants), not terrain.setting.states
    if not sure.is_dynamic:
        return None
    key = sure.movement_digest, sure.size, sure.setting.wrap, *constants.items(), may_spend
    if key not in _planners:
        if len(_planners) >= _KEPT:
            del _planners[next(iter(_planners))]
        _planners[key] = Planner(sure, may_spend)
    return _planners[key]


def played_moves(terrain: Terrain, constants: Mapping[str, int]) -> list[Played]:
    if not (planner := planner_for(terrain, constants)):
        return []
    found = list(planner.found)
    for played in filter(None, map(planner.to_prize, terrain.whole.prizes)):
        found += [played] * (not any(map(played.clashes, found)))
    return found
