"""A search of every position and inventory, on the level as it is in each state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import beside
from levelc.model.state import Effect, starting_values
from levelc.query.world import World
from levelc.verify.survey import LevelFacts, spread


class Holding(NamedTuple):
    """The states' values, and the cells of the doors used up. A pickup's cell c is there as ~c."""

    values: tuple[tuple[str, int], ...]
    used: frozenset[int]


# Places between which a player can go to and fro are one zone, named by its first cell.
Spot: TypeAlias = tuple[int, Holding]


class StateView(LevelFacts):
    """The level in one state."""

    def __init__(self, world: World, generated: bool) -> None:
        super().__init__(world, generated)
        self.zones_to = cache(self._zones_to)
        graph = world.ways.graph
        count = len(graph.cells)
        pairs = np.unique(graph.source.astype(np.int64) * count + graph.target)
        sources, targets = np.divmod(pairs, max(1, count))
        mutual = np.isin(targets * count + sources, pairs)
        zones = graph.cells[components(count, sources[mutual], targets[mutual])]
        self.exits: dict[int, set[int]] = {}
        across = zones[sources] != zones[targets]
        for source, target in zip(
            zones[sources[across]].tolist(), zones[targets[across]].tolist(), strict=True
        ):
            self.exits.setdefault(source, set()).add(target)
        self.zone: dict[int, int] = dict(zip(graph.cells.tolist(), zones.tolist(), strict=True))

    def _zones_to(self, cell: int) -> set[int]:
        return {self.zone[place] for place, _ in self.approaches(cell)}

    @cached_property
    def members(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for cell, zone in self.zone.items():
            found.setdefault(zone, []).append(cell)
        return found

    def spot(self, cell: int, held: Holding) -> Spot:
        """A body left where it can't stand is in a zone of its own, with no way out."""
        return self.zone.get(cell, cell), held


class Exploration:
    def __init__(self, survey: LevelFacts) -> None:
        self.survey, self._world = survey, survey.world
        setting = survey.world.setting
        self.start = Holding(tuple(starting_values(setting.states).items()), frozenset())
        self._views: dict[object, StateView] = {}
        self.view = cache(self._view)
        self.onward = cache(self._onward)
        self._uses = cache(self._uses_in)
        self._doors = {cell: door for door in survey.world.terrain.doors for cell in door.cells}

    @classmethod
    def of(cls, survey: LevelFacts) -> Exploration:
        """One for each survey, so that its checks share the search."""
        if not isinstance(survey.exploration, cls):
            survey.exploration = cls(survey)
        return survey.exploration

    def _view(self, held: Holding) -> StateView:
        setting, values = self._world.setting, dict(held.values)
        opened = held.used & self._doors.keys()
        traits = tuple(tile.traits_in(values) for tile in setting.tiles if tile.when)
        key = traits, tuple(setting.movement.constants_in(values).items()), frozenset(opened)
        if key not in self._views:
            world = self._world
            if setting.states:
                terrain = world.terrain.in_state(values, list(opened))
                world = World(terrain, world.entities, world.regions)
            self._views[key] = StateView(world, self.survey.generated)
        return self._views[key]

    def spots(self, cells: Iterable[int]) -> list[Spot]:
        return [self.view(self.start).spot(cell, self.start) for cell in cells]

    def cells(self, spot: Spot) -> list[int]:
        return self.view(spot[1]).members.get(spot[0], [spot[0]])

    def gets(self, spot: Spot, cell: int) -> bool:
        return spot[0] in self.view(spot[1]).zones_to(cell)

    def _uses_in(self, view: StateView) -> dict[int, set[tuple[int, Effect, frozenset[int]]]]:
        """By zone: the cell where each use ends, its effect, and the cells that it uses up."""
        world, graph = self._world, view.world.ways.graph
        ways: list[tuple[int, int, Effect, Iterable[int]]] = [
            (near, near, effect, door.cells)
            for cell, door in self._doors.items()
            for near, _ in beside(cell, world.size, world.wrap)
            if (effect := door.tile.effect)
        ]
        for kind, cell, _ in world.entities:
            if effect := world.setting.kind_named[kind].effect:
                edges = graph.touching(cell)[0] if cell not in view.zone else np.zeros(0, int)
                ends = (
                    graph.cells[graph.source[edges]].tolist(),
                    graph.cells[graph.target[edges]].tolist(),
                )
                pairs = [(cell, cell), *zip(*ends, strict=True)]
                ways += [(source, end, effect, [~cell] * effect.once) for source, end in pairs]
        found: dict[int, set[tuple[int, Effect, frozenset[int]]]] = {}
        for source, end, effect, cells in ways:
            if source in view.zone:
                found.setdefault(view.zone[source], set()).add((end, effect, frozenset(cells)))
        return found

    def _onward(self, spot: Spot) -> list[Spot]:
        zone, held = spot
        view, states = self.view(held), self._world.setting.states
        found = [(other, held) for other in view.exits.get(zone, ())]
        for end, effect, cells in self._uses(view).get(zone, ()):
            if held.used.isdisjoint(cells) and (
                values := effect.applied(dict(held.values), states)
            ):
                after = Holding(tuple(values.items()), held.used | cells)
                found.append(self.view(after).spot(end, after))
        return found

    def reached(self, starts: Iterable[Spot]) -> set[Spot]:
        return spread(starts, self.onward)

    def leading_to(self, ends: Iterable[Spot], among: Iterable[Spot]) -> set[Spot]:
        before: dict[Spot, list[Spot]] = {}
        for spot in among:
            for onward in self.onward(spot):
                before.setdefault(onward, []).append(spot)
        return spread(ends, lambda spot: before.get(spot, ()))

    def surroundings(self, spots: Iterable[Spot]) -> Iterator[tuple[Holding, set[int]]]:
        """For each inventory, the open cells that are joined to those spots. From above, none."""
        zones: dict[Holding, list[int]] = {}
        for zone, held in () if self._world.setting.top_down else spots:
            zones.setdefault(held, []).extend(self.view(held).members.get(zone, ()))
        for held, cells in zones.items():
            # With no state there is one view, and the survey has its open cells already.
            seen = self.view(held) if self._world.setting.states else self.survey
            yield held, spread(cells, seen.open_cells)
