"""Input windows, against an independent replay, and what is built on them."""

import pytest
from conftest import as_saved, build, check, faults, run, write
from judges import side_view, timing
from support.courses import course, demand
from support.random_maps import random_map

import levelc
from levelc import InputError
from levelc.algorithms.grid import position
from levelc.model.selection import GOALS, SPAWNS
from levelc.query.world import World


def gap(width):
    return course("#" * 8 + "." * width + "#" * 8)


FALLS = """
use machines
state keys = 0 in 0..1
entity key { char = "k", gives = keys }
tile lock { char = "d", solid, costs = keys }
entity pipe { char = "a", acts_as = "link", to = "outlet" }
entity outlet { char = "b" }
"""


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(["S.k.....", "###d####", *["." * 8] * 4, ".......G"], id="a trapdoor"),
        pytest.param(["....#.b.", *["....#..."] * 5, "S.a.#..G"], id="a link"),
        pytest.param(["S.......", "###C####", *["." * 8] * 4, ".......G"], id="a crumbling floor"),
    ],
)
def test_every_kind_of_drop_counts_as_a_fall(rows):
    drawn = "\n".join(["#" * 8, *rows, "#" * 8])
    assert check(drawn, FALLS + "require fall_limit(6)").report.ok
    assert ("fall_limit", "too_far") in faults(check(drawn, FALLS + "require fall_limit(5.9)"))


def test_the_widest_jump_is_that_of_any_one_player():
    drawn = ("." * 12 + "\n") * 4 + "S.G.......S.\n####^^^^^###"
    assert faults(check(drawn, "require widest_jump <= 4")) == {("widest_jump", "too_wide")}
    assert check(drawn, "require widest_jump in 4..5").report.ok


def test_a_share_over_the_whole_gets_no_hint_to_add_its_sign():
    with pytest.raises(InputError) as raised:
        check(gap(1), "require fair(powerup, within = 200%)")
    assert not raised.value.diagnostic.hints


