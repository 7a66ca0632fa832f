"""Floor plans: the level cut at each storey, with what a draughtsman would mark in each column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import neighbour
from levelc.algorithms.grid import NO_WRAP, Array
from levelc.minecraft.catalogue import completed, entry_of
from levelc.minecraft.neighbour_states import block_of
from levelc.model.block import Block
from levelc.model.selection import CLIMBABLE, DEADLY, LIQUID, LOW, ONE_WAY, SEE_THROUGH, SOLID
from levelc.query.semantic.parts import (
    FACINGS,
    LEAST_RISE,
    STAIRS,
    STOREY,
    MapObject,
    Place,
    busiest_layers,
)
from levelc.query.semantic.semantic_map import SemanticMap
from levelc.query.semantic.survey import door_tiles

_WELL_DEPTH = 4  # How far down a stairwell is looked into.


class PlanMark(IntEnum):
    """Where several apply to a column, the last wins."""

    NOTHING = 0
    FLOOR = 1
    WATER = 2
    HAZARD = 3
    OBSTACLE = 4
    FENCE = 5
    WALL = 6
    WINDOW = 7
    LADDER = 8
    STAIRS = 9
    DOOR = 10


class FloorPlan(NamedTuple):
    """Arrays are indexed [column, row], with north at the top.

    `regions` has each column's innermost region by its `number`, or -1. `blocks` has the block
    of each door and stair. Things are at their columns.
    """

    title: str
    marks: Array
    regions: Array
    blocks: dict[tuple[int, int], Block]
    things: list[tuple[MapObject, tuple[int, int], tuple[int, int]]]


def plans_of(world: SemanticMap) -> list[FloorPlan]:
    return _Building(world).plans() if world.level.geometry.is_deep else [_flat_plan(world)]


def _marks(masks: dict[PlanMark, Array]) -> Array:
    marks: Array = np.maximum.reduce([mask * np.uint8(mark) for mark, mask in masks.items()])
    return marks


def _lowest_floor(counts: Array) -> int | None:
    """The lowest layer with a fair share of the places to stand, given how many each has."""
    return int(np.argmax(2 * counts >= counts.max())) if counts.any() else None


def _flat_plan(world: SemanticMap) -> FloorPlan:
    level = world.level
    grid, having = level.grid[:, ::-1, 0], level.setting.having
    masks = {
        PlanMark.FLOOR: np.ones(len(level.setting.tiles), bool),
        PlanMark.WATER: having(LIQUID) & ~having(DEADLY),
        PlanMark.HAZARD: having(DEADLY),
        PlanMark.OBSTACLE: having(ONE_WAY),
        PlanMark.WALL: having(SOLID),
        PlanMark.WINDOW: having(SOLID) & having(SEE_THROUGH),
        PlanMark.LADDER: having(CLIMBABLE),
        PlanMark.DOOR: door_tiles(level),
    }
    left, top = world.bounds.low[0], world.bounds.high[1]
    things = [(t, at := (t.position[0] - left, top - t.position[1]), at) for t in world.things]
    return FloorPlan("Plan", _marks(masks)[grid], world.innermost[:, ::-1, 0], {}, things)


class _Building:
    def __init__(self, world: SemanticMap) -> None:
        self.world, self.level = world, world.level
        setting, self.height = self.level.setting, self.level.size[1]
        found = (block_of(tile) if setting.minecraft else None for tile in setting.tiles)
        self.blocks = [completed(block) if block else Block("") for block in found]
        self.solid = setting.having(SOLID)[self.level.grid]
        self.standing = ~self.solid & neighbour(self.solid, (0, -1, 0), NO_WRAP)
        self.solid_above = neighbour(self.solid, (0, 1, 0), NO_WRAP)
        self.covered = np.logical_or.accumulate(self.solid[:, ::-1], axis=1)[:, ::-1]
        self.flights = self._flights()

    def _tiles(self, test: Callable[[Block], bool]) -> Array:
        return np.array(list(map(test, self.blocks)))

    def _of_form(self, *forms: str) -> Array:
        return self._tiles(lambda block: entry_of(block.id).form in forms)

    def _flights(self) -> Array:
        """Stairs that are climbed. A lone one is a chair, and a run under the sky is a roof."""
        grid, found = self.level.grid, np.zeros(self.level.size, bool)
        upright = self._of_form("stairs") & self._tiles(lambda b: b.get("half") == "bottom")
        if not (stairs := upright[grid]).any():
            return found
        for name, (x, _, z) in FACINGS.items():
            run = np.array([block.get("facing") == name for block in self.blocks])[grid] & stairs
            up, down = (neighbour(run, step, NO_WRAP) for step in ((x, 1, z), (-x, -1, -z)))
            found |= run & (up | down)
        found &= neighbour(self.covered, (0, 3, 0), NO_WRAP) & ~self.solid_above
        for link in self.world.connections.values():
            if link.type == STAIRS:
                window = link.bounds.window(self.level.origin, 1)
                found[window] |= stairs[window]
        return found

    def _floor_of(self, place: Place) -> int | None:
        cells = self.level.regions[place.number].cells
        layers = cells[self.standing.flat[cells]] // self.level.size[2] % self.height
        low, high = (corner[1] - self.level.origin[1] for corner in place.bounds)
        # What can be stood on in the top layer of a box is a wall or a roof.
        return _lowest_floor(np.bincount(layers[layers < max(high, low + 1)], minlength=1))

    def floors(self) -> dict[int, list[Place]]:
        """The layer at which feet are on each storey, with the regions that are that storey."""
        regions = self.world.regions.values()
        storeys = [place for place in regions if place.type == STOREY]
        found = defaultdict(list)
        for place in storeys or [place for place in regions if not place.children]:
            if (layer := self._floor_of(place)) is not None:
                found[layer].append(place)
            elif storeys:
                found[place.bounds.low[1] - self.level.origin[1]].append(place)
        floors: dict[int, list[Place]] = {}
        # The commonest heights first, so that a dais or a pit doesn't set the cut for its storey.
        for layer in sorted(found, key=lambda layer: (-len(found[layer]), layer)):
            near = next((other for other in floors if abs(other - layer) < LEAST_RISE), layer)
            floors.setdefault(near, []).extend(found[layer] if storeys else ())
        return dict(sorted(floors.items())) or {layer: [] for layer in self._unnamed_floors()}

    def _unnamed_floors(self) -> list[int]:
        """With no regions to go by: the layers with much room to stand indoors, or the ground."""
        indoors = self.standing & ~self.solid_above & neighbour(self.covered, (0, 2, 0), NO_WRAP)
        found = busiest_layers(indoors.sum(axis=(0, 2)), 4)
        return found or [_lowest_floor(self.standing.sum(axis=(0, 2))) or 0]

    def _layer(self, values: Array, y: int, outside: int = 0) -> Array:
        return values[:, y] if 0 <= y < self.height else np.full_like(values[:, 0], outside)

    def _cut(self, y: int) -> tuple[Array, dict[tuple[int, int], Block]]:
        setting, grid = self.level.setting, self.level.grid
        below, feet, head, above = (self._layer(grid, y + up, setting.air) for up in range(-1, 3))
        solid, deadly = setting.having(SOLID), setting.having(DEADLY)
        water = setting.having(LIQUID) & ~deadly
        wall = solid & ~setting.having(SEE_THROUGH) & ~setting.having(LOW)
        glass = self._of_form("pane") | self._tiles(lambda block: block.id.endswith("glass"))
        fence, doors = self._of_form("fence", "wall", "gate"), door_tiles(self.level)
        in_wall = solid[feet] & solid[head]
        # Which tile is drawn in each column that has a stair or a door.
        stairs, drawn, is_open = np.zeros_like(in_wall), feet.copy(), np.ones_like(in_wall)
        for layer in range(y - 1, y - 1 - _WELL_DEPTH, -1):
            here = self._layer(self.flights, layer) & is_open & ~solid[feet]
            stairs, drawn = stairs | here, np.where(here, self._layer(grid, layer), drawn)
            is_open &= ~self._layer(self.solid, layer)
        for layer in range(y, y + LEAST_RISE):
            here = self._layer(self.flights, layer)
            stairs, drawn = stairs | here, np.where(here, self._layer(grid, layer), drawn)
        for tiles in (below, head, feet):
            drawn = np.where(doors[tiles], tiles, drawn)
        ladder = self._of_form("ladder") if setting.minecraft else setting.having(CLIMBABLE)
        masks = {
            PlanMark.FLOOR: solid[below] | self._layer(self.solid, y - 2),
            PlanMark.WATER: water[feet] | (water[below] & ~solid[feet]),
            PlanMark.HAZARD: deadly[feet] | (deadly[below] & ~solid[feet]),
            PlanMark.OBSTACLE: solid[feet],
            PlanMark.FENCE: fence[feet],
            PlanMark.WALL: wall[head] & (solid[feet] | solid[above]),
            PlanMark.WINDOW: (glass[head] & solid[feet]) | (in_wall & (glass[feet] | glass[above])),
            PlanMark.LADDER: ladder[feet] | (ladder[below] & ~solid[feet]),
            PlanMark.STAIRS: stairs,
            PlanMark.DOOR: doors[feet] | doors[head] | doors[below],
        }
        marks = _marks(masks)
        columns = np.argwhere(marks >= PlanMark.STAIRS).tolist()
        return marks, {(x, z): self.blocks[drawn[x, z]] for x, z in columns}

    def plans(self) -> list[FloorPlan]:
        floors, (left, bottom, top) = self.floors(), self.level.origin
        things = defaultdict(list)
        for thing in self.world.things:
            (x, y, z), (east, _, south) = thing.bounds
            layer = max((f for f in floors if f <= y - bottom + 1), default=min(floors))
            things[layer].append((thing, (x - left, z - top), (east - left, south - top)))
        plans = []
        for number, (layer, storeys) in enumerate(floors.items(), 1):
            usual = f"Storey {number}" if len(floors) > 1 else "Plan"
            name = storeys[0].label if len(storeys) == 1 and storeys[0].label.isascii() else ""
            marks, blocks = self._cut(layer)
            feet, head = (self._layer(self.world.innermost, layer + up, -1) for up in (0, 1))
            title = f"{name[:40] or usual}, y = {layer + bottom}"
            regions = np.where(feet < 0, head, feet)
            plans.append(FloorPlan(title, marks, regions, blocks, things[layer]))
        return plans
