"""A level, decided or not, as something to ask questions of."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.line_of_sight import sight
from levelc.algorithms.logic import CONDITION, FALSE, MASK, TRUE, Logic
from levelc.model.devices import Device
from levelc.model.entities import Placed, matching, placed_in
from levelc.model.level import Level, Movement, Region
from levelc.model.selection import (
    CONNECTIVES,
    EVERYWHERE,
    NOWHERE,
    SEE_THROUGH,
    SOLID,
    SPAWN,
    SPAWNS,
    Op,
    Selection,
)
from levelc.model.terrain import Terrain
from levelc.movement.search.quickest import QuickestPlay
from levelc.movement.search.rulings import Rulings
from levelc.movement.state_travel import StateTravel
from levelc.movement.travel import NO_CELL, Travel
from levelc.movement.uses import Usable, usables
from levelc.movement.ways import Ways
from levelc.query.brink import brink
from levelc.query.devices import devices_among, is_machine
from levelc.query.members import NONE, Members
from levelc.query.relief import LevelPoints, Relief
from levelc.query.spatial import SPATIAL, ball_rows
from levelc.query.structure import Structure, structure_of


class World:
    def __init__(
        self,
        terrain: Terrain,
        entities: Sequence[Placed] = (),
        regions: Sequence[tuple[Region, int]] = (),
        ways: Ways | None = None,
        logic: Logic | None = None,
        relief: Relief | None = None,
    ) -> None:
        self.relief = relief or Relief()
        self.terrain, self.entities, self.regions = terrain, entities, regions
        self.logic = logic or terrain.logic
        self.setting, self.size, self.wrap = terrain.setting, terrain.size, terrain.setting.wrap
        self.geometry = self.setting.geometry(self.size)
        self._selected: dict[Selection, Array] = {}
        self._members: dict[Selection, Members] = {}
        self._digests: dict[Selection, bytes | None] = {}
        self.ways = ways or Ways(terrain)
        if not terrain.source:  # A view in one state comes with its devices.
            devices = devices_among(terrain, entities, self.at)
            prizes = starts = tuple[int, ...]()
            if self.setting.movement.side_view and (devices or terrain.has_dynamic_tiles):
                present = sorted((e for e in entities if e.there == TRUE), key=lambda e: e.cell)
                prizes = tuple(e.cell for e in present if not is_machine(self.setting, e))
                starts = tuple(e.cell for e in present if self.setting.is_a(e.kind, SPAWN))
            self.terrain = terrain.with_devices(devices, prizes, starts)
            self.ways = self.ways.among(self.terrain)

    @classmethod
    def of(cls, level: Level, ways: Ways | None = None) -> World:
        regions = [(region, TRUE) for region in level.regions]
        terrain, relief = (
            Terrain(level.setting, level.grid),
            Relief(level.heights, None, level.origin),
        )
        return cls(terrain, placed_in(level), regions, ways, relief=relief)

    def on(self, terrain: Terrain, ways: Ways | None = None) -> World:
        """With other tiles."""
        return World(terrain, self.entities, self.regions, ways, relief=self.relief)

    def holding(self, entities: Sequence[Placed], logic: Logic | None = None) -> World:
        """With other entities."""
        logic = logic or self.logic
        return World(self.terrain, entities, self.regions, self.ways, logic, self.relief)

    def with_entities(self, more: Sequence[Placed], logic: Logic | None = None) -> World:
        return self.holding([*self.entities, *more], logic)

    def with_regions(self, more: Sequence[tuple[Region, int]]) -> World:
        regions = [*self.regions, *more]
        return World(self.terrain, self.entities, regions, self.ways, self.logic, self.relief)

    def settled(self, truth: Sequence[bool], terrain: Terrain | None = None) -> World:
        """This world with its choices made, given the truth of every condition."""
        entities = [e._replace(there=TRUE) for e in self.entities if truth[e.there]]
        regions = [(region, int(truth[condition])) for region, condition in self.regions]
        if terrain is None and self.terrain.overlays:
            terrain = Terrain(self.setting, self.terrain.decided(truth))
        ways = None if terrain else self.ways
        return World(terrain or self.terrain, entities, regions, ways, relief=self.relief)

    def select(self, selection: Selection) -> Array:
        """For each cell, the condition that it is selected."""
        if selection not in self._selected:
            tiles = self.setting.tiles_selected(selection)
            found = self._evaluate(selection) if tiles is None else self.terrain.holding(tiles)
            if found.dtype != MASK:
                found = found.astype(MASK if found.dtype == bool else CONDITION, copy=False)
            self._selected[selection] = np.broadcast_to(found, self.size)
        return self._selected[selection]

    def members(self, selection: Selection) -> Members:
        """The same as a list. For a sparse selection, no other cell of the level is looked at."""
        if not selection.is_sparse:
            conditions = self.select(selection).ravel()
            cells = np.flatnonzero(conditions != FALSE)
            return Members(cells, conditions[cells])
        if selection not in self._members:
            self._members[selection] = self._listed(*selection)
        return self._members[selection]

    def at(self, selection: Selection, cells: Array | Sequence[int]) -> Array:
        """For each of some cells, the condition that it is selected."""
        (op, args), cells = selection, np.asarray(cells, np.intp)
        if selection not in self._selected:
            if selection.is_sparse:
                return self.members(selection).at(cells)
            if (tiles := self.setting.tiles_selected(selection)) is not None:
                return self.terrain.holding(tiles, cells)
            if op in CONNECTIVES:
                return self._connected(op, *(self.at(part, cells) for part in args))
        conditions: Array = self.select(selection).flat[cells]
        return conditions

    def tally(self, selection: Selection) -> dict[int, int]:
        """How many cells are selected under each condition."""
        if selection == EVERYWHERE:
            return {TRUE: self.terrain.cells.size}
        found = (
            self.members(selection).conditions if selection.is_sparse else self.select(selection)
        )
        if found.dtype == MASK:
            return {TRUE: count} if (count := int(np.count_nonzero(found))) else {}
        counts = np.bincount(found[found != FALSE])
        return dict(zip(np.flatnonzero(counts).tolist(), counts[counts > 0].tolist(), strict=True))

    def digest(self, selection: Selection) -> bytes | None:
        """Equal whenever a selection has the same cells. None while some are undecided."""
        if selection not in self._digests:
            self._digests[selection] = self._digest(selection)
        return self._digests[selection]

    def _digest(self, selection: Selection) -> bytes | None:
        if selection in (EVERYWHERE, NOWHERE):
            return b""
        if max(self.tally(selection), default=TRUE) > TRUE:
            return None
        if selection.is_sparse:
            return sha256(self.members(selection).cells.tobytes()).digest()
        return sha256(np.packbits(self.select(selection)).tobytes()).digest()

    def cells(self, selection: Selection) -> list[int]:
        """The numbers of the cells that are, or may turn out to be, selected."""
        cells: list[int] = self.members(selection).cells.tolist()
        return cells

    @cached_property
    def teams(self) -> list[int]:
        """Each spawn's team, from 0, in the order of `cells(SPAWNS)`."""
        players = len(self.cells(SPAWNS))
        return [self.setting.team_of(player, players) for player in range(players)]

    def by_kind(self, selection: Selection) -> dict[str, list[tuple[int, int]]]:
        """Selected entities by kind, as (cell, condition). Plain cells are of the kind "cells"."""
        picked, rest = selection.split()
        kinds: dict[str, list[tuple[int, int]]] = {}
        if picked:
            families = self.setting.kinds_mentioned(*picked)
            conditions = self.at(selection, [cell for _, cell, _, _ in self.entities]).tolist()
            for (kind, cell, there, _), condition in zip(self.entities, conditions, strict=True):
                if kind in families and (both := self.logic.all((there, condition))):
                    kinds.setdefault(kind, []).append((cell, both))
        if pairs := list(zip(*(part.tolist() for part in self.members(rest)), strict=True)):
            kinds["cells"] = pairs
        return kinds

    @property
    def structure(self) -> Structure:
        return structure_of(self.terrain)

    @property
    def travel(self) -> Travel | StateTravel:
        return self.ways.state_travel(self.entities) if self.setting.states else self.ways.travel

    def times(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """Frames of careful play. A spawn in mid-air is reached where its player lands."""
        if self.setting.movement.side_view:
            return self.travel.first_touches(sources, self.grounded(targets))
        return self.travel.times(sources, self.grounded(targets))

    @property
    def quickest(self) -> QuickestPlay:
        return self.ways.quickest(self.entities)

    @cached_property
    def things(self) -> list[Usable]:
        """The doors, and the entities that change the state."""
        return usables(self.terrain, self.entities) if self.setting.states else []

    @property
    def rulings(self) -> Rulings:
        return self.ways.rulings(self.entities)

    def under(self, movement: Movement | None) -> World:
        """This decided world, for a body that moves otherwise."""
        if movement is None:
            return self
        ways = self.ways.under(movement)
        return self.on(ways.terrain, ways)

    def grounded(self, cells: Sequence[int]) -> list[int]:
        """The cells, but each spawn's landing instead of itself, or NO_CELL if it has none."""
        graph, result = self.ways.graph, list(cells)
        is_spawn = self.at(SPAWNS, result) != FALSE
        for index in np.flatnonzero(is_spawn & (graph.place_at[result] < 0)):
            place = self.ways.travel.start(result[index])[0]
            result[index] = int(graph.cells[place]) if place >= 0 else NO_CELL
        return result

    @property
    def opaque(self) -> Array:
        having, blinks = self.terrain.having, self.terrain.with_mechanics(lambda m: m.blinks)
        return np.asarray((having(SOLID) == TRUE) & ((having(SEE_THROUGH) | blinks) == FALSE))

    def sight(self, first: Sequence[int], second: Sequence[int]) -> Array:
        return sight(self.opaque, self.wrap, np.array(first, np.intp), np.array(second, np.intp))

    @property
    def movement_key(self) -> bytes:
        """Equal for two decided worlds through which a body moves alike."""
        return self.ways.key

    def _listed(self, op: Op, args: tuple[Any, ...]) -> Members:
        logic = self.logic
        match op:
            case Op.AND:
                few, other = args if args[0].is_sparse else args[::-1]
                cells, conditions = self.members(few)
                return Members.of(cells, logic.both(conditions, self.at(other, cells)))
            case Op.OR:
                return self.members(args[0]).united([self.members(args[1])], logic)
            case Op.SHIFT:
                return self.members(args[0]).shifted(args[1:], self.geometry, logic)
            case Op.NEAR:
                few = self.members(args[0])
                steps = (
                    (dx, dy, dz)
                    for half, dy, dz in ball_rows(args[1], self.size)
                    for dx in range(-half, half + 1)
                )
                return few.united([few.shifted(s, self.geometry, logic) for s in steps], logic)
            case Op.REGION:
                named = [(r.cells, c) for r, c in self.regions if r.name == args[0]]
                return Members.gathered(named, logic)
            case Op.ENTITIES | Op.ENTITY:
                found = matching(self.setting, self.size, self.entities, *args)
                placed = [e[1:3] for e in found if args or not is_machine(self.setting, e)]
                cells, conditions = np.array(placed, np.intp).reshape(-1, 2).T
                return Members.of(cells, conditions.astype(CONDITION)).merged(logic)
        return NONE

    def _evaluate(self, selection: Selection) -> Array:
        op, args = selection
        if selection.is_sparse:
            return self.members(selection).dense(self.size)
        if op in CONNECTIVES:
            return self._connected(op, *map(self.select, args))
        if op in SPATIAL:
            return SPATIAL[op](self.select(args[0]), self.wrap, self.logic, *args[1:])
        if op == Op.GROUND:
            return self.ways.footing.ground
        if op == Op.BRINK:
            return brink(self.terrain)
        (points := self.points).refuse_unreadable(selection)
        return points.holds(selection)

    @property
    def points(self) -> LevelPoints:
        return LevelPoints(self.geometry, self.relief, lambda cells: self.select(cells) != FALSE)

    def _connected(self, op: Op, first: Array, *second: Array) -> Array:
        if not second:
            return first ^ 1
        return (self.logic.both if op == Op.AND else self.logic.either)(first, *second)


def devices_in(level: Level) -> tuple[Device, ...]:
    """In the order of their cells."""
    return World.of(level).terrain.devices
