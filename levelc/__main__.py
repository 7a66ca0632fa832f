"""Where the `levelc` command starts."""

import sys

from levelc.runtime import launcher


def main() -> None:
    if sys.argv[1:2] in (["build"], ["check"], ["render"]):
        launcher.start_early()
    try:
        from levelc.apps.cli import main as command

        command.main()
    finally:
        launcher.stop_early()


if __name__ == "__main__":
    main()
