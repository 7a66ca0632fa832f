"""The figures in docs/reference/benchmarks.md. Exits with 1 if a target is missed.

python -m benchmarks.run seeds [--share 0.1]
python -m benchmarks.run style [--maps 60]
python -m benchmarks.run speed [--peer 'COMMAND {size}']
python -m benchmarks.run matches [--maps 100] [--odds 2%] [--only players=3]
python -m benchmarks.run pool | batch
"""

from __future__ import annotations

import contextlib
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
import psutil
from judges import composition, side_view

import levelc
from benchmarks.bots import HELD_OUT
from levelc.export.formats.json_file import to_json
from levelc.query.matches import MATCHES, Matches, simulate
from levelc.query.world import World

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
    ("brawl", {}, 200),
    ("flags", {}, 200),
]
# Parameters, seeds, how many times faster than the peer, and the most that one seed may take.
SPEEDS: list[tuple[dict[str, Any], int, int, float | None]] = [
    (DUEL, 1000, 40, 1.0),
    (FOUR, 1000, 10, 1.0),
    ({"players": 3}, 500, 3, None),
    ({"players": 4, "width": 64, "height": 36}, 50, 5, None),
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
            maps.append(side_view.Map(data))
            drafts.append(level.report.attempts)
            routes += len(level.spawns) * (len(level.entities) - 1)
            replayed += sum(side_view.replays(maps[-1], route) for route in data["routes"])
        distinct = len({frozenset(side_view.solid_cells(level)) for level in maps})
        row(name, count, len(maps), distinct, f"{replayed:,} of {routes:,}", spread(drafts, ".0f"))
        target(len(maps) == distinct == count and replayed == routes, f"{name}: every seed")
        styles[name] = maps

    heading("Grammar", "Solid", "Ledges", "Free masses", "Largest void", "Shared by two seeds")
    for name, maps in styles.items():
        style(name, maps)


def style(name: str, maps: list[side_view.Map]) -> None:
    width, height = maps[0].width, maps[0].height
    solids = [side_view.solid_cells(level) for level in maps]
    solid = [len(cells) / (width * height) for cells in solids]
    ledges, masses = list(map(side_view.ledges, maps)), list(map(side_view.free_masses, maps))
    void = [side_view.largest_void(level) / (width * height) for level in maps]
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
        target(shared <= 0.35, f"{name}: likeness")


@main.command("style")
@click.option("--maps", default=60)
def composed(maps: int) -> None:
    """Are large arenas made of a few long parts and open air, with the best prize exposed?"""
    heading("Grammar", "Free pieces", "Long ledges", "Largest void", "Best is most exposed")
    for params in (LARGE, {"width": 64, "height": 36}):
        name, figures, exposed = named("arena", params), [], 0
        for seed in range(1, maps + 1):
            level = levelc.build("arena", seed, params)
            judged = side_view.Map(json.loads(json.dumps(to_json(level))))
            figures.append(composition.figures(judged))
            items = [item for item in level.entities if item.kind == "powerup"]
            most = max(items, key=lambda item: composition.exposure(judged, item.at[:2]))
            exposed += "best" in dict(most.properties)
        pieces, long, void = zip(*figures, strict=True)
        shares = spread(long, ".0%"), spread(void, ".0%"), f"{exposed} of {maps}"
        row(name, spread(pieces, ".1f"), *shares)
        target(statistics.median(pieces) <= 14, f"{name}: at most 14 pieces in 1,000 cells")
        target(statistics.median(long) >= 0.25, f"{name}: 25% of ground in long ledges")
        target(statistics.median(void) >= 0.11, f"{name}: a void of 11%")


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
        target(
            params != DUEL or (seconds <= 0.39 and megabytes < 200), "about 0.35 s, under 200 MB"
        )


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


LARGE = {"width": 48, "height": 27}
# A grammar, its parameters, and the share of maps that must stay even for the held-out bots.
MATCH_RUNS: list[tuple[str, dict[str, Any], float]] = [
    ("arena", DUEL, 0),
    ("arena", {"symmetry": "none"}, 0),
    ("arena", {"players": 3}, 0.85),
    ("arena", FOUR, 0.85),
    ("tower", {}, 0.85),
    *(("arena", {"players": players, **LARGE}, 0) for players in range(5, 9)),
]


def share_even(results: Sequence[Matches]) -> float:
    return sum(result.imbalance <= 50 for result in results) / len(results)


def even(results: Sequence[Matches]) -> str:
    median = statistics.median(result.imbalance for result in results)
    return f"{share_even(results):.0%} ({median / 10:.1f})"


def built_with(line: str, grammar: str, params: dict[str, Any], maps: int) -> list[World]:
    with tempfile.TemporaryDirectory() as folder:
        source = os.path.join(folder, "variant.lg")
        with open(source, "w", encoding="utf-8") as file:
            file.write(f"use {grammar}\n{line}\n")
        built = levelc.build_many(source, range(1, maps + 1), params)
        worlds = [World.of(level) for _, level, _ in built if level]
    target(len(worlds) == maps, f"{named(grammar, params)}: every seed builds")
    return worlds


@main.command()
@click.option("--maps", default=100)
@click.option("--odds", help="Build with `fair(odds = ODDS)`, such as 2%.")
@click.option("--only", default="", help="Only the rows whose names hold this text.")
def matches(maps: int, odds: str | None, only: str) -> None:
    """On how many maps is every spawn within 5 points of an equal share of the wins?"""
    heading(
        "Grammar",
        "Travel times alone",
        "`fair`",
        *(kind.name for kind in HELD_OUT),
        "Held-out kinds together",
        "levelc's own bots",
    )

    def held_out(worlds: list[World]) -> list[Matches]:
        return [simulate(world, "benchmark", MATCHES * len(HELD_OUT), HELD_OUT) for world in worlds]

    def one_kind_at_a_time(results: list[Matches]) -> list[Matches]:
        return [kind for result in results for _, kind in result.kinds]

    for grammar, params, wanted in MATCH_RUNS:
        if only not in (name := named(grammar, params)):
            continue
        line = f"require fair(powerup, odds = {odds})" if odds else ""
        worlds = built_with(line, grammar, params, maps)
        timed = built_with("require fair(powerup, simulated = false)", grammar, params, maps)
        own, results = [simulate(world, "benchmark") for world in worlds], held_out(worlds)
        by_kind = one_kind_at_a_time(results)
        row(
            name,
            even(one_kind_at_a_time(held_out(timed))),
            even(by_kind),
            *(even(by_kind[number :: len(HELD_OUT)]) for number in range(len(HELD_OUT))),
            even(results),
            even(own),
        )
        target(share_even(own) >= 0.95, f"{name}: even odds for levelc's own bots")
        target(share_even(by_kind) >= wanted, f"{name}: even odds for held-out bots")


def watched(*arguments: str) -> tuple[float, list[float]]:
    """A command's seconds, and the megabytes of all its processes, once a second."""
    with tempfile.TemporaryDirectory() as folder:
        start, samples = time.perf_counter(), []
        process = psutil.Popen(
            [sys.executable, "-m", "levelc", *arguments], cwd=folder, stdout=subprocess.DEVNULL
        )
        while True:
            try:
                if process.wait(1):
                    raise click.ClickException("the command failed")
                return time.perf_counter() - start, samples
            except psutil.TimeoutExpired:
                with contextlib.suppress(psutil.Error):
                    samples.append(
                        sum(p.memory_info().rss for p in (process, *process.children(True))) / 2**20
                    )


@main.command()
def pool() -> None:
    """Time a pool of nine maps for four players."""
    command = ["pool", "make", "arena", "--count=9", "-Dplayers=4", "-Dheight=24", "-o", "pool"]
    seconds = [watched(*command, f"--seed={seed}")[0] for seed in range(1, 6)]
    heading("Nine maps for four players", "Seconds, over 5 seeds")
    row(named("arena", FOUR), spread(seconds, ".1f"))
    target(statistics.median(seconds) <= 16, "a pool in about 15 s")


@main.command()
@click.option("--count", default=10_000)
def batch(count: int) -> None:
    """Throughput on one core and two, and memory over a long batch."""
    one, two = (
        watched("build", "arena", "--seeds=1..400", f"--jobs={n}", "-o", "{seed}.json")[0]
        for n in (1, 2)
    )
    heading("400 seeds of arena", "One job", "Two jobs", "Gain")
    row("Levels a second", f"{400 / one:.1f}", f"{400 / two:.1f}", f"{one / two:.2f}")
    target(one / two >= 1.7, "two cores give 1.7 times one")
    _, samples = watched("build", "starter", f"--seeds=1..{count}", "--jobs=2", "-o", "{seed}.json")
    peaks = [
        max(samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4]) for part in range(4)
    ]
    heading(f"{count:,} seeds of starter", "First quarter", "Second", "Third", "Last")
    row("Peak memory, all processes", *(f"{peak:.0f} MB" for peak in peaks))
    target(peaks[-1] <= 1.1 * peaks[0], "flat memory")


if __name__ == "__main__":
    main()
