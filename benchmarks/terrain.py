"""The figures in docs/reference/benchmarks.md for noise and erosion.

python -m benchmarks.terrain

The packages opensimplex and pyfastnoiselite are timed too, if they are installed.
"""

from __future__ import annotations

import importlib.util
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.run import heading, report_misses, row, target
from levelc.compile import compiler

SIDE, SIZE, OCTAVES = 1024, 128, 6
ROWS = 16  # Of opensimplex's, which is too slow to time whole without numba.


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median processor time."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def built(field: str, side: int, runs: int = 5) -> float:
    """A whole build, each with a seed of its own, so that nothing is remembered."""
    seeds = iter(range(runs))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terrain.lg")
        path.write_text(f"level Main size ({side}, {side})\nMain -> elevate({field})\n", "utf-8")
        return seconds(lambda: compiler.build(str(path), str(next(seeds)), {}), runs)


def fast_noise_lite(kind: str) -> float:
    from pyfastnoiselite.pyfastnoiselite import FastNoiseLite, FractalType, NoiseType

    noise = FastNoiseLite(1)
    noise.noise_type = getattr(NoiseType, f"NoiseType_{kind}")
    noise.fractal_type, noise.fractal_octaves = FractalType.FractalType_FBm, OCTAVES
    noise.frequency = 1 / SIZE
    places = np.indices((SIDE, SIDE), np.float32).reshape(2, -1)
    return seconds(lambda: noise.gen_from_coords(places))


def open_simplex(rows: int) -> float:
    import opensimplex

    def octaves() -> object:
        x, y = np.arange(SIDE) / SIZE, np.arange(rows) / SIZE
        return sum(opensimplex.noise2array(x * 2**n, y * 2**n) / 2**n for n in range(OCTAVES))

    return seconds(octaves, 3) * SIDE / rows


def main() -> None:
    heading("Field", "Side", "Seconds", "Target")
    hills = f"60 + 60 * noise({SIZE}, {OCTAVES})"
    for field, side, most in (
        (f"noise({SIZE}, {OCTAVES})", SIDE, 0.5),
        (f"simplex({SIZE}, {OCTAVES})", SIDE, 0.5),
        (f"noise({SIZE}, {OCTAVES}, ridges = true)", SIDE, 0.5),
        (f"warp(noise({SIZE}, {OCTAVES}), 30 * noise(99), 30 * noise(99))", SIDE, None),
        (f"fractal({SIZE})", SIDE, None),
        (f"erode({hills})", 512, 5),
        (f"crumble({hills}, 0.5)", 512, 5),
        (f"rivers({hills})", 512, None),
    ):
        taken = built(field, side, 3)
        row(f"`{field}`", side, f"{taken:.2f}", most or "")
        target(most is None or taken <= most, f"{field} in {most} s")
    row("`island`", 512, f"{seconds(partial(compiler.build, 'island', '1', {}), 3):.2f}", "")
    if importlib.util.find_spec("pyfastnoiselite"):
        for kind in ("Perlin", "OpenSimplex2"):
            row(f"pyfastnoiselite, {kind}", SIDE, f"{fast_noise_lite(kind):.2f}", "")
    if importlib.util.find_spec("opensimplex"):
        has_numba = importlib.util.find_spec("numba")
        how = "with numba" if has_numba else f"without numba, scaled up from {ROWS} rows"
        row(f"opensimplex, {how}", SIDE, f"{open_simplex(SIDE if has_numba else ROWS):.2f}", "")
    report_misses(None)


if __name__ == "__main__":
    main()
