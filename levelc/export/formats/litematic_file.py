"""Litematica's schematics, with the level as one region."""

from __future__ import annotations

import numpy as np
from nbtlib import Compound, Int, IntArray, Long, LongArray, String

from levelc.algorithms.grid import Vec
from levelc.export.formats import Output
from levelc.export.worlds.site_entities import with_site_entities
from levelc.minecraft import litematica, nbt
from levelc.minecraft.block_export import Export
from levelc.minecraft.items import since
from levelc.minecraft.mobs import mobs_of
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import state_tag
from levelc.model.block import Block
from levelc.model.level import Level
from levelc.sources.worlds.block_contents import block_contents

_AIR = Block("minecraft:air")


def _xyz(numbers: Vec) -> Tag:
    return Compound(zip("xyz", map(Int, numbers), strict=True))


def encode(level: Level, output: Output) -> bytes:
    export, name = Export(level, block_contents), str((level.recipe or {}).get("grammar", "level"))
    palette, states = export.palette, export.states.transpose(1, 2, 0).ravel()
    if palette[0] != _AIR:  # Litematica takes number 0 for air, whatever the palette says.
        palette, states = [_AIR, *palette], states + 1
    contents = [{**data, "id": String(id), **_xyz(at)} for at, id, data in export.block_entities()]
    mobs = [
        {**mob.data, "id": String(mob.id), "Pos": mob.position}
        for mob in mobs_of(with_site_entities(level), export.version)
    ]
    region = Compound(
        Position=_xyz((0, 0, 0)),
        Size=_xyz(level.size),
        BlockStatePalette=nbt.compounds([state_tag(b, export.data_version) for b in palette]),
        BlockStates=LongArray(litematica.packed(states, len(palette))),
        TileEntities=nbt.compounds(contents),
        Entities=nbt.compounds(mobs),
        PendingBlockTicks=nbt.compounds([]),
        PendingFluidTicks=nbt.compounds([]),
    )
    metadata = Compound(
        Name=String(name),
        Author=String("levelc"),
        Description=String("Origin: {} {} {}".format(*level.origin) if any(level.origin) else ""),
        RegionCount=Int(1),
        TotalVolume=Int(len(states)),
        TotalBlocks=Int(np.count_nonzero(states)),
        TimeCreated=Long(0),  # So that one level always gives the same bytes.
        TimeModified=Long(0),
        EnclosingSize=_xyz(level.size),
    )
    metadata[litematica.ORIGIN] = IntArray(level.origin)
    root = Compound(
        MinecraftDataVersion=Int(export.data_version),
        Version=Int(7 if since("1.20.5", export.version) else 6),
        SubVersion=Int(1),
        Metadata=metadata,
        Regions=Compound({name: region}),
    )
    return nbt.dumps(root)
