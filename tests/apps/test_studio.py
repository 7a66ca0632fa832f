"""The studio's page, in Chromium."""

import base64
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from PIL import Image
from support.studios import LAPTOP, blank_tab, chromium, faultless, studio, until

import levelc
from levelc.base import files
from levelc.compile import compiler
from levelc.export.formats import FORMATS, Output

pytest.importorskip("uvicorn")

YARD = """// A yard with a pit.
use platformer
use rocks
param wide = 16 in 12..24
param side = left in (left, right)
level Main size (wide, 8)
Main -> box bottom (100%, 1) surface
        split x { 5: region nook { Rock }, ~1: Rock, 2: box bottom (1, 2) spare ladder }
place 2 spawn on ground and y == 1 apart 3
require reachable
require count(ladder) > 0 if side == left
"""
ROCKS = "Rock -> box bottom (1..3, 2..3) surface\n"


@pytest.fixture(scope="module")
def shared_tab():
    """A new one for each test would cost half a second, and the page stores nothing."""
    with chromium() as browser, blank_tab(browser) as page:
        yield page


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    (folder / "main.lg").touch()
    with studio("main.lg", "--time-limit=600", "--memory-limit=8000", folder=folder) as running:
        yield running, folder


@pytest.fixture
def visit(shared_tab, served, monkeypatch):
    """Opens the page on a grammar, which lies in the current folder."""
    running, folder = served
    monkeypatch.chdir(folder)
    shared_tab.unroute_all(behavior="ignoreErrors")
    shared_tab.set_viewport_size(LAPTOP)
    with faultless(shared_tab, running.address) as page:

        def opened(text=YARD, address="count=4"):
            write("rocks.lg", ROCKS)
            write("main.lg", text)
            page.goto(f"{running.address}#{address}")
            return page

        yield opened
        page.goto("about:blank")


def built(seed=1, **given):
    return compiler.build("main.lg", str(seed), {k: str(v) for k, v in given.items()})


def words(page):
    return page.locator(".card footer span").all_text_contents()


def thumbnails(page):
    return page.eval_on_selector_all(".card img[src]", "all => all.map((image) => image.src)")


def shows(page, seeds=(1, 2, 3, 4), **given):
    wanted = [built(seed, **given).words for seed in seeds]
    until(lambda: words(page) == wanted and page.locator("#status.ready").count())


def pixels(png):
    with Image.open(io.BytesIO(png)) as image:
        return np.asarray(image.convert("RGB"))


def picture(page):
    address = page.evaluate("""() => {
      const image = document.getElementById("picture"), canvas = document.createElement("canvas");
      [canvas.width, canvas.height] = [image.naturalWidth || 1, image.naturalHeight || 1];
      if (image.naturalWidth) canvas.getContext("2d").drawImage(image, 0, 0);
      return canvas.toDataURL();
    }""")
    return pixels(base64.b64decode(address.partition(",")[2]))


def draws(page, image):
    until(lambda: np.array_equal(picture(page), np.asarray(image)))


def click_cell(page, level, x, y):
    box, (width, height, _) = page.locator("#picture").bounding_box(), level.size
    at = {"x": (x + 0.5) * box["width"] / width, "y": (height - y - 0.5) * box["height"] / height}
    page.mouse.click(box["x"] + at["x"], box["y"] + at["y"])
    page.wait_for_selector(f"#panel h3:has-text('at {x}, {y}')")


def download(page, format):
    page.click("#download")
    with page.expect_download() as started:
        page.click(f"#formats [name={format}]")
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def test_a_save_changes_the_levels_and_an_error_leaves_the_last_good_ones(visit):
    shows(page := visit())
    thumbnail = page.locator(".card img").first.get_attribute("src").partition(",")[2]
    assert (pixels(base64.b64decode(thumbnail)) == np.asarray(levelc.render(built()))).all()
    before = words(page)
    write("rocks.lg", ROCKS.replace("2..3", "2"))
    shows(page)
    assert words(page) != before
    good = thumbnails(page)
    write("rocks.lg", "// Rocks.\nRock -> box(1, 1) surfcae")
    page.wait_for_selector("#fault:has-text('2 | Rock -> box(1, 1) surfcae')")
    assert words(page) == ["out of date"] * 4 and thumbnails(page) == good
    page.click(".card .open")
    page.wait_for_selector("#panel .verdict")
    assert not page.locator(".verdict.holds").count() and page.is_disabled("#download")
    write("rocks.lg", ROCKS)
    draws(page, levelc.render(built()))
    page.wait_for_selector("#fault", state="hidden")


