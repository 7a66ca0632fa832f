"""Minecraft 26.1 to 26.3, versions that levelc doesn't know, and the chunks that it skips."""

import gzip
import io
import math
import os
import random
from dataclasses import replace
from pathlib import Path

import nbtlib
import pytest
from conftest import build, run, write
from export.test_written_saves import ON_LAND
from nbtlib import Compound, Int, List, String, parse_nbt
from support.blocks import block_at, level_of
from support.saves import (
    DATA_VERSIONS,
    DEFAULT_STATES,
    GRASS,
    as_bytes,
    built_on,
    chunk_in,
    chunk_tag,
    meadow,
    names_in,
    numbers_in,
    write_regions,
    write_save,
)

import levelc
from levelc.base.errors import InputError, Unsatisfied
from levelc.compile import compiler
from levelc.export.formats import Output
from levelc.export.worlds import save_writer
from levelc.land.climate import climate_of
from levelc.land.roles import BlockKind, kind_of
from levelc.minecraft import catalogue, nbt
from levelc.model.block import parse
from levelc.model.site import Area, Site
from levelc.sources.prefabs import read_prefab
from levelc.sources.worlds.opener import open_source

OTHER_STATES = ("oak_sign[rotation=0,waterlogged=false]", "poplar_log[axis=x]", "create:shaft")
MIXED = meadow(scattered=(*DEFAULT_STATES, *OTHER_STATES))
NESTED = "dimensions/minecraft/overworld"


def tags(level, format):
    return nbtlib.File.parse(io.BytesIO(gzip.decompress(Output(format).encode(level))))


def as_26_3_reads(chunk, x, y, z):
    """A name alone, or `id` with `properties`. Any other entry fails."""
    (states,) = (s["block_states"] for s in chunk["sections"] if s["Y"] == y >> 4)
    palette, number = states["palette"], 0
    if len(palette) > 1:
        bits = max(4, math.ceil(math.log2(len(palette))))
        number = numbers_in(states["data"], bits, 4096)[y % 16 * 256 + z % 16 * 16 + x % 16]
    entry = palette[number]
    entry = entry[""] if isinstance(entry, Compound) and list(entry) == [""] else entry
    if isinstance(entry, String):
        name = entry.removeprefix("minecraft:")
        return next((state for state in DEFAULT_STATES if state.startswith(f"{name}[")), name)
    assert set(entry) == {"id", "properties"}
    listed = ",".join(map("=".join, sorted(entry["properties"].items())))
    return f"{entry['id'].removeprefix('minecraft:')}[{listed}]"


@pytest.mark.parametrize(
    ("version", "blocks", "states"),
    [("26.1", 1168, 29_873), ("26.2", 1196, 32_366), ("26.3", 1286, 35_723)],
)
def test_the_table_has_as_many_blocks_and_states_as_the_game(version, blocks, states):
    """The figures are those of ViaVersion's mappings."""
    ids = catalogue.block_ids(version)
    counts = (math.prod(map(len, catalogue.properties_of(id).values())) for id in ids)
    assert (len(ids), sum(counts)) == (blocks, states)


def test_the_new_nature():
    kinds = {"sulfur": BlockKind.ROCK, "cinnabar": BlockKind.ROCK, "sulfur_spike": BlockKind.PLANT}
    kinds |= {
        "poplar_log": BlockKind.LOG,
        "red_poplar_leaves": BlockKind.LEAVES,
        "red_shrub": BlockKind.PLANT,
    }
    kinds |= {
        "shelf_mushroom": BlockKind.FRUIT,
        "sulfur_bricks": BlockKind.BUILT,
        "straw_bed": BlockKind.BUILT,
    }
    assert {name: kind_of(name) for name in kinds} == kinds
    assert climate_of("dappled_forest")[:3] == (600, 600, "poplar")


def test_a_grammar_has_the_new_blocks_in_their_version():
    text = 'use minecraft\nMain -> split x { 1: cinnabar_bricks, 1: fill("poplar".leaves) }'
    level = build(text, (2, 1, 2), version="26.3")
    assert [level.tile(x, 0, 0).name for x in (0, 1)] == ["cinnabar_bricks", "orange_poplar_leaves"]
    with pytest.raises(InputError, match=r"came in Minecraft 26\.2"):
        build(text, (2, 1, 2))
    with pytest.raises(InputError, match=r"(?s)doesn't know Minecraft 26\.4.*to 26\.3"):
        build(text, (2, 1, 2), version="26.4")


