"""Paths, links, slopes and hitboxes in exports: other readers take them, and edits count."""

import json
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import jsonschema
import pytest
import pytmx
from conftest import build, write
from judges import importers
from support.map_editors import data_folder, load, make_tileset, names, tiled

import levelc
from levelc import InputError
from levelc.model.entities import own_properties
from levelc.query.world import devices_in
from levelc.sources.maps.documents import records

WORKS = """
tile ramp  { solid, slope = (0, 1), char = "/" }
tile dip   { solid, slope = (0.7, 0.2), char = "d" }
tile belt  { solid, push = -2.5, char = "<" }
tile thorn { deadly, hitbox = 0.4, faces = "down", char = "v" }
tile flash { solid, blinks = (2s, 1s), char = "f" }
tile crumb { one_way, crumbles = 0.5s, returns = 2s, char = "c" }
entity lift { acts_as = "platform", width = 3, pause = 0.5s, char = "L" }
entity raft { acts_as = "platform", path = (0, 2), char = "R" }
entity saw  { acts_as = "hazard", width = 1.5, char = "w" }
entity grub { acts_as = "enemy", path = "floor", char = "g" }
entity door { acts_as = "link", to = "door", char = "D" }
Main -> split y { 1: surface, 1: Floor, 2: air, 1: Middle, ~1: air, 1: Top }
Floor -> split x { 1: put(spawn), 1: put(door), 1: ramp, 1: air, 1: put(grub), 3: air, 1: dip,
                   1: belt, ~1: air, 1: put(door(to = spawn)) }
Middle -> split x { 2: air, 1: put(lift(path = (6, 0))), 2: air, 1: put(raft(width = 1.3)),
                    1: put(saw(path = ((0, 2), (2, 2)), loops = true, phase = 50%)), ~1: air }
Top -> split x { 1: thorn, 1: flash, 1: crumb, ~1: air }
"""
FORMATS = ["tmx", "tmj", "ldtk"]


@cache
def works():
    return build(WORKS, (14, 9))


def own(level, kind):
    return next(e.properties for e in level.entities if e.kind == kind)


def edited(suffix, edit):
    levelc.save(works(), f"a.{suffix}")
    data = json.loads(Path(f"a.{suffix}").read_text("utf-8"))
    edit(data)
    return load(write(f"b.{suffix}", json.dumps(data)))


def layer_of(data, name):
    return next(layer["objects"] for layer in data["layers"] if layer["name"] == name)


def line_of(data, kind):
    placed = next(x for x in layer_of(data, "entities") if x["type"] == kind)
    number = next(p["value"] for p in placed["properties"] if p["name"] == "path")
    return next(line for line in layer_of(data, "paths") if line["id"] == number)


def field_of(data, kind, name):
    entity = next(r for r in records(data) if r.get("__identifier") == kind and "px" in r)
    return next(field for field in entity["fieldInstances"] if field["__identifier"] == name)


def assert_same(back, level):
    assert back.fingerprint == level.fingerprint and devices_in(back) == devices_in(level)
    assert [t.mechanics for t in back.setting.tiles] == [t.mechanics for t in level.setting.tiles]
    assert not back.warnings


@pytest.mark.parametrize("suffix", FORMATS)
def test_any_devices_read_back(suffix):
    dice, level = random.Random(suffix), works()
    paths = ["floor", [], [3, 0], [[3, 0]], [0, 2], [[1, 1], [-2, 3]], [[2, 0], [2, 2], [0, 0]]]
    options = {"path": paths, "loops": [True, False], "width": [1, 2, 3, 0.55], "height": [0.5]}
    for _ in range(12):
        levelc.save(level, f"a.{suffix}")
        assert_same(load(f"a.{suffix}"), level)
        entities = []
        for entity in works().entities:
            given = {k: dice.choice(values) for k, values in options.items() if dice.random() < 0.6}
            if entity.kind == "door":
                given = dice.choice([entity.properties, {}, {"to": "saw"}, {"to": "goal"}])
            kind = level.setting.kind_named[entity.kind]
            entities.append(entity._replace(properties=own_properties(kind, given)))
        level = replace(level, entities=tuple(entities))


@pytest.mark.parametrize(("ours", "theirs"), [("tmx", "json"), ("tmj", "tmx")])
def test_they_survive_being_saved_by_tiled(ours, theirs):
    levelc.save(works(), f"a.{ours}")
    tiled("tiled", "--export-map", theirs, f"a.{ours}", f"b.{theirs}")
    assert_same(load(f"b.{theirs}"), works())


