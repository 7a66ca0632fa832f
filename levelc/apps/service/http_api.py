"""The service's verbs as the paths under /api."""

from __future__ import annotations

import json
from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from levelc.apps.service.job_runner import HangUp
from levelc.apps.service.service import GRAMMAR_VERBS, LEVEL_VERBS, Service
from levelc.base import limits


async def body_of(request: Request, most: int) -> bytes:
    # A form on another site can't send this type.
    if request.headers.get("content-type", "").partition(";")[0].lower() != "application/json":
        raise HTTPException(415, "send JSON, with Content-Type: application/json")
    too_large = HTTPException(413, f"the request is larger than the limit of {most:,} bytes")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > most:
            raise too_large
    return bytes(body)


def hang_up_of(request: Request) -> HangUp:
    async def wait() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    return wait


def api_routes(service: Service) -> list[Route]:
    async def answer(verb: str, request: Request) -> Response:
        if request.method == "POST":
            body = await body_of(request, limits.LEVEL_FILE_BYTES)
        else:
            name = request.query_params.get("grammar") if verb == "grammar" else None
            body = json.dumps({} if name is None else {"grammar": name}).encode()
        file = await service.answer(verb, body, hang_up_of(request))
        return Response(file.content, media_type=file.media_type)

    return [
        Route(f"/api/{verb}", partial(answer, verb), methods=[method])
        for method, verbs in (("POST", LEVEL_VERBS), ("GET", GRAMMAR_VERBS))
        for verb in verbs
    ]
