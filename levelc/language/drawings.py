"""Drawn blocks and patterns, and their flipped and turned variants."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Vec
from levelc.algorithms.isometry import quarter_turns, reflection
from levelc.base import files, limits
from levelc.base.errors import InputError, Span
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.tree import Declaration, located
from levelc.model.directions import turned_selection
from levelc.model.level import Setting
from levelc.model.selection import AIR, Op, Selection, trait_char

if TYPE_CHECKING:
    from levelc.sources.maps.interpreter import DrawnMap

T = TypeVar("T")

WILDCARD = "?"
_WRITABLE = (Op.TILE, Op.BLEND, Op.ENTITY)
VARIANT_AXES = {"x": reflection(0), "y": reflection(1), "turn": quarter_turns(0, 1, 1)}
Rows = list[list[tuple[str, int]]]  # Each character, with its offset in the source.


class Mark(NamedTuple):
    """One cell of a drawing. In a block `test` is a condition; in a pattern, its left side."""

    x: int
    y: int
    test: Selection | None
    write: Selection | None
    z: int = 0


class Shape(NamedTuple):
    width: int
    height: int
    marks: tuple[Mark, ...]
    depth: int = 0  # With none, it fills whatever depth it is stamped in.


class Drawing(NamedTuple):
    name: str
    span: Span
    weight: int
    shapes: tuple[Shape, ...]
    is_prefab: bool = False
    sizes: tuple[Shape, ...] = ()  # Those of its shapes that aren't flipped or turned.

    def against(self, room: Vec) -> str:
        """Its size, and that of a scope, for a message."""
        width, height, _, depth = self.shapes[0]
        sizes = (width, height, depth)[: 2 + bool(depth)], room[: 2 + bool(depth)]
        return "it is {}, and the scope is {}".format(*("x".join(map(str, s)) for s in sizes))


def drawn_rows(declaration: Declaration) -> list[Rows]:
    """The rows of each side of a drawing: two sides for a pattern, and otherwise one."""
    return _sides("plan" if "plan" in declaration.words else declaration.kind, declaration.rows)


@lru_cache(maxsize=1024)
def _sides(kind: str, rows: tuple[Span, ...]) -> list[Rows]:
    is_pattern = kind == "pattern"
    sides: list[Rows] = [[], []] if is_pattern else [[]]
    layout = re.compile(r"\|([^|]*)\|\s*(?:->)?\s*\|([^|]*)\|" if is_pattern else r"\|([^|]*)\|")
    if kind == "plan":
        sides = [[] for _ in range(rows[0].text.count("|") - 1)]
        layout = re.compile(r"\|" + r"([^|]*)\|" * len(sides))
    for row in rows:
        text = row.source.text
        if not (match := layout.fullmatch(text, row.start, row.end)):
            example = (
                "| # . | -> | # # |"
                if is_pattern
                else "| . # # . |" + " . # # . |" * (len(sides) - 1)
            )
            raise InputError(f"a row of a {kind} looks like {example}", row)
        for group, side in enumerate(sides, start=1):
            side.append(
                [(text[at], at) for at in range(*match.span(group)) if not text[at].isspace()]
            )
            if not side[-1]:
                raise InputError("this row is empty", row)
            if len(side[-1]) != len(sides[0][0]):
                message = f"this row is {len(side[-1])} wide, but the first is {len(sides[0][0])}"
                raise InputError(message, row)
    return sides


def build_drawing(
    declaration: Declaration, names: Names, setting: Setting, drawn_map: DrawnMap | None
) -> Drawing:
    file = names.env(declaration.name).get(declaration.fields["from"], v.text) if drawn_map else ""
    is_prefab = files.is_prefab(file)
    shape = _copied(drawn_map, is_prefab) if drawn_map else _drawn(declaration, names, setting)
    stretch = declaration.fields.get("stretch")
    if shape.depth and (stretch or {*declaration.words} - {"plan"}):
        hint = "turn it where it is used: rotate y (pick(0, 90)) Table"
        raise InputError("a block with depth has no variants", declaration.span, [hint])
    if not any(mark.write for mark in shape.marks):
        raise InputError(f"`{declaration.name}` writes nothing", declaration.span)
    expr = declaration.fields.get("weight")
    weight = names.env(declaration.name).get(expr, v.weight) if expr else ONE
    has_directions = setting.device_kinds or any(t.mechanics.has_direction for t in setting.tiles)
    sizes = names.env(declaration.name).get(stretch, partial(_sizes, shape)) if stretch else [shape]
    with located(declaration.span):
        turning = setting if has_directions else None
        shapes = tuple(s for size in sizes for s in _variants(size, declaration.words, turning))
    return Drawing(declaration.name, declaration.span, weight, shapes, is_prefab, tuple(sizes))


def _sizes(drawn: Shape, stretch: v.Value) -> list[Shape]:
    """The size that is drawn comes first."""
    shapes = [drawn]
    for axis, (name, side) in enumerate((("column", "width"), ("row", "height"))):
        (line, lengths), own = stretch[2 * axis : 2 * axis + 2], drawn[:2][axis]
        if line == lengths == "":
            continue
        if line == "" or not isinstance(lengths, v.Range):
            raise InputError(f"give a {name} and a range, as in stretch({name} = 2, {side} = 3..6)")
        at = v.whole_between(line, 1, own, f"a {name} from 1 to {own}")
        wanted = f"a {side} that starts at {own}, as it is drawn, or at {own - 1}"
        low = v.whole_between(lengths.low, max(1, own - 1), own, wanted)
        most = own + limits.STRETCH
        high = v.whole_between(lengths.high, own, most, f"a {side} from {own} to {most}")
        extras = sorted(range(low - own, high - own + 1), key=bool)
        position = own - at if axis else at - 1
        shapes = [_stretched(shape, axis, position, extra) for extra in extras for shape in shapes]
    return shapes


@lru_cache(maxsize=1024)
def _stretched(shape: Shape, axis: int, line: int, extra: int) -> Shape:
    """With more copies of one column or row. With -1 more, it is left out."""
    marks = []
    for mark in shape.marks:
        at = mark[:2][axis]
        for new in range(at + extra * (at > line), at + extra * (at >= line) + 1):
            marks.append(mark._replace(y=new) if axis else mark._replace(x=new))
    return Shape(shape.width + extra * (not axis), shape.height + extra * axis, tuple(marks))


def outline_of(drawing: Drawing, setting: Setting) -> str:
    """Its rows from the top, with a letter for how each cell plays, joined by slashes."""
    width, height, marks, depth = drawing.shapes[0]
    if depth:
        raise InputError(f"`{drawing.name}` has depth, and only a flat block will do here")
    rows = [[trait_char(())] * width for _ in range(height)]
    for x, y, _, write, _ in marks:
        if write and write.op == Op.TILE and write.args[0] in setting.tile_numbers:
            rows[~y][x] = trait_char(setting.tiles[setting.tile_numbers[write.args[0]]].traits)
    return "/".join(map("".join, rows))


def _meaning(value: v.Value) -> Selection:
    return v.paint(value) if v.is_paint(value) else v.selection(value)


def _copied(drawn_map: DrawnMap, from_prefab: bool) -> Shape:
    level, drawn = drawn_map
    plain = {
        e.at: Selection(Op.ENTITY, (e.kind,)).with_properties(e.properties.plain)
        for e in level.entities
    }
    # Each copy of the block refers to the nearest entity that is like the one drawn.
    entities = {
        e.at: plain[e.at].with_properties(
            {name: plain[at] for name, at in e.properties.links.items()}
        )
        for e in level.entities
    }
    tiles = [Selection(Op.TILE, (tile.name,)) for tile in level.setting.tiles]
    marks = [Mark(x, y, None, kind, z) for (x, y, z), kind in entities.items()]
    marks += [
        Mark(x, y, None, tiles[tile], z)
        for (x, y, z), tile in zip(
            np.argwhere(drawn).tolist(), level.grid[drawn].tolist(), strict=True
        )
        if (x, y, z) not in entities or tiles[tile].args[0] != AIR
    ]
    width, height, depth = level.size
    return Shape(width, height, tuple(marks), depth if from_prefab else 0)


def unknown_char(at: Span, known: Iterable[str]) -> InputError:
    hints = [f"known: {' '.join(sorted(known))} ?", f'add: legend "{at.text}" = some_tile']
    return InputError(f"`{at.text}` stands for no tile or entity", at, hints)


def _drawn(declaration: Declaration, names: Names, setting: Setting) -> Shape:
    env = names.env(declaration.name)
    legend = dict(setting.legend)
    keys = names.grammar.keyed["legend"] | declaration.fields
    legend |= {key: env.get(expr, _meaning) for key, expr in keys.items() if len(key) == 1}

    def read(char: str, at: int, writable: bool, testable: bool) -> Selection | None:
        meaning = legend.get(char)
        if char == WILDCARD or (meaning and writable and meaning.op in _WRITABLE):
            return meaning
        span = Span(declaration.span.source, at, at + 1)
        if meaning is None:
            raise unknown_char(span, legend)
        if not testable:
            raise InputError(f"`{char}` is not one tile or entity, so it can't be written", span)
        if setting.tiles_selected(meaning) is None:
            hints = ["narrow the operation instead, with `where(...)`"]
            raise InputError(f"`{char}` can only test for tiles and traits", span, hints)
        return meaning

    sides, marks = drawn_rows(declaration), []
    width, height = len(sides[0][0]), len(sides[0])
    if "plan" in declaration.words:
        if declaration.kind != "block":
            raise InputError("only a block can be a `plan`", declaration.span)
        for y, layer in enumerate(sides):
            for z, row in enumerate(layer):
                found = (read(*cell, writable=True, testable=False) for cell in row)
                marks += [Mark(x, y, None, write, z) for x, write in enumerate(found) if write]
        return Shape(width, len(sides), tuple(marks), height)
    for y in range(height):
        for x in range(width):
            cells = [side[height - 1 - y][x] for side in sides]
            if declaration.kind == "pattern":
                test = read(*cells[0], writable=False, testable=True)
                same = cells[0][0] == cells[1][0]
                write = None if same else read(*cells[1], writable=True, testable=False)
            else:
                meaning = read(*cells[0], writable=True, testable=True)
                writes = meaning is not None and meaning.op in _WRITABLE
                test, write = (None, meaning) if writes else (meaning, None)
            if test or write:
                marks.append(Mark(x, y, test, write))
    return Shape(width, height, tuple(marks))


@lru_cache(maxsize=1024)
def _variants(shape: Shape, words: tuple[str, ...], setting: Setting | None) -> tuple[Shape, ...]:
    """With no `setting`, nothing has a direction, and every build can share the answer."""
    return tuple(dict.fromkeys(variants(shape, words, partial(_moved, setting))))


def variants(first: T, words: Sequence[str], moved: Callable[[T, str], T]) -> list[T]:
    """All that a drawing's words allow. `moved` flips along "x" or "y", or makes a "turn"."""
    found = [first]
    for axis in "xy":
        found += [moved(variant, axis) for variant in found if axis in words]
    for index in range(3 * len(found) if "turn" in words else 0):
        found.append(moved(found[index], "turn"))
    return found


def _moved(setting: Setting | None, shape: Shape, how: str) -> Shape:
    def turned(value: Selection | None) -> Selection | None:
        return turned_selection(setting, value, VARIANT_AXES[how]) if setting and value else value

    width, height, _, _ = shape
    marks = [Mark(x, y, turned(test), turned(write), z) for x, y, test, write, z in shape.marks]
    if how == "turn":
        moved = [mark._replace(x=height - 1 - mark.y, y=mark.x) for mark in marks]
        width, height = height, width
    elif how == "x":
        moved = [mark._replace(x=width - 1 - mark.x) for mark in marks]
    else:
        moved = [mark._replace(y=height - 1 - mark.y) for mark in marks]
    return Shape(width, height, tuple(sorted(moved, key=lambda mark: (mark.y, mark.x))))
