"""Tiled worlds, and LDtk levels that lie apart, read as one level."""

import json
import random
from itertools import combinations
from pathlib import Path

import pytest
from conftest import write
from sources.test_paths_and_shapes import CAST, having
from support.map_editors import layer, ldtk, ldtk_level, lender, load, objects, shown, tmx

import levelc
from levelc import InputError
from levelc.compile import compiler
from levelc.query.world import devices_in
from levelc.sources.maps.rooms import Plot, laid_out, touching_groups
from levelc.tools.repair.map_repair import repair_file

REACHABLE = CAST + "require reachable(powerup)"


def thing(number, kind, column, name="", **values):
    at = f'x="{16 * column + 8}" y="32"'
    return f'<object id="{number}" name="{name}" type="{kind}" {at}>{having(**values)}</object>'


def room(name, *members, rows=".... .... ####"):
    return tmx(name, (4, 3), layer("L", rows), objects(*members))


def world(name="a.world", **places):
    maps = [{"fileName": f"{key}.tmx", "x": x, "y": y} for key, (x, y) in places.items()]
    return write(name, json.dumps({"type": "world", "maps": maps}))


def faults(name):
    verdict = compiler.check(load(name, REACHABLE)).report.requirements["reachable"]
    return [violation.message for violation in verdict.violations]


def test_maps_that_touch_are_stitched():
    room("hall.tmx", thing(1, "spawn", 0))
    room("yard.tmx", thing(1, "powerup", 2))
    assert shown(world(hall=(-64, 16), yard=(0, 0))) == "####.... ......P. S...#### ########"
    assert not faults(world(hall=(0, 0), yard=(64, 0)))


@pytest.mark.parametrize("place", [(80, 0), (64, 48), (0, 64), (32, 0), (9**9, -(9**9))])
def test_maps_that_do_not_touch_cannot_be_crossed(place):
    room("hall.tmx", thing(1, "spawn", 0), rows=".... .... ##..")
    room("yard.tmx", thing(1, "powerup", 2))
    (message,) = faults(world(hall=(0, 0), yard=place))
    assert message.endswith("(column 2, row 1 of yard.tmx)")
    assert ("overlap" in " ".join(load("a.world").warnings)) == (place == (32, 0))


def test_patterns_place_the_maps_beside_the_world():
    room("land/m-0-0.tmx", thing(1, "spawn", 0))
    room("land/m-1-0.tmx", thing(1, "powerup", 2))
    write("land/m-2-0.tmx.bak", "not a map")
    pattern = {"regexp": r"m-(\d+)-(\d+)\.tmx", "multiplierX": -64, "multiplierY": 48, "offsetX": 7}
    name = write("land/a.world", json.dumps({"patterns": [pattern], "type": "world"}))
    assert shown(name) == "........ ..P.S... ########"


def linked_rooms():
    room("hall.tmx", thing(1, "spawn", 0), thing(2, "door", 3, "in", to="yard.tmx#in"))
    room("yard.tmx", thing(2, "door", 0, "in", to=3), thing(3, "door", 1, to="hatch"))
    hatch = thing(2, "door", 1, "hatch", to="in", map="Hall")
    room("deep.tmx", hatch, thing(3, "powerup", 3))
    return world(hall=(0, 0), yard=(500, 0), deep=(0, 500))


def leads(level):
    def place(cell):
        region = next(region for region in level.regions if cell in region.cells)
        return region.attributes["source_map"], (cell - region.cells[0]) // level.size[1]

    return {place(device.cell): place(device.target) for device in devices_in(level)}


def test_links_cross_files_and_survive_an_export():
    level = load(linked_rooms(), CAST)
    assert leads(level) == {
        ("hall.tmx", 3): ("yard.tmx", 0),
        ("yard.tmx", 0): ("yard.tmx", 1),
        ("yard.tmx", 1): ("deep.tmx", 1),
        ("deep.tmx", 1): ("hall.tmx", 3),
    }
    levelc.save(level, "whole.tmx")
    assert leads(load("whole.tmx")) == leads(level)


def test_nothing_spills_into_another_map():
    wide = '<object type="spike" x="48" y="16" width="300" height="16"/>'
    room("hall.tmx", wide, '<object type="spawn" x="8" y="-90"/>')
    room("yard.tmx")
    assert shown(world(hall=(0, 48), yard=(0, 0))) == ".... .... #### S... ...^ ####"
    assert shown(world(hall=(0, 0), yard=(64, 0))) == "S....... ...^.... ########"
    room("hall.tmx", thing(1, "spawn", 6))
    with pytest.raises(InputError, match=r"outside hall\.tmx, at column 6 and row 1"):
        load("a.world")


