"""`levelc build`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from levelc.apps.cli import options
from levelc.apps.cli.options import Outputs
from levelc.apps.cli.spinner import run_one
from levelc.base import codes
from levelc.base.budget import Budget
from levelc.base.errors import (
    IN_ONE_DRAFT,
    SHOW_MISS,
    BudgetError,
    InputError,
    LevelcError,
    Unsatisfied,
)
from levelc.model.site_options import site_of
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job
from levelc.tools import tool_jobs

if TYPE_CHECKING:
    from levelc.export.worlds.journal import Journal
    from levelc.model.level import Level
    from levelc.runtime.file_watcher import Watcher


@click.command()
@click.argument("grammar")
@click.option("--seed", help="A number or any text.  [default: 1]")
@click.option(
    "--seeds", metavar="A..B", help="Build each of these, ends included. Put {seed} in -o."
)
@options.jobs
@click.option(
    "--cluster", metavar="ADDRESS", help="Build --seeds on this Dask scheduler's workers."
)
@click.option(
    "--grammar",
    "grammar_file",
    metavar="FILE",
    help="With a code or a recipe: where its grammar is.",
)
@options.define
@options.site
@click.option("--chunk", metavar="X,Z", help="Instead of --area: these 16 by 16 columns.")
@options.outputs
@options.routes
@click.option("--explain", is_flag=True, help="Show what the solver kept, dropped and added.")
@click.option(
    "--show-miss", is_flag=True, help="If the build fails, draw the level that came nearest."
)
@click.option("--watch", is_flag=True, help="Build again each time that the grammar is saved.")
@options.budget
def build(
    grammar: str,
    seed: str | None,
    seeds: str | None,
    jobs: int | None,
    cluster: str | None,
    grammar_file: str | None,
    given: dict[str, str],
    world: str | None,
    gdmc: str | None,
    no_place: bool,
    area: str | None,
    chunk: str | None,
    routes: bool,
    explain: bool,
    show_miss: bool,
    watch: bool,
    budget: Budget,
    **output_options: Any,
) -> int:
    """Build a level from GRAMMAR, a path or a bundled name, a seed code, or a .json recipe."""
    site = site_of(world, area, gdmc, chunk)
    outputs = Outputs.of(**output_options, inputs=[grammar, grammar_file], site=site)
    outputs.warn_of_routes(routes)
    places = gdmc is not None and not no_place
    if no_place and gdmc is None:
        raise InputError("--no-place goes with --gdmc")
    if places and seeds is not None:
        raise InputError(
            "only one level can be placed in the game",
            hints=["add --no-place to compare seeds, then place one with --seed"],
        )
    if site and site.is_land and cluster:
        raise InputError("a cluster's workers can't read your world", hints=["use --jobs"])

    chosen = "1" if seed is None else seed
    job = Job.of(level_jobs.build, grammar, chosen, given, routes, outputs.each, site)
    is_recipe = grammar.lower().endswith(".json")
    if is_code := not is_recipe and codes.looks_like_one(grammar):
        if site:
            raise InputError(
                "a code stands for one level, so it can't be built on a world"
                if site.is_land
                else "a code holds its own area"
            )
        if given or seed is not None or seeds is not None:
            raise InputError("a code holds its own seed and parameters")
        job = Job.of(level_jobs.from_code, grammar, grammar_file, routes, outputs.each)
    elif is_recipe:
        if (site and site.is_land) or given or seed is not None or seeds is not None:
            raise InputError("a recipe stands for one level, with its own seed and parameters")
        job = Job.of(tool_jobs.from_recipe, grammar, grammar_file, routes, outputs.each, site)
    elif grammar_file:
        raise InputError(
            "--grammar goes with a seed code or a recipe", hints=["a code starts with lc-"]
        )
    if cluster and seeds is None:
        raise InputError("--cluster goes with --seeds")
    if seeds is not None and seed is not None:
        raise InputError("give --seed or --seeds, not both")
    if seed and codes.is_valid(seed):
        raise InputError("that is a code, not a seed", hints=[f"levelc build {seed}"])
    if seed and re.fullmatch(r"[0-9]+\.\.[0-9]+", seed):
        raise InputError(f"`{seed}` looks like a range", hints=[f"did you mean `--seeds {seed}`?"])
    if watch and (is_code or is_recipe):
        raise InputError("a code or a recipe stands for one level, so there is nothing to watch")
    if watch and (places or cluster or outputs.saves("")):
        raise InputError(
            "--watch writes files again and again, so not to a game, a save or a cluster",
            hints=["watch a picture, as in --no-place -o town.png, and then build once"],
        )
    if show_miss and (is_code or is_recipe or seeds is not None):
        raise InputError("--show-miss goes with a grammar and one --seed")
    ranges = None if seeds is None else options.seed_ranges(seeds)

    def once(watcher: Watcher | None) -> int:
        if ranges is not None:
            from levelc.apps.cli.batch import build_batch

            batch = grammar, ranges, given, routes, outputs, budget, jobs, cluster, explain
            return build_batch(*batch, watcher)
        outputs.check(chosen)
        journal = None
        if places:
            from levelc.export.worlds.journal import Journal

            assert site
            journal = Journal(site, grammar, chosen, given)
            if unfinished := journal.unfinished():
                options.complain("finishing the level that this command began to place")
                _deliver(
                    *level_jobs.encoded_by_seed(unfinished, outputs.each), outputs, explain, journal
                )
                return 0
        try:
            level, contents = (
                run_one(job.watched_by(watcher.follow), budget, watcher.check)
                if watcher
                else run_one(job, budget)
            )
        except (Unsatisfied, BudgetError) as error:
            if show_miss and (error.diagnostic.spans or isinstance(error, Unsatisfied)):
                _show_miss(error, grammar, chosen, given, outputs, budget)
            raise
        _deliver(level, contents, outputs, explain, journal)
        return 0

    if watch:
        from levelc.apps.cli.watch import on_each_save

        on_each_save(once, grammar)
    return once(None)


def _show_miss(
    error: LevelcError,
    grammar: str,
    seed: str,
    given: dict[str, str],
    outputs: Outputs,
    budget: Budget,
) -> None:
    """Only pictures are written, so that no game can load a level that failed."""
    from levelc.apps.cli import terminal

    pictures = [
        output._replace(overlays=(*dict.fromkeys((*output.overlays, "violations")),))
        for output in outputs.each
        if output.format == "png"
    ]
    hints = [hint for hint in error.diagnostic.hints if hint != SHOW_MISS]
    try:
        job = Job.of(level_jobs.miss, grammar, seed, given, error, pictures, outputs.site)
        level, contents = run_one(job, budget)
    except LevelcError as other:
        hints.append(f"there is no nearest miss to show: {other.diagnostic.message}")
    else:
        hints = [hint for hint in hints if not hint.startswith(IN_ONE_DRAFT)]  # Maybe another.
        out = terminal.console(stderr=outputs.uses_stdout)
        if not pictures:
            terminal.show_map(out, level)
        terminal.show_report(out, level.report)
        if written := outputs._replace(each=pictures).write(contents, seed):
            terminal.say(out, f"drew the nearest miss in {', '.join(written)}")
    error.diagnostic = error.diagnostic._replace(hints=tuple(hints))


def _deliver(
    level: Level, contents: list[bytes], outputs: Outputs, explain: bool, journal: Journal | None
) -> None:
    from levelc.apps.cli import terminal

    options.warn_of(level)
    assert level.recipe
    written = outputs.write(contents, level.recipe["seed"], level)
    out = terminal.console(stderr=outputs.uses_stdout)
    if not outputs.paths and not journal:
        terminal.show_map(out, level)
    terminal.show_title(out, level)
    if level.base:
        terminal.show_site(out, level)
    terminal.show_report(out, level.report)
    if explain:
        terminal.show_decisions(out, level.report)
    if written:
        terminal.say(out, f"wrote {', '.join(written)}")
    if journal:
        from levelc.export.worlds.game_writer import place

        with journal.placing(level, options.complain), terminal.progress("placing") as report:
            placement = place(level, report)
        terminal.say(out, f"{placement.account()[0]} in the game at {journal.site.gdmc}")
