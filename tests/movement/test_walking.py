"""A Minecraft player's moves, judged by prismarine-physics, and light, judged by a plain flood."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from conftest import faults, write
from judges.house_judges import faults_of, invalid_states, tour
from numpy import s_
from support.blocks import from_node, level_of

import levelc
from levelc.algorithms.grid import cell_at, position
from levelc.algorithms.logic import TRUE
from levelc.compile import compiler
from levelc.minecraft import catalogue
from levelc.model.block import parse
from levelc.model.selection import GROUND
from levelc.query.light import darkness
from levelc.query.world import World

SIDES = ("north", "south", "east", "west")
SHAPES = ("straight", "inner_left", "inner_right", "outer_left", "outer_right")


def states(id, **choices):
    spelt = (zip(choices, values, strict=True) for values in product(*choices.values()))
    return [f"{id}[{','.join(f'{k}={v}' for k, v in sorted(state))}]" for state in spelt]


FLAGS, HALVES = ("true", "false"), ("top", "bottom")
AWKWARD = [
    ["oak_slab"],
    ["oak_slab[type=top]"],
    states("oak_slab", type=("top", "bottom", "double"), waterlogged=FLAGS),
    states("oak_stairs", facing=SIDES, half=HALVES, shape=SHAPES),
    states("oak_fence", north=FLAGS, east=FLAGS) + states("cobblestone_wall", west=("none", "low")),
    states("glass_pane", south=FLAGS, west=FLAGS) + states("lantern", hanging=FLAGS),
    ["red_carpet", "moss_carpet", *states("pale_moss_carpet", bottom=FLAGS)],
    [*states("ladder", facing=SIDES), "vine[north=true]", "ladder[waterlogged=true]"],
    [*states("oak_trapdoor", facing=SIDES, half=HALVES, open=FLAGS), "iron_trapdoor"],
    states("oak_door", facing=SIDES, hinge=("left", "right"), open=FLAGS),
    states("iron_door", facing=SIDES, open=FLAGS) + states("oak_fence_gate", facing=SIDES),
    states("red_bed", facing=SIDES) + states("chest", facing=SIDES),
    ["dirt_path", "farmland", "soul_sand", "mud"],
    states("snow", layers=range(1, 9)),
    ["water", "lava", "magma_block", "campfire", "seagrass"],
    ["repeater", "lily_pad", "stonecutter", "daylight_detector", "enchanting_table", "ice"],
]


def every_move(level):
    graph = World.of(level).ways.graph
    ends = zip(graph.cells[graph.source].tolist(), graph.cells[graph.target].tolist(), strict=True)
    return [[position(cell, level.size) for cell in pair] for pair in sorted(set(ends))]


def awkward_world(seed):
    """Columns of uneven height, strewn with a few families of blocks, with ladders and ceilings."""
    dice, size, placed = random.Random(seed), (5, 9, 5), []
    families = dice.sample(AWKWARD, dice.randint(2, 6))
    tallest, clutter = dice.choice((2, 3, 5)), dice.choice((0.05, 0.15, 0.3))

    def awkward():
        return dice.choice(dice.choice(families))

    for x, z in product(range(5), repeat=2):
        top = dice.randint(1, tallest)
        placed += [(s_[x, :top, z], "stone")]
        placed += [((x, y, z), awkward()) for y in (top - 1, top) if dice.random() < 0.45]
        placed += [((x, y, z), awkward()) for y in range(top, 9) if dice.random() < clutter]
        if dice.random() < 0.3:
            placed += [((x, top + dice.randint(1, 3), z), dice.choice(("stone", *AWKWARD[1])))]
        if dice.random() < 0.12:
            side, end = dice.choice(SIDES), min(7, top + dice.randint(0, 3))
            placed += [(s_[x, 1:end, z], f"ladder[facing={side}]")]
            if dice.random() < 0.6:
                facing = dice.choice((side, side, "north"))
                hatch = dice.choice(
                    states("oak_trapdoor", facing=[facing], half=HALVES, open=FLAGS)
                )
                placed += [((x, end, z), hatch)]
    return level_of(size, *placed)


@pytest.fixture(scope="module")
def houses():
    return [compiler.build("house", str(seed), {}) for seed in range(1, 11)]


def test_every_room_bed_and_chest_of_a_house_is_walked_to_and_from(houses):
    walks = [(house, list(tour(house))) for house in houses]
    assert all(len(paths) >= 4 and all(paths) for _, paths in walks)
    assert faults_of(walks) == [[]] * len(houses)


def test_every_move_among_awkward_blocks_can_be_made():
    walks = [(level, every_move(level)) for level in map(awkward_world, range(150))]
    assert {to[1] - at[1] for _, paths in walks for at, to in paths} == {-3, -2, -1, 0, 1, 3}
    assert {seed: found for seed, found in enumerate(faults_of(walks)) if found} == {}


LEGEND = {
    **{"#": "stone", "_": "oak_slab", "-": "oak_slab[type=top]", "/": "oak_stairs[facing=east]"},
    **{"c": "red_carpet", "p": "dirt_path", "|": "oak_fence", "~": "water", "!": "lava"},
    **{"D": "oak_door[facing=east]", "I": "iron_door[facing=east]", "H": "ladder[facing=west]"},
    **{"T": "oak_trapdoor[facing=west,half=top]", "O": "oak_trapdoor[facing=west,open=true]"},
    **{"X": "iron_trapdoor[facing=west,half=top]", "k": "red_carpet"},
}
# Seen from the south, top row first: whether a player gets from `a` to `b`, and back.
# `k` is an `a` on a carpet.
SCENES = {
    "a doorway entered from a path": (".## .D. aDb p##", True, True),
    "an iron door": ("### .I. aIb ###", False, False),
    "a carpet under a low ceiling": ("### ... acb ###", True, True),
    "a carpet over a hole": ("### ... acb #.#", True, True),
    "a carpet at the head": ("### .c. a.b ###", False, False),
    "stairs": (".... ...b .../ ../# a/## ####", True, True),
    "stairs under too low a ceiling": ("#.. ..b a/# ###", False, False),
    "a step too low to jump": ("#. .b a# ##", False, False),
    "slab steps under a ceiling of slabs": ("##- -.. ..b a_# ###", True, True),
    "a tunnel of slabs": ("--- a.b ___", True, True),
    "a ledge of one and a half": (".. .b ._ a# ##", False, True),
    "a whole block from a slab": (".. .b a# _#", False, True),
    "a fence": ("... ... a|b ###", False, False),
    "a drop of three": (".. a. #. #. #b ##", True, False),
    "a drop of four": (".. a. #. #. #. #b ##", False, False),
    "a drop of three from a carpet": (".. k. #. #. #b ##", False, False),
    "a drop of three onto a path": (".. a. #. #. #b #p", False, False),
    "a drop of two and a half": (".. a. #. #b #_", True, False),
    "a drop of three and a half": (".. a. #. #. #b #_", False, False),
    "a drop of three between slabs": (".. a. _. #. #b #_", True, False),
    "a ladder through a floor": ("... ..b #H# .H# .H# aH# ###", True, True),
    "a ladder under a hatch": ("... ..b #T# .H# .H# aH# ###", True, True),
    "a ladder under an open hatch": ("... ..b #O# .H# .H# aH# ###", True, True),
    "a ladder under an iron hatch": ("... ..b #X# .H# .H# aH# ###", False, False),
    "a ladder from behind": ("### .H. aHb ###", False, False),
    "lava": ("### ... a.b #!#", False, False),
}


def scene(text):
    rows = text.split()[::-1]
    marks = {(x, y, 0): char for y, row in enumerate(rows) for x, char in enumerate(row)}
    placed = [(at, LEGEND[char]) for at, char in marks.items() if char in LEGEND]
    first, second = (next(at for at, c in marks.items() if c in chars) for chars in ("ak", "b"))
    return level_of((len(rows[0]), len(rows), 1), *placed), first, second


def path_between(level, first, second):
    route = World.of(level).travel.route(cell_at(first, level.size), cell_at(second, level.size))
    return route and list(levelc.path_of(level, route))


@pytest.mark.parametrize("name", SCENES)
def test_what_people_build(name):
    text, there, back = SCENES[name]
    level, a, b = scene(text)
    assert (bool(path_between(level, a, b)), bool(path_between(level, b, a))) == (there, back)


def test_those_scenes_are_walked():
    levels = [scene(text)[0] for text, _, _ in SCENES.values()]
    assert not any(faults_of([(level, every_move(level)) for level in levels]))


def test_the_judge_refuses_what_cant_be_done():
    refused = {
        "#. .b a# ##": "never arrived",
        ".. .b .# a# ##": "never arrived",
        "### .I. aIb ###": "never arrived",
        "... ... a|b ###": "never arrived",
        ".. a. #. #. #b #_": "hurt by the fall",
        "#### .... a..b #!!#": "hurt",
    }
    found = faults_of([(level, [[a, b]]) for level, a, b in map(scene, refused)])
    assert [[fault["why"] for fault in each] for each in found] == [[w] for w in refused.values()]


def test_every_block_is_stood_on_and_passed_as_the_game_has_it():
    """Each is put in the floor, and in the way, of a corridor that rises at its end."""
    ids = sorted(catalogue.block_ids(catalogue.DEFAULT_VERSION))
    # The library climbs no vine but the plain one.
    ids = [id for id in ids if "_vines" not in id]
    placed = [(s_[:, :2, :], "stone"), (s_[:, :, 1::2], "stone"), (s_[2, 2, :], "stone")]
    placed += [((1, y, 4 * n + 2 * y - 2), id) for n, id in enumerate(ids) for y in (1, 2)]
    level = level_of((3, 7, 4 * len(ids)), *placed)
    paths = [path for path in every_move(level) if path[0][1] < 7 and path[0] != path[1]]
    (found,) = faults_of([(level, paths)])
    assert {ids[fault["from"][2] // 4] for fault in found} == set()


def test_a_path_starts_where_a_spawn_in_the_air_lands():
    level = level_of((3, 6, 1), (s_[:, 0], "stone"))
    assert path_between(level, (0, 4, 0), (2, 1, 0)) == [(0, 1, 0), (1, 1, 0), (2, 1, 0)]


def test_a_saved_level_keeps_its_routes():
    levelc.save(built := compiler.build("two_rooms", "1", {}, True), "level.json")
    for level in (levelc.load("level.json"), levelc.check("level.json", routes=True)):
        assert level.routes == built.routes and not faults(level)
        paths = [list(levelc.path_of(level, route)) for route in level.routes]
        assert [path[-1] for path in paths] == [route.end for route in level.routes] != []
    assert faults_of([(level, paths)]) == [[]]
    with pytest.raises(levelc.InputError, match="path_of"):
        next(levelc.replay(level, level.routes[0]))


def test_a_saved_house_is_checked_and_walked_alike(houses):
    levelc.save(houses[0], "house.json")
    level = levelc.check("house.json", routes=True)
    assert level.fingerprint == houses[0].fingerprint and not faults(level)
    assert list(tour(level)) == list(tour(houses[0]))


def test_the_states_of_houses_are_the_games(houses):
    old = [compiler.build("house", str(seed), {"version": "1.18.2"}) for seed in range(1, 5)]
    game = from_node("blocks.js", "1.18.2", "1.21.11")
    assert {level.setting.minecraft for level in (*old, *houses)} == game.keys()
    assert [state for level in (*old, *houses) for state in invalid_states(level, game)] == []


LIGHTS = {"torch": 14, "glowstone": 15, "redstone_torch": 7, "magma_block": 3, "soul_lantern": 10}
CLEAR = ("air", "glass", "oak_fence", "torch", "redstone_torch", "soul_lantern")


def flood(level):
    """Each source's light by itself, a step at a time. An opaque cell is lit, and stops it."""
    ids = {at: parse(level.tile(*at).name).id for at in np.ndindex(level.size)}
    light = dict.fromkeys(ids, 0)
    for source in (at for at in ids if ids[at] in LIGHTS):
        steps, queue = {source: 0}, [source]
        for at in queue:
            light[at] = max(light[at], LIGHTS[ids[source]] - steps[at])
            for axis, step in (
                product(range(3), (-1, 1)) if at == source or ids[at] in CLEAR else ()
            ):
                near = tuple(n + step * (a == axis) for a, n in enumerate(at))
                if near in ids and near not in steps:
                    steps[near] = steps[at] + 1
                    queue.append(near)
    return light


