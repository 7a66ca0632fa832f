"""The semantic map's parts and queries. The other test_semantic files borrow these levels."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

import levelc
from levelc.compile import compiler
from levelc.minecraft.catalogue import tile_of
from levelc.model.block import parse
from levelc.model.level import Connection, Entity, Kind, Level, Movement, Region, Setting
from levelc.query.semantic.sight import Eye

KINDS = (
    Kind("spawn", ("spawn",), "S", {}, {}),
    Kind("victim", ("victim",), "V", {"block": "prismarine"}, {}),
    Kind(
        "guard", ("guard",), "G", {"id": "zombie", "equipment": ["iron_sword", "iron_helmet"]}, {}
    ),
    Kind("hen", ("hen",), "H", {"id": "chicken"}, {}),
)
BOX = np.s_


class Site:
    """Builds a Minecraft level by hand."""

    def __init__(self, size, origin=(0, 0, 0)):
        self.grid, self.origin = np.zeros(size, np.uint16), origin
        self.numbers = np.arange(self.grid.size).reshape(size)
        self.blocks, self.regions, self.connections, self.entities = {"air": 0}, [], [], []

    def fill(self, box, block):
        self.grid[box] = self.blocks.setdefault(str(parse(block)), len(self.blocks))

    def region(self, name, box, parent=None, **attributes):
        self.regions.append(Region(name, self.numbers[box].ravel(), parent, attributes))
        return len(self.regions) - 1

    def room(self, name, box, parent=None, **attributes):
        self.fill(box, "air")
        return self.region(name, box, parent, **attributes)

    def join(self, first, second, box, one_way=False):
        self.fill(box, "air")
        self.connections.append(Connection(first, second, self.numbers[box].ravel(), one_way))

    def door(self, first, second, x, y, z, facing):
        self.join(first, second, BOX[x, y : y + 2, z])
        self.fill((x, y, z), f"oak_door[facing={facing}]")
        self.fill((x, y + 1, z), f"oak_door[facing={facing},half=upper]")

    def put(self, kind, *at):
        self.entities.append(Entity(kind, at))
        if kind == "victim":
            self.fill(at, "prismarine")

    def level(self):
        tiles = tuple(tile_of(parse(name)) for name in self.blocks)
        movement = Movement("player", {"speed": 2590, "safe_drop": 3})
        return Level(
            Setting(tiles, KINDS, movement, minecraft="1.21.11"),
            self.grid.copy(),
            tuple(self.entities),
            tuple(self.regions),
            origin=self.origin,
            connections=tuple(self.connections),
        )


def house(origin=(100, 63, -20)):
    """A hall, a kitchen and a store with a shed beyond a corridor, under two bedrooms."""
    site = Site((22, 10, 13), origin)
    site.fill(BOX[:, 0], "grass_block")
    site.fill(BOX[1:14, 0:9, 1:12], "spruce_planks")
    site.fill(BOX[13:21, 0:5, 1:6], "stone_bricks")
    whole = site.region("house", BOX[1:21, 0:9, 1:12])
    lower, upper = (site.region("storey", BOX[1:21, y : y + 4, 1:12], whole) for y in (0, 4))
    hall = site.room("room", BOX[2:7, 1:4, 2:11], lower, label="Great Hall")
    kitchen = site.room("kitchen", BOX[8:13, 1:4, 2:6], lower)
    store = site.room("room", BOX[8:13, 1:4, 7:11], lower)
    shed = site.room("room", BOX[16:20, 1:4, 2:5], lower)
    west, east = (site.room("bedroom", BOX[x : x + 5, 5:8, 2:11], upper) for x in (2, 8))
    site.door(hall, kitchen, 7, 1, 3, "east")
    site.door(west, east, 7, 5, 8, "east")
    site.join(kitchen, store, BOX[9:12, 1:3, 6])
    site.join(kitchen, shed, BOX[13:16, 1:3, 3], one_way=True)
    site.join(hall, west, BOX[2, 1:5, 4:8])
    for step in range(4):
        site.fill((2, 1 + step, 7 - step), "oak_stairs[facing=north]")
    for y in (2, 6):
        site.fill(BOX[3:6, y, 1], "glass_pane")
        site.fill(BOX[13, y, 8:10], "glass_pane")
    site.fill((5, 1, 9), "oak_stairs[facing=east]")
    site.fill((11, 5, 3), "red_bed[facing=north]")
    site.fill((11, 5, 2), "red_bed[facing=north,part=head]")
    site.fill((9, 1, 10), "chest[facing=north,type=left]")
    site.fill((10, 1, 10), "chest[facing=north,type=right]")
    site.fill((12, 1, 10), "barrel")
    site.put("victim", 11, 1, 2)
    site.put("guard", 18, 1, 3)
    site.put("hen", 17, 1, 9)
    site.put("spawn", 4, 1, 3)
    return site


def test_regions_have_ids_bounds_and_a_hierarchy():
    regions = levelc.semantic_map(house().level()).regions
    assert regions["house_1"].children == ("storey_1", "storey_2")
    assert regions["storey_1"].children == ("great_hall", "kitchen_1", "room_1", "room_2")
    hall = regions["great_hall"]
    assert (hall.type, hall.label, hall.parent, hall.depth) == ("room", "Great Hall", "storey_1", 2)
    assert hall.bounds == ((102, 64, -18), (106, 66, -10))


def test_connections_are_told_apart():
    links = levelc.semantic_map(house().level()).connections.values()
    assert {(link.id, link.first, link.second, link.one_way) for link in links} == {
        ("door_1", "great_hall", "kitchen_1", False),
        ("door_2", "bedroom_1", "bedroom_2", False),
        ("opening_1", "kitchen_1", "room_2", False),
        ("corridor_1", "kitchen_1", "room_1", True),
        ("stairs_1", "great_hall", "bedroom_1", False),
    }


def test_a_bed_and_a_double_chest_are_one_object_each():
    world = levelc.semantic_map(house().level())
    assert {thing.id: thing.region for thing in world.objects.values()} == {
        "victim_1": "kitchen_1",
        "chest_1": "room_2",
        "barrel_1": "room_2",
        "bed_1": "bedroom_2",
    }
    assert world.objects["bed_1"].bounds == ((111, 68, -18), (111, 68, -17))
    guard = world.entities["guard_1"]
    assert (guard.position, guard.game_id, guard.region) == ((118, 64, -17), "zombie", "room_1")
    assert list(world.spawns) == ["spawn_1"]


def test_ids_do_not_depend_on_the_order_of_the_derivation():
    level = house().level()
    last = len(level.regions) - 1
    turned = replace(
        level,
        regions=tuple(
            r._replace(parent=None if r.parent is None else last - r.parent)
            for r in level.regions[::-1]
        ),
        connections=tuple(
            c._replace(first=last - c.first, second=last - c.second)
            for c in level.connections[::-1]
        ),
        entities=level.entities[::-1],
    )
    first, second = map(levelc.semantic_map, (level, turned))
    assert [p[:-1] for p in first.regions.values()] == [p[:-1] for p in second.regions.values()]
    assert (first.connections, first.things) == (second.connections, second.things)


LABELS = [
    "Café",
    "cafe",
    "room_1",
    "",
    "7",
    "not",
    "graph",
    "厨房",
    'a"b\\c\n)',
    "door_1",
    "x" * 500,
]


def awkward():
    site = Site((len(LABELS) * 2, 3, 2))
    top = site.region("not", BOX[:], label="object")
    for number, label in enumerate(LABELS):
        site.region("room", BOX[2 * number, :2], top, label=label)
    site.door(1, 2, 1, 0, 0, "east")
    site.put("spawn", 0, 0, 0)
    return site.level()


def test_any_label_gives_an_id_of_its_own():
    world = levelc.semantic_map(awkward())
    assert list(world.regions["object_1"].children) == [
        *("cafe_1", "cafe_2", "room_1", "room_2", "room_7", "not_1", "graph_1", "room_3"),
        *("a_b_c", "door_1", "x" * 60),
    ]
    assert list(world.connections) == ["door_2"]


def test_empty_regions_are_passed_over_and_loops_refused():
    site = Site((4, 2, 2))
    top = site.region("top", BOX[:])
    empty = site.region("empty", BOX[:0], top)
    site.join(empty, site.region("room", BOX[:2], empty), BOX[0, 0, :1])
    world = levelc.semantic_map(site.level())
    assert (world.regions["room_1"].parent, world.connections) == ("top_1", {})
    site.regions[0] = site.regions[0]._replace(parent=2)
    with pytest.raises(levelc.InputError, match="lead nowhere"):
        levelc.semantic_map(site.level())


def test_region_at_agrees_with_a_search_of_every_region():
    site, dice = house(), random.Random(1)
    site.region("rug", BOX[4:10, 1, 3:5], 1)
    world = levelc.semantic_map(level := site.level())
    cells = [set(region.cells.tolist()) for region in level.regions]
    met = set()
    for _ in range(3000):
        at = [
            start + dice.uniform(-1, n + 1)
            for start, n in zip(level.origin, level.size, strict=True)
        ]
        cell = tuple(math.floor(c) - start for c, start in zip(at, level.origin, strict=True))
        inside = all(0 <= c < n for c, n in zip(cell, level.size, strict=True))
        around = [
            p for p in world.regions.values() if inside and site.numbers[cell] in cells[p.number]
        ]
        expected = max(around, key=lambda p: (p.depth, -len(cells[p.number])), default=None)
        assert world.region_at(at) == expected
        met.add(expected and expected.id)
    assert met == {None, *world.regions}


def test_changes_along_a_trace():
    world = levelc.semantic_map(house((0, 0, 0)).level())
    trace = [(x + 0.5, 1, 3.5) for x in range(5, 23)]

    def changes(**options):
        found = world.changes(iter(trace), **options)
        return [(c.step, c.left and c.left.id, c.entered and c.entered.id) for c in found]

    assert changes()[:2] == [(2, "great_hall", "storey_1"), (3, "storey_1", "kitchen_1")]
    assert changes()[-1] == (16, "storey_1", None)
    assert changes(types={"room", "kitchen"}) == [
        (3, "great_hall", "kitchen_1"),
        (11, "kitchen_1", "room_1"),
    ]
    assert changes(types="storey") == world.changes([]) == []
    assert world.connection_at(trace[2]).id == "door_1"
    assert world.connection_at(trace[3]) is None


def seen(site, *arguments, **options):
    return [thing.id for thing in levelc.semantic_map(site.level()).visible(*arguments, **options)]


def test_angles_are_minecrafts():
    site = Site((11, 12, 11))
    for at in ((5, 1, 0), (0, 1, 5), (10, 1, 5), (5, 1, 10), (5, 11, 5)):
        site.put("victim", *at)
    views = {(180, 0): 1, (90, 0): 2, (-90, 0): 3, (270, 0): 3, (0, 0): 4, (0, -90): 5}
    for (yaw, pitch), number in views.items():
        assert seen(site, (5.5, 0, 5.5), yaw, pitch) == [f"victim_{number}"]
    assert seen(site, (5.5, 0, 5.5), 0, 90) == seen(site, (5.5, 0, 5.5), 0, 0, reach=4) == []
    assert seen(site, (5.5, 0, 5.5), 45, 0, fov=20) == []
    assert seen(site, (5.5, 0, -300), 0, 0, fov=1, aspect=1, reach=math.inf) == ["victim_1"]
    assert seen(site, (5.3, 0, 9.7), 0, 0, fov=5) == ["victim_4"]


@pytest.mark.parametrize(
    ("lower", "upper", "expected"),
    [
        ("air", "air", ["guard_1", "hen_1"]),
        ("glass", "glass_pane", ["guard_1", "hen_1"]),
        ("stone", "stone", []),
        ("stone", "air", ["guard_1"]),
        ("stone", "stone_slab", ["guard_1"]),
        ("stone", "stone_slab[type=top]", ["guard_1"]),
        ("stone", "stone_slab[type=double]", []),
        ("oak_door", "oak_door[half=upper]", []),
        ("oak_door[open=true]", "oak_door[half=upper,open=true]", ["guard_1", "hen_1"]),
    ],
)
def test_what_hides(lower, upper, expected):
    site = Site((2, 2, 6))
    site.fill(BOX[:, 0, 4], lower)
    site.fill(BOX[:, 1, 4], upper)
    site.put("guard", 0, 0, 5)
    site.put("hen", 1, 0, 5)
    assert seen(site, (0.5, 0, 0.5), 0, 0) == expected


def reaches(eye, way, low, high):
    """When lines from the eye enter and leave boxes, by the slab method."""
    first, second = (low - eye) / way[:, None], (high - eye) / way[:, None]
    return np.minimum(first, second).max(axis=-1), np.maximum(first, second).min(axis=-1)


@pytest.mark.parametrize("seed", range(3))
def test_visible_agrees_with_testing_every_line_against_every_block(seed):
    dice, site = np.random.default_rng(seed), Site((12, 5, 12), (-7, 60, 3))
    heights = {"stone": (0, 1), "stone_slab": (0, 0.5), "stone_slab[type=top]": (0.5, 1)}
    for block in (*heights, "glass"):
        site.fill(dice.random(site.grid.shape) < 0.08, block)
    for cell in dice.choice(site.grid.size, 24, replace=False):
        site.put(
            dice.choice(["victim", "guard", "hen"]).item(),
            *map(int, np.unravel_index(cell, site.grid.shape)),
        )
    world = levelc.semantic_map(level := site.level())
    heights["prismarine"] = (0, 1)
    cells = np.array([at for at in np.ndindex(level.size) if level.tile(*at).name in heights])
    spans = np.array([heights[level.tile(*at).name] for at in cells])
    low, high = cells + spans[:, :1] * (0, 1, 0), cells + (1, 0, 1) + spans[:, 1:] * (0, 1, 0)
    scene, outcomes = world._scene, set()
    for _ in range(20):
        eye, yaw, pitch = (
            dice.uniform(-2, (14, 7, 14)),
            dice.uniform(-360, 360),
            dice.uniform(-60, 60),
        )
        ahead = Eye(eye, yaw, pitch, 70, 1.5, 9).axes(False)[0]
        right = np.cross(ahead, (0, 1, 0)) / math.cos(math.radians(pitch))
        expected = set()
        for index, thing in enumerate(scene.things):
            way = scene.points(np.array([index]), eye, ahead)[0] - eye
            edge = way @ ahead * math.tan(math.radians(35))
            shown = (abs(way @ np.cross(right, ahead)) <= edge) & (abs(way @ right) <= 1.5 * edge)
            shown &= np.linalg.norm(way, axis=1) <= 9
            others = (cells + level.origin != thing.position).any(axis=1) | (not thing.block)
            enters, leaves = reaches(eye, way[shown], low[others], high[others])
            if not (np.maximum(enters, 0) < np.minimum(leaves, 1)).any(axis=1).all():
                expected.add(thing.id)
            outcomes.add((bool(shown.any()), thing.id in expected))
        found = world.visible(eye + level.origin - (0, 1.62, 0), yaw, pitch, reach=9, aspect=1.5)
        assert {thing.id for thing in found} == expected
    assert outcomes == {(False, False), (True, False), (True, True)}


def test_a_flat_level():
    level = compiler.build("dungeon", "1", {})
    world = levelc.semantic_map(level)
    assert len(world.connections) == len(level.connections) > 0
    assert {link.type for link in world.connections.values()} <= {"door", "corridor", "opening"}
    spawn = world.spawns["spawn_1"]
    assert world.region_at(spawn.position[:2]).id == spawn.region
    # Something is seen from the open cell to its south by looking north, and not by looking south.
    thing = next(
        t
        for t in world.entities.values()
        if not level.tile(t.position[0], t.position[1] - 1).traits
    )
    south = (thing.position[0] + 0.5, thing.position[1] - 0.5)
    assert thing in world.visible(south, 180, 0)
    assert thing not in world.visible(south, 0, 0)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda world: world.region_at((1, 2)), "a position is"),
        (lambda world: world.region_at(None), "a position is"),
        (lambda world: world.region_at((1, math.nan, 2)), "should be a number"),
        (lambda world: world.region_at("abc"), "should be a number"),
        (lambda world: world.changes((1, 2, 3)), "a position is"),
        (lambda world: world.changes(5), "a trace is"),
        (lambda world: world.changes([], types=["rom"]), "no region is of the type"),
        (lambda world: world.visible((0, 0, 0), math.inf, 0), "yaw"),
        (lambda world: world.visible((0, 0, 0), 0, 91), "pitch"),
        (lambda world: world.visible((0, 0, 0), 0, 0, fov=180), "fov"),
        (lambda world: levelc.semantic_map("house"), "made from a level"),
    ],
)
def test_bad_questions(ask, message):
    with pytest.raises(levelc.InputError, match=message):
        ask(levelc.semantic_map(house().level()))
