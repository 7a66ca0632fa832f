"""Work that is skipped, or kept on disk, changes nothing."""

from itertools import islice
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from conftest import build

from levelc.movement import runner
from levelc.movement.physics import Physics
from levelc.movement.search import guide
from levelc.movement.search.space import Space
from levelc.query.world import World

ROOM = "Main -> frame(border)  box bottom left (4, 1) {}\n"


@pytest.fixture
def swept(monkeypatch, tmp_path):
    """The physics whose moves were worked out, and not read."""
    calls, sweep = [], runner._swept
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(runner, "_swept", lambda *given: calls.append(given[0]) or sweep(*given))
    yield calls
    runner._repertoire.cache_clear()


def in_a_new_process(physics):
    runner._repertoire.cache_clear()
    return runner._repertoire(physics, 24)


def test_kept_moves_are_those_of_the_same_physics_and_code(swept, monkeypatch):
    monkeypatch.setattr(runner, "_FILES_KEPT", 1)
    usual = Physics(514, 10794, 12000, 4800, 1200, 3000, 10800, 28800, 7200)
    made, read = in_a_new_process(usual), in_a_new_process(usual)
    assert swept == [usual] and len(list(Path("cache").rglob("*.pickle"))) == 1
    assert made is not read and made.listed == read.listed
    assert np.array_equal(made.needs, read.needs)

    in_a_new_process(slow := usual._replace(speed=2400))
    monkeypatch.setattr(runner, "_CODE", [])
    in_a_new_process(slow)
    assert swept == [usual, slow, slow]


@pytest.mark.parametrize("floor", ["surface", "ice", "water"])
def test_no_frame_is_lost_by_not_letting_go_of_the_stick(floor, monkeypatch):
    lines = "use elements\nmovement runner(dash = 2, wall_jump = true, wall_slide = 2)\n"
    world = World.of(build(lines + ROOM.format(floor), size=(6, 6)))
    space = Space(world.terrain, 0, 4, True)
    steps = guide.Guide(space)

    def after(play):
        return {repr((p.bodies, p.nodes)): p for p, _ in steps.onward(play, eases=False)}

    plays, seen = [guide.from_rest(space, world.terrain.cell(1, 2))], {}
    for frame in range(40):
        seen |= {play: (found := after(play)) for play in plays}
        onward = (longer for play in plays for longer in seen[play].values())
        plays = list(islice(onward, frame % 3, None, 7))[:12] or list(found.values())
    assert any(guide._only_brakes(p, choice) for p in seen for choice in steps.choices(p))
    monkeypatch.setattr(guide, "_only_brakes", lambda *_: False)
    for play, found in seen.items():
        assert after(play).keys() == found.keys()
