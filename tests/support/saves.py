"""Small Minecraft saves, written from an Excerpt with none of levelc's code for them."""

import gzip
import io
import os
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import lz4.block
import nbtlib
import numpy as np
import pytest
from nbtlib import Byte, ByteArray, Compound, Int, IntArray, List, Long, LongArray, String

from levelc.minecraft.catalogue import tile_of
from levelc.minecraft.table import VERSIONS
from levelc.model.block import parse
from levelc.model.site import Base
from levelc.sources.worlds.opener import open_source
from levelc.sources.worlds.source import Excerpt
from support.blocks import level_of

DATA_VERSIONS = {"1.13.2": 1631, "1.14.4": 1976, "1.15.2": 2230, "1.16.5": 2586, "1.17.1": 2730}
DATA_VERSIONS |= VERSIONS | {"26.1": 4786, "26.2": 4903, "26.3": 5023}
BIOME_NUMBERS = {"plains": 1, "desert": 17, "forest": 4, "windswept_hills": 3}
GRASS = "grass_block[snowy=false]"
DEFAULT_STATES = (  # In 26.3, which stores these as their names alone.
    *(GRASS, "water[level=0]", "poplar_log[axis=y]", "oak_slab[type=bottom,waterlogged=false]"),
    *("oak_sign[rotation=8,waterlogged=false]", "skeleton_skull[powered=false,rotation=0]"),
    *(
        "red_poplar_leaves[distance=7,persistent=false,waterlogged=false]",
        "redstone_torch[lit=true]",
    ),
)


def meadow(origin=(-16, 48, -16), size=(32, 32, 32), ground=63, scattered=(), seed=1):
    """Flat land, desert to the west of x = 0. The blocks in `scattered` lie under the grass."""
    palette = ("air", "stone", GRASS, *scattered)
    grid, top = np.zeros(size, np.uint16), ground - origin[1]
    grid[:, :top], grid[:, top] = 1, 2
    if scattered:
        grid[:, :top] = np.random.default_rng(seed).integers(3, len(palette), grid[:, :top].shape)
    biomes = np.zeros(size[::2], np.uint16)
    biomes[max(0, -origin[0]) :] = 1
    return Excerpt(origin, grid, palette, biomes, ("desert", "plains"), np.ones(size[::2], bool))


def longs(values, bits, spanning=False):
    digits = (np.ravel(values)[:, None] >> np.arange(bits) & 1).astype(np.uint8).ravel()
    used = 64 if spanning else 64 // bits * bits
    rows = np.pad(digits, (0, -len(digits) % used)).reshape(-1, used)
    octets = np.packbits(np.pad(rows, ((0, 0), (0, 64 - used))), axis=1, bitorder="little")
    return LongArray(octets.view("<i8").ravel())


def numbers_in(tag, bits, count):
    words = [int(word) % 2**64 for word in tag]
    return [word >> at & 2**bits - 1 for word in words for at in range(0, 65 - bits, bits)][:count]


def state_of(name):
    block = parse(name)
    state = Compound(Name=String(block.id if ":" in block.id else f"minecraft:{block.id}"))
    if block.properties:
        state["Properties"] = Compound({key: String(value) for key, value in block.properties})
    return state


def palette_of(names, data_version):
    states = [state_of(name) for name in names]
    if data_version < DATA_VERSIONS["26.3"]:
        return List[Compound](states)
    brief = ["[" not in name or name in DEFAULT_STATES for name in names]
    if all(brief):
        return List[String]([state["Name"] for state in states])
    return List[Compound](
        {"": state["Name"]}
        if is_brief
        else {"id": state["Name"], "properties": state["Properties"]}
        for state, is_brief in zip(states, brief, strict=True)
    )


def chunk_tag(excerpt, x, z, version):
    """The excerpt's corner and width must be multiples of 16. Caves have a biome of their own."""
    number, (west, bottom, north) = DATA_VERSIONS[version], excerpt.origin
    columns = np.s_[16 * x - west : 16 * x - west + 16, 16 * z - north : 16 * z - north + 16]
    blocks, is_new = excerpt.grid[columns[0], :, columns[1]], number >= 2860
    names = np.array(excerpt.biome_names, object)[excerpt.biomes[columns].T]
    lowest, count = (-4, 24) if is_new else (0, 16)
    whole = np.zeros((16 * count, 16, 16), np.intp)
    whole[bottom - 16 * lowest :][: blocks.shape[1]] = blocks.transpose(1, 2, 0)
    sections = [] if is_new else [Compound(Y=Byte(-1))]
    for y, layer in enumerate(whole.reshape(count, -1), lowest):
        used, cells = np.unique(layer, return_inverse=True) if layer.any() else ([0], layer)
        palette = palette_of([excerpt.palette[n] for n in used], number)
        section = Compound(Y=Byte(y), SkyLight=ByteArray(np.full(2048, -1)))
        bits = max(4, (len(used) - 1).bit_length())
        if is_new:
            cubes = np.tile(names[::4, ::4].ravel(), 4) if y > 0 else ["lush_caves"] * 64
            kinds, cubes = np.unique(cubes, return_inverse=True)
            section["block_states"] = Compound(palette=palette)
            section["biomes"] = Compound(palette=List[String]([f"minecraft:{k}" for k in kinds]))
            if len(used) > 1:
                section["block_states"]["data"] = longs(cells, bits)
            if len(kinds) > 1:
                section["biomes"]["data"] = longs(cubes, (len(kinds) - 1).bit_length())
        elif layer.any():
            section.update(Palette=palette, BlockStates=longs(cells, bits, number < 2527))
        sections.append(section)
    full = "minecraft:full" if number >= 3463 else "full" if number >= 1976 else "postprocessed"
    status = full if excerpt.present[columns].all() else "features"
    body = Compound(xPos=Int(x), zPos=Int(z), Status=String(status), isLightOn=Byte(1))
    body.update(LastUpdate=Long(1), InhabitedTime=Long(0))
    if is_new:
        body.update(DataVersion=Int(number), yPos=Int(lowest), sections=List[Compound](sections))
        body.update({key: List([]) for key in ("block_entities", "block_ticks", "fluid_ticks")})
        return body
    biomes = np.vectorize(BIOME_NUMBERS.get)(names)
    if number >= 2203:
        biomes = np.concatenate([np.full(64, 174), np.tile(biomes[::4, ::4].ravel(), 60)])
    body.update(Sections=List[Compound](sections), Biomes=IntArray(biomes.ravel()))
    return Compound(DataVersion=Int(number), Level=body)


