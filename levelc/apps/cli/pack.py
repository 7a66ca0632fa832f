"""`levelc pack`."""

from __future__ import annotations

from itertools import chain, count

import click

from levelc.apps.cli import options
from levelc.base.budget import Budget
from levelc.base.errors import LevelcError


@click.command()
@click.argument("grammar")
@click.option("--seeds", required=True, metavar="A..B", help="One level for each, as in 1..20.")
@click.option("-o", "folder", required=True, metavar="DIR", help="The folder to write.")
@click.option(
    "--format",
    "format_name",
    default="tmj",
    show_default=True,
    metavar="NAME",
    help="Tiled maps with a .world, as tmj or tmx, or one ldtk project.",
)
@options.pairs_option(
    "-D", "given", "NAME=VALUE", "Set a parameter, or ramp it, as in 10%..90%. Repeatable."
)
@click.option("--order-by", metavar="MEASURE", help="Sort the levels by this, lowest first.")
@click.option("--descending", is_flag=True, help="With --order-by: highest first.")
@click.option("--tileset", metavar="FILE", help="Draw the levels with this Tiled tileset.")
@options.jobs
@options.budget
def pack(
    grammar: str,
    seeds: str,
    folder: str,
    format_name: str,
    given: dict[str, str],
    order_by: str | None,
    descending: bool,
    tileset: str | None,
    jobs: int | None,
    budget: Budget,
) -> int:
    """Make a game's worth of levels from GRAMMAR, with one tileset and an index."""
    from levelc.apps.cli import terminal
    from levelc.tools.packing import packer

    ranges, done = options.seed_ranges(seeds), count(1)
    total = sum(map(len, ranges))
    with terminal.progress("packing") as report:

        def on_seed(seed: int | str, error: LevelcError | None) -> None:
            report(next(done), total)
            if error:
                options.complain(f"seed {seed}: {error}")

        made = packer.pack(
            grammar,
            chain(*ranges),
            folder,
            given,
            format=format_name,
            order_by=order_by,
            descending=descending,
            tileset=tileset,
            jobs=jobs,
            budget=budget,
            on_seed=on_seed,
        )
    for warning in made.warnings:
        options.complain(warning)
    terminal.say(
        terminal.console(),
        f"packed {len(made.levels)} of {total} seeds, listed in {made.index_file}",
    )
    return max((error.exit_status for error in made.failed.values()), default=0)
