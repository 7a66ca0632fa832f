"""The JSON files of a search: recipes, which users keep, and the state of a run."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levelc.base.errors import InputError
from levelc.base.json_text import dumps, validate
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


def encode(record: Record) -> bytes:
    return (dumps(record) + "\n").encode()


def checked(record: Mapping[str, Any], kind: str, name: str) -> Record:
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    try:
        validate(record, {"$defs": schema["$defs"], "$ref": f"#/$defs/{kind.partition('/')[0]}"})
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from None
    return dict(record)
