"""Schematics as WorldEdit pastes them, and WorldEdit's and 0.3.0's as levelc reads them."""

import random
from dataclasses import replace

import numpy as np
import pytest
from export.test_block_files import furnished, mobs, spelt
from judges.worldedit import paste
from nbtlib import Compound, Double, Int, IntArray, List, parse_nbt
from support.blocks import level_of, real_schematics
from support.saves import GRASS, built_on, chunk_tag, meadow, write_save

from levelc.export.formats import Output
from levelc.minecraft import nbt
from levelc.model.site import Site
from levelc.sources.prefabs import read_prefab

READERS = [("schem", "7.2"), ("schem", "7.4"), ("schem3", "7.4")]
# Near the world's origin, a position lies inside whether or not it is counted from the corner.
ORIGINS = [(0, 0, 0), (1, 0, -1), (0, 1, 0), (-300, 48, 7000)]


@pytest.mark.parametrize(("format", "release"), READERS)
@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("player", [None, (-9, 70, 33)])
def test_a_level_pastes_whole(format, release, origin, player):
    level = replace(furnished(), origin=origin)
    pasted = paste(Output(format).encode(level), release, player)

    def moved(at):
        return tuple(np.add(at, player or origin).tolist())

    wanted = {moved(at): name.partition("{")[0] for at, name in np.ndenumerate(spelt(level))}
    if release != "7.2":
        assert wanted.pop(moved((3, 2, 4))) == "structure_void"
    assert {at: name.removeprefix("minecraft:") for at, name in pasted.blocks.items()} == wanted
    chest, sign = (pasted.block_entities.pop(moved(at)) for at in ((0, 1, 1), (1, 1, 2)))
    assert (chest["id"], chest["Items"][0]["count"]) == ("minecraft:chest", 3)
    assert sign["front_text"]["messages"][1] == "" and not pasted.block_entities
    ((id, position, data),) = pasted.mobs
    assert (id, position, data["CustomName"]) == ("minecraft:zombie", moved((2.5, 1, 1.5)), "Bob")


def test_mobs_come_back_wherever_the_level_lies():
    dice = random.Random(1)
    for _ in range(40):
        cells = {tuple(dice.randrange(6) for _ in "xyz") for _ in range(dice.randint(1, 3))}
        level = level_of((6, 6, 6), mobs=[(at, {"id": "cow"}) for at in sorted(cells)])
        level = replace(level, origin=tuple(dice.randint(-4, 4) for _ in "xyz"))
        for format in ("schem", "schem3"):
            assert mobs(read_prefab(Output(format).encode(level), "a")[0]) == mobs(level)


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("writer", ["levelc 0.3.0", "WorldEdit", "the specification"])
def test_each_writer_s_positions_are_read_as_it_meant_them(origin, writer):
    root = parse_nbt(
        "{Version:2,DataVersion:4671,Width:4s,Height:3s,Length:4s,"
        'Entities:[{Id:"minecraft:cow",Rotation:[0f,0f]}],Offset:[I;0,0,0],'
        "Metadata:{WEOffsetX:0,WEOffsetY:0,WEOffsetZ:0},"
        f'PaletteMax:1,Palette:{{"minecraft:air":0}},BlockData:[B;{"0b," * 47}0b],BlockEntities:[]}}'
    )
    position = np.add((1.5, 1, 2.5), origin if writer == "WorldEdit" else 0)
    root["Offset"], root["Entities"][0]["Pos"] = IntArray(origin), List[Double](position.tolist())
    if writer != "levelc 0.3.0":
        root = Compound(sorted(root.items(), key=lambda pair: pair[0]))
    if writer == "the specification":
        del root["Metadata"]
    level, _ = read_prefab(nbt.dumps(root, "Schematic"), "a")
    assert level.origin == origin and [at for _, at, _ in level.entities] == [(1, 1, 2)]
    assert "offset" not in mobs(level)[0][1]