def partly_upgraded(tags):
    tags[0, 0], tags[-1, 0] = (chunk_tag(MIXED, x, 0, v) for x, v in ((0, "1.21.11"), (-1, "26.2")))


@pytest.mark.parametrize(("change", "version"), [(None, "26.3"), (partly_upgraded, "1.21.11")])
def test_a_save_is_read_and_written_in_each_chunk_s_own_form(change, version):
    source = open_source(site := Site(write_save("save", MIXED, "26.3", change=change)))
    names = names_in(MIXED, 48, 112)
    assert (names_in(source.read(source.area), 48, 112) == names).all()
    assert (source.version, source.warnings) == (version, ())

    dice, bed = random.Random(1), "red_bed[facing=north,occupied=false,part=foot]"
    cells = [
        (dice.randint(-16, 15), dice.randint(50, 79), dice.randint(-16, 15)) for _ in range(200)
    ]
    placed = {cell: dice.choice(("air", "glass", GRASS, *OTHER_STATES[::2])) for cell in cells[:99]}
    placed |= {(x, 100, z): bed for x in (-3, 3) for z in (-3, 3)} | {(-9, 90, -9): "glass"}
    levelc.save(built_on(site, *placed.items()), "new", "world")
    for (x, y, z), name in placed.items():
        names[x + 16, y - 48, z + 16] = name
    copy = open_source(Site("new"))
    assert (names_in(copy.read(copy.area), 48, 112) == names).all()
    for place in ((-1, -1), (0, -1), (-1, 0), (0, 0)):
        chunk = chunk_in(f"new/{NESTED}/region", place)
        has_bed = "minecraft:bed" in [tag["id"] for tag in chunk["block_entities"]]
        assert has_bed == (chunk["DataVersion"] < DATA_VERSIONS["26.2"])
        if chunk["DataVersion"] < DATA_VERSIONS["26.3"]:
            assert all("Name" in e for s in chunk["sections"] for e in s["block_states"]["palette"])
            continue
        for x, y, z in (at for at in (*cells, *placed) if (at[0] >> 4, at[2] >> 4) == place):
            assert as_26_3_reads(chunk, x, y, z) == names[x + 16, y - 48, z + 16]


def test_the_local_wood_is_one_that_the_oldest_chunk_has():
    land = meadow()._replace(biome_names=("dappled_forest", "dappled_forest"))
    grammar = write(
        "a.lg",
        ON_LAND.replace(
            'fill(holding(lectern, book("Annals", "Ada", "Founded.")))', "fill(land.wood.slab)"
        ),
    )
    write_save("new", land, "26.3")
    write_save("mixed", land, "26.3", change=lambda tags: tags[0, 0].update(DataVersion=Int(4903)))
    for world, slab in (("new", "poplar_slab"), ("mixed", "oak_slab")):
        level = compiler.build(grammar, "1", {}, site=Site(world))
        assert block_at(level, 3, level.size[1] - 1, 0).id == slab


@pytest.mark.parametrize(("played", "ground"), [("1.21.11", "dirt"), ("26.1", "sand")])
def test_with_regions_in_both_places_the_one_that_the_game_uses_is_read(played, ground):
    saves = {"1.21.11": "dirt", "26.1": "sand"}
    for version in sorted(saves, key=played.__eq__):
        write_save("save", meadow(scattered=(saves[version],)), version)
    assert ground in open_source(Site("save")).read(Area(0, 0, 0, 0)).palette


@pytest.mark.parametrize(
    "palette",
    [
        '["minecraft:oak_sign"]',
        '[{"":"minecraft:oak_sign"},{id:"minecraft:stone"}]',
        '[{id:"minecraft:oak_sign"}]',
        '[{id:"oak_sign",properties:{waterlogged:"false"}}]',
    ],
)
def test_a_structure_s_state_has_the_game_s_defaults(palette):
    text = f"{{DataVersion:5023,size:[1,1,1],palette:{palette},blocks:[{{pos:[0,0,0],state:0}}]}}"
    level, _ = read_prefab(nbt.dumps(parse_nbt(text)), "a.nbt")
    assert (level.setting.minecraft, level.warnings) == ("26.3", ())
    assert level.tile(0, 0, 0).name == "oak_sign[rotation=8,waterlogged=false]"


