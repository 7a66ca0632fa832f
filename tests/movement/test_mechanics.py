"""Movement beyond one plain jump. Every route and move is replayed in another simulator."""

import random

import pytest
from conftest import as_saved, check
from judges import side_view
from movement.test_movement import edges, gap, reaches_the_powerup, wall
from support.random_maps import random_map

from levelc import replay
from levelc.movement.physics import TILE
from levelc.query.world import World

ELEMENTS = "use elements\n"
MOVEMENTS = [
    "drop = true, hop = 1, coyote = 0.1s",
    "air_jumps = 1, height = 1.6, ice = 8, swim = 7",
    "wall_jump = true, jump = 2.3, spring = 4, acceleration = 15, speed = 10",
    "dash = 3, acceleration = 20, speed = 12",
    "dash = 0.1, dash_time = 0.05",
    "wall_jump = true, acceleration = 30, width = 0.9, margin = 0.1, drop = true",
    "dash = 3, coyote = 0.15, air_jumps = 2, jump = 2.2, speed = 6",
    "jump = 4.2, speed = 14, acceleration = 30, hop = 1.3, width = 1, dash = 1, dash_time = 0.3",
]


def runner(figures):
    return f"{ELEMENTS}movement runner({figures})"


def tall_wall(height):
    return "......\n" * 4 + wall(height)


def long_gap(width, floor):
    rows = ["." * (width + 2 * floor)] * 8 + ["S" + "." * (width + 2 * floor - 2) + "P"]
    return "\n".join([*rows, "#" * floor + "^" * width + "#" * floor])


def widest(figures, drawn=gap):
    return next(n for n in range(2, 40) if not reaches_the_powerup(drawn(n), runner(figures))) - 1


def test_each_mechanic_widens_the_gap():
    assert widest("") == 5
    assert widest("coyote = 0.15s", lambda n: gap(n).replace("^", ".")) == 6
    assert widest("dash = 4") >= 9
    assert widest("air_jumps = 1") >= 10


def test_a_run_up_needs_floor_and_widens_the_gap():
    slow = "speed = 14, acceleration = 25"
    short, long = (widest(slow, lambda n, floor=floor: long_gap(n, floor)) for floor in (1, 6))
    assert short == widest(slow + ", run_up = 0", lambda n: long_gap(n, 6)) <= long - 3


@pytest.mark.parametrize(("figures", "highest"), [("air_jumps = 1", 6), ("air_jumps = 2", 9)])
def test_air_jumps_climb_higher(figures, highest):
    assert reaches_the_powerup(tall_wall(highest), runner(figures))
    assert not reaches_the_powerup(tall_wall(highest + 1), runner(figures))


SHAFT = ".....\n" * 3 + "....P\n" + "#...#\n" * 12 + "#.S.#\n#####"


@pytest.mark.parametrize(
    ("drawn", "figures"),
    [
        pytest.param("^^^^^^\n......\n......\nS....P\n##^^##", "hop = 1", id="hop under spikes"),
        pytest.param(SHAFT, "wall_jump = true, acceleration = 25", id="shaft"),
        pytest.param(tall_wall(9), "wall_jump = true", id="one wall"),
        pytest.param("...\n.S.\n===\n...\n.P.\n###", "drop = true", id="drop through"),
    ],
)
def test_obstacles_that_need_a_mechanic(drawn, figures):
    assert reaches_the_powerup(drawn, runner(figures))
    assert not reaches_the_powerup(drawn, runner(""))


@pytest.mark.parametrize(
    ("drawn", "reaches"),
    [
        pytest.param("...\n..P\n" + "..#\n" * 5 + "S.#\n#T#", True, id="spring"),
        pytest.param("...\n..P\n" + "..#\n" * 6 + "S.#\n#T#", False, id="too high for it"),
        pytest.param("##^##\nS...P\n##T##", False, id="no walking over a spring"),
        pytest.param("#####\nS...P\n#III#", True, id="ice"),
        pytest.param("..#..\nS.#.P\n#~#~#\n#~#~#\n#~~~#\n#####", True, id="dive"),
        pytest.param("..P\n" + ".~#\n" * 7 + "S~#\n###", True, id="swim up"),
        pytest.param("...\n..P\n" + "#.#\n" * 3 + "#~#\n#S#\n###", False, id="a well"),
    ],
)
def test_elements(drawn, reaches):
    assert reaches_the_powerup(drawn, runner("")) == reaches


def test_a_dash_needs_room_to_stop():
    drawn = ("." * 14 + "\n") * 6 + "S........P....\n#^^^^^^^^#^^^^"
    reaches_the_powerup(drawn, runner("dash = 3, acceleration = 20, speed = 12"))  # It replays.
    assert reaches_the_powerup(drawn, runner("dash = 3, speed = 12"))


def test_moves_touch_alike_both_ways_round_a_narrow_wrap():
    graph = World.of(
        check(".......\n" * 8 + "S......\n#######", runner("air_jumps = 1") + "\nwrap x")
    ).ways.graph
    dx = graph.moves.dx[graph.move[graph.touching(3 * 10 + 4)[0]]]
    assert (dx > 0).sum() == (dx < 0).sum() > 0


def test_ice_and_water_are_slower():
    def frames(floor, above="."):
        drawn = f"{'#' * 9}\nS{above * 7}P\n#{floor * 7}#"
        return check(drawn, ELEMENTS).report.players[0].nearest_powerup

    assert frames("#") < frames("I") < frames("#", "~")


@pytest.mark.parametrize("figures", MOVEMENTS)
def test_every_move_replays_and_touches_what_it_says(figures, listed_moves_only):
    for seed in range(4):
        drawn = random_map(seed, tiles="######=^HIIT~~", most=(22, 18))
        level = check(drawn, f"{runner(figures)}\nwrap {['none', 'x', 'x, y'][seed % 3]}", True)
        saved = as_saved(level)
        scenery, found = side_view.Map(saved), list(edges(level))
        for start, end, move in random.Random(seed).sample(found, min(120, len(found))):
            inputs = [(1, stick, keys) for stick, keys in move.inputs()]
            route = {"start": start, "end": end, "frames": move.frames, "inputs": inputs}
            assert side_view.replays(scenery, route), (seed, start, end, move.script.keys)
        world = World.of(level)
        for cell in random.Random(seed).sample(range(level.grid.size), 8):
            if route := world.ways.travel.route(world.entities[0][1], cell):
                assert side_view.replays(scenery, route._asdict())
                body = side_view.Runner(scenery, *route.start[:2])
                path = [(body.x, body.y)]
                for frames, stick, keys in route.inputs:
                    path += [(body.x, body.y) for _ in range(frames) if body.frame(stick, keys)]
                assert list(replay(level, route)) == path


TOP_DOWN = "use top_down\n"


@pytest.mark.parametrize(
    ("drawn", "steps"),
    [
        ("S#P\n.#.\n...", 6),
        ("S#P\n.#.\n.^.", None),
        ("S>P", 2),
        ("S<P", None),
        ("S>.\n#P#", None),
        ("#.P\nS.#", 3),
        ("S#\n#P", None),
    ],
)
def test_walking(drawn, steps):
    level = check(drawn, TOP_DOWN, routes=True)
    assert level.report.players[0].nearest_powerup == (steps and steps * 12)
    saved = as_saved(level)
    for route, stored in zip(level.routes, saved["routes"], strict=True):
        assert side_view.replays(side_view.Map(saved), stored)
        *_, (x, y) = replay(level, route)
        assert (x // TILE, y // TILE) == route.end[:2]
