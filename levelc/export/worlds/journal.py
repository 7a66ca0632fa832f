"""Remembering a level while it is placed in a game, so that the same command can finish it.

The level can't be built again, since the land that it was built on is by then partly covered.
"""

from __future__ import annotations

import hashlib
import json
import os
import pickle
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import platformdirs

from levelc.base import write_guard
from levelc.base.errors import InputError
from levelc.base.version import VERSION
from levelc.export.worlds.edits import Edits
from levelc.export.worlds.game_writer import BUILD_AGAIN, PlacementError
from levelc.model.level import Level
from levelc.model.site import Area, Site
from levelc.sources.worlds.gdmc import Game

# Growth and weather change fewer blocks than this to a column, and another world has far more.
_MOST_STRAYS = 2


class _Entry(NamedTuple):
    """The first line of a file, which is JSON. The level follows it, as a packed pickle."""

    path: Path
    command: list[str]
    address: str
    area: Area
    version: str

    def level(self) -> Level:
        with suppress(Exception):  # A damaged pickle may raise anything.
            if self.version == VERSION:
                data = zlib.decompress(self.path.read_bytes().partition(b"\n")[2])
                if isinstance(level := pickle.loads(data), Level):
                    return level
        raise InputError(
            f"levelc {self.version} left a level unfinished within {self.area}, and its record "
            "can't be read",
            hints=[_how_to_give_up(self.path)],
        )


def _how_to_give_up(path: Path) -> str:
    return f"to give that level up and build another, delete {path}"


def _folder() -> Path:
    return platformdirs.user_cache_path("levelc", appauthor=False) / "placements"


def _entries() -> Iterator[_Entry]:
    for path in sorted(_folder().glob("*.placement")):
        with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
            command, address, area, version = json.loads(file.readline())
            yield _Entry(path, list(map(str, command)), address, Area(*map(int, area)), version)


def _overlap(a: Area, b: Area) -> bool:
    return a.x0 <= b.x1 and b.x0 <= a.x1 and a.z0 <= b.z1 and b.z0 <= a.z1


def _forget(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class Journal:
    def __init__(self, site: Site, grammar: str, seed: str, given: Mapping[str, str]) -> None:
        self.site, self._address, self._resumed = site, site.gdmc or "", list[Path]()
        name = os.path.realpath(grammar) if os.path.isfile(grammar) else grammar
        self._command = [name, "--seed", seed, *(f"-D{k}={given[k]}" for k in sorted(given))]

    @cached_property
    def _area(self) -> Area | None:
        """None if the game has no build area, as it may not after a restart."""
        with suppress(InputError):
            return self.site.area or Game(self._address, None).area
        return None

    def _is_begun(self, entry: _Entry, level: Level) -> bool:
        """By the blocks, as one address serves any world, and a world may have been restored."""
        if not len((edits := Edits(level)).at):
            return False
        area = edits.changed_area
        now = Game(self._address, area).read(area)
        made, columns = int(edits.made_in(now).sum()), area.size[0] * area.size[1]
        is_same_world = len(edits.differences(now)) - made <= _MOST_STRAYS * columns
        if is_same_world and not made and entry.address == self._address:
            _forget(entry.path)
        return is_same_world and made > 0

    def unfinished(self) -> Level | None:
        """The level that this command began to place. Another command's in the way is an error."""
        for entry in sorted(_entries(), key=lambda entry: entry.command != self._command):
            is_ours = entry.command == self._command and self._area in (None, entry.area)
            if not is_ours and not (self._area and _overlap(self._area, entry.area)):
                continue
            if not self._is_begun(entry, level := entry.level()):
                continue
            if not is_ours:
                command = " ".join([*entry.command, f"--area={entry.area}"])
                raise InputError(
                    f"another level is only partly placed within {entry.area}",
                    hints=[
                        f"to finish it: levelc build {command} --gdmc {self._address}",
                        _how_to_give_up(entry.path),
                    ],
                )
            assert level.base
            self._resumed.append(entry.path)
            site = self.site._replace(area=entry.area)
            return replace(level, base=level.base._replace(site=site))
        return None

    def _record(self, level: Level) -> Path:
        assert level.base and level.base.site
        head = json.dumps([self._command, self._address, level.base.site.area, VERSION]).encode()
        name = hashlib.sha256(head + level.fingerprint.encode()).hexdigest()[:16]
        data = head + b"\n" + zlib.compress(pickle.dumps(level), 1)
        write_guard.write([(path := _folder() / f"{name}.placement", data)], private=True)
        return path

    @contextmanager
    def placing(self, level: Level, warn: Callable[[str], object]) -> Iterator[None]:
        """The record is on disk before the first block is sent, so it outlives any end."""
        try:
            path = self._resumed[0] if self._resumed else self._record(level)
        except InputError as error:
            warn(f"warning: {error.diagnostic.message}, so an interrupted placement can't resume")
            yield
            return
        advice = "run the same command again to finish it"
        try:
            yield
        except KeyboardInterrupt as error:
            error.add_note(advice)
            raise
        except InputError as error:
            if self._resumed or isinstance(error, PlacementError):
                own = (hint for hint in error.diagnostic.hints if hint != BUILD_AGAIN)
                hints = (*own, f"put that right, and {advice}", _how_to_give_up(path))
                error.diagnostic = error.diagnostic._replace(hints=hints)
            else:  # No block was sent.
                _forget(path)
            raise
        _forget(path)
