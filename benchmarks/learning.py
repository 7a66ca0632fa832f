"""What `levelc learn` makes of real levels. The judges here read only text maps.

python -m benchmarks.learning styles DATA CORPUS [--seeds N] [--keep FOLDER]
python -m benchmarks.learning sturgeon DATA STURGEON PYTHON [--width N] [-o PICTURE]

DATA has the folders scrollers and arenas. CORPUS is a clone of TheVGLC/TheVGLC, and STURGEON one
of crowdgames/sturgeon-pub, whose packages PYTHON has.
"""

from __future__ import annotations

import math
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import click
import numpy as np
from PIL import Image, ImageDraw

import levelc
from benchmarks.real_levels import LENDERS, cells_of, text_of
from benchmarks.run import heading, row

EPSILON = 1e-5  # Added to each pattern's count, as Lucas and Volz do.
LEFT_OUT_SEEDS = 20


class Style(NamedTuple):
    name: str
    maps: list[Path]
    lender: str
    given: dict[str, str]
    frame: int = 0  # The cells along each side that every sample shares.

    def learn(self, maps: Sequence[Path], folder: Path) -> Path:
        lender = self.lender
        if (own := LENDERS / lender).is_file():
            lender = shutil.copy(own, folder)
        return levelc.learn(maps, folder / "style.lg", lender, self.given, replace=True)[0][0]

    def load(self, path: Path) -> levelc.Level:
        own = LENDERS / self.lender
        return levelc.load(path, own if own.is_file() else self.lender, self.given)


def mario(data: Path) -> Style:
    return Style("Mario", sorted(data.glob("scrollers/*.txt")), "mario_levels", {"ends": "edges"})


def zelda_rooms(corpus: Path, folder: Path) -> list[Path]:
    """The different rooms of the first two dungeons that have both floor and furniture."""
    rooms = {}
    for name in ("tloz1_1.txt", "tloz2_1.txt"):
        cells = cells_of(corpus / "The Legend of Zelda" / "Processed" / name)
        for y, x in product(range(0, len(cells), 16), range(0, cells.shape[1], 11)):
            inside = (room := cells[y : y + 16, x : x + 11].T)[2:-2, 2:-2]
            if "F" in inside and {*"BMP"} & {*inside.flat}:
                rooms.setdefault(inside.tobytes(), room)
    for number, room in enumerate(rooms.values()):
        (folder / f"room{number:02}.txt").write_text(text_of(room), "utf-8")
    return sorted(folder.glob("room*.txt"))


def names_of(level: levelc.Level) -> np.ndarray:
    return np.array([tile.name for tile in level.setting.tiles])[level.grid[..., 0]]


def walls_of(level: levelc.Level, frame: int) -> np.ndarray:
    solid = level.setting.having("solid")[level.grid[..., 0]]
    return solid[frame : -frame or None, frame : -frame or None]


def longest_copy(level: levelc.Level, samples: Sequence[levelc.Level]) -> int:
    own = [*map(tuple, names_of(level))]
    others = ([*map(tuple, names_of(s)[::way])] for s in samples for way in (1, -1))
    return max(SequenceMatcher(None, own, o, False).find_longest_match().size for o in others)


def largest_share(level: levelc.Level, samples: Sequence[levelc.Level], frame: int) -> float:
    own = walls_of(level, frame)
    return max(
        (own & walls_of(s, frame)[::way]).sum() / own.sum() for s in samples for way in (1, -1)
    )


def patterns(level: levelc.Level) -> Counter[bytes]:
    squares = np.lib.stride_tricks.sliding_window_view(names_of(level).astype("S16"), (3, 3))
    return Counter(square.tobytes() for line in squares for square in line)


def divergence(first: Counter[bytes], second: Counter[bytes]) -> float:
    """The mean of the two Kullback-Leibler divergences."""

    def one_way(p: Counter[bytes], q: Counter[bytes]) -> float:
        scales = [(counts.total() + EPSILON) * (1 + EPSILON) for counts in (p, q)]
        pairs = (((p[key] + EPSILON) / scales[0], (q[key] + EPSILON) / scales[1]) for key in p)
        return sum(a * math.log(a / b) for a, b in pairs)

    return (one_way(first, second) + one_way(second, first)) / 2


def built(grammar: Path, seeds: int) -> list[levelc.Level]:
    outcomes = levelc.build_many(grammar, range(1, seeds + 1))
    return [outcome.level for outcome in outcomes if outcome.level]


