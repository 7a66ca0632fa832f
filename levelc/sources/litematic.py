"""Reading Litematica's schematics. All their regions go into one level."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, is_inside, vec
from levelc.base.errors import InputError
from levelc.minecraft import litematica
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import read_state
from levelc.model.level import Level
from levelc.sources.prefab_builder import AIR, VOID, Prefab

_VERSIONS = range(5, 8)  # Those from Minecraft 1.13 on.
_FLATTENING = 1519  # The DataVersion of 1.13.


class _Region(NamedTuple):
    """Its entities count from `position`, which may be any corner, and its blocks from `low`."""

    tag: Tag
    position: Array
    low: Array
    size: Array


def _region(tag: Tag) -> _Region:
    position, size = (np.array([int(tag[key][a]) for a in "xyz"]) for key in ("Position", "Size"))
    return _Region(tag, position, position + np.minimum(size + 1, 0), np.abs(size))


def _add_blocks(prefab: Prefab, region: _Region, corner: Array) -> None:
    """Where regions overlap, the later wins, except that its air hides nothing."""
    states = (read_state(state, prefab.data_version) for state in region.tag["BlockStatePalette"])
    palette = np.array([prefab.number(block) for block in states], np.uint16)
    width, height, depth = region.size.tolist()
    numbers = litematica.unpacked(region.tag["BlockStates"], len(palette), width * height * depth)
    tiles = palette[numbers].reshape(height, depth, width).transpose(2, 0, 1)
    box = prefab.grid[tuple(map(slice, corner, corner + region.size))]
    air, void = prefab.number(AIR), prefab.number(VOID)
    np.copyto(box, tiles, where=(box == void) | ((tiles != air) & (tiles != void)))
    for record in region.tag.get("TileEntities", ()):
        at = vec(record[axis] for axis in "xyz")
        if not is_inside(at, box.shape):
            raise ValueError(f"{list(at)} lies outside its region")
        if tiles[at] not in (air, void):
            data = {key: tag for key, tag in record.items() if key not in ("id", "x", "y", "z")}
            prefab.fill(corner + at, str(record.get("id", "")), data)


def read_litematic(root: Tag, name: str) -> Level:
    version, data_version = int(root["Version"]), int(root.get("MinecraftDataVersion", 0))
    if version > _VERSIONS[-1]:
        raise InputError(
            f"{name} is a Litematica schematic of version {version}, and levelc reads "
            f"{_VERSIONS[0]} to {_VERSIONS[-1]}"
        )
    if data_version < _FLATTENING:
        raise InputError(
            f"{name} is from before Minecraft 1.13",
            hints=["load it in a later version of Litematica, and save it again"],
        )
    if not (regions := [r for r in map(_region, root["Regions"].values()) if r.size.all()]):
        raise InputError(f"{name} has no region with blocks in it")
    low = np.min([region.low for region in regions], axis=0)
    high = np.max([region.low + region.size for region in regions], axis=0)
    prefab, seen = Prefab(name, vec(high - low), data_version), set[tuple[int, ...]]()
    for region in regions:
        _add_blocks(prefab, region, region.low - low)
        records = [record for record in region.tag.get("Entities", ()) if "id" in record]
        for record in records:
            if tuple(record.get("UUID", ())) not in seen:  # One may stand in two regions.
                position = np.array(record["Pos"], float) + region.position - low
                prefab.add_mob(position.tolist(), str(record["id"]), record)
        seen |= {tuple(record["UUID"]) for record in records if "UUID" in record}
    origin = root.get("Metadata", {}).get(litematica.ORIGIN)
    return prefab.level((0, 0, 0) if origin is None else vec(low + origin))
