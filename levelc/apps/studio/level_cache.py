"""The levels that the page has built. Each is in a file, which any worker can open."""

from __future__ import annotations

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException

_MOST_LEVELS, _MOST_BYTES, _ALWAYS_KEPT = 400, 1 << 30, 2


class _Entry(NamedTuple):
    key: str
    summary: dict[str, Any]
    size: int


class LevelCache:
    """Those that were used longest ago make room."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._entries: dict[str, _Entry] = {}

    def vacancy(self) -> Path:
        return Path(self._folder, secrets.token_hex(8))

    def discard(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()

    def add(self, path: Path, key: str, summary: dict[str, Any]) -> dict[str, Any]:
        """Returns the summary, with the `id` by which the level can be asked for."""
        entries, summary = self._entries, {**summary, "id": path.name}
        entries[path.name] = _Entry(key, summary, path.stat().st_size + len(summary["thumbnail"]))
        while len(entries) > _ALWAYS_KEPT and (
            len(entries) > _MOST_LEVELS or sum(e.size for e in entries.values()) > _MOST_BYTES
        ):
            self.discard(path.with_name(oldest := next(iter(entries))))
            del entries[oldest]
        return summary

    def summary(self, key: str) -> dict[str, Any] | None:
        found = next((entry.summary for entry in self._entries.values() if entry.key == key), None)
        return found if found and self.path(found["id"]) else None

    def path(self, id: str) -> Path:
        if id not in self._entries:
            raise HTTPException(404, "the studio no longer holds this level; reload the page")
        self._entries[id] = self._entries.pop(id)
        return Path(self._folder, id)
