"""The easiest route on frozen tiles: the one whose tightest input window is widest.

Timing a crossing is slow. So a route is picked as if every crossing were as easy as it may yet
prove, only its own crossings are timed, and if one falls short another route is picked.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.graphs import Dijkstra
from levelc.algorithms.grid import beside
from levelc.base.errors import InputError
from levelc.model.gated_terrain import GatedTerrain, Inventory
from levelc.model.selection import MOVEMENT_TRAITS
from levelc.movement.crossings import MECHANICS, Crossing, Zones
from levelc.movement.graph import Graph
from levelc.movement.timing import WIDEST
from levelc.movement.unsure_cells import with_deadly
from levelc.movement.uses import Usable, drops_back

Node: TypeAlias = tuple[int, Inventory]  # A zone, and what the player has there.
_END: Node = (-1, Inventory(0, 0))


class Step(NamedTuple):
    """A crossing, or the use of the thing in a cell, or both."""

    crossing: Crossing | None = None
    used: int | None = None


class EasiestRoute(NamedTuple):
    window: int
    steps: tuple[Step, ...]

    @property
    def tightest(self) -> int | None:
        """The cell from which its first move with no wider window starts."""
        crossings = (step.crossing for step in self.steps if step.crossing)
        wider = min(self.window + 1, WIDEST)
        return next((c.takeoff for c in crossings if not c.allows(wider)), None)

    @property
    def mechanics(self) -> tuple[str, ...]:
        used = [step.crossing.mechanics for step in self.steps if step.crossing]
        return tuple(name for bit, name in enumerate(MECHANICS) if any(m >> bit & 1 for m in used))


def _in_both(before: Zones, after: Zones) -> Zones | None:
    """For a flight during which the state changes. It must keep clear of all that changes too.

    None if the body then flies otherwise.
    """
    old, new = before.graph.terrain, after.graph.terrain
    if not old.setting.movement.constants.items() <= new.setting.movement.constants.items():
        return None
    differs = np.any([old.having(trait) != new.having(trait) for trait in MOVEMENT_TRAITS], axis=0)
    both = with_deadly(old, differs, old.cells).with_devices(old.devices, old.prizes, old.starts)
    both.source = old.source
    return Zones(both, Graph(both))


class Difficulty:
    """`graph` is that of the start of play."""

    def __init__(self, terrain: GatedTerrain, graph: Graph, things: Sequence[Usable]) -> None:
        if not terrain.setting.movement.side_view or terrain.size[2] > 1:
            raise InputError("only a `runner` in a flat level has inputs to time")
        self._terrain, self._graph, self._things = terrain, graph, things
        self._views: dict[object, Zones] = {}
        self._zones, self._steps = cache(self._zones_for), cache(self._steps_from)
        self._routes, self._both = cache(self._widest), cache(_in_both)

    def _zones_for(self, held: Inventory) -> Zones:
        """Many inventories leave the level the same, and share what was timed in it."""
        plain, values = self._terrain.plain, self._terrain.values[held.values]
        setting = plain.setting
        opened = [c for t in self._things if t.is_door and held.used & t.bit for c in t.cells]
        if (key := plain.state_key(values, opened)) not in self._views:
            now = plain.in_state(values, opened) if setting.states else plain
            self._views[key] = Zones(now, Graph(now) if setting.states else self._graph)
        return self._views[key]

    def _steps_from(self, node: Node) -> list[tuple[Node, Step]]:
        zone, held = node
        zones, size, wrap = self._zones(held), self._terrain.size, self._terrain.setting.wrap
        found = [((crossing.target, held), Step(crossing)) for crossing in zones.exits(zone)]
        for thing in self._things:
            if (after := thing.after(self._terrain, held)) is None:
                continue
            for cell in thing.cells:
                spots = [near for near, _ in beside(cell, size, wrap)] if thing.is_door else [cell]
                ends = [(spot, Step(None, cell)) for spot in spots if zones.zone_of(spot) == zone]
                later = self._zones(after) if ends or not thing.is_door else zones
                if not thing.is_door and zones.zone_of(cell) < 0:
                    ends += self._in_passing(zones, later, zone, cell)
                for end, step in ends:  # The floor may have gone.
                    landings = islice(later.graph.landings(end), 1)
                    found += [((int(later.of[place]), after), step) for place, _, _ in landings]
        return found

    def _in_passing(
        self, before: Zones, after: Zones, zone: int, cell: int
    ) -> Iterator[tuple[int, Step]]:
        """Where a player may land who uses a thing in mid-air, which acts at once."""
        for crossing in before.through(cell).get(zone, ()):
            if before is after:
                yield crossing.landing, Step(crossing, cell)
                continue
            edges = (
                e for e in crossing.edges.tolist() if drops_back(before.graph, after.graph, e, cell)
            )
            for edge in islice(edges, 1):
                yield int(before.graph.cells[before.graph.source[edge]]), Step(None, cell)
        if (
            before is not after
            and zone in before.through(cell)
            and (both := self._both(before, after))
        ):
            for crossing in chain.from_iterable(both.through(cell).values()):
                if before.zone_of(crossing.takeoff) == zone:
                    yield crossing.landing, Step(crossing, cell)

    def _candidate(
        self, start: Node, targets: tuple[int, ...], window: int, without: int
    ) -> list[Step] | None:
        """Of the routes that aren't yet known to be too tight, the one that looks simplest."""

        @cache
        def ends(zones: Zones) -> dict[int, list[Step]]:
            found: dict[int, list[Step]] = {}
            for cell in targets:
                if (zone := zones.zone_of(cell)) >= 0:
                    found.setdefault(zone, []).append(Step())
                    continue
                for zone, crossings in zones.through(cell).items():
                    found.setdefault(zone, []).extend(map(Step, crossings))
            return found

        def exits(node: Node) -> Iterator[tuple[Node, int, Step]]:
            last = [(_END, step) for step in ends(self._zones(node[1])).get(node[0], ())]
            for onward, step in (*last, *self._steps(node)):
                if (crossing := step.crossing) is None:
                    yield onward, 1, step
                elif crossing.limit >= window and not crossing.mechanics & without:
                    yield onward, crossing.effort, step

        paths = Dijkstra[Node, Step]({start: 0})
        if _END not in paths.settled(exits):
            return None
        return [step for _, step, _ in paths.back_from(_END)][::-1]

    def _route(
        self, start: Node, targets: tuple[int, ...], window: int, without: int = 0
    ) -> EasiestRoute | None:
        """One with no window under that, and with none of the mechanics in the mask `without`."""
        while (steps := self._candidate(start, targets, window, without)) is not None:
            crossings = [step.crossing for step in steps if step.crossing]
            if all(c.allows(window) for c in sorted(crossings, key=lambda c: -c.effort)):
                return EasiestRoute(window, tuple(steps))
        return None

    def _widest(self, start: Node, targets: tuple[int, ...], most: int) -> EasiestRoute | None:
        """It works up from the tightest, as a window is far quicker to prove than to rule out."""
        route = None
        for window in range(1, most + 1):
            if (wider := self._route(start, targets, window)) is None:
                break
            route = wider
        return route

    def _start(self, cell: int) -> Node | None:
        zones = self._zones(held := self._terrain.start)
        return next(((int(zones.of[p]), held) for p, _, _ in zones.graph.landings(cell)), None)

    def easiest(
        self, source: int, targets: Sequence[int], most: int = WIDEST
    ) -> EasiestRoute | None:
        """To any of the targets. Windows wider than `most` count as that, which saves time."""
        start, cells = self._start(source), tuple(cell for cell in targets if cell >= 0)
        return start and self._routes(start, cells, max(1, min(most, WIDEST)))

    def plainest(self, source: int, targets: Sequence[int]) -> EasiestRoute | None:
        """The same, with no mechanic that an equally easy route can do without."""
        route, start, without = self.easiest(source, targets), self._start(source), 0
        cells = tuple(cell for cell in targets if cell >= 0)
        for bit in reversed(range(len(MECHANICS))):
            if (
                route
                and start
                and (other := self._route(start, cells, route.window, without | 1 << bit))
            ):
                route, without = other, without | 1 << bit
        return route
