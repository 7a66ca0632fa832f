"""Spots that are no places, where a player can still be stuck alive."""

import pytest
from conftest import build, check, faults
from support.random_maps import random_map

import levelc

LINES = "use machines\nrequire winnable\nrequire no_dead_ends\n"
SNARED = {("winnable", "snared"), ("no_dead_ends", "snared")}
STUCK = {("winnable", "stuck"), ("no_dead_ends", "trapped")}
REACHED = "require winnable(only_reached = true)\nrequire no_dead_ends(only_reached = true)\n"
BOTH = pytest.mark.parametrize("lines", [LINES, "use machines\n" + REACHED], ids=["all", "reached"])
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
    # The floor round a lift is a place, and faults in places are reported first.
    assert faults(check(pit(rows, 7), LINES + lines)) == (STUCK if "top" in name else SNARED)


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


@BOTH
def test_a_player_may_be_shut_out_on_top_of_the_level(lines):
    drawn = "=======\n.......\nS.....G\n#######"
    level = check(drawn, lines, routes=True)
    *_, (_, height) = levelc.replay(
        level, level.routes[0]._replace(inputs=((1, 0, "J"), (99, 0, "")))
    )
    assert height == 4 * 36_000 and faults(level) == SNARED
    assert not faults(check(drawn.replace("=", ".", 1), lines))
    for setting in ("drop = true", 'top_edge = "wall"', 'side_edges = "deadly"'):
        assert not faults(check(drawn, f"{lines}movement runner({setting})"))


CRAWLING = """
movement runner(height = 1.8, crouch = 0.8)
state shut
entity key { char = "k", gives = shut }
tile gate { char = "O", solid = shut }
tile gale { push = 10, char = "g" }
"""


@BOTH
@pytest.mark.parametrize(
    ("drawn", "trap", "harmless"),
    [
        ("#########\n###...###\n###===###\n#.......#\n#S.....G#", "=", "."),
        (".....######\n.....######\nG.S..O...k#", "k", "."),
        (".....#####\n.....#####\nG.S..gggg#", "g", "."),
    ],
    ids=["a loft", "a gate", "a gale"],
)
def test_a_crawl_space_needs_a_way_out(lines, drawn, trap, harmless):
    drawn += "\n" + "#" * drawn.index("\n")
    assert faults(check(drawn, lines + CRAWLING)) == SNARED
    assert not faults(check(drawn.replace(trap, harmless), lines + CRAWLING))


@BOTH
@pytest.mark.parametrize(
    "step",
    [
        'state keys = 1 in 0..1\ntile lock { char = "p", solid, costs = keys }',
        'tile rotten { char = "p", solid, crumbles = 0.5s }',
    ],
    ids=["a door", "a rotten block"],
)
def test_a_step_that_can_be_wasted_is_no_way_out(lines, step):
    drawn = pit(["p..", "...", "!!!", "###"], 3)
    assert faults(check(drawn, lines + step)) == SNARED
    assert not faults(check(drawn.replace("p", "="), lines + step))


def test_a_pit_is_judged_with_what_it_takes_to_get_there():
    lines = """
state boots
movement runner(air_jumps = boots)
entity pair { char = "b", gives = boots }
tile seal { char = "O", solid = not boots }
"""
    pit = ["########..####"] * 3 + ["########!!####"]
    drawn = "\n".join(["#" * 14, "#....#.......#", "#Sb..O......G#", *pit, "#" * 14])
    assert not faults(check(drawn, LINES + lines))
    assert faults(check(drawn.replace("O", "."), LINES + lines)) == SNARED


@BOTH
@pytest.mark.parametrize(
    "plug",
    [
        'tile plug { char = "p" }',
        'tile plug { char = "p", solid, crumbles = 0.5s }',
        'tile plug { char = "p", deadly, hitbox = 0.15, faces = "right" }',
        'state keys = 1 in 0..1\ntile plug { char = "p", solid, costs = keys }',
    ],
)
def test_a_fall_is_endless_unless_something_is_sure_to_stop_it(lines, plug):
    drawn = "###.###\n###.###\n#.....#\n#.....#\n#S...G#\n###p###\n###.###"
    lines += f"wrap y\n{plug}"
    assert ("no_dead_ends", "endless_fall") in faults(check(drawn, lines))
    assert not faults(check(drawn.replace("p", "="), lines))


def test_an_endless_fall_spoils_a_game_only_if_there_is_no_steering_out_of_it():
    lines = "use machines\nwrap y\nrequire winnable"
    sealed = "########.#\n#......#.#\n#S.G.D.#D#\n########.#"
    assert faults(check(sealed, lines)) == {("winnable", "snared")}
    assert not faults(check(sealed.replace("D", ".").replace("#.#\n", "..#\n"), lines))


def test_a_build_takes_the_steam_out_of_a_trap_or_adds_a_way_out():
    text = """
        use machines
        Main -> box bottom (100%, 5) surface
                shift(0, 1) box middle bottom (3, 4) Pit
                shift(0, 5) box left bottom (1, 1) spawn
        Pit -> air  box bottom (100%, 1) optional steam  box left (1, 100%) spare ladder
        require no_dead_ends
    """
    for seed in range(4):
        assert build(text, (9, 7), seed).tile(3, 3).name == "ladder"


