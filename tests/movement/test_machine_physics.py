"""The physics of machines and its search, against the second simulator."""

import copy
import json
import textwrap
from itertools import pairwise

import pytest
from judges import random_play, side_view
from support.machine_trials import Trial
from support.random_machines import MECHANICS, drawing, drawn_machine, random_machine

import levelc
from levelc.algorithms.grid import cell_at
from levelc.export.formats import Output
from levelc.model.level import Route
from levelc.model.report import IMPOSSIBLE, TIGHT
from levelc.query.world import World

TILE, RUN = 36_000, 4800


@pytest.mark.parametrize("seed", range(2 * len(MECHANICS)))
def test_both_simulators_and_the_search_agree_on_random_play(seed):
    trial = Trial(seed, frames=600)
    faults = [*trial.trails(plays=3), *trial.steps(plays=1)]
    faults += trial.bounds(soonest_up_to=15) if seed < len(MECHANICS) and seed % 3 == 0 else ()
    assert not faults, drawing(trial.level)
    assert trial.counts["frames compared"] > 3


def mirrored(saved):
    """A level's JSON, with left and right exchanged."""
    width, flipped = saved["size"][0], copy.deepcopy(saved)
    flipped["grid"] = [[row[::-1] for row in layer] for layer in saved["grid"]]
    for mechanics in (tile.get("mechanics", {}) for tile in flipped["tiles"]):
        mechanics.get("slope", []).reverse()
        if "push" in mechanics:
            mechanics["push"] *= -1
        if box := mechanics.get("hitbox"):
            box[0], box[2] = TILE - box[2], TILE - box[0]
    flipped.get("devices", []).reverse()
    for thing in flipped["entities"] + flipped.get("devices", []):
        for at in filter(None, (thing["at"], thing.get("to"))):
            at[0] = width - 1 - at[0]
        for keyframe in thing.get("keyframes", ()):
            keyframe[1] = width * TILE - keyframe[1]
    return flipped


def assert_mirror_plays_alike(level, plays):
    saved, ((x, y, _),) = json.loads(Output("json").encode(level)), level.spawns
    width, there, here = level.size[0], side_view.Map(mirrored(saved)), side_view.Map(saved)
    for inputs in plays:
        back = [(frames, -stick, keys) for frames, stick, keys in inputs]
        ours = [(b.x, b.y, b.level.state) for b in random_play.bodies(here, (x, y), inputs)]
        theirs = random_play.bodies(there, (width - 1 - x, y), back)
        assert ours == [(width * TILE - b.x, b.y, b.level.state) for b in theirs], inputs
        assert played(level, *inputs) == [body[:2] for body in ours]


@pytest.mark.parametrize("seed", range(0, 6 * len(MECHANICS), 3))
def test_a_level_and_its_mirror_image_play_alike(seed):
    trial = Trial(seed, frames=600)
    assert_mirror_plays_alike(trial.level, trial.found.plays[-4:])


LIFTS = """
    entity a { acts_as = "platform", path = (3, 0), char = "a" }
    entity b { acts_as = "platform", path = (-3, 0), char = "b" }"""
PLATES = """
    state open
    entity on { sets = open, char = "p" }
    entity off { clears = open, char = "o" }"""


@pytest.mark.parametrize(
    ("lines", "drawn", "keys"),
    [
        ("", "..H..H. ..H..H. S.H..H. #######", "U"),
        ("movement runner(swim = 3)", "....... S...... #~~.... #~~.... #######", "D"),
        ('tile wind { push = -2, char = "{" }', "....... S.{{.{. #######", ""),
        ('tile soil { solid, digs, char = "O" }', "....... S...... ##OOOO# #######", "K"),
        ('tile brick { solid, breaks, char = "B" }', "....... .BBBBB. S...... #######", "J"),
        (LIFTS, "....... S...... #a..b.# ....... #######", ""),
        (PLATES, "....... S.po... #######", ""),
    ],
    ids=["ladder", "water", "wind", "digging", "breaking", "lifts", "plates"],
)
def test_mirror_images_play_alike_on_the_line_between_two_cells(lines, drawn, keys):
    # This stick lands on each line, and the pauses vary what the body is doing there.
    level, stick = drawn_machine(textwrap.dedent(lines), drawn), 1200
    endings = [((1, stick, keys), (90, stick, "")), ((20, 0, keys), (60, 0, ""))]
    plays = [((frames, stick, ""), *ending) for frames in range(15, 136, 15) for ending in endings]
    assert_mirror_plays_alike(level, [*plays, ((200, stick, keys),)])


