"""Finding where drawings fit in a scope, again and again as they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import permutations
from typing import NamedTuple

import numpy as np

from levelc.algorithms.grid import Array
from levelc.algorithms.isometry import UNTURNED
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.expand.canvas import Canvas
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language.drawings import Drawing, Mark, Shape
from levelc.language.values import shares
from levelc.model.copying import Copying
from levelc.model.directions import behaviour, has_direction, turned_selection
from levelc.model.selection import Op, Selection

# What a mark asks of its cell: the codes that it accepts, and whether it must be in the scope.
CellTest = tuple[frozenset[int], bool]


class Fit(NamedTuple):
    drawing: int
    shape: int
    at: int  # The position of its bottom left corner in the window.


class _CompiledShape(NamedTuple):
    drawing: int
    shape: Shape
    tests: list[tuple[int, frozenset[int]]]  # By offset in the window.
    room: Array  # Where the scope has room for it, whatever the cells hold.
    anchors: list[int]  # The offsets that need that room.


class Matcher:
    """Works in a window: the scope's box, with a margin for the parts that may hang outside.

    Where writes are copied, a drawing fits only if every copy of it does, and none spoils another.
    If it `straddles`, it may also reach into a copy of the scope: across a mirror, only where it is
    its own reflection. `sides` has 0 or 1 for an axis if it must lie against that end of the scope.
    """

    def __init__(
        self,
        canvas: Canvas,
        scope: Scope,
        drawings: Sequence[Drawing],
        test_of: Callable[[Mark], CellTest],
        straddles: bool = False,
        sides: Sequence[int | None] = (),
    ) -> None:
        self.canvas, self.scope, self.drawings = canvas, scope, drawings
        shapes = [
            (index, shape) for index, drawing in enumerate(drawings) for shape in drawing.shapes
        ]
        if any(shape.depth for _, shape in shapes):
            raise InputError("a block with a depth of its own can only be stamped")
        kinds = {mark[2:]: mark for _, shape in shapes for mark in shape.marks}
        self._turned = partial(turned_selection, canvas.setting, axes=scope.axes)
        self._cell_tests = cell_tests = {
            kind: test_of(mark._replace(test=mark.test and self._turned(mark.test)))
            for kind, mark in kinds.items()
        }
        self._margin = mx, my = max(s.width for _, s in shapes), max(s.height for _, s in shapes)
        width, height, depth = scope.size
        self._window = (width + 2 * mx, height + 2 * my, depth)
        windows = scope.box((-mx, -my, 0), self._window).copies()
        self.numbers, *self._reflections = (canvas.numbers(window).ravel() for window in windows)
        inside = np.zeros(self._window, dtype=bool)
        inside[mx : mx + width, my : my + height] = scope.included
        self.inside: Array = inside.ravel() & (self.numbers != OUTSIDE)
        if canvas.locks:
            self.inside &= ~canvas.locks.locked[self.numbers]
        usable = self.inside
        if straddles and scope.copying:
            # Half of such a drawing would be lost to a copy that can't be written.
            if canvas.locks:
                for numbers in self._reflections:
                    self.inside &= ~canvas.locks.locked[numbers]
            reflected = np.concatenate([numbers[self.inside] for numbers in self._reflections])
            usable = self.inside | np.isin(self.numbers, reflected[reflected != OUTSIDE])
        self._numbers: list[int] = self.numbers.tolist()
        self._copies: list[list[int]] = [self._numbers, *(n.tolist() for n in self._reflections)]
        self._can_meet_itself = bool(scope.copying) or any(canvas.setting.wrap)
        self._spoilt: dict[Fit, bool] = {}
        self._in_reflection = cache(partial(_reflected_codes, canvas, scope.copying))
        self._seen = canvas.tiles.seen.data
        corners = np.arange(inside.size).reshape(self._window)[: width + mx, : height + my].ravel()
        self._shapes: list[_CompiledShape] = []
        for index, shape in shapes:
            room = corners
            marks = [mark for mark in shape.marks if cell_tests[mark[2:]][1]]
            marks = marks or [mark for mark in shape.marks if mark.write]
            anchors = [self.offset(mark) for mark in marks]
            for axis, end in ((axis, end) for axis, end in enumerate(sides) if end is not None):
                outermost = (min, max)[end](mark[:2][axis] for mark in marks)
                wanted = self._margin[axis] + end * (scope.size[axis] - 1) - outermost
                room = room[np.unravel_index(room, self._window)[axis] == wanted]
            for offset in anchors:
                room = room[usable[room + offset]]
            if usable is not self.inside:
                room = room[self.inside[room[:, None] + anchors].any(axis=1)]
            # The most particular tests go first, as they are the likeliest to fail.
            tests = [(self.offset(mark), cell_tests[mark[2:]][0]) for mark in shape.marks]
            tests.sort(key=lambda test: len(test[1]))
            self._shapes.append(_CompiledShape(index, shape, tests, room, anchors))
        self._awakened: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
        self._rooms = [set(shape.room.tolist()) for shape in self._shapes]

    def offset(self, mark: Mark) -> int:
        return (mark.x * self._window[1] + mark.y) * self._window[2]

    def shape(self, fit: Fit) -> Shape:
        return self._shapes[fit.shape].shape

    def written_spots(self, fit: Fit) -> list[int]:
        """As positions in the window."""
        return [fit.at + self.offset(mark) for mark in self.shape(fit).marks if mark.write]

    def box(self, fit: Fit) -> Scope:
        column, z = divmod(fit.at, self._window[2])
        x, y = divmod(column, self._window[1])
        shape = self.shape(fit)
        return self.scope.box(
            (x - self._margin[0], y - self._margin[1], z), (shape.width, shape.height, 1)
        )

    def has_room(self, drawing: int) -> bool:
        return any(len(shape.room) for shape in self._shapes if shape.drawing == drawing)

    def scan(self) -> list[Fit]:
        """Every fit there is now."""
        return [fit for fit in self.candidates() if not self.spoils_itself(fit)]

    def candidates(self) -> list[Fit]:
        """Where the cells suit a drawing. It is slower to ask whether each spoils itself."""
        seen = self.canvas.tiles.seen[self.numbers]
        reflections = [self.canvas.tiles.seen[numbers] for numbers in self._reflections]
        accepted: dict[frozenset[int], Array] = {}
        fits = []
        for index, shape in enumerate(self._shapes):
            places = shape.room
            for offset, codes in shape.tests:
                if codes not in accepted:
                    accepted[codes] = self._table(codes)[seen]
                    for reflection in reflections:
                        accepted[codes] &= self._table(self._in_reflection(codes))[reflection]
                places = places[accepted[codes][places + offset]]
            fits += [Fit(shape.drawing, index, at) for at in places.tolist()]
        return fits

    def _table(self, codes: frozenset[int]) -> Array:
        table = np.zeros(self.canvas.tiles.outside + 1, dtype=bool)
        table[list(codes)] = True
        return table

    def holds(self, fit: Fit) -> bool:
        seen, numbers, at = self._seen, self._numbers, fit.at
        tests = self._shapes[fit.shape].tests
        return all(seen[numbers[at + offset]] in codes for offset, codes in tests) and all(
            seen[copy[at + offset]] in self._in_reflection(codes)
            for copy in self._copies[1:]
            for offset, codes in tests
        )

    def spoils_itself(self, fit: Fit) -> bool:
        """Whether a reflection, or a part that comes round a wrap, lands where it must not."""
        if self._can_meet_itself and fit not in self._spoilt:
            self._spoilt[fit] = self._is_lopsided(fit) or self._clashes(fit)
        return self._spoilt.get(fit, False)

    def _is_lopsided(self, fit: Fit) -> bool:
        """Whether it reaches out of the scope, and doesn't agree with its copies there."""
        spots = [fit.at + offset for offset in self._shapes[fit.shape].anchors]
        if len(inside := [spot for spot in spots if self.inside[spot]]) == len(spots):
            return False
        copies = {frozenset(copy[spot] for spot in spots) for copy in self._copies}
        making = inside if any(isometry.reflects for isometry in self.scope.copying) else spots
        written = {copy[spot] for copy in self._copies for spot in making}
        # Copies that differ may not overlap. In a mirror, the part inside must make all the rest.
        return sum(map(len, copies)) != len(written)

    def _clashes(self, fit: Fit) -> bool:
        landed: dict[int, dict[int, Mark]] = {}
        for mark in self.shape(fit).marks:
            spot = fit.at + self.offset(mark)
            for copy in self._copies:
                landed.setdefault(copy[spot], {})[spot] = mark
        landed.pop(OUTSIDE, None)
        return any(
            mark.write and not self._allows(other, mark.write)
            for marks in landed.values()
            if len(marks) > 1
            for mark, other in permutations(marks.values(), 2)
        )

    def _allows(self, mark: Mark, value: Selection) -> bool:
        """Whether a mark still has its way when another writes this in its cell."""
        if mark.write:
            return mark.write == value
        if value.op == Op.ENTITY:
            return True
        # What a `spot` will hold isn't known, and a blend may be any of its tiles.
        numbers, value = self.canvas.setting.tile_numbers, self._turned(value)
        written = {numbers.get(t.args[0], -1) if t.op == Op.TILE else -1 for _, t in shares(value)}
        return not mark.test or written <= self._cell_tests[mark[2:]][0]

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
                for fit in self.candidates():
                    offer(fit)
                if not any(pools):
                    return
            weights = [d.weight * bool(p) for d, p in zip(self.drawings, pools, strict=True)]
            pool = pools[dice.weighted(weights)]
            while pool:
                index = dice.below(len(pool))
                fit, pool[index] = pool[index], pool[-1]
                pool.pop()
                holds = self.holds(fit)
                if holds and self.spoils_itself(fit):
                    continue  # It always will, so it stays in `pooled`.
                if repeats or not holds:
                    pooled.discard(fit)
                if holds:
                    spots = self.written_spots(fit)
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
                        (shape.drawing, index, offset)
                        for index, shape in enumerate(self._shapes)
                        for offset, codes in shape.tests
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


