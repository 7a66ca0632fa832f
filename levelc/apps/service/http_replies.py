"""Errors as HTTP replies."""

from __future__ import annotations

import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from levelc.apps.service.faults import error_json, status_of
from levelc.base.errors import LevelcError


def error_reply(status: int, fault: LevelcError, kind: str | None = None) -> Response:
    return Response(json.dumps(error_json(fault, kind)), status, media_type="application/json")


def refusal(status: int, message: str) -> Response:
    return error_reply(status, LevelcError(message), "refused")


async def on_fault(request: Request, fault: Exception) -> Response:
    if isinstance(fault, LevelcError):
        return error_reply(status_of(fault), fault)
    if isinstance(fault, HTTPException):
        if fault.status_code in (404, 405):
            hints = ["the requests include GET /api/grammars and POST /api/build"]
            return error_reply(fault.status_code, LevelcError(fault.detail, hints=hints), "refused")
        return refusal(fault.status_code, fault.detail)
    return refusal(503, "the request was given up, or the service is stopping")
