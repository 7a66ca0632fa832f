"""What an endless level can't do, found before anything is built and whatever the dice say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from levelc.base.errors import InputError, Span
from levelc.language.builtins.functions import LOCAL_FUNCTIONS, calls_function
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.signature import Signature, bind
from levelc.language.tree import Body, Expr, Step, all_steps
from levelc.model.geometry import Geometry
from levelc.model.selection import OF_TILES, Op, Selection
from levelc.query.world_fields import POINTWISE, SIDEWAYS

_IN_A_FEATURE = "it works inside `sow(...) { ... }`, where the feature's box is the whole map"
LOCAL_OPERATIONS = ("nothing", "times", "fill", "rest", "where", "elevate", "sow")
_VERTICAL = {  # Operations that work only along y, each with an example.
    "split": "split y { 1: Floor, ~1: Sky }",
    "repeat": "repeat y 4 { Layer }",
    "inset": "inset y 1 { Middle }",
    "flip": "flip y { Ceiling }",
    "box": "box bottom (100%, 3, 100%) { Floor }",
    "shift": "shift(0, 1, 0) { Grass }",
}
_SOLVED = ("optional", "spare", "either", "settle", "connect", "later")
_NO_SOLVER = "let the dice choose, with `|` or `if chance(50%)`"
_INSTEAD = {
    **dict.fromkeys(
        ("scatter", "spot", "each", "put", "stamp"),
        "`sow(8, 3, 3, 3) { ... }` puts one thing in every square of 8 by 8",
    ),
    **dict.fromkeys(
        ("distance", "near"), "`abs(noise(64)) < 0.05` is the band round a winding line"
    ),
    **dict.fromkeys(
        ("erode", "crumble", "fractal", "lsystem"),
        "`noise(64, 5, ridges = true)` gives ridges and valleys from position alone",
    ),
    **dict.fromkeys(("rivers", "flow"), "`abs(noise(200, 2)) < 0.03` winds as a river does"),
    "around": "a `noise` with fewer octaves is smoother",
}


def needs_whole_map(name: str, span: Span | None = None) -> InputError:
    hints = [_INSTEAD[name]] if name in _INSTEAD else []
    if name not in ("erode", "crumble", "drained", "filled"):  # A feature can't `elevate`.
        hints.append(_NO_SOLVER if name in _SOLVED else _IN_A_FEATURE)
    message = f"`{name}` needs the whole map, and an endless level is built a part at a time"
    return InputError(message, span, hints)


def check_operation(step: Step, signature: Signature, world: Geometry | None) -> None:
    """There is no `world` for a step in a feature."""
    name = step.name
    if name in _SOLVED or "open" in step.words:
        message = f"`{name}` waits on the solver, which needs the whole map, and this is endless"
        raise InputError(message, step.span, [_NO_SOLVER])
    if world is None:
        if name in ("sow", "elevate"):
            raise InputError(f"`{name}` can't be inside a `sow`", step.span, ["move it out"])
    elif name in _VERTICAL:
        if world.is_flat or not _is_vertical(step, signature):
            raise InputError(
                f"`{name}` needs the whole map here: an endless level has no sides to count from",
                step.span,
                [
                    "choose columns with `where`, as in `where(x mod 16 < 4)`",
                    *([] if world.is_flat else [f"along y it works: `{_VERTICAL[name]}`"]),
                    _IN_A_FEATURE,
                ],
            )
    elif name not in LOCAL_OPERATIONS:
        raise needs_whole_map(name, step.span)


def _is_vertical(step: Step, signature: Signature) -> bool:
    given = bind(step.name, signature.parameters, step.call, step.span)
    if step.name == "box":
        return all(given[key].span.text == "100%" for key in ("width", "depth") if key in given)
    if step.name == "shift":
        return all(given[key].span.text == "0" for key in "xz" if key in given)
    return step.words == ("y",)


def check_tree(tree: Selection, geometry: Geometry, may_read: bool = True) -> None:
    """The tiles written so far may be read only in a cell's own column."""
    op, args = tree
    if op in OF_TILES or (op == Op.UNDER and geometry.is_deep):
        if not may_read:
            hint = "use the fields that chose those tiles, as in `let sea = height < 0`"
            message = "this reads the tiles of other columns, which may lie in another chunk"
            raise InputError(message, hints=[hint])
    elif op == Op.BAKED:
        hint = "use fields of position alone, such as `noise`"
        raise InputError("this field needs the whole map, and this level is endless", hints=[hint])
    elif op not in POINTWISE:
        raise needs_whole_map(args[0] if op in (Op.REGION, Op.ENTITY) else op)
    is_moved = op in SIDEWAYS or (op == Op.SHIFT and any(geometry.on_plan(args[1:])))
    for index, part in enumerate(args):
        if isinstance(part, Selection):
            check_tree(part, geometry, may_read and not (is_moved and not index))


