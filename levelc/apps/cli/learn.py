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
    art = [word for path in paths if path.suffix == ".tsj" for word in ("--tileset", str(path))]
    words = ["levelc", "build", output, *art, "-o", f"{paths[0].stem}.png"]
    click.echo(f"wrote {', '.join(map(str, paths))}")
    click.echo("try: " + " ".join(f'"{word}"' if " " in word else word for word in words))
    return 0
