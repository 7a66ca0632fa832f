"""An animation of the derivation: each frame adds a step, with the line that took it."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageDraw

from levelc.algorithms.colours import rgba
from levelc.base.errors import InputError
from levelc.export.formats import Output
from levelc.export.pictures.cutaway import height_shown, indoor_storey
from levelc.export.pictures.paper import ACCENT, FAINT, INK, PAPER, write
from levelc.export.pictures.viewers import Polygon, viewer_for
from levelc.model.history import PLACE, RULE, History, WriteRecord
from levelc.model.level import Level

_WIDEST, _TALLEST, _NARROWEST, _CAPTION = 1280, 800, 480, 52
_MOST_FRAMES, _FEWEST_FRAMES = 120, 12
_CELLS_DRAWN = 500_000  # In all the frames together, which bounds the time that it takes.
_PLAY_MS, _STEP_MS, _END_MS = 14_000, range(100, 700), 3000


def _numbers(history: History, cells: int) -> list[int]:
    """Of the steps to show. The solver's are few and telling, so they come first."""
    count, most = len(history.steps), max(_FEWEST_FRAMES, min(_MOST_FRAMES, _CELLS_DRAWN // cells))
    solved = [n for n, record in enumerate(history.steps, 1) if record.kind != RULE][: most // 3]
    spread = np.linspace(0, count, min(count + 1, most - len(solved))).round().astype(int)
    return sorted({*solved, *spread.tolist()})


def _caption(record: WriteRecord | None) -> tuple[str, str]:
    if record is None:
        return "before any rule", ""
    rules = [cause.rule for cause in record.cause.chain()] if record.cause else []
    rules += record.drawing[:1] if record.drawing else ()
    headings = {RULE: " > ".join(rules[-5:]), PLACE: "the solver placed these"}
    heading = headings.get(record.kind, f"the solver {record.kind} {record.subject}")
    return heading, record.span.text[:200]


def _framed(
    image: Image.Image, marks: list[Polygon], heading: str, line: str, count: str
) -> Image.Image:
    zoom = min(_WIDEST / image.width, _TALLEST / image.height)
    size = [max(1, int(side * (min(2, int(zoom)) or zoom))) for side in image.size]
    how = Image.Resampling.BOX if zoom < 1 else Image.Resampling.NEAREST
    image = image.convert("RGB").resize((size[0], size[1]), how)
    pen = ImageDraw.Draw(image, "RGBA")
    for polygon in marks:
        points = [(u * image.width, v * image.height - 0.5) for u, v in polygon]
        pen.polygon(points, rgba(ACCENT, 70))
    frame = Image.new("RGB", (max(_NARROWEST, image.width), image.height + _CAPTION), PAPER)
    frame.paste(image, ((frame.width - image.width) // 2, 0))
    write(frame, (12, image.height + 6), heading, 17, INK)
    write(frame, (12, image.height + 29), line, 15, ACCENT)
    frame.paste(PAPER, (frame.width - 20 - 8 * len(count), image.height, *frame.size))
    write(frame, (frame.width - 12, image.height + 8), count, 14, FAINT, "ra")
    return frame


def encode(level: Level, output: Output) -> bytes:
    if (history := level.history) is None:
        raise InputError(
            "an animation shows a level being built, and this one holds no history",
            hints=["levelc build LEVEL.json -o steps.gif", "or in Python, build with history=True"],
        )
    viewer = viewer_for(level, output.view, _WIDEST * _TALLEST)
    height = None
    if level.geometry.is_deep:
        is_asked = output.view is not None or output.storey is not None
        height = height_shown(level, output.storey if is_asked else indoor_storey(level))
    numbers, total = _numbers(history, level.grid.size), len(history.steps)
    shown = []
    for number, (draft, record, cells) in zip(numbers, history.moments(numbers), strict=True):
        # A step over most of the level would only tint it.
        marks = viewer.around(cells) if 2 * len(cells) < level.grid.size else []
        image = viewer.picture(draft, (), height)
        shown.append(_framed(image, marks, *_caption(record), f"{number} / {total}"))
    name = (level.recipe or {}).get("grammar", "")
    shown.append(_framed(viewer.picture(level, output.overlays, height), [], name, level.words, ""))
    # One palette for all, so that what stays the same neither flickers nor is stored again.
    samples = [*shown[:: max(1, len(shown) // 6)], shown[-1], shown[-1]]
    pixels = np.concatenate([np.asarray(frame)[::2, ::2] for frame in samples])
    palette = Image.fromarray(pixels).quantize(255, Image.Quantize.MAXCOVERAGE, 2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in shown)
    pause = max(_STEP_MS.start, min(_STEP_MS.stop, _PLAY_MS // len(shown) // 10 * 10))
    file, pauses = io.BytesIO(), [pause] * len(rest) + [_END_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
    return file.getvalue()
