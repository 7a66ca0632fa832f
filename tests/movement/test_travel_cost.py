"""Slow tiles and diagonal steps, against a search that reads only the saved level."""

import random

import pytest
from conftest import as_saved, build, check, write
from judges.strategy import Battlefield

import levelc
from levelc.base.errors import InputError
from levelc.compile import compiler, level_reader
from levelc.movement.physics import TILE
from levelc.query.world import World

MARSH = """
    use top_down
    tile mud   {{ pace = 50%, char = "m" }}
    tile briar {{ pace = 13%, char = "b" }}
    movement walker(speed = {speed}, diagonal = {diagonal})
"""


def marsh(speed=5, diagonal="true"):
    return MARSH.format(speed=speed, diagonal=diagonal)


def frames(drawn, lines):
    return check(drawn, lines).report.players[0].nearest_powerup


@pytest.mark.parametrize("seed", range(6))
def test_times_routes_and_replays_agree_with_a_plain_search(seed):
    dice = random.Random(seed)
    size = (9, 7) if seed < 4 else (60, 50)  # The larger is searched from all spawns at once.
    text = marsh(dice.choice([1, 4.3, 30]), ("true", "false")[seed % 2])
    text += """
    Main -> fill(6 * floor + 2 * mud + briar + 2 * wall)  where(strays(not solid)) wall
    place 3 spawn
    place 3 powerup
    prefer fair(simulated = false)
    """
    level = build(text, size, seed, routes=True)
    field, world = Battlefield(as_saved(level)), World.of(level)
    cells = [x * size[1] + y for x, y in field.paces]
    for (x, y), times in field.times.items():
        assert world.times([x * size[1] + y], cells)[0].tolist() == [times[c] for c in field.paces]
    assert len(level.routes) == 15
    for route in level.routes:
        assert route.frames == field.times[route.start[:2]][route.end[:2]]
        *_, before, end = levelc.replay(level, route)
        assert before != end == (route.end[0] * TILE + TILE // 2, route.end[1] * TILE)


def test_a_diagonal_cuts_no_corner_and_crosses_no_slope():
    assert frames("S.\n.P\n", marsh()) == 17
    assert frames("S.\n.P\n", marsh(diagonal="false")) == 24
    assert frames("S#\n.P\n", marsh()) == frames("S>\n.P\n", marsh()) == 24
    assert frames("S#\n#P\n", marsh()) is None


def test_pace_counts_in_a_level_with_state():
    lines = (
        marsh()
        + """
    state keys = 0 in 0..1
    entity key { char = "k", gives = keys }
    tile door { solid, costs = keys, char = "D" }
    """
    )
    level = check("SkmDP\n", lines, routes=True)
    route = next(route for route in level.routes if route.end[0] == 4)
    assert route.frames == 12 + 24 + 24 + 12
    assert list(levelc.replay(level, route))[-1] == (4 * TILE + TILE // 2, 0)


@pytest.mark.parametrize("name", ["map.json", "map.tmx", "map.ldtk"])
def test_pace_and_diagonals_are_saved(name):
    level = check("Smb..\n###.P\n", marsh())
    levelc.save(level, name)
    again = compiler.check(level_reader.read(name, None, {}))
    assert again.report.players[0].nearest_powerup == level.report.players[0].nearest_powerup > 200


def test_a_later_stage_that_slows_the_way_is_judged_again():
    text = """
    Main -> box left (1, 1) spawn  box right (1, 1) powerup  later decor mud
    prefer time(spawn, powerup) <= 48
    stage decor
    """
    assert not build(marsh() + text, (5, 1)).report.requirements["time"].ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("use top_down\ntile bog { pace = 0% }", "5% to 100%"),
        ("use top_down\ntile air { pace = 50% }", "full pace"),
        ("use platformer\ntile bog { pace = 50% }", "only a walker"),
    ],
)
def test_bad_paces(text, message):
    with pytest.raises(InputError, match=message):
        compiler.build(write("bad.lg", f"{text}\nlevel Main size (3, 3)\nMain -> nothing"), "1", {})
