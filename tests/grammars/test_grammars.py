"""A few seeds of each bundled grammar, before independent judges. benchmarks/ runs thousands."""

import json

import pytest
from judges import side_view

from levelc.base import files
from levelc.compile import compiler
from levelc.export.formats.json_file import to_json
from levelc.export.formats.text_file import lines_of


def saved(grammar, seed, given):
    level = compiler.build(
        grammar, str(seed), dict(g.split("=") for g in given.split()), routes=True
    )
    return level, json.loads(json.dumps(to_json(level)))


@pytest.mark.parametrize(
    ("grammar", "given"),
    [
        *((name, "") for name in ("arena", "cavern", "king", "starter", "tower")),
        ("arena", "players=4 height=24"),
        ("arena", "players=3 width=48 height=27"),
        ("arena", "players=8 width=48 height=27"),
        ("arena", "players=5 symmetry=none width=41 height=22"),
        ("arena", "width=16 height=12"),
        ("arena", "jump=2.3"),
    ],
)
def test_seeds_differ_replay_and_are_fair(grammar, given):
    shapes = set()
    for seed in range(1, 5):
        level, data = saved(grammar, seed, given)
        scenery = side_view.Map(data)
        shapes.add(frozenset(side_view.solid_cells(scenery)))
        assert len(data["routes"]) == len(level.spawns) * (len(level.entities) - 1)
        assert all(side_view.replays(scenery, route) for route in data["routes"])
        kind_at = {entity.at: entity.kind for entity in level.entities}
        sides = {}
        for player in level.report.players:
            times = [
                r.frames
                for r in level.routes
                if r.start == player.spawn and kind_at[r.end] == "powerup"
            ]
            sides.setdefault(player.team, []).append(min(times))
        for rank in zip(*map(sorted, sides.values()), strict=True):
            assert max(rank) - min(rank) <= max(3, min(rank) * 0.05)
    assert len(shapes) == 4


@pytest.mark.parametrize("seed", range(1, 9))
def test_arena_is_in_the_human_range(seed):
    level, data = saved("arena", seed, "")
    scenery, rows = side_view.Map(data), lines_of(level)
    assert 0.2 <= len(side_view.solid_cells(scenery)) / (32 * 18) <= 0.38
    assert side_view.ledges(scenery) >= 12 and side_view.free_masses(scenery) >= 3
    assert side_view.largest_void(scenery) <= 0.2 * 32 * 18
    assert all(row == row[::-1] and row[0] == "X" for row in rows)
    assert rows[0] == rows[-1] == "X" * 32 and "^" in "".join(rows)


def test_symmetry():
    lopsided = lines_of(saved("arena", 1, "symmetry=none")[0])
    assert any(row != row[::-1] for row in lopsided)
    tiles_only = [
        row.replace("S", ".").replace("P", ".")
        for row in lines_of(saved("arena", 1, "players=3")[0])
    ]
    assert all(row == row[::-1] for row in tiles_only)


def test_king_has_teams_in_bases_and_a_contested_crown():
    level, data = saved("king", 1, "")
    assert [player.team for player in level.report.players] == [1, 1, 2, 2]
    bases = [region["cells"] for region in data["regions"] if region["name"] == "base"]
    for player in level.report.players:
        x, y, _ = player.spawn
        assert any(left <= x < left + n and y == row for left, row, _, n in bases[player.team - 1])
    times = [player.nearest["crown"] for player in level.report.players]
    assert times == times[::-1]


@pytest.mark.parametrize("name", files.bundled_names())
def test_a_copy_builds_without_warnings(name):
    with open("copy.lg", "wb") as file:
        file.write((files.GRAMMARS / f"{name}.lg").read_bytes())
    assert compiler.build("copy.lg", "1", {}).warnings == ()
