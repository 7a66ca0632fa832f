"""What one level may take. A build on land gets more, unless the user set a limit.

Only the worker opens the grammar, so only it can tell that a level is on land.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from levelc.base import limits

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

    def study_seconds(self, on_land: bool = False) -> float:
        """How long a failure may be narrowed down before it is reported."""
        return _STUDY_SHARE * self.in_force(on_land)[0]


def start_on_land() -> None:
    """Give the running job the budget of a build on land. Outside a worker, it does nothing."""
    for listener in listeners:
        listener()
