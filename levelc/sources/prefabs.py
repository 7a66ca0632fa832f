"""Reading Sponge schematics, versions 1 to 3, Litematica's, and the game's structure files."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from levelc.algorithms.grid import Array, Vec, vec
from levelc.base import files, limits
from levelc.base.errors import InputError
from levelc.minecraft import nbt
from levelc.minecraft.catalogue import checked
from levelc.minecraft.nbt import Tag
from levelc.minecraft.states import read_state, read_text
from levelc.model.block import parse
from levelc.model.level import Entity, Level, Setting
from levelc.sources.litematic import read_litematic
from levelc.sources.maps.documents import blaming
from levelc.sources.prefab_builder import VOID, Prefab

_VARINT_BYTES = 4
_UNDATED = 1631  # 1.13.2, which is what WorldEdit assumes.
_KEYS_OF_0_3 = (  # In the order that levelc 0.3.0 wrote them.
    *("Version", "DataVersion", "Width", "Height", "Length", "Entities", "Offset", "Metadata"),
    *("PaletteMax", "Palette", "BlockData", "BlockEntities"),
)


def _from_varints(data: Tag, count: int) -> Array:
    parts = np.asarray(data).view(np.uint8)
    if (found := np.count_nonzero(parts < 128)) != count:
        raise ValueError(f"it has {found:,} blocks, and its size needs {count:,}")
    ends = np.flatnonzero(parts < 128)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > _VARINT_BYTES:
        raise ValueError("a block's number is too large")
    numbers = parts[ends].astype(np.int32)
    for back in range(1, lengths.max()):
        longer = lengths > back
        numbers[longer] = numbers[longer] << 7 | parts[ends[longer] - back] & 127
    return numbers


def _has_world_positions(root: Tag, origin: Vec, size: Vec) -> bool:
    """Whether the entities of a schematic before version 3 do, as WorldEdit's and levelc's have.

    The specification counts from the corner, as levelc 0.3.0 did, and near the world's origin both
    readings may fit.
    """
    if tuple(root) == _KEYS_OF_0_3:
        return False
    positions = np.array([record["Pos"] for record in root.get("Entities", ())], float)
    from_corner, in_world = (
        ((found >= -1) & (found <= np.add(size, 1))).all(axis=1).sum()
        for found in (positions.reshape(-1, 3) - start for start in (0, np.array(origin)))
    )
    if from_corner == in_world:
        return "WEOffsetX" in root.get("Metadata", {})
    return bool(in_world > from_corner)


def _schematic(root: Tag, name: str) -> Level:
    if (version := int(root.get("Version", 1))) not in (1, 2, 3):
        raise InputError(f"{name} is a schematic of version {version}, and levelc reads 1 to 3")
    width, height, length = (int(root[key]) & 0xFFFF for key in ("Width", "Height", "Length"))
    prefab = Prefab(name, (width, height, length), int(root.get("DataVersion", _UNDATED)))
    if blocks := root.get("Blocks") if version == 3 else root:
        palette = {
            int(number): prefab.number(read_text(text, prefab.data_version))
            for text, number in blocks["Palette"].items()
        }
        numbers = _from_varints(blocks["Data" if version == 3 else "BlockData"], prefab.grid.size)
        keys = np.array(sorted(palette), np.int64)
        if not np.isin(numbers, keys).all():
            raise ValueError("a block is not in its palette")
        tiles = np.array([palette[key] for key in keys.tolist()])[np.searchsorted(keys, numbers)]
        prefab.grid[...] = tiles.reshape(height, length, width).transpose(2, 0, 1)

    def parts(record: Tag) -> tuple[str, Tag]:
        data = record.get("Data", {}) if version == 3 else record
        skipped = ("Id", "id", "Pos", "ContentVersion", "x", "y", "z")
        id = record.get("Id", record.get("id", ""))
        return str(id), {key: tag for key, tag in data.items() if key not in skipped}

    for record in (blocks or {}).get("BlockEntities", root.get("TileEntities", ())):
        prefab.fill(record["Pos"], *parts(record))
    origin = vec(root.get("Offset", (0, 0, 0)))
    if version == 3:
        base = vec(root.get("Metadata", {}).get("WorldEdit", {}).get("Origin", (0, 0, 0)))
        origin = vec(a + b for a, b in zip(origin, base, strict=True))
    is_shifted = version < 3 and _has_world_positions(root, origin, (width, height, length))
    for record in root.get("Entities", ()):
        position = [float(a) - b * is_shifted for a, b in zip(record["Pos"], origin, strict=True)]
        prefab.add_mob(position, *parts(record))
    if "Biomes" in root or "BiomeData" in root:
        prefab.losses.append("its biomes are left out")
    return prefab.level(origin)


def _structure(root: Tag, name: str) -> Level:
    prefab = Prefab(name, vec(root["size"]), int(root.get("DataVersion", _UNDATED)))
    if len(root.get("palettes", ())) > 1:
        prefab.losses.append("it has several palettes, and the first is used")
    palette = {
        number: prefab.number(read_state(state, prefab.data_version))
        for number, state in enumerate(
            root["palette"] if "palette" in root else root["palettes"][0]
        )
    }
    plain, others = root["blocks"].plain, root["blocks"].others
    if ((plain < 0) | (plain >= (*prefab.grid.shape, len(palette)))).any():
        raise ValueError("a block lies outside it, or is not in its palette")
    prefab.grid[tuple(plain.T[:3])] = np.array(list(palette.values()), np.uint16)[plain[:, 3]]
    for record in others:
        if (state := int(record["state"])) not in palette:
            raise ValueError("a block is not in its palette")
        prefab.grid[prefab.cell(record["pos"])] = palette[state]
        if "nbt" in record:
            data = {k: tag for k, tag in record["nbt"].items() if k not in ("id", "x", "y", "z")}
            prefab.fill(record["pos"], str(record["nbt"].get("id", "")), data)
    for record in root.get("entities", ()):
        if "id" in record["nbt"]:
            prefab.add_mob(list(map(float, record["pos"])), str(record["nbt"]["id"]), record["nbt"])
    return prefab.level()


def read_prefab(data: bytes, name: str) -> tuple[Level, Array]:
    """The level, and a mask of the cells that the file specifies. Others are structure_void."""
    with blaming(name):
        root = nbt.loads(data, name)
        root = root.get("Schematic", root)
        if "Materials" in root:
            raise InputError(
                f"{name} is an MCEdit schematic, from before Minecraft 1.13",
                hints=["load it in WorldEdit, and save it as .schem"],
            )
        readers = {"Width": _schematic, "size": _structure, "Regions": read_litematic}
        if not (key := next((key for key in readers if key in root), None)):
            raise InputError(f"{name} is NBT, but not a schematic or a structure")
        level = readers[key](root, name)
    return level, level.grid != level.setting.tile_numbers[VOID.id]


def adopted(prefab: Level, setting: Setting) -> Level:
    """In a grammar's setting, whose version must have its blocks, and whose kinds come first."""
    for number in np.unique(prefab.grid).tolist():
        checked(parse(prefab.setting.tiles[number].name), setting.minecraft)
    names, kinds = dict[str, str](), []
    for kind in prefab.setting.kinds:
        numbered = (f"{kind.name}_{n}" for n in count(2))
        taken = {*setting.kind_named, *names.values()}
        name = names[kind.name] = next(n for n in chain([kind.name], numbered) if n not in taken)
        namesake = setting.kind_named.get(kind.properties["id"])
        kinds.append(
            kind._replace(name=name, family=(name, *(namesake.family if namesake else ())))
        )
    return replace(
        prefab,
        setting=replace(prefab.setting, kinds=tuple(kinds)),
        entities=tuple(Entity(names[kind], at) for kind, at, _ in prefab.entities),
    ).in_setting(setting, ())


def read_file(path: Path) -> Level:
    source = files.read_source(path, most=limits.LEVEL_FILE_BYTES, binary=True)
    return read_prefab(source.text.encode("latin-1"), source.name)[0]