def _reflected_codes(canvas: Canvas, copying: Copying, codes: frozenset[int]) -> frozenset[int]:
    """What a copy accepts. It may be beyond the edge, and tiles and blocks turn with it."""
    if canvas.setting.minecraft:
        blocks = [tile.name.partition("[")[0] for tile in canvas.setting.tiles]
        wanted = {block for code, block in enumerate(blocks) if code in codes}
        codes |= {code for code, block in enumerate(blocks) if block in wanted}
    elif directed := [n for n, t in enumerate(canvas.setting.tiles) if has_direction(t)]:
        tiles = canvas.setting.tiles
        wanted_ways = {
            behaviour(tiles[n], isometry.axes)
            for n in directed
            if n in codes
            for isometry in copying
        }
        codes |= {n for n in directed if behaviour(tiles[n], UNTURNED) in wanted_ways}
    return codes | {canvas.tiles.outside}


def codes_of(canvas: Canvas, selection: Selection) -> frozenset[int]:
    """The codes that a test accepts. A free cell counts as air, and an undecided one as nothing."""
    tiles = canvas.setting.tiles_selected(selection)
    assert tiles is not None
    free = [canvas.tiles.free] if tiles[canvas.setting.air] else []
    return frozenset([*np.flatnonzero(tiles).tolist(), *free])
