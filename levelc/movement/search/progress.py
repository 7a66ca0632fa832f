"""What a player may come to hold in a search, and how that leaves the level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from levelc.algorithms.grid import beside, position
from levelc.model.gated_terrain import GatedTerrain, Inventory
from levelc.model.state import all_values, starting_values
from levelc.model.terrain import Terrain
from levelc.movement.uses import Usable


class Holdings(NamedTuple):
    """The values of the states, and a bit for each door or pickup that is used up."""

    values: tuple[tuple[str, int], ...]
    used: int

    @classmethod
    def of(cls, terrain: GatedTerrain, held: Inventory) -> Holdings:
        return cls(tuple(terrain.values[held.values].items()), held.used)


class Restrictions(NamedTuple):
    """The player keeps out of the `barred` cells, and never uses the things in the `spared` ones.

    If `unlocked`, every other door is open, and touching any thing may give the states any values.
    """

    barred: frozenset[int] = frozenset()
    spared: frozenset[int] = frozenset()
    unlocked: bool = False
    holdings: Holdings | None = None  # At the start, if not those of the start of play.
    early: int = 0  # Each jump from near an edge comes so many frames before the last moment,
    rests: frozenset[int] = frozenset()  # unless from where a player starts, in one of these cells.


UNRESTRICTED = Restrictions()


class Progress:
    def __init__(
        self, terrain: Terrain, things: Sequence[Usable], restrictions: Restrictions
    ) -> None:
        self.terrain, self.restrictions, setting = terrain, restrictions, terrain.setting
        # In real play, a player may pay for a door and then not go through it.
        off_limits = restrictions.spared.union(restrictions.barred if restrictions.unlocked else ())
        self._doors = [thing for thing in things if thing.is_door]
        self.things = [thing for thing in things if off_limits.isdisjoint(thing.cells)]
        opened = sum(thing.bit for thing in self.things if thing.is_door and restrictions.unlocked)
        values = tuple(starting_values(setting.states).items())
        self.start = restrictions.holdings or Holdings(values, opened)
        # By the first cell of each thing, the cells from which it can be used.
        self.reach = defaultdict[int, list[int]](list)
        for thing in self.things:
            around = [n for c in thing.cells for n, _ in beside(c, terrain.size, setting.wrap)]
            self.reach[thing.cells[0]] += around if thing.is_door else thing.cells
        self._terrains: dict[object, Terrain] = {}
        self.terrain_for = cache(self._terrain_for)

    def under_sky(self, thing: Usable) -> list[int]:
        """The cells of a door that may be opened from on top of the level."""
        size, setting = self.terrain.size, self.terrain.setting
        has_sky = thing.is_door and not setting.wrap[1]
        return [cell for cell in thing.cells if has_sky and position(cell, size)[1] == size[1] - 1]

    def _terrain_for(self, holdings: Holdings) -> Terrain:
        """Holdings that leave the level the same share one."""
        terrain, values = self.terrain, dict(holdings.values)
        opened = [c for t in self._doors if t.bit & holdings.used for c in t.cells]
        if (key := terrain.state_key(values, opened)) not in self._terrains:
            has_state = terrain.setting.states
            self._terrains[key] = terrain.in_state(values, opened) if has_state else terrain
        return self._terrains[key]

    def outcomes(self, thing: Usable, holdings: Holdings) -> list[Holdings]:
        states = self.terrain.setting.states
        if self.restrictions.unlocked:
            every = (Holdings(tuple(v.items()), holdings.used) for v in all_values(states))
            return list({self.terrain_for(h): h for h in (*every, self.start)}.values())
        values = thing.effect.applied(dict(holdings.values), states)
        if values is None or holdings.used & thing.bit:
            return []
        return [Holdings(tuple(values.items()), holdings.used | thing.bit)]
