"""Working out the parts of a semantic map from a level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from levelc.algorithms.grid import Array, Vec, coordinates, vec
from levelc.base.errors import InputError
from levelc.minecraft.neighbour_states import block_of
from levelc.model.block import Block
from levelc.model.level import Connection, Level, Tile
from levelc.model.selection import SOLID, SPAWN
from levelc.query.semantic.ids import Ids, word
from levelc.query.semantic.parts import (
    BED,
    CONTAINER,
    CORRIDOR,
    DOOR,
    FACINGS,
    OPENING,
    STAIRS,
    Bounds,
    Link,
    MapObject,
    Place,
    moved,
)


def _family_tree(level: Level) -> dict[int, tuple[int | None, int]]:
    """The parent and the depth of each region that has cells. Empty ones are passed over."""
    regions = level.regions
    nearest: dict[int | None, tuple[int | None, int]] = {None: (None, 0)}  # What a child gets.
    tree = {}
    for start in range(len(regions)):
        line: list[int] = []
        number: int | None = start
        while number is not None and number not in nearest:
            if not 0 <= number < len(regions) or len(line) > len(regions):
                raise InputError(f"the parents of region `{regions[start].name}` lead nowhere")
            line.append(number)
            number = regions[number].parent
        for number in reversed(line):
            nearest[number] = inherited = nearest[regions[number].parent]
            if len(regions[number].cells):
                tree[number], nearest[number] = inherited, (number, inherited[1] + 1)
    return tree


def places_of(level: Level, ids: Ids) -> list[Place]:
    """Numbered by where they are, so that the order of the derivation doesn't show in ids."""
    tree, regions = _family_tree(level), level.regions
    bounds = {number: Bounds.around(regions[number].cells, level) for number in tree}
    order = sorted(tree, key=lambda n: (bounds[n].reading_order, tree[n][1], regions[n].name))
    types = [word(regions[number].name, "region") for number in order]
    given = (regions[number].attributes.get("label") for number in order)
    labels = ["" if label is None else str(label) for label in given]
    id_of: dict[int | None, str] = dict(zip(order, ids.labelled(types, labels), strict=True))
    children = defaultdict(list)
    for number in order:
        children[tree[number][0]].append(id_of[number])
    return [
        Place(
            id=id_of[number],
            type=type_,
            label=label,
            bounds=bounds[number],
            parent=id_of.get(tree[number][0]),
            children=tuple(children[number]),
            depth=tree[number][1],
            attributes=regions[number].attributes,
            number=number,
        )
        for number, type_, label in zip(order, types, labels, strict=True)
    ]


def door_tiles(level: Level) -> Array:
    """For each tile number, whether it is a door: one that swings, or that opens during play."""

    def is_door(tile: Tile) -> bool:
        barring = {SOLID in traits for traits in (tile.traits, *(t for _, t in tile.when))}
        return DOOR in tile.traits or bool(tile.effect) or len(barring) > 1

    return np.array(list(map(is_door, level.setting.tiles)))


def _is_one_cell_long(level: Level, connection: Connection) -> bool:
    """Whether a cell of it touches both regions."""
    across = (0, 0, 1) if level.geometry.is_deep else (0, 1, 0)
    steps = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), across, np.negative(across)])
    near = coordinates(connection.cells, level.size)[:, None] + steps
    cells = np.ravel_multi_index(tuple(np.moveaxis(near, -1, 0)), level.size, mode="clip")
    first, second = (
        np.isin(cells, level.regions[end].cells).any(axis=1)
        for end in (connection.first, connection.second)
    )
    return bool((first & second).any())


def links_of(level: Level, places: Mapping[int, Place], ids: Ids) -> list[tuple[Link, Array]]:
    """Each connection, with its cells."""
    doors, found = door_tiles(level), []
    for connection in level.connections:
        if connection.first not in places or connection.second not in places:
            continue
        first, second = places[connection.first], places[connection.second]
        cells = np.asarray(connection.cells, np.intp)
        if doors[level.grid.flat[cells]].any():
            type_ = DOOR
        elif level.geometry.is_deep and first.bounds.low[1] != second.bounds.low[1]:
            type_ = STAIRS
        else:
            type_ = CORRIDOR if len(cells) and not _is_one_cell_long(level, connection) else OPENING
        if len(cells):
            bounds = Bounds.around(cells, level)
        else:
            nearest = vec(np.clip(second.bounds.low, *first.bounds))
            bounds = Bounds(nearest, nearest)
        found.append((Link("", type_, first.id, second.id, bounds, connection.one_way), cells))
    found.sort(key=lambda pair: (pair[0].bounds.reading_order, pair[0]))
    return [(link._replace(id=ids.numbered(link.type)), cells) for link, cells in found]


def _other_half(block: Block, is_bed: bool) -> Vec | None:
    """The way to the rest of a bed or a double chest."""
    x, _, z = ahead = FACINGS.get(block.get("facing", "north"), (0, 0, 0))
    if is_bed:
        return (-x, 0, -z) if block.get("part") == "head" else ahead
    return {"left": (-z, 0, x), "right": (z, 0, -x)}.get(block.get("type"))


def _furniture(level: Level, taken: set[Vec]) -> Iterator[MapObject]:
    setting = level.setting
    wanted = (setting.having(BED) | setting.having(CONTAINER))[level.grid]
    tiles = {moved(vec(at), level.origin): level.tile(*at) for at in np.argwhere(wanted).tolist()}
    for at, tile in tiles.items():
        if at in taken:
            continue
        is_bed, end = BED in tile.traits, at
        block = block_of(tile) or Block(tile.name)
        way = _other_half(block, is_bed) if setting.minecraft else None
        if way and (beyond := moved(at, way)) in tiles and beyond not in taken:
            other = block_of(tiles[beyond]) or Block("")
            if other.id == block.id and _other_half(other, is_bed) == moved((0, 0, 0), way, -1):
                end = beyond
        taken |= {at, end}
        type_ = BED if is_bed else word(block.id.rpartition(":")[2], CONTAINER)
        yield MapObject("", type_, at, Bounds(at, end), block=tile.name)


def things_of(level: Level, ids: Ids) -> tuple[list[MapObject], list[MapObject], list[MapObject]]:
    """The objects, the entities and the spawns, not yet with their regions."""
    objects, entities, spawns = [], [], []
    for entity in level.entities:
        name, cell, _ = entity
        kind, at = level.setting.kind_named[name], moved(cell, level.origin)
        thing = MapObject("", word(name, "entity"), at, Bounds(at, at))
        own = level.properties_of(entity) if level.setting.minecraft else {}
        if SPAWN in kind.family:
            spawns.append(thing)
        elif own.get("block"):
            objects.append(thing._replace(block=str(own["block"])))
        else:
            held = own.get("equipment") or ()
            equipment = tuple(map(str, held if isinstance(held, list | tuple) else [held]))
            entities.append(thing._replace(game_id=str(own.get("id", "")), equipment=equipment))
    objects += _furniture(level, {thing.position for thing in objects})
    for things in (objects, entities):
        things.sort(key=lambda thing: (thing.bounds.reading_order, thing.type))
    spawns.sort(key=lambda thing: thing.position)  # As the players are numbered.
    for things in (objects, entities, spawns):
        things[:] = [thing._replace(id=ids.numbered(thing.type)) for thing in things]
    return objects, entities, spawns
