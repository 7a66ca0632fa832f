"""The player among things that move, link, slope, push and vanish."""

import random
import textwrap

import pytest
from conftest import check, write
from movement.test_edges import EDGES, spelt
from support.machine_levels import LINES, MAPS, TILES
from support.map_editors import load
from support.player import (
    PHONE,
    agree,
    cells,
    clocked_tab,
    ghosts_agree,
    hold,
    play,
    spills,
    without_routes,
)
from support.random_maps import KEYS, random_map, random_rooms
from support.studios import chromium

import levelc
from levelc.model.level import Route
from levelc.model.units import TILE

RUNNERS = [
    "dash = 3, aimed_dash = true, wall_slide = 3, ledge_grab = true, crouch = 0.5",
    "height = 1.7, crouch = 0.8, ledge_grab = true, drop = true, coyote = 0.1s, hop = 1",
    "width = 1, height = 1, wall_jump = true, wall_slide = 2, air_jumps = 1, ledge_grab = true",
    "speed = 14, acceleration = 40, width = 0.3, dash = 2, aimed_dash = true, air_jumps = 1",
    "jump = 2, speed = 5, height = 1.2, crouch = 0.4, dash = 4, drop = true",
]
RAMPS = {"/": (0, 1), "z": (1, 0), "a": (0, 0.5), "b": (0.5, 1), "c": (1, 0.5), "d": (0.5, 0)}
HILLS = ["/z", "/#z", "abcd", "ab#z", "z/", "dab", "/", "c"]
LINKS = """
    state open
    tile gate { solid = not open, char = "g" }
    entity door  { acts_as = "link", to = "door", char = "O" }
    entity plate { sets = open, char = "p" }
    entity reset { clears = open, char = "q" }
"""
MACHINES = f"""
    {LINKS}
    trait hurts
    tile ramp  {{ solid, slope = (0, 1), char = "/" }}
    tile belt  {{ solid, push = 3, char = ">" }}
    tile wind  {{ push = -2, char = "w" }}
    tile steam {{ hurts, char = "s" }}
    tile flash {{ solid, blinks = (2s, 1s), char = "F" }}
    tile crumb {{ solid, crumbles = 0.5s, char = "C" }}
    tile brick {{ solid, breaks, char = "B" }}
    tile earth {{ solid, digs, char = "E" }}
    entity lift {{ acts_as = "platform", width = 3, path = (6, 0), speed = 3, char = "1" }}
    entity saw  {{ acts_as = "hazard", path = (-3, 0), char = "3" }}
    entity grub {{ acts_as = "enemy", char = "4" }}
    entity crystal {{ acts_as = "refill", char = "6" }}
"""
BOMBS = """
    state bombs = 2 in 0..2
    tile rubble { solid, costs = bombs, single, char = "R" }
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def page(browser):
    with clocked_tab(browser, viewport={"width": 640, "height": 400}) as opened:
        yield opened


def start(page, drawn, figures="", lines=MACHINES, routes=False):
    """The clock is then at frame 13."""
    level = load(write("map.txt", drawn), f"{lines}\nmovement runner({figures})")
    with pytest.MonkeyPatch.context() as patch:
        if not routes:
            without_routes(patch)
        return play(page, level)


def colour_at(page, x, y):
    """On the screen, at a point that is given in cells."""
    return page.evaluate(
        """([x, y]) => {
             const { panes: [{ left, top, zoom }], pen, height } = levelc.screen;
             return [...pen.getImageData(left + x * zoom, top + (height - y) * zoom, 1, 1).data];
           }""",
        [x, y],
    )


def random_machinery(seed):
    dice = random.Random(seed)
    pick, whole = dice.choice, dice.randint

    def back():
        return pick(["", f", returns = {whole(5, 70)}"])

    def motion():
        points = [(whole(-4, 4), whole(-3, 3) * whole(0, 1)) for _ in range(whole(1, 3))]
        return (
            f"path = {tuple(points) if points[1:] else points[0]}, speed = {whole(10, 90) / 10}, "
            f"pause = {pick([0, 0, 17])}, phase = {whole(0, 99)}%, loops = {pick(['true', 'false'])}"
        )

    ramps = "\n".join(
        f'tile ramp{n} {{ solid, slope = {ends}, char = "{char}" }}'
        for n, (char, ends) in enumerate(RAMPS.items())
    )
    return f"""
        use elements
        {LINKS}
        {ramps}
        trait hurts
        movement runner({RUNNERS[seed % len(RUNNERS)]}, {spelt(pick([EDGES[0], pick(EDGES)]))})
        wrap {pick(["none", "x", "y", "x, y"])}
        tile belt  {{ solid, push = {whole(-12, 12)}, char = ">" }}
        tile strip {{ one_way, push = {whole(-5, 5)}, blinks = (40, 9), char = "<" }}
        tile wind  {{ push = {whole(-9, 9)}, char = "w" }}
        tile thorn {{ deadly, hitbox = 0.3, faces = "{pick(["up", "down", "left", "right"])}", char = "t" }}
        tile flame {{ deadly, blinks = (9, 60, {whole(0, 60)}), char = "f" }}
        tile steam {{ hurts, char = "s" }}
        tile flash {{ solid, blinks = ({whole(9, 70)}, {whole(9, 50)}, {whole(0, 50)}), char = "F" }}
        tile crumb {{ {pick(["solid", "one_way"])}, crumbles = {whole(1, 20)}{back()}, char = "C" }}
        tile brick {{ solid, breaks, digs{back()}, char = "B" }}
        entity lift {{ acts_as = "platform", width = {whole(15, 40) / 10}, {motion()}, char = "1" }}
        entity raft {{ acts_as = "platform", width = 3, {motion()}, char = "2" }}
        entity saw  {{ acts_as = "hazard", hurts = {pick(["true", "false"])}, {motion()}, char = "3" }}
        entity grub {{ acts_as = "enemy", path = "floor", hurts = {pick(["true", "false"])}, char = "4" }}
        entity bat  {{ acts_as = "enemy", width = 2, height = 0.5, hurts = true, {motion()}, char = "5" }}
        entity crystal {{ acts_as = "refill", width = 2, height = 2, char = "6" }}
    """


def with_hills(drawn, dice):
    rows = [list(row) for row in drawn.split()]
    for _ in range(3):
        hill, y = dice.choice(HILLS), dice.choice([-2, dice.randrange(len(rows))])
        for x, char in enumerate(hill, dice.randrange(len(rows[0]) - len(hill))):
            rows[y][x] = rows[y][x] if rows[y][x] in "SO" else char
    return "\n".join(map("".join, rows))


def wild_routes(level, seed, count, keys):
    """From any free cell. Each has its own taste in keys, so that some run and some fly."""
    dice, speed = random.Random(seed), level.setting.movement.constants["speed"]
    free = [
        tuple(map(int, at)) for at in zip(*(level.grid == level.setting.air).nonzero(), strict=True)
    ]
    for at in dice.choices(free, k=count):
        odds = {key: dice.choice([0, 0.15, 0.7]) for key in keys}
        inputs = [
            (
                dice.randint(1, 16),
                dice.choice([-speed, -speed, 0, speed, speed, speed // 3]),
                "".join(key for key in keys if dice.random() < odds[key]),
            )
            for _ in range(24)
        ]
        yield Route(at, at, 0, tuple(inputs))


@pytest.mark.parametrize("seed", range(10))
def test_random_keys_take_the_compilers_position_on_every_frame(page, seed, monkeypatch):
    without_routes(monkeypatch)
    drawn = random_map(seed, "SOOOpq1234566", "###BBBCC>><FFwwgs=HT~Itf/z", (18, 13))
    drawn = with_hills(drawn, random.Random(seed))
    level = play(page, load(write("map.txt", drawn), random_machinery(seed)))
    assert agree(page, level, list(wild_routes(level, seed, 30, "JGUDRAWXCLEK"))) > 1000


@pytest.mark.parametrize("name", ["lift", "blinking", "patrol", "doors"])
def test_so_do_the_proved_routes_with_their_waits(page, name):
    level = play(page, check(textwrap.dedent(MAPS[name]), TILES + LINES.get(name, ""), routes=True))
    assert agree(page, level, level.routes) > 50
    ghosts_agree(page, level, 8)


@pytest.mark.parametrize("seed", range(2))
def test_and_so_do_a_walkers_among_links_and_plates(page, seed, monkeypatch):
    drawn = random_rooms(seed, "SOOOpq").replace("I", "g").replace("#", "g")
    without_routes(monkeypatch)
    lender = write("lender.lg", f"use top_down\n{KEYS}\n{LINKS}")
    level = play(page, levelc.load(write("map.txt", drawn), lender))
    routes = list(wild_routes(level, seed, 40, "UDE"))
    assert agree(page, level, routes) > 1000


@pytest.mark.parametrize(
    ("drawn", "figures", "script"),
    [
        (".S.....G.\n.1.......\n^^^^^^^^^", "", [(120,)]),
        ("S...G\n>>>>>", "", [(90,)]),
        ("GwwS\n####", "", [(8, "a"), (70,)]),
        ("....G\n.../#\nS./##\n#####", "", [(50, "d")]),
        ("SO#.OG\n######", "", [(9, "d"), (3, "w"), (20, "d")]),
        ("SO#.OG\n######", "", [(9, "d"), (3, "e"), (20, "d")]),
        ("S.p.g.G\n#######", "", [(60, "d")]),
        ("S\nC\nG\n#", "", [(50,)]),
        ("S\nF\nG\n#", "", [(130,)]),
        ("G\nB\n.\nS\n#", "", [(40, "Space"), (1,), (40, "Space")]),
        ("S..\n#E#\n#G#\n###", "", [(2, "f"), (6, "d"), (30,)]),
        (".#.\nS.G\n###", "height = 1.6, crouch = 0.8", [(30, "d", "s")]),
        ("G\n.\n.\n.\n.\nS\n#", "jump = 1, dash = 5, aimed_dash = true", [(20, "w", "q")]),
        (
            "...G\n....\n....\nS...\n####",
            "jump = 1, dash = 4, aimed_dash = true",
            [(14, "w", "d", "q")],
        ),
        ("S...6...G\n#^^^^^^^#", "jump = 0, dash = 4", [(11, "d", "q"), (1, "d"), (12, "d", "q")]),
        (
            "...\n..G\n" + "..#\n" * 3 + ".S#\n###",
            "ledge_grab = true",
            [(40, "d", "Space"), (30, "d"), (50, "d", "Space")],
        ),
        (
            ".....\n" * 3 + "S...G\n#...#\n#.4.#\n#^#^#",
            "jump = 2",
            [(16, "d"), (14,), (30, "d", "Space")],
        ),
    ],
    ids=[
        *("lift", "belt", "wind", "slope", "link by up", "link by use", "plate", "crumbling"),
        *("blinking", "breaking", "digging", "crouch", "dash up", "diagonal dash", "refill"),
        *("ledge", "bounce"),
    ],
)
def test_each_mechanic_can_be_played_with_the_keys(page, drawn, figures, script):
    start(page, drawn, figures)
    for frames, *keys in script:
        assert not page.is_visible("#win")
        hold(page, frames, *keys)
    assert "You win!" in page.inner_text("#win") and "died" not in page.inner_text("#first")


def test_pushing_against_a_wall_slows_a_fall(page):
    start(page, "S#\n" + ".#\n" * 14 + "##", "wall_slide = 2")
    assert page.inner_text("#tips") == "Push against a wall to slide down it."
    hold(page, 60, "d")
    assert cells(page)[0][1] >= 10
    hold(page, 60)
    assert cells(page)[0][1] == 1


def test_a_wall_jump_works_if_the_player_turns_away_a_moment_early(page):
    start(
        page,
        "....#\n" * 4 + "...S#\n" + "....#\n" * 8 + "#####",
        "wall_jump = true, wall_slide = 2",
    )
    assert page.inner_text("#tips") == "Press Space against a wall to kick off it."
    hold(page, 10, "d")
    below = cells(page)[0][1]
    hold(page, 4, "a")
    hold(page, 18, "a", "Space")
    assert cells(page)[0][1] >= below + 2


def test_being_hurt_is_counted_once_for_a_touch_and_flashes(page):
    start(page, "S.s......\n#########")
    hold(page, 28, "d")
    hold(page, 5)
    assert page.inner_text("#first") == "Player 1 · hurt 1×"  # noqa: RUF001
    x = page.evaluate("levelc.game.players[0].body.x") / TILE
    before = colour_at(page, x, 1.4)
    hold(page, 6)
    assert colour_at(page, x, 1.4) != before


def test_after_a_death_the_clock_runs_on_and_the_tiles_are_back(page):
    start(page, "S.....\n#C####\n#^####")
    hold(page, 8, "d")
    hold(page, 120)
    assert "died 1" in page.inner_text("#first")
    assert page.evaluate("levelc.game.players[0].world.clock") == 13 + 128
    hold(page, 8, "d")
    hold(page, 15)
    assert cells(page)[0] == (1, 2)


def test_a_gate_that_a_plate_shuts_on_a_player_kills(page):
    start(page, "Spgq.\n#####")
    hold(page, 30, "d")
    assert "died 1" in page.inner_text("#first")


def test_a_blinking_tile_warns_and_leaves_an_outline(page):
    start(page, ".F.\n...\n..S\n###")
    whole, sky = colour_at(page, 1.5, 3.5), colour_at(page, 0.5, 3.5)
    hold(page, 60)
    assert colour_at(page, 1.5, 3.5) == whole
    hold(page, 44)
    assert colour_at(page, 1.5, 3.5) not in (whole, sky) and cells(page)[0] == (2, 1)
    hold(page, 30)
    faint = colour_at(page, 1.5, 3.5)
    assert 0 < abs(faint[0] - sky[0]) < abs(whole[0] - sky[0]) / 4
    assert max(colour_at(page, 1.03, 3 + n / 8)[0] for n in range(1, 8)) > faint[0] + 40


def test_devices_are_drawn_at_the_clock_of_the_ghosts_while_they_are_watched(page):
    start(
        page,
        "..........\n.1........\n" + "..........\n" * 5 + "S........G\n##########",
        routes=True,
    )
    sky = colour_at(page, 9.5, 7.7)

    def lift():
        return [x for x in range(10) if colour_at(page, x + 0.5, 7.7) != sky]

    hold(page, 108)
    assert lift() == [6, 7, 8]
    page.evaluate("levelc.game.haunt(9.5, 1.5)")
    hold(page, 40)
    assert lift() == [2, 3, 4]
    hold(page, 1, "a")
    assert lift() == [6, 7, 8]


@pytest.mark.parametrize(("char", "up"), [(">", 0.88), ("w", 0.77)])
def test_belts_and_wind_are_seen_to_move(page, char, up):
    start(page, f".{char * 4}.\n......\nS.....\n######")
    seen = set()
    for _ in range(8):
        hold(page, 5)
        seen.add(tuple(colour_at(page, 2.5, 3 + up)))
    assert len(seen) > 1


def test_the_camera_jumps_through_a_link(page):
    start(page, "SO" + "." * 150 + "O.\n" + "#" * 154 + ("\n" + "#" * 154) * 5)
    hold(page, 9, "d")
    assert page.inner_text("#tips") == "Press W or E to enter the door"
    hold(page, 1, "w")
    assert page.evaluate("levelc.screen.centres[0][0]") == 152.5
    hold(page, 30)
    assert cells(page)[0] == (152, 6)


def test_a_walker_passes_a_link_unless_it_asks_or_can_go_no_further(page):
    play(page, check("#O#\n#.#\n#O#\n#S#\n###", f"use top_down\n{LINKS}"))
    hold(page, 24, "w")
    assert cells(page)[0] == (1, 3)
    hold(page, 13, "w")
    assert cells(page)[0] == (1, 2)
    hold(page, 12)
    hold(page, 5, "e")
    assert cells(page)[0] == (1, 4)


def test_a_bomb_opens_the_one_cell_that_is_faced_and_only_when_asked(page):
    start(page, "RSRRG\n#R###", lines=BOMBS)
    hold(page, 30, "d")
    assert page.inner_text("#tips") == "Press E to open “rubble”"
    assert cells(page)[0] == (1, 1) and "bombs 2" in page.inner_text("#first")
    hold(page, 30, "d", "e")
    assert cells(page)[0] == (2, 1) and "bombs 1" in page.inner_text("#first")
    hold(page, 1)
    hold(page, 30, "d", "e")
    assert page.is_visible("#win")


@pytest.mark.parametrize(
    ("row", "figures", "actions"),
    [
        ("S....", "", ["move", "jump"]),
        ("SO.O.", "", ["move", "jump", "enter"]),
        ("S..E.", "crouch = 0.5", ["move", "jump", "crouch", "dig"]),
        ("S.p.g", "aimed_dash = true", ["move", "jump"]),
    ],
)
def test_the_help_lists_only_what_works(page, row, figures, actions):
    start(page, f"{row}\n#####", figures)
    assert page.locator("#help p:first-child i").all_inner_texts() == actions
    assert "dash" not in page.inner_text("#tips")


def test_a_phone_has_a_button_to_dig_and_tips_in_its_own_words(browser):
    with clocked_tab(browser, **PHONE) as phone:
        start(phone, "S..O.O\n#E####\n######", "dash = 3")
        buttons = phone.locator("#actions button:visible").all_inner_texts()
        assert buttons == ["Jump", "Dash", "Use", "Dig"] and not spills(phone)
        assert phone.inner_text("#tips") == "Press Dig to dig ahead of you"
        phone.tap("[data-action=dig]")
        hold(phone, 2)
        hold(phone, 6, "d")
        hold(phone, 30)
        assert cells(phone)[0] == (1, 1)
