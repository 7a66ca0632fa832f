"""Schematics, structures and .vox: what we write, what others read in it, and what we read."""

import gzip
import io
import json
import struct
from dataclasses import replace
from pathlib import Path

import nbtlib
import numpy as np
import pytest
from conftest import run
from nbtlib import ByteArray, Compound, Int, IntArray, parse_nbt
from numpy import s_
from support.blocks import block_at, level_of, real_schematics

import levelc
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.minecraft import nbt
from levelc.minecraft.catalogue import DEFAULT_VERSION, block_ids, in_version
from levelc.minecraft.table import NEWEST
from levelc.model.block import Block, parse
from levelc.model.level import Tile
from levelc.sources.prefabs import read_file, read_prefab

GAME_FORMATS = ("schem", "schem3", "litematic", "nbt")
LINES = ['{"text":"a"} \\ "b"', "", "café 😀\0"]
BOOK = {
    "id": "written_book",
    "count": 1,
    "title": "Log",
    "author": "Ann",
    "pages": ["one\ntwo", "😀"],
}
GUARD = {"id": "zombie", "equipment": ["iron_sword", "shield", "iron_helmet"], "name": "Bob"}


def furnished(version=DEFAULT_VERSION):
    return level_of(
        (4, 3, 5),
        (s_[:, 0, :], "stone"),
        ((0, 1, 1), parse("chest[facing=east]").holding(items=[{"id": "bread", "count": 3}, BOOK])),
        ((1, 1, 2), Block("oak_sign").holding(lines=LINES)),
        ((2, 2, 3), "grass"),
        ((3, 2, 4), "structure_void"),
        ((3, 1, 0), "create:shaft[axis=x]"),
        version=version,
        mobs=[((2, 1, 1), GUARD), ((3, 1, 1), {}), ((0, 1, 1), {"id": "x", "block": "chest"})],
    )


def every_block(version=NEWEST):
    ids, size = sorted(block_ids(version)), (7, 12, 16)
    placed = ((np.unravel_index(n, size), id) for n, id in enumerate(ids))
    return level_of(size, *placed, version=version)


def spelt(level):
    version = level.setting.minecraft
    return np.array([str(in_version(parse(t.name), version)) for t in level.setting.tiles])[
        level.grid
    ]


def tags(level, format):
    return nbtlib.File.parse(io.BytesIO(gzip.decompress(Output(format).encode(level))))


def again(level, format):
    return read_prefab(Output(format).encode(level), "test")[0]


def mobs(level):
    return [(at, level.setting.kind_named[kind].properties) for kind, at, _ in level.entities]


@pytest.mark.parametrize("format", GAME_FORMATS)
@pytest.mark.parametrize("version", ["1.18.2", "1.20.4", "1.21.1", DEFAULT_VERSION, NEWEST])
def test_a_level_comes_back_from_its_file(format, version):
    level = furnished(version)
    back, specified = read_prefab(Output(format).encode(level), "test")
    assert back.setting.minecraft == version and not back.warnings
    assert (spelt(back) == spelt(level)).all()
    assert mobs(back) == [((2, 1, 1), GUARD)]
    assert np.argwhere(~specified).tolist() == [[3, 2, 4]]


@pytest.mark.parametrize("format", GAME_FORMATS)
def test_every_block_comes_back(format):
    level = every_block()
    assert (spelt(again(level, format)) == spelt(level)).all()


def test_the_origin_is_kept():
    level = replace(furnished(), origin=(-5, 64, 9))
    assert again(level, "schem").origin == again(level, "schem3").origin == level.origin


def test_mcschematic_reads_every_block_where_we_put_it():
    mcschematic = pytest.importorskip("mcschematic")
    level = every_block()
    levelc.save(level, "all.schem")
    theirs = mcschematic.MCSchematic("all.schem")
    for at, state in np.ndenumerate(spelt(level)):
        assert theirs.getBlockStateAt(at) == f"minecraft:{state}"


def test_each_version_has_its_own_form_of_text_and_items():
    old, middle, new = (tags(furnished(v), "schem") for v in ("1.19.4", "1.20.6", "1.21.5"))
    assert old.root_name == "Schematic" and old["Version"] == 2 and old["DataVersion"] == 3337
    assert "minecraft:grass" in old["Palette"] and "minecraft:short_grass" in new["Palette"]
    chest, sign = old["BlockEntities"]
    assert chest["Items"][0] == parse_nbt('{id:"minecraft:bread",Count:3b,Slot:0b}')
    assert json.loads(chest["Items"][1]["tag"]["pages"][0]) == {"text": "one\ntwo"}
    assert json.loads(sign["Text1"]) == {"text": LINES[0]} and json.loads(sign["Text4"]) == {
        "text": ""
    }
    assert old["Entities"][0]["ArmorItems"][3]["id"] == "minecraft:iron_helmet"

    chest, sign = middle["BlockEntities"]
    book = chest["Items"][1]["components"]["minecraft:written_book_content"]
    assert (
        json.loads(book["pages"][0]["raw"]) == {"text": "one\ntwo"}
        and book["title"]["raw"] == "Log"
    )
    assert chest["Items"][0]["count"] == 3 and len(sign["back_text"]["messages"]) == 4

    assert new["BlockEntities"][1]["front_text"]["messages"][0] == LINES[0]
    assert new["Entities"][0]["equipment"]["offhand"]["id"] == "minecraft:shield"
    assert new["Entities"][0]["Pos"] == [2.5, 1, 1.5]


