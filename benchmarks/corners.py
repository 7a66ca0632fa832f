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
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from multiprocessing.pool import Pool
from typing import NamedTuple

import click
import psutil

from benchmarks.run import heading, named, report_misses, row, target
from levelc.base import files
from levelc.base.budget import Budget
from levelc.base.dice import Dice
from levelc.base.errors import InputError, LevelcError
from levelc.compile import compiler
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.parameters import spelling

AT_ONCE = 1.5  # The most seconds that a refusal may take.
CANDIDATES = 50  # Random corners, of which the one with the most new pairs is kept.
BUILT, REFUSED, FAILED = "built", "refused", "failed"
Corner = dict[str, str]


class Outcome(NamedTuple):
    kind: str
    seconds: float
    detail: str


def extremes(grammar: str) -> tuple[dict[str, list[str]], Corner]:
    """The ends or options of each parameter that declares any, and its default, as typed."""
    lint = compiler.open_grammar(grammar)
    names, found = Names(lint, {}, Dice(b"1")), {}
    for name, default in names.parameters.items():
        fields = lint.grammar.names[name].fields
        if name in lint.mentioned and "in" in fields:
            found[name] = [spelling(value) for value in names.env(name).evaluate(fields["in"])]
        elif name in lint.mentioned and isinstance(default, bool):
            found[name] = [v.show(True), v.show(False)]
    return found, {name: spelling(names.parameters[name]) for name in found}


def pairs_of(corner: Corner) -> set[tuple[tuple[str, str], ...]]:
    return set(combinations(sorted(corner.items()), 2))


def corners(
    options: Mapping[str, Sequence[str]], defaults: Corner, dice: random.Random
) -> Iterator[Corner]:
    """The defaults, each extreme alone, then enough combinations that every two extremes meet."""
    alone = [{name: o} for name, own in options.items() for o in own if o != defaults[name]]
    missing = {
        ((first, a), (second, b))
        for first, second in combinations(sorted(options), 2)
        for a, b in product(options[first], options[second])
    }
    for corner in ({}, *alone):
        missing -= pairs_of(defaults | corner)
        yield corner
    while missing:
        pair = dict(dice.choice(sorted(missing)))
        candidates = [
            {name: dice.choice(own) for name, own in options.items()} | pair
            for _ in range(CANDIDATES)
        ]
        best = max(candidates, key=lambda corner: len(pairs_of(corner) & missing))
        missing -= pairs_of(best)
        yield best


def attempt(grammar: str, seed: str, corner: Corner) -> Outcome:
    start = time.process_time()
    try:
        # With a deadline that has passed, a failure isn't studied.
        level = compiler.build(grammar, seed, corner, deadline=time.monotonic())
    except Exception as error:
        seconds = time.process_time() - start
        is_refusal = isinstance(error, InputError) and seconds <= AT_ONCE
        detail = error.diagnostic.message if isinstance(error, LevelcError) else repr(error)
        return Outcome(REFUSED if is_refusal else FAILED, seconds, detail)
    return Outcome(BUILT, time.process_time() - start, f"draft {level.report.attempts}")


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
