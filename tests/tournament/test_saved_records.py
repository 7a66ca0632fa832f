"""The records of events and runs that released versions wrote still open."""

import json
import shutil
from pathlib import Path

import pytest

import levelc
from levelc import tournament
from levelc.base.files import read_source
from levelc.base.json_text import parse
from levelc.base.snapshot import canonical, digest
from levelc.tools.evolution import records as run_records
from levelc.tournament import records

SAVED = Path(__file__).parents[1] / "saved"
EVENT = SAVED / "event-0.3.0"


def test_a_pool_is_revealed_with_its_secret_and_fits_its_commitment():
    shutil.copytree(SAVED / "pool-0.3.0", "pool")
    secret = records.read(EVENT / "secret.json", records.SECRET)
    assert tournament.reveal("pool", EVENT / "secret.json")["seed"] == secret["seed"] == "club"
    audit = tournament.verify("pool", str(EVENT / "commitment.json"), {"Reds": "firefly"}, "4")
    assert audit.ok and "the commitment, against the seed and the plan" in audit.checked


def rewrite(path, change):
    data = json.loads(Path(path).read_text("utf-8"))
    change(data)
    Path(path).write_text(json.dumps(data), "utf-8")
    return data


def resave_map(number, change):
    """Change a map's file, and its digest in the manifest to match."""
    level = rewrite(f"pool/maps/{number:02}.json", change)
    entry = {"digest": digest(canonical(level))}
    rewrite("pool/manifest.json", lambda manifest: manifest["maps"][number - 1].update(entry))


@pytest.mark.parametrize("name", ["pool-0.3.0", "pool-1"])
def test_an_old_pool_is_not_held_to_the_rules_of_today(name):
    def stricter(level):
        fair = next(line for line in level["requirements"] if line["name"] == "fair")
        fair["arguments"]["head_start"] = 6000

    shutil.copytree(SAVED / name, "pool")
    resave_map(1, stricter)
    assert not levelc.check("pool/maps/01.json").report.requirements["fair"].ok
    audit = tournament.verify("pool")
    assert audit.ok and "`levelc check` gives today's verdict" in audit.unchecked[-2]
    assert not any("requirements" in line for line in audit.checked)


def swap_maps():
    """The vetoed map is passed off as its replacement, with all its records but its seed."""

    def swap(manifest):
        first, second = manifest["maps"]
        second.update({key: first[key] for key in ("fingerprint", "digest", "code", "words")})

    shutil.copy("pool/maps/01.json", "pool/maps/02.json")
    rewrite("pool/manifest.json", swap)


def failed_then(level):
    violation = {"reason": "nearest", "at": [1, 1, 0], "cells": [], "message": "is further"}
    level["report"]["requirements"]["fair"].update(ok=False, violations=[violation])


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (lambda: resave_map(2, lambda level: level["entities"].pop()), "entities"),
        (lambda: rewrite("pool/maps/02.json", lambda m: m["requirements"].pop()), "was altered"),
        (lambda: resave_map(2, failed_then), "it fails `fair"),
        (swap_maps, "not the map that report.html describes"),
        (lambda: shutil.copy("pool/maps/01.png", "pool/maps/02.png"), "its preview"),
        (lambda: rewrite("pool/manifest.json", lambda m: m["maps"][1].update(seed="7")), "seed"),
    ],
)
def test_an_altered_old_pool_is_caught(tamper, problem):
    shutil.copytree(SAVED / "pool-0.3.0", "pool")
    tournament.reveal("pool", EVENT / "secret.json")
    tamper()
    audit = tournament.verify("pool")
    assert audit.altered == [2] and problem in audit.problems[0]


@pytest.mark.parametrize(
    "path",
    sorted([*SAVED.glob("run-*/run.json"), *SAVED.glob("run-*/*.recipe.json")]),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_runs_and_recipes_are_read_whole(path):
    kind = run_records.RUN if path.name == "run.json" else run_records.RECIPE
    read = run_records.checked(parse(read_source(path), kind), kind, path.name)
    assert json.loads(json.dumps(read)) == json.loads(path.read_text("utf-8"))
