"""What the studio answers for its page. These paths aren't documented, and may change."""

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

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from levelc.apps.service import verbs
from levelc.apps.service.downloads import OFFERED
from levelc.apps.service.http_api import body_of, hang_up_of
from levelc.apps.service.job_runner import JobRunner
from levelc.apps.service.request_body import read
from levelc.apps.studio import lock_status, page_builds, views
from levelc.apps.studio.breeding import breed
from levelc.apps.studio.level_cache import LevelCache
from levelc.export.formats import FORMATS
from levelc.runtime.workers import Job

T = TypeVar("T")
_PAGE_BYTES = 4_000_000
_HEARTBEAT = 0.25  # Seconds between looks at whether the studio is stopping.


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
            Route("/page/formats", self._formats),
            Route("/page/changes", self._changes),
            Route("/page/{id}/file/{format}", self._file),
        ]

    async def _asked(self, request: Request, kind: str) -> dict[str, Any]:
        return read(await body_of(request, _PAGE_BYTES), kind)

    async def _looked(self, request: Request, job: Job[T]) -> T:
        return await self._runner.run(hang_up_of(request), self._runner.looks, job)

    async def _describe(self, request: Request) -> Response:
        given = (await self._asked(request, "grammar"))["parameters"]
        job = Job.of(verbs.describe, self._grammar, given)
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
            made = await runner.run(hang_up_of(request), runner.builds, job)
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
        return JSONResponse(await runner.attend(hang_up_of(request), runner.builds, work))
