"""Saves, heightmaps and schematics, read as terrain."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from nbtlib import Byte, Compound, Int, List, String
from PIL import Image
from support.blocks import from_node, level_of
from support.saves import (
    GRASS,
    as_bytes,
    chunk_tags,
    meadow,
    names_in,
    real,
    write_regions,
    write_save,
)

import levelc
from levelc.base.errors import InputError
from levelc.minecraft.catalogue import checked
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.model.site_options import area_from
from levelc.sources.worlds.opener import open_source

# More than 16, so that indices have 5 bits, and span two longs in old saves.
MANY = (*(f"wheat[age={n}]" for n in range(8)), *(f"water[level={n}]" for n in range(9)))
LAND = meadow(scattered=(*MANY, "create:shaft[axis=x]"))


def read(world, area=None):
    source = open_source(Site(str(world), area))
    return source.read(source.area)


def assert_same(found, wanted):
    assert (names_in(found, 0, 96) == names_in(wanted, 0, 96)).all()
    biomes = (np.array(e.biome_names)[e.biomes] for e in (found, wanted))
    assert np.array_equal(*biomes) and found.present.all() and found.palette[0] == "air"


@pytest.mark.parametrize(
    ("version", "written_for"),
    [
        *((old, "1.18") for old in ("1.13.2", "1.14.4", "1.15.2", "1.16.5", "1.17.1")),
        *((known, known) for known in ("1.18.2", "1.21.11", "26.1", "26.3")),
    ],
)
def test_every_layout_of_chunks(version, written_for):
    source = open_source(Site(write_save("save", LAND, version)))
    assert (source.area, source.version) == ((-16, -16, 15, 15), written_for)
    assert_same(found := source.read(source.area), LAND)
    assert found.origin[1] + found.grid.shape[1] == 64


@pytest.mark.parametrize("compression", [1, 3, 4, 130, 132])
def test_every_compression(compression):
    assert_same(read(write_save("save", LAND, compression=compression)), LAND)


@pytest.mark.parametrize("version", ["1.20.1", "26.1"])
def test_any_way_of_naming_a_save(version):
    write_save("my save", LAND, version)
    regions = next(Path("my save").rglob("region"))
    for name in ("my save/", "my save/level.dat", regions, regions / "r.0.0.mca"):
        assert open_source(Site(str(name))).layout.folder == Path("my save").absolute()
    Path("my save/level.dat").unlink()
    assert_same(read("my save"), LAND)


def test_any_part_is_a_part_of_the_whole():
    source, dice = open_source(Site(write_save("save", LAND))), random.Random(1)
    whole = np.pad(names_in(LAND, 48, 80), ((8, 8), (0, 0), (8, 8)), constant_values="air")
    for _ in range(12):
        area = area_from([dice.randrange(-24, 24) for _ in range(4)])
        wanted = whole[area.x0 + 24 : area.x1 + 25, :, area.z0 + 24 : area.z1 + 25]
        part = source.read(area)
        assert part.origin[::2] == area[:2] and (names_in(part, 48, 80) == wanted).all()
        assert (part.present == (wanted != "air").any(axis=1)).all()


def test_old_blocks_are_brought_up_to_date():
    sides = "east=true,north=false,south=false,up=true,waterlogged=false,west=false"
    new_sides = "east=low,north=none,south=none,up=true,waterlogged=false,west=none"
    renamed = {
        "grass_path": "dirt_path",
        "sign[rotation=3]": "oak_sign[rotation=3]",
        "stone_slab[type=top]": "smooth_stone_slab[type=top]",
        "cauldron[level=0]": "cauldron",
        "cauldron[level=2]": "water_cauldron[level=2]",
        "jigsaw[facing=east]": "jigsaw[orientation=east_up]",
        f"cobblestone_wall[{sides}]": f"cobblestone_wall[{new_sides}]",
        "mod:glass_wall[north=true]": "mod:glass_wall[north=true]",
    }
    found = read(write_save("save", meadow(scattered=tuple(renamed)), "1.13.2"))
    assert set(found.palette) == {"air", GRASS, *renamed.values()}


def test_unfinished_chunks_are_absent():
    land = meadow(size=(48, 32, 32))
    land.present[32:] = land.present[:16, :16] = False

    def light_alone(tags):
        tags[0, 0]["sections"].insert(0, Compound(Y=Byte(-5)))
        tags[0, 0]["block_entities"] = List([Compound(Status=String("empty"))])

    found = read(write_save("save", land, change=light_alone))
    assert found.origin == (-16, -64, -16) and (found.present == land.present[:32]).all()
    assert not found.grid[:16, :, :16].any()
    with pytest.raises(InputError, match=r"(?s)nothing is generated.*x -16\.\.15, z -16\.\.15"):
        read("save", Area(16, 0, 40, 40))


def test_the_version_is_that_of_the_oldest_chunk_in_the_area():
    write_save("save", LAND, change=lambda tags: tags[0, 0].update(DataVersion=Int(3120)))
    assert open_source(Site("save")).version == "1.19.2"
    assert open_source(Site("save", Area(-16, -16, -1, 15))).version == "1.21.11"


def test_damage_never_escapes_as_a_traceback():
    tags, dice = (
        chunk_tags(meadow((0, 48, 0), (32, 16, 16), scattered=MANY), "1.20.1"),
        random.Random(2),
    )
    for section in tags[1, 0]["sections"]:
        del section["SkyLight"]
    sound, absent = as_bytes(tags[1, 0]), 0
    for trial in range(60):
        data = bytearray(sound[: dice.randrange(len(sound))] if trial < 10 else sound)
        for _ in range(3):
            data[dice.randrange(len(data))] = dice.randrange(256)
        write_regions("region", {(0, 0): tags[0, 0], (1, 0): bytes(data)}, 2 + trial % 3)
        if trial % 4 == 0:
            file = Path("region/r.0.0.mca")
            file.write_bytes(file.read_bytes()[: -dice.randrange(1, 4096)] + b"\xff" * 9)
        found = read(".", Area(0, 0, 31, 15))
        assert found.present[:16].all()
        absent += not found.present[16:].any()
    assert absent > 20


@pytest.mark.parametrize(
    ("files", "world", "message"),
    [
        ({}, "nowhere", "doesn't exist"),
        ({"w/level.dat": b""}, "w", "no region files"),
        ({"saves/w/level.dat": b""}, "saves", "did you mean saves.w"),
        ({"w/db/CURRENT": b""}, "w", "Bedrock"),
        ({"w/region/r.0.0.mcr": b""}, "w", "Optimize World"),
        ({"w/region/r.0.0.mca": b""}, "w", "no fully generated chunks"),
        ({"w/region/r.0.0.mca": b"junk" * 3000}, "w", "1,024 chunks are damaged"),
        ({"w.zip": b"PK"}, "w.zip", "unpack it"),
        ({"w.png": b"junk"}, "w.png", "damaged"),
        ({"w.png": b"junk"}, "w.png#step=0", "not a setting"),
        ({"w.schem": b"junk"}, "w.schem", "damaged"),
    ],
)
def test_what_is_no_terrain(files, world, message):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(world)


def test_a_save_from_before_1_13():
    write_regions("region", {(0, 0): Compound(Level=Compound(xPos=Int(0), zPos=Int(0)))})
    with pytest.raises(InputError, match=r"(?s)before Minecraft 1\.13.*Optimize World"):
        read(".")


def test_the_limit_on_an_area():
    far = chunk_tags(meadow((2048, 48, 0), (16, 16, 16)), "1.21.11")
    write_save("save", LAND, change=lambda tags: tags.update(far))
    with pytest.raises(InputError, match=r"(?s)covers x -16\.\.2063, z -16\.\.15.*--area"):
        read("save")
    with pytest.raises(InputError, match="limit of 2,048"):
        read("save", Area(0, 0, 2048, 5))
    assert open_source(Site("save", Area(0, 0, 2047, 5))).area.size == (2048, 6)


def test_areas_as_people_write_them():
    for given in (
        "-5,9,3,-2",
        " 3, -2, -5, 9 ",
        "-5 -2 3 9",
        (3, 9, -5, -2),
        "\u22125,\u22122,3,9",
    ):
        assert area_from(given) == Area(-5, -2, 3, 9)
    for given in ("", "1,2,3", "1,2,3,4,5,6", "1.5,2,3,4", (1.5, 2, 3, 4), 7, "0,0,0,99999999"):
        with pytest.raises(InputError):
            area_from(given)


def test_real_saves_read_as_prismarine_reads_them():
    asked, wanted, dice = [], [], random.Random(3)
    renamed = {"mountains": "windswept_hills", "wooded_hills": "forest"}
    renamed["birch_forest_hills"] = "birch_forest"
    for name, version, area in [
        ("coast_rivers_1.20.1", "1.20.1", Area(-24, -8, 23, 23)),
        ("forest_mountain_1.16", "1.16.1", Area(200, -100, 239, -70)),
        ("island_1.14.4", "1.14.4", Area(200, -100, 239, -70)),
    ]:
        land = read(
            shutil.copytree(real(f"worlds/{name}"), name, copy_function=shutil.copyfile), area
        )
        for state in land.palette:
            checked(parse(state), "1.20.1")
        cells, found = [], []
        for _ in range(400):
            x, z = dice.randrange(area.size[0]), dice.randrange(area.size[1])
            top = int(np.flatnonzero(land.grid[x, :, z])[-1])
            for y in (top, dice.randrange(top)):
                cells.append(np.add(land.origin, (x, y, z)).tolist())
                found.append(
                    (land.palette[land.grid[x, y, z]], land.biome_names[land.biomes[x, z]])
                )
        asked.append({"regions": f"{name}/region", "version": version, "cells": cells})
        wanted.append(found)
    Path("asked.json").write_text(json.dumps(asked))
    for ours, theirs in zip(wanted, from_node("anvil.js", "asked.json"), strict=True):
        assert [block for block, _ in ours] == [block for block, _ in theirs]
        assert [b for _, b in ours[::2]] == [renamed.get(b, b) for _, b in theirs[::2]]
    with pytest.raises(InputError, match=r"before Minecraft 1\.13"):
        read(real("worlds/legacy_coast_1.8.9"))


def ground_of(excerpt):
    is_ground = np.array([name != "air" and "water" not in name for name in excerpt.palette])
    return is_ground[excerpt.grid].sum(axis=1) - 1 + excerpt.origin[1]


@pytest.mark.parametrize(("kind", "unit"), [(np.uint8, 1), (np.uint16, 300)])
def test_a_heightmap(kind, unit):
    ramp = np.tile(np.arange(40) // 2, (6, 1))
    ramp[:, 36:] += 5
    Image.fromarray((ramp * unit).astype(kind)).save("ramp.png")
    land = read(f"ramp.png#sea={3 * unit},step={unit}")
    assert (ground_of(land) == ramp.T + 58).all()
    names = names_in(land, 48, 96)[:, :, 0]
    assert list(names[0, 9:16]) == ["sand"] * 2 + ["water[level=0]"] * 4 + ["air"]
    assert list(names[20, 16:22]) == ["stone", *["dirt"] * 3, GRASS, "air"]
    assert (names[8, 62 - 48], names[36, 81 - 48]) == ("sand", "stone")
    assert [land.biome_names[land.biomes[x, 0]] for x in (0, 8, 20)] == ["ocean", "beach", "plains"]
    part = read(f"ramp.png#sea={3 * unit},step={unit}", Area(8, 2, 99, 3))
    assert (names_in(part, 48, 96) == names_in(land, 48, 96)[8:, :, 2:4]).all()


def test_a_heightmap_with_no_settings_is_gentle_and_mostly_dry():
    x, z = np.indices((60, 50))
    Image.fromarray((30000 + 9000 * np.sin(x / 7) + 200 * z).astype(np.uint16)).save("hills.png")
    ground = ground_of(read("hills.png"))
    steps = np.concatenate([abs(np.diff(ground, axis=axis)).ravel() for axis in (0, 1)])
    assert 0.3 < steps.mean() < 0.45 and 0.09 < (ground < 62).mean() < 0.11
    flat = Image.new("RGBA", (8, 4), (90, 90, 90, 255))
    flat.putpixel((7, 0), (0, 0, 0, 0))
    flat.save("flat.PNG")
    land = read("flat.PNG")
    assert np.argwhere(~land.present).tolist() == [[7, 0]]
    assert set(names_in(land, 62, 64).ravel()) == {GRASS, "air"}
    with pytest.raises(InputError, match=r"it covers x 0\.\.7, z 0\.\.3"):
        read("flat.PNG", Area(-9, -9, -1, -1))


def test_a_real_heightmap_has_its_sea():
    path = real("heightmaps/topobathy_coast_16bit.png")
    assert (
        (ground_of(read(f"{path}#sea=2000")) < 62) == (np.array(Image.open(path)).T <= 2000)
    ).all()


@pytest.mark.parametrize("name", ["land.schem", "land.nbt"])
def test_a_schematic(name):
    chest = parse("chest").holding(items=[{"id": "bread"}])
    placed = (np.s_[:3, 0], "stone"), ((1, 1, 1), chest), ((0, 1, 0), "structure_void")
    levelc.save(level_of((4, 3, 2), *placed, version="1.20.1"), name)
    source = open_source(Site(name))
    assert (source.area, source.version) == ((0, 0, 3, 1), "1.20.1")
    land = source.read(Area(-1, 0, 3, 1))
    assert land.present[:, 0].tolist() == [False, True, True, True, False]
    names = names_in(land, 0, 3)
    assert names[1, 1, 0] == "air" and names[2, 0, 1] == "stone"
    assert names[2, 1, 1] == "chest[facing=north,type=single,waterlogged=false]"
