"""levelc's claims about the physics, against an exhaustive judge that shares no code with it.

python -m benchmarks.physics ties [--seeds 200] [--only cavern]
python -m benchmarks.physics maps [--first 1000] [--count 10000]
python -m benchmarks.physics machines [--first 1000] [--count 400] [--only routes]
python -m benchmarks.physics traps [--first 1000] [--count 120]
python -m benchmarks.physics vanias [--seeds 200]
"""

from __future__ import annotations

import gc
import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click
from judges import exhaustive, races
from support import trap_trials
from support.machine_trials import CHECKS, Trial
from support.physics_trials import trial

from benchmarks.run import FOUR, heading, named, report_misses, row, target
from levelc.base.errors import LevelcError
from levelc.compile import compiler
from levelc.export.formats.json_file import to_json

ARENAS: list[tuple[str, dict[str, Any]]] = [
    ("arena", {"symmetry": "none"}),
    ("arena", {"players": 3}),
    ("arena", FOUR),
    ("tower", {}),
    ("king", {}),
    ("cavern", {}),
]
GATES = (("boots", "feather"), ("hammer", "boots"), ("goal", "hammer"))


@click.group(result_callback=report_misses)
def main() -> None:
    """Hold levelc's proofs against an exhaustive search."""
    gc.set_threshold(50_000)  # As in levelc's workers.


def built(
    grammar: str, params: dict[str, Any], seeds: int, times: list[float]
) -> Iterator[tuple[int, Any]]:
    """Each level that builds, as saved. `times` gains the CPU seconds of each build."""
    for seed in range(1, seeds + 1):
        start = time.process_time()
        try:
            level = compiler.build(grammar, str(seed), {k: str(v) for k, v in params.items()})
        except LevelcError as error:
            print(f"{named(grammar, params)}, seed {seed}: {error}", file=sys.stderr)
            continue
        times.append(time.process_time() - start)
        yield seed, json.loads(json.dumps(to_json(level)))


@main.command()
@click.option("--seeds", default=200)
@click.option("--only", default="", help="Only the rows whose names hold this text.")
def ties(seeds: int, only: str) -> None:
    """Do the sides of a fair map tie under the quickest play?"""
    heading(
        "Grammar",
        "Built",
        "With ladders",
        "Broken ties",
        "Reported times off",
        "CPU seconds, median (most)",
    )
    for grammar, params in ARENAS:
        if only not in (name := named(grammar, params)):
            continue
        counts, times = Counter[str](), list[float]()
        for seed, level in built(grammar, params, seeds, times):
            counts["ladders"] += races.has_ladders(level)
            if faults := list(races.faults(level)):
                print(f"{name}, seed {seed}: {faults}", file=sys.stderr)
            counts.update({fault.partition(":")[0] for fault in faults})
        seconds = f"{statistics.median(times):.2f} ({max(times):.1f})"
        row(
            name,
            f"{len(times)} of {seeds}",
            counts["ladders"],
            counts["tie"],
            counts["report"],
            seconds,
        )
        target(len(times) == seeds and not counts["tie"] + counts["report"], f"{name}: true ties")


@main.command()
@click.option("--first", default=1000, help="The search was tuned on the seeds below 1,000.")
@click.option("--count", default=10_000)
def maps(first: int, count: int) -> None:
    """In small random maps under random movement, is any "can't" false, or any route missed?"""
    counts = Counter[str]()
    for seed in range(first, first + count):
        found = trial(seed)
        counts += found
        if faults := {
            k: found[k] for k in ("false can't", "missed route", "bad replay") if found[k]
        }:
            print(f"seed {seed}: {faults}", file=sys.stderr)
        if not counts["maps"] % 250:
            print(dict(counts), file=sys.stderr)
    heading("Counted", "Number")
    for name, number in counts.items():
        row(name, f"{number:,}")
    for fault in ("false can't", "missed route", "bad replay"):
        target(not counts[fault], f"no {fault}")


@main.command()
@click.option("--first", default=1000, help="Faults were mended on the seeds below 1,000.")
@click.option("--count", default=400)
@click.option("--only", type=click.Choice(CHECKS), multiple=True, help="Only these checks.")
def machines(first: int, count: int, only: tuple[str, ...]) -> None:
    """The same in maps with devices and tile mechanics, against the second simulator's play."""
    counts, faults = Counter[str](), dict.fromkeys(only or CHECKS, 0)
    for seed in range(first, first + count):
        tried = Trial(seed)
        for check in faults:
            if found := list(getattr(tried, check)()):
                print(f"seed {seed}: {found[0]}", file=sys.stderr)
            faults[check] += len(found)
        counts += tried.counts
    heading("Counted", "Number")
    for name, number in counts.items():
        row(name, f"{number:,}")
    for check, number in faults.items():
        row(f"faults in {check}", number)
    for check, number in faults.items():
        target(not number, f"no fault in {check}")


@main.command()
@click.option("--first", default=1000)
@click.option("--count", default=120)
def traps(first: int, count: int) -> None:
    """In such maps with keys, doors and switches, does `winnable` pass any soft lock?"""
    counts = Counter[str]()
    for seed in range(first, first + count):
        counts += (found := trap_trials.trial(seed))
        print(f"seed {seed}: {dict(+found)}", file=sys.stderr)
    heading("Counted", "Number")
    for name, number in counts.items():
        row(name, f"{number:,}")
    target(not counts["false ok"], "no false ok")


@main.command()
@click.option("--seeds", default=200)
def vanias(seeds: int) -> None:
    """Can an ability or the goal be got without the one before it?"""
    breaks, finished, times = 0, 0, list[float]()
    for seed, level in built("vania", {}, seeds, times):
        at = {entity["kind"]: tuple(entity["at"][:2]) for entity in level["entities"]}
        for what, first in GATES:
            result = exhaustive.search(
                level, at["spawn"], never_use=[at[first]], merge=(4500, 4500, 4000)
            )
            # A search that doesn't even get to `first` would prove nothing.
            finished += result.stopped == "exhausted" and at[first] in result.touched
            if at[what] in result.touched:
                breaks += 1
                print(f"seed {seed}: {what} without {first}", file=sys.stderr)
        if not seed % 10:
            print(f"{seed} seeds: {finished} searched, {breaks} breaks", file=sys.stderr)
    heading("Built", "Gates searched to the end", "Sequence breaks", "CPU seconds, median (most)")
    seconds = f"{statistics.median(times):.2f} ({max(times):.1f})"
    row(f"{len(times)} of {seeds}", f"{finished} of {len(GATES) * len(times)}", breaks, seconds)
    target(len(times) == seeds and not breaks, "no sequence break")


if __name__ == "__main__":
    main()
