import itertools
import random
from fractions import Fraction

import numpy as np
import pytest
from conftest import as_saved, check, faults
from judges import side_view
from support.random_maps import MOVEMENTS, random_map, random_setting

from levelc import replay
from levelc.algorithms.grid import position
from levelc.movement import travel
from levelc.movement.physics import GRIP, JUMP, TILE
from levelc.query.world import World


def reaches_the_powerup(drawn, lines=""):
    level = check(drawn, lines, routes=True)
    saved = as_saved(level)
    assert all(side_view.replays(side_view.Map(saved), route) for route in saved["routes"])
    return level.report.players[0].nearest_powerup is not None


def wall(height):
    return "\n".join(["......"] * 4 + [".....P"] + ["...###"] * (height - 1) + ["S..###", "######"])


def gap(width):
    return "\n".join(
        ["." * (width + 6)] * 6 + ["S.." + "." * width + "..P", "###" + "^" * width + "###"]
    )


@pytest.mark.parametrize(("height", "climbs"), [(1, True), (2, True), (3, True), (4, False)])
def test_walls(height, climbs):
    assert reaches_the_powerup(wall(height)) == climbs


@pytest.mark.parametrize("width", range(1, 9))
def test_gaps(width):
    assert reaches_the_powerup(gap(width)) == (width <= 5)


def test_jump_sets_the_height():
    assert reaches_the_powerup(wall(4), "param jump = 4.3")
    assert not reaches_the_powerup(wall(3), "param jump = 2.9")
    assert not reaches_the_powerup(wall(1), "param jump = 0")


@pytest.mark.parametrize(
    ("drawn", "short", "tall"),
    [
        pytest.param("..#..\nS...P\n#####", True, True, id="over a block"),
        pytest.param("#####\n..#..\nS...P\n#####", True, False, id="one-tile opening"),
        pytest.param("#####\nS....\n....P\n##.##\n##^##", True, False, id="low ceiling"),
        pytest.param("...#\n...#\n...#\n...P\n...#\nS..#\n####", True, False, id="hole in a wall"),
        pytest.param("...\n.S.\n#.#\n#.#\n#P#\n###", True, True, id="shaft"),
        pytest.param(".P.\n===\n...\n.S.\n###", True, True, id="up through a platform"),
        pytest.param("...\n.S.\n===\n...\n.P.\n###", False, False, id="not down through one"),
        pytest.param("..P\n.H#\n.H#\n.H#\n.H#\n.H#\nSH#\n###", True, True, id="ladder"),
        pytest.param("...\nS..\n#H#\n#H#\n#HP\n###", True, False, id="down a ladder"),
        pytest.param(
            "S...#\n...#.\n..#..\n.#...\n#..P.\n#####",
            False,
            False,
            id="seam",
        ),
        pytest.param("..P..\n.....\n.....\nS....\n#####", True, True, id="mid-air item"),
        pytest.param("..P..\n" + ".....\n" * 5 + "S....\n#####", False, False, id="too high"),
        pytest.param("S..\n#..\n" + "...\n" * 60 + "..P\n###", True, True, id="long fall"),
    ],
)
def test_obstacles(drawn, short, tall):
    assert reaches_the_powerup(drawn) == short
    assert reaches_the_powerup(drawn, "movement runner(height = 1.8)") == tall


def test_wraps():
    sides = "..#..\n" * 6 + ".S#P.\n#####"
    assert not reaches_the_powerup(sides) and reaches_the_powerup(sides, "wrap x")
    ends = "....\n.P..\n####\n....\nS...\n#..#"
    assert not reaches_the_powerup(ends) and reaches_the_powerup(ends, "wrap y")


def edges(level):
    graph = World.of(level).ways.graph
    for source, target, move in zip(graph.source, graph.target, graph.move, strict=True):
        ends = (position(int(graph.cells[place]), level.size) for place in (source, target))
        yield *ends, graph.moves[int(move)]


@pytest.mark.parametrize("seed", range(40))
def test_every_move_replays_in_another_simulator(seed):
    level = check(random_map(seed), random_setting(seed), routes=True)
    saved = as_saved(level)
    scenery, found = side_view.Map(saved), list(edges(level))
    for start, end, move in random.Random(seed).sample(found, min(250, len(found))):
        inputs = [(1, stick, keys) for stick, keys in move.inputs()]
        assert side_view.replays(
            scenery, {"start": start, "end": end, "frames": move.frames, "inputs": inputs}
        )
    for route, stored in zip(level.routes, saved["routes"], strict=True):
        assert side_view.replays(scenery, stored)
        runner = side_view.Runner(scenery, *route.start[:2])
        path = [(runner.x, runner.y)]
        for frames, stick, keys in route.inputs:
            for _ in range(frames):
                runner.frame(stick, keys)
                path.append((runner.x, runner.y))
        assert list(replay(level, route)) == path