@pytest.mark.parametrize("seed", range(12))
def test_darkness_is_that_of_a_plain_flood(seed):
    dice, size = random.Random(seed), (18, 3, 6)
    cells = list(np.ndindex(size))
    placed = [(at, dice.choice(("stone",) * 4 + CLEAR[1:3])) for at in cells if dice.random() < 0.5]
    placed += [(at, dice.choice(list(LIGHTS))) for at in dice.sample(cells, seed % 5)]
    level = level_of(size, *placed)
    light = flood(level)
    for least in (1, 2, 8, 15):
        found = darkness(World.of(level).terrain, np.arange(len(cells)), least)
        assert found == {cell_at(at, size): TRUE for at in cells if light[at] < least}


@pytest.mark.parametrize("seed", range(6))
def test_the_solver_adds_enough_spare_lights_and_no_more(seed):
    least = 1 + seed
    grammar = f"""
        use minecraft
        level Main size (24, 3, 5)
        Main -> split y {{ 1: stone, 2: Hall }}
        Hall -> each(z mod 2 == 1 and x mod 4 != 0 and y == 1) Pillar
                each(x mod 4 == 0 and y == 1 and z mod 2 == 0) spare Light
        Pillar -> add top (1, 1, 1) stone | nothing
        Light -> torch | soul_lantern
        require lit(ground and y == 1, least = {least})
    """
    level = compiler.build(write("lights.lg", grammar), str(seed), {})
    floors = [(x, 1, z) for x, z in np.argwhere(World.of(level).select(GROUND)[:, 1]).tolist()]
    lights = [at for at in np.ndindex(level.size) if parse(level.tile(*at).name).id in LIGHTS]
    assert lights and min(map(flood(level).get, floors)) >= least
    for at in lights:
        fewer = replace(level, grid=level.grid.copy())
        fewer.grid[at] = level.setting.air
        assert min(map(flood(fewer).get, [*floors, at])) < least


def test_a_later_stage_cant_bar_the_way_with_a_carpet():
    grammar = """
        use minecraft
        level Main size (5, 4, 3)
        Main -> stone  inset 1 { air  box left bottom (1, 1, 1) put(spawn)  later decorating Rug }
        Rug -> box middle top (1, 1, 1) red_carpet
        require reachable
        stage decorating
    """
    with pytest.raises(levelc.Unsatisfied):
        compiler.build(write("rug.lg", grammar), "1", {})