def check_grammar(checked: CheckedGrammar, geometry: Geometry) -> None:
    grammar = checked.grammar
    for _, line in grammar.lines:
        hint = "`sow` puts things in the world" if line.kind == "place" else ""
        raise InputError(
            f"`{line.kind}` needs the whole map, and an endless level is built a part at a time",
            line.span,
            [hint or "to judge a part, save it and use `levelc check --as`"],
        )
    if (wrap := grammar.single.get("wrap")) and set(wrap.words) != {"none"}:
        raise InputError("an endless level has no edges to wrap round", wrap.span)
    _Walk(checked, geometry).name(grammar.single["level"].fields["rule"].value, False)


class _Walk:
    """Follows every rule and name that the first rule could lead to."""

    def __init__(self, checked: CheckedGrammar, geometry: Geometry) -> None:
        self.grammar, self.signatures = checked.grammar, checked.signatures
        self.geometry = geometry
        self._steps: set[tuple[str, bool]] = set()
        self._lets: set[str] = set()
        self._values = defaultdict[str, list[Expr]](list)  # What each name may be set to.
        for name, expr in self._bindings():
            self._values[name].append(expr)

    def _bindings(self) -> Iterator[tuple[str, Expr]]:
        grammar = self.grammar
        yield from ((d.name, d.fields["value"]) for d in grammar.declared("let"))
        for rule in (rule for group in grammar.rules.values() for rule in group):
            yield from ((name, default) for name, default in rule.parameters if default)
            for step in all_steps(rule.body):
                if step.kind == "let" and step.call:
                    yield step.name, step.call
                for callee in grammar.rules.get(step.name, []) if step.kind == "name" else ():
                    yield from bind("", callee.signature, step.call, step.span).items()

    def name(self, name: str, in_feature: bool) -> None:
        """A name that is used as a step."""
        if (name, in_feature) in self._steps:
            return
        self._steps.add((name, in_feature))
        for rule in self.grammar.rules.get(name, ()):
            for expr in (rule.guard, *(default for _, default in rule.parameters)):
                self.expression(expr, in_feature)
            self.body(rule.body, in_feature)
        for part in (part for expr in self._values.get(name, ()) for part in expr.walk()):
            if part.kind in ("name", "call"):
                self.name(part.value, in_feature)
        self.let(name)

    def let(self, name: str) -> None:
        """A top-level name belongs to the whole world, wherever it is used."""
        declaration = self.grammar.names.get(name)
        if declaration and declaration.kind == "let" and name not in self._lets:
            self._lets.add(name)
            self.expression(declaration.fields["value"], False)

    def body(self, body: Body, in_feature: bool) -> None:
        for alternative in body:
            self.expression(alternative.weight, in_feature)
            for step in alternative.steps:
                self.step(step, in_feature)

    def step(self, step: Step, in_feature: bool) -> None:
        if step.kind == "operation":
            check_operation(step, self.signatures[step.name], None if in_feature else self.geometry)
        if step.call:
            for expr in step.call.parts if step.kind in ("operation", "name") else (step.call,):
                self.expression(expr, in_feature)
        for size, _ in step.cases or ():
            self.expression(size, in_feature)
        if step.kind == "name":
            self.name(step.name, in_feature)
        for body in step.bodies():
            self.body(body, in_feature or (step.kind, step.name) == ("operation", "sow"))

    def expression(self, root: Expr | None, in_feature: bool) -> None:
        for expr in root.walk() if root else ():
            if expr.kind == "name" or (expr.kind == "call" and not calls_function(expr)):
                self.let(expr.value)
            elif expr.kind == "call" and not in_feature and expr.value not in LOCAL_FUNCTIONS:
                raise needs_whole_map(expr.value, expr.span)
