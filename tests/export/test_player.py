"""The player of an .html file, in Chromium. It must agree with the compiler on every frame."""

import random
from pathlib import Path

import pytest
from conftest import check, run, write
from movement.test_edges import EDGES, spelt
from movement.test_mechanics import MOVEMENTS, runner
from support.map_editors import load
from support.player import agree, cells, clocked_tab, ghosts_agree, hold, play, without_routes
from support.random_maps import KEYS, random_map, random_rooms, random_setting
from support.studios import chromium

import levelc
from levelc.algorithms.grid import cell_at
from levelc.compile import compiler
from levelc.model.level import Route
from levelc.model.selection import SPAWNS
from levelc.query.races import Races
from levelc.query.world import World

ROOM = """
..........
..........
.......P..
......###.
.S......S.
##########
"""


@pytest.fixture(scope="module")
def page():
    with chromium() as browser, clocked_tab(browser) as opened:
        yield opened


def wild_routes(level, seed, keys="JGUDRAWX"):
    dice, speed = random.Random(seed), level.setting.movement.constants["speed"]
    for start in [at for _, at, _ in level.entities] * 2:
        inputs = [
            (
                dice.randint(1, 14),
                dice.choice([-speed, 0, speed, speed // 3]),
                "".join(k for k in keys if dice.random() < 0.25),
            )
            for _ in range(30)
        ]
        yield Route(start, start, 0, tuple(inputs))


@pytest.mark.parametrize("grammar", ["arena", "tower", "scroller", "vania", "dungeon"])
def test_the_compilers_routes_take_the_same_position_on_every_frame(page, grammar):
    level = play(page, compiler.build(grammar, "3", {}, routes=True))
    routes = sorted(level.routes, key=lambda route: -route.frames)[:12]
    assert agree(page, level, routes) > 400
    assert any(route.uses for route in routes) == bool(level.setting.states)
    ghosts_agree(page, level, 8)


@pytest.mark.parametrize("seed", range(3 * len(MOVEMENTS)))
def test_so_do_random_keys_with_every_mechanic(page, seed, monkeypatch):
    without_routes(monkeypatch)
    wrap = random_setting(seed).partition("\n")[2]
    lines = runner(f"{MOVEMENTS[seed % len(MOVEMENTS)]}, {spelt(EDGES[seed // 2])}") + "\n" + wrap
    drawn = random_map(seed, tiles="#####=^HTI~~", most=(20, 14))
    level = play(page, load(write("map.txt", drawn), lines))
    assert agree(page, level, list(wild_routes(level, seed))) > 100


@pytest.mark.parametrize("seed", range(6))
def test_and_from_above_with_doors_and_slow_ground(page, seed):
    lines = f'use top_down\n{KEYS}\ntile mud {{ char = "m", pace = 37% }}\nmovement walker(diagonal = {str(seed % 2 == 1).lower()})'
    dice = random.Random(seed)
    drawn = "".join(dice.choice("..m") if c == "." else c for c in random_rooms(seed))
    level = play(page, check(drawn, lines, routes=True))
    agree(page, level, [*level.routes, *wild_routes(level, seed, "UD")])
    ghosts_agree(page, level)


def test_two_people_play_on_one_keyboard(page):
    play(page, check(ROOM, ""))
    hold(page, 16, "d", "ArrowLeft")
    hold(page, 5)
    assert cells(page) == [(3, 1), (6, 1)]
    hold(page, 24, "d", "Space")
    hold(page, 20)
    assert cells(page) == [(6, 3), (6, 1)]
    hold(page, 8, "d")
    assert page.inner_text("#first") == "Player 1 · power-ups 1"
    assert page.inner_text("#second") == "Player 2 · power-ups 0"
    hold(page, 1, "r")
    assert cells(page) == [(1, 1), (8, 1)]


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_a_gamepad_runs_as_fast_on_any_display(page, rate):
    play(page, check("S" + "." * 20 + "S\n" + "#" * 22, ""))
    pads = "[null, { buttons: [], axes: [0.9, 0] }, { buttons: { 14: { pressed: true } }, axes: [0, 0] }]"
    page.evaluate(f"() => {{ navigator.getGamepads = () => {pads}; frames_({rate}, {rate}); }}")
    assert cells(page) == [(8, 1), (13, 1)]


@pytest.mark.parametrize(
    ("drawn", "figures", "script"),
    [
        ("..G\n.H#\n.H#\n.H#\n.H#\nSH#\n###", "", [(8, "d"), (70, "w"), (12, "d")]),
        (
            "..G\n" + "..#\n" * 4 + "S.#\n###",
            "air_jumps = 1",
            [(18, "Space"), (1,), (40, "d", "Space")],
        ),
        ("S.......G\n#^^^^^^^#", "dash = 5", [(18, "d", "Space"), (40, "d", "q")]),
        ("S\n=\nG\n#", "drop = true", [(30, "s")]),
        (".G\n~#\n~#\n~#\n~#\nS#\n##", "", [(10, "Space"), (90, "w"), (30, "d", "Space")]),
        (
            "#G.#\n" + "#..#\n" * 8 + "#S.#\n####",
            "wall_jump = true",
            [(14, "d", "Space"), (1, "d"), (14, "a", "Space"), (1, "a")] * 3,
        ),
    ],
    ids=["ladder", "air jump", "dash", "drop", "swim", "wall jump"],
)
def test_each_mechanic_can_be_played_with_the_keys(page, drawn, figures, script):
    play(page, check(drawn, runner(figures)))
    for frames, *keys in script:
        hold(page, frames, *keys)
    assert "You win!" in page.inner_text("#win") and "died" not in page.inner_text("#first")


def test_keys_doors_and_levers_work_for_each_player_alone(page):
    play(page, check("#########\n#SKDLI.G#\n#########", f"use top_down\n{KEYS}"))
    hold(page, 12, "d")
    assert page.inner_text("#first") == "Player 1 · keys 1"
    hold(page, 1, "2")
    hold(page, 60, "d", "ArrowRight")
    assert cells(page) == [(4, 1), (4, 1)]
    hold(page, 2, "e")
    hold(page, 60, "d", "ArrowRight")
    assert cells(page) == [(7, 1), (4, 1)]


def test_a_click_sends_a_ghost_from_each_spawn(page):
    level = play(page, check(ROOM, "", routes=True))
    box = page.locator("#screen").bounding_box()
    zoom = box["height"] // 6
    page.mouse.click(box["width"] / 2 + 2.5 * zoom, box["y"] + 2.2 * zoom)
    hold(page, 200)
    world = World.of(level)
    routes = [
        Races(world).route(spawn, cell_at((7, 3, 0), level.size)) for spawn in world.cells(SPAWNS)
    ]
    times = [str(player.nearest_powerup) for player in level.report.players]
    assert page.locator("#news b").all_inner_texts() == times
    assert page.locator("#news kbd").all_inner_texts() == ["1", "2"]
    assert "at the quickest" in page.inner_text("#news")
    trails = page.evaluate("levelc.game.ghosts.map((ghost) => ghost.trail)")
    assert trails == [list(map(list, levelc.replay(level, route))) for route in routes]


def test_names_stay_text_and_the_seed_stays_secret(page):
    sly = "</script><img src=x onerror=alert(1)>"
    Path("a&b.lg").write_text(f'use starter\nentity powerup {{ note = "{sly}" }}', encoding="utf-8")
    level = play(page, compiler.build("a&b.lg", "hush-hush", {}))
    assert page.title() == f"a&b: {level.words}" and not page.locator("img").count()
    assert sly in page.evaluate("levelc.game.level.kinds.map((kind) => kind.properties.note)")
    text = Path("level.html").read_text("utf-8")
    assert "hush-hush" not in text and level.code not in text


def test_what_cannot_be_played_is_refused():
    result = run("build", "two_rooms", "-o", "rooms.html")
    assert result.returncode == 2 and "1 deep" in result.stderr
    with pytest.raises(levelc.InputError, match="no spawn"):
        levelc.save(check("..P\n###", ""), "empty.html")
