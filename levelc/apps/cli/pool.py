"""`levelc pool` and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from levelc.apps.cli import options
from levelc.base.budget import Budget

if TYPE_CHECKING:
    from levelc.tournament.composition import Effort
    from levelc.tournament.records import Record

# A command hands these on, to the arguments of `tournament` that have their names.
_plan = options.together(
    click.argument("grammar"),
    click.option("--count", default=9, show_default=True, help="Maps in the pool."),
    click.option(
        "--reserve", default=3, show_default=True, help="Maps kept back, to replace vetoed ones."
    ),
    options.pairs_option("--band", "bands", "MEASURE=LOW..HIGH", "A style band. Repeatable."),
    options.define,
)
_work = options.together(options.jobs, options.budget)
_new_folder = click.option(
    "-o", "folder", required=True, metavar="DIR", help="A new folder for the pool."
)


@contextmanager
def _effort(jobs: int | None, budget: Budget) -> Iterator[Effort]:
    from levelc.apps.cli import terminal
    from levelc.tournament.composition import Effort

    with terminal.progress("building candidates") as report:
        yield Effort(jobs, budget, report)


def _show(manifest: Record, folder: str) -> int:
    from levelc.apps.cli import terminal

    out = terminal.console()
    for entry in manifest["maps"]:
        note = f" (replaces {entry['replaces']})" if entry["replaces"] else ""
        note = " (vetoed)" if entry["vetoed"] else note
        terminal.say(out, f"{entry['number']:3}  {entry['words']}{note}")
    terminal.say(
        out, "style: " + ", ".join(f"{name} {band}" for name, band in manifest["bands"].items())
    )
    terminal.say(out, f"chosen from {manifest['candidates']} candidates; wrote {folder}")
    return 0


@click.group()
def pool() -> None:
    """Map pools for tournaments, which anyone can audit."""


@pool.command()
@_plan
@click.option(
    "--seed",
    default="1",
    show_default=True,
    help="A number or any text. It is published with the pool.",
)
@_new_folder
@_work
def make(folder: str, given: dict[str, str], jobs: int | None, budget: Budget, **plan: Any) -> int:
    """Pick fair maps of one style, as unlike each other as can be found."""
    from levelc import tournament

    with _effort(jobs, budget) as effort:
        manifest = tournament.make(folder=folder, params=given, effort=effort, **plan)
    return _show(manifest, folder)


@pool.command()
@_plan
@click.option("--seed", help="The secret seed.  [default: a random one]")
@click.option(
    "--contributor",
    "contributors",
    multiple=True,
    metavar="NAME",
    help="Someone who will add a value. Repeatable.",
)
@click.option(
    "--beacon", default="", metavar="TEXT", help="Which future public value will be mixed in."
)
@click.option("--secret", required=True, metavar="FILE", help="A new file, to keep to yourself.")
@click.option("-o", "public", required=True, metavar="FILE", help="A new file, to publish.")
@_work
def commit(
    secret: str, public: str, given: dict[str, str], jobs: int | None, budget: Budget, **plan: Any
) -> int:
    """Before an event: commit to everything that decides its maps."""
    from levelc import tournament

    with _effort(jobs, budget) as effort:
        promise = tournament.commit(
            secret=secret, public=public, params=given, effort=effort, **plan
        )
    click.echo(f"commitment {promise}\npublish {public}; keep {secret} to yourself, and back it up")
    if not plan["beacon"]:
        options.complain(
            "warning: with no --beacon, you can know the maps before others, and try seeds"
        )
    return 0


@pool.command()
@click.option("--secret", required=True, metavar="FILE")
@options.pairs_option("--contribution", "contributions", "NAME=VALUE", "One for each contributor.")
@click.option(
    "--beacon", default="", metavar="VALUE", help="The public value, now that it is known."
)
@_new_folder
@_work
def draw(secret: str, contributions: dict[str, str], beacon: str, folder: str, **work: Any) -> int:
    """Make the pool that was committed to. The folder gives away no secret."""
    from levelc import tournament

    with _effort(**work) as effort:
        manifest = tournament.draw(secret, folder, contributions, beacon, effort=effort)
    return _show(manifest, folder)


@pool.command()
@click.argument("folder", metavar="DIR")
@click.argument("number", type=int)
@click.option("--secret", metavar="FILE", help="Needed before the reveal.")
@_work
def veto(folder: str, number: int, secret: str | None, **work: Any) -> int:
    """Replace map NUMBER with the next one of the reserve."""
    from levelc import tournament

    with _effort(**work) as effort:
        manifest = tournament.veto(folder, number, secret, effort=effort)
    return _show(manifest, folder)


@pool.command()
@click.argument("folder", metavar="DIR")
@click.option("--secret", required=True, metavar="FILE")
def reveal(folder: str, secret: str) -> int:
    """After the event: put the seed in the manifest."""
    from levelc import tournament

    tournament.reveal(folder, secret)
    click.echo(f"the seed is now in {folder}; publish it again")
    return 0


@pool.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--commitment", "published", metavar="HASH|FILE", help="As it was published before the event."
)
@options.pairs_option(
    "--contribution", "contributions", "NAME=VALUE", "As you saw it published. Repeatable."
)
@click.option("--beacon", metavar="VALUE", help="The public value, as you saw it.")
@_work
def verify(
    folder: str,
    published: str | None,
    contributions: dict[str, str],
    beacon: str | None,
    **work: Any,
) -> int:
    """Rebuild a pool, and name whatever was altered."""
    from levelc import tournament
    from levelc.apps.cli import terminal

    with _effort(**work) as effort:
        audit = tournament.verify(folder, published, contributions, beacon, effort=effort)
    out = terminal.console()
    for label, lines, style in (
        ("checked", audit.checked, ""),
        ("NOT checked", audit.unchecked, "yellow"),
        ("PROBLEM", audit.problems, "bold red"),
    ):
        for line in lines:
            terminal.say(out, f"{label:13}{line}", style)
    passed = "what could be checked is intact" if audit.unchecked else "the pool is intact"
    terminal.say(out, passed if audit.ok else "the pool does not verify", "bold")
    return 0 if audit.ok else 1


@pool.command("map")
@click.argument("folder", metavar="DIR")
@click.argument("number", type=int)
@options.outputs
@options.routes
@options.budget
def map_command(
    folder: str,
    number: int,
    routes: bool,
    budget: Budget,
    **output_options: Any,
) -> int:
    """Rebuild map NUMBER alone."""
    from levelc import tournament
    from levelc.apps.cli import terminal

    outputs = options.Outputs.of(**output_options, inputs=[])
    outputs.warn_of_routes(routes)
    with _effort(1, budget) as effort:
        level = tournament.rebuild_map(folder, number, routes=routes, effort=effort)
    outputs.write([data for output in outputs.each for data in output.contents(level)])
    options.warn_of(level)
    out = terminal.console(stderr=outputs.uses_stdout)
    if not outputs.paths:
        terminal.show_map(out, level)
    terminal.show_title(out, level)
    return 0
