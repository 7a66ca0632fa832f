"""`place` and `require` lines that read fields, in a build and in the saved level."""

import json
import math

import pytest
from conftest import as_saved, build, faults, run, write

from levelc import InputError, Unsatisfied
from levelc.compile import compiler, level_reader

HILLS = "use top_down\nlet hills = 10 * noise(8)\nMain -> elevate(hills)\n"
SLOPE = """
    use minecraft
    level Main size (24, 14, 9) on Hill
    Hill -> where(y <= 5 + floor(max(0, x - 13) / 2)) dirt  where(x in 5..7 and y in 4..5) water
    Main -> nothing
    """


def checked(data):
    return compiler.check(level_reader.read(write("level.json", json.dumps(data)), None, {}))


@pytest.mark.parametrize("field", ["elevation", "hills", "bake(hills)", "around(elevation, 0)"])
def test_entities_are_placed_and_judged_by_height(field):
    lines = f"place 5 powerup on {field} > 2.0005\nrequire count(powerup and {field} < 2) == 0"
    data = as_saved(build(HILLS + lines, (24, 24)))
    assert all(data["heights"][23 - y][x] > 2000 for x, y, _ in (e["at"] for e in data["entities"]))
    assert not faults(checked(data))
    low = min((h, x, 23 - row) for row, hs in enumerate(data["heights"]) for x, h in enumerate(hs))
    data["entities"][0]["at"] = [*low[1:], 0]
    assert faults(checked(data))


@pytest.mark.parametrize(
    "cells",
    [
        "peak(1, 6, turn = 20) + simplex(5, 2) > 0.4",
        "warp(noise(6, tall = 3), 3 * noise(4), x / 8) > sqrt(y) / 9",
        'slope(crest(elevation, 1)) > 0.5 or zone("1,1,3,3")',
        "joined(elevation > 0, x == 0) or 2 * (y > 20) > 1",
    ],
)
def test_a_line_counts_the_cells_that_a_rule_selects(cells):
    text = f"{HILLS[:-1]}  where(cells) floor\nlet cells = {cells}\n"
    lines = "require count(cells and not floor) == 0\nrequire count(floor and not cells) == 0"
    level = build(text + lines + "\nrequire share(floor) in 1%..99%", (24, 24), seed=2)
    assert not faults(checked(as_saved(level)))


@pytest.mark.parametrize("seed", range(3))
def test_a_field_may_depend_on_what_was_placed(seed):
    lines = "place 1 spawn\nplace 4 powerup on distance(spawn) in 6..7\nrequire count(powerup and distance(spawn) < 6) == 0"
    level = build(HILLS + lines, (24, 24), seed)
    away = sorted(math.dist(entity.at, level.spawns[0]) for entity in level.entities)
    assert 6 <= away[1] <= away[4] <= 7.001


def test_the_solver_mends_tiles_for_a_field_of_position():
    text = "Main -> repeat x 1 optional surface\nrequire count(surface and sqrt(x) > 2) == 0"
    assert build(text, (8, 1)).grid.nonzero()[0].tolist() == [0, 1, 2, 3, 4]


def test_a_later_stage_cant_move_the_ground_from_under_a_line():
    text = "place 3 powerup on elevation > 1\nrequire count(powerup and elevation < 1) == 0\nstage flat"
    with pytest.raises(Unsatisfied):
        build(f"{HILLS[:-1]}  later flat elevate(0)\n{text}", (16, 16))


def test_lines_read_the_land_and_the_saved_level_keeps_what_they_read():
    lines = """
    place 2 powerup on ground and land.height >= 9
    place 1 spawn on ground and distance(land.wet) == 1
    require count(powerup and (land.height < 9 or land.wet)) == 0
    """
    data = as_saved(build(SLOPE + lines, None))
    columns = sorted(entity["at"][0] for entity in data["entities"])
    assert columns[0] in (4, 8) and columns[1] >= 21
    assert not faults(checked(data))
    data["entities"][-1]["at"] = [10, 6, 0]
    assert faults(checked(data))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Main -> nothing\nplace 1 goal on elevation > 0", "has no `elevation`"),
        ("Main -> settle(count(noise(4) > 0) > 0) nothing", "can't read fields"),
    ],
)
def test_slips_are_named(text, message):
    with pytest.raises(InputError, match=message):
        build(text)


@pytest.mark.parametrize("damage", [{"values": "AAAA"}, {"shape": [3, 3]}, {"shape": [12, 48]}])
def test_a_damaged_field_is_refused(damage):
    data = as_saved(build(HILLS + "require count(bake(hills) > 0) > 0", (24, 24)))
    data["requirements"][0]["arguments"]["of"][1][1].update(damage)
    with pytest.raises(InputError, match=r"damaged|another size"):
        checked(data)


def test_a_tiled_export_says_which_lines_it_leaves_out():
    lines = "level Main size (8, 8)\nrequire count(elevation > 0) > 0\nrequire count(hills > 0) > 0"
    result = run("build", write("hills.lg", HILLS + lines), "-o", "hills.tmx")
    assert "leaves out `count(elevation > 0) > 0`" in result.stderr
    (kept,) = level_reader.read("hills.tmx", None, {}).requirements
    assert kept.text == "count(hills > 0) > 0"
