"""The rules of an endless level are run once, with no part in mind, and leave a script.

So no roll of the dice can depend on which part is built.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from levelc.algorithms.grid import AXES, Array
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Span
from levelc.expand.call import Call
from levelc.expand.canvas import Canvas
from levelc.expand.endless.features import Sowing, guarded
from levelc.expand.expander import Expander, Frame
from levelc.expand.operations import OPERATIONS
from levelc.expand.palette import placed, with_block
from levelc.expand.scope import Scope
from levelc.expand.write_log import Author
from levelc.language import values as v
from levelc.language.builtins.top_view import VIEW, View
from levelc.language.endless_checks import check_tree, needs_whole_map
from levelc.language.program import Program
from levelc.language.tree import Expr, Step
from levelc.language.values import Value
from levelc.minecraft.catalogue import entry_of
from levelc.model.block import parse
from levelc.model.selection import EVERYWHERE, Op, Selection
from levelc.model.terrain import Terrain
from levelc.query.top_view import TopView
from levelc.query.world import World
from levelc.query.world_fields import is_pure, of_plan, shared, varies_with_height

_WITHIN = " within"  # Under this name, which no grammar can write, is the `_Within`.
_JOINING = ("fence", "pane", "wall", "bed")


class RowRange(NamedTuple):
    """The heights of a step's scope, and how far that has moved up since the last `where`."""

    low: int
    high: int  # The first above it.
    lift: int


class Fill(NamedTuple):
    """Each option is a tile's number, with that of any upper half. `ends` are running weights."""

    rows: RowRange
    options: list[list[int]]
    ends: list[int]
    dice: Dice
    only_free: bool
    author: Author


class Where(NamedTuple):
    rows: RowRange
    cells: Selection
    span: Span
    steps: list[Action]


Action: TypeAlias = Fill | Where | Sowing


class _Within(NamedTuple):
    """The steps of the innermost `where`, how far its cells have moved up, and which they are."""

    steps: list[Action]
    lift: int
    cells: Selection


class _NoPlan(TopView):
    """It tells which axes the plan has, and no more."""

    def at(self, tree: Selection, u: Array, v: Array) -> Array:
        return self.fine(tree)

    def columns(self, selection: Selection) -> Array:
        return self.fine(selection)

    def fine(self, tree: Selection) -> Array:
        raise InputError("this needs the whole map, and this level is endless")


class _WorldFrame(Frame):
    __slots__ = ()

    def lookup(self, name: str) -> Value:
        if name == VIEW:
            program = self.expander.program
            return View(_NoPlan(program.geometry), *np.zeros((2, 1), int))
        value = super().lookup(name)
        return shared(value, self.expander.program.geometry) if name in AXES else value

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        raise needs_whole_map("count")


