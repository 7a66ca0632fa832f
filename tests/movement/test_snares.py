"""Spots that are no places, where a player can still be stuck alive."""

import random

import pytest
from conftest import build, check, faults
from support.random_maps import random_map

import levelc

LINES = "use machines\nrequire winnable\nrequire no_dead_ends\n"
SNARED = {("winnable", "snared"), ("no_dead_ends", "snared")}
CASES = {
    "steam": (["!!!", "###"], ""),
    "a gale": ([")))", "###"], "let wind_speed = 12"),
    "a floor that hurts": (["...", "ppp"], 'tile prickles { solid, hurts, char = "p" }'),
    "a saw that only hurts": (
        ["*..", "###"],
        'entity saw { acts_as = "hazard", char = "*", hurts = true, path = (2, 0) }',
    ),
    "a lift over spikes": ([".L.", "^^^"], ""),
    "a floor under a lift's top": (["...", "#L#"], ""),
    "a blinking platform": (
        ["ppp", "###"],
        'tile flash { one_way, blinks = (1s, 1s), char = "p" }',
    ),
    "low slopes": (["...", "141"], "movement runner(height = 0.4, width = 0.5)"),
}


def pit(rows, depth):
    inner = ["..."] * (depth - 1) + rows
    sky = ["." * 9] * 5 + ["S.......G"]
    return "\n".join([*sky, *(f"###{row}###" for row in inner), "#" * 9])


@pytest.mark.parametrize("name", CASES)
def test_a_deep_pit_is_a_trap_whatever_its_floor(name):
    rows, lines = CASES[name]
    assert faults(check(pit(rows, 7), LINES + lines)) >= SNARED


@pytest.mark.parametrize("name", CASES)
def test_a_shallow_one_is_not(name):
    rows, lines = CASES[name]
    assert not faults(check(pit(rows, 2 - ("lift" in name)), LINES + lines))


@pytest.mark.parametrize("rows", [["...", "CCC", "^^^"], [".W.", "###"], ["))^", "###"]])
def test_nobody_is_stuck_where_staying_kills(rows):
    assert not faults(check(pit(rows, 7), LINES + "let wind_speed = 12"))


@pytest.mark.parametrize("rows", [["#W#", "###"], ["}{#", "###"], ["56#", "^^#"], ["!!#", "56#"]])
def test_a_player_can_live_on_an_enemy_between_thorns_or_across_blinkers(rows):
    width = rows[0].replace("#", "")
    narrow = "#.#" if len(width) == 1 else "..#"
    assert faults(check(pit(rows, 8).replace("###...###", f"###{narrow}###"), LINES)) >= SNARED


def test_an_enemy_that_never_gets_out_from_under_a_player_needs_a_way_out():
    deep, shallow = (pit(["W.#", "###"], n).replace("###...###", "###..####") for n in (8, 2))
    level = check(deep, LINES, routes=True)
    left_alone = level.routes[0]._replace(inputs=((26, 4800, ""), (3600, 0, "")))
    assert len(list(levelc.replay(level, left_alone))) > 3600
    assert faults(level) >= SNARED
    assert not faults(check(shallow, LINES))


def test_only_the_places_asked_for_count():
    drawn = pit(["!!!", "###"], 7)
    assert not faults(check(drawn, "use machines\nrequire winnable(places = y > 5)"))
    assert faults(check(drawn, "use machines\nrequire winnable(only_reached = true)"))
    covered = drawn.replace("###...###", "###===###", 1)
    lines = "use machines\nmovement runner(drop = false)\nrequire winnable({})"
    assert faults(check(covered, lines.format("")))
    assert not faults(check(covered, lines.format("only_reached = true")))


def test_a_switch_may_shut_the_way_out():
    lines = 'state shut\ntile step { one_way = not shut, char = "p" }\nentity lever { char = "v", toggles = shut }'
    drawn = pit(["ppp", "...", "!!!", "###"], 3).replace("S.", "Sv")
    assert faults(check(drawn, LINES + lines)) >= SNARED
    assert not faults(check(drawn.replace("p", "="), LINES + lines))


def test_a_build_keeps_no_such_pit():
    text = """
        use machines
        Main -> split x { 4: Bank(spawn), 3: Pit, 4: Bank(goal) }
        Bank(thing) -> box bottom (100%, 8) surface  shift(1, 8) box bottom left (1, 1) thing
        Pit -> split y { pick(1, 2, 6): surface, 1: steam, ~1: nothing }
        require no_dead_ends
    """
    for seed in range(4):
        level = build(text, (11, 13), seed)
        assert level.setting.tiles[level.grid[5, 6, 0]].name == "steam"


@pytest.mark.parametrize("seed", range(12))
def test_steam_hides_no_trap_that_air_would_show(seed):
    clear = random_map(seed, "SG", "########").splitlines()
    floors = [
        "".join(
            "!" if (c, under) == (".", "#") and x % 7 < 5 else c
            for x, (c, under) in enumerate(zip(row, below, strict=False))
        )
        for row, below in zip(clear, [*clear[1:], clear[-1]], strict=False)
    ]
    lines = "use machines\nrequire no_dead_ends"
    assert bool(faults(check("\n".join(floors), lines))) >= bool(
        faults(check("\n".join(clear), lines))
    )


LOCK = """
state keys = 0 in 0..1
entity key { char = "k", gives = keys }
tile lock { char = "d", solid, costs = keys }
"""
STUCK = {("winnable", "stuck"), ("no_dead_ends", "trapped")}
REACHED = "require winnable(only_reached = true)\nrequire no_dead_ends(only_reached = true)\n"


