import json

import numpy as np
import pytest
from conftest import build, run, write

import levelc
from levelc import InputError, Unsatisfied
from levelc.compile import compiler
from levelc.compile.region_rebuild import rebuild

OFFICE = """
use minecraft
level Main size (19, 5, 7)
entity victim { block = gold_block }
Main -> region floor {
    box left (7, 5, 7) Room("west", spawn)
    box middle (7, 5, 7) Room("middle", victim)
    box right (7, 5, 7) Room("east", victim)
    connect(room) Door
}
Room(name, who) -> Shell(stone, stone, glowstone) inset 1 region room(label = name) who
Collapse -> repeat x 1 repeat z 1 optional cobblestone
Block -> cobblestone
Spill -> shift(3, 0, 0) box top (100%, 1, 100%) cobweb
Refit -> air  region nook(label = "nook") box corner bottom (1, 1, 1) victim  later decor Mat
Mat -> where(ground) red_carpet
require reachable(places = nowhere, no_cavities = false)
require count(victim) == 2
stage decor
"""


@pytest.fixture
def office():
    return compiler.build(write("office.lg", OFFICE), "1", {})


def again(level, region, rule, seed=1):
    return rebuild(level, region, rule, str(seed), "office.lg", {})


def names(level):
    return np.array([tile.name for tile in level.setting.tiles], object)[level.grid]


@pytest.mark.parametrize("seed", range(5))
def test_a_collapse_leaves_a_way_through_and_the_rest_alone(office, seed):
    after, changes = again(office, "middle", "Collapse", seed)
    replayed = names(office)
    for at, before, now in changes:
        assert replayed[at] == before and 7 <= at[0] <= 11
        replayed[at] = now
    assert len(changes) >= 45 and (replayed == names(after)).all()
    assert after.entities == office.entities and len(after.connections) == 2
    open_ = {
        (x, z)
        for x in range(19)
        for z in range(7)
        if "solid" not in after.tile(x, 2, z).traits  # A victim can be climbed over.
    }
    reached = {(3, 3)}
    while (
        more := {(x + a, z + b) for x, z in reached for a, b in ((1, 0), (-1, 0), (0, 1), (0, -1))}
        & open_ - reached
    ):
        reached |= more
    assert reached & {(14, 3), (16, 3), (15, 2), (15, 4)} and compiler.check(after).report.ok


def test_the_seed_decides(office):
    prints = [
        again(office, "middle", "Collapse", seed).level.fingerprint for seed in (1, 1, *range(2, 6))
    ]
    assert prints[0] == prints[1] and len(set(prints)) > 1


def test_writes_stay_inside(office):
    assert {at[0] for at, _, _ in again(office, "middle", "Spill").changes} == {10, 11}


def test_a_region_can_be_made_anew(office):
    after = again(office, "east", "Refit").level
    world = levelc.semantic_map(after)
    assert world.regions["nook"].parent == "east" and len(world.objects) == 2
    assert after.entities != office.entities and "red_carpet" in names(after)
    assert after.code is None and after.recipe["overrides"][0]["rule"] == "Refit"
    assert len(again(after, "east", "Refit", 2).level.regions) == len(after.regions)


def test_a_spawn_is_never_buried(office):
    after = again(office, "west", "Collapse").level
    assert after.spawns == office.spawns and after.tile(*after.spawns[0]).name == "air"


def test_refusals(office):
    with pytest.raises(Unsatisfied, match=r"it breaks `(count|reachable)"):
        again(office, "middle", "Block")
    with pytest.raises(InputError, match="middle"):
        again(office, "midle", "Block")
    with pytest.raises(InputError, match="Collapse"):
        again(office, "middle", "Colapse")
    with pytest.raises(InputError, match="which grammar"):
        rebuild(office, "middle", "Block", "1", None, {})


def test_a_flat_level():
    level = build(
        """Main -> frame(border) box right (5, 3) region cave nothing
        Trap -> box bottom (100%, 1) repeat x 1 optional spike
        place 1 spawn on ground not in cave
        require count(spike) <= 2"""
    )
    changes = rebuild(level, "cave_1", "Trap", "1", "test.lg", {}).changes
    assert [change.after for change in changes] == ["spike"] * 2


def test_the_command_and_the_api_agree(office):
    levelc.save(office, "a.json")
    result = run(
        "rebuild", "a.json", "middle", "Collapse", "--as", "office.lg", "--json", "-o", "b.json"
    )
    after, changes = levelc.rebuild(office, "middle", "Collapse", grammar="office.lg")
    assert [(tuple(c["at"]), c["before"], c["after"]) for c in json.loads(result.stdout)] == list(
        changes
    )
    assert levelc.check("b.json").fingerprint == after.fingerprint
    assert run("rebuild", "a.json", "middle", "Collapse", "-o", "a.json").returncode == 2


def test_a_room_of_the_bundled_office_collapses():
    level = compiler.build("rescue", "3", {})
    after, changes = rebuild(level, "office_1", "Collapse", "1", None, {})
    room = levelc.semantic_map(level).regions["office_1"]
    assert len(changes) > 20 and after.entities == level.entities and after.report.ok
    for at, before, now in changes:  # A window outside the room may only join the rubble.
        inside = (np.clip(at, *room.bounds) == at).all()
        assert inside or before.partition("[")[0] == now.partition("[")[0] == "glass_pane"


def test_a_level_read_from_mcg_files(office):
    levelc.save(office, "world", "mcg")
    after, changes = again(levelc.load("world"), "west", "Block")
    assert len(changes) == 75 and after.recipe is None
