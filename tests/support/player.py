"""Playing a level's .html file in Chromium."""

from contextlib import contextmanager
from pathlib import Path

import levelc
from levelc.movement.physics import TILE
from support.studios import tab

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
