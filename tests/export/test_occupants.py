"""The entities on a site are spared or moved, as the written save or the stand-in game shows."""

import json
import random
import re
import uuid
from pathlib import Path

import nbtlib
import numpy as np
import pytest
from conftest import write
from export.test_gdmc import game  # noqa: F401
from judges.town_judges import opened
from judges.town_occupants import PUT_THERE, SIZES, SWIMMERS, harmed
from nbtlib import Byte, Compound, Int, IntArray, List, String
from support.blocks import needs_node
from support.herds import by_chunk, entity, write_entities
from support.saves import (
    built_on,
    chunk_in,
    files_in,
    meadow,
    stored_chunks,
    write_regions,
    write_save,
)

import levelc
from levelc.base.errors import InputError
from levelc.export.worlds import game_writer, save_writer
from levelc.model.site import Site

LAND = """use minecraft
level Main size (64, 16, 64) on Flat
Flat -> split y { 6: stone, ~1: air }
let across = max(abs(land.x - 12), abs(land.z - 12))
"""
# A block, a fenced yard, a pit, a path, a house with a door, and a pier.
WORKS = """Main -> where(land.x in -12..-3 and land.z in -12..-3 and land.y in 64..67) stone
    where(across == 7 and land.y == 64) oak_fence
    where(land.x in -12..-3 and land.z in 5..15 and land.y in 60..63) air
    where(land.z in 22..24 and land.y == 63) cobblestone_slab
    where(land.x in 5..15 and land.z in -12..-3 and land.y in 64..68) bricks
    where(land.x in 6..14 and land.z in -11..-4 and land.y in 64..67) air
    where(land.x == 10 and land.z == -3 and land.y == 65) air
    where(land.x == 10 and land.z == -3 and land.y == 64) oak_fence_gate
    where(land.x in 32..35 and land.y in 60..63) stone
"""
BLOCK = [((x, y, z), "stone") for x in range(-3, 4) for y in (64, 65) for z in range(-3, 4)]


def lakeside():
    land = meadow((-16, 48, -16), (64, 32, 48))
    land.grid[44:60, 12:16, 4:44] = 3
    return land._replace(palette=(*land.palette, "water[level=0]"))


def herd(seed):
    dice, found = random.Random(seed), [entity("wolf", -8.5, 64, -8.5, Sitting=Byte(1))]
    found += [entity(id, 8.5 * n - 9, 64, 23.5) for n, id in enumerate(list(PUT_THERE)[:4])]
    found.append(entity("painting", 6, 64, 12.03))
    for _ in range(90):
        id, z = dice.choice(list(SIZES)), dice.uniform(-11, 27)
        x = dice.uniform(29, 43) if id in SWIMMERS else dice.uniform(-15, 26)
        found.append(entity(id, x, 61 if id in SWIMMERS else 66.5 if id == "bee" else 64, z))
    return found


def harms(seed):
    write_entities(write_save("source", lakeside(), "1.20.1"), herd(seed))
    level = levelc.build(write("works.lg", LAND + WORKS), 1, world="source")
    levelc.save(level, "copy", "world")
    levelc.save(level, "level.json")
    return list(harmed(opened(Path("source"), Path("copy"), Path("level.json"))))


def filed(folder, key="Entities"):
    """Each entity of a folder of regions, with its chunk."""
    chunks = {place: chunk_in(folder, place) for place in stored_chunks(folder)}
    return [(place, tag) for place, root in chunks.items() for tag in root.get(key, ())]


def is_in_block(position):
    return max(abs(position[0] - 0.5), abs(position[2] - 0.5)) < 4.5


