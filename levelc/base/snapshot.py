"""A grammar with all that it uses, as texts that can be stored or sent, and built from again."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from levelc.base import files, write_guard
from levelc.base.codes import BUNDLED
from levelc.base.errors import InputError
from levelc.base.version import VERSION


def digest(data: str | bytes) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def canonical(data: Any) -> str:
    """The one spelling of some JSON: sorted keys, no blanks, and no needless escapes."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def stored_at(name: str) -> PurePosixPath:
    """Where a file goes in a pool. Names come from strangers, so none may lead elsewhere."""
    path = PurePosixPath(name.removeprefix(BUNDLED))
    if not path.parts or path.is_absolute() or ".." in path.parts or set(str(path)) & set("\\:\0"):
        raise InputError(f"`{name}` can't be the name of a grammar's file")
    return ("bundled" if name.startswith(BUNDLED) else "grammar") / path


class Snapshot(NamedTuple):
    """`texts` go by their names in a recipe, `root` among them. `given` is as typed after -D."""

    version: str
    root: str
    texts: Mapping[str, str]
    given: Mapping[str, str]

    @property
    def contents(self) -> dict[str, bytes]:
        return {name: files.as_bytes(name, text) for name, text in self.texts.items()}

    @property
    def digests(self) -> dict[str, str]:
        return {name: digest(data) for name, data in self.contents.items()}

    def check_installed(self) -> None:
        """Own files travel with the snapshot, but the compiler and its bundled files don't."""
        hints = [f"install levelc {self.version}"]
        if self.version != VERSION:
            raise InputError(
                f"this needs levelc {self.version}, and {VERSION} is installed", hints=hints
            )
        bundled = (*files.bundled_files(), *files.GRAMMARS.glob("*.png"))
        installed = {BUNDLED + path.name: path for path in bundled}
        for name, text in self.texts.items():
            if name.startswith(BUNDLED) and (
                name not in installed
                or files.read_source(installed[name], binary=files.is_binary(name)).text != text
            ):
                raise InputError(
                    f"the installed {name.removeprefix(BUNDLED)} is not the one that was used",
                    hints=hints,
                )

    @contextmanager
    def unpacked(self) -> Iterator[tuple[str, str]]:
        """A folder of its own to build in, and what to call the grammar there."""
        self.check_installed()
        if self.root not in self.texts:
            raise InputError(f"the grammar `{self.root}` is not among its own files")
        with tempfile.TemporaryDirectory(prefix="levelc-", ignore_cleanup_errors=True) as scratch:
            write_guard.write((Path(scratch, stored_at(n)), d) for n, d in self.contents.items())
            folder = Path(scratch, "grammar")
            folder.mkdir(exist_ok=True)
            is_bundled = self.root.startswith(BUNDLED)
            yield str(folder), stored_at(self.root).stem if is_bundled else f"./{self.root}"
