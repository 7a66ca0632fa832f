"""Sponge schematics, as WorldEdit has them: version 2, or 3 as `schem3`."""

from __future__ import annotations

import numpy as np
from nbtlib import ByteArray, Compound, Double, Float, Int, IntArray, List, Short, String

from levelc.algorithms.grid import Array
from levelc.export.formats import Output
from levelc.export.worlds.site_entities import with_site_entities
from levelc.minecraft import nbt
from levelc.minecraft.block_export import Export
from levelc.minecraft.mobs import mobs_of
from levelc.minecraft.nbt import Tag
from levelc.model.level import Level
from levelc.sources.worlds.block_contents import block_contents


def _varints(numbers: Array) -> Array:
    """Seven bits to a byte, lowest first. The top bit says that more follow."""
    shifts = np.arange(0, max(1, int(numbers.max()).bit_length()), 7, dtype=np.int32)
    rests = numbers[:, None] >> shifts
    parts = (rests & 127 | (rests > 127) * np.uint8(128)).astype(np.uint8)
    found: Array = parts[(rests > 0) | (shifts == 0)].view(np.int8)
    return found


def encode(level: Level, output: Output) -> bytes:
    export, is_third = Export(level, block_contents), output.format == "schem3"

    def record(id: str, position: Tag, data: Tag) -> dict[str, Tag]:
        return {**({"Data": data} if is_third else data), "Id": String(id), "Pos": position}

    palette = Compound({str(block): Int(number) for number, block in enumerate(export.palette)})
    data = ByteArray(_varints(export.states.transpose(1, 2, 0).ravel()))
    contents = nbt.compounds(
        [record(id, IntArray(at), tag) for at, id, tag in export.block_entities()]
    )
    mobs = []
    for mob in mobs_of(with_site_entities(level), export.version, level.origin):
        # WorldEdit counts from the corner only in version 3. In version 2 it has world positions,
        # though the specification doesn't, and it drops a mob that then lies outside.
        position = np.subtract(mob.position, level.origin if is_third else 0)
        mob.data.setdefault("Rotation", List[Float]([0, 0]))  # Or it refuses the whole file.
        mobs.append(record(mob.id, List[Double](position.tolist()), mob.data))
    root = Compound(
        Version=Int(3 if is_third else 2),
        DataVersion=Int(export.data_version),
        **dict(zip(("Width", "Height", "Length"), map(Short, level.size), strict=True)),
    )
    # Either way, WorldEdit pastes the lowest corner at the player, or with -o at the origin.
    if is_third:
        root["Offset"] = IntArray([0, 0, 0])
        root["Metadata"] = Compound(WorldEdit=Compound(Origin=IntArray(level.origin)))
        root["Blocks"] = Compound(Palette=palette, Data=data, BlockEntities=contents)
        root["Entities"] = nbt.compounds(mobs)
        return nbt.dumps(Compound(Schematic=root))
    root["Offset"] = IntArray(level.origin)
    root["Metadata"] = Compound({f"WEOffset{axis}": Int(0) for axis in "XYZ"})
    root.update(
        PaletteMax=Int(len(palette)), Palette=palette, BlockData=data, BlockEntities=contents
    )
    root["Entities"] = nbt.compounds(mobs)  # Last: prefabs.py tells 0.3.0's files by their order.
    return nbt.dumps(root, "Schematic")
