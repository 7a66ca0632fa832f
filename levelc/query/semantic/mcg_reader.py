"""A level from mcg's files."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, product
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array, Vec, cell_at, is_inside, vec
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import DEFAULT_VERSION, completed, entry_of, tile_of
from levelc.minecraft.neighbour_states import finished, partner
from levelc.model.block import Block, parse
from levelc.model.geometry import checked_size
from levelc.model.level import MINECRAFT_MOVEMENT, Connection, Entity, Kind, Level, Region, Setting
from levelc.model.selection import AIR, SPAWN
from levelc.query.semantic.ids import word
from levelc.query.semantic.mcg_documents import Documents, Item, Location
from levelc.query.semantic.parts import BED, CONTAINER, DOOR, FACINGS, Bounds, moved
from levelc.query.semantic.semantic_map import SemanticMap

_MOST_REGION_CELLS = 2 * limits.LEVEL_BLOCKS  # Of all boxes together, as they may overlap.
_MOST_ENDS = 16  # Of one connection, as each pair of them is joined.
# Where an entity goes if its cell has one already: the nearest first, and never down.
_NEARBY = sorted(
    product(range(-2, 3), range(3), range(-2, 3)), key=lambda d: (d[1], math.hypot(*d))
)


def _add_other_halves(blocks: dict[Vec, Block]) -> None:
    """mcg writes the lower half of a door, and doesn't tell the head of a bed from its foot."""
    seconds = {block: rest for block in set(blocks.values()) if (rest := partner(block))}
    firsts = [at for at, block in blocks.items() if block in seconds]
    # From the back, so that the first of two alike is the foot.
    for at in sorted(firsts, key=lambda at: int(np.dot(at, seconds[blocks[at]][0]))):
        if (block := blocks[at]) in seconds:
            offset, second = seconds[block]
            there = blocks.get(beyond := moved(at, offset), Block(AIR))
            if entry_of(block.id).form == "door" or there in (block, Block(AIR)):
                blocks[beyond] = second


def _extent(documents: Documents, boxes: list[Bounds], path: Path) -> Bounds:
    corners = [*documents.blocks, *chain(*boxes), *(item.at for item in documents.entities)]
    if not corners:
        raise InputError(f"{path} has no blocks and no locations")
    return Bounds(vec(np.min(at := np.array(corners), axis=0)), vec(at.max(axis=0)))


def _size(bounds: Bounds) -> Vec:
    return vec(high - low + 1 for low, high in zip(*bounds, strict=True))


def _cells(bounds: Bounds, level: Level, margin: int = 0) -> Array:
    window = zip(bounds.window(level.origin, margin), level.size, strict=True)
    x, y, z = np.ix_(*(np.arange(*span.indices(length)) for span, length in window))
    cells: Array = ((x * level.size[1] + y) * level.size[2] + z).ravel()
    return cells


def _gap(first: Bounds, second: Bounds) -> int:
    sides = zip(*first, *second, strict=True)
    return sum(max(0, low - top, bottom - high) for low, high, bottom, top in sides)


def _parents(locations: Sequence[Location], warnings: list[str]) -> list[int | None]:
    """Children come before their parents, so an id means the latest of that name with no parent."""
    parents: list[int | None] = [None] * len(locations)
    orphans: dict[str, list[int]] = defaultdict(list)
    unmet = []
    for number, location in enumerate(locations):
        for child in location.children:
            if orphans[child]:
                parents[orphans[child].pop()] = number
            else:
                unmet.append((number, child))
        orphans[location.id].append(number)
    # Files from other hands put parents first.
    for number, child in unmet:
        root, depth = number, 0
        while (above := parents[root]) is not None and depth <= limits.RULE_DEPTH:
            root, depth = above, depth + 1
        if depth > limits.RULE_DEPTH:
            raise InputError(f"locations are nested past the limit of {limits.RULE_DEPTH}")
        if (found := next((n for n in orphans[child] if n != root), None)) is None:
            warnings.append(f"`{locations[number].id}` lists a child `{child}` that isn't there")
        else:
            orphans[child].remove(found)
            parents[found] = number
    return parents


def _regions(documents: Documents, level: Level) -> tuple[Region, ...]:
    """`house_0_room_1` is a region called `house_room`, with the id as its label."""
    parents = _parents(documents.locations, documents.warnings)
    return tuple(
        Region(
            word(re.sub(r"\d+", " ", location.id), "location"),
            _cells(location.bounds, level),
            parent,
            {"label": location.id},
        )
        for location, parent in zip(documents.locations, parents, strict=True)
    )