@pytest.mark.parametrize("floor", "#>/")
@pytest.mark.parametrize("lines", [LINES, "use machines\n" + REACHED], ids=["all", "reached"])
def test_a_shaft_under_a_trapdoor_is_a_trap_whatever_its_floor(floor, lines):
    def shaft(depth):
        return "\n".join(["S.k.G...#", "#######d#", *["#######.#"] * depth, f"#######{floor}#"])

    assert faults(check(shaft(6), lines + LOCK)) == STUCK
    assert not faults(check(shaft(6).replace("k", "."), lines + LOCK))


@pytest.mark.parametrize("floor", "#</")
def test_a_pit_that_is_walked_into_is_reached_whatever_its_floor(floor):
    drawn = "\n".join(["S.G......", *["######..."] * 7, "######" + floor * 3])
    assert faults(check(drawn, "use machines\n" + REACHED)) == STUCK


def beyond(gap):
    rows = ["G.....S", "#" * 8 + "^" * gap + "#" * 8, *["#" * (16 + gap)] * 5]
    return "\n".join(row.ljust(18 + gap, ".") for row in [*[""] * 5, *rows, "#" * (18 + gap)])


def test_a_trap_beyond_a_tight_jump_is_reached_but_not_beyond_an_impossible_one():
    lines = "movement runner(speed = 7.7)\n" + REACHED
    level = check(beyond(6), lines, routes=True)
    leap = ((14, 4620, ""), (1, 4620, "J"), (200, 4620, ""))
    *_, (_, height) = levelc.replay(level, level.routes[0]._replace(inputs=leap))
    assert height == 36_000 and faults(level) == STUCK
    assert not faults(check(beyond(9), lines))


def test_a_build_with_open_tiles_leaves_no_trap_beyond_a_tight_jump():
    rows = "\n".join(f"  | {' '.join(row)} |" for row in beyond(6).splitlines())
    text = "movement runner(speed = 7.7)\nMain -> Map  box top left (1, 1) optional surface\n"
    with pytest.raises(levelc.Unsatisfied):
        build(f"{text}{REACHED}block Map\n{rows}", (24, 13))
    assert build(f"{text}require winnable(places = nowhere)\nblock Map\n{rows}", (24, 13))


CURSE = """
state cursed
entity curse { char = "h", gives = cursed }
movement runner(jump = if cursed then 1.2 else 3.3)
entity ferry { acts_as = "platform", char = "l", path = (-7, 0) }
"""
WALL = ["...............G.", "...............##"]


@pytest.mark.parametrize(
    ("rows", "thing"),
    [
        (["###?########", ".........#..", ".....k.S.d.G"], "d"),
        (["############", "##.......#..", ".?.......#..", "##.......#..", "##...k.S.d.G"], "d"),
        ([".S" + "." * 15, ".?" + "." * 15, *["." * 17] * 3, *WALL, WALL[1]], "h"),
        (
            ["." * 17] * 2 + [*WALL, "?...........S..##", "........l########", "^" * 9 + "#" * 8],
            "h",
        ),
    ],
    ids=["in a ceiling", "up a wall", "under the spawn", "past a lift"],
)
@pytest.mark.parametrize("flag", ["true", "false"])
def test_what_is_used_in_mid_air_can_spoil_a_game(rows, thing, flag):
    drawn = "\n".join([*rows, "#" * len(rows[0])])
    lines = f"require winnable(only_reached = {flag})\n{LOCK}{CURSE}"
    assert faults(check(drawn.replace("?", thing), lines)) == {("winnable", "stuck")}
    assert not faults(check(drawn.replace("?", "#" if thing == "d" else "."), lines))


def test_a_door_that_no_jump_gets_to_wastes_no_key():
    rows = ["###d########", *[".........#.."] * 6, ".....k.S.d.G", "#" * 12]
    assert not faults(check("\n".join(rows), "require winnable" + LOCK))


@pytest.mark.parametrize(("gap", "expected"), [(6, {("winnable", "stuck")}), (9, set())])
def test_a_key_may_be_wasted_early_on_a_door_past_a_tight_jump(gap, expected):
    """Past the first door are boots, a second key, and the goal."""
    boots = 'state shod\nentity boots { char = "b", gives = shod }\n'
    runner = "movement runner(speed = if shod then 14 else 7.7)\n"
    floor = "Gkb...d.k.S...." + "." * gap + ".....d."
    roof = "".join("#" if c == "d" else "." for c in floor)
    drawn = "\n".join(["#" * len(floor), *[roof] * 5, floor, "#" * 15 + "^" * gap + "#" * 7])
    lines = LOCK.replace("0..1", "0..2") + boots + runner
    assert faults(check(drawn, f"{lines}require winnable(places = x > 6 and x < 15)")) == expected


@pytest.mark.parametrize("seed", range(8))
def test_a_trap_among_what_is_reached_is_one_among_all_places(seed):
    """On the way, the verifier must agree with the solver about every line."""
    dice = random.Random(seed)
    cells = [*"SGkdd", *(dice.choice("...#") for _ in range(49))]
    dice.shuffle(cells)
    drawn = "\n".join(["".join(cells[n : n + 9]) for n in range(0, 54, 9)] + ["#" * 9])
    others = "require fall_limit(2)\nrequire no_bypass" + LOCK
    assert faults(check(drawn, REACHED + others)) <= faults(check(drawn, LINES + others))
