"""The search of the physics, against the exhaustive judge and in small scenes."""

import textwrap

import pytest
from conftest import as_saved, build, check, write
from judges import exhaustive, races, side_view

import levelc
from levelc.base.errors import Unsatisfied
from levelc.compile import compiler
from levelc.model.selection import ENTITIES, SPAWNS
from levelc.movement.search import quickest, rulings
from levelc.query.races import Races
from levelc.query.world import World

needs_judge = pytest.mark.skipif(not exhaustive.available, reason="the judge needs a C compiler")


def faults(level, name):
    return [(v.reason, v.ruling) for v in level.report.requirements[name].violations]


@needs_judge
@pytest.mark.parametrize("params", [{"symmetry": "none"}, {"players": "3"}])
def test_the_sides_of_an_arena_tie_in_play(params):
    assert not list(races.faults(as_saved(compiler.build("arena", "1", params))))


# Each player takes as long to come to rest on their power-up, but one can run through theirs.
UNEVEN = """
    XXXXXXXXXXXXXXXXXXXXXXXXXX
    X........................X
    X........................X
    X...P....................X
    X...#....................X
    X...#....................X
    X...#S..........S.....P..X
    XXXXXXXXXXXXXXXXXXXXXXXXXX
"""


@needs_judge
def test_reported_times_are_to_first_touch_under_the_quickest_play():
    level = check(UNEVEN, "require fair(powerup)")
    true = races.first_touches(as_saved(level), 120)
    for player, item in zip(level.report.players, [(4, 4), (22, 1)], strict=True):
        assert player.nearest_powerup == true[player.spawn[:2]][item]
    assert faults(level, "fair") == [("nearest", "")]


def test_the_routes_of_a_race_replay_for_mirrored_twins_too():
    level = compiler.build("arena", "2", {})
    world, scenery = World.of(level), side_view.Map(as_saved(level))
    search = Races(world)
    pairs = search.deciding(world.cells(SPAWNS), ENTITIES, lambda time: time + 3)
    assert {spawn for spawn, _ in pairs} == set(world.cells(SPAWNS))
    for pair, arrival in pairs.items():
        route = search.route(*pair)
        *_, (x, y) = path = list(levelc.replay(level, route))
        assert arrival.soonest <= route.frames == len(path) - 1 <= arrival.quickest
        assert abs(x - route.end[0] * 36_000 - 18_000) < 18_000 + scenery.constants["half_width"]
        assert -28_800 < y - route.end[1] * 36_000 < 36_000


@needs_judge
@pytest.mark.parametrize("speed", [6, 10])
def test_twins_tie_to_the_frame_where_they_catch_a_ladder(speed):
    drawn = "#P####P#\n#H####H#\n#H####H#\n#HS##SH#\n########"
    movement = f'movement runner(speed = {speed}, jump = 0, top_edge = "wall")'
    level = check(drawn, f"{movement}\nrequire fair(within = 0%, frames = 0)")
    saved, items = as_saved(level), [(1, 4), (6, 4)]
    found = [exhaustive.search(saved, spawn[:2], [items]).touched for spawn in level.spawns]
    true = [touched[item] for touched, item in zip(found, items, strict=True)]
    assert level.report.ok and true[0] == true[1]
    assert [player.nearest_powerup for player in level.report.players] == true


def test_a_race_that_runs_out_of_effort_is_not_called_fair(monkeypatch):
    drawn = "XXXXXXXXXXXXXXXXXXXXXXX\nX.....................X\nX..P...S.......S...P.#X\nXXXXXXXXXXXXXXXXXXXXXXX"
    assert check(drawn, "require fair(powerup)").report.ok
    monkeypatch.setattr(quickest, "VISITS", 20)
    assert {r for r, _ in faults(check(drawn, "require fair(powerup)"), "fair")} == {"unproved"}


def gap(width, more=""):
    rows = ["." * (width + 6)] * 5 + ["S.." + "." * width + "..G", "###" + "^" * width + "###"]
    return check("\n".join(rows), f"{more}\nrequire winnable(places = nowhere)")


