"""`levelc evolve`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from levelc.apps.cli import options
from levelc.base.budget import Budget
from levelc.base.errors import InputError

if TYPE_CHECKING:
    from levelc.tools.evolution.by_hand import Sheet
    from levelc.tools.evolution.runs import Evolution


@click.command()
@click.argument("grammar")
@click.option(
    "-o", "folder", metavar="FOLDER", help="Where the run is kept.  [default: NAME-evolved]"
)
@click.option("--maximize", multiple=True, metavar="MEASURE", help="An objective. Repeatable.")
@click.option("--minimize", multiple=True, metavar="MEASURE", help="An objective. Repeatable.")
@options.pairs_option(
    "--aim", "aim", "MEASURE=VALUE", "An objective: come near this value. Repeatable."
)
@click.option("--like", metavar="FILE", help="An objective: resemble a level, map or heightmap.")
@click.option("--score", metavar="FILE.py:FUNCTION", help="Maximize what this gives for a level.")
@click.option("--vary", multiple=True, metavar="PARAMETER", help="Let this change. Repeatable.")
@click.option("--generations", type=int, help="In all, with any already run.  [default: 50]")
@click.option(
    "--population", default=12, show_default=True, help="Levels in a generation or sheet."
)
@click.option("--random", "at_random", is_flag=True, help="Search at random, to compare.")
@click.option("--by-hand", is_flag=True, help="Make a numbered sheet of new maps to pick from.")
@click.option("--pick", multiple=True, metavar="3,7", help="Breed the next sheet from these.")
@click.option(
    "--lock", multiple=True, metavar="[N:]REGION", help="With --pick: keep this as it is."
)
@click.option("--seed", default="1", show_default=True, help="Of the search.")
@options.define
@options.jobs
@options.budget
def evolve(
    grammar: str,
    folder: str | None,
    vary: Sequence[str],
    population: int,
    by_hand: bool,
    pick: Sequence[str],
    lock: Sequence[str],
    seed: str,
    given: dict[str, str],
    jobs: int | None,
    budget: Budget,
    **search: Any,
) -> int:
    """Breed levels of GRAMMAR, for objectives or by hand. Give it again to go on with a run."""
    from levelc.apps.cli import terminal
    from levelc.tools.evolution import runs
    from levelc.tools.evolution.by_hand import breed

    # An unset shell variable leaves these, and the run would go ahead without them.
    for option, value in {"pick": pick, "lock": lock, **search}.items():
        texts = [value] if isinstance(value, str) else value if isinstance(value, tuple) else ()
        if not all(map(runs.listed, texts)):
            raise InputError(f"--{option} was given nothing")
    by_hand = by_hand or bool(pick or lock)
    folder = folder or f"{Path(grammar).stem}-{'bred' if by_hand else 'evolved'}"
    search = {key: value for key, value in search.items() if value or type(value) is int}
    if by_hand and search:
        option = next(iter(search)).removeprefix("at_")
        raise InputError(f"--{option} doesn't go with choosing by hand")
    numbers = _numbers(runs.listed(pick))
    with terminal.progress("breeding") as report:
        shared: dict[str, Any] = {
            "seed": seed,
            "params": given,
            "vary": vary or None,
            "population": population,
            "jobs": jobs,
            "budget": budget,
            "on_progress": report,
        }
        try:
            if by_hand:
                sheet = breed(grammar, folder, numbers, lock, **shared)
            else:
                found = runs.evolve(grammar, folder=folder, **shared, **search)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note("give the same command to go on from here")
            raise
    if by_hand:
        _show_sheet(sheet, population)
    else:
        _show_results(found, Path(folder))
    return 0


def _numbers(texts: Sequence[str]) -> list[int]:
    for text in texts:
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise InputError(f"`{text}` is not a level's number", hints=["for example: --pick 3,7"])
    return list(map(int, texts))


def _show_results(found: Evolution, folder: Path) -> None:
    from levelc.apps.cli import terminal

    out, first, last = terminal.console(), found.log[0], found.log[-1]
    summary = (
        f"{last.number:,} generations: {last.evaluations:,} levels tried, {last.failed:,} dropped"
    )
    terminal.say(out, summary, "bold")
    for name, score in last.best.items():
        terminal.say(out, f"the best {name} went from {first.best[name]:g} to {score:g}")
    rows = [(r.number, *(f"{score:g}" for score in r.scores.values())) for r in found.results]
    terminal.show_table(out, ["level", *last.best], rows)
    terminal.say(out, f"wrote {folder / 'sheet.png'}; try: levelc build {folder / '1.recipe.json'}")


def _show_sheet(sheet: Sheet, wanted: int) -> None:
    from levelc.apps.cli import terminal

    out, results = terminal.console(), sheet.results
    if len(results) < wanted:
        options.complain(f"warning: only {len(results)} of {wanted} new levels were found")
    for extent in sheet.locked:
        terminal.say(out, f"every child keeps {extent}")
    having: dict[tuple[str, ...], list[str]] = {}
    for result in results:
        having.setdefault(result.regions, []).append(str(result.number))
    for regions, numbers in having.items():
        if regions:
            terminal.say(out, f"regions of {', '.join(numbers)}: {' '.join(regions)}")
    if any(having):
        terminal.say(out, f"each level's N.regions.png in {sheet.path.parent} shows where they are")
    first, last = results[0].number, results[-1].number
    terminal.say(out, f"wrote {sheet.path}, with levels {first} to {last}", "bold")
    terminal.say(out, f"to breed from your favourites, give --pick, as in --pick {first},{last}")
