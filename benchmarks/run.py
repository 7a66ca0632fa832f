"""The figures in docs/benchmarks.md. Exits with 1 if a target is missed.

python benchmarks/run.py seeds [--share 0.1]
python benchmarks/run.py speed [--peer 'COMMAND {size}']
"""

from __future__ import annotations

import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import Any

import click
import judges
import psutil

import levelc
from levelc.formats.json_file import to_json

DUEL: dict[str, Any] = {}
FOUR = {"players": 4, "height": 24}
RUNS: list[tuple[str, dict[str, Any], int]] = [
    ("arena", DUEL, 1000),
    ("arena", FOUR, 1000),
    ("arena", {"players": 3, "width": 48, "height": 27}, 200),
    ("arena", {"players": 8, "width": 48, "height": 27}, 200),
    ("arena", {"symmetry": "none"}, 200),
    ("tower", {}, 200),
    ("cavern", {}, 200),
    ("king", {}, 200),
]
# Parameters, seeds, how many times faster than the peer, and the most that one seed may take.
SPEEDS: list[tuple[dict[str, Any], int, int, float | None]] = [
    (DUEL, 1000, 20, 3.0),
    (FOUR, 1000, 5, 3.0),
    ({"players": 4, "width": 64, "height": 36}, 50, 1, None),
]
missed: list[str] = []


def named(grammar: str, params: dict[str, Any]) -> str:
    return " ".join([grammar, *(f"{name}={value}" for name, value in params.items())])


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def target(met: bool, what: str) -> None:
    if not met:
        missed.append(what)


def spread(values: Sequence[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


@click.group()
def main() -> None:
    """Measure levelc against its targets."""


@main.result_callback()
def report_misses(result: None) -> None:
    for what in missed:
        print(f"MISSED: {what}")
    sys.exit(bool(missed))


@main.command()
@click.option("--share", default=1.0, help="Run this share of the seeds.")
def seeds(share: float) -> None:
    """Do all seeds compile, differ and replay, and do they sit in the human range?"""
    heading("Grammar", "Seeds", "Built and verified", "Distinct", "Routes replayed", "Drafts")
    styles = {}
    for grammar, params, count in RUNS:
        name, count = named(grammar, params), max(2, int(count * share))
        maps, drafts, routes, replayed = [], [], 0, 0
        for seed, level, error in levelc.build_many(
            grammar, range(1, count + 1), params, routes=True
        ):
            if level is None:
                print(f"{name}, seed {seed}: {error}", file=sys.stderr)
                continue
            data = json.loads(json.dumps(to_json(level)))
            maps.append(judges.Map(data))
            drafts.append(level.report.attempts)
            routes += len(level.spawns) * (len(level.entities) - 1)
            replayed += sum(judges.replays(maps[-1], route) for route in data["routes"])
        distinct = len({frozenset(judges.solid_cells(level)) for level in maps})
        row(name, count, len(maps), distinct, f"{replayed:,} of {routes:,}", spread(drafts, ".0f"))
        target(len(maps) == distinct == count and replayed == routes, f"{name}: every seed")
        styles[name] = maps

    heading("Grammar", "Solid", "Ledges", "Free masses", "Largest void", "Shared by two seeds")
    for name, maps in styles.items():
        style(name, maps)


def style(name: str, maps: list[judges.Map]) -> None:
    width, height = maps[0].width, maps[0].height
    solids = [judges.solid_cells(level) for level in maps]
    solid = [len(cells) / (width * height) for cells in solids]
    ledges, masses = list(map(judges.ledges, maps)), list(map(judges.free_masses, maps))
    void = [judges.largest_void(level) / (width * height) for level in maps]
    inner = [{(x, y) for x, y in s if 0 < x < width - 1 and 0 < y < height - 1} for s in solids]
    dice = random.Random(1)
    pairs = (dice.sample(inner, 2) for _ in range(5000))
    shared = statistics.median(len(a & b) / len(a | b) for a, b in pairs)
    row(
        name,
        spread(solid, ".0%"),
        spread(ledges, ".0f"),
        spread(masses, ".0f"),
        spread(void, ".0%"),
        f"{shared:.0%}",
    )
    if name.startswith("arena"):
        target(min(solid) >= 0.2 and max(solid) <= 0.38, f"{name}: 20% to 38% solid")
        target(min(ledges) >= 12 and min(masses) >= 3, f"{name}: 12 ledges and 3 masses")
        target(max(void) <= 0.2 and shared <= 0.35, f"{name}: voids and likeness")


@main.command()
@click.option("--peer", help="A command that prints its seconds per level. {size} becomes 32x18.")
@click.option("--share", default=1.0, help="Run this share of the seeds.")
def speed(peer: str | None, share: float) -> None:
    """Time per level on one core, and the whole command from a cold start."""
    yardstick = None
    if peer:
        words = shlex.split(peer.replace("{size}", "32x18"), posix=os.name != "nt")
        yardstick = float(subprocess.check_output(words, text=True).split()[-1])
        print(f"The peer takes {yardstick:.2f} s at 32x18.")
    heading("Grammar", "Seeds", "Median", "Slowest", "Times faster than the peer", "Target")
    levelc.build("arena", "warm-up")
    for params, count, factor, most in SPEEDS:
        name, times = named("arena", params), []
        for seed in range(1, max(2, int(count * share)) + 1):
            start = time.perf_counter()
            levelc.build("arena", seed, params)
            times.append(time.perf_counter() - start)
        median = statistics.median(times)
        faster = f"{yardstick / median:.1f}" if yardstick else "-"
        row(name, len(times), f"{median:.3f} s", f"{max(times):.2f} s", faster, factor)
        target(not yardstick or yardstick / median >= factor, f"{name}: {factor} times faster")
        target(not most or max(times) <= most, f"{name}: no seed over {most} s")

    heading("Whole command, with a PNG", "Median of 11", "Peak memory, both processes")
    for params in (DUEL, FOUR):
        seconds = statistics.median(whole_command(params, seed, False)[0] for seed in range(11))
        megabytes = whole_command(params, 7, True)[1]
        row(named("arena", params), f"{seconds:.2f} s", f"{megabytes:.0f} MB")
        target(params != DUEL or (seconds <= 0.66 and megabytes < 200), "about 0.6 s, under 200 MB")


def whole_command(params: dict[str, Any], seed: int, watch_memory: bool) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "levelc",
            "build",
            "arena",
            f"--seed={seed}",
            "-o",
            "a.png",
        ]
        command += [f"-D{name}={value}" for name, value in params.items()]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while watch_memory and process.poll() is None:
            try:
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(True)))
                )
            except psutil.Error:
                break
        if process.wait():
            raise click.ClickException("the command failed")
        return time.perf_counter() - start, peak / 2**20


if __name__ == "__main__":
    main()
