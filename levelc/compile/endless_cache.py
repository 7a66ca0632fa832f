"""The endless levels last opened in this process, so that each chunk needn't read its grammar."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from levelc.compile.endless import Endless

_REMEMBERED = 4
_recent: dict[object, Endless] = {}


def _key(grammar: str, seed: str, given: Mapping[str, str]) -> object:
    return os.getcwd(), grammar, os.path.isfile(grammar), seed, tuple(given.items())


def recalled(grammar: str, seed: str, given: Mapping[str, str]) -> Endless | None:
    known = _recent.get(_key(grammar, seed, given))
    return known if known and known.is_current else None


def remember(grammar: str, endless: Endless) -> None:
    if len(_recent) >= _REMEMBERED:
        del _recent[next(iter(_recent))]
    _recent[_key(grammar, endless.program.seed, endless.given)] = endless
