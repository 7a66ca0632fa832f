"""`symmetric`, `even_exposure` and `even_height`, and the search for twins."""

import random
from itertools import product

import numpy as np
import pytest
from conftest import as_saved, build, check, faults
from judges.side_view import Map, replays
from support.random_maps import random_map

from levelc import InputError, verify
from levelc.algorithms.grid import cell_at
from levelc.query import symmetry, vantage
from levelc.query.matches import simulate
from levelc.query.world import World

NAMES = ("any", "ring", "mirror", "half_turn", "quarter_turn")
LEFT_TURN, FLIP = str.maketrans(">A<V", "A<V>"), str.maketrans("><", "<>")


def translated(cells, table):
    return np.array([[char.translate(table) for char in row] for row in cells])


def turned(cells):
    return translated(np.rot90(cells), LEFT_TURN)


def flipped(cells):
    return translated(cells[:, ::-1], FLIP)


def text(cells):
    return "\n".join(map("".join, cells))


def marked(level, name="symmetric"):
    """As (row, column) of the text."""
    violations = level.report.requirements[name].violations
    return {(level.size[1] - 1 - v.at[1], v.at[0]) for v in violations}


def symmetric_map(dice, kind):
    """Random parts, each with a spawn, and the lines of grammar that the map needs."""
    top_down = kind in ("half_turn", "quarter_turn") or dice.random() < 0.5
    part = np.array(dice.choices("....#^" + "><AV" * top_down, k=25)).reshape(5, 5)
    part[dice.randrange(5), dice.randrange(5)] = "S"
    if kind == "quarter_turn":
        half = np.vstack([part, turned(part)])
        cells = np.hstack([half, turned(turned(half))])
    elif kind == "ring":
        cells = np.tile(part, dice.randint(2, 6))
    else:
        cells = np.hstack([part, flipped(part) if kind == "mirror" else turned(turned(part))])
    wrap = dice.choice(["x, y"] + ["x"] * (kind != "quarter_turn") + ["none"] * (kind != "ring"))
    return cells, "use top_down\n" * top_down + f"wrap {wrap}\n"


def brute_force(cells, lines):
    """How many flips, turns and rolls leave the text as it is."""
    views = [cells]
    for _ in range(3 * ("top_down" in lines)):
        views.append(turned(views[-1]))
    wraps = ("x, y" in lines, "wrap x" in lines)
    views = views if wraps[0] == wraps[1] else views[::2]
    shifts = list(product(*(range(n if w else 1) for n, w in zip(cells.shape, wraps, strict=True))))
    return sum(
        np.array_equal(np.roll(view, shift, (0, 1)), cells)
        for view in (*views, *map(flipped, views))
        for shift in shifts
    )


@pytest.mark.parametrize("kind", NAMES[1:])
def test_a_symmetric_map_passes_and_one_changed_tile_is_pointed_at(kind):
    every = "".join(f'require symmetric("{name}")\n' for name in NAMES)
    for seed in range(6):
        dice = random.Random(seed)
        cells, lines = symmetric_map(dice, kind)
        if "wrap x" in lines:
            cells = np.roll(cells, dice.randrange(5), axis=1)
        own = ("symmetric", f"symmetric#{NAMES.index(kind) + 1}")
        for is_broken in (False, True):
            if is_broken:
                at = tuple(dice.choice(np.argwhere(cells != "S").tolist()))
                cells[at] = "." if cells[at] == "#" else "#"
            level = check(text(cells), lines + every)
            world, players = World.of(level), len(level.spawns)
            verify.verify(level, world)
            assert len(symmetry.symmetries(world)) == brute_force(cells, lines)
            assert len(symmetry.twins(world)) == (players if is_broken else 1)
            assert symmetry.sides_are_twins(world) != is_broken
            for name in own:
                assert level.report.requirements[name].ok != is_broken
                if is_broken:
                    assert at in marked(level, name)
                    assert len(marked(level, name)) == (2 if players == 2 else 1)


def test_a_spawn_out_of_place_is_pointed_at():
    level = check(".S....S.....S..\n###^####^####^#", "wrap x\nrequire symmetric")
    assert marked(level) == {(0, 11), (0, 12)}


def test_looks_do_not_count_but_kinds_and_pace_do():
    assert check("S..S\nX###", "require symmetric").report.ok
    crown = 'entity crown is powerup { char = "C" }\nrequire symmetric'
    assert marked(check("SPCS\n####", crown)) == {(0, 1), (0, 2)}
    mud = 'use top_down\ntile mud { pace = 50%, char = "m" }\nrequire symmetric'
    assert marked(check("Sm,S", mud)) == {(0, 1), (0, 2)}