def test_a_save_cancels_a_build_that_hangs(visit, served):
    write(
        "spin.lp",
        "%! requirement spin\np(0).\np(N + 1) :- p(N).\nviolated(I,a,none) :- spin(I), p(-1).",
    )
    page = visit(YARD + "require spin", "count=1")
    (worker, *_) = until(lambda: [w for w in served[0].workers() if w.memory_info().rss > 200e6])
    write("main.lg", YARD)
    shows(page, [1])
    until(lambda: not worker.is_running())


def test_parameters_are_sliders_and_menus_and_the_address_holds_them(visit):
    shows(page := visit())
    page.locator("[type=range][aria-label=wide]").fill("20")
    shows(page, wide=20)
    page.select_option("[name=side]", "right")
    page.click("#later")
    shows(page, (5, 6, 7, 8), wide=20, side="right")
    assert page.url.endswith("#seed=5&count=4&D.wide=20&D.side=right")
    page.reload()
    shows(page, (5, 6, 7, 8), wide=20, side="right")
    page.go_back()
    page.click("[aria-label='Reset wide']")
    shows(page, side="right")
    page.go_back()
    shows(page, wide=20, side="right")
    page.go_forward()
    shows(page, side="right")
    page.fill("#seed", "grand final")
    page.keyboard.press("Enter")
    shows(page, ["grand final", *(f"grand final {n}" for n in (2, 3, 4))], side="right")
    write(
        "main.lg",
        YARD.replace("param side = left in (left, right)", "").replace(" if side == left", ""),
    )
    shows(page, ["grand final", *(f"grand final {n}" for n in (2, 3, 4))])


def test_a_click_tells_why_and_the_steps_can_be_gone_through(visit):
    page, level = visit(YARD, "count=1&open=0"), built()
    draws(page, levelc.render(level))
    x = next(x for x in range(5) if level.tile(x, 1).name == "surface")
    click_cell(page, level, x, 1)
    assert page.locator("div.write .link b").all_inner_texts() == ["Rock", "Main"]
    assert page.locator("div.write .where").all_inner_texts() == ["rocks.lg:1", "main.lg:8"]
    assert "in the region nook_1" in page.inner_text("#panel")
    click_cell(page, level, next(x for x in (14, 15) if level.tile(x, 1).name == "ladder"), 1)
    assert page.inner_text(".solver.added").startswith("The solver added this")
    assert page.inner_text(".reason").startswith("Otherwise count(ladder) > 0 fails")
    history = compiler.build("main.lg", "1", {}, history=True).history
    page.locator("#step").fill("0")
    for moment in history.moments(range(len(history.steps) + 1)):
        draws(page, levelc.render(moment.level))
        page.click("#step-on")
    for name in ("routes", "territory", "regions", "repairs"):
        page.click(f"button[name={name}]")
    draws(page, levelc.render(level, ["routes", "territory", "regions", "repairs"]))


def test_the_nearest_miss_shows_the_violations(visit):
    page = visit(YARD + "Rock -> box bottom (1, 6) surface", "count=1")
    page.click("text=Show the nearest miss")
    page.wait_for_selector(".verdict.fails:has-text('reachable')")
    assert page.inner_text("#title") == "Seed 1, the nearest miss"
    page.wait_for_selector("#fault:has-text('require reachable')")
    assert page.locator(".verdict.fails").count() == 1
    assert page.get_attribute("button[name=violations]", "aria-pressed") == "true"
    saved = json.loads(download(page, "json")[1])
    assert saved["recipe"] is None and not saved["report"]["ok"]
    write("main.lg", YARD)
    draws(page, levelc.render(built()))
    assert page.inner_text("#title") == "Seed 1"


