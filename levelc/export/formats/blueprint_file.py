"""A labelled plan of each storey, as a PNG."""

from __future__ import annotations

import math
import textwrap
from collections import Counter
from functools import cache
from itertools import cycle

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from levelc.algorithms.arrays import bounds, box_highest
from levelc.algorithms.grid import Array
from levelc.base import limits
from levelc.export.formats import Output
from levelc.export.pictures import symbols
from levelc.export.pictures.picture import as_png
from levelc.export.pictures.pixels import check_size
from levelc.export.pictures.symbols import COLOURS, FAINT, FILLED, INK, PAPER, ROCK
from levelc.model.level import Level
from levelc.query.semantic.floor_plans import FloorPlan, PlanMark, plans_of
from levelc.query.semantic.parts import FACINGS, STOREY, Place
from levelc.query.semantic.semantic_map import SemanticMap

_SIDE, _LEAST_SIDE, _MOST_SIDE = 12, 8, 36  # Pixels to a cell: at a scale of 1, and by default.
_USUAL_PIXELS = 1_400_000
_LEFT, _TOP, _GAP = 56, 66, 24  # Round each plan, for its title and its rulers.
_LEAST_WIDTH, _KEY_WIDTH, _KEY_HEIGHT, _KEY_SIDE, _MOST_KEYS = 200, 190, 28, 18, 48
_COMPASS = "North is up. x runs right, and z down. Arrows point upstairs."
_TINTS = ("#1f4c86", "#1d5878", "#35488c", "#235f6c", "#454680", "#2b5a9b")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _stamp(image: Image.Image, symbol: Image.Image, x: int, y: int) -> None:
    image.paste(symbol, (x, y), symbol)


def _ground(plan: FloorPlan, tints: Array, side: int) -> Image.Image:
    colours = np.array([ImageColor.getrgb(COLOURS[mark]) for mark in PlanMark], np.uint8)
    is_filled = np.isin(plan.marks, FILLED)
    cells = np.where(is_filled[..., None], colours[plan.marks], tints[plan.regions])
    # Only the skin of a solid mass is drawn as wall, or a cave would be a glare of white.
    walls = np.pad(plan.marks == PlanMark.WALL, 1, constant_values=True)
    buried = ~box_highest(~walls, 3, 3)
    cells[buried] = ImageColor.getrgb(ROCK)
    pixels = cells.swapaxes(0, 1).repeat(side, 0).repeat(side, 1)
    if side >= _LEAST_SIDE:
        ruled = (~is_filled).T.astype(np.uint8)[..., None] * np.uint8(9)
        pixels[::side] += ruled.repeat(side, 1)
        pixels[:, ::side] += ruled.repeat(side, 0)
    return Image.fromarray(pixels)


def _draw_marks(image: Image.Image, plan: FloorPlan, side: int) -> None:
    built = np.pad(plan.marks >= PlanMark.FENCE, 1).tolist()
    drawn = ~np.isin(plan.marks, (*FILLED, PlanMark.FLOOR))
    for _, (x, y), (right, bottom) in plan.things:
        drawn[x : right + 1, y : bottom + 1] &= plan.marks[x, y] != PlanMark.OBSTACLE
    for x, y in np.argwhere(drawn).tolist():
        mark, quarters, variant = PlanMark(plan.marks[x, y]), 0, 0
        joins = [built[x + 1 + dx][y + 1 + dz] for dx, _, dz in FACINGS.values()]
        block = plan.blocks.get((x, y))
        if block and block.get("facing") in FACINGS:
            quarters = list(FACINGS).index(block.get("facing"))
            variant = block.get("hinge") == "right"
        elif mark == PlanMark.DOOR:
            variant = 2
        elif mark == PlanMark.WINDOW:
            north, east, south, west = joins
            quarters = north + south > east + west
        elif mark == PlanMark.FENCE:
            variant = sum(joined << bit for bit, joined in enumerate(joins))
        _stamp(image, symbols.mark_symbol(mark, side, quarters, variant), x * side, y * side)


