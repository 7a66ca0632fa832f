"""Running jobs for requests, and stopping those that nobody waits for any more."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from levelc.base.budget import Budget
from levelc.base.files import Stamp
from levelc.runtime.workers import Job, run

T = TypeVar("T")
HangUp = Callable[[], Awaitable[None]]  # Returns once the client has gone.
# Killing a worker costs its successor half a second, so a job that is nearly done may finish.
_GRACE = 0.2
_LOOKS_AT_ONCE = 2


class Abandoned(Exception):
    """The client has hung up, or the service is stopping."""


class JobRunner:
    """Builds queue in one lane, and looks at built levels in another, so that none waits long."""

    def __init__(
        self, budget: Budget, jobs: int, on_read: Callable[[Path, Stamp], object] | None = None
    ) -> None:
        self.budget, self.jobs, self._on_read = budget, jobs, on_read
        self.builds, self.looks = asyncio.Semaphore(jobs), asyncio.Semaphore(_LOOKS_AT_ONCE)
        self._threads = ThreadPoolExecutor(jobs + _LOOKS_AT_ONCE)
        self.is_closing = False

    async def attend(
        self,
        hang_up: HangUp | None,
        lane: asyncio.Semaphore,
        work: Callable[[Callable[[], None]], T],
    ) -> T:
        """Do some work on a thread. It must often call what it is given, which may raise."""
        hung_up = math.inf

        async def listen() -> None:
            nonlocal hung_up
            if hang_up:
                await hang_up()
                hung_up = time.monotonic()

        def check(grace: float = _GRACE) -> None:
            if self.is_closing or time.monotonic() >= hung_up + grace:
                raise Abandoned

        listener = asyncio.create_task(listen())
        try:
            async with lane:
                check(0)
                return await asyncio.wrap_future(
                    self._threads.submit(copy_context().run, work, check)
                )
        finally:
            listener.cancel()

    async def run(self, hang_up: HangUp | None, lane: asyncio.Semaphore, job: Job[T]) -> T:
        job = job.watched_by(self._on_read)
        return await self.attend(hang_up, lane, lambda check: run(job, self.budget, check))
