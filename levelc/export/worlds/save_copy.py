"""Copying a save to a new folder, which appears whole or not at all."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from levelc.base.errors import InputError
from levelc.base.write_guard import lies_in, new_folder
from levelc.sources.worlds.anvil import Layout

_LOCK = "session.lock"


def _walk(path: Path, name: Path, above: tuple[str, ...] = ()) -> Iterator[tuple[Path, Path]]:
    """Links are followed, so that no change to the copy can reach the source through one."""
    if path.is_file() and path.name != _LOCK:
        yield path, name
    elif path.is_dir() and not any(lies_in(Path(up), path) for up in above):
        yield path, name
        for child in sorted(path.iterdir()):
            yield from _walk(child, name / child.name, (*above, str(path)))


def listing(layout: Layout) -> list[tuple[Path, Path, tuple[int, int] | None]]:
    """Each file and folder, with its name in the copy, and a file's size and time."""
    return [
        (path, name, (stat.st_size, stat.st_mtime_ns) if path.is_file() else None)
        for part in layout.parts()
        for path, name in _walk(*part)
        if (stat := path.stat())
    ]


@contextmanager
def copied(layout: Layout, target: Path) -> Iterator[Path]:
    """Yields the copy, under a hidden name. It gets its real name if nothing is raised."""
    with new_folder(target) as copy:
        before = listing(layout)
        for path, name, stamp in before:
            (copy / name.parent if stamp else copy / name).mkdir(parents=True, exist_ok=True)
            if stamp:
                shutil.copyfile(path, copy / name)
        if listing(layout) != before:
            raise InputError(
                f"{layout.folder} changed while it was being copied",
                hints=["close the world in the game, and build again"],
            )
        yield copy