def _clearings(free: Array) -> list[tuple[int, int, int, int]]:
    """For each height up to 3, the longest box of free cells: its left, top, width and height."""
    found, rows = [], free
    columns = np.arange(len(free))[:, None]
    for height in range(1, min(3, free.shape[1]) + 1):
        runs = columns - np.maximum.accumulate(np.where(rows, -1, columns), axis=0)
        if not (width := int(runs.max())):
            break
        ends = np.argwhere(runs == width)
        x, y = ends[abs(ends[:, 1] - (free.shape[1] - height) / 2).argmin()].tolist()
        found.append((x - width + 1, y, width, height))
        rows = rows[:, :-1] & free[:, height:]
    return found[::-1]


def _fitted(text: str, width: int, height: int, largest: int) -> tuple[int, list[str]] | None:
    """The largest type in which a name fits a box, and its lines."""
    for size in range(largest, 7, -1):
        for count in range(1, min(3, height // size) + 1):
            letters = max(math.ceil(len(text) / count) + 2 * (count > 1), *map(len, text.split()))
            lines = textwrap.wrap(text, letters)
            if len(lines) <= count and max(map(_font(size).getlength, lines)) <= width - 4:
                return size, lines
    return None


def _label(pen: ImageDraw.ImageDraw, place: Place, own: Array, clear: Array, side: int) -> None:
    """Clear of symbols if there is room, and over them if there isn't."""
    # Pillow's own font has no other letters.
    is_legible = place.label.isascii() and place.label.isprintable() and place.label.strip(" _")
    text = (place.label[:80] if is_legible else place.id).replace("_", " ").strip() or place.id
    xs, ys = window = bounds(own)
    largest = max(12, min(side * 2 // 3, 20 + side // 8))
    for free in (own[window] & clear[window], own[window]):
        fits = [
            (fit, box)
            for box in _clearings(free)
            if (fit := _fitted(text, box[2] * side, box[3] * side, largest))
        ]
        if fits:
            (size, lines), (x, y, width, height) = max(fits, key=lambda pair: pair[0][0])
            across, down = (xs.start + x + width / 2) * side, (ys.start + y + height / 2) * side
            colour = FAINT if place.children else INK
            for number, line in enumerate(lines):
                at = (across, down + (number - (len(lines) - 1) / 2) * (size + 1))
                pen.text(at, line, colour, _font(size), "mm", stroke_width=1, stroke_fill=PAPER)
            return


class _Sheet:
    def __init__(self, world: SemanticMap) -> None:
        self.world, self.plans = world, plans_of(world)
        sorts = {"object": world.objects, "entity": world.entities, "spawn": world.spawns}
        self.key_of = {id: (sort, t.type) for sort in sorts for id, t in sorts[sort].items()}
        self.counts = Counter(self.key_of.values())
        self.numbers = {key: number for number, key in enumerate(sorted(self.counts))}
        self.places = {place.number: place for place in world.regions.values()}
        # The last row is for columns in no region.
        floor = ImageColor.getrgb(COLOURS[PlanMark.FLOOR])
        self.tints = np.full((len(world.level.regions) + 1, 3), floor, np.uint8)
        rooms = [place for place in world.regions.values() if not place.children]
        types = [type_ for type_, _ in Counter(place.type for place in rooms).most_common()]
        tint_of = dict(zip(types, cycle(_TINTS)))
        for place in rooms:
            self.tints[place.number] = ImageColor.getrgb(tint_of[place.type])

    def panel(self, plan: FloorPlan, side: int) -> Image.Image:
        image = _ground(plan, self.tints, side)
        _draw_marks(image, plan, side)
        clear = plan.marks <= PlanMark.FLOOR
        for thing, (x, y), (right, bottom) in plan.things:
            key, size = self.key_of[thing.id], (right - x + 1, bottom - y + 1)
            symbol = symbols.thing_symbol(key[0], self.numbers[key], side, size)
            _stamp(image, symbol, x * side, y * side)
            clear[x : right + 1, y : bottom + 1] = False
        pen, is_open = ImageDraw.Draw(image), ~np.isin(plan.marks, (PlanMark.WALL, PlanMark.WINDOW))
        for number in np.unique(plan.regions[is_open]).tolist():
            if (place := self.places.get(number)) and not (place.type == STOREY and place.children):
                _label(pen, place, (plan.regions == number) & is_open, clear, side)
        return image

    def keys(self) -> list[tuple[Image.Image, str]]:
        level, keys = self.world.level, []
        marks = {PlanMark(m) for plan in self.plans for m in np.unique(plan.marks).tolist()}
        names = {PlanMark.OBSTACLE: "low obstacle" if level.geometry.is_deep else "platform"}
        variants = {PlanMark.FENCE: 0b1010, PlanMark.DOOR: 0 if level.setting.minecraft else 2}
        for mark in sorted(marks - {PlanMark.NOTHING, PlanMark.FLOOR}, reverse=True):
            symbol = symbols.mark_symbol(mark, _KEY_SIDE, 0, variants.get(mark, 0))
            keys.append((symbol, names.get(mark, mark.name.lower())))
        for (sort, type_), number in list(self.numbers.items())[:_MOST_KEYS]:
            name = f"{type_[:17].replace('_', ' ')} ({self.counts[sort, type_]})"
            keys.append((symbols.thing_symbol(sort, number, _KEY_SIDE), name))
        return keys

    def rule(self, pen: ImageDraw.ImageDraw, left: int, top: int, side: int) -> None:
        """The world's coordinates, along the top and down the left."""
        (west, _, north), (_, highest, _) = self.world.bounds
        columns, rows = self.plans[0].marks.shape
        step = next(n for n in (5, 10, 20, 50, 100) if n * side >= 60 or n == 100)
        for column in range(-west % step, columns, step):
            x = left + (column + 0.5) * side
            pen.line((x, top - 6, x, top - 2), FAINT)
            pen.text((x, top - 9), str(west + column), FAINT, _font(12), "ms")
        for row in range(rows):
            value = north + row if self.world.level.geometry.is_deep else highest - row
            if value % step == 0:
                y = top + (row + 0.5) * side
                pen.line((left - 6, y, left - 2, y), FAINT)
                pen.text((left - 9, y), str(value), FAINT, _font(12), "rm")

    def layout(self, side: int, keys: int) -> tuple[tuple[int, int], int, tuple[int, int]]:
        """The room for each panel, how many go across, and the size of the whole."""
        (columns, rows), count = self.plans[0].marks.shape, len(self.plans)
        width, height = max(columns * side, _LEAST_WIDTH) + _LEFT + _GAP, rows * side + _TOP + _GAP
        across = min(count, max(1, round(math.sqrt(2.2 * count * height / width))))
        across = math.ceil(count / math.ceil(count / across))  # Even rows.
        whole = max(across * width, 2 * _KEY_WIDTH + _LEFT)
        legend = (math.ceil(keys / ((whole - _LEFT) // _KEY_WIDTH)) + 1) * _KEY_HEIGHT + _GAP // 2
        return (width, height), across, (whole, math.ceil(count / across) * height + legend)

    def image(self, scale: int | None) -> Image.Image:
        keys, cells = self.keys(), len(self.plans) * self.plans[0].marks.size
        if scale is None:
            usual = min(max(math.isqrt(_USUAL_PIXELS // cells), _SIDE), _MOST_SIDE)
            areas = ((n, math.prod(self.layout(n, len(keys))[2])) for n in range(usual, 1, -1))
            side = next((n for n, area in areas if area <= limits.PICTURE_PIXELS), 1)
        else:
            side = _SIDE * scale
        (width, height), across, size = self.layout(max(side, 1), len(keys))
        check_size(side, math.prod(size))
        image = Image.new("RGB", size, PAPER)
        pen = ImageDraw.Draw(image)
        for number, plan in enumerate(self.plans):
            left, top = number % across * width + _LEFT, number // across * height + _TOP
            image.paste(self.panel(plan, side), (left, top))
            pen.text((left, top - 34), plan.title, INK, _font(20), "ls")
            self.rule(pen, left, top, side)
        top, in_row = math.ceil(len(self.plans) / across) * height, (size[0] - _LEFT) // _KEY_WIDTH
        for number, (symbol, name) in enumerate(keys):
            x, y = _LEFT + number % in_row * _KEY_WIDTH, top + number // in_row * _KEY_HEIGHT
            _stamp(image, symbol, x, y)
            pen.text((x + _KEY_SIDE + 8, y + _KEY_SIDE // 2), name, INK, _font(14), "lm")
        axes = _COMPASS if self.world.level.geometry.is_deep else "x runs right, and y up."
        pen.text((_LEFT, size[1] - 18), axes, FAINT, _font(12), "ls")
        return image


def encode(level: Level, output: Output) -> bytes:
    return as_png(_Sheet(SemanticMap(level)).image(output.scale))
