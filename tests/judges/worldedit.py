"""What WorldEdit makes of a Sponge schematic, by the logic of its releases 7.2 to 7.4.

It uses none of levelc's code. Where WorldEdit would refuse the file, an assertion fails.
"""

import gzip
import io
import math
from typing import NamedTuple

import nbtlib
from nbtlib import ByteArray, Compound, Double, Float, Int, IntArray, List, Short, String


class Pasted(NamedTuple):
    """By world position. A mob is its id, its position and its data."""

    blocks: dict
    block_entities: dict
    mobs: list


def typed(parent, key, kind):
    assert isinstance(parent.get(key), kind), f"`{key}` must be {kind.__name__}"
    return parent[key]


def vector(parent, key):
    found = typed(parent, key, IntArray).tolist() if key in parent else [0, 0, 0]
    assert len(found) == 3
    return found


def plus(first, second, sign=1):
    return tuple(a + sign * b for a, b in zip(first, second, strict=True))


def varints(data):
    number = shift = 0
    for byte in data.tobytes():
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def paste(data, release="7.4", player=None):
    """As `//paste -e` does where the player stands, or `//paste -e -o` with no player."""
    file = nbtlib.File.parse(io.BytesIO(gzip.decompress(data)))
    is_third = file.root_name != "Schematic"
    assert not (is_third and release == "7.2"), "7.2 doesn't know this format"
    root = typed(file, "Schematic", Compound) if is_third else file
    assert typed(root, "Version", Int) == 2 + is_third
    typed(root, "DataVersion", Int)
    size = [int(typed(root, key, Short)) for key in ("Width", "Height", "Length")]
    metadata = root.get("Metadata", {})
    if is_third:
        anchor = vector(metadata.get("WorldEdit", {}), "Origin")
        corner, holder = plus(anchor, vector(root, "Offset")), typed(root, "Blocks", Compound)
    else:
        anchor = corner = vector(holder := root, "Offset")
        if "WEOffsetX" in metadata:
            anchor = plus(corner, [int(typed(metadata, f"WEOffset{a}", Int)) for a in "XYZ"], -1)
    shift = plus(player or anchor, anchor, -1)

    def own_data(record):
        if is_third:
            return record.get("Data", {})
        return {key: tag for key, tag in record.items() if key not in ("Id", "Pos")}

    states = typed(holder, "Palette", Compound)
    assert holder.get("PaletteMax", len(states)) == len(states)
    names = {int(typed(states, name, Int)): name for name in states}
    stored = {
        tuple(typed(record, "Pos", IntArray).tolist()): {"id": record["Id"], **own_data(record)}
        for record in holder.get("BlockEntities", ())
    }
    pasted = Pasted({}, {}, [])
    for index, number in enumerate(
        varints(typed(holder, "Data" if is_third else "BlockData", ByteArray))
    ):
        rest, x = divmod(index, size[0])
        y, z = divmod(rest, size[2])
        if release == "7.2" or names[number] != "minecraft:structure_void":
            pasted.blocks[at := plus(plus((x, y, z), corner), shift)] = names[number]
            if (x, y, z) in stored:
                pasted.block_entities[at] = stored[x, y, z]

    for record in root.get("Entities", ()):
        tag, position = own_data(record), tuple(map(float, typed(record, "Pos", List[Double])))
        typed(tag, "Rotation", List[Float])
        position = plus(position, corner) if is_third else position
        cell = plus(map(math.floor, position), corner, -1)
        if not all(0 <= a < side for a, side in zip(cell, size, strict=True)):
            continue  # Only the entities within the clipboard are copied.
        if "block_pos" in tag:
            position = tuple(tag["block_pos"].tolist())
        elif "TileX" in tag:
            position = tuple(int(tag[f"Tile{axis}"]) for axis in "XYZ")
        pasted.mobs.append((typed(record, "Id", String), plus(position, shift), tag))
    return pasted
