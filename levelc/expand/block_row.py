"""`wang x`: one row of blocks of any widths, which fills a scope from left to right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.base.dice import Dice
from levelc.base.errors import InputError, suggest_or_list
from levelc.expand.call import Call
from levelc.expand.operations.writes import draw
from levelc.language import values as v
from levelc.language.drawings import Drawing, Shape
from levelc.language.values import Value

_SHARES = 5040  # A block's weight is divided among its sizes and flips.


class _Piece(NamedTuple):
    drawing: Drawing
    shape: Shape
    is_flipped: bool
    west: str
    east: str
    weight: int


def edge_name(value: Value) -> str:
    return str(value) if isinstance(value, tuple) else v.show(value)


def _pieces(call: Call, drawing: Drawing) -> Iterator[_Piece]:
    program = call.expander.program
    declaration, west, east = program.grammar.names[drawing.name], "", ""
    if drawing.shapes[0].depth or {"y", "turn"} & {*declaration.words}:
        raise InputError(f"in a row, `{drawing.name}` must be flat, and can only `flip x`")
    if expr := declaration.fields.get("edges"):
        _, east, _, west = map(edge_name, program.names.env(drawing.name).evaluate(expr))
    shapes = [shape for shape in drawing.sizes if shape.height <= call.scope.size[1]]
    call.expander.note_fit(drawing, bool(shapes), call.scope)
    sides = [(False, west, east), (True, east, west)][: 1 + ("x" in declaration.words)]
    for shape in shapes if drawing.weight else ():
        weight = drawing.weight * _SHARES // (len(shapes) * len(sides))
        yield from (_Piece(drawing, shape, *side, weight) for side in sides)


def _lengths(pieces: Sequence[_Piece], end: str | None, most: int) -> dict[str, int]:
    """For each label, a bit for each length that a row which starts with it can have."""
    steps = {(piece.west, piece.shape.width, piece.east) for piece in pieces}
    found = {label: int(end in (None, label)) for a, _, b in steps for label in (a, b)}
    for length in range(1, most + 1):
        for west, width, east in steps:
            if width <= length and found[east] >> length - width & 1:
                found[west] |= 1 << length
    return found


def _row(
    pieces: Sequence[_Piece], ends: Sequence[str | None], width: int, uses: Counter[str], dice: Dice
) -> list[_Piece]:
    lengths, left, label, row = _lengths(pieces, ends[1], width), width, ends[0], list[_Piece]()
    while left:
        fitting = [
            piece
            for piece in pieces
            if label in (None, piece.west)
            and piece.shape.width <= left
            and lengths[piece.east] >> left - piece.shape.width & 1
        ]
        if not fitting:
            hint = "let a block `stretch`, or add a narrow one, and check the labels of their edges"
            raise InputError(f"no row of these blocks is exactly {width} cells long", hints=[hint])
        fitting = [p for p in fitting if not row or p.drawing is not row[-1].drawing] or fitting
        # A block grows rarer with use, so that a row doesn't go round in a short circle.
        shares = ((p.weight, p.drawing.weight, uses[p.drawing.name] * ONE) for p in fitting)
        row.append(
            piece := fitting[dice.weighted([1 + w * n // (n + 3 * u) for w, n, u in shares])]
        )
        uses[piece.drawing.name] += 1
        left, label = left - piece.shape.width, piece.east
    return row


def lay_row(call: Call, drawings: Sequence[Drawing], start: str | None, end: str | None) -> None:
    pieces = [piece for drawing in drawings for piece in _pieces(call, drawing)]
    for label, known in ((start, {p.west for p in pieces}), (end, {p.east for p in pieces})):
        if pieces and label is not None and label not in known:
            side = "start" if label is start else "end"
            raise InputError(
                f'no block can {side} with "{label}"', hints=suggest_or_list(label, known)
            )
    (width, _, depth), uses = call.scope.size, Counter[str]()
    row = _row(pieces, (start, end), width, uses, call.dice)
    if (at_fault := call.at_fault()) is not None:
        # Each run of blocks at fault is laid again, between the same labels.
        columns = np.asarray(at_fault.any(axis=(1, 2)))
        edges = accumulate(piece.shape.width for piece in row)
        marked = [
            (columns[x - p.shape.width : x].any(), p) for x, p in zip(edges, row, strict=True)
        ]
        dice, row = call.dice.fork("again", int(columns.sum())), []
        for is_at_fault, group in groupby(marked, lambda pair: pair[0]):
            run = [piece for _, piece in group]
            ends, length = (run[0].west, run[-1].east), sum(piece.shape.width for piece in run)
            row += _row(pieces, ends, length, uses, dice) if is_at_fault else run
    x = 0
    for piece in row:
        call.expander.spend()
        call.note_use(piece.drawing)
        part = call.scope.part((x, 0, 0), (piece.shape.width, piece.shape.height, depth))
        draw(call, piece.shape, part.flipped(0) if piece.is_flipped else part)
        x += piece.shape.width
