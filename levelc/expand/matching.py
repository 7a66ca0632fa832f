"""Finding where drawings fit in a scope, again and again as they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levelc.dice import Dice
from levelc.errors import InputError
from levelc.expand.canvas import Canvas
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language.drawings import Drawing, Mark, Shape
from levelc.level.grid import Array
from levelc.level.selection import Selection

# What a mark asks of its cell: the codes that it accepts, and whether it must be in the scope.
Demand = tuple[frozenset[int], bool]


class Fit(NamedTuple):
    drawing: int
    shape: int
    at: int  # The position of its bottom left corner in the window.


class _Probe(NamedTuple):
    drawing: int
    shape: Shape
    tests: list[tuple[int, frozenset[int]]]  # By offset in the window.
    room: Array  # Where the scope has room for it, whatever the cells hold.


class Matcher:
    """Works in a window: the scope's box, with a margin for the parts that may hang outside."""

    def __init__(
        self,
        canvas: Canvas,
        scope: Scope,
        drawings: Sequence[Drawing],
        demand: Callable[[Mark], Demand],
    ) -> None:
        self.canvas, self.scope, self.drawings = canvas, scope, drawings
        shapes = [
            (index, shape) for index, drawing in enumerate(drawings) for shape in drawing.shapes
        ]
        if any(shape.depth for _, shape in shapes):
            raise InputError("a block with a depth of its own can only be stamped")
        kinds = {mark[2:]: mark for _, shape in shapes for mark in shape.marks}
        demands = {kind: demand(mark) for kind, mark in kinds.items()}
        self._margin = mx, my = max(s.width for _, s in shapes), max(s.height for _, s in shapes)
        width, height, depth = scope.size
        self._window = (width + 2 * mx, height + 2 * my, depth)
        self.numbers: Array = canvas.numbers(scope.box((-mx, -my, 0), self._window)).ravel()
        inside = np.zeros(self._window, dtype=bool)
        inside[mx : mx + width, my : my + height] = scope.included
        self.inside: Array = inside.ravel() & (self.numbers != OUTSIDE)
        if canvas.locked is not None:
            self.inside &= ~canvas.locked[self.numbers]
        self._numbers: list[int] = self.numbers.tolist()
        self._seen = canvas.seen.data
        corners = np.arange(inside.size).reshape(self._window)[: width + mx, : height + my].ravel()
        self._probes: list[_Probe] = []
        for index, shape in shapes:
            room = corners
            anchors = [mark for mark in shape.marks if demands[mark[2:]][1]]
            for mark in anchors or [mark for mark in shape.marks if mark.write]:
                room = room[self.inside[room + self.offset(mark)]]
            # The most particular tests go first, as they are the likeliest to fail.
            tests = [(self.offset(mark), demands[mark[2:]][0]) for mark in shape.marks]
            self._probes.append(_Probe(index, shape, sorted(tests, key=lambda t: len(t[1])), room))
        self._awakened: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
        self._rooms = [set(probe.room.tolist()) for probe in self._probes]

    def offset(self, mark: Mark) -> int:
        return (mark.x * self._window[1] + mark.y) * self._window[2]

    def shape(self, fit: Fit) -> Shape:
        return self._probes[fit.shape].shape

    def box(self, fit: Fit) -> Scope:
        column, z = divmod(fit.at, self._window[2])
        x, y = divmod(column, self._window[1])
        shape = self.shape(fit)
        return self.scope.box(
            (x - self._margin[0], y - self._margin[1], z), (shape.width, shape.height, 1)
        )

    def has_room(self, drawing: int) -> bool:
        return any(len(probe.room) for probe in self._probes if probe.drawing == drawing)

    def scan(self) -> list[Fit]:
        """Every fit there is now."""
        seen = self.canvas.seen[self.numbers]
        accepted: dict[frozenset[int], Array] = {}
        fits = []
        for index, probe in enumerate(self._probes):
            places = probe.room
            for offset, codes in probe.tests:
                if codes not in accepted:
                    table = np.zeros(self.canvas.outside + 1, dtype=bool)
                    table[list(codes)] = True
                    accepted[codes] = table[seen]
                places = places[accepted[codes][places + offset]]
            fits += [Fit(probe.drawing, index, at) for at in places.tolist()]
        return fits

    def holds(self, fit: Fit) -> bool:
        seen, numbers, at = self._seen, self._numbers, fit.at
        return all(
            seen[numbers[at + offset]] in codes for offset, codes in self._probes[fit.shape].tests
        )

    def draw(self, dice: Dice, repeats: bool) -> Iterator[Fit]:
        """Random fits, one at a time, until none is left. The caller writes each before the next.

        A drawing is picked by weight, and then one of its fits. Unless it `repeats`, a fit that
        still holds after being written is not offered again.
        """
        pools: list[list[Fit]] = [[] for _ in self.drawings]
        pooled: set[Fit] = set()

        def offer(fit: Fit) -> None:
            if fit not in pooled and self.drawings[fit.drawing].weight:
                pooled.add(fit)
                pools[fit.drawing].append(fit)

        while True:
            if not any(pools):
                # Mirrored copies and wraps make fits that following the writes can miss.
                for fit in self.scan():
                    offer(fit)
                if not any(pools):
                    return
            pool = pools[
                dice.weighted(
                    [d.weight * bool(p) for d, p in zip(self.drawings, pools, strict=True)]
                )
            ]
            while pool:
                index = dice.below(len(pool))
                fit, pool[index] = pool[index], pool[-1]
                pool.pop()
                holds = self.holds(fit)
                if repeats or not holds:
                    pooled.discard(fit)
                if holds:
                    spots = [
                        fit.at + self.offset(mark) for mark in self.shape(fit).marks if mark.write
                    ]
                    before = [self._seen[self._numbers[spot]] for spot in spots]
                    yield fit
                    for new in self._made_possible(spots, before):
                        offer(new)
                    break

    def _made_possible(self, spots: list[int], before: list[int]) -> Iterator[Fit]:
        for spot, old in zip(spots, before, strict=True):
            if (new := self._seen[self._numbers[spot]]) != old:
                if (old, new) not in self._awakened:
                    self._awakened[old, new] = [
                        (probe.drawing, index, offset)
                        for index, probe in enumerate(self._probes)
                        for offset, codes in probe.tests
                        if new in codes and old not in codes
                    ]
                for drawing, index, offset in self._awakened[old, new]:
                    if spot - offset in self._rooms[index]:
                        yield Fit(drawing, index, spot - offset)

    def cells_by_value(self, fit: Fit) -> dict[Selection, Array]:
        """The cells that a fit writes, grouped by the tile or entity written."""
        groups: dict[Selection, list[int]] = {}
        for mark in self.shape(fit).marks:
            if mark.write and (cell := self._numbers[fit.at + self.offset(mark)]) != OUTSIDE:
                groups.setdefault(mark.write, []).append(cell)
        return {value: np.array(cells) for value, cells in groups.items()}


def codes_of(canvas: Canvas, selection: Selection) -> frozenset[int]:
    """The codes that a test accepts. A free cell counts as air, and an undecided one as nothing."""
    tiles = canvas.setting.tiles_selected(selection)
    assert tiles is not None
    free = [canvas.free] if tiles[canvas.setting.air] else []
    return frozenset([*np.flatnonzero(tiles).tolist(), *free])
