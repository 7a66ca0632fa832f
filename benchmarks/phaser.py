"""From a recording of a Phaser game to levels that a bot finishes in that game.

python -m benchmarks.phaser [--levels 100] [--first 1] [--line default]
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import click
from support import phaser_game

from benchmarks.run import heading, report_misses, row, target
from levelc.apps.cli.main import run_command
from levelc.base.errors import LevelcError
from levelc.compile import compiler


@click.command()
@click.option("--levels", default=100)
@click.option("--first", default=1, help="The first seed.")
@click.option(
    "--line",
    type=click.Choice(["fitted", "default"]),
    default="fitted",
    help="For comparison, `default` builds for levelc's own runner, with the game's hitbox.",
)
def main(levels: int, first: int, line: str) -> None:
    outcomes: Counter[str] = Counter()
    maps, shares = set(), []
    with tempfile.TemporaryDirectory() as folder, chdir(folder), phaser_game.opened() as page:
        Path("recording.csv").write_text(phaser_game.record(page), "utf-8")
        if status := run_command([*map(str, phaser_game.CALIBRATE), "-o", "physics.lg"]):
            sys.exit(status)
        if line == "default":
            Path("physics.lg").write_text("movement runner(width = 0.625, height = 0.875)", "utf-8")
        for seed in map(str, range(first, first + levels)):
            try:
                level = compiler.build("course.lg", seed, {}, True)
            except LevelcError as error:
                print(f"seed {seed}: {error}", file=sys.stderr)
                continue
            maps.add(level.grid.tobytes())
            outcome, share = phaser_game.bot_plays(page, level, seed)
            outcomes[outcome] += 1
            shares += [share] * (outcome == "won")
            if outcome != "won":
                print(f"seed {seed}: {outcome}", file=sys.stderr)
    heading("Line", "Built", "Distinct", "Finished", "Died", "Stuck", "Time against the route's")
    times = f"{statistics.median(shares):.2f} (at most {max(shares):.2f})" if shares else ""
    ends = (outcomes[outcome] for outcome in ("won", "died", "stuck"))
    row(line, f"{outcomes.total()} of {levels}", len(maps), *ends, times)
    target(line != "fitted" or outcomes["won"] == len(maps) == levels, "every level finished")
    report_misses(None)


if __name__ == "__main__":
    main()
