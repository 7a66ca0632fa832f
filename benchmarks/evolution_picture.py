"""The expressive range of the samples for evolution, each on the same two axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from levelc.export.pictures.paper import ACCENT, FAINT, INK, PAPER, write

Points = Sequence[Sequence[float]]  # Each starts with its access and its edges.
SIDE, GAP, TOP, MOST_EDGES = 220, 44, 84, 0.8
REAL, UNEVOLVED = "#5fd0a0", "#6c7cc8"


class Cloud(NamedTuple):
    name: str
    before: Points
    after: Points
    best: Image.Image


def range_picture(clouds: Sequence[Cloud], real: Points) -> Image.Image:
    sheet = Image.new("RGB", (len(clouds) * (SIDE + GAP) + GAP, TOP + 2 * SIDE + 2 * GAP), PAPER)
    pen = ImageDraw.Draw(sheet)
    write(sheet, (GAP, 14), "Obstacle edge per cell (up) against accessible share (across)", 20)
    keys = (("real terrain", REAL), ("plain seeds", UNEVOLVED), ("evolved", ACCENT))
    for index, (text, colour) in enumerate(keys):
        write(sheet, (sheet.width - 420 + 135 * index, 14), text, 20, colour)
    for index, cloud in enumerate(clouds):
        left = GAP + index * (SIDE + GAP)
        write(sheet, (left, TOP - 28), cloud.name, 19, INK)
        pen.rectangle((left, TOP, left + SIDE, TOP + SIDE), outline=FAINT)
        write(sheet, (left, TOP + SIDE + 4), "0", 14, FAINT)
        write(sheet, (left + SIDE, TOP + SIDE + 4), "100%", 14, FAINT, "ra")
        write(sheet, (left - 4, TOP), str(MOST_EDGES), 14, FAINT, "ra")
        for points, (_, colour) in zip((real, cloud.before, cloud.after), keys, strict=True):
            for access, edges, *_ in points:
                x, y = left + access * SIDE, TOP + SIDE * (1 - min(1, edges / MOST_EDGES))
                pen.ellipse((x - 2.5, y - 2.5, x + 2.5, y + 2.5), colour)
        best = cloud.best.convert("RGB").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
        sheet.paste(best, (left, TOP + SIDE + GAP))
    return sheet
