"""The service on a real broker, on loopback."""

import json
import os
import random
import shutil
import subprocess
from itertools import product

import psutil
import pytest
from conftest import as_saved, run, write
from support.services import agent, broker, child, free_port

import levelc
from levelc.apps.service.location_monitor import LocationMonitor
from levelc.apps.service.map_messages import update_of
from levelc.base.errors import InputError
from levelc.compile import compiler

# Columns 0 to 3 are room_1, 4 and 5 are no place, 6 to 9 are room_2, and 10 to 13 are "Great Hall".
HALLS = """use platformer
level Main size (14, 4)
Main -> split x { 4: region room Closet, 2: nothing, 4: region room nothing, 4: region room(label = "Great Hall") nothing }
        box bottom (100%, 1) surface  put right top (powerup)
Closet -> box left (1, 100%) region closet nothing
Wall -> box right (1, 100%) region rubble surface
Divide -> box right (2, 100%) region room nothing
"""
KINDS = ("regions", "connections", "objects", "entities", "spawns")


@pytest.fixture(scope="module")
def halls(tmp_path_factory):
    return str(write(tmp_path_factory.mktemp("bus") / "halls.lg", HALLS))


@pytest.fixture(scope="module")
def lab(halls):
    with (
        broker(os.path.dirname(halls)) as running,
        child(halls, "--mqtt", running.address, "--topic=lab/one") as game,
    ):
        yield running, game


@pytest.fixture
def fresh(lab):
    """The service, an agent, a level that has just been published, and its map."""
    running, game = lab
    with agent(running, "lab/one") as other:
        old = other.next("map")
        level = game.result("build")
        new = other.next("map")
        assert new["revision"] == (old["revision"] if old else 0) + 1
        yield game, other, level, new


def walk(other, player, *columns):
    for x in columns:
        other.send({"player": player, "position": None if x is None else [x + 0.5, 1]})


def moves(other, count):
    return [(m["player"], m["left"], m["entered"]) for m in map(other.next, ["moves"] * count)]


def test_the_map_is_published_and_kept_for_latecomers(lab, fresh):
    _, _, level, published = fresh
    assert published["fingerprint"] == level["fingerprint"]
    assert published["regions"].keys() == {"room_1", "room_2", "great_hall", "closet_1"}
    assert published["regions"]["room_2"]["bounds"] == {"low": [6, 0, 0], "high": [9, 3, 0]}
    assert published["entities"]["powerup_1"]["region"] == "great_hall"
    with agent(lab[0], "lab/one") as late:
        assert (late.next("map"), late.next("status")) == (published, {"online": True})


def test_each_players_moves_are_published(fresh):
    _, other, _, published = fresh
    other.send({"player": "Zoë", "position": [1.5, 1], "time": "12:00", "yaw": 90})
    assert other.next("moves") == {
        "player": "Zoë",
        "left": None,
        "entered": "room_1",
        "position": [1.5, 1],
        "time": "12:00",
        "revision": published["revision"],
    }
    walk(other, 2, 9, 8)
    walk(other, "Zoë", 2, 3, 4, 5, 6, 10)
    walk(other, 2, None)
    assert moves(other, 5) == [
        (2, None, "room_2"),
        ("Zoë", "room_1", None),
        ("Zoë", None, "room_2"),
        ("Zoë", "room_2", "great_hall"),
        (2, "room_2", None),
    ]


def test_changes_turn_the_old_map_into_the_new_and_renumbering_is_no_move(fresh):
    game, other, level, kept = fresh
    walk(other, "ann", 7)
    assert moves(other, 1) == [("ann", None, "room_2")]
    for rule, cells, removed in (("Divide", 0, ["closet_1"]), ("Wall", 3, ["room_3"])):
        rebuilt = game.result("rebuild", level=level, region="room_1", rule=rule)
        change, new, level = other.next("changes"), other.next("map"), rebuilt["level"]
        assert (change["previous"], change["revision"]) == (kept["fingerprint"], new["revision"])
        assert change["cells"] == rebuilt["changes"] and len(change["cells"]) == cells
        assert change["removed"]["regions"] == removed
        assert change["updated"]["entities"] == {}
        for kind in KINDS:
            parts = kept[kind] | change["updated"][kind]
            assert {i: p for i, p in parts.items() if i not in change["removed"][kind]} == new[kind]
        place = "room_3" if rule == "Divide" else "room_2"
        assert change["players"] == [{"player": "ann", "place": place}]
        walk(other, "ann", 8, 10, 7)
        assert moves(other, 2) == [("ann", place, "great_hall"), ("ann", "great_hall", place)]
        kept = new


def test_a_request_chooses_whether_its_level_is_published(fresh):
    game, other, level, published = fresh
    later = game.result("rebuild", level=level, region="room_1", rule="Wall", publish=False)[
        "level"
    ]
    game.result("build", publish=False)
    game.result("check", level=level)
    game.result("check", level=later, publish=True)
    new = other.next("map")
    assert (new["revision"], new["fingerprint"]) == (
        published["revision"] + 1,
        later["fingerprint"],
    )


