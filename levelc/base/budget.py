"""What one level may take. A build on land gets more, unless the user set a limit.

Only the worker opens the grammar, so only it can tell that a level is on land.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from levelc.base import limits
from levelc.base.errors import Span

# In a worker, this holds what tells its parent, which is the one that enforces the budget.
listeners: list[Callable[[], object]] = []
_STUDY_SHARE = 0.7


class Budget(NamedTuple):
    """A limit that is left out is 30 s or 1,024 MB, and on land 300 s or 2,048 MB."""

    seconds: float | None = None
    megabytes: int | None = None

    def in_force(self, on_land: bool = False) -> tuple[float, int]:
        seconds = limits.LAND_SECONDS if on_land else limits.SECONDS
        megabytes = limits.LAND_MEGABYTES if on_land else limits.MEGABYTES
        return (
            seconds if self.seconds is None else self.seconds,
            megabytes if self.megabytes is None else self.megabytes,
        )


obstacle_listeners: list[Callable[[Span], object]] = []
_running: tuple[float, Budget, bool] | None = None  # When a job began, and whether it is on land.


def note_obstacle(line: Span) -> None:
    """Say which line most drafts have failed on, in case the time runs out."""
    for listener in obstacle_listeners:
        listener(line)


def start(budget: Budget) -> None:
    """A worker says so as it begins each job."""
    global _running
    _running = time.monotonic(), budget, False


def start_on_land() -> None:
    """Give the running job the budget of a build on land. Outside a worker, it does nothing."""
    global _running
    _running = _running and (*_running[:2], True)
    for listener in listeners:
        listener()


def study_deadline() -> float | None:
    """When the running job must stop narrowing a failure down, and report it."""
    if _running is None:
        return None
    began, budget, on_land = _running
    return began + _STUDY_SHARE * budget.in_force(on_land)[0]
