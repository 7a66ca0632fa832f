"""`levelc build --seeds`."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain

from levelc.apps.cli import terminal
from levelc.apps.cli.options import Outputs, complain
from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError
from levelc.base.snapshot import digest
from levelc.runtime import level_jobs
from levelc.runtime.cluster import run_on_cluster
from levelc.runtime.file_watcher import Watcher
from levelc.runtime.journal import Journal
from levelc.runtime.level_jobs import Encoded
from levelc.runtime.workers import Job, run, run_all


def build_batch(
    grammar: str,
    seeds: list[range],
    given: dict[str, str],
    routes: bool,
    outputs: Outputs,
    budget: Budget,
    jobs: int | None,
    cluster: str | None,
    explain: bool,
    watcher: Watcher | None,
) -> int:
    """A seed that fails is reported and the rest go on. Returns the worst exit status."""
    total = sum(map(len, seeds))
    if total > 1 and any(path is None or "{seed}" not in path for path in outputs.paths):
        raise InputError(
            "with --seeds, each output needs {seed} in its name",
            hints=["for example: -o 'out/{seed}.json'"],
        )
    on_read, check = (watcher.follow, watcher.check) if watcher else (None, list)
    snapshot = run(Job.of(level_jobs.snapshot, grammar, given).watched_by(on_read), budget, check)
    digests = snapshot.digests
    # The outputs hold their paths, and the whole of any tileset.
    site, terrain = outputs.site, str(outputs.site.area) if outputs.site else ""
    if site and site.is_land:
        from levelc.export.worlds import save_writer
        from levelc.sources.worlds import opener

        opener.open_source(site)  # A fault in it would stop every seed.
        outputs.check_saves("{seed}")
        terrain = save_writer.stamp_of(site)
    journal = Journal([snapshot, routes, digest(repr(outputs.each) + terrain)])
    # Nothing tells whether a running game, or a save that has since been played, is as it was.
    is_fleeting = (site and site.gdmc) or outputs.saves("")
    resumes = bool(outputs.paths) and not (outputs.uses_stdout or explain or is_fleeting)
    out, started, told = terminal.console(stderr=outputs.uses_stdout), deque[int](), set[str]()
    build = partial(level_jobs.build, given=given, routes=routes, outputs=outputs.each, site=site)
    built = skipped = failed = status = 0

    def work() -> Iterator[Callable[[str], Encoded]]:
        nonlocal skipped, failed, status
        for seed in chain(*seeds):
            if resumes and journal.has(seed, list(filter(None, outputs.for_seed(seed)))):
                skipped += 1
                report(built + skipped + failed, total)
                continue
            try:
                outputs.check_saves(seed)
            except InputError as error:
                failed, status = failed + 1, max(status, error.exit_status)
                complain(f"seed {seed}: {error}")
            else:
                started.append(seed)
                yield partial(build, seed=str(seed))

    results = (
        run_on_cluster(cluster, snapshot, work(), budget)
        if cluster
        else run_all((Job.of(call, grammar) for call in work()), budget, jobs, check)
    )
    with terminal.progress("building") as report, closing(journal), closing(results):
        for result in results:
            seed = started.popleft()
            if isinstance(result, LevelcError):
                failed, status = failed + 1, max(status, result.exit_status)
                complain(f"seed {seed}: {result}")
                continue
            level, contents = result
            assert level.recipe
            if any(digests.get(name, now) != now for name, now in level.recipe["sources"].items()):
                raise InputError(f"{grammar} was edited during the batch", hints=["run it again"])
            outputs.write(contents, seed, level)
            journal.add(seed, contents)
            built += 1
            report(built + skipped + failed, total)
            for warning in (w for w in level.warnings if w not in told):
                told.add(warning)
                complain(warning)
            if explain or not outputs.paths:
                terminal.show_title(out, level)
            if not outputs.paths:
                terminal.show_map(out, level)
            if explain:
                terminal.show_decisions(out, level.report)
    resumed = f", of which {skipped} were already there" if skipped else ""
    terminal.say(out, f"built {built + skipped} of {total} seeds{resumed}")
    return status
