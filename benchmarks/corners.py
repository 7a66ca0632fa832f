"""Does every corner of each bundled grammar's parameters build, or is it refused at once?

python -m benchmarks.corners [GRAMMAR ...] [--seed 1] [--verbose]

Exits with 1 if any corner fails slowly. Times are the processor's, so a busy machine gives the
same answers.
"""

from __future__ import annotations

import multiprocessing
import os
import random
import sys
from collections import Counter
from multiprocessing.pool import Pool

import click
import psutil
from support.corners import (
    BUILT,
    FAILED,
    REFUSED,
    Corner,
    Outcome,
    attempt,
    corners,
    extremes,
)

from benchmarks.run import heading, named, report_misses, row, target
from levelc.base import files
from levelc.base.budget import Budget
from levelc.compile import compiler


def _start() -> None:
    sys.setrecursionlimit(20_000)  # As in levelc's own workers.


class Worker:
    """Builds in another process, which is replaced if it overruns the default budget."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def attempt(self, grammar: str, seed: str, corner: Corner) -> Outcome:
        is_on_land = "on" in compiler.open_grammar(grammar).grammar.single["level"].fields
        seconds, megabytes = Budget().in_force(is_on_land)
        self._pool = self._pool or multiprocessing.get_context("spawn").Pool(1, _start)
        process = psutil.Process(self._pool.apply(os.getpid))
        start = sum(process.cpu_times()[:2])
        result = self._pool.apply_async(attempt, (grammar, seed, corner))
        while result.wait(0.1) or not result.ready():
            try:
                spent = sum(process.cpu_times()[:2]) - start
                is_over = spent > seconds or process.memory_info().rss >> 20 > megabytes
            except psutil.Error:
                self.stop()
                return Outcome(FAILED, 0, "the compiler's process died")
            if is_over:
                self.stop()
                limit = "time" if spent > seconds else "memory"
                return Outcome(FAILED, spent, f"stopped at the {limit} limit")
        return result.get()

    def stop(self) -> None:
        if self._pool:
            self._pool.terminate()
        self._pool = None


@click.command()
@click.argument(
    "grammars", nargs=-1, type=click.Choice(files.bundled_names()), metavar="[GRAMMAR]..."
)
@click.option("--seed", default=1, help="Picks the combined corners, and each level's seed.")
@click.option("--verbose", is_flag=True, help="Print every corner's outcome.")
def main(grammars: tuple[str, ...], seed: int, verbose: bool) -> None:
    """Build each bundled grammar at the corners of its parameters."""
    worker = Worker()
    heading(
        "Grammar", "Corners", "Built", "Refused at once", "Failed slowly", "Slowest, CPU seconds"
    )
    for grammar in grammars or files.bundled_names():
        dice, kinds, slowest = random.Random(f"{grammar} {seed}"), Counter[str](), 0.0
        for corner in list(corners(*extremes(grammar), dice)):
            level_seed = str(dice.randrange(1, 10_000))
            kind, seconds, detail = worker.attempt(grammar, level_seed, corner)
            kinds[kind] += 1
            slowest = max(slowest, seconds)
            told = (
                f"{named(grammar, corner)}, seed {level_seed}: {kind} in {seconds:.1f} s, {detail}"
            )
            target(kind != FAILED, told)
            if verbose:
                click.echo(told, err=True)
        worker.stop()  # clingo never frees its symbols.
        row(grammar, kinds.total(), kinds[BUILT], kinds[REFUSED], kinds[FAILED], f"{slowest:.1f}")
    report_misses(None)


if __name__ == "__main__":
    main()
