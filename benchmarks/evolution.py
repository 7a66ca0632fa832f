"""The figures in benchmarks.md for evolution, and the picture that compares its six samples.

python -m benchmarks.evolution HEIGHTMAPS [--picture FILE] [--evaluations N] [--sample NAME]

HEIGHTMAPS is a folder of real terrain. Its first image is the sample and the target.
"""

from __future__ import annotations

import shutil
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from PIL import Image
from pymoo.indicators.hv import HV

import levelc
from benchmarks.evolution_picture import Cloud, range_picture
from benchmarks.finishing import UNFINISHED, finished
from benchmarks.run import heading, report_misses, row, target

# Each grammar, and the sign that makes more of its objective better.
SAMPLES = {"sculpt": 1, "fitted": -1, "tuned": -1, "formula": 1, "peaks": 1, "patchwork": 1}
SEEDS = range(1, 6)
POPULATION, SIDE, RELIEF, PASSABLE, UNEVOLVED = 12, 64, 14, 0.35, 30
SAMPLE = 'param sample = "real.png"\nlet sample_part = (40%, 35%, 22%, 25%)\n'
SCALES = (2000, 1, 0.5)  # Of the three objectives of `peaks`, for the volume that a front covers.


class Figures(NamedTuple):
    """Worked out from heights alone, so that they mean the same for every method."""

    access: float
    edges: float
    steepness: float
    variation: float


def figures(heights: np.ndarray) -> Figures:
    slope = np.hypot(*np.gradient(heights))
    passable = (slope < PASSABLE) & (heights >= 0)
    left, largest = set(map(tuple, np.argwhere(passable).tolist())), 0
    while left:
        piece = [left.pop()]
        for x, y in piece:
            beside = left & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
            left -= beside
            piece += beside
        largest = max(largest, len(piece))
    edges = sum(np.count_nonzero(np.diff(passable, axis=axis)) for axis in (0, 1))
    spread = abs(heights - heights.mean()).mean()
    return Figures(largest / heights.size, edges / heights.size, slope.mean(), spread)


def of_level(level: levelc.Level) -> Figures:
    return figures(level.heights / 1000)


def real_pieces(folder: Path) -> list[Figures]:
    """Sixteen squares of each image, cut and scaled as the sample is."""
    found = []
    for path in sorted(folder.glob("*.png")):
        with Image.open(path) as image:
            whole = Image.fromarray(np.asarray(image, np.float32))
        side = min(whole.size) // 4
        for left in np.linspace(0, whole.width - side, 4):
            for top in np.linspace(0, whole.height - side, 4):
                box = (left, top, left + side, top + side)
                piece = np.asarray(whole.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))
                found.append(figures(RELIEF * (piece - piece.min()) / np.ptp(piece)))
    return found


def worth(run: levelc.Evolution) -> float:
    """The best score or, for several objectives, the volume under the front."""
    scores = np.array([list(result.scores.values()) for result in run.results])
    if scores.shape[1] == 1:
        return float(scores[0, 0])
    return float(HV(ref_point=np.zeros(len(SCALES)))(-scores / SCALES))


def medians(points: list[Figures]) -> list[str]:
    access, *others = (statistics.median(column) for column in zip(*points, strict=True))
    return [f"{access:.0%}", *(f"{figure:.2f}" for figure in others)]


def compared(name: str, grammar: Path, generations: int) -> Cloud:
    runs = {
        at_random: [
            levelc.evolve(
                grammar,
                seed,
                UNFINISHED[name],
                generations=generations,
                population=POPULATION,
                at_random=at_random,
            )
            for seed in SEEDS
        ]
        for at_random in (False, True)
    }
    evolved, drawn = ([worth(run) for run in runs[at_random]] for at_random in (False, True))
    wins = sum(SAMPLES[name] * (a - b) > 0 for a, b in zip(evolved, drawn, strict=True))
    best = finished(name, str(grammar), runs[False][0].best).level
    kept = [
        of_level(levelc.from_recipe(r.recipe, grammar))
        for run in runs[False]
        for r in run.results[:6]
    ]
    seeds = levelc.build_many(grammar, range(100, 100 + UNEVOLVED), UNFINISHED[name])
    row(
        f"`{name}`",
        ", ".join(runs[False][0].best.scores),
        *(f"{statistics.median(scores):.3f}" for scores in (evolved, drawn)),
        f"{wins} of {len(SEEDS)}",
        *medians(kept),
    )
    target(wins == len(SEEDS), f"{name} beats random search on every seed")
    before = [of_level(outcome.level) for outcome in seeds if outcome.level]
    return Cloud(name, before, kept, levelc.render(best))


@click.command()
@click.argument("heightmaps", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--picture", type=click.Path(path_type=Path))
@click.option("--evaluations", default=480, show_default=True)
@click.option("--sample", "names", multiple=True, type=click.Choice(list(SAMPLES)))
def main(heightmaps: Path, picture: Path | None, evaluations: int, names: tuple[str, ...]) -> None:
    heading("Sample", "Objective", "Evolved", "Random", "Wins", *map(str.title, Figures._fields))
    clouds = []
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(min(heightmaps.glob("*.png")), Path(scratch, "real.png"))
        for name in names or SAMPLES:
            grammar = Path(scratch, f"real_{name}.lg")
            sample = SAMPLE * (name != "peaks")
            grammar.write_text(f"use {name}\n{sample}", encoding="utf-8")
            clouds.append(compared(name, grammar, evaluations // POPULATION))
    real = real_pieces(heightmaps)
    row("real terrain", "", "", "", "", *medians(real))
    if picture:
        range_picture(clouds, real).save(picture, optimize=True)
    report_misses(None)


if __name__ == "__main__":
    main()