def test_a_voxel_level_can_be_turned_sliced_and_asked_about(visit):
    text = "use minecraft\nlevel Main size (6, 4, 5)\nMain -> stone  box top (6, 1, 5) Lid  box top left front (1, 1, 1) glass\nLid -> oak_planks"
    page = visit(text, "count=1&open=0")
    draws(page, levelc.render(built()))
    page.click("#turn-right")
    draws(page, levelc.render(built(), view="sw"))
    page.click("#from-above")
    draws(page, levelc.render(built(), view="top"))
    page.click("#stage")
    page.wait_for_selector("#panel h3:has-text('oak_planks')")
    assert page.locator("div.write .link b").all_inner_texts() == ["Lid", "Main"]
    page.locator("#slice").fill("2")
    page.click("#stage")
    page.wait_for_selector("#panel h3:has-text('stone'):has-text(', 1, ')")
    assert page.is_disabled("#tab-play")
    assert download(page, "schem") == ("main-1.schem", Output("schem").encode(built()))


def test_an_indoor_level_starts_without_its_roof(visit):
    page = visit("use two_rooms", "count=1&open=0")
    until(lambda: page.input_value("#slice") == "4")
    page.locator("#slice").fill("5")
    draws(page, levelc.render(built(), view="se"))
    page.locator("#slice").fill("4")
    until(lambda: not np.array_equal(picture(page), np.asarray(levelc.render(built(), view="se"))))


def test_every_format_is_a_download_or_says_why_not(visit):
    page, level = visit(YARD, "count=1&open=0"), built()
    page.click("#download")
    until(lambda: not page.locator("#formats [data-state=untried]").count())
    states = page.eval_on_selector_all(
        "#formats button", "all => all.map((b) => [b.name, b.dataset.state])"
    )
    assert sorted(dict(states)) == sorted(FORMATS.keys() - {"world"})
    for format, state in states:
        if state == "unsuited":
            with pytest.raises(levelc.InputError) as caught:
                Output(format, path="out").contents(level)
            page.hover(f"#formats [name={format}]")
            assert caught.value.diagnostic.message in page.inner_text("#format-note")
    assert {"mario", "schem", "dot"} < {format for format, state in states if state == "unsuited"}
    page.keyboard.press("Escape")
    for format in ("png", "json", "txt", "html"):
        assert download(page, format) == (f"main-1.{format}", Output(format).encode(level))
    assert download(page, "gif")[1].startswith(b"GIF89a")
    levelc.save(level, "main-1.tmj")
    with zipfile.ZipFile(io.BytesIO(download(page, "tmj")[1])) as packed:
        assert [packed.read(name) == Path(name).read_bytes() for name in packed.namelist()] == [
            True
        ] * 2


def test_a_level_is_played_at_once_and_follows_saves(visit):
    page = visit(YARD, "count=1&open=0&tab=play")

    def game(expression):
        return page.evaluate(
            f"document.getElementById('player').contentWindow.levelc?.game.{expression}"
        )

    until(lambda: game("frame"))
    until(lambda: game("started") or page.keyboard.press("Space"))
    write("main.lg", YARD.replace("wide = 16", "wide = 21"))
    until(lambda: game("level.size[0]") == 21)
    page.click("[aria-label=wide]")
    until(lambda: game("level.size[0]") == 18)
    until(lambda: game("started") or page.keyboard.press("ArrowRight"))
    assert page.input_value("[name=wide]") == "18"


