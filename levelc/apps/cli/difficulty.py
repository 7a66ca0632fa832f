"""`levelc difficulty`."""

from __future__ import annotations

import click

from levelc import api
from levelc.apps.cli import options
from levelc.base.budget import Budget


@click.command()
@click.argument("level")
@options.lender
@options.define
@click.option("--to", metavar="KIND", help="Of entity. By default goals, or else power-ups.")
@options.budget
def difficulty(
    level: str, lender: str | None, given: dict[str, str], to: str | None, budget: Budget
) -> int:
    """Show how exactly LEVEL must be played: the tightest input window on the easiest route."""
    from levelc.apps.cli import terminal

    loaded = api.load(level, lender, given, budget=budget)
    found, shown = api.difficulty(loaded, to, budget=budget), loaded.geometry.shown
    rows = [
        (
            shown(spawn),
            f"{kind} {shown(at)}",
            "no route" if window is None else window if tightest else f"{window} or more",
            tightest and shown(tightest),
            ", ".join(mechanics) or None,
        )
        for spawn, kind, at, window, tightest, mechanics in found
    ]
    headings = ["spawn", "to", "window", "tightest move", "moves used"]
    terminal.show_table(terminal.console(), headings, rows, "windows in frames, at 60 a second")
    return 0