def test_a_bad_position_is_named_on_the_bus(fresh):
    _, other, _, _ = fresh
    for payload, words in [
        (b"\xff", "not valid JSON"),
        (b'{"player": "a"}', "'position' is a required"),
        (b'{"player": "a", "position": [1]}', "too short"),
        (b'{"player": "a", "position": [1, NaN]}', "not valid JSON"),
        (b'{"player": "a", "position": [1, 1e99]}', "should be a number"),
        (b" " * 70_000, "larger than the limit"),
    ]:
        other.send(payload)
        assert words in other.next("errors")["error"]["message"]
    walk(other, "a", 1)
    assert moves(other, 1) == [("a", None, "room_1")]


def test_it_carries_on_through_a_restart_of_the_broker(halls):
    with broker() as running, child(halls, "--mqtt", running.address, "--place=room") as game:
        level = game.result("build")
        with agent(running) as other:
            walk(other, "ann", 0)
            assert moves(other, 1) == [("ann", None, "room_1")]
        running.kill()
        assert "lost the broker" in game.error()
        rebuilt = game.result("rebuild", level=level, region="room_2", rule="Wall")
        # The service is paused, so that the agent is sure to be back before it.
        (process := psutil.Process(game.process.pid)).suspend()
        running.start()
        with agent(running) as other:
            process.resume()
            assert "is back" in game.error()
            assert other.next("changes")["cells"] == rebuilt["changes"] != []
            walk(other, "ann", 4, 6)
            # The first move comes again if the broker died before it had acknowledged that.
            if (heard := moves(other, 1)) == [("ann", None, "room_1")]:
                heard = moves(other, 1)
            assert heard == [("ann", "room_1", "room_2")]
        with agent(running) as late:
            assert late.next("map")["fingerprint"] == rebuilt["level"]["fingerprint"]
            assert late.next("status") == {"online": True}
            game.process.stdin.close()
            assert late.next("status") == {"online": False}


def test_a_broker_that_cant_be_used_is_named(halls, monkeypatch):
    if not shutil.which("mosquitto_passwd"):
        pytest.skip("this needs mosquitto")
    subprocess.run(["mosquitto_passwd", "-c", "-b", "users", "ann", "right"], check=True)
    with broker(settings=f"password_file {os.path.abspath('users')}") as running:
        monkeypatch.setenv("LEVELC_MQTT_PASSWORD", "wrong")
        for arguments, words in [
            ([f"ann@{running.address}"], "not authorized"),
            ([f"ann:right@{running.address}"], "takes no password"),
            ([f"127.0.0.1:{free_port()}"], "can't reach the broker"),
            (["127.0.0.1:port"], "takes HOST"),
            ([""], "takes HOST"),
            ([running.address, "--topic=lab/#"], "no + or #"),
        ]:
            result = run("serve", halls, "--stdio", "--mqtt", *arguments)
            assert (
                result.returncode == 2 and words in result.stderr and "right" not in result.stderr
            )
        monkeypatch.setenv("LEVELC_MQTT_PASSWORD", "right")
        with child(halls, "--mqtt", f"mqtt://ann@{running.address}") as game:
            assert game.result("grammars")["grammars"] == ["halls"]


@pytest.mark.parametrize("types", [(), ("room",)])
def test_moves_in_a_building_are_those_of_the_semantic_map(types):
    level = compiler.build("two_rooms", "1", {})
    world, monitor = levelc.semantic_map(level), LocationMonitor(types)
    with pytest.raises(InputError, match="no level"):
        monitor.on_position(b'{"player": 1, "position": [0, 0, 0]}')
    [(_, document)] = monitor.on_level(update_of(level, None))
    assert json.loads(json.dumps(document))["fingerprint"] == as_saved(level)["fingerprint"]
    cells = list(product(*(range(a - 1, b + 2) for a, b in zip(*world.bounds, strict=True))))
    start = next(place for place in world.regions.values() if place.type == "room").bounds.low
    trace = [start, *random.Random(1).choices(cells, k=300)]
    found = [
        (step, move["left"], move["entered"])
        for step, at in enumerate(trace)
        for _, move in monitor.on_position(json.dumps({"player": 1, "position": at}).encode())
    ]
    wanted = [(n, a and a.id, b and b.id) for n, a, b in world.changes(trace, types or None)]
    assert found[1:] == wanted and len(wanted) > 5


def test_a_type_of_place_that_the_level_lacks_is_named(halls):
    update = update_of(compiler.build(halls, "1", {}), None)
    _, (topic, content) = LocationMonitor(["rooms"]).on_level(update)
    assert topic == "errors" and "did you mean `room`" in content["error"]["text"]