@pytest.mark.parametrize(
    ("width", "found"), [(5, []), (6, [("no_way", "tight")]), (7, [("no_way", "impossible")])]
)
def test_check_tells_a_margin_from_tight_inputs_and_from_none(width, found):
    level = gap(width, "movement runner(speed = 7.7)")
    assert faults(level, "winnable") == found
    if exhaustive.available:
        result = exhaustive.search(as_saved(level), level.spawns[0][:2], merge=(600, 1, 1))
        assert ((width + 5, 1) in result.touched) == (width < 7)


def test_a_wall_to_line_up_against_is_no_margin():
    rows = ["." * 11] * 5 + ["S.........G", "#^^^^^^####"]
    level = check(
        "\n".join(rows), "movement runner(speed = 7.7)\nrequire winnable(places = nowhere)"
    )
    assert faults(level, "winnable") == [("no_way", "tight")]


def test_a_search_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr(rulings, "VISITS", 10)
    assert faults(gap(7), "winnable") == [("no_way", "undecided")]


# The way up is to jump to the right wall from the ledge, and then to kick up it.
CHIMNEY = """
    XXXXXXXXXX
    X.G......X
    X#####...X
    X#####...X
    X........X
    X........X
    X........X
    X........X
    X........X
    X...S....X
    X#####^^^X
    XXXXXXXXXX
"""
KICKING = "movement runner(wall_jump = true)\nrequire winnable(places = nowhere)\n"


def test_a_move_that_the_list_lacks_is_found_and_replays():
    level = check(CHIMNEY, KICKING, routes=True)
    assert level.report.ok and level.setting.learnt
    saved = as_saved(level)
    assert [side_view.replays(side_view.Map(saved), route) for route in saved["routes"]] == [True]


def drawn(rows, lines):

    write("drawn.txt", rows)
    write("drawn.lg", f'use platformer\nlevel Main from "drawn.txt"\nMain -> nothing\n{lines}')
    return compiler.build("drawn.lg", "1", {})


def test_a_build_finds_that_move_too_and_its_saved_level_passes():
    level = drawn(CHIMNEY, KICKING)
    levelc.save(level, "level.json")
    assert level.report.ok and compiler.check(levelc.load("level.json")).report.ok


def test_moves_are_found_in_each_state():
    rules = 'state grip\nentity glove { char = "B", gives = grip }\n'
    rules += KICKING.replace("true", "grip") + "require only_after(goal, glove)"
    assert check(CHIMNEY.replace("X...S", "X.B.S"), rules).report.ok


LOCK = """
    state keys = 0 in 0..1
    entity key { char = "K", gives = keys }
    tile lock { char = "D", solid, costs = keys }
"""
# No listed move falls so far and so wide, but a jump from the top gets past the lock.
LEAP = "\n".join(
    ["X" * 20, *["X" + "." * 18 + "X"] * 3, "X.K.S" + "." * 14 + "X"]
    + ["XH####" + "." * 13 + "X"] * 10
    + [
        "XH####...........G.X",
        "XH####^^^^^#######HX",
        "XH################HX",
        "XH.......D........HX",
        "X" * 20,
    ]
)


def test_gates_and_least_times_are_held_against_all_inputs():
    lines = "require no_bypass\nrequire only_after(goal, key)\nrequire time(spawn, goal) >= 3s"
    level = check(LEAP, LOCK + lines)
    assert [faults(level, name) for name in ("no_bypass", "only_after", "time")] == [
        [("bypassed", "")],
        [("too_soon", "")],
        [("too_soon", "")],
    ]
    walled = [row[:12] + "#" + row[13:] if n < 16 else row for n, row in enumerate(LEAP.split())]
    assert check("\n".join(walled), LOCK + lines).report.ok


@pytest.mark.parametrize(
    ("row", "is_guard"),
    [("#KS.D>..G#", False), ("#KS.D.>.G#", False), ("#KS.DP>.G#", True), ("#KS.DG>..#", True)],
)
def test_a_gate_must_guard_more_than_a_one_way_passage(row, is_guard):
    drawn = "\n".join(["#" * 10, row, "#.#####.##", "#.......##", "#" * 10])
    level = check(drawn, "use top_down" + textwrap.dedent(LOCK) + "require no_bypass")
    assert faults(level, "no_bypass") == [("guards_nothing", "")] * (not is_guard)
    assert level.report.ok == is_guard


