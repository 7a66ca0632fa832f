"""A search of every position and state, on the level as it is in each state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.graphs import components
from levelc.algorithms.grid import beside, distinct, places_in
from levelc.model.state import Effect, starting_values
from levelc.movement.search.progress import Holdings
from levelc.movement.uses import outlasts
from levelc.query.world import World
from levelc.verify.level_facts import LevelFacts, backwards, spread


class PlayerState(NamedTuple):
    """The states' values, and the cells of the doors used up. A pickup's cell c is there as ~c."""

    values: tuple[tuple[str, int], ...]
    used: frozenset[int]


# Places between which a player can go to and fro are one zone, named by its first cell.
Situation: TypeAlias = tuple[int, PlayerState]


class StateView(LevelFacts):
    """The level in one state."""

    def __init__(self, world: World, generated: bool) -> None:
        super().__init__(world, generated)
        self.zones_to = cache(self._zones_to)
        graph = world.ways.graph
        count = len(graph.cells)
        pairs = distinct(graph.source.astype(np.int64) * count + graph.target)
        sources, targets = np.divmod(pairs, max(1, count))
        mutual = places_in(pairs, targets * count + sources) >= 0
        zones = graph.cells[components(count, sources[mutual], targets[mutual])]
        self.exits: dict[int, set[int]] = {}
        across = zones[sources] != zones[targets]
        for source, target in zones[np.column_stack([sources, targets])[across]].tolist():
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

    def situation(self, cell: int, state: PlayerState) -> Situation:
        """A body left where it can't stand is in a zone of its own, with no way out."""
        return self.zone.get(cell, cell), state


