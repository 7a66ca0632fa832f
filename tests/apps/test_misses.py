"""Which lines are blamed for a failure, and the nearest miss that the studio shows of it."""

import os
import time
from pathlib import Path

import pytest
from conftest import run, write

import levelc
from levelc import Budget, BudgetError, Unsatisfied
from levelc.apps.service import downloads
from levelc.apps.studio import page_builds
from levelc.base import budget
from levelc.compile import compiler
from levelc.compile.conflicts import explain
from levelc.compile.nearest_miss import NoLayout, lines_of, nearest_miss
from levelc.runtime import level_jobs
from levelc.solve.requirement_solver import Failure

STRIP = """use platformer
level Main size (12, 3)
Main -> box bottom (100%, 1) surface
place 2 spawn on x == 0 and y == 1 or x == 11 and y == 1
require reachable
"""


def miss_of(line, seconds=600):
    grammar = write("strip.lg", STRIP + line)
    with pytest.raises(Unsatisfied) as caught:
        compiler.build(grammar, "1", {})
    blamed = [(span.source.name, span.line) for span in caught.value.diagnostic.spans]
    program = compiler.program_of(grammar, "1", {})
    return nearest_miss(program, blamed, time.monotonic() + seconds)


@pytest.mark.parametrize(
    ("line", "most"),
    [
        ("place 30 powerup on ground", 10),
        ("place 30 powerup on ground apart 3", 4),
        ("place 8 powerup on ground and x in 4..7 mirrored", 4),
        ("place 30 powerup on y > 9", 0),
    ],
)
def test_a_miss_places_as_many_as_fit_and_marks_them(line, most):
    miss = miss_of(line)
    placed = sorted(at for kind, at, _ in miss.entities if kind == "powerup")
    verdicts = miss.report.requirements
    (shortfall,) = verdicts["place powerup"].violations
    assert len(placed) == most and sorted(shortfall.cells) == placed
    assert shortfall.message == f"only {most} of {line.split()[1]} placed"
    assert verdicts["reachable"].ok and not miss.report.ok and miss.code is None


def test_a_miss_still_has_a_layout_when_time_has_run_out():
    miss = miss_of("place 30 powerup on ground", seconds=-1)
    assert any(kind == "powerup" for kind, _, _ in miss.entities)


def test_a_miss_eases_one_line_after_another():
    miss = miss_of("place 30 powerup on ground\nrequire count(spike) > 0")
    assert [name for name, v in miss.report.requirements.items() if not v.ok] == [
        "place powerup",
        "count",
    ]


def test_no_miss_is_offered_when_a_step_stops_every_draft():
    text = STRIP.replace("surface", "layout(4, 1) { times 9 room region cell surface }")
    asked = {"seed": "1", "parameters": {}, "overrides": []}
    with pytest.raises(NoLayout):
        page_builds.make(write("strip.lg", text), asked, Path("level"))


SETTLED = (
    STRIP.replace("Main -> box", "Main -> Gate  box")
    + """
Gate -> box right top (3, 1) settle(count(spike) == 2, spacing(spike) >= 2) box right (2, 1) spike
"""
)


def test_a_settle_that_fails_shows_its_last_try_with_the_faults_marked():
    asked = {"seed": "1", "parameters": {}, "overrides": []}
    grammar = write("strip.lg", SETTLED.replace("x == 11 and y == 1", "x == 3 and y == 1"))
    with pytest.raises(Unsatisfied) as caught:
        page_builds.make(grammar, asked, Path("level"))
    assert not isinstance(caught.value, NoLayout)
    miss = nearest_miss(compiler.program_of(grammar, "1", {}), lines_of(caught.value), None)
    (failed,) = (verdict for verdict in miss.report.requirements.values() if verdict.fails)
    assert failed.text == "settle(spacing(spike) >= 2)"
    assert {violation.at for violation in failed.violations} == {(10, 2, 0), (11, 2, 0)}
    assert miss.tile(10, 2).name == "spike"


@pytest.mark.parametrize("text", [SETTLED, STRIP + "require spacing(spawn) <= 3"])
def test_the_command_draws_a_miss_when_asked_and_writes_nothing_else(text):
    command = "build", write("strip.lg", text), "-o", "miss.png", "-o", "miss.json"
    plain = run(*command)
    assert (plain.returncode, os.listdir()) == (1, ["strip.lg"])
    assert "--show-miss" in plain.stderr
    shown = run(*command, "--show-miss")
    assert (shown.returncode, sorted(os.listdir())) == (1, ["miss.png", "strip.lg"])
    assert "FAILS" in shown.stdout and "spacing(" in shown.stdout
    assert "error: " in shown.stderr and "--show-miss" not in shown.stderr


def test_the_command_says_when_there_is_no_miss_to_draw():
    text = STRIP.replace("surface", "layout(4, 1) { times 9 room region cell surface }")
    result = run("build", write("strip.lg", text), "-o", "miss.png", "--show-miss")
    assert (result.returncode, os.listdir()) == (1, ["strip.lg"])
    assert "there is no nearest miss to show" in result.stderr


def test_place_lines_are_tried_alone_first_and_no_lines_twice():
    program = compiler.program_of(write("strip.lg", STRIP + "place 30 powerup"), "1", {})
    lines, tried = [*program.place_lines, *program.require_lines], []

    def retry(subset):
        tried.append([line.span.line for line in subset])
        return Failure(list(subset)) if 6 in tried[-1] else None

    error = explain(lines, Failure(lines), retry, None, "1", 40, program.geometry)
    assert [span.line for span in error.diagnostic.spans] == [6]
    assert tried == [[4, 6], [4], [6]]


def test_seeds_that_look_alike_download_under_different_names():
    text = STRIP.replace("surface", "surface elevate(random(0..999))")
    grammar, seeds = (
        write("strip.lg", text),
        ["1", "-1", "cup 1", "cup-1", "cup.1", "/", "?", "x" * 300],
    )
    names = [downloads.file_of(compiler.build(grammar, seed, {}), "txt").name for seed in seeds]
    assert names[0] == "strip-1.txt" and len(set(names)) == len(seeds)
    assert all(len(name) < 200 and "/" not in name for name in names)


def test_a_build_that_runs_out_of_time_names_the_line_that_kept_failing(monkeypatch):
    noted = []
    monkeypatch.setattr(budget, "obstacle_listeners", [noted.append])
    with pytest.raises(Unsatisfied):
        compiler.build(write("strip.lg", STRIP + "require spacing(spawn) <= 3"), "1", {})
    assert noted[-1].text == "require spacing(spawn) <= 3"
    # This grammar's second stage never ends, but only the drafts with a goal get that far.
    slow = STRIP.replace("surface", "surface  if chance(15%) { put top (goal) }  later last Spin")
    slow += "require count(goal) == 1\nstage last\nSpin -> times 9999 times 9999 where(noise(4) > 2) air"
    with pytest.raises(BudgetError, match=r"(?s)count\(goal.*most drafts so far failed"):
        levelc.build(write("slow.lg", slow), 1, budget=Budget(seconds=3))
    miss = level_jobs.miss("strip.lg", "1", {}, BudgetError("", noted[-1])).level
    assert miss.report.requirements["spacing"].fails
