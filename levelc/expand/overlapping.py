"""`wang overlapping`: filling a scope so that every small square of it is one of the samples'."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from levelc.algorithms.grid import Array
from levelc.algorithms.logic import FALSE
from levelc.algorithms.quilting.edge_matching import GaveUp, Tiling, Wish
from levelc.algorithms.quilting.pinned_cells import UNDRAWN
from levelc.base import limits
from levelc.base.errors import InputError
from levelc.expand.call import Call
from levelc.expand.expander import DraftFailed
from levelc.expand.open_tilings import offer, options_at_fault
from levelc.expand.swatches import Swatches
from levelc.language.drawings import Drawing

_MOST_PATTERNS = 4000


def _bits(marked: Array) -> int:
    return int.from_bytes(np.packbits(marked, bitorder="little").tobytes(), "little")


class _Patterns:
    """The squares of some samples. `on_side` has those that lie along each side of one."""

    def __init__(self, samples: Sequence[tuple[Array, int]], side: int) -> None:
        numbers: dict[bytes, int] = {}
        weights, self.on_side = Counter[int](), [0] * 4
        for labels, weight in samples:
            squares = sliding_window_view(labels, (side, side))
            found = np.array(
                [[numbers.setdefault(s.tobytes(), len(numbers)) for s in row] for row in squares]
            )
            for number in found.ravel().tolist():
                weights[number] += weight
            for index, line in enumerate((found[0], found[-1], found[:, 0], found[:, -1])):
                self.on_side[index] |= sum(1 << number for number in set(line.tolist()))
        if len(numbers) > _MOST_PATTERNS:
            message = f"these samples have more than {_MOST_PATTERNS:,} different squares"
            raise InputError(message, hints=["lower `size`, or use fewer kinds of tile"])
        self.cells = np.frombuffer(b"".join(numbers), np.int32).reshape(-1, side, side)
        self.weights = [weights[number] for number in range(len(numbers))]
        self.edges = [
            tuple(part.tobytes() for part in (s[:-1], s[1:], s[:, :-1], s[:, 1:]))
            for s in self.cells
        ]


class _Weave:
    """A place is the lowest corner of a square."""

    def __init__(self, call: Call, drawings: Sequence[Drawing], side: int) -> None:
        self._call, self._side = call, side
        self._swatches = swatches = Swatches(call, has_depth=False)
        samples = []
        for drawing in drawings:
            for shape in drawing.shapes:
                if shape.depth or min(shape.width, shape.height) < side:
                    raise InputError(
                        f"`{drawing.name}` must be flat, and at least {side} by {side}"
                    )
                samples.append((swatches.of_shape(shape, spawns=False)[..., 0], drawing.weight))
            call.note_use(drawing, alone=False)
        self._patterns, self._size = _Patterns(samples, side), swatches.shape
        self._wraps = call.goes_round(0), call.goes_round(1)
        columns, rows = (
            n if wraps else max(1, n - side + 1)
            for n, wraps in zip(self._size, self._wraps, strict=True)
        )
        if columns * rows > limits.PATCHES:
            raise InputError(
                f"this takes {columns * rows:,} squares, and the limit is {limits.PATCHES:,}"
            )
        self._shape = columns, rows
        self._tiling = Tiling(self._patterns.edges, self._shape, self._wraps, list(self._wishes()))

    def _cells(self, place: int) -> Iterator[tuple[tuple[int, int], int, int]]:
        """Those of a square that lie in the scope, each with its position in the square."""
        (u, v), (width, height) = divmod(place, self._shape[1]), self._size
        for du, dv in product(range(min(self._side, width)), range(min(self._side, height))):
            yield ((u + du) % width, (v + dv) % height), du, dv

    def _wishes(self) -> Iterator[Wish]:
        """To suit what is drawn, and then to be along each side what the samples are along it."""
        drawn, suits = self._swatches.drawn(1).max(axis=0)[..., 0], self._swatches.suits()
        places, cells = np.arange(np.prod(self._shape)).reshape(self._shape), self._patterns.cells
        for place in places.ravel().tolist() if (drawn != UNDRAWN).any() else ():
            pinned = [(drawn[at], du, dv) for at, du, dv in self._cells(place)]
            fits = [suits[cells[:, du, dv], tile] for tile, du, dv in pinned if tile != UNDRAWN]
            if fits:
                yield place, _bits(np.all(fits, axis=0))
        lines = places[0], places[-1], places[:, 0], places[:, -1]
        for side in (side for side in (2, 3, 0, 1) if not self._wraps[side // 2]):
            yield from ((place, self._patterns.on_side[side]) for place in lines[side].tolist())

    def fill(self) -> None:
        call, cells = self._call, self._patterns.cells
        try:
            laid = self._tiling.laid(self._patterns.weights, call.dice)
        except GaveUp:
            laid = None
        if laid is None:
            hint = "lower `size`, or give more samples, or let them `flip`"
            message = "no way was found to fill this scope with the samples' squares"
            raise DraftFailed(message, call.step.span, [hint])
        labels = np.zeros(self._size, np.int32)
        for place, pattern in enumerate(laid):
            for at, du, dv in self._cells(place):
                labels[at] = cells[pattern, du, dv]
        options: dict[int, list[int]] = {}
        if (at_fault := call.at_fault()) is not None:
            places = np.ndindex(self._shape)
            near = [any(at_fault[at][0] for at, *_ in self._cells(n)) for n, _ in enumerate(places)]
            options = options_at_fault(call, self._tiling, laid, np.reshape(near, self._shape))
        self._write(labels, options)

    def _write(self, labels: Array, options: dict[int, list[int]]) -> None:
        """The solver picks cells, and not squares, as there are far fewer kinds of those."""
        call, swatches, cells = self._call, self._swatches, self._patterns.cells
        offered: dict[tuple[int, int], Counter[int]] = {}
        for place, patterns in options.items():
            for at, du, dv in self._cells(place):
                if at not in offered:
                    offered[at] = Counter()
                    for pattern, label in zip(
                        patterns, cells[patterns, du, dv].tolist(), strict=True
                    ):
                        offered[at][label] += self._patterns.weights[pattern]
        offered = {at: weights for at, weights in offered.items() if len(weights) > 1}
        sure = labels.copy()
        for at, weights in offered.items():
            sure[at] = 0 if 0 in weights else swatches.without_entities(labels[at])
        swatches.write(sure[..., None])

        def write(at: tuple[int, int], label: int) -> None:
            swatches.write(np.full((1, 1, 1), label), at)

        holds = {
            at: offer(call, at, int(labels[at]), weights, partial(write, at))
            for at, weights in offered.items()
        }
        choices = call.canvas.choices
        for place, patterns in options.items():
            spots = [(holds[at], du, dv) for at, du, dv in self._cells(place) if at in holds]
            choices.require(
                choices.logic.any(
                    choices.logic.all(held.get(square[du][dv], FALSE) for held, du, dv in spots)
                    for square in cells[patterns].tolist()
                )
            )


def weave(call: Call, drawings: Sequence[Drawing], side: int) -> None:
    if not (drawings := [drawing for drawing in drawings if drawing.weight]):
        raise InputError("every block here has a weight of 0")
    _Weave(call, drawings, side).fill()
