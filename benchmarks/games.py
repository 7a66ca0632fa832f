"""The figures in benchmarks.md for the grammars beyond arenas, and for hand-made maps.

python -m benchmarks.games seeds [--share 0.1] | speed | maps | moves | repairs
"""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click
from judges import side_view
from support.real_maps import MAPS

import levelc
from benchmarks.run import heading, named, report_misses, row, spread, target
from levelc.algorithms.graphs import NEVER
from levelc.algorithms.grid import cell_at, position
from levelc.compile import compiler, level_reader
from levelc.export.formats.json_file import to_json
from levelc.query.world import World

GENRES = ("scroller", "dungeon", "vania", "mines")
PLAYED_OUT = 20  # Dungeons in which every cell and inventory is also searched by the judge.


@click.group(result_callback=report_misses)
def main() -> None:
    """Measure levelc against its targets."""


def saved(level: levelc.Level) -> Any:
    return json.loads(json.dumps(to_json(level)))


@main.command()
@click.option("--share", default=1.0, help="Run this share of the seeds.")
def seeds(share: float) -> None:
    """Do all seeds compile and differ, and does the way to the goal replay?"""
    heading("Grammar", "Seeds", "Built and verified", "Distinct", "Goal replayed", "Drafts")
    for grammar in GENRES:
        count, shapes, drafts, replayed = max(2, int(200 * share)), set(), [], 0
        for seed, level, error in levelc.build_many(grammar, range(1, count + 1), routes=True):
            if level is None:
                print(f"{grammar}, seed {seed}: {error}", file=sys.stderr)
                continue
            data = saved(level)
            scenery = side_view.Map(data)
            (goal,) = (entity["at"] for entity in data["entities"] if entity["kind"] == "goal")
            replayed += sum(
                side_view.replays(scenery, r) for r in data["routes"] if r["end"] == goal
            )
            shapes.add(frozenset(side_view.solid_cells(scenery)))
            drafts.append(level.report.attempts)
            if grammar == "dungeon" and len(drafts) <= PLAYED_OUT:
                _, reached, winning = side_view.every_situation(data)
                target(reached == winning, f"dungeon, seed {seed}: can't be lost")
        row(grammar, count, len(drafts), len(shapes), replayed, spread(drafts, ".0f"))
        target(len(drafts) == len(shapes) == replayed == count, f"{grammar}: every seed")


@main.command()
def speed() -> None:
    """Seconds for each seed in turn, on one core."""
    heading("Grammar", "Seeds", "First", "Median", "Slowest", "Target")
    medians: list[float] = []
    runs = [
        ("scroller", {}, 40),
        ("scroller", {"width": 2000}, 10),
        ("dungeon", {}, 40),
        ("vania", {}, 20),
    ]
    for grammar, params, count in runs:
        times = []
        for seed in range(1, count + 1):
            start = time.perf_counter()
            levelc.build(grammar, seed, params)
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
        most = 15 * medians[0] if params else {"scroller": 0.5, "dungeon": 1.0}.get(grammar)
        figures = (f"{t:.2f} s" if t else "" for t in (times[0], medians[-1], max(times), most))
        row(named(grammar, params), count, *figures)
        target(most is None or medians[-1] <= most, f"{named(grammar, params)}: speed")


def checked(path: Path, lender: str, scratch: str) -> levelc.Level:
    Path(scratch, "game.lg").write_text(lender, encoding="utf-8")
    return compiler.check(level_reader.read(str(path), str(Path(scratch, "game.lg")), {}))


@main.command()
@click.argument("data", envvar="LEVELC_TEST_DATA", type=click.Path(exists=True, path_type=Path))
def maps(data: Path) -> None:
    """The verdicts on other people's maps."""
    heading("Map", "Size", "Verdict")
    with tempfile.TemporaryDirectory() as scratch:
        for name, lender in MAPS.items():
            level = checked(data / name, lender, scratch)
            verdicts = level.report.requirements.values()
            faults = [f"{f.reason} at {f.at and f.at[:2]}" for v in verdicts for f in v.violations]
            sound = "ok" if any(v.judged for v in verdicts) else "nothing to judge"
            row(name, "x".join(map(str, level.size[:2])), ", ".join(faults) or sound)


@main.command()
def moves() -> None:
    """Of the places that trying every key gets to in random maps, how many does levelc miss?"""
    from support.random_maps import random_map

    heading(
        "Runner", "Places", "Missed by the listed moves", "Not passed by `check`", "Nor shown tight"
    )
    for figures in ("", "height = 1, width = 0.9, margin = 0.05, jump = 4.3"):
        total, missed = 0, [0, 0, 0]
        with tempfile.TemporaryDirectory() as scratch:
            for seed in range(100):
                path = Path(scratch, "map.txt")
                path.write_text(random_map(seed, "S", "########=^"), encoding="utf-8")
                for column, line in enumerate(("", "require reachable")):
                    level = checked(
                        path, f"use platformer\nmovement runner({figures})\n{line}", scratch
                    )
                    world = World.of(level)
                    cells, start = world.ways.graph.cells.tolist(), world.entities[0][1]
                    if start not in cells:
                        break
                    if not column:
                        played = side_view.found_by_play(
                            side_view.Map(saved(level)), level.spawns[0][:2]
                        )
                        total += len(played)
                    times = zip(cells, world.times([start], cells)[0], strict=True)
                    ours = {position(cell, level.size)[:2] for cell, t in times if t < NEVER}
                    missed[column] += len(played - ours)
                    for x, y in played - ours if column else ():
                        end = cell_at((x, y, 0), level.size)
                        missed[2] += not world.rulings.of([start], [end], standing=True).route
        row(figures or "default", total, *(f"{n} ({n / total:.1%})" for n in missed))


@main.command()
def repairs() -> None:
    """Arenas made for a jump of 3.3, as text, repaired for a jump of 2.3."""
    changes, times, count = [], [], 20
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(1, count + 1):
            levelc.save(levelc.build("arena", seed), path := Path(scratch, "map.txt"))
            start = time.perf_counter()
            try:
                changes.append(len(levelc.repair(path, params={"jump": 2.3}).report.decisions))
            except levelc.LevelcError as error:
                print(f"seed {seed}: {error}", file=sys.stderr)
            times.append(time.perf_counter() - start)
    heading("Maps", "Repaired", "Changes", "Seconds")
    row(count, len(changes), spread(changes, ".0f"), spread(times, ".1f"))


if __name__ == "__main__":
    main()
