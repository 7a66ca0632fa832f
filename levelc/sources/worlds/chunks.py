"""The blocks and biomes in a chunk's NBT, from 1.13 on, and an excerpt made of chunks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.base.errors import InputError
from levelc.minecraft.nbt import Tag
from levelc.minecraft.old_versions import BIOMES, is_later
from levelc.minecraft.states import parts_of, read_text
from levelc.model.block import Block
from levelc.model.site import Area
from levelc.sources.worlds.region_files import Place
from levelc.sources.worlds.source import Excerpt

# DataVersions: named block states; values that don't span two longs; no `Level` wrapper.
FLATTENED, ALIGNED = 1451, 2527
FULL = ("full", "postprocessed", "fullchunk")
AIRS = ("air", "cave_air", "void_air")
# What reading raises when NBT doesn't have the expected shape.
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError)
_ANY_BIOME = "plains"
_MOST_STATES = 2**16


class Chunk(NamedTuple):
    """`blocks[y, z, x]` indexes `palette`, and `biomes[z, x]` indexes `biome_names`."""

    bottom: int
    blocks: Array
    palette: list[str]
    biomes: Array
    biome_names: list[str]


def chunks_in(area: Area) -> Iterator[Place]:
    across = range(area.x0 >> 4, (area.x1 >> 4) + 1)
    return product(across, range(area.z0 >> 4, (area.z1 >> 4) + 1))


def plain(name: Tag) -> str:
    return str.removeprefix(name, "minecraft:")


def position_of(tag: Tag) -> Vec:
    """Of a block entity or a scheduled tick."""
    return vec(tag.get(axis, 0) for axis in "xyz")


def unpacked(longs: Tag, bits: int, count: int, aligned: bool = True) -> Array:
    words = np.asarray(longs).astype("<i8").view("<u8")
    if len(words) != (-(-count // (64 // bits)) if aligned else count * bits // 64):
        raise ValueError("its packed numbers have the wrong length")
    if aligned:
        shifts = np.arange(0, 65 - bits, bits, dtype=np.uint64)
        values: Array = (words[:, None] >> shifts).astype(np.uint16) & np.uint16(2**bits - 1)
        return values.ravel()[:count]
    digits = np.unpackbits(words.view(np.uint8), bitorder="little").reshape(count, bits)
    spanning: Array = digits @ (1 << np.arange(bits, dtype=np.uint16))
    return spanning


def packed(values: Array, bits: int) -> Array:
    each = 64 // bits
    rows = np.pad(values.ravel(), (0, -values.size % each)).astype(np.uint64).reshape(-1, each)
    longs: Array = np.bitwise_or.reduce(rows << np.arange(each, dtype=np.uint64) * bits, axis=1)
    return longs.view(np.int64)


def block_bits(states: int) -> int:
    return max(4, (states - 1).bit_length())


def indices(palette: Tag, longs: Tag, aligned: bool = True) -> Array:
    """A section's cells, as [y, z, x]."""
    if len(palette) == 1:
        return np.zeros((16, 16, 16), np.uint16)
    # Before 1.16, a palette may be written with more bits than it needs.
    bits = block_bits(len(palette)) if aligned else len(longs) // 64
    if not 0 < bits <= 16:
        raise ValueError("its packed numbers have the wrong length")
    return unpacked(longs, bits, 4096, aligned).reshape(16, 16, 16)


@lru_cache(maxsize=16384)
def _spelt(name: str, properties: tuple[tuple[str, str], ...], data_version: int) -> str:
    return str(read_text(str(Block(name, properties)), data_version))


def _sections(root: Tag) -> Iterator[tuple[int, Tag, Tag]]:
    """Some hold only light, and have no blocks."""
    body = root.get("Level", root)
    for section in body.get("sections", body.get("Sections", ())):
        if "block_states" in section:
            states = section["block_states"]
            yield int(section["Y"]), states["palette"], states.get("data", ())
        elif "Palette" in section:
            yield int(section["Y"]), section["Palette"], section.get("BlockStates", ())


