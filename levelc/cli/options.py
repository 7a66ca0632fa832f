"""What several commands share: options, outputs and error messages."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from levelc import files, limits
from levelc.codes import BUNDLED
from levelc.errors import InputError
from levelc.formats import FORMATS, OVERLAYS, VIEWS, Encoding, format_for, tileset_for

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
        "-o",
        "paths",
        multiple=True,
        metavar="FILE",
        help="Write .png, .json, .txt, .tmx, .tmj, .ldtk, .dot, .schem, .nbt or .vox. Repeatable.",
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
    click.option(
        "--tileset", metavar="FILE", help="Draw pictures and exports with this Tiled tileset."
    ),
    click.option(
        "--view",
        type=click.Choice(VIEWS, case_sensitive=False),
        help="Draw a deep level from this corner, or from above.  [default: se]",
    ),
    click.option(
        "--storey",
        type=click.IntRange(1),
        metavar="N",
        help="In pictures, cut away all above this storey. The lowest is 1.",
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

    encodings: list[Encoding]
    inputs: list[str | Path | None]

    @classmethod
    def of(
        cls,
        paths: Sequence[str],
        format_name: str | None,
        overlays: Sequence[str],
        scale: int | None,
        tileset: str | None,
        inputs: Sequence[str | None],
        view: str | None = None,
        storey: int | None = None,
    ) -> Outputs:
        targets: list[str | None] = [None if path == "-" else path for path in paths]
        targets = targets or ([None] if format_name else [])
        files.protect(inputs, targets)
        formats = [
            format_for(Path(path), format_name)
            if path is not None
            else format_for(None, format_name or "txt")
            for path in targets
        ]
        art = tileset_for(formats, tileset)
        encodings = [
            Encoding(name, tuple(overlays), scale, art, path, os.getcwd(), view, storey)
            for name, path in zip(formats, targets, strict=True)
        ]
        outputs = cls(encodings, [*inputs, *(art.files if art else ())])
        files.protect(outputs.inputs, outputs.for_seed("{seed}"))
        return outputs

    @property
    def paths(self) -> list[str | None]:
        return [encoding.path for encoding in self.encodings]

    @property
    def uses_stdout(self) -> bool:
        return None in self.paths

    def sparing(self, grammar: str, sources: Iterable[str]) -> Outputs:
        """With the files that a grammar read, by their names in a recipe, among the inputs."""
        own = [Path(grammar).parent / name for name in sources if not name.startswith(BUNDLED)]
        return self._replace(inputs=[*self.inputs, *own])

    def write(self, contents: Sequence[bytes], seed: object = "{seed}") -> list[str]:
        """Returns the files written."""
        results = list(zip(self.for_seed(seed), contents, strict=True))
        files.protect(self.inputs, self.for_seed(seed))
        files.write_outputs([(Path(path), data) for path, data in results if path is not None])
        for path, data in results:
            if path is None:
                click.echo(data, nl=False)
        return list(dict.fromkeys(filter(None, self.for_seed(seed))))

    def for_seed(self, seed: object) -> list[str | None]:
        """Every file, in the order of its contents."""
        return [path for encoding in self.encodings for path in encoding.for_seed(seed).paths]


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
