"""`levelc build --seeds`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from itertools import chain

from rich.progress import MofNCompleteColumn, Progress

from levelc.cli import terminal
from levelc.cli.options import Outputs, complain
from levelc.errors import InputError, LevelcError
from levelc.workers import Budget, Job, run_all


def build_batch(
    seeds: list[range],
    job: Callable[[int], Job],
    outputs: Outputs,
    budget: Budget,
    jobs: int,
    explain: bool,
) -> int:
    """A seed that fails is reported and the rest go on. Returns the worst exit status."""
    total = sum(map(len, seeds))
    if total > 1 and any(path is None or "{seed}" not in path for path in outputs.paths):
        raise InputError(
            "with --seeds, each output needs {seed} in its name",
            hints=["for example: -o 'out/{seed}.json'"],
        )
    out, errors = terminal.console(stderr=outputs.uses_stdout), terminal.console(stderr=True)
    told: set[str] = set()
    failed = status = 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(
        *columns,
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
        redirect_stdout=out.is_terminal,
    )
    with progress, closing(run_all(map(job, chain(*seeds)), budget, jobs)) as results:
        task = progress.add_task("building", total=total)
        for result, seed in zip(results, chain(*seeds), strict=True):
            progress.advance(task)
            if isinstance(result, LevelcError):
                if result.for_any_seed:
                    raise result
                failed, status = failed + 1, max(status, result.exit_status)
                complain(f"seed {seed}: {result}")
                continue
            level, contents = result
            outputs.write(contents, seed)
            for warning in level.warnings:
                if warning not in told:
                    told.add(warning)
                    complain(warning)
            if explain or not outputs.paths:
                terminal.show_title(out, level)
            if not outputs.paths:
                terminal.show_map(out, level)
            if explain:
                terminal.show_decisions(out, level.report)
    terminal.say(out, f"built {total - failed} of {total} seeds")
    return status
