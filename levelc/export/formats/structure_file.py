"""The game's own structure files, for structure blocks, /place and data packs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from nbtlib import Compound, Int, List, String

from levelc.algorithms.grid import Array, Vec
from levelc.export.formats import Output
from levelc.export.worlds.site_entities import with_site_entities
from levelc.minecraft import nbt
from levelc.minecraft.block_export import VOID, Export
from levelc.minecraft.mobs import Mob, mobs_of
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import state_tag
from levelc.model.block import Block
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


def structure(
    states: Array,
    palette: Sequence[Block],
    block_entities: Iterable[tuple[Vec, str, Tag]],
    mobs: Iterable[Mob],
    data_version: int,
) -> bytes:
    """`states[x, y, z]` indexes `palette`. Cells of structure_void are left out."""
    plain = np.array([block != VOID for block in palette])[states]
    count, filled = int(plain.sum()), []
    for at, id, data in block_entities:
        filled.append(_block(at, states[at], nbt=Compound(data, id=String(id))))
        plain[at] = False
    entities = [
        {
            "pos": mob.position,
            "blockPos": List[Int](mob.cell),
            "nbt": Compound(mob.data, id=String(mob.id), Pos=mob.position),
        }
        for mob in mobs
    ]
    root = Compound(
        DataVersion=Int(data_version),
        size=List[Int](states.shape),
        palette=nbt.compounds([state_tag(block, data_version) for block in palette]),
        blocks=nbt.Packed(count, _plain_blocks(states, plain) + b"".join(filled)),
        entities=nbt.compounds(entities),
    )
    return nbt.dumps(root)


def encode(level: Level, output: Output) -> bytes:
    export = Export(level, block_contents)
    mobs = mobs_of(with_site_entities(level), export.version)
    return structure(
        export.states, export.palette, export.block_entities(), mobs, export.data_version
    )
