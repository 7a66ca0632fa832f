"""Writing and reading mcg's two files."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import run
from query.test_semantic import BOX, KINDS, Site, house

import levelc
from levelc.base import limits
from levelc.base.errors import Source
from levelc.compile import compiler
from levelc.export.formats import Output, json_file, mcg_file
from levelc.minecraft.catalogue import DEFAULT_VERSION, block_ids, checked, entry_of
from levelc.minecraft.old_names import MODERN, old_material
from levelc.model.block import Block, parse
from levelc.query.semantic.floor_plans import plans_of
from levelc.query.semantic.mcg_reader import read_mcg
from levelc.sources import level_json

NAMES = ("semantic_map.json", "low_level_map.json")


def written(level):
    return [json.loads(data) for data in mcg_file.encode(level, Output("mcg"))]


def read(*documents):
    for name, data in zip(NAMES, documents, strict=False):
        if data is not None:
            Path(name).write_text(data if isinstance(data, str) else json.dumps(data), "utf-8")
    return read_mcg(Path())


def box(*corners):
    return {"coordinates": [dict(zip("xyz", corner, strict=True)) for corner in corners]}


def location(id, *corners, children=()):
    return {"id": id, "bounds": box(*corners), "child_locations": children}


def block(material, x=0, y=0, z=0, **states):
    return {"material": material, "x": str(x), "y": str(y), "z": str(z), **states}


def test_the_files_are_as_mcg_writes_them():
    semantic, low_level = written(house().level())
    order = [place["id"] for place in semantic["locations"] if "id" in place]
    for place in semantic["locations"]:
        assert all(
            order.index(c) < order.index(place["id"]) for c in place.get("child_locations", ())
        )
    assert semantic["locations"][0] == {
        "bounds": box((102, 64, -18), (106, 66, -10)) | {"type": "cuboid"},
        **{"child_locations": [], "id": "great_hall", "material": "planks"},
    }
    assert semantic["objects"][0] == {
        "bounds": box((111, 64, -18)) | {"material": "prismarine", "type": "block"},
        **{"id": "victim_1", "type": "victim"},
    }
    assert [b for b in low_level["blocks"] if "door" in b["material"]] == [
        block("wooden_door", 107, y, z, facing="east", open=False, powered="false")
        for y, z in ((64, -17), (68, -12))
    ]
    assert low_level["entities"][0] == {
        **{"mob_type": "zombie", "helmet": "iron_helmet", "weapon": "iron_sword"},
        **{"chestplate": "none", "leggings": "none", "boots": "none"},
        **{"x": "118", "y": "64", "z": "-17"},
    }


def test_a_level_survives_the_round_trip():
    before, after = (
        levelc.semantic_map(house().level()),
        levelc.semantic_map(read(*written(house().level()))),
    )

    def outline(world):
        return (
            {p.id: (p.bounds, p.parent) for p in world.regions.values()},
            [link[:-1] for link in world.connections.values()],
            [
                (t.bounds, t.region, t.game_id, sorted(t.equipment))
                for t in world.things
                if t.type != "spawn"
            ],
        )

    assert outline(after) == outline(before)
    assert parse(after.level.tile(7, 2, 3).name).get("half") == "upper"
    assert parse(after.level.tile(4, 2, 1).name).get("east") == "true"
    assert (after.level.warnings, after.level.requirements) == ((), ())
    saved = json_file.encode(after.level, Output("json")).decode()
    assert level_json.decode(Source("saved", saved)).fingerprint == after.level.fingerprint


def test_every_block_has_an_old_name_or_is_refused():
    names = {id: old_material(Block(id)) for id in block_ids(DEFAULT_VERSION)}
    assert set(names.values()) - {None} <= MODERN.keys()
    for id, name in names.items():
        assert ("door" in (name or "")) == (entry_of(id).form == "door")
        assert name != "planks" or id.endswith(("_planks", "mosaic"))
    assert list(names.values()).count(None) < len(names) / 30
    for modern in MODERN.values():
        checked(parse(modern), DEFAULT_VERSION)


@pytest.mark.parametrize(
    ("modern", "old"),
    [
        *(("stone_bricks", "stonebrick"), ("cobweb", "web"), ("cherry_fence", "fence")),
        *(("stripped_birch_log", "log"), ("snow", "snow_layer"), ("snow_block", "snow")),
        *(("grass_block", "grass"), ("short_grass", "tallgrass"), ("barrel", "chest")),
        *(("spruce_trapdoor", "wooden_slab"), ("iron_trapdoor[open=true]", "air")),
        *(("oak_slab[type=double]", "double_wooden_slab"), ("black_concrete", "obsidian")),
        *(("shroomlight", "glowstone"), ("create:cogwheel", None)),
    ],
)
def test_the_nearest_old_block(modern, old):
    assert old_material(parse(modern)) == old


def test_what_the_old_game_lacks_is_refused(monkeypatch):
    def refusal(level):
        with pytest.raises(levelc.InputError) as error:
            written(level)
        return str(error.value)

    site = house()
    level = site.level()
    kinds = (*KINDS[:-1], KINDS[-1]._replace(properties={"id": "warden"}))
    assert "`warden`" in refusal(replace(level, setting=replace(level.setting, kinds=kinds)))
    site.fill((0, 1, 0), "sculk_sensor")
    assert "`sculk_sensor`" in refusal(site.level())
    assert "not a Minecraft level" in refusal(compiler.build("starter", "1", {}))
    monkeypatch.setattr(limits, "LEVEL_FILE_BYTES", 1000)
    assert "past the limit" in refusal(level)


def test_walls_come_before_what_hangs_on_them():
    site = Site((2, 1, 1))
    site.fill(BOX[0], "ladder[facing=west]")
    site.fill(BOX[1], "stone")
    assert [b["material"] for b in written(site.level())[1]["blocks"]] == ["stone", "ladder"]


def test_later_blocks_win_and_blanks_place_nothing():
    blocks = [block("log"), block("WEB"), block("blank"), block("fence", 1), block("air", 1)]
    blocks += [block("iron_door", 2), block("iron_door", 2, half="upper"), block("planks", 2, 1)]
    level = read(None, {"blocks": blocks})
    names = [level.tile(x, y).name for x, y in ((0, 0), (1, 0), (2, 0), (2, 1))]
    assert names == ["cobweb", "air", "iron_door", "iron_door[half=upper]"]
    assert "no semantic_map.json" in level.warnings[0]


def test_shared_ids_loops_and_loose_ends():
    locations = [
        location("room", (0, 0, 0), (1, 1, 1)),
        location("a", (0, 0, 0), (3, 1, 1), children=["room", "b"]),
        location("room", (9, 1, 1), (8, 0, 0)),
        location("b", (0, 0, 0), (9, 1, 1), children=["room", "a", "lost", "later"]),
        location("later", (6, 0, 0), (6, 1, 1)),
    ]
    ways = [
        {"connected_locations": ["later", end], "bounds": box((7, 0, 0))}
        for end in ("room", "lost")
    ]
    mobs = [
        {"mob_type": "pig_zombie", "bounds": box((0, 0, 0)), "weapon": w} for w in ("bow", "none")
    ]
    level = read({"locations": locations, "connections": ways, "entities": mobs})
    assert [region.parent for region in level.regions] == [1, 3, 3, None, 3]
    assert [(c.first, c.second) for c in level.connections] == [(4, 2)]
    assert [e.kind for e in level.entities] == ["zombified_piglin", "zombified_piglin_2"]
    assert len(level.warnings) == 5


def test_a_bom_and_crlf_do_not_matter():
    plain = read(*(documents := written(house().level())))
    for name, data in zip(NAMES, documents, strict=True):
        Path(name).write_text(json.dumps(data, indent=1), "utf-8-sig", newline="\r\n")
    assert {read_mcg(Path(name)).fingerprint for name in NAMES} == {plain.fingerprint}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "holds neither"),
        ("{", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ([], "not one of mcg's files"),
        ({"blocks": []}, "no blocks"),
        ({"blocks": {}}, "should be a list"),
        ({"blocks": [5]}, "wrong kind"),
        ({"blocks": [{"material": "log"}]}, "is missing"),
        ({"blocks": [block("log", "1.5")]}, "a coordinate can't be"),
        ({"blocks": [block("log", "nan")]}, "a coordinate can't be"),
        ({"blocks": [block("plank")]}, "did you mean `planks`"),
        ({"blocks": [block("iron_door", facing="up")]}, "`facing` can't be"),
        ({"blocks": [block("log"), block("log", 10**6)]}, "past the limit"),
        ({"locations": [location("a")]}, "no coordinates"),
        ({"locations": [location("a", (0, 0, 0), (150, 150, 150))] * 20}, "more than"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_files(data, message):
    with pytest.raises(levelc.InputError) as error:
        read(data)
    assert message in str(error.value.diagnostic)


@pytest.mark.parametrize(
    ("name", "counts"),
    [("tutorial", (3, 0, 0, 2)), ("gridworld", (9, 12, 4, 0)), ("zombie", (22, 5, 0, 10))],
)
def test_real_files(name, counts):
    if "LEVELC_TEST_DATA" not in os.environ:
        pytest.skip("LEVELC_TEST_DATA doesn't name a folder of other people's maps")
    folder = Path(os.environ["LEVELC_TEST_DATA"], "mcg", name)
    world = levelc.semantic_map(level := read_mcg(folder))
    assert (
        tuple(map(len, (world.regions, world.connections, world.objects, world.entities))) == counts
    )
    assert {link.type for link in world.connections.values()} <= {"door"}
    assert len(plans_of(world)) == 1
    theirs, ours = (
        [json.loads((folder / file).read_text("utf-8")) for file in NAMES],
        written(level),
    )

    def standing(blocks):
        last = {(b["x"], int(b["y"]), b["z"]): b for b in blocks if b["material"] != "blank"}
        tops = {(x, y + 1, z) for (x, y, z), b in last.items() if "door" in b["material"]}
        return {at: b for at, b in last.items() if at not in tops and b["material"] != "air"}

    def tally(records):
        return Counter(json.dumps(record, sort_keys=True) for record in records)

    assert standing(ours[1]["blocks"]) == standing(theirs[1]["blocks"])
    assert tally(ours[1]["entities"]) == tally(theirs[1]["entities"])
    for key in ("locations", "objects", "entities"):
        mine, real = (
            [r["bounds"] for r in f[0][key] if "id" in r or key == "entities"]
            for f in (ours, theirs)
        )
        assert tally(mine) == tally(real)


def test_the_command_writes_and_reads_a_folder():
    levelc.save(house().level(), "house.json")
    assert run("render", "house.json", "--format", "mcg", "-o", "world").returncode == 0
    assert "connected(great_hall, kitchen_1)." in run("render", "world", "--format", "asp").stdout
