"""`levelc studio`."""

from __future__ import annotations

import sys
from contextlib import suppress

import click

from levelc.apps.cli import options
from levelc.apps.cli.serve import USUAL_PORT, host_option, need_extra
from levelc.base.budget import Budget
from levelc.base.errors import printable
from levelc.runtime.arguments import cores


@click.command()
@click.argument("grammar")
@click.option(
    "--port", type=click.IntRange(0, 65535), help=f"[default: {USUAL_PORT}, or any that is free]"
)
@host_option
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
    need_extra("studio", "the studio needs Starlette and Uvicorn")
    from levelc.apps.service import http_server
    from levelc.apps.studio import server
    from levelc.base import files
    from levelc.language.loader import find_grammar

    source = find_grammar(grammar)  # Faults inside it are for the page to show.
    listener = http_server.listen(host, (USUAL_PORT, 0) if port is None else (port,))
    address = http_server.address_of(listener)

    def announce() -> None:
        click.echo(f"the studio for {printable(source.name)} is at {address}; Ctrl-C stops it")
        if source.path and files.is_bundled(source.path):
            click.echo(f"to edit a copy: levelc new {source.path.stem} mine.lg")
        if not no_browser and sys.stdout.isatty():
            click.launch(address)

    with suppress(KeyboardInterrupt):
        server.serve(listener, host, grammar, budget, jobs or cores(), announce)
    return 0
