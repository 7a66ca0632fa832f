"""Seed codes: a line to paste in chat that rebuilds a level. The manual has the layout."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from levelc.base.errors import InputError

PREFIX = "lc-"
BUNDLED = "levelc:"  # Before the names of bundled files, in a recipe.
AREA = 16383  # In place of a parameter's key: which part of an endless level it is.
_LAYOUT = 1
_STANDARD = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
_CROCKFORD = "0123456789abcdefghjkmnpqrstvwxyz"
_CHECK_BYTES = 3
_WRAPPING = " \t\r\n`'\".,<>()"  # What chat puts round a pasted code.


class Code(NamedTuple):
    """`parameters` go by their keys. `rules` is a digest, and empty for a bundled grammar."""

    name: str
    version: str
    rules: bytes
    fingerprint: bytes
    seed: str
    parameters: Mapping[int, str]


def slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).lower()
    return re.sub(r"[^a-z0-9]", "", plain)[:20] or "level"


def own_files_digest(sources: Mapping[str, str]) -> bytes:
    """Of the user's own files, whatever they are called. The version covers the bundled ones."""
    digests = sorted(digest for name, digest in sources.items() if not name.startswith(BUNDLED))
    return hashlib.sha256("".join(digests).encode()).digest()[:4] if digests else b""


def parameter_keys(names: Sequence[str], is_own: bool) -> dict[str, int]:
    """Their indexes, or in one's own grammar a hash of each name, which outlasts an edit."""
    hashed = [
        1024 + int.from_bytes(hashlib.sha256(n.encode()).digest()[:2]) % 15_000 for n in names
    ]
    return {
        name: key if is_own and hashed.count(key) == 1 else index
        for index, (name, key) in enumerate(zip(names, hashed, strict=True))
    }


def looks_like_one(text: str) -> bool:
    return (
        text.strip(_WRAPPING).lower().startswith(PREFIX)
        and not os.path.isfile(text)
        and not text.endswith(".lg")
    )


def _number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)


def _value(text: str) -> bytes:
    if re.fullmatch(r"0|[1-9][0-9]{0,29}", text):
        return _number(2 * int(text))
    return _number(2 * len(text.encode()) + 1) + text.encode()


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + b"-" + payload).digest()[:_CHECK_BYTES]


def _spelt(data: bytes) -> str:
    return (
        base64.b32encode(data).decode().rstrip("=").translate(str.maketrans(_STANDARD, _CROCKFORD))
    )


def encode(code: Code) -> str:
    name = slug(code.name)
    payload = b"".join(_number(int(part)) for part in code.version.split("."))
    payload += bytes([2 * _LAYOUT + bool(code.rules)]) + code.rules + code.fingerprint
    payload += _value(code.seed)
    payload += b"".join(_number(i) + _value(text) for i, text in sorted(code.parameters.items()))
    return f"{PREFIX}{name}-{_spelt(payload + _checksum(name, payload))}"


def decode(text: str) -> Code:
    typo = InputError("this code has a typo in it, or is cut short", hints=["copy it again, whole"])
    name, _, body = text.strip(_WRAPPING).lower().removeprefix(PREFIX).partition("-")
    body = body.translate(str.maketrans("oil", "011"))  # Easily misread, so they count as digits.
    try:
        data = base64.b32decode(
            body.translate(str.maketrans(_CROCKFORD, _STANDARD)) + "=" * (-len(body) % 8)
        )
        payload, checksum = data[:-_CHECK_BYTES], data[-_CHECK_BYTES:]
        if _spelt(data) != body or checksum != _checksum(name, payload):
            raise typo
        return _read(name, _CodeReader(payload))
    except (ValueError, IndexError):
        raise typo from None


class _CodeReader:
    def __init__(self, data: bytes) -> None:
        self.data = data

    def take(self, count: int) -> bytes:
        taken, self.data = self.data[:count], self.data[count:]
        if len(taken) < count:
            raise IndexError
        return taken

    def number(self) -> int:
        value = shift = 0
        while (byte := self.take(1)[0]) & 128:
            value, shift = value | (byte & 127) << shift, shift + 7
        return value | byte << shift

    def value(self) -> str:
        size, is_text = divmod(self.number(), 2)
        return self.take(size).decode() if is_text else str(size)

    def parameters(self) -> Iterator[tuple[int, str]]:
        while self.data:
            yield self.number(), self.value()


def _read(name: str, reader: _CodeReader) -> Code:
    version = ".".join(str(reader.number()) for _ in range(3))
    layout, is_own = divmod(reader.number(), 2)
    if layout != _LAYOUT:
        raise InputError(f"this code is from levelc {version}", hints=[f"install levelc {version}"])
    rules, fingerprint = reader.take(4 * is_own), reader.take(4)
    return Code(name, version, rules, fingerprint, reader.value(), dict(reader.parameters()))


def is_valid(text: str) -> bool:
    with suppress(InputError):
        return bool(decode(text))
    return False


def is_for(text: str, fingerprint: str) -> bool:
    return is_valid(text) and fingerprint.startswith(decode(text).fingerprint.hex())
