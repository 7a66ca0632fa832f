"""The exits of drawn rooms, and the doorways where they meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from levelc.expand.passages import HEADINGS, Heading
from levelc.language.drawings import Drawing, Shape
from levelc.model.level import Setting
from levelc.model.selection import AIR, DEADLY, SOLID, Op, Selection

Cell = tuple[int, int]
Exit = tuple[Heading, range]  # The way that it faces, and its cells along that side.
_AIR = Selection(Op.TILE, (AIR,))


class Template:
    """One variant of a block, as a room. Its undrawn cells are air.

    `marked` selects the tiles that mark exits. Without it, every open cell of the border is part of
    one. A corner never is, as it faces two ways.
    """

    def __init__(
        self, drawing: Drawing, shape: Shape, setting: Setting, marked: Selection | None
    ) -> None:
        self.drawing, self.shape, self.size = drawing, shape, (shape.width, shape.height)
        self.entities = [m for m in shape.marks if m.write and m.write.op == Op.ENTITY]
        self.tiles = {(x, y): _AIR for x in range(shape.width) for y in range(shape.height)} | {
            (m.x, m.y): m.write for m in shape.marks if m.write and m.write.op != Op.ENTITY
        }
        border = {
            cell: self.tiles[cell]
            for heading in HEADINGS
            for cell in self.cells((heading, range(self.size[1 - heading[0]])))
        }

        def having(wanted: Selection) -> set[Cell]:
            kinds = {*border.values()}
            both = {k: setting.tiles_selected(Selection(Op.AND, (k, wanted))) for k in kinds}
            found = {kind for kind, tiles in both.items() if tiles is not None and tiles.any()}
            return {cell for cell, tile in border.items() if tile in found}

        solid, deadly = (having(Selection(Op.TRAIT, (trait,))) for trait in (SOLID, DEADLY))
        walls = Counter(tile for cell, tile in border.items() if cell in solid)
        self.wall = max(walls, key=walls.__getitem__, default=None)
        self.openings = having(marked) if marked else {*border} - solid - deadly
        self.exits = self.runs(self.openings)

    def cells(self, way: Exit) -> list[Cell]:
        (axis, sign), along = way
        edge = self.size[axis] - 1 if sign > 0 else 0
        return [(at, edge) if axis else (edge, at) for at in along]

    def runs(self, cells: set[Cell]) -> list[Exit]:
        """Each unbroken row of these cells along a side."""
        found = []
        for heading in HEADINGS:
            side, start = range(1, self.size[1 - heading[0]] - 1), 1
            for is_in, run in groupby(cell in cells for cell in self.cells((heading, side))):
                along = range(start, start := start + len([*run]))
                found += [(heading, along)] * is_in
        return found

    def pieces(self, cells: set[Cell]) -> list[Exit]:
        """Their runs, and then each corner among them."""
        runs = self.runs(cells)
        corners = sorted(cells.difference(*map(self.cells, runs)))
        return runs + [((0, 1 if x else -1), range(y, y + 1)) for x, y in corners]

    def has(self, way: Exit) -> bool:
        heading, along = way
        return any(h == heading and overlap(run, along) == along for h, run in self.exits)


class Placement(NamedTuple):
    """A template, with its bottom left cell."""

    template: Template
    at: Cell

    def own(self, way: Exit) -> Exit:
        """From the layout's coordinates to the template's."""
        return way[0], moved(way[1], -self.at[1 - way[0][0]])


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def moved(along: range, by: int) -> range:
    return range(along.start + by, along.stop + by)


def reverse(way: Exit) -> Exit:
    (axis, sign), along = way
    return (axis, -sign), along


def doorways(first: Placement, second: Placement, wide: int) -> Iterator[Exit]:
    """Where exits meet, seen from the first room."""
    for axis, sign in HEADINGS:
        low, high = (first, second)[::sign]
        if low.at[axis] + low.template.size[axis] != high.at[axis]:
            continue
        ends = second.template.exits
        facing = [moved(run, second.at[1 - axis]) for h, run in ends if h == (axis, -sign)]
        for heading, run in first.template.exits:
            for other in facing if heading == (axis, sign) else ():
                if len(shared := overlap(moved(run, first.at[1 - axis]), other)) >= wide:
                    yield heading, shared


def beyond(
    room: Placement, way: Exit, template: Template, slot: Cell, wide: int
) -> Iterator[tuple[Placement, Exit]]:
    """Each place on the slots where a template would meet an exit of a room, with the doorway."""
    (axis, sign), along = way[0], moved(way[1], room.at[1 - way[0][0]])
    edge = room.at[axis] + (room.template.size[axis] if sign > 0 else -template.size[axis])
    step = slot[1 - axis]
    for heading, run in template.exits:
        if heading == (axis, -sign):
            lowest = -((run.stop - 1 - along.start) // step) * step
            for start in range(lowest, along.stop - run.start, step):
                if len(shared := overlap(along, moved(run, start))) >= wide:
                    at = (start, edge) if axis else (edge, start)
                    yield Placement(template, at), (way[0], shared)
