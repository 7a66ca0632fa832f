"""Operations that write to their scope."""

from __future__ import annotations

import numpy as np

from levelc.algorithms.grid import Vec
from levelc.base.errors import InputError
from levelc.expand.call import ALIGNMENT, Call, operation
from levelc.expand.scope import OUTSIDE, Scope
from levelc.language import values as v
from levelc.language.drawings import Shape
from levelc.model.selection import AIR, SOLID, Op, Selection

AIR_TILE = Selection(Op.TILE, (AIR,))
_STANDING = ("bottom", "middle")


@operation("fill(surface)", ("tile",))
def fill(call: Call) -> None:
    tile = call.need("tile", v.paint)
    call.frame.write(call.canvas.cells_of(call.scope), tile)


@operation("rest(air)", ("tile",))
def rest(call: Call) -> None:
    tile, cells = call.need("tile", v.paint), call.canvas.cells_of(call.scope)
    call.frame.write(free := cells[call.canvas.tiles.is_free(cells)], tile)
    if not len(free):
        call.idle = "this found no free cells: all have been written, if only with air"


@operation("put(powerup)", ("entity",), ALIGNMENT)
def put(call: Call) -> None:
    entity = call.need("entity", v.entity)
    wanted = call.aligned((1, 1, 1), _STANDING)
    if call.canvas.setting.minecraft and "top" not in call.words:
        wanted = (wanted[0], 0, wanted[2])  # Mobs stand, whichever side they are put at.
    # The nearest cell of the scope serves: if it can be, one with no wall or entity in it.
    numbers = call.canvas.numbers(call.scope)
    usable = call.scope.included & (numbers != OUTSIDE)
    copies = np.array([numbers, *map(call.canvas.numbers, call.scope.copies()[1:])])
    walled = call.canvas.setting.having(SOLID)[call.canvas.tiles.drafted(copies)]
    taken = (walled | np.isin(copies, list(call.canvas.entities.stacks))) & (copies != OUTSIDE)
    vacant = usable & ~taken.any(axis=0)
    if len(cells := np.argwhere(vacant if vacant.any() else usable)):
        nearest = cells[((cells - wanted) ** 2).sum(axis=1).argmin()]
        call.frame.write(numbers[tuple(nearest)].reshape(1), entity)
    else:
        call.idle = f"this put no `{entity.args[0]}`, as its scope lies outside the level"


@operation("stamp top left (Ledge)", ("*blocks",), ALIGNMENT)
def stamp(call: Call) -> None:
    width, height, depth = call.scope.size
    fitting = []
    for drawing in (drawings := call.need("blocks", lambda value: call.drawings(value, "block"))):
        shapes = [
            s
            for s in drawing.shapes
            if s.width <= width and s.height <= height and s.depth <= depth
        ]
        call.expander.note_fit(drawing, bool(shapes), call.scope)
        if shapes and drawing.weight:
            fitting.append(drawing._replace(shapes=tuple(shapes)))
    if not fitting:
        # Its region, its road and its story would tell of a building that isn't there.
        for prefab in (drawing for drawing in drawings if drawing.is_prefab and drawing.weight):
            hint = "make the scope larger, or test its size first, as in `if size.x >= 9 { ... }`"
            message = f"`{prefab.name}` doesn't fit: {prefab.against(call.scope.size)}"
            raise InputError(message, hints=[hint])
        return
    drawing = fitting[call.dice.weighted([drawing.weight for drawing in fitting])]
    call.note_use(drawing)
    shape = drawing.shapes[call.dice.below(len(drawing.shapes))]
    size = (shape.width, shape.height, shape.depth or depth)
    part = call.scope.part(call.aligned(size, _STANDING), size)
    draw(call, shape, part)


def draw(call: Call, shape: Shape, scope: Scope) -> None:
    numbers = np.where(scope.included, call.canvas.numbers(scope), OUTSIDE)
    places: dict[Selection, list[Vec]] = {}
    for mark in shape.marks:
        if mark.write:
            places.setdefault(mark.write, []).append((mark.x, mark.y, mark.z))
    # Entities go first, as each clears its cell.
    for value in sorted(places, key=lambda value: value.op != Op.ENTITY):
        cells = numbers[tuple(np.array(places[value]).T[: 3 if shape.depth else 2])].ravel()
        if value.op == Op.ENTITY:
            call.frame.write(cells[cells != OUTSIDE], AIR_TILE)
        call.frame.write(cells[cells != OUTSIDE], value)


@operation("nothing")
def nothing(call: Call) -> None:
    """Leave the scope as it is."""