@pytest.mark.parametrize("flag", ["true", "false"])
@pytest.mark.parametrize("floor", ["water", "lantern", "oak_fence"])
def test_a_minecraft_shaft_is_a_trap_whatever_its_floor(floor, flag):
    def shaft(depth):
        text = f"""
            use minecraft
            Main -> box bottom (100%, 6, 100%) stone
                    shift(0, {6 - depth}, 0) box middle bottom (1, {depth}, 1) Shaft
                    shift(0, 6, 0) box left back bottom (1, 1, 1) spawn
            Shaft -> air  box bottom (1, 1, 1) {floor}
            prefer no_dead_ends(only_reached = {flag})
        """
        return faults(build(text, (7, 9, 7)))

    assert shaft(5) == {("no_dead_ends", "snared")}
    assert not shaft(1)


@pytest.mark.parametrize(("hung", "is_trap"), [("nothing", False), ("lantern.hanging", True)])
def test_a_swimmer_needs_headroom_to_get_out_over_a_slab(hung, is_trap):
    text = f"""
        use minecraft
        Main -> box bottom (100%, 2, 100%) stone
                shift(0, 1, 0) box middle bottom (3, 1, 3) Well
                shift(0, 2, 0) box left back bottom (1, 1, 1) spawn
        Well -> shift(0, 1, 0) stone_slab
                box middle (1, 1, 1) {{ water  shift(0, 1, 0) air  shift(0, 3, 0) {hung} }}
        prefer no_dead_ends(only_reached = true)
    """
    assert bool(faults(build(text, (7, 8, 7)))) == is_trap


def test_a_minecraft_pit_is_reached_by_a_drop_that_hurts():
    text = """
        use minecraft
        Main -> box bottom (100%, 7, 100%) stone
                shift(0, 1, 0) box middle bottom (1, 6, 1) air
                shift(0, 7, 0) box left back bottom (1, 1, 1) spawn
        prefer no_dead_ends(only_reached = true)
    """
    assert faults(build(text, (7, 10, 7))) == {("no_dead_ends", "snared")}


SLIME = 'entity slime { acts_as = "enemy", char = "e" }\n'


@pytest.mark.parametrize(
    ("drawn", "lines"),
    [
        (pit(["ee#", "###"], 6).replace("###...###", "###..####"), SLIME),
        (
            pit(["e.#", "###"], 6).replace("###...###", "###.#####"),
            SLIME + "movement runner(height = 1.8)",
        ),
        ("=##ee##\n.......\nS.....G\n#######", SLIME),
        (
            "###c###\n.......\nS.....G\n#######",
            'tile crate { solid, breaks, returns = 2s, char = "c" }',
        ),
        (
            "\n".join(["." * 10, "S........G", *["###H.#.###"] * 5, "###Hu#.###", "####^#^###"]),
            'entity deck { char = "u", acts_as = "platform", width = 5 }',
        ),
    ],
    ids=["two enemies", "a niche", "enemies for a lid", "a crate for a lid", "a parted platform"],
)
def test_a_player_can_be_shut_in_by_things_that_move_or_return(drawn, lines):
    assert faults(check(drawn, "use machines\n" + REACHED + lines)) == SNARED


def test_a_way_out_may_need_a_player_to_stand_up():
    lines = LINES + "movement runner(height = 1.8, crouch = 0.8, ledge_grab = {})"
    assert not faults(check(pit(["!!!", "###"], 5), lines.format("true")))
    assert faults(check(pit(["!!!", "###"], 5), lines.format("false"))) == SNARED


def test_a_link_into_a_crawl_space_is_no_way_out():
    lines = """
movement runner(height = 1.8, crouch = 0.8)
entity way_in { char = "i", acts_as = "link", to = "way_out" }
entity way_out { char = "o" }
"""
    rows = ["##.......", "##.......", "o..S.G...", *["#######.#"] * 4, "#######!#", "######i!#"]
    assert faults(check("\n".join([*rows, "#" * 9]), "use machines\n" + REACHED + lines)) == SNARED


@pytest.mark.parametrize(
    ("floor", "step", "is_trap"),
    [("iron_bars", "stone", False), ("lantern", "stone", True), ("iron_bars", "oak_fence", True)],
)
def test_a_fence_is_higher_than_a_block_and_a_lantern_lower(floor, step, is_trap):
    text = f"""
        use minecraft
        Main -> box left bottom (2, 4, 1) stone  box bottom (100%, 1, 1) stone
                shift(2, 1, 0) box left bottom (1, 2, 1) {{ stone  box top (1, 1, 1) {step} }}
                shift(3, 1, 0) box left bottom (1, 1, 1) {floor}
                shift(0, 4, 0) box left bottom (1, 1, 1) spawn
        prefer no_dead_ends
    """
    assert bool(faults(build(text, (4, 8, 1)))) == is_trap
