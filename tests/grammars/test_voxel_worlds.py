"""The bundled Minecraft worlds, judged from their saved files by code of the tests' own."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from conftest import write

import levelc
from levelc.compile import compiler

SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


class Saved:
    def __init__(self, grammar, seed, **params):
        self.level = compiler.build(grammar, str(seed), {k: str(v) for k, v in params.items()})
        levelc.save(self.level, "level.json")
        self.file = file = json.loads(Path("level.json").read_text("utf-8"))
        self.tiles = {
            (x, y, z): file["tiles"][tile]
            for z, layer in enumerate(file["grid"])
            for y, row in enumerate(reversed(layer))
            for x, tile in enumerate(row)
        }

    def regions(self, name):
        return [
            {(x + step, y, z) for x, y, z, run in region["cells"] for step in range(run)}
            for region in self.file["regions"]
            if region["name"] == name
        ]

    def entities(self, kind):
        return {tuple(e["at"]): e["properties"] for e in self.file["entities"] if e["kind"] == kind}

    def blocks(self, start):
        return {at: t["name"] for at, t in self.tiles.items() if t["name"].startswith(start)}

    def has(self, at, *traits):
        return at in self.tiles and any(trait in self.tiles[at]["traits"] for trait in traits)

    def is_clear(self, x, z, low, high):
        return all(
            (x, y, z) in self.tiles and not self.has((x, y, z), "solid", "deadly", "liquid")
            for y in range(low, high + 1)
        )

    def walked(self):
        """Where a player's feet can get from the spawn, by steps of up to a block up or down."""
        pending = list(self.entities("spawn"))
        seen = set(pending)
        for x, y, z in pending:
            for dx, dz in SIDES:
                for to in (y - 1, y, y + 1):
                    at, head = (x + dx, to, z + dz), max(y, to) + 1
                    if (
                        at not in seen
                        and self.has((x + dx, to - 1, z + dz), "solid")
                        and self.is_clear(x, z, y, head)
                        and self.is_clear(x + dx, z + dz, to, head)
                    ):
                        seen.add(at)
                        pending.append(at)
        return seen

    def can_reach(self, things):
        feet = self.walked()
        return all(
            any((x + dx, y - dy, z + dz) in feet for dx, dz in SIDES for dy in (0, 1))
            for x, y, z in things
        )

    def leaks(self):
        liquid = {*self.blocks("lava"), *self.blocks("water")}
        around = {(x + dx, y, z + dz) for x, y, z in liquid for dx, dz in SIDES}
        around |= {(x, y - 1, z) for x, y, z in liquid}
        return {at for at in around - liquid if not self.has(at, "solid")}


saved = cache(Saved)


@pytest.mark.parametrize("grammar", ["rescue", "gridworld", "zombieworld", "voxel_dungeon"])
def test_every_room_can_be_entered_and_the_world_exported(grammar):
    first, second = saved(grammar, 1), saved(grammar, 2)
    assert first.tiles != second.tiles
    for world in (first, second):
        assert world.level.warnings == ()
        assert world.regions("storey")
        feet = world.walked()
        assert all(room & feet for room in world.regions("room"))
        assert not world.leaks()
    levelc.save(first.level, "world", format="mcg")
    assert json.loads(Path("world/semantic_map.json").read_text("utf-8"))["locations"]


@pytest.mark.parametrize(
    ("seed", "params", "wanted"),
    [(1, {}, 12), (2, {}, 12), (3, {"victims": 20, "rubble": "100%"}, 20), (4, {"victims": 0}, 0)],
)
def test_victims_are_counted_and_have_rooms_of_their_own(seed, params, wanted):
    world = saved("rescue", seed, **params)
    victims = world.entities("victim").keys()
    assert len(victims) == wanted
    assert victims == world.blocks("prismarine").keys()
    in_rooms = [len(room & victims) for room in world.regions("room")]
    assert sum(in_rooms) == wanted
    assert max(in_rooms) <= 1
    assert world.can_reach(victims)


