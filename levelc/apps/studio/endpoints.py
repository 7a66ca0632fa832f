"""What the studio answers. /api is documented, and /page is for the page alone."""

from __future__ import annotations

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from levelc.apps.studio import lock_status, page_builds, service, views
from levelc.apps.studio.breeding import breed
from levelc.apps.studio.downloads import OFFERED, File
from levelc.apps.studio.job_runner import JobRunner
from levelc.apps.studio.level_cache import LevelCache
from levelc.apps.studio.request_body import read
from levelc.base import limits
from levelc.export.formats import FORMATS
from levelc.runtime.workers import Job

T = TypeVar("T")
_PAGE_BYTES = 4_000_000
_HEARTBEAT = 0.25  # Seconds between looks at whether the studio is stopping.


async def _body(request: Request, most: int) -> bytes:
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


class Endpoints:
    def __init__(self, grammar: str, runner: JobRunner, cache: LevelCache) -> None:
        self._grammar, self._runner, self._cache = grammar, runner, cache
        self._revision, self._stale = secrets.token_hex(4), asyncio.Event()

    def note_change(self) -> None:
        """A file that the grammar uses has been saved."""
        self._stale.set()
        self._revision, self._stale = secrets.token_hex(4), asyncio.Event()

    def routes(self) -> list[Route]:
        posted: dict[str, Callable[[Request], Awaitable[Response]]] = {
            "/api/build": partial(self._service, service.build),
            "/api/check": partial(self._service, service.check),
            "/api/rebuild": partial(self._service, service.rebuild),
            "/page/grammar": self._describe,
            "/page/build": self._build,
            "/page/breed": self._breed,
            "/page/locks": self._locks,
            "/page/{id}/picture": partial(self._look, views.picture),
            "/page/{id}/why": partial(self._look, views.why),
            "/page/{id}/step": partial(self._look, views.step),
        }
        return [
            *(Route(path, answer, methods=["POST"]) for path, answer in posted.items()),
            Route("/api/grammar", self._describe),
            Route("/page/formats", self._formats),
            Route("/page/changes", self._changes),
            Route("/page/{id}/file/{format}", self._file),
        ]

    async def _service(self, verb: Callable[[str, bytes], File], request: Request) -> Response:
        """Even the body is opened only in a worker, as it may hold a large level."""
        body, runner = await _body(request, limits.LEVEL_FILE_BYTES), self._runner
        file = await runner.run(request, runner.builds, Job.of(verb, self._grammar, body))
        return Response(file.content, media_type=file.media_type)

    async def _asked(self, request: Request, kind: str) -> dict[str, Any]:
        return read(await _body(request, _PAGE_BYTES), kind)

    async def _looked(self, request: Request, job: Job[T]) -> T:
        return await self._runner.run(request, self._runner.looks, job)

    async def _describe(self, request: Request) -> Response:
        is_page = request.method == "POST"
        given = (await self._asked(request, "grammar"))["parameters"] if is_page else {}
        job = Job.of(service.describe, self._grammar, given)
        return JSONResponse(await self._looked(request, job))

    async def _formats(self, request: Request) -> Response:
        return JSONResponse([FORMATS[name]._asdict() for name in OFFERED])

    async def _changes(self, request: Request) -> Response:
        async def events() -> AsyncIterator[str]:
            told = None
            while not self._runner.is_closing:
                if told != (told := self._revision):
                    news = {"revision": told, "jobs": self._runner.jobs, "file": self._grammar}
                    yield f"retry: 500\ndata: {json.dumps(news)}\n\n"
                    continue
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stale.wait(), _HEARTBEAT)

        return StreamingResponse(events(), media_type="text/event-stream")

    async def _build(self, request: Request) -> Response:
        asked, runner, cache = await self._asked(request, "level"), self._runner, self._cache
        key = json.dumps([self._revision, asked], sort_keys=True)
        if summary := cache.summary(key):
            return JSONResponse(summary)
        path = cache.vacancy()
        job = Job.of(page_builds.make, self._grammar, asked, path)
        try:
            made = await runner.run(request, runner.builds, job)
        except BaseException:
            cache.discard(path)
            raise
        return JSONResponse(cache.add(path, key, made))

    async def _look(self, verb: Callable[[Path, Any], Any], request: Request) -> Response:
        asked = await self._asked(request, "look")
        path = self._cache.path(request.path_params["id"])
        found = await self._looked(request, Job.of(verb, path, asked))
        if verb is views.picture:
            return Response(found, media_type="image/png")
        return JSONResponse(found)

    async def _file(self, request: Request) -> Response:
        path, format = self._cache.path(request.path_params["id"]), request.path_params["format"]
        file = await self._looked(request, Job.of(views.file, path, format))
        # The player's page has a stricter policy of its own.
        headers = {
            "Content-Security-Policy": "frame-ancestors 'self'",
            "X-File-Name": quote(file.name),
            "X-File-Note": quote(file.note),
        }
        return Response(file.content, headers=headers, media_type=file.media_type)

    async def _locks(self, request: Request) -> Response:
        asked = await self._asked(request, "locks")
        locks = [(self._cache.path(lock["id"]), lock["part"]) for lock in asked["locks"]]
        job = Job.of(lock_status.survey, locks, asked.get("view"))
        return JSONResponse(await self._looked(request, job))

    async def _breed(self, request: Request) -> Response:
        asked, runner = await self._asked(request, "breed"), self._runner
        work = partial(breed, self._grammar, asked, runner.budget, runner.jobs)
        return JSONResponse(await runner.attend(request, runner.builds, work))