def test_pytmx_finds_the_paths_the_links_and_the_shapes():
    levelc.save(works(), "a.tmx")
    game = pytmx.TiledMap("a.tmx")
    found = {placed.type: placed for placed in reversed(game.get_layer_by_name("entities"))}
    lift, grub = found["lift"], found["grub"]
    assert (lift.x, lift.y, lift.width, lift.height) == (16, 64, 48, 16)
    assert list(game.get_object_by_id(int(lift.path)).points) == [(40, 72), (136, 72)]
    assert [x // 16 for x, _ in game.get_object_by_id(int(grub.path)).points] == [4, 7, 3]
    assert json.loads(grub.as_written) == {} and found["saw"].hitbox_width == 1.5
    assert game.get_object_by_id(int(found["door"].to)).x == 13.5 * 16
    terrain = game.layers.index(game.get_layer_by_name("terrain"))
    ramp, belt, thorn = (game.get_tile_properties(*at, terrain) for at in ((2, 7), (9, 7), (0, 0)))
    assert set(ramp["colliders"][0].points) == {(0, 16), (16, 0), (16, 16)}
    assert [(s.x, s.y, s.width, s.height) for s in thorn["colliders"]] == [(0, 0, 16, 6.4)]
    assert (belt["push"], thorn["faces"]) == (-2.5, "down")


def test_engines_make_no_walls_of_paths_or_hitboxes():
    for suffix in ("tmx", "tmj"):
        levelc.save(works(), f"a.{suffix}")
    wanted = {(x, 8): "solid" for x in range(14)} | {(2, 7): "part", (8, 7): "part"}
    wanted |= {(9, 7): "solid", (1, 0): "solid", (2, 0): "one_way"}
    assert importers.godot("a.tmj") == importers.unity("a.tmx") == (wanted, [])


def test_ldtk_has_points_references_and_shapes():
    levelc.save(works(), "a.ldtk")
    data = json.loads(Path("a.ldtk").read_text("utf-8"))
    path = field_of(data, "lift", "path")
    assert (path["__type"], path["__value"]) == ("Array<Point>", [{"cx": 8, "cy": 4}])
    assert path["realEditorValues"] == [{"id": "V_String", "params": ["8,4"]}]
    assert field_of(data, "door", "to")["__type"] == "EntityRef"
    custom = [json.loads(entry["data"]) for entry in data["defs"]["tilesets"][0]["customData"]]
    assert {"slope": [0, 1], "collision": [[0, 16], [16, 0], [16, 16]]} in custom
    assert {"crumbles": 30, "returns": 120} in custom
    schema = json.loads((data_folder() / "ldtk/schema_1.5.3.json").read_text("utf-8"))
    jsonschema.validate(data, schema)


def test_edits_in_tiled_count():
    def edit(data):
        line_of(data, "lift")["polyline"][1] = {"x": 47, "y": -33}
        line_of(data, "grub")["polygon"][1]["x"] = 16
        saw = line_of(data, "saw")
        saw["polyline"] = saw.pop("polygon")
        layer_of(data, "paths").remove(line_of(data, "raft"))
        lift = next(x for x in layer_of(data, "entities") if x["type"] == "lift")
        lift |= {"x": 0, "width": 80}

    level = edited("tmj", edit)
    assert own(level, "lift") == {"path": [3, 2], "width": 5}
    assert own(level, "grub") == {"path": [[1, 0], [-1, 0]], "loops": True}
    assert own(level, "saw") == {"path": [[0, 2], [2, 2]], "phase": 0.5}
    assert own(level, "raft")["path"] == []


def test_a_line_that_is_moved_takes_its_lift_along():
    level = edited("tmj", lambda data: line_of(data, "lift").update(x=56, y=40))
    assert next(e for e in level.entities if e.kind == "lift")[1:] == ((3, 6, 0), {"path": [6, 0]})
    assert "was put at the start of its path" in level.warnings[0]


def test_edits_in_ldtk_count():
    def edit(data):
        field_of(data, "lift", "path")["__value"].append({"cx": 8, "cy": 1})
        field_of(data, "grub", "path")["__value"] = []
        field_of(data, "saw", "loops")["__value"] = False

    level = edited("ldtk", edit)
    assert own(level, "lift") == {"path": [[6, 0], [6, 3]]} and own(level, "grub")["path"] == []
    assert "loops" not in own(level, "saw")


def test_a_flipped_ramp_counts_and_an_edited_push_is_refused():
    def flip(data):
        next(x for x in data["layers"] if x["name"] == "terrain")["data"][7 * 14 + 2] |= 1 << 31

    assert edited("tmj", flip).tile(2, 1).mechanics.slope == (36000, 0)
    with pytest.raises(InputError, match="`belt` has push = `9`"):
        edited("tmj", lambda d: [r.update(value=9) for r in records(d) if r.get("name") == "push"])


def test_shapes_come_out_right_under_a_tileset_that_flips():
    flips = '<transformations hflip="1" vflip="1" rotate="1"/>'
    tileset = make_tileset("edge", [(1, 0, 0, 0, 0, 0, 0, 0), (1, 0, 1, 0, 1, 0, 1, 0)], flips)
    level = works()
    tiles = (
        t._replace(look={**t.look, "terrain": "Solid"}) if t.traits else t
        for t in level.setting.tiles
    )
    level = replace(level, setting=replace(level.setting, tiles=tuple(tiles)))
    levelc.save(level, "a.tmj", tileset=tileset)
    back = load("a.tmj")
    assert names(back) == names(level) and devices_in(back) == devices_in(level)


def test_plainer_formats_write_it_or_say_why_not():
    for name in ("asp", "pddl", "txt"):
        levelc.save(works(), f"a.{name}", format=name)
    assert "lift" in Path("a.asp").read_text() and "SD/.g" in Path("a.txt").read_text()
    with pytest.raises(InputError, match=r"tile ramp \{ mario(.|\n)*entity lift \{ mario"):
        levelc.save(works(), "mario.txt", format="mario")
