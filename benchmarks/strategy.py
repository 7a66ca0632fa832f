"""The figures in docs/reference/benchmarks.md for strategy maps, measured on one core.

python -m benchmarks.strategy [--seeds 200] [--players 2 --players 4]
"""

from __future__ import annotations

import json
import statistics
import time
from collections import Counter

import click
from judges.strategy import Battlefield

from benchmarks.run import heading, report_misses, row, spread, target
from levelc.base.errors import Unsatisfied
from levelc.compile import compiler
from levelc.export.formats import json_file

MOST_SECONDS = 1.2  # For the median build, with up to four players.
MOST_SYMMETRY = 0.75


@click.command()
@click.option("--seeds", default=200, help="How many, from 1.")
@click.option("--players", multiple=True, default=(2, 4), type=int)
def main(seeds: int, players: tuple[int, ...]) -> None:
    """Do all seeds of `skirmish` build, and does an independent judge find them fair?"""
    heading(
        *("Players", "Seeds", "Built and verified", "Distinct", "Passed by the judge"),
        *("Widest gap: resources, opponents", "Symmetry: ground, cliffs", "Drafts", "CPU seconds"),
    )
    for count in players:
        seconds, drafts, resources, opponents = (list[float]() for _ in range(4))
        symmetries: list[tuple[float, float]] = []
        shapes, faults, passed = set[int](), Counter[str](), 0
        for seed in range(1, seeds + 1):
            start = time.process_time()
            try:
                level = compiler.build("skirmish", str(seed), {"players": str(count)})
            except Unsatisfied:
                faults[f"seed {seed}: not built"] += 1
                continue
            seconds.append(time.process_time() - start)
            drafts.append(level.report.attempts)
            field = Battlefield(json.loads(json.dumps(json_file.to_json(level))))
            found = field.faults()
            faults.update(f"seed {seed}: {fault}" for fault in found)
            passed += not found
            shapes.add(hash(frozenset(field.paces)))
            symmetries.append(field.symmetry())
            if "cut off" not in found:
                resources += map(field.worst_gap, field.resources().values())
                opponents.append(field.worst_gap(None))
        tiers, cliffs = zip(*symmetries, strict=True)
        row(
            *(count, seeds, len(seconds), len(shapes), passed),
            f"{max(resources):.1%}, {max(opponents):.1%}",
            f"{spread(tiers, '.0%')}, {spread(cliffs, '.0%')}",
            *(spread(drafts, ".0f"), spread(seconds, ".2f")),
        )
        target(not faults, f"{count} players: {sorted(faults)}")
        target(max(tiers) <= MOST_SYMMETRY, f"{count} players: no symmetry")
        target(count > 4 or statistics.median(seconds) <= MOST_SECONDS, f"{count} players: speed")
    report_misses(None)


if __name__ == "__main__":
    main()
