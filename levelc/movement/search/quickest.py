"""The quickest play that the physics allows, held between a bound and a real route."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

from levelc.algorithms.graphs import NEVER
from levelc.model.level import Route
from levelc.model.terrain import Terrain
from levelc.movement.search.distances import Distances
from levelc.movement.search.guide import from_rest, overlaps
from levelc.movement.search.plays import PlaySearch
from levelc.movement.search.space import Space
from levelc.movement.search.sweep import Effort, TimedSweep
from levelc.movement.uses import Usable

VISITS = 1_500_000  # For each source.
# Each try: how many frames later than the bound the route may be, and how many plays to try.
_TRIES = ((3, 600), (12, 1500), (48, 3000))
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

    def _route(self, source: int, target: int) -> Route | None:
        """It ends on the first frame that touches the target, with the stick at full or at none."""
        sweep = self.sweep(source)
        space, soonest = sweep.space, sweep.soonest(target, NEVER)
        for slack, effort in _TRIES if soonest <= sweep.frames else ():
            deadline = soonest + slack + soonest * slack // 200
            while sweep.frames < deadline and sweep.advance():
                pass
            distances = Distances(sweep, sweep.touching([target]), Effort(4 * VISITS), deadline)
            while distances.advance():
                pass
            play = PlaySearch(space, distances, effort + 2 * soonest).first(
                [from_rest(space, source)],
                lambda play: overlaps(space, play.bodies[0], target),
                soonest,
                deadline,
            )
            if play:
                return play.route(space, target)
        return None