def test_a_drop_behind_a_gate_hides_no_leap_round_it():
    """The leap ends on the goal's floor, from which there is no way up to the gate's far side."""
    rows = LEAP.split()[:16]
    tunnel = ["XH####^^^^^########X", "XH.......D........uX", "X" * 20]
    pipe = 'entity pipe { acts_as = "link", to = "goal", char = "u" }'
    lines = textwrap.dedent(LOCK) + pipe + "\nrequire no_bypass"
    assert faults(check("\n".join(rows + tunnel), lines), "no_bypass") == [("guards_nothing", "")]
    walled = [row[:12] + "#" + row[13:] for row in rows]
    assert check("\n".join(walled + tunnel), lines).report.ok


def test_a_build_may_fill_the_passage_behind_a_gate_later():
    text = f"""
        use top_down
        {LOCK}
        block Map
        | # # # # # # # # # # |
        | # K S . D . > . G # |
        | # . # # # # # . # # |
        | # . . . . . . . # # |
        | # # # # # # # # # # |
        Main -> Map
        require no_bypass
    """
    assert build(text + "place 1 powerup on x == 5 and y == 3", (10, 5)).report.ok
    with pytest.raises(Unsatisfied, match="only a passage"):
        build(text, (10, 5))


@pytest.mark.parametrize(
    "rows",
    ["####P#### ####V#### #SK.D>.G# #.#####.# #.......#", "######### #G.SKD<.# #########"],
)
def test_a_gate_gets_no_credit_for_a_side_that_it_does_not_lead_to(rows):
    lines = "use top_down" + textwrap.dedent(LOCK) + "require no_bypass"
    assert faults(check("\n".join(rows.split()), lines), "no_bypass") == [("guards_nothing", "")]


@pytest.mark.parametrize("line", ["only_after(goal, key)", "widest_jump <= 2", "not reachable"])
def test_a_build_with_no_spawn_is_searched_from_its_lowest_ground(line):
    """Only tight inputs clear the spikes."""
    text = f"""
        movement runner(speed = 7.7)
        {LOCK * ("key" in line)}
        Main -> box bottom (100%, 1) split x {{ 5: surface, 6: spike, ~1: surface }}
                where(x == 1 and y == 1) put({"key" if "key" in line else "powerup"})
                where(x == 21 and y == 1) put(goal)
        require {line}
    """
    with pytest.raises(Unsatisfied, match=r"^(?!.*nothing to judge)"):
        build(text, (22, 6))
    if "key" in line:  # Past a gap that nobody clears, there is no order to judge.
        with pytest.raises(Unsatisfied, match="nothing to judge"):
            build(text.replace("6: spike", "9: spike"), (22, 6))
    else:
        assert build(text.replace("6: spike", "9: spike"), (22, 6)).report.ok


def test_a_negated_line_says_what_it_lacks():
    lines = "use top_down\nentity damsel\nrequire not route_through(spawn, damsel, goal)"
    assert "no `damsel`" in check("S.#.G", lines).report.requirements["route_through"].missing


def test_a_gate_that_nobody_gets_to_is_not_judged():
    level = check("S.K.#.D.G", "use top_down" + textwrap.dedent(LOCK) + "require no_bypass")
    assert level.report.requirements["no_bypass"].missing == "no player gets to any gate"


TWO_LOCKS = """
    state red = 0 in 0..1
    state blue = 0 in 0..1
    entity red_key { char = "r", gives = red }
    entity blue_key { char = "b", gives = blue }
    tile red_door { char = "R", solid, costs = red }
    tile blue_door { char = "B", solid, costs = blue }
    require no_bypass(blue_door)
"""


@needs_judge
@pytest.mark.parametrize("step", ["R", "."])
def test_a_door_that_is_left_shut_may_be_a_step_round_another(step):
    rows = ["." * 15] * 2 + [".......#......."] * 3 + ["....R..#.......", "Sr..R.bB......G"]
    level = check("\n".join([*rows, "#" * 15]).replace("R", step), TWO_LOCKS)
    found = exhaustive.search(as_saved(level), (0, 1), never_use=[(7, 1)], merge=(4500, 4500, 4000))
    assert ((8, 1) in found.touched) == (step == "R") == (not level.report.ok)


