"""The JSON files of an event: manifests, commitments and secrets."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from levelc.base import files, limits
from levelc.base.json_text import check_record, parse
from levelc.base.snapshot import Snapshot, stored_at

POOL, COMMITMENT, SECRET = "levelc-pool/1", "levelc-commitment/1", "levelc-secret/1"
MANIFEST, REPORT, SHEET = "manifest.json", "report.html", "contact-sheet.png"
SCHEMA = Path(__file__).with_name("records.schema.json")
Record = dict[str, Any]


def level_path(number: int) -> str:
    return f"maps/{number:02}.json"


def preview_path(number: int) -> str:
    return f"maps/{number:02}.png"


def read(path: Path, kind: str) -> Record:
    source = files.read_source(path, most=limits.LEVEL_FILE_BYTES)
    record = parse(source, kind)
    check_record(record, kind, SCHEMA, source.name)
    return record


def stored_snapshot(folder: Path, plan: Record) -> Snapshot:
    """The grammar as a pool's folder has it, which may not be as its plan has it."""
    texts = {
        name: files.read_source(folder / stored_at(name), binary=files.is_binary(name)).text
        for name in plan["files"]
    }
    return Snapshot(plan["version"], plan["grammar"], texts, plan["parameters"])