def test_version_3_nests_its_parts():
    file = tags(furnished(), "schem3")
    assert file.root_name == "" and file["Schematic"]["Version"] == 3
    assert set(file["Schematic"]["Blocks"]["BlockEntities"][0]) == {"Id", "Pos", "Data"}


def test_text_is_spelt_as_java_spells_it_and_files_have_no_date():
    data = Output("nbt").encode(furnished())
    assert b"caf\xc3\xa9 \xed\xa0\xbd\xed\xb8\x80\xc0\x80" in gzip.decompress(data)
    assert data[4:8] == bytes(4)
    assert nbtlib.tag.write_string.__module__ == "nbtlib.tag"


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (Block("chest").holding(items=[{"id": "bread"}] * 28), "room for 27 stacks"),
        (Block("stone").holding(items=[{"id": "bread"}]), "room for 0 stacks"),
        (Block("chest").holding(items=[{"id": "bread", "count": 500}]), "from 1 to 99"),
        (Block("chest").holding(items=[BOOK | {"title": "a" * 33}]), "32 characters"),
        (Block("chest").holding(items=[7]), "make no sense"),
        (Block("oak_sign").holding(lines=list("abcde")), "4 lines"),
        (Block("oak_sign").holding(lines=["😀" * 11_000]), "65,535 bytes"),
        (Block("stone").holding(lines=["a"]), "not a sign"),
        (Block("lava_rock"), "`lava_rock` is not a Minecraft block"),
        (Block("cherry_log"), "came in Minecraft 1.20"),
    ],
)
def test_what_the_game_cannot_hold_is_refused(block, message):
    with pytest.raises(InputError, match=message):
        Output("schem").encode(level_of((1, 1, 2), ((0, 0, 0), block), version="1.19"))


def schematic(**changes):
    root = parse_nbt(
        '{Version:1,Width:2s,Height:1s,Length:1s,Palette:{"minecraft:grass_path":0,"minecraft:chest":300}}'
    )
    return nbt.dumps(Compound(root | {"BlockData": ByteArray([0, -84, 2])} | changes), "Schematic")


def test_version_1_is_read_with_its_old_names():
    chest = parse_nbt('[{Id:"chest",Pos:[I;1,0,0],Items:[{id:"minecraft:egg",Count:2b,Slot:5b}]}]')
    level, _ = read_prefab(schematic(TileEntities=chest), "old")
    assert level.tile(0, 0, 0).name == "dirt_path"
    assert block_at(level, 1, 0, 0).held == {"items": [{"id": "egg", "count": 2, "slot": 5}]}


STRUCTURE = """{DataVersion:3700, size:[4,1,1],
  palette:[{Name:"minecraft:jigsaw",Properties:{orientation:"east_up"}},{Name:"minecraft:spawner"},{Name:"minecraft:crafter"}],
  blocks:[{pos:[0,0,0],state:0,nbt:{id:"minecraft:jigsaw",name:"a:in",target:"a:out",pool:"a:p",final_state:"minecraft:air"}},
          {pos:[1,0,0],state:1,nbt:{id:"minecraft:mob_spawner",SpawnData:{entity:{id:"minecraft:pig"}}}},
          {pos:[2,0,0],state:2}],
  entities:[{pos:[3.25d,0d,0.5d],nbt:{id:"minecraft:cat",variant:"red"}},{pos:[3.5d,0d,0.5d],nbt:{id:"minecraft:bat"}}]}"""


def test_a_structures_keys_may_come_in_any_order():
    blocks = "[{state:1,pos:[0,1,2]},{pos:[1,0,0],state:0},{pos:[0,0,1],state:1,more:1}]"
    text = f'{{blocks:{blocks},size:[2,2,3],palette:[{{Name:"stone"}},{{Name:"dirt"}}]}}'
    level, specified = read_prefab(nbt.dumps(parse_nbt(text)), "a.nbt")
    names = {tuple(at): level.tile(*at).name for at in np.argwhere(specified).tolist()}
    assert names == {(0, 1, 2): "dirt", (1, 0, 0): "stone", (0, 0, 1): "dirt"}
    with pytest.raises(InputError, match="outside"):
        read_prefab(nbt.dumps(parse_nbt(text.replace("0,1,2", "0,-1,2"))), "a.nbt")