@pytest.mark.parametrize("sky", ["", ".........\n"])
def test_a_door_in_the_top_row_may_be_opened_from_above(sky):
    lines = 'state bombs = 1 in 0..1\ntile rubble { char = "o", solid, costs = bombs }\n'
    drawn = sky + "..#ooo#..\n..#.G.#..\nS.#####..\n#########"
    assert not check(drawn, lines + "require not winnable").report.ok
    assert check(drawn, lines.replace("= 1 in", "= 0 in") + "require not winnable").report.ok


def test_a_pit_may_be_bombed_from_on_top_of_the_level():
    lines = """
        movement runner(jump = 1.3)
        state bombs = 2 in 0..2
        tile rubble { char = "R", solid, costs = bombs, single }
        require winnable
    """
    drawn = "..#R#..\nS##R##G\n#######"
    assert not check(drawn, lines).report.ok
    assert check(drawn, lines.replace("= 2 in", "= 0 in")).report.ok


@pytest.mark.parametrize(("paid_up", "holds"), [(7.7, False), (5.5, True)])
def test_a_player_may_pay_for_a_gate_and_then_go_round_it(paid_up, holds):
    lines = f"""
        state gold = 1 in 0..1
        tile lock {{ char = "D", solid, costs = gold }}
        movement runner(speed = if gold > 0 then 5 else {paid_up})
        require no_bypass
    """
    rows = ["." * 15] * 6 + [".###^^^^^^####.", "H#############H", "H.S....D.....GH", "#" * 15]
    assert check("\n".join(rows), lines).report.ok == holds


@pytest.mark.parametrize(("below", "holds"), [(".", False), ("#", True)])
def test_a_door_high_in_a_wall_leads_to_the_floor_under_its_far_side(below, holds):
    rows = ["#" * 10, *[".....D...."] * 2, "SK...#....", *["##.###...."] * 5]
    drawn = "\n".join([*rows, f"##...{below}...G", "#" * 10])
    assert check(drawn, LOCK + "require no_bypass").report.ok == holds


def test_a_shut_door_under_a_hatch_is_its_floor():
    rows = ["..S.b.......", ".#########B#", *[".#########.#"] * 5, "..........G#", "#RRRRRRRR#R#"]
    drawn = "\n".join([*rows, "#^^^^^^^^#.#", "#" * 12])
    assert faults(check(drawn, TWO_LOCKS), "no_bypass") == [("bypassed", "")]


def test_a_least_time_to_a_spawn_in_mid_air_counts_its_own_cell():
    drawn, flag = "#S.F#\n" + "#.###\n" * 8 + "#####", 'entity flag { char = "F" }\n'
    assert not check(drawn, flag + "require time(flag, spawn) >= 30").report.ok
    assert check(drawn, flag + "require time(flag, spawn) >= 8").report.ok


def test_a_player_who_starts_in_the_target_has_a_head_start():
    lines = "use top_down\nrequire fair(x <= 2 or x >= 12)"
    assert faults(check("#.S........S.#", lines), "fair") == [("nearest", "")]
    assert check("#..S.......S.#", lines).report.ok


def test_a_zone_round_an_entity_is_timed_to_its_nearest_cell():
    lines = 'use top_down\nentity flag { char = "F" }\ntile hill { char = "h" }\nrequire fair({})'
    bent = "##########S###\n##########....\n#############.\n#############.\nS.........F..."
    assert check(bent, lines.replace("{})", "flag)")).report.ok
    assert not check(bent, lines.replace("{})", "ground in near(flag, 3))")).report.ok
    assert not check("#Sh...P....S#", lines.replace("{})", "powerup or hill)")).report.ok
    assert check("#Sh...P...hS#", lines.replace("{})", "powerup or hill)")).report.ok
    for spelling in ("powerup)", "not (not powerup and not goal))"):
        assert not check("P.S.P.......S.P", lines.replace("{})", spelling)).report.ok
    assert check("#Sh.h...h.hS#", lines.replace("{})", "hill not in near(spawn, 1))")).report.ok


