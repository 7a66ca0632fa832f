"""`levelc serve`."""

import click


@click.command()
def serve() -> None:
    raise click.ClickException("not written yet")
