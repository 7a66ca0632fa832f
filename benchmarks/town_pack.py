"""Does a town's data pack, run on the source's land, give the same world as the written save?

levelc build settlement --world SOURCE --format world -o SAVE -o LEVEL.json -o PACK.zip
python -m benchmarks.town_pack SOURCE SAVE LEVEL.json PACK.zip

It needs tests/node. The pack runs in the tests' model of the game, and not in the game itself.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
import numpy as np
from judges.pack_game import PackGame
from judges.town_judges import opened
from judges.town_reading import Cell, cells_of

from benchmarks.run import heading, report_misses, row, target

EXISTING = click.Path(exists=True, path_type=Path)


def contents(tag: dict[str, Any]) -> dict[str, Any]:
    return {key: tag[key] for key in tag.keys() - {"id", "x", "y", "z", "keepPacked"}}


@click.command()
@click.argument("source", type=EXISTING)
@click.argument("save", type=EXISTING)
@click.argument("level", type=EXISTING)
@click.argument("pack", type=EXISTING)
def main(source: Path, save: Path, level: Path, pack: Path) -> None:
    town = opened(source, save, level)
    names = list(map(str, town.palette))

    def reader(grid: np.ndarray):
        def block(at: Cell) -> str:
            return names[grid[town.local(at)]]

        return block

    game, written = (
        PackGame(pack.read_bytes(), reader(town.before), town.version),
        reader(town.after),
    )
    [place] = [name for name in game.zip.namelist() if name.endswith("/place.mcfunction")]
    game.call(f"{place.split('/')[1]}:place")
    game.run()
    changed = {
        tuple(np.add(at, town.origin).tolist()) for at in cells_of(town.before != town.after)
    }
    wrong = sorted(at for at in changed | game.blocks.keys() if game.block(at) != written(at))
    held = {town.local(at): contents(tag.unpack(json=True)) for at, tag in game.held.items()}
    furnished = {
        at: contents(tag)
        for at, tag in town.block_entities.items()
        if at not in town.old_block_entities and contents(tag)
    }
    same = sum(held.get(at) == tag for at, tag in furnished.items())
    mobs = sorted((str(mob["id"]), *np.round(at, 3)) for at, mob in game.mobs)
    same_mobs = mobs == sorted((mob["id"], *np.round(mob["Pos"], 3)) for mob in town.new_mobs)
    heading("Changed", "Wrong", "With contents", "Mobs", "Ticks", "Most commands in one", "Size")
    row(
        len(changed),
        len(wrong),
        f"{same} of {len(furnished)}",
        f"{len(mobs)} of {len(town.new_mobs)}",
        game.now,
        max(game.commands.values()),
        f"{pack.stat().st_size / 1000:.0f} kB",
    )
    for at in wrong[:8]:
        print(f"{at}: {game.block(at)}, and the save has {written(at)}")
    target(bool(changed) and not wrong, "the same blocks")
    target(same == len(furnished), "block entities")
    target(same_mobs, "the same mobs")
    target(game.said[-1].endswith(": placed") and not game.forced, "it finishes")
    report_misses(None)


if __name__ == "__main__":
    main()
