"""Remembering which seeds of a batch are done, so that it can resume.

The record lies in the user's cache, and holds a digest of each seed's files. So the output
folder holds only outputs, and a file that is missing or was overwritten is built again.
"""

from __future__ import annotations

import hashlib
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from levelc.base.snapshot import canonical, digest

_KEPT_SECONDS = 30 * 24 * 3600


def _digest(contents: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(data).digest() for data in contents)).digest()


class Journal:
    """`batch` is all that decides the files. With no usable cache, nothing is remembered."""

    def __init__(self, batch: object) -> None:
        self._database: sqlite3.Connection | None = None
        # In a checkout, the code can change while the version doesn't.
        code = max(path.stat().st_mtime for path in Path(__file__).parents[1].rglob("*.py"))
        with suppress(OSError, sqlite3.Error):
            folder = platformdirs.user_cache_path("levelc", appauthor=False) / "batches"
            folder.mkdir(parents=True, exist_ok=True)
            for old in folder.iterdir():
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()
            database = sqlite3.connect(
                folder / digest(canonical([batch, code])), isolation_level=None
            )
            database.execute("pragma synchronous = off")
            database.execute("create table if not exists done (seed integer primary key, files)")
            self._database = database

    def has(self, seed: int, paths: Sequence[str]) -> bool:
        with suppress(OSError, sqlite3.Error):
            row = (
                self._database
                and self._database.execute(
                    "select files from done where seed = ?", (seed,)
                ).fetchone()
            )
            return bool(row and row[0] == _digest(Path(path).read_bytes() for path in paths))
        return False

    def add(self, seed: int, contents: Sequence[bytes]) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.execute("replace into done values (?, ?)", (seed, _digest(contents)))

    def close(self) -> None:
        if self._database:
            self._database.close()
