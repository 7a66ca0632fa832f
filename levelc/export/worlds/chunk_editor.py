"""Making a build's changes in the NBT of one chunk, from 1.18 on."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from nbtlib import Byte, Compound, Int, List, LongArray, String

from levelc.algorithms.grid import Array, vec
from levelc.base.errors import InputError
from levelc.export.worlds.edits import Edits
from levelc.minecraft import nbt
from levelc.minecraft.heightmaps import HEIGHTMAPS, counted_by
from levelc.minecraft.kept_contents import is_same_block, keeps_contents
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import release_of
from levelc.minecraft.states import chunk_palette, read_state, state_tag
from levelc.model.block import Block
from levelc.sources.worlds import chunks
from levelc.sources.worlds.chunks import Chunk, position_of

_OVERWORLD = range(-4, 20)  # In sections.


def _span(root: Tag) -> range:
    """The world's sections. The game stores them all, but other tools leave out empty ones."""
    stored = [int(section["Y"]) for section in root["sections"] if "block_states" in section]
    lowest = int(root.get("yPos", min([_OVERWORLD.start, *stored])))
    usual = _OVERWORLD.stop if lowest == _OVERWORLD.start else lowest + 1
    return range(lowest, max([usual, *(y + 1 for y in stored)]))


def _section(root: Tag, y: int) -> Tag:
    sections = root["sections"]
    if (section := next((found for found in sections if found["Y"] == y), None)) is None:
        section = Compound(Y=Byte(y))
        root["sections"] = List[Compound](sorted([*sections, section], key=lambda s: s["Y"]))
    if "block_states" not in section:
        air = state_tag(Block("air"), int(root["DataVersion"]))
        section["block_states"] = Compound(palette=nbt.compounds([air]))
    if "biomes" not in section and (others := [found for found in sections if "biomes" in found]):
        section["biomes"] = min(others, key=lambda other: abs(int(other["Y"]) - y))["biomes"]
    return section


def _put(states: Tag, at: Array, blocks: list[Block], which: Array, data_version: int) -> None:
    """Other cells keep their own tags, whatever those are."""
    cells = chunks.indices(states["palette"], states.get("data", ())).astype(np.intp)
    x, y, z = (at & 15).T
    cells[y, z, x] = len(states["palette"]) + which
    tags = [*states["palette"], *(state_tag(block, data_version) for block in blocks)]
    numbers, palette, table = dict[Block, int](), list[Tag](), np.zeros(len(tags), np.uint16)
    for old in np.unique(cells).tolist():
        if (key := read_state(tags[old], data_version)) not in numbers:
            numbers[key] = len(palette)
            palette.append(tags[old])
        table[old] = numbers[key]
    states["palette"] = chunk_palette(palette, data_version)
    states.pop("data", None)
    if len(palette) > 1:
        states["data"] = LongArray(chunks.packed(table[cells], chunks.block_bits(len(palette))))


def heights_of(chunk: Chunk) -> tuple[Array, Array]:
    """Each heightmap, as [map, z, x], and the columns in which it rests on an unknown block."""
    counted = [counted_by(name) for name in chunk.palette]
    table = np.array([found or (True,) * len(HEIGHTMAPS) for found in counted]).T
    downward = table[:, chunk.blocks[::-1]]
    heights = np.where(downward.any(axis=1), len(chunk.blocks) - downward.argmax(axis=1), 0)
    tops = chunk.blocks[np.maximum(heights - 1, 0), *np.indices((16, 16))]
    unsure = np.array([found is None for found in counted])[tops]
    unsure[0] = False  # Whatever it is, it isn't air.
    return heights, unsure


def _measure(root: Tag, at: Array, span: range) -> None:
    """A heightmap that can't be worked out here is left out, and the game makes it on loading."""
    chunk = chunks.decoded(root)
    bits, changed = (16 * len(span)).bit_length(), np.zeros((16, 16), bool)
    changed[at[:, 2] & 15, at[:, 0] & 15] = True
    stored, root["Heightmaps"] = root.get("Heightmaps", {}), Compound()
    for name, heights, unsure in zip(HEIGHTMAPS, *heights_of(chunk), strict=True):
        heights = np.where(heights, heights + chunk.bottom - 16 * span.start, 0)
        with suppress(KeyError, ValueError):
            before = chunks.unpacked(stored[name], bits, 256).reshape(16, 16)
            heights, unsure = np.where(changed, heights, before), unsure & changed
        if not unsure.any():
            root["Heightmaps"][name] = LongArray(chunks.packed(heights, bits))


def _furnish(root: Tag, edits: Edits, rows: Array, version: str) -> None:
    """A block that only changes its state, as a chest does when it turns, keeps what it holds."""
    had = {position_of(tag): tag for tag in root.get("block_entities", ())}
    replaced = set()
    changes = (values[rows].tolist() for values in (edits.at, edits.old, edits.new))
    for (x, y, z), old, new in zip(*changes, strict=True):
        entity = edits.block(new, version).entity
        before, after = edits.before(old), edits.after(new)
        if not is_same_block(before, after):
            replaced.add((x, y, z))
        if not keeps_contents(before, after):
            had.pop((x, y, z), None)
        if entity and (x, y, z) not in had:
            where = {"id": String(entity[0]), "x": Int(x), "y": Int(y), "z": Int(z)}
            had[x, y, z] = {**entity[1], **where, "keepPacked": Byte(0)}
    root["block_entities"] = nbt.compounds(list(had.values()))
    for key in ("block_ticks", "fluid_ticks"):
        if key in root:
            root[key] = nbt.compounds(
                [tag for tag in root[key] if position_of(tag) not in replaced]
            )


def edit(root: Tag, edits: Edits, rows: Array) -> None:
    data_version, span, at = int(root["DataVersion"]), _span(root), edits.at[rows]
    version = release_of(data_version)
    for y in np.unique(at[:, 1] >> 4).tolist():
        here = at[:, 1] >> 4 == y
        if y not in span:
            raise InputError(
                f"the level has a block at {vec(at[here][0])}, and the world reaches only "
                f"from y = {16 * span.start} to {16 * span.stop - 1}"
            )
        tiles, which = np.unique(edits.new[rows[here]], return_inverse=True)
        blocks = [edits.block(tile, version).block for tile in tiles.tolist()]
        _put(_section(root, y)["block_states"], at[here], blocks, which, data_version)
    _furnish(root, edits, rows, version)
    _measure(root, at, span)
    # Paper's lighting goes by its own version tag, whatever `isLightOn` says.
    for part in (root, *root["sections"]):
        for key in [k for k in part if k in ("BlockLight", "SkyLight") or "starlight." in k]:
            del part[key]
    root["isLightOn"] = Byte(0)
