"""The exhaustive judge and levelc's simulator, each checked against the other."""

import random
from copy import copy
from itertools import product

import pytest
from conftest import as_saved, check
from judges import exhaustive, side_view
from support.random_levels import random_level, random_sample

from levelc import replay

pytestmark = pytest.mark.skipif(not exhaustive.available, reason="needs a C compiler")

TILE = exhaustive.TILE
LOCKS = """
state keys = 0 in 0..1
state up
entity key   { char = "K", gives = keys }
entity lever { char = "L", toggles = up }
tile lock { char = "D", solid, costs = keys }
tile bars { char = "Z", solid = up }
"""


def played_with_uses(saved, route):
    body = side_view.Runner(side_view.Map(saved), *route.start[:2])
    frames = [(stick, keys) for count, stick, keys in route.inputs for _ in range(count)]
    for number, frame in enumerate([*frames, None]):
        assert all(body.level.use(at[:2]) for after, at in route.uses if after == number)
        yield body.x, body.y
        assert not frame or body.frame(*frame)


def replayed(level, route):
    """Where levelc's simulator is at the start and after each frame, brought back across wraps."""
    (width, height, _), (wrap_x, wrap_y, _) = level.size, level.setting.wrap
    # levelc.replay stops the body when it uses something, so the other simulator plays those.
    path = played_with_uses(as_saved(level), route) if route.uses else replay(level, route)
    return [
        (x % (width * TILE) if wrap_x else x, y % (height * TILE) if wrap_y else y) for x, y in path
    ]


def drawn(rows, lines=""):
    """The JSON of a text map, and its spawn."""
    level = check(rows.replace(" ", "\n"), lines)
    return as_saved(level), level.spawns[0]


@pytest.mark.parametrize("seed", range(30))
def test_routes_replay_frame_for_frame(seed):
    level = random_level(seed, coarse=seed % 2 == 0, state=seed % 3 == 0)
    saved, merge = as_saved(level), (12_000, 12_000, 20_000) if seed % 5 else None
    found = exhaustive.search(
        saved, level.spawns[0], most_states=50_000, sticks=(700,), merge=merge, routes=True
    )
    for cell, route in found.routes.items():
        path = replayed(level, route)
        assert path[1:] == exhaustive.play(saved, route)
        assert len(path) - 1 == found.touched[cell]
        body = side_view.Runner(side_view.Map(saved), 0, 0)
        body.x, body.y = path[-1]
        assert cell in {body.level.wrapped(*at) for at in body.cells()}
    for (x, y), route in found.routes_to_stand.items():
        path = replayed(level, route)
        assert (len(path) - 1, path[-1][0] // TILE, path[-1][1]) == (found.stood[x, y], x, y * TILE)


def test_random_inputs_play_alike():
    for seed in range(80):
        level, dice = random_level(seed), random.Random(seed)
        saved, speed = as_saved(level), level.setting.movement.constants["speed"]
        for _ in range(4):
            inputs = tuple(
                (
                    dice.randint(1, 8),
                    dice.choice([-speed, 0, speed, dice.randint(-speed, speed)]),
                    "".join(key for key in "JGUDRAWX" if dice.random() < 0.25),
                )
                for _ in range(40)
            )
            route = exhaustive.Route(level.spawns[0], level.spawns[0], 0, inputs)
            assert replayed(level, route)[1:] == exhaustive.play(saved, route), seed


def test_the_keys_that_are_left_out_change_nothing():
    for seed in range(25):
        level = random_level(seed, coarse=True)
        saved, start = as_saved(level), level.spawns[0]
        every = exhaustive.search(saved, start, most_states=2500, every_key=True)
        depth = {"most_frames": every.frames}
        assert exhaustive.search(saved, start, **depth) == exhaustive.search(
            saved, start, every_key=True, **depth
        ), seed


def test_first_touches_are_those_of_a_plain_search():
    line = "movement runner(speed = 20, acceleration = 600, jump = 1.5, rise = 0.15)"
    saved, start = drawn("...... ..=... .S.H.. ##^###", line)
    level, touched, seen = side_view.Map(saved), {}, set()
    front = [side_view.Runner(level, *start[:2])]
    for frame in range(9):
        bodies, front = front, []
        for body in bodies:
            touched = dict.fromkeys(body.cells() & level.tiles.keys(), frame) | touched
            for stick, keys in product((-12_000, 0, 12_000), ("", "J", "G", "U", "D", "JG")):
                other = copy(body)
                alive = other.frame(stick, keys)
                if (
                    alive
                    and (key := (other.x, other.y, other.vx, other.vy, other.stood)) not in seen
                ):
                    seen.add(key)
                    front.append(other)
    assert exhaustive.search(saved, start, most_frames=8).touched == touched


def test_the_default_runner_climbs_three_tiles_but_not_four():
    for height in (3, 4):
        found = exhaustive.search(*drawn("... " * 2 + "..# " * (height - 1) + "S.# ###"))
        assert found.complete
        assert ((2, height + 1) in found.stood) == (height == 3)


def test_a_search_that_is_cut_short_says_how_far_it_is_exact():
    saved, start = drawn("........ ........ S....... ########")
    whole = exhaustive.search(saved, start)
    for stop, limit in {
        "most_frames": 20,
        "most_states": 5000,
        "until": [[(7, 1), (4, 1)]],
    }.items():
        part = exhaustive.search(saved, start, **{stop: limit})
        assert (part.complete, part.stopped) == (False, stop)
        assert 0 < part.frames < max(whole.touched.values())
        early = {cell: frame for cell, frame in whole.touched.items() if frame <= part.frames}
        assert early.items() <= part.touched.items() <= whole.touched.items()
    assert part.frames == whole.touched[4, 1]
    merged = exhaustive.search(saved, start, merge=(9000, 9000, 9000))
    assert not merged.complete and merged.states < whole.states / 5
    assert all(merged.touched[cell] >= frame for cell, frame in whole.touched.items())


def test_a_door_needs_its_key_and_opens_in_passing():
    saved, start = drawn("####### S.K.DD. #######", LOCKS)
    found = exhaustive.search(saved, start, routes=True)
    assert found.touched == exhaustive.search(*drawn("####### S...... #######")).touched
    assert [cell for _, cell in found.routes[6, 1].uses] == [(2, 1, 0), (4, 1, 0)]
    for banned in [(2, 1), (5, 1)]:
        without = exhaustive.search(saved, start, never_use=[banned])
        assert without.complete and max(without.touched) == (3, 1)


def test_a_lever_is_not_used_with_the_body_in_its_bars():
    saved, start = drawn("#### SLZ. ####", LOCKS)
    for frames, allowed in [(6, True), (12, False)]:
        inputs, uses = ((frames + 1, 4800, ""),), ((frames, (1, 1, 0)),)
        path = exhaustive.play(saved, exhaustive.Route(start, start, frames + 1, inputs, uses))
        assert len(path) == frames + allowed


@pytest.mark.parametrize("seed", range(3))
def test_a_random_level_is_what_its_texts_say(seed):
    level, grammar, rows = random_sample(seed, coarse=True, state=seed == 2)
    assert check(rows, grammar).fingerprint == level.fingerprint
    assert len(level.spawns) == 1
