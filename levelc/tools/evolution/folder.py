"""A run's folder. It replaces or removes a file only if that is just as it wrote it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levelc.base import files, limits, write_guard
from levelc.base.codes import BUNDLED
from levelc.base.errors import InputError
from levelc.base.json_text import parse
from levelc.base.snapshot import Snapshot, canonical, digest, stored_at
from levelc.tools.evolution import records

STATE = "run.json"
_ELSEWHERE = "name another folder with -o"


def _digest(data: bytes) -> str:
    return digest(data)[:16]


def _binding(name: str, setting: Any) -> Any:
    """A run may go on under a newer levelc. `Evaluator.trees` sees that its levels match."""
    match name, setting:
        case "version of levelc", _:
            return None
        case "grammar", [root, dict(digests)]:
            return root, {file: d for file, d in digests.items() if not file.startswith(BUNDLED)}
    return setting


class Folder:
    """`state` is what was last saved. `settings` are what a run must share to go on from it."""

    def __init__(self, path: Path, snapshot: Snapshot, settings: Mapping[str, Any]) -> None:
        self.path = path
        self._settings = {
            "version of levelc": snapshot.version,
            "grammar": [snapshot.root, snapshot.digests],
            "parameters": dict(snapshot.given),
            **settings,
        }
        self._copies = {
            stored_at(name).as_posix(): data
            for name, data in snapshot.contents.items()
            if not name.startswith(BUNDLED)
        }
        self._own: dict[str, list[str]] = {}
        self.state: dict[str, Any] = {}
        if (path / STATE).is_file():
            self._read()
        elif path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
            raise InputError(f"{path} is in use, and doesn't hold a run", hints=[_ELSEWHERE])

    def _read(self) -> None:
        source = files.read_source(self.path / STATE, most=limits.LEVEL_FILE_BYTES)
        records.checked(parse(source, records.RUN), records.RUN, source.name)
        saved = json.loads(source.text)
        if saved["checksum"] != digest(canonical([saved["files"], saved["state"]])):
            raise InputError(f"{source.name} is damaged, or has been edited", hints=[_ELSEWHERE])
        for name, value in self._settings.items():
            if _binding(name, old := saved["settings"].get(name)) != _binding(name, value):
                was = "" if name == "grammar" else f" (it had {canonical(old):.200})"
                raise InputError(
                    f"{self.path} holds a run that differs in its {name}{was}",
                    hints=["to go on with it, give what it was started with", f"or {_ELSEWHERE}"],
                )
        self._own, self.state = saved["files"], saved["state"]

    def _found(self, name: str) -> str | None:
        try:
            return _digest((self.path / name).read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"can't read {self.path / name}: {error.strerror}") from None

    def save(self, state: dict[str, Any], made: Mapping[str, bytes], tidy: bool = False) -> None:
        """To `tidy` is to remove what was written before, and isn't among the files now."""
        made = {**self._copies, **made}
        found = {name: self._found(name) for name in (*made, *(self._own if tidy else ()))}
        own = {
            name: [d for d in self._own.get(name, ()) if d == now] for name, now in found.items()
        }
        changed = {name: data for name, data in made.items() if found[name] != _digest(data)}
        for name in changed:
            if found[name] and not own[name]:
                hint = "move it away, and give the command again"
                raise InputError(f"{self.path / name} is not as this run wrote it", hints=[hint])
        stale = [name for name in found if name not in made and own[name]]
        for name in stale:
            if stored_at(name):  # Which refuses a name that leads out of the folder.
                write_guard.remove(self.path / name, self.path / STATE)
        # The state goes first and claims both old and new, so that a crash can come at any point.
        self._own = {name: known for name, known in self._own.items() if name not in found}
        self._own |= {name: sorted({*own[name], _digest(data)}) for name, data in made.items()}
        self.state = state
        record = {
            "format": records.RUN,
            "settings": self._settings,
            "checksum": digest(canonical([self._own, state])),
            "files": self._own,
            "state": state,
        }
        contents = {STATE: json.dumps(record).encode(), **changed}
        write_guard.write(
            ((self.path / n, data) for n, data in contents.items()), self.path / STATE
        )
