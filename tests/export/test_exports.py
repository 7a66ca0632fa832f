"""Exports are judged by Tiled, by pytmx and by LDtk's schema, and must read back."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
import pytmx
from conftest import build, run, write
from PIL import Image
from support.map_editors import bare_picture, data_folder, load, names, rasterizer_error, tiled

import levelc
from levelc import InputError
from levelc.compile import compiler, level_reader
from levelc.model.level import Connection, Movement, Region
from levelc.sources.maps import shapes
from levelc.sources.maps.documents import records

NASTY = "</b> & \\n \u00e9 ' {0}"


@cache
def king():
    return compiler.build("king", "2", {})


@cache
def keep():
    """Two rooms and a door, a ring with an island in it, and a region with no cells."""
    level = build(
        f"""
        state keys = 0 in 0..2
        state lit = false
        tile door {{ solid, costs = keys, char = "D" }}
        tile \u00e9cran {{ solid = lit }}
        entity key {{ gives = keys, note = "{NASTY}", weight = 1.5, sizes = (1, 2), char = "k" }}
        Main -> frame(surface) split x {{ 5: Left, 1: door, 1: \u00e9cran, ~1: put(key) }}
        Left -> put(spawn)
        """,
        (14, 9),
    )
    cells = np.arange(level.grid.size).reshape(level.size)
    ring = {*cells[:7, :7].flat} - {*cells[1:6, 1:6].flat} | {cells[3, 3, 0], cells[7, 7, 0]}
    regions = (
        Region("room", cells[:6].ravel(), None, {"role": NASTY, "depth": 0, "tags": ["a", "b"]}),
        Region("room", cells[7:].ravel(), None, {"depth": 1}),
        Region("ring", np.array(sorted(ring)), 0, {}),
        Region("none", np.array([], int), None, {}),
    )
    return replace(level, regions=regions, connections=(Connection(0, 1, cells[6].ravel(), True),))


def seen_from_above():
    level = keep()
    return replace(
        level, setting=replace(level.setting, movement=Movement("walker", {"speed": 3000}))
    )


def zones(level):
    return [z._replace(cells=z.cells.tolist()) for z in (*level.regions, *level.connections)]


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
def test_tiled_draws_what_we_draw(suffix):
    levelc.save(king(), f"out/king.{suffix}")
    assert rasterizer_error(f"out/king.{suffix}", bare_picture(king())) <= 2


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk"])
@pytest.mark.parametrize("make", [king, keep, seen_from_above])
def test_an_export_reads_back_with_its_rules(make, suffix):
    level = make()
    levelc.save(level, f"a.{suffix}")
    back = load(f"a.{suffix}")
    assert back.fingerprint == level.fingerprint and zones(back) == zones(level)
    assert back.requirements == level.requirements
    for part in ("movement", "wrap", "teams", "states"):
        assert getattr(back.setting, part) == getattr(level.setting, part)
    text = Path(f"a.{suffix}").read_text("utf-8")
    assert "recipe" not in text and str(Path.cwd()) not in text and "inks" not in text


@pytest.mark.parametrize(("ours", "theirs"), [("tmx", "json"), ("tmj", "tmx")])
def test_it_survives_being_saved_by_tiled(ours, theirs):
    levelc.save(level := keep(), f"a.{ours}")
    tiled("tiled", "--export-map", theirs, f"a.{ours}", f"b.{theirs}")
    back = load(f"b.{theirs}")
    assert back.fingerprint == level.fingerprint and zones(back) == zones(level)


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "ldtk"])
def test_an_export_of_0_3_0_reads_back(suffix):
    back = load((Path(__file__).parents[1] / "saved") / f"0.3.0-keep.{suffix}")
    assert names(back) == names(keep()) and back.entities == keep().entities
    assert zones(back) == zones(keep()) and back.setting.states == keep().setting.states


def test_pytmx_finds_all_that_a_game_needs():
    levelc.save(level := keep(), "a.tmx")
    game = pytmx.TiledMap("a.tmx")
    terrain = game.layers.index(game.get_layer_by_name("terrain"))
    for x, y in np.ndindex(14, 9):
        tile, found = level.tile(x, y), game.get_tile_properties(x, 8 - y, terrain)
        assert (found or {"type": "air"})["type"] == tile.name
        if found:
            assert found["solid"] is ("solid" in tile.traits) and found["one_way"] is False
            boxes = [(box.width, box.height) for box in found.get("colliders", ())]
            assert boxes == [(16, 16)] * found["solid"]
    assert game.get_tile_properties(6, 4, terrain)["costs"] == "keys"
    assert json.loads(game.get_tile_properties(7, 4, terrain)["when"])[0]["traits"] == ["solid"]
    spawn, key = game.get_layer_by_name("entities")
    x, y, _ = level.spawns[0]
    assert (spawn.type, spawn.x, spawn.y, spawn.player) == ("spawn", 16 * x + 8, 16 * (9 - y), 1)
    assert (key.gives, key.note, key.weight) == ("keys", NASTY, 1.5)
    (door,) = game.get_layer_by_name("connections")
    assert game.get_object_by_id(int(door.to)).depth == 1 and door.one_way and door.gates == "door"
    assert game.properties["movement_gravity"] == level.setting.movement.constants["gravity"]


def test_edits_made_in_tiled_count():
    levelc.save(king(), "a.tmx")
    tree = ElementTree.parse("a.tmx")
    tree.find(".//property[@name='movement_launch']").set("value", "0")
    for solid in tree.findall(".//tile[@type='border']//property[@name='solid']"):
        solid.set("value", "false")
    tree.write("b.tmx")
    edited = load("b.tmx")
    assert edited.setting.movement.constants["launch"] == 0
    assert "border" in np.array(names(king())) and "border" not in np.array(names(edited))
    tree.find(".//property[@name='movement_gravity']").set("value", "0")
    tree.write("c.tmx")
    with pytest.raises(InputError, match=r"`levelc` of c\.tmx is damaged.*gravity"):
        load("c.tmx")


def test_a_grammar_is_lent_to_an_export_as_to_a_saved_level():
    levelc.save(king(), "a.tmx")
    lent = level_reader.read("a.tmx", "handmade", {"jump": "1.3"})
    assert lent.fingerprint == king().fingerprint and len(lent.requirements) < 6
    assert lent.setting.movement != king().setting.movement


def test_ldtk_is_whole_and_shows_our_picture():
    levelc.save(level := keep(), "a.ldtk")
    levelc.save(level, "again/a.ldtk")
    assert Path("a.ldtk").read_bytes() == Path("again/a.ldtk").read_bytes()
    project = json.loads(Path("a.ldtk").read_text("utf-8"))
    every = list(records(project))
    uids, iids = ([r[key] for r in every if key in r] for key in ("uid", "iid"))
    assert len({*uids}) == len(uids) and len({*iids}) == len(iids)
    assert max(uids) < project["nextUid"]
    for key, value in (item for record in every for item in record.items() if item[1]):
        if key.endswith(("DefUid", "defUid", "tilesetUid", "tilesetId", "levelId")):
            assert value in uids
        elif key.endswith("Iid"):
            assert value in [*iids, project["dummyWorldIid"]]
        elif key in ("identifier", "__identifier"):
            assert value.isascii() and value.isidentifier()
    for field in (r for r in every if r.get("__value") is not None):
        value = field["__value"]
        value = value["entityIid"] if isinstance(value, dict) else value
        stored = [wrapped["params"][0] for wrapped in field["realEditorValues"]]
        assert stored == (value if isinstance(value, list) else [value])
    picture, atlas = Image.new("RGBA", (14 * 16, 9 * 16)), Image.open("a.tiles.png")
    for layer in reversed(project["levels"][0]["layerInstances"]):
        assert len(layer["intGridCsv"]) == 14 * 9 * (layer["__type"] == "IntGrid")
        for tile in layer["gridTiles"]:
            x, y = tile["src"]
            picture.alpha_composite(atlas.crop((x, y, x + 16, y + 16)), tuple(tile["px"]))
    assert picture.convert("RGB").tobytes() == bare_picture(level).tobytes()


def test_ldtk_fits_its_schema():
    schema = json.loads((data_folder() / "ldtk/schema_1.5.3.json").read_text("utf-8"))
    levelc.save(keep(), "a.ldtk")
    jsonschema.Draft7Validator(schema).validate(json.loads(Path("a.ldtk").read_text("utf-8")))


def test_any_shape_is_one_polygon():
    for seed in range(60):
        present = np.random.default_rng(seed).random((7, 9)) < 0.6
        found = np.zeros_like(present)
        found[shapes.held(shapes.outline_of(present), present.shape)] = True
        assert (found == present).all()


def test_a_batch_writes_each_image_and_resumes():
    command = ("build", "starter", "--seeds", "1..2", "--jobs", "1", "-o", "out/{seed}.tmx")
    assert run(*command).returncode == 0
    assert 'source="2.tiles.png"' in Path("out/2.tmx").read_text("utf-8")
    Path("out/2.tiles.png").unlink()
    assert "1 were already there" in run(*command).stdout and Path("out/2.tiles.png").exists()
    # The map's own image is an input too.
    refused = run("render", "out/2.tmx", "-o", "out/2.tmj")
    assert "2.tiles.png is an input" in refused.stderr and not Path("out/2.tmj").exists()


def test_outputs_that_cannot_be_written():
    assert "can't go to standard output" in run("build", "starter", "--format", "tmx").stderr
    write("map.txt", "S.\n##")
    assert "two different" in run("render", "map.txt", "-o", "a.tmx", "-o", "a.tiles.png").stderr
    assert not Path("a.tmx").exists()
    with pytest.raises(InputError, match=r"U\+0001"):
        levelc.save(replace(keep(), regions=(Region("\1", [0], None, {}),)), "a.tmx")


def test_mario():
    lines = 'tile spike { mario = "S" }\nentity powerup { mario = "o" }\nentity sign { char = "i", mario = "-" }'
    level = load(write("map.txt", "S.P=iG\n#X#^##"), lines)
    levelc.save(level, "a.txt", "mario")
    assert Path("a.txt").read_text().split() == ["------"] * 14 + ["M-o%-F", "XXXSXX"]
    with pytest.raises(InputError, match=r'tile spike { mario = "-" }\n +entity powerup'):
        levelc.save(load("map.txt", 'entity sign { char = "i" }'), "a.mario")
    with pytest.raises(InputError, match="one spawn"):
        levelc.save(load(write("two.txt", "SS\n##")), "a.mario")


def test_dot():
    levelc.save(keep(), "a.dot")
    _, _, first, second, edge, _ = Path("a.dot").read_text("utf-8").splitlines()
    assert first.startswith('  r0 [label="room\\nrole = \\"</b> &amp;') and "\\nspawn" in first
    assert second == '  r1 [label="room\\ndepth = 1\\nkey"];'
    assert edge == '  r0 -> r1 [dir=forward, label="door", style=bold];'
    with pytest.raises(InputError, match="no connections"):
        levelc.save(king(), "a.dot")
