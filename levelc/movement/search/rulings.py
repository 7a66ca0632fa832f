"""Whether any inputs at all get a player to some cells."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple
from weakref import WeakSet

import numpy as np

from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, coordinates
from levelc.base import limits
from levelc.model.level import Route
from levelc.model.report import IMPOSSIBLE, TIGHT, UNDECIDED
from levelc.model.terrain import Terrain
from levelc.movement.search.block_flood import flooded_blocks, sprint_times
from levelc.movement.search.distances import Distances
from levelc.movement.search.flood import flooded
from levelc.movement.search.guide import Guide, Play, from_rest, overlaps, stands_in
from levelc.movement.search.novelty import NoveltySearch
from levelc.movement.search.plays import PlaySearch
from levelc.movement.search.progress import UNRESTRICTED, Progress, Restrictions
from levelc.movement.search.rollouts import Rollouts
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, FullSweep
from levelc.movement.uses import Usable

VISITS = 3_000_000  # For each sweep, and each search for a route.
# Bands to a tile, and plays to try. Finer bands are for what coarser ones leave open.
PASSES = ((2, 1000), (8, 3000), (24, 12_000))
_AMONG_MACHINES = 400  # Plays. The sweep knows nothing of their timing, so it is a poor guide.
_BITS_AMONG_MACHINES = 1 << 27  # After a larger sweep, a finer one would run out of memory.
_NODES_KEPT = 40_000  # From earlier questions, when another needs a space of its own.
_FIRST_TRY = 100  # Plays, before the cost of allowing for a detour.
_FRAMES_PER_PLAY, _VISITS_PER_FRAME = 12, 4  # Of rollouts.
_VISITS_PER_NOVELTY, _MOST_CELLS_FOR_NOVELTY = 20, 250  # In more, it would be spread too thin.
# Past these numbers of nodes, the rest of a sweep and its distances cost more than rollouts with no
# guide. So those are tried for any goal that the sweep has come to, for so many frames to a node.
PAUSES, _FRAMES_PER_NODE = (1500, 4000, 10_000, 25_000), 3


class Ruling(NamedTuple):
    """A route is `TIGHT` unless something else shows it to have a margin.

    `cells` are those that it passes through, stands on or leans against.
    """

    verdict: str
    route: Route | None = None
    cells: Sequence[int] = ()


class Rulings:
    """Each question has its own allowance of work, so its answer doesn't depend on the others."""

    def __init__(self, terrain: Terrain, things: Sequence[Usable]) -> None:
        self._terrain, self._things = terrain, things
        self.space, self._sweep = lru_cache(6)(self._new_space), lru_cache(6)(self._new_sweep)
        self._spaces = WeakSet[Space]()
        self._flood = lru_cache(6)(self._new_flood)
        self._sprints = lru_cache(limits.PLAYERS)(self._new_sprints)
        self._rollouts = lru_cache(2)(_unguided_rollouts)
        self._answers = cache(self._in_layer)
        self.visits = 0  # In all, so far.

    def _new_space(self, z: int, bands: int, restrictions: Restrictions) -> Space:
        if sum(len(space.nodes) for space in self._spaces) > _NODES_KEPT:
            for kept in (self.space, self._sweep, self._rollouts):
                kept.cache_clear()
            gc.collect()  # A space is full of cycles.
        self._spaces.add(space := Space(self._terrain, z, bands, False, self._things, restrictions))
        return space

    def _new_flood(self, starts: tuple[int, ...], restrictions: Restrictions) -> Array:
        if self._terrain.setting.movement.among_blocks:
            return flooded_blocks(Progress(self._terrain, self._things, restrictions), starts)
        return flooded(
            self.space(starts[0] % self._terrain.size[2], PASSES[0][0], restrictions), starts
        )

    def _new_sweep(
        self, starts: tuple[int, ...], bands: int, restrictions: Restrictions
    ) -> FullSweep:
        space = self.space(starts[0] % self._terrain.size[2], bands, restrictions)
        pauses = PAUSES if bands == PASSES[0][0] else ()
        sweep = FullSweep(space, starts, effort := Effort(VISITS), pauses)
        self.visits += VISITS - effort.left
        return sweep

    def _new_sprints(self, start: int) -> tuple[Array, Array]:
        touched = self._flood((start,), UNRESTRICTED)
        return touched, sprint_times(self._terrain, touched, start)

    def sprint_times(self, start: int, cells: Sequence[int]) -> Array:
        """No Minecraft player touches each cell sooner."""
        (touched, frames), numbers = self._sprints(start), np.array(cells, np.intp)
        x, _, z = coordinates(numbers, self._terrain.size).T
        return np.where(touched[numbers], frames[x, z], NEVER)

    def bound(self, start: int) -> FullSweep:
        """The roughest of the sweeps by which it rules on a cell. It has the `PAUSES`."""
        return self._sweep((start,), PASSES[0][0], UNRESTRICTED)

    def finished_sweep(self, start: int, bands: int, restrictions: Restrictions) -> FullSweep:
        """Past all its pauses, to its end or that of its effort."""
        sweep = self._sweep((start,), bands, restrictions)
        sweep.size_after(len(PAUSES) if bands == PASSES[0][0] else 0)
        return sweep

    def of(
        self,
        starts: Collection[int],
        cells: Collection[int],
        standing: bool = False,
        restrictions: Restrictions = UNRESTRICTED,
    ) -> Ruling:
        """From rest in any of `starts`, to touch any of `cells`, or to be `standing` in one."""
        if self._terrain.setting.movement.among_blocks:
            may = starts and self._flood(tuple(sorted(starts)), restrictions)[list(cells)].any()
            return Ruling(UNDECIDED if may else IMPOSSIBLE)
        depth, found = self._terrain.size[2], Ruling(IMPOSSIBLE)
        standing = standing and not are_over_slopes(self._terrain, cells)
        for z in sorted({cell % depth for cell in starts} & {cell % depth for cell in cells}):
            first, last = (
                tuple(sorted({c for c in each if c % depth == z})) for each in (starts, cells)
            )
            if (ruling := self._answers(first, last, standing, restrictions)).route:
                return ruling
            found = ruling if ruling.verdict == UNDECIDED else found
        return found

    def needs_late_jump(self, start: int, cell: int, frames: int) -> bool:
        """Whether every way has a jump that comes within so many frames of its last moment."""
        restrictions = Restrictions(early=frames, rests=frozenset([start]))
        for bands, _ in PASSES[:2]:
            sweep = self.finished_sweep(start, bands, restrictions)
            if not (sweep.touches(cell) and sweep.is_complete and sweep.is_banded):
                break
        return sweep.is_complete and not sweep.touches(cell)

    def _in_layer(
        self,
        starts: tuple[int, ...],
        cells: tuple[int, ...],
        standing: bool,
        restrictions: Restrictions,
    ) -> Ruling:
        if not (flood := self._flood(starts, restrictions))[list(cells)].any():
            return Ruling(IMPOSSIBLE)
        if ruling := self._unguided(starts, cells, standing, restrictions):
            return ruling
        is_loose = _has_machines(self._terrain)
        for bands, plays in PASSES:
            sweep = self._sweep(starts, bands, restrictions)
            goal = sweep.standing(cells) if standing else sweep.touching(cells)
            if not goal and sweep.is_complete:
                return Ruling(IMPOSSIBLE)
            if not goal:
                break
            space, effort = sweep.space, Effort(VISITS)
            is_last = not is_worth_refining(sweep)
            firsts = _at_rest(space, starts)
            if bands == PASSES[0][0] and len(sweep.seen) > PAUSES[0]:
                # The rollouts have run their course. Distances need only reach back to them.
                firsts += self._rollouts(space, starts).plays()
            play = _guided(
                space,
                Distances(sweep, goal, effort),
                firsts,
                partial(_arrived, space, cells, standing),
                _AMONG_MACHINES if is_loose else PASSES[-1][1] if is_last else plays,
            )
            self.visits += VISITS - effort.left
            if play:
                return _tight(space, cells, standing, play)
            if is_last:
                break
        if is_loose or flood.sum() > _MOST_CELLS_FOR_NOVELTY:
            return Ruling(UNDECIDED)
        return self._by_novelty(
            self._sweep(starts, PASSES[0][0], restrictions), starts, cells, standing
        )

    def _by_novelty(
        self, sweep: FullSweep, starts: Sequence[int], cells: Sequence[int], standing: bool
    ) -> Ruling:
        sweep.size_after(len(PAUSES))
        goal, effort = sweep.standing(cells) if standing else sweep.touching(cells), Effort(VISITS)
        space, distances = sweep.space, Distances(sweep, goal, effort)
        while sweep.is_complete and distances.advance():
            pass
        self.visits += VISITS - effort.left
        known = distances if sweep.is_complete and not distances.front else None
        # A sense of direction can lead it astray, so it also tries blindly.
        for guide, ends in ((Guide(space, known), cells), (Guide(space), ())):
            search = NoveltySearch(space, guide, ends, partial(_arrived, space, cells, standing))
            play = search.first(_at_rest(space, starts), VISITS // _VISITS_PER_NOVELTY)
            self.visits += search.spent * _VISITS_PER_FRAME
            if play:
                return _tight(space, cells, standing, play)
        return Ruling(UNDECIDED)

    def _unguided(
        self,
        starts: tuple[int, ...],
        cells: tuple[int, ...],
        standing: bool,
        restrictions: Restrictions,
    ) -> Ruling | None:
        """It takes the roughest sweep to its end, unless it finds a route first."""
        sweep = self._sweep(starts, PASSES[0][0], restrictions)
        for stage in range(len(PAUSES) + 1):
            left, size = sweep.effort.left, sweep.size_after(stage)
            self.visits += left - sweep.effort.left
            if size > PAUSES[0] and any(sweep.touches(cell, stage) for cell in cells):
                rollouts = self._rollouts(sweep.space, starts)
                space, spent = sweep.space, rollouts.spent
                arrived = partial(_arrived, space, cells, standing)
                play = rollouts.first(arrived, size * _FRAMES_PER_NODE)
                self.visits += (rollouts.spent - spent) * _VISITS_PER_FRAME
                if play:
                    return _tight(space, cells, standing, play)
        return None


def are_over_slopes(terrain: Terrain, cells: Collection[int]) -> bool:
    """On a slope, a sweep has the body standing in the cell below."""
    if not terrain.has_dynamic_tiles:
        return False
    slopes = terrain.with_mechanics(lambda mechanics: mechanics.slope)
    return bool(slopes.flat[[cell - terrain.size[2] for cell in cells]].any())


def _has_machines(terrain: Terrain) -> bool:
    return bool(terrain.devices or terrain.with_mechanics(lambda m: m.may_vanish).any())


def is_worth_refining(sweep: FullSweep) -> bool:
    """Whether finer bands might show less, and can be afforded."""
    is_vast = len(sweep.seen) * sweep.space.ruler.size > _BITS_AMONG_MACHINES
    return (
        sweep.is_complete
        and sweep.is_banded
        and not (is_vast and _has_machines(sweep.space.terrain))
    )


def _at_rest(space: Space, cells: Sequence[int]) -> list[Play]:
    """In those of some cells where there is room to start."""
    return [from_rest(space, cell) for cell in cells if space.at_rest(cell)[1]]


def _unguided_rollouts(space: Space, starts: tuple[int, ...]) -> Rollouts:
    return Rollouts(space, Guide(space), _at_rest(space, starts))


def _tight(space: Space, cells: Sequence[int], standing: bool, play: Play) -> Ruling:
    end = _arrived(space, cells, standing, play)[0]
    return Ruling(TIGHT, play.route(space, end), play.cells(space))


def _guided(
    space: Space,
    distances: Distances,
    starts: Sequence[Play],
    is_goal: Callable[[Play], object],
    most_plays: int,
) -> Play | None:
    """Straight for the goal, then by rollouts, and then with care from where those got to."""
    if play := PlaySearch(space, distances, _FIRST_TRY).from_nearest(starts, is_goal):
        return play
    if distances.effort.left < 0:
        return None
    rollouts = Rollouts(space, Guide(space, distances), starts)
    for plays in (most_plays // 4, most_plays):
        spent = rollouts.spent
        play = rollouts.first(is_goal, plays * _FRAMES_PER_PLAY)
        distances.effort.left -= (rollouts.spent - spent) * _VISITS_PER_FRAME
        if play := play or PlaySearch(space, distances, plays).first(rollouts.plays(), is_goal):
            return play
    return None


def _arrived(space: Space, cells: Sequence[int], standing: bool, play: Play) -> list[int]:
    return [
        cell for cell in cells if (stands_in if standing else overlaps)(space, play.bodies[0], cell)
    ]