def replayed(level, start=None, goal=None):
    """For each timed move of the easiest route: its window, and that of the judge's replay."""
    world, scenery = World.of(level), side_view.Map(as_saved(level))
    if start is None:
        (start,), (goal,) = world.cells(SPAWNS), world.cells(GOALS)
    route = world.ways.difficulty(world.entities).easiest(start, [goal])
    for crossing, used in route.steps if route else ():
        if crossing and (attempt := crossing.best.attempt):
            ledge = [position(crossing.landing, level.size)[:2]]
            for x, y in ledge:
                near = [(x - 1, y), (x + 1, y)]
                near += [(x, y + 1)] * (scenery.ladder(x, y) or scenery.water(x, y))
                near += [(x, y - 1)] * (scenery.ladder(x, y - 1) or scenery.water(x, y - 1))
                near = [scenery.wrapped(*at) for at in near]
                ledge += [at for at in near if at not in ledge and scenery.is_place(*at)]
            wanted = set() if used is None else {position(used, level.size)[:2]}

            def arrives(body, touched, ledge=ledge, wanted=wanted):
                feet = {scenery.wrapped(x, body.y // side_view.TILE) for x in body.columns()}
                return wanted <= touched and not feet.isdisjoint(ledge)

            assert crossing.best.window >= route.window
            early = min(0, attempt.start)
            inputs = [(frame - early, *rest) for frame, *rest in attempt.inputs]
            yield crossing.best.window, timing.window(scenery, attempt[:2], inputs, arrives)
        if used is not None:
            assert scenery.use(position(used, level.size)[:2])


@pytest.mark.parametrize("width", [3, 4, 5])
def test_a_gap_has_the_window_that_trying_every_frame_finds(width):
    scenery = side_view.Map(as_saved(check(gap(width), "")))
    found = demand(gap(width))
    # A tile takes 7.5 frames, so where the run starts can make a frame's difference.
    assert found.window == max(
        timing.widest_running_jump(scenery, (x, 1), 8 + width) for x in (0, 1)
    )
    assert (found.tightest, found.mechanics) == ((7, 1, 0), ("jump",))


def test_walks_steps_and_hurdles_are_not_tight():
    assert demand(course("#" * 9))[3:] == (30, None, ())
    hurdle = "." * 16 + "\n" + ("." * 7 + "#" + "." * 8 + "\n") * 2
    drawn = ("." * 16 + "\n") * 5 + hurdle + course("#" * 16, "S......#", 0)
    assert demand(drawn)[3:] == (30, None, ("jump",))


def test_stopping_on_a_pillar_is_an_input_too():
    # The body may stop anywhere in 1.6 tiles, which it runs in 12 frames.
    assert demand(course("########...#...########")).window == 12


def test_the_easiest_route_counts_and_not_the_quickest():
    rows = gap(5).split()
    rows[2], rows[3:6] = "..H==============....", [row[:2] + "H" + row[3:] for row in rows[3:6]]
    rows[6] = "S.H" + rows[6][3:]
    assert demand("\n".join(rows))[3:] == (30, None, ())


BOOTS = """
state boots
entity winged { char = "B", gives = boots }
movement runner(air_jumps = boots)
"""


def test_an_ability_that_is_picked_up_makes_a_level_easier():
    floor = "#" * 8 + "....." + "#" * 8
    assert demand(course(floor), BOOTS).window == 11
    assert demand(course(floor, "S.B"), BOOTS)[3:] == (30, None, ("jump", "air jump"))
    assert demand(course("#########.#########", "S.B"), BOOTS).mechanics == ("jump",)
    high = course(floor).split()
    high[3] = "...B" + high[3][4:]
    pairs = list(replayed(check("\n".join(high), BOOTS)))
    assert pairs and all(claimed == judged for claimed, judged in pairs)


def test_windows_replay_on_random_maps():
    pairs = [p for seed in range(14) for p in replayed(check(random_map(seed, "SG"), ""))]
    assert len(pairs) > 5 and all(claimed <= judged for claimed, judged in pairs)
    assert any(claimed == judged < 30 for claimed, judged in pairs)


def test_moves_that_check_found_are_timed():
    lines = "movement runner(height = 1, width = 0.9, margin = 0.05, jump = 4.3)\nrequire reachable"
    pairs = []
    for seed in (2, 5, 11):
        level = check(random_map(seed, "S", "########=^", (11, 9)), lines)
        for local, _ in level.setting.learnt:
            pairs += replayed(level, local.source, local.target)
    assert pairs and all(1 < claimed <= judged for claimed, judged in pairs)


def test_bounds_and_where_they_fail():
    lines = "".join(f"require input_window {op} 11\n" for op in ("==", ">", "<"))
    verdicts = check(gap(5), lines).report.requirements.values()
    found = [[(v.reason, v.at) for v in verdict.violations] for verdict in verdicts]
    assert found == [[], [("too_tight", (7, 1, 0))], [("too_easy", (0, 1, 0))]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("require input_window >= 1s", "only up to 30 frames"),
        ("require input_window <= 30", "only up to 30 frames"),
        ("use top_down\nrequire input_window >= 5", "only a `runner`"),
    ],
)
def test_what_cannot_be_measured_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        check("S.G\n###", lines)


def test_the_best_prize_is_placed_where_it_is_harder_to_get():
    text = """
        entity crown is powerup { char = "C" }
        Main -> box bottom (100%, 1) split x { 3: surface, 5: nothing, ~1: surface }
                where(y == 1 and x == 9) spawn  where(y == 1 and x == 11) powerup
        place 1 crown
        require risk_reward(crown, harder = true)
    """
    for seed in range(3):
        assert next(e.at for e in build(text, (30, 7), seed).entities if e.kind == "crown")[0] < 3
    lines = 'entity crown is powerup { char = "C" }\nrequire risk_reward(crown, harder = true)'
    assert faults(check("SP....C\n#######", lines)) == {("risk_reward", "no_tighter")}


@pytest.mark.parametrize(
    "runner", ["", "coyote = 0.1s", "speed = 10, jump = 2.3", "acceleration = 60", "width = 0.5"]
)
def test_an_upper_bound_is_proved_only_if_no_frame_gives_a_wider_window(runner):
    for width in (3, 4, 5):
        level = check(course("#" * 9 + "." * width + "#" * 4), f"movement runner({runner})")
        scenery, world = side_view.Map(as_saved(level)), World.of(level)
        true = max(timing.widest_running_jump(scenery, (x, 1), 9 + width) for x in (0, 1))
        ends = *world.cells(SPAWNS), *world.cells(GOALS)
        assert not world.rulings.needs_late_jump(*ends, true - 1)
        assert world.rulings.needs_late_jump(*ends, true + 1)


def test_holding_the_button_gives_no_wider_window():
    """The wall lines the player up, so a jump on landing would come just in time."""
    drawn = course("S.#####.....##########", "", 5) + "\n#######.....##########"
    level = check(drawn, "require input_window <= 12", routes=True)
    assert not faults(level)
    for frame in range(1, 120, 7):
        inputs = ((frame, 4800, ""), (200, 4800, "J"))
        runner = side_view.Runner(side_view.Map(as_saved(level)), 0, 1)
        assert not all(runner.frame(s, keys) for frames, s, keys in inputs for _ in range(frames))
        replayed = levelc.replay(level, level.routes[0]._replace(inputs=inputs))
        assert max(runner.x, list(replayed)[-1][0]) < 12 * 36_000


def test_a_small_landing_proves_no_upper_bound():
    level = check(course("########...#...########"), "require input_window <= 12")
    assert faults(level) == {("input_window", "unproved")}
    lines = 'entity crown is powerup { char = "C" }\nrequire risk_reward(crown, harder = true)'
    pillars = course("########..#..#..########", "SP").replace("G", "C")
    assert faults(check(pillars, lines)) == {("risk_reward", "unproved")}


def test_the_command_names_what_is_missing():
    write("map.txt", "S..\n###")
    assert "no goal or power-up" in run("difficulty", "map.txt").stderr
    assert "did you mean `goal`" in run("difficulty", "map.txt", "--to", "gaol").stderr


@pytest.mark.parametrize("tile", ["C", "5"])
def test_a_machine_underfoot_makes_no_jump_easier(tile):
    for floor in ("#######?.....########", "########...?...########"):
        plain = demand(course(floor.replace("?", "#"))).window
        assert demand(course(floor.replace("?", tile)), "use machines").window <= plain


def test_a_belt_that_slows_the_run_up_widens_the_window():
    drawn = course("######<<<.....######")
    lines = "use machines\nlet belt_speed = 6\nrequire input_window <= 12"
    level = check(drawn, lines, routes=True)

    def arrives(frame):
        inputs = ((frame, 4800, ""), (1, 4800, "J"), (150, 4800, ""))
        *_, last = levelc.replay(level, level.routes[0]._replace(inputs=inputs))
        return last[0] > 19 * 36_000

    assert sum(map(arrives, range(80, 150))) > 12
    assert faults(level) == {("input_window", "too_easy")}
    assert not faults(check(drawn.replace("<", "#"), lines))


def test_a_prize_whose_window_is_not_measured_is_not_proved_harder():
    rows = ["#" + "." * 26 + "#" + "." * 15 + "#"] * 5
    rows[2] = rows[2][:19] + "W" + rows[2][20:]
    rows += ["#.P..........S.............D..............Q#"]
    lines = """
        state boots
        movement runner(dash = if boots then 5 else 3)
        entity crown is powerup { char = "Q" }
        entity wings { char = "W", gives = boots }
        tile gate { char = "D", solid = not boots }
        require risk_reward(crown, harder = true)
    """
    drawn = "\n".join(["#" * 44, *rows, "####^^^^^^^^#######^".ljust(44, "#")])
    assert faults(check(drawn, lines)) == {("risk_reward", "unproved")}


def test_an_item_that_only_unlisted_moves_get_to_may_be_past_a_long_fall():
    rows = [
        "." * 12,
        "S..........G",
        "#####CC#####",
        *["." * 12] * 6,
        "." * 10 + "P.",
        "#####^^#####",
    ]
    level = check("\n".join(rows), "use machines\nrequire fall_limit(4)")
    assert faults(level) == {("fall_limit", "out_of_reach")}


def test_a_slow_start_on_ice_widens_the_window():
    lines = "use elements\nmovement runner(speed = 8.4, ice = 5)\nrequire input_window <= 6"
    assert faults(check(course("IIIIII......########"), lines)) == {("input_window", "unproved")}


def test_a_hazard_behind_a_take_off_makes_no_jump_late():
    rows = ["####" + "." * 24, *["####^" + "." * 23] * 3, "S" + "." * 26 + "G"]
    drawn = "\n".join([*rows, "######..######CCCCC#########"])
    assert faults(check(drawn, "use machines\nrequire input_window <= 12"))


def test_a_crawl_under_a_hazard_makes_no_jump_late():
    drawn = ".^^^^.........\nS............G\n######..#CCC##"
    lines = "use machines\nmovement runner(height = 1.8, crouch = 0.8)\nrequire input_window <= 12"
    assert faults(check(drawn, lines))


@pytest.mark.parametrize(("barbs", "is_easy"), [((), True), ((5,), True), ((7, 2), False)])
def test_a_turn_after_a_wall_jump_is_timed_and_one_clear_wall_needs_none(barbs, is_easy):
    rows = [[*"###...###"] for _ in range(12)]
    for row, column in zip(barbs, (3, 5), strict=False):
        rows[row][column] = "^"
    rows[-1][4] = "S"
    drawn = "\n".join([*["." * 9] * 4, "G" + "." * 8, *map("".join, rows), "#" * 9])
    level = check(drawn, "movement runner(wall_jump = true)\nrequire winnable")
    windows, judged = zip(*replayed(level), strict=True)
    assert windows == judged and (min(windows) > 20) == is_easy
    # The list of moves has no way past two barbs, and no line asks for one here.
    (row,) = levelc.difficulty(check(drawn, "movement runner(wall_jump = true)"))
    assert row.window == min(windows)


@pytest.mark.parametrize(
    "line",
    [
        "input_window(to = powerup) >= 4",
        "time(spawn, powerup) <= 5s",
        "routes(spawn, powerup) >= 1",
    ],
)
def test_every_line_about_a_trip_looks_for_the_unlisted_move_that_it_takes(line):
    """The only way is out to the prize and back, in one jump."""
    drawn = "\n".join([*["......."] * 3, "....P..", ".......", "..S....", "..#...."])
    assert check(drawn, f"require {line}").report.ok


def test_a_wind_overhead_makes_no_jump_late():
    """Hops on the spot, at any pace, carry a player to the edge and over it."""
    drawn = ".....G\n.....=\n))))).\nS.....\n#####^"
    lines = "use elements\nuse machines\nmovement runner(rise = 0.2)\nrequire input_window <= 26"
    assert faults(check(drawn, lines)) == {("input_window", "unproved")}


@pytest.mark.parametrize(
    ("runner", "bound"),
    [("speed = 12, acceleration = 16, wall_jump = true", 20), ("acceleration = 5", 29)],
    ids=["gliding from a wall jump", "by taps of the stick"],
)
def test_no_late_jump_is_proved_for_a_player_who_may_edge_up_to_the_brink(runner, bound):
    drawn = "######\n.....G\n.....=\n......\nS.....\n#####^"
    lines = f"movement runner(rise = 0.15, {runner})\nrequire input_window <= {bound}"
    assert faults(check(drawn, lines))


@pytest.mark.parametrize("overhead", ["^^}", "^^."])
def test_a_player_may_line_up_under_a_platform_and_jump_through_it(overhead):
    """The wall under the upper route's platform leaves a standing jump past the hazard."""
    rows = ["." * 15, "." * 14 + "G", "." * 13 + "==", f".........{overhead}...", "." * 15]
    rows += [".........===^^^", "............###", "G........S..###", "#.....#########"]
    assert faults(check("\n".join(rows), "use machines\nrequire input_window <= 15"))
