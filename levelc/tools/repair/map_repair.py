"""Repairing a map's file, and showing the result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from levelc.compile import compiler, level_reader
from levelc.export.formats import Output
from levelc.export.pictures.paper import FAINT, PAPER, write
from levelc.export.pictures.picture import as_png, picture
from levelc.model.level import Level
from levelc.sources.maps.editor import Editor
from levelc.tools.repair.search import repair
from levelc.tools.repair.task import AllowedChanges

_CAPTION = 32


class Repaired(NamedTuple):
    """`after.report.decisions` are the changes. `outputs` are yet to be written."""

    before: Level
    after: Level
    outputs: list[tuple[str | None, bytes]]


def repair_file(
    name: str,
    lender: str | None,
    given: Mapping[str, str],
    like_input: Sequence[str],
    others: Sequence[Output],
) -> Repaired:
    """Each of `like_input` gets the input in its own format, with only the changes made."""
    before = compiler.check(level_reader.read(name, lender, given))
    allowed, editor = AllowedChanges.of_everything(before), None
    if like_input and not level_reader.is_saved_level(name):
        _, opened, setting, imports = level_reader.read_map(name, lender, given)
        editor = Editor(opened, setting, imports)
        allowed = AllowedChanges(editor.tiles, editor.places)
    after = repair(before, allowed)
    outputs: list[tuple[str | None, bytes]] = []
    for path in like_input:
        written = (
            editor.rewrite(after, path) if editor else {Path(path): Output("json").encode(after)}
        )
        outputs += [(str(target), data) for target, data in written.items()]
    for output in others:
        is_picture = output.format == "png"
        contents = [_side_by_side(before, after, output)] if is_picture else output.contents(after)
        outputs += zip(output.paths, contents, strict=True)
    return Repaired(before, after, outputs)


def _side_by_side(before: Level, after: Level, output: Output) -> bytes:
    options = output.scale, output.tileset, output.view, output.storey, output.crop
    first, second = (
        picture(level, (*output.overlays, overlay), *options)
        for level, overlay in ((before, "violations"), (after, "repairs"))
    )
    width, height = first.width, first.height + _CAPTION
    left, top = (0, height) if width > 2 * height else (width + _CAPTION, 0)
    sheet = Image.new("RGB", (left + width, top + height), PAPER)
    for caption, image, (x, y) in (("before", first, (0, 0)), ("after", second, (left, top))):
        write(sheet, (x + 6, y + 6), caption, 18, FAINT)
        sheet.paste(image, (x, y + _CAPTION))
    return as_png(sheet)
