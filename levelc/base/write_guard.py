"""The one way to write results, which destroys nothing that the user didn't ask to replace.

Inside `files.recording`, every file that has been read, here or by a worker, counts as an input.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import stat
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from platform import node

from levelc.base import files
from levelc.base.errors import InputError

ATLAS = ".tiles.png"  # The ending of the image that goes beside an exported map.
_MAPS = (".tmx", ".tmj", ".ldtk")
_POOL_PARTS = ("maps", "grammar", "bundled", "contact-sheet.png", "report.html")
_PARTIAL = re.compile(r"\.levelc-(?:([0-9a-f]{8})-([0-9]{1,9})-)?[0-9a-f]{12}\.partial")
_ABANDONED_SECONDS = 24 * 3600

Name = str | os.PathLike[str]


def write(
    outputs: Iterable[tuple[Name, bytes]], record: Path | None = None, private: bool = False
) -> None:
    """Write files in order, each atomically. If one is refused or doesn't fit, none is written.

    `record` is the manifest of a pool or a run, if the caller is the one that keeps its folder.
    """
    planned: dict[Path, tuple[Path, bytes]] = {}
    for name, data in outputs:
        with blaming(name):
            if planned.setdefault(_real(name), (Path(name), data))[1] != data:
                raise InputError(f"two different outputs would both be written to {name}")
    with ExitStack() as stack:
        ready = []
        for real, (path, data) in planned.items():
            with blaming(path):
                if refusal := _refusal(path, planned, record):
                    if path.name.endswith(ATLAS) and path.is_file() and path.read_bytes() == data:
                        continue
                    raise refusal
                ready.append((path, real, data))
        staged = {}
        for path, real, data in ready:
            with blaming(path):
                if not _is_stream(path):
                    staged[real] = stack.enter_context(partial_beside(real))
                    staged[real].touch(0o600 if private else 0o666)
                    with suppress(OSError):  # It is new, or its file system has no modes.
                        shutil.copymode(real, staged[real])
                    staged[real].write_bytes(data)
        for path, real, data in ready:
            with blaming(path):
                if real in staged:
                    staged[real].replace(real)
                else:
                    path.write_bytes(data)


def remove(path: Path, record: Path) -> None:
    """Delete a file of a run, unless it couldn't be overwritten either."""
    with blaming(path):
        if not _refusal(path, (), record):
            path.unlink()


def check(paths: Iterable[Name | None]) -> None:
    """Refuse now what `write` would refuse, so that nobody waits for a result in vain."""
    for path in map(Path, filter(None, paths)):
        with blaming(path):
            # An image that others need may yet turn out to be the same.
            if not path.name.endswith(ATLAS) and (refusal := _refusal(path, (), None)):
                raise refusal


def check_new_folder(folder: Path) -> None:
    with blaming(folder):
        if refusal := _claim_on(folder, None):
            raise refusal
        if folder.is_dir():
            _clear_abandoned(_real(folder))
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            message = f"{folder} already exists, and won't be overwritten"
            raise InputError(message, hints=["name a new folder"])


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yields a hidden folder to fill, whose files appear in `folder` only if nothing is raised."""
    real = _real(folder)
    with blaming(folder), partial_beside(real) as hidden:
        # A level deeper, Minecraft won't list it as a world even if levelc is killed.
        (filled := hidden / "new").mkdir(parents=True)
        yield filled
        check_new_folder(folder)
        if real.exists():  # It may be the current folder, so it is filled and not replaced.
            for child in sorted(filled.iterdir()):
                shutil.move(child, real)
        else:
            filled.rename(real)


@contextmanager
def blaming(target: Name) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"can't write {target}: {error.strerror or error}") from None


@contextmanager
def partial_beside(path: Path) -> Iterator[Path]:
    """A hidden name for work in progress. It tells whose it is, in case that process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(path.parent)
    partial = path.parent / f".levelc-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.partial"
    try:
        yield partial
    finally:
        _remove(partial)


def lies_in(path: Path, folder: Path) -> bool:
    """By identity, since links and a file system that ignores case give a folder many names."""
    real = _real(path)
    return any(os.path.exists(up) and os.path.samefile(up, folder) for up in (real, *real.parents))


def _real(path: Name) -> Path:
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """A pipe or a device is written into, as replacing it would destroy it."""
    return path.exists() and not path.is_file()


