"""Keeping on disk what takes long to work out at every start, and is the same each time."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs

from levelc.base import files, write_guard
from levelc.base.errors import InputError
from levelc.base.version import VERSION

T = TypeVar("T")


def code_stamps(*packages: str) -> list[files.Stamp]:
    """For a key, so that nothing outlives the code that made it. Call it as that code loads."""
    return [stamp for package in packages for stamp in _stamps(package)]


@cache
def _stamps(package: str) -> list[files.Stamp]:
    return list(map(files.stamp_of, sorted((Path(__file__).parents[1] / package).glob("*.*"))))


def kept(kind: str, name: str, key: object, make: Callable[[], T]) -> T:
    """What a file in the user's cache holds, if it was made for an equal key. Else it is made."""
    path = None
    with suppress(Exception):  # A damaged pickle may raise anything.
        folder = platformdirs.user_cache_path("levelc", appauthor=False)
        path = folder / f"{kind}-{VERSION}" / f"{name}.pickle"
        with path.open("rb") as file:
            if pickle.load(file) == key:
                known: T = pickle.load(file)
                return known
    made = make()
    if path:
        with suppress(InputError):
            write_guard.write([(path, pickle.dumps(key) + pickle.dumps(made))], private=True)
    return made
