"""A blind test: can someone tell generated arenas from hand-made ones?

python -m benchmarks.blind FOLDER OUT [--first-seed 1] [--count 20]

FOLDER holds hand-made arenas as text, with # for a wall, = for a one-way platform and anything else
for air. This writes shuffled pictures to the folder OUT, and the answers to OUT.key.
"""

from __future__ import annotations

import random
from pathlib import Path

import click
from PIL import Image, ImageDraw

import levelc

Rows = list[str]
PICTURE = (640, 480)


def turned(rows: Rows) -> Rows:
    return ["".join(column) for column in zip(*rows[::-1], strict=True)]


def unframed(rows: Rows) -> Rows:
    """Without the walls that run along a whole side, or any margin beyond them."""
    for _ in range(8):
        walls = [n for n, row in enumerate(rows) if "#" * (len(row) - 2) in row]
        start = next((n for n, row in enumerate(rows) if row.strip(".")), 0)
        while start in walls and start < len(rows) - 1:
            start += 1
        rows = turned(rows[start:] if start - 1 in walls else rows)
    return rows


def read(path: Path) -> Rows:
    lines = path.read_text(encoding="utf-8").split()
    if len(set(map(len, lines))) != 1 or "#" not in "".join(lines):
        raise click.ClickException(f"{path} isn't a map: it needs equal rows, with # for walls")
    return unframed(["".join(c if c in "#=" else "." for c in line) for line in lines])


def rows_of(level: levelc.Level) -> Rows:
    marks = [
        "#" if "solid" in tile.traits else "=" if "one_way" in tile.traits else "."
        for tile in level.setting.tiles
    ]
    return ["".join(marks[tile] for tile in row) for row in level.grid[:, ::-1, 0].T]


def counterpart(model: Rows, seed: int) -> Rows:
    """A generated arena of about the same size, which is mirrored if the model nearly is."""
    unlike = sum(a != b for row in model for a, b in zip(row, row[::-1], strict=True))
    symmetry = "mirror" if unlike <= len(model) * len(model[0]) // 25 else "none"
    width, height = max(16, len(model[0]) + 2), max(12, len(model) + 3)
    params = {"width": width, "height": height, "symmetry": symmetry}
    return unframed(rows_of(levelc.build("arena", seed, params)))


def draw(rows: Rows) -> Image.Image:
    cell = 24
    picture = Image.new("RGB", (len(rows[0]) * cell, len(rows) * cell), "#e8eef5")
    pen = ImageDraw.Draw(picture)
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if tall := {"#": cell, "=": cell // 4}.get(mark):
                corners = (x * cell, y * cell, (x + 1) * cell - 1, y * cell + tall - 1)
                pen.rectangle(corners, "#3c3746")
    return picture.resize(PICTURE, Image.Resampling.NEAREST)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--first-seed", default=1)
@click.option("--count", default=20, help="How many maps of each kind.")
def main(folder: Path, out: Path, first_seed: int, count: int) -> None:
    """Draw hand-made and generated arenas alike, and shuffle them."""
    dice, paths = random.Random(first_seed), sorted(folder.glob("*.txt"))
    if len(paths) < count:
        raise click.ClickException(f"{folder} has {len(paths)} .txt maps, and {count} are needed")
    maps = []
    for seed, path in enumerate(dice.sample(paths, count), first_seed):
        model = read(path)
        maps += [(f"hand-made {path.name}", model), (f"generated {seed}", counterpart(model, seed))]
    dice.shuffle(maps)
    out.mkdir(parents=True, exist_ok=True)
    for number, (_, rows) in enumerate(maps, 1):
        draw(rows).save(out / f"{number:02}.png")
    key = "".join(f"{number:02} {name}\n" for number, (name, _) in enumerate(maps, 1))
    out.with_name(out.name + ".key").write_text(key, encoding="utf-8")


if __name__ == "__main__":
    main()
