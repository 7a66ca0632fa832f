"""Graphs of rooms, and the passages between regions."""

import random
from itertools import combinations

import pytest
from conftest import as_saved, build
from judges import side_view

from levelc.base.dice import Dice
from levelc.base.errors import InputError, Unsatisfied
from levelc.expand.embedding import RoomNode, embed
from levelc.expand.passages import HEADINGS


def cells(record):
    return {(x + dx, y) for x, y, _, n in record["cells"] for dx in range(n)}


def touching(first, second):
    return any(
        (x + dx, y + dy) in second for x, y in first for dx, dy in side_view.HEADINGS.values()
    )


def assert_connections_match_the_tiles(saved):
    """Each joins just its two rooms, and nothing else is open."""
    rooms, ways = list(map(cells, saved["regions"])), list(map(cells, saved["connections"]))
    level = side_view.Map(saved)
    assert {at for at in level.cells() if not level.wall(*at)} == set().union(*rooms, *ways)
    for connection, way in zip(saved["connections"], ways, strict=True):
        ends = [number for number, room in enumerate(rooms) if touching(way, room)]
        assert ends == sorted([connection["first"], connection["second"]])
    assert not any(touching(*pair) for pair in combinations(ways, 2))


SCATTERED = """
use top_down
Main -> wall  repeat x 8 repeat y 8 inset 1 box(2..6, 2..6) region hall air  {}
place 1 spawn
require reachable
"""


@pytest.mark.parametrize("seed", range(6))
def test_connect_digs_a_spanning_tree_or_all_that_it_can(seed):
    tree, loops = (
        as_saved(build(SCATTERED.format(line), (32, 24), seed))
        for line in ("connect(hall, reach = 12) air", "connect optional (hall, reach = 12) air")
    )
    assert len(tree["connections"]) == len(tree["regions"]) - 1 < len(loops["connections"])
    assert_connections_match_the_tiles(tree)
    assert_connections_match_the_tiles(loops)


def test_a_one_way_connection_says_which_way():
    text = """use top_down
    Main -> wall  split x {{ 2: region first air, 2: nothing, 2: region second air }}
            connect optional (first, second) {}"""
    for body, ends in (("Slope", (0, 1)), ("flip x Slope", (1, 0))):
        (connection,) = build(text.format(body), (6, 3)).connections
        assert connection.one_way and connection[:2] == ends


@pytest.mark.parametrize("seed", range(20))
def test_an_embedding_keeps_the_tree(seed):
    dice, tree = random.Random(seed), [RoomNode(None, HEADINGS)]
    while len(tree) < 24:
        parent = dice.randrange(max(0, len(tree) - 2), len(tree))
        if sum(twig.parent == parent for twig in tree) < 2:
            tree.append(RoomNode(parent, HEADINGS[:2] if dice.random() < 0.1 else HEADINGS))
    slots = embed(tree, 8, 7, Dice(bytes([seed])))
    assert len(set(slots)) == len(tree) and all(0 <= x < 8 and 0 <= y < 7 for x, y in slots)
    for (parent, headings), slot in list(zip(tree, slots, strict=True))[1:]:
        steps = [(sign * (1 - axis), sign * axis) for axis, sign in headings]
        assert (slot[0] - slots[parent][0], slot[1] - slots[parent][1]) in steps


GROWN = """
use top_down
Main -> wall  layout(6, 6) { room Cell  Wing(3) }
Wing(left) if left == 0 -> nothing
Wing(left) -> room Cell  branch { times 2 room Cell }  Wing(left - 1)
Cell -> inset 1 box(2..4, 2..4) region cell(depth = index) air
"""


@pytest.mark.parametrize("seed", range(4))
def test_rules_grow_the_graph_that_is_laid_out(seed):
    saved = as_saved(build(GROWN, (36, 30), seed))
    pairs = [(c["first"], c["second"]) for c in saved["connections"]]
    assert pairs == [(0, 1), (1, 2), (2, 3), (1, 4), (4, 5), (5, 6), (4, 7), (7, 8), (8, 9)]
    assert [r["attributes"]["depth"] for r in saved["regions"]] == [0, 1, 2, 3, 2, 3, 4, 3, 4, 5]
    assert_connections_match_the_tiles(saved)


def test_rooms_that_cannot_fit_say_so():
    with pytest.raises(Unsatisfied, match="10 rooms couldn't be laid out in 3 by 3 slots"):
        build(GROWN, (18, 18))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("room air", "belongs among the steps of a `layout`"),
        ("layout(4, 4) nothing", "nothing in this layout makes a `room`"),
        ("layout(4, 4) room air", "must name the `region`"),
        ("layout(4, 4) optional room air", "not which rooms there are"),
        ("mirror x layout(4, 4) room air", "outside any `mirror`"),
        ("connect(solid) air", "expected the name of a region"),
    ],
)
def test_slips(rule, message):
    with pytest.raises(InputError, match=message):
        build(f"Main -> {rule}")
