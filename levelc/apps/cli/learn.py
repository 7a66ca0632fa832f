"""`levelc learn`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from levelc import api
from levelc.apps.cli import options
from levelc.base.budget import Budget


@click.command()
@click.argument("maps", nargs=-1, required=True)
@options.lender
@options.define
@click.option("-o", "output", metavar="FILE", required=True, help="The grammar to write.")
@click.option("--replace", is_flag=True, help="Overwrite what an earlier run wrote, edits and all.")
@options.budget
def learn(
    maps: Sequence[str],
    lender: str | None,
    given: dict[str, str],
    output: str,
    replace: bool,
    budget: Budget,
) -> int:
    """Write a grammar that makes more levels like MAPS."""
    paths, notes = api.learn(maps, output, lender, given, replace=replace, budget=budget)
    for note in notes:
        options.complain(note if note.startswith("warning") else f"warning: {note}")
    art = "".join(f" --tileset {path}" for path in paths if path.suffix == ".tsj")
    click.echo(f"wrote {', '.join(map(str, paths))}")
    click.echo(f"try: levelc build {output}{art} -o {paths[0].stem}.png")
    return 0
