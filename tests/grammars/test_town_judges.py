"""Each judge of towns passes a sound little world, and finds each kind of damage to it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from judges.town_judges import changed_chunks, digests, faults_of, file_faults, judges
from judges.town_reading import read_town
from judges.town_walks import Walks, replayed
from support.blocks import needs_node
from support.saves import meadow, write_save

pytestmark = needs_node
AREA, KEEP_OUT = (0, 0, 13, 13), [(5, 13, 6, 13)]
DOOR = "oak_door[facing=north,half={},hinge=left,open=false,powered=false]"
BED = "red_bed[facing=east,occupied=false,part={}]"
STAIRS = "oak_stairs[facing={},half=bottom,shape=straight,waterlogged=false]"
FENCE = "oak_fence[east=false,north=false,south=false,waterlogged=false,west=false]"
LEAVES = "oak_leaves[distance=1,persistent=false,waterlogged=false]"
WATER = "water[level=0]"
s = np.s_
# Here y is counted from the grass. A street runs east along z = 1, up some stairs, to a door.
LAND = [(s[1, 1:3, 12], "oak_log[axis=y]"), (s[1, 1, 11], LEAVES), (s[13, 1, 13], "cobblestone")]
TOWN = [
    (s[4:10, 1:5, 0:3], "stone"),
    (s[4:6, 1:5, 1], "air"),
    (s[6:9, 2:5, 1], "air"),
    (s[5, 1, 1], STAIRS.format("east")),
    (s[8, 2, 1], DOOR.format("lower")),
    (s[8, 3, 1], DOOR.format("upper")),
    (s[1, 1, 5], BED.format("foot")),
    (s[2, 1, 5], BED.format("head")),
    (s[3, 1, 7], "lectern[facing=north,has_book=true,powered=false]"),
    (s[3, 1, 3], "oak_sign[rotation=0,waterlogged=false]"),
    (s[7:12, 1, 7:11], FENCE),
    (s[8:11, 1, 8:10], "air"),
    (s[8:10, 0, 8], "farmland[moisture=7]"),
    (s[10, 0, 8], WATER),
]
SPARE = ("torch", "poppy", "sand", "wheat[age=9]", "short_grass", STAIRS.format("west"))
# A door at the bottom of a pit that is too deep to jump out of.
PIT = [(s[1:3, -1:1, 8], "air"), (s[1, -1, 8], DOOR.format("lower"))]
DAMAGE = [
    ("doors", "no way there", [(s[7, 2:5, 1], "stone")]),
    ("doors", "no way back", [*PIT, (s[1, 0, 8], DOOR.format("upper"))]),
    ("streets", "no way there", [(s[5, 1, 1], STAIRS.format("west"))]),
    ("streets", "no room", [(s[6, 3, 1], "stone")]),
    ("walls", "7,65,1", [(s[7, 2:4, 2], "air")]),
    ("floating", "2 in all", [(s[3, 6:8, 9], "stone")]),
    ("floating", "oak_log", [(s[1, 1, 11:13], "air")]),
    ("decaying", "1,64,11", [(s[1, 1:3, 12], "stone")]),
    ("unsupported", "torch", [(s[3, 4, 0], "torch")]),
    ("unsupported", "poppy", [(s[4, 5, 0], "poppy")]),
    ("unsupported", "sand", [(s[3, 4, 0], "sand")]),
    ("unsupported", "red_bed", [(s[1, 1, 5], "air")]),
    ("unsupported", "oak_door", [(s[8, 3, 1], "air")]),
    ("flowing", "10,63,8", [(s[10, 0, 9], "air")]),
    ("invalid", "age=9", [(s[8, 1, 8], "wheat[age=9]")]),
    ("invalid", "short_grass", [(s[5, 1, 12], "short_grass")]),
    ("trespass", "outside the area", [(s[14, 1, 5], "stone")]),
    ("trespass", "keep out", [(s[5, 1, 13], "stone")]),
    ("trespass", "people built", [(s[13, 1, 13], "air")]),
    ("farmland", "no water", [(s[10, 0, 8], "stone")]),
    ("farmland", "fenced", [(s[7, 1, 8], "air")]),
    ("life", "no beds", [(s[1:3, 1, 5], "air")]),
    ("life", "inside a block", [(s[2, 2, 3], "stone")]),
    ("story", "no lectern", [(s[3, 1, 7], "air")]),
    ("story", "lacks a lot", [(s[3, 1, 3], "air")]),
]


def land_with(placed):
    land = meadow((0, 48, 0), (16, 32, 16))
    palette = list(dict.fromkeys([*land.palette, *(name for _, name in LAND + TOWN), *SPARE]))
    land.grid[:, 1].flat[: len(palette)] = range(len(palette))  # So the reader meets them all.
    grid = np.roll(land.grid, -15, 1)
    for index, name in placed:
        grid[index] = palette.index(name)
    return land._replace(grid=np.roll(grid, 15, 1), palette=tuple(palette))


def with_book(town, text):
    sign = {"front_text": {"messages": ['""', '{"text":"The"}', '"Plough"', '""']}}
    book = {"Book": {"tag": {"pages": [json.dumps({"text": text})]}}}
    tags = {town.local((3, 64, 3)): sign, town.local((3, 64, 7)): book}
    return replace(town, block_entities=tags)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    write_save(folder / "source", land_with(LAND), "1.20.1")
    write_save(folder / "copy", land_with(LAND + TOWN), "1.20.1")
    return folder


@pytest.fixture(scope="module")
def town(folder):
    level = {
        "minecraft": "1.20.1",
        "origin": [0, 63, 0],
        "regions": [
            {"name": "meeting_point", "cells": [[1, 1, 1, 1]]},
            {"name": "street", "cells": [[1, 1, 1, 4], [5, 2, 1, 3]]},
            {"name": "gateway", "cells": [[4, 1, 1, 1]]},
            {"name": "bailey", "cells": [[7, 2, 1, 1]]},
            {"name": "building", "attributes": {"use": "inn"}, "cells": [[1, 1, 3, 3]]},
        ],
    }
    saves = folder / "source", folder / "copy"
    town = read_town(*saves, changed_chunks(*saves), level)
    town.mobs = [{"id": "minecraft:villager", "Pos": [2.5, 64.0, 3.5]}]
    return with_book(town, "1200. The Plough opened its door on the square (2, 3).")


def judged(town):
    return judges(Walks(town), AREA, KEEP_OUT)


def damaged(town, placed):
    after, names = town.after.copy(), list(map(str, town.palette))
    for (x, y, z), name in placed:
        x, y, z = (
            slice(at.start + by, at.stop + by) if isinstance(at, slice) else at + by
            for at, by in zip((x, y, z), town.local((0, 63, 0)), strict=True)
        )
        after[x, y, z] = names.index(name)
    return replace(town, after=after)


def test_a_sound_town_passes(town):
    # It has one nameless villager. test_settlement has a town for the judges of people.
    assert set(faults_of(Walks(town), AREA, KEEP_OUT)) == {"people", "commutes"}


@pytest.mark.parametrize(("judge", "words", "placed"), DAMAGE, ids=[d[1] for d in DAMAGE])
def test_damage_is_found(town, judge, words, placed):
    assert words in " ".join(judged(damaged(town, placed))[judge])


def test_a_false_chronicle_is_found(town):
    book = "1200. The Plough opened its door on Fox Lane (12, 3). 1300. It has 2 buildings."
    sign, spot, count = judged(with_book(town, book))["story"]
    assert "Fox Lane" in sign and "9 blocks from" in spot and "not 2" in count


def test_a_change_in_a_recorded_house_or_to_a_chest_is_found(town):
    chest = {(17, 0, 17): {"id": "chest", "x": 1, "y": 32, "z": 1}}
    village = replace(town, houses=[[3, 64, 3, 3, 64, 3]], old_block_entities=chest)
    house, contents = judged(village)["trespass"]
    assert "3,64,3 oak_sign" in house and "contents" in contents


def test_physics_fails_a_walk_that_is_blocked(town):
    walks = Walks(town)
    walks.town = damaged(town, [(s[7, 2:5, 1], "stone")])
    count, [fault] = replayed(walks, 1)
    assert count == 1 and fault.startswith("7,65,1")


def test_changed_files_are_found(folder):
    source, copy = folder / "source", folder / "copy"
    was = digests(source)
    assert file_faults(source, was, copy, AREA) == []
    assert "outside the area" in file_faults(source, was, copy, (16, 0, 31, 15))[0]
    found = file_faults(source, was | {"level.dat": ""}, copy, AREA)
    assert found == ["the source changed", "level.dat differs in the copy"]
