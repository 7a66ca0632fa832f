"""Noticing saves, and `levelc build --watch`."""

from pathlib import Path

import pytest
from conftest import run, write
from support.studios import PATIENCE, until, watching

from levelc.base.budget import Budget
from levelc.base.errors import LevelcError
from levelc.runtime import level_jobs
from levelc.runtime.file_watcher import Watcher
from levelc.runtime.workers import Job
from levelc.runtime.workers import run as run_job

MAIN = 'use platformer\nuse "parts/floor"\nlevel Main size (4, 1)\nMain -> Floor\nrequire calm'
CALM = "%! requirement calm\nviolated(I,never,none) :- calm(I), 1 = 2.\n"
SPINNING = CALM + "p(0).\np(N + 1) :- p(N).\n"


@pytest.fixture(autouse=True)
def grammar():
    write("main.lg", MAIN)
    write("parts/floor.lg", "Floor -> surface")
    write("calm.lp", CALM)


def replace_whole(name, text):
    """As most editors save."""
    Path(write("saving.tmp", text)).replace(name)


@pytest.mark.parametrize(
    "save",
    [
        lambda: write("main.lg", MAIN + " "),
        lambda: replace_whole("parts/floor.lg", "Floor -> spike  "),
        lambda: Path("calm.lp").unlink(),
        lambda: write("platformer.lg", "// Which now hides the bundled one."),
    ],
)
def test_each_file_that_a_build_looked_for_is_watched_and_no_other(save):
    with Watcher() as watcher:
        run_job(
            Job.of(level_jobs.build, "main.lg", "1", {}, False, ()).watched_by(watcher.follow),
            Budget(),
        )
        write("notes.txt", "nothing")
        watcher._look()
        assert not watcher.changed.is_set()
        save()
        assert watcher.changed.wait(PATIENCE)


def test_so_is_one_that_is_missing_in_a_folder_that_is_too():
    write("main.lg", MAIN.replace("parts/", "soon/to/be/"))
    with Watcher() as watcher:
        with pytest.raises(LevelcError, match="no library"):
            run_job(Job.of(level_jobs.describe, "main.lg").watched_by(watcher.follow), Budget())
        write("soon/to/be/floor.lg", "Floor -> air")
        assert watcher.changed.wait(PATIENCE)


def text_of(name):
    return Path(name).read_text("utf-8") if Path(name).exists() else ""


def test_watch_builds_at_each_save_and_survives_errors_and_hangs():
    write("calm.lp", SPINNING)
    with watching(
        "main.lg", "-o", "out.txt", "--time-limit", "600", "--memory-limit", "8000"
    ) as process:
        until(lambda: any(w.memory_info().rss > 150e6 for w in process.children()))
        write("calm.lp", CALM)
        until(lambda: text_of("out.txt") == "####\n")
        write("parts/floor.lg", "Floor -> spkie")
        until(lambda: "did you mean `spike`" in text_of("log"))
        assert text_of("out.txt") == "####\n"
        write("parts/floor.lg", "Floor -> ladder")
        until(lambda: text_of("out.txt") == "HHHH\n")


def test_it_watches_a_batch_too():
    with watching("main.lg", "--seeds", "1..2", "-o", "{seed}.txt"):
        until(lambda: "watching" in text_of("log"))
        write("parts/floor.lg", "Floor -> spike")
        until(lambda: text_of("1.txt") == text_of("2.txt") == "^^^^\n")


@pytest.mark.parametrize(
    "arguments", [["mian.lg"], ["a.json"], ["main.lg", "--seeds", "1..2", "--cluster", "x"]]
)
def test_what_cannot_be_watched_is_refused(arguments):
    assert run("build", *arguments, "--watch").returncode == 2
