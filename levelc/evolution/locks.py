"""Regions that breeding must leave as they are."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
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


def region_ids(level: Level) -> dict[str, int]:
    """The semantic map's ids, each with its index in `level.regions`."""
    return {place.id: place.number for place in places_of(level, Ids())}


def _contents(level: Level, cells: Array) -> str:
    names = [tile.name for tile in level.setting.tiles]
    tiles = [names[number] for number in level.grid.flat[cells].tolist()]
    held = set(cells.tolist())
    entities = sorted(e for e in level.entities if cell_at(e.at, level.size) in held)
    x, y, z = np.unravel_index(cells, level.size)
    plan = (x, y if level.size[2] == 1 else z)
    heights = None if level.heights is None else level.heights[plan].tolist()
    return hashlib.sha256(repr((tiles, entities, heights)).encode()).hexdigest()


class Lock(NamedTuple):
    """`inside` has the subtrees that lie in the region, and `around` what else may reach it."""

    size: Vec
    cells: Array
    contents: str
    inside: tuple[str, ...]
    around: tuple[str, ...]

    def holds(self, level: Level) -> bool:
        return level.size == self.size and _contents(level, self.cells) == self.contents

    def restored(self, genome: Genome, parent: Tree, owner: Tree, wholly: bool) -> Genome:
        """With the dice that made the region put back. Only `holds` can say that this worked."""
        for node in (*self.inside, *(self.around if wholly else ())):
            genome = parent.grafted(genome, node, owner, node)
        return genome


def lock_of(region: str, level: Level, world: World, streams: Iterable[Stream]) -> Lock:
    ids = region_ids(level)
    if region not in ids:
        hints = suggest_or_list(region, ids) or ("name some cells with `region` in the grammar",)
        raise InputError(f"there is no region called `{region}`", hints=hints)
    cells, canvas = level.regions[ids[region]].cells, Canvas(world)
    locked = np.zeros(level.grid.size, dtype=bool)
    locked[cells] = True
    inside, around, covered = [], [], set()
    for stream in streams:
        if parent_of(stream.path) in covered:
            covered.add(stream.path)
            continue
        scope = stream.scope
        copies = canvas.copies(canvas.cells_of(scope), scope.mirrors) if scope else []
        if any(copy.size and locked[copy].all() for copy in copies):
            inside.append(stream.path)
            covered.add(stream.path)
        elif (stream.rolls or stream.in_bulk) and (
            not scope or any(locked[copy].any() for copy in copies)
        ):
            around.append(stream.path)
    return Lock(level.size, cells, _contents(level, cells), tuple(inside), tuple(around))
