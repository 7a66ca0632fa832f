"""`levelc studio`."""

from __future__ import annotations

import sys
from contextlib import suppress
from importlib.util import find_spec

import click

from levelc.apps.cli import options
from levelc.base.budget import Budget
from levelc.base.errors import InputError, printable
from levelc.runtime.arguments import cores

_USUAL_PORT = 7341


@click.command()
@click.argument("grammar")
@click.option(
    "--port", type=click.IntRange(0, 65535), help=f"[default: {_USUAL_PORT}, or any that is free]"
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. Anyone who can reach it can use it.",
)
@click.option("--no-browser", is_flag=True, help="Don't open the page.")
@options.jobs
@options.budget
def studio(
    grammar: str,
    port: int | None,
    host: str,
    no_browser: bool,
    jobs: int | None,
    budget: Budget,
) -> int:
    """See, play and breed GRAMMAR's levels in a browser, built again at each save."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        hint = "install levelc with its `studio` extra, as in: pip install '.[studio]'"
        raise InputError("the studio needs Starlette and Uvicorn", hints=[hint])
    from levelc.apps.studio import server
    from levelc.base import files
    from levelc.language.loader import find_grammar

    source = find_grammar(grammar)  # Faults inside it are for the page to show.
    listener = server.listen(host, (_USUAL_PORT, 0) if port is None else (port,))
    address = server.address_of(listener)
    with suppress(KeyboardInterrupt):  # From the moment that we say so, Ctrl-C is a clean stop.
        click.echo(f"the studio for {printable(source.name)} is at {address}; Ctrl-C stops it")
        if source.path and files.is_bundled(source.path):
            click.echo(f"to edit a copy: levelc new {source.path.stem} mine.lg")
        if not no_browser and sys.stdout.isatty():
            click.launch(address)
        server.serve(listener, host, grammar, budget, jobs or cores())
    return 0
