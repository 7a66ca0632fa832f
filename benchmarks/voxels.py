"""The figures in docs/reference/benchmarks.md for Minecraft levels. `seeds` needs tests/node.

python -m benchmarks.voxels seeds [--share 0.1] | speed
"""

from __future__ import annotations

import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import click
from judges import house_judges
from support.blocks import from_node

import levelc
from benchmarks.run import heading, named, report_misses, row, spread, target

TESTS = Path(__file__).parents[1] / "tests"
VERSIONS = {"1.21.11": 200, "1.18.2": 20}  # And the seeds for each.
WALKED_AT_ONCE = 20
# Grammar, parameters, seeds, and the most that the median may take.
SPEEDS: list[tuple[str, dict[str, Any], int, float | None]] = [
    ("house", {}, 40, 0.3),
    ("keep", {}, 10, None),
    ("gridworld", {"rooms": 5}, 10, None),
    ("gridworld", {"rooms": 10}, 10, None),
    ("gridworld", {"rooms": 20}, 10, 3.0),
]


@click.group(result_callback=report_misses)
def main() -> None:
    """Measure levelc against its targets."""


@main.command()
@click.option("--share", default=1.0, help="Run this share of the seeds.")
def seeds(share: float) -> None:
    """Do all houses build and differ, in valid states, and can their routes be walked?"""
    if not shutil.which("node") or not (TESTS / "node" / "node_modules").is_dir():
        raise click.ClickException("run `npm install` in tests/node")
    game = from_node("blocks.js", *VERSIONS)
    heading(
        "Grammar",
        "Seeds",
        "Built and verified",
        "Distinct",
        "Valid states",
        "Routes walked",
        "Drafts",
    )
    for version, most in VERSIONS.items():
        count, params, houses = max(2, int(most * share)), {"version": version}, {}
        name = named("house", params)
        for seed, level, error in levelc.build_many("house", range(1, count + 1), params):
            if level is None:
                print(f"{name}, seed {seed}: {error}", file=sys.stderr)
            else:
                houses[seed] = level
        valid = routes = walked = 0
        for first in range(0, len(houses), WALKED_AT_ONCE):
            batch, walks = list(houses)[first : first + WALKED_AT_ONCE], []
            for seed in batch:
                paths = list(house_judges.tour(houses[seed]))
                routes += len(paths)
                walks.append((houses[seed], list(filter(None, paths))))
            for seed, (level, paths), faults in zip(
                batch, walks, house_judges.faults_of(walks), strict=True
            ):
                invalid = list(house_judges.invalid_states(level, game))
                valid += not invalid
                walked += len(paths) - len(faults)
                for fault in (*invalid, *faults):
                    print(f"{name}, seed {seed}: {fault}", file=sys.stderr)
        # Houses that differ only in their materials count as one.
        shapes = {h.setting.having("solid")[h.grid].tobytes() for h in houses.values()}
        drafts = spread([h.report.attempts for h in houses.values()] or [0], ".0f")
        row(name, count, len(houses), len(shapes), valid, f"{walked} of {routes}", drafts)
        target(len(houses) == len(shapes) == valid == count, f"{name}: every seed")
        target(walked == routes > 0, f"{name}: every route")


@main.command()
def speed() -> None:
    """Seconds for each seed in turn, on one core."""
    heading("Grammar", "Seeds", "First", "Median", "Slowest", "Target")
    for grammar, params, count, most in SPEEDS:
        name, times = named(grammar, params), []
        try:
            for seed in range(1, count + 1):
                start = time.perf_counter()
                levelc.build(grammar, seed, params)
                times.append(time.perf_counter() - start)
        except levelc.LevelcError as error:
            print(f"{name}, seed {seed}: {error}", file=sys.stderr)
            target(False, f"{name}: every seed")
            continue
        median = statistics.median(times)
        row(name, count, *(f"{t:.2f} s" if t else "" for t in (times[0], median, max(times), most)))
        target(most is None or median <= most, f"{name}: speed")
    times = []
    for level in (levelc.build("rescue", seed) for seed in (1, 2, 3)):
        for room in (r for r in levelc.semantic_map(level).regions.values() if r.type == "room"):
            start = time.perf_counter()
            levelc.rebuild(level, room.id, "Collapse")
            times.append(time.perf_counter() - start)
    median = statistics.median(times)
    row("rebuild", len(times), *(f"{t:.2f} s" for t in (times[0], median, max(times), 0.2)))
    target(median <= 0.2, "rebuild: speed")


if __name__ == "__main__":
    main()
