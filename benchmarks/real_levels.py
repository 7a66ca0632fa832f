"""Are published levels judged playable, with their own games' movement?

python -m benchmarks.real_levels FOLDER [--game NAME] [--only TEXT]

FOLDER holds clones of TheVGLC/TheVGLC, hawkthorne/hawkthorne-journey and deepnight/ldtk, under
those names. The grammars are in lenders/. Where a file leaves something to its game's code, such
as which door is the start, a copy of it is marked first.
"""

from __future__ import annotations

import math
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import click
import numpy as np

import levelc
from benchmarks.run import heading, row
from levelc.base.errors import BudgetError

LENDERS = Path(__file__).with_name("lenders")
SECONDS = 20


def cells_of(path: Path) -> np.ndarray:
    return np.array([list(line) for line in path.read_text("utf-8").split()])


def text_of(cells: np.ndarray) -> str:
    return "\n".join(map("".join, cells))


def with_ropes(path: Path) -> str:
    """To hang from a rope is to stand on a platform that one can drop through."""
    cells = cells_of(path)
    cells[1:][(cells[:-1] == "-") & np.isin(cells[1:], list(".-E"))] = "="
    return text_of(cells)


def with_doorways(path: Path) -> str:
    """Rooms are 11 by 16, with walls 2 thick. A door is drawn on a wall's inner face alone."""
    drawn = cells_of(path)
    for y, x in product(range(0, drawn.shape[0], 16), range(0, drawn.shape[1], 11)):
        if (room := drawn[y : y + 16, x : x + 11])[0, 0] == "W":
            room[room == "-"] = "F"  # A black floor.
    drawn = np.pad(drawn, 4, constant_values="-")
    cells, outer = drawn.copy(), []
    for y, x in np.argwhere(drawn == "D").tolist():
        across, down = (x - 4) % 11, (y - 4) % 16
        dx, dy = (across == 9) - (across == 1), (down == 14) - (down == 1)
        if drawn[y + 2 * dy, x + 2 * dx] == "-":
            outer.append((x, y))
            continue
        for step in (1, 2, 3):
            if cells[y + step * dy, x + step * dx] == "W":
                cells[y + step * dy, x + step * dx] = "F"
    dungeon, quest = map(int, path.stem.removeprefix("tloz").split("_"))
    if dungeon >= (4 if quest == 1 else 6):  # From here on, a stepladder crosses one cell of water.
        is_floor = np.isin(drawn, list("FOMD"))
        spans = [np.roll(is_floor, 1, axis) & np.roll(is_floor, -1, axis) for axis in (0, 1)]
        cells[(drawn == "P") & (spans[0] | spans[1])] = "F"
    x, y = max(outer)
    cells[y, x] = "@"
    return text_of(cells[4:-4, 4:-4])


def timing(own: dict[str, str], offsets: np.ndarray) -> dict[str, float]:
    """At the game's speed of 1, a platform takes 4 s along its line, however long that is."""
    cells = np.trunc(offsets + np.copysign(0.5, offsets))
    length, start = sum(math.dist(*leg) for leg in pairwise(cells)), float(own.get("start", 0.5))
    return {
        "speed": min(15, length * float(own.get("speed", 1)) / 4),
        "phase": 1 - start / 2 if own.get("direction") == "-1" else start / 2,
    }


def with_doors_sorted(path: Path) -> str:
    """Play starts at the door called `main`, and an exit is a door to another map."""
    root = ElementTree.parse(path).getroot()
    side = int(root.attrib["tilewidth"])
    lines = {x.get("name"): x for x in root.iterfind(".//object[polyline]")}
    for placed in root.iter("object"):
        own = {p.get("name"): p.get("value", "") for p in placed.iter("property")}
        if placed.get("type") == "door":
            is_exit = own.get("level", path.stem) != path.stem
            kind = "start" if placed.get("name") == "main" else "exit" if is_exit else "door"
            placed.set("type", kind)
            if kind == "exit":  # Its foot may be sunk in a slope, so aim a cell higher.
                placed.set("y", str(float(placed.attrib["y"]) - side))
        elif placed.get("type") == "movingplatform":
            line = lines[own["line"]]
            listed = line.find("polyline").attrib["points"].split()
            points = np.array([point.split(",") for point in listed], float)
            # The game centres it on its line, wherever it was drawn.
            for axis, size, first in zip("xy", ("width", "height"), points[0], strict=True):
                at = float(line.attrib[axis]) + first - float(placed.attrib[size]) / 2
                placed.set(axis, str(at))
            for name, value in timing(own, (points - points[0]) / side).items():
                ElementTree.SubElement(placed[0], "property", name=name, value=f"{value:.3f}")
        elif own.get("drown") == "true" and own.get("death") != "true":  # Only over one's head.
            if (depth := float(placed.attrib["height"]) - 1.7 * side) <= 0:
                placed.set("type", "puddle")
            else:
                placed.set("y", str(float(placed.attrib["y"]) + 1.7 * side))
                placed.set("height", str(depth))
    return ElementTree.tostring(root, "unicode")


