"""What `rebuild` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from levelc.model.level import Level


class Change(NamedTuple):
    """A cell, in the world's coordinates, and the names of its tile."""

    at: tuple[int, int, int]
    before: str
    after: str


class Rebuilt(NamedTuple):
    level: Level
    changes: tuple[Change, ...]