def test_a_mirror_makes_two_teams_alike_but_not_four_players():
    drawn = "S.S..S.S\n########"
    assert check(drawn, "teams 2\nrequire symmetric").report.ok
    assert check(drawn, 'require symmetric("mirror")').report.ok
    assert len(marked(level := check(drawn, "require symmetric"))) == 4
    assert symmetry.twins(World.of(level)) == [[1, 15], [5, 11]]


def test_a_symmetry_must_keep_teams_together():
    level = check("S..S..S..S..\n#=^#=^#=^#=^", "wrap x\nteams 2")
    assert symmetry.twins(World.of(level)) == [[1, 13], [7, 19]]


def test_what_can_not_be_judged_is_never_ok():
    assert faults(check("S..S\n####", 'require symmetric("half_turn")')) == {
        ("symmetric", "impossible")
    }
    assert not check("....\n####", "require symmetric").report.ok
    for drawn, lines in (
        ("S...\n####", "require symmetric\nrequire even_exposure\nrequire even_height"),
        ("S..S\n####", "use top_down\nrequire even_height"),
        ("S..S\n####", "wrap y\nrequire even_height"),
    ):
        assert all(verdict.skipped for verdict in check(drawn, lines).report.requirements.values())
    with pytest.raises(InputError, match="did you mean `mirror`"):
        check("S..S\n####", 'require symmetric("miror")')


def test_exposure_and_height_by_hand():
    # Of the 10 places to stand, 2 are on the left. The right spawn lands a tile above those.
    drawn = "..#....S...\n..#........\nS.#########\n###########"
    lines = "require even_exposure({}%)\nrequire even_height({})"
    level = check(drawn, lines.format(59, 0))
    world = World.of(level)
    assert vantage.exposures(world, [1, 31]).tolist() == [200, 800]
    assert marked(level, "even_exposure") == marked(level, "even_height") == {(0, 7)}
    assert check(drawn, lines.format(60, 1)).report.ok


def test_twins_round_a_wrap_are_equally_exposed():
    for seed in range(8):
        cells, lines = symmetric_map(random.Random(seed), "ring")
        cells[-1][cells[-1] != "S"] = "#"
        world = World.of(level := check(text(cells), lines))
        spawns = [cell_at(at, level.size) for at in level.spawns]
        assert len(set(vantage.exposures(world, spawns).tolist())) == 1


def test_exposure_and_height_agree_with_the_verifier():
    outcomes = set()
    for seed in range(30):
        dice = random.Random(seed)
        lines = f"teams {dice.choice([0, 2])}\nwrap {dice.choice(['none', 'x'])}\n"
        lines += f"require even_exposure({dice.randint(0, 30)}%)\n"
        lines += f"require even_height({dice.randint(0, 4)})"
        level = check(random_map(seed, "S" * dice.randint(2, 5)), lines)
        found = verify.findings(level, World.of(level))
        for (name, verdict), searched in zip(level.report.requirements.items(), found, strict=True):
            assert {(v.reason, cell_at(v.at, level.size)) for v in verdict.violations} == searched
            outcomes.add((name, verdict.ok))
    assert len(outcomes) == 4


def test_fair_brings_them_only_if_asked():
    drawn = "S......S\n########"
    assert list(check(drawn, "require fair(ground)").report.requirements) == ["fair"]
    asked = check(drawn, "require fair(ground, exposure = true, height = true)")
    assert list(asked.report.requirements) == ["fair", "even_exposure", "even_height"]


def test_they_steer_the_spawns():
    """Each stair is two cells of the same height, so chance would hardly ever find a pair."""
    stairs = "Main -> repeat x 2 box bottom (2, index + 1) surface\nplace 2 spawn\n"
    for seed in range(3):
        level = build(stairs + "require even_height(0)", (120, 62), seed)
        assert level.report.attempts == 1 and level.spawns[0][1] == level.spawns[1][1]
    rooms = "use top_down\nMain -> where(speckle(25%)) wall\nplace 6 spawn\n"
    assert build(rooms + "require even_exposure(0.5%)", (20, 20)).report.attempts == 1


@pytest.mark.parametrize("line", ["fair", "even_height", "even_exposure"])
def test_sides_are_not_compared_if_a_player_has_nowhere_to_land(line):
    drawn = "." * 13 + "\nP....S.S....P\n#####CCC#####"
    assert (line, "no_footing") in faults(check(drawn, f"use machines\nrequire {line}"))