@needs_node
def test_no_entity_is_harmed():
    assert harms(1) == []
    for place, tag in filed("copy/entities"):
        assert place == (tag["Pos"][0] // 16, tag["Pos"][2] // 16)


@needs_node
def test_the_judge_sees_each_harm(monkeypatch):
    monkeypatch.setattr(save_writer, "move_in_save", lambda *_: None)
    assert {fault.rpartition(": ")[2] for fault in harms(1)} == {
        "inside a block",
        "shut in",
        "dropped",
    }


def test_only_those_in_the_way_move_and_riders_go_along():
    rider = entity("skeleton", 0.5, 65, 0.5)
    horse = entity("horse", 0.5, 64, 0.5, Passengers=List[Compound]([rider]), Tame=Byte(1))
    safe = [entity("cow", 12.3, 64, 12.3), entity("bat", 0.5, 20, 0.5)]
    write_entities(world := write_save("source", meadow()), [horse, *safe], "1.21.11")
    was = files_in("source")
    levelc.save(built_on(Site(world), *BLOCK, mobs=[((0, 66, 0), {"id": "cat"})]), "copy", "world")
    found = {tag["id"][10:]: tag for _, tag in filed("copy/entities")}
    assert [found["cow"], found["bat"]] == safe and found["cat"]["Pos"] == [0.5, 66, 0.5]
    moved = found["horse"]
    assert not is_in_block(moved["Pos"]) and np.hypot(*moved["Pos"][::2]) < 6
    assert moved["Passengers"][0]["Pos"] == moved["Pos"] and moved["Tame"] == 1
    assert len(found) == 4 and files_in("source") == was


def test_an_animal_stays_in_its_own_pen():
    land = meadow()
    land.grid[12:30, 16, 12:22], land.grid[13:29, 16, 13:21] = 3, 0
    land = land._replace(palette=(*land.palette, "oak_fence"))
    write_entities(world := write_save("source", land), [entity("pig", -2.5, 64, 0.5)], "1.21.11")
    levelc.save(built_on(Site(world), *BLOCK), "copy", "world")
    [(_, pig)] = filed("copy/entities")
    assert 4 < pig["Pos"][0] < 13 and -3 < pig["Pos"][2] < 5


def test_an_upgraded_chunk_holds_its_own_entities():
    def change(tags):
        tags[-1, -1]["entities"] = List[Compound]([entity("cow", -0.5, 64, -0.5)])

    world = write_save("source", meadow(), change=change)
    levelc.save(built_on(Site(world), *BLOCK), "copy", "world")
    [(place, cow)] = filed("copy/region", "entities")
    assert not is_in_block(cow["Pos"]) and place == (cow["Pos"][0] // 16, cow["Pos"][2] // 16)


def test_an_animal_is_never_filed_under_another_version():
    world, cow = write_save("source", meadow()), entity("cow", 0.5, 64, 0.5)
    old = Compound(DataVersion=Int(3465), Position=IntArray([0, 0]), Entities=List([cow]))
    chunks = {
        place: Compound(DataVersion=Int(4671), Position=IntArray(place), Entities=List([]))
        for place in ((-1, -1), (-1, 0), (0, -1))
    }
    write_regions(Path(world, "entities"), chunks | {(0, 0): old})
    level = built_on(Site(world), *(((x + 2, y, z + 2), id) for (x, y, z), id in BLOCK))
    levelc.save(level, "copy", "world")
    [(place, moved)] = filed("copy/entities")
    assert place == (0, 0) and max(moved["Pos"][::2]) > 7


def test_what_cannot_be_moved_stops_the_writing():
    world = write_save("source", meadow())
    write_entities(world, [entity("item_frame", 0.5, 64.5, 0.03)], "1.21.11")
    with pytest.raises(InputError, match="the item_frame at 0,64,0 would be built over"):
        levelc.save(built_on(Site(world), *BLOCK), "copy", "world")
    write_entities(world, [entity("cow", 0.5, 64, 0.5)], "1.21.11")
    flood = [((x - 16, 63, z - 16), "lava") for x, z in np.ndindex(32, 32)]
    with pytest.raises(InputError, match=r"the cow at 0,64,0 .* nowhere to move it to"):
        levelc.save(built_on(Site(world), *flood), "copy", "world")
    assert not Path("copy").exists()


def untouched(level):
    changed = (level.grid != level.base.grid).any(axis=1)
    return {(x + level.origin[0], z + level.origin[2]) for x, z in np.argwhere(~changed).tolist()}


@pytest.mark.parametrize("version", ["1.16.5", "1.21.11", "26.1"])
def test_what_was_put_there_is_built_round(version):
    kept = [entity("armor_stand", -9.5, 64, -9.5), entity("create:seat", 9.5, 64, 9.5)]
    kept.append(entity("cow", 9.5, 64, -9.5, Leash=Compound(X=Int(9), Y=Int(64), Z=Int(-9))))
    others = [entity("chest_minecart", 0.5, 20, 0.5), entity("cow", -9.5, 64, 9.5)]
    others.append(entity("llama", -9.5, 64, 0.5, Leash=Compound(UUID=IntArray([1, 2, 3, 4]))))
    others.append(entity("boat", 0.5, 64, 9.5))
    others[-1]["Pos"][1] = nbtlib.Double("nan")

    def change(tags):
        for place, own in by_chunk(kept + others).items() if version == "1.16.5" else ():
            tags[place]["Level"]["Entities"] = own

    world = write_save("source", meadow(), version, change=change)
    if version != "1.16.5":
        nested = "dimensions/minecraft/overworld" if version == "26.1" else ""
        write_entities(Path(world, nested), kept + others, version)
    grammar = write("paved.lg", LAND + "Main -> drape bricks")
    spared = untouched(levelc.build(grammar, 1, world=world))
    assert {(-10, -10), (9, 9), (9, -10)} <= spared and len(spared) == 3 * 37


def test_a_schematic_keeps_its_entities():
    write("scene.lg", """use minecraft
        entity cow { id = "cow" }
        entity stand { id = "armor_stand" }
        level Main size (24, 12, 24)
        Main -> where(y < 6) stone
                where(y == 6 and x == 5 and z == 5) cow
                where(y == 6 and x == 18 and z == 18) stand
    """)  # fmt: skip
    levelc.save(levelc.build("scene.lg", 1), "scene.schem")
    grammar = write("wall.lg", LAND + "Main -> where(land.y == 6 and land.z > 2) bricks")
    level = levelc.build(grammar, 1, world="scene.schem")
    levelc.save(level, "walled.nbt")
    found = {tag["nbt"]["id"][10:]: tag["pos"] for tag in nbtlib.load("walled.nbt")["entities"]}
    assert found == {"cow": [5.5, 6, 1.5], "armor_stand": [18.5, 6, 18.5]}
    assert (18, 18) in untouched(level)


class Herd:
    """The entities of the stand-in game, as GDMC-HTTP lists and patches them."""

    def __init__(self, server, *tags):
        self.tags = {str(uuid.UUID(bytes=tag["UUID"].astype(">i4").tobytes())): tag for tag in tags}
        self.patched, self.server = [], server
        server.GET_entities, server.PATCH_entities = self.listed, self.patch

    def listed(self, query, body):
        assert re.fullmatch(r"@e\[(d?[xyz]=-?\d+,?){6}\]", query["selector"])
        assert query["includeData"] == "true"
        # From 1.21.5 on, a list may mix types.
        odd = ',text:["a \\"},Pos:[1d",{id:\'x]\',Pos:[0d,0d,0d]}],NoAI:0b}'
        tags = self.tags.items()
        return 200, [
            {"uuid": name, "data": tag.snbt(compact=True)[:-1] + odd} for name, tag in tags
        ]

    def patch(self, query, body):
        self.patched.append(len(self.server.blocks))
        for change in body:
            self.tags[change["uuid"]].update(nbtlib.parse_nbt(change["data"]))
        return 200, [{"status": 1} for _ in body]


def test_a_game_moves_animals_before_the_blocks_and_strays_after(game):  # noqa: F811
    cow, stray = entity("cow", 0.5, 64, 0.5), entity("pig", 8.5, 64, 8.5)
    level = built_on(Site(gdmc=game.address), *BLOCK, mobs=[((0, 66, 0), {"id": "cat"})])
    animals = Herd(game, cow, stray)

    def wander(done, total):
        if done < total:
            stray["Pos"] = List[nbtlib.Double]([1.5, 64, 1.5])

    game_writer.place(level, wander)
    assert animals.patched == [0, len(BLOCK)]
    assert not is_in_block(cow["Pos"]) and not is_in_block(stray["Pos"])
    # On a second try, the level's own mobs are left where it put them.
    [placed] = game.mobs.values()
    cat = entity("cat", 0.5, 66, 0.5)
    cat["UUID"] = nbtlib.parse_nbt(placed["data"])["UUID"]
    animals = Herd(game, cow, cat)
    levelc.place(level)
    assert animals.patched == []


def test_a_game_is_built_round_its_boats(game):  # noqa: F811
    boat = entity("oak_chest_boat", 0.5, 64, 0.5, CustomName=String("Ark"))
    Herd(game, boat)
    level = levelc.build(write("paved.lg", LAND + "Main -> drape bricks"), 1, gdmc=game.address)
    assert (0, 0) in untouched(level) and len(untouched(level)) == 37
    boat["Pos"][0] = nbtlib.Double(-7.5)
    with pytest.raises(InputError, match="the oak_chest_boat at -8,64,0 would be built over"):
        levelc.place(level)
    assert not game.blocks


@pytest.mark.parametrize(
    "reply", [{"a": 1}, [1], [{"uuid": "a"}], [{"uuid": "a", "data": "{id:cow"}]]
)
def test_a_game_that_lists_nonsense(game, reply):  # noqa: F811
    level = built_on(Site(gdmc=game.address), *BLOCK)
    game.odd["/entities"] = lambda *_: (200, json.dumps(reply).encode())
    with pytest.raises(InputError, match="isn't GDMC-HTTP's"):
        levelc.place(level)
    assert not game.blocks
