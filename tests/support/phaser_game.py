"""The game in samples/phaser, served from a scratch folder and stepped by hand in Chromium."""

import runpy
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import levelc
from levelc.compile import compiler
from support.studios import chromium, tab

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "samples" / "phaser"
ENGINE = Path("node_modules", "phaser", "dist", "phaser.min.js")
CALIBRATE = ("calibrate", "recording.csv", "--tile", 16, "--hitbox", "10x14", "--fps", 60)
save_course = runpy.run_path(str(SAMPLE / "make_levels.py"))["save_course"]

# What the guide asks a person to do in the gym, as (steps, keys).
DRILL = [
    *[(20, ""), (45, "jump"), (10, ""), (1, "jump"), (30, "")],
    *[(16, "jump"), (2, ""), (5, "jump"), (30, "")],
    *[(51, "right"), (30, "right jump"), (20, "right"), (25, ""), (40, "right"), (45, "left")],
    *[(2, "left jump"), (40, "jump"), (10, ""), (4, "jump"), (40, "right jump"), (25, "")],
    *[(154, "right"), (70, "right jump"), (20, "")],
]
PLAY = """async ({ level, bot, script, most }) => {
  let step = 0, time = 0;
  const pilot = script && (() => script[step++]);
  const playing = new Promise((done) => game.events.once("playing", done));
  game.scene.getScene("play").scene.restart({ level, bot, pilot });
  game.headlessStep(time, 0);
  const scene = await playing;
  while (!scene.outcome && scene.steps < most) game.headlessStep((time += 1000 / 60), 1000 / 60);
  scene.physics.pause();
  return { outcome: scene.outcome, steps: scene.steps, recording: scene.recording() };
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def opened():
    """Copies the sample into the current folder, and yields a page with its gym running."""
    if not (engine := ROOT / "tests" / "node" / ENGINE).is_file():
        pytest.skip("this needs `npm install` in tests/node")
    own = shutil.ignore_patterns("node_modules", "levels")
    shutil.copytree(SAMPLE, ".", ignore=own, dirs_exist_ok=True)
    ENGINE.parent.mkdir(parents=True)
    shutil.copy(engine, ENGINE)
    levelc.save(compiler.build("gym.lg", "1", {}), "levels/gym.tmj")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        try:
            with chromium() as browser, tab(browser, origin) as page:
                page.goto(origin)
                page.wait_for_function("window.game?.scene.getScene('play')?.steps")
                yield page
        finally:
            server.shutdown()


def _play(page, level, most, bot=False, script=None):
    page.evaluate("void game.loop.stop()")
    return page.evaluate(PLAY, {"level": level, "bot": bot, "script": script, "most": most})


def record(page):
    """Plays the drill in the gym, and returns the game's own recording of it."""
    names = "left", "right", "jump"
    script = [{key: key in keys for key in names} for steps, keys in DRILL for _ in range(steps)]
    return _play(page, "gym", len(script), script=script)["recording"]


def bot_plays(page, level, name):
    """In one life, and with twice the route's time. Returns how it ended, and after what share."""
    save_course(level, Path("levels", name))
    frames = max(route.frames for route in level.routes)
    played = _play(page, name, 2 * frames, bot=True)
    return played["outcome"] or "stuck", played["steps"] / frames
