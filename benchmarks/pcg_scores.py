"""Three problems of the PCG Benchmark, built by the grammars in pcg/ and scored by its own code.

python -m benchmarks.pcg_scores FOLDER [--levels N] [--only NAME]

FOLDER is a clone of amidos2006/pcg_benchmark. Each level is built once, for a control that the
benchmark draws. A build that fails counts as an empty level.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

import click
import numpy as np

import levelc
from benchmarks.run import heading, row

GRAMMARS = Path(__file__).with_name("pcg")
# The benchmark's number for each tile and entity. Anything else is 1.
CODES = {
    "binary": {"wall": 0},
    "zelda": {"wall": 0, "spawn": 2, "key": 3, "goal": 4, "enemy": 5},
    "ddave": {"surface": 0, "spawn": 2, "goal": 3, "powerup": 4, "key": 5, "spike": 6},
}
PARAMETERS = {"player_key": "to_key", "key_door": "to_door"}


def content_of(level: levelc.Level, codes: Mapping[str, int]) -> list[list[int]]:
    cells = np.array([codes.get(tile.name, 1) for tile in level.setting.tiles])[level.grid[..., 0]]
    for entity in level.entities:
        cells[entity.at[:2]] = codes.get(entity.kind, 1)
    return cells.T[::-1].tolist()


@click.command()
@click.argument("folder")
@click.option("--levels", default=100)
@click.option("--only", type=click.Choice([*CODES]))
def main(folder: str, levels: int, only: str | None) -> None:
    sys.path.insert(0, folder)
    heading("Problem", "Built", "Quality", "Controllability", "Diversity", "Seconds a level")
    for name in [only] if only else CODES:
        problem = import_module("pcg_benchmark").make(f"{name}-v0")
        problem.seed(1)
        controls = [problem.control_space.sample() for _ in range(levels)]
        contents, built, start = [], 0, time.perf_counter()
        for seed, control in enumerate(controls):
            given = {PARAMETERS.get(key, key): int(value) for key, value in control.items()}
            try:
                level = levelc.build(GRAMMARS / f"{name}.lg", seed, given)
                contents.append(content_of(level, CODES[name]))
                built += 1
            except (levelc.Unsatisfied, levelc.BudgetError):
                print(f"{name}, seed {seed}: no level for {given}", file=sys.stderr)
                contents.append(np.zeros_like(problem.content_space.sample()).tolist())
        seconds = (time.perf_counter() - start) / levels
        quality, diversity, control, *_ = problem.evaluate(contents, controls)
        scores = (f"{score:.0%}" for score in (quality, control, diversity))
        row(name, f"{built} of {levels}", *scores, f"{seconds:.2f}")


if __name__ == "__main__":
    main()
