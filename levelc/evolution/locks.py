"""Regions that breeding must leave as they are."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from levelc.errors import InputError, suggest_or_list
from levelc.evolution.genomes import Genome, Tree, parent_of
from levelc.expand.canvas import Canvas
from levelc.level.grid import Array, Vec, cell_at
from levelc.level.model import Level
from levelc.semantic.naming import Ids
from levelc.semantic.surveying import places_of

if TYPE_CHECKING:
    from levelc.steering import Stream
    from levelc.world import World

Part = str | tuple[Vec, Vec]  # A region's id, or the lowest and highest corners of a box.


def region_ids(level: Level) -> dict[str, int]:
    """The semantic map's ids, each with its index in `level.regions`."""
    return {place.id: place.number for place in places_of(level, Ids())}


def _contents(level: Level, cells: Array, is_box: bool) -> str:
    """A box is drawn round a shape, so whatever is merely placed or strewn in it may change."""
    loose = is_box and not level.is_deep
    names = ["" if loose and tile.is_scenery else tile.name for tile in level.setting.tiles]
    tiles = [names[number] for number in level.grid.flat[cells].tolist()]
    held = set(() if is_box else cells.tolist())
    entities = sorted(e for e in level.entities if cell_at(e.at, level.size) in held)
    x, y, z = np.unravel_index(cells, level.size)
    plan = (x, y if level.size[2] == 1 else z)
    heights = None if level.heights is None else level.heights[plan].tolist()
    return hashlib.sha256(repr((tiles, entities, heights)).encode()).hexdigest()


class Lock(NamedTuple):
    """`nodes` has the subtrees inside the region, then the rolls over it, then those beside it."""

    size: Vec
    cells: Array
    is_box: bool
    contents: str
    nodes: tuple[list[str], list[str], list[str]]

    def holds(self, level: Level) -> bool:
        fits = level.size == self.size
        return fits and _contents(level, self.cells, self.is_box) == self.contents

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
        return np.flatnonzero(inside)
    if part not in (ids := region_ids(level)):
        hints = suggest_or_list(part, ids) or ("name some cells with `region` in the grammar",)
        raise InputError(f"there is no region called `{part}`", hints=hints)
    return level.regions[ids[part]].cells


def lock_of(part: Part, level: Level, world: World, streams: Iterable[Stream]) -> Lock:
    cells, canvas = _cells_of(part, level), Canvas(world)
    locked = np.zeros(level.grid.size, dtype=bool)
    locked[cells] = True
    near = locked.reshape(level.size)
    for axis in range(3):
        steps = np.arange(level.size[axis])
        near = (
            near | near.take(steps - 1, axis, mode="clip") | near.take(steps + 1, axis, mode="clip")
        )
    inside, over, beside, covered = [], [], [], set()
    for stream in streams:
        if parent_of(stream.path) in covered:
            covered.add(stream.path)
            continue
        scope = stream.scope
        copies = canvas.copies(canvas.cells_of(scope), scope.mirrors) if scope else []
        if any(copy.size and locked[copy].all() for copy in copies):
            inside.append(stream.path)
            covered.add(stream.path)
        elif not stream.rolls and not stream.in_bulk:
            continue
        elif not scope or any(locked[copy].any() for copy in copies):
            over.append(stream.path)
        elif any(near.flat[copy].any() for copy in copies):
            beside.append(stream.path)
    is_box = not isinstance(part, str)
    return Lock(level.size, cells, is_box, _contents(level, cells, is_box), (inside, over, beside))
