"""Paths, links and collision shapes in other people's maps."""

import json
import random
from pathlib import Path

import pytest
from conftest import write
from export.test_devices_in_editors import works
from support.map_editors import data_folder, layer, ldtk, ldtk_level, load, objects, tmx

import levelc
from levelc import InputError
from levelc.model.units import TILE
from levelc.query.world import devices_in
from levelc.sources.maps.documents import records
from levelc.sources.maps.interpreter import interpret
from levelc.sources.maps.opener import open_map

CAST = """
entity lift { acts_as = "platform" }
entity grub { acts_as = "enemy", path = "floor" }
entity door { acts_as = "link" }
"""
X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def having(**values):
    listed = (
        f'<property name="{name}" type="{"object" if type(x) is int else "string"}" value="{x}"/>'
        for name, x in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


def room(*members):
    rows = " ".join(["........"] * 5 + ["########"])
    return load(tmx("a.tmx", (8, 6), layer("L", rows), objects(*members)), CAST)


LINE = '<object id="9" name="rail" x="40" y="24"><polyline points="0,0 63,1 64,-16"/></object>'
LIFT = '<object id="1" type="lift" x="16" y="16" width="48" height="8">{}</object>'
FOLLOWS = ((2, 4, 0), {"path": [[4, 0], [4, 1]], "width": 3})


@pytest.mark.parametrize(
    ("members", "wanted"),
    [
        ([LIFT.format(having(path=9)), LINE], FOLLOWS),
        ([LINE, LIFT.format(having(track=9))], FOLLOWS),
        ([LIFT.format(having(line="rail")), LINE], FOLLOWS),
        ([LIFT.format(having(path=9)), LINE.replace('"40" y="24"', '"16" y="16"')], FOLLOWS),
        ([LIFT.format(having(path=9)), LINE.replace('name="rail"', 'type="lift"')], FOLLOWS),
        ([LIFT.format(having(path=0))], ((2, 4, 0), {"width": 3})),
        (
            [LIFT.format(having(path=9, speed="2")), '<object id="9" x="40" y="52"/>'],
            ((2, 4, 0), {"path": [0, -2], "speed": 2, "width": 3}),
        ),
        (
            ['<object type="lift" x="24" y="32"><polygon points="0,0 32,0 32,32"/></object>'],
            ((1, 3, 0), {"loops": True, "path": [[2, 0], [2, -2]]}),
        ),
        (
            [
                '<object type="grub" x="24" y="80" rotation="90"><polyline points="0,0 0,-48"/></object>'
            ],
            ((1, 1, 0), {"path": [3, 0]}),
        ),
        (['<object type="grub" x="16" y="64" width="16" height="16"/>'], ((1, 1, 0), {})),
    ],
    ids=range(10),
)
def test_paths_in_tiled(members, wanted):
    level = room(*members)
    assert [entity[1:] for entity in level.entities] == [wanted] and not level.warnings
    assert len(devices_in(level)) == 1


def test_a_bad_setting_is_traced_to_its_object():
    with pytest.raises(InputError, match=r"`lift` at column 2 and row 2 of a.tmx: `speed` must"):
        room(LIFT.format(having(speed="fast")))


def door(number, name="", **values):
    at = f'x="{16 * number}" y="64" width="16" height="16"'
    return f'<object id="{number}" name="{name}" type="door" {at}>{having(**values)}</object>'


def test_links_in_tiled():
    level = room(
        door(1, "front", to="back"),
        door(2, "back", exit=1),
        door(3, Destination="a#front"),
        door(4, to="door"),
        door(5, to="front", level="elsewhere"),
        door(6),
    )
    leads = {device.cell // 6: device.target // 6 for device in devices_in(level)}
    assert leads == {1: 2, 2: 1, 3: 1, 4: 3}
    assert level.warnings == (
        "the `door` at column 5 and row 4 of a.tmx leads nowhere, "
        'as no entity here is called "elsewhere#front"',
    )
    with pytest.raises(InputError, match=r"one at column 2 .* and at column 3"):
        room(door(1, to="twin"), door(2, "twin"), door(3, "twin"))


def test_points_and_references_in_ldtk():
    cast = [("Lift", 1, 0), ("Grub", 2, 1), ("Grub", 3, 1), ("Door", 0, 1), ("Door", 5, 1)]
    level = ldtk_level("Hall", 7, 3, "000000 000000 111111", cast)
    fields = [
        ("Goes_to", "Point", {"cx": 4, "cy": 1}),
        ("patrol", "Array<Point>", [{"cx": 4, "cy": 1}, None, {"cx": 1, "cy": 1}]),
        ("patrol", "Array<Point>", []),
        ("other_end", "EntityRef", {"entityIid": "Hall-4"}),
        ("other_end", "EntityRef", None),
    ]
    placed = level["layerInstances"][0]["entityInstances"]
    for entity, field in zip(placed, fields, strict=True):
        entity |= {"height": 8, "width": 24 if entity is placed[0] else 8}
        entity["fieldInstances"] = [
            dict(zip(("__identifier", "__type", "__value"), field, strict=True))
        ]
    read = load(ldtk("a.ldtk", level), CAST)
    points = {device.cell // 3: device.points for device in devices_in(read)}
    assert points[1] == [(1, 2), (4, 1)] and points[2] == [(2, 1), (4, 1), (1, 1)]
    assert points[3] == [(3, 1), (0, 1), (5, 1)]  # With no points, it walks its floor.
    assert [(d.role, d.half_width, d.target) for d in devices_in(read)[:2]] == [
        ("link", TILE // 2, 5 * 3 + 1),
        ("platform", 3 * TILE // 2, -1),
    ]


def test_the_patrols_of_ldtks_own_platformer():
    lines = 'entity mob { acts_as = "enemy" }\nimport surface(value = (1, 3))\nimport nothing'
    level = load(data_folder() / "ldtk/Typical_2D_platformer_example.ldtk", lines)
    steps = sorted(d.points[-1][0] - d.points[0][0] for d in devices_in(level))
    assert steps == [-8, -6, -6, -3, 0, 10, 12]


def tile_of(shapes, flips=0, kind="surface", lines="", size=16):
    group = "".join(f"<object {shape}</object>" for shape in shapes)
    tileset = f'<tileset firstgid="1" name="set" tilewidth="16" tileheight="{size}"><tile id="0" type="{kind}"><objectgroup>{group}</objectgroup></tile></tileset>'
    data = f'<layer name="L" width="1" height="1"><data encoding="csv">{1 | flips}</data></layer>'
    level = load(tmx("a.tmx", (1, 1), data, tileset=tileset), lines)
    return level.tile(0, 0), " ".join(level.warnings)


def polygon(points):
    return f'x="0" y="0"><polygon points="{points}"/>'


RAMP, GENTLE = polygon("0,16 16,0 16,16"), polygon("0,8 16,0 16,16 0,16")


@pytest.mark.parametrize(
    ("shapes", "flips", "slope"),
    [
        ([RAMP], 0, (0, 1)),
        ([RAMP], X, (1, 0)),
        ([RAMP], DIAGONAL, (0, 1)),
        ([RAMP], DIAGONAL | X, (1, 0)),
        ([RAMP], Y, None),
        ([polygon("0,0 16,0 16,16")], Y, (0, 1)),
        ([GENTLE], X, (1, 0.5)),
        ([GENTLE], DIAGONAL, None),
        ([polygon("0.4,15.7 15.8,8.3 16.2,16.1")], 0, (0, 0.5)),
        ([polygon("0,8 16,0 16,8"), 'x="0" y="8" width="16" height="8">'], 0, (0.5, 1)),
        ([RAMP, 'x="0" y="0" width="16" height="16">'], 0, ()),
        (['x="0.3" y="0.2" width="15.5" height="15.6">'], 0, ()),
        (['x="0" y="8" width="16" height="8">'], 0, None),
        ([polygon("0,16 8,0 16,16")], 0, None),
        (['x="3" y="3"><point/>'], 0, ()),
    ],
)
def test_slopes(shapes, flips, slope):
    tile, notes = tile_of(shapes, flips)
    assert tile.traits == {"solid"}
    assert tile.mechanics.slope == tuple(TILE * height for height in slope or ())
    assert ('a whole block: 0 of "set"' in notes) == (slope is None)


def test_the_grammars_own_slopes_are_used_and_flipped():
    lines = "tile up { solid, slope = (0, 1) }\ntile down { solid, slope = (1, 0) }"
    assert tile_of([RAMP], lines=lines)[0].name == "up"
    assert tile_of([], X, "up", lines)[0].name == "down"
    assert tile_of([polygon("0,32 16,16 16,32")], lines=lines, size=32)[0].name == "up"
    assert tile_of([RAMP], lines="movement walker")[0].name == "surface"
    assert "a flat platform" in tile_of([RAMP], kind="platform")[1]


@pytest.mark.parametrize(
    ("flips", "box"),
    [(0, (2, 0, 12, 6)), (X, (4, 0, 14, 6)), (Y, (2, 10, 12, 16)), (DIAGONAL | X, (0, 4, 6, 14))],
)
def test_hitboxes(flips, box):
    tile, notes = tile_of([polygon("2,16 7,10 12,16")], flips, "spike")
    assert tile.mechanics.hitbox == tuple(n * TILE // 16 for n in box) and not notes


def test_damaged_paths_and_shapes_get_a_message():
    dice, refused = random.Random(2), 0
    for suffix in ("tmj", "ldtk"):
        levelc.save(works(), f"a.{suffix}")
        whole = json.loads(Path(f"a.{suffix}").read_text("utf-8"))
        whole.pop("properties", None) or whole["levels"][0].pop("fieldInstances")
        for _ in range(100):
            data = json.loads(json.dumps(whole))
            keys = {"x", "cx", "polygon", "polyline", "value", "__value", "objects"}
            for record in dice.sample([r for r in records(data) if keys & r.keys()], 4):
                record[dice.choice(list(record))] = dice.choice([None, -1, 1e9, "x", [], {}, [[]]])
            try:
                opened = open_map(write(f"b.{suffix}", json.dumps(data)))
                devices_in(interpret(opened, works().setting, ()).level)
            except InputError:
                refused += 1
    assert refused > 20
