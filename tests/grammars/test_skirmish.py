"""The operations that make provinces, and `skirmish` before an independent judge."""

import copy
import math
from itertools import combinations

import numpy as np
import pytest
from conftest import as_saved, build
from judges.strategy import Battlefield

from levelc.algorithms.grid import coordinates
from levelc.base.errors import InputError
from levelc.compile import compiler
from levelc.solve import spawn_search


def regions(text, size=(30, 20), seed=1, use="top_down"):
    """The columns of each region, by name."""
    level, found = build(f"use {use}\nMain -> {text}", size, seed), {}
    for region in level.regions:
        at = coordinates(region.cells, level.size)[:, [0, 1 if len(size) == 2 else 2]]
        found.setdefault(region.name, []).append(set(map(tuple, at.tolist())))
    return found


@pytest.mark.parametrize("seed", range(3))
def test_each_column_goes_to_the_nearest_point(seed):
    found = regions(
        "{ inset 3 ring(5, jitter = 30%) region post nothing }"
        " territories(5, at = post) region part nothing",
        seed=seed,
    )
    posts = [at for (at,) in found["post"]]
    assert all(x in (3, 26) or y in (3, 16) for x, y in posts)
    assert min(math.dist(*pair) for pair in combinations(posts, 2)) > 6
    assert sum(map(len, found["part"])) == len(set().union(*found["part"])) == 600
    for part in found["part"]:
        (own,) = part & set(posts)
        assert all(math.dist(at, own) == min(math.dist(at, p) for p in posts) for at in part)


def test_territories_share_out_a_deep_scope():
    text = "inset x z 2 territories(6, bend = 2) region part nothing"
    parts = regions(text, (34, 3, 24), use="minecraft")["part"]
    assert len(parts) == 6 and sum(map(len, parts)) == 600 and min(map(len, parts)) > 40


@pytest.mark.parametrize("wide", [1, 2, 3, 4])
def test_borders_and_crossings_lie_where_regions_meet(wide):
    found = regions(
        f"""split x {{ 10: region west nothing, 20: region east nothing }}
            borders(west, east, wide = {wide}) region hedge nothing
            borders(west) region hedge nothing
            borders across (west, east, least = 21) region gate nothing
            borders across (east, west, wide = {wide}, long = 6) where(along < 0.5) region gate nothing"""
    )
    columns = range(10 - wide // 2, 10 + (wide + 1) // 2)
    assert found["hedge"] == [{(x, y) for x in columns for y in range(20)}]
    (gate,) = found["gate"]
    assert {x for x, _ in gate} == {10, 11, 12} and len(gate) == 3 * wide
    assert all(abs(y - 9.5) < 3 for _, y in gate)


def test_a_trail_goes_round_walls_and_dear_ground():
    start = """box middle bottom (1, 4) wall  box left bottom (1, 1) spawn
               box right bottom (1, 1) goal  route(between = entities"""
    (trail,) = regions(f"{start}) region road nothing", (9, 7))["road"]
    assert {(0, 0), (3, 4), (4, 4), (5, 4), (8, 0)} <= trail and len(trail) == 11
    (trail,) = regions(f"{start}, cost = 1 + 50 * (y == 4)) region road nothing", (9, 7))["road"]
    assert sum(y == 4 for _, y in trail) == 2
    assert regions(f"{start}, on = y < 3 and not wall) region road nothing", (9, 7)) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("territories(0) wall", "from 1 to 1,000"),
        ("borders(wall) wall", "the name of a region"),
        ("mirror x ring(3) wall", "inside a `mirror`"),
        ("route(between = speckle(30%)) wall", "the limit is 32"),
    ],
)
def test_bad_arguments(text, message):
    with pytest.raises(InputError, match=message):
        regions(text)


def skirmish(**params):
    return compiler.build("skirmish", "1", {name: str(value) for name, value in params.items()})


@pytest.fixture(scope="module")
def duel():
    return as_saved(skirmish(width=96))


def test_skirmish_is_fair_and_not_symmetric(duel):
    for data, players in ((duel, 2), (as_saved(skirmish(players=4)), 4)):
        field = Battlefield(data)
        assert len(field.bases) == players and field.faults() == set()
        assert field.resources().keys() == {"minerals", "expansion", "outpost", "gold"}
        ground, cliffs = field.symmetry()
        assert ground < 0.75 and cliffs < 0.3


def test_the_judge_can_fail(duel):
    data = copy.deepcopy(duel)
    x, y, _ = next(e["at"] for e in data["entities"] if e["kind"] == "base")
    next(e for e in data["entities"] if e["kind"] == "gold")["at"] = [x + 1, y, 0]
    data["heights"] = np.zeros_like(data["heights"]).tolist()
    data["heights"][-1 - y][x + 2] = 2000
    expected = {"unfair gold", "uncontested gold", "flat ramp", "flat cliff", "steep step"}
    assert Battlefield(data).faults() >= {*expected, "cramped base"}
    next(t for t in data["tiles"] if t["name"] == "ramp")["traits"] = ["solid"]
    assert Battlefield(data).faults() == {"cut off"}
    for rows in (data["grid"][0], data["heights"]):
        rows[48:] = [row[::-1] for row in rows[47::-1]]
    data["entities"] = []
    assert Battlefield(data).symmetry() == (1, 1)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"players": 5, "height": 200}, "square"),
        ({"players": 3, "width": 96}, "128 by 128"),
        ({"players": 5, "sides": 2}, "equally"),
    ],
)
def test_skirmish_refuses_what_cannot_be_fair(params, message):
    with pytest.raises(InputError, match=message):
        skirmish(**params)


def test_a_large_draft_is_searched_again_before_it_is_dropped(monkeypatch):
    def drafts():
        return compiler.build("skirmish", "1", {"players": "8", "width": "160"}).report.attempts

    assert drafts() == 1
    monkeypatch.setattr(spawn_search, "MOST_SEARCHES", 1)
    assert drafts() > 1
