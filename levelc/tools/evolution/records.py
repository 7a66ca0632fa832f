"""The JSON files of a search: recipes, which users keep, and the state of a run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levelc.base.json_text import check_record
from levelc.base.snapshot import Snapshot
from levelc.tools.evolution.genomes import Genome

RECIPE, RUN = "levelc-recipe/1", "levelc-run/1"
SCHEMA = Path(__file__).with_name("records.schema.json")
Record = dict[str, Any]


def recipe_for(
    snapshot: Snapshot, genome: Genome, fingerprint: str, scores: Mapping[str, float]
) -> Record:
    return {
        "format": RECIPE,
        "version": snapshot.version,
        "grammar": snapshot.root,
        "sources": snapshot.digests,
        "fingerprint": fingerprint,
        "scores": dict(scores),
        **genome.to_json(),
    }


def checked(record: Mapping[str, Any], kind: str, name: str) -> Record:
    check_record(record, kind, SCHEMA, name)
    return dict(record)
