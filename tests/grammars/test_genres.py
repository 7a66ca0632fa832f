"""The grammars beyond arenas, before independent judges. benchmarks/ runs 200 seeds of each."""

import pytest
from conftest import as_saved
from judges import side_view

from levelc.compile import compiler
from levelc.export.formats import Output
from levelc.query.demands import tightest_window


def saved(grammar, seed, **params):
    level = compiler.build(grammar, str(seed), {k: str(v) for k, v in params.items()}, routes=True)
    return level, as_saved(level)


def to(data, kind):
    cells = [entity["at"] for entity in data["entities"] if entity["kind"] == kind]
    return [route for route in data["routes"] if route["end"] in cells]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_scroller_is_finished_and_gets_harder(seed):
    level, data = saved("scroller", seed)
    assert all(
        side_view.replays(side_view.Map(data), r)
        for kind in ("goal", "powerup")
        for r in to(data, kind)
    )
    assert to(data, "goal") and to(data, "checkpoint") and to(data, "powerup")
    phrases = [r["attributes"]["difficulty"] for r in data["regions"] if r["name"] == "phrase"]
    assert phrases == sorted(set(phrases)) and len(phrases) >= 5
    risky = [region for region in data["regions"] if region["name"] == "risky"]
    gems = [route["end"] for route in to(data, "powerup")]
    assert len(risky) == len(gems)
    text = Output("mario").encode(level).decode().split()
    assert len(text) == 16 and "".join(text).count("M") == "".join(text).count("F") == 1


@pytest.mark.parametrize(("seed", "rooms"), [(1, 30), (2, 12), (3, 17)])
def test_a_dungeon_has_its_rooms_and_loops_and_cannot_be_lost(seed, rooms):
    _, data = saved("dungeon", seed, rooms=rooms)
    assert len(data["regions"]) == rooms <= len(data["connections"])
    assert len({sum(run[3] for run in region["cells"]) for region in data["regions"]}) >= 4
    assert side_view.replays(side_view.Map(data), *to(data, "goal"))
    if rooms < 20:
        _, reached, winning = side_view.every_situation(data)
        assert reached == winning


def test_mines_lead_from_the_top_floor_to_the_bottom_and_differ():
    shapes = set()
    for seed in range(1, 5):
        _, data = saved("mines", seed)
        scenery, (route,) = side_view.Map(data), to(data, "goal")
        heights = {entity["kind"]: entity["at"][1] for entity in data["entities"]}
        assert heights["spawn"] > 24 and heights["goal"] <= 8
        assert all(side_view.replays(scenery, r) for r in (route, *to(data, "powerup")))
        shapes.add(frozenset(side_view.solid_cells(scenery)))
    assert len(shapes) == 4


def test_a_vania_needs_each_ability():
    _, data = saved("vania", 1, rooms=14)
    assert len(data["regions"]) == 14 <= len(data["connections"])
    (route,) = to(data, "goal")
    assert side_view.replays(side_view.Map(data), route)
    kinds = {tuple(entity["at"]): entity["kind"] for entity in data["entities"]}
    assert [kinds[tuple(at)] for _, at in route["uses"]] == ["feather", "boots", "hammer"]
    for left_out in route["uses"]:
        fewer = [use for use in route["uses"] if use != left_out]
        assert not side_view.replays(side_view.Map(data), route | {"uses": fewer})


def test_each_team_of_flags_has_a_flag_that_links_to_its_own_pad():
    level = compiler.build("flags", "5", {})
    teams = {entity.at: entity.properties.get("team") for entity in level.entities}
    flags = [entity for entity in level.entities if entity.kind == "flag"]
    assert [(teams[flag.at], teams[flag.properties["scores_at"].at]) for flag in flags] == [
        (1, 1),
        (2, 2),
    ]
    assert all(300 <= player.nearest["enemy flag"] <= 660 for player in level.report.players)


def test_a_harder_scroller_takes_tighter_timing():
    easy, middling, hard = (
        tightest_window(compiler.build_in_full("scroller", "2", {"difficulty": setting}).world)
        for setting in ("0%", "35%", "100%")
    )
    assert easy >= 15 and easy > middling > hard