def test_a_spawn_with_nowhere_to_land_can_still_be_got_to():
    drawn = "." * 13 + "\nP....S.S....P\n#####CCC#####"
    assert not check(drawn, "use machines\nrequire not time(spawn, spawn) <= 5s").report.ok


LIFT = 'use machines\nentity hoist { acts_as = "platform", width = 3, char = "h", path = (0, 4) }\n'
TOWER = ["." * 15, ".......P.......", *[".....#####....."] * 4, "S..h.#####.h..S", "#" * 15]


def test_twins_among_machines_have_the_same_times_and_both_routes_replay():
    level = check("\n".join(TOWER), LIFT + "require fair", routes=True)
    routes = [route for route in level.routes if route.end == (7, 6, 0)]
    assert level.report.ok and len(routes) == 2 and routes[0].frames == routes[1].frames
    assert all(replays(Map(as_saved(level)), r._asdict()) for r in routes)


PIPE = """
    entity pipe { acts_as = "link", to = "outlet", char = "d" }
    entity outlet { char = "e" }
    require fair(head_start = 0, careful = 100%, simulated = false)
"""


def test_mirrored_tiles_make_no_twins_if_only_one_side_has_a_device():
    level = check("." * 20 + "\nP.......S..Sd.....eP\n" + "#" * 20, PIPE, routes=True)
    slow, quick = (player.nearest_powerup for player in level.report.players)
    assert quick < slow / 2
    assert not level.report.ok and not simulate(World.of(level)).twin_groups
    assert all(replays(Map(as_saved(level)), route._asdict()) for route in level.routes)


def test_routes_that_were_not_found_prove_no_map_unfair():
    drawn = "\n".join(TOWER).replace(".", "=", 1)
    assert not check(drawn, LIFT + "require not fair").report.ok
    assert check("S.P.........S\n#############", "require not fair").report.ok


def test_what_one_team_owns_must_have_a_copy_that_the_other_owns():
    lines = """
        use top_down
        teams 2
        entity flag { team = 1, char = "F" }
        require symmetric
    """
    assert faults(check("..F..\nS...S\n..F..", lines)) == {("symmetric", "unmatched")}
    assert not faults(check("..F..\nS...S\n..F..", lines.replace("team = 1, ", "")))


def test_a_mirror_image_that_is_slid_along_is_no_mirror_image():
    drawn, lines = "S.##....\n........\n....S.##", "use top_down\nwrap x\nrequire symmetric"
    assert faults(check(drawn, lines + '("mirror")')) and not faults(check(drawn, lines))


def test_a_link_across_a_wrap_is_like_its_copy():
    lines = """
        use platformer
        wrap x
        entity exit { char = "a" }
        entity entry { char = "b", acts_as = "link", to = "exit" }
        require symmetric
    """
    assert not faults(check("a..S...ba..S...b\n" + "#" * 16, lines))


MIRRORED = """
use minecraft
Main -> box bottom (100%, 1, 100%) stone
        shift(0, 1, 0) {{ mirror x box left bottom (1, 1, 1) spawn  box middle bottom (1, 1, 1) powerup }}
        shift(2, {y}, 0) box left bottom (1, 1, 1) {block}
prefer symmetric
"""


@pytest.mark.parametrize(
    ("block", "y", "matters"),
    [
        ("white_carpet", 1, True),
        ("blue_ice", 0, True),
        ("soul_sand", 0, True),
        ("oak_log.x", 0, False),
        ("poppy", 1, False),
    ],
)
def test_blocks_are_compared_by_how_they_play(block, y, matters):
    assert bool(faults(build(MIRRORED.format(block=block, y=y), (15, 5, 1)))) == matters


@pytest.mark.parametrize("roll", [0, 10])
def test_sight_halfway_round_a_wrap_goes_both_ways(roll):
    row = "....S....#....S....."
    drawn = row[roll:] + row[:roll] + "\n" + "#" * 20
    assert not check(drawn, "wrap x\nrequire no_sight(spawn)").report.ok


@pytest.mark.parametrize("line", ["even_height", "even_exposure(within = 100%)"])
def test_the_extra_player_of_a_larger_team_is_not_overlooked(line):
    assert not check("S.S...S\n#######", f"teams 2\nrequire {line}").report.ok
    assert check("S.S.S.S\n#######", f"teams 2\nrequire {line}").report.ok


