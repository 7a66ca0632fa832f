"""The service on standard input and output: a line of JSON for each request and each reply."""

from __future__ import annotations

import asyncio
import base64
import json
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from levelc.apps.service.downloads import File
from levelc.apps.service.faults import error_json
from levelc.apps.service.request_body import parse
from levelc.apps.service.service import GRAMMAR_VERBS, LEVEL_VERBS, Service
from levelc.base import limits
from levelc.base.errors import InputError, LevelcError, suggest_or_list
from levelc.runtime.worker_process import take_standard_input

_VERBS = (*LEVEL_VERBS, *GRAMMAR_VERBS)
_BOM = b"\xef\xbb\xbf"  # .NET's writers start with one.


def _lines(pipe: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only enough is kept to tell that it is."""
    most = limits.LEVEL_FILE_BYTES + 1
    while line := pipe.readline(most):
        rest = line
        while len(rest) == most and not rest.endswith(b"\n"):
            rest = pipe.readline(most)
        if line.removeprefix(_BOM).strip() or len(line) == most:
            yield line


def _result(file: File) -> Any:
    if file.media_type == "application/json":
        return json.loads(file.content)
    parts = file.parts or ((file.name, file.content),)
    return {"files": [{"name": n, "base64": base64.b64encode(data).decode()} for n, data in parts]}


async def _reply(service: Service, line: bytes) -> dict[str, Any]:
    id = None
    try:
        if len(line) > limits.LEVEL_FILE_BYTES:
            message = f"the request is larger than the limit of {limits.LEVEL_FILE_BYTES:,} bytes"
            return {"id": id, **error_json(LevelcError(message), "refused")}
        if not isinstance(asked := parse(line), dict):
            raise InputError('a request is one JSON object on one line, as in {"verb": "build"}')
        id, verb = asked.pop("id", None), asked.pop("verb", None)
        if verb not in _VERBS:
            message = "the request needs a `verb`" if verb is None else f"unknown verb `{verb}`"
            raise InputError(message[:200], hints=suggest_or_list(str(verb)[:100], _VERBS))
        return {"id": id, "result": _result(await service.answer(verb, json.dumps(asked).encode()))}
    except LevelcError as fault:
        return {"id": id, **error_json(fault)}


async def serve_streams(service: Service) -> None:
    """Until the input ends and all is answered, or the output is closed."""
    loop, pipe, out = asyncio.get_running_loop(), take_standard_input(), sys.stdout.buffer
    arrived: asyncio.Queue[bytes] = asyncio.Queue()

    def listen() -> None:
        # This reads on while a reply waits to be read, so a game that writes first can't deadlock.
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError):
                for line in _lines(pipe):
                    loop.call_soon_threadsafe(arrived.put_nowait, line)
            loop.call_soon_threadsafe(arrived.put_nowait, b"")

    async def attend(line: bytes) -> None:
        # ASCII, so that it doesn't matter which encoding the game reads it in.
        out.write(json.dumps(await _reply(service, line), separators=(",", ":")).encode() + b"\n")
        out.flush()

    threading.Thread(target=listen, daemon=True).start()
    try:
        async with asyncio.TaskGroup() as pending:
            while line := await arrived.get():
                pending.create_task(attend(line))
    except* OSError as errors:
        raise errors.exceptions[0] from None
    finally:
        service.runner.is_closing = True
