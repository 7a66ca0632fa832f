import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from conftest import run, run_process, write
from PIL import Image
from support.studios import PATIENCE, started, until

import levelc
from levelc.runtime import workers


def test_the_headline_command():
    result = run_process(
        *[
            "build",
            "arena",
            "--seed",
            "7",
            "-D",
            "players=4",
            "-D",
            "height=24",
            "-o",
            "a/b/arena.png",
            "-o",
            "arena.JSON",
        ]
    )
    assert result.returncode == 0 and not result.stderr
    level = json.loads(Path("arena.JSON").read_text("utf-8"))
    assert level["recipe"]["seed"] == 7 and level["size"] == [32, 24, 1]
    assert len(level["report"]["players"]) == 4
    printed = [line.split()[-3:] for line in result.stdout.splitlines()]
    for player in level["report"]["players"]:
        assert [
            str(player[key]) for key in ("nearest_powerup", "nearest_opponent", "first_to")
        ] in printed
    with Image.open("a/b/arena.png") as image:
        assert image.size == (1024, 768)
    checked = run("check", "arena.JSON", "--json")
    assert checked.returncode == 0 and json.loads(checked.stdout) == level["report"]
    assert run("check", "arena.JSON", "-D", "jump=1.3").returncode == 1


def test_the_terminal_shows_the_level():
    rows = run("build", "starter", "--format", "txt").stdout
    assert run("build", "starter").stdout.startswith(rows)
    coloured = run_process(
        "build", "starter", FORCE_COLOR="1", TERM="xterm-256color", NO_COLOR=""
    ).stdout
    assert "\x1b[" in coloured and "S2" in coloured


def test_a_text_map_gets_the_same_verdict_as_its_level():
    run("build", "tower", "-o", "t.txt", "-o", "t.json")
    from_text, from_json = (
        json.loads(run("check", *a, "--json").stdout)
        for a in (["t.txt", "--as", "tower"], ["t.json"])
    )
    assert from_text["ok"] and from_text["players"] == from_json["players"]


def test_a_seed_that_fails_is_reported_and_the_rest_go_on():
    write(
        "g.lg",
        "use platformer\nlevel M size (4, 4)\nlet n = random(0..1)\nM -> surface\nrequire count(solid) > 16 * n",
    )
    result = run("build", "g.lg", "--seeds", "1..8", "--jobs", "2", "-o", "out/{seed}.txt")
    failed = {seed for seed in range(1, 9) if f"seed {seed}: error" in result.stderr}
    assert result.returncode == 1 and 0 < len(failed) < 8
    assert {int(path.stem) for path in Path("out").iterdir()} == set(range(1, 9)) - failed
    assert {
        outcome.seed for outcome in levelc.build_many("g.lg", range(1, 9)) if outcome.error
    } == failed


def test_a_fault_in_the_grammar_stops_a_batch_at_once():
    result = run("build", write("g.lg", "level M size (4, 4)"), "--seeds", "1..100000")
    assert result.returncode == 2 and result.stderr.count("error:") == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build aren", "did you mean `arena`?"),
        ("build missing.lg", "doesn't exist"),
        ("build arena -D player=4", "did you mean `players`?"),
        ("build arena -D players", "name=value"),
        ("build arena -D width=9999", "must be in 16..128"),
        ("build arena -o a.bmp", "unknown format"),
        ("build arena -o a", "no extension"),
        ("build arena -o file/a.txt", "can't write"),
        ("build arena -o a.png --scale 99", "at most 40,000,000 pixels"),
        ("build arena --seeds 1..3 -o a.png", "needs {seed}"),
        ("build arena --seed 1..3", "--seeds 1..3"),
        ("build level.tmx", "not a grammar"),
        ("build level.json --seed 2", "its own seed"),
        ("check mine.lg", "levelc build mine.lg"),
        ("build arena --seeds 9..1", "not a range"),
        ("build arena --seed 1 --seeds 1..2", "not both"),
        ("check .", "not a file"),
        ("render file -o file --format txt", "won't be overwritten"),
        ("new nothing", "no bundled grammar"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_command_lines(line, message):
    write("file", "#")
    result = run(*line.split())
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr
    assert os.listdir() == ["file"] and Path("file").read_text() == "#"


def test_a_budget_that_runs_out():
    result = run_process("build", "arena", "--time-limit", "0.01", "-o", "a.png")
    assert result.returncode == 3 and not os.listdir()


def test_a_text_seed_stays_in_its_folder():
    run("build", "starter", "--seed", "../up", "-o", "out/{seed}.txt")
    assert os.listdir() == ["out"] and os.listdir("out") == ["%2E.%2Fup.txt"]


def test_new_copies_and_never_overwrites():
    assert run("new", "king").returncode == 0
    assert levelc.build("king.lg", 2).fingerprint == levelc.build("king", 2).fingerprint
    write("king.lg", "my edits")
    assert run("new", "king").returncode == 2 and Path("king.lg").read_text() == "my edits"


def test_list():
    listed = run("list").stdout
    assert all(word in listed for word in ("arena", "tower", "cavern", "king", "masonry"))
    assert all(word in run("list", "arena").stdout for word in ("players=2", "2..8"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_leaves_whole_files_and_no_workers():
    command = [
        sys.executable,
        "-m",
        "levelc",
        "build",
        "starter",
        "--seeds=1..9999",
        "-o",
        "out/{seed}.json",
    ]
    with started(command, stderr=subprocess.PIPE) as process:
        until(Path("out/3.json").exists)
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 130
    assert children and not any(child.is_running() for child in children)
    assert all(
        json.loads(path.read_text("utf-8"))["report"]["ok"] for path in Path("out").iterdir()
    )


def test_the_api_needs_no_main_guard_and_sees_edits():
    script = """
        import levelc, pathlib
        for width in (3, 4):
            pathlib.Path("g.lg").write_text(f"level M size ({width}, 1)\\nM -> air")
            print(levelc.build(pathlib.Path("g.lg")).size[0])
    """
    assert subprocess.check_output(
        [sys.executable, write("script.py", script)], text=True
    ).split() == ["3", "4"]


def test_workers_are_recycled(monkeypatch):
    workers.stop_idle()
    monkeypatch.setattr(workers, "JOBS_PER_WORKER", 2)
    levelc.build("starter")
    (first,) = workers._idle
    levelc.build("starter")
    assert not workers._idle and first.process.poll() is not None