def chunk_tags(excerpt, version):
    (x, _, z), (width, _, depth) = excerpt.origin, excerpt.grid.shape
    return {
        (across, down): chunk_tag(excerpt, across, down, version)
        for across in range(x // 16, (x + width) // 16)
        for down in range(z // 16, (z + depth) // 16)
    }


def as_bytes(tag):
    nbtlib.File(tag).write(file := io.BytesIO())
    return file.getvalue()


def as_lz4(data):
    """As lz4-java writes it, with blocks of both kinds, but with no checksums."""
    stream = b""
    for start in range(0, len(data) + 8192, 8192):
        part = data[start : start + 8192]
        is_raw = start == 8192 or not part
        stored = part if is_raw else lz4.block.compress(part, store_size=False)
        sizes = struct.pack("<BIII", 0x13 if is_raw else 0x23, len(stored), len(part), 0)
        stream += b"LZ4Block" + sizes + stored
    return stream


COMPRESSIONS = {1: gzip.compress, 2: zlib.compress, 3: bytes, 4: as_lz4}


def write_regions(folder, tags, compression=2):
    """128 more than a compression's number puts the chunks in files of their own."""
    os.makedirs(folder, exist_ok=True)
    files = {}
    for (x, z), tag in tags.items():
        data = COMPRESSIONS[compression % 128](tag if isinstance(tag, bytes) else as_bytes(tag))
        if compression > 128:
            Path(folder, f"c.{x}.{z}.mcc").write_bytes(data)
            data = b""
        stored = struct.pack(">IB", len(data) + 1, compression) + data
        stored += bytes(-len(stored) % 4096)
        file = files.setdefault(f"r.{x // 32}.{z // 32}.mca", bytearray(8192))
        location = len(file) // 4096 * 256 + len(stored) // 4096
        struct.pack_into(">I", file, 4 * (x % 32 + z % 32 * 32), location)
        file += stored
    for name, file in files.items():
        Path(folder, name).write_bytes(file)


def write_save(folder, excerpt, version="1.21.11", compression=2, change=None):
    """`change` may alter the chunks, a dict by (x, z), before they are written."""
    tags = chunk_tags(excerpt, version)
    if change:
        change(tags)
    nested = "dimensions/minecraft/overworld" if version.startswith("26.") else ""
    write_regions(Path(folder, nested, "region"), tags, compression)
    data = Compound(Data=Compound(DataVersion=Int(DATA_VERSIONS[version])))
    Path(folder, "level.dat").write_bytes(gzip.compress(as_bytes(data), mtime=0))
    Path(folder, "session.lock").write_text("lock")
    return str(folder)


def stored_chunks(folder):
    """Each chunk's bytes in the region files of a folder."""
    found = {}
    for path in Path(folder).glob("r.*.mca"):
        data, (x, z) = path.read_bytes(), map(int, path.name.split(".")[1:3])
        for slot, location in enumerate(struct.unpack_from(">1024I", data)):
            if start := location // 256 * 4096:
                stored = data[start + 4 : start + 4 + int.from_bytes(data[start : start + 4])]
                found[32 * x + slot % 32, 32 * z + slot // 32] = stored
    return found


def chunk_in(folder, place):
    return nbtlib.File.parse(io.BytesIO(zlib.decompress(stored_chunks(folder)[place][1:])))


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def names_in(excerpt, low, high):
    """The block of each cell from one height to below another."""
    names = np.full((len(excerpt.grid), high - low, excerpt.grid.shape[2]), "air", object)
    bottom, height = excerpt.origin[1], excerpt.grid.shape[1]
    ys = np.arange(max(low, bottom), min(high, bottom + height))
    names[:, ys - low] = np.array(excerpt.palette, object)[excerpt.grid[:, ys - bottom]]
    return names


def built_on(site, *placed, mobs=(), low=48, high=112):
    """A level on a site's land. Each of `placed` is (position, block), in the world's terms."""
    source = open_source(site)
    land, origin = source.read(source.area), (source.area.x0, low, source.area.z0)
    grid = np.pad(land.grid[:, low - land.origin[1] :], ((0, 0), (0, high - low), (0, 0)))
    base = grid[:, : high - low]
    mobs = [(tuple(np.subtract(at, origin).tolist()), properties) for at, properties in mobs]
    level, grid = level_of(base.shape, version=source.version, mobs=mobs), base.copy()
    numbers = {parse(name): number for number, name in enumerate(land.palette)}
    for at, block in placed:
        block = parse(block) if isinstance(block, str) else block
        grid[tuple(np.subtract(at, origin))] = numbers.setdefault(block, len(numbers))
    setting = replace(level.setting, tiles=tuple(map(tile_of, numbers)))
    return replace(level, setting=setting, grid=grid, origin=origin, base=Base(site, base))


def real(name):
    if not (path := Path(os.environ.get("LEVELC_TEST_DATA", "")) / name).exists():
        pytest.skip(f"LEVELC_TEST_DATA has no {name}")
    return str(path)