def _refusal(path: Path, replaced: Collection[Path], record: Path | None) -> InputError | None:
    """Why a file may not be written along with the files `replaced`, if it may not."""
    if record and path == record:
        return None
    if refusal := _claim_on(path, record):
        return refusal
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(mode):
        return InputError(f"{path} is a folder", hints=["name a file in it"])
    if not stat.S_ISREG(mode):
        return None
    if not (mode & 0o222 and os.access(path, os.W_OK)):  # To root, all files are writable.
        return InputError(f"{path} is read-only, and won't be overwritten")
    if not record and (kind := _kind_of_record(path)):
        return InputError(f"{path} holds a {kind}, and won't be overwritten")
    if path.name.endswith(ATLAS) and (user := _other_user(path, replaced)):
        hints = ["choose another name, or export both in one command"]
        return InputError(f"{path} is the image of {user}, and won't be overwritten", hints=hints)
    return None


def _claim_on(path: Path, record: Path | None) -> InputError | None:
    """Whether a path belongs to an input, a pool or a run."""
    for source in files.recorded():
        if os.path.isdir(source) and lies_in(path, source):
            message = f"{path} lies in {source.name}, which is an input and is never changed"
            return InputError(message, hints=["name a place outside it"])
        if os.path.isfile(source) and path.exists() and os.path.samefile(source, path):
            return InputError(f"{path} is an input, and won't be overwritten")
    real = _real(path)
    for folder in real.parents:
        if record and folder == _real(record.parent):
            break
        inner, kind = real.relative_to(folder), None
        if inner.parts[0] in _POOL_PARTS and _kind_of_record(folder / "manifest.json") == "pool":
            kind = "pool"
        elif real.is_file() and inner.as_posix() in _files_of_run(folder / "run.json"):
            kind = "run"
        if kind:
            message = f"{path} belongs to the {kind} in `{folder.name}`, and won't be written"
            return InputError(message, hints=["name a place outside it"])
    return None


def format_of(path: Path) -> str:
    """The format that one of levelc's own JSON files declares. For any other file it is empty."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if found := re.search(rb'"format":\s*"(levelc[\w-]*/)', file.read(100)):
                    return found[1].decode()
    return ""


def _kind_of_record(path: Path) -> str:
    """Records of events and runs can't be made again."""
    return format_of(path).removeprefix("levelc").strip("-/")


def _files_of_run(path: Path) -> Collection[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        if _kind_of_record(path) == "run":
            return set(json.loads(path.read_bytes())["files"])
    return ()


def _other_user(image: Path, replaced: Collection[Path]) -> Path | None:
    """A map beside an image that needs it, and isn't being replaced along with it."""
    real = _real(image)
    namesakes = [real.with_name(real.name.removesuffix(ATLAS) + suffix) for suffix in _MAPS]
    for path in (*namesakes, *_renamed_maps(real.parent, files.recording_key())):
        if _real(path) not in replaced and real.name in _atlases_of(path):
            return image.parent / path.name
    return None


@lru_cache(maxsize=8)
def _renamed_maps(folder: Path, command: object) -> Sequence[Path]:
    """Those with another's image. A batch of thousands looks for them once."""
    maps = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in _MAPS)
    return [path for path in maps if _atlases_of(path) - {path.stem + ATLAS}]


def _atlases_of(path: Path) -> set[str]:
    from html import unescape

    with suppress(OSError, ValueError):
        text = path.read_text("utf-8") if path.is_file() else ""
        names = re.findall(rf'"(?:\./)?([^"]*{re.escape(ATLAS)})"', text) if ATLAS in text else []
        is_xml = path.suffix.lower() == ".tmx"
        return {unescape(name) if is_xml else json.loads(f'"{name}"') for name in names}
    return set()


def _machine() -> str:
    return f"{zlib.crc32(node().encode()):08x}"


def _clear_abandoned(folder: Path) -> None:
    for partial in _abandoned(folder, files.recording_key()):
        _remove(partial)


@lru_cache(maxsize=64)
def _abandoned(folder: Path, command: object) -> Sequence[Path]:
    """What killed runs left. Of a run on another machine, only its age tells that it is over."""
    found = []
    with suppress(OSError):
        for match in filter(None, map(_PARTIAL.fullmatch, os.listdir(folder))):
            import psutil

            if match[1] == _machine():
                is_over = not psutil.pid_exists(int(match[2]))
            else:
                is_over = (folder / match[0]).lstat().st_mtime < time.time() - _ABANDONED_SECONDS
            found += [folder / match[0]] * is_over
    return found


def _remove(partial: Path) -> None:
    with suppress(OSError):
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        else:
            partial.unlink(missing_ok=True)