def largest_side_views(folder: Path) -> list[Path]:
    """Maps with a `floorspace` are rooms that are walked in depth."""
    areas = {}
    for path in sorted(folder.glob("hawkthorne-journey/src/maps/*.tmx")):
        root = ElementTree.parse(path).getroot()
        if root.find("objectgroup[@name='floorspace']") is None and path.stem != "test-level":
            areas[path] = int(root.attrib["width"]) * int(root.attrib["height"])
    return sorted(sorted(areas, key=lambda path: -areas[path])[:22])


def in_corpus(game: str, *patterns: str) -> Callable[[Path], list[Path]]:
    return lambda folder: [
        path
        for pattern in patterns
        for path in sorted((folder / "TheVGLC" / game / "Processed").glob(pattern))
    ]


class Game(NamedTuple):
    lender: str
    sample: Callable[[Path], list[Path]]
    marked: Callable[[Path], str] = lambda path: path.read_text("utf-8")


GAMES = {
    "hawkthorne": Game("hawkthorne", largest_side_views, with_doors_sorted),
    "lode_runner": Game(
        "lode_runner",
        in_corpus("Lode Runner", *(f"Level {n}.txt" for n in range(1, 31))),
        with_ropes,
    ),
    "zelda": Game("zelda", in_corpus("The Legend of Zelda", "tloz*.txt"), with_doorways),
    "mario_2_japan": Game("mario", in_corpus("Super Mario Bros 2 (Japan)", "*.txt")),
    "mario_land": Game("mario", in_corpus("Super Mario Land", "*.txt")),
    "gridvania": Game(
        "gridvania", lambda folder: [*folder.glob("ldtk/app/extraFiles/samples/*GridVania*.ldtk")]
    ),
}


def verdict(game: Game, path: Path, seconds: float) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_text(game.marked(path), "utf-8")
        try:
            lender, budget = LENDERS / f"{game.lender}.lg", levelc.Budget(seconds=seconds)
            report = levelc.check(copy, lender, budget=budget).report
        except BudgetError as error:
            return "stopped", error.diagnostic.message
        except levelc.InputError as error:
            return "refused", error.diagnostic.message.replace(str(copy), path.name)
    if report.ok:
        return "playable", ""
    (line,) = report.requirements.values()
    faults = [f"{fault.at and fault.at[:2]} {fault.ruling}".strip() for fault in line.violations]
    return "alarm", line.missing or ", ".join(faults[:4]) + f" of {len(faults)}" * (len(faults) > 4)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--game", "chosen", multiple=True, type=click.Choice(list(GAMES)))
@click.option("--only", multiple=True, help="Check just the levels with this in their names.")
@click.option("--seconds", default=SECONDS, help="The time limit for each level.")
def main(folder: Path, chosen: tuple[str, ...], only: tuple[str, ...], seconds: int) -> None:
    totals = {}
    heading("Game", "Level", "Verdict", "Seconds", "Where")
    for name in chosen or GAMES:
        if not (paths := GAMES[name].sample(folder)):
            raise click.ClickException(f"{folder} has no levels of {name}: see --help")
        outcomes = totals[name] = []
        for path in (path for path in paths if any(x in path.name for x in only or [""])):
            start = time.perf_counter()
            outcome, where = verdict(GAMES[name], path, seconds)
            outcomes.append(outcome)
            row(name, path.stem, outcome, f"{time.perf_counter() - start:.1f}", where)
    heading("Game", "Levels", "Playable", "Alarms", "Stopped", "Refused")
    for name, outcomes in totals.items():
        row(name, len(outcomes), *map(outcomes.count, ("playable", "alarm", "stopped", "refused")))


if __name__ == "__main__":
    main()
