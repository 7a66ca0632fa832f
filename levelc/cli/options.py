"""What several commands share: options, outputs and error messages."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from levelc import files, limits
from levelc.errors import InputError
from levelc.formats import FORMATS, OVERLAYS, Encoding, format_for

F = TypeVar("F", bound=Callable[..., Any])


def complain(message: object) -> None:
    heading, colon, rest = str(message).partition(":")
    click.echo(
        click.style(heading, "yellow" if heading == "warning" else "red", bold=True) + colon + rest,
        err=True,
    )


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def pairs(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    given = {}
    for text in texts:
        name, equals, value = unicodedata.normalize("NFC", text).partition("=")
        if not equals:
            raise InputError(f"{option.opts[0]} takes name=value, not `{text}`")
        if name.strip() in given and option.name != "given":
            raise InputError(f"{option.opts[0]} has `{name}` twice")
        given[name.strip()] = value
    return given


define = click.option(
    "-D",
    "given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=pairs,
    help="Set a parameter of the grammar. Repeatable.",
)
lender = click.option(
    "--as", "lender", metavar="GRAMMAR", help="Use this grammar's tiles, movement and requirements."
)
jobs = click.option(
    "--jobs", type=click.IntRange(1), help="Seeds to build at once.  [default: all cores]"
)
routes = click.option("--routes", is_flag=True, help="Add each route's inputs to the JSON.")
outputs = together(
    click.option(
        "-o", "paths", multiple=True, metavar="FILE", help="Write .png, .json or .txt. Repeatable."
    ),
    click.option(
        "--format",
        "format_name",
        metavar="NAME",
        help=f"One of {', '.join(FORMATS)}, whatever the extension. With no -o, it is printed.",
    ),
    click.option(
        "--overlay",
        "overlays",
        multiple=True,
        type=click.Choice(OVERLAYS, case_sensitive=False),
        help="Draw this over pictures. Repeatable.",
    ),
    click.option(
        "--scale",
        type=click.IntRange(1),
        help="Pictures have 16 times this many pixels to a tile.  [default: 2]",
    ),
)
budget = together(
    click.option(
        "--time-limit",
        type=click.FloatRange(0, min_open=True),
        default=limits.SECONDS,
        show_default=True,
        metavar="SECONDS",
        help="For each level.",
    ),
    click.option(
        "--memory-limit",
        type=click.IntRange(1),
        default=limits.MEGABYTES,
        show_default=True,
        metavar="MB",
        help="For each level.",
    ),
)


class Outputs(NamedTuple):
    """Where results go. A path of None is standard output."""

    paths: list[str | None]
    encodings: list[Encoding]

    @classmethod
    def of(
        cls,
        paths: Sequence[str],
        format_name: str | None,
        overlays: Sequence[str],
        scale: int | None,
        inputs: Sequence[str | None],
    ) -> Outputs:
        targets: list[str | None] = [None if path == "-" else path for path in paths]
        targets = targets or ([None] if format_name else [])
        for path in filter(None, targets):
            if any(
                source
                and os.path.isfile(source)
                and os.path.exists(path)
                and os.path.samefile(source, path)
                for source in inputs
            ):
                raise InputError(f"{path} is an input, and won't be overwritten")
        formats = [
            format_for(Path(path), format_name)
            if path is not None
            else format_for(None, format_name or "txt")
            for path in targets
        ]
        return cls(targets, [Encoding(name, tuple(overlays), scale) for name in formats])

    @property
    def uses_stdout(self) -> bool:
        return None in self.paths

    def write(self, contents: Sequence[bytes], seed: object = "{seed}") -> list[str]:
        """Returns the files written."""
        for path, data in zip(self.for_seed(seed), contents, strict=True):
            if path is None:
                click.echo(data, nl=False)
            else:
                files.write_output(Path(path), data)
        return list(filter(None, self.for_seed(seed)))

    def for_seed(self, seed: object) -> list[str | None]:
        """A seed of any text can't lead out of its folder."""
        safe_seed = re.sub(r"[^\w{}-]", "_", str(seed))
        return [path and path.replace("{seed}", safe_seed) for path in self.paths]


def seed_ranges(text: str) -> list[range]:
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(-?[0-9]{1,18})\s*(?:\.\.\s*(-?[0-9]{1,18})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(
                f"`{part.strip()}` is not a range of seeds", hints=["for example: --seeds 1..200"]
            )
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges
