"""Putting the studio together, and running it until Ctrl-C."""

from __future__ import annotations

import asyncio
import mimetypes
import signal
import socket
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from levelc.apps.studio import replies
from levelc.apps.studio.endpoints import Endpoints
from levelc.apps.studio.guard import Guard
from levelc.apps.studio.job_runner import Abandoned, JobRunner
from levelc.apps.studio.level_cache import LevelCache
from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError
from levelc.runtime.file_watcher import Watcher

_STATIC = Path(__file__).with_name("static")


def listen(host: str, ports: Sequence[int]) -> socket.socket:
    """On the first of some ports that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        if not host.strip():  # Which a socket would take for every address.
            raise InputError("--host needs an address")
        listener = socket.create_server((host, ports[0]), family=family)
        # asyncio does this only for sockets that it makes. Without it, a reply may wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return listener
    except (OSError, TypeError) as error:
        if ports[1:]:
            return listen(host, ports[1:])
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"can't listen on {host}, port {ports[0]}: {reason}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class _Server(uvicorn.Server):
    """Uvicorn waits for open requests before it stops, so the runner must give them up."""

    runner: JobRunner

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.runner.is_closing = self.should_exit = True


def serve(listener: socket.socket, host: str, grammar: str, budget: Budget, jobs: int) -> None:
    # Windows takes these from its registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    async def main(cache: LevelCache) -> None:
        loop = asyncio.get_running_loop()
        watcher = Watcher(lambda: loop.call_soon_threadsafe(endpoints.note_change))
        runner = JobRunner(budget, jobs, watcher.follow)
        endpoints = Endpoints(grammar, runner, cache)
        faults = (LevelcError, HTTPException, Abandoned, ClientDisconnect)
        app = Starlette(
            routes=[*endpoints.routes(), Mount("/", StaticFiles(directory=_STATIC, html=True))],
            exception_handlers=dict.fromkeys(faults, replies.on_fault),
        )
        config = uvicorn.Config(
            Guard(app, host),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        server = _Server(config)
        server.runner = runner
        # Uvicorn knows of Ctrl-C, but not of a terminal that closes.
        if hang_up := getattr(signal, "SIGHUP", None):
            signal.signal(hang_up, server.handle_exit)
        with watcher:
            await server.serve([listener])

    with TemporaryDirectory(prefix="levelc-", ignore_cleanup_errors=True) as folder:
        asyncio.run(main(LevelCache(folder)))
