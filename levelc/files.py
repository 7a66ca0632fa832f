"""Reading users' files, writing results atomically, and finding the bundled ones."""

from __future__ import annotations

import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from levelc import limits
from levelc.errors import InputError, Source

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the data inside the package; a checkout holds it beside the package.
_DATA = _PACKAGE if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent
GRAMMARS = _DATA / "grammars"
LIBRARIES = GRAMMARS / "lib"
CONSTRAINTS = _DATA / "constraints"

# It differs once a file has been saved again, and is empty if there is none.
Stamp = tuple[int, ...]
# In a worker, this holds what tells its parent of each file that a job is about to read.
listeners: list[Callable[[Path], object]] = []


def notice(path: Path) -> None:
    """Say that the running job depends on a file, whether or not it exists."""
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


def is_prefab(name: str) -> bool:
    return name.lower().endswith((".schem", ".nbt"))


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
    try:
        if not path.is_file():
            raise InputError(f"{name} is not a file" if path.exists() else f"{name} doesn't exist")
        if path.stat().st_size > most:
            raise InputError(f"{name} is larger than the limit of {most:,} bytes")
        if binary:
            return Source(name, path.read_bytes().decode("latin-1"), path.resolve())
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}") from None
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text", hints=["save it with the UTF-8 encoding"])
    return Source(name, unicodedata.normalize("NFC", text), path.resolve())


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    partial = path.parent / f".levelc-{os.urandom(6).hex()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.touch(0o600 if private else 0o666)
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from None


def write_output(path: Path, data: bytes) -> None:
    """Write a result, unless that would destroy a record of an event, which can't be made again."""
    with suppress(OSError), path.open("rb") if path.is_file() else io.BytesIO() as file:
        if record := re.search(rb'"format":\s*"levelc-(\w+)/', file.read(100)):
            raise InputError(f"{path} holds a {record[1].decode()}, and won't be overwritten")
    write_atomically(path, data)


def protect(inputs: Iterable[str | Path | None], outputs: Iterable[str | Path | None]) -> None:
    existing = [path for path in outputs if path and os.path.exists(path)]
    for source in inputs if existing else ():
        for path in existing if source and os.path.isfile(source) else ():
            if source and os.path.samefile(source, path):
                raise InputError(f"{path} is an input, and won't be overwritten")


def write_outputs(outputs: Sequence[tuple[Path, bytes]]) -> None:
    """Outputs may share a file, such as their tileset image, only if they agree on it."""
    planned: dict[str, tuple[Path, bytes]] = {}
    for path, data in outputs:
        if planned.setdefault(os.path.normcase(os.path.abspath(path)), (path, data))[1] != data:
            raise InputError(f"two different outputs would both be written to {path}")
    for path, data in planned.values():
        write_output(path, data)
