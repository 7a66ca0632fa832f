"""Running rules: depth first, in source order, with reads seeing earlier writes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES, Array
from levelc.base import limits
from levelc.base.dice import Dice
from levelc.base.errors import InputError, Span, Unsatisfied
from levelc.expand.canvas import Canvas
from levelc.expand.derivation import Node
from levelc.expand.probe import Probe
from levelc.expand.scope import Scope
from levelc.expand.write_log import Author
from levelc.language import values as v
from levelc.language.builtins.story import CANVAS
from levelc.language.builtins.top_view import VIEW, View
from levelc.language.drawings import Drawing
from levelc.language.evaluate import Env
from levelc.language.program import Program
from levelc.language.signature import Signature, bind
from levelc.language.tree import Body, Expr, Step
from levelc.language.values import Named, Point, Value
from levelc.model.directions import turned_selection
from levelc.model.history import Option
from levelc.model.report import Verdict
from levelc.model.selection import Field, Op, Selection
from levelc.solve.choice import Choice

_STEPS = {
    "in front": [(0, 0, -1)],
    "behind": [(0, 0, 1)],
    "around": [(0, 0, -1), (0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)],
}


class DraftFailed(Unsatisfied):
    """This draft can't be finished, but another might be."""


class Frame(NamedTuple):
    """Where a step runs. `inherited` names pass down to the rules called; `names` has them all."""

    expander: Expander
    node: Node
    scope: Scope
    inherited: Mapping[str, Value]
    names: Mapping[str, Value]
    regions: tuple[int, ...] = ()

    def binding(self, values: Mapping[str, Value]) -> Frame:
        return self._replace(inherited={**self.inherited, **values}, names={**self.names, **values})

    def env(self, purpose: str) -> Env:
        return Env(self, self.names, self.node.stream(purpose, self.scope))

    def lookup(self, name: str) -> Value:
        if name in ("size", "at"):
            return Point(*(self.scope.size if name == "size" else self.scope.bounds()[0]))
        if name in AXES:
            axis, sign = self.scope.axes[AXES.index(name)]
            return Field(Selection(Op.AXIS, (axis, self.scope.origin[axis], sign)))
        canvas, names = self.expander.canvas, self.expander.program.names
        if name == CANVAS:
            return canvas
        if name == VIEW:
            return View(Probe(canvas).plan, *self.columns())
        return canvas.land if canvas.land and names.is_land(name) else names.lookup(name)

    def columns(self) -> tuple[Array, Array]:
        """Where the scope lies on the plan, as two arrays that broadcast together."""
        canvas, scope = self.expander.canvas, self.scope
        lines, inside = scope.lines(canvas.size, canvas.setting.wrap)
        if scope.mask is None and inside.all():
            u, w = canvas.geometry.on_plan(lines)
            return u.reshape(-1, 1), w.reshape(1, -1)
        if canvas.geometry.is_flat:
            return canvas.geometry.on_plan(scope.positions(canvas.size, canvas.setting.wrap))
        return scope.columns(canvas.size, canvas.setting.wrap)

    def selects(self, selection: Selection, cells: Array) -> Array:
        canvas = self.expander.canvas
        if (tiles := canvas.setting.tiles_selected(selection)) is not None:
            return np.asarray(tiles[canvas.tiles.drafted(cells)])
        if not cells.size:
            return np.zeros(cells.shape, dtype=bool)
        at = np.unravel_index(cells % len(canvas.tiles.codes), canvas.size)
        return np.broadcast_to(Probe(canvas).holds(selection, at), cells.shape)

    def selected(self, selection: Selection) -> Array:
        """A mask over the scope's box, of its selected cells."""
        canvas, scope = self.expander.canvas, self.scope
        lines, inside = scope.lines(canvas.size, canvas.setting.wrap)
        mask: Array = scope.included & inside
        if 4 * np.count_nonzero(mask) > mask.size:
            return np.asarray(mask & Probe(canvas).holds(selection, lines))
        mask[mask.copy()] = self.selects(selection, canvas.cells_of(scope))
        return mask

    def count_cells(self, cells: Selection, where: str = "inside") -> int:
        """`where` may also be "around" the scope, "in front" of it or "behind" it."""
        canvas, scope = self.expander.canvas, self.scope
        among = canvas.cells_of(scope)
        if where != "inside":
            moved = [canvas.cells_of(scope._replace(origin=scope.world(s))) for s in _STEPS[where]]
            among = np.setdiff1d(np.concatenate(moved), among)
        return int(self.selects(cells, among).sum())

    def write(self, cells: Array, value: Selection) -> None:
        """Write a tile, or put an entity, in the cells and their copies, turned with the scope."""
        canvas = self.expander.canvas
        if value.op == Op.BLEND:
            weights, tiles = zip(*v.shares(value), strict=True)
            dice = self.node.stream("blend", self.scope)
            rolls = dice.many_below(1 << 20, len(cells)) * sum(weights) >> 20
            drawn = np.searchsorted(np.cumsum(weights), rolls, "right")
            for index, tile in enumerate(tiles):
                self.write(cells[drawn == index], tile)
            return
        value = turned_selection(canvas.setting, value, self.scope.axes)
        name = value.args[0]
        if value.op == Op.ENTITY:
            if canvas.setting.minecraft and (
                block := canvas.setting.kind_named[name].properties.get("block")
            ):
                canvas.write_block(cells, block, self.scope)
            canvas.put(value, cells, self.scope.copying)
        elif canvas.setting.minecraft and name not in self.expander.program.grammar.names:
            canvas.write_block(cells, name, self.scope)
        else:
            canvas.write(cells, canvas.setting.tile_numbers[name], self.scope.copying)


