"""Keeping other sites out. A browser lets any page send requests to this machine."""

from __future__ import annotations

from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from levelc.apps.service.http_replies import refusal

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """`host` is the name or address that the user asked to listen on."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._names = app, {"localhost", host.lower()} - {"0.0.0.0", "::"}

    def _objection(self, scope: Scope) -> str | None:
        headers, name = Headers(scope=scope), None
        host = headers.get("host", "").lower()
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        # Any other name may be a stranger's, pointed here to make its pages our origin.
        if name not in {*self._names, scope["server"][0]}:
            return "the service doesn't answer to this host name"
        # Images and scripts are fetched with no Origin, but browsers still say who asks.
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        is_visit = scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        origin = headers.get("origin", f"http://{host}").lower()
        if origin != f"http://{host}" or (is_foreign and not is_visit):
            return "the service doesn't answer pages from other origins"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        objection = self._objection(scope)
        answer = refusal(403, objection) if objection else self._app
        await answer(scope, receive, send_guarded)