def test_a_cul_de_sac_has_one_way_in_and_costs_no_room():
    never, always = (saved("rescue", 5, cul_de_sac_chance=share) for share in ("0%", "100%"))
    assert not never.regions("cul_de_sac")
    assert len(never.regions("room")) == len(always.regions("room"))
    (cells,) = always.regions("cul_de_sac")
    feet = always.walked()
    exits = {
        (dx, dz)
        for x, y, z in cells & feet
        for dx, dz in SIDES
        if (x + dx, y, z + dz) in feet - cells
    }
    assert len(exits) == 1


def test_a_collapse_leaves_a_way_to_the_victim():
    grammar = """
        use rescue
        Office -> later aftershock if overlaps(victim) { region fallen Collapse }
        stage aftershock
        """
    world = Saved(write("aftershock.lg", grammar), 1, rubble="0%")
    fallen = world.regions("fallen")
    assert fallen
    assert all(sum(world.has(at, "solid") for at in room) > len(room) / 4 for room in fallen)
    assert len(world.blocks("prismarine")) == 12
    assert world.can_reach(world.entities("victim"))


@pytest.mark.parametrize(("side", "width"), [(1, 9), (2, 3), (7, 4)])
def test_a_gridworld_has_a_door_between_each_two_neighbours(side, width):
    world = Saved("gridworld", 1, rooms=side, width=width)
    rooms, feet = world.regions("room"), world.walked()
    assert len(rooms) == side * side
    assert all(room & feet for room in rooms)
    owner = {at: number for number, room in enumerate(rooms) for at in room}
    pairs = {
        frozenset(owner[at] for dx, dz in SIDES if (at := (x + dx, y, z + dz)) in owner)
        for x, y, z in world.blocks("oak_door")
    }
    assert all(len(pair) == 2 for pair in pairs)
    assert len(pairs) == len(world.file.get("connections", ())) == 2 * side * (side - 1)


@pytest.mark.parametrize("seed", [1, 2])
def test_each_hut_has_a_zombie_and_a_villager_in_two_rooms(seed):
    world = saved("zombieworld", seed)
    zombies, villagers = world.entities("zombie").keys(), world.entities("villager").keys()
    huts = world.regions("building")
    assert len(huts) == 5
    for hut in huts:
        rooms = [room for room in world.regions("room") if room <= hut]
        assert sorted((len(r & zombies), len(r & villagers)) for r in rooms) == [(0, 1), (1, 0)]
        assert len(hut & world.blocks("oak_door").keys()) == 3 * 2  # A door is two blocks.
    assert world.blocks("lava")
    assert world.blocks("water")


@pytest.mark.parametrize(("seed", "params"), [(1, {}), (2, {}), (3, {"grid": 3})])
def test_each_kind_of_dungeon_room_has_its_own_treasure_and_monsters(seed, params):
    world = saved("voxel_dungeon", seed, **params)
    chests, skeletons = world.blocks("chest"), world.entities("wither_skeleton")
    signs = {kind: world.entities(kind) for kind in ("spawn", "blaze", "gold", "diamonds")}
    signs |= {"skeleton": skeletons, "lava": {(x, y + 1, z) for x, y, z in world.blocks("lava")}}
    kinds = Counter(
        frozenset(name for name, cells in signs.items() if not room.isdisjoint(cells))
        for room in world.regions("room")
    )
    entrance, crypt, forge = {"spawn"}, {"skeleton", "diamonds"}, {"blaze", "gold", "lava"}
    assert kinds.keys() == set(map(frozenset, (entrance, crypt, forge)))
    assert len(chests) == kinds.total()
    assert all(json.loads(name[name.index("{") :])["items"] for name in chests.values())
    assert all("stone_sword" in skeleton["equipment"] for skeleton in skeletons.values())
    assert world.can_reach([*chests, *signs["gold"], *signs["diamonds"]])
    assert not world.leaks()
