"""The figures in benchmarks.md for how much of its bred score a terrain keeps when it is finished.

python -m benchmarks.finishing [--generations N] [--seeds N]
"""

from __future__ import annotations

import click

import levelc
from benchmarks.run import heading, row
from levelc.tools.evolution.genomes import Genome
from levelc.tools.evolution.runs import Result
from levelc.tools.evolution.trials import Trial, TrialRequest, trial

# The parameters that leave each sample as it is bred.
UNFINISHED: dict[str, dict[str, str]] = {
    **{name: {"upscale": "1"} for name in ("sculpt", "fitted", "tuned", "formula", "patchwork")},
    "peaks": {"finish": "false"},
}


def finished(name: str, grammar: str, result: Result) -> Trial:
    """Of a result that was bred with the sample's `UNFINISHED` parameters."""
    genome = Genome.from_json(result.recipe).finished(UNFINISHED[name])
    return trial(TrialRequest(grammar, tuple(result.scores), wants_level=True), genome)


@click.command()
@click.option("--generations", default=10, show_default=True)
@click.option("--seeds", default=3, show_default=True)
def main(generations: int, seeds: int) -> None:
    heading("Sample", "Objective", *(f"Seed {seed + 1}" for seed in range(seeds)))
    for name, params in UNFINISHED.items():
        runs = (levelc.evolve(name, n + 1, params, generations=generations) for n in range(seeds))
        pairs = [(run.best.scores, finished(name, name, run.best).scores) for run in runs]
        for goal in pairs[0][0]:
            row(f"`{name}`", goal, *(f"{old[goal]:.3f} → {new[goal]:.3f}" for old, new in pairs))


if __name__ == "__main__":
    main()