def _stated_connections(documents: Documents, level: Level) -> Iterator[Connection]:
    doors, locations, named = level.setting.having(DOOR), documents.locations, defaultdict(list)
    for number, location in enumerate(locations):
        named[location.id].append(number)
    for passage in documents.passages:
        if len(passage.ends) > _MOST_ENDS:
            raise InputError(f"`{passage.id}` joins more than {_MOST_ENDS} locations")
        ends = {
            min((_gap(locations[n].bounds, passage.bounds), n) for n in named[name])[1]: None
            for name in passage.ends
            if name in named
        }
        if len(ends) < max(2, len(set(passage.ends))):
            documents.warnings.append(f"`{passage.id}` leads to a location that isn't there")
        cells = _cells(passage.bounds, level)
        if passage.type == DOOR and not doors[level.grid.flat[cells]].any():
            # mcg's own worlds mark the cells in front of a door, and not the door.
            near = _cells(passage.bounds, level, margin=1)
            if len(found := near[doors[level.grid.flat[near]]]):
                cells = found
        yield from (Connection(first, second, cells) for first, second in combinations(ends, 2))


def _doorways(level: Level) -> Iterator[Connection]:
    """For a file that lists no connections: each door with different regions on its two sides."""
    world = SemanticMap(level)
    for at in map(vec, np.argwhere(level.setting.having(DOOR)[level.grid])):
        door = completed(parse(level.tile(*at).name))
        if door.get("half") == "lower":
            ahead, here = FACINGS[door.get("facing")], moved(at, level.origin)
            first, second = (world.region_at(moved(here, ahead, way)) for way in (-1, 1))
            if first and second and first is not second:
                cells = [cell_at(cell, level.size) for cell in (at, moved(at, (0, 1, 0)))]
                yield Connection(first.number, second.number, np.array(cells))


def _is_furniture(item: Item) -> bool:
    """Beds and containers are objects already."""
    block = item.properties["block"]
    traits = tile_of(Block(block)).traits
    return (BED in traits and item.type == BED) or (CONTAINER in traits and item.type == block)


def _open_cells_near(start: Vec, level: Level) -> Iterator[Vec]:
    for at in (moved(start, offset) for offset in _NEARBY):
        if is_inside(at, level.size) and not level.tile(*at).traits:
            yield at


def _with_entities(level: Level, documents: Documents) -> Level:
    kinds = {SPAWN: Kind(SPAWN, (SPAWN,), "S", {}, {})}
    known: dict[tuple[str, str], str] = {}
    placed: dict[Vec, str] = {}
    objects = {item.at: item for item in documents.objects if not _is_furniture(item)}
    for item in (*objects.values(), *documents.entities):
        if (key := (item.type, repr(item.properties))) not in known:
            if len(kinds) >= limits.TILE_KINDS:
                raise InputError(f"a level has at most {limits.TILE_KINDS:,} kinds of entity")
            name = stem = word(item.type, "entity")
            number = 1
            while name in kinds:  # The same type, with other equipment or another block.
                name = f"{stem}_{(number := number + 1)}"
            family = (name,) if stem in (name, SPAWN) else (name, stem)
            known[key], kinds[name] = name, Kind(name, family, "E", item.properties, {})
        start = moved(item.at, level.origin, -1)
        at: Vec | None = start
        if start in placed:
            at = next((cell for cell in _open_cells_near(start, level) if cell not in placed), None)
            outcome = "was moved" if at else "was left out"
            documents.warnings.append(f"`{item.type}` at {item.at} shared its cell, and {outcome}")
        if at:
            placed[at] = known[key]
    return replace(
        level,
        setting=replace(level.setting, kinds=tuple(kinds.values())),
        entities=tuple(Entity(kind, at) for at, kind in sorted(placed.items())),
    )


def read_mcg(path: Path) -> Level:
    """From a folder, or from either of its two files."""
    documents = Documents(path)
    _add_other_halves(documents.blocks)
    boxes = [part.bounds for part in documents.locations] + [p.bounds for p in documents.passages]
    extent = _extent(documents, boxes, path)
    grid = np.zeros(checked_size(_size(extent)), np.uint16)
    if sum(math.prod(_size(box)) for box in boxes) > _MOST_REGION_CELLS:
        raise InputError(f"the locations of {path} have more than {_MOST_REGION_CELLS:,} cells")
    palette = dict.fromkeys([Block(AIR), *documents.blocks.values()])
    numbers = {block: number for number, block in enumerate(palette)}
    at = np.array(list(documents.blocks), np.intp).reshape(-1, 3) - extent.low
    grid[tuple(at.T)] = [numbers[block] for block in documents.blocks.values()]
    setting = Setting(
        tuple(map(tile_of, palette)), (), MINECRAFT_MOVEMENT, minecraft=DEFAULT_VERSION
    )
    level = finished(Level(setting, grid, origin=extent.low))
    level = replace(level, regions=_regions(documents, level))
    connections = _stated_connections(documents, level) if documents.passages else _doorways(level)
    level = _with_entities(replace(level, connections=tuple(connections)), documents)
    return replace(level, warnings=tuple(documents.warnings))
