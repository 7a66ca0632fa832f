"""Does `scroller`'s `difficulty` order its levels by their tightest input window?

python -m benchmarks.difficulty [--seeds 20] [--grammar scroller]
"""

from __future__ import annotations

import statistics
import time
from itertools import combinations, pairwise

import click

from benchmarks.run import heading, report_misses, row, target
from levelc.compile import compiler
from levelc.query.demands import tightest_window

SETTINGS = ("0%", "35%", "70%", "100%")


@click.command()
@click.option("--seeds", default=20, help="For each setting.")
@click.option("--grammar", default="scroller", help="One with a parameter `difficulty`.")
def main(seeds: int, grammar: str) -> None:
    heading("`difficulty`", "Tightest", "Median", "Mean", "Widest", "Seconds to measure")
    windows: list[list[int]] = []
    for setting in SETTINGS:
        found, times = list[int](), list[float]()
        for seed in range(1, seeds + 1):
            world = compiler.build_in_full(grammar, str(seed), {"difficulty": setting}).world
            start = time.process_time()
            found.append(tightest_window(world) or 0)
            times.append(time.process_time() - start)
        middles = f"{statistics.median(found):g}", f"{statistics.mean(found):.1f}"
        row(setting, min(found), *middles, max(found), f"{statistics.median(times):.1f}")
        windows.append(found)
    pairs = [pair for both in combinations(windows, 2) for pair in zip(*both, strict=True)]
    tighter, wider = sum(a > b for a, b in pairs), sum(a < b for a, b in pairs)
    print(f"\nOf {len(pairs)} pairs with one seed, the higher setting is tighter in {tighter},")
    print(f"the same in {len(pairs) - tighter - wider}, and wider in {wider}.")
    target(all(sum(a) > sum(b) for a, b in pairwise(windows)), "each setting is harder on average")
    report_misses(None)


if __name__ == "__main__":
    main()
