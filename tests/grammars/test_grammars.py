"""A few seeds of each bundled grammar, before independent judges. benchmarks/ runs thousands."""

import json
import random
from functools import cache
from itertools import combinations, product

import pytest
from conftest import write
from judges import exhaustive, races, side_view
from support import corners

from levelc.base import files
from levelc.base.errors import InputError
from levelc.compile import compiler
from levelc.export.formats.json_file import to_json
from levelc.export.formats.text_file import lines_of


@cache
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
        ("arena", "width=16 height=12 players=6"),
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
        if exhaustive.available:
            assert_ties_in_play(level, data)
    assert len(shapes) == 4


def assert_ties_in_play(level, data):
    players = level.report.players
    touched = races.first_touches(data, max(player.nearest["powerup"] for player in players))
    sides = {}
    for player in players:
        times = touched[player.spawn[:2]]
        nearest = min(times.get(at[:2], 999) for kind, at, _ in level.entities if kind == "powerup")
        assert abs(player.nearest["powerup"] - nearest) <= 2
        sides.setdefault(player.team, []).append(nearest)
    for rank in zip(*map(sorted, sides.values()), strict=True):
        assert max(rank) - min(rank) <= max(3, min(rank) * 0.05)


@pytest.mark.parametrize(
    ("grammar", "given"),
    [
        ("king", "jump=2"),
        ("cavern", "jump=0"),
        ("cavern", "width=24 height=16 players=4 jump=10"),
        ("arena", "width=16 height=12 players=8 symmetry=none jump=0"),
    ],
)
def test_corners_build_and_their_routes_replay(grammar, given):
    level, data = saved(grammar, 1, given)
    scenery = side_view.Map(data)
    assert len(data["routes"]) == len(level.spawns) * (len(level.entities) - 1)
    assert all(side_view.replays(scenery, route) for route in data["routes"])


def test_a_tall_cavern_is_refused_for_four_who_cannot_jump():
    with pytest.raises(InputError, match="four players who can only climb"):
        compiler.build("cavern", "1", {"players": "4", "height": "48", "jump": "0"})


def test_the_smallest_village_has_streets_and_houses():
    level = compiler.build("village_grid", "1", {"side": "41"})
    assert {"street", "building"} <= {region.name for region in level.regions}


def test_a_rescue_may_have_no_victims():
    level = compiler.build("rescue", "1", {"victims": "0"})
    assert level.report.ok and "victim" not in {entity.kind for entity in level.entities}


def test_the_sweep_has_every_extreme_alone_and_every_pair():
    options, defaults = corners.extremes("arena")
    assert options["jump"] == ["0", "10"] and options["symmetry"] == ["mirror", "none", "ring"]
    swept = [defaults | corner for corner in corners.corners(options, defaults, random.Random(1))]
    extremes = {name: [{name: value} for value in own] for name, own in options.items()}
    assert all(defaults | alone in swept for own in extremes.values() for alone in own)
    for first, second in combinations(extremes.values(), 2):
        for a, b in product(first, second):
            assert any((a | b).items() <= corner.items() for corner in swept)


def test_the_sweep_tells_a_refusal_from_a_failure():
    lines = ["use platformer", "param n = 0 in 0..2", "level Main size (4, 4)"]
    lines += ['Main -> if n == 1 { refuse("no") }', "require count(spike) == n"]
    grammar = write("three.lg", "\n".join(lines))
    kinds = [corners.attempt(grammar, "1", {"n": n}).kind for n in "012"]
    assert kinds == [corners.BUILT, corners.REFUSED, corners.FAILED]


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


# A town is slow to build, so test_docs checks the copy of `settlement` as it runs its page.
@pytest.mark.parametrize("name", [name for name in files.bundled_names() if name != "settlement"])
def test_a_copy_builds_without_warnings(name):
    with open("copy.lg", "wb") as file:
        file.write((files.GRAMMARS / f"{name}.lg").read_bytes())
    assert compiler.build("copy.lg", "1", {}).warnings == ()
