"""`levelc build --watch`."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NoReturn

import click

from levelc.apps.cli import options
from levelc.base.errors import LevelcError, printable
from levelc.language.loader import find_grammar
from levelc.runtime.file_watcher import Outdated, Watcher


def on_each_save(build: Callable[[Watcher], object], grammar: str) -> NoReturn:
    """Until Ctrl-C. A build that fails, or that a save overtakes, leaves the files as they were."""
    find_grammar(grammar)  # No save would mend a name that is mistyped.
    with Watcher() as watcher:
        while True:
            watcher.changed.clear()
            try:
                build(watcher)
            except Outdated:
                continue
            except LevelcError as error:
                options.complain(error)
            note = f"{time.strftime('%X')} watching {printable(grammar)}; Ctrl-C stops"
            click.secho(note, dim=True, err=True)
            while not watcher.changed.wait(0.2):  # On Windows, Ctrl-C can't end an endless wait.
                pass
            click.echo(err=True)
