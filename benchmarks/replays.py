"""Does every seed of some grammars build, and do its routes replay elsewhere?

python -m benchmarks.replays factory precision [--seeds 200] [--replay none]
"""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, chdir

import click
import pytest
from judges import side_view
from support import player, studios

from benchmarks.run import heading, report_misses, row, target
from levelc.base.errors import LevelcError
from levelc.compile import compiler, report_builder
from levelc.export.formats.json_file import to_json


@click.command()
@click.argument("grammars", nargs=-1, required=True)
@click.option("--seeds", default=200)
@click.option("--replay", type=click.Choice(["both", "simulator", "none"]), default="both")
def main(grammars: tuple[str, ...], seeds: int, replay: str) -> None:
    """A grammar may be followed by parameters, as in "arena players=4"."""
    heading(
        "Grammar", "Built", "Distinct", "Median", "Slowest", "Routes", "Replayed", "In Chromium"
    )
    with ExitStack() as stack:
        stack.enter_context(chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        player.without_routes(stack.enter_context(pytest.MonkeyPatch.context()))
        chromium = stack.enter_context(studios.chromium()) if replay == "both" else None
        page = stack.enter_context(player.clocked_tab(chromium)) if chromium else None
        for grammar in grammars:
            measure(grammar, seeds, replay != "none", page)
    report_misses(None)


def measure(grammar: str, seeds: int, replays: bool, page: object) -> None:
    name, *given = grammar.split()
    params = dict(each.split("=") for each in given)
    seconds, maps, routes, replayed, played = [], set(), 0, 0, 0
    for seed in range(1, seeds + 1):
        start = time.process_time()
        try:
            built = compiler.build_in_full(name, str(seed), params)
        except LevelcError as error:
            print(f"{grammar}, seed {seed}: {error}", file=sys.stderr)
            continue
        seconds.append(time.process_time() - start)
        saved = json.loads(json.dumps(to_json(built.level)))
        found = report_builder.routes(built.world) if replays else ()
        maps.add(frozenset(side_view.solid_cells(side_view.Map(saved))))
        routes += len(found)
        replayed += sum(side_view.replays(side_view.Map(saved), r._asdict()) for r in found)
        if page:
            player.agree(page, player.play(page, built.level), found)  # It raises if they differ.
            played += len(found)
    times = (f"{measure(seconds):.2f} s" for measure in (statistics.median, max))
    row(grammar, f"{len(seconds)} of {seeds}", len(maps), *times, routes, replayed, played or "")
    target(len(seconds) == len(maps) == seeds and replayed == routes, f"{grammar}: every seed")


if __name__ == "__main__":
    main()
