"""Operations that find room for things, without overwriting what is there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from levelc.algorithms.grid import Array
from levelc.base.errors import InputError
from levelc.expand.call import SIDES, SIZE, Call, operation
from levelc.expand.matcher import CellTest, Fit, Matcher, codes_of
from levelc.expand.operations.choices import leave_open
from levelc.expand.operations.writes import AIR_TILE
from levelc.language import values as v
from levelc.language.drawings import Drawing, Mark, Shape
from levelc.model.selection import NOWHERE, SOLID, Op, Selection
from levelc.solve.choice import OPTIONAL, SPARE

LIMITS = ("times?", "until?")


def rounds(call: Call) -> Iterator[None]:
    """Yields for as long as the `times` and `until` arguments allow another go."""
    left = call.get("times", call.amount, -1)
    while left and not call.get("until", v.truth, False):
        call.expander.spend()
        left -= 1
        yield


def _block_test(call: Call, mark: Mark) -> CellTest:
    canvas = call.canvas
    if mark.test:
        return codes_of(canvas, mark.test), False
    if mark.write == AIR_TILE:
        return frozenset((canvas.tiles.free, canvas.setting.air, canvas.tiles.outside)), False
    over_air = SPARE in call.words or (mark.write is not None and mark.write.op == Op.ENTITY)
    return frozenset((canvas.tiles.free, *[canvas.setting.air] * over_air)), True


def _keep_open(call: Call, cells: Array) -> None:
    for copy in call.canvas.copies(cells, call.scope.copying):
        if len(free := copy[call.canvas.tiles.is_free(copy)]):
            call.frame.write(free, AIR_TILE)


@operation("scatter open (Ledge, Pillar)", ("*blocks", *LIMITS), (("open", SPARE), *SIDES[:2]))
def scatter(call: Call) -> None:
    drawings = call.need("blocks", lambda value: call.drawings(value, "block"))
    sides = [next((n for n in (0, 1) if words[n] in call.words), None) for words in SIDES[:2]]
    matcher = Matcher(call.canvas, call.scope, drawings, partial(_block_test, call), True, sides)
    for index, drawing in enumerate(drawings):
        call.expander.note_fit(drawing, matcher.has_room(index))
    free = call.canvas.tiles.is_free(call.canvas.cells_of(call.scope))
    if SPARE not in call.words and not free.any():
        call.idle = "this found no free cells: all have been written, if only with air"
    fits = (
        fit for fit in matcher.draw(call.dice, repeats=False) if _unoccupied(call, matcher, fit)
    )
    for _ in rounds(call):
        fit = next(fits, None)
        if fit is None:
            break
        call.note_use(drawings[fit.drawing])
        groups = matcher.cells_by_value(fit)
        for cells in groups.values():
            _keep_open(call, cells)
        groups.pop(AIR_TILE, None)
        if "open" in call.words or SPARE in call.words:
            kind = SPARE if SPARE in call.words else OPTIONAL
            leave_open(call, kind, drawings[fit.drawing].name, partial(call.write_all, groups))
        else:
            call.write_all(groups)


def _unoccupied(call: Call, matcher: Matcher, fit: Fit) -> bool:
    """A block overwrites no entity, any more than it does a tile."""
    entities = call.canvas.entities.stacks
    return not entities or not any(
        cell in entities
        for value, cells in matcher.cells_by_value(fit).items()
        if value != AIR_TILE
        for copy in call.canvas.copies(cells, call.scope.copying)
        for cell in copy.tolist()
    )


@operation(
    "spot(4, 3, gap = 2) { Island }",
    ("width", "height", "gap?"),
    SIDES[:2],
    braces="body",
    idle="this found no box of that size, with its gap, in cells that no step has written",
)
def spot(call: Call) -> None:
    """Find a free box with open cells round it, but solid ones on the sides that are named."""
    (width, height, _), gap = call.size(), call.get("gap", call.amount, 0)
    most = 2 if call.scope.copying else 1  # Half of the box may be beyond a mirror.
    if not (0 < width <= most * call.scope.size[0] and 0 < height <= most * call.scope.size[1]):
        return
    gap = min(gap, max(call.canvas.size))
    names = (*SIDES[0], *SIDES[1])
    left, right, bottom, top = (1 if side in call.words else gap for side in names)
    marks = []
    for x in range(-left, width + right):
        for y in range(-bottom, height + top):
            beyond = zip(names, (x < 0, x >= width, y < 0, y >= height), strict=True)
            sides = [side for side, is_beyond in beyond if is_beyond]
            if not any(side in call.words for side in sides):
                marks.append(Mark(x + left, y + bottom, None, AIR_TILE if sides else NOWHERE))
            elif len(sides) == 1:
                marks.append(Mark(x + left, y + bottom, Selection(Op.TRAIT, (SOLID,)), None))
    shape = Shape(left + width + right, bottom + height + top, tuple(marks))
    drawing = Drawing("", call.step.span, 1, (shape,))
    matcher = Matcher(
        call.canvas, call.scope, [drawing], partial(_block_test, call), straddles=True
    )
    fits = matcher.candidates()
    while fits:
        fit = fits.pop(call.dice.below(len(fits)))
        if matcher.spoils_itself(fit) or not _unoccupied(call, matcher, fit):
            continue
        margin = matcher.cells_by_value(fit).get(AIR_TILE)
        if margin is not None:
            _keep_open(call, margin)
        call.run(matcher.box(fit).box((left, bottom, 0), (width, height, 1)))
        return


@operation(
    "sow(8, 5, 7, 5, at = height + 1) { Tree }",
    ("every", *SIZE, "at?", "on?", "over?", "apart?", "variants?"),
    braces="body",
)
def sow(call: Call) -> None:
    """In an endless level, `expand.endless` does the work instead."""
    hint = "use `scatter`, or end the `level` line with `endless`"
    raise InputError("`sow` is for endless levels", hints=[hint])
