"""Proofs among things that move, link, break and slope. The second simulator plays their routes."""

import random
import re

import pytest
from conftest import as_saved, build, check, faults
from judges.side_view import Map, replays
from support.machine_levels import LINES, MAPS, TILES

import levelc
from levelc.algorithms.grid import cell_at, position
from levelc.base.errors import InputError
from levelc.model.report import HOLDS
from levelc.movement.hops import planner
from levelc.movement.legs import runs_of
from levelc.query.world import World

WINNABLE = "require reachable\nrequire winnable"
CEILING = 'movement runner(top_edge = "wall")'


def checked(drawn, *lines, routes=True):
    return check("\n".join(drawn.split()), "\n".join([TILES, *lines]), routes)


def named(name, lines=WINNABLE):
    return checked(MAPS[name], LINES.get(name, ""), lines)


def assert_replays(level):
    saved = as_saved(level)
    assert any(route["end"] == e["at"] for route in saved["routes"] for e in goals_of(saved))
    assert all(replays(Map(saved), route) for route in saved["routes"])


def goals_of(saved):
    return [entity for entity in saved["entities"] if entity["kind"] == "goal"]


@pytest.mark.parametrize("name", MAPS)
def test_each_machine_is_got_through_by_a_route_that_replays(name):
    level = named(name)
    assert not faults(level)
    assert_replays(level)
    world = World.of(level)
    for route in level.routes:
        ends = ([cell_at(at, level.size)] for at in route[:2])
        assert route.frames <= world.travel.times(*ends)[0, 0]


@pytest.mark.parametrize("name", ["lift", "hoist", "blinking", "patrol", "bounce", "crushers"])
def test_a_timed_move_works_whenever_the_player_arrives(name):
    level, dice = named(name), random.Random(1)
    graph, saved = World.of(level).ways.graph, as_saved(level)
    timed = [e for e in range(len(graph.move)) if (m := graph.local_move(e)) and m.cue.period > 1]
    assert timed
    for edge in timed:
        move, longest = graph.local_move(edge), int(graph.frames[edge])
        for clock in dice.sample(range(600), 10):
            inputs = [*graph.inputs(edge, longest, clock)]
            start, end = (position(cell, level.size) for cell in move[:2])
            runs = runs_of([(0, "")] * clock + inputs)
            route = {"start": start, "end": end, "frames": clock + len(inputs), "inputs": runs}
            assert len(inputs) <= longest
            assert replays(Map(saved), route)


@pytest.mark.parametrize(
    ("name", "gone"),
    [
        ("lift", "L"),
        ("hoist", "U"),
        ("wind", "w"),
        ("crumbling", "c"),
        ("bounce", "f"),
        ("blinking", "[12]"),
        ("doors", "I"),
    ],
)
def test_without_its_machine_a_map_is_proved_unwinnable(name, gone):
    assert not faults(
        checked(re.sub(gone, ".", MAPS[name]), LINES.get(name, ""), "require not winnable")
    )
    assert faults(named(name, "require not winnable")) == {("winnable", HOLDS)}


@pytest.mark.parametrize(
    ("name", "without"),
    [
        ("aiming", "aimed_dash = false"),
        ("grabbing", "ledge_grab = false"),
        ("crawling", "crouch = 0"),
        ("refills", "dash = 0"),
    ],
)
def test_an_ability_is_proved_to_be_needed(name, without):
    assert not faults(named(name, f"require not winnable with runner({without})"))


def test_a_hazard_that_never_leaves_a_corridor_blocks_it():
    saw = 'entity saw { char = "z", acts_as = "hazard", path = (2, 0), speed = 1 }'
    level = checked("######### S..z....G #########", saw, "require winnable")
    assert faults(level) == {("winnable", "no_way")}


def test_a_pit_with_a_belt_for_a_floor_is_a_dead_end():
    drawn = "S.....G ##...## ##...## ##...## ##...## ##>>>##"
    level = checked("....... ....... " + drawn, "require no_dead_ends")
    (verdict,) = level.report.requirements.values()
    assert {violation.at[:2] for violation in verdict.violations} == {(2, 1), (3, 1), (4, 1)}


def test_a_one_way_link_can_strand_a_player():
    level = checked("S.I.G#.O. #########", CEILING, "require winnable")
    assert faults(level) == {("winnable", "stuck")}


def test_links_work_from_above_and_with_slow_tiles():
    lines = """use top_down
        tile mud { pace = 50%, char = "m" }
        entity stairs { char = "D", acts_as = "link", to = "stairs" }
        require winnable
        require time(spawn, goal) <= 61"""
    level = check("SmD#D.G", lines + "\n", routes=True)
    assert faults(level) == {("time", "too_late")}
    assert level.report.players[0].nearest["goal"] == 24 + 24 + 1 + 12 + 12
    assert [*levelc.replay(level, level.routes[-1])][-1] == (6 * 36_000 + 18_000, 0)


