"""Running the service over HTTP until Ctrl-C."""

from __future__ import annotations

import signal
import socket
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute

from levelc.apps.service.guard import Guard
from levelc.apps.service.http_api import api_routes
from levelc.apps.service.http_replies import on_fault
from levelc.apps.service.job_runner import Abandoned, JobRunner
from levelc.apps.service.service import Service
from levelc.base.errors import InputError, LevelcError

_FAULTS = (LevelcError, HTTPException, Abandoned, ClientDisconnect)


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
    announce: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.announce()  # Only now is Ctrl-C sure to be a clean stop.

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.runner.is_closing = self.should_exit = True


async def serve_http(
    listener: socket.socket,
    host: str,
    service: Service,
    announce: Callable[[], None],
    routes: Sequence[BaseRoute] = (),
    handlers: Mapping[type[Exception], Any] | None = None,
) -> None:
    """The studio adds `routes` for its page, and `handlers` of their errors."""
    app = Starlette(
        routes=[*api_routes(service), *routes],
        exception_handlers={**dict.fromkeys(_FAULTS, on_fault), **(handlers or {})},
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
    server.runner, server.announce = service.runner, announce
    # Uvicorn knows of Ctrl-C, but not of a terminal that closes.
    if hang_up := getattr(signal, "SIGHUP", None):
        signal.signal(hang_up, server.handle_exit)
    await server.serve([listener])
