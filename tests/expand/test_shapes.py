"""The operations of three dimensions, and blocks as values."""

import contextlib
import itertools
import random
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from conftest import build, layers_of, rows, write

import levelc
from levelc import InputError
from levelc.compile import compiler
from levelc.compile.recipe import snapshot_of
from levelc.model.block import parse

SIDES = {"east": (1, 0), "west": (-1, 0), "south": (0, 1), "north": (0, -1)}


def blocks(text, size=(9, 5, 9), seed=1):
    return build(f"use minecraft\n{text}", size, seed)


def found(level, id=None):
    states = [parse(tile.name) for tile in level.setting.tiles]
    wanted = np.array([b.id == id if id else b.id != "air" for b in states])[level.grid]
    return {tuple(at): states[level.grid[tuple(at)]] for at in np.argwhere(wanted).tolist()}


def random_plan(seed):
    dice = random.Random(seed)
    plan = "box bottom middle (7, 3, 7)"
    for side in dice.sample(["left", "right", "front", "back"], dice.randint(1, 3)):
        plan += f" add {side} ({dice.randint(3, 5)}, 3, {dice.randint(3, 5)})"
    return plan


@pytest.mark.parametrize("seed", range(12))
def test_faces_and_edges_are_the_outline_with_no_wall_inside(seed):
    level = blocks(
        f"Main -> {random_plan(seed)} {{ dirt  faces sides stone  edges bricks }}",
        (19, 3, 19),
        seed,
    )
    cells = found(level)
    for (x, y, z), block in cells.items():
        around = [(x + dx, y, z + dz) for dx, dz in itertools.product((-1, 0, 1), repeat=2)]
        assert (block.id == "dirt") == all(at in cells for at in around)


@pytest.mark.parametrize("kind", ["gable", "gable x", "hip", "shed", "flat"])
@pytest.mark.parametrize("seed", range(4))
def test_a_roof_covers_every_wing_and_leaks_nowhere(kind, seed):
    level = blocks(
        f"""Main -> {random_plan(seed)} {{
            stone  inset x z 1 water  shift(0, 3, 0) roof {kind} ("oak") clay }}""",
        (21, 14, 21),
        seed,
    )
    cells, attic = found(level), found(level, "clay")
    for x, y, z in found(level, "water"):
        assert y < 2 or (x, 3, z) in cells
        assert max(at for at in cells if at[::2] == (x, z)) not in attic
    for (x, y, z), stairs in found(level, "oak_stairs").items():
        dx, dz = SIDES[stairs.get("facing")]
        assert (
            stairs.get("half") == "top" or (x - dx, y + 1, z - dz) not in cells
        )  # Never downhill.


@pytest.mark.parametrize("seed", range(10))
def test_grown_rooms_keep_a_wall_between_them(seed):
    level = blocks(f"Main -> {random_plan(seed)} grow(4) region room air", (19, 3, 19), seed)
    rooms = [
        {*map(tuple, np.transpose(np.unravel_index(r.cells, level.size)))} for r in level.regions
    ]
    assert 2 <= len(rooms) <= 4 and list(map(len, rooms)) == sorted(map(len, rooms), reverse=True)
    for first, second in itertools.combinations(rooms, 2):
        assert min(np.abs(np.subtract(a, b)).sum() for a in first for b in second) > 1


def test_round_shapes():
    tower = found(blocks("Main -> cylinder stone"))
    assert {(x, z) for x, _, z in tower} == {
        (x, z) for x in range(9) for z in range(9) if (x - 4) ** 2 + (z - 4) ** 2 <= 4.5**2
    }
    dome = found(blocks("Main -> dome stone"))
    assert set(dome) < set(tower) and all((x, y - 1, z) in dome for x, y, z in dome if y)
    assert rows("Main -> arch surface", (5, 4)) == [".###.", "#####", "#####", "#####"]


@pytest.mark.parametrize("side", ["front", "back", "left", "right"])
def test_states_turn_with_a_face(side):
    level = blocks(f"Main -> faces {side} box bottom middle (1, 1, 1) oak_stairs.south")
    (((x, _, z), stairs),) = found(level).items()
    dx, dz = SIDES[stairs.get("facing")]
    assert (x + 4 * dx, z + 4 * dz) == (4, 4)


def test_a_mirror_turns_states_and_a_bed_comes_whole():
    level = blocks("Main -> mirror x box left bottom front (1, 1, 1) red_bed.east")
    beds = {at[0]: (b.get("facing"), b.get("part", "foot")) for at, b in found(level).items()}
    assert beds == {
        0: ("east", "foot"),
        1: ("east", "head"),
        7: ("west", "head"),
        8: ("west", "foot"),
    }


def test_a_blend_follows_its_weights():
    level = blocks("Main -> fill(3 * stone + andesite)", (20, 10, 20))
    assert 0.72 < len(found(level, "stone")) / 4000 < 0.78
    assert len(found(level)) == 4000


def test_no_window_opens_onto_a_wall():
    level = blocks(
        """Main -> box left (4, 3, 9) stone  box right (5, 3, 9) { bricks  Windows }
        Windows -> faces sides if not fronts(solid) and backs(solid) { glass }""",
        (9, 3, 9),
    )
    assert {x for x, _, _ in found(level, "glass")} == {5, 6, 7, 8}