def test_routes_avoid_what_hurts_unless_the_runner_endures():
    drawn = "####### S..s..G #######"
    assert faults(checked(drawn, "require winnable")) == {("winnable", "no_way")}
    assert faults(checked(drawn, "require not winnable"))
    assert not faults(checked(drawn, "movement runner(endures = true)\nrequire winnable"))


ROTTEN = "............... ............... ............... S.............G ###....r....###"


def test_a_tile_that_never_comes_back_is_a_way_but_no_promise():
    level = checked(ROTTEN, "require winnable(places = nowhere)")
    assert not faults(level)
    assert_replays(level)
    for line in ("winnable", "no_dead_ends", "route_through(spawn, goal, spawn)"):
        with pytest.raises(InputError, match="wastes `rotten`, which never comes back"):
            checked(ROTTEN, f"require {line}")


def test_a_crumbling_tile_that_nothing_relies_on_is_covered():
    assert not faults(checked("........ ........ S......G ###rr###", "require winnable"))
    with pytest.raises(InputError, match="wastes `rotten`"):
        checked("........ ........ S......G ###rr### ########", "require winnable")


def test_no_route_stands_on_what_another_has_broken():
    drawn = "......... ......... ....P...G ggggggggg ......... S........ #########"
    level = checked(drawn, "require winnable(places = nowhere)")
    assert not faults(level)
    assert_replays(level)


PLATES = """
state open
entity opener { char = "+", sets = open }
entity shutter { char = "-", clears = open }
tile gate { char = "Y", solid = not open }
require winnable(places = nowhere)
"""


@pytest.mark.parametrize("library", ["platformer", "top_down"])
@pytest.mark.parametrize(
    ("row", "wins"),
    [("S.+..Y.G", True), ("S.+.-.YG", False), ("S-+.Y.-G", True)],
)
def test_a_pressure_plate_always_triggers(library, row, wins):
    level = check(f"########\n{row}\n########", f"use {library}\n{PLATES}", routes=True)
    assert faults(level) == (set() if wins else {("winnable", "no_way")})
    if wins:
        assert_replays(level)


@pytest.mark.parametrize(
    ("drawn", "fault"),
    [
        ("..+.Y. S...YG ######", "must lie on a plain floor"),
        ("S.+.YG ##>###", "must lie on a plain floor"),
        ("S..+YG ######", "must not touch a tile that changes"),
    ],
)
def test_a_plate_that_no_step_can_be_proved_onto_is_refused(drawn, fault):
    with pytest.raises(InputError, match=fault):
        checked(drawn, PLATES)


def test_a_runner_can_jump_over_a_plate():
    level = check(".....#..\n.....#..\n.....#..\n.....#..\nS+.-.Y.G\n########", PLATES, True)
    assert not faults(level)
    assert_replays(level)


@pytest.mark.parametrize(("thick", "bombs", "wins"), [(18, 1, False), (1, 1, True), (2, 2, True)])
def test_a_bomb_opens_a_single_cell(thick, bombs, wins):
    wall = "#" * thick
    level = check(
        f"XX{'X' * thick}XX\n..{wall}..\n..{wall}..\nS.{wall}.G\nXX{'X' * thick}XX",
        f"state bombs = {bombs} in 0..4\ntile surface {{ costs = bombs, single }}\n"
        "require winnable(places = nowhere)",
        routes=True,
    )
    assert (not faults(level)) == wins
    if wins:
        assert [*levelc.replay(level, level.routes[0])][-1][0] // 36_000 == thick + 3


def test_machines_and_keys_work_together():
    keys = 'state key\nentity key_ { char = "k", gives = key }\ntile lock { char = "Y", solid, costs = key }'
    drawn = """
        ..#......................
        ..#......................
        ..#......................
        ..#......................
        G.Y.S...................k
        #######.L.............###"""
    level = checked(drawn, keys, CEILING, WINNABLE)
    assert not faults(level)
    assert_replays(level)


def test_a_lift_carries_a_player_across_a_wrap():
    drawn = """
        ...........#...........
        ...........#...........
        ...........#...........
        ...........#...........
        ..........G#S..........
        ........#######.L......"""
    level = checked(drawn, "wrap x", CEILING, "require winnable")
    assert not faults(level)
    assert_replays(level)


def test_what_was_planned_before_changes_no_result():
    def routes():
        return [named(name).routes for name in ("patrol", "crumbling")]

    planner._planners.clear()
    first = routes()
    checked(MAPS["patrol"].replace("e.P", "eP."), WINNABLE)
    assert routes() == first


def test_placed_enemies_leave_a_way():
    text = """use machines
        Main -> frame(border) { put left (spawn)  put right (goal) }
        place 2 patrol on ground and x > 8 and x < 22 apart 6
        require winnable"""
    assert_replays(build(text, (32, 8), routes=True))


def test_a_faster_hazard_leaves_a_tighter_window():
    def window(there):
        laser = f"tile laser {{ blinks = ({there}, {120 - there}) }}"
        tiles = re.sub("tile laser .*", laser.replace("{", '{ deadly, char = "!",'), TILES)
        level = check("#######\nS..!..G\n#######", tiles + "require winnable")
        return levelc.difficulty(level)[0].window

    # The slowest laser leaves more frames than are measured.
    assert 5 <= window(95) < window(85) < window(30) == 30


