"""`levelc range`."""

from __future__ import annotations

from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from levelc.apps.cli import options
from levelc.base import json_text, write_guard
from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError
from levelc.export.formats import Output
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job, run

if TYPE_CHECKING:
    from levelc.tools.analysis.expressive_range import ExpressiveRange


@click.command("range")
@click.argument("grammar")
@click.option("--seeds", default="1..200", show_default=True, metavar="A..B")
@click.option(
    "-x", default="density", show_default=True, metavar="MEASURE", help="Across the heat map."
)
@click.option(
    "-y", default="openness", show_default=True, metavar="MEASURE", help="Up the heat map."
)
@click.option(
    "-o", "paths", multiple=True, metavar="FILE", help="Write .png, .csv or .json. Repeatable."
)
@options.define
@options.jobs
@options.budget
def range_command(
    grammar: str,
    seeds: str,
    x: str,
    y: str,
    paths: tuple[str, ...],
    given: dict[str, str],
    jobs: int | None,
    budget: Budget,
) -> int:
    """Show what GRAMMAR makes over many seeds, which rules it uses, and where the time goes."""
    from levelc.apps.cli import terminal
    from levelc.tools.analysis.expressive_range import expressive_range

    for path in paths:
        if Path(path).suffix.lower() not in (".png", ".csv", ".json"):
            raise InputError(f"{path} should end in .png, .csv or .json")
    ranges, done = options.seed_ranges(seeds), count(1)
    with terminal.progress("surveying") as report:

        def on_seed(seed: int | str, error: LevelcError | None) -> None:
            if (number := next(done)) == 1:  # By now it is known which files the grammar reads.
                write_guard.check(paths)
            report(number, sum(map(len, ranges)))
            if error:
                options.complain(f"seed {seed}: {error.diagnostic.message}")

        survey = expressive_range(
            grammar, chain(*ranges), given, needs=(x, y), jobs=jobs, budget=budget, on_seed=on_seed
        )
    write_guard.write((p, _encoded(survey, Path(p).suffix.lower(), x, y, budget)) for p in paths)
    _show(survey)
    return 0


def _encoded(survey: ExpressiveRange, suffix: str, x: str, y: str, budget: Budget) -> bytes:
    from levelc.tools.analysis.heat_map import heat_map

    if suffix != ".png":
        return survey.to_csv().encode() if suffix == ".csv" else json_text.encode(survey.to_json())
    snapshot = survey.snapshot
    with snapshot.unpacked() as (folder, name):

        def picture_of(seed: int | str) -> bytes:
            job = Job.of(
                level_jobs.build, name, str(seed), snapshot.given, False, [Output("png")]
            ).in_folder(folder)
            return run(job, budget).contents[0]

        settings = "".join(f" {key}={value}" for key, value in snapshot.given.items())
        title = f"{Path(name).stem}{settings}: {len(survey.measures):,} levels"
        return heat_map(title, [(x, survey.column(x)), (y, survey.column(y))], picture_of)


def _show(survey: ExpressiveRange) -> None:
    from levelc.apps.cli import terminal

    out, levels = terminal.console(), len(survey.measures)
    terminal.say(
        out,
        f"{levels:,} levels from {survey.drafts:,} drafts; seeds that failed: {len(survey.failed)}",
        "bold",
    )
    spreads = ((name, sorted(survey.column(name).values())) for name in survey.names)
    rows = [
        (name, *(f[(len(f) - 1) * part // 10] for part in (0, 1, 5, 9, 10)))
        for name, f in spreads
        if f
    ]
    rules = [
        (name, f"{uses / levels:.2f}", f"{survey.used_in[name] / levels:.0%}")
        for name, uses in survey.uses.most_common()
    ]
    slowest_first = sorted(survey.seconds.items(), key=lambda pair: -pair[1])
    times = [(phase, f"{1000 * seconds / levels:.1f}") for phase, seconds in slowest_first]
    for headings, body in (
        (["measure", "least", "10%", "median", "90%", "most"], rows),
        (["rule, block or pattern", "uses per level", "in levels"], rules),
        (["line", "attempts that it cost"], survey.failures.most_common()),
        (["phase", "ms per level"], times),
    ):
        if body:
            out.print()
            terminal.show_table(out, headings, body)
