"""Where a villager can walk, and what the game is told of one."""

import nbtlib
import pytest
from conftest import build

import levelc
from levelc import InputError, Unsatisfied

PASSAGE = """use minecraft
Main -> split y {{ 1: stone, ~1: nothing }}  where(x == 0 and y == 1) spawn  where(x == 6 and y == 1) chest
        {way}
require connected(nowhere or spawn, items = chest, villager = {villager})
"""
LINTEL = "where(x == 3 and y > 2) stone"


@pytest.mark.parametrize(
    ("way", "passes"),
    [
        (f"{LINTEL}  where(x == 3 and y == 1) oak_door.east", True),
        ("where(x == 3 and y == 1) stone", True),
        ("where(x == 3 and y == 1) white_carpet", True),
        (f"{LINTEL}  where(x == 2 and y == 1) white_carpet", False),
        ("where(x == 3 and y == 1) oak_fence_gate.east", False),
        (
            "where(x == 3 and y < 4) stone  where(x == 2 and y in 1..3) ladder.west  where(x == 4 and y in 1..3) ladder.east",
            False,
        ),
    ],
)
def test_a_villager_jumps_and_opens_doors_but_no_more(way, passes):
    if "carpet" not in way or passes:
        build(PASSAGE.format(way=way, villager="false"), (7, 8, 1))
    if passes:
        build(PASSAGE.format(way=way, villager="true"), (7, 8, 1))
    else:
        with pytest.raises(Unsatisfied, match="connected"):
            build(PASSAGE.format(way=way, villager="true"), (7, 8, 1))


def saved(properties, tmp_path):
    level = build(f"use minecraft\nMain -> put villager({properties})", (3, 3, 3))
    levelc.save(level, tmp_path / "one.nbt")
    return nbtlib.load(tmp_path / "one.nbt")["entities"][0]["nbt"]


def test_a_villager_keeps_a_profession_and_a_child_is_young(tmp_path):
    tag = saved('profession = "mason", dress = "taiga"', tmp_path)
    assert tag["VillagerData"] == {
        "level": 1,
        "profession": "minecraft:mason",
        "type": "minecraft:taiga",
    }
    assert tag["Xp"] > 0 and "Age" not in tag and saved("baby = true", tmp_path)["Age"] < 0
    with pytest.raises(InputError, match="profession `masson`"):
        saved('profession = "masson"', tmp_path)
