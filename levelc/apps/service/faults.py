"""Errors as JSON, with their HTTP status."""

from __future__ import annotations

from typing import Any

from levelc.base.errors import LevelcError

# By exit status.
_KINDS = {1: (422, "unsatisfied"), 2: (400, "input"), 3: (503, "budget"), 4: (500, "internal")}


def status_of(fault: LevelcError) -> int:
    return _KINDS[fault.exit_status][0]


def error_json(fault: LevelcError, kind: str | None = None) -> dict[str, Any]:
    diagnostic = fault.diagnostic
    error = {
        "kind": kind or _KINDS[fault.exit_status][1],
        "message": diagnostic.message,
        "lines": [{"file": s.source.name, "line": s.line} for s in diagnostic.spans],
        "hints": diagnostic.hints,
        "text": str(fault),
    }
    return {"error": error}
