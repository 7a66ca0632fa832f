"""What a semantic map is made of. Positions are the world's, and parts name each other by id."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, bounds_of
from levelc.minecraft.rotation import COMPASS, STEPS
from levelc.model.level import Json, Level

DOOR, BED, CONTAINER = "door", "bed", "container"
STAIRS, CORRIDOR, OPENING = "stairs", "corridor", "opening"
STOREY = "storey"
LEAST_RISE = 3  # Floors nearer than this are of one storey.
FACINGS = {way: STEPS[way] for way in COMPASS}


def moved(at: Vec, by: Vec, times: int = 1) -> Vec:
    return at[0] + by[0] * times, at[1] + by[1] * times, at[2] + by[2] * times


def busiest_layers(counts: Array, ratio: int) -> list[int]:
    """Those with over 1 / `ratio` of the highest count, and no busier one near, from the bottom."""
    found: list[int] = []
    for layer in np.argsort(-counts, kind="stable").tolist():
        is_apart = all(abs(layer - other) >= LEAST_RISE for other in found)
        if counts[layer] * ratio > counts.max() and is_apart:
            found.append(layer)
    return sorted(found)


class Bounds(NamedTuple):
    """A box of cells. Both corners are inside it."""

    low: Vec
    high: Vec

    @classmethod
    def around(cls, cells: Array, level: Level) -> Bounds:
        return cls(*(moved(corner, level.origin) for corner in bounds_of(cells, level.size)))

    @property
    def reading_order(self) -> tuple[int, ...]:
        """From the bottom up, then north to south, then west to east."""
        return (self.low[1], self.low[2], self.low[0], *self.high)

    def window(self, origin: Vec, margin: int = 0) -> tuple[slice, ...]:
        """Indexes the box, grown by a margin, in a grid whose corner is at `origin`."""
        return tuple(
            slice(max(0, low - start - margin), high - start + margin + 1)
            for low, high, start in zip(self.low, self.high, origin, strict=True)
        )


class Place(NamedTuple):
    """A region. `number` indexes `Level.regions`, and `depth` counts its ancestors."""

    id: str
    type: str
    label: str
    bounds: Bounds
    parent: str | None
    children: tuple[str, ...]
    depth: int
    attributes: Mapping[str, Json]
    number: int


class Link(NamedTuple):
    """A connection. If `one_way`, it leads from `first` to `second`."""

    id: str
    type: str
    first: str
    second: str
    bounds: Bounds
    one_way: bool


class MapObject(NamedTuple):
    """An object, an entity or a spawn. `region` is the innermost one at its `position`.

    An object has a `block`. An entity of the game has a `game_id`.
    """

    id: str
    type: str
    position: Vec
    bounds: Bounds
    region: str | None = None
    block: str = ""
    game_id: str = ""
    equipment: tuple[str, ...] = ()


class RegionChange(NamedTuple):
    """A move between regions. `step` indexes the trace, at the first position in `entered`."""

    step: int
    left: Place | None
    entered: Place | None