@pytest.mark.parametrize("seed", range(8))
def test_a_jump_survives_being_off_by_the_margin(seed):
    level = check(random_map(seed), "")
    scenery, tried = side_view.Map(as_saved(level)), 0
    margin = scenery.constants["margin"] - 1
    for start, end, move in itertools.islice(edges(level), 0, None, 5):
        leans = move.script.keys[-1][0] == GRIP and move.script.keys[-1][1] == 0
        if move.script.keys[0][0] == JUMP and not leans:
            for error in (-margin, margin):
                runner = side_view.Runner(scenery, *start[:2])
                runner.x += error
                assert all(runner.frame(*frame) for frame in move.inputs())
                assert (runner.x // TILE, runner.y) == (end[0], end[1] * TILE)
                tried += 1
    assert tried


@pytest.mark.parametrize("movement", MOVEMENTS)
def test_leftward_is_the_same_as_rightward(movement):
    drawn = random_map(3)
    mirrored = "\n".join(row[::-1] for row in drawn.split("\n"))
    level, twin = (check(text, f"movement runner({movement})") for text in (drawn, mirrored))
    far = level.size[0] - 1
    assert {(a[:2], b[:2], move.frames) for a, b, move in edges(level)} == {
        ((far - a[0], a[1]), (far - b[0], b[1]), move.frames) for a, b, move in edges(twin)
    }


def test_both_ways_of_finding_times_agree(monkeypatch):
    level = check(random_map(5), "")
    cells = list(range(level.grid.size))
    all_pairs = World.of(level).times(cells, cells)
    monkeypatch.setattr(travel, "_ALL_PAIRS_UP_TO", 0)
    assert (World.of(level).times(cells, cells) == all_pairs).all()
    assert (all_pairs < travel.NEVER).any()


def crosses(start, end, cell):
    """Whether the segment passes through the inside of the cell, by clipping it exactly."""
    low, high = Fraction(0), Fraction(1)
    for a, b, c in zip(start, end, cell, strict=True):
        if a == b and a != c:
            return False
        if a != b:
            bounds = sorted(Fraction(2 * (c - a) + side, 2 * (b - a)) for side in (-1, 1))
            low, high = max(low, bounds[0]), min(high, bounds[1])
    return low < high


@pytest.mark.parametrize("seed", range(4))
def test_sight_equals_exact_geometry(seed):
    level = check(random_map(seed), "")
    solid = [at for at in np.ndindex(level.size) if "solid" in level.tile(*at).traits]
    cells = random.Random(seed).sample(range(level.grid.size), 20)
    seen = World.of(level).sight(cells, cells)
    for (i, a), (j, b) in itertools.product(
        enumerate(position(c, level.size) for c in cells), repeat=2
    ):
        assert seen[i, j] == (not any(crosses(a, b, c) for c in solid if c not in (a, b)))


@pytest.mark.parametrize("seed", range(12))
def test_separate_routes_equal_the_smallest_cut(seed):
    """Menger's theorem, by trying every set of ledges to take away."""
    world = World.of(check(random_map(seed, ""), ""))
    graph = world.ways.graph
    ledges = sorted(set(graph.ledge.tolist()))
    links = set(
        zip(graph.ledge[graph.source].tolist(), graph.ledge[graph.target].tolist(), strict=True)
    )

    def connected(start, end, removed):
        reached = [start]
        for ledge in reached:
            reached += {b for a, b in links - {(start, end)} if a == ledge} - {*reached, *removed}
        return end in reached

    for start, end in itertools.islice(itertools.permutations(ledges, 2), 4):
        others = [ledge for ledge in ledges if ledge not in (start, end)]
        cuts = (
            n
            for n in range(4)
            if any(not connected(start, end, c) for c in itertools.combinations(others, n))
        )
        expected = next(cuts, 4) + ((start, end) in links)
        assert min(4, world.ways.travel.separate_routes(start, end)) == min(4, expected)


def test_a_spawn_in_mid_air_drops_first():
    low, high = (
        check(drawn, routes=True) for drawn in ("....\n....\nS..P\n####", "S...\n....\n...P\n####")
    )
    assert high.report.players[0].nearest_powerup > low.report.players[0].nearest_powerup
    assert side_view.replays(side_view.Map(as_saved(high)), as_saved(high)["routes"][0])
    assert not faults(high)
