"""Do the fitted lines lie on either side of random games, and how close to them?

python -m benchmarks.calibration [--games 100] [--first 1]
"""

from __future__ import annotations

import random
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import click
from judges import safe_sides
from support.toy_game import DRILL, aimless, random_game, reach

from benchmarks.run import heading, report_misses, row, spread, target
from levelc.movement.runner import Runner
from levelc.tools.calibration.calibrator import calibrate


@click.command()
@click.option("--games", default=100)
@click.option("--first", default=1, help="The first seed. Even ones round to whole pixels.")
def main(games: int, first: int) -> None:
    defaults = {name: Fraction(setting.default) for name, setting in Runner.settings.items()}
    leaps: dict[str, list[float]] = {"can": [], "cant": []}
    safe = dict.fromkeys(leaps, 0)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + games):
            dice, path = random.Random(seed), Path(folder, "game.csv")
            game = random_game(dice)
            path.write_text(game.csv(DRILL + aimless(dice), seed % 2 * 3, dice.random() < 0.5))
            found = calibrate(path, game.tile, (game.tile * 0.625, game.tile * 0.875))
            for claim in leaps:
                if not (settings := getattr(found, claim)):
                    print(f"seed {seed}, {claim}: {found.differences}", file=sys.stderr)
                    continue
                constants = Runner().constants(defaults | settings, ())
                leaps[claim].append(reach(safe_sides.leap(constants), 0) / game.reach(0))
                if faults := safe_sides.faults(game, settings, constants, claim == "can"):
                    print(f"seed {seed}, {claim}: {faults}", file=sys.stderr)
                safe[claim] += not faults
    heading("Line", "Given", "On its safe side", "Its leap against the game's")
    for claim, shares in leaps.items():
        row(claim, f"{len(shares)} of {games}", safe[claim], spread(shares, ".2f"))
        target(safe[claim] == len(shares), f"every `{claim}` line is safe")
    report_misses(None)


if __name__ == "__main__":
    main()
