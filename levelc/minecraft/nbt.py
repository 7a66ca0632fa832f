"""NBT files, through nbtlib, with what it lacks: Java's spelling of text, and limits."""

from __future__ import annotations

import gzip
import io
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import nbtlib
import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.base.errors import InputError

Tag: TypeAlias = Any

MOST_BYTES = 40 * limits.LEVEL_BLOCKS  # Unpacked. A structure has 36 bytes to a block.
MOST_PARTS = 8_000_000  # Names and values, each of which becomes an object.
_MOST_TEXT = 65_535
_GZIP = b"\x1f\x8b"
_COMPOUND = b"\x0a"
_PAST_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_LIST = 9
_POSITION, _STATE = rb"\x09\0\x03pos\x03\0\0\0\x03.{12}", rb"\x03\0\x05state.{4}"
# Runs of a structure's blocks that have no block entity, in either order of keys, each with where
# x, y, z and the state lie in a block's bytes.
PLAIN_BLOCK = (11, 15, 19, 31)
_PLAIN_RUNS = (
    (re.compile(b"(?:%s%s\\0){1,4096}" % (_POSITION, _STATE), re.DOTALL), PLAIN_BLOCK),
    (re.compile(b"(?:%s%s\\0){1,4096}" % (_STATE, _POSITION), re.DOTALL), (23, 27, 31, 8)),
)
_PLAIN_BYTES = 36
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

    name, reads = "a tag", 0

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


def unpacked_file(root: Tag, name: str = "") -> bytes:
    return _COMPOUND + payload_of(nbtlib.String(name)) + payload_of(root)


def dumps(root: Tag, name: str = "") -> bytes:
    """Gzipped, with no time or system in the header."""
    file = io.BytesIO()
    with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6, mtime=0) as packed:
        packed.write(unpacked_file(root, name))
    return file.getvalue()


class Blocks(NamedTuple):
    """A structure's `blocks`: rows of x, y, z and state, and the tags of those that say more."""

    plain: Array
    others: list[Tag]


def _blocks(file: _Exact, data: bytes) -> Blocks:
    left = int.from_bytes(file.read(5)[1:], signed=True)
    runs, others = [np.zeros((0, 4), np.int32)], []
    while left > 0:
        for pattern, starts in _PLAIN_RUNS:
            if run := pattern.match(data, file.tell(), file.tell() + left * _PLAIN_BYTES):
                rows = np.frombuffer(file.read(len(run[0])), np.uint8).reshape(-1, _PLAIN_BYTES)
                runs.append(rows.take(np.add.outer(starts, range(4)).ravel(), axis=1).view(">i4"))
                left -= len(rows)
                break
        else:
            others.append(nbtlib.Compound.parse(file))
            left -= 1
    return Blocks(np.concatenate(runs), others)


def _root(file: _Exact, data: bytes) -> Tag:
    root = nbtlib.Compound()
    while kind := file.read(1)[0]:
        key = _read_string(file)
        if (key, kind) == ("blocks", _LIST):
            root[key] = _blocks(file, data)
        elif kind in nbtlib.Base.all_tags:
            root[key] = nbtlib.Base.get_tag(kind).parse(file)
        else:
            raise ValueError(f"`{key}` is of no type that NBT has")
    return root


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
        return _root(file, data)


def compounds(parts: list[Any]) -> Tag:
    return nbtlib.List[nbtlib.Compound]([nbtlib.Compound(part) for part in parts])


def unwrapped(tag: Tag) -> Tag:
    """From 1.21.5, a list of mixed types is stored as compounds, with the others under no name."""
    return tag[""] if isinstance(tag, dict) and tag.keys() == {""} else tag


def to_text(tag: Tag) -> str:
    """Tags as text that JSON can hold. nbtlib's SNBT doesn't read back all that it writes."""
    return payload_of(nbtlib.Compound(tag)).hex()


def as_command(tag: Tag) -> str:
    """SNBT that every version reads alike: all text is quoted, with only \\ and " escaped."""
    if isinstance(tag, dict):
        pairs = (f"{as_command(key)}:{as_command(value)}" for key, value in tag.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(tag, list):
        return "[" + ",".join(as_command(unwrapped(part)) for part in tag) + "]"
    if isinstance(tag, str):
        return '"' + tag.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return str(tag.snbt(compact=True))


def from_text(text: str) -> Tag:
    file = _Exact(bytes.fromhex(text))
    with _as_java_does():
        return nbtlib.Compound.parse(file)


def same(first: Any, second: Any) -> bool:
    """Whatever the order of keys, and the type of an empty list."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    return payload_of(first) == payload_of(second)
