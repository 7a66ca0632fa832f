"""A level, decided or not, as something to ask questions of. Selections get their meaning here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from itertools import product
from typing import Any

import numpy as np

from levelc.algorithms.arrays import neighbour, pieces
from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array, cell_at, vec
from levelc.algorithms.line_of_sight import sight
from levelc.algorithms.logic import CONDITION, FALSE, MASK, TRUE, Logic
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.model.level import Level, Region
from levelc.model.selection import EVERYWHERE, SEE_THROUGH, SOLID, SPAWNS, Selection
from levelc.model.terrain import Terrain
from levelc.movement.state_travel import StateTravel
from levelc.movement.travel import NO_CELL, Travel
from levelc.movement.ways import Placed, Ways
from levelc.query.fields import field_values
from levelc.query.members import NONE, Members
from levelc.query.structure import Structure, structure_of

__all__ = ["Placed", "Ways", "World"]


class World:
    def __init__(
        self,
        terrain: Terrain,
        entities: Sequence[Placed] = (),
        regions: Sequence[tuple[Region, int]] = (),
        ways: Ways | None = None,
        logic: Logic | None = None,
    ) -> None:
        self.terrain, self.entities, self.regions = terrain, entities, regions
        self.ways = ways or Ways(terrain)
        self.logic = logic or terrain.logic
        self.setting, self.size, self.wrap = terrain.setting, terrain.size, terrain.setting.wrap
        self.geometry = self.setting.geometry(self.size)
        self._selected: dict[Selection, Array] = {}

    @classmethod
    def of(cls, level: Level, ways: Ways | None = None) -> World:
        entities = [(kind, cell_at(at, level.size), TRUE) for kind, at in level.entities]
        regions = [(region, TRUE) for region in level.regions]
        return cls(Terrain(level.setting, level.grid), entities, regions, ways)

    def with_entities(self, more: Sequence[Placed], logic: Logic | None = None) -> World:
        entities = [*self.entities, *more]
        return World(self.terrain, entities, self.regions, self.ways, logic or self.logic)

    def settled(self, truth: Sequence[bool], terrain: Terrain | None = None) -> World:
        """This world with its choices made, given the truth of every condition."""
        entities = [
            (kind, cell, TRUE) for kind, cell, condition in self.entities if truth[condition]
        ]
        regions = [(region, int(truth[condition])) for region, condition in self.regions]
        if terrain is None and self.terrain.overlays:
            terrain = Terrain(self.setting, self.terrain.decided(truth))
        return World(terrain or self.terrain, entities, regions, None if terrain else self.ways)

    def select(self, selection: Selection) -> Array:
        """For each cell, the condition that it is selected."""
        if selection not in self._selected:
            tiles = self.setting.tiles_selected(selection)
            found = self._evaluate(*selection) if tiles is None else self.terrain.holding(tiles)
            if found.dtype != MASK:
                found = found.astype(MASK if found.dtype == bool else CONDITION, copy=False)
            self._selected[selection] = np.broadcast_to(found, self.size)
        return self._selected[selection]

    @cached_property
    def _members(self) -> dict[Selection, Members]:
        return {}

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
            if op == "not":
                return self.at(args[0], cells) ^ 1
            if op in ("and", "or"):
                combine = self.logic.both if op == "and" else self.logic.either
                return combine(self.at(args[0], cells), self.at(args[1], cells))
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
        conditions, counts = np.unique(found[found != FALSE], return_counts=True)
        return dict(zip(conditions.tolist(), counts.tolist(), strict=True))

    def digest(self, selection: Selection) -> bytes | None:
        """Equal whenever a selection has the same cells. None while some are undecided."""
        if max(self.tally(selection), default=TRUE) > TRUE:
            return None
        if selection == EVERYWHERE:
            return b""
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
        families = self.setting.kinds_mentioned(selection)
        if not families:
            pairs = list(zip(*(part.tolist() for part in self.members(selection)), strict=True))
            return {"cells": pairs} if pairs else {}
        conditions = self.at(selection, [cell for _, cell, _ in self.entities]).tolist()
        kinds: dict[str, list[tuple[int, int]]] = {}
        for (kind, cell, there), condition in zip(self.entities, conditions, strict=True):
            if kind in families and (both := self.logic.all((there, condition))):
                kinds.setdefault(kind, []).append((cell, both))
        return kinds

    @property
    def structure(self) -> Structure:
        return structure_of(self.terrain)

    @property
    def travel(self) -> Travel | StateTravel:
        return self.ways.state_travel(self.entities) if self.setting.states else self.ways.travel

    def times(self, sources: Sequence[int], targets: Sequence[int]) -> Array:
        """Travel times in frames. A spawn in mid-air is reached where its player lands."""
        return self.travel.times(sources, self.grounded(targets))

    def grounded(self, cells: Sequence[int]) -> list[int]:
        """The cells, but each spawn's landing instead of itself, or NO_CELL if it has none."""
        graph, result = self.ways.graph, list(cells)
        is_spawn = self.at(SPAWNS, result) != FALSE
        for index in np.flatnonzero(is_spawn & (graph.place_at[result] < 0)):
            place = self.ways.travel.start(result[index])[0]
            result[index] = int(graph.cells[place]) if place >= 0 else NO_CELL
        return result

    def sight(self, first: Sequence[int], second: Sequence[int]) -> Array:
        opaque = (self.terrain.having(SOLID) == TRUE) & (self.terrain.having(SEE_THROUGH) == FALSE)
        return sight(opaque, self.wrap, np.array(first, np.intp), np.array(second, np.intp))

    @property
    def movement_key(self) -> bytes:
        """Equal for two decided worlds through which a body moves alike."""
        return self.ways.key

    def _listed(self, op: str, args: tuple[Any, ...]) -> Members:
        logic = self.logic
        match op:
            case "and":
                few, other = args if args[0].is_sparse else args[::-1]
                cells, conditions = self.members(few)
                return Members.of(cells, logic.both(conditions, self.at(other, cells)))
            case "or":
                return self.members(args[0]).united([self.members(args[1])], logic)
            case "shift":
                return self.members(args[0]).shifted(args[1:], self.size, self.wrap, logic)
            case "near":
                few, reach = self.members(args[0]), range(-(args[1] // ONE), args[1] // ONE + 1)
                ball = (
                    s for s in product(reach, repeat=3) if np.dot(s, s) * ONE**2 <= args[1] ** 2
                )
                moved = [few.shifted(vec(step), self.size, self.wrap, logic) for step in ball]
                return few.united(moved, logic)
            case "region":
                named = [(r.cells, c) for r, c in self.regions if r.name == args[0]]
                return Members.gathered(named, logic)
            case "entities" | "entity":
                kinds = {k.name for k in self.setting.kinds if not args or args[0] in k.family}
                placed = [(cell, c) for kind, cell, c in self.entities if kind in kinds]
                cells, conditions = np.array(placed, np.intp).reshape(-1, 2).T
                return Members.of(cells, conditions.astype(CONDITION)).merged(logic)
        return NONE

    def _evaluate(self, op: str, args: tuple[Any, ...]) -> Array:
        logic = self.logic
        if (selection := Selection(op, args)).is_sparse:
            return self.members(selection).dense(self.size)
        match op:
            case "and":
                return logic.both(self.select(args[0]), self.select(args[1]))
            case "or":
                return logic.either(self.select(args[0]), self.select(args[1]))
            case "not":
                return self.select(args[0]) ^ 1
            case "ground":
                return self.ways.footing.ground
            case "shift":
                return neighbour(self.select(args[0]), (-args[1], -args[2], -args[3]), self.wrap)
            case "under":
                cells, found = self.select(args[0]), np.zeros(self.size, self.select(args[0]).dtype)
                for y in reversed(range(self.size[1] - 1)):
                    found[:, y] = logic.either(found[:, y + 1], cells[:, y + 1])
                return found
            case "near":
                return self._near(self.select(args[0]), args[1])
            case "strays":
                return self._strays(self.select(args[0]))
            case "chance":
                rolls = Dice(args[0].encode()).many_below(ONE, math.prod(self.size))
                return np.asarray(rolls.reshape(self.size) < args[1])
        return field_values(Selection(op, args), self._axis)

    def _near(self, cells: Array, radius: int) -> Array:
        """Grow the cells by a ball, one row of the ball at a time."""
        reach = [min(radius // ONE, length - 1) for length in self.size]
        bars = [cells]  # The cells, stretched by 0, 1, 2... along x.
        for dx in range(1, reach[0] + 1):
            ends = neighbour(cells, (dx, 0, 0), self.wrap), neighbour(cells, (-dx, 0, 0), self.wrap)
            bars.append(self.logic.either(bars[-1], self.logic.either(*ends)))
        found = cells
        for dy in range(-reach[1], reach[1] + 1):
            for dz in range(-reach[2], reach[2] + 1):
                if (left := radius**2 - (dy * dy + dz * dz) * ONE**2) >= 0:
                    bar = bars[min(math.isqrt(left) // ONE, reach[0])]
                    found = self.logic.either(found, neighbour(bar, (0, dy, dz), self.wrap))
        return found

    def _strays(self, cells: Array) -> Array:
        if (cells > TRUE).any():
            raise InputError(
                "`strays` can't be used on cells that the solver has yet to decide",
                hints=["move the line to a later `stage`"],
            )
        found = cells.copy()
        if all_pieces := pieces(cells == TRUE, self.wrap):
            found.reshape(-1)[max(all_pieces, key=len)] = FALSE
        return found

    def _axis(self, tree: Selection) -> Array:
        axis, origin, sign = tree.args
        values: Array = (np.arange(self.size[axis], dtype=np.int64) - origin) * sign * ONE
        return values.reshape([-1 if index == axis else 1 for index in range(3)])
