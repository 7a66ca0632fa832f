"""What several commands share: options, outputs and error messages."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from levelc import api
from levelc.base import files, limits, write_guard
from levelc.base.budget import Budget
from levelc.base.errors import InputError
from levelc.export.formats import (
    FORMATS,
    OVERLAYS,
    VIEWS,
    Output,
    check_options,
    format_for,
    names_a_format,
    tileset_for,
)
from levelc.export.worlds import land_files
from levelc.model.site import Site
from levelc.model.site_options import corners

if TYPE_CHECKING:
    from levelc.model.level import Level

_ENDINGS = [
    ending
    for format in FORMATS.values()
    if names_a_format(Path(f"a{(ending := format.endings[0])}"))
    and format_for(Path(f"a{ending}"), None) == format.name
]
_STDOUT = ("-", "/dev/stdout")
F = TypeVar("F", bound=Callable[..., Any])


def complain(message: object) -> None:
    heading, colon, rest = str(message).partition(":")
    click.echo(
        click.style(heading, "yellow" if heading == "warning" else "red", bold=True) + colon + rest,
        err=True,
    )


def warn_of(level: Level) -> None:
    for warning in level.warnings:
        complain(warning)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _pairs(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    given = {}
    for text in texts:
        name, equals, value = unicodedata.normalize("NFC", text).partition("=")
        if not equals:
            raise InputError(f"{option.opts[0]} takes name=value, not `{text}`")
        if name.strip() in given and option.name != "given":
            raise InputError(f"{option.opts[0]} has `{name}` twice")
        given[name.strip()] = value
    return given


def pairs_option(flag: str, name: str, metavar: str, help: str) -> Callable[[Any], Any]:
    """An option that is given as name=value any number of times. The command gets a dict."""
    return click.option(flag, name, multiple=True, metavar=metavar, callback=_pairs, help=help)


define = pairs_option("-D", "given", "NAME=VALUE", "Set a parameter of the grammar. Repeatable.")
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
        help=f"Write {', '.join(_ENDINGS)}. Repeatable.",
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
        help="Pictures have 16 times this many pixels to a tile (default 2), or with heights, "
        "this many to a cell.",
    ),
    click.option(
        "--tileset", metavar="FILE", help="Draw pictures and exports with this Tiled tileset."
    ),
    click.option(
        "--view",
        type=click.Choice(VIEWS, case_sensitive=False),
        help="Draw a deep level (default se) or heights (default top) from a corner or above. "
        "An indoor level then keeps its roof.",
    ),
    click.option(
        "--storey",
        type=click.IntRange(1),
        metavar="N",
        help="In pictures, cut away all above this storey. The lowest is 1.",
    ),
    click.option(
        "--crop", metavar="X0,Z0,X1,Z1", help="In pictures, show only this part of the world."
    ),
)
site = together(
    click.option(
        "--world", metavar="PATH", help="Build on this Minecraft save, heightmap or schematic."
    ),
    click.option(
        "--gdmc",
        metavar="ADDRESS",
        help="Build on the running game that has GDMC-HTTP at this address, and place the level.",
    ),
    click.option(
        "--no-place", is_flag=True, help="With --gdmc: read the game, but leave it as is."
    ),
    click.option("--area", metavar="X0,Z0,X1,Z1", help="The part of the world to build in."),
)
_limits = together(
    click.option(
        "--time-limit",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help=f"For each level.  [default: {limits.SECONDS:g}, or {limits.LAND_SECONDS:g} on land]",
    ),
    click.option(
        "--memory-limit",
        type=click.IntRange(1),
        metavar="MB",
        help=f"For each level.  [default: {limits.MEGABYTES}, or {limits.LAND_MEGABYTES} on land]",
    ),
)


def budget(command: Callable[..., int]) -> Callable[..., int]:
    """The options for limits, which a command gets as one `budget`."""

    @wraps(command)
    def limited(time_limit: float | None, memory_limit: int | None, **others: Any) -> int:
        return command(budget=Budget(time_limit, memory_limit), **others)

    return _limits(limited)


class Outputs(NamedTuple):
    """Where results go. A path of None is standard output."""

    each: list[Output]
    site: Site | None = None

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
        crop: str | None = None,
        site: Site | None = None,
        marks: Sequence[str] = (),
    ) -> Outputs:
        """`marks` are the overlays that the command adds to any picture."""
        targets: list[str | None] = [None if path in _STDOUT else path for path in paths]
        targets = targets or ([None] if format_name else [])
        # A save has no extension, so other outputs beside it can go by theirs.
        is_mixed = (format_name or "").lower() == "world" and len(targets) > 1
        formats = [
            format_for(Path(path), None if is_mixed and names_a_format(Path(path)) else format_name)
            if path is not None
            else format_for(None, format_name or "txt")
            for path in targets
        ]
        art, part = tileset_for(formats, tileset), corners(crop)
        check_options(formats, overlay=overlays, scale=scale, view=view, storey=storey, crop=crop)
        each = [
            Output(name, (*overlays, *marks), scale, art, path, os.getcwd(), view, storey, part)
            for name, path in zip(formats, targets, strict=True)
        ]
        # A folder of mcg's files may take other files too.
        named = (name for name in inputs if name and not os.path.isdir(name))
        files.note_inputs(*named, *(art.files if art else ()), *land_files(site))
        outputs = cls(each, site)
        write_guard.check(outputs.for_seed("{seed}"))
        if not (site and site.is_land):
            outputs.check_saves("{seed}")
        return outputs

    @property
    def paths(self) -> list[str | None]:
        return [output.path for output in self.each]

    @property
    def uses_stdout(self) -> bool:
        return None in self.paths

    def warn_of_routes(self, routes: bool) -> None:
        if routes and all(output.format != "json" for output in self.each):
            complain("warning: --routes changes only a .json output; to draw them, use --overlay")

    def saves(self, seed: object) -> list[Path]:
        """The folders for copies of the save."""
        paths = [e.for_seed(seed).path for e in self.each if e.format == "world"]
        if not all(paths):
            raise InputError(
                "a save is a folder, so it can't go to standard output",
                hints=["name a new folder: --format world -o NEW_SAVE"],
            )
        return [Path(path) for path in dict.fromkeys(paths) if path]

    def check(self, seed: object) -> None:
        write_guard.check(self.for_seed(seed))
        self.check_saves(seed)

    def check_saves(self, seed: object) -> None:
        """So that nobody waits for a build whose save can't be written."""
        for folder in self.saves(seed):
            from levelc.export.worlds import save_writer

            save_writer.check(self.site if self.site and self.site.is_land else None, folder)

    def write(
        self, contents: Sequence[bytes], seed: object = "{seed}", level: Level | None = None
    ) -> list[str]:
        """Returns what was written. A save needs the level, and so do notes on heights."""
        results = list(zip(self.for_seed(seed), contents, strict=True))
        write_guard.check(self.for_seed(seed) if self.saves(seed) else ())
        for folder in self.saves(seed):
            assert level
            api.save(level, folder, "world")
        write_guard.write((path, data) for path, data in results if path is not None)
        for path, data in results:
            if path is None:
                click.echo(data, nl=False)
        if level:
            self.tell_notes(level, seed)
        return [*map(str, self.saves(seed)), *dict.fromkeys(filter(None, self.for_seed(seed)))]

    def tell_notes(self, level: Level, seed: object = "{seed}") -> None:
        for output in self.each:
            if note := output.note(level):
                click.echo(f"{output.for_seed(seed).path or 'the output'}: {note}", err=True)

    def for_seed(self, seed: object) -> list[str | None]:
        """Every file, in the order of its contents."""
        return [path for output in self.each for path in output.for_seed(seed).paths]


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
