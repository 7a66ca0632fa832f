"""The plans of `arena`, before independent judges. benchmarks/ measures many more seeds."""

import json
import random
from functools import cache
from statistics import median

import pytest
from conftest import write
from judges import composition, side_view
from support import corners

from levelc.base.errors import InputError
from levelc.compile import compiler, pipeline
from levelc.export.formats.json_file import to_json
from levelc.export.formats.text_file import lines_of

PLANS = corners.extremes("arena")[0]["plan"][1:]


@cache
def built(seed, **given):
    level = compiler.build("arena", str(seed), {k: str(v) for k, v in given.items()}, routes=True)
    return level, side_view.Map(json.loads(json.dumps(to_json(level))))


def plan_of(level):
    return next(region.attributes["plan"] for region in level.regions if region.name == "arena")


def is_best(entity):
    return "best" in dict(entity.properties)


@pytest.mark.parametrize("plan", PLANS)
def test_a_plan_is_closed_mirrored_plain_and_playable(plan):
    level, judged = built(1, plan=plan.lower())
    rows = lines_of(level)
    assert plan_of(level) == plan
    assert rows[0] == rows[-1] == "X" * 32
    assert all(row == row[::-1] and row[0] == "X" for row in rows)
    assert set("".join(rows)) <= set("X#=^H.SP")
    assert [entity.kind for entity in level.entities].count("powerup") == 4
    assert all(side_view.replays(judged, route) for route in judged.data["routes"])


def test_the_best_power_ups_are_central_and_usually_the_most_exposed():
    exposed = 0
    for plan in PLANS:
        level, judged = built(1, plan=plan.lower())
        items = [entity for entity in level.entities if entity.kind == "powerup"]
        assert [abs(item.at[0] - 15.5) < 3 for item in items if is_best(item)] == [True, True]
        exposed += is_best(max(items, key=lambda item: composition.exposure(judged, item.at[:2])))
    assert exposed >= len(PLANS) * 2 / 3


def test_large_arenas_have_few_pieces_long_ledges_and_open_air():
    levels = [built(seed, width=48, height=27) for seed in range(1, 8)]
    pieces, long, void = zip(*(composition.figures(judged) for _, judged in levels), strict=True)
    assert median(pieces) <= 14 and median(long) >= 0.25 and median(void) >= 0.11
    assert len({plan_of(level) for level, _ in levels}) >= 4


def test_three_players_get_a_plan_for_three():
    assert plan_of(built(2, players=3)[0]) in ("Triangle", "Clover", "Peaks")


def test_elements_adds_springs_water_ice_and_lifts():
    drawn = set()
    for seed, plan in enumerate(("bridge", "ship", "bowl", "ziggurat"), 1):
        level, judged = built(seed, plan=plan, elements=True)
        drawn |= set("".join(lines_of(level)))
        assert all(side_view.replays(judged, route) for route in judged.data["routes"])
    assert drawn >= set("T~IL")


def test_a_plan_is_refused_where_it_has_no_room():
    with pytest.raises(InputError, match="a plan needs at least"):
        compiler.build("arena", "1", {"plan": "keep", "width": "16"})


def test_the_characters_of_elements_are_free_without_them():
    mine = write("mine.lg", 'use arena\ntile lava { deadly, char = "~" }\nPit -> lava')
    assert "~" in "".join(lines_of(compiler.build(mine, "1", {"plan": "ship"})))
    with pytest.raises(InputError, match="already stands for `water`"):
        compiler.build(mine, "1", {"elements": "true"})


@pytest.mark.parametrize("plan", PLANS)
def test_a_plan_can_be_drawn_at_any_size(plan, monkeypatch):
    class DrawnError(Exception):
        pass

    def stop(*_):
        raise DrawnError

    monkeypatch.setattr(pipeline, "settle_tiles", stop)
    dice = random.Random(plan)
    for seed in range(5):
        size = {"width": dice.choice((20, 21, 23, 27, 34, 60)), "height": dice.randint(15, 40)}
        given = {**size, "plan": plan, "symmetry": dice.choice(("none", "none", "mirror", "ring"))}
        with pytest.raises(DrawnError):
            compiler.build("arena", str(seed), {name: str(n) for name, n in given.items()})
