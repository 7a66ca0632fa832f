"""`levelc repair`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from levelc import api
from levelc.apps.cli import options
from levelc.apps.cli.options import Outputs
from levelc.base import write_guard
from levelc.base.budget import Budget
from levelc.base.errors import BudgetError
from levelc.runtime.workers import Job, run
from levelc.tools import tool_jobs


@click.command()
@click.argument("level")
@options.lender
@options.define
@options.outputs
@options.budget
def repair(
    level: str,
    lender: str | None,
    given: dict[str, str],
    budget: Budget,
    paths: Sequence[str],
    **output_options: Any,
) -> int:
    """Find the fewest changes that make LEVEL meet its requirements.

    An output with LEVEL's extension is LEVEL itself with only those changes made. A picture
    shows before and after.
    """
    named = output_options["format_name"]
    own = [path for path in paths if not named and api.same_format(level, path)]
    outputs = Outputs.of(
        [p for p in paths if p not in own], **output_options, inputs=[level, lender]
    )
    write_guard.check(own)
    job = Job.of(tool_jobs.repair, level, lender, given, own, outputs.each)
    try:
        repaired = run(job, budget)
    except BudgetError as error:
        hint = "mend some of the faults that `check` shows by hand, or raise the limit"
        raise BudgetError(error.diagnostic.message, hints=[hint]) from None
    from levelc.apps.cli import terminal

    written = [(Path(path), data) for path, data in repaired.outputs if path is not None]
    write_guard.write(written)
    for data in (data for path, data in repaired.outputs if path is None):
        click.echo(data, nl=False)
    outputs.tell_notes(repaired.after)
    out = terminal.console(stderr=outputs.uses_stdout)
    terminal.show_repair(out, repaired.before, repaired.after)
    if written:
        terminal.say(out, f"wrote {', '.join(dict.fromkeys(str(path) for path, _ in written))}")
    return 0
