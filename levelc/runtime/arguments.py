"""The arguments that the public functions share."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TypeAlias

from levelc.base.budget import Budget

Name: TypeAlias = str | os.PathLike[str]
Parameters: TypeAlias = Mapping[str, int | float | bool | str]
DEFAULT_BUDGET = Budget()


def typed(params: Parameters | None) -> dict[str, str]:
    """Parameters as they would be typed after -D."""
    return {
        name: f"{value:.6f}" if isinstance(value, float) else str(value)
        for name, value in (params or {}).items()
    }


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