def test_lifts_that_differ_spoil_a_symmetry():
    def level(rules):
        text = f"""use machines
            Main -> frame(border) {rules}
            place 2 spawn on ground mirrored
            prefer symmetric"""
        return faults(build(text, (20, 9)))

    lift = "box (1, 1) lift(path = (1, 2))"
    assert not level(f"mirror x {{ {lift} }}")
    assert level(f"split x {{ ~1: {lift}, ~1: {lift} }}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('entity a { acts_as = "platfrom" }', "nothing `acts_as`"),
        ('entity a { acts_as = "hazard", path = (1, 2, 3) }', "a `path` is up to"),
        ('entity a { acts_as = "hazard", speed = 0 }', "`speed` must be a number"),
        ('entity a { act_as = "hazard" }', "did you mean `acts_as`"),
        ('entity a { acts_as = "hazard", pth = (1, 0) }', "did you mean `path`"),
        ('entity a { acts_as = "hazard", pause = 0.5 }', "for seconds, write 0.5s"),
        ('entity a is goal { acts_as = "enemy" }', "stays in its cell"),
        ("tile a { slope = (0, 1) }", "must be solid"),
        ("tile a { solid, slope = (1, 1) }", "must differ"),
        ("tile a { solid, returns = 1s }", "has `returns`"),
        ("tile a { solid, hitbox = 0.5 }", "has a `hitbox`"),
        ("tile a { solid, blinks = 2s }", "how long it is there"),
        ("tile a { solid, single }", "only a door"),
        ("movement runner(crouch = 0.9)", "less than `height`"),
    ],
)
def test_a_machine_that_makes_no_sense_is_refused(line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build(f"{line}\nMain -> surface")


@pytest.mark.parametrize("rows", ["S{0}G #{1}#", "S{2}G #{3}#"])
def test_a_belt_or_a_wind_that_is_faster_than_the_runner_can_be_ridden(rows):
    drawn = rows.format(*(char * 18 for char in ".>)#"))
    level = check(
        "\n".join(drawn.split()),
        "use machines\nlet belt_speed = 9\nlet wind_speed = 12\nrequire winnable",
        True,
    )
    assert not faults(level)
    assert_replays(level)


PLATED = """
use top_down
state on
entity plate { char = "p", sets = on }
tile gate { char = "D", solid = not on }
require winnable(places = nowhere)
"""


def test_a_walker_steps_onto_a_plate_from_a_one_way_tile():
    level = check("#########\n#S.>p.DG#\n#########", PLATED, routes=True)
    assert level.report.ok and level.routes[-1].frames == 72


@pytest.mark.parametrize(
    ("rows", "frames"), [(["S..##", ".p.DG"], 17 + 36), (["Sp#D", "..G."], 17 + 12)]
)
def test_a_walker_goes_diagonally_onto_a_plate_or_past_its_corner(rows, frames):
    level = check("\n".join(rows), PLATED + "movement walker(diagonal = true)", routes=True)
    (route,) = (route for route in level.routes if route.end[0] > 1)
    *_, (x, y) = levelc.replay(level, route)
    assert route.frames == frames and (x // 36_000, y / 36_000, 0) == route.end


def test_cutting_the_corner_of_a_plate_does_not_press_it():
    level = check("Sp####\n...D.G", PLATED + "movement walker(diagonal = true)", routes=True)
    cut = level.routes[0]._replace(inputs=((17, 3000, "D"), (48, 3000, "")), uses=())
    *_, (x, _) = levelc.replay(level, cut)
    assert x // 36_000 == 2


def test_a_link_is_entered_as_soon_from_the_left_as_from_the_right():
    lines = """
        movement runner(speed = 6, top_edge = "wall")
        entity entry { char = "a", acts_as = "link", to = "exit" }
        entity exit { char = "e" }
        require fair
    """
    level = check("Pe#aS##Sa#eP\n############", lines, routes=True)

    def goes_through(start, stick, frames):
        route = level.routes[0]._replace(
            start=(start, 1, 0), inputs=((frames, stick, ""), (1, 0, "E"))
        )
        *_, (x, _) = levelc.replay(level, route)
        return x // 36_000 in (1, 10)

    for start, stick in ((4, -3600), (7, 3600)):
        assert [goes_through(start, stick, frames) for frames in (6, 7)] == [False, True]


@pytest.mark.parametrize("rows", [["#.....##", "#G.S..)#"], ["......))", "G..S..))"]])
def test_a_player_who_is_blown_against_a_wall_can_run_away_from_it(rows):
    level = check(
        "\n".join(["#" * 8, *rows, "#" * 8]), "use machines\nrequire winnable", routes=True
    )
    *_, (x, _) = levelc.replay(
        level, level.routes[0]._replace(inputs=((60, 4800, ""), (200, -4800, "")))
    )
    assert level.report.ok and x // 36_000 <= 1
