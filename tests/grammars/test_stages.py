"""Every plan of `tower`, `king`, `brawl` and `flags`, before an independent simulator."""

import pytest
from conftest import as_saved
from judges import side_view
from support import corners

from levelc.compile import compiler


def plans(grammar):
    return [plan for plan in corners.extremes(grammar)[0]["plan"] if plan != "any"]


def played(grammar, plan, **params):
    """The level's map and its entities by kind, once every route has been replayed."""
    level = compiler.build(grammar, "1", {"plan": plan, **params}, routes=True)
    data = as_saved(level)
    scenery = side_view.Map(data)
    assert len(data["routes"]) == len(level.spawns) * (len(level.entities) - 1)
    assert all(side_view.replays(scenery, route) for route in data["routes"])
    cells = {}
    for entity in level.entities:
        kind = "best" if entity.properties.get("best") else entity.kind
        cells.setdefault(kind, []).append(entity.at[:2])
    return scenery, cells


@pytest.mark.parametrize("plan", plans("tower"))
def test_a_tower_has_few_parts_and_its_best_prizes_in_the_middle(plan):
    scenery, cells = played("tower", plan, players="2")
    assert side_view.free_masses(scenery) <= 4
    assert sorted(x for x, _ in cells["best"]) == [15, 16]


@pytest.mark.parametrize("plan", plans("king"))
def test_king_has_one_hill_with_open_air_on_each_side(plan):
    scenery, cells = played("king", plan)
    ((x, y),) = cells["crown"]
    assert x == 18 and y >= 13
    assert not any(scenery.wall(x, y) for x in range(1, 9) for y in range(9, 15))


@pytest.mark.parametrize("plan", plans("brawl"))
def test_a_brawl_has_nothing_near_its_sides_or_its_top(plan):
    scenery, cells = played("brawl", plan, players="4")
    assert all(4 <= x < 37 and y < 19 for x, y in side_view.solid_cells(scenery))
    assert [x for x, _ in cells["crown"]] == [20]


@pytest.mark.parametrize("plan", plans("flags"))
def test_the_flags_are_far_apart_with_the_prizes_between_them(plan):
    _, cells = played("flags", plan)
    (left, _), (right, _) = sorted(cells["flag"])
    assert right - left >= 40
    assert [x for x, _ in cells["crown"] + cells["shield"]] == [27, 27]
