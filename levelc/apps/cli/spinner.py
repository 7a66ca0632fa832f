"""Running one job while the user waits."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from levelc.base.budget import Budget
from levelc.runtime.workers import Job, run

R = TypeVar("R")

_PATIENCE = 1.5  # Seconds before a spinner shows.


def run_one(job: Job[R], budget: Budget, check: Callable[[], object] = list) -> R:
    """`check` is called now and then, and may raise to stop the job."""
    with ExitStack() as stack:
        spinners, start = list[object](), time.monotonic()

        def meanwhile() -> None:
            # What shows the result loads on this core, while the worker starts on another.
            from levelc.apps.cli import terminal

            check()
            if not spinners and time.monotonic() > start + _PATIENCE and sys.stderr.isatty():
                spinners.append(
                    stack.enter_context(terminal.console(stderr=True).status("solving"))
                )

        return run(job, budget, meanwhile)
