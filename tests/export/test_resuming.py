"""Running a `--gdmc` command again after it was interrupted."""

from pathlib import Path

import numpy as np
import pytest
from conftest import run, write
from export import test_gdmc

from levelc.export.worlds import game_writer

game = test_gdmc.game
TOWERS = """
    use minecraft
    level Main size (32, 8, 32) on Flat
    entity guard { id = "villager" }
    Flat -> split y { 6: stone, ~1: air }
    Main -> split z { 1: repeat x 2 Tower, ~1: nothing }
    Tower -> split y { ~1: nothing, 1: bricks, 1: split x { 1: guard, ~1: nothing }, 1: nothing }
"""


@pytest.fixture
def build(game, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    write("towers.lg", TOWERS)
    return lambda *more: run("build", "towers.lg", "--gdmc", game.address, *more)


def records():
    return list(Path("cache").rglob("*.placement"))


def interrupted(build, monkeypatch, after, *more):
    """Ctrl-C comes once so many batches have arrived, and before the last one's reply."""
    send, sent = game_writer._send, []

    def sending(*arguments):
        sent.append(send(*arguments))
        if len(sent) == after:
            raise KeyboardInterrupt
        return sent[-1]

    with monkeypatch.context() as patch:
        patch.setattr(game_writer, "_send", sending)
        done = build(*more)
    assert done.returncode == 130 and "same command again" in done.stderr, done.stderr


def state_of(mod):
    return np.array(mod.land.palette)[mod.land.grid].tolist(), sorted(mod.mobs)


@pytest.mark.parametrize("stops", [[1], [2, 1], [6]])
def test_it_ends_as_if_never_interrupted(game, build, monkeypatch, stops):
    land = game.land.grid.copy()
    first = build("-o", "first.json")
    whole, blocks = state_of(game), sum(map(len, game.batches))
    assert len(game.mobs) == 10 and not records()
    game.land.grid[...], game.mobs, game.batches = land, {}, []
    for after in stops:
        interrupted(build, monkeypatch, after)
    write("towers.lg", TOWERS.replace("bricks", "glass"))
    done = build("-o", "second.json")
    assert done.returncode == 0 and "finishing" in done.stderr
    assert done.stdout.splitlines()[-1] == first.stdout.splitlines()[-1]
    assert state_of(game) == whole and sum(map(len, game.batches)) == blocks and not records()
    assert Path("second.json").read_bytes() == Path("first.json").read_bytes()


def test_after_a_crash_that_lost_the_build_area(game, build):
    game.faults = ["", "drop", "drop", "drop"]
    done = build()
    assert done.returncode == 2 and "same command again" in done.stderr
    game.odd["/buildarea"] = lambda *_: (404, {})
    assert build().returncode == 0 and (len(game.blocks), len(game.mobs)) == (20, 10)


def test_another_level_is_not_built_over_half_of_one(game, build, monkeypatch):
    interrupted(build, monkeypatch, 1)
    done = build("--seed", "2")
    assert done.returncode == 2 and "only partly placed" in done.stderr and len(game.blocks) == 4
    assert build("--seed", "2", "--area=30,0,39,9").returncode == 0
    assert build("--seed", "2", "--no-place").returncode == 0
    records()[0].unlink()
    assert build("--seed", "2").returncode == 0


def test_a_restored_world_is_built_on_afresh(game, build, monkeypatch):
    land = game.land.grid.copy()
    interrupted(build, monkeypatch, 1)
    game.land.grid[...] = land
    done = build("--seed", "2")
    assert done.returncode == 0 and "finishing" not in done.stderr and not records()


def test_another_world_at_the_address_leaves_the_record_for_later(game, build, monkeypatch):
    interrupted(build, monkeypatch, 1)
    game.land.grid[:, 8:15] = 2
    done = build()
    assert done.returncode == 0 and "finishing" not in done.stderr and len(records()) == 1


def test_what_stands_in_the_way_is_named(game, build, monkeypatch):
    interrupted(build, monkeypatch, 1)
    x, y, z = max(game.blocks)
    game.set_block((x + 1, y, z), "chest")
    done = build()
    assert done.returncode == 2 and "chest has appeared" in done.stderr
    assert "delete" in done.stderr and "build again" not in done.stderr
    records()[0].write_bytes(records()[0].read_bytes()[:-20])
    assert "can't be read" in build().stderr
