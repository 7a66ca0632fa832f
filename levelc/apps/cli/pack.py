"""`levelc pack`."""

import click


@click.command()
def pack() -> None:
    raise click.ClickException("not written yet")