class Script(Expander):
    """`elevation` is the field that the heights come from, if any rule set them."""

    def __init__(self, program: Program, logged: bool) -> None:
        own = {"where": self._where, "elevate": self._elevate, "sow": self._sow}
        own |= {"fill": self._fill, "rest": self._fill, "shift": self._shift}
        operations = {name: guarded(name, program.geometry, own.get(name)) for name in OPERATIONS}
        blank = np.full((1, 1, 1), program.setting.air, np.uint16)
        super().__init__(program, operations, 0, Canvas(World(Terrain(program.setting, blank))))
        self.setting, self.geometry = program.setting, program.geometry
        self.height = 1 if self.geometry.is_flat else program.size[1]
        self.actions: list[Action] = []
        self.sowings: list[Sowing] = []
        self.elevation: Selection | None = None
        self.elevated_by: Author | None = None
        self.logged = logged
        self.start(next(program.dice.drafts(program.grammar.stages[0], 1)))

    def apply(self, value: Value, frame: Frame, span: Span, call: Expr | None = None) -> None:
        if not isinstance(frame, _WorldFrame):
            within = _Within(self.actions, 0, EVERYWHERE)
            frame = _WorldFrame(*frame).binding({_WITHIN: within})
        if call is None and v.is_paint(value):
            self._paint(v.paint(value), frame, span, False)
        else:
            super().apply(value, frame, span, call)

    def _step(self, step: Step, frame: Frame) -> Frame:
        frame = super()._step(step, frame)
        if step.kind == "let":
            return frame.binding({step.name: shared(frame.names[step.name], self.geometry)})
        return frame

    def _rows(self, frame: Frame) -> RowRange:
        low, high = (
            (0, 0) if self.geometry.is_flat else (corner[1] for corner in frame.scope.bounds())
        )
        return RowRange(low, high + 1, frame.names[_WITHIN].lift)

    def _local(self, tree: Selection, may_read: bool = True) -> Selection:
        """With the heights as they now stand, and checked."""

        def resolved(part: Selection) -> Selection:
            if part.op == Op.ELEVATION:
                return self.elevation or v.field_tree(0)
            args = (resolved(arg) if isinstance(arg, Selection) else arg for arg in part.args)
            return Selection(part.op, tuple(args))

        check_tree(tree := resolved(tree), self.geometry, may_read)
        return tree

    def _fill(self, call: Call) -> None:
        self._paint(
            call.need("tile", v.paint), call.frame, call.step.span, call.step.name == "rest"
        )

    def _paint(self, paint: Selection, frame: Frame, span: Span, only_free: bool) -> None:
        weights, tiles = zip(*v.shares(paint), strict=True)
        options = [self._numbers(tile.args[0], frame.scope) for tile in tiles]
        salt = frame.node.stream("blend", frame.scope).bits() if len(tiles) > 1 else 0
        ends, dice = np.cumsum(weights).tolist(), Dice(salt.to_bytes(8))
        action = Fill(self._rows(frame), options, ends, dice, only_free, Author(frame.node, span))
        frame.names[_WITHIN].steps.append(action)

    def _numbers(self, name: str, scope: Scope) -> list[int]:
        states = [name]
        if self.setting.minecraft and name not in self.program.grammar.names:
            if entry_of(id := parse(name).id).form in _JOINING:
                message = f"`{id}` joins the blocks beside it, which may lie in another chunk"
                raise InputError(message, hints=["write it inside a `sow(...) { ... }`"])
            states = [state for _, state in placed(name, scope.axes)]
            for state in states:
                self.setting = with_block(self.setting, state)
        return [self.setting.tile_numbers[state] for state in states]

    def _enclosing(self, call: Call) -> Selection:
        """The cells that the `where`s round a step leave it."""
        within: _Within = call.frame.names[_WITHIN]
        if within.lift and within.cells != EVERYWHERE:
            return Selection(Op.SHIFT, (within.cells, 0, within.lift, 0))
        return within.cells

    def _where(self, call: Call) -> None:
        cells = call.need("cells", lambda value: self._local(v.selection(value)))
        action = Where(self._rows(call.frame), cells, call.step.span, [])
        call.frame.names[_WITHIN].steps.append(action)
        within = _Within(action.steps, 0, Selection(Op.AND, (self._enclosing(call), cells)))
        call.run(call.scope, names={_WITHIN: within})

    def _shift(self, call: Call) -> None:
        by = call.need("y", lambda value: v.whole(v.roll(value, call.dice)))
        within: _Within = call.frame.names[_WITHIN]
        lifted = within._replace(lift=within.lift + by * call.scope.axes[1][1])
        call.run(call.scope._replace(origin=call.scope.world((0, by, 0))), names={_WITHIN: lifted})

    def _pure_enclosing(self, call: Call) -> Selection:
        if not is_pure(cells := self._enclosing(call)):
            raise InputError(
                f"`{call.step.name}` reaches other chunks, so no `where` round it can read tiles",
                hints=["use the fields that chose those tiles, as in `where(height > 0)`"],
            )
        return cells

    def _of_plan(self, tree: Selection) -> Selection:
        if varies_with_height(tree := self._local(tree, may_read=False), self.geometry):
            hint = "here a field may depend on `x` and `z` only"
            raise InputError("this varies with height, and a column has no one `y`", hints=[hint])
        return tree

    def _elevate(self, call: Call) -> None:
        def node(op: Op, *parts: Selection) -> Selection:
            return Selection(op, parts)

        field = call.need("field", lambda value: self._of_plan(v.field_tree(value)))
        step = Selection(Op.NUMBER, (1,))  # Heights are kept to the nearest thousandth.
        nudged = of_plan(node(Op.ADD, field, node(Op.DIVIDE, step, v.field_tree(2))), self.geometry)
        heights = node(Op.SUBTRACT, nudged, node(Op.MOD, nudged, step))
        if (cells := self._pure_enclosing(call)) != EVERYWHERE:
            old, inside = self.elevation or v.field_tree(0), self._of_plan(v.field_tree(cells))
            heights = node(Op.ADD, old, node(Op.MULTIPLY, inside, node(Op.SUBTRACT, heights, old)))
        self.elevation = of_plan(heights, self.geometry)
        self.elevated_by = Author(call.frame.node, call.step.span)

    def _sow(self, call: Call) -> None:
        rows = self._rows(call.frame)

        def anchors(value: Value) -> Selection:
            return self._local(v.selection(value), may_read=False)

        on = Selection(Op.AND, (self._pure_enclosing(call), call.get("on", anchors, EVERYWHERE)))
        at = call.get("at", lambda at: self._of_plan(v.field_tree(at)), v.field_tree(rows.low))
        over = call.get("over", lambda value: self._local(v.selection(value)), EVERYWHERE)
        sowing = Sowing(call, rows[:2], at, on, over, self.elevation, self.logged)
        self.sowings.append(sowing)
        call.frame.names[_WITHIN].steps.append(sowing)
