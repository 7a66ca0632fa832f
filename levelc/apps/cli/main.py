"""The `levelc` command."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import click

from levelc import api
from levelc.apps.cli import options
from levelc.apps.cli.build import build
from levelc.apps.cli.calibrate import calibrate
from levelc.apps.cli.check import check
from levelc.apps.cli.difficulty import difficulty
from levelc.apps.cli.evolve import evolve
from levelc.apps.cli.learn import learn
from levelc.apps.cli.listing import list_grammars
from levelc.apps.cli.options import Outputs
from levelc.apps.cli.pack import pack
from levelc.apps.cli.pool import pool
from levelc.apps.cli.ranges import range_command
from levelc.apps.cli.rebuild import rebuild
from levelc.apps.cli.repair import repair
from levelc.apps.cli.serve import serve
from levelc.apps.cli.spinner import run_one
from levelc.apps.cli.studio import studio
from levelc.base import files
from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError, printable
from levelc.base.version import VERSION
from levelc.runtime import level_jobs
from levelc.runtime.workers import Job

_INTERRUPTED = 130


@click.group(
    commands=[
        build,
        calibrate,
        check,
        difficulty,
        evolve,
        learn,
        list_grammars,
        pack,
        pool,
        rebuild,
        repair,
        range_command,
        serve,
        studio,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="levelc")
def levelc() -> None:
    """Compile a grammar and a seed into a level with proved guarantees.

    Exit status: 0 done, 1 a requirement fails, 2 bad input, 3 a budget ran out,
    4 a fault in levelc.
    """


@levelc.command()
@click.argument("level")
@options.lender
@options.define
@options.outputs
@options.budget
def render(
    level: str,
    lender: str | None,
    given: dict[str, str],
    budget: Budget,
    **output_options: Any,
) -> int:
    """Draw or convert LEVEL: .json, Tiled, LDtk, text, CSV, .schem, .litematic, .nbt or mcg."""
    outputs = Outputs.of(**output_options, inputs=[level, lender])
    # A report must be made afresh if it is to be shown or saved, and isn't the level's own.
    has_report = "violations" in output_options["overlays"] or any(
        e.format == "json" for e in outputs.each
    )
    job = Job.of(level_jobs.read, level, lender, given, has_report, False, outputs.each)
    found, contents = run_one(job, budget)
    from levelc.apps.cli import terminal

    options.warn_of(found)
    outputs.write(contents, level=found)
    if not outputs.paths:
        terminal.show_map(terminal.console(), found)
    return 0


@levelc.command()
@click.argument("level")
@options.lender
@options.define
@click.option("--seed", default="1", show_default=True, help="Of the bots' dice.")
@click.option("--matches", default=2400, show_default=True)
@options.budget
def simulate(
    level: str,
    lender: str | None,
    given: dict[str, str],
    seed: str,
    matches: int,
    budget: Budget,
) -> int:
    """Play matches between bots on LEVEL, and show each spawn's share of the wins."""
    from levelc.apps.cli import terminal

    loaded = api.load(level, lender, given, budget=budget)
    played = api.simulate(loaded, seed, matches, budget=budget)
    rows = [
        (number, loaded.geometry.shown(at), f"{share:.1%}", f"{low:.1%} to {high:.1%}")
        for number, (at, (share, low, high)) in enumerate(
            zip(loaded.spawns, played.shares, strict=True), start=1
        )
    ]
    out = terminal.console()
    terminal.show_table(out, ["player", "spawn", "wins", "95% interval"], rows)
    for name, kind in played.kinds:
        terminal.say(out, f"among {name}: {', '.join(f'{s.share:.1%}' for s in kind.shares)}")
    if twins := [", ".join(str(spawn + 1) for spawn in group) for group in played.twin_groups]:
        terminal.say(out, f"twins, whose wins are pooled: players {'; '.join(twins)}")
    terminal.say(
        out,
        f"{played.played:,} matches, {played.draws:,} drawn; even is {1 / played.sides:.1%}",
    )
    return 0


@levelc.command()
@click.option("--stdio", is_flag=True, hidden=True)  # Some editors add it.
def lsp(stdio: bool) -> int:
    """Run the language server, for an editor to talk to on standard input and output."""
    if not find_spec("pygls"):
        hint = "install levelc with its `lsp` extra, as in: pip install '.[lsp]'"
        raise InputError("the language server needs pygls", hints=[hint])
    from levelc.apps.lsp.server import server

    server.start_io()
    return 0


@levelc.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option("-o", "output", metavar="FILE", help="The same as giving FILE.")
def new(name: str, file: str | None, output: str | None) -> int:
    """Copy the bundled grammar NAME to FILE, to edit."""
    path = api.new(name, file or output)
    is_grammar = name.lower().removesuffix(".lg") in files.bundled_names()
    click.echo(f"wrote {path}" + f"; try: levelc build {path} -o {path.stem}.png" * is_grammar)
    return 0


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads only slow numpy's import.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    gc.set_threshold(50_000)
    status = run_command(sys.argv[1:])
    gc.freeze()  # Or Python would search every module for garbage as it exits.
    sys.exit(status)


def run_command(arguments: Sequence[str]) -> int:
    """Returns the exit status. Whatever goes wrong is printed."""
    try:
        with files.recording():
            status: int = levelc.main(arguments, "levelc", standalone_mode=False)
        if sys.stdout and not sys.stdout.closed:
            sys.stdout.flush()
    except LevelcError as error:
        options.complain(error)
        status = error.exit_status
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except OSError as error:  # Files are read and written behind guards, which leaves the streams.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python would try again as it exits.
        culprit = f"use {error.filename}" if error.filename else "write the output"
        with suppress(OSError):
            options.complain(InputError(f"can't {culprit}: {error.strerror or error}"))
        status = InputError.exit_status
    except click.Abort as error:
        for note in getattr(error.__cause__, "__notes__", ()):  # Such as how far placing got.
            click.echo("\n".join(map(printable, note.splitlines())), err=True)
        status = _INTERRUPTED
    return status
