"""Errors as HTTP replies."""

from __future__ import annotations

import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from levelc.base.errors import LevelcError
from levelc.compile.nearest_miss import NoLayout

# By exit status.
_KINDS = {1: (422, "unsatisfied"), 2: (400, "input"), 3: (503, "budget"), 4: (500, "internal")}


def _reply(status: int, kind: str, fault: LevelcError) -> Response:
    diagnostic = fault.diagnostic
    error = {
        "kind": kind,
        "message": diagnostic.message,
        "lines": [{"file": s.source.name, "line": s.line} for s in diagnostic.spans],
        "hints": diagnostic.hints,
        "text": str(fault),
    }
    return Response(json.dumps({"error": error}), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return _reply(status, "refused", LevelcError(message))


async def on_fault(request: Request, fault: Exception) -> Response:
    if isinstance(fault, NoLayout):
        return _reply(422, "no layout", fault)
    if isinstance(fault, LevelcError):
        return _reply(*_KINDS[fault.exit_status], fault)
    if isinstance(fault, HTTPException):
        return refusal(fault.status_code, fault.detail)
    return refusal(503, "the request was given up, or the studio is stopping")