def left_out_ratios(style: Style, folder: Path) -> list[float]:
    """For each sample: its mean divergence from new levels, over that from the other samples."""
    counts, ratios = [patterns(style.load(path)) for path in style.maps], []
    for index, own in enumerate(counts):
        grammar = style.learn(style.maps[:index] + style.maps[index + 1 :], folder)
        new = mean(divergence(own, patterns(level)) for level in built(grammar, LEFT_OUT_SEEDS))
        ratios.append(new / mean(divergence(own, other) for other in counts if other is not own))
    return ratios


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data", type=Path)
@click.argument("corpus", type=Path)
@click.option("--seeds", default=100)
@click.option("--keep", type=Path, help="Write the Mario levels here, for the Mario AI Framework.")
def styles(data: Path, corpus: Path, seeds: int, keep: Path | None) -> None:
    heading(
        *("Samples", "Seconds to learn", "Lines", "Built", "Different", "Seconds a level"),
        *("Most that is copied", "Divergence ratio, mean (most)"),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for style in (
            mario(data),
            Style("Jump 'n Bump", sorted(data.glob("arenas/*.txt")), "jump_n_bump.lg", {}),
            Style("Zelda's rooms", zelda_rooms(corpus, folder), "zelda_rooms.lg", {}, 2),
        ):
            start = time.perf_counter()
            grammar, learnt = style.learn(style.maps, folder), time.perf_counter()
            levels, samples = built(grammar, seeds), [*map(style.load, style.maps)]
            seconds = (time.perf_counter() - learnt) / seeds
            copied = f"{max(longest_copy(level, samples) for level in levels)} columns"
            if style.name != "Mario":
                copied = f"{max(largest_share(x, samples, style.frame) for x in levels):.0%}"
            for number, level in enumerate(levels if keep and style.name == "Mario" else ()):
                levelc.save(level, keep / f"{number}.txt", "mario")
            lines = grammar.read_text("utf-8").count("\n")
            ratios = left_out_ratios(style, folder)
            row(
                *(f"{style.name} ({len(samples)})", f"{learnt - start:.1f}", lines),
                *(f"{len(levels)} of {seeds}", len({level.fingerprint for level in levels})),
                *(f"{seconds:.2f}", copied, f"{mean(ratios):.2f} ({max(ratios):.2f})"),
            )


def timed(*command: object, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, cwd=folder, capture_output=True)
    return time.perf_counter() - start


def with_ends(path: Path) -> str:
    """Sturgeon needs a start and a goal, which the corpus doesn't mark."""
    cells = cells_of(path)
    for x, mark in ((3, "{"), (-3, "}")):
        cells[max(y for y in range(len(cells) - 1) if cells[y, x] == "-" != cells[y + 1, x]), x] = (
            mark
        )
    return text_of(cells) + "\n"


def side_by_side(columns: dict[str, list[levelc.Level]], path: Path) -> None:
    pictures = [[levelc.render(level) for level in levels] for levels in columns.values()]
    width, height = (side + 8 for side in pictures[0][0].size)
    sheet = Image.new("RGB", (width * len(pictures), 32 + height * len(pictures[0])), "white")
    for column, (title, own) in enumerate(zip(columns, pictures, strict=True)):
        ImageDraw.Draw(sheet).text((column * width + 4, 2), title, "black", font_size=24)
        for line, picture in enumerate(own):
            sheet.paste(picture, (column * width, 32 + line * height))
    sheet.quantize().save(path, optimize=True)


@main.command()
@click.argument("data", type=Path)
@click.argument("clone", type=Path)
@click.argument("python")
@click.option("--width", default=40)
@click.option("--seeds", default=3)
@click.option("-o", "picture", type=Path)
def sturgeon(data: Path, clone: Path, python: str, width: int, seeds: int, picture: Path) -> None:
    """Whole commands, one level each. Sturgeon has the settings of its own example for Mario."""
    style, ours = mario(data.resolve()), (sys.executable, "-m", "levelc")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def theirs(script: str, options: str) -> float:
            return timed(python, clone.resolve() / script, *options.split(), folder=folder)

        for path in style.maps:
            (folder / f"{path.stem}.lvl").write_text(with_ends(path), "utf-8")
        listed = " ".join(f"{path.stem}.lvl" for path in style.maps)
        learning = {
            "levelc": timed(
                *ours,
                "learn",
                *style.maps,
                *["--as", "mario_levels", "-D", "ends=edges", "-o", "a.lg"],
                folder=folder,
            ),
            "Sturgeon": theirs("input2tile.py", f"--outfile t.tile --textfile {listed}")
            + theirs(
                "tile2scheme.py",
                "--outfile t.scheme --tilefile t.tile --count-divs 1 1 --pattern ring",
            ),
        }
        seconds, levels = ({tool: [] for tool in learning} for _ in range(2))
        for seed in range(1, seeds + 1):
            options = f"build a.lg --seed {seed} -D width={width} -o a.json"
            seconds["levelc"].append(timed(*ours, *options.split(), folder=folder))
            levels["levelc"].append(levelc.load(folder / "a.json"))
            options = f"--outfile b --schemefile t.scheme --size 14 {width} --randomize {seed}"
            options += " --pattern-hard --count-soft --reach-start-goal l-r 6 --reach-move platform"
            seconds["Sturgeon"].append(theirs("scheme2output.py", options))
            lines = (folder / "b.lvl").read_text("utf-8").splitlines()[:14]
            (folder / "b.txt").write_text("\n".join(lines).replace("{", "-").replace("}", "-"))
            levels["Sturgeon"].append(style.load(folder / "b.txt"))
    heading("Tool", "Seconds to learn", "Seconds a level, median (least to most)")
    for tool, own in seconds.items():
        row(tool, f"{learning[tool]:.1f}", f"{median(own):.1f} ({min(own):.1f} to {max(own):.1f})")
    if picture:
        side_by_side(levels, picture)


if __name__ == "__main__":
    main()