def saved_map(level):
    return side_view.Map(json.loads(Output("json").encode(level)))


def played(level, *inputs):
    """The positions, on which both simulators agree."""
    (start,) = level.spawns
    trail = list(levelc.replay(level, Route(start, start, 0, inputs)))
    bodies = random_play.bodies(saved_map(level), start[:2], inputs)
    assert trail == [(body.x, body.y) for body in bodies]
    return trail


@pytest.mark.parametrize("runner", ["", "width = 1, height = 1.8", "width = 0.1, speed = 19"])
def test_a_runner_crosses_hills_both_ways_without_slowing_or_leaving_the_ground(runner):
    level = drawn_machine(
        f"movement runner({runner})",
        """
        ........................
        ........................
        ..../#7....../7...1234..
        .S./###7/7.12##712####7.
        ########################""",
    )
    speed = level.setting.movement.constants["speed"]
    frames = 22 * TILE // speed
    inputs = (frames, speed, ""), (frames, -speed, "")
    steps = [abs(b[0] - a[0]) for a, b in pairwise(played(level, *inputs))]
    assert {*steps[10:frames], *steps[frames + 20 :]} == {speed}
    assert all(body.stood for body in random_play.bodies(saved_map(level), (1, 1), inputs))


def test_a_link_can_be_entered_from_a_slope():
    lines = """
        entity pipe { acts_as = "link", to = "spawn", char = "d" }"""
    level = drawn_machine(lines, ".... ..d. S.12 ####")
    *_, before, after = played(level, (16, RUN, ""), (1, 0, "E"))
    assert (before[0] // TILE, after) == (2, (TILE // 2, TILE))


def test_a_refill_met_in_a_dash_along_the_ground_is_kept_past_the_ledge():
    lines = 'movement runner(dash = 4)\nentity crystal { acts_as = "refill", char = "r" }'
    level = drawn_machine(lines, "Sr......... ###........ ...........")
    assert played(level, (24, RUN, "X"))[-1] == (8 * TILE + TILE // 2, 2 * TILE)


def test_a_lift_on_the_far_side_of_a_wrap_does_not_snatch_the_runner():
    lines = 'wrap y\nentity lift { acts_as = "platform", path = (0, 2), char = "l" }'
    level = drawn_machine(lines, "... ... ... ... .l. ... .S. ###")
    assert set(played(level, (90, 0, ""))) == {(3 * TILE // 2, TILE)}


def test_bars_that_a_plate_closes_on_the_runner_crush_it():
    lines = 'state shut\nentity plate { sets = shut, char = "p" }\ntile bars { solid = shut, char = "Z" }'
    assert len(played(drawn_machine(lines, ".... SZp. ####"), (30, RUN, ""))) < 15


LIFT = 'entity lift { acts_as = "platform", path = (0, 2), char = "l" }'
GRUB = 'entity grub { acts_as = "enemy", path = (-1, 0), height = 1.3, char = "e" }'
BELT = 'tile belt { solid, push = 3, char = ">" }'


@pytest.mark.parametrize(
    ("lines", "foot", "top"),
    [
        (LIFT, "S..l.", 4),
        (GRUB, "S..e.", 2),
        ("", "S../7", 2),
        ("", "S.12.", 2),
        (BELT, "S.>>.", 2),
    ],
)
def test_a_wall_one_tile_too_high_for_a_machine_is_still_impossible(lines, foot, top):
    verdicts = []
    for ledge in (top + 3, top + 4):
        rows = ["......."] * 2 + [".....##"] * (ledge - 2) + [f"{foot}##", "#######"]
        level = drawn_machine(lines, " ".join(rows))
        start, end = (cell_at(at, level.size) for at in (level.spawns[0], (6, ledge, 0)))
        verdicts.append(World.of(level).rulings.of([start], [end]).verdict)
    assert verdicts == [TIGHT, IMPOSSIBLE]


@pytest.mark.parametrize("seed", [0, 1, 6, 8, 9, 10, 13, 15, 17, 18, 20, 36, 1014, 1045, 1060])
def test_the_route_to_each_place_replays_in_the_time_given(seed):
    trial = Trial(seed, frames=0)
    assert not [*trial.routes(sources=3 if seed > 1000 else 1)], drawing(trial.level)
    assert trial.counts["routes"]


def test_the_routes_that_a_check_saves_replay():
    for seed in (13, 14):
        saved = saved_map(levelc.check(random_machine(seed), routes=True))
        assert saved.devices
        assert saved.data["routes"]
        assert all(side_view.replays(saved, route) for route in saved.data["routes"])