def test_favourites_breed_and_what_is_locked_stays(visit):
    shows(page := visit(YARD, "count=6"), range(1, 7))
    parent = built(2)
    page.click(".card:nth-child(4) .star")
    page.click(".card:nth-child(2) .open")
    draws(page, levelc.render(parent))
    click_cell(page, parent, 2, 5)
    page.click("#panel li:has-text('nook_1') .lock")
    page.click("#breed")
    until(lambda: page.is_visible("#unbreed") and page.locator("#status.ready").count())
    brood = words(page)
    assert brood[:2] == [built(4).words, parent.words] and len(set(brood)) == 6
    until(lambda: "open" not in page.url)
    page.reload()
    until(lambda: words(page) == brood)
    for number in range(3, 7):
        page.click(f".card:nth-child({number}) .open")
        Path("child.json").write_bytes(download(page, "json")[1])
        child = levelc.from_recipe("child.json")
        assert child.words == brood[number - 1] and (child.grid[:5] == parent.grid[:5]).all()
        page.click("#close")
    write("main.lg", YARD + "require count(solid and x > 4) in 17..18")  # Which few drafts meet.
    until(lambda: words(page) != brood and page.locator("#status:not(.busy)").count())
    assert "of 1 drafts" not in " ".join(words(page))
    write("main.lg", YARD)
    page.click("#unbreed")
    shows(page, range(1, 7))


def test_a_rule_with_no_region_can_be_locked_too(visit):
    page, parent = visit(YARD, "count=4&open=0"), built()
    draws(page, levelc.render(parent))
    click_cell(page, parent, next(x for x in range(5, 14) if parent.tile(x, 1).traits), 1)
    page.click(".link:has-text('rocks.lg') .lock")
    page.click("#breed")
    until(lambda: page.is_visible("#unbreed") and page.locator("#status.ready").count())
    for number in (2, 3, 4):
        page.click(f".card:nth-child({number}) .open")
        Path("child.json").write_bytes(download(page, "json")[1])
        child = levelc.load("child.json")
        assert child.words != parent.words and (child.grid[5:14] == parent.grid[5:14]).all()
        page.click("#close")


def test_breeding_stops_when_its_parents_are_replaced(visit):
    shows(page := visit())
    page.route("**/page/breed", lambda route: None)  # It never answers.
    page.click(".card .star")
    page.click("#breed")
    page.wait_for_selector("#breed:has-text('Stop')")
    with page.expect_event("requestfailed"):
        page.click("#later")
    shows(page, (5, 6, 7, 8))


def test_names_and_messages_stay_text(visit):
    sly = "<img src=x onerror=alert(1)><b id=sly>"
    text = f'''// {sly}
use platformer
param word = "{sly}" in ("{sly}", "b")  // {sly}
level Main size (4, 2)
Main -> Say(word)  // {sly}
Say(what) -> surface  if what == "b" {{ refuse("{sly}") }}
'''
    page = visit(text, f"count=1&open=0&at=0,0,0&seed={sly}")
    page.wait_for_selector(".link")
    for selector in ("#summary", "#parameters", "#panel", "#title"):
        assert sly in page.text_content(selector)
    page.select_option("[name=word]", "b")
    page.wait_for_selector("#fault:has-text('onerror')")
    assert not page.locator("#sly, img[src=x]").count()


@pytest.mark.parametrize(
    "address", ["count=x&open=99&at=1&step=-4&view=up&D.nope=1&picks=7,a", "bred=abc"]
)
def test_a_damaged_address_still_gives_a_page(visit, address):
    shows(visit(YARD, f"count=4&{address}"))


@pytest.mark.parametrize("size", [(1366, 768), (683, 768)])
def test_it_fits_a_laptop_and_half_of_one(visit, size):
    page = visit((files.GRAMMARS / "starter.lg").read_text("utf-8"), "count=1&open=0&at=0,0,0")
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.wait_for_selector(".link")
    for name in ("close", "download", "picture", "step", "panel", "breed"):
        until(
            lambda name=name: (
                (b := page.locator(f"#{name}").bounding_box())
                and b["x"] + b["width"] <= size[0]
                and b["y"] + b["height"] <= size[1]
            )
        )
    assert page.locator("#picture").bounding_box()["width"] > 0.5 * size[0]


def hold_builds(page):
    """Until the function that it returns is called."""
    held = []
    page.route("**/page/build", lambda route: held.append(route))

    def release():
        until(lambda: page.evaluate("1") and held)
        page.unroute("**/page/build")

    return release


