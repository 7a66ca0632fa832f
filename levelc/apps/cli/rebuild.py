"""`levelc rebuild`."""

from __future__ import annotations

import json
from typing import Any

import click

from levelc.apps.cli import options
from levelc.apps.cli.options import Outputs
from levelc.base.budget import Budget
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job, run


@click.command()
@click.argument("level")
@click.argument("region")
@click.argument("rule")
@click.option("--seed", default="1", show_default=True, help="Of the rule's dice.")
@click.option(
    "--as", "grammar", metavar="GRAMMAR", help="Where RULE is, if not in LEVEL's bundled grammar."
)
@options.define
@click.option("--json", "as_json", is_flag=True, help="Print the changed cells as JSON.")
@options.outputs
@options.budget
def rebuild(
    level: str,
    region: str,
    rule: str,
    seed: str,
    grammar: str | None,
    given: dict[str, str],
    as_json: bool,
    budget: Budget,
    **output_options: Any,
) -> int:
    """Run RULE in one REGION of LEVEL, keeping the requirements true and the rest as it is."""
    outputs = Outputs.of(**output_options, inputs=[level, grammar])
    job = Job.of(level_jobs.rebuild, level, region, rule, seed, grammar, given, outputs.each)
    (rebuilt, contents), changes = run(job, budget)
    from levelc.apps.cli import terminal

    options.warn_of(rebuilt)
    written = outputs.write(contents, level=rebuilt)
    if as_json:
        click.echo(json.dumps([change._asdict() for change in changes]), err=outputs.uses_stdout)
        return 0
    out = terminal.console(stderr=outputs.uses_stdout)
    terminal.say(out, f"cells changed in {region}: {len(changes)}", "bold")
    terminal.say(out, f"entities in the level: {len(rebuilt.entities)}")
    terminal.show_report(out, rebuilt.report._replace(players=()))
    if written:
        terminal.say(out, f"wrote {', '.join(written)}")
    return 0
