"""The two files of mcg, the map generator of the ToMCAT project, as it writes them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from levelc.algorithms.grid import AXES, Array, Vec, coordinates, tiles_used
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.minecraft.catalogue import completed
from levelc.minecraft.neighbour_states import block_of
from levelc.minecraft.old_names import old_equipment, old_material, old_mob
from levelc.model.block import Block, parse
from levelc.model.level import Json, Level
from levelc.model.selection import AIR, SOLID, TALL
from levelc.query.semantic.parts import FACINGS, MapObject, Place
from levelc.query.semantic.semantic_map import SemanticMap

_LEAST_BYTES = len('{"material":"log","x":"0","y":"0","z":"0"},')


def _dumps(data: Json) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"))


def _point(at: Vec) -> dict[str, int]:
    return dict(zip(AXES, at, strict=True))


def _bounds(corners: Iterable[Vec], **more: Json) -> dict[str, Json]:
    return {"bounds": {"coordinates": list(map(_point, corners)), **more}}


def _refuse(what: str, names: set[str]) -> None:
    if names:
        listed = ", ".join(f"`{name}`" for name in sorted(names)[:8]) + ", ..." * (len(names) > 8)
        raise InputError(
            f"mcg is for Minecraft 1.11.2, which has no {what} like {listed}",
            hints=[f"use another {what}, or write the level as .schem"],
        )


def _record(block: Block, material: str) -> dict[str, Json]:
    """The states that the mod can set. mcg writes `open` as a boolean, and the rest as strings."""
    state = dict(completed(block).properties)
    record: dict[str, Json] = {"material": material}
    if "trapdoor" in block.id:
        return record
    if state.get("facing") in FACINGS:
        record["facing"] = state["facing"]
    if material.endswith(("_door", "_gate")):
        record["open"] = state.get("open") == "true"
    if material.endswith(("_door", "_gate", "lever")):
        record["powered"] = state.get("powered", "false")
    return record


def _records(level: Level) -> dict[int, dict[str, Json]]:
    """For each tile that is used and leaves a block."""
    records, lacking = {}, set()
    for number in tiles_used(level.grid, len(level.setting.tiles)):
        tile = level.setting.tiles[number]
        block = block_of(tile)
        if not block or not (material := old_material(block)):
            lacking.add(block.id if block else tile.name)
        elif material != AIR:
            records[number] = _record(block, material)
    _refuse("block", lacking)
    return records


def _mob(thing: MapObject) -> dict[str, Json]:
    return {"mob_type": old_mob(thing.game_id), **old_equipment(thing.equipment)}


def _too_large(blocks: int) -> InputError:
    return InputError(
        f"{blocks:,} blocks would take mcg's file past the limit of "
        f"{limits.LEVEL_FILE_BYTES:,} bytes",
        hints=["write the level as .schem"],
    )


def _low_level(level: Level, records: dict[int, dict[str, Json]], mobs: list[MapObject]) -> str:
    cells = np.flatnonzero(np.isin(level.grid, list(records)))
    if len(cells) * _LEAST_BYTES > limits.LEVEL_FILE_BYTES:
        raise _too_large(len(cells))
    # The mod places blocks in order, and a torch or a ladder falls unless its wall came first.
    holds = np.array([SOLID in t.traits and TALL not in t.traits for t in level.setting.tiles])
    cells = cells[np.argsort(~holds[level.grid.flat[cells]], kind="stable")]
    starts = {number: _dumps(record)[:-1] for number, record in records.items()}
    xs, ys, zs = (coordinates(cells, level.size) + level.origin).T.tolist()
    blocks = ",".join(
        f'{starts[number]},"x":"{x}","y":"{y}","z":"{z}"}}'
        for number, x, y, z in zip(level.grid.flat[cells].tolist(), xs, ys, zs, strict=True)
    )
    entities = [_mob(mob) | {k: str(v) for k, v in _point(mob.position).items()} for mob in mobs]
    text = f'{{"blocks":[{blocks}],"entities":{_dumps(entities)}}}'
    if len(text) > limits.LEVEL_FILE_BYTES:
        raise _too_large(len(cells))
    return text


def _location(place: Place, level: Level, building: Array, materials: list[str]) -> Json:
    """A room's material is the commonest in it and around it. As in mcg, a group has none."""
    material = "blank"
    if not place.children:
        found = building[level.grid[place.bounds.window(level.origin, 1)]]
        if len(found := found[found >= 0]):
            material = materials[np.bincount(found).argmax()]
    record = {"child_locations": place.children, "id": place.id, "material": material}
    return record | _bounds(place.bounds, type="cuboid")


def _doors(level: Level, records: dict[int, dict[str, Json]]) -> list[Json]:
    """mcg lists these among the locations, with no id."""
    doors = {n: record for n, record in records.items() if record["material"].endswith("_door")}
    cells = np.flatnonzero(np.isin(level.grid, list(doors)))
    places = (coordinates(cells, level.size) + level.origin).tolist()
    return [
        doors[number] | {"open": _dumps(doors[number]["open"])} | _bounds([at], type="block")
        for number, at in zip(level.grid.flat[cells].tolist(), places, strict=True)
    ]


def _semantic(
    world: SemanticMap, records: dict[int, dict[str, Json]], mobs: list[MapObject]
) -> str:
    level = world.level
    materials = sorted({record["material"] for record in records.values()})
    building = np.full(len(level.setting.tiles), -1)
    for number, record in records.items():
        if SOLID in level.setting.tiles[number].traits:
            building[number] = materials.index(record["material"])
    locations = [_location(p, level, building, materials) for p in world.children_first()]
    connections = [
        {
            **_bounds(link.bounds, type="rectangle"),
            "connected_locations": [link.first, link.second],
            "id": link.id,
            "name": f"{link.type} from {link.first} to {link.second}",
            "type": link.type,
        }
        for link in world.connections.values()
    ]
    objects = [
        _bounds([thing.position], type="block", material=old_material(parse(thing.block)))
        | {"id": thing.id, "type": thing.type}
        for thing in world.objects.values()
    ]
    entities = [_mob(mob) | _bounds([mob.position]) for mob in mobs]
    locations += _doors(level, records)
    return _dumps(
        dict(connections=connections, entities=entities, locations=locations, objects=objects)
    )


def encode(level: Level, output: Output) -> list[bytes]:
    """semantic_map.json, then low_level_map.json."""
    if not level.setting.minecraft:
        raise InputError(
            "mcg's files hold Minecraft blocks, and this is not a Minecraft level",
            hints=["the formats pddl, asp, graph and blueprint take any level"],
        )
    if level.base is not None:  # mcg lists blocks one by one, so the land itself is left out.
        built = np.where(level.grid == level.base.grid, np.uint16(level.setting.air), level.grid)
        level = replace(level, grid=built)
    records, world = _records(level), SemanticMap(level)
    mobs = [thing for thing in world.entities.values() if thing.game_id]
    mobs = [mob for mob in mobs if not mob.game_id.endswith(("boat", "raft"))]  # It has only mobs.
    _refuse("mob", {mob.game_id for mob in mobs if not old_mob(mob.game_id)})
    _refuse("block", {o.block for o in world.objects.values() if not old_material(parse(o.block))})
    low_level = _low_level(level, records, mobs)
    return [_semantic(world, records, mobs).encode(), low_level.encode()]