def set_parameter(page, name, value):
    page.fill(f"[name={name}]", str(value))
    page.keyboard.press("Enter")


def lock_nook(page, number):
    page.click(f".card:nth-child({number}) .open")
    page.evaluate("location.hash += '&at=2,5,0'")
    page.click("#panel li:has-text('nook_1') .lock")
    page.wait_for_selector("#panel li:has-text('nook_1') .lock[aria-pressed=true]")
    until(lambda: page.get_attribute("#mark-lock", "d"))
    page.click("#close")


def test_a_place_line_that_falls_short_is_blamed_alone_and_shown(visit):
    page = visit(YARD + "place 20 powerup on ground and y == 1 apart 4", "count=1")
    with pytest.raises(levelc.Unsatisfied) as caught:
        built()
    page.click("text=Show the nearest miss")
    page.wait_for_selector(".verdict.fails:has-text('place 20 powerup')")
    assert page.text_content("#fault-text").strip() == str(caught.value)
    assert [span.line for span in caught.value.diagnostic.spans] == [12]
    Path("miss.json").write_bytes(download(page, "json")[1])
    miss = levelc.load("miss.json")
    placed = [at for kind, at, _ in miss.entities if kind == "powerup"]
    assert page.inner_text(".verdict.fails li").startswith(f"only {len(placed)} of 20 placed")
    assert page.locator(".verdict.holds").count() == 2 and not miss.report.ok
    draws(page, levelc.render(miss, ["violations"]))


def test_an_old_level_never_passes_for_the_new_one(visit):
    page = visit(YARD, "count=1&open=0")
    page.wait_for_selector(".verdict.holds")

    def is_marked_as_old(notice):
        page.wait_for_selector(f"#notice:has-text('{notice}')")
        assert page.is_disabled("#download") and not page.locator(".verdict.holds").count()
        assert "levelc build" not in page.inner_text("#panel") and words(page) != [built().words]

    page.click("#pick")
    release = hold_builds(page)
    set_parameter(page, "wide", 20)
    is_marked_as_old("Building")
    assert page.is_disabled("#breed")
    release()
    assert json.loads(download(page, "json")[1])["size"][0] == 20
    set_parameter(page, "wide", 2)
    is_marked_as_old("Out of date")
    page.click("[aria-label='Reset wide']")
    page.wait_for_selector(".verdict.holds")
    assert page.inner_text("#notice") == ""
    page.route("**/file/gif", lambda route: None)  # It never answers.
    page.click("#download")
    page.click("#formats [name=gif]")
    set_parameter(page, "wide", 20)
    page.wait_for_selector("#fault:has-text('the gif file')")


def test_warnings_are_shown_and_a_line_that_was_not_judged_has_no_tick(visit):
    text = YARD + "prefer reachable(powerup)"
    text += "\npattern Moss\n  | H H | -> | # # |\nMaybe -> rewrite(Moss) | nothing"
    shows(page := visit(text.replace("split x", "Maybe split x"), "count=6"), range(1, 7))
    warned = [seed for seed in range(1, 7) if built(seed).warnings]
    names = ", ".join(f"Seed {seed}" for seed in warned)
    assert 0 < len(warned) < 6 and f"warning in {names}: " in page.inner_text("#fault")
    page.click(f".card:nth-child({warned[0]}) .open")
    assert page.text_content("#fault-text").strip() == "\n".join(built(warned[0]).warnings)
    assert page.inner_text(".verdict.idle").strip().endswith("not judged: there is no `powerup`")
    assert page.locator(".verdict.holds").count() == 2
    write("main.lg", YARD + "require reachable(powerup)")
    page.click("text=Show the nearest miss")
    page.wait_for_selector(".verdict.fails:has-text('not judged: there is no `powerup`')")


def test_back_during_an_error_keeps_the_last_good_pictures(visit):
    shows(page := visit(YARD, "count=2"), (1, 2))
    first = thumbnails(page)
    page.click("#later")
    shows(page, (3, 4))
    write("main.lg", YARD + "}")
    page.wait_for_selector("#fault")
    page.go_back()
    until(lambda: thumbnails(page) == first)
    assert words(page) == ["out of date"] * 2