@pytest.mark.parametrize("seed", range(10))
def test_furniture_has_a_wall_behind_it_and_keeps_clear_of_doors(seed):
    level = blocks(
        """Main -> stone  inset 1 air  faces front shift(0, 1, 0) box bottom middle (1, 1, 1) oak_door
            inset 1 times 30 against(1, 1, 1, clear_of = door) furnace.south""",
        seed=seed,
    )
    pieces, cells = found(level, "furnace"), found(level)
    assert len(pieces) > 10
    for (x, y, z), piece in pieces.items():
        dx, dz = SIDES[piece.get("facing")]
        assert y == 1 and cells[x - dx, y, z - dz].id == "stone" and max(abs(x - 4), z) > 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("oak_plank", "oak_planks"),
        ("oak_stairs.tpo", "top"),
        ('fill(block("snow[layer=2]"))', "layers"),
        ('fill(holding(stone, "bread"))', "a barrel or a lectern"),
        ('roof gable ("oka")', "oak_stairs"),
        ('cherry_log\nparam version = "1.18.2"', "1.20"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError) as caught:
        blocks(f"Main -> {text}")
    assert message in str(caught.value)


def test_other_namespaces_pass_through():
    level = blocks('Main -> fill(block("create:shaft[axis=x]"))', (2, 2, 2))
    assert level.tile(0, 0, 0).name == "create:shaft[axis=x]"


def test_a_tile_may_have_the_name_of_an_operation():
    assert rows('tile roof { solid, char = "R" }\nMain -> roof', (2, 1)) == ["RR"]


HUT = """
use minecraft
level Main size (3, 3, 4)
Main -> box bottom (3, 1, 4) stone
    shift(0, 1, 0) box bottom front left (1, 1, 1) fill(holding(chest.east, "3 bread"))
    shift(0, 1, 0) box bottom back right (1, 1, 1) zombie
"""


@pytest.mark.parametrize("file", ["hut.schem", "hut.nbt"])
def test_a_prefab_is_stamped_turned_with_its_contents(file):
    levelc.save(compiler.build(write("hut.lg", HUT), "1", {}), file)
    level = blocks(f'block Hut from "{file}"\nMain -> rotate y 180 Hut', (3, 3, 4))
    ((at, chest),) = found(level, "chest").items()
    assert (at, chest.get("facing"), chest.held["items"][0]["count"]) == ((2, 1, 3), "west", 3)
    ((kind, at, _),) = level.entities
    assert at == (0, 1, 0) and level.setting.is_a(kind, "zombie")
    levelc.save(level, "saved.json")
    assert levelc.load("saved.json").fingerprint == level.fingerprint


def test_a_prefab_travels_with_its_grammar():
    levelc.save(compiler.build(write("hut.lg", HUT), "1", {}), "hut.schem")
    level = blocks('block Hut from "hut.schem"\nMain -> Hut')
    snapshot = snapshot_of(compiler.program_of("test.lg", "1", {}), {})
    assert (
        level.recipe["sources"]["hut.schem"] == sha256(Path("hut.schem").read_bytes()).hexdigest()
    )
    with snapshot.unpacked() as (folder, grammar), contextlib.chdir(folder):
        assert compiler.build(grammar, "1", {}).fingerprint == level.fingerprint


MINE = """
legend "#" = stone, "+" = jigsaw
block Crossing plan
  | # # # | # + # | # . # |
  | # # # | + . + | . . . |
  | # # # | # + # | # . # |
block Tunnel plan
  | # # # # # | # # # # # | # # # # # |
  | # # # # # | + . . . + | . . . . . |
  | # # # # # | # # # # # | # # # # # |
Main -> stone  join(Crossing, Tunnel, Crossing, times = 15, cap = Cap) {
    region piece  if index == 0 { put middle (spawn) } }
Cap -> add top (1, 1, 1) gravel
require reachable(places = y == 1)
require no_dead_ends(places = y == 1)
"""


@pytest.mark.parametrize("seed", range(6))
def test_sockets_join_pieces_into_a_tree_that_can_be_walked(seed):
    level = blocks(MINE, (31, 3, 31), seed)
    cells = np.concatenate([region.cells for region in level.regions])
    assert len(level.regions) == 15 and len(cells) == len(set(cells.tolist()))
    joined = {0}
    for connection in level.connections:
        assert connection.first in joined and connection.second not in joined
        joined.add(connection.second)
    assert len(joined) == 15 and found(level, "gravel") and not found(level, "jigsaw")


def test_a_socket_takes_only_its_target():
    level = blocks(
        """
block Start plan with "#" = stone, "+" = socket("", "hall")
  | ? ? |
  | # + |
  | ? ? |
block Wrong plan with "#" = dirt, "+" = socket("road")
  | ? ? |
  | # + |
  | ? ? |
block Right plan with "#" = clay, "+" = socket("hall")
  | ? ? |
  | # + |
  | ? ? |
Main -> join(Start, Wrong, Wrong, Wrong, Right) nothing
"""
    )
    assert {block.id for block in found(level).values()} == {"stone", "clay"}


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_house_s_connections_lead_from_the_street_to_every_room(seed):
    world = levelc.semantic_map(compiler.build("house", str(seed), {}))
    reached = {"street_1"}
    for _ in world.regions:
        for link in world.connections.values():
            reached |= {link.first, link.second} if {link.first, link.second} & reached else set()
    assert {place.id for place in world.regions.values() if place.type == "room"} <= reached


@pytest.mark.parametrize("seed", range(4))
def test_a_mob_put_at_a_side_stands_on_the_floor(seed):
    level = blocks("Main -> stone  inset 1 { air  put left back (villager) }", seed=seed)
    assert level.entities[0].at == (1, 1, 7)


def test_too_many_pieces_are_refused():
    with pytest.raises(InputError, match="more than 400 pieces"):
        blocks(MINE.replace("times = 15", "times = 401"))


def test_a_plan_has_north_at_the_top():
    level = build(
        """use minecraft
block Arrow plan with "#" = stone
  | # # |
  | . # |
Main -> Arrow""",
        (2, 1, 2),
    )
    assert layers_of(level) == "##\n.#\n"
