"""Entities' own properties, links and teams, and tiles' own properties, through every format."""

import json
import math

import numpy as np
import pytest
import pytmx
from conftest import as_saved, build, write
from judges import exhaustive

import levelc
from levelc import InputError, Unsatisfied
from levelc.compile import compiler, level_reader
from levelc.export.pictures.picture import picture
from levelc.minecraft.mobs import mobs_of

WORKS = """
    teams 2
    tile mud { solid, char = "m", color = "#604020", friction = 0.25, sound = "squelch", drops = (1, 2) }
    entity lift  { char = "L", range = 4, speed = 2 }
    entity lever { char = "V" }
    entity flag  { char = "F", team }
    Main -> box bottom (100%, 1) mud  mirror x box top (100%, 4) split x {
        1: put spawn, 1: flag, 1: put lift(range = 8, note = "<a & \\u00e9>", path = (x = 1, ys = (2, 3))),
        1: lift(range = 4), 1: lift(name = "[1]"), 1: put(lever(moves = lift(range = 8), on = false)), ~1: nothing }
    """.replace("\\u00e9", "é")
ARENA = """
    teams 2
    entity flag { char = "F", team }
    Main -> box bottom (100%, 1) surface
    """


def own(level):
    return {entity.at[0]: dict(entity.properties) for entity in level.entities}


def test_each_has_its_own_and_a_link_goes_to_the_nearest_that_fits():
    level = build(WORKS)
    saved = {entity["at"][0]: entity for entity in as_saved(level)["entities"]}
    assert own(level)[3] == {}
    assert saved[3]["properties"] == {"range": 4, "speed": 2}
    assert saved[2]["properties"]["range"] == 8
    assert saved[2]["properties"]["path"] == {"x": 1, "ys": [2, 3]}
    assert [saved[x]["links"] for x in (5, 8)] == [{"moves": [2, 1, 0]}, {"moves": [11, 1, 0]}]
    assert [saved[x]["team"] for x in (0, 1, 12, 13)] == [1, 1, 2, 2]


@pytest.mark.parametrize("ending", ["json", "tmx", "tmj", "ldtk"])
def test_all_of_it_comes_back(ending):
    level = build(WORKS)
    levelc.save(level, f"level.{ending}")
    again = level_reader.read(f"level.{ending}", None, {})
    assert again.entities == level.entities
    assert again.fingerprint == level.fingerprint
    assert again.tile(0, 0).properties == {"friction": 0.25, "sound": "squelch", "drops": [1, 2]}


