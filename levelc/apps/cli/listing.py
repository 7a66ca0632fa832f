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
    from levelc.language.comments import summary_of

    out = terminal.console()
    if grammar:
        terminal.show_grammar(out, api.describe(grammar))
        _show_face(out, run(Job.of(level_jobs.face, grammar), Budget()))
        return 0
    terminal.say(out, "Grammars. `levelc list NAME` shows the parameters of one.", "bold")
    for name in files.bundled_names():
        summary = summary_of(files.read_source(files.GRAMMARS / f"{name}.lg"))
        _say_indented(out, f"{name:14} {summary}", 4, 19)
    out.line()
    terminal.say(out, "Libraries. `levelc list NAME` shows what one offers.", "bold")
    _say_indented(out, ", ".join(sorted(path.stem for path in files.LIBRARIES.glob("*.lg"))), 4, 4)
    return 0


def _say_indented(out: Console, text: str, first: int, rest: int) -> None:
    from levelc.apps.cli.terminal import say

    width = max(40, min(out.width, 100))
    for line in textwrap.wrap(
        text, width, initial_indent=" " * first, subsequent_indent=" " * rest
    ):
        say(out, line)


def _show_face(out: Console, offers: Sequence[Offer]) -> None:
    from levelc.apps.cli.terminal import say

    for library, group in groupby(offers, lambda offer: offer.library):
        ranked = sorted(group, key=lambda offer: offer.is_used)
        for is_used, some in groupby(ranked, lambda offer: offer.is_used):
            out.line()
            say(out, f"{library} {'lets you override' if is_used else 'offers'}:")
            for offer in some:
                _say_indented(out, offer.heading, 4, 12)
                _say_indented(out, offer.comment, 8, 8)
