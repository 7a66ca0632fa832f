"""`levelc check`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from levelc.apps.cli import options
from levelc.apps.cli.options import Outputs
from levelc.apps.cli.spinner import run_one
from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError, Unsatisfied
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job, run_all
from levelc.tools.packing.pack_index import levels_in


@click.command()
@click.argument("level")
@options.lender
@options.define
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@options.outputs
@options.routes
@options.budget
def check(
    level: str,
    lender: str | None,
    given: dict[str, str],
    as_json: bool,
    routes: bool,
    budget: Budget,
    **output_options: Any,
) -> int:
    """Judge LEVEL: .json, Tiled, LDtk, text, CSV, a schematic or a pack.

    A picture marks each violation.
    """
    outputs = Outputs.of(**output_options, inputs=[level, lender], marks=["violations"])
    if (packed := levels_in(level)) is not None:
        if outputs.each or as_json:
            hint = "give the file of one of its levels"
            raise InputError("a whole pack can't be drawn, or reported as JSON", hints=[hint])
        return _check_each(packed, lender, given, budget)
    outputs.warn_of_routes(routes)
    job = Job.of(level_jobs.read, level, lender, given, True, routes, outputs.each)
    checked, contents = run_one(job, budget)
    from levelc.apps.cli import terminal
    from levelc.base.json_text import dumps

    options.warn_of(checked)
    outputs.write(contents, level=checked)
    if as_json:
        click.echo(dumps(checked.report.to_json()).encode(), err=outputs.uses_stdout)
    else:
        out = terminal.console(stderr=outputs.uses_stdout)
        terminal.show_title(out, checked)
        terminal.show_report(out, checked.report)
    if not checked.report.judged:
        hints = []
        if not checked.requirements:
            hints = ["it has no `require` lines: lend it some with --as GRAMMAR"]
        elif not checked.spawns:
            hints = ["the map has no spawn: add one, or give the requirements a `from`"]
        raise Unsatisfied("nothing was judged", hints=hints)
    return 0 if checked.report.ok else 1


def _check_each(
    names: Sequence[str], lender: str | None, given: dict[str, str], budget: Budget
) -> int:
    """Only the levels that don't pass get their whole report."""
    from levelc.apps.cli import terminal

    out, statuses = terminal.console(), []
    jobs = (Job.of(level_jobs.read, name, lender, given, True) for name in names)
    for name, result in zip(names, run_all(jobs, budget, None), strict=True):
        if isinstance(result, LevelcError):
            options.complain(f"{name}: {result}")
            statuses.append(result.exit_status)
            continue
        options.warn_of(result.level)
        report = result.level.report
        statuses.append(int(not (report.judged and report.ok)))
        if statuses[-1]:
            terminal.say(out, name if report.judged else f"{name}: nothing was judged", "bold")
            terminal.show_report(out, report)
    terminal.say(out, f"{statuses.count(0)} of {len(names)} levels pass")
    return max(statuses, default=1)
