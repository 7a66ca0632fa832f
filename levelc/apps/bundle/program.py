"""What the program in a bundle does when it starts."""

from __future__ import annotations

import sys
from pathlib import Path

from levelc.runtime.launcher import AS_WORKER

NAME, GRAMMARS = "levelc-serve", "grammars"


def main() -> None:
    """It is `levelc serve`, for the grammars that lie beside it."""
    if sys.argv[1:] == [AS_WORKER]:
        from levelc.runtime.worker_process import serve

        serve()
    else:
        from levelc.apps.cli import main as command

        sys.argv[1:1] = ["serve", str(Path(sys.executable).resolve().with_name(GRAMMARS))]
        command.main()