def _biomes(root: Tag, surface: Array) -> tuple[Array, list[str]]:
    """At the given height in each column. From 1.15 on, a biome fills a cube of 4 blocks."""
    body = root.get("Level", root)
    cubes: Array
    z, x = np.indices((16, 16)) >> 2
    if len(numbers := np.asarray(body.get("Biomes", ()))):
        if len(numbers) == 256:
            found = numbers.reshape(16, 16)
        else:
            cubes = numbers.reshape(-1, 4, 4)
            found = cubes[np.clip(surface >> 2, 0, len(cubes) - 1), z, x]
        used, inverse = np.unique(found, return_inverse=True)
        return inverse.reshape(16, 16), [BIOMES.get(n, _ANY_BIOME) for n in used.tolist()]
    biomes, names = np.zeros((16, 16), np.intp), [_ANY_BIOME]
    for section in body.get("sections", body.get("Sections", ())):
        if "biomes" in section and (here := surface >> 4 == int(section["Y"])).any():
            palette, cubes = section["biomes"]["palette"], np.zeros(64, np.intp)
            if len(palette) > 1:
                cubes = unpacked(section["biomes"]["data"], (len(palette) - 1).bit_length(), 64)
            numbers = np.arange(len(names), len(names) + len(palette))
            biomes[here] = numbers[cubes.reshape(4, 4, 4)[surface >> 2 & 3, z, x][here]]
            names += map(plain, palette)
    return biomes, names


def is_full(root: Tag) -> bool:
    return plain(root.get("Level", root).get("Status", "")) in FULL


def decoded(root: Tag) -> Chunk:
    """Raises one of DAMAGE."""
    numbers, layers = {"air": 0}, {}
    data_version, lowest = int(root["DataVersion"]), int(root.get("yPos", 0))
    if not (sections := list(_sections(root))) and is_later(data_version):
        raise ValueError("its blocks aren't where they were")  # It would pass for empty.
    for y, palette, longs in sections:
        if not -128 <= y < 128 or not -128 <= lowest < 128:
            raise ValueError("a section lies outside the world")
        names = [_spelt(*parts_of(state), data_version) for state in palette]
        if any(name not in AIRS for name in names):
            own = np.array([numbers.setdefault(name, len(numbers)) for name in names])
            layer = own.astype(np.uint16)[indices(palette, longs, data_version >= ALIGNED)]
            if layer.any():
                layers[y], lowest = layer, min(lowest, y)
    height = 16 * (max(layers, default=lowest) + 1 - lowest)
    blocks = np.zeros((height, 16, 16), np.uint16)
    for y, layer in layers.items():
        blocks[16 * (y - lowest) :][:16] = layer
    filled = blocks[::-1] != 0
    surface = 16 * lowest + np.where(filled.any(axis=0), height - 1 - filled.argmax(axis=0), 0)
    return Chunk(16 * lowest, blocks, list(numbers), *_biomes(root, surface))


def _numbered(names: list[str], used: Array, numbers: dict[str, int]) -> Array:
    """Only names in use are added, so an excerpt doesn't depend on how its chunks were stored."""
    table = np.zeros(len(names), np.uint16)
    for own in np.flatnonzero(np.bincount(used.ravel())).tolist():
        if (number := numbers.setdefault(names[own], len(numbers))) >= _MOST_STATES:
            raise InputError(f"the area has more than {_MOST_STATES:,} kinds of block or biome")
        table[own] = number
    renumbered: Array = table[used]
    return renumbered


def _ranks(names: Iterable[str], order: tuple[str, ...]) -> Array:
    ranks = {name: rank for rank, name in enumerate(order)}
    return np.array([ranks[name] for name in names] or [0], np.uint16)


def excerpt_of(area: Area, chunks: Iterable[tuple[Place, Chunk]]) -> Excerpt:
    """Its names are sorted, so that the same land is the same excerpt from any source."""
    width, depth = area.size
    states, biome_names = {"air": 0}, dict[str, int]()
    biomes, present = np.zeros(area.size, np.uint16), np.zeros(area.size, bool)
    parts = []
    for (x, z), chunk in chunks:
        west, north = 16 * x - area.x0, 16 * z - area.z0
        xs = slice(max(west, 0), min(west + 16, width))
        zs = slice(max(north, 0), min(north + 16, depth))
        own = slice(zs.start - north, zs.stop - north), slice(xs.start - west, xs.stop - west)
        present[xs, zs] = True
        biomes[xs, zs] = _numbered(chunk.biome_names, chunk.biomes[own], biome_names).T
        blocks = _numbered(chunk.palette, chunk.blocks[:, own[0], own[1]], states)
        parts.append((xs, zs, chunk.bottom, blocks))
    bottom = min((low for _, _, low, _ in parts), default=0)
    top = max((low + len(blocks) for _, _, low, blocks in parts), default=1)
    palette = ("air", *sorted(states.keys() - {"air"}))
    grid, ranks = np.zeros((width, top - bottom, depth), np.uint16), _ranks(states, palette)
    for xs, zs, low, blocks in parts:
        grid[xs, low - bottom : low - bottom + len(blocks), zs] = ranks[blocks].transpose(2, 0, 1)
    names = tuple(sorted(biome_names)) or (_ANY_BIOME,)
    biomes = _ranks(biome_names, names)[biomes] * present
    return Excerpt((area.x0, bottom, area.z0), grid, palette, biomes, names, present)
