"""A seed means the same level whatever the hash seed, jobs, fact order or solver settings."""

import json
import random
from pathlib import Path

import pytest
from conftest import UPDATE, rows, run_process, write

import levelc
from levelc.base import files
from levelc.base.dice import Dice
from levelc.compile import compiler
from levelc.solve import engine, requirement_solver

PINS = Path(__file__).parents[1] / "fingerprints.json"
CASES = [
    "arena 7",
    "arena 12",
    "arena 7 players=4 height=24",
    "arena 2 players=3",
    "arena finál symmetry=none",
    "tower 1",
    "cavern 1",
    "king 2",
    "starter 1",
    "dungeon 2 rooms=16",
]


LARGER = ["scroller 1", "dungeon 1", "vania 1 rooms=14", "house 8", "house 9", "keep 1", "rescue 3"]
LARGER += ["skirmish 1 width=96", "factory 1", "precision 2", "mines 1"]
LARGER += ["brawl 1", "flags 1"]


def fingerprints(cases=CASES):
    found = {}
    for case in cases:
        grammar, seed, *given = case.split()
        found[case] = compiler.build(grammar, seed, dict(g.split("=") for g in given)).fingerprint
    return found


@pytest.fixture
def pinned():
    stored = fingerprints() if UPDATE else json.loads(PINS.read_text("utf-8"))
    return {case: stored[case] for case in CASES}


def test_pinned_fingerprints():
    found = fingerprints([*CASES, *LARGER])
    if UPDATE:
        PINS.write_text(json.dumps(found, indent=2) + "\n", "utf-8")
    assert found == json.loads(PINS.read_text("utf-8"))


@pytest.mark.parametrize(
    "options",
    [
        ("--seed=99", "--rand-freq=0", "--sign-def=rnd"),
        ("--eq=0", "--restarts=L,5", "--trans-ext=all"),
        ("--configuration=crafty", "--sat-prepro=0"),
        ("--parallel-mode=2",),
    ],
)
def test_solver_settings(options, pinned, monkeypatch):
    monkeypatch.setattr(engine, "SOLVER_OPTIONS", options)
    assert fingerprints() == pinned


def test_without_the_heuristic(pinned, monkeypatch):
    monkeypatch.setattr(engine, "_LEVELS", 0)
    assert fingerprints() == pinned


def test_fact_order(pinned, monkeypatch):
    dice = random.Random(1)

    def shuffled(problem):
        for part in (problem.facts, problem.programs, problem.forbidden, problem.required):
            dice.shuffle(part)
        problem.guarded = dict(dice.sample(list(problem.guarded.items()), len(problem.guarded)))
        return engine.solve(problem)

    monkeypatch.setattr(requirement_solver, "solve", shuffled)
    assert fingerprints() == pinned


@pytest.mark.parametrize("case", [CASES[3], CASES[5], CASES[7]])
def test_hash_seeds(case, pinned):
    grammar, seed, *given = case.split()
    command = [
        "build",
        grammar,
        "--seed",
        seed,
        *(f"-D{g}" for g in given),
        "--routes",
        "--format=json",
    ]
    outputs = {
        run_process(*command, PYTHONHASHSEED=hash_seed).stdout for hash_seed in ("0", "1", "4242")
    }
    assert [json.loads(output)["fingerprint"] for output in outputs] == [pinned[case]]


def test_job_counts(pinned):
    one, three = (
        [o.level.fingerprint for o in levelc.build_many("arena", range(5, 13), jobs=n)]
        for n in (1, 3)
    )
    assert one == three and (one[2], one[7]) == (pinned["arena 7"], pinned["arena 12"])


def test_dice_are_splitmix64():
    dice = Dice(b"")
    dice._state = 1234567  # The reference implementation's outputs for this state.
    assert [dice.bits() for _ in range(2)] == [6457827717110365317, 3203168211198807973]
    one_by_one = Dice(b"key")
    assert Dice(b"key").many_below(1 << 31, 5).tolist() == [
        one_by_one.bits() >> 33 for _ in range(5)
    ]


def test_spellings_of_a_seed():
    def level(seed):
        return compiler.build("starter", seed, {}).fingerprint

    assert level("7") == level(" 007 ") != level("8")
    assert level("caf\u00e9") == level("cafe\u0301")


def test_editing_scenery_moves_no_wall():
    source = (files.GRAMMARS / "arena.lg").read_text("utf-8")
    edits = "\n// moved down\n" + source + "\nPlants -> where(air and speckle(50%)) vine\n"
    before, after = (compiler.build(name, "3", {}) for name in ("arena", write("edited.lg", edits)))
    assert before.fingerprint != after.fingerprint and before.entities == after.entities
    solid = (level.setting.having("solid")[level.grid] for level in (before, after))
    assert (next(solid) == next(solid)).all()


def test_a_new_step_leaves_the_dice_of_others_alone():
    rules = "\nRock -> box(2, 2) surface\nTuft -> where(air and speckle(20%)) air"
    assert rows("Main -> times 3 Rock" + rules) == rows(
        "Main -> let n = random(1..9) Tuft times 3 { Tuft Rock }" + rules
    )
