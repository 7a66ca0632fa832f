"""`levelc calibrate`."""

import click


@click.command()
def calibrate() -> None:
    raise click.ClickException("not written yet")
