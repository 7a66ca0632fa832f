"""The service itself, whichever way its requests arrive."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from levelc.apps.service.downloads import File
from levelc.apps.service.job_runner import HangUp, JobRunner
from levelc.apps.service.served import Served
from levelc.runtime.workers import Job

if TYPE_CHECKING:
    from levelc.apps.service.map_messages import MapUpdate

LEVEL_VERBS, GRAMMAR_VERBS = ("build", "check", "rebuild"), ("grammar", "grammars")


def _in_worker(
    verb: str, served: Served, body: bytes, has_bus: bool
) -> tuple[File, MapUpdate | None]:
    """So the service's own process needn't load the compiler."""
    from levelc.apps.service import verbs

    return verbs.answer(verb, served, body, has_bus)


class Service:
    """`publish` hears of each level that goes on the message bus, if there is one."""

    def __init__(
        self,
        served: Served,
        runner: JobRunner,
        publish: Callable[[MapUpdate], object] | None = None,
    ) -> None:
        self._served, self.runner, self._publish = served, runner, publish

    async def answer(self, verb: str, body: bytes, hang_up: HangUp | None = None) -> File:
        """Even the body is opened only in a worker, as it may hold a large level."""
        job = Job.of(_in_worker, verb, self._served, body, self._publish is not None)
        if self._served.folder:  # So that no error tells where the grammars lie.
            job = job.in_folder(self._served.folder)
        lane = self.runner.builds if verb in LEVEL_VERBS else self.runner.looks
        file, update = await self.runner.run(hang_up, lane, job)
        if update and self._publish:
            self._publish(update)
        return file
