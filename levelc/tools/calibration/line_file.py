"""The small grammar that holds a fitted line."""

from __future__ import annotations

import re
from pathlib import Path

from levelc.base import write_guard
from levelc.base.errors import InputError

_HEADING = "// Fitted by levelc calibrate."


def encode(purpose: str, line: str) -> bytes:
    return f"{_HEADING}\n// {purpose}\n{line}\n".encode()


def check_replaceable(path: Path) -> None:
    """Only an earlier fit is overwritten, as `-o game.lg` would otherwise destroy a grammar."""
    write_guard.check([path])
    with write_guard.blaming(path):
        text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    if text and not re.fullmatch(rf"{_HEADING}\n//.*\nmovement runner\([^()]*\)\s*", text):
        message = f"{path} holds more than a fitted line, and won't be overwritten"
        raise InputError(message, hints=["name a new file, and `use` it in your grammar"])