def test_what_levelc_has_no_word_for_survives_json_and_conversion():
    Path("in.nbt").write_bytes(nbt.dumps(parse_nbt(STRUCTURE)))
    level = read_file(Path("in.nbt"))
    assert block_at(level, 0, 0, 0).held == {
        "name": "a:in",
        "target": "a:out",
        "pool": "a:p",
        "final_state": "minecraft:air",
    }
    assert len(level.warnings) == 1 and "`crafter` came in Minecraft 1.21" in level.warnings[0]
    levelc.save(level, "saved.json")
    written = tags(levelc.load("saved.json"), "schem")
    assert written["BlockEntities"][1]["SpawnData"]["entity"]["id"] == "minecraft:pig"
    cat, bat = written["Entities"]
    assert (cat["variant"], cat["Pos"][0], bat["Id"]) == ("red", 3.25, "minecraft:bat")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "ends too soon"),
        (b"hello", "not NBT"),
        (schematic()[:-20], "can't be unpacked"),
        (gzip.decompress(schematic())[:-9], "ends too soon"),
        (b"\x0a\0\0\x09\0\1a\0\x7f\xff\xff\xff", "things of no type"),
        (b"\x0a\0\0\x09\0\1a\x03\x7f\xff\xff\xff", "ends too soon"),
        (b"\x0a\0\0" * 30_000, "nested too deeply"),
        (nbt.dumps(Compound(a=Int(1))), "not a schematic or a structure"),
        (schematic(Materials=Int(1)), "MCEdit"),
        (schematic(Version=Int(4)), "version 4"),
        (schematic(Width=Int(30_000)), "past the limit"),
        (schematic(Width=Int(3)), "its size needs 3"),
        (schematic(BlockData=ByteArray([0, 9])), "not in its palette"),
        (schematic(Palette=Int(1)), "damaged"),
        (schematic(TileEntities=nbt.compounds([{"Pos": IntArray([-1, 0, 0])}])), "outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_explained(data, message):
    with pytest.raises(InputError, match=message):
        read_prefab(data, "bad.schem")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_PARTS"])
def test_reading_is_bounded(monkeypatch, limit):
    monkeypatch.setattr(nbt, limit, 10)
    with pytest.raises(InputError, match="more than the limit of 10 "):
        read_prefab(schematic(), "big.schem")


def test_real_files_open_and_convert_without_loss():
    paths = sorted(real_schematics().iterdir())
    assert paths
    for path in paths:
        level = read_file(path)
        assert not level.warnings
        back = again(level, "schem3" if path.suffix == ".schem" else "nbt")
        assert (spelt(back) == spelt(level)).all() and mobs(back) == mobs(level), path
        assert len(levelc.render(level, scale=1).getcolors(1 << 24)) > 50


def test_the_command_converts_and_spares_its_input():
    levelc.save(furnished(), "in.schem")
    done = run("render", "in.schem", "-o", "a.nbt", "-o", "a.png", "--view", "nw", "--storey", "1")
    assert done.returncode == 0, done.stderr
    assert (spelt(read_file(Path("a.nbt"))) == spelt(furnished())).all()
    assert Path("a.png").read_bytes() == Output("png", view="nw", storey=1).encode(
        read_file(Path("in.schem"))
    )
    assert "is an input" in run("render", "in.schem", "-o", "in.schem").stderr


def voxels_of(data):
    """Each voxel's colour, by its place in the scene, and the number of models."""
    chunks, at = {}, 20
    assert data[:4] == b"VOX " and struct.unpack_from("<i", data, 16)[0] == len(data) - at
    while at < len(data):
        name, length, _ = struct.unpack_from("<4sii", data, at)
        chunks.setdefault(name, []).append(data[at + 12 : at + 12 + length])
        at += 12 + length
    found, palette = {}, np.frombuffer(chunks[b"RGBA"][0], np.uint8).reshape(256, 4)
    for size, filled, node in zip(
        chunks[b"SIZE"], chunks[b"XYZI"], chunks[b"nTRN"][1:], strict=True
    ):
        middle = np.array(node[node.rindex(b"_t") + 6 :].split()).astype(int)
        corner = middle - np.frombuffer(size, "<i4") // 2
        for *place, colour in np.frombuffer(filled[4:], np.uint8).reshape(-1, 4).tolist():
            found[tuple(corner + place)] = palette[colour - 1][:3].tobytes().hex()
    return found, len(chunks[b"SIZE"])


def test_vox_splits_a_long_level_and_keeps_its_handedness():
    level = level_of(
        (300, 2, 3), ((0, 0, 0), "stone"), ((299, 1, 2), "red_wool"), ((1, 0, 0), "cave_air")
    )
    assert voxels_of(Output("vox").encode(level)) == (
        {(0, 2, 0): "808080", (299, 0, 1): "a12722"},
        2,
    )


def test_vox_gives_colours_past_its_limit_the_nearest():
    base = level_of((300, 1, 2))
    tiles = [
        Tile(f"t{n}", frozenset(), "#", {"color": f"#{n // 2:02x}{n % 2:02x}00"})
        for n in range(300)
    ]
    grid = np.arange(300, dtype=np.uint16)[:, None, None].repeat(2, axis=2)
    level = replace(base, setting=replace(base.setting, tiles=tuple(tiles)), grid=grid)
    found, _ = voxels_of(Output("vox").encode(level))
    assert len(found) == 600 and len(set(found.values())) == 255
    assert (found[3, 0, 0], found[299, 0, 0]) == ("010100", "7f0000")
