"""Litematica's files, against nucleation, and laid out by hand as the mod's source has them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import run, write
from export.test_block_files import again, every_block, furnished, spelt, tags
from nbtlib import Compound, Int, parse_nbt
from support.blocks import block_at, level_of
from support.saves import longs

import levelc
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.minecraft import litematica, nbt
from levelc.sources.prefabs import read_prefab


def region(position, size, names, numbers, more=""):
    xyz = "{{x:{},y:{},z:{}}}".format
    palette = ",".join(f'{{Name:"minecraft:{name}"}}' for name in names)
    tag = parse_nbt(
        f"{{Position:{xyz(*position)},Size:{xyz(*size)},BlockStatePalette:[{palette}]{more}}}"
    )
    return Compound(tag, BlockStates=longs(numbers, 2, spanning=True))


def file_of(*regions, version=6, data_version=3465):
    named = Compound({f"part {number}": part for number, part in enumerate(regions)})
    root = Compound(Version=Int(version), MinecraftDataVersion=Int(data_version), Regions=named)
    return nbt.dumps(root)


@pytest.mark.parametrize("size", [1, 4, 5, 33, 1000, 40_000])
def test_numbers_span_longs(size):
    numbers = np.random.default_rng(size).integers(size, size=201)
    theirs = longs(numbers, max(2, (size - 1).bit_length()), spanning=True)
    assert litematica.packed(numbers, size).tolist() == theirs.tolist()
    assert (litematica.unpacked(theirs, size, 201) == numbers).all()


def test_nucleation_reads_ours_and_we_read_what_it_writes():
    nucleation = pytest.importorskip("nucleation")
    level, theirs = every_block("1.21.11"), nucleation.Schematic("all")
    theirs.from_litematic(Output("litematic").encode(level))
    for at, state in np.ndenumerate(spelt(level)):
        found = theirs.get_block(*at)
        listed = ",".join(map("=".join, sorted(found.properties.items())))
        assert found.name + f"[{listed}]" * bool(listed) == f"minecraft:{state}"
    theirs = nucleation.Schematic("furnished")
    theirs.from_litematic(Output("litematic").encode(furnished()))
    assert "minecraft:bread" in str(theirs.get_block_entity(0, 1, 1))
    theirs = nucleation.Schematic("two")
    theirs.set_block(0, 0, 0, "minecraft:stone")
    theirs.set_block_in_region("far", -4, 2, 3, "minecraft:bricks")
    back = read_prefab(bytes(theirs.to_litematic()), "two.litematic")[0]
    stone, bricks = (np.argwhere(spelt(back) == name) for name in ("stone", "bricks"))
    assert (bricks - stone).tolist() == [[-4, 2, 3]]


def test_what_the_mod_expects():
    root = tags(level_of((2, 1, 1), (np.s_[:], "stone"), version="1.20.4"), "litematic")
    (only,) = root["Regions"].values()
    assert [state["Name"] for state in only["BlockStatePalette"]] == [
        "minecraft:air",
        "minecraft:stone",
    ]
    assert (root["Version"], root["Metadata"]["TotalBlocks"], only["BlockStates"][0]) == (6, 2, 5)
    assert tags(furnished("1.20.5"), "litematic")["Version"] == 7
    level = replace(furnished(), origin=(-5, 64, 9))
    assert again(level, "litematic").origin == level.origin
    assert Output("litematic").note(level).endswith("-5 64 9")


def test_regions_of_negative_size_that_overlap():
    cow = '{id:"minecraft:cow",UUID:[I;1,2,3,4],Pos:[%sd,0d,0.5d]}'
    chest = '{x:0,y:0,z:0,Items:[{id:"minecraft:egg",Count:2b,Slot:0b}]}'
    first = region((0, 0, 0), (2, 1, 1), ["air", "stone"], [1, 1], f",Entities:[{cow % 0.5}]")
    more = f',TileEntities:[{chest}],Entities:[{cow % 0.5},{{id:"pig",Pos:[-1.5d,-1d,0.5d]}}]'
    second = region((0, 0, 0), (-3, -2, 1), ["air", "chest", "glass"], [1, 0, 2, 0, 0, 0], more)
    empty = region((90, 0, 0), (0, 1, 1), ["air"], [0])
    level, specified = read_prefab(file_of(first, second, empty), "a.litematic")
    rows = [[block_at(level, x, y, 0).id for x in range(4)] for y in range(2)]
    assert rows == [["chest", "air", "glass", "structure_void"], ["air", "air", "stone", "stone"]]
    assert block_at(level, 0, 0, 0).held["items"][0]["id"] == "egg" and specified.sum() == 7
    assert [(entity.kind, entity.at) for entity in level.entities] == [
        ("pig", (0, 0, 0)),
        ("cow", (2, 1, 0)),
    ]
    assert "with" not in level.setting.kind_named["cow"].properties


STONE = region((0, 0, 0), (1, 1, 1), ["air", "stone"], [1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (file_of(STONE, version=8), "version 8"),
        (file_of(STONE, version=4, data_version=1343), "before Minecraft 1.13"),
        (file_of(), "no region"),
        (file_of(region((0, 0, 0), (9, 9, 9), ["air"], [0])), "too few blocks"),
        (file_of(region((0, 0, 0), (1, 1, 1), ["air"], [3])), "not in its palette"),
        (file_of(region((0, 0, 0), (1, 1, 1), [], [0])), "not in its palette"),
        (
            file_of(region((0, 0, 0), (1, 1, 1), ["air"], [0], ",TileEntities:[{x:-1,y:0,z:0}]")),
            "outside",
        ),
        (file_of(STONE, region((2**31 - 1,) * 3, (1, 1, 1), ["air"], [0])), "limit|at most"),
        (file_of(Compound(Size=Int(1))), "bad.litematic"),
        (file_of(STONE)[:-9], "bad.litematic"),
    ],
    ids=range(10),
)
def test_bad_files(data, message):
    with pytest.raises(InputError, match=message):
        read_prefab(data, "bad.litematic")


def test_it_is_read_wherever_a_schematic_is():
    assert run("build", "two_rooms", "-o", "rooms.LITEMATIC", "-o", "rooms.schem").returncode == 0
    rooms = levelc.load("rooms.LITEMATIC")
    assert rooms.fingerprint == levelc.load("rooms.schem").fingerprint
    assert (
        run("render", "rooms.LITEMATIC", "-o", "rooms.png").returncode == 0
        and Path("rooms.png").exists()
    )
    assert run("check", "rooms.LITEMATIC").stdout == run("check", "rooms.schem").stdout.replace(
        "schem", "LITEMATIC"
    )
    text = f'use minecraft\nlevel Main size {rooms.size}\nblock Rooms from "rooms.LITEMATIC"\nMain -> Rooms\n'
    assert (spelt(levelc.build(write("stamp.lg", text))) == spelt(rooms)).all()
    levelc.save(
        replace(level_of((8, 3, 8), (np.s_[:, :2], "clay")), origin=(16, 60, 32)), "land.litematic"
    )
    text = "use minecraft\nlevel Bare size (8, 8, 8) on Flat\nFlat -> stone\nBare -> nothing\n"
    built = levelc.build(write("bare.lg", text), world="land.litematic")
    assert built.origin[::2] == (16, 32) and (spelt(built) == "clay").sum() == 128