def test_a_jump_that_needs_a_crouch_is_timed_like_any_other():
    drawn = "\n".join(["#" * 15, ".....^^^.......", *["." * 15] * 4, "S" + "." * 13 + "G"])
    lines = "movement runner(height = 1.8, crouch = 0.8)\nrequire winnable(places = nowhere)\n"
    for window, holds in ((8, True), (15, False)):
        level = check(drawn + "\n####^^^^^######", f"{lines}require input_window >= {window}")
        assert level.report.ok == holds


def test_a_jump_from_the_spawn_needs_no_timing_though_it_is_at_an_edge():
    lines = 'entity deck { acts_as = "platform", width = 3, char = "d" }\n'
    lines += "require input_window <= 12"
    rows = [*["#####" + "." * 13] * 4, "#####d" + "." * 12, "#####" + "." * 13]
    floor = "\n######.....#######"
    assert not check("\n".join([*rows, ".....S...........G"]) + floor, lines).report.ok
    assert check(("." * 18 + "\n") * 6 + "S................G" + floor, lines).report.ok


def test_a_goal_beyond_careful_play_is_not_left_out_of_the_widest_jump():
    sky = ("." * 18 + "\n") * 4 + "S................G\n"
    lines = "movement runner(speed = 7.7)\nrequire widest_jump <= 1"
    assert faults(check(sky + "######^^^^^^######", lines), "widest_jump") == [("too_tight", "")]
    assert check(sky + "####^^^^^^^^^^####", lines).report.ok


def test_a_time_among_blinking_tiles_has_only_the_wait_that_there_is():
    lines = 'tile laser { deadly, blinks = (200, 60), char = "l" }\nrequire fair'
    level = check("#" * 25 + "\n.S........l.P.l........S.\n" + "#" * 25, lines)
    assert all(200 < player.nearest_powerup < 240 for player in level.report.players)


def test_a_plain_target_is_not_moved_to_where_a_spawn_in_it_lands():
    drawn = "..S....\n" + ".......\n" * 6 + "....G..\n#######"
    with pytest.raises(levelc.InputError, match="not the place where it lands"):
        check(drawn, "require time(goal, y >= 8) <= 1s")
    assert check(drawn, "require time(goal, x == 2) <= 1s").report.ok


@pytest.mark.parametrize(("widest", "holds"), [(5, False), (6, True)])
def test_a_move_that_a_check_learns_is_as_wide_as_the_gap(widest, holds):
    drawn = ("." * 18 + "\n") * 4 + "S................G\n######......######"
    assert check(drawn, f"require winnable\nrequire widest_jump <= {widest}").report.ok == holds


def test_the_floor_under_spikes_is_no_room_to_land():
    drawn = ("." * 20 + "\n") * 5 + "S.........^G^^^^^^^^\n###>>>>>>>##########"
    assert not check(drawn, "use machines\nrequire input_window >= 5").report.ok
    assert check(drawn.replace("^", "."), "use machines\nrequire input_window >= 5").report.ok


def test_a_start_in_a_wall_proves_nothing_out_of_reach():
    lines = "use top_down\nrequire not reachable(items = goal, from = near(spawn, 1))"
    assert not check("#######\n#S...G#\n#######", lines).report.ok
    assert check("#######\n#S..#G#\n#######", lines).report.ok


def test_a_prize_that_only_tight_inputs_reach_is_not_taken_for_an_easier_one():
    lines = """
        movement runner(speed = 7.7)
        entity crown is powerup { char = "C" }
        require risk_reward(crown, harder = true)
    """
    sky, floor = ("." * 41 + "\n") * 4, "\n##^^^^^^####################^^^^^########"
    things = "P.........S.P...........................C"
    assert faults(check(sky + things + floor, lines), "risk_reward") == [("unproved", "")]
    assert check(sky + things.replace("P", ".", 1) + floor, lines).report.ok


def sealed(floor, ground):
    wall = "." * floor.index("D") + "#" + "." * (len(floor) - floor.index("D") - 1)
    drawn = "\n".join(["#" * len(floor), *[wall] * 4, floor, ground])
    lines = ("require no_bypass", "require not no_bypass")
    head = (
        'entity patrol { acts_as = "enemy", path = "floor", range = 4, char = "W" }'
        + textwrap.dedent(LOCK)
    )
    return [check(drawn, head + line) for line in lines]