def test_a_seed_that_ends_in_1_is_kept_whole(visit):
    shows(page := visit(YARD, "count=2&seed=cup 1"), ("cup 1", "cup 2"))
    page.click("#later")
    page.click("#earlier")
    shows(page, ("cup 1", "cup 2"))


def test_a_lock_is_outlined_and_says_when_it_lapses_clashes_or_is_off(visit):
    text = YARD.replace("y == 1 apart", "y == 1 not in nook apart")
    shows(page := visit(text))
    other = next(n for n in (2, 3, 4) if (built(n).grid[:5] != built().grid[:5]).any())
    lock_nook(page, 1)
    box = page.eval_on_selector(
        ".card path", "p => (({ x, y, width, height }) => [x, y, width, height])(p.getBBox())"
    )
    assert box == [0, 0, 5 / 16, 1]
    lock_nook(page, other)
    page.wait_for_selector(f".troubled:has-text('Clashes with nook_1 of Seed {other}')")
    assert page.is_disabled("#breed")
    page.click(f".card:nth-child({other}) .star")
    page.wait_for_selector(f"#locks .off:has-text('Seed {other}'):has-text('starred again')")
    page.click("#breed")
    page.wait_for_selector(f"#fault:has-text('1 lock stayed behind: nook_1 of Seed {other}')")

    # The nook lies at the left, so a wider level holds the same one, and a shifted one doesn't.
    set_parameter(page, "wide", 18)
    page.wait_for_selector("#status.ready")
    until(lambda: page.get_attribute(".card path", "d"))
    write("main.lg", text.replace("5: region", "1: nothing, 5: region"))
    page.wait_for_selector(".troubled:has-text('nook_1 of Parent 1'):has-text('No longer applies')")
    assert page.is_disabled("#breed") and not page.get_attribute(".card path", "d")
    write("main.lg", text)
    page.wait_for_selector("#breed:enabled")
    assert page.inner_text("#locks li .name") == "nook_1 of Parent 1"
    page.click("#unbreed")
    page.wait_for_selector("#fault:has-text('1 lock stayed behind')")


def test_a_box_lock_lapses_when_the_width_moves_its_part(visit):
    page = visit(YARD, "count=4&open=0&at=15,1,0")
    page.click(".write .lock")
    page.wait_for_selector("#locks li")
    page.route("**/page/locks", lambda route: None)  # The server must not rely on the page.
    set_parameter(page, "wide", 22)
    page.click("#breed")
    page.wait_for_selector("#fault:has-text('of Seed 1 no longer applies')")


def test_a_double_click_does_one_thing(visit):
    shows(page := visit(YARD, "count=4&picks=0"))
    asked = []
    page.on("request", lambda sent: asked.append(sent.url.rpartition("/")[2]))
    page.dblclick("#breed")
    page.wait_for_selector("#unbreed")
    assert asked.count("breed") == 1
    page.wait_for_selector("#status.ready")
    page.hover(".card:nth-child(2) .open")
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_selector("#panel .verdict")
    page.click("#close")
    assert "why" not in asked


@pytest.mark.parametrize("width", [1366, 683])
def test_no_control_moves(visit, width):
    page = visit(YARD, "count=4&open=0&at=2,5,0")
    page.set_viewport_size({"width": width, "height": 768})
    page.wait_for_selector("#status.ready")
    page.wait_for_selector(".lock")

    def places():
        controls = (
            ":is(#side, nav, #tools, #timeline) :is(button, input, select):not(#locks *, #unbreed)"
        )
        return page.eval_on_selector_all(
            controls, "all => all.map((c) => c.getBoundingClientRect().toJSON())"
        )

    before = places()
    page.click("#panel li .lock")
    page.wait_for_selector("#locks li")
    assert places() == before
    set_parameter(page, "wide", 2)
    page.wait_for_selector("#fault")
    assert places() == before