class DeferredSteps(NamedTuple):
    """Steps put off until a later stage. They run if `guard` turns out true."""

    stage: int
    body: Body
    frame: Frame
    key: Dice
    guard: int
    options: tuple[Option, ...]  # Those that it is inside, if writes are logged.


class Operation(NamedTuple):
    signature: Signature
    run: Callable[[Frame, Step], None]


class Expander:
    """Expands one attempt at one stage."""

    def __init__(
        self, program: Program, operations: Mapping[str, Operation], stage: int, canvas: Canvas
    ) -> None:
        self.program, self.operations, self.stage, self.canvas = program, operations, stage, canvas
        self.idle = program.names.idle
        self.waiting: list[DeferredSteps] = []
        self.settled: list[tuple[Choice, Sequence[bool]]] = []  # By `settle`, with the outcome.
        self.misses: list[Verdict] = []  # Of the `settle` steps that failed and were kept.
        self.roots: list[Node] = []
        self.room_graph: object = None  # The one that a `layout` is growing.
        # Where an earlier try at this draft failed, and whether any step has asked for that.
        self.at_fault: Array | None = None
        self.can_mend, self.is_settling = False, False
        self._steps = 0
        self._most_steps = max(limits.STEPS, 2 * canvas.land.wet.size if canvas.land else 0)

    def start(self, attempt: Dice) -> None:
        rule = self.program.first_rule
        self.start_in(Scope((0, 0, 0), self.program.size), rule.value, rule.span, (), attempt)

    def start_in(
        self, scope: Scope, rule: str, span: Span, regions: tuple[int, ...], attempt: Dice
    ) -> None:
        self.roots.append(top := Node("", span, scope, None, attempt.fork("")))
        frame = Frame(self, top, scope, {}, {}, regions)
        self.apply(self.program.names.lookup(rule), frame, span)

    def resume(self, waiting: DeferredSteps, attempt: Dice) -> None:
        node = waiting.frame.node.resumed(waiting.key, attempt)
        self.roots.append(node)
        if self.canvas.write_log:
            self.canvas.write_log.options = waiting.options
        self.run(waiting.body, waiting.frame._replace(expander=self, node=node))

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > self._most_steps:
            hint = "look for rules that call each other, or a rewrite that undoes itself"
            raise InputError(f"expansion took more than {self._most_steps:,} steps", hints=[hint])

    def note_fit(self, drawing: Drawing, fits: bool, scope: Scope | None = None) -> None:
        why = ""
        if not fits:
            why = f"the block `{drawing.name}` fits in none of the scopes that it was tried in"
            why += f": {drawing.against(scope.size)}" if scope else ""
        self.idle.note(drawing.span, why)

    def weights(self, body: Body, env: Env) -> list[int]:
        weights = [env.get(a.weight, v.weight) if a.weight else ONE for a in body]
        if not any(weights):
            raise InputError("every alternative here has a weight of 0", body[0].span)
        return weights

    def run(self, body: Body, frame: Frame) -> None:
        """Run one of a body's alternatives. Nothing runs in a scope with no cells."""
        if not body or frame.scope.is_empty:
            return
        chosen, span = body[0], None
        try:
            if len(body) > 1:
                env = frame.env("|")
                chosen = body[env.dice.weighted(self.weights(body, env))]
            for step in chosen.steps:
                span = step.span
                self.spend()
                if write_log := self.canvas.write_log:
                    with write_log.by(Author(frame.node, span)):
                        frame = self._step(step, frame)
                else:
                    frame = self._step(step, frame)
        except InputError as error:
            error.locate(span, frame.node.chain()[1:])
            raise

    def _step(self, step: Step, frame: Frame) -> Frame:
        if step.kind == "operation":
            self.operations[step.name].run(frame, step)
        elif step.kind == "name":
            value = frame.names[step.name] if step.name in frame.names else frame.lookup(step.name)
            self.apply(value, frame, step.span, step.call)
        elif step.call is None:
            self.run(step.body or (), frame)
        elif step.kind == "value":
            self.apply(frame.env("value").evaluate(step.call), frame, step.span)
        elif step.kind == "if":
            holds = frame.env("if").get(step.call, v.truth)
            self.run(step.body or () if holds else step.otherwise, frame)
        else:
            value = frame.env(f"let {step.name}").evaluate(step.call)
            frame.node.decisions.append((step.name, value))
            return frame.binding({step.name: value})
        return frame

    def apply(self, value: Value, frame: Frame, span: Span, call: Expr | None = None) -> None:
        """Use a value as a step: call a rule, stamp a block, fill with a tile or put an entity."""
        if frame.scope.is_empty:
            return
        if isinstance(value, Named) and value.kind == "rule":
            self._call(value.name, frame, span, _with_given(value, span, call))
            return
        if call is not None:
            value = frame.env("arguments").with_arguments(value, call)
        if v.is_paint(value):
            frame.write(self.canvas.cells_of(frame.scope), v.paint(value))
            return
        is_entity = v.is_entity(value)
        if not is_entity and not (isinstance(value, Named) and value.kind == "block"):
            raise v.mismatch("a rule, a block, a tile or an entity", value)
        literal = Expr("literal", span, value)
        name = "put" if is_entity else "stamp"
        self._step(
            Step("operation", span, name, Expr("call", span, name, (literal,), (None,))), frame
        )

    def _call(self, name: str, caller: Frame, span: Span, call: Expr | None) -> None:
        node = caller.node.child(name, span, caller.scope)
        if node.depth > limits.RULE_DEPTH:
            hint = f"give `{name}` a way to stop, such as `{name} if size.x < 4 -> air` above it"
            message = f"rules call each other more than {limits.RULE_DEPTH} deep"
            raise InputError(message, span, [hint], node.chain()[1:])
        rules = self.program.grammar.rules[name]
        outer = Env(caller, caller.names, node.stream("arguments", caller.scope)) if call else None
        given = {id(part): outer.evaluate(part) for part in call.parts} if call and outer else {}
        for rule in rules:
            bound = bind(name, rule.signature, call, span)
            node.arguments = arguments = {key: given[id(expr)] for key, expr in bound.items()}
            frame = caller._replace(node=node, names={**caller.inherited, **arguments})
            try:
                for key, default in rule.parameters:
                    if default and key not in arguments:
                        arguments[key] = frame.env(f"let {key}").evaluate(default)
                        frame = frame._replace(names={**frame.names, **arguments})
                applies = rule.guard is None or frame.env("if").get(rule.guard, v.truth)
            except InputError as error:
                error.locate(None, node.chain()[1:])
                raise
            if applies:
                handed = {key: arguments[key] for key in rule.handed_down}
                self.run(rule.body, frame.binding(handed) if handed else frame)
                return
        width, height, _ = caller.scope.size
        raise InputError(
            f"no `{name}` rule applies to this scope of {width} by {height}",
            span,
            [f"add one with no `if` after the others: `{name} -> nothing`"],
        )


def _with_given(rule: Named, span: Span, call: Expr | None) -> Expr | None:
    """The arguments that a rule has been given come before those of the step that runs it."""
    if not rule.given:
        return call
    parts = [
        *(Expr("literal", span, value) for _, value in rule.given),
        *(call.parts if call else ()),
    ]
    labels = [*(label for label, _ in rule.given), *(call.labels if call else ())]
    return Expr("call", span, rule.name, tuple(parts), tuple(labels))
