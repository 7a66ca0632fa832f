"""Which of the installed packages go into a bundle, and their licences."""

from __future__ import annotations

import re
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_EXTRAS = ("starlette", "uvicorn", "paho-mqtt")  # For HTTP and MQTT, if they are installed.
_UNUSED = ("rich", "watchfiles")  # Only other commands need these.
SCIPY_PART = "scipy.ndimage"
# readline would bring a library under the GPL, and zstandard has two copies of itself.
_UNUSED_PARTS = ("readline", "tkinter", "curses", "sqlite3", "zstandard._cffi", "PIL._avif")
_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def needed() -> set[str]:
    """The names of levelc and of all that its service depends on."""
    found: set[str] = set()
    waiting = ["levelc", *_EXTRAS]
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in {*found, *_UNUSED}:
            with suppress(metadata.PackageNotFoundError):
                wanted = map(Requirement, metadata.requires(name) or ())
                waiting += [
                    r.name for r in wanted if not r.marker or r.marker.evaluate({"extra": ""})
                ]
                found.add(name)
    return found


def other_modules(names: Collection[str]) -> list[str]:
    """PyInstaller follows optional imports too, and would take whatever happens to be installed."""
    return sorted(
        module
        for module, owners in metadata.packages_distributions().items()
        if module not in sys.stdlib_module_names
        and not any(canonicalize_name(owner) in names for owner in owners)
    )


def unused_parts() -> list[str]:
    """Large parts of the packages that do go in. Of scipy, levelc uses only one."""
    import scipy

    import_module(SCIPY_PART)
    parts = [f"scipy.{name}" for name in scipy.submodules]
    return [*(part for part in parts if part not in sys.modules), *_UNUSED_PARTS]


def licences(names: Collection[str]) -> Iterator[tuple[Path, bytes]]:
    """Each file's place in a folder of licences, and its text."""
    for name in sorted(names):
        for file in metadata.files(name) or ():
            if file.parts[0].endswith(".dist-info") and _LICENCE.search("/".join(file.parts[1:])):
                inner = [part for part in file.parts[1:] if part != "licenses"]
                yield Path(name, *inner), file.read_binary()
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (path := Path(folder, "LICENSE.txt")).is_file():
            yield Path("python", path.name), path.read_bytes()
            break
