"""Keys, switches and abilities, judged by hand, by brute force and by replay."""

import random
import re
from pathlib import Path

import pytest
from conftest import as_saved, build, check, faults, write
from judges import side_view
from support.random_maps import KEYS, random_map, random_rooms

import levelc
from levelc import replay, verify
from levelc.algorithms.grid import cell_at
from levelc.base.errors import InputError
from levelc.compile import compiler, level_reader
from levelc.movement.physics import TILE
from levelc.movement.search import rulings
from levelc.query.world import World

TOP_DOWN = f"use top_down\n{KEYS}"
ALL = "require reachable\nrequire no_dead_ends\nrequire winnable\nrequire no_bypass"


def reasons(drawn, lines=ALL):
    return {reason for _, reason in faults(check(drawn, TOP_DOWN + lines))}


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        pytest.param("KS.D.G", set(), id="key, then lock"),
        pytest.param("S.DK.G", {"unreachable", "out_of_reach", "no_way"}, id="key behind its lock"),
        pytest.param("KSDD.G", set(), id="one door, two cells"),
        pytest.param("KSD.DG", {"unreachable", "out_of_reach", "no_way"}, id="keys are spent"),
        pytest.param(".DKS.DG", {"stuck"}, id="a key can be wasted"),
        pytest.param("KDKS.DG", set(), id="unless the side room gives it back"),
        pytest.param("KS>.DG", {"stuck", "trapped"}, id="a drop before the key is picked up"),
        pytest.param("S>K.DG", set(), id="a drop with the key below it"),
        pytest.param("KSD.G\n....#", {"bypassed"}, id="a way round"),
        pytest.param("##.##\nKSD.G\n#.#.#\n#...#", {"bypassed"}, id="round, with a closet"),
        pytest.param("KSD.G\n#.<.#", set(), id="a one-way way back"),
        pytest.param("LS.I.G", set(), id="a switch"),
        pytest.param("SJL.IG", set(), id="a switch that shuts the way back"),
        pytest.param("SL.J.I.G", {"unreachable", "out_of_reach", "no_way"}, id="both ways at once"),
    ],
)
def test_small_dungeons(drawn, expected):
    assert reasons(drawn) == expected


def test_only_after():
    assert not reasons("KSD.G", "require only_after(goal, key)")
    assert reasons("KSD.G\n....#", "require only_after(goal, key)") == {"too_soon"}


def test_prices_and_shops():
    shop = 'entity shop { char = "$", costs = 2 * keys, gives = up }\nrequire winnable'
    assert not reasons("KKS$IG", shop) and reasons("K.S$IG", shop) == {"no_way"}


def test_dropping_can_be_an_ability():
    lines = (
        BOOTS.replace("air_jumps", "drop") + "require winnable\nrequire only_after(goal, winged)"
    )
    assert check("....\n.SB.\n====\n....\n.G..\n####", lines).report.ok


def test_a_changing_tile_along_a_ledge_is_a_gate():
    lines = 'use elements\nstate up\ntile flood { liquid = up, char = "w" }\nrequire no_bypass'
    assert check("#####\nS.w.G\n#####", lines).report.ok
    assert not check(".....\n.....\nS.w.G\n#####", lines).report.ok


def test_an_edited_price_in_an_export_is_refused():
    levelc.save(check("KS.D.G", TOP_DOWN + "require winnable"), "map.tmx")
    assert compiler.check(level_reader.read("map.tmx", None, {})).report.ok
    text = Path("map.tmx").read_text("utf-8")
    for key in ("costs", "gives"):
        edited = re.sub(f'(name="{key}"[^>]*value="keys)', r"\1,keys", text)
        with pytest.raises(InputError, match=f"has {key} = `keys,keys`"):
            level_reader.read(write("edited.tmx", edited), None, {})


