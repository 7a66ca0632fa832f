"""The records of events and runs that released versions wrote still open."""

import json
import shutil
from pathlib import Path

import pytest

from levelc import tournament
from levelc.base.files import read_source
from levelc.base.json_text import parse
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


@pytest.mark.parametrize(
    "path",
    sorted([*SAVED.glob("run-*/run.json"), *SAVED.glob("run-*/*.recipe.json")]),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_runs_and_recipes_are_read_whole(path):
    kind = run_records.RUN if path.name == "run.json" else run_records.RECIPE
    read = run_records.checked(parse(read_source(path), kind), kind, path.name)
    assert json.loads(json.dumps(read)) == json.loads(path.read_text("utf-8"))
