"""Reading users' files, noting which were read, and finding the bundled ones."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from levelc.base import limits
from levelc.base.errors import InputError, Source

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the data inside the package; a checkout holds it beside the package.
_DATA = _PACKAGE if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent
GRAMMARS = _DATA / "grammars"
LIBRARIES = GRAMMARS / "lib"
CONSTRAINTS = _DATA / "constraints"
MCG_FILES = ("semantic_map.json", "low_level_map.json")

# It differs once a file has been saved again, and is empty if there is none.
Stamp = tuple[int, ...]
# In a worker, this holds what tells its parent of each file that a job is about to read.
listeners: list[Callable[[Path], object]] = []


class _Recording:
    def __init__(self, paths: set[Path]) -> None:
        self.paths = paths


_recording: ContextVar[_Recording | None] = ContextVar("recording", default=None)
_edited: ContextVar[Mapping[Path, str] | None] = ContextVar("edited", default=None)


@contextmanager
def recording(*known: str | os.PathLike[str] | None) -> Iterator[None]:
    """Note the inputs of one command, job or call: those `known`, and all that it reads."""
    token = _recording.set(_Recording(set(recorded())))
    try:
        note_inputs(*known)
        yield
    finally:
        _recording.reset(token)


@contextmanager
def as_edited(texts: Mapping[Path, str]) -> Iterator[None]:
    """Meanwhile, these files read as an editor has them."""
    token = _edited.set(texts)
    try:
        yield
    finally:
        _edited.reset(token)


def recorded() -> frozenset[Path]:
    return frozenset(current.paths if (current := _recording.get()) else ())


def recording_key() -> object:
    """The same throughout a recording, for what need be worked out only once in it."""
    return _recording.get() or object()


def note_inputs(*paths: str | os.PathLike[str] | None) -> None:
    """Files or folders that no output may change."""
    if current := _recording.get():
        current.paths.update(Path(path).absolute() for path in paths if path)


def notice(path: Path) -> None:
    """Say that the running job depends on a file, whether or not it exists."""
    note_inputs(path)
    for listener in listeners:
        listener(path)


def stamp_of(path: Path) -> Stamp:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return ()
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


def bundled_names() -> list[str]:
    return sorted(path.stem for path in GRAMMARS.glob("*.lg"))


def bundled_files() -> list[Path]:
    return [
        file
        for folder in (GRAMMARS, LIBRARIES, CONSTRAINTS)
        for file in sorted(folder.glob("*.l[gp]"))
    ]


def is_bundled(path: Path) -> bool:
    return path.parent in (GRAMMARS, LIBRARIES, CONSTRAINTS)


def is_bundled_source(source: Source) -> bool:
    return source.path is not None and is_bundled(source.path)


def is_prefab(name: str) -> bool:
    return name.lower().endswith((".schem", ".litematic", ".nbt"))


def is_image(name: str) -> bool:
    return name.lower().endswith((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm"))


def is_binary(name: str) -> bool:
    return is_prefab(name) or is_image(name)


def as_bytes(name: str, text: str) -> bytes:
    """A source as a file. The text of a binary one has a character to each byte."""
    return text.encode("latin-1" if is_binary(name) else "utf-8")


def read_source(
    path: Path, name: str | None = None, most: int = limits.SOURCE_BYTES, binary: bool = False
) -> Source:
    """Read a text file, so that line endings, a BOM and the spelling of accents don't matter."""
    name = name or str(path)
    notice(path)
    if is_bundled(path) and not (binary or _edited.get()):
        return _bundled_source(path, name, most, stamp_of(path))
    return _source(path, name, most, binary)


@lru_cache(maxsize=256)
def _bundled_source(path: Path, name: str, most: int, _: Stamp) -> Source:
    """Each build asks for some dozens, and caches find the same object faster than an equal one."""
    return _source(path, name, most, False)


def _source(path: Path, name: str, most: int, binary: bool) -> Source:
    try:
        if not path.is_file():
            raise InputError(f"{name} is not a file" if path.exists() else f"{name} doesn't exist")
        if path.stat().st_size > most:
            raise InputError(f"{name} is larger than the limit of {most:,} bytes")
        real = path if is_bundled(path) else path.resolve()
        if binary:
            return Source(name, path.read_bytes().decode("latin-1"), real)
        edited = _edited.get() or {}
        text = edited[real] if real in edited else path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}") from None
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text", hints=["save it with the UTF-8 encoding"])
    return Source(name, unicodedata.normalize("NFC", text), real)