def test_another_reader_of_tiled_maps_finds_them():
    levelc.save(build(WORKS.replace('name = "[1]"', "n = 1")), "level.tmx")
    tiled = pytmx.TiledMap("level.tmx")
    objects = {int(each.x // 16): each for each in tiled.get_layer_by_name("entities")}
    assert objects[2].properties["note"] == "<a & é>"
    assert tiled.get_object_by_id(int(objects[8].properties["moves"])) is objects[11]
    assert objects[12].properties["team"] == 2
    assert any(tile.get("friction") == 0.25 for tile in tiled.tile_properties.values())


def test_ldtk_has_references_and_the_tiles_data():
    levelc.save(build(WORKS), "level.ldtk")
    with open("level.ldtk", encoding="utf-8") as file:
        project = json.load(file)
    placed = project["levels"][0]["layerInstances"][0]["entityInstances"]
    column = {entity["iid"]: entity["__grid"][0] for entity in placed}
    links = {
        column[entity["iid"]]: column[field["__value"]["entityIid"]]
        for entity in placed
        for field in entity["fieldInstances"]
        if field["__type"] == "EntityRef"
    }
    assert links == {5: 2, 8: 11}
    data = project["defs"]["tilesets"][0]["customData"]
    assert json.loads(data[0]["data"])["sound"] == "squelch"


def test_an_edit_in_the_json_is_kept_and_a_link_to_nothing_is_refused():
    data = as_saved(build(WORKS))
    data["entities"][3]["properties"]["speed"] = 9
    assert own(level_reader.read(write("a.json", json.dumps(data)), None, {}))[3] == {"speed": 9}
    data["entities"][5]["links"]["moves"] = [6, 3, 0]
    with pytest.raises(InputError, match="where there is no entity"):
        level_reader.read(write("a.json", json.dumps(data)), None, {})


def test_place_blocks_and_open_choices_give_them():
    text = """
        entity gem { char = "g" }
        block Pair with "a" = gem(worth = 1), "b" = gem(worth = true)
          | a b |
        Main -> box bottom (100%, 1) surface  stamp top left (Pair)
                box top right (1, 1) either { gem(worth = 7) | gem(worth = 8) }
        place 1 gem(worth = 5) on ground and x == 4
        require count(gem(worth = 7)) == 0
        require count(gem(worth = 1)) == 1
        """
    for seed in range(4):
        found = {x: repr(values["worth"]) for x, values in own(build(text, seed=seed)).items()}
        assert found == {0: "1", 1: "True", 4: "5", 13: "8"}


def test_a_map_as_a_block_brings_its_properties_and_links():
    levelc.save(build(WORKS), "works.tmx")
    text = (
        WORKS.replace("Main ->", "Other ->")
        + 'block Works from "works.tmx"\n    Main -> repeat x 14 Works'
    )
    links = {x: p["moves"].at[0] for x, p in own(build(text, (28, 5))).items() if "moves" in p}
    assert links == {5: 2, 8: 11, 19: 16, 22: 25}


def test_one_halfway_between_the_teams_is_neutral():
    level = build(
        ARENA
        + "place 2 spawn on ground and x in (0..0) or ground and x == 8\nplace 3 flag on ground and x in 3..5".replace(
            "\n", "\n    "
        ),
        (9, 3),
    )
    assert [entity.get("team") for entity in as_saved(level)["entities"]] == [1, 1, None, 2, 2]


def test_a_flag_is_drawn_in_its_teams_colour():
    level = build(WORKS + 'look { players = ("#ff0000", "#0000ff") }')
    pixels = np.asarray(picture(level, scale=1).convert("RGB"))
    for x, colour in ((1, (255, 0, 0)), (12, (0, 0, 255))):
        assert (pixels[48:64, 16 * x : 16 * x + 16] == colour).all(axis=2).any()


@pytest.mark.parametrize("seed", range(4))
def test_one_line_bounds_each_spawns_distance_to_the_enemy_flag(seed):
    lines = """
    place 4 spawn on ground and (x < 4 or x > 25) mirrored
    place 2 flag on ground
    require spacing(spawn, enemy(flag)) in 15..19
    require time(spawn, enemy(flag)) <= 3s
    """
    level = build(ARENA + lines, (30, 4), seed)
    found = as_saved(level)["entities"]
    flags = [entity for entity in found if entity["kind"] == "flag"]
    assert sorted(flag["team"] for flag in flags) == [1, 2]
    for spawn in (entity for entity in found if entity["kind"] == "spawn"):
        (theirs,) = (flag for flag in flags if flag["team"] != spawn["team"])
        assert 15 <= math.dist(spawn["at"], theirs["at"]) <= 19
    levelc.save(level, "level.json")
    verdicts = compiler.check(level_reader.read("level.json", None, {})).report.requirements
    assert [v.text[-6:] for v in verdicts.values() if not v.violations] == ["team 1", "team 2"] * 2


def test_the_nearer_flag_of_ones_own_doesnt_count():
    text = (
        ARENA
        + "place 2 spawn on ground and x in 0..0 or ground and x == 29\n    place 2 flag on near(spawn, 1) and ground mirrored\n    "
    )
    assert build(text + "require time(spawn, own(flag)) <= 0.5s", (30, 4))
    with pytest.raises(Unsatisfied):
        build(text + "require time(spawn, enemy(flag)) <= 0.5s", (30, 4))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('Main -> put flag(color = "#ff0000")', "all entities of a kind have the same `color`"),
        ("Main -> put spawn(team = 2)", "a spawn can't be given a `team`"),
        ("Main -> put flag(team = 0)", "a team from 1"),
        ("Main -> put flag(range = 2..4)", "expected a number, text"),
        ("Main -> put flag(opens = goal)", "no entity for its `opens` to refer to"),
        ("Main -> put flag(2)", "this needs a name"),
        ("Main -> where(enemy(flag)) spike", "only a `require` or `prefer` line"),
        ("Main -> flag\nplace 1 goal on own(flag)", "only a `require` or `prefer` line"),
        ("Main -> flag\nrequire count(own(flag)) == 1", "need teams"),
        ("teams 2\nMain -> flag\nrequire fair(enemy(flag))", "compares the teams itself"),
        ("Main -> flag\nrequire count(flag(opens = goal)) == 1", "by what they refer to"),
        ("Main -> flag\ntile mud { soild }", "did you mean `solid`"),
        ("Main -> flag\ntile mud { soild = true }", "did you mean `solid`"),
        ('Main -> flag\ntile mud { colour = "#000000" }', "did you mean `color`"),
        ("Main -> flag\ntile mud { noisy }", "`noisy = true`"),
    ],
)
def test_slips_are_named(line, message):
    with pytest.raises(InputError, match=message):
        build(f"entity flag {{ team }}\n{line}")


