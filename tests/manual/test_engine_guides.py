"""The scenes in the guides for Phaser and Godot 3 are played in those engines."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import write
from support.studios import chromium, tab

import levelc

ROOT = Path(__file__).parents[2]
PHASER = ROOT / "tests/node/node_modules/phaser/dist/phaser.min.js"
# The spawn is under a platform, in a region. Spikes are to the left and the goal to the right.
COURSE = """
    use platformer
    level Main size (14, 8)
    block Course
      | . . . . . . . . . . . . . . |
      | . . . . . . . . . . . . . . |
      | . . . . . . . . . . . . . . |
      | . . . . . . . . . . . . . . |
      | . . . . . = = = . . . . . . |
      | . . . . . . . . . . . . . . |
      | . ^ . . . . S . . . # . G . |
      | # # # # # # # # # # # # # # |
    Main -> region hall Course
    """
# Frames for which to hold keys: settle, run to the spikes, jump, step off, and cross the wall.
PLAN = [(10, ""), (45, "L"), (15, ""), (2, "J"), (60, "")]
PLAN += [(27, "R"), (40, ""), (30, "R"), (2, "J"), (20, "R"), (40, ""), (12, "R")]


def files_of(guide):
    text = (ROOT / "docs/guides" / guide).read_text("utf-8")
    return dict(re.findall(r"(?ms)^```\w+ (\S+)\n(.*?)^```$", text))


def check_play(trails):
    """Each step of the plan has [level, x, y] for the feet on each frame, in tiles."""
    settle, left, _, _, jump, _, _, wall, *_, last = trails
    assert settle[-1] == pytest.approx([0, 6.5, 7], abs=0.02)
    xs = [x for _, x, _ in left]
    assert 1.8 < min(xs) < 2.2 and max(xs[xs.index(min(xs)) :]) == pytest.approx(6.5, abs=0.1)
    assert 7 - min(y for _, _, y in jump) == pytest.approx(3.3, abs=0.05)
    assert jump[-1][2] == pytest.approx(4, abs=0.02)  # Up through the platform, and on to it.
    assert wall[-1] == pytest.approx([0, 9.7, 7], abs=0.02)
    assert last[-1][0] == 1


def test_the_phaser_scene_plays():
    if not PHASER.exists():
        pytest.skip("run `npm install` in tests/node")
    levelc.pack(write("course.lg", COURSE), [1, 2], "levels")
    for name, text in files_of("phaser.md").items():
        write(name, text)
    origin = "http://127.0.0.1/"

    def serve(route):
        name = route.request.url.removeprefix(origin)
        route.fulfill(path=PHASER if name.endswith(PHASER.name) else name)

    with chromium() as browser, tab(browser, origin) as page:
        page.route(f"{origin}**", serve)
        page.goto(f"{origin}index.html")
        page.wait_for_function("window.game?.scene.scenes[0]?.keys")
        # The clock is driven by hand, but a level's files take real time to load.
        trails = page.evaluate(
            """async (plan) => {
              const scene = game.scene.scenes[0], trails = [];
              game.loop.stop();
              for (const [frames, keys] of plan) {
                trails.push([]);
                for (let n = 0; n < frames; n++) {
                  for (const [key, name] of Object.entries({ L: "left", R: "right", J: "space" }))
                    scene.keys[name].isDown = keys.includes(key);
                  game.headlessStep(0, 16.6667);
                  while (!scene.sys.isActive()) await new Promise((go) => setTimeout(go, 5));
                  trails.at(-1).push([scene.number, scene.player.x / 16, scene.player.y / 16]);
                }
              }
              return trails;
            }""",
            PLAN,
        )
    check_play(trails)


GODOT_PROJECT = """
    config_version=4
    [application]
    run/main_scene="res://main.tscn"
    [editor_plugins]
    enabled=PoolStringArray("vnen.tiled_importer")
    [tiled_importer]
    enable_json_format=false
    [importer_defaults]
    vnen.tiled_importer={"tile_metadata": true, "save_tiled_properties": true}
    """
GODOT_SCENE = """
    [gd_scene load_steps=2 format=2]
    [ext_resource path="res://bot.gd" type="Script" id=1]
    [node name="Main" type="Node2D"]
    script = ExtResource(1)
    """
GODOT_BOT = """
    extends "res://game3.gd"
    var plan = %s
    var trails = [[]]
    func _physics_process(_delta):
        if trails[-1].size() == plan[trails.size() - 1][0]:
            if trails.size() == plan.size():
                print("trails ", to_json(trails))
                get_tree().quit()
                return
            trails.append([])
        trails[-1].append([number, player.position.x / 16, (player.position.y + pixels("height") / 2) / 16])
        for pair in [["L", "ui_left"], ["R", "ui_right"], ["J", "ui_accept"]]:
            Input.call("action_press" if pair[0] in plan[trails.size() - 1][1] else "action_release", pair[1])
    """


def test_the_godot_3_scene_plays():
    addon, godot = os.environ.get("LEVELC_GODOT3_IMPORTER"), shutil.which("godot3-server")
    if not (addon and godot):
        pytest.skip("this needs godot3-server, and the add-on's folder in LEVELC_GODOT3_IMPORTER")
    shutil.copytree(addon, "addons/vnen.tiled_importer")
    levelc.pack(write("course.lg", COURSE), [1, 2], "levels", format="tmx")
    write("game3.gd", files_of("godot.md")["game3.gd"])
    write("project.godot", GODOT_PROJECT)
    write("main.tscn", GODOT_SCENE)
    write("bot.gd", GODOT_BOT % json.dumps(PLAN))
    settings = {f"XDG_{name}_HOME": os.getcwd() + "/.home" for name in ("CONFIG", "DATA")}

    def godot_says(*arguments):
        done = subprocess.run(
            [godot, *arguments],
            capture_output=True,
            text=True,
            timeout=120,
            env=os.environ | settings,
        )
        assert "SCRIPT ERROR" not in done.stderr, done.stderr
        return done.stdout

    # An export waits for every import to finish.
    write(
        "export_presets.cfg",
        '[preset.0]\nname="a"\nplatform="Linux/X11"\nrunnable=true\nexport_filter="all_resources"\ninclude_filter="*.json"\nexclude_filter=""\n[preset.0.options]\n',
    )
    godot_says("--export-pack", "a", "game.pck")
    said = godot_says("--main-pack", "game.pck", "--fixed-fps", "60")
    check_play(json.loads(re.search(r"trails (.*)", said)[1]))