@pytest.mark.parametrize("gap", [5, 6, 7])
def test_a_tight_jump_before_a_sealed_gate_is_no_way_round_it(gap):
    holds, negated = sealed("S.K...........D..G", ("###" + "." * gap).ljust(18, "#"))
    assert not faults(holds, "no_bypass") and not negated.report.ok
    assert holds.report.ok == (gap < 7)  # Nobody gets over the widest, so nothing is judged.


def test_a_guard_behind_a_sealed_gate_is_no_way_round_it():
    holds, negated = sealed("S.K...D..W..G.", "#" * 14)
    assert faults(holds, "no_bypass") == [("guards_nothing", "")]
    assert not negated.report.ok
    (warning,) = holds.warnings
    assert "(7, 1) is no safe place to wait" in warning


def test_a_hatch_with_no_floor_beside_it_is_judged_too():
    rows = ["#######", "#S.K..#", "###.#.#", "###D#.#", "###.#.#", "#.....#", "#######"]
    assert faults(check("\n".join(rows), LOCK + "require no_bypass"), "no_bypass") == [
        ("bypassed", "")
    ]
    rows[3] = "###D###"
    assert check("\n".join(rows), LOCK + "require no_bypass").report.ok


def test_a_player_who_starts_on_a_hatch_is_on_its_upper_side():
    rows = "#####\nK.S..\n##D#{}\n.....\nP....\n#####"
    assert check(rows.format("="), LOCK + "require no_bypass").report.ok
    assert faults(check(rows.format("."), LOCK + "require no_bypass"), "no_bypass")


@pytest.mark.parametrize(
    "rows",
    [
        ".....\n.....\nKSD.G\n#####",
        "KS...\n##D##\n.....\n....G\n#####",
        "KS...\n#DDD#\n#DDD#\n#^..G\n#####",
    ],
)
def test_a_player_falls_through_a_door_that_is_opened_underfoot(rows):
    level = check(rows, LOCK + "require winnable", routes=True)
    saved = as_saved(level)
    assert level.report.ok
    assert [side_view.replays(side_view.Map(saved), route) for route in saved["routes"]] == [
        True
    ] * 2


def test_a_race_to_what_nobody_can_reach_is_not_judged():
    rows = "\n".join([".....P.....", *["..........."] * 6, "S.........S", "###########"])
    (verdict,) = check(rows, "require fair(powerup)").report.requirements.values()
    assert verdict.fails and "out of every side's reach" in verdict.missing


def test_the_solver_blocks_a_route_that_the_search_finds():

    rows = enumerate(LEAP.split())
    write("leap.txt", "\n".join(r[:9] + "?" + r[10:] if 0 < n < 16 else r for n, r in rows))
    grammar = f"""use platformer\n{LOCK.replace("    ", "")}
level Main from "leap.txt"
Main -> spare where(x == 9 and y in 4..18) surface
require winnable(places = nowhere)
"""
    plain = compiler.build(write("plain.lg", grammar), "1", {})
    gated = compiler.build(write("gated.lg", grammar + "require only_after(goal, key)"), "1", {})
    assert (plain.tile(9, 10).name, gated.tile(9, 10).name) == ("air", "surface")
    assert gated.report.attempts == 1


def test_an_upper_bound_that_only_hurrying_meets_is_told_from_one_that_nothing_does():
    rows = "..........\n......G...\n....###...\nS...###...\n##########"
    careful = check(rows, "require reachable").report.players[0].nearest["goal"]
    found = [
        faults(check(rows, f"require time(spawn, goal) <= {most}"), "time")
        for most in (careful, careful - 1, 20)
    ]
    assert found == [[], [("hurried", "")], [("too_late", "")]]


def test_a_least_time_steers_placing_by_the_quickest_play():
    lines = "Main -> frame(border)\nplace 1 spawn\nplace 1 goal\nrequire time(spawn, goal) >= 100"
    level = build(lines, size=(18, 4))
    (left, *_), (right, *_) = sorted(at for _, at, _ in level.entities)
    assert (right - left - 0.8) * 7.5 + 1.5 >= 99
    with pytest.raises(Unsatisfied):
        build(lines.replace("place 1 spawn", "place 1 spawn on x == 1 and y == 1"), size=(15, 4))
