"""Who gets where first, under the quickest play that the physics allows.

A runner's quickest time is known to lie between two numbers: the `soonest` that any inputs could
give, and the `quickest` route found. So is a Minecraft player's, whose only known routes are walks.
On a grid, the graph of moves is all that there is.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import Array, position
from levelc.model.level import Route
from levelc.model.selection import SPAWN, SPAWNS, Selection
from levelc.movement.search.sweep import TimedSweep
from levelc.movement.travel import NO_CELL
from levelc.query.symmetry import symmetries
from levelc.query.world import World

_CLEAR_LEAD = 2  # Frames.
_STRIDE = 8  # Frames by which the sweeps of a race go on together.


class Arrival(NamedTuple):
    soonest: int
    quickest: int


Arrivals: TypeAlias = dict[tuple[int, int], Arrival]  # By source and target.


def ties_until(given: Mapping[str, object]) -> Callable[[int], int]:
    """The latest time that ties with another, under a requirement's `within` and `frames`."""
    within, frames = (
        n if isinstance(n := given.get(key), int) else 0 for key in ("within", "frames")
    )
    return lambda time: min(NEVER, time + max(frames, time * within // ONE))


def is_race(world: World) -> bool:
    """A runner with rivals is timed by the quickest play. One with none, by careful play."""
    return any(world.teams) and world.setting.movement.side_view


class Races:
    """Sources that a symmetry of the tiles and devices takes to each other share one search."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._teams = dict(zip(world.cells(SPAWNS), world.teams, strict=True))
        landings = zip(self._teams, world.grounded(list(self._teams)), strict=True)
        # A spawn is reached where its player lands or, if that is no place, in its own cell.
        self._landings = {spawn: at for spawn, at in landings if at != NO_CELL}
        self._is_runner = world.setting.movement.side_view
        self._to_first: dict[int, Array] = {}

    @cached_property
    def _symmetries(self) -> list[Array]:
        world = self._world
        is_plain = world.geometry.is_flat and not world.setting.states
        return symmetries(world, ()) if is_plain else [np.arange(world.terrain.cells.size)]

    def _symmetry(self, source: int) -> Array:
        """That which takes a source to the first of those that are like it."""
        if source not in self._to_first:
            self._to_first[source] = min(self._symmetries, key=lambda cells: int(cells[source]))
        return self._to_first[source]

    def _sweep(self, source: int) -> TimedSweep:
        return self._world.quickest.sweep(int(self._symmetry(source)[source]))

    def _found(self, source: int, target: int, enough: int = 0) -> Route | None:
        """Between their images."""
        if not self._is_runner:
            return None
        landing = self._landings.get(target, target)
        return self._world.quickest.route(
            *self._symmetry(source)[[source, landing]].tolist(), enough
        )

    def _bounds(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """Every `soonest` time, for a body other than the runner."""
        if self._world.setting.movement.is_on_grid:
            return self._world.times(sources, targets)
        landed = [self._landings.get(target, target) for target in targets]
        sprints = [self._world.rulings.sprint_times(source, landed) for source in sources]
        return np.array(sprints, np.int64).reshape(len(sources), len(targets))

    def soonest(self, source: int, targets: Sequence[int], up_to: int) -> list[int]:
        """No inputs touch each target sooner. NEVER where none do by frame `up_to`."""
        if not self._is_runner:
            times = self._bounds([source], targets)[0]
            return [time if time <= up_to else NEVER for time in times.tolist()]
        sweep, landed = self._sweep(source), [self._landings.get(t, t) for t in targets]
        return [sweep.soonest(image, up_to) for image in self._symmetry(source)[landed].tolist()]

    def soonest_touch(self, source: int, targets: Sequence[int], up_to: int) -> list[int]:
        """The same, but a spawn in mid-air counts in its own cell as well as where it lands."""
        times = self.soonest(source, targets, up_to)
        if not self._is_runner:
            return times
        sweep, images = self._sweep(source), self._symmetry(source)[list(targets)].tolist()
        return [min(t, sweep.soonest(cell, up_to)) for t, cell in zip(times, images, strict=True)]

    def _careful(self, source: int, target: int) -> int:
        known = self._world.ways.careful
        key = self._world.quickest, source, self._landings.get(target, target)
        if key not in known:
            known[key] = self._most_careful(source, target)[0]
        return known[key]

    def _most_careful(self, source: int, target: int) -> tuple[int, Array | None]:
        """The time, and any symmetry that it is found under.

        Moves among machines are found by trial, so one side may have some that its twin lacks.
        """
        world, landing = self._world, self._landings.get(target, target)
        best: tuple[int, Array | None] = int(world.times([source], [target])[0, 0]), None
        if self._is_runner and world.terrain.is_dynamic:
            for cells in self._symmetries[1:]:
                start, end = cells[[source, landing]].tolist()
                if (time := int(world.travel.first_touches([start], [end])[0, 0])) < best[0]:
                    best = time, cells
        return best

    def quickest(self, source: int, target: int, enough: int = 0) -> int:
        """Of the best route found, which at worst is that of careful play."""
        careful, route = self._careful(source, target), self._found(source, target, enough)
        if not route and self._is_runner and self._world.terrain.is_dynamic:
            route = self._careful_route(source, target)[0]  # It needn't allow for the longest wait.
        return min(careful, route.frames) if route else careful

    def _careful_route(self, source: int, target: int) -> tuple[Route | None, Array | None]:
        """With any symmetry that it is found under."""
        ends = [source, self._landings.get(target, target)]
        cells = self._most_careful(source, target)[1]
        return self._world.travel.route(*(ends if cells is None else cells[ends].tolist())), cells

    def route(self, source: int, target: int) -> Route | None:
        world, landing = self._world, self._landings.get(target, target)
        cells: Array | None = self._symmetry(source) if self._is_runner else None
        if not (route := self._found(source, target)):
            route, cells = self._careful_route(source, target)
        if route is None or cells is None:
            return route
        width, height, depth = world.size
        is_mirrored = (
            width > 2 and (cells[height * depth] - cells[0]) // (height * depth) % width != 1
        )
        inputs = tuple(
            (n, -stick if is_mirrored else stick, keys) for n, stick, keys in route.inputs
        )
        start, end = position(source, world.size), position(landing, world.size)
        return route._replace(start=start, end=end, inputs=inputs)

    def rivals(self, source: int, targets: Iterable[int]) -> list[int]:
        """The targets that are worth a race: all but the source's own side."""
        team = self._teams.get(source)
        return [t for t in targets if t != source and (team is None or self._teams.get(t) != team)]

    def _first(self, sources: Sequence[int], targets: Sequence[int]) -> int:
        """The soonest that any source gets to any target."""
        if not self._is_runner:
            return int(self._bounds(sources, targets).min(initial=NEVER))
        sweeps = list(map(self._sweep, sources))
        up_to = min(sweep.frames for sweep in sweeps)
        while targets:
            best = min(min(self.soonest(source, targets, up_to)) for source in sources)
            if best < NEVER or all(s.is_complete and s.frames <= up_to for s in sweeps):
                return best
            up_to += _STRIDE
        return NEVER

    def estimates(
        self, sources: Sequence[int], targets: Sequence[int], tie: Callable[[int], int]
    ) -> Array:
        """The `soonest` times that could decide a race to any of the targets, and else NEVER."""
        if not self._is_runner:
            return self._world.times(sources, targets)
        longest = [self._first([source], self.rivals(source, targets)) for source in sources]
        up_to = max((time for time in longest if time < NEVER), default=0)
        firsts = map(min, zip(*(self.soonest(s, targets, up_to) for s in sources), strict=True))
        for target in [t for t, first in zip(targets, firsts, strict=True) if first >= NEVER]:
            if (first := self._first(sources, [target])) < NEVER:
                up_to = max(up_to, first)
        times = [self.soonest(source, targets, tie(up_to)) for source in sources]
        return np.array(times, np.int64).reshape(len(sources), len(targets))

    def nearest(self, source: int, targets: Sequence[int]) -> Arrivals:
        """At each target that may be the nearest."""
        if source in targets:
            return {(source, source): Arrival(0, 0)}
        if (first := self._first([source], targets)) >= NEVER:
            return {}
        found: Arrivals = {}
        leader = targets[int(np.argmin(self.soonest(source, targets, first)))]
        best = self.quickest(source, leader)
        for soonest, target in sorted(
            zip(self.soonest(source, targets, best), targets, strict=True)
        ):
            if soonest < best or target == leader:
                found[source, target] = Arrival(soonest, self.quickest(source, target))
                best = min(best, found[source, target].quickest)
        return found

    def route_to_nearest(self, source: int, targets: Sequence[int]) -> Route | None:
        found = self.nearest(source, targets)
        return self.route(*min(found, key=lambda pair: found[pair].quickest)) if found else None

    def table(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """Every `quickest` time. Each costs a search, so this is for a few."""
        times = [[self.quickest(source, target) for target in targets] for source in sources]
        return np.array(times, np.int64).reshape(len(sources), len(targets))

    def first_to(self, sources: Sequence[int], target: int, tie: Callable[[int], int]) -> Arrivals:
        """Of each source that may be first, or tie. A sure winner's time may be a slower one."""
        if (first := self._first(sources, [target])) >= NEVER:
            return {}

        def within(up_to: int) -> list[tuple[int, int]]:
            times = [(self.soonest(source, [target], up_to)[0], source) for source in sources]
            return sorted(pair for pair in times if pair[0] < NEVER)

        leader = within(first)[0][1]
        careful = self._careful(leader, target)
        close = within(tie(careful)) if careful < NEVER else []
        chasers = [time for time, source in close if self.rivals(leader, [source])]
        if careful < NEVER and not chasers:
            return {(leader, target): Arrival(first, careful)}
        enough = bisect_left(range(careful + 1), chasers[0], key=tie) - 1 if chasers else 0
        if (
            enough - first > _CLEAR_LEAD
            and (time := self.quickest(leader, target, enough)) <= enough
        ):
            return {(leader, target): Arrival(first, time)}
        return {
            (source, target): Arrival(soonest, self.quickest(source, target))
            for soonest, source in within(tie(self.quickest(leader, target)))
        }

    def deciding(
        self, sources: Sequence[int], cells: Selection, tie: Callable[[int], int], prize: str = ""
    ) -> Arrivals:
        """All that decides each source's nearest of each kind, and who is first to each item.

        If a kind is named as the `prize`, it doesn't matter who is first to others.
        """
        found: Arrivals = {}
        groups: dict[str, list[int]] = {}
        for kind, members in self._world.by_kind(cells).items():
            is_spawn = kind != "cells" and self._world.setting.is_a(kind, SPAWN)
            groups.setdefault(SPAWN if is_spawn else kind, []).extend(cell for cell, _ in members)
        for kind, targets in groups.items() if sources else ():
            is_item = kind not in ("cells", SPAWN)
            is_prize = is_item and (not prize or self._world.setting.is_a(kind, prize))
            for target in targets if is_prize else ():
                found |= self.first_to(sources, target, tie)
            for source in sources:
                found |= self.nearest(
                    source, self.rivals(source, targets) if kind == SPAWN else targets
                )
        return found