def test_times_and_routes_go_by_way_of_the_key():
    level = check("K..S.D.G", TOP_DOWN + "require time(spawn, goal) == 120", routes=True)
    assert level.report.ok and level.report.players[0].nearest["goal"] == 10 * 12
    assert level.routes[-1].uses == ((36, (0, 0, 0)), (84, (5, 0, 0)))
    assert list(replay(level, level.routes[-1]))[-1] == (7 * TILE + TILE // 2, 0)


CLIFF = "......\n" * 3 + ".....G\n" + "...###\n" * 4 + "BS.###\n######"
BOOTS = """
state boots
entity winged { char = "B", gives = boots }
movement runner(air_jumps = boots)
"""


def test_an_ability_changes_the_movement():
    level = check(CLIFF, f"{BOOTS}require winnable\nrequire only_after(goal, winged)", True)
    saved = as_saved(level)
    assert level.report.ok and any("A" in keys for _, _, keys in level.routes[-1].inputs)
    assert side_view.replays(side_view.Map(saved), saved["routes"][-1])
    assert not side_view.replays(side_view.Map(saved), {**saved["routes"][-1], "uses": []})
    assert faults(check(CLIFF.replace("B", "."), BOOTS + "require winnable")) == {
        ("winnable", "no_way")
    }


def test_a_player_who_outjumps_a_gate_must_not_be_stranded():
    beyond = "........\n" * 3 + "...#...#\n" * 4 + "BS.#...#\n########"
    assert faults(check(beyond, BOOTS + "require no_dead_ends")) == {("no_dead_ends", "trapped")}
    assert not faults(check(beyond, BOOTS + "require no_dead_ends(only_reached = true)"))


def test_winnable_equals_brute_force():
    outcomes = set()
    for seed in range(120):
        level = check(random_rooms(seed), TOP_DOWN + "require winnable", routes=True)
        saved = as_saved(level)
        first, reached, winning = side_view.every_situation(saved)
        violations = level.report.requirements["winnable"].violations
        outcomes.add(violations[0].reason if violations else "ok")
        if first in winning:
            stuck = {at[:2] for violation in violations for at in violation.cells}
            assert stuck == {cell for cell, _, _ in reached - winning}, seed
        else:
            assert [violation.reason for violation in violations] == ["no_way"], seed
        ends = {route.end[:2] for route in level.routes}
        assert ends == {e.at[:2] for e in level.entities} & {c for c, _, _ in reached} - {first[0]}
        assert all(side_view.replays(side_view.Map(saved), route) for route in saved["routes"])
    assert outcomes == {"ok", "stuck", "no_way"}


def test_the_lp_files_agree_with_the_verifier(listed_moves_only, monkeypatch):
    monkeypatch.setattr(rulings, "VISITS", 1000)  # So some gates are left unproved, too.
    passed, failed = set(), set()
    for seed in range(92):
        flag = random.Random(seed).choice(["true", "false", "false"])
        lines = "".join(
            f"require {n}(only_reached = {flag})\n"
            for n in ("reachable", "no_dead_ends", "winnable")
        )
        lines += "require no_bypass\nrequire only_after(goal, key)"
        if seed % 2:  # No random map has its goal behind all of its keys.
            drawn = "S.K.D.G" if seed == 91 else random_rooms(seed, "SSKKLG")
            level = check(drawn, TOP_DOWN + lines)
        else:
            drawn = random_map(seed, "SKKLG", "######=^HDIJ")
            level = check(
                drawn, f"{KEYS}movement runner(jump = if up then 4.3 else 2.3)\n{lines}", True
            )
            saved = as_saved(level)
            assert all(
                side_view.replays(side_view.Map(saved), route) for route in saved["routes"]
            ), seed
        found = verify.findings(level, World.of(level))
        for (name, verdict), searched in zip(level.report.requirements.items(), found, strict=True):
            (failed if verdict.violations else passed if verdict.ok else set()).add(name)
            # A switch may take the floor away: the solver then marks all that was the ledge.
            marked = [
                {(v.reason, cell_at(at, level.size)) for at in v.cells} for v in verdict.violations
            ]
            assert searched <= set().union(*marked) and all(searched & m for m in marked), (
                seed,
                name,
            )
    assert passed == failed == {"reachable", "no_dead_ends", "winnable", "no_bypass", "only_after"}


def test_the_solver_moves_a_key_to_the_right_side_of_its_lock():
    rooms = f"""{TOP_DOWN}
Main -> split x {{ 3: put left (spawn), 1: lock, 3: put left (goal) }}
        either {{ put right (key) weight 99 | box left (3, 1) put right (key) }}
require winnable
"""
    for seed in range(4):
        assert ("key", (2, 0, 0), {}) in build(rooms, (7, 1), seed).entities


def test_placed_keys_are_tried_until_the_level_can_be_won():
    text = f"""{TOP_DOWN}
Main -> split x {{ 3: put left (spawn), 1: lock, ~1: put right (goal) }}
place 1 key
require winnable
"""
    for seed in range(4):
        assert next(e.at[0] for e in build(text, (14, 1), seed).entities if e.kind == "key") < 3


def test_what_cannot_follow_state_is_refused():
    with pytest.raises(InputError, match="`widest_jump` can't judge a level with state"):
        check(CLIFF, BOOTS + "require widest_jump <= 3")
    with pytest.raises(InputError, match="is ever used up"):
        reasons("LS.I.G", "require only_after(goal, lever)")
    with pytest.raises(InputError, match="31 doors and pickups"):
        check("S" + "K" * 31 + "G", TOP_DOWN + "require winnable")


HATCHES = [
    'state s\nentity key { char = "k", gives = s }\ntile gate { char = "g", solid = not s }',
    'state s = 0 in 0..1\nentity key { char = "k", gives = s }\ntile gate { char = "g", solid, costs = s }',
]


@pytest.mark.parametrize("lines", HATCHES)
def test_a_hatch_guards_the_floor_under_it_however_far_down(lines):
    drawn = "\n".join(["S.k.....", "####g###", *["........"] * 7, ".......G", "########"])
    assert not faults(check(drawn, lines + "\nrequire no_bypass"))
    holed = drawn.replace("####g###", "####g##.").replace("........", "......#.", 6)
    assert faults(check(holed, lines + "\nrequire no_bypass")) == {("no_bypass", "bypassed")}


LEVER = """
state a
entity lever { char = "l", toggles = a }
tile ga { char = "a", solid = a }
tile gn { char = "n", solid = not a }
require winnable(places = nowhere)
"""


def wins_by_its_route(level):
    (route,) = (route for route in level.routes if route.uses)
    *path, (x, y) = levelc.replay(level, route)
    for frame, (column, row, _) in route.uses:
        assert abs(path[frame][0] - column * 36_000 - 18_000) < 28_800
        assert -32_400 < path[frame][1] - row * 36_000 < 36_000
    return (x // 36_000, y // 36_000, 0) == route.end


@pytest.mark.parametrize(
    "rows",
    [
        ["#S..######", "###.######", "###l######", "###.######", "###a######", "###...n.G#"],
        ["#.....a...#..#", "#...l.a...#..#", "#.....a...#..#", "#S....a...n.G#", "###^^^^#######"],
    ],
    ids=["down a shaft", "over a pit"],
)
def test_a_switch_in_mid_air_acts_before_the_player_lands(rows):
    wall = "#" * len(rows[0])
    drawn = "\n".join([wall, *rows, wall])
    assert faults(check(drawn, LEVER)) == {("winnable", "no_way")}
    assert wins_by_its_route(check(drawn.replace("a", "."), LEVER, routes=True))


@pytest.mark.parametrize("height", [1, 2, 3])
@pytest.mark.parametrize("change", ["jump = if shod then 5.5 else 3.3", "air_jumps = shod"])
def test_a_pickup_in_mid_air_may_change_the_jump_that_gets_it(height, change):
    rows = ["." * 9] * 3 + ["........G", *[".......##"] * 4, "S......##", "#" * 9]
    rows[-2 - height] = "..b" + rows[-2 - height][3:]
    lines = f"""
        state shod
        entity boots {{ char = "b", gives = shod }}
        movement runner({change})
        require winnable
        require input_window >= 2
    """
    level = check("\n".join(rows), lines, routes=True)
    assert level.report.ok and wins_by_its_route(level)


def test_a_fall_through_a_hatch_meets_what_paying_for_it_has_shut():
    lines = """
        state keys = 0 in 0..2
        entity key { char = "k", gives = keys }
        tile lock { char = "O", solid, costs = keys }
        tile seal { char = "s", solid = keys < 1 }
        require time(spawn, goal) <= 5s
        require winnable
    """
    drawn = "#######\n#S.k..#\n####O##\n####.##\n####s##\n#G....#\n#######"
    assert faults(check(drawn, lines)) >= {("time", "no_route"), ("winnable", "no_way")}


@pytest.mark.parametrize("floor", ["n", "O"])
def test_a_player_falls_through_the_trapdoor_that_they_open(floor):
    lock = 'state keys = 1 in 0..1\ntile lock { char = "O", solid, costs = keys }\n'
    drawn = f"#######\n#S.l..#\n###{floor}###\n#.....#\n#....G#\n#######"
    level = check(
        drawn, f"{LEVER}{lock}require input_window >= 2\nrequire fall_limit(3)", routes=True
    )
    *_, (x, y) = levelc.replay(level, next(r for r in level.routes if r.end == (5, 1, 0)))
    assert level.report.ok and (x // 36_000, y) == (5, 36_000)


def test_a_landing_is_timed_with_what_a_pickup_in_mid_air_does_to_it():
    rows = ["." * 16] * 4 + ["S" + "." * 15, "#####" + "." * 11, "#####...l......."]
    rows += ["#####" + "." * 11] * 4 + ["#####^^^.eeeeeee", "########H#######", "########HnG#####"]
    drawn = "\n".join(["#" * 16, *rows, "#" * 16])
    lines = LEVER + 'tile thorns { char = "e", deadly = a }\nrequire input_window >= 10'
    assert faults(check(drawn, lines)) == {("input_window", "too_tight")}
    assert not faults(check(drawn.replace("e", "."), lines))
