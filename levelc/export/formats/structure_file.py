"""The game's own structure files, for structure blocks, /place and data packs."""

from __future__ import annotations

import numpy as np
from nbtlib import Compound, Int, List, String

from levelc.algorithms.grid import Array, Vec
from levelc.export.formats import Output
from levelc.export.worlds.site_entities import with_site_entities
from levelc.minecraft import nbt
from levelc.minecraft.block_export import VOID, Export
from levelc.minecraft.mobs import mobs_of
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import state_tag
from levelc.model.level import Level
from levelc.sources.worlds.block_contents import block_contents


def _block(at: Vec, state: int, **more: Tag) -> bytes:
    return nbt.payload_of(Compound(pos=List[Int](at), state=Int(state), **more))


def _plain_blocks(states: Array, wanted: Array) -> bytes:
    y, x, z = np.nonzero(wanted.transpose(1, 0, 2))  # From the ground up, as the game orders them.
    records = np.tile(np.frombuffer(_block((0, 0, 0), 0), np.uint8), (len(x), 1))
    for start, numbers in zip(nbt.PLAIN_BLOCK, (x, y, z, states[x, y, z]), strict=True):
        records[:, start : start + 4] = numbers.astype(">i4")[:, None].view(np.uint8)
    return records.tobytes()


def encode(level: Level, output: Output) -> bytes:
    export = Export(level, block_contents)
    plain = np.array([block != VOID for block in export.palette])[export.states]
    count, filled = int(plain.sum()), []
    for at, id, data in export.block_entities():
        filled.append(_block(at, export.states[at], nbt=Compound(data, id=String(id))))
        plain[at] = False
    mobs = [
        {
            "pos": mob.position,
            "blockPos": List[Int](mob.cell),
            "nbt": Compound(mob.data, id=String(mob.id), Pos=mob.position),
        }
        for mob in mobs_of(with_site_entities(level), export.version)
    ]
    root = Compound(
        DataVersion=Int(export.data_version),
        size=List[Int](level.size),
        palette=nbt.compounds([state_tag(block, export.data_version) for block in export.palette]),
        blocks=nbt.Packed(count, _plain_blocks(export.states, plain) + b"".join(filled)),
        entities=nbt.compounds(mobs),
    )
    return nbt.dumps(root)