def test_repair_keeps_properties_and_links_with_what_it_moves():
    text = """
        entity lever { char = "V" }
        Main -> box bottom (100%, 1) surface  box top (100%, 9) split x {
            1: spawn, 1: put lever(shows = powerup), ~1: put top powerup(worth = 3) }
        """
    levelc.save(build(text, (8, 10)), "level.tmx")
    lender = write("lender.lg", "use platformer\nrequire reachable(places = nowhere)\n")
    levelc.repair("level.tmx", lender, output="mended.tmx")
    entities = {e.kind: e for e in level_reader.read("mended.tmx", None, {}).entities}
    assert entities["powerup"].at[1] < 9
    assert entities["powerup"].properties == {"worth": 3}
    assert entities["lever"].properties.links == {"shows": entities["powerup"].at}


def test_an_endless_level_keeps_properties():
    text = 'entity tree { char = "T" }\nlevel Main size (16, 16) endless\nMain -> sow(8, 1, 1) tree(age = 3)'
    assert {entity.properties["age"] for entity in build("use top_down\n" + text).entities} == {3}


def test_a_mob_is_written_with_its_own_properties():
    text = """
        use minecraft
        entity guard { id = "zombie" }
        Main -> split x { 1: guard, 1: guard(id = "skeleton", equipment = "bow") }
        """
    mobs = list(mobs_of(build(text, (2, 2, 1)), "1.20.1"))
    assert [mob.id.removeprefix("minecraft:") for mob in mobs] == ["zombie", "skeleton"]
    assert ["bow" in str(mob.data) for mob in mobs] == [False, True]


@pytest.mark.parametrize(("team", "is_symmetric"), [("true", True), ("1", False)])
def test_symmetry_asks_that_each_team_owns_the_matching_things(team, is_symmetric):
    text = f"teams 2\nentity flag\nMain -> mirror x {{ put left (spawn)  put flag(team = {team}) }}\nprefer symmetric"
    assert build(text).report.requirements["symmetric"].ok == is_symmetric


def test_a_link_by_team_goes_to_the_other_side_of_a_mirror():
    text = ARENA.replace(
        "surface",
        "surface  mirror x split x { 1: spawn, 1: flag, 1: pad(wants = enemy(flag)), ~1: nothing }",
    )
    links = own(build(text + "entity pad { team }"))
    assert [links[x]["wants"].at[0] for x in (2, 11)] == [12, 1]
    with pytest.raises(InputError, match="has no team"):
        build(text + "entity pad")


def test_a_near_miss_of_a_kinds_property_is_a_slip_unless_it_is_declared():
    with pytest.raises(InputError, match="did you mean `seconds`"):
        build("entity haste { seconds = 4 }\nMain -> haste(secnds = 3)")
    assert build("entity haste { seconds = 4, second = 0 }\nMain -> haste(second = 3, other = 1)")


def test_the_report_gives_the_time_to_the_enemy_flag_and_a_missed_bound_says_how_far_off_it_is():
    text = ARENA.replace("surface", "surface  mirror x split x { 1: spawn, 1: flag, ~1: nothing }")
    level = build(text + "prefer time(spawn, enemy(flag)) >= 9s", (30, 4))
    saved = as_saved(level)
    judged = exhaustive.search(saved, level.spawns[0][:2]).touched[28, 1]
    assert [player.nearest["enemy flag"] for player in level.report.players] == [judged] * 2
    (violation,) = level.report.requirements["time"].violations
    assert f"it takes {judged} frames by the quickest way found" in violation.message
