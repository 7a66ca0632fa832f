"""Regions that breeding must leave as they are."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from levelc.algorithms.arrays import near
from levelc.algorithms.grid import Array, Vec, cell_at, coordinates, position
from levelc.base.errors import InputError, suggest_or_list
from levelc.expand.canvas import Canvas
from levelc.expand.dice_overrides import Stream
from levelc.model.geometry import Geometry
from levelc.model.level import Level, Tile
from levelc.query.semantic.ids import Ids
from levelc.query.semantic.survey import places_of
from levelc.query.world import World
from levelc.tools.evolution.genomes import Genome, Tree, parent_of

Part = str | tuple[Vec, Vec]  # A region's id, or the lowest and highest corners of a box.


def region_ids(level: Level) -> dict[str, int]:
    """The semantic map's ids, each with its index in `level.regions`."""
    return {place.id: place.number for place in places_of(level, Ids())}


def is_strewn(tile: Tile, level: Level) -> bool:
    """A box is drawn round a shape, so a lock on one lets such a tile change for another."""
    return tile.is_scenery and level.geometry.is_flat


class Contents(NamedTuple):
    """What is in some cells. `tiles` has a number for each one's name, the same in any level."""

    geometry: Geometry
    cells: Array
    is_box: bool
    tiles: Array
    is_strewn: Array
    heights: Array
    entities: Mapping[int, str]  # By cell. A box holds none, and lets any come and go.

    @classmethod
    def of(cls, level: Level, cells: Array, is_box: bool) -> Contents:
        tiles, there = level.setting.tiles, level.grid.flat[cells]
        digests = b"".join(hashlib.sha256(tile.name.encode()).digest()[:8] for tile in tiles)
        strewn = np.array([is_strewn(tile, level) for tile in tiles])
        heights = np.zeros(len(cells), "<i4")
        if level.heights is not None:
            x, y, z = np.unravel_index(cells, level.size)
            heights[:] = level.heights[level.geometry.on_plan((x, y, z))]
        kinds = {cell_at(at, level.size): kind for kind, at, _ in level.entities if not is_box}
        entities = {
            cell: kinds[cell] for cell in np.intersect1d(cells, list(kinds)).astype(int).tolist()
        }
        codes = np.frombuffer(digests, "<u8")[there]
        return cls(level.geometry, cells, is_box, codes, strewn[there], heights, entities)

    @property
    def mark(self) -> str:
        """Equal if the same places must hold the same things, whatever the size of the level."""
        at = coordinates(self.cells, self.geometry.size).astype("<i4")
        tiles = self.tiles * ~(self.is_strewn & self.is_box)
        entities = sorted(
            (position(cell, self.geometry.size), k) for cell, k in self.entities.items()
        )
        parts = at.tobytes(), tiles.tobytes(), self.heights.tobytes(), repr(entities).encode()
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def clash_with(self, other: Contents) -> str | None:
        """Why no level can hold both, if none can."""
        if self.geometry.size != other.geometry.size:
            return "their levels differ in size"
        shared, own, theirs = np.intersect1d(
            self.cells, other.cells, assume_unique=True, return_indices=True
        )
        differs = self.tiles[own] != other.tiles[theirs]
        if self.is_box or other.is_box:
            differs &= ~(self.is_strewn[own] & other.is_strewn[theirs])
        else:
            unlike = {cell for cell, _ in self.entities.items() ^ other.entities.items()}
            differs |= np.isin(shared, list(unlike))
        differs |= self.heights[own] != other.heights[theirs]
        if not differs.any():
            return None
        at = position(int(shared[differs][0]), self.geometry.size)
        return f"they keep different things at {self.geometry.shown(at)}"


class Lock(NamedTuple):
    """`nodes` has the subtrees inside the region, then the rolls over it, then those beside it."""

    name: str
    contents: Contents
    nodes: tuple[list[str], list[str], list[str]]

    def holds(self, level: Level) -> bool:
        geometry, cells, is_box, *_ = self.contents
        return level.size == geometry.size and not self.contents.clash_with(
            Contents.of(level, cells, is_box)
        )

    def restored(self, genome: Genome, parent: Tree, owner: Tree, reach: float) -> Genome:
        """With the dice that made the region put back. Only `holds` can say that this worked.

        `reach` is the share of the rolls over and beside it to put back too, from the earliest.
        """
        inside, *others = self.nodes
        around = list(chain(*others))
        for node in chain(inside, around[: round(reach * len(around))]):
            genome = parent.grafted(genome, node, owner, node)
        return genome


def _cells_of(part: Part, level: Level) -> Array:
    if not isinstance(part, str):
        inside = np.zeros(level.size, dtype=bool)
        inside[tuple(slice(max(0, a), max(0, b + 1)) for a, b in zip(*part, strict=True))] = True
        if not inside.any():
            raise InputError("the locked box lies outside the level")
        return np.flatnonzero(inside)
    if part not in (ids := region_ids(level)):
        hints = suggest_or_list(part, ids) or ("name some cells with `region` in the grammar",)
        raise InputError(f"there is no region called `{part}`", hints=hints)
    return level.regions[ids[part]].cells


def contents_of(part: Part, level: Level) -> Contents:
    return Contents.of(level, np.unique(_cells_of(part, level)), not isinstance(part, str))


def lock_of(part: Part, name: str, level: Level, world: World, streams: Iterable[Stream]) -> Lock:
    """`name` is what messages call it."""
    contents, canvas = contents_of(part, level), Canvas(world)
    locked = np.zeros(level.grid.size, dtype=bool)
    locked[contents.cells] = True
    around = near(locked.reshape(level.size), 1)
    inside, over, beside, covered = [], [], [], set()
    for stream in streams:
        if parent_of(stream.path) in covered:
            covered.add(stream.path)
            continue
        scope = stream.scope
        copies = canvas.copies(canvas.cells_of(scope), scope.copying) if scope else []
        if any(copy.size and locked[copy].all() for copy in copies):
            inside.append(stream.path)
            covered.add(stream.path)
        elif not stream.rolls and not stream.in_bulk:
            continue
        elif not scope or any(locked[copy].any() for copy in copies):
            over.append(stream.path)
        elif any(around.flat[copy].any() for copy in copies):
            beside.append(stream.path)
    return Lock(name, contents, (inside, over, beside))
