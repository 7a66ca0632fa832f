"""Noticing when a file that a build depends on is saved, made or removed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from levelc.base.files import Stamp, stamp_of

_QUIET_MS = 15  # An editor may save in several steps, which come closer together than this.
_PATIENCE_MS = 200  # How long to go without a look, as links and network drives send no events.


class Outdated(Exception):
    """A file has changed since the running build began."""


class Watcher:
    """Follows the files that jobs say they read, on a thread that runs inside `with`."""

    def __init__(self, on_change: Callable[[], object] = list) -> None:
        self.changed, self._on_change = threading.Event(), on_change
        self._stamps: dict[Path, Stamp] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Watcher:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._thread.join()

    def follow(self, path: Path, stamp: Stamp) -> None:
        """The stamp is from before the file was read, so no save can slip in between."""
        self._stamps.setdefault(path, stamp)

    def check(self) -> None:
        if self.changed.is_set():
            raise Outdated

    def _folders(self) -> set[Path]:
        """Not their subfolders: a grammar may lie at the top of someone's whole home."""
        return {folder for folder in {p.parent for p in list(self._stamps)} if stamp_of(folder)}

    def _look(self) -> None:
        known = dict(self._stamps)
        if saved := {path: new for path, old in known.items() if (new := stamp_of(path)) != old}:
            self._stamps.update(saved)
            self.changed.set()
            self._on_change()

    def _run(self) -> None:
        from watchfiles import watch

        while not self._stopping.wait(_QUIET_MS / 1000):
            if not (folders := self._folders()):
                self._look()
                continue
            # A folder may go, or the system be out of watches, and a look must still be taken.
            with suppress(OSError, RuntimeError):
                for _ in watch(
                    *folders,
                    watch_filter=None,
                    debounce=_PATIENCE_MS,
                    step=_QUIET_MS,
                    stop_event=self._stopping,
                    rust_timeout=_PATIENCE_MS,
                    yield_on_timeout=True,
                    recursive=False,
                ):
                    self._look()
                    if self._folders() != folders:
                        break
            self._look()
