"""NBT files, through nbtlib, with what it lacks: Java's spelling of text, and limits."""

from __future__ import annotations

import gzip
import io
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import nbtlib

from levelc import limits
from levelc.errors import InputError

Tag: TypeAlias = Any

MOST_BYTES = limits.LEVEL_FILE_BYTES  # Unpacked.
MOST_PARTS = 12_000_000  # Each becomes an object. A structure has about 14 to a block.
_MOST_TEXT = 65_535
_GZIP = b"\x1f\x8b"
_COMPOUND = b"\x0a"
_PAST_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_swapping = threading.RLock()


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _write_string(text: str, file: io.BytesIO, byteorder: str = "big") -> None:
    data = _PAST_16_BITS.sub(_surrogates, text).encode("utf-8", "surrogatepass")
    data = data.replace(b"\0", b"\xc0\x80")
    if len(data) > _MOST_TEXT:
        raise InputError(f"the text `{text[:30]}...` is past NBT's limit of {_MOST_TEXT:,} bytes")
    file.write(len(data).to_bytes(2) + data)


def _read_string(file: io.BytesIO, byteorder: str = "big") -> str:
    data = file.read(int.from_bytes(file.read(2)))
    if data.isascii():
        return data.decode()
    try:
        text = data.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "replace")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _read_nothing(*_: object) -> None:
    raise ValueError("a list holds things of no type")


@contextmanager
def _as_java_does() -> Iterator[None]:
    """nbtlib has no hook for these. Left alone, it corrupts emoji and builds endless lists."""
    tag = nbtlib.tag
    with _swapping:
        before = tag.read_string, tag.write_string
        tag.read_string, tag.write_string = _read_string, _write_string
        tag.End.parse = _read_nothing
        try:
            yield
        finally:
            tag.read_string, tag.write_string = before
            del tag.End.parse


class _Exact(io.BytesIO):
    """nbtlib would read zeros for ever past the end."""

    name, reads = "", 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > MOST_PARTS:
            raise InputError(
                f"{self.name} has more than the limit of {MOST_PARTS:,} names and values"
            )
        if len(data := super().read(size)) != size:
            raise ValueError("it ends too soon")
        return data


class Packed(nbtlib.List):  # type: ignore[misc]
    """A list of compounds that are already bytes. A tag for each block would take seconds."""

    __slots__ = ("length", "payload")

    def __new__(cls, length: int, payload: bytes) -> Packed:
        return list.__new__(cls)

    def __init__(self, length: int, payload: bytes) -> None:
        self.length, self.payload = length, payload

    def write(self, file: io.BytesIO, byteorder: str = "big") -> None:
        file.write(_COMPOUND + self.length.to_bytes(4) + self.payload)


def payload_of(tag: Tag) -> bytes:
    file = io.BytesIO()
    with _as_java_does():
        tag.write(file)
    return file.getvalue()


def dumps(root: Tag, name: str = "") -> bytes:
    """Gzipped, with no time or system in the header."""
    file = io.BytesIO()
    with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6, mtime=0) as packed:
        packed.write(_COMPOUND + payload_of(nbtlib.String(name)) + payload_of(root))
    return file.getvalue()


def loads(data: bytes, name: str) -> Tag:
    """Raises ValueError for damage."""
    if data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise ValueError("it can't be unpacked") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MOST_BYTES:,} bytes")
    file = _Exact(data)
    file.name = name
    if file.read(1) != _COMPOUND:
        raise ValueError("it is not NBT")
    with _as_java_does():
        _read_string(file)
        return nbtlib.Compound.parse(file)


def compounds(parts: list[Any]) -> Tag:
    return nbtlib.List[nbtlib.Compound]([nbtlib.Compound(part) for part in parts])


def to_text(tag: Tag) -> str:
    """Tags as text that JSON can hold. nbtlib's SNBT doesn't read back all that it writes."""
    return payload_of(nbtlib.Compound(tag)).hex()


def from_text(text: str) -> Tag:
    return loads(_COMPOUND + bytes(2) + bytes.fromhex(text), "a saved tag")


def same(first: Any, second: Any) -> bool:
    """Whatever the order of keys, and the type of an empty list."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    return payload_of(first) == payload_of(second)
