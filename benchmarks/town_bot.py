"""Does a written town load in flying-squid, and can a mineflayer bot walk to its doors?

python -m benchmarks.town_bot SAVE LEVEL.json [--doors 10]

It needs `npm install` in tests/node and in benchmarks/node. The server listens only on 127.0.0.1,
serves a copy of the save, and knows Minecraft up to 1.21.4. The bot walks in real time.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click
import numpy as np
from judges.town_reading import NODE, Cell, Town, cells_of, read_town
from judges.town_walks import Walks

from benchmarks.run import heading, report_misses, row, target

BOT = Path(__file__).with_name("node")


def town_in(save: Path, level: dict[str, Any]) -> Town:
    """The chunks round its streets and buildings. Against an empty save, every block is new."""
    named = (r for r in level["regions"] if r["name"] in ("meeting_point", "street", "building"))
    runs = np.array([run for region in named for run in region["cells"]])
    starts = runs[:, :3] + level["origin"]
    corners = np.concatenate([starts, starts + runs[:, 3:] * (1, 0, 0)])[:, ::2] // 16
    with tempfile.TemporaryDirectory() as empty:
        return read_town(Path(empty), save, corners.tolist(), level)


def doors_of(town: Town) -> tuple[list[Cell], list[Cell]]:
    """The lowest door of each building, and then its others, from the nearest to the square."""
    is_door = town.having(lambda state: state.name.endswith("_door") and state.has("half", "lower"))
    doors, first, others = set(cells_of(is_door[town.after])), set(), set()

    def distance(cell: Cell) -> tuple[float, Cell]:
        return float(np.hypot(cell[0] - town.start[0], cell[2] - town.start[2])), cell

    for building in town.named("building"):
        if own := building.cells & doors:
            first.add(min(own, key=lambda cell: (cell[1], distance(cell))))
            others |= own
    return sorted(first, key=distance), sorted(others - first, key=distance)


def spread(doors: list[Cell], count: int) -> list[Cell]:
    """Evenly from the nearest to the farthest, whether or not there is a way to them."""
    picks = np.linspace(0, len(doors) - 1, min(count, len(doors))).round().astype(int)
    return [doors[pick] for pick in picks]


def walked(save: Path, town: Town, paths: list[list[Cell]]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(save, Path(folder, "world"), copy_function=shutil.copyfile)
        job = {
            "save": str(copy),
            "version": town.version,
            "start": np.add(town.start, town.origin).tolist(),
            "paths": [np.add(path, town.origin).tolist() for path in paths],
            "out": str(out := Path(folder, "walks.json")),
        }
        Path(folder, "job.json").write_text(json.dumps(job), encoding="utf-8")
        command = ["node", str(BOT / "town_bot.js"), "job.json"]
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if not out.exists():
            raise click.ClickException(f"the server or the bot failed:\n{done.stderr[-2000:]}")
        return json.loads(out.read_text(encoding="utf-8"))


@click.command()
@click.argument("save", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("level", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--doors", "count", default=10, type=click.IntRange(1), help="How many to walk to.")
def main(save: Path, level: Path, count: int) -> None:
    """Walk from the square of the town in SAVE, which LEVEL describes, into its doorways."""
    for folder in (NODE, BOT):
        if not shutil.which("node") or not (folder / "node_modules").is_dir():
            raise click.ClickException(f"run `npm install` in {folder}")
    described = json.loads(level.read_text(encoding="utf-8-sig"))
    if not any(region["name"] == "meeting_point" for region in described["regions"]):
        raise click.ClickException(f"{level} has no region named meeting_point")
    walks = Walks(town := town_in(save, described))
    first, others = doors_of(town)
    doors = [*spread(first, count), *others][:count]
    paths = {door: path for door in doors if (path := walks.path_to(door))}
    results = dict(zip(paths, walked(save, town, list(paths.values())), strict=True))
    heading("Door", "Blocks walked", "Jumps", "Time", "Arrived")
    for door in doors:
        where = ",".join(map(str, np.add(door, town.origin)))
        if result := results.get(door):
            figures = f"{result['walked']:.0f}", result["jumps"], f"{result['seconds']:.0f} s"
            row(where, *figures, "yes" if result["arrived"] else f"no: {result['why']}")
        else:
            row(where, "", "", "", "no: no way without a jump or a ladder")
    arrived = sum(result["arrived"] for result in results.values())
    print(f"\nThe bot walked to {arrived} of {count} doors, in Minecraft {town.version}.")
    target(arrived == count, f"{count} doors")
    report_misses(None)


if __name__ == "__main__":
    main()
