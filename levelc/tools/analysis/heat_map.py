"""Two measures as a heat map, with a level from each corner of the cloud beside it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping

from PIL import Image, ImageDraw

from levelc.base.errors import InputError
from levelc.export.pictures.paper import ACCENT, FAINT, INK, PAPER, thumbnail, write
from levelc.export.pictures.picture import as_png
from levelc.tools.analysis.measures import Figure

Seed = int | str
_BINS, _PLOT, _THUMB, _MARGIN = 24, 624, (384, 288), 24
_LEFT, _TOP = _THUMB[0] + 2 * _MARGIN + 90, 80
_HEAT = [(58, 40, 110), (150, 50, 130), (235, 110, 80), (255, 240, 170)]


class _Axis:
    """Bins are whole multiples of the step between values, so that none is empty by accident."""

    def __init__(self, name: str, figures: Mapping[Seed, Figure]) -> None:
        self.name, self.values = name, {seed: f.thousandths for seed, f in figures.items()}
        self.is_share = any(figure.is_share for figure in figures.values())
        distinct = sorted(set(self.values.values()))
        self.low, self.span = distinct[0], distinct[-1] - distinct[0]
        step = math.gcd(*(value - self.low for value in distinct)) or 1
        self.width = step * -(-(self.span // step + 1) // min(_BINS, len(distinct)))
        self.bins = self.span // self.width + 1

    def bin(self, seed: Seed) -> int:
        return (self.values[seed] - self.low) // self.width

    def pixel(self, bin_: float) -> int:
        return int(bin_ * _PLOT / self.bins)

    def ticks(self) -> list[tuple[int, str]]:
        bins = range(0, self.bins, -(-self.bins // 6))
        whole = 1000 if self.span > 20_000 and not self.is_share else 1
        values = ((self.low + b * self.width) // whole * whole for b in bins)
        return [
            (self.pixel(b + 0.5), str(Figure(v, self.is_share)))
            for b, v in zip(bins, values, strict=True)
        ]


def _heat(share: float) -> tuple[int, ...]:
    index = min(int(share * 3), 2)
    part = share * 3 - index
    return tuple(
        round(a + (b - a) * part) for a, b in zip(_HEAT[index], _HEAT[index + 1], strict=True)
    )


def heat_map(
    title: str,
    columns: list[tuple[str, Mapping[Seed, Figure]]],
    picture_of: Callable[[Seed], bytes],
) -> bytes:
    seeds = [seed for seed in columns[0][1] if seed in columns[1][1]]
    if not seeds:
        raise InputError(f"no level has both a `{columns[0][0]}` and a `{columns[1][0]}`")
    x, y = (_Axis(name, {seed: figures[seed] for seed in seeds}) for name, figures in columns)
    image = Image.new("RGB", (_LEFT + _PLOT + _THUMB[0] + 3 * _MARGIN, _TOP + _PLOT + 110), PAPER)
    draw, bottom = ImageDraw.Draw(image), _TOP + _PLOT
    write(image, (_LEFT + _PLOT // 2, 40), title, 24, anchor="mm")
    counts = Counter((x.bin(seed), y.bin(seed)) for seed in seeds)
    most = max(counts.values())
    for (i, j), count in counts.items():
        box = (
            _LEFT + x.pixel(i),
            bottom - y.pixel(j + 1),
            _LEFT + x.pixel(i + 1) - 1,
            bottom - y.pixel(j) - 1,
        )
        draw.rectangle(box, _heat(math.sqrt((count - 1) / max(1, most - 1))))
    draw.rectangle((_LEFT - 1, _TOP - 1, _LEFT + _PLOT, bottom), outline=FAINT)
    for at, label in x.ticks():
        write(image, (_LEFT + at, bottom + 8), label, 15, FAINT, "ma")
    for at, label in y.ticks():
        write(image, (_LEFT - 8, bottom - at), label, 15, FAINT, "rm")
    write(image, (_LEFT + _PLOT // 2, bottom + 34), x.name, 20, anchor="ma")
    write(image, (_LEFT - 8, _TOP - 8), y.name, 20, anchor="md")
    for step in range(160):
        draw.line(
            (_LEFT + 232 + step, bottom + 76, _LEFT + 232 + step, bottom + 88),
            _heat(math.sqrt(step / 159)),
        )
    write(image, (_LEFT + 224, bottom + 82), "1 level", 15, FAINT, "rm")
    write(image, (_LEFT + 400, bottom + 82), str(most), 15, FAINT, "lm")

    for letter, (east, north) in zip("ABCD", ((-1, 1), (1, 1), (-1, -1), (1, -1)), strict=True):
        toward = {
            s: east * x.values[s] * (y.span or 1) + north * y.values[s] * (x.span or 1)
            for s in seeds
        }
        seed = max(toward, key=toward.__getitem__)
        seeds = [other for other in seeds if other != seed] or seeds
        centre = _LEFT + x.pixel(x.bin(seed) + 0.5), bottom - y.pixel(y.bin(seed) + 0.5)
        draw.ellipse(
            (centre[0] - 11, centre[1] - 11, centre[0] + 11, centre[1] + 11), PAPER, ACCENT, 2
        )
        write(image, centre, letter, 15, INK, "mm")
        left = _LEFT + _PLOT + 2 * _MARGIN if east > 0 else _MARGIN
        top = _TOP if north > 0 else bottom - _THUMB[1]
        image.paste(thumbnail(picture_of(seed), *_THUMB), (left, top))
        figures = ", ".join(f"{name} {found[seed]}" for name, found in columns)
        write(image, (left, top - 6), f"{letter}  seed {seed}: {figures}", 15, anchor="ld")
    return as_png(image)
