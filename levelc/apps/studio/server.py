"""Putting the studio together: the service, and a page."""

from __future__ import annotations

import asyncio
import mimetypes
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from levelc.apps.service.http_replies import error_reply
from levelc.apps.service.http_server import serve_http
from levelc.apps.service.job_runner import JobRunner
from levelc.apps.service.served import Served
from levelc.apps.service.service import Service
from levelc.apps.studio.endpoints import Endpoints
from levelc.apps.studio.level_cache import LevelCache
from levelc.base.budget import Budget
from levelc.compile.nearest_miss import NoLayout
from levelc.runtime.file_watcher import Watcher

_STATIC = Path(__file__).with_name("static")


async def _on_no_layout(request: Request, fault: NoLayout) -> Response:
    return error_reply(422, fault, "no layout")


def serve(
    listener: socket.socket,
    host: str,
    grammar: str,
    budget: Budget,
    jobs: int,
    announce: Callable[[], None],
) -> None:
    # Windows takes these from its registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    async def main(cache: LevelCache) -> None:
        loop = asyncio.get_running_loop()
        watcher = Watcher(lambda: loop.call_soon_threadsafe(endpoints.note_change))
        runner = JobRunner(budget, jobs, watcher.follow)
        endpoints = Endpoints(grammar, runner, cache)
        page = [*endpoints.routes(), Mount("/", StaticFiles(directory=_STATIC, html=True))]
        service = Service(Served(grammar), runner)
        with watcher:
            await serve_http(listener, host, service, announce, page, {NoLayout: _on_no_layout})

    with TemporaryDirectory(prefix="levelc-", ignore_cleanup_errors=True) as folder:
        asyncio.run(main(LevelCache(folder)))
