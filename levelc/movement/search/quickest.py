"""The quickest play that the physics allows, held between a bound and a real route."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

from levelc.algorithms.graphs import NEVER
from levelc.model.level import Route
from levelc.model.terrain import Terrain
from levelc.movement.search.beam import beam_search
from levelc.movement.search.distances import Distances
from levelc.movement.search.guide import Play, from_rest, overlaps
from levelc.movement.search.plays import PlaySearch
from levelc.movement.search.rollouts import Rollouts
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, TimedSweep
from levelc.movement.uses import Usable

VISITS = 1_500_000  # For each source.
# Each try: how many frames later than the bound the route may be, how many plays to try best first,
# and the widths of beams for when that finds nothing within `_CLOSE` frames or 2% of it.
_TRIES = ((3, 300, 16, 64), (12, 1000, 32), (60, 2000, 64))
_CLOSE = 2
_VISITS_PER_PLAY = 75
_LAST_TRY = 20_000  # Frames of rollouts.
_SWEEPS_KEPT = 24


class QuickestPlay:
    """Results don't depend on what was asked before."""

    def __init__(self, terrain: Terrain, things: Sequence[Usable]) -> None:
        movement = terrain.setting.movement
        every = (movement.constants, *(constants for _, constants in movement.when))
        # Arcs that can start anywhere in the air make many more nodes than ladders do.
        is_agile = any(c.get(key) for c in every for key in ("air_jumps", "wall_jump", "dash"))
        self._space = cache(lambda z: Space(terrain, z, 4 if is_agile else 12, True, things))
        self._depth = terrain.size[2]
        self.sweep, self.route = lru_cache(_SWEEPS_KEPT)(self._sweep), cache(self._route)

    def _sweep(self, source: int) -> TimedSweep:
        return TimedSweep(self._space(source % self._depth), source, Effort(VISITS))

    def _route(self, source: int, target: int, enough: int = 0) -> Route | None:
        """It ends on the first frame that touches the target, with the stick at full or at none.

        One that takes no more frames than `enough` isn't improved on.
        """
        sweep = self.sweep(source)
        space, soonest = sweep.space, sweep.soonest(target, NEVER)
        if soonest > sweep.frames:
            return None
        start = from_rest(space, source)

        def is_goal(play: Play) -> bool:
            return play.frames >= soonest and overlaps(space, play.bodies[0], target)

        most = VISITS // _VISITS_PER_PLAY
        # Where the bound takes no account of timing, no route may come near it.
        is_loose = any(device.period > 1 for device in space.terrain.devices)
        tries = _TRIES[enough - soonest >= _TRIES[1][0] :]
        for slack, plays, *widths in tries[:1] if is_loose else tries:
            deadline = soonest + slack + soonest * slack // 200
            distances = _distances(sweep, target, deadline)
            search = PlaySearch(space, distances, min(most, plays + 2 * soonest))
            best = search.first([start], is_goal, soonest, deadline)
            guide = search.guide
            for wide in widths:
                if best and best.frames <= max(enough, soonest + _CLOSE, soonest * 51 // 50):
                    break
                deadline = best.frames - 1 if best else deadline
                wide = min(wide, most // max(1, deadline))  # A long route gets a narrower beam.
                best = beam_search(space, guide, start, is_goal, wide, deadline) or best
                if not best:
                    break
            if best:
                break
        else:
            best = Rollouts(space, guide, [start], eases=False).first(is_goal, min(most, _LAST_TRY))
        return best.route(space, target) if best else None


def _distances(sweep: TimedSweep, target: int, deadline: int) -> Distances:
    while sweep.frames < deadline and sweep.advance():
        pass
    distances = Distances(sweep, sweep.touching([target]), Effort(4 * VISITS), deadline)
    while distances.advance():
        pass
    return distances
