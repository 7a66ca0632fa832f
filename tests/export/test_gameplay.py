"""The player of an .html file as a game: what things do, what it says, and who can play."""

import pytest
from conftest import check
from support.player import PHONE, cells, clocked_tab, hold, play, spills
from support.random_maps import KEYS
from support.studios import chromium

from levelc.compile import compiler
from levelc.movement.physics import TILE

THINGS = """
    entity coin    { collect, char = "o" }
    entity pennant { saves, tall = 9, char = "c" }
"""
POWERS = """
    state dashing
    state leaping
    movement runner(dash = if dashing then 4 else 0, air_jumps = leaping)
    entity feather { char = "F", gives = dashing }
    entity boots   { char = "B", gives = leaping }
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def page(browser):
    with clocked_tab(browser, viewport={"width": 800, "height": 600}) as opened:
        yield opened


def test_coins_stay_taken_and_a_death_goes_back_to_the_checkpoint(page):
    play(page, check("So.o.c...o\n#######^##", THINGS))
    while "died" not in page.inner_text("#first"):
        hold(page, 10, "d")
    hold(page, 600)
    assert cells(page)[0] == (5, 1)
    assert page.inner_text("#first") == "Player 1 · coin 2/3 · died 1×"  # noqa: RUF001
    hold(page, 1, "r")
    assert cells(page)[0] == (0, 1) and page.inner_text("#first") == "Player 1 · coin 0/3"


@pytest.mark.parametrize(("tall", "wins"), [(1, False), (3, False), (4, True), (99, True)])
def test_a_tall_thing_is_touched_that_far_up_and_no_further(page, tall, wins):
    drawn = "S....\n#####\n.....\n..G..\n#####"
    play(page, check(drawn, f"entity goal {{ tall = {tall} }}"))
    hold(page, 60, "d")
    assert page.is_visible("#win") == wins


def test_a_tall_goal_cannot_beat_a_proved_time(page):
    drawn = "S...........\n##########..\n............\n.G..........\n############"
    level = play(page, check(drawn, "entity goal { tall = 6 }\nrequire time(spawn, goal) >= 1s"))
    assert level.report.ok
    hold(page, 59, "d")
    assert not page.is_visible("#win")


def test_jumping_through_the_flagpole_wins_the_scroller(page):
    level = play(page, compiler.build("scroller", "3", {"width": "80"}))
    x, y, _ = next(entity.at for entity in level.entities if entity.kind == "goal")
    start = {"x": (x - 1) * TILE, "y": (y + 6) * TILE, "vx": 8000}
    page.evaluate("(start) => void Object.assign(levelc.game.players[0].body, start)", start)
    hold(page, 8, "d")
    assert cells(page)[0][1] > y + 2 and "You win!" in page.inner_text("#win")
    assert "coin 0/" in page.inner_text("#win")


def test_a_win_is_announced_with_its_time_and_a_way_to_play_again(page):
    play(page, check("S..G......S\n###########", ""))
    frames = 0
    while not page.is_visible("#win"):
        hold(page, 1, "d", "ArrowLeft")
        frames += 1
    assert page.inner_text("#win h1") == "Player 1 wins!"
    hold(page, 90, "ArrowLeft")
    first, second = page.locator("#win p").all_inner_texts()
    assert first == f"Player 1: {frames / 60:.2f} s" and second.startswith("Player 2: 0.")
    page.click("#again")
    hold(page, 1)
    assert not page.is_visible("#win") and cells(page) == [(0, 1), (10, 1)]


def test_someone_alone_may_use_the_arrows_and_a_second_player_comes_and_goes(page):
    play(page, check("S" + "." * 20 + "\n" + "#" * 21, ""))
    hold(page, 60, "ArrowRight")
    assert cells(page) == [(8, 1), (0, 1)] and not page.inner_text("#second")
    hold(page, 10, "2")
    hold(page, 30, "ArrowRight")
    assert cells(page) == [(8, 1), (4, 1)] and page.inner_text("#second") == "Player 2"
    hold(page, 1, "2")
    assert cells(page)[0] == (8, 1) and not page.inner_text("#second")


def test_an_ability_names_its_key_and_only_then_is_in_the_help(page):
    play(page, check("S.F....B\n########", POWERS))
    assert "dash" not in page.inner_text("#help") and "use" not in page.inner_text("#help")
    hold(page, 20, "d")
    assert page.inner_text("#tips") == "Feather: press Q to dash"
    assert "dash" in page.inner_text("#help")
    hold(page, 60, "d")
    assert page.inner_text("#tips") == "Boots: press Space again in the air"
    hold(page, 400)
    assert not page.inner_text("#tips")


@pytest.mark.parametrize(
    ("row", "tip"),
    [
        ("#SDK#", "To pass “lock”, you need the key"),
        ("#SIL#", "To pass “bars”, you need the lever"),
        ("#SL##", "Press E to use the lever"),
        ("#SK#D", "Key: you can open “lock”"),
        ("#S#KD", ""),
    ],
)
def test_a_door_says_what_it_wants(page, row, tip):
    play(page, check(f"#####\n{row}\n#####", f"use top_down\n{KEYS}"))
    hold(page, 30, "d")
    assert page.inner_text("#tips") == tip and "jump" not in page.inner_text("#help")


def test_the_times_of_eight_ghosts_carry_their_numbers_and_fit(page):
    level = play(page, check("S..S..S..S...P..S..S..S..S\n" + "#" * 26, ""))
    page.evaluate("levelc.game.haunt(13.5, 1.5)")
    hold(page, 1)
    numbers, times = (page.locator(f"#news {tag}").all_inner_texts() for tag in ("kbd", "b"))
    printed = {str(n): str(p.nearest_powerup) for n, p in enumerate(level.report.players, 1)}
    assert dict(zip(numbers, times, strict=True)) == printed and not spills(page)


def test_a_phone_plays_with_two_thumbs(browser):
    with clocked_tab(browser, **PHONE) as phone:
        play(phone, check("......G\n" + "S...###\n" + "#######", ""))
        assert phone.locator("#actions button:visible").all_inner_texts() == ["Jump"]
        assert not spills(phone) and not phone.is_visible("#help")
        session = phone.context.new_cdp_session(phone)

        def finger(selector, number):
            box = phone.locator(selector).bounding_box()
            return {"x": box["x"] + 5, "y": box["y"] + box["height"] / 2, "id": number}

        def touch(kind, frames, *points):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            hold(phone, frames)

        right = finger("#stick :nth-child(3)", 0)
        touch("touchStart", 60, right)
        assert cells(phone)[0] == (3, 1)
        touch("touchStart", 60, right, finger("[data-action=jump]", 1))
        touch("touchEnd", 1)
        assert "You win!" in phone.inner_text("#win") and not spills(phone)
        phone.tap("#again")
        hold(phone, 30)
        assert cells(phone)[0] == (0, 1)