class StateSearch:
    def __init__(self, facts: LevelFacts) -> None:
        self.facts, self._world = facts, facts.world
        setting = facts.world.setting
        self.start = PlayerState(tuple(starting_values(setting.states).items()), frozenset())
        self._views: dict[object, StateView] = {}
        self.view = cache(self._view)
        self.onward = cache(self._onward)
        self._uses = cache(self._uses_in)
        self.used_in_passing, self._lasting = (
            cache(self._used_in_passing),
            cache(self._moves_that_last),
        )
        effects = (
            (cell, setting.kind_named[kind].effect) for kind, cell, *_ in facts.world.entities
        )
        self._effects = {cell: effect for cell, effect in effects if effect}
        self._doors = {cell: door for door in facts.world.terrain.doors for cell in door.cells}

    @classmethod
    def of(cls, facts: LevelFacts) -> StateSearch:
        """One for each level, so that its checks share the search."""
        if not isinstance(facts.state_search, cls):
            facts.state_search = cls(facts)
        return facts.state_search

    def _view(self, state: PlayerState) -> StateView:
        setting, values = self._world.setting, dict(state.values)
        opened = state.used & self._doors.keys()
        traits = tuple(tile.traits_in(values) for tile in setting.tiles if tile.when)
        plates = (device.effect for device in self._world.terrain.devices if device.effect)
        pressed = tuple(effect.applied(values, setting.states) == values for effect in plates)
        constants = tuple(setting.movement.constants_in(values).items())
        key = traits, constants, frozenset(opened), pressed
        if key not in self._views:
            world = self._world
            if setting.states:
                terrain = world.terrain.in_state(values, list(opened))
                world = world.on(terrain)
            self._views[key] = StateView(world, self.facts.generated)
        return self._views[key]

    def situations(self, cells: Iterable[int]) -> list[Situation]:
        return [self.view(self.start).situation(cell, self.start) for cell in cells]

    def cells(self, situation: Situation) -> list[int]:
        return self.view(situation[1]).members.get(situation[0], [situation[0]])

    def distinct(self, situations: Iterable[Situation]) -> list[Situation]:
        """One for each zone of each view, as many states leave the level the same."""
        return list({(s[0], self.view(s[1])): s for s in situations}.values())

    def cells_of(self, situations: Iterable[Situation]) -> set[int]:
        return {cell for situation in self.distinct(situations) for cell in self.cells(situation)}

    def gets(self, situation: Situation, cell: int) -> bool:
        return situation[0] in self.view(situation[1]).zones_to(cell)

    def _uses_in(self, view: StateView) -> dict[int, set[tuple[int, Effect, frozenset[int]]]]:
        """By zone: the cell of each use at rest, its effect, and the cells that it uses up."""
        world = self._world
        ways: list[tuple[int, Effect, Iterable[int]]] = [
            (near, effect, door.cells)
            for cell, door in self._doors.items()
            for near, _ in beside(cell, world.size, world.wrap)
            if (effect := door.tile.effect)
        ]
        ways += [(c, effect, [~c] * effect.once) for c, effect in self._effects.items()]
        found: dict[int, set[tuple[int, Effect, frozenset[int]]]] = {}
        for at, effect, cells in ways:
            if at in view.zone:
                found.setdefault(view.zone[at], set()).add((at, effect, frozenset(cells)))
        return found

    def _onward(self, situation: Situation) -> list[Situation]:
        zone, state = situation
        view = self.view(state)
        found = [(other, state) for other in view.exits.get(zone, ())]
        for end, effect, cells in self._uses(view).get(zone, ()):
            if after := self.after_using(state, effect, cells):
                changed = self.view(after)
                if not self._world.setting.movement.side_view:
                    found.append(changed.situation(end, after))
                # It may have been standing on a tile that is now gone.
                elif (landing := changed.landing(end)) and self._may_fall(end, landing[0]):
                    found.append(changed.situation(landing[0], after))
        passing = (move for cell in self._effects for move in self.used_in_passing(state, cell))
        ends = ((end, after) for start, end, after in passing if view.zone[start] == zone)
        return found + [self.view(after).situation(end, after) for end, after in ends]

    def _used_in_passing(self, state: PlayerState, cell: int) -> list[tuple[int, int, PlayerState]]:
        """The ends of each move that can use a thing in mid-air, and the state after it."""
        view, effect = self.view(state), self._effects.get(cell)
        if not effect or cell in view.zone:
            return []
        after = self.after_using(state, effect, frozenset([~cell] * effect.once))
        return (
            [(*way, after) for way in self._lasting(view, self.view(after), cell)] if after else []
        )

    def _moves_that_last(
        self, view: StateView, changed: StateView, cell: int
    ) -> set[tuple[int, int]]:
        graph, found = view.world.ways.graph, set[tuple[int, int]]()
        for edge in graph.touching(cell)[0].tolist():
            start, end = graph.cells[[graph.source[edge], graph.target[edge]]].tolist()
            if (start, end) not in found and outlasts(graph, changed.world.ways.graph, edge, cell):
                found.add((start, end))
        return found

    def _may_fall(self, start: int, end: int) -> bool:
        return True

    def reached(self, starts: Iterable[Situation]) -> set[Situation]:
        return spread(starts, self.onward)

    def leading_to(self, ends: Iterable[Situation], among: Iterable[Situation]) -> set[Situation]:
        return spread(ends, backwards(among, self.onward))

    def surroundings(
        self, situations: Iterable[Situation]
    ) -> Iterator[tuple[PlayerState, set[int]]]:
        """For each state, the open cells joined to those situations. From above, none."""
        zones: dict[PlayerState, list[int]] = {}
        for zone, state in () if self._world.setting.top_down else situations:
            zones.setdefault(state, []).extend(self.view(state).members.get(zone, ()))
        for state, cells in zones.items():
            # With no state there is one view, whose open cells are known already.
            seen = self.view(state) if self._world.setting.states else self.facts
            yield state, spread(cells, seen.open_cells)

    def conceivable(self, start: int) -> Iterator[tuple[Situation, Holdings]]:
        """At least each situation that any inputs lead to from a cell."""
        world = self._world
        for holdings, mask in world.ways.whereabouts(world.entities).roughly(start).items():
            used = (thing for thing in world.things if thing.bit & holdings.used)
            marks = (c if thing.is_door else ~c for thing in used for c in thing.cells)
            state = PlayerState(holdings.values, frozenset(marks))
            for zone, cells in self.view(state).members.items():
                if mask[cells].any():
                    yield (zone, state), holdings

    def after_using(
        self, state: PlayerState, effect: Effect, cells: frozenset[int]
    ) -> PlayerState | None:
        """None if the cells are used up, or the player can't pay."""
        if not state.used.isdisjoint(cells):
            return None
        values = effect.applied(dict(state.values), self._world.setting.states)
        return PlayerState(tuple(values.items()), state.used | cells) if values else None

    def used_at_rest(self, state: PlayerState) -> Iterator[tuple[int, PlayerState]]:
        """Each place from which a door or entity can be used, and the state after."""
        for uses in self._uses(self.view(state)).values():
            for cell, effect, cells in uses:
                if after := self.after_using(state, effect, cells):
                    yield cell, after
