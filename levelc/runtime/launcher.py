"""Starting a worker's process. This imports little, so that a command can do it first of all."""

from __future__ import annotations

import os
import subprocess
import sys

# A bundle has no Python to start, so its program starts itself again with this argument.
AS_WORKER = "--as-worker"
IS_BUNDLE = bool(getattr(sys, "frozen", False))
_BOOT = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from levelc.runtime.worker_process import serve; serve()"
)
_early: list[subprocess.Popen[bytes]] = []


def start_early() -> None:
    """The worker then loads while this process does. Unused, it stops when this process ends."""
    _early.append(start())


def start() -> subprocess.Popen[bytes]:
    if _early:
        return _early.pop()
    root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
    # -P keeps the current folder, which may be a stranger's, off the import path.
    arguments = [AS_WORKER] if IS_BUNDLE else ["-P", "-c", _BOOT, root]
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )


def stop_early() -> None:
    while _early:
        with _early.pop() as process:
            process.kill()