@pytest.mark.parametrize(("format", "release"), READERS)
@pytest.mark.parametrize("anchor", ["block_pos:[I;900,9,900]", "TileX:900,TileY:9,TileZ:900"])
def test_what_hangs_is_pasted_on_its_wall(format, release, anchor):
    """These came from far away. The paintings are 2 by 2, and have no `Rotation`."""
    middles = ["2.0d,2d,0.03d", "3.97d,2d,2.0d", "2.0d,2d,3.97d", "0.03d,2d,2.0d"]
    hung = [
        f'{{pos:[{at}],nbt:{{id:"painting",facing:{n}b,{anchor}}}}}' for n, at in enumerate(middles)
    ]
    hung.append(f'{{pos:[1.5d,0.03d,1.5d],nbt:{{id:"item_frame",Facing:1b,{anchor}}}}}')
    text = f"{{DataVersion:4671,size:[4,3,4],palette:[],blocks:[],entities:[{','.join(hung)}]}}"
    level = replace(read_prefab(nbt.dumps(parse_nbt(text)), "a")[0], origin=(100, 60, -100))
    pasted = paste(Output(format).encode(level), release)
    found = {tuple(np.subtract(at, level.origin).tolist()) for _, at, _ in pasted.mobs}
    assert found == {(1, 1, 0), (3, 1, 1), (2, 1, 3), (0, 1, 2), (1, 0, 1)}


def test_pasting_leaves_a_skipped_chunk_as_it_is():
    write_save("save", meadow(), change=lambda tags: tags[0, 0].update(xPos=Int(7)))
    level = built_on(Site("save"), ((-1, 64, -1), "glass"), low=62, high=66)
    blocks = paste(Output("schem").encode(level)).blocks
    assert len(blocks) == 3 * 16 * 16 * 4 and not any(x >= 0 and z >= 0 for x, _, z in blocks)
    assert (blocks[-1, 63, 0], blocks[-1, 64, 0]) == (f"minecraft:{GRASS}", "minecraft:air")
    assert (read_prefab(Output("nbt").encode(level), "a")[1]).sum() == len(blocks)


@pytest.mark.parametrize(
    ("oldest", "own", "is_carried"),
    [("1.21.11", "26.3", True), ("1.19.2", "1.20.4", True), ("1.20.1", "1.21.11", False)],
)
def test_pasting_over_a_partly_upgraded_world_spoils_no_chest(oldest, own, is_carried):
    land = meadow()._replace(palette=("air", "stone", GRASS, "chest"))
    land.grid[17, 16, 17] = 3
    chest = parse_nbt(
        '{id:"minecraft:chest",x:1,y:64,z:1,LootTable:"minecraft:chests/igloo_chest"}'
    )

    def visited(tags):
        tags[0, 0] = Compound(chunk_tag(land, 0, 0, own), block_entities=List([chest]))

    level = built_on(Site(write_save("save", land, oldest, change=visited)), low=63, high=66)
    pasted = paste(Output("schem").encode(level))
    loot = [tag["LootTable"] for tag in pasted.block_entities.values()]
    assert loot == [chest["LootTable"]] * is_carried and ((1, 64, 1) in pasted.blocks) == is_carried


def test_real_schematics_paste_alike_after_levelc_has_rewritten_them():
    paths = sorted(real_schematics().glob("*.schem"))
    assert paths
    for path in paths:
        theirs, level = paste(path.read_bytes()), read_prefab(path.read_bytes(), path.name)[0]
        for format in ("schem", "schem3"):
            ours = paste(Output(format).encode(level))
            assert {at: name.partition("[")[0] for at, name in ours.blocks.items()} == {
                at: name.partition("[")[0] for at, name in theirs.blocks.items()
            }
            assert ours.block_entities.keys() >= theirs.block_entities.keys()
            places = [
                sorted((id, *np.round(at, 3)) for id, at, _ in p.mobs) for p in (ours, theirs)
            ]
            assert places[0] == places[1]
