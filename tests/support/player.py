"""Playing a level's .html file in Chromium."""

import json
import random
from contextlib import contextmanager
from pathlib import Path

import levelc
from levelc.algorithms.grid import cell_at, position
from levelc.export.formats import html_file
from levelc.movement.physics import TILE
from levelc.query.world import World
from support.studios import tab

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
# The page's clock is driven by hand, so that no result depends on the machine's speed.
CLOCK = """
  let next = null, now = 0;
  window.requestAnimationFrame = (callback) => (next = callback);
  window.frames_ = (count, rate = 60) => { for (; count--; ) next((now += 1000 / rate)); };
  window.ready = () => next !== null;
"""


@contextmanager
def clocked_tab(browser, **options):
    with tab(browser, "file:", **options) as opened:
        opened.add_init_script(CLOCK)
        yield opened


def play(page, level):
    levelc.save(level, "level.html")
    page.goto(Path("level.html").absolute().as_uri())
    while not page.evaluate("ready()"):
        page.wait_for_timeout(10)
    page.evaluate("frames_(12)")
    return level


def hold(page, frames, *keys):
    for key in keys:
        page.keyboard.down(key)
    page.evaluate("(count) => frames_(count)", frames)
    for key in keys:
        page.keyboard.up(key)


def cells(page):
    feet = page.evaluate("levelc.game.players.map(({ body }) => [body.x, body.y])")
    return [(x // TILE, y // TILE) for x, y in feet]


def agree(page, level, routes):
    """Returns the number of frames compared."""
    sent = json.dumps([route._asdict() for route in routes])
    trails = json.loads(
        page.evaluate("(r) => JSON.stringify(JSON.parse(r).map(levelc.replay))", sent)
    )
    assert trails == [list(map(list, levelc.replay(level, route))) for route in routes]
    return sum(map(len, trails))


def ghosts_agree(page, level, most=40):
    """The file's own routes, to places all over, are the compiler's."""
    world = World.of(level)
    places = world.ways.places_in_any_state
    for player, spawn in enumerate(level.spawns):
        chosen = random.Random(player).sample(places, min(most, len(places)))
        routes = [world.travel.route(cell_at(spawn, level.size), cell) for cell in chosen]
        found = page.evaluate(
            "([player, ends]) => JSON.stringify(ends.map((at) => levelc.routeTo(player, at)).map((r) => r && levelc.replay(r)))",
            [player, [list(position(cell, level.size)) for cell in chosen]],
        )
        assert json.loads(found) == [r and list(map(list, levelc.replay(level, r))) for r in routes]


def without_routes(monkeypatch):
    """Pressing keys needs no proved routes, and finding those would take most of the time."""
    monkeypatch.setattr(html_file, "route_trees", lambda world: None)
    monkeypatch.setattr(html_file, "race_routes", lambda world, requirements: None)


def spills(page):
    """The text and buttons that lie partly outside the window."""
    return page.evaluate(
        """() => [...document.querySelectorAll("span, p, button, kbd")].filter((part) => {
             const { left, right, bottom } = part.getBoundingClientRect();
             return left < 0 || right > innerWidth || bottom > innerHeight;
           }).map((part) => part.textContent)"""
    )