@pytest.mark.parametrize(("version", "rotation"), [("1.21.11", "0"), ("26.1", "8")])
def test_a_schematic_s_state_has_the_game_s_defaults(version, rotation):
    root = parse_nbt(
        '{Version:2,Width:1s,Height:1s,Length:1s,Palette:{"red_banner":0},BlockData:[B;0b]}'
    )
    level, _ = read_prefab(nbt.dumps(Compound(root, DataVersion=Int(DATA_VERSIONS[version]))), "a")
    assert list(tags(level, "schem")["Palette"]) == [f"minecraft:red_banner[rotation={rotation}]"]


def test_files_are_written_in_their_version_s_form():
    placed = ((0, 0, 0), "oak_sign"), ((1, 0, 0), "red_bed"), ((2, 0, 0), "stone")
    old, middle, new = (level_of((3, 1, 1), *placed, version=v) for v in ("26.1", "26.2", "26.3"))
    assert tags(middle, "nbt")["palette"][2] == {"Name": "minecraft:stone"}
    sign, _, stone = tags(new, "nbt")["palette"]
    # A grammar's sign faces the same way in every version.
    assert sign == parse_nbt(
        '{id:"minecraft:oak_sign",properties:{rotation:"0",waterlogged:"false"}}'
    )
    assert stone == {"id": "minecraft:stone"} and tags(new, "nbt")["DataVersion"] == 5023
    ids = [[tag["Id"] for tag in tags(level, "schem")["BlockEntities"]] for level in (old, middle)]
    assert ids == [["minecraft:sign", "minecraft:bed"], ["minecraft:sign"]]


SIGN = 'Name:"minecraft:oak_sign",Properties:{rotation:"8",waterlogged:"false"}'
OLD_DATA = (
    f'DisplayState:{{{SIGN}}},Passengers:[{{id:"minecraft:block_display",block_state:{{{SIGN}}}}}],'
    'data:{BlockState:{Name:"mine"}}',
    'sherds:["minecraft:brick","minecraft:skull_pottery_sherd","minecraft:brick","minecraft:brick"]',
)
NEW_DATA = (
    OLD_DATA[0].replace('Name:"minecraft', 'id:"minecraft').replace("Properties", "properties"),
    'sherds:{back:{id:"minecraft:brick"},left:{id:"minecraft:skull_pottery_sherd"},'
    'right:{id:"minecraft:brick"},front:{id:"minecraft:brick"}}',
)
BRIEF_DATA = (
    OLD_DATA[0].replace(f"{{{SIGN}}}", '"minecraft:oak_sign"'),
    'sherds:{left:"minecraft:skull_pottery_sherd"}',
)


@pytest.mark.parametrize(
    ("own", "given", "version", "wanted"),
    [
        (4671, OLD_DATA, "26.3", NEW_DATA),
        (4671, OLD_DATA, "26.1", OLD_DATA),
        (5023, NEW_DATA, "1.21.11", OLD_DATA),
        (5023, BRIEF_DATA, "26.2", OLD_DATA),
        (5023, BRIEF_DATA, "26.3", BRIEF_DATA),
        (5011, BRIEF_DATA, "26.2", OLD_DATA),  # A snapshot.
    ],
)
def test_what_entities_hold_is_carried_between_versions(own, given, version, wanted):
    text = f"""{{DataVersion:{own},size:[1,1,1],palette:[{{id:"minecraft:decorated_pot"}}],
        blocks:[{{pos:[0,0,0],state:0,nbt:{{id:"minecraft:decorated_pot",{given[1]}}}}}],
        entities:[{{pos:[0.5d,0d,0.5d],nbt:{{id:"minecraft:minecart",{given[0]}}}}}]}}"""
    level, _ = read_prefab(nbt.dumps(parse_nbt(text)), "a.nbt")
    root = tags(replace(level, setting=replace(level.setting, minecraft=version)), "nbt")
    for found, data in zip((root["entities"], root["blocks"]), wanted, strict=True):
        rest = {key: tag for key, tag in found[0]["nbt"].items() if key not in ("id", "Pos")}
        assert rest == parse_nbt(f"{{{data}}}")


def test_a_mixed_list_is_unwrapped_in_a_command():
    assert nbt.as_command(parse_nbt('[{"":"a"},{text:"b"}]')) == '["a",{"text":"b"}]'


