"""What a Minecraft player can't do must hold for one who sprints, jumps gaps, swims and crawls."""

import pytest
from conftest import build

from levelc import Unsatisfied

YARD = """
use minecraft
state keys = 0 in 0..1
tile vault {{ solid, costs = keys, char = "V" }}
entity key {{ gives = keys, char = "k" }}
entity prize {{ char = "p" }}
level Main size (9, 9, 7)

Main -> split y {{ 3: stone, ~1: nothing }}
        where(x == 0 and y == 3 and z == 0) spawn
        where(x == 1 and y == 3 and z == 2) key
        where(x == 8 and y == 3 and z == 3) prize
        {barrier}
        where(x in 4..5 and y in 3..4 and z == 5) {way}
require {line}
"""
WALL = "where(x in 4..5 and y < 6) stone"
BARRIERS = {
    "wall": (WALL, True),
    "trench": ("where(x in 4..5) air  where(x in 4..5 and z == 5 and y < 3) stone", False),
    "canal": (f"{WALL}  where(x in 4..5 and y in 2..3 and z == 1) water", False),
    "crawlway": (f"{WALL}  where(x in 4..5 and y == 3 and z == 1) air", False),
    "ladder to a leap": (f"{WALL}  where(x == 1 and y in 3..5 and z == 6) vine", False),
}


def passes(barrier, line, way="vault"):
    try:
        build(YARD.format(barrier=barrier, line=line, way=way), None)
    except Unsatisfied as error:
        assert line.split("(")[0] in str(error)
        return False
    return True


@pytest.mark.parametrize("name", BARRIERS)
@pytest.mark.parametrize("line", ["no_bypass", "only_after(prize, key)"])
def test_a_gate_holds_only_if_no_kind_of_play_gets_round(name, line):
    barrier, holds = BARRIERS[name]
    assert passes(barrier, line) == holds
    assert passes(barrier, "reachable(places = nowhere, no_cavities = false)")


@pytest.mark.parametrize("name", BARRIERS)
def test_so_does_a_line_that_says_not(name):
    barrier, holds = BARRIERS[name]
    assert passes(barrier, "not reachable(items = prize)", way="stone") == holds