def test_a_world_of_exports_has_their_rules():
    level = load(room("a.tmx", thing(1, "door", 0, to=2), thing(2, "door", 3)), REACHABLE)
    for name in ("one", "two"):
        levelc.save(level, f"{name}.tmx")
    whole = load(world(one=(0, 0), two=(0, 99)))
    assert leads(whole) == {(name, 0): (name, 3) for name in ("one.tmx", "two.tmx")}
    assert whole.requirements == level.requirements and not whole.warnings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"maps": [{"fileName": "lost.tmx"}]}, r"lost.tmx doesn't exist(.|\n)*a.world refers"),
        ({"maps": [{"fileName": "a.world"}]}, "a.world, which is not a Tiled map"),
        ({"maps": [{"x": 0}]}, "a.world is damaged"),
        ({"maps": [{"fileName": "bad.tmx"}]}, "bad.tmx is damaged"),
        ({"patterns": [{"regexp": "(("}]}, "pattern `..` is wrong"),
        ({"patterns": [{"regexp": "(a)"}]}, "two numbers"),
        ({"patterns": [{"regexp": "(b)(a)"}]}, "a.world is damaged"),
        ({"patterns": []}, "a.world has 0 maps"),
    ],
)
def test_bad_worlds(content, message):
    write("bad.tmx", '<map tilewidth="16"/>')
    with pytest.raises(InputError, match=message):
        load(write("a.world", json.dumps(content)))


def test_a_grammar_reads_a_world_only_within_its_folder():
    room("game/hall.tmx", thing(1, "spawn", 0))
    room("yard.tmx")
    grammar = write("game/g.lg", 'use platformer\nlevel Main from "a.world"\nMain -> air\n')
    world("game/a.world", hall=(0, 0))
    assert compiler.build(grammar, "1", {}).size == (4, 3, 1)
    world("game/a.world", **{"hall": (0, 0), "../yard": (64, 0)})
    with pytest.raises(InputError, match="outside the grammar's folder"):
        compiler.build(grammar, "1", {})


def test_a_world_is_not_rewritten():
    room("hall.tmx", thing(1, "spawn", 0), thing(2, "powerup", 2))
    with pytest.raises(InputError, match="one at a time"):
        repair_file(world(hall=(0, 0)), lender(REACHABLE), {}, ["b.world"], [])


@pytest.mark.parametrize("apart", ["depth", "worlds", "linear", "files"])
def test_ldtk_levels_that_lie_apart(apart):
    hall = ldtk_level("Hall", 0, 0, "000 000 111", [("Spawn", 0, 1), ("Door", 2, 1)])
    shop = ldtk_level("Shop", 3 + 5 * (apart == "files"), 0, "000 000 111", [("Door", 1, 1)])
    to = {"entityIid": "Shop-0", "levelIid": "Shop"}
    door = hall["layerInstances"][0]["entityInstances"][1]
    door["fieldInstances"] = [{"__identifier": "destination", "__value": to}]
    shop["worldDepth"] = hall["worldDepth"] = 0
    shop["worldDepth"] += apart == "depth"
    layout = "LinearVertical" if apart == "linear" else "Free"
    name, prefixes = ldtk("a.ldtk", hall, shop, separate=apart == "files", layout=layout), ("", "")
    if apart == "worlds":
        project, prefixes = json.loads(Path(name).read_text()), ("Day/", "Night/")
        worlds = [
            {"identifier": prefix[:-1], "worldLayout": "Free", "levels": [level]}
            for prefix, level in zip(prefixes, project["levels"], strict=True)
        ]
        write(name, json.dumps(project | {"levels": [], "worlds": worlds}))
    level = load(name, CAST)
    assert leads(level) == {(f"{prefixes[0]}Hall", 2): (f"{prefixes[1]}Shop", 1)}
    assert level.size == (10, 5, 1) or level.size == (5, 10, 1)
    assert "leads nowhere" in load("a.ldtk#Hall", CAST).warnings[0]


def test_rooms_are_neighbours_only_if_they_were():
    dice = random.Random(1)
    for _ in range(60):
        boxes = [[dice.randrange(1, n) for n in (9, 9, 5, 5)] for _ in range(9)]
        plots = [Plot("", dice.random() < 0.8, (x, y), (w, h), (1, 1)) for x, y, w, h in boxes]
        layout = laid_out(plots)
        group = {n: members[0] for members in touching_groups(plots) for n in members}
        assert (~layout.void).sum() == sum(w * h for _, _, w, h in boxes)
        for (m, a), (n, b) in combinations(enumerate(layout.rooms), 2):
            across = max(a.left - b.left - b.width, b.left - a.left - a.width)
            down = max(a.top - b.top - b.height, b.top - a.top - a.height)
            if group[m] == group[n]:
                assert plots[m].plane == plots[n].plane
                assert (a.left - b.left, a.top - b.top) == (
                    boxes[m][0] - boxes[n][0],
                    boxes[m][1] - boxes[n][1],
                )
            else:
                assert max(across, down) >= 2
