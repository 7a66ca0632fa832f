"""What a Minecraft player can't do must hold for one who sprints, jumps gaps, swims and crawls."""

import pytest
from conftest import build
from support.blocks import from_node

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


CORRIDOR = """
use minecraft
movement player(on_grid = {on_grid})
entity prize {{ char = "p" }}
entity crown {{ char = "c" }}
level Main size (61, {headroom} + 2, 1)

Main -> split y {{ 1: {floor}, ~1: nothing, 1: stone }}
        where(x == 0 and y == 1) spawn  where(x == 60 and y == 1) crown  {more}
require {line}
"""


def holds(line, on_grid="false", floor="stone", headroom=2, more=""):
    try:
        build(CORRIDOR.format(**locals()), None)
    except Unsatisfied:
        return False
    return True


@pytest.mark.parametrize("floor", ["stone", "blue_ice"])
@pytest.mark.parametrize("headroom", [2, 4])
def test_no_time_is_proved_that_a_sprinter_beats(floor, headroom):
    frames = 3 * from_node("sprint.js", floor, "60", str(headroom))
    assert frames < 600
    assert not holds(f"time(spawn, crown) > {frames}", floor=floor, headroom=headroom)
    assert holds(f"time(spawn, crown) > {frames // 8}", floor=floor, headroom=headroom)
    assert holds("time(spawn, crown) >= 13s", "true", floor, headroom)


def test_the_way_round_a_wall_counts_against_a_sprinter():
    source = """
use minecraft
level Main size (30, 6, 9)
Main -> split y { 1: stone, ~1: nothing, 1: stone }  where(z in 3..5 and x < %d) stone
        where(x == 0 and y == 1 and z == 0) spawn  where(x == 0 and y == 1 and z == 8) goal
require time(spawn, goal) >= 3s
"""
    build(source % 28, None)
    with pytest.raises(Unsatisfied):
        build(source % 20, None)


@pytest.mark.parametrize(
    ("line", "more"),
    [
        ("routes(spawn, crown) <= 1", ""),
        ("risk_reward(crown, prize)", "where(x == 40 and y == 1) prize"),
        (
            "fair(prize, simulated = false)",
            "where(x == 50 and y == 1) spawn  where(x == 25 and y == 1) prize",
        ),
    ],
)
def test_what_walking_alone_shows_holds_only_on_a_grid(line, more):
    assert holds(line, "true", more=more)
    assert not holds(line, more=more)


def test_a_clear_lead_and_twins_hold_against_a_sprinter():
    assert holds("risk_reward(crown, prize)", more="where(x == 5 and y == 1) prize")
    twins = "where(x == 60 and y == 1) spawn  where(x == 0 and y == 1) crown  where(x == 30 and y == 1) prize"
    assert holds("fair(prize, simulated = false)", more=twins)


def test_a_shut_door_is_a_step_for_a_player_who_only_walks():
    line = "no_bypass(vault)\nmovement player(on_grid = true)\ntile crate { solid, costs = keys }"
    wall = "where(x in 4..5 and y < 5) stone  where(x in 4..5 and y == 5 and z in 4..6) stone"
    assert passes(wall, line)
    assert not passes(f"{wall}  where(x == 3 and y == 3 and z == 1) crate", line)


def test_a_door_in_the_top_layer_may_be_opened_from_above():
    roofed = "where(x in 4..5) stone  where(x >= 6 and y == 8) vault"
    line = "not reachable(places = nowhere, no_cavities = false)"
    assert passes(roofed, line, "stone")
    assert not passes(f"{roofed}  where(x == 3 and z == 1 and y > 2) vine", line, "stone")