def spoilt(tags):
    tags[0, 0] = b"junk"
    del tags[1, 0]["sections"][7]["block_states"]["data"]
    tags[2, 0]["xPos"] = Int(40)
    tags[3, 0] = Compound(Level=Compound(xPos=Int(3), zPos=Int(0)))
    tags[4, 0].update(Status=String("minecraft:empty"), below_zero_retrogen=Compound())
    tags[5, 0]["Status"] = tags[9, 0]["Status"] = String("minecraft:carvers")
    del tags[6, 0]
    tags[0, 1].update(DataVersion=Int(6000), layers=tags[0, 1].pop("sections"))
    tags[1, 1].update(DataVersion=Int(6000), stage=tags[1, 1].pop("Status"))
    tags[2, 1]["DataVersion"] = Int(6000)
    tags[9, 1] = Compound(Level=Compound(xPos=Int(9), zPos=Int(1)))


def test_every_skipped_chunk_is_counted_with_its_reason():
    write_save("save", meadow((0, 48, 0), (160, 16, 32)), "26.3", change=spoilt)
    source = open_source(Site("save"))
    assert source.area == (0, 0, 143, 31) and source.read(source.area).present.sum() == 9 * 256
    skipped, later = source.warnings
    assert skipped.message == "save: skipped 10 of 19 chunks, where nothing is built"
    assert [hint.partition(":")[0] for hint in skipped.hints] == [
        "2 chunks are damaged, the first at x 0, z 0 (it is not NBT)",
        "1 chunk is stored in another chunk's place, at x 32, z 0",
        "2 chunks are in the form of a Minecraft later than 26.3, the first at x 0, z 16",
        "2 chunks are from before Minecraft 1.13, the first at x 48, z 0",
        "1 chunk is not yet extended below y = 0 by the game, at x 64, z 0",
        "1 chunk is not fully generated, at x 80, z 0",
        "1 chunk is never generated, at x 96, z 0",
    ]
    assert later.message == "save: read 1 chunk from a later Minecraft as 26.3"
    part = open_source(Site("save", Area(96, 0, 143, 31)))
    assert "skipped 1 of 6 chunks" in str(*part.warnings)
    with pytest.raises(
        InputError, match=r"(?s)no chunk in .* can be read.*2 chunks are in the form"
    ):
        open_source(Site("save", Area(0, 16, 31, 31)))


def test_a_build_tells_of_skipped_chunks_whether_or_not_it_succeeds():
    write_save("save", meadow(), change=lambda tags: tags.update({(0, 0): b"junk"}))
    done = run("build", write("hut.lg", ON_LAND), "--world", "save", "-o", "hut.schem")
    assert done.returncode == 0 and "warning: save: skipped 1 of 4 chunks" in done.stderr
    with pytest.raises(Unsatisfied, match=r"(?s)skipped 1 of 4 chunks.*1 chunk is damaged"):
        grammar = write("full.lg", ON_LAND + "    require count(villager) == 1\n")
        compiler.build(grammar, "1", {}, site=Site("save"))


@pytest.mark.parametrize(
    ("folder", "number", "message"),
    [
        ("region", 5119, r"1 chunk from a Minecraft later than 26\.3 \(DataVersion 5119\)"),
        ("region", 3827, r"1 chunk from a snapshot after Minecraft 1\.20\.4"),
        ("entities", 5119, r"1 chunk of mobs from a Minecraft later than 26\.3"),
        ("entities", 2730, None),
    ],
)
def test_a_version_that_is_not_known_is_never_written(folder, number, message):
    def change(tags):
        if folder == "region":
            tags[0, 0]["DataVersion"] = Int(number)

    site = Site(write_save("save", meadow(), change=change))
    if folder == "entities":
        mobs = Compound(DataVersion=Int(number), Entities=List([]))
        write_regions("save/entities", {(0, 0): as_bytes(mobs), (-1, 0): b"junk"})
    level = built_on(site, ((1, 64, 1), parse("glass")))
    if not message:
        assert save_writer.check(site, Path("new")).is_whole
        return
    with pytest.raises(InputError, match=message):
        levelc.save(level, "new", "world")
    assert os.listdir() == ["save"]
    assert save_writer.check(site._replace(area=Area(-16, -16, -1, 15)), Path("new")).is_whole
    levelc.save(level, "a.schem")
    assert nbtlib.load("a.schem")["DataVersion"] in DATA_VERSIONS.values()
