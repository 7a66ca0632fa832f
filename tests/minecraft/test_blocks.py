"""The catalogue of blocks, turning them, and finishing their states."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from numpy import s_
from support.blocks import block_at, from_node, level_of, real_schematics

from levelc.base.errors import InputError
from levelc.minecraft import catalogue
from levelc.minecraft.catalogue import DEFAULT_VERSION, checked, completed, tile_of, turned
from levelc.minecraft.neighbour_states import finished, partner
from levelc.minecraft.table import NEWEST, VERSIONS
from levelc.model.block import Block, parse
from levelc.sources.prefabs import read_file

QUARTER = ((2, 1), (1, 1), (0, -1))  # East becomes south.
MIRROR = ((0, -1), (1, 1), (2, 1))
UPSIDE_DOWN = ((0, 1), (1, -1), (2, 1))
ALL_AXES = [
    tuple(zip(order, signs, strict=True))
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
]
LEVEL_AXES = [axes for axes in ALL_AXES if axes[1] == (1, 1)]
# minecraft-data lists the blocks of experiments too, which an ordinary world doesn't have.
WITH_EXPERIMENTS = {"1.19.4": "1.20", "1.20.4": "1.21", "1.20.6": "1.21"}
JUDGED = ("1.18.2", "1.19.2", "1.20.1", "1.20.2", "1.21.1", "1.21.5", "1.21.8", "1.21.11", "26.1")


@pytest.fixture(scope="module")
def game():
    return from_node("blocks.js", *JUDGED, *WITH_EXPERIMENTS)


def allows(block, version):
    try:
        return checked(block, version) == block
    except InputError:
        return False


@pytest.mark.parametrize("version", [*JUDGED, *WITH_EXPERIMENTS])
def test_the_catalogue_is_minecraft_datas(game, version):
    theirs, ours = game[version]["blocks"], catalogue.block_ids(version)
    assert game[version]["dataVersion"] == VERSIONS[version]
    assert (
        ours
        <= theirs.keys()
        <= {*ours, *catalogue.block_ids(WITH_EXPERIMENTS.get(version, version))}
    )
    for id in ours:
        defaults = {key: values[0] for key, values in theirs[id].items()}
        assert dict(catalogue.with_game_defaults(Block(id), version).properties) == defaults, id
        assert dict(catalogue.in_version(Block(id), version).properties).keys() == defaults.keys()
        states = {
            (key, value)
            for key, values in catalogue.properties_of(id).items()
            for value in values
            if allows(Block(id, ((key, value),)), version)
        }
        listed = {(key, value) for key, values in theirs[id].items() for value in values}
        assert states == listed or (version, id) == ("1.19.4", "note_block"), id
        assert states <= listed


def test_light_and_collision_are_minecraft_datas(game):
    newest = game[JUDGED[-1]]
    lights = {id for id, light in newest["light"].items() if catalogue.light_of(Block(id)) != light}
    assert lights == {"glow_lichen"}  # By default it has no faces, which no real one does.
    solid = {id for id in newest["blocks"] if "solid" in tile_of(Block(id)).traits}
    assert solid.isdisjoint(newest["hollow"])
    passed = newest["blocks"].keys() - solid - set(newest["hollow"])
    assert all(id.endswith(("door", "gate", "carpet", "ladder", "crop")) for id in passed), passed


@pytest.mark.parametrize(
    ("text", "version", "message"),
    [
        ("oak_plank", "1.21", "did you mean `oak_planks`"),
        ("oak_stairs[facng=east]", "1.21", "did you mean `facing`"),
        ("oak_stairs[facing=up]", "1.21", "choose from: north, south, west, east"),
        ("stone[facing=up]", "1.21", "it has no properties"),
        ("cherry_planks", "1.19.4", "came in Minecraft 1.20"),
        ("oak_leaves[waterlogged=true]", "1.18.2", "came in Minecraft 1.19"),
        ("stone", "1.12", "from 1.18 to"),
    ],
)
def test_a_wrong_block_is_explained(text, version, message):
    with pytest.raises(InputError, match=message):
        checked(parse(text), version)


def test_renamed_and_foreign_blocks_pass():
    for text in ("grass", "short_grass", "chain[axis=x]", "iron_chain", "create:shaft[speed=9]"):
        assert allows(parse(text), "1.18") and allows(parse(text), DEFAULT_VERSION)
    assert catalogue.in_version(Block("grass"), "1.20.3").id == "short_grass"
    assert catalogue.in_version(Block("iron_chain"), "1.21.8").id == "chain"


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("air", ""),
        ("red_carpet", ""),
        ("oak_stairs", "solid"),
        ("oak_slab", "solid low"),
        ("oak_slab[type=top]", "solid"),
        ("glass", "solid see_through"),
        ("oak_fence", "solid tall see_through"),
        ("oak_door[facing=east]", "door crossed_x"),
        ("oak_fence_gate", "crossed_z"),
        ("iron_door", "door solid tall"),
        ("red_bed", "bed solid low see_through"),
        ("barrel", "container solid"),
        ("ladder", "climbable"),
        ("lava", "deadly glows"),
        ("furnace[lit=true]", "solid glows"),
        ("campfire[lit=false]", "solid low see_through"),
    ],
)
def test_traits(text, traits):
    assert tile_of(parse(text)).traits == set(traits.split())


@pytest.mark.parametrize(
    ("text", "axes", "expected"),
    [
        ("oak_stairs", QUARTER, "oak_stairs[facing=east]"),
        ("oak_stairs[shape=inner_left]", MIRROR, "oak_stairs[facing=north,shape=inner_right]"),
        ("oak_stairs", UPSIDE_DOWN, "oak_stairs[facing=north,half=top]"),
        ("oak_door[facing=east]", MIRROR, "oak_door[facing=west,hinge=right]"),
        ("chest[type=left]", MIRROR, "chest[facing=north,type=right]"),
        ("oak_log", ((1, 1), (0, 1), (2, 1)), "oak_log[axis=x]"),
        ("oak_sign[rotation=1]", QUARTER, "oak_sign[rotation=5]"),
        ("oak_sign[rotation=3]", MIRROR, "oak_sign[rotation=13]"),
        ("vine[north=true]", QUARTER, "vine[east=true,north=false]"),
        ("rail[shape=north_east]", QUARTER, "rail[shape=south_east]"),
        ("rail", QUARTER, "rail[shape=east_west]"),
        ("jigsaw[orientation=up_north]", QUARTER, "jigsaw[orientation=up_east]"),
        ("mod:pipe[facing=east,north=true]", QUARTER, "mod:pipe[east=true,facing=south]"),
        ("stone", QUARTER, "stone"),
    ],
)
def test_turning(text, axes, expected):
    assert str(turned(parse(text), axes)) == expected


def test_any_turn_gives_a_valid_block_and_four_quarters_undo_themselves():
    kinds = {repr(catalogue.properties_of(id)): id for id in sorted(catalogue.block_ids(NEWEST))}
    for id in kinds.values():
        last = {key: values[-1] for key, values in catalogue.properties_of(id).items()}
        block = round_trip = Block(id).having(**last)
        assert all(allows(turned(block, axes), NEWEST) for axes in ALL_AXES), id
        for _ in range(4):
            round_trip = turned(round_trip, QUARTER)
        assert round_trip == block == turned(turned(block, MIRROR), MIRROR)


def test_partners():
    assert partner(parse("red_bed[facing=east]")) == (
        (1, 0, 0),
        parse("red_bed[facing=east,part=head]"),
    )
    assert partner(parse("peony")) == ((0, 1, 0), parse("peony[half=upper]"))
    assert partner(parse("oak_door[half=upper]")) is partner(parse("oak_stairs")) is None


def test_fences_panes_and_walls_join_what_they_should():
    row = [
        "stone",
        "oak_fence",
        "nether_brick_fence",
        "glass_pane",
        "cobblestone_wall",
        "oak_leaves",
    ]
    level = finished(level_of((6, 1, 1), *(((x, 0, 0), block) for x, block in enumerate(row))))
    sides = [
        (block_at(level, x, 0, 0).get("west"), block_at(level, x, 0, 0).get("east"))
        for x in range(1, 5)
    ]
    assert sides == [("true", "false"), ("false", "false"), ("false", "true"), ("low", "none")]


def test_pairs_are_made_and_halves_removed():
    level = level_of(
        (5, 2, 5),
        (s_[:3, 0, 0], "chest"),
        ((4, 0, 0), "chest[type=left]"),
        (s_[:3, 0, 2], "oak_door[facing=south]"),
        (s_[:2, 1, 2], "oak_door[facing=south,half=upper]"),
        (s_[:2, 0, 4], "red_bed"),
        ((0, 0, 3), "red_bed[part=head]"),
    )
    done = finished(level)
    chests = [completed(block_at(done, x, 0, 0)).get("type") for x in (0, 1, 2, 4)]
    assert chests == ["left", "right", "single", "single"]
    for y in (0, 1):
        assert [block_at(done, x, y, 2).get("hinge") for x in (0, 1)] == ["right", "left"]
    assert [done.tile(*at).name for at in ((2, 0, 2), (1, 0, 4), (0, 0, 4))] == [
        "air",
        "air",
        "red_bed",
    ]
    assert finished(done).fingerprint == done.fingerprint
    assert done.setting.tiles[: len(level.setting.tiles)] == level.setting.tiles


def test_a_mirrored_double_door_still_opens_from_the_middle():
    lower = turned(Block("oak_door"), MIRROR)
    level = finished(level_of((2, 2, 1), (s_[:, 0], lower), (s_[:, 1], partner(lower)[1])))
    assert [block_at(level, x, 1, 0).get("hinge") for x in (0, 1)] == ["left", "right"]


def states(level):
    return np.array([str(completed(parse(tile.name))) for tile in level.setting.tiles])[level.grid]


def retiled(level, change):
    blocks = [change(parse(tile.name)) for tile in level.setting.tiles]
    return level_of(level.size, *((level.grid == n, block) for n, block in enumerate(blocks)))


@pytest.mark.parametrize("axes", LEVEL_AXES)
def test_finishing_and_turning_can_come_in_either_order(axes):
    blocks = ["stone", "oak_fence", "glass_pane", "brick_wall", "oak_fence_gate"]
    blocks += [f"oak_stairs[facing={side}]" for side in ("north", "east", "south", "west")] * 2
    dice = np.random.default_rng(1).integers(0, len(blocks) + 1, (9, 2, 9))
    level = level_of(dice.shape, *((dice == n, block) for n, block in enumerate(blocks)))

    def turn(level):
        grid = np.flip(level.grid, [n for n, (_, sign) in enumerate(axes) if sign < 0])
        grid = grid.transpose(np.argsort([axis for axis, _ in axes]))
        return retiled(replace(level, grid=grid), lambda block: turned(block, axes))

    assert (states(finished(turn(level))) == states(turn(finished(level)))).all()


def test_finishing_gives_the_states_that_the_game_gave_a_real_house():
    house = read_file(real_schematics() / "smallhouse1_v2.schem")

    def stripped(block):
        derived = ("shape", "north", "east", "south", "west", "up")
        if not block.id.endswith(("stairs", "fence", "pane", "wall")):
            return block
        return block._replace(properties=tuple(p for p in block.properties if p[0] not in derived))

    bare = retiled(house, stripped)
    assert (states(bare) != states(house)).sum() > 100
    wrong = states(finished(bare)) != states(house)
    assert not wrong.any(), list(
        zip(states(house)[wrong], states(finished(bare))[wrong], strict=True)
    )
