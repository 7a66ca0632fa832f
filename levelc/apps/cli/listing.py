"""`levelc list`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import click

from levelc import api
from levelc.base import files
from levelc.base.budget import Budget
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job, run

if TYPE_CHECKING:
    from rich.console import Console

    from levelc.language.faces import Offer


@click.command("list")
@click.argument("grammar", required=False)
def list_grammars(grammar: str | None) -> int:
    """List the bundled grammars and libraries, or what GRAMMAR lets you set, use and override."""
    from levelc.apps.cli import terminal
    from levelc.language.faces import summary_of

    out = terminal.console()
    terminal.show_grammars(out, [api.describe(grammar)] if grammar else api.grammars())
    if grammar:
        _show_face(out, run(Job.of(level_jobs.face, grammar), Budget()))
        return 0
    out.line()
    terminal.say(out, "Libraries. `levelc list NAME` shows what one offers.")
    for path in sorted(files.LIBRARIES.glob("*.lg")):
        terminal.say(out, f"    {path.stem:24} {summary_of(files.read_source(path))}")
    return 0


def _show_face(out: Console, offers: Sequence[Offer]) -> None:
    from levelc.apps.cli.terminal import say

    def indented(text: str, first: int, rest: int) -> None:
        width = max(40, min(out.width, 100))
        lines = textwrap.wrap(text, width, initial_indent=" " * first, subsequent_indent=" " * rest)
        for line in lines:
            say(out, line)

    for library, group in groupby(offers, lambda offer: offer.library):
        ranked = sorted(group, key=lambda offer: offer.is_used)
        for is_used, some in groupby(ranked, lambda offer: offer.is_used):
            out.line()
            say(out, f"{library} {'lets you override' if is_used else 'offers'}:")
            for offer in some:
                indented(offer.heading, 4, 12)
                indented(offer.comment, 8, 8)