STATED = """
    use top_down
    teams 2
    entity red is spawn { team = 2, char = "r" }
    entity blue is spawn { team = 1, char = "b" }
"""


@pytest.mark.parametrize("name", ["fair", "even_exposure", "even_odds", "symmetric"])
def test_teams_that_the_spawns_state_must_be_those_that_are_judged(name):
    assert (name, "other_team") not in faults(check("rr...P...bb", f"{STATED}require {name}"))
    for line in (f"require {name}", f"require not {name}"):
        assert (name, "other_team") in faults(check("rb...P...br", STATED + line))


def test_a_line_that_selects_by_team_needs_the_stated_numbers():
    lines = STATED + 'entity flag { team, char = "F" }\nrequire time(spawn, own(flag)) <= 2s'
    assert check("bF.....Fr", lines).report.ok
    assert {reason for _, reason in faults(check("rF.....Fb", lines))} == {"other_team"}


@pytest.mark.parametrize(
    ("things", "floor", "lines"),
    [
        (".*", "##", "use machines"),
        ("..", "..", ""),
        ("..", "^#", ""),
        (".t", "##", 'use machines\ntile thorn { hurts, char = "t" }'),
        (".t", "##", 'state up\ntile trap { deadly = up, char = "t" }'),
    ],
)
def test_every_kind_of_hazard_must_be_as_far_from_each_side(things, floor, lines):
    def drawn(right, under):
        return ("." * 21 + "\n") * 3 + f"{things}.S......P......S.{right}\n{floor}{'#' * 17}{under}"

    lines += "\nrequire fair(hazards = true, simulated = false)"
    assert faults(check(drawn("..", "##"), lines)) == {("fair", "hazard")}
    assert check(drawn(things[::-1], floor[::-1]), lines).report.ok


def test_a_deep_pit_and_a_deadly_edge_are_hazards():
    sky, lines = ("." * 21 + "\n") * 3, "require fair(hazards = true, simulated = false)"
    players = "...S......P......S...\n"
    deep = sky + players + ("#." + "#" * 19 + "\n") * 4 + "#^" + "#" * 19
    assert faults(check(deep, lines)) == {("fair", "hazard")}
    shifted = sky + "..S......P......S....\n" + "#" * 21
    edges = 'movement runner(side_edges = "deadly")\n'
    assert faults(check(shifted, edges + lines)) == {("fair", "hazard")}
    assert check(shifted, lines).report.ok  # With walls at the sides, nothing can harm anyone.


@pytest.mark.parametrize(
    ("drawn", "lines"),
    [
        ("..S.........P.........S.. #.##################=====", ""),
        ("...S....P.......P....S... ./##########^############", "use machines"),
        ("...S....P.......P....S... CCC#########^############", "use machines"),
        ("################# #^..S...P...S..## ###############^# #################", "use top_down"),
    ],
)
def test_a_hazard_counts_just_if_a_player_can_get_to_it(drawn, lines):
    rows = ["." * drawn.index(" ")] * 3 * ("top_down" not in lines) + drawn.split()
    level = check("\n".join(rows), f"{lines}\nrequire fair(hazards = true)")
    assert faults(level) == {("fair", "hazard")}


def test_a_wall_that_blinks_hides_nobody():
    drawn = "....B....\n.S..B..S.\n#########"
    for mechanics, expected in (("", set()), ("blinks = (1s, 9s, 1s),", {"no_sight"})):
        lines = f'tile screen {{ solid, {mechanics} char = "B" }}\nrequire no_sight(spawn)'
        assert {name for name, _ in faults(check(drawn, lines))} == expected


def test_twins_must_be_alike_for_each_kind_of_target():
    lines = 'entity crown { char = "C" }\nrequire fair(crown or (y == 1 and x == 1))'
    assert faults(check(".C..S.........S..C.\n" + "#" * 19, lines)) == {("fair", "nearest")}


@pytest.mark.parametrize("kind", ["spawn", "powerup"])
def test_the_brink_has_the_hazards_that_earlier_lines_placed(kind):
    text = f"use machines\nMain -> frame(border)\nplace 3 saw on ground\nplace 6 {kind} on ground not in brink()"
    for seed in range(4):
        entities = build(text, (21, 6), seed).entities
        saws, others = ([e.at[0] for e in entities if e.kind == k] for k in ("saw", kind))
        assert min(abs(saw - other) for saw, other in product(saws, others)) > 1
